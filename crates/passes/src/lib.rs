//! Internal to rcc-backend: the optimiser.
