//! Runs compiled code in this process. This is the only part of the library with `unsafe` code.

#![allow(unsafe_code)]
#![deny(clippy::undocumented_unsafe_blocks)]

#[cfg_attr(
    all(
        feature = "x86-64",
        target_arch = "x86_64",
        target_os = "linux",
        target_env = "gnu"
    ),
    path = "linux/mod.rs"
)]
mod host;

use std::ffi::c_void;
use std::fmt;

use crate::{Error, ErrorKind, Module, Options, Result};

/// Compiles modules into the memory of this process, on x86-64 Linux with glibc.
///
/// ```
/// use rcc_backend::{Jit, Module, Options, Source, Target};
///
/// extern "C" fn answer() -> i32 {
///     21
/// }
///
/// let text = "declare i32 @answer()
///             define i32 @twice() {
///               %x = call i32 @answer()
///               %y = add i32 %x, %x
///               ret i32 %y
///             }";
/// let module = Module::parse(&Target::native(), Source::new("twice.ll", text))?;
/// let mut jit = Jit::new()?;
/// jit.define_symbol("answer", answer as *const _)?;
/// // SAFETY: the module has no constructors, and `twice` has this type.
/// let twice: extern "C" fn() -> i32 = unsafe {
///     jit.add(module, &Options::default())?;
///     jit.function("twice")?
/// };
/// assert_eq!(twice(), 42);
/// # Ok::<(), rcc_backend::Error>(())
/// ```
///
/// No memory is ever writable and executable at once. Exceptions, panics and backtraces pass through
/// the code; a Rust function that may panic, and the type that it is called through, must be
/// `extern "C-unwind"`. Dropping the JIT runs the modules' destructors, and frees their code and data.
pub struct Jit(host::Linker);

impl Jit {
    /// A JIT with no modules. It fails on another host.
    pub fn new() -> Result<Self> {
        host::Linker::new().map(Jit)
    }

    /// Lets later modules use a function or variable of the host under this name.
    pub fn define_symbol(&mut self, name: &str, address: *const c_void) -> Result<()> {
        self.0.define(name, address.expose_provenance())
    }

    /// Sets whether a name that the JIT lacks is looked for in the process: among what its libraries
    /// export, and in the C, maths and compiler's libraries. At first it is.
    ///
    /// Without that, even what the code generator calls by itself, such as `memcpy`, must be
    /// [defined](Self::define_symbol).
    pub fn search_process(&mut self, searches: bool) {
        self.0.search_process(searches);
    }

    /// Lists the functions of later modules in `/tmp/perf-PID.map`, where `perf` finds their names.
    pub fn enable_perf_map(&mut self) -> Result<()> {
        self.0.enable_perf_map()
    }

    /// Tells gdb of later modules: their names, frames and source locations. Each one's object file
    /// then stays in memory.
    pub fn enable_debugger(&mut self) {
        self.0.enable_debugger();
    }

    /// Compiles a module, links it against the host's symbols and those of earlier modules, and runs
    /// its constructors. If that fails, the JIT is as it was.
    ///
    /// What the module does not keep internal can then be looked up, and used by later modules. A weak
    /// definition gives way to an earlier one. The code is position-independent, whatever the options.
    ///
    /// # Safety
    ///
    /// The module's constructors must be sound to run now, and its destructors when the JIT is dropped.
    /// A module that was made by the builder alone has neither.
    pub unsafe fn add(&mut self, module: Module, options: &Options) -> Result<()> {
        // SAFETY: the caller makes the same promise.
        unsafe { self.0.add(module, options) }
    }

    /// The address of a function or variable that a module or the host has defined; of this thread's
    /// copy if it is thread-local. It is valid until the JIT is dropped.
    pub fn address(&self, name: &str) -> Result<*mut c_void> {
        let address = self.0.address(name);
        let missing =
            || Error::new(ErrorKind::Undefined, "the JIT has no such symbol").in_symbol(name);
        address
            .map(std::ptr::with_exposed_provenance_mut)
            .ok_or_else(missing)
    }

    /// A function's [address](Self::address), as the function pointer `F`.
    ///
    /// # Safety
    ///
    /// `F` must be an `extern "C"` or `extern "C-unwind"` function pointer with the function's
    /// signature, and `unsafe` unless every call is sound. No call may outlive the JIT.
    pub unsafe fn function<F: Copy>(&self, name: &str) -> Result<F> {
        const {
            assert!(
                size_of::<F>() == size_of::<usize>(),
                "F must be a function pointer"
            )
        };
        let address = self.address(name)?;
        // SAFETY: the sizes agree, and the caller promises that the address is a valid `F`.
        Ok(unsafe { std::mem::transmute_copy(&address) })
    }
}

impl fmt::Debug for Jit {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Jit").finish_non_exhaustive()
    }
}
