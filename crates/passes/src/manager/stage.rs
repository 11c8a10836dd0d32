//! Takes every function through a list of function passes, on several threads.
//!
//! In a bottom-up stage a function may read those that the call graph orders before it, and waits
//! if such a one is not finished.

use std::sync::{Arc, OnceLock};

use rcc_analysis::TargetInfos;
use rcc_ir::*;

use super::queue::Queue;
use super::{CallGraph, Context, Kind, Run, Step};

/// What a function leaves a stage with.
struct Finished {
    function: Function,
    signature: Arc<Signature>,
    log: String,
    new_globals: Vec<(Value, Global)>,
}

/// Holds `None` if the function's passes failed.
type Slot = OnceLock<Option<Box<Finished>>>;

/// Releases all who wait if the passes of the function with this index fail or panic, as those that
/// have not started then never will.
struct Release<'a>(&'a [Slot], usize);

impl Drop for Release<'_> {
    fn drop(&mut self) {
        if self.0[self.1].get().is_none() {
            self.0.iter().for_each(|slot| _ = slot.set(None));
        }
    }
}

/// One function's view of those before it.
#[derive(Clone, Copy)]
pub(super) struct Callees<'a> {
    pub graph: &'a CallGraph,
    pub targets: &'a TargetInfos<'a>,
    slots: &'a [Slot],
    own_rank: u32,
}

impl<'a> Callees<'a> {
    pub fn finished(self, id: GlobalId) -> Option<(&'a Function, &'a Arc<Signature>)> {
        let index = self.graph.index_of(id)?;
        let slot = (self.graph.rank(index) < self.own_rank).then(|| &self.slots[index])?;
        let finished = slot.wait().as_ref()?;
        Some((&finished.function, &finished.signature))
    }
}

pub(super) fn run(run: &Run, program: &mut Program, steps: &[Step]) -> Result<()> {
    let is_bottom_up = steps
        .iter()
        .any(|step| matches!(step.0.kind, Kind::BottomUp(_)));
    let graph = (is_bottom_up && program.functions.len() > 1).then(|| CallGraph::new(program));
    let slots: Vec<Slot> = program.functions.iter().map(|_| Slot::new()).collect();
    let is_finished = |index: usize| slots[index].get().is_some();
    let jobs = Queue::new(
        std::mem::take(&mut program.functions),
        graph.as_ref(),
        is_finished,
    );
    let (module, options) = (&program.module, run.options);
    let optimise = |_: &mut (), (index, mut function): (usize, Function)| {
        let _release = Release(&slots, index);
        let target = (options.targets).of(&function.own_signature(module).attributes);
        let mut cx = Context::new(module, &*target, options.level, &function);
        cx.wants_remarks = options.remarks;
        cx.callees = graph.as_ref().map(|graph| Callees {
            graph,
            targets: options.targets,
            slots: &slots,
            own_rank: graph.rank(index),
        });
        run_passes(run, steps, &mut function, &mut cx).inspect_err(|_| run.flush(&cx.log))?;
        let Context {
            signature,
            log,
            new_globals,
            ..
        } = cx;
        slots[index].get_or_init(|| {
            Some(Box::new(Finished {
                function,
                signature,
                log,
                new_globals,
            }))
        });
        Ok(())
    };
    // Bisection numbers the runs as they happen.
    let threads = if options.bisect_limit.is_some() {
        1
    } else {
        options.threads
    };
    parallel::try_map::<_, _, _, Error>(threads, jobs, || (), optimise)?;
    program.functions.reserve_exact(slots.len());
    let (last_pass, _) = steps[steps.len() - 1];
    for mut finished in slots.into_iter().filter_map(|slot| slot.into_inner()?) {
        let was_incomplete = !finished.new_globals.is_empty();
        merge(&mut program.module, &mut finished)?;
        let checked = match was_incomplete {
            true => run.inspect(
                last_pass,
                &program.module,
                &finished.function,
                &mut finished.log,
            ),
            false => Ok(()),
        };
        run.flush(&finished.log);
        checked?;
        program.functions.push(finished.function);
    }
    Ok(())
}

fn run_passes(run: &Run, steps: &[Step], function: &mut Function, cx: &mut Context) -> Result<()> {
    let name = &cx.module.globals[function.id].name;
    let is_left_alone = cx.has(FunctionFlags::OPTNONE | FunctionFlags::NAKED);
    let original = function.versions();
    let mut at_group_start = original;
    let mut compaction = Compaction::after(function);
    // The passes that have found nothing to do since the last change.
    let mut idle: Vec<&str> = Vec::new();
    for &step @ (pass, _) in steps {
        let (Kind::Function(apply) | Kind::BottomUp(apply) | Kind::AddsGlobals(apply)) = pass.kind
        else {
            continue;
        };
        let before = function.versions();
        if pass.starts_group {
            at_group_start = before;
        }
        let has_no_work = pass.needs_branches && function.is_straight_line()
            || pass.cleans_up && before == at_group_start
            || idle.contains(&pass.name);
        let is_needless = !pass.required && (is_left_alone || has_no_work);
        if is_needless || !run.is_within_limit(pass, &format_args!("@{name}")) {
            continue;
        }
        run.perform(step, Some(name), || {
            function.remove_unreachable_blocks();
            if function.versions().instructions > compaction.0 {
                function.compact();
                compaction = Compaction::after(function);
            }
            apply(function, cx);
        });
        if function.versions() == before {
            idle.push(pass.name);
        } else {
            idle.clear();
        }
        if cx.new_globals.is_empty() {
            run.inspect(pass, cx.module, function, &mut cx.log)?;
        }
    }
    if function.versions() != original && cx.new_globals.is_empty() {
        function.remove_unreachable_blocks();
        function.compact();
    }
    Ok(())
}

/// The count of edits at which a function is next compacted. It goes by instructions alone, so that
/// debug records cannot change the numbering.
struct Compaction(u64);

impl Compaction {
    fn after(function: &Function) -> Self {
        let size = function.all_insts().count() as u64;
        Compaction(function.versions().instructions + 6 * size + 1024)
    }
}

/// Gives the module what a function's passes found out and made.
fn merge(module: &mut Module, finished: &mut Finished) -> Result<()> {
    let function = &mut finished.function;
    if let GlobalKind::Function { signature, .. } = &mut module.globals[function.id].kind {
        *signature = Arc::clone(&finished.signature);
    }
    for (placeholder, mut global) in finished.new_globals.drain(..) {
        while module.find_global(&global.name).is_some() {
            global
                .name
                .extend(format!(".{}", module.globals.len()).bytes());
        }
        let id = module.add_global(global)?;
        let address = function.global(function.ty(placeholder), id, 0);
        function.replace(placeholder, address);
    }
    Ok(())
}
