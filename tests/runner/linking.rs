//! Checks that several inputs behave as their separate objects would, and optimise together.

use std::fs;
use std::path::Path;
use std::process::Command;

use rcc_tests::{backend, output_of, printed, run};

/// What the command prints for these inputs, which are called `0.ll`, `1.ll` and so on.
fn outcome(folder: &Path, inputs: &[&str], flags: &str, status: i32) -> String {
    let mut command = Command::new(backend());
    command
        .current_dir(folder)
        .arg("--verify-each")
        .args(flags.split(' '));
    for (number, text) in inputs.iter().enumerate() {
        fs::write(folder.join(format!("{number}.ll")), text).unwrap();
        command.arg(format!("{number}.ll"));
    }
    printed(&run(&mut command, status).unwrap())
}

fn shell(folder: &Path, words: &str) -> String {
    output_of(Command::new("sh").current_dir(folder).args(["-c", words]))
}

const SHARED: &str = r#"
extern "C" int printf(const char *, ...);
struct Pair { long first, second, third; };
inline int &counter() { static int count; return count; }
template <class T> struct Once { static inline int made = ++counter(); };
static int own() { return __COUNTER__ + UNIT; }
extern "C" int chosen();
Pair other(Pair, int *, float *);
static int early = printf("unit %d\n", own());
"#;

const FIRST: &str = r#"
struct Clash { char small; };
Clash clash;
extern "C" __attribute__((weak)) int chosen() { return 1; }
extern "C" int first_choice() __attribute__((alias("chosen")));
int main() {
  int number = 0; float ratio = 0;
  Pair pair = other({1, 2, 3}, &number, &ratio);
  printf("%ld %d %d %d %d %d\n", pair.third, number, own(), chosen(), first_choice(), Once<int>::made);
  try { other({}, nullptr, nullptr); } catch (int code) { printf("%d %d\n", code, counter()); }
}
"#;

const SECOND: &str = r#"
namespace { struct Clash { double large[3]; } clash; }
extern "C" int chosen() { return 2; }
Pair other(Pair pair, int *number, float *ratio) {
  if (!number) throw own() + Once<int>::made;
  *number = 7; *ratio = clash.large[1]++;
  return {pair.third, pair.second, pair.first + *number};
}
"#;

#[test]
fn linked_inputs_behave_as_separate_objects() {
    let scratch = tempfile::tempdir().unwrap();
    let folder = scratch.path();
    fs::write(folder.join("first.cpp"), [SHARED, FIRST].concat()).unwrap();
    fs::write(folder.join("second.cpp"), [SHARED, SECOND].concat()).unwrap();
    let clang = "clang-22 -std=c++20 -g -O2 -Xclang -disable-llvm-passes -emit-llvm";
    shell(
        folder,
        &format!("{clang} -S -DUNIT=10 first.cpp && {clang} -c -DUNIT=20 second.cpp"),
    );
    for level in ["-O0", "-O2"] {
        outcome(
            folder,
            &[],
            &format!("first.ll second.bc {level} -o both.o"),
            0,
        );
        let output = shell(
            folder,
            "llvm-dwarfdump-22 --verify --quiet both.o && g++ both.o && ./a.out",
        );
        assert_eq!(output, "unit 10\nunit 20\n8 7 10 2 1 1\n21 1\n", "{level}");
    }
    outcome(
        folder,
        &[],
        "first.ll second.bc --passes none --emit llvm-ir -o both.ll",
        0,
    );
    assert_eq!(shell(folder, "llvm-as-22 both.ll"), "");
}

#[test]
fn a_call_between_inputs_is_inlined() {
    let scratch = tempfile::tempdir().unwrap();
    let inputs = [
        "declare i32 @answer()\ndefine i32 @ask() { %x = call i32 @answer()\n ret i32 %x }",
        "define i32 @answer() { ret i32 42 }",
    ];
    let text = outcome(scratch.path(), &inputs, "--emit llvm-ir -o -", 0);
    assert_eq!(text.matches("ret i32 42").count(), 2, "{text}");
}

#[test]
fn inputs_that_do_not_fit_together_are_named() {
    let scratch = tempfile::tempdir().unwrap();
    let flag = |size| {
        format!("!llvm.module.flags = !{{!0}}\n!0 = !{{i32 1, !\"wchar_size\", i32 {size}}}")
    };
    for (inputs, message) in [
        (
            ["@x = global i8 1", "@x = global i8 2"],
            "@x is defined in input 1",
        ),
        (
            ["@x = global i8 1", "@x = external thread_local global i8"],
            "another kind",
        ),
        (
            ["", "target triple = \"thumbv7em-none-eabi\""],
            "it is for thumbv7em",
        ),
        ([&flag(2), &flag(4)], "\"wchar_size\" differs"),
        (["", "nonsense"], "expected 'define'"),
    ] {
        let text = outcome(scratch.path(), &inputs, "-o out.o", 1);
        assert!(
            text.starts_with("1.ll:") && text.contains(message),
            "{text}"
        );
    }
}
