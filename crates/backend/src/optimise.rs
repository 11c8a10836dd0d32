//! Runs the optimiser's pipeline over a module.

use rcc_analysis::TargetInfos;
use rcc_ir::Module;
use rcc_passes::Pipeline;

use crate::bodies::Bodies;
use crate::compile::Job;
use crate::{Emit, ErrorKind, Result, targets};

impl Job<'_> {
    /// If there is nothing to do, the bodies stay unread, so that they never all live at once.
    pub fn optimise<'t>(&self, module: Module, bodies: Bodies<'t>) -> Result<(Module, Bodies<'t>)> {
        let (options, level) = (self.options, self.options.level.internal());
        let pipeline = self.pipeline();
        let only_prints = pipeline.is_empty() && self.emit == Emit::LlvmIr;
        let has_coroutines = !only_prints && rcc_passes::has_coroutines(&module);
        if pipeline.is_idle(&module) && !has_coroutines {
            return Ok((module, bodies));
        }
        let targets = self.target_infos();
        let mut program = bodies.into_program(module, &self.threads)?;
        if has_coroutines {
            rcc_passes::lower_coroutines(&mut program, level).map_err(ErrorKind::Compile.wrap())?;
        }
        let pass_options = rcc_passes::Options {
            threads: &self.threads,
            verify_each: options.verify_each.then_some(&rcc_ir::verify_function),
            print_after: Some((&options.print_after, &rcc_llvm::print_function)),
            bisect_limit: options.bisect_limit,
            time_passes: options.time_passes,
            remarks: options.remarks,
            log: &|text| options.log.iter().for_each(|log| log.write(text)),
            ..rcc_passes::Options::new(level, &targets)
        };
        let outcome = pipeline.run(&mut program, &pass_options);
        outcome.map_err(ErrorKind::Compile.wrap())?;
        Ok((program.module, Bodies::Read(program.functions)))
    }

    fn pipeline(&self) -> Pipeline {
        #[cfg(feature = "dxil")]
        if self.target.triple.is_dxil() {
            return self.shader_pipeline();
        }
        let for_level = || Pipeline::for_level(self.options.level.internal());
        self.passes.clone().unwrap_or_else(for_level)
    }

    /// What the optimiser may assume. It runs for a triple without a code generator too.
    fn target_infos(&self) -> TargetInfos<'static> {
        #[cfg(feature = "dxil")]
        if self.target.triple.is_dxil() {
            return crate::shader::target_infos();
        }
        match targets::processor(&self.target.triple) {
            Some(processor) => (processor.target_infos)(self.code_options()),
            None => TargetInfos::generic(),
        }
    }
}
