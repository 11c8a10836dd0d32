//! The machine and system that a module is for.

use std::sync::Arc;

use rcc_ir::{DataLayout, Triple};

use crate::{ErrorKind, Result};

/// How floats are passed, where the architecture leaves a choice.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum FloatAbi {
    /// In integer registers.
    Soft,
    /// In floating-point registers.
    Hard,
}

/// A triple, a processor and its features.
///
/// ```
/// use rcc_backend::Target;
///
/// let board = Target::new("thumbv8.1m.main-none-eabihf")?.with_cpu("cortex-m55");
/// let server = Target::new("x86_64-linux-gnu")?.with_features("+avx2,+fma");
/// let shader = Target::new("dxil-unknown-shadermodel6.5-compute")?;
/// assert!(Target::new("z80-unknown-none").is_err());
/// # Ok::<(), rcc_backend::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Target {
    pub(crate) triple: Triple,
    /// That of a new module, parsed once.
    pub(crate) layout: Arc<DataLayout>,
    /// Whether a parsed module's own triple comes before this one.
    pub(crate) follows_source: bool,
    pub(crate) cpu: Option<String>,
    pub(crate) features: String,
    pub(crate) float_abi: Option<FloatAbi>,
}

impl Target {
    /// The target with this LLVM triple, and the least processor that it allows. The triple replaces
    /// that of a parsed module.
    ///
    /// A triple that has no code generator here is good for [`Emit::LlvmIr`](crate::Emit::LlvmIr).
    pub fn new(triple: &str) -> Result<Self> {
        let triple = Triple::parse(triple).map_err(ErrorKind::Target.wrap())?;
        Ok(Target::of_triple(triple))
    }

    /// The system that this program runs on, and the least processor that it allows.
    pub fn host() -> Self {
        Target::of_triple(Triple::host())
    }

    /// The [host](Self::host), for code that will run only on this machine: on x86-64, with the highest
    /// of the levels `x86-64-v2` to `x86-64-v4` that its processor has.
    pub fn native() -> Self {
        Target {
            cpu: native_cpu().map(str::to_owned),
            ..Target::host()
        }
    }

    /// Whatever triple a parsed module states, or else the [host](Self::host)'s.
    pub fn of_source() -> Self {
        Target {
            follows_source: true,
            ..Target::host()
        }
    }

    /// Sets the processor, by LLVM's name, for the functions that name none. An unknown name is an
    /// error when code is generated.
    #[must_use]
    pub fn with_cpu(mut self, name: &str) -> Self {
        self.cpu = Some(name.to_owned());
        self
    }

    /// Turns features on or off, as in `+popcnt,-avx`, after those of the processor, of each function
    /// and of earlier calls.
    #[must_use]
    pub fn with_features(mut self, list: &str) -> Self {
        if !self.features.is_empty() && !list.is_empty() {
            self.features.push(',');
        }
        self.features += list;
        self
    }

    /// Sets how floats are passed. The default follows the triple.
    #[must_use]
    pub fn with_float_abi(mut self, abi: FloatAbi) -> Self {
        self.float_abi = Some(abi);
        self
    }

    /// The triple, as it was spelled.
    pub fn triple(&self) -> &str {
        self.triple.as_str()
    }

    fn of_triple(triple: Triple) -> Self {
        Target {
            layout: Arc::new(triple.default_layout()),
            triple,
            follows_source: false,
            cpu: None,
            features: String::new(),
            float_abi: None,
        }
    }

    /// Whether there is an operating system.
    pub(crate) fn is_hosted(&self) -> bool {
        use rcc_ir::OperatingSystem::{None_, Unknown};
        !matches!(self.triple.operating_system(), None_ | Unknown)
    }

    /// This target, once `module` has settled the triple.
    pub(crate) fn settled(&self, module: &rcc_ir::Module) -> Self {
        Target {
            triple: module.triple.clone(),
            layout: match module.triple == self.triple {
                true => Arc::clone(&self.layout),
                false => Arc::new(module.triple.default_layout()),
            },
            follows_source: false,
            ..self.clone()
        }
    }
}

#[cfg(target_arch = "x86_64")]
fn native_cpu() -> Option<&'static str> {
    macro_rules! has {
        ($($feature:tt)*) => { $(std::arch::is_x86_feature_detected!($feature))&&* };
    }
    let levels = [
        (
            "x86-64-v2",
            has!("cmpxchg16b" "popcnt" "sse3" "ssse3" "sse4.1" "sse4.2"),
        ),
        (
            "x86-64-v3",
            has!("avx" "avx2" "bmi1" "bmi2" "f16c" "fma" "lzcnt" "movbe" "xsave"),
        ),
        (
            "x86-64-v4",
            has!("avx512f" "avx512bw" "avx512cd" "avx512dq" "avx512vl"),
        ),
    ];
    let present = levels.into_iter().take_while(|level| level.1);
    present.last().map(|level| level.0)
}

#[cfg(not(target_arch = "x86_64"))]
fn native_cpu() -> Option<&'static str> {
    None
}
