//! The C interface. `include/rcc_backend.h` is its manual, and is made from the definitions here.
//!
//! Only a context is a pointer. All else is a number that the context looks up, so a stale or foreign
//! one is an error. [`export!`](export::export) turns a safe function into a C one: it decodes the
//! arguments, catches panics and keeps the error.

#![expect(unsafe_code, reason = "C hands over raw pointers")]
#![deny(clippy::undocumented_unsafe_blocks)]

mod calls;
mod context;
mod convert;
mod enums;
mod error;
mod export;
mod handles;
#[cfg(test)]
mod header;
mod options;
