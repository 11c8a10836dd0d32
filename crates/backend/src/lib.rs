//! A fast compiler back end. It takes LLVM IR, optimises it, and gives an object file, assembly or a
//! DXIL container in memory, with no LLVM library.
//!
//! ```
//! use rcc_backend::{Emit, Level, Module, Options, Source, Target};
//!
//! let text = "define i32 @twice(i32 %x) {
//!               %y = add i32 %x, %x
//!               ret i32 %y
//!             }";
//! let target = Target::new("thumbv7em-none-eabihf")?.with_cpu("cortex-m4");
//! let module = Module::parse(&target, Source::new("twice.ll", text))?;
//! let object = module.compile(Emit::Object, &Options::new(Level::O2))?;
//! assert!(object.starts_with(b"\x7fELF"));
//! # Ok::<(), rcc_backend::Error>(())
//! ```
//!
//! A front end needs no text: [`Module::new`] and a [`Builder`] make the same thing directly. A
//! [`Jit`] runs a module in this process.
//!
//! Whatever is wrong comes back as an [`Error`]. The library keeps no global state, never exits and
//! prints nothing, so modules can be compiled side by side on any threads.
//!
//! # Features
//!
//! Each target is a cargo feature, and all are on by default: `x86-64`, `arm` (32-bit), `aarch64`
//! and `dxil`.

#![deny(missing_docs)]

mod bodies;
mod build;
mod compile;
mod error;
mod generate;
mod jit;
mod module;
mod optimise;
mod options;
#[cfg(feature = "dxil")]
mod shader;
mod source;
mod target;
mod targets;
mod words;

pub use build::{
    Access, AtomicOp, Attribute, BinaryOp, Block, Builder, Cast, Comparison, Constant, Linkage,
    Ordering, Signature, Storage, Symbol, Type, Value, Variable,
};
pub use compile::compile;
pub use error::{Error, ErrorKind, Result};
pub use jit::Jit;
pub use module::Module;
pub use options::{Emit, FramePointer, Level, Log, Options, RelocationModel};
pub use source::Source;
pub use target::{FloatAbi, Target};
