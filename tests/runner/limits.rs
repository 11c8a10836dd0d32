//! Each limit that the docs state: an input at it is compiled, and one past it is refused by name.
//! Both happen within a cap on memory, stack and processor time.

use std::process::Command;

use rcc_tests::{backend, printed, run};

/// In kilobytes and seconds. The time is only there to end a hang.
const CAPS: &str = "ulimit -v 2097152; ulimit -s 2048; ulimit -t 60";
const TRIPLES: [&str; 3] = [
    "x86_64-linux-gnu",
    "aarch64-linux-gnu",
    "thumbv7em-none-eabihf",
];

fn compile_capped(text: &str, arguments: &[&str], status: i32) -> String {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("input.ll"), text).unwrap();
    let mut command = Command::new("sh");
    command
        .args(["-c", &format!("{CAPS}; exec \"$@\""), "sh"])
        .arg(backend())
        .args(["input.ll", "--threads", "1"])
        .args(arguments)
        .current_dir(folder.path());
    let message = printed(&run(&mut command, status).unwrap());
    assert_eq!(folder.path().join("input.o").exists(), status == 0);
    message
}

/// `module` makes an input of some size, of which `most` is the greatest that is allowed.
fn check_past(module: impl Fn(u64) -> String, most: u64, excess: &[u64]) {
    for triple in TRIPLES {
        for level in ["-O0", "-O2"] {
            compile_capped(&module(most), &["--target", triple, level], 0);
        }
        for &size in excess {
            let message = compile_capped(&module(size), &["--target", triple, "-O0"], 1);
            assert!(message.starts_with("input.ll:"), "{message}");
            assert!(message.contains("limit"), "{size}: {message}");
        }
    }
}

fn check(module: impl Fn(u64) -> String, most: u64) {
    check_past(module, most, &[most + 1, 1000 * most]);
}

fn nest(open: &str, inside: &str, close: &str, depth: u64) -> String {
    let [open, close] = [open, close].map(|side| side.repeat(depth as usize));
    format!("{open}{inside}{close}")
}

fn copy_of(ty: &str) -> String {
    format!(
        "define void @f(ptr %from, ptr %to) {{
           %x = load {ty}, ptr %from
           store {ty} %x, ptr %to
           ret void
         }}"
    )
}

fn update_of(operation: &str, ty: &str) -> String {
    format!(
        "define void @f(ptr %p, ptr %q) {{
           %x = load {ty}, ptr %p
           %y = load {ty}, ptr %q
           %z = {operation} {ty} %x, %y
           store {ty} %z, ptr %p
           ret void
         }}"
    )
}

#[test]
fn nesting_of_types() {
    check(|depth| copy_of(&nest("[1 x ", "i8", "]", depth)), 256);
    check(|depth| copy_of(&nest("{", "i8", "}", depth)), 256);
}

#[test]
fn nesting_of_named_types() {
    let module = |depth| {
        let link = |level| format!("%t{level} = type {{ %t{} }}\n", level + 1);
        let chain: String = (1..depth).map(link).collect();
        format!("{chain}%t{depth} = type {{ i8 }}\n@g = global %t1 zeroinitializer")
    };
    check(module, 256);
}

#[test]
fn nesting_of_constants() {
    let address = |depth| nest("getelementptr (i8, ptr ", "@g", ", i32 1)", depth);
    check(|depth| format!("@g = global ptr {}", address(depth)), 256);
}

#[test]
fn nesting_of_metadata() {
    let module = |depth| format!("!0 = !{{{}}}", nest("!{", "", "}", depth));
    check(module, 256);
}

#[test]
fn width_of_an_integer() {
    check(|bits| format!("@g = global i{bits} -1"), 65_535);
}

#[test]
fn access_to_an_integer() {
    check(|bits| copy_of(&format!("i{bits}")), 65_528);
}

#[test]
fn arithmetic_on_an_integer() {
    for operation in ["mul", "udiv", "shl"] {
        let module = |bits| update_of(operation, &format!("i{bits}"));
        check(module, 65_472);
    }
}

#[test]
fn lanes_of_a_vector() {
    check(|lanes| update_of("add", &format!("<{lanes} x i32>")), 8191);
}

#[test]
fn size_of_a_type() {
    let module = |size| format!("@g = external global [{size} x i8]");
    check_past(module, 1 << 60, &[(1 << 60) + 1, u64::MAX]);
}

#[test]
fn size_of_a_value() {
    let module = |size: u64| copy_of(&format!("[{} x <512 x i64>]", size.div_ceil(4096)));
    check(module, 1 << 20);
}

#[test]
fn members_of_a_value() {
    let module = |members| copy_of(&format!("[{} x i8]", members - 1));
    check_past(module, 16_384, &[16_385, 1 << 20]);
}

#[test]
fn size_of_a_variable() {
    let module = |size| {
        format!("@g = global {{ i8, [{size} x i8] }} {{ i8 1, [{size} x i8] zeroinitializer }}")
    };
    // One at the limit takes more than the cap merely to hold.
    check_past(module, 1 << 24, &[1 << 31, 1 << 50]);
}

#[test]
fn size_of_a_frame() {
    let module = |size| {
        format!(
            "declare void @use(ptr)
             define void @f() {{
               %room = alloca [{size} x i8]
               call void @use(ptr %room)
               ret void
             }}"
        )
    };
    check_past(module, (1 << 30) - 4096, &[1 << 30, 1 << 50]);
}

#[test]
fn size_of_an_inline_copy() {
    let module = |size| {
        format!(
            "define void @f(ptr %from, ptr %to) {{
               call void @llvm.memcpy.inline.p0.p0.i64(ptr align 4 %to, ptr align 4 %from, i64 {size}, i1 false)
               ret void
             }}"
        )
    };
    check(module, 1 << 20);
}

#[test]
fn operands_of_inline_assembly() {
    let module = |count| {
        let [constraints, operands] =
            ["i", "i32 1"].map(|each| vec![each; count as usize].join(","));
        format!(
            "define void @f() {{
               call void asm sideeffect \"\", \"{constraints}\"({operands})
               ret void
             }}"
        )
    };
    check(module, 30);
}
