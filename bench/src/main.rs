//! Times the way from an empty module to callable code, beside Cranelift, on one thread.
//!
//! The two take turns of 10 ms, so that a change in the machine's load meets both. Each figure is a median.
//! `rcc-bench WORKLOAD LEVEL COUNT` only compiles one workload that many times, for a profiler.

mod cranelift;
mod front;
mod ours;
mod workloads;

use std::process::ExitCode;
use std::time::{Duration, Instant};

use rcc_backend::Level;

use front::Entry;
use workloads::{NUMBER, WORDS, Workload};

const LEVELS: [(Level, &str); 2] = [(Level::O0, "none"), (Level::O1, "speed")];
const TIME_FOR_A_ROW: Duration = Duration::from_secs(1);
const TIME_FOR_A_TURN: Duration = Duration::from_millis(10);
const LEAST_ROUNDS: usize = 21;

trait Compiler {
    /// Owns the code.
    type Code;

    fn compile(&mut self, workload: Workload) -> (Self::Code, Entry);
}

#[derive(Default)]
struct Samples {
    compiling: Vec<Duration>,
    running: Vec<Duration>,
}

impl Samples {
    fn take_turn(&mut self, compiler: &mut impl Compiler, workload: Workload) -> (i64, Vec<i64>) {
        let start = Instant::now();
        loop {
            let outcome = self.take(compiler, workload);
            if start.elapsed() >= TIME_FOR_A_TURN {
                return outcome;
            }
        }
    }

    /// Gives what the code returns, and what it leaves in memory. Freeing the code is not timed.
    fn take(&mut self, compiler: &mut impl Compiler, workload: Workload) -> (i64, Vec<i64>) {
        let mut random = fastrand::Rng::with_seed(0);
        let mut words: Vec<i64> = (0..WORDS).map(|_| random.i64(..)).collect();
        let start = Instant::now();
        let (_code, entry) = compiler.compile(workload);
        self.compiling.push(start.elapsed());
        // SAFETY: the workloads stay within these words, and `_code` is alive.
        let mut run = || unsafe { entry(NUMBER, words.as_mut_ptr()) };
        run();
        let start = Instant::now();
        let result = run();
        self.running.push(start.elapsed());
        (result, words)
    }
}

fn median_microseconds(times: &mut [Duration]) -> f64 {
    times.sort();
    times[times.len() / 2].as_secs_f64() * 1e6
}

/// Prints a row, and gives Cranelift's time over ours.
fn compare(workload: Workload, level: Level, opt_level: &str) -> f64 {
    let mut compilers = (
        ours::Compiler::new(level),
        cranelift::Compiler::new(opt_level),
    );
    let (mut ours, mut theirs, start) = (Samples::default(), Samples::default(), Instant::now());
    while ours.compiling.len() < LEAST_ROUNDS || start.elapsed() < TIME_FOR_A_ROW {
        let agree = ours.take_turn(&mut compilers.0, workload)
            == theirs.take_turn(&mut compilers.1, workload);
        assert!(agree, "the results of {workload:?} differ");
    }
    let [own, other, own_run, other_run] = [
        ours.compiling,
        theirs.compiling,
        ours.running,
        theirs.running,
    ]
    .map(|mut x| median_microseconds(&mut x));
    let (name, ratio) = (format!("{workload:?}"), other / own);
    println!("{name:<14}{own:>10.1}{other:>11.1}{ratio:>9.2}×{own_run:>12.2}{other_run:>11.2}");
    ratio
}

fn compare_all() {
    for (level, opt_level) in LEVELS {
        println!("\n-{level:?} beside opt_level={opt_level}, in microseconds");
        println!(
            "{:<14}{:>10}{:>11}{:>10}{:>12}{:>11}",
            "", "compile", "Cranelift", "as fast", "run", "Cranelift"
        );
        let ratios = Workload::ALL.map(|workload| compare(workload, level, opt_level));
        let mean = ratios
            .iter()
            .product::<f64>()
            .powf(1.0 / ratios.len() as f64);
        println!("{:<35}{mean:>9.2}×", "geometric mean");
    }
}

fn repeat(workload: &str, level: &str, count: &str) -> Option<()> {
    let workload = Workload::ALL
        .into_iter()
        .find(|x| format!("{x:?}") == workload)?;
    let count: u32 = count.parse().ok()?;
    match LEVELS
        .into_iter()
        .find(|x| format!("{:?}", x.0) == level || x.1 == level)?
    {
        (_, opt_level) if opt_level == level => {
            compile_often(cranelift::Compiler::new(opt_level), workload, count)
        }
        (own, _) => compile_often(ours::Compiler::new(own), workload, count),
    }
    Some(())
}

fn compile_often(mut compiler: impl Compiler, workload: Workload, count: u32) {
    (0..count).for_each(|_| drop(compiler.compile(workload)));
}

fn main() -> ExitCode {
    match &std::env::args().skip(1).collect::<Vec<_>>()[..] {
        [] => compare_all(),
        [workload, level, count] if repeat(workload, level, count).is_some() => {}
        _ => {
            let workloads = Workload::ALL;
            eprintln!(
                "usage: rcc-bench [WORKLOAD O0|O1|none|speed COUNT], with one of {workloads:?}"
            );
            return ExitCode::FAILURE;
        }
    }
    ExitCode::SUCCESS
}
