//! Passes and pipelines, on random programs.

use std::panic::catch_unwind;
use std::path::Path;

use rcc_ir::Program;
use rcc_llvm::print_program;
use rcc_passes::{Level, Pipeline};
use rcc_testing::{Datum, Interpreter, Outcome, effort, random_program};

use crate::{optimised, read, report};

const INPUTS: [[i32; 2]; 6] = [[0, 0], [1, 7], [7, 2], [-1, 5], [38, -100], [i32::MAX, 259]];
const FUEL: u64 = 4_000;

/// Where a pass may find itself: in raw IR, in SSA form, and among rotated loops.
const PREPARATIONS: [&str; 4] = [
    "none",
    "sroa",
    "sroa,instcombine,simplifycfg",
    "inline,sroa,simplifycfg,loop-rotate,instcombine",
];

type Input = [i32; 2];

fn run(program: &Program, input: Input, fuel: u64) -> Outcome {
    let main = program.module.find_global(b"main").unwrap();
    let arguments = input.map(|value| Datum::int(32, value as u64));
    Interpreter::new(program).run(main, &arguments, fuel)
}

fn binding_runs(text: &str) -> Vec<(Input, Outcome)> {
    let program = read(text);
    let runs = INPUTS
        .into_iter()
        .map(|input| (input, run(&program, input, FUEL)));
    runs.filter(|(_, outcome)| outcome.is_binding()).collect()
}

/// What is wrong with the program after `passes`, if anything.
fn fault(text: &str, expected: &[(Input, Outcome)], passes: &str, level: Level) -> Option<String> {
    let program = match catch_unwind(|| optimised(text, passes, level)) {
        Ok(Ok(program)) => program,
        Ok(Err(error)) => return Some(error.to_string()),
        Err(_) => return Some("a panic".to_owned()),
    };
    expected.iter().find_map(|(input, expected)| {
        let got = run(&program, *input, 10 * FUEL);
        let events = if expected.events == got.events {
            "the same"
        } else {
            "other"
        };
        let (old, new) = (&expected.result, &got.result);
        (!expected.allows(&got))
            .then(|| format!("{input:?} gave {old:?}, and then {new:?} with {events} events"))
    })
}

/// Runs each list of passes on a program. A failure names the first pass at fault, and saves the IR
/// that it was given.
fn check(seed: u64, runs: impl IntoIterator<Item = (String, Level)>) -> Option<String> {
    let text = random_program(seed, false);
    let expected = binding_runs(&text);
    let mut runs = runs.into_iter();
    let (passes, level) =
        runs.find(|(passes, level)| fault(&text, &expected, passes, *level).is_some())?;
    let names: Vec<&str> = Pipeline::parse(&passes).unwrap().names().collect();
    (0..names.len()).find_map(|last| {
        let fault = fault(&text, &expected, &names[..=last].join(","), level)?;
        let input = optimised(&text, &names[..last].join(","), level).unwrap();
        let path = Path::new(env!("CARGO_TARGET_TMPDIR")).join(format!("seed-{seed}.ll"));
        std::fs::write(&path, print_program(&input)).unwrap();
        Some(format!(
            "{} at {level:?} on {}: {fault}",
            names[last],
            path.display()
        ))
    })
}

#[test]
fn most_runs_of_random_programs_are_binding() {
    let runs = (0..100).flat_map(|seed| binding_runs(&random_program(seed, false)));
    let binding = runs.count();
    assert!(binding > 70 * INPUTS.len(), "only {binding}");
}

#[test]
fn each_pass_keeps_the_meaning() {
    let runs = |seed: u64| {
        let preparation = PREPARATIONS[seed as usize % PREPARATIONS.len()];
        Pipeline::known_names().map(move |pass| (format!("{preparation},{pass}"), Level::O2))
    };
    report((0..60 * effort()).filter_map(|seed| check(seed, runs(seed))));
}

#[test]
fn each_pipeline_keeps_the_meaning() {
    let pipeline = |&level: &Level| {
        (
            format!("default<{level:?}>,loop-reduce,codegenprepare"),
            level,
        )
    };
    report((0..300 * effort()).filter_map(|seed| check(seed, Level::ALL.iter().map(pipeline))));
}

/// The instructions of a module's functions, without their locations.
fn code(program: &Program) -> Vec<String> {
    let text = print_program(program);
    let lines = text
        .lines()
        .filter(|line| line.starts_with("  ") && !line.contains("#dbg_"));
    lines
        .map(|line| line.split(", !dbg").next().unwrap().to_owned())
        .collect()
}

#[test]
fn debug_information_changes_no_code() {
    let passes = "default<O2>,loop-reduce,codegenprepare";
    let changes = |&seed: &u64| {
        let [plain, debugged] = [false, true].map(|has_debug_information| {
            code(
                &optimised(
                    &random_program(seed, has_debug_information),
                    passes,
                    Level::O2,
                )
                .unwrap(),
            )
        });
        plain != debugged
    };
    report(
        (0..200 * effort())
            .filter(changes)
            .map(|seed| format!("seed {seed}")),
    );
}
