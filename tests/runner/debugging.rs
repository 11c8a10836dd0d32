//! Checks debug information with the tools that read it.

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Duration;

use rcc_tests::platform::{AARCH64, ARMV7, CORTEX_M4, HOST, Platform};
use rcc_tests::{backend, limited, output_of, test_file};
use regex_lite::Regex;

const STOCK: &str = include_str!("../files/debug/stock.c");

/// Compiles a file of `tests/files` to an object in `folder`.
fn object(platform: &Platform, name: &str, flags: [&str; 2], folder: &Path) -> PathBuf {
    let [module, object] = ["bc", "o"].map(|end| folder.join(flags.concat()).with_extension(end));
    let raw = [
        "-w",
        "-c",
        "-emit-llvm",
        "-Xclang",
        "-disable-llvm-passes",
        "-o",
    ];
    output_of(
        platform
            .clang()
            .args(flags)
            .arg(test_file(name))
            .args(raw)
            .arg(&module),
    );
    output_of(
        Command::new(backend())
            .args([flags[0], "--verify-each", "-o"])
            .args([&object, &module]),
    );
    object
}

#[test]
fn both_versions_are_valid_and_change_no_code() {
    let scratch = tempfile::tempdir().unwrap();
    for (platform, name) in [
        (&HOST, "debug/stock.c"),
        (&HOST, "reader/debug_nodes.cpp"),
        (&CORTEX_M4, "debug/stock.c"),
        (&ARMV7, "reader/debug_nodes.cpp"),
        (&AARCH64, "debug/stock.c"),
    ] {
        for level in ["-O0", "-O2", "-Os"] {
            let code = |object: &Path| {
                let listing = output_of(Command::new("llvm-objdump-22").arg("-d").arg(object));
                listing.split_once("Disassembly").unwrap().1.to_owned()
            };
            let bare = code(&object(platform, name, [level, "-g0"], scratch.path()));
            for version in [4, 5] {
                let flags = [level, &format!("-gdwarf-{version}")];
                let object = object(platform, name, flags, scratch.path());
                assert_eq!(code(&object), bare, "{name} {flags:?}");
                output_of(
                    Command::new("llvm-dwarfdump-22")
                        .arg("--verify")
                        .arg(&object),
                );
                let dump = output_of(Command::new("llvm-dwarfdump-22").arg(&object));
                assert!(
                    dump.contains(&format!("version = 0x000{version}")),
                    "{dump}"
                );
            }
        }
    }
}

/// Replaces each `{word}` with the number of the line that ends in that word.
fn with_lines(text: &str) -> String {
    let numbered = STOCK.lines().zip(1..);
    let marked = numbered.filter_map(|(line, number)| Some((line.split_once("; // ")?.1, number)));
    marked.fold(text.to_owned(), |text, (word, number)| {
        text.replace(&format!("{{{word}}}"), &format!("{number}"))
    })
}

/// Runs each command in turn from the start of `main`. What it prints must match the pattern beside it.
fn debug(platform: &Platform, level: &str, script: &[(&str, &str)]) {
    let scratch = tempfile::tempdir().unwrap();
    let [program, socket] = ["program", "socket"].map(|name| scratch.path().join(name));
    let object = object(platform, "debug/stock.c", [level, "-g"], scratch.path());
    output_of(platform.linker().arg(object).arg("-o").arg(&program));

    let mut gdb = limited("gdb-multiarch");
    gdb.args([
        "-nx",
        "-batch",
        "-iex",
        "set debuginfod enabled off",
        "-ex",
        "tbreak main",
    ]);
    let emulator = (platform.name != HOST.name).then(|| {
        let mut emulator = platform.runner(&program);
        let emulator = emulator
            .env("QEMU_GDB", &socket)
            .stdout(Stdio::null())
            .stderr(Stdio::null());
        let mut emulator = emulator.spawn().unwrap();
        while !socket.exists() && emulator.try_wait().unwrap().is_none() {
            std::thread::sleep(Duration::from_millis(20));
        }
        emulator
    });
    match emulator {
        Some(_) => gdb.args([
            "-ex",
            &format!("target remote {}", socket.display()),
            "-ex",
            "continue",
        ]),
        None => gdb.args(["-ex", "run"]),
    };
    for (command, _) in script {
        gdb.args(["-ex", "echo @@", "-ex", &with_lines(command)]);
    }
    let output = output_of(gdb.args(["-ex", "kill"]).arg(&program));
    emulator.map(|mut emulator| emulator.wait());
    assert_eq!(output.matches("@@").count(), script.len(), "{output}");
    for ((command, pattern), answer) in script.iter().zip(output.split("@@").skip(1)) {
        let pattern = Regex::new(&format!("(?s){}", with_lines(pattern))).unwrap();
        assert!(
            pattern.is_match(answer),
            "{} {level}, {command}:\n{output}",
            platform.name
        );
    }
}

const FRAMES: &str =
    r"#0 +report .*#1 .* weigh .*:{weigh}.*#2 .*tally .*:{tally}.*#3 .* main .*:{main}";
const SPARE: &str = r#""spare", packing = LOOSE, fragile = 1, shelf = 9, sizes = \{3, 4\}"#;

#[test]
fn gdb_sees_everything_in_unoptimised_code() {
    let script = [
        ("break report if number == 3", "stock.c, line {report}"),
        ("continue", r"report \(number=3, share=0.25\)"),
        ("backtrace", FRAMES),
        ("up", r"weigh \(total=1003, index=3\)"),
        ("print heavier", "= 1006"),
        ("up", "count=10"),
        ("print item", SPARE),
        ("delete", ""),
        ("tbreak stock.c:{tally}", ""),
        ("continue", "{tally}\t"),
        ("set variable total = 0", ""),
        ("step", r"weigh \(total=0, index=4\)"),
        ("next", "{weigh}\t"),
        ("up", ""),
        ("finish", r"Value returned is \$\d+ = 39"),
    ];
    for platform in [&HOST, &ARMV7, &AARCH64] {
        debug(platform, "-O0", &script);
    }
}

#[test]
fn gdb_sees_true_values_in_optimised_code() {
    let script = [
        ("break report if number == 3", "stock.c, line {report}"),
        ("continue", r"report \(number=3, share=0.25\)"),
        ("backtrace", FRAMES),
        ("print spare", SPARE),
        ("up", r"weigh \(total=(1003|<optimized out>), index=3\)"),
        ("up", "count=(10|<optimized out>)"),
        (
            "print item",
            r"fragile = 1, shelf = 9, sizes = \{(3|<optimized out>)",
        ),
    ];
    for platform in [&HOST, &ARMV7] {
        debug(platform, "-O2", &script);
    }
}

#[test]
fn gdb_finds_a_thread_local_variable() {
    debug(&HOST, "-O0", &[("print visits", "= 7")]);
}
