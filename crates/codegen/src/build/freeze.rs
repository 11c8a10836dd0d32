//! The nodes for `freeze`.
//!
//! A mask in wide lanes needs more than a register that keeps its value: an undefined lane may be
//! neither zero nor all ones. Only the IR shows whether one from another block can have such a lane.

use rcc_ir::{BinaryOp, CastOp, Op, Result, Type, Value};

use super::Builder;
use crate::dag::{Kind, Node};
use crate::legalise::Form;
use crate::target::Target;

/// How many of the values that a mask is made from are searched for undefined lanes.
const MOST_SOURCES: usize = 32;

impl<T: Target> Builder<'_, T> {
    pub(super) fn build_freeze(&mut self, inst: Value) -> Result<Node> {
        let (ty, operand) = (self.function.ty(inst), self.function.operand(inst, 0));
        let node = self.node(operand)?;
        // A scalar node has one value already, but a vector may have undefined lanes.
        let is_defined = !matches!(self.dag.kind(node), Kind::Undef | Kind::ExtractLane(_));
        if ty.is_primitive() && !ty.is_vector() && is_defined {
            return Ok(node);
        }
        let leaves = self.leaves_of(node);
        self.leafwise(ty, |this, index, leaf, _| match this.wide_lanes(leaf) {
            Some(wide) if !(ty.is_vector() && this.has_whole_lanes(operand)) => {
                let lanes = this.dag.resize(leaves[index], wide, true);
                let frozen = this.dag.node(Kind::Freeze, wide, &[lanes]);
                this.dag.cast(CastOp::Trunc, frozen, leaf)
            }
            _ => this.dag.node(Kind::Freeze, leaf, &[leaves[index]]),
        })
    }

    /// The type that holds a `ty`, if that is a mask in wide lanes.
    fn wide_lanes(&self, ty: Type) -> Option<Type> {
        match ty.is_vector().then(|| self.dag.form(ty))? {
            Form::Mask(wide) => Some(wide),
            _ => None,
        }
    }

    /// Whether each wide lane of `mask` is sure to be zero or all ones, even if it is poison.
    fn has_whole_lanes(&self, mask: Value) -> bool {
        let function = self.function;
        let (mut sources, mut next) = (vec![mask], 0);
        while let Some(&source) = sources.get(next) {
            next += 1;
            let conditions = match function.op(source) {
                Op::Phi | Op::Binary(BinaryOp::And | BinaryOp::Or | BinaryOp::Xor) => 0,
                Op::Select => usize::from(function.ty(function.operand(source, 0)) == Type::I1),
                Op::ICmp(_) if function.ty(function.operand(source, 0)).scalar() == Type::I1 => 0,
                Op::ICmp(_) | Op::FCmp(_) | Op::Cast(_) | Op::Load(_) | Op::Freeze => continue,
                Op::Undef | Op::Poison | Op::Argument(_) => return false,
                _ if function.block_of(source).is_none() => continue,
                _ => return false,
            };
            for operand in function.operands(source).skip(conditions) {
                if sources.len() == MOST_SOURCES {
                    return false;
                }
                if !sources.contains(&operand) {
                    sources.push(operand);
                }
            }
        }
        true
    }
}
