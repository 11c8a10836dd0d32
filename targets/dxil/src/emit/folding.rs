//! Finds the operations that need no instruction.

use rcc_ir::BinaryOp::*;
use rcc_ir::*;
use smallvec::SmallVec;

use super::Emitter;

impl Emitter<'_> {
    /// A value that is there already, or a constant, that equals this operation.
    pub fn fold(&self, op: Op, ty: Type, operands: &[Value]) -> Option<Value> {
        if let Op::Intrinsic(Intrinsic::Target(_), _) = op {
            return None;
        }
        let constants: Option<SmallVec<[Constant; 3]>> =
            (operands.iter().map(|&x| self.function().as_constant(x))).collect();
        let constant = constants
            .filter(|constants| !constants.is_empty())
            .and_then(|constants| fold::operation(self.module, op, ty, &constants))
            .filter(|constant| !matches!(constant.kind, ConstantKind::Expression(_)));
        let folded = match constant {
            Some(constant) => self.constant(constant),
            None => self.identity(op, ty, operands)?,
        };
        Some(self.defined(folded))
    }

    fn identity(&self, op: Op, ty: Type, operands: &[Value]) -> Option<Value> {
        match (op, operands) {
            (Op::Binary(op), &[left, right]) => self
                .neutral(op, left, right)
                .or_else(|| op.is_commutative().then(|| self.neutral(op, right, left))?),
            (Op::Select, &[_, first, second]) if first == second => Some(first),
            (Op::Select, &[condition, first, second]) => Some(if self.as_signed(condition)? != 0 {
                first
            } else {
                second
            }),
            (Op::Cast(_), &[value]) if self.ty(value) == ty => Some(value),
            (Op::Cast(outer), &[value]) => {
                let undoes = matches!(
                    (self.op(value), outer),
                    (Op::Cast(CastOp::Bitcast), CastOp::Bitcast)
                        | (Op::Cast(CastOp::ZExt | CastOp::SExt), CastOp::Trunc)
                );
                let source = undoes.then(|| self.operands(value)[0])?;
                (self.ty(source) == ty).then_some(source)
            }
            (Op::ExtractValue(_) | Op::ExtractElement, _) => self.inserted(op, ty, operands),
            _ => None,
        }
    }

    fn neutral(&self, op: BinaryOp, value: Value, other: Value) -> Option<Value> {
        match (op, self.as_signed(other)?) {
            (Add | Sub | Or | Xor | Shl | LShr | AShr, 0) | (And, -1) | (Mul, 1) => Some(value),
            (Mul | And | UDiv | SDiv | URem | SRem, 0) => Some(other),
            _ => None,
        }
    }

    /// What an extraction finds in a chain of insertions.
    fn inserted(&self, extraction: Op, ty: Type, operands: &[Value]) -> Option<Value> {
        let position = |op: Op, index: Option<&Value>| match op {
            Op::ExtractValue(position) | Op::InsertValue(position) => Some(position.into()),
            _ => self.as_signed(*index?),
        };
        let (wanted, mut whole) = (position(extraction, operands.get(1))?, operands[0]);
        while let op @ (Op::InsertValue(_) | Op::InsertElement) = self.op(whole) {
            let parts = self.operands(whole);
            if position(op, parts.get(2))? == wanted {
                return Some(parts[1]);
            }
            whole = parts[0];
        }
        let rest = self.function().as_constant(whole)?;
        let member = rest.member(&self.module.types, wanted as u64);
        Some(self.constant(member.unwrap_or(Constant::undef(ty))))
    }
}
