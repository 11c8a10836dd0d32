//! Seeded random loops that switch off their last lanes with `vctp`. Some may leave that to the
//! processor, and the others must not: they store, sum, move or keep lanes that are off.

use std::process::Command;

use fastrand::Rng;

use crate::{Case, HELIUM, Suite};

const LOOPS: u64 = 400;

/// `A`, `B` and `C` stand for vectors, and `M` for a predicate.
const STATEMENTS: [&str; 28] = [
    "A = vld1q_z(from, t);",
    "A = vld1q_z(from, M);",
    "A = vld1q(from);",
    "vst1q_p(to, A, t);",
    "vst1q_p(to, A, M);",
    "vst1q(to, A);",
    "A = vaddq(B, C);",
    "A = vmulq(A, (lane)3);",
    "A = vaddq_m(A, A, B, M);",
    "A = vsubq_m(A, B, C, t);",
    "A = vpselq(B, C, M);",
    "A = vpselq(B, A, t);",
    "A = vrev64q(B);",
    "A = vrev64q_m(A, B, t);",
    "A = vcaddq_rot90(B, C);",
    "A = (vector)vmovltq((uint16x8_t)B);",
    "A = (vector)vaddq((uint32x4_t)B, (uint32x4_t)C);",
    "A = vsetq_lane((lane)sum, A, 3);",
    "sum += vgetq_lane(A, 3);",
    "sum = vaddvaq(sum, A);",
    "sum = vaddvaq_p(sum, A, M);",
    "sum = vmladavaq(sum, A, B);",
    "sum = vmladavaxq_p(sum, A, B, t);",
    "sum = vmaxvq_p((lane)sum, A, t);",
    "m = vcmpgtq_m(A, B, t);",
    "m = vcmpgtq(A, B);",
    "m = ~m & t;",
    "m = vcmpneq_m(A, B, m);",
];

/// The type of the count, and the text before and after the body.
const SHAPES: [[&str; 3]; 4] = [
    ["int32_t", "do {", "} while (n > 0);"],
    ["int32_t", "while (n > 0) {", "}"],
    ["uint32_t", "do {", "} while (n + STEP > STEP);"],
    [
        "uint32_t",
        "for (uint32_t left = (n + STEP - 1) / STEP; left; left--) {",
        "}",
    ],
];

fn pick<T: Copy>(random: &mut Rng, choices: &[T]) -> T {
    choices[random.usize(..choices.len())]
}

fn statement(random: &mut Rng) -> String {
    let symbols = pick(random, &STATEMENTS).chars();
    let [a, b, c] = [(); 3].map(|()| pick(random, &['a', 'b', 'c']));
    let mask = pick(random, &['t', 'm']);
    let named = symbols.map(|symbol| match symbol {
        'A' => a,
        'B' => b,
        'C' => c,
        'M' => mask,
        other => other,
    });
    named.collect()
}

fn random_loop(seed: u64) -> Case {
    let random = &mut Rng::with_seed(seed);
    let (bits, [count, before, after]) = (pick(random, &[8, 16, 32]), pick(random, &SHAPES));
    let lanes = 128 / bits;
    let statements: Vec<String> = (0..pick(random, &[1, 2, 3, 5]))
        .map(|_| statement(random))
        .collect();
    let kept = pick(
        random,
        &["", "", "results[1] = a;", "results[1] = b, results[2] = c;"],
    );
    let least = if count == "int32_t" { -2 } else { 0 };
    let body = format!(
        "typedef int{bits}_t lane; typedef int{bits}x{lanes}_t vector; enum {{ STEP = {lanes} }};
        vector a = AT(vector, 0), b = AT(vector, 1), c = AT(vector, 2), *results = (vector *)out;
        const lane *from = (const lane *)(in + 256); lane *to = (lane *)middle;
        int32_t sum = 0; {count} n = AT(uint32_t, 3) % 41 + {least};
        {before}
            mve_pred16_t t = vctp{bits}q(n), m = t;
            a = vld1q_z(from, t); {} vst1q_p(to + 64, {}, t);
            from += STEP, to += STEP, n -= STEP;
        {after}
        *(int32_t *)out = sum; {kept}",
        statements.join(" "),
        pick(random, &['a', 'b']),
    );
    Case {
        name: seed.to_string(),
        body,
    }
}

#[test]
fn loops_with_tails_give_llvms_result() {
    let suite = Suite::new(&HELIUM);
    suite.check(&(0..LOOPS).map(random_loop).collect::<Vec<Case>>());
    let code = suite.run(
        Command::new("llvm-objdump-22"),
        "-d --mcpu=cortex-m55 cases.o",
    );
    let predicated = code.matches("letp").count() as u64;
    assert!(
        (LOOPS / 5..LOOPS).contains(&predicated),
        "{predicated} of {LOOPS}"
    );
}
