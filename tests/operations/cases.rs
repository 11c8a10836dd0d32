//! The operations to try on each type. A case's body computes `%r` from `%a`, `%b` and `%c`, and
//! never gives poison.

use crate::shape::*;

pub struct Case {
    pub input: Shape,
    pub output: Shape,
    pub body: String,
}

pub fn case(input: Shape, output: Shape, body: String) -> Case {
    Case {
        input,
        output,
        body,
    }
}

fn call(t: Shape, output: Shape, name: &str, arguments: &str) -> Case {
    let arguments = arguments.replace('%', &format!("{t} %"));
    case(
        t,
        output,
        format!("%r = call {output} @llvm.{name}({arguments})"),
    )
}

pub fn words(list: &str) -> impl Iterator<Item = &str> {
    list.split(' ')
}

pub fn integer(t: Shape) -> Vec<Case> {
    let (flag, mut cases) = (t.ints(1), Vec::new());
    for op in words("add sub mul and or xor") {
        for right in [
            "%b".to_owned(),
            t.splat(-1),
            t.splat(1 + 23 * u32::from(t.bits > 5)),
        ] {
            cases.push(case(t, t, format!("%r = {op} {t} %a, {right}")));
        }
    }
    for predicate in words("eq ne ult ule ugt uge slt sle sgt sge") {
        cases.push(case(t, flag, format!("%r = icmp {predicate} {t} %a, %b")));
        let body = format!(
            "%f = icmp {predicate} {t} %a, {}\n%r = select {flag} %f, {t} %b, {t} %c",
            t.splat(0)
        );
        cases.push(case(t, t, body));
    }
    for name in words("smin smax umin umax sadd.sat uadd.sat ssub.sat usub.sat") {
        cases.push(call(t, t, name, "%a, %b"));
    }
    for name in words("sadd uadd ssub usub smul umul") {
        let pair = format!("{{ {t}, {flag} }}");
        let body = format!(
            "%p = call {pair} @llvm.{name}.with.overflow({t} %a, {t} %b)\n%r = extractvalue {pair} %p, 1"
        );
        cases.push(case(t, flag, body));
    }
    cases.extend(words("ctpop bitreverse").map(|name| call(t, t, name, "%a")));
    cases.extend(words("abs ctlz cttz").map(|name| call(t, t, name, "%a, i1 false")));
    cases.extend(words("scmp ucmp").map(|name| call(t, t.ints(8), name, "%a, %b")));
    cases.extend(t.bits.is_multiple_of(16).then(|| call(t, t, "bswap", "%a")));
    for bits in [1, 7, 8, 16, 32, 64, 100]
        .into_iter()
        .filter(|&bits| bits != t.bits && t.ints(bits).total_bits() <= 2048)
    {
        let ops = if bits < t.bits { "trunc" } else { "zext sext" };
        cases.extend(words(ops).map(|op| {
            case(
                t,
                t.ints(bits),
                format!("%r = {op} {t} %a to {}", t.ints(bits)),
            )
        }));
    }
    for (op, other) in [
        ("and", "add {t} %a, {ones}"),
        ("xor", "add {t} %a, {ones}"),
        ("and", "sub {t} zeroinitializer, %a"),
        ("and", "xor {t} %b, {ones}"),
    ] {
        let other = other
            .replace("{t}", &t.to_string())
            .replace("{ones}", &t.splat(-1));
        cases.push(case(t, t, format!("%o = {other}\n%r = {op} {t} %a, %o")));
    }
    if t.bits > 2 {
        cases.extend(shifts(t).into_iter().chain(divisions(t)));
    }
    cases
}

fn shifts(t: Shape) -> Vec<Case> {
    let count = format!("%n = and {t} %c, {}", t.splat((1 << t.bits.ilog2()) - 1));
    let mut cases = Vec::new();
    for by in [
        "%n".to_owned(),
        t.splat(1),
        t.splat(t.bits / 2),
        t.splat(t.bits - 1),
    ] {
        cases.extend(
            words("shl lshr ashr").map(|op| case(t, t, format!("{count}\n%r = {op} {t} %a, {by}"))),
        );
    }
    let low_bits = format!(
        "%u = shl {t} {ones}, %n\n%m = xor {t} %u, {ones}",
        ones = t.splat(-1)
    );
    cases.push(case(
        t,
        t,
        format!("{count}\n{low_bits}\n%r = and {t} %a, %m"),
    ));
    for name in words("sshl.sat ushl.sat") {
        cases.push(case(
            t,
            t,
            format!("{count}\n%r = call {t} @llvm.{name}({t} %a, {t} %n)"),
        ));
    }
    // LLVM cannot take a count modulo an odd width above 128.
    let variable = if t.bits <= 128 || t.bits.is_power_of_two() {
        "%c".to_owned()
    } else {
        t.splat(77)
    };
    for (name, low) in [
        ("fshl", "%a"),
        ("fshl", "%b"),
        ("fshr", "%a"),
        ("fshr", "%b"),
    ] {
        for by in [&variable, &t.splat(3)] {
            cases.push(case(
                t,
                t,
                format!("%r = call {t} @llvm.{name}({t} %a, {t} {low}, {t} {by})"),
            ));
        }
    }
    cases
}

fn divisions(t: Shape) -> Vec<Case> {
    // Neither 0 nor -1.
    let divisor = format!(
        "%e = and {t} %b, {}\n%d = or {t} %e, {}",
        t.splat(-3),
        t.splat(1)
    );
    let constants = [2, 3, 7, 10, 14, -5, -8, 641]
        .into_iter()
        .filter(|&number: &i32| t.bits <= 64 && number.unsigned_abs().ilog2() + 1 < t.bits);
    let divisors: Vec<String> = constants
        .map(|number| t.splat(number))
        .chain(["%d".to_owned()])
        .collect();
    let with = |op| {
        divisors
            .iter()
            .map(move |by| format!("%r = {op} {t} %a, {by}"))
    };
    words("udiv urem sdiv srem")
        .flat_map(with)
        .map(|body| case(t, t, format!("{divisor}\n{body}")))
        .collect()
}

pub fn float(t: Shape) -> Vec<Case> {
    let (flag, mut cases) = (t.ints(1), Vec::new());
    cases.extend(
        words("fadd fsub fmul fdiv frem").map(|op| case(t, t, format!("%r = {op} {t} %a, %b"))),
    );
    cases.push(case(t, t, format!("%r = fneg {t} %a")));
    for predicate in words("false oeq ogt oge olt ole one ord ueq ugt uge ult ule une uno true") {
        let compare = format!("%f = fcmp {predicate} {t} %a, %b");
        cases.push(case(t, flag, compare.replace("%f", "%r")));
        for arms in [("%a", "%b"), ("%c", "%a")] {
            cases.push(case(
                t,
                t,
                format!(
                    "{compare}\n%r = select {flag} %f, {t} {}, {t} {}",
                    arms.0, arms.1
                ),
            ));
        }
    }
    cases.extend(words("fabs sqrt floor round ceil trunc").map(|name| call(t, t, name, "%a")));
    cases.push(call(t, t, "copysign", "%a, %b"));
    if t.bits <= 64 {
        cases.extend(words("minimum maximum").map(|name| call(t, t, name, "%a, %b")));
    }
    if (32..=64).contains(&t.bits) {
        // Of two zeros either may be chosen, and adding zero makes them alike.
        let body = |name| {
            format!("%m = call {t} @llvm.{name}({t} %a, {t} %b)\n%r = fadd {t} %m, zeroinitializer")
        };
        cases.extend(words("minnum maxnum").map(|name| case(t, t, body(name))));
        for [x, y] in [["%a", "%b"], ["%n", "%c"]] {
            cases.push(case(
                t,
                t,
                format!("%n = fneg {t} %a\n%r = call {t} @llvm.fma({t} {x}, {t} {y}, {t} %n)"),
            ));
        }
    }
    for classes in [1, 2, 3, 4, 0x60, 0x90, 0x108, 0x200, 0x1f8] {
        cases.push(call(t, flag, "is.fpclass", &format!("%a, i32 {classes}")));
    }
    cases.extend(conversions(t));
    cases
}

fn conversions(t: Shape) -> Vec<Case> {
    let mut cases = Vec::new();
    for other in [HALF, SINGLE, DOUBLE, X87, QUAD].map(|other| other.times(t.lanes)) {
        if other.bits != t.bits && (other.lanes == 0 || other.bits <= 64) {
            let op = if other.bits > t.bits {
                "fpext"
            } else {
                "fptrunc"
            };
            cases.push(case(t, other, format!("%r = {op} {t} %a to {other}")));
        }
    }
    for integer in [8, 32, 40, 64, 128]
        .map(|bits| t.ints(bits))
        .into_iter()
        .filter(|integer| integer.total_bits() <= 2048)
    {
        cases.extend(words("fptosi.sat fptoui.sat").map(|name| call(t, integer, name, "%a")));
        // LLVM rounds twice on the way to bfloat.
        if t.scalar() != BFLOAT || integer.bits == 8 {
            cases.extend(
                words("sitofp uitofp")
                    .map(|op| case(integer, t, format!("%r = {op} {integer} %a to {t}"))),
            );
        }
    }
    cases
}

pub fn lanes(t: Shape, seed: &mut u64) -> Vec<Case> {
    let (count, element) = (t.lanes, t.scalar());
    let mut random = |limit: u32| {
        *seed = seed.wrapping_mul(6364136223846793005).wrapping_add(1);
        (*seed >> 33) as u32 % limit
    };
    let mut masks: Vec<Vec<u32>> = vec![
        (0..count).rev().collect(),
        vec![count - 1; count as usize],
        (0..count).map(|lane| lane / 2 + lane % 2 * count).collect(),
        (0..count).map(|lane| 2 * lane).collect(),
        (0..count).map(|lane| 2 * lane + 1).collect(),
        (1..=count).collect(),
        (0..count).map(|lane| (lane + 1) % count).collect(),
        (0..count).map(|lane| lane + random(2) * count).collect(),
        (0..count)
            .map(|lane| (lane ^ 1) % count + lane / 2 % 2 * count)
            .collect(),
        (count / 2..count / 2 + count).collect(),
    ];
    for (length, sources) in [
        (count, count),
        (count, 2 * count),
        (count / 2 + 1, 2 * count),
        (count + 3, 2 * count),
    ] {
        masks.push((0..length).map(|_| random(sources)).collect());
    }
    let shuffle = |mask: Vec<u32>| {
        let (length, list) = (
            mask.len() as u32,
            mask.iter()
                .map(|lane| format!("i32 {lane}"))
                .collect::<Vec<_>>()
                .join(", "),
        );
        case(
            t,
            t.times(length),
            format!("%r = shufflevector {t} %a, {t} %b, <{length} x i32> <{list}>"),
        )
    };
    let mut cases: Vec<Case> = masks.into_iter().map(shuffle).collect();
    let prelude = format!(
        "%w = load i16, ptr %in\n%i = urem i16 %w, {count}\n%e = extractelement {t} %b, i32 0"
    );
    for index in [
        "0".to_owned(),
        (count / 2).to_string(),
        (count - 1).to_string(),
        "%i".to_owned(),
    ] {
        cases.push(case(
            t,
            element,
            format!("{prelude}\n%r = extractelement {t} %a, i16 {index}"),
        ));
        cases.push(case(
            t,
            t,
            format!("{prelude}\n%r = insertelement {t} %a, {element} %e, i16 {index}"),
        ));
    }
    let whole = int(t.total_bits());
    let others = [
        whole,
        int(8).times(whole.bits / 8),
        int(1).times(whole.bits),
        int(32).times(whole.bits / 32),
    ];
    for other in others
        .into_iter()
        .filter(|other| other.total_bits() == whole.bits && other.lanes <= 64 && t.float.is_none())
    {
        cases.push(case(t, other, format!("%r = bitcast {t} %a to {other}")));
        cases.push(case(other, t, format!("%r = bitcast {other} %a to {t}")));
    }
    match t.float {
        None => cases.extend(
            words("add mul and or xor smin smax umin umax")
                .map(|name| call(t, element, &format!("vector.reduce.{name}"), "%a")),
        ),
        Some(_) => cases.push(case(
            t,
            element,
            format!(
                "{prelude}\n%r = call {element} @llvm.vector.reduce.fadd({element} %e, {t} %a)"
            ),
        )),
    }
    cases
}
