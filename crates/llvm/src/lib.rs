//! Internal to rcc-backend: reads and prints LLVM IR.
