//! Options, and a module from its start to its output.

use rcc_backend::{Emit, Module, Source};

use crate::convert::Out;
use crate::export::export;

export! {
    /// Sets an option. An empty value restores the default, which here comes first. These count when
    /// a module is begun or parsed:
    ///
    ///   target             a triple; by default a parsed module's own, or else the host's
    ///   cpu, features      such as "x86-64-v3" or "native", and "+avx2,-fma"
    ///   float-abi          as the triple says, "soft" or "hard"
    ///
    /// These count when it is compiled:
    ///
    ///   level              "2", "0", "1", "3", "s" or "z"
    ///   threads            "1", or more; the output is the same for any number
    ///   relocation-model   as the module says, "static" or "pic"
    ///   frame-pointer      "none", "non-leaf" or "all"
    ///   function-sections, data-sections, verify-each, time-passes, remarks
    ///                      "false" or "true"
    ///   passes, print-after, opt-bisect-limit
    ///                      as for the rcc-backend command
    ///
    /// These are "false" or "true", and count when the JIT is first used:
    ///
    ///   jit-isolated       looks for no name in the libraries of the process, not even memcpy
    ///   jit-perf-map       lists functions in /tmp/perf-PID.map
    ///   jit-debugger       tells gdb of them
    fn rcc_set_option(cx, name: &str, value: &str) {
        cx.settings.set(name, value)
    }

    /// Starts an empty module, in place of any that the context has. `name` is its source file.
    fn rcc_begin_module(cx, name: &str) {
        cx.begin_module(name);
        Ok(())
    }

    /// Reads LLVM IR, as text or bitcode. If the context has a module, the two are linked into a new
    /// one, or are both lost if they do not fit. `name` is what errors call the source.
    fn rcc_parse(cx, name: &str, source[size]: &[u8]) {
        let mut module = Module::parse(&cx.settings.target(), Source::new(name, source))?;
        if cx.has_module() {
            module = cx.take_module()?.link(module)?;
        }
        cx.set_module(module);
        Ok(())
    }

    /// The module as it stands, as LLVM IR. It lasts until the next call that gives text.
    fn rcc_module_text(cx) -> String {
        cx.module(|module| Ok(module.to_string()))
    }

    /// Optimises and compiles the module, which is then gone. The output lasts until the next
    /// rcc_compile. A zero byte follows it, which `size` does not count.
    fn rcc_compile(cx, emit: Emit, size: Out<usize>) -> Vec<u8> {
        let output = cx.take_module()?.compile(emit, &cx.settings.options())?;
        size.set(output.len(), cx);
        Ok(output)
    }

    /// What options such as "remarks" have written since it was last taken. It lasts until the next
    /// call that gives text.
    fn rcc_take_log(cx) -> String {
        Ok(cx.settings.take_log())
    }
}
