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
    /// Whether a `select` or a phi can pass over some of them.
    pub is_conditional: bool,
    /// Whether floating-point operations must stay in their order.
    pub is_ordered: bool,
    /// The narrower type in which it can all be computed.
    pub narrow: Option<Narrowing>,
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
        let members = self
            .dependents(phi, |_| true)
            .filter(|members| members.contains(&result))?;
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
                is_conditional,
                is_ordered,
                narrow,
            },
        )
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
            (Op::Phi, own)
                if !own.contains(&false)
                    && !self.evolution.loops.is_header(function.block_of(inst)?) =>
            {
                return Some(Role::Merge);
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
