//! Turns `llvm.expect` into weights on the edges of the branch or switch that tests it.

use rcc_ir::*;

/// The probability of the expected edge where the program gives none.
const LIKELY: f64 = 2000.0 / 2001.0;

pub fn lower_expect(function: &mut Function) {
    if !function.may_hold(Contents::HINT) {
        return;
    }
    let mut calls = (0..function.value_count())
        .map(Value::new)
        .filter(|&x| is_expect(function, x));
    let Some(first) = calls.next() else {
        return;
    };
    let calls: Vec<Value> = std::iter::once(first).chain(calls).collect();
    for block in function.blocks().collect::<Vec<Block>>() {
        weigh_edges(function, block);
    }
    for call in calls {
        let value = function.operand(call, 0);
        // Only unreachable code can expect itself.
        if value == call {
            function.discard(call);
        } else {
            function.replace(call, value);
        }
    }
}

#[inline]
fn is_expect(function: &Function, value: Value) -> bool {
    matches!(
        function.op(value),
        Op::Intrinsic(Intrinsic::Expect | Intrinsic::ExpectWithProbability, _)
    ) && function.block_of(value).is_some()
}

fn weigh_edges(function: &mut Function, block: Block) -> Option<()> {
    let terminator = function.terminator(block);
    matches!(function.op(terminator), Op::Branch | Op::Switch).then_some(())?;
    let (call, expected) = expected_value(function, function.operand(terminator, 0), 4)?;
    let likely = function.taken_successor(terminator, expected)?;
    let probability = match function.operands(call).nth(2) {
        Some(given) => f64::from_bits(function.as_constant(given)?.as_bits()?.word(0)),
        None => LIKELY,
    };
    let count = function.successors(block).len();
    let weight = |share: f64| (share.clamp(0.0, 1.0) * f64::from(1 << 20)) as u32 + 1;
    let mut weights = vec![weight((1.0 - probability) / (count - 1) as f64); count];
    weights[likely] = weight(probability);
    function.set_weights(block, &weights);
    Some(())
}

/// The call that `value` is computed from, and the constant that `value` is therefore expected to be.
fn expected_value(function: &mut Function, value: Value, depth: u32) -> Option<(Value, Value)> {
    if is_expect(function, value) {
        return Some((value, function.operand(value, 1)));
    }
    let op = function.op(value);
    let is_step = matches!(
        op,
        Op::ICmp(_) | Op::Binary(_) | Op::Cast(CastOp::Trunc | CastOp::ZExt)
    );
    (is_step && depth > 0).then_some(())?;
    let (call, input) = expected_value(function, function.operand(value, 0), depth - 1)?;
    let (bits, input) = (
        function.ty(input).scalar_bits(),
        function.as_unsigned(input)?,
    );
    let right = || function.as_unsigned(function.operand(value, 1));
    let result = match op {
        Op::ICmp(predicate) => fold::small_compare(predicate, bits, input, right()?).into(),
        Op::Binary(op) => fold::small_binary(op, bits, input, right()?)?,
        _ => input,
    };
    Some((call, function.int(function.ty(value), result as i64)))
}
