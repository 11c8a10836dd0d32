//! Internal to rcc-backend: target-independent code generation.
