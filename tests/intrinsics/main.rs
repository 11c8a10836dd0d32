//! C with the vector intrinsics of Helium or NEON gives the results of LLVM's code, under QEMU.

mod helium;
mod neon;
mod tails;

use std::fmt::Write;
use std::path::Path;
use std::process::Command;

use rcc_tests::platform::{AARCH64, CORTEX_M55, Platform, program_output};
use rcc_tests::{backend, run};
use tempfile::TempDir;

const PRELUDE: &str = "\
#define PARAMETERS const char *in, char *out, char *middle
#define AT(type, index) (*(type *)(in + 64 * index))
// Gives each lane of `size` bytes the bit of its first byte.
#define LANES(bits, size) (((bits) & 0xffff / ((1 << size) - 1)) * ((1 << size) - 1))
";

struct Extension {
    platform: &'static Platform,
    header: &'static str,
    /// What clang needs to read the header, and to make the code to compare with.
    flags: [&'static str; 2],
}

const HELIUM: Extension = Extension {
    platform: &CORTEX_M55,
    header: "arm_mve.h",
    flags: ["", "-O1 -mllvm -disable-arm-loloops"],
};

const NEON: Extension = Extension {
    platform: &AARCH64,
    header: "arm_neon.h",
    flags: ["-march=armv8.2-a+aes+sha2+sha3+dotprod", "-O1"],
};

/// A function that reads `in`, and writes at `out` and around `middle`.
struct Case {
    name: String,
    body: String,
}

fn source(header: &str, cases: &[Case]) -> String {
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
        "#include <{header}>\n{PRELUDE}{functions}const struct {{ const char *name; void (*run)(PARAMETERS); }} tests[] = {{{table}{{0}}}};"
    )
}

struct Suite(TempDir, &'static Extension);

impl Suite {
    fn new(extension: &'static Extension) -> Self {
        Suite(tempfile::tempdir().unwrap(), extension)
    }

    fn header(&self) -> String {
        let resources = self.run(self.1.platform.clang(), "-print-resource-dir");
        let folder = Path::new(resources.trim()).join("include");
        std::fs::read_to_string(folder.join(self.1.header)).unwrap()
    }

    fn run(&self, mut command: Command, arguments: &str) -> String {
        let command = command
            .args(arguments.split_whitespace())
            .current_dir(&self.0);
        program_output(&run(command, 0).unwrap())
    }

    /// A line for each case.
    fn results(&self, compiler: Command, flags: &str) -> String {
        self.run(compiler, &format!("{flags} cases.ll -o cases.o"));
        self.run(self.1.platform.linker(), "driver.o cases.o -o cases");
        self.run(self.1.platform.runner(Path::new("./cases")), "")
    }

    /// Leaves the code for `-O2` in `cases.o`.
    fn check(&self, cases: &[Case]) {
        let write = |name, text: &str| std::fs::write(self.0.path().join(name), text).unwrap();
        write("cases.c", &source(self.1.header, cases));
        write("driver.c", include_str!("driver.c"));
        let [reading, reference] = self.1.flags;
        self.run(
            self.1.platform.clang(),
            &format!("{reading} -O2 -fno-strict-aliasing -Xclang -disable-llvm-passes -S -emit-llvm cases.c"),
        );
        self.run(self.1.platform.gcc(), "-O2 -c driver.c");
        let expected = self.results(self.1.platform.clang(), &format!("{reference} -w -c"));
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
