//! Cases for what only vectors have: masked memory, and the groups of operations that are matched
//! as one.

use crate::cases::{Case, case, words};
use crate::shape::*;

/// Memory is the output buffer, which the driver has filled and will hash. So a lane that is off
/// must stay as it is, and its address is one that would fault.
pub fn masked(t: Shape) -> Vec<Case> {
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

/// `t` has integers of up to 32 bits.
pub fn widening(t: Shape) -> Vec<Case> {
    let mut cases = Vec::new();
    for (extend, w) in
        words("zext sext").flat_map(|op| [2, 4].map(|by| (op, t.ints((by * t.bits).min(64)))))
    {
        let mut add = |output: Shape, rest: String| {
            let start = format!("%x = {extend} {t} %a to {w}\n%y = {extend} {t} %b to {w}\n%p = mul {w} %x, %y
                %s = add {w} %x, %y\n%d = sub {w} %x, %y\n%e = call {w} @llvm.abs({w} %d, i1 false)");
            cases.push(case(t, output, format!("{start}\n{rest}")));
        };
        let narrow = format!("%r = trunc {w} %h to {t}");
        add(
            t,
            format!("%h = lshr {w} %p, {}\n{narrow}", w.splat(t.bits)),
        );
        add(t, format!("%h = lshr {w} %s, {}\n{narrow}", w.splat(1)));
        add(
            t,
            format!(
                "%u = add {w} %s, {0}\n%h = ashr {w} %u, {0}\n{narrow}",
                w.splat(1)
            ),
        );
        let most = (1i64 << t.bits) - 1;
        for (least, most) in [(0, most), (!(most / 2), most / 2)] {
            add(
                t,
                format!(
                    "%u = call {w} @llvm.smax({w} %p, {w} {})\n%h = call {w} @llvm.smin({w} %u, {w} {})\n{narrow}",
                    w.splat(least),
                    w.splat(most)
                ),
            );
        }
        for value in words("%p %e %x") {
            add(w, format!("%r = freeze {w} {value}"));
            add(
                w.scalar(),
                format!(
                    "%r = call {} @llvm.vector.reduce.add({w} {value})",
                    w.scalar()
                ),
            );
        }
        if t.lanes.is_multiple_of(2) {
            let half = w.times(t.lanes / 2);
            let [even, odd] = [0, 1].map(|first| pick(w, "%p", (first..t.lanes).step_by(2)));
            add(
                half,
                format!("%u = {even}\n%v = {odd}\n%r = add {half} %u, %v"),
            );
        }
    }
    cases
}

/// The shuffles that read and write groups of fields.
pub fn interleaving(t: Shape) -> Vec<Case> {
    let mut cases = Vec::new();
    for factor in [2, 3, 4, 8]
        .into_iter()
        .filter(|&factor| t.lanes >= 2 * factor)
    {
        let count = t.lanes / factor;
        for first in [0, factor - 1] {
            let picked = pick(t, "%a", (0..count).map(|lane| first + lane * factor));
            cases.push(case(t, t.times(count), format!("%r = {picked}")));
        }
        let length = 2 * count * factor;
        let woven = pick(
            t,
            "%a",
            (0..length).map(|lane| lane % factor * 2 * count + lane / factor),
        );
        cases.push(case(
            t,
            t.times(length),
            format!("%r = {}", woven.replace("poison", "%b")),
        ));
    }
    cases
}

fn pick(t: Shape, vector: &str, lanes: impl Iterator<Item = u32>) -> String {
    let list: Vec<String> = lanes.map(|lane| format!("i32 {lane}")).collect();
    format!(
        "shufflevector {t} {vector}, {t} poison, <{} x i32> <{}>",
        list.len(),
        list.join(", ")
    )
}
