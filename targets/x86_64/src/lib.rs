//! Internal to rcc-backend: the x86-64 target.
