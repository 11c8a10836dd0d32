//! Cases for masked memory.

use crate::cases::{Case, case, words};
use crate::shape::*;

/// Memory is the output buffer, which the driver has filled and will hash. So a lane that is off
/// must stay as it is, and its address is one that would fault.
pub fn accesses(t: Shape) -> Vec<Case> {
    let (flag, element, lanes) = (t.ints(1), t.scalar(), t.lanes);
    let (bytes, pointers) = (t.ints(8), format!("<{lanes} x ptr>"));
    let prelude = format!(
        "%bytes = load {bytes}, ptr %in, align 1
        %variable = icmp slt {bytes} %bytes, zeroinitializer
        %far = getelementptr i8, ptr %out, i32 160
        %index = and {bytes} %bytes, splat (i8 15)
        %wide = zext {bytes} %index to {words}
        %wild = select {flag} %variable, {words} %wide, {words} splat (i32 2000000000)
        %sources = getelementptr {element}, ptr %in, {words} %wild
        %targets = getelementptr {element}, ptr %far, {bytes} %index
        %all = getelementptr [3 x i8], ptr %in, {words} %wide",
        words = t.ints(32)
    );
    let list: Vec<String> = (0..lanes)
        .map(|lane| format!("i1 {}", lane % 3 != 1))
        .collect();
    let mut cases = Vec::new();
    for (mask, sources) in [
        ("%variable", "%sources"),
        (&format!("<{}>", list.join(", ")), "%all"),
        ("splat (i1 true)", "%all"),
    ] {
        for (name, place) in [
            ("load", "ptr %in"),
            ("expandload", "ptr %in"),
            ("gather", &format!("{pointers} {sources}")),
        ] {
            let load = |others| {
                format!(
                    "{prelude}\n%r = call {t} @llvm.masked.{name}({place}, {flag} {mask}, {t} {others})"
                )
            };
            cases.extend(words("%b zeroinitializer").map(|others| case(t, t, load(others))));
        }
        for (name, place) in [
            ("store", "ptr %far"),
            ("compressstore", "ptr %far"),
            ("scatter", &format!("{pointers} %targets")),
        ] {
            let store = format!("call void @llvm.masked.{name}({t} %b, {place}, {flag} {mask})");
            cases.push(case(
                t,
                t,
                format!("{prelude}\n{store}\n%r = freeze {t} %c"),
            ));
        }
    }
    let counts = "%n = load i8, ptr %in\n%m = and i8 %n, 60";
    cases.push(case(
        t,
        flag,
        format!("{counts}\n%r = call {flag} @llvm.get.active.lane.mask(i8 %m, i8 %n)"),
    ));
    cases
}
