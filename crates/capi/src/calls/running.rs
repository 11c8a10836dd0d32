//! The JIT.

use std::ffi::c_void;

use crate::export::export;

export! {
    /// Lets later modules use a function or variable of the host under this name. A name that nothing
    /// defines is looked for in the libraries of the process.
    fn rcc_jit_define(cx, name: &str, address: *const c_void) {
        Ok(cx.jit()?.define_symbol(name, address)?)
    }

    /// Compiles the module, which is then gone, into this process, and runs its constructors. Later
    /// modules can use its symbols. Its destructors run when the context is freed. Neither may use the
    /// context, nor let an exception out.
    fn rcc_jit_add(cx) {
        let (module, options) = (cx.take_module()?, cx.settings.options());
        let jit = cx.jit()?;
        // SAFETY: a caller from C answers for the code that it asks to run.
        Ok(unsafe { jit.add(module, &options) }?)
    }

    /// The address of a function or variable, which is good until the context is freed.
    fn rcc_jit_address(cx, name: &str) -> *mut c_void {
        Ok(cx.jit()?.address(name)?)
    }
}
