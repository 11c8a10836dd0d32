//! How to compile: what the command line says besides its files.

pub use rcc_codegen::FramePointer;
use rcc_ir::{Triple, keywords};
use rcc_passes::{Level, Pipeline};

keywords!(Emit { Object = "obj", Assembly = "asm", LlvmIr = "llvm-ir" });
keywords!(RelocationModel { Static = "static", Pic = "pic" });
keywords!(FloatAbi { Soft = "soft", Hard = "hard" });

/// Where an option is `None` or empty, the module decides.
pub struct Options {
    pub level: Level,
    pub emit: Emit,
    pub threads: usize,

    pub triple: Option<Triple>,
    pub cpu: Option<String>,
    /// Such as `+popcnt,-avx`.
    pub features: String,
    pub relocation_model: Option<RelocationModel>,
    pub float_abi: Option<FloatAbi>,
    pub frame_pointer: Option<FramePointer>,
    pub function_sections: bool,
    pub data_sections: bool,

    /// Replaces the level's own pipeline.
    pub passes: Option<Pipeline>,
    pub verify_each: bool,
    pub print_after: Vec<String>,
    pub bisect_limit: Option<u64>,
    pub time_passes: bool,
    pub remarks: bool,
    /// Whether `passes` has a `print<...>` pass.
    pub prints_analysis: bool,
}

impl Default for Options {
    fn default() -> Self {
        Options {
            level: Level::O2,
            emit: Emit::Object,
            threads: std::thread::available_parallelism().map_or(1, usize::from),
            triple: None,
            cpu: None,
            features: String::new(),
            relocation_model: None,
            float_abi: None,
            frame_pointer: None,
            function_sections: false,
            data_sections: false,
            passes: None,
            verify_each: false,
            print_after: Vec::new(),
            bisect_limit: None,
            time_passes: false,
            remarks: false,
            prints_analysis: false,
        }
    }
}

impl Options {
    /// Whether anyone will see the names of values and blocks.
    pub fn prints_ir(&self) -> bool {
        self.emit == Emit::LlvmIr || !self.print_after.is_empty() || self.prints_analysis
    }
}
