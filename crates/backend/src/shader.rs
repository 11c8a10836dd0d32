//! DXIL, which is legalised by passes in place of code generation.

use std::sync::Arc;

use rcc_analysis::TargetInfos;
use rcc_ir::Program;
use rcc_passes::Pipeline;

use crate::compile::Job;
use crate::{Emit, ErrorKind, Result};

pub fn target_infos() -> TargetInfos<'static> {
    TargetInfos::new(|_| Arc::new(rcc_dxil::Dxil))
}

impl Job<'_> {
    /// DXIL's passes go round the optimiser's. IR is printed before the last of them, and with chosen
    /// passes only those run for it.
    pub fn shader_pipeline(&self) -> Pipeline {
        let optimiser = || rcc_dxil::optimiser(self.options.level.internal());
        match (self.emit, self.passes.clone()) {
            (Emit::LlvmIr, Some(chosen)) => chosen,
            (Emit::LlvmIr, None) => rcc_dxil::front().then(optimiser()),
            (_, chosen) => rcc_dxil::front()
                .then(chosen.unwrap_or_else(optimiser))
                .then(rcc_dxil::legalisation()),
        }
    }

    /// A container, or DXIL as text, from a program that the passes have legalised.
    pub fn write_shader(&self, program: &Program) -> Result<Vec<u8>> {
        let written = match self.emit {
            Emit::Assembly => rcc_dxil::write_assembly(program),
            _ => rcc_dxil::write_container(program),
        };
        written.map_err(ErrorKind::Compile.wrap())
    }
}
