//! C with the intrinsics of MVE gives the results of LLVM's code, on Cortex-M55 under QEMU.

mod intrinsics;
mod tails;

use std::fmt::Write;
use std::path::Path;
use std::process::Command;

use rcc_tests::platform::{CORTEX_M55, program_output};
use rcc_tests::{backend, run};
use tempfile::TempDir;

const PRELUDE: &str = "\
#include <arm_mve.h>
#define PARAMETERS const char *in, char *out, char *middle
#define AT(type, index) (*(type *)(in + 64 * index))
// Gives each lane of `size` bytes the bit of its first byte.
#define LANES(bits, size) (((bits) & 0xffff / ((1 << size) - 1)) * ((1 << size) - 1))
";

/// A function that reads `in`, and writes at `out` and around `middle`.
struct Case {
    name: String,
    body: String,
}

fn source(cases: &[Case]) -> String {
    let (mut functions, mut table) = (String::new(), String::new());
    for Case { name, body } in cases {
        writeln!(
            functions,
            "static void case_{name}(PARAMETERS) {{ {body} }}"
        )
        .unwrap();
        writeln!(table, "{{\"{name}\", case_{name}}},").unwrap();
    }
    format!(
        "{PRELUDE}{functions}const struct {{ const char *name; void (*run)(PARAMETERS); }} tests[] = {{{table}{{0}}}};"
    )
}

struct Suite(TempDir);

impl Default for Suite {
    fn default() -> Self {
        Suite(tempfile::tempdir().unwrap())
    }
}

impl Suite {
    fn run(&self, mut command: Command, arguments: &str) -> String {
        let command = command
            .args(arguments.split_whitespace())
            .current_dir(&self.0);
        program_output(&run(command, 0).unwrap())
    }

    /// A line for each case.
    fn results(&self, compiler: Command, flags: &str) -> String {
        self.run(compiler, &format!("{flags} cases.ll -o cases.o"));
        self.run(CORTEX_M55.linker(), "driver.o cases.o -o cases");
        self.run(CORTEX_M55.runner(Path::new("./cases")), "")
    }

    /// Leaves the code for `-O2` in `cases.o`.
    fn check(&self, cases: &[Case]) {
        let write = |name, text: &str| std::fs::write(self.0.path().join(name), text).unwrap();
        write("cases.c", &source(cases));
        write("driver.c", include_str!("driver.c"));
        self.run(
            CORTEX_M55.clang(),
            "-O2 -fno-strict-aliasing -Xclang -disable-llvm-passes -S -emit-llvm cases.c",
        );
        self.run(CORTEX_M55.gcc(), "-O2 -c driver.c");
        let expected = self.results(CORTEX_M55.clang(), "-O1 -w -c -mllvm -disable-arm-loloops");
        assert_eq!(expected.lines().count(), cases.len());
        for level in ["-O0", "-O2"] {
            let got = self.results(Command::new(backend()), &format!("{level} --verify-each"));
            let lines = expected.lines().zip(got.lines()).zip(cases);
            let wrong = lines.filter(|((expected, got), _)| expected != got);
            let wrong: Vec<&str> = wrong.map(|(_, case)| &case.body[..]).collect();
            assert!(
                got == expected,
                "{} differ at {level}:\n{:.4000}",
                wrong.len(),
                wrong.join("\n\n")
            );
        }
    }
}
