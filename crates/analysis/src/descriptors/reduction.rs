//! Reductions: phis that fold a value of each iteration into one result, and that nothing else in the
//! loop looks at.

use rcc_ir::*;

use super::{Describer, Narrowing, narrowing};
use crate::{Extremum, select_extremum};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ReductionKind {
    /// A sum (differences too), a product or a bitwise operation.
    Binary(BinaryOp),
    /// The least or greatest value, as this intrinsic picks it.
    Extremum(Intrinsic),
    /// The start, unless a condition held in some iteration; then this invariant.
    AnyOf(Value),
    /// This induction's value in the last iteration in which a condition held, or else the start.
    FindLast(Value),
}

#[derive(Clone, Debug)]
pub struct Reduction {
    pub kind: ReductionKind,
    /// The only one of its values that may be used after the loop.
    pub result: Value,
    /// The operations that fold values in, in order.
    pub chain: Vec<Value>,
    /// Every instruction that depends on the phi, in order, but for `store`.
    pub members: Vec<Value>,
    /// A store of the result to an address that does not change.
    pub store: Option<Value>,
    /// For an extremum: the one other variable that looks at it.
    pub finder: Option<Finder>,
    /// Whether a `select` or a phi can pass over some of them.
    pub is_conditional: bool,
    /// Whether floating-point operations must stay in their order.
    pub is_ordered: bool,
    /// The narrower type in which it can all be computed.
    pub narrow: Option<Narrowing>,
}

/// A [`ReductionKind::FindLast`] that notes where an extremum was met.
#[derive(Clone, Copy, Debug)]
pub struct Finder {
    pub phi: Value,
    /// Whether it keeps the first of equal values, rather than the last.
    pub keeps_first: bool,
}

/// What an instruction that depends on the phi does.
enum Role {
    Fold(ReductionKind),
    /// It picks among values of the reduction.
    Merge,
    /// It is a part of another's work.
    Helper,
}

impl Describer<'_, '_> {
    pub(super) fn reduction(&mut self, phi: Value, result: Value) -> Option<Reduction> {
        let (test, finder) = self.finder(phi, result).unzip();
        let mut members = self
            .dependents(phi, |user| Some(user) != test)
            .filter(|members| members.contains(&result))?;
        let keeps_total = |&inst: &Value| {
            matches!(self.function().op(inst), Op::Store(_))
                && matches!(self.function().leading_operands(inst), [address, value] if value == result && self.is_invariant(address))
        };
        let store = members
            .iter()
            .position(keeps_total)
            .map(|index| members.remove(index));
        let is_used_after =
            |value: Value| self.users(value).len() != self.function().use_count(value) as usize;
        if members
            .iter()
            .chain([&phi])
            .any(|&value| value != result && is_used_after(value))
        {
            return None;
        }
        let is_own = |value: Value| value == phi || members.contains(&value);
        let (narrow, casts) = self.final_narrowing(result);
        let (mut kinds, mut chain, mut is_conditional) = (Vec::new(), Vec::new(), false);
        for &inst in members.iter().filter(|inst| !casts.contains(inst)) {
            match self.role(inst, &is_own)? {
                Role::Fold(kind) => {
                    kinds.push(kind);
                    chain.push(inst);
                }
                Role::Merge => is_conditional = true,
                Role::Helper => {}
            }
        }
        let kind = *kinds.first()?;
        let is_strict = |&inst: &Value| !self.function().flags(inst).contains(Flags::REASSOC);
        let is_binary = matches!(kind, ReductionKind::Binary(_));
        let is_ordered =
            is_binary && self.function().ty(phi).has_floats() && chain.iter().any(is_strict);
        (kinds.iter().all(|&other| other == kind) && (is_binary || narrow.is_none())).then_some(
            Reduction {
                kind,
                result,
                chain,
                members,
                store,
                finder,
                is_conditional,
                is_ordered,
                narrow,
            },
        )
    }

    /// Matches `where = x < least ? i : where; least = min(x, least)`, and gives the comparison too.
    fn finder(&mut self, phi: Value, result: Value) -> Option<(Value, Finder)> {
        let function = self.function();
        let (&[first, second], Op::Intrinsic(intrinsic, _)) =
            (self.users(phi), function.op(result))
        else {
            return None;
        };
        let test = if first == result { second } else { first };
        let (Op::ICmp(predicate), &[select]) = (function.op(test), self.users(test)) else {
            return None;
        };
        let (predicate, term) = match function.leading_operands(test) {
            [term, own] if own == phi => (predicate, term),
            [_, term] => (predicate.swapped(), term),
        };
        let is_plain = function.op(select) == Op::Select
            && function.operand(select, 0) == test
            && function.use_count(test) == 1
            && function
                .operands(result)
                .eq(if function.operand(result, 0) == phi {
                    [phi, term]
                } else {
                    [term, phi]
                });
        is_plain.then_some(())?;
        let header = self.evolution.loops.header(self.id);
        let other = function
            .phis(header)
            .find(|&it| function.operand(it, self.latch_index) == select)?;
        let predicate = if function.operand(select, 1) == other {
            predicate.inverse()
        } else {
            predicate
        };
        (Extremum::picking(predicate)?.intrinsic() == intrinsic).then_some(())?;
        let search = self.reduction(other, select)?;
        let finder = Finder {
            phi: other,
            keeps_first: !predicate.accepts(std::cmp::Ordering::Equal),
        };
        (matches!(search.kind, ReductionKind::FindLast(_)) && search.members == [select])
            .then_some((test, finder))
    }

    /// How the result is cut to fewer bits, and the instructions that do it.
    fn final_narrowing(&self, result: Value) -> (Option<Narrowing>, Vec<Value>) {
        let Some((source, narrow)) = narrowing(self.function(), result) else {
            return (None, Vec::new());
        };
        let halfway = Some(self.function().operand(result, 0)).filter(|&inner| inner != source);
        (Some(narrow), halfway.into_iter().chain([result]).collect())
    }

    fn role(&mut self, inst: Value, is_own: &impl Fn(Value) -> bool) -> Option<Role> {
        use BinaryOp::*;
        use Intrinsic::{FMulAdd, MaxNum, Maximum, MinNum, Minimum};
        let function = self.function();
        let own: Vec<bool> = function.operands(inst).map(is_own).collect();
        let kind = match (function.op(inst), own.as_slice()) {
            (
                Op::Binary(op @ (Add | Mul | And | Or | Xor | FAdd | FMul)),
                [true, false] | [false, true],
            ) => ReductionKind::Binary(op),
            (Op::Binary(Sub), [true, false]) => ReductionKind::Binary(Add),
            (Op::Binary(FSub), [true, false])
            | (Op::Intrinsic(FMulAdd, _), [false, false, true]) => ReductionKind::Binary(FAdd),
            (Op::Intrinsic(intrinsic, _), [true, false] | [false, true])
                if matches!(intrinsic, MinNum | MaxNum | Minimum | Maximum)
                    || Extremum::of_intrinsic(intrinsic).is_some() =>
            {
                ReductionKind::Extremum(intrinsic)
            }
            (Op::ICmp(_) | Op::FCmp(_), _) => {
                let is_extremum = matches!(*self.users(inst), [user] if selected_extremum(function, user).is_some());
                return is_extremum.then_some(Role::Helper);
            }
            (Op::Select, [true, true, false] | [true, false, true]) => {
                ReductionKind::Extremum(selected_extremum(function, inst)?)
            }
            (Op::Select, [false, true, true]) => return Some(Role::Merge),
            (Op::Select, [false, if_true, _]) => {
                self.replacement(function.operand(inst, 1 + usize::from(*if_true)))?
            }
            (Op::Phi, _) if !self.evolution.loops.is_header(function.block_of(inst)?) => {
                let others: Vec<Value> =
                    function.operands(inst).filter(|&it| !is_own(it)).collect();
                let Some(&first) = others.first() else {
                    return Some(Role::Merge);
                };
                others.iter().all(|&other| other == first).then_some(())?;
                self.replacement(first)?
            }
            _ => return None,
        };
        Some(Role::Fold(kind))
    }

    /// The reduction that sometimes takes `value` in place of what it had.
    fn replacement(&mut self, value: Value) -> Option<ReductionKind> {
        if self.is_invariant(value) {
            return Some(ReductionKind::AnyOf(value));
        }
        let scev = self.evolution.of(value)?;
        self.evolution
            .as_affine(scev, self.id)
            .map(|_| ReductionKind::FindLast(value))
    }
}

/// The intrinsic that does what a `select` of the two values that it compares does.
fn selected_extremum(function: &Function, select: Value) -> Option<Intrinsic> {
    use FloatPredicate::*;
    (function.op(select) == Op::Select).then_some(())?;
    let [condition, first, second] = function.leading_operands(select);
    let Op::FCmp(predicate) = function.op(condition) else {
        return select_extremum(function, select).map(Extremum::intrinsic);
    };
    // Only these flags make the order of the comparisons irrelevant.
    function
        .flags(select)
        .contains(Flags::NNAN | Flags::NSZ)
        .then_some(())?;
    let predicate = match function.leading_operands(condition) {
        compared if compared == [first, second] => predicate,
        compared if compared == [second, first] => predicate.swapped(),
        _ => return None,
    };
    match predicate {
        Olt | Ole | Ult | Ule => Some(Intrinsic::MinNum),
        Ogt | Oge | Ugt | Uge => Some(Intrinsic::MaxNum),
        _ => None,
    }
}
