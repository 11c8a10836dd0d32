//! Takes every function through a list of function passes, on several threads.
//!
//! In a bottom-up stage a function may read those that the call graph orders before it, and waits
//! if such a one is not finished.

use std::sync::{Arc, OnceLock};

use rcc_analysis::TargetInfos;
use rcc_ir::*;
use smallvec::SmallVec;

use super::{CallGraph, Context, Kind, Run, Step};

/// A function that has left the stage, and its signature. Holds `None` if its passes failed.
type Slot<'a> = OnceLock<Option<(&'a Function, Arc<Signature>)>>;

/// What the passes on one function have for the module and the log.
struct Findings {
    signature: Arc<Signature>,
    log: String,
    new_globals: Vec<(Value, Global)>,
}

/// A function that has yet to go through the stage.
struct Job<'s, 'a> {
    index: usize,
    function: &'a mut Function,
    rank: u32,
    /// The earlier callees that have not been seen to be finished.
    awaited: &'s [u32],
    slots: &'s [Slot<'a>],
}

impl Task for Job<'_, '_> {
    fn subject(&self) -> GlobalId {
        self.function.id
    }

    fn rank(&self) -> u32 {
        self.rank
    }

    fn is_ready(&mut self) -> bool {
        while let [callee, rest @ ..] = self.awaited
            && self.slots[*callee as usize].get().is_some()
        {
            self.awaited = rest;
        }
        self.awaited.is_empty()
    }
}

/// Releases all who wait if the passes of the function with this index fail or panic, as those that
/// have not started then never will.
struct Release<'s, 'a>(&'s [Slot<'a>], usize);

impl Drop for Release<'_, '_> {
    fn drop(&mut self) {
        if self.0[self.1].get().is_none() {
            self.0.iter().for_each(|slot| _ = slot.set(None));
        }
    }
}

type Finished<'a> = (&'a Function, &'a Arc<Signature>);

/// Keeps the slots' own lifetime, which cannot be shortened, out of [`Context`].
trait Slots {
    fn wait(&self, index: usize) -> Option<Finished<'_>>;
}

impl Slots for Vec<Slot<'_>> {
    fn wait(&self, index: usize) -> Option<Finished<'_>> {
        let (function, signature) = self[index].wait().as_ref()?;
        Some((function, signature))
    }
}

/// One function's view of those before it.
#[derive(Clone, Copy)]
pub(super) struct Callees<'a> {
    pub graph: &'a CallGraph,
    pub targets: &'a TargetInfos<'a>,
    slots: &'a dyn Slots,
    own_rank: u32,
}

impl<'a> Callees<'a> {
    pub fn finished(self, id: GlobalId) -> Option<Finished<'a>> {
        let index = self.graph.index_of(id)?;
        self.graph
            .is_readable(index, self.own_rank)
            .then(|| self.slots.wait(index))?
    }
}

pub(super) fn run(run: &Run, program: &mut Program, steps: &[Step]) -> Result<()> {
    let findings = run_on_functions(run, program, steps)?;
    let (last_pass, _) = steps[steps.len() - 1];
    for (function, mut found) in program.functions.iter_mut().zip(findings) {
        let (module, mut log) = (&mut program.module, std::mem::take(&mut found.log));
        let was_incomplete = !found.new_globals.is_empty();
        merge(module, function, found)?;
        let checked = match was_incomplete {
            true => run.inspect(last_pass, module, function, &mut log),
            false => Ok(()),
        };
        run.flush(&log);
        checked?;
    }
    Ok(())
}

fn run_on_functions(run: &Run, program: &mut Program, steps: &[Step]) -> Result<Vec<Findings>> {
    let options = run.options;
    let is_bottom_up = |step: &Step| matches!(step.0.kind, Kind::BottomUp(_));
    let needs_graph = steps.iter().any(is_bottom_up) && program.functions.len() > 1;
    let graph = needs_graph.then(|| CallGraph::new(program, options.threads));
    let (module, graph) = (&program.module, graph.as_ref());
    let slots: &Vec<Slot> = &vec![Slot::new(); program.functions.len()];
    let jobs = program.functions.iter_mut().enumerate();
    let jobs = jobs.map(|(index, function)| Job {
        index,
        rank: graph.map_or_else(|| function.rank(), |graph| graph.rank(index)),
        awaited: graph.map_or(&[], |graph| graph.earlier_callees(index)),
        function,
        slots,
    });
    let optimise = |(): &mut (), job| {
        let Job {
            index,
            function,
            rank,
            ..
        } = job;
        let _release = Release(slots, index);
        let target = (options.targets).of(&function.own_signature(module).attributes);
        let mut cx = Context::new(module, &*target, options.level, function);
        cx.wants_remarks = options.remarks;
        cx.callees = graph.map(|graph| Callees {
            graph,
            targets: options.targets,
            slots,
            own_rank: rank,
        });
        run_passes(run, steps, function, &mut cx).inspect_err(|_| run.flush(&cx.log))?;
        _ = slots[index].set(Some((function, Arc::clone(&cx.signature))));
        Ok(Findings {
            signature: cx.signature,
            log: cx.log,
            new_globals: cx.new_globals,
        })
    };
    // Bisection numbers the runs as they happen.
    let threads = options
        .bisect_limit
        .map_or(options.threads, |_| Threads::ONE);
    threads.try_map(jobs, || (), optimise)
}

fn run_passes(run: &Run, steps: &[Step], function: &mut Function, cx: &mut Context) -> Result<()> {
    let name = &cx.module.globals[function.id].name;
    cx.leaves_stage = cx.has(FunctionFlags::OPTNONE | FunctionFlags::NAKED);
    let original = function.versions();
    let mut at_group_start = original;
    let mut compaction = Compaction::after(function);
    // The passes that have found nothing to do since the last change.
    let mut idle: SmallVec<[&str; 32]> = SmallVec::new();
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
        let is_needless = !pass.required && (cx.leaves_stage || has_no_work);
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
fn merge(module: &mut Module, function: &mut Function, found: Findings) -> Result<()> {
    if let GlobalKind::Function { signature, .. } = &mut module.globals[function.id].kind {
        *signature = found.signature;
    }
    for (placeholder, mut global) in found.new_globals {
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
