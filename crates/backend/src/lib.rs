//! A fast compiler back end for LLVM IR.
