//! The processors that this build generates code for. A new one gets a cargo feature and an arm here.

use rcc_ir::Triple;
use rcc_passes::Pass;

use crate::generate::Processor;

/// The passes of targets, which a pipeline may name.
pub const PASSES: &[Pass] = cfg_select! {
    feature = "dxil" => rcc_dxil::PASSES,
    _ => &[],
};

pub fn processor(triple: &Triple) -> Option<Processor> {
    match triple.architecture() {
        #[cfg(feature = "x86-64")]
        rcc_ir::Architecture::X86_64 => Some(Processor::new::<rcc_x86_64::X86>(
            64,
            rcc_x86_64::check_names,
            |module, options| {
                if options.hard_float == Some(false) {
                    return Err(rcc_ir::Error::unsupported("the soft float ABI on x86-64"));
                }
                let settings = rcc_codegen::ModuleSettings::new(module, options)?;
                Ok(rcc_x86_64::elf::target(&module.triple, settings))
            },
        )),
        #[cfg(feature = "arm")]
        rcc_ir::Architecture::Arm(_) => Some(Processor::new::<rcc_arm::Arm>(
            32,
            rcc_arm::check_names,
            rcc_arm::elf_target,
        )),
        #[cfg(feature = "aarch64")]
        rcc_ir::Architecture::Aarch64(_) => Some(Processor::new::<rcc_aarch64::AArch64>(
            64,
            rcc_aarch64::check_names,
            |module, _| rcc_aarch64::elf::target(module),
        )),
        _ => None,
    }
}

/// The cargo feature that `triple` needs, if this build lacks it.
pub fn missing_feature(triple: &Triple) -> Option<&'static str> {
    match triple.architecture() {
        rcc_ir::Architecture::X86_64 if !cfg!(feature = "x86-64") => Some("x86-64"),
        rcc_ir::Architecture::Arm(_) if !cfg!(feature = "arm") => Some("arm"),
        rcc_ir::Architecture::Aarch64(_) if !cfg!(feature = "aarch64") => Some("aarch64"),
        _ if triple.is_dxil() && !cfg!(feature = "dxil") => Some("dxil"),
        _ => None,
    }
}
