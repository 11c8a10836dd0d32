//! How code is to be generated: what the user asks, what the module's flags say, and what each
//! function's attributes add. Whatever would change the code and is not done is refused here.

use rcc_ir::{
    Convention, Error, FunctionFlags, Global, MetadataValue, Module, Result, Signature, TlsModel,
    Triple, keywords,
};
use rcc_object::Format;
use rcc_passes::Level;

keywords!(FramePointer { All = "all", NonLeaf = "non-leaf", None = "none" });

impl FramePointer {
    pub(crate) fn is_kept(self, makes_calls: bool) -> bool {
        self == FramePointer::All || self == FramePointer::NonLeaf && makes_calls
    }
}

/// Where an option is `None` or empty, the module decides.
#[derive(Clone, Debug)]
pub struct Options {
    pub triple: Triple,
    /// Whether floats are passed in floating-point registers, where the target leaves a choice.
    pub hard_float: Option<bool>,
    pub level: Level,
    /// Text rather than machine code.
    pub assembly: bool,
    /// For the functions that name no processor.
    pub cpu: Option<String>,
    /// Applied after each function's own.
    pub features: String,
    pub position_independent: Option<bool>,
    /// For the functions that do not say.
    pub frame_pointer: Option<FramePointer>,
    /// Whether to check the prepared IR and the register allocation.
    pub verify: bool,
}

/// Module flags that ask for something when they are not zero.
const REFUSED_FLAGS: [&str; 5] = [
    "cfguard",
    "ehcontguard",
    "kcfi",
    "override-stack-alignment",
    "function_return_thunk_extern",
];

/// LLVM's number for it. In the models below it, everything is within reach.
const MEDIUM_CODE_MODEL: u64 = 3;
const USUAL_LARGE_DATA: u64 = 1 << 16;

#[derive(Clone, Copy, Debug, Default)]
pub struct ModuleSettings {
    pub position_independent: bool,
    /// Whether the code may end up in a shared library.
    pub shared: bool,
    pub library_calls_use_got: bool,
    /// In the medium code model, the size above which a variable may be far away.
    pub large_data: Option<u64>,
    /// Whether the places that indirect branches go to must be marked.
    pub marks_branch_targets: bool,
    /// Whether the code promises to work with a shadow stack.
    pub has_shadow_stack: bool,
}

impl ModuleSettings {
    pub fn new(module: &Module, options: &Options) -> Result<Self> {
        let number = |key: &str| {
            module
                .flag(key)
                .and_then(MetadataValue::as_u64)
                .unwrap_or(0)
        };
        if let Some(flag) = REFUSED_FLAGS.into_iter().find(|flag| number(flag) != 0) {
            return Err(Error::unsupported(format_args!(
                "the module flag \"{flag}\""
            )));
        }
        if number("Code Model") > MEDIUM_CODE_MODEL {
            return Err(Error::unsupported("the large code model"));
        }
        let moves_guard = ["stack-protector-guard-reg", "stack-protector-guard-offset"]
            .iter()
            .any(|key| module.flag(key).is_some());
        if moves_guard
            || module
                .flag("stack-protector-guard")
                .is_some_and(|guard| guard.as_string() != Some(b"tls"))
        {
            return Err(Error::unsupported(
                "the module flag \"stack-protector-guard\"",
            ));
        }
        let format = Format::of(&options.triple);
        let position_independent = format == Format::MachO
            || (options.position_independent).unwrap_or(number("PIC Level") != 0);
        let is_medium = number("Code Model") == MEDIUM_CODE_MODEL && format == Format::Elf;
        Ok(ModuleSettings {
            position_independent,
            shared: position_independent && number("PIE Level") == 0,
            library_calls_use_got: number("RtLibUseGOT") != 0 && format == Format::Elf,
            large_data: is_medium.then(|| {
                let stated = module.flag("Large Data Threshold");
                stated
                    .and_then(MetadataValue::as_u64)
                    .unwrap_or(USUAL_LARGE_DATA)
            }),
            marks_branch_targets: number("cf-protection-branch") != 0,
            has_shadow_stack: number("cf-protection-return") != 0,
        })
    }

    /// The fastest model that is sure to work, unless the variable asks for a faster one.
    pub fn tls_model(&self, variable: &Global) -> TlsModel {
        let is_local = variable.binds_locally() || !self.shared && variable.is_emitted();
        let safe = match (self.shared, is_local) {
            (true, true) => TlsModel::LocalDynamic,
            (true, false) => TlsModel::GeneralDynamic,
            (false, true) => TlsModel::LocalExec,
            (false, false) => TlsModel::InitialExec,
        };
        variable.thread_local.map_or(safe, |asked| asked.max(safe))
    }
}

/// For one function.
#[derive(Clone, Copy, Debug)]
pub struct Settings {
    pub convention: Convention,
    pub optimise: bool,
    pub for_size: bool,
    pub assembly: bool,
    pub unwind_table: bool,
    pub frame_pointer: FramePointer,
    pub jump_tables: bool,
    pub red_zone: bool,
    pub probes_stack: bool,
}

impl Settings {
    pub(crate) fn new(global: &Global, signature: &Signature, options: &Options) -> Self {
        let attributes = &signature.attributes;
        let frame_pointer = match attributes.string("frame-pointer") {
            _ if attributes.has(FunctionFlags::NAKED) => FramePointer::None,
            Some(word) if word.starts_with(b"non-leaf") => FramePointer::NonLeaf,
            Some(word) => FramePointer::from_keyword(word).unwrap_or(FramePointer::All),
            None => options.frame_pointer.unwrap_or(FramePointer::None),
        };
        Settings {
            convention: match signature.convention {
                // Our own calls count on no more than C preserves.
                Convention::Cold if global.linkage.is_local() => Convention::C,
                stated => stated,
            },
            optimise: options.level != Level::O0 && !attributes.has(FunctionFlags::OPTNONE),
            for_size: matches!(options.level, Level::Os | Level::Oz)
                || attributes.has(FunctionFlags::OPTSIZE | FunctionFlags::MINSIZE),
            assembly: options.assembly,
            unwind_table: attributes.has(FunctionFlags::UWTABLE)
                || !attributes.has(FunctionFlags::NOUNWIND),
            frame_pointer,
            jump_tables: attributes
                .string("no-jump-tables")
                .is_none_or(|value| value != "true"),
            red_zone: !attributes.has(FunctionFlags::NOREDZONE),
            probes_stack: attributes.string("probe-stack").is_some(),
        }
    }
}
