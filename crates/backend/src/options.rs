//! How to compile, and what to make.

use std::fmt;
use std::sync::Arc;

/// What a compilation gives.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Emit {
    /// An object file, or for DXIL a container.
    Object,
    /// Text for the GNU assembler, or DXIL as text.
    Assembly,
    /// The IR after the optimiser, as text for LLVM 22.
    LlvmIr,
}

/// How hard to optimise.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Level {
    /// Compiles fastest. Only what must be inlined is.
    O0,
    /// Inlines, simplifies and hoists out of loops, in one quick round. It suits a JIT.
    O1,
    /// The whole optimiser.
    #[default]
    O2,
    /// As `O2`, and spends more code on speed.
    O3,
    /// As `O2`, but prefers small code.
    Os,
    /// The smallest code.
    Oz,
}

/// Where the code may be loaded.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum RelocationModel {
    /// Only at the address that it was linked for.
    Static,
    /// Anywhere.
    Pic,
}

/// Which functions keep a frame pointer.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum FramePointer {
    /// Every one.
    All,
    /// Those that make calls.
    NonLeaf,
    /// Only those that need one.
    None,
}

/// Takes the text that the options for finding a fault ask for.
#[derive(Clone)]
pub struct Log(Arc<dyn Fn(&str) + Send + Sync>);

impl Log {
    /// `write` gets whole lines, on any of the compilation's threads.
    pub fn new(write: impl Fn(&str) + Send + Sync + 'static) -> Self {
        Log(Arc::new(write))
    }

    pub(crate) fn write(&self, text: &str) {
        (self.0)(text);
    }
}

impl fmt::Debug for Log {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Log").finish_non_exhaustive()
    }
}

/// How to compile.
///
/// ```
/// use rcc_backend::{Level, Options};
///
/// let mut options = Options::new(Level::Os);
/// options.function_sections = true;
/// options.threads = 4;
/// ```
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Options {
    /// How hard to optimise.
    pub level: Level,
    /// The most threads that work on one module, the caller's among them. The default, 0, is the same
    /// as 1. The others end before the call returns, and the output is the same for any number.
    pub threads: usize,
    /// The default follows the module's `PIC Level` flag.
    pub relocation_model: Option<RelocationModel>,
    /// For the functions that do not say.
    pub frame_pointer: Option<FramePointer>,
    /// Gives each function a section of its own.
    pub function_sections: bool,
    /// Gives each variable a section of its own.
    pub data_sections: bool,

    /// Replaces the optimiser's pipeline with `none`, `default<O2>` or LLVM's names of passes, such
    /// as `sroa,gvn`. The level still sets the code generator's effort.
    pub passes: Option<String>,
    /// Checks the IR after each pass, and the register allocation.
    pub verify_each: bool,
    /// Logs each function after the passes with these names.
    pub print_after: Vec<String>,
    /// Runs only this many optional passes, and logs them all.
    pub bisect_limit: Option<u64>,
    /// Logs the time that each pass takes.
    pub time_passes: bool,
    /// Logs how each innermost loop was vectorised, or why it was not.
    pub remarks: bool,
    /// Takes what is logged. Without one, that is dropped.
    pub log: Option<Log>,
}

impl Options {
    /// The defaults, at `level`.
    pub fn new(level: Level) -> Self {
        Options {
            level,
            ..Options::default()
        }
    }

    /// Whether anyone will see the names of values and blocks.
    pub(crate) fn prints_ir(&self, emit: Emit) -> bool {
        let prints_analysis = self.passes.as_ref().is_some_and(|x| x.contains("print<"));
        emit == Emit::LlvmIr || !self.print_after.is_empty() || prints_analysis
    }
}

impl Level {
    pub(crate) fn internal(self) -> rcc_passes::Level {
        match self {
            Level::O0 => rcc_passes::Level::O0,
            Level::O1 => rcc_passes::Level::O1,
            Level::O2 => rcc_passes::Level::O2,
            Level::O3 => rcc_passes::Level::O3,
            Level::Os => rcc_passes::Level::Os,
            Level::Oz => rcc_passes::Level::Oz,
        }
    }
}

impl FramePointer {
    pub(crate) fn internal(self) -> rcc_codegen::FramePointer {
        match self {
            FramePointer::All => rcc_codegen::FramePointer::All,
            FramePointer::NonLeaf => rcc_codegen::FramePointer::NonLeaf,
            FramePointer::None => rcc_codegen::FramePointer::None,
        }
    }
}
