//! Cases for the groups of vector operations that are matched as one.

use crate::cases::{Case, case, words};
use crate::shape::*;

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
