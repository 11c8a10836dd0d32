//! Checks the builder's C conventions against clang: for random signatures, each calls the other.
//!
//! `RCC_TEST_EFFORT=N` tries `N` programs on each target in place of one.

mod case;
mod types;

use std::fmt::Write;
use std::fs;
use std::path::Path;
use std::process::Command;

use rcc_backend::{Emit, Level, Module, Target, Type};
use rcc_testing::effort;
use rcc_tests::output_of;
use rcc_tests::platform::{self, Platform, program_output};

use crate::checking;
use case::Case;
use types::{Generator, SCALARS};

const CASES: usize = 40;

const PRELUDE: &str = "#include <stdarg.h>
typedef float float2 __attribute__((vector_size(8)));
typedef float float4 __attribute__((vector_size(16)));
int failed_line, calls;
volatile int wide;
#define CHECK(holds) if (!(holds) && !failed_line) failed_line = __LINE__
";

/// It is apart from the cases, so that those may have another convention than the C library.
const MAIN: &str = "#include <stdio.h>
extern int failed_line, calls;
void run(void);
int main(void) { run(); printf(\"%d %d\\n\", failed_line, calls); return 0; }
";

struct Convention {
    platform: &'static Platform,
    /// The triple of the cases, if it is not the platform's.
    triple: Option<&'static str>,
    clang_flags: &'static [&'static str],
    more_scalars: &'static [(&'static str, Type)],
    has_short_vectors: bool,
}

impl Convention {
    const fn of(
        platform: &'static Platform,
        more_scalars: &'static [(&'static str, Type)],
    ) -> Self {
        Convention {
            platform,
            triple: None,
            more_scalars,
            clang_flags: &[],
            has_short_vectors: true,
        }
    }

    fn check(&self) {
        for seed in 0..effort() {
            let mut generator = Generator {
                random: fastrand::Rng::with_seed(seed),
                scalars: [&SCALARS, self.more_scalars].concat(),
                has_short_vectors: self.has_short_vectors,
            };
            let cases: Vec<_> = (0..CASES)
                .map(|number| Case::new(number, &mut generator))
                .collect();
            let folder = tempfile::tempdir().unwrap();
            let source = c_source(&cases, &mut generator.random);
            self.compile_c(folder.path(), &source);
            for level in [Level::O0, Level::O2] {
                let outcome = self.link_and_run(folder.path(), &cases, level);
                let line = outcome.split(' ').next().and_then(|line| line.parse().ok());
                assert!(
                    outcome.trim_end() == format!("0 {CASES}"),
                    "seed {seed} at {level:?} printed '{outcome}' in {:?}, for: {:?}",
                    folder.keep(),
                    line.and_then(|line: usize| source.lines().nth(line.checked_sub(1)?)),
                );
            }
        }
    }

    fn compile_c(&self, folder: &Path, source: &str) {
        fs::write(folder.join("cases.c"), source).unwrap();
        fs::write(folder.join("main.c"), MAIN).unwrap();
        let mut clang = self.platform.clang();
        clang.args(self.triple.map(|triple| format!("--target={triple}")));
        clang.args([
            "-O1",
            "-fno-stack-protector",
            "-c",
            "cases.c",
            "-o",
            "cases.o",
        ]);
        clang.args(self.clang_flags);
        output_of(clang.current_dir(folder));
    }

    fn link_and_run(&self, folder: &Path, cases: &[Case], level: Level) -> String {
        let mut module = Module::new(&self.target(), "built");
        cases
            .iter()
            .for_each(|case| case.build(&mut module).unwrap());
        fs::write(folder.join("built.ll"), module.to_string()).unwrap();
        self.generate(folder, module, level);
        let mut linker = self.platform.linker();
        output_of(linker.current_dir(folder).args([
            "main.c",
            "cases.o",
            "built.o",
            "-o",
            "program.exe",
        ]));
        let output = self.platform.runner(&folder.join("program.exe")).output();
        program_output(&output.unwrap())
    }

    /// Writes `built.o`. For a triple of its own, the code generator is LLVM's.
    fn generate(&self, folder: &Path, module: Module, level: Level) {
        let (emit, file) = match self.triple {
            Some(_) => (Emit::LlvmIr, "optimised.ll"),
            None => (Emit::Object, "built.o"),
        };
        let output = module.compile(emit, &checking(level)).unwrap();
        fs::write(folder.join(file), output).unwrap();
        if emit == Emit::LlvmIr {
            let flags = [
                "-filetype=obj",
                "-relocation-model=pic",
                file,
                "-o",
                "built.o",
            ];
            output_of(Command::new("llc-22").current_dir(folder).args(flags));
        }
    }

    fn target(&self) -> Target {
        let mut target = Target::new(self.triple.unwrap_or(self.platform.triple)).unwrap();
        for flag in self.platform.backend_flags.split(' ') {
            match flag.split_once('=') {
                Some(("-mcpu", name)) => target = target.with_cpu(name),
                Some(("-mattr", list)) => target = target.with_features(list),
                _ => {}
            }
        }
        target
    }
}

fn c_source(cases: &[Case], random: &mut fastrand::Rng) -> String {
    let mut source = PRELUDE.to_owned();
    cases
        .iter()
        .for_each(|case| case.write_c(&mut source, random).unwrap());
    let calls: String = (0..cases.len())
        .map(|number| format!(" case{number}();"))
        .collect();
    writeln!(source, "void run(void) {{{calls} }}").unwrap();
    source
}

const INT128: (&str, Type) = ("__int128", Type::I128);
const HALF: (&str, Type) = ("_Float16", Type::F16);
const X86_SCALARS: [(&str, Type); 4] = [
    INT128,
    HALF,
    ("long double", Type::F80),
    ("__float128", Type::F128),
];

#[test]
fn system_v() {
    Convention::of(&platform::HOST, &X86_SCALARS).check();
}

#[test]
fn arm_hard_float() {
    // Without NEON, LLVM passes vectors as loose floats, which is not what the AAPCS says.
    let clang_flags = &["-mfpu=neon"];
    Convention {
        clang_flags,
        ..Convention::of(&platform::ARMV7, &[])
    }
    .check();
}

#[test]
fn arm_hard_float_with_helium() {
    // LLVM departs from the AAPCS for vectors of 8 bytes, which Helium does not have.
    Convention {
        has_short_vectors: false,
        ..Convention::of(&platform::CORTEX_M55, &[HALF])
    }
    .check();
}

#[test]
fn arm_soft_float() {
    Convention::of(&platform::CORTEX_M3, &[]).check();
}

#[test]
fn win64() {
    // MinGW's library takes a half in another register than clang's code, so that must not call it.
    let clang_flags = &["-mf16c"];
    Convention {
        clang_flags,
        ..Convention::of(&platform::WINDOWS, &X86_SCALARS)
    }
    .check();
}

#[test]
fn aapcs64() {
    Convention::of(
        &platform::AARCH64,
        &[INT128, HALF, ("long double", Type::F128)],
    )
    .check();
}

/// No emulator here runs macOS's programs, but LLVM can put Apple's convention in ELF objects. So this
/// checks the builder's IR alone. It has no halves, since LLVM's code loses a variadic one here.
#[test]
fn apple() {
    let triple = Some("arm64-apple-macosx-elf");
    Convention {
        triple,
        ..Convention::of(&platform::AARCH64, &[INT128])
    }
    .check();
}
