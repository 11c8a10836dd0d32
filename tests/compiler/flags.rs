//! Single commands: what each mode makes, and which flags are honoured or refused.

use crate::{Folder, HELLO, assert_has};

#[test]
fn it_compiles_and_links_in_one_step_or_two() {
    let folder = Folder::hello();
    assert_eq!(folder.run("rcc-cc hello.c && ./a.out"), "hello, world\n");
    let script = "rcc-cc -O2 -c hello.c && rcc-cc hello.o -o two && ./two";
    assert_eq!(folder.run(script), "hello, world\n");
    folder.assert_ours("hello.o");
    assert_eq!(folder.listing(), "a.out hello.c hello.o tmp two\n");
}

#[test]
fn each_name_for_cxx_links_its_library() {
    let source = r#"
        #include <stdexcept>
        #include <cstdio>
        int main() try { throw std::runtime_error("thrown"); } catch (std::exception &e) { std::puts(e.what()); }
    "#;
    let folder = Folder::with(&[("throw.cpp", source)]);
    folder.run(r#"rcc-c++ -O2 -c throw.cpp && ln -s "$(command -v rcc-cc)" c++"#);
    folder.assert_ours("throw.o");
    for name in ["rcc-c++", "rcc-cxx", "./c++"] {
        assert_eq!(
            folder.run(&format!("{name} throw.o && ./a.out")),
            "thrown\n"
        );
    }
}

#[test]
fn assembly_is_written_and_read() {
    let seven = "#define N 7\n.globl seven\nseven: mov $N, %eax\nret\n.section .note.GNU-stack";
    let folder = Folder::with(&[
        (
            "main.c",
            "int seven(void); int main(void) { return seven(); }",
        ),
        ("seven.S", seven),
    ]);
    assert_has(&folder.run("rcc-cc -S main.c -o -"), "rcc-backend");
    folder.exits("rcc-cc -S main.c && rcc-cc main.s seven.S && ./a.out", 7);
    folder.exits("rcc-cc -fno-integrated-as main.c seven.S && ./a.out", 7);
    let warning = folder.run("rcc-cc -g -save-temps -c main.c");
    assert_has(&warning, "no debug information");
    folder.assert_ours("main.o");
}

#[test]
fn the_preprocessor_answers_as_clangs_does() {
    let folder = Folder::with(&[("a.c", "#include \"a.h\"\nint a = N;"), ("a.h", "")]);
    for flags in [
        "-E -DN=1 a.c",
        "-MM a.c",
        "-dM -E -O2 -x c /dev/null",
        "-dumpmachine",
        "-print-search-dirs",
        "-print-prog-name=ld",
    ] {
        let (ours, clangs) = (format!("rcc-cc {flags}"), format!("clang-22 {flags}"));
        assert_eq!(folder.run(&ours), folder.run(&clangs));
    }
}

#[test]
fn dependency_files_name_the_object() {
    let folder = Folder::with(&[("a.c", "#include \"a.h\"\n"), ("a.h", "")]);
    let script = "mkdir out && rcc-cc -MMD -c a.c -o out/b.o && cat out/b.d";
    assert_eq!(folder.run(script), "out/b.o: a.c a.h\n");
    let script = "rcc-cc -MMD -MT x -MF - -MJ a.json -c a.c";
    assert_eq!(folder.run(script), "x: a.c a.h\n");
    assert_has(&folder.run("cat a.json"), r#""output": "a.o""#);
    folder.assert_ours("a.o");
}

#[test]
fn response_files_and_odd_names_arrive_whole() {
    let folder = Folder::with(&[
        ("a \"b\" $c\nd.c", HELLO),
        ("outer", "-c @inner -o 'größe 1.o'"),
        ("inner", r#"'-DNAME="$x \\\\ y"'"#),
    ]);
    let script = "rcc-cc @outer a*.c && rcc-cc g*.o && ./a.out";
    assert_eq!(folder.run(script), "hello, $x \\ y\n");
    folder.run(r"cp a*.c $'\xff.c' && rcc-cc -c -- $'\xff.c' && test -f $'\xff.o'");
}

#[test]
fn a_link_may_be_longer_than_the_system_allows() {
    let folder = Folder::hello();
    // The limit on arguments is a quarter of that on the stack.
    let script = r#"
        for n in $(seq 3000); do printf -- '-Wl,--defsym,name_%0200d=1\n' $n; done > many
        ulimit -s 2048 && rcc-cc hello.c @many -o 'a "b\' && ./a\ *"#;
    assert_eq!(folder.run(script), "hello, world\n");
}

#[test]
fn pipes_serve_for_the_source_and_the_object() {
    let folder = Folder::hello();
    folder.run("rcc-cc -pipe -x c -c - -o - < hello.c | cat > a.o");
    folder.assert_ours("a.o");
    folder.run("rcc-cc -c hello.c -o /dev/null && test -c /dev/null");
}

#[test]
fn a_precompiled_header_is_used() {
    let folder = Folder::with(&[
        ("a.h", "static int five(void) { return 5; }"),
        ("a.c", "int main(void) { return five(); }"),
    ]);
    let script = "rcc-cc -x c-header a.h -o a.pch && rcc-cc -include-pch a.pch a.c && ./a.out";
    folder.exits(script, 5);
}

#[test]
fn the_last_level_counts_and_the_default_is_none() {
    let source = "static int one(void) { return 1; } int two(void) { return one() + one(); }";
    let folder = Folder::with(&[("a.c", source)]);
    let calls = |flags| {
        folder
            .run(&format!("rcc-cc {flags} -S a.c -o -"))
            .contains("call")
    };
    assert!(calls("") && calls("-O2 -O0"));
    for flags in ["-O", "-Og", "-O0 -O2", "-Os", "-Oz", "-Ofast -w"] {
        assert!(!calls(flags), "{flags}");
    }
    let ir = folder.run("rcc-cc -O2 -S -emit-llvm a.c -o - | tee a.ll");
    assert_has(&ir, "call i32 @one");
    folder.run("rcc-cc -O2 -c a.ll");
    folder.assert_ours("a.o");
}

#[test]
fn flags_that_leave_no_mark_in_the_ir_are_honoured() {
    let folder = Folder::with(&[("a.c", "int v = 1; int f(void) { return v; }")]);
    let script = "rcc-cc -g -ffunction-sections -fdata-sections -c a.c && llvm-readelf-22 -S a.o";
    let sections = folder.run(script);
    for name in [".text.f", ".data.v", ".debug_line"] {
        assert_has(&sections, name);
    }
    let attributes = |flags| {
        let compile = format!("rcc-cc --target=arm-none-eabi -mcpu=cortex-m4 {flags} -c a.c");
        folder.run(&format!("{compile} && arm-none-eabi-readelf -A a.o"))
    };
    assert_has(&attributes("-mfloat-abi=hard"), "VFP registers");
    let in_integers = attributes("-mfloat-abi=softfp");
    assert!(in_integers.contains("VFPv4") && !in_integers.contains("VFP registers"));
    assert!(!attributes("-mfloat-abi=soft").contains("VFP"));
}

#[test]
fn a_cross_compiled_program_runs() {
    for (triple, qemu) in [
        ("arm-linux-gnueabihf", "arm"),
        ("aarch64-linux-gnu", "aarch64"),
    ] {
        let script =
            format!("rcc-cc --target={triple} -O2 hello.c && qemu-{qemu} -L /usr/{triple} a.out");
        assert_eq!(Folder::hello().run(&script), "hello, world\n");
    }
}

#[test]
fn llvms_code_generator_never_stands_in() {
    let folder = Folder::hello();
    let script = "rcc-cc -O2 -flto -fwhole-program-vtables -c hello.c \
        && rcc-cc -flto=thin hello.o && ./a.out";
    assert_eq!(folder.run(script), "hello, world\n");
    folder.assert_ours("hello.o");

    let script = "clang-22 -flto -c hello.c && rcc-cc -flto hello.o";
    assert_has(&folder.exits(script, 1), "hello.o holds LLVM bitcode");
    let script = "echo 'int x;' | rcc-cc --target=riscv64-linux-gnu -x c -c - -o x.o";
    assert_has(&folder.exits(script, 1), "riscv64");
    assert!(!folder.path("x.o").exists());
}

#[test]
fn what_would_be_ignored_is_refused_by_name() {
    let folder = Folder::hello();
    for flag in [
        "--coverage",
        "-fprofile-generate",
        "-fsanitize=address",
        "-fsanitize=local-bounds",
        "-pg",
        "-femulated-tls",
        "-fno-use-init-array",
        "-fno-zero-initialized-in-bss",
        "-fstack-usage",
        "-gsplit-dwarf",
        "-mllvm -inline-threshold=9",
    ] {
        let message = folder.exits(&format!("rcc-cc -g {flag} -c hello.c"), 1);
        assert_eq!(message, format!("rcc-cc: error: {flag} is not supported\n"));
    }
    assert_eq!(folder.listing(), "hello.c tmp\n");
}

#[test]
fn sections_by_pragma_are_refused_in_text_and_bitcode() {
    let folder = Folder::with(&[("a.c", "#pragma clang section bss=\"fast\"\nint zero;")]);
    for script in [
        "rcc-cc -c a.c",
        "rcc-cc -S -emit-llvm a.c && rcc-backend a.ll",
    ] {
        assert_has(&folder.exits(script, 1), "\"bss-section\" is not supported");
    }
}

#[test]
fn the_checks_that_clang_adds_itself_work() {
    let source = "int main(int count, char **words) { return count + 2147483647; }";
    let folder = Folder::with(&[("a.c", source)]);
    let script = "rcc-cc -O2 -fsanitize=undefined -fsanitize-trap=all a.c && ./a.out || kill -l $?";
    assert_has(&folder.run(script), "ILL");
}

#[test]
fn every_source_has_its_errors_told_once() {
    let folder = Folder::with(&[
        ("a.c", "int a = first;"),
        ("b.c", "void b(void) { __asm__(\"second\"); }"),
        ("c.c", "void third(void); int main(void) { third(); }"),
    ]);
    let errors = folder.exits("rcc-cc a.c b.c c.c", 1);
    assert_has(
        &errors,
        "a.c:1:9: error: use of undeclared identifier 'first'",
    );
    assert_has(&errors, "b.c: error: in @b: ");
    assert!(!errors.contains("third"), "{errors}");
    assert_has(
        &folder.exits("rcc-cc c.c", 1),
        "undefined reference to `third'",
    );
    for (arguments, status, message) in [
        ("", 1, "no input files"),
        ("-c absent.c", 1, "no such file or directory: 'absent.c'"),
        ("-c c.c -fnonsense", 1, "unknown argument: '-fnonsense'"),
        ("-c c.c -lm -Werror", 1, "input unused"),
        ("-c c.c -lm -o /dev/null", 0, "input unused"),
        ("-E c.c -lm", 0, "input unused"),
    ] {
        let told = folder.exits(&format!("rcc-cc {arguments}"), status);
        assert_eq!(told.matches(message).count(), 1, "{told}");
    }
    assert_eq!(folder.listing(), "a.c b.c c.c tmp\n");
}

#[test]
fn a_terminal_gets_colours_and_no_more_warnings() {
    let folder = Folder::with(&[("a.c", "int a = b;"), ("a.s", "nop")]);
    let on_terminal = |command| format!("NO_COLOR= TERM=xterm script -qec '{command}' /dev/null");
    assert_has(&folder.exits(&on_terminal("rcc-cc -c a.c"), 1), "\x1b[");
    assert_eq!(folder.run(&on_terminal("rcc-cc -Werror -c a.s")), "");
}

#[test]
fn it_tells_what_it_is_and_which_clang_it_lacks() {
    let folder = Folder::hello();
    let version = folder.run("rcc-cc --version");
    assert_has(version.lines().next().unwrap(), "clang version 22");
    assert_has(&version, "Back end: rcc-backend");
    assert_has(&folder.run("rcc-cc --help"), "RCC_CLANG");
    assert_has(
        &folder.run("rcc-cc -### -c hello.c && test ! -e hello.o"),
        "-cc1",
    );

    let script = "RCC_CLANG=clang-15 rcc-cc -v hello.c && ./a.out";
    let with_older = folder.run(script);
    assert_has(&with_older, "clang version 15");
    assert_has(&with_older, "hello, world");
    let absent = folder.exits("RCC_CLANG=absent rcc-cc hello.c", 1);
    assert_has(&absent, "cannot run absent");
    let unfound = folder.exits(r#"own=$(command -v rcc-cc); PATH=. "$own" hello.c"#, 1);
    assert_has(&unfound, "cannot find clang");
}
