//! Every operation on every kind of type gives the results that LLVM's x86-64 code gives, on seeded inputs
//! that favour the edge cases. Operands cross a block boundary, so registers hold them too.

mod cases;
mod groups;
mod levels;
mod masked;
mod shape;

use std::fmt::Write;
use std::path::Path;
use std::process::Command;

use cases::Case;
use levels::{BASELINE, Level, SCALAR, VECTOR};
use rcc_tests::platform::{
    AARCH64, CORTEX_M3, CORTEX_M4, CORTEX_M55, HOST, Platform, program_output,
};
use rcc_tests::{backend, run};
use shape::*;
use tempfile::TempDir;

/// The distance between operands in the driver's buffer.
const OPERAND_BYTES: u32 = 320;

/// Whether a value of this type has padding bits in memory, which a load may assume to be zero.
fn is_ragged(shape: Shape) -> bool {
    !shape.total_bits().is_multiple_of(8)
}

fn function(number: usize, case: &Case) -> String {
    let Case {
        input,
        output,
        body,
    } = case;
    let mut text = format!("define void @case{number}(ptr %in, ptr %out) nounwind {{\n");
    for (index, name) in (0..).zip(["a", "b", "c"]) {
        let (offset, exact) = (index * OPERAND_BYTES, int(input.total_bits()));
        writeln!(text, "%{name}.at = getelementptr i8, ptr %in, i32 {offset}").unwrap();
        if is_ragged(*input) {
            let padded = int(exact.bits.next_multiple_of(8));
            writeln!(text, "%{name}.all = load {padded}, ptr %{name}.at").unwrap();
            writeln!(text, "%{name}.bits = trunc {padded} %{name}.all to {exact}").unwrap();
            writeln!(text, "%{name} = bitcast {exact} %{name}.bits to {input}").unwrap();
        } else {
            writeln!(text, "%{name} = load {input}, ptr %{name}.at, align 16").unwrap();
        }
        if index == 0 {
            text += "br label %work\nwork:\n";
        }
    }
    writeln!(text, "{body}").unwrap();
    let exact = int(output.total_bits());
    let store = if output.float.is_some() {
        // Which NaN comes out is not specified.
        let flag = output.ints(1);
        format!(
            "%nan = fcmp uno {output} %r, %r\n%s = select {flag} %nan, {output} zeroinitializer, {output} %r\nstore {output} %s"
        )
    } else if is_ragged(*output) {
        let padded = int(exact.bits.next_multiple_of(8));
        format!(
            "%bits = bitcast {output} %r to {exact}\n%s = zext {exact} %bits to {padded}\nstore {padded} %s"
        )
    } else {
        format!("store {output} %r")
    };
    text + &store + ", ptr %out, align 16\nret void\n}\n"
}

/// The cases as functions, and the table through which the driver finds them.
fn module(cases: &[(usize, &Case)]) -> String {
    let mut text = String::from("%test = type { ptr, ptr, i32, i32 }\n");
    let mut rows = String::new();
    for &(number, case) in cases {
        let (input, length) = (case.input, number.to_string().len() + 1);
        let float_bits = if input.float.is_some() && input.bits > 16 {
            input.bits
        } else {
            0
        };
        text += &function(number, case);
        writeln!(
            text,
            "@name{number} = private constant [{length} x i8] c\"{number}\\00\""
        )
        .unwrap();
        let fields = format!(
            "ptr @name{number}, ptr @case{number}, i32 {float_bits}, i32 {}",
            input.bits.div_ceil(8)
        );
        write!(rows, "%test {{ {fields} }}, ").unwrap();
    }
    let table = format!(
        "@tests = global [{} x %test] [{rows}%test zeroinitializer]\n",
        cases.len() + 1
    );
    text + &table
}

/// Whether the platform's run-time library has what the case needs, and gets it right.
fn suits(case: &Case, platform: &Platform) -> bool {
    let mentions = |list: &str| cases::words(list).any(|word| case.body.contains(word));
    let has_floats = case.input.float.is_some() || case.output.float.is_some();
    if platform.name == AARCH64.name {
        return !mentions("x86_fp80");
    }
    platform.name == HOST.name
        || !(mentions("x86_fp80 fp128 bfloat")
            || has_floats && mentions("i128")
            || platform.name == CORTEX_M3.name && mentions("llvm.fma")
            || platform.name == CORTEX_M4.name && mentions("llvm.fma(double"))
}

/// How much of a line of results must agree. Helium flushes denormals, so the last hash is left out there.
fn comparable_words(case: &Case, platform: &Platform) -> usize {
    let is_singles = case.input.lanes > 1 && case.input.float.is_some() && case.input.bits == 32;
    if is_singles && platform.name == CORTEX_M55.name {
        2
    } else {
        3
    }
}

/// The cases that suit one platform, in a folder with its driver.
struct Suite<'a> {
    platform: &'a Platform,
    folder: TempDir,
    cases: Vec<(usize, &'a Case)>,
}

impl<'a> Suite<'a> {
    fn new(platform: &'a Platform, all: &'a [Case]) -> Self {
        let cases = all.iter().enumerate();
        let suite = Suite {
            platform,
            folder: tempfile::tempdir().unwrap(),
            cases: cases.filter(|(_, case)| suits(case, platform)).collect(),
        };
        let write = |name, text: &str| std::fs::write(suite.folder.path().join(name), text);
        write("loose.ll", &module(&suite.cases)).unwrap();
        write("driver.c", include_str!("driver.c")).unwrap();
        // LLVM declares the intrinsics, under their full names.
        let flags = format!("-mtriple={} -S loose.ll -o cases.ll", platform.triple);
        suite.run(Command::new("opt-22"), &flags);
        suite.run(platform.gcc(), "-O2 -c driver.c");
        suite
    }

    fn run(&self, mut command: Command, arguments: &str) -> String {
        command.args(arguments.split_whitespace());
        program_output(&run(command.current_dir(&self.folder), 0).unwrap())
    }

    fn build(&self, compiler: &Path, flags: &str) {
        let own = self.platform.backend_flags;
        let model = if [HOST.name, AARCH64.name].contains(&self.platform.name) {
            "pic"
        } else {
            "static"
        };
        let flags =
            format!("-relocation-model={model} {own} {flags} -filetype=obj cases.ll -o cases.o");
        self.run(Command::new(compiler), &flags);
        self.run(self.platform.linker(), "driver.o cases.o -lm -o cases");
    }

    /// A line for each case.
    fn results(&self) -> Vec<String> {
        let text = self.run(self.platform.runner(Path::new("./cases")), "");
        assert_eq!(text.lines().count(), self.cases.len());
        text.lines().map(str::to_owned).collect()
    }

    fn check(&self, level: &Level, expected: &[String]) {
        let flags = level.flags;
        self.build(backend(), &format!("{flags} --passes none --verify-each"));
        if !level.can_run() {
            let is_wide =
                |input: Shape| input.lanes > 1 && input.bits >= 8 && input.total_bits() >= 512;
            let has_wide_vectors = self.cases.iter().any(|(_, case)| is_wide(case.input));
            let code = self.run(Command::new("llvm-objdump-22"), "-d cases.o");
            assert!(
                !code.contains("<unknown>") && (!has_wide_vectors || code.contains(level.mark)),
                "{flags}"
            );
            return;
        }
        let results = self.results().into_iter().zip(&self.cases);
        let wrong: Vec<&str> = results
            .filter(|(got, (number, case))| {
                let words = comparable_words(case, self.platform);
                let expected = expected[*number].split(' ').take(words);
                got.split(' ').take(words).ne(expected)
            })
            .map(|(_, (_, case))| &case.body[..])
            .collect();
        assert!(
            wrong.is_empty(),
            "{} differ on {} at {flags}:\n{:.4000}",
            wrong.len(),
            self.platform.name,
            wrong.join("\n\n")
        );
    }
}

fn check(cases: Vec<Case>, levels: &[Level]) {
    let mut suites = vec![Suite::new(&HOST, &cases)];
    suites[0].build(Path::new("llc-22"), "-O0");
    let expected = suites[0].results();
    for level in BASELINE.iter().chain(levels) {
        let is_own = |suite: &Suite| suite.platform.name == level.platform.name;
        let index = suites.iter().position(is_own).unwrap_or_else(|| {
            suites.push(Suite::new(level.platform, &cases));
            suites.len() - 1
        });
        suites[index].check(level, &expected);
    }
}

fn check_vectors(shapes: &[(Shape, u32)]) {
    let mut seed = 1;
    let of_shape = |&(element, lanes): &(Shape, u32)| {
        let arithmetic = if element.float.is_some() {
            cases::float
        } else {
            cases::integer
        };
        arithmetic(element.times(lanes))
            .into_iter()
            .chain(cases::lanes(element.times(lanes), &mut seed))
    };
    check(shapes.iter().flat_map(of_shape).collect(), &VECTOR);
}

#[test]
fn narrow_integers() {
    check(
        [1, 5, 8, 16, 24, 32, 33, 64]
            .map(int)
            .into_iter()
            .flat_map(cases::integer)
            .collect(),
        &SCALAR,
    );
}

#[test]
fn wide_integers() {
    check(
        [65, 128, 192, 200, 256]
            .map(int)
            .into_iter()
            .flat_map(cases::integer)
            .collect(),
        &SCALAR,
    );
}

#[test]
fn floats() {
    check(
        [HALF, BFLOAT, SINGLE, DOUBLE, X87, QUAD]
            .into_iter()
            .flat_map(cases::float)
            .collect(),
        &SCALAR,
    );
}

#[test]
fn whole_integer_vectors() {
    check_vectors(&[(int(8), 16), (int(16), 8), (int(32), 4), (int(64), 2)]);
}

#[test]
fn short_and_long_integer_vectors() {
    check_vectors(&[
        (int(8), 3),
        (int(8), 4),
        (int(8), 8),
        (int(16), 4),
        (int(32), 1),
        (int(32), 7),
        (int(64), 4),
    ]);
}

#[test]
fn vectors_of_odd_integers() {
    check_vectors(&[(int(1), 4), (int(1), 19), (int(5), 3), (int(128), 2)]);
}

#[test]
fn float_vectors() {
    check_vectors(&[
        (SINGLE, 4),
        (SINGLE, 3),
        (DOUBLE, 2),
        (DOUBLE, 4),
        (HALF, 4),
    ]);
}

#[test]
fn wide_vectors() {
    check_vectors(&[
        (int(8), 64),
        (int(16), 16),
        (int(32), 16),
        (int(64), 8),
        (SINGLE, 8),
        (DOUBLE, 8),
    ]);
}

#[test]
fn masked_memory() {
    let shapes = [
        int(8).times(32),
        int(8).times(4),
        int(16).times(5),
        int(32).times(2),
        int(32).times(20),
        int(64).times(1),
        int(64).times(3),
        SINGLE.times(8),
        DOUBLE.times(8),
    ];
    check(
        shapes.into_iter().flat_map(masked::accesses).collect(),
        &VECTOR,
    );
}

#[test]
fn groups_of_operations() {
    let shapes = [(8, 8), (8, 64), (16, 6), (16, 32), (32, 8), (32, 32)]
        .map(|(bits, lanes)| int(bits).times(lanes));
    let of_shape = |shape| {
        groups::widening(shape)
            .into_iter()
            .chain(groups::interleaving(shape))
    };
    check(shapes.into_iter().flat_map(of_shape).collect(), &VECTOR);
}
