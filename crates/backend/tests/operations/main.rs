//! Every operation on every kind of type gives the results that LLVM's code gives, on seeded inputs
//! that favour the edge cases. Operands cross a block boundary, so registers hold them too.

mod cases;
mod groups;
mod levels;
mod shape;

use std::fmt::Write;
use std::path::Path;
use std::process::Command;

use cases::Case;
use levels::{BASELINE, Level, SCALAR, VECTOR};
use shape::*;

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
fn module(cases: &[Case]) -> String {
    let mut text = String::from("target triple = \"x86_64-unknown-linux-gnu\"\n");
    let mut rows = String::new();
    for (number, case) in cases.iter().enumerate() {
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
    text.replacen('\n', "\n%test = type { ptr, ptr, i32, i32 }\n", 1) + &table
}

fn run(folder: &Path, program: &str, arguments: &str) -> String {
    let output = Command::new(program)
        .args(arguments.split_whitespace())
        .current_dir(folder)
        .output();
    let output = output.unwrap_or_else(|error| panic!("cannot start {program}: {error}"));
    let errors = String::from_utf8_lossy(&output.stderr);
    assert!(
        output.status.success(),
        "{program} {arguments}: {}\n{errors:.2000}",
        output.status
    );
    String::from_utf8(output.stdout).unwrap()
}

fn check(cases: Vec<Case>, levels: &[Level]) {
    let scratch = tempfile::tempdir().unwrap();
    let folder = scratch.path();
    std::fs::write(folder.join("loose.ll"), module(&cases)).unwrap();
    std::fs::write(folder.join("driver.c"), include_str!("driver.c")).unwrap();
    // LLVM declares the intrinsics, under their full names.
    run(folder, "opt-22", "-S loose.ll -o cases.ll");
    run(folder, "cc", "-O2 -c driver.c");
    let compile = |compiler: &str, flags: &str| {
        let flags = format!("{flags} -relocation-model=pic -filetype=obj cases.ll -o cases.o");
        run(folder, compiler, &flags);
        run(folder, "cc", "driver.o cases.o -lm -o cases");
    };
    compile("llc-22", "-O0");
    let expected = run(folder, "env", "./cases");
    assert_eq!(expected.lines().count(), cases.len());
    let has_wide_vectors = cases
        .iter()
        .any(|case| case.input.lanes > 1 && case.input.bits >= 8 && case.input.total_bits() >= 512);
    for level in BASELINE.iter().chain(levels) {
        let flags = level.flags;
        compile(
            env!("CARGO_BIN_EXE_rcc-backend"),
            &format!("{flags} --passes none --verify-each"),
        );
        if !level.can_run() {
            let code = run(folder, "llvm-objdump-22", "-d cases.o");
            assert!(
                !code.contains("<unknown>") && (!has_wide_vectors || code.contains(level.mark)),
                "{flags}"
            );
            continue;
        }
        let got = run(folder, "env", "./cases");
        let lines = got.lines().zip(expected.lines()).zip(&cases);
        let wrong: Vec<&str> = lines
            .filter(|((got, expected), _)| got != expected)
            .map(|(_, case)| &case.body[..])
            .collect();
        assert!(
            wrong.is_empty(),
            "{} differ at {flags}:\n{:.4000}",
            wrong.len(),
            wrong.join("\n\n")
        );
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
        int(16).times(5),
        int(32).times(2),
        int(32).times(20),
        int(64).times(1),
        int(64).times(3),
        SINGLE.times(8),
        DOUBLE.times(8),
    ];
    check(
        shapes.into_iter().flat_map(groups::masked).collect(),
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
