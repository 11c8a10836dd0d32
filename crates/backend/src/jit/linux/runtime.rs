//! What the JIT asks of the process: its symbols, its unwinder and its list of exit handlers.

use std::ffi::{CStr, CString, c_void};
use std::ptr;

/// What generated code calls without being told to, and the host may not have loaded.
const SUPPORT_LIBRARIES: [&CStr; 3] = [c"libm.so.6", c"libgcc_s.so.1", c"libatomic.so.1"];

// SAFETY: these are the declarations of libgcc, which the standard library links, and of glibc.
unsafe extern "C" {
    fn __register_frame(table: *const c_void);
    fn __deregister_frame(table: *const c_void);
    fn __cxa_finalize(handle: *const c_void);
}

pub fn find_in_process(name: &[u8]) -> Option<usize> {
    let name = CString::new(name).ok()?;
    let find = |library| {
        // SAFETY: the handle is the default one or an open library's, and the name ends in a zero.
        let address = unsafe { libc::dlsym(library, name.as_ptr()) };
        (!address.is_null()).then(|| address.expose_provenance())
    };
    let find_in_support = |file: &&CStr| {
        // SAFETY: these libraries are sound to load. They stay, since code may come to use them.
        let library = unsafe { libc::dlopen(file.as_ptr(), libc::RTLD_LAZY) };
        (!library.is_null()).then(|| find(library))?
    };
    find(libc::RTLD_DEFAULT).or_else(|| SUPPORT_LIBRARIES.iter().find_map(find_in_support))
}

/// A table of frames that the unwinder knows of.
pub struct Frames(usize);

impl Frames {
    /// # Safety
    ///
    /// `table` is a relocated `.eh_frame` that ends with a zero, and it outlives the result.
    pub unsafe fn register(table: usize) -> Self {
        // SAFETY: the caller's promise.
        unsafe { __register_frame(ptr::with_exposed_provenance(table)) };
        Frames(table)
    }
}

impl Drop for Frames {
    fn drop(&mut self) {
        // SAFETY: the table was registered, and is still there.
        unsafe { __deregister_frame(ptr::with_exposed_provenance(self.0)) };
    }
}

/// # Safety
///
/// `function` takes nothing, and is sound to run.
pub unsafe fn call(function: usize) {
    let function = ptr::with_exposed_provenance::<c_void>(function);
    // SAFETY: the caller's promise.
    unsafe { std::mem::transmute::<*const c_void, extern "C-unwind" fn()>(function)() }
}

/// Runs and forgets what `__cxa_atexit` was given with this handle: the destructors of C++'s statics.
///
/// # Safety
///
/// Those must be sound to run.
pub unsafe fn run_exit_handlers(handle: usize) {
    // SAFETY: the caller's promise. The handle is not null, which would mean all handlers.
    unsafe { __cxa_finalize(ptr::with_exposed_provenance(handle)) }
}
