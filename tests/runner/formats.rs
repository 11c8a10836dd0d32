//! Checks COFF and Mach-O objects, and the assembly that stands for them, with real linkers.

use std::fs;
use std::process::Command;

use rcc_tests::platform::{WINDOWS, program_output};
use rcc_tests::{backend, run};
use tempfile::TempDir;

/// A folder in which commands run.
struct Workshop(TempDir);

impl Workshop {
    fn with(files: &[(&str, &str)]) -> Self {
        let folder = tempfile::tempdir().unwrap();
        for (name, text) in files {
            fs::write(folder.path().join(name), text).unwrap();
        }
        Workshop(folder)
    }

    /// What a line for the shell prints. In it, `$RCC` is the command under test.
    fn sh(&self, line: &str) -> String {
        let mut shell = Command::new("sh");
        shell.current_dir(self.0.path()).env("RCC", backend());
        program_output(&run(shell.args(["-ec", line]), 0).unwrap())
    }

    fn run_on_windows(&self, program: &str, status: i32) -> String {
        let mut wine = WINDOWS.runner(&self.0.path().join(program));
        program_output(&run(&mut wine, status).unwrap())
    }
}

const CLANG: &str = "clang-22 -std=c++20 -g -O2 -Xclang -disable-llvm-passes -S -emit-llvm";

const SHARED: &str = r#"
extern "C" int printf(const char *, ...);
struct Fault { int code; virtual ~Fault() {} };
struct Guard { int id; ~Guard() { printf("~%d ", id); } };
inline int &counter() { static int count = printf("once "); return count; }
template <class T> struct Made { static inline int number = ++counter(); };
extern thread_local int per_thread;

template <class T> __attribute__((noinline)) T pick(T x) {
  Guard guard{int(x)};
  switch (int(x)) {
    case 0: return printf("zero ") * 0.25;
    case 1: return x * 1.5;
    case 2: { Fault fault; fault.code = per_thread; throw fault; }
    case 3: return counter();
    case 4: return x / printf("four ");
  }
  return 0;
}
double other(double);
"#;

const FIRST: &str = r#"
thread_local int per_thread = 9;
extern "C" int unused() { return printf("never printed"); }
__attribute__((weak)) int chosen() { return 1; }
int main() {
  printf("%g %d %d ", pick(1.0) + other(3), Made<int>::number, chosen());
  try { other(2); } catch (Fault &fault) { printf("caught %d\n", fault.code); }
}
"#;

const SECOND: &str = r#"
int chosen() { return 2; }
double other(double x) { char room[9000]; asm("" :: "r"(room)); return pick(x) + Made<int>::number; }
"#;

fn two_modules(triple: &str) -> Workshop {
    let [first, second] = [FIRST, SECOND].map(|own| [SHARED, own].concat());
    let shop = Workshop::with(&[("a.cpp", &first), ("b.cpp", &second)]);
    shop.sh(&format!("{CLANG} --target={triple} a.cpp b.cpp"));
    shop
}

#[test]
fn mingw_links_objects_and_assembly_with_either_linker() {
    let shop = two_modules(WINDOWS.triple);
    let gnu = "x86_64-w64-mingw32-g++-win32 -static";
    let lld = "clang++-22 --target=x86_64-pc-windows-gnu -fuse-ld=lld -static";
    let text = "$RCC $unit.ll --emit asm -o $unit.s";
    for (compile, linker) in [
        (
            &format!("{text}; x86_64-w64-mingw32-as --fatal-warnings $unit.s")[..],
            gnu,
        ),
        (
            &format!("{text}; llvm-mc-22 -triple x86_64-w64-mingw32 -filetype=obj $unit.s"),
            lld,
        ),
        ("$RCC $unit.ll -O0 --function-sections --data-sections", gnu),
        ("$RCC $unit.ll --function-sections --data-sections", lld),
        ("$RCC $unit.ll", gnu),
    ] {
        shop.sh(&format!("for unit in a b; do {compile} -o $unit.o; done"));
        shop.sh(&format!(
            "{linker} a.o b.o -Wl,--gc-sections -o program.exe"
        ));
        let output = shop.run_on_windows("program.exe", 0);
        assert_eq!(
            output, "once ~1 ~3 13.5 6 2 ~2 caught 9\n",
            "{compile}, {linker}"
        );
    }
    shop.sh("llvm-dwarfdump-22 --verify --quiet a.o b.o");
    let place = "llvm-addr2line-22 -e program.exe $(llvm-nm-22 program.exe | grep ' _Z5otherd$' | cut -d' ' -f1)";
    let line = SHARED.lines().count() + 3;
    assert!(shop.sh(place).ends_with(&format!("b.cpp:{line}\n")));
}

/// A program that needs no library but the system's, and exits with the status that `main` gives.
const BARE_START: &str = r#"
extern "C" __declspec(dllimport) void ExitProcess(int);
extern "C" void (*first_constructor)(), (*last_constructor)();
__attribute__((section(".CRT$XCA"))) void (*first_constructor)() = nullptr;
__attribute__((section(".CRT$XCZ"))) void (*last_constructor)() = nullptr;
int main();
extern "C" void start() {
  for (auto *volatile entry = &first_constructor; ++entry != &last_constructor;) if (*entry) (*entry)();
  ExitProcess(main());
}
"#;
const LLD_LINK: &str = "lld-link-22 /entry:start /subsystem:console /nodefaultlib /out:program.exe \
                        start.o /usr/x86_64-w64-mingw32/lib/libkernel32.a";

fn for_microsoft(files: &[(&str, &str)]) -> Workshop {
    let shop = Workshop::with(&[files, &[("start.cpp", BARE_START)]].concat());
    shop.sh(&format!(
        "{CLANG} --target=x86_64-pc-windows-msvc -fno-rtti *.cpp"
    ));
    shop.sh("$RCC start.ll -o start.o");
    shop
}

#[test]
fn microsofts_comdats_and_constructors_work() {
    let shared = "extern int count;
        struct Shape { virtual int sides() { return 3; } };
        inline int number = ++count;
        Shape *other(Shape *);";
    let first = "int count = 10;
        int main() { Shape mine; return other(&mine)->sides() + number + count; }";
    let second = "Shape *other(Shape *shape) {
        Shape own;
        asm(\"\" :: \"r\"(&own), \"r\"(number) : \"memory\");
        return *(void **)&own == *(void **)shape ? shape : nullptr;
    }";
    let [first, second] = [first, second].map(|own| [shared, own].concat());
    let shop = for_microsoft(&[("a.cpp", &first), ("b.cpp", &second)]);
    let assemble = "llvm-mc-22 -triple x86_64-pc-windows-msvc -filetype=obj";
    for compile in [
        "",
        "-O0 --function-sections",
        &format!("--emit asm -o - | {assemble}"),
    ] {
        shop.sh(&format!(
            "for unit in a b; do $RCC $unit.ll {compile} -o $unit.o; done"
        ));
        shop.sh(&format!("{LLD_LINK} a.o b.o"));
        shop.run_on_windows("program.exe", 3 + 11 + 11);
    }
}

#[test]
fn a_library_exports_what_a_program_imports() {
    let library = "__declspec(dllexport) int value = 20;
        __declspec(dllexport) int twice(int x) { return 2 * x; }";
    let program = "__declspec(dllimport) extern int value;
        __declspec(dllimport) int twice(int);
        int (*volatile stored)(int) = twice;
        int main() { return twice(value) + stored(1); }";
    let shop = for_microsoft(&[("library.cpp", library), ("program.cpp", program)]);
    shop.sh(&format!(
        "for unit in library program; do $RCC $unit.ll -o $unit.o; done
        lld-link-22 /dll /noentry /nodefaultlib library.o
        {LLD_LINK} program.o library.lib"
    ));
    assert!(!shop.sh("llvm-nm-22 program.o").contains(" ?value"));
    shop.run_on_windows("program.exe", 42);
}

#[test]
fn coff_counts_sections_and_relocations_past_sixteen_bits() {
    const COUNT: u32 = 70_000;
    let variables = String::from_iter((0..COUNT).map(|n| format!("@v{n} = global i32 {n}\n")));
    let addresses = Vec::from_iter((0..COUNT).map(|n| format!("ptr @v{n}"))).join(", ");
    let module = format!(
        "{variables}@all = global [{COUNT} x ptr] [{addresses}]
        define i32 @main() {{
            %address = load ptr, ptr getelementptr (ptr, ptr @all, i32 69999)
            %last = load i32, ptr %address
            %status = sub i32 %last, 69990
            ret i32 %status
        }}"
    );
    let shop = for_microsoft(&[("many.ll", &module)]);
    shop.sh("$RCC many.ll --target x86_64-pc-windows-msvc -O0 --data-sections -o many.o");
    shop.sh(&format!("{LLD_LINK} many.o"));
    shop.run_on_windows("program.exe", 9);
}

/// On x86-64, `pick` ends in a jump table, whose bytes are disassembled together with the padding
/// after it. Nothing else may fail to be an instruction.
fn without_jump_table(listing: &str) -> String {
    const MOST_BYTES: usize = 5 * 4 + 15;
    let Some((before, rest)) = listing.split_once("bad opcode") else {
        return listing.to_owned();
    };
    let is_label = |line: &&str| line.ends_with(':');
    let owner = before.lines().rfind(is_label);
    let table = rest.lines().take_while(|line| !is_label(line)).count();
    let after: String = rest.split_inclusive('\n').skip(table).collect();
    assert!(
        owner == Some("__Z4pickIdET_S0_:") && table <= MOST_BYTES && !after.contains("bad opcode"),
        "{listing}"
    );
    format!("{before}\n{after}")
}

fn check_mach_o(architecture: &str) {
    let triple = format!("{architecture}-apple-macosx13.2");
    let shop = two_modules(&triple);
    let link = format!(
        "ld64.lld-22 -arch {architecture} -platform_version macos 13.2 13.2 -fatal_warnings \
         -undefined dynamic_lookup -dead_strip"
    );
    shop.sh(&format!(
        "for unit in a b; do
            $RCC $unit.ll -o $unit.o
            $RCC $unit.ll --emit asm -o - | llvm-mc-22 -triple {triple} -filetype=obj -o $unit.text.o
        done
        llvm-dwarfdump-22 --verify --quiet a.o b.o
        {link} a.o b.o -o direct
        {link} a.text.o b.text.o -o assembled"
    ));
    // Addresses differ with the unwind tables, but not what each instruction and pointer refers to.
    let [direct, assembled] = ["direct", "assembled"].map(|program| {
        without_jump_table(&shop.sh(&format!(
            "cp {program} program
            llvm-nm-22 -m --extern-only program | cut -c17-
            llvm-objdump-22 --macho -d --no-show-raw-insn --no-leading-addr --bind program |
                sed -E 's/#?0x[0-9a-fA-F]+|#[0-9]+|[0-9]+ ;//g' | grep -Ev '^\\s*(nop|int3|udf)'"
        )))
    });
    assert_eq!(direct, assembled);
    assert!(direct.contains("external __Unwind_Resume"), "{direct}");
    assert!(
        direct.contains("literal pool for: \"caught %d\\n\""),
        "{direct}"
    );
    assert!(
        shop.sh("llvm-nm-22 -m direct")
            .contains("__thread_vars) non-external _per_thread\n")
    );
    assert!(!direct.contains("_unused") && !shop.sh("cat direct").contains("never printed"));
    assert_eq!(direct.matches("__Z4pickIdET_S0_:").count(), 1);

    let tables = shop.sh("llvm-objdump-22 --unwind-info direct; llvm-objdump-22 --macho -p a.o");
    for wanted in [
        "personality[1]",
        "LSDA offset",
        "minos 13.2",
        "SUBSECTIONS_VIA_SYMBOLS",
    ] {
        assert!(tables.contains(wanted), "no {wanted} in {tables}");
    }
    let place = "dsymutil-22 direct
        llvm-addr2line-22 -e direct $(llvm-nm-22 direct | grep ' __Z5otherd$' | cut -d' ' -f1)";
    let (output, line) = (shop.sh(place), SHARED.lines().count() + 3);
    assert!(
        output.ends_with(&format!("b.cpp:{line}\n")) && output.lines().count() == 1,
        "{output}"
    );
    check_dwarf_frames(&shop, &link);
}

/// Only two personalities get compact entries.
fn check_dwarf_frames(shop: &Workshop, link: &str) {
    let frames = shop.sh(&format!(
        "sed s/__gxx_personality_v0/rare_personality/g a.ll | $RCC - -o rare.o
        {link} rare.o b.o -o rare
        llvm-dwarfdump-22 --eh-frame rare"
    ));
    let address_of = |name: &str| {
        let line = shop.sh(&format!("llvm-nm-22 rare | grep ' {name}$'"));
        u64::from_str_radix(&line[..16], 16).unwrap()
    };
    let main = frames.split_once(&format!("pc={:x}...", address_of("_main")));
    let (_, entry) = main.unwrap_or_else(|| panic!("main has no entry in {frames}"));
    let (_, table) = entry.split_once("LSDA Address: ").unwrap();
    let tables = shop.sh("llvm-objdump-22 -s -j __gcc_except_tab rare");
    let rows = tables
        .lines()
        .filter_map(|row| u64::from_str_radix(row.split_whitespace().next()?, 16).ok());
    let table = u64::from_str_radix(&table[..16], 16).unwrap();
    assert!(
        rows.into_iter().any(|row| (row..row + 16).contains(&table)),
        "{tables}"
    );
}

#[test]
fn mach_o_for_x86_64_links_as_its_assembly_does() {
    check_mach_o("x86_64");
}

#[test]
fn mach_o_for_arm64_links_as_its_assembly_does() {
    check_mach_o("arm64");
}
