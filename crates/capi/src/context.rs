//! All that a caller from C has at work: options, at most one module and one function, and a JIT.

use std::ffi::{CString, c_char};
use std::mem;
use std::panic::{AssertUnwindSafe, catch_unwind};

use rcc_backend::{Builder, Jit, Module, Symbol};
use self_cell::{MutBorrow, self_cell};

use crate::error::{Diagnostic, Error, Fields, NO_CONTEXT, Result};
use crate::handles::{FunctionHandles, ModuleHandles};
use crate::options::Settings;

#[derive(Default)]
pub struct Context {
    pub settings: Settings,
    /// The first since it was cleared.
    pub error: Option<Diagnostic>,
    stage: Stage,
    jit: Option<Jit>,
    pub of_module: ModuleHandles,
    pub of_function: FunctionHandles,
    /// The text and the output that were last handed to the caller.
    pub text: Option<CString>,
    output: Vec<u8>,
}

/// The header lets a context move between threads.
const _: () = {
    const fn is_send<T: Send>() {}
    is_send::<(Settings, Stage, Jit)>();
};

#[derive(Default)]
enum Stage {
    #[default]
    Idle,
    Module(Box<Module>),
    Function(OpenFunction),
}

/// It is taken out to be finished.
type Unfinished<'m> = Option<Builder<'m>>;

self_cell!(
    struct OpenFunction {
        owner: MutBorrow<Box<Module>>,
        #[not_covariant]
        dependent: Unfinished,
    }
);

fn no_module() -> Error {
    Error::invalid("there is no module: call rcc_begin_module or rcc_parse first")
}

fn no_function() -> Error {
    Error::invalid("no function is open: call rcc_begin_function first")
}

impl Context {
    pub fn begin_module(&mut self, name: &str) {
        self.set_module(Module::new(&self.settings.target(), name));
    }

    pub fn set_module(&mut self, module: Module) {
        self.discard_module();
        self.stage = Stage::Module(Box::new(module));
    }

    pub fn has_module(&self) -> bool {
        !matches!(self.stage, Stage::Idle)
    }

    pub fn discard_module(&mut self) {
        self.stage = Stage::Idle;
        self.of_module = ModuleHandles::default();
        self.of_function = FunctionHandles::default();
    }

    pub fn take_module(&mut self) -> Result<Module> {
        let module = self.take_closed_module()?;
        self.discard_module();
        Ok(*module)
    }

    /// Its handles stay good.
    fn take_closed_module(&mut self) -> Result<Box<Module>> {
        match mem::take(&mut self.stage) {
            Stage::Module(module) => Ok(module),
            Stage::Idle => Err(no_module()),
            open @ Stage::Function(_) => {
                self.stage = open;
                Err(Error::invalid(
                    "a function is open: call rcc_finish_function first",
                ))
            }
        }
    }

    pub fn module<T>(
        &mut self,
        work: impl FnOnce(&mut Module) -> rcc_backend::Result<T>,
    ) -> Result<T> {
        match &mut self.stage {
            Stage::Idle => Err(no_module()),
            Stage::Module(module) => Ok(work(module)?),
            Stage::Function(_) => self.build(|builder| work(builder.module())),
        }
    }

    pub fn build<T>(
        &mut self,
        work: impl FnOnce(&mut Builder) -> rcc_backend::Result<T>,
    ) -> Result<T> {
        let Stage::Function(open) = &mut self.stage else {
            return Err(no_function());
        };
        open.with_dependent_mut(|_, builder| Ok(work(builder.as_mut().ok_or_else(no_function)?)?))
    }

    pub fn begin_function(&mut self, symbol: Symbol) -> Result<()> {
        let module = MutBorrow::new(self.take_closed_module()?);
        let opened = OpenFunction::try_new_or_recover(module, |module| {
            module.borrow_mut().define_function(symbol).map(Some)
        });
        match opened {
            Ok(open) => self.stage = Stage::Function(open),
            Err((module, error)) => {
                self.stage = Stage::Module(module.into_inner());
                return Err(error.into());
            }
        }
        Ok(())
    }

    /// Hands the builder to `end`. Whatever that says, the function is no longer open.
    pub fn end_function(&mut self, end: fn(Builder) -> rcc_backend::Result<()>) -> Result<()> {
        match mem::take(&mut self.stage) {
            Stage::Function(mut open) => {
                let verdict = open.with_dependent_mut(|_, builder| builder.take().map(end));
                self.stage = Stage::Module(open.into_owner().into_inner());
                self.of_function = FunctionHandles::default();
                Ok(verdict.ok_or_else(no_function)??)
            }
            other => {
                self.stage = other;
                Err(no_function())
            }
        }
    }

    /// It starts when it is first needed.
    pub fn jit(&mut self) -> Result<&mut Jit> {
        let jit = self.jit.take().map_or_else(|| self.settings.jit(), Ok)?;
        Ok(self.jit.insert(jit))
    }

    /// A zero byte follows, so that text can be printed as it is.
    pub fn keep_output(&mut self, mut bytes: Vec<u8>) -> &[u8] {
        bytes.push(0);
        self.output = bytes;
        &self.output
    }
}

// The functions that work in spite of an error. `header.h.in` declares them. Their prefix keeps their
// unmangled names from clashing with any other.

#[unsafe(no_mangle)]
extern "C" fn rcc_version() -> *const c_char {
    concat!(env!("CARGO_PKG_VERSION"), "\0").as_ptr().cast()
}

#[unsafe(no_mangle)]
extern "C" fn rcc_context_new() -> Option<Box<Context>> {
    catch_unwind(Box::default).ok()
}

/// To C, an optional box or reference is a pointer that may be null.
#[unsafe(no_mangle)]
extern "C" fn rcc_context_free(context: Option<Box<Context>>) {
    catch_unwind(AssertUnwindSafe(|| drop(context))).ok();
}

#[unsafe(no_mangle)]
extern "C" fn rcc_get_error(context: Option<&Context>) -> Option<&Fields> {
    match context {
        Some(context) => context.error.as_ref().map(|error| &error.fields),
        None => Some(NO_CONTEXT),
    }
}

#[unsafe(no_mangle)]
extern "C" fn rcc_clear_error(context: Option<&mut Context>) {
    if let Some(context) = context {
        context.error = None;
    }
}
