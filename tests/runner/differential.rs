//! Random programs, compiled at every level for every processor that Linux runs on here, against the
//! reference interpreter.

use std::fmt::Write;
use std::path::Path;

use rcc_backend::{Emit, Level, Options, RelocationModel, Source, Target};
use rcc_testing::{Datum, Interpreter, Outcome, Stop, random_program};
use regex_lite::Regex;

use crate::platform::{AARCH64, ARMV7, HOST, Platform, program_output};
use crate::{Result, run};

const LEVELS: [Level; 6] = [
    Level::O0,
    Level::O1,
    Level::O2,
    Level::O3,
    Level::Os,
    Level::Oz,
];
const INPUTS: [[i32; 2]; 4] = [[0, 0], [7, 2], [-1, 5], [i32::MAX, 259]];
const FUEL: u64 = 4_000;

/// What the interpreter makes of the functions that a program only declares. Each run is a process of
/// its own, so that it starts from fresh variables.
const WORLD: &str = r#"
#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>
extern "C" void observe(unsigned long long value) { printf(" %llu", value); }
extern "C" void scribble(unsigned char *place) { printf(" %u", (*place)++); }
extern "C" void may_throw(unsigned code) { printf(" %u", code); if (code % 3 == 0) throw code; }
static void run(unsigned (*entry)(int, int), int a, int b) {
  if (fork() == 0) {
    try { printf(" = %u", entry(a, b)); } catch (unsigned) { printf(" unwound"); }
    fflush(stdout), _exit(0);
  }
  wait(0), write(1, "\n", 1);
}
"#;

/// One run of a program whose behaviour is defined, and the line that it must print.
struct Expectation {
    input: [i32; 2],
    line: String,
}

fn line_of(outcome: &Outcome) -> Option<String> {
    let number = |datum: &Datum| match datum {
        Datum::Bits(bits) => Some(bits.word(0)),
        _ => None,
    };
    let mut line = String::new();
    for argument in outcome.events.iter().flat_map(|event| &event.arguments) {
        write!(line, " {}", number(argument)?).ok()?;
    }
    match &outcome.result {
        Ok(result) => write!(line, " = {}", number(result)?).ok()?,
        Err(Stop::Unwound(_)) => line += " unwound",
        Err(_) => return None,
    }
    outcome.is_binding().then_some(line)
}

fn expectations(text: &str) -> Result<Vec<Expectation>> {
    let program = rcc_llvm::read_program(text.as_bytes(), &Default::default())?;
    let main = program
        .module
        .find_global(b"main")
        .ok_or("the program has no entry")?;
    let expect = |input: [i32; 2]| {
        let arguments = input.map(|value| Datum::int(32, value as u64));
        let line = line_of(&Interpreter::new(&program).run(main, &arguments, FUEL))?;
        Some(Expectation { input, line })
    };
    Ok(INPUTS.into_iter().filter_map(expect).collect())
}

/// The object for a program whose own symbols end in `suffix`.
fn compile(text: &str, suffix: &str, platform: &Platform, level: Level) -> Result<Vec<u8>> {
    let (_, body) = text.split_once('\n').ok_or("the program has no triple")?;
    let own = Regex::new(r"@(main|public|f\d+)\b")?;
    let text = own.replace_all(body, format!("@${{1}}_{suffix}"));
    let text = text.replace("@personality", "@__gxx_personality_v0");
    let mut options = Options::new(level);
    (options.verify_each, options.relocation_model) = (true, Some(RelocationModel::Pic));
    let (target, source) = (Target::new(platform.triple)?, Source::new(suffix, &text));
    Ok(rcc_backend::compile(
        &target,
        &[source],
        Emit::Object,
        &options,
    )?)
}

fn check_on(
    platform: &Platform,
    programs: &[(u64, String, Vec<Expectation>)],
    folder: &Path,
) -> Result<()> {
    let (mut linker, mut calls, mut expected) = (platform.linker(), String::new(), Vec::new());
    let mut world = WORLD.to_owned();
    for (number, (seed, text, runs)) in programs.iter().enumerate() {
        for level in LEVELS {
            let suffix = format!("{number}_{seed}_{level:?}");
            let object = folder.join(format!("{suffix}.o"));
            std::fs::write(&object, compile(text, &suffix, platform, level)?)?;
            linker.arg(object);
            writeln!(world, "extern \"C\" unsigned main_{suffix}(int, int);")?;
            for Expectation {
                input: [a, b],
                line,
            } in runs
            {
                writeln!(calls, "run(main_{suffix}, {a}, {b});")?;
                expected.push((format!("seed {seed} at {level:?} with {a}, {b}"), line));
            }
        }
    }
    std::fs::write(
        folder.join("world.cpp"),
        format!("{world}int main() {{ {calls} }}"),
    )?;
    run(
        linker
            .args(["-w", "world.cpp", "-lstdc++", "-o", "runs"])
            .current_dir(folder),
        0,
    )?;
    let printed = program_output(&run(&mut platform.runner(&folder.join("runs")), 0)?);
    let lines = printed.lines().chain(std::iter::repeat("nothing"));
    match expected
        .iter()
        .zip(lines)
        .find(|((_, line), got)| *line != got)
    {
        Some(((which, line), got)) => {
            Err(format!("{which} on {}: '{got}', not '{line}'", platform.name).into())
        }
        None => Ok(()),
    }
}

/// Checks the programs of these seeds, and gives the number of runs that have a defined outcome.
pub fn check(seeds: impl IntoIterator<Item = u64>) -> Result<usize> {
    let mut programs = Vec::new();
    for seed in seeds {
        let text = random_program(seed, false);
        let runs = expectations(&text)?;
        programs.push((seed, text, runs));
    }
    let folder = tempfile::tempdir()?;
    for platform in [&HOST, &AARCH64, &ARMV7] {
        check_on(platform, &programs, folder.path())?;
    }
    Ok(programs.iter().map(|(_, _, runs)| runs.len()).sum())
}
