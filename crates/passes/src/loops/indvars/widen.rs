//! Gives a narrow induction that is extended to index memory a wide twin, and moves its users there.

use rcc_analysis::{ScalarEvolution, Scev};
use rcc_ir::*;
use rustc_hash::FxHashMap;

use crate::loops::SimpleLoop;

/// How many operations may lie between an induction and its extension or comparison.
const MAX_STEPS: u32 = 4;
/// The most that the invariant part of a rewritten extension may cost before the loop.
const MAX_COST: u32 = 6;
/// More inductions than this would not stay in registers anyway.
const MAX_INDUCTIONS: usize = 16;

/// An instruction, and the number of its operand that is computed from an induction.
type Use = (Value, usize);

pub(super) fn widen_inductions(evolution: &mut ScalarEvolution, loops: &[SimpleLoop]) {
    let wide = evolution.module.layout().index_type(Type::PTR);
    let uses: Vec<_> = loops
        .iter()
        .map(|it| find_uses(evolution, it, wide))
        .collect();
    // Widening an outer loop hides wrap flags, so all expressions are found first.
    for &(user, _) in uses.iter().flatten().flat_map(|(_, uses)| uses) {
        evolution.of(user);
    }
    // Outer loops go first, since inner ones may start from their wide inductions.
    for (it, uses) in loops.iter().zip(uses).rev() {
        for (phi, uses) in uses {
            widen(evolution, it, phi, wide, &uses);
        }
    }
}

/// The header's narrow phis that are extended, each with its extensions and comparisons.
fn find_uses(evolution: &ScalarEvolution, it: &SimpleLoop, wide: Type) -> Vec<(Value, Vec<Use>)> {
    let function = &*evolution.function;
    let is_narrow =
        |&phi: &Value| function.ty(phi).is_int() && function.ty(phi).bits() <= wide.bits() / 2;
    let phis = function.phis(it.header).filter(is_narrow);
    if phis.clone().next().is_none() {
        return Vec::new();
    }
    let mut uses: FxHashMap<Value, Vec<Use>> = FxHashMap::default();
    for inst in evolution.loops.insts(function, it.id) {
        let operands = match function.op(inst) {
            Op::Cast(CastOp::SExt | CastOp::ZExt) if function.ty(inst) == wide => 1,
            Op::ICmp(_) => 2,
            _ => 0,
        };
        for (index, operand) in function.operands(inst).take(operands).enumerate() {
            if let Some(phi) = source_phi(function, it, operand, MAX_STEPS) {
                uses.entry(phi).or_default().push((inst, index));
            }
        }
    }
    let is_extended = |uses: &Vec<Use>| uses.iter().any(|&(user, _)| function.ty(user) == wide);
    phis.filter_map(|phi| Some((phi, uses.remove(&phi).filter(is_extended)?)))
        .take(MAX_INDUCTIONS)
        .collect()
}

/// The header's phi that `value` is computed from by arithmetic.
fn source_phi(function: &Function, it: &SimpleLoop, value: Value, steps: u32) -> Option<Value> {
    use BinaryOp::{Add, Mul, Or, Shl, Sub};
    match function.op(value) {
        Op::Phi => (function.block_of(value) == Some(it.header)).then_some(value),
        Op::Binary(Add | Sub | Mul | Shl | Or) if steps > 0 => function
            .operands(value)
            .find_map(|operand| source_phi(function, it, operand, steps - 1)),
        _ => None,
    }
}

/// A wide induction.
struct Twin {
    scev: Scev,
    signed: bool,
    phi: Value,
    next: Value,
    /// The narrow induction's increment, before which the wide one stands.
    narrow_next: Value,
}

fn widen(
    evolution: &mut ScalarEvolution,
    it: &SimpleLoop,
    phi: Value,
    wide: Type,
    users: &[Use],
) -> Option<()> {
    let narrow_next = evolution.function.operand(phi, it.latch_index);
    matches!(evolution.function.op(narrow_next), Op::Binary(_)).then_some(())?;
    let (scev, signed) = users.iter().find_map(|&(user, _)| {
        let Op::Cast(op) = evolution.function.op(user) else {
            return None;
        };
        [op == CastOp::SExt, op != CastOp::SExt]
            .into_iter()
            .find_map(|signed| {
                let (scev, own) = (
                    evolution.extended(it.header, phi, wide.bits(), signed)?,
                    evolution.of(user)?,
                );
                let is_cheap = evolution.expansion_cost(scev)? <= MAX_COST;
                (is_cheap && relation(evolution, own, scev).is_some()).then_some((scev, signed))
            })
    })?;
    let (wide_phi, next) = evolution.add_induction(evolution.as_affine(scev, it.id)?, None);
    evolution.function.insert_before(next, narrow_next);
    // It stays far from the ends of the wide type for as long as the narrow one is not poison.
    evolution.function.set_flags(next, Flags::NSW);
    let twin = Twin {
        scev,
        signed,
        phi: wide_phi,
        next,
        narrow_next,
    };
    for &(user, index) in users {
        match evolution.function.op(user) {
            Op::Cast(_) => move_extension(evolution, it, &twin, user),
            Op::ICmp(predicate) => move_comparison(evolution, it, &twin, user, index, predicate),
            _ => None,
        };
    }
    let narrow = evolution.function.ty(phi);
    let function = &mut *evolution.function;
    let low_next = Builder::before(function, narrow_next).cast(CastOp::Trunc, next, narrow);
    function.replace(narrow_next, low_next);
    let low = Builder::before(function, function.insertion_point(it.header)).cast(
        CastOp::Trunc,
        wide_phi,
        narrow,
    );
    function.set_flags(low, if signed { Flags::NSW } else { Flags::NUW });
    function.replace(phi, low);
    Some(())
}

/// `scev` as the wide induction times a factor, plus a rest. Both are cheap invariants.
fn relation(evolution: &mut ScalarEvolution, scev: Scev, induction: Scev) -> Option<(Scev, Scev)> {
    let own = evolution.as_recurrence(induction)?;
    let (factor, rest) = match evolution.in_terms_of(scev, induction) {
        Some((factor, rest)) => (
            evolution.constant(evolution.bits(scev), factor as u64),
            rest,
        ),
        None if evolution.as_unsigned(own.step) == Some(1) => {
            let it = evolution.as_affine(scev, own.within)?;
            let skipped = evolution.multiply(own.start, it.step);
            (it.step, evolution.subtract(it.start, skipped))
        }
        None => return None,
    };
    (evolution.expansion_cost(factor)? + evolution.expansion_cost(rest)? <= MAX_COST)
        .then_some((factor, rest))
}

/// Builds `factor * twin + rest` for `user`, in place of an extension of its operand number `index`.
fn build(
    evolution: &mut ScalarEvolution,
    it: &SimpleLoop,
    twin: &Twin,
    (user, index): Use,
    (factor, rest): (Scev, Scev),
) -> Value {
    let (step, constant) = (
        evolution.as_recurrence(twin.scev).map(|own| own.step),
        evolution.as_signed(factor),
    );
    if constant == Some(1)
        && Some(rest) == step
        && evolution.function.operand(user, index) == twin.narrow_next
    {
        return twin.next;
    }
    // A small multiple of a narrow value stays far from the ends of the wide type.
    let is_small = constant.is_some_and(|constant| constant.unsigned_abs() < 1 << 15);
    let flags = if is_small { Flags::NSW } else { Flags::empty() };
    let (end, mut value) = (evolution.function.terminator(it.preheader), twin.phi);
    for (op, operand, neutral) in [(BinaryOp::Mul, factor, 1), (BinaryOp::Add, rest, 0)] {
        if evolution.as_unsigned(operand) != Some(neutral) {
            let (operands, ty) = (
                [value, evolution.expand(operand, end)],
                evolution.function.ty(value),
            );
            value = Builder::before(evolution.function, user).flagged(
                Op::Binary(op),
                ty,
                &operands,
                flags,
            );
        }
    }
    value
}

fn move_extension(
    evolution: &mut ScalarEvolution,
    it: &SimpleLoop,
    twin: &Twin,
    user: Value,
) -> Option<()> {
    let own = evolution.of(user)?;
    let relation = relation(evolution, own, twin.scev)?;
    let value = build(evolution, it, twin, (user, 0), relation);
    evolution.function.replace(user, value);
    Some(())
}

/// Extends both sides of a comparison with an invariant.
fn move_comparison(
    evolution: &mut ScalarEvolution,
    it: &SimpleLoop,
    twin: &Twin,
    user: Value,
    index: usize,
    predicate: IntPredicate,
) -> Option<()> {
    let function = &*evolution.function;
    let [own, other] = [index, 1 - index].map(|index| function.operand(user, index));
    let (block, wide) = (function.block_of(user)?, function.ty(twin.phi));
    (!evolution.loops.defines(function, it.id, other)).then_some(())?;
    // Extending with the sign keeps the unsigned order too.
    let kinds = [twin.signed, !twin.signed].into_iter();
    let (signed, relation) = kinds
        .filter(|&signed| signed || !predicate.is_signed())
        .find_map(|signed| {
            let extended = evolution.extended(block, own, wide.bits(), signed)?;
            let (factor, rest) = relation(evolution, extended, twin.scev)?;
            evolution
                .as_unsigned(rest)
                .map(|_| (signed, (factor, rest)))
        })?;
    let value = build(evolution, it, twin, (user, index), relation);
    let function = &mut *evolution.function;
    let limit = match (function.as_signed(other), function.as_unsigned(other)) {
        (Some(number), _) if signed => function.int(wide, number),
        (_, Some(number)) => function.int(wide, number as i64),
        _ => {
            Builder::before(function, function.terminator(it.preheader)).resize(other, wide, signed)
        }
    };
    function.set_operand(user, index, value);
    function.set_operand(user, 1 - index, limit);
    Some(())
}
