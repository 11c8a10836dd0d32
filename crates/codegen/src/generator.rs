//! Takes one function after another from IR to finished code.

use std::sync::Arc;

use rcc_analysis::Probabilities;
use rcc_ir::{Function, GlobalId, Module, Result, reverse_postorder};
use rcc_object::{Code, CompiledFunction};
use rcc_passes::Context;

use crate::asm::Definitions;
use crate::build::build;
use crate::debug::describe;
use crate::machine::{allocate, finish};
use crate::prepare::prepare;
use crate::target::Target;
use crate::{ModuleSettings, Options, Settings};

/// What every step knows of the function in hand.
pub(crate) struct Job<'a, T> {
    pub target: &'a T,
    pub module: &'a Module,
    pub id: GlobalId,
    pub settings: Settings,
}

/// Serves one thread, and keeps its memory from one function to the next.
pub struct Generator<'a, T: Target> {
    module: &'a Module,
    options: &'a Options,
    module_settings: ModuleSettings,
    allocator: regalloc2::Ctx,
    emitter: T::Emitter,
}

impl<'a, T: Target> Generator<'a, T> {
    /// `definitions` are those that the module's assembly leaves.
    pub fn new(
        module: &'a Module,
        options: &'a Options,
        module_settings: ModuleSettings,
        definitions: Arc<Definitions>,
    ) -> Self {
        let mut emitter = T::Emitter::default();
        emitter.as_mut().inherit(definitions);
        Generator {
            module,
            options,
            module_settings,
            allocator: regalloc2::Ctx::default(),
            emitter,
        }
    }

    /// `None` for a body that is only there to be inlined.
    pub fn compile(&mut self, mut function: Function) -> Result<Option<CompiledFunction>> {
        let (module, options, id) = (self.module, self.options, function.id);
        let (global, signature) = (&module.globals[id], function.own_signature(module));
        if !global.is_emitted() {
            return Ok(None);
        }
        let settings = Settings::new(global, signature, options);
        let mut target = T::new(self.module_settings, &signature.attributes, options)?;

        let info = target.info();
        let mut context = Context::new(module, &info, options.level, &function);
        prepare(&mut function, &mut context, &target, settings);
        if options.verify {
            rcc_ir::verify_function(module, &function)?;
        }
        target.survey(module, &function, settings);
        let loops = settings.optimise.then(|| context.loops(&function));
        let probabilities = loops
            .as_ref()
            .map(|loops| Probabilities::new(module, &function, loops));
        let order = loops.map_or_else(
            || reverse_postorder(&function),
            |loops| loops.order().to_vec(),
        );
        let job = Job {
            target: &target,
            module,
            id,
            settings,
        };
        let mut selected = build(&job, &function, &order, probabilities.as_ref())?;
        drop(function);

        let shape = selected.machine.seal(settings.optimise);
        let mut registers = target.registers(&selected.machine.frame);
        selected
            .machine
            .reuse_constants(&shape, &registers, !settings.for_size);
        selected
            .machine
            .favour_values_across_calls(&shape, target.callee_saved(), &mut registers);
        let allocation = allocate(
            &target,
            &mut selected.machine,
            &shape,
            registers,
            &mut self.allocator,
            options.verify,
        )?;
        let finished = finish(
            &job,
            &selected.machine,
            &selected.tables,
            &shape,
            allocation,
        )?;
        let (code, data) = target.emit(&mut self.emitter, &finished, &selected.extras)?;
        let align = target
            .function_align(settings.for_size)
            .max(global.align.unwrap_or_default());
        let debug = match (selected.notes, &code) {
            (Some(notes), Code::Machine(code)) => Some(Box::new(describe(
                &target, *notes, &finished, &shape, code,
            )?)),
            _ => None,
        };
        Ok(Some(CompiledFunction {
            debug,
            id,
            align,
            code,
            data,
        }))
    }
}
