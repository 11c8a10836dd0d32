//! Runs a list of passes over a program.
//!
//! Neighbouring function passes form a stage. A stage takes one function through all its passes
//! before the next, and functions go through it side by side on several threads. What a function
//! may see of others depends on the call graph alone, so the output never depends on timing.

mod call_graph;
mod context;
mod parse;
mod stage;

use std::sync::OnceLock;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::{Duration, Instant};

use rcc_analysis::TargetInfos;
use rcc_ir::{Function, FunctionFlags, Module, Program, Result, Threads, keywords};

pub use call_graph::CallGraph;
pub use context::Context;

keywords!(Level { O0 = "O0", O1 = "O1", O2 = "O2", O3 = "O3", Os = "Os", Oz = "Oz" });

pub type FunctionPass = fn(&mut Function, &mut Context);
pub type ModulePass = fn(&mut Program, &Options);
pub type LoweringPass = fn(&mut Program, &Options) -> Result<()>;

#[derive(Clone, Copy)]
enum Kind {
    Function(FunctionPass),
    BottomUp(FunctionPass),
    AddsGlobals(FunctionPass),
    Module(ModulePass),
    Lowering(LoweringPass),
}

/// A row of the table of passes.
#[derive(Clone, Copy)]
pub struct Pass {
    name: &'static str,
    kind: Kind,
    required: bool,
    needs_branches: bool,
    /// In a pipeline: whether a group starts with it.
    starts_group: bool,
    /// In a pipeline: whether it runs only if its group has changed the function.
    cleans_up: bool,
}

impl Pass {
    const fn new(name: &'static str, kind: Kind) -> Self {
        Pass {
            name,
            kind,
            required: false,
            needs_branches: false,
            starts_group: false,
            cleans_up: false,
        }
    }

    /// A pass that sees one function. It must leave no placeholder, and may find unreachable blocks
    /// only that it made itself: the manager removes them before each pass.
    pub const fn function(name: &'static str, run: FunctionPass) -> Self {
        Pass::new(name, Kind::Function(run))
    }

    /// A function pass that reads [finished callees](Context::finished). It makes its whole stage
    /// run callees first.
    pub const fn bottom_up(name: &'static str, run: FunctionPass) -> Self {
        Pass::new(name, Kind::BottomUp(run))
    }

    /// A function pass that calls [`Context::add_global`]. It ends its stage.
    pub const fn adds_globals(name: &'static str, run: FunctionPass) -> Self {
        Pass::new(name, Kind::AddsGlobals(run))
    }

    /// A pass that sees everything, and must itself leave `optnone` functions alone.
    pub const fn module(name: &'static str, run: ModulePass) -> Self {
        Pass::new(name, Kind::Module(run))
    }

    /// A target's pass over the module. It is required, and may refuse the program.
    pub const fn lowering(name: &'static str, run: LoweringPass) -> Self {
        Pass::new(name, Kind::Lowering(run)).required()
    }

    /// Spares the pass the functions that are one block with a return, as most in C++ and Rust are.
    pub const fn on_branches(self) -> Self {
        Pass {
            needs_branches: true,
            ..self
        }
    }

    /// Makes the pass run even on `optnone` functions and past the bisection limit.
    pub const fn required(self) -> Self {
        Pass {
            required: true,
            ..self
        }
    }
}

pub type Verifier<'a> = &'a (dyn Fn(&Module, &Function) -> Result<()> + Sync);
pub type Printer<'a> = &'a (dyn Fn(&Module, &Function) -> String + Sync);

#[derive(Clone, Copy)]
pub struct Options<'a> {
    pub level: Level,
    pub targets: &'a TargetInfos<'a>,
    pub threads: &'a Threads,
    /// Checks each function after each pass.
    pub verify_each: Option<Verifier<'a>>,
    /// The passes after which each function goes to the log, and how it is printed.
    pub print_after: Option<(&'a [String], Printer<'a>)>,
    /// Only this many runs of passes that are not required take place. Each is logged.
    pub bisect_limit: Option<u64>,
    pub time_passes: bool,
    pub remarks: bool,
    /// Takes what passes print, in the order of the functions.
    pub log: &'a (dyn Fn(&str) + Sync),
}

impl<'a> Options<'a> {
    /// One thread, and nothing checked or logged.
    pub fn new(level: Level, targets: &'a TargetInfos<'a>) -> Self {
        Options {
            level,
            targets,
            threads: Threads::ONE,
            verify_each: None,
            print_after: None,
            bisect_limit: None,
            time_passes: false,
            remarks: false,
            log: &|_| {},
        }
    }
}

/// A list of passes.
#[derive(Clone, Default)]
pub struct Pipeline {
    passes: Vec<Pass>,
}

impl Pipeline {
    /// The pipeline that `level` stands for.
    pub fn for_level(level: Level) -> Self {
        // Parsing takes as long as compiling a small function.
        static PARSED: [OnceLock<Pipeline>; Level::ALL.len()] = [const { OnceLock::new() }; _];
        let parse = || {
            let names = crate::pipelines::default_pipeline(level);
            Pipeline::parse(&names).expect("the default pipelines name known passes")
        };
        PARSED[level as usize].get_or_init(parse).clone()
    }

    /// Makes all its passes [required](Pass::required).
    pub fn required(self) -> Self {
        let passes = self.passes.into_iter().map(Pass::required).collect();
        Pipeline { passes }
    }

    /// Its passes, and then those of `next`.
    pub fn then(mut self, next: Pipeline) -> Self {
        self.passes.extend(next.passes);
        self
    }

    pub fn is_empty(&self) -> bool {
        self.passes.is_empty()
    }

    /// Whether running it cannot change `module`, so that bodies need not be kept for it.
    pub fn is_idle(&self, module: &Module) -> bool {
        let must_be_inlined = |global: &rcc_ir::Global| {
            let flags = global.signature().map(|x| x.attributes.flags);
            !global.is_declaration()
                && flags.is_some_and(|x| x.contains(FunctionFlags::ALWAYSINLINE))
        };
        self.passes.is_empty()
            || self
                .passes
                .iter()
                .all(|pass| pass.name.contains("always-inline"))
                && !module.globals.values().any(must_be_inlined)
    }

    /// Fails only if [`Options::verify_each`] or a [lowering](Pass::lowering) does.
    pub fn run(&self, program: &mut Program, options: &Options) -> Result<()> {
        let run = Run {
            options,
            runs: AtomicU64::new(0),
            nanoseconds: self.passes.iter().map(|_| AtomicU64::new(0)).collect(),
        };
        let steps: Vec<Step> = self.passes.iter().zip(&run.nanoseconds).collect();
        let share_a_stage = |first: &Step, second: &Step| {
            matches!(first.0.kind, Kind::Function(_) | Kind::BottomUp(_))
                && !matches!(second.0.kind, Kind::Module(_) | Kind::Lowering(_))
        };
        for stage in steps.chunk_by(share_a_stage) {
            match stage[0].0.kind {
                Kind::Module(pass) => run.module_pass(program, stage[0], |program, options| {
                    pass(program, options);
                    Ok(())
                })?,
                Kind::Lowering(pass) => run.module_pass(program, stage[0], pass)?,
                _ => stage::run(&run, program, stage)?,
            }
        }
        if options.time_passes {
            (options.log)(&time_report(&steps));
        }
        Ok(())
    }
}

/// A pass in a pipeline, and the nanoseconds that it has taken on all threads.
type Step<'a> = (&'a Pass, &'a AtomicU64);

/// What one run of a pipeline keeps track of.
struct Run<'a> {
    options: &'a Options<'a>,
    /// How many runs of passes bisection has counted.
    runs: AtomicU64,
    nanoseconds: Vec<AtomicU64>,
}

impl Run<'_> {
    fn module_pass(
        &self,
        program: &mut Program,
        step: Step,
        pass: impl FnOnce(&mut Program, &Options) -> Result<()>,
    ) -> Result<()> {
        if self.is_within_limit(step.0, &"the module") {
            self.perform(step, None, || pass(program, self.options))?;
            for function in &program.functions {
                let mut log = String::new();
                let checked = self.inspect(step.0, &program.module, function, &mut log);
                self.flush(&log);
                checked?;
            }
        }
        Ok(())
    }

    fn is_within_limit(&self, pass: &Pass, subject: &dyn std::fmt::Display) -> bool {
        let Some(limit) = self.options.bisect_limit.filter(|_| !pass.required) else {
            return true;
        };
        let number = self.runs.fetch_add(1, Ordering::Relaxed) + 1;
        let verb = if number <= limit {
            "running"
        } else {
            "NOT running"
        };
        self.flush(&format!(
            "BISECT: {verb} pass ({number}) {} on {subject}\n",
            pass.name
        ));
        number <= limit
    }

    /// Does the work of a step, on the function `symbol` or else on the module.
    fn perform<T>(&self, step: Step, symbol: Option<&[u8]>, work: impl FnOnce() -> T) -> T {
        let (pass, nanoseconds) = step;
        let start = self.options.time_passes.then(Instant::now);
        let result = rcc_ir::bug::blame(pass.name, symbol, work);
        if let Some(start) = start {
            nanoseconds.fetch_add(start.elapsed().as_nanos() as u64, Ordering::Relaxed);
        }
        result
    }

    /// Prints and verifies a function after `pass`, as far as the options ask.
    fn inspect(
        &self,
        pass: &Pass,
        module: &Module,
        function: &Function,
        log: &mut String,
    ) -> Result<()> {
        let name = &module.globals[function.id].name;
        if let Some((passes, print)) = self.options.print_after
            && passes.iter().any(|wanted| wanted == pass.name)
        {
            *log += &format!(
                "; after {} on @{name}\n{}",
                pass.name,
                print(module, function)
            );
        }
        let verdict = self
            .options
            .verify_each
            .map_or(Ok(()), |verify| verify(module, function));
        verdict.map_err(|error| {
            let cause = format_args!("after {}: {}", pass.name, error.message());
            rcc_ir::Error::internal(cause).in_symbol(name)
        })
    }

    fn flush(&self, log: &str) {
        if !log.is_empty() {
            (self.options.log)(log);
        }
    }
}

/// A line for each pass, the slowest first, and the total.
fn time_report(steps: &[Step]) -> String {
    let mut rows: Vec<(&str, Duration)> = Vec::new();
    for (pass, nanoseconds) in steps {
        let time = Duration::from_nanos(nanoseconds.load(Ordering::Relaxed));
        match rows.iter_mut().find(|row| row.0 == pass.name) {
            Some(row) => row.1 += time,
            None => rows.push((pass.name, time)),
        }
    }
    rows.sort_by_key(|row| std::cmp::Reverse(row.1));
    rows.push(("all passes", rows.iter().map(|row| row.1).sum()));
    let line =
        |(name, time): &(&str, Duration)| format!("{:9.1} ms  {name}\n", time.as_secs_f64() * 1e3);
    rows.iter().map(line).collect()
}
