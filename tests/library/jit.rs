//! Linking, memory, unwinding and the tools' views of the JIT.

use std::fs;
use std::process::Command;
use std::sync::Mutex;

use rcc_backend::*;
use rcc_tests::{limited, output_of};

use crate::checking;

fn add(jit: &mut Jit, text: impl AsRef<[u8]>) -> Result<()> {
    let module = Module::parse(&Target::native(), Source::new("test.ll", &text))?;
    unsafe { jit.add(module, &checking(Level::O1)) }
}

fn jit_of(text: impl AsRef<[u8]>) -> Jit {
    let mut jit = Jit::new().unwrap();
    add(&mut jit, text).unwrap();
    jit
}

fn call(jit: &Jit, name: &str) -> i32 {
    unsafe { jit.function::<extern "C-unwind" fn() -> i32>(name).unwrap()() }
}

#[test]
fn later_modules_use_earlier_ones_and_the_host() {
    static LIMIT: i32 = 30;
    let mut jit = jit_of(
        "@shared = weak_odr hidden global i32 4\n@common = common global i32 0
         define i32 @one() { ret i32 1 }",
    );
    jit.define_symbol("limit", (&raw const LIMIT).cast())
        .unwrap();
    let second = "@limit = external dso_local constant i32
        @shared = linkonce_odr hidden global i32 900
        @absent = extern_weak global i32
        declare hidden i32 @one()
        define i32 @sum() {
          %a = call i32 @one()  %b = load i32, ptr @limit  %c = load i32, ptr @shared
          %d = ptrtoint ptr @absent to i32
          %x = add i32 %a, %b  %y = add i32 %c, %d  %z = add i32 %x, %y  ret i32 %z
        }";
    add(&mut jit, second).unwrap();
    assert_eq!(call(&jit, "sum"), 35);
}

#[test]
fn the_code_generators_own_calls_are_found() {
    let jit = jit_of(
        "define i128 @divide(i128 %a, i128 %b) { %c = sdiv i128 %a, %b  ret i128 %c }
         define double @rest(double %a, double %b) { %c = frem double %a, %b  ret double %c }",
    );
    let divide: extern "C" fn(i128, i128) -> i128 = unsafe { jit.function("divide").unwrap() };
    let rest: extern "C" fn(f64, f64) -> f64 = unsafe { jit.function("rest").unwrap() };
    assert_eq!((divide(-9 << 100, 3), rest(7.5, 2.0)), (-3 << 100, 1.5));
}

#[test]
fn a_failure_leaves_the_jit_as_it_was() {
    let mut jit = jit_of("define i32 @one() { ret i32 1 }");
    let two = "define i32 @two() { ret i32 2 }\n";
    for (rest, kind, symbol) in [
        (
            "@p = global ptr @nowhere\ndeclare void @nowhere()",
            ErrorKind::Undefined,
            Some("nowhere"),
        ),
        (
            "define i32 @one() { ret i32 3 }",
            ErrorKind::Redefinition,
            Some("one"),
        ),
        (
            "@i = ifunc void (), ptr @r\ndefine ptr @r() { ret ptr null }",
            ErrorKind::Link,
            Some("i"),
        ),
        (
            "@huge = global [3000000000 x i8] zeroinitializer",
            ErrorKind::Link,
            None,
        ),
        (
            "module asm \".section .both,\\22awx\\22\\0Anop\"",
            ErrorKind::Link,
            None,
        ),
    ] {
        let error = add(&mut jit, format!("{two}{rest}")).unwrap_err();
        assert_eq!((error.kind(), error.symbol()), (kind, symbol), "{error}");
        assert_eq!(jit.address("two").unwrap_err().kind(), ErrorKind::Undefined);
    }
    let board = Module::new(&Target::new("thumbv7m-none-eabi").unwrap(), "board");
    assert_eq!(
        unsafe { jit.add(board, &Options::default()) }
            .unwrap_err()
            .kind(),
        ErrorKind::Target
    );
    jit.search_process(false);
    assert!(add(&mut jit, "@p = global ptr @puts\ndeclare i32 @puts(ptr)").is_err());
    add(&mut jit, "").unwrap();
    add(&mut jit, two).unwrap();
    assert_eq!((call(&jit, "one"), call(&jit, "two")), (1, 2));
}

#[test]
fn each_thread_has_its_own_variables() {
    let mut jit = jit_of(
        "@count = thread_local(localexec) global i32 10, align 64\n@zero = thread_local global i32 0",
    );
    let user = "@count = external thread_local global i32
        define i32 @next() {
          %old = load i32, ptr @count  %new = add i32 %old, 1  store i32 %new, ptr @count  ret i32 %new
        }";
    add(&mut jit, user).unwrap();
    assert_eq!((call(&jit, "next"), call(&jit, "next")), (11, 12));
    std::thread::scope(|scope| _ = scope.spawn(|| assert_eq!(call(&jit, "next"), 11)));
    let [count, zero] = ["count", "zero"].map(|name| jit.address(name).unwrap().cast::<i32>());
    assert_eq!(
        (unsafe { (*count, *zero) }, count.addr() % 64),
        ((12, 0), 0)
    );
}

#[test]
fn a_panic_unwinds_through_generated_code() {
    extern "C-unwind" fn fail() {
        std::panic::resume_unwind(Box::new(7_u8));
    }
    let mut jit = Jit::new().unwrap();
    jit.define_symbol("fail", fail as *const _).unwrap();
    add(
        &mut jit,
        "declare void @fail()\ndefine i32 @f() { call void @fail()  ret i32 0 }",
    )
    .unwrap();
    let caught = std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| call(&jit, "f")));
    assert_eq!(caught.unwrap_err().downcast_ref::<u8>(), Some(&7));
}

#[test]
fn cpp_has_its_exceptions_constructors_and_destructors() {
    static NOTES: Mutex<Vec<i32>> = Mutex::new(Vec::new());
    extern "C" fn note(number: i32) {
        NOTES.lock().unwrap().push(number);
    }
    let source = r#"extern "C" void note(int);
        struct Noisy { int n; Noisy(int n) : n(n) { note(n); } ~Noisy() { note(-n); } };
        Noisy second(2), first __attribute__((init_priority(200))) (1);
        __attribute__((destructor)) void last() { note(9); }
        __attribute__((noinline)) void fail() { Noisy local(3); throw 40; }
        extern "C" int f() { try { fail(); } catch (int thrown) { return thrown + 2; } return 0; }"#;
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("a.cpp"), source).unwrap();
    let mut clang = Command::new("clang-22");
    clang
        .current_dir(&folder)
        .args(["-O1", "-c", "-emit-llvm", "a.cpp", "-o", "-"]);
    assert!(
        !unsafe {
            libc::dlopen(
                c"libstdc++.so.6".as_ptr(),
                libc::RTLD_NOW | libc::RTLD_GLOBAL,
            )
        }
        .is_null()
    );

    let mut jit = Jit::new().unwrap();
    jit.define_symbol("note", note as *const _).unwrap();
    add(&mut jit, rcc_tests::run(&mut clang, 0).unwrap().stdout).unwrap();
    assert_eq!(call(&jit, "f"), 42);
    drop(jit);
    assert_eq!(*NOTES.lock().unwrap(), [1, 2, 3, -3, -2, -1, 9]);
}

/// Runs the test called `name` in a process of its own, under `wrapper`, and gives what that printed.
/// In that process, it runs `body` and gives nothing.
fn alone(name: &str, wrapper: &[&str], body: impl FnOnce()) -> Option<String> {
    const MARK: &str = "RCC_TEST_ALONE";
    if std::env::var_os(MARK).is_some() {
        body();
        return None;
    }
    let mut command = limited("env");
    command
        .args(wrapper)
        .arg(std::env::current_exe().unwrap())
        .args(["--exact", name])
        .env(MARK, "1");
    let text = output_of(&mut command);
    assert!(text.contains("1 passed"), "{text}");
    Some(text)
}

/// The permissions of the mapping that holds `address`.
fn permissions(address: usize) -> Option<String> {
    fs::read_to_string("/proc/self/maps")
        .unwrap()
        .lines()
        .find_map(|line| {
            let fields: Vec<&str> = line.split(['-', ' ']).take(2).collect();
            let [start, end] =
                [0, 1].map(|index| usize::from_str_radix(fields[index], 16).unwrap());
            (start..end)
                .contains(&address)
                .then(|| line.split(' ').nth(1).unwrap()[..3].to_owned())
        })
}

#[test]
fn memory_has_the_least_rights_and_is_freed() {
    alone("jit::memory_has_the_least_rights_and_is_freed", &[], || {
        let jit = jit_of(
            "@table = constant ptr @f\n@data = global i32 1, align 65536\ndefine void @f() { ret void }",
        );
        let addresses = ["f", "table", "data"].map(|name| jit.address(name).unwrap().addr());
        assert_eq!(
            addresses.map(|x| permissions(x).unwrap()),
            ["r-x", "r--", "rw-"]
        );
        assert_eq!(addresses[2] % 65536, 0);
        drop(jit);
        assert_eq!(addresses.map(permissions), [None, None, None]);
    });
}

#[test]
fn the_perf_map_names_each_function() {
    let mut jit = Jit::new().unwrap();
    jit.enable_perf_map().unwrap();
    add(&mut jit, "define void @\"two\\0Alines\"() { ret void }").unwrap();
    let path = format!("/tmp/perf-{}.map", std::process::id());
    let map = fs::read_to_string(&path).unwrap();
    fs::remove_file(path).unwrap();
    assert_eq!(
        map,
        format!(
            "{:x} 1 two lines\n",
            jit.address("two\nlines").unwrap().addr()
        )
    );
}

#[test]
fn gdb_stops_at_a_source_line_and_sees_the_callers() {
    let commands = [
        "set breakpoint pending on",
        "tbreak lib.toy:40",
        "run",
        "backtrace",
        "continue",
    ];
    let mut gdb = vec!["gdb-multiarch", "-nx", "-batch"];
    gdb.extend(
        commands
            .into_iter()
            .flat_map(|command| ["-ex", command])
            .chain(["--args"]),
    );
    let session = alone(
        "jit::gdb_stops_at_a_source_line_and_sees_the_callers",
        &gdb,
        || {
            let mut jit = Jit::new().unwrap();
            jit.enable_debugger();
            add(&mut jit, "define void @earlier() { ret void }").unwrap();
            unsafe {
                jit.add(
                    crate::building::with_locations().unwrap(),
                    &Options::new(Level::O0),
                )
                .unwrap();
                jit.function::<extern "C" fn(&mut i32)>("outer").unwrap()(&mut 5);
            }
        },
    );
    if let Some(text) = session {
        let frame = |number: &str| {
            text.lines()
                .find(|line| line.starts_with(number))
                .unwrap_or_default()
        };
        assert!(frame("#0").ends_with("inner () at lib.toy:40"), "{text}");
        assert!(
            frame("#1").contains("outer ()") && frame("#2").contains("library::"),
            "{text}"
        );
    }
}
