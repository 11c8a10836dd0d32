//! Constrained floating-point operations. Each is the ordinary one, but its operands and its result
//! pass through registers of their own. So it is neither folded nor shared, and it runs in its place
//! even if nothing uses it.

use rcc_ir::{
    BinaryOp, CastOp, Error, FloatPredicate, Intrinsic, Result, Type, Value, WideInt, constrained,
};

use super::Builder;
use crate::dag::{Kind, Node, Nodes};
use crate::target::Target;

#[derive(Clone, Copy)]
enum Operation {
    Plain(Kind),
    /// A comparison for which even a quiet NaN is invalid.
    Signalling(FloatPredicate),
}

impl<T: Target> Builder<'_, T> {
    pub(super) fn build_constrained(&mut self, inst: Value, name: &str) -> Result<Node> {
        let (ty, count) = (self.function.ty(inst), constrained::value_count(name));
        let invalid =
            || Error::unsupported(format_args!("the constrained '{name}' of these types"));
        let operation = self
            .strict_operation(inst, name, count)
            .ok_or_else(invalid)?;
        let mut operands = Nodes::new();
        for index in 0..count {
            operands.push(self.operand(inst, index)?);
        }
        if !ty.is_vector() {
            return self.compute_strictly(operation, ty, &operands);
        }
        // The spare lanes of a register could raise exceptions of their own.
        let mut lanes = Nodes::new();
        for lane in 0..ty.lanes() {
            let of_lane = |&operand: &Node| match self.dag.ty(operand).is_vector() {
                true => self.dag.lane(operand, lane),
                false => operand,
            };
            let scalars: Nodes = operands.iter().map(of_lane).collect();
            lanes.push(self.compute_strictly(operation, ty.scalar(), &scalars)?);
        }
        Ok(self.dag.node(Kind::BuildVector, ty, &lanes))
    }

    /// `None` if there is no such operation for the types of `inst`.
    fn strict_operation(&self, inst: Value, name: &str, count: usize) -> Option<Operation> {
        let (function, to) = (self.function, self.function.ty(inst));
        let types: Vec<Type> = function
            .operands(inst)
            .map(|value| function.ty(value))
            .collect();
        let (types, word) = (types.get(..count)?, name.as_bytes());
        let from = types[0];
        let is_uniform = types.iter().all(|&ty| ty == from) && from.has_floats();
        (to.is_primitive() && from.is_primitive() && to.lanes() == from.lanes()).then_some(())?;
        let (kind, is_valid) = match name {
            "fcmp" | "fcmps" => {
                let number = function.as_unsigned(function.operands(inst).nth(count)?)?;
                let predicate = *FloatPredicate::ALL.get(number as usize)?;
                let operation = match name {
                    "fcmp" => Operation::Plain(Kind::FCmp(predicate)),
                    _ => Operation::Signalling(predicate),
                };
                return (is_uniform && to.scalar() == Type::I1).then_some(operation);
            }
            _ if let Some(op) = BinaryOp::from_keyword(word) => {
                (Kind::Binary(op), op.is_float() && is_uniform && to == from)
            }
            _ if let Some(op) = CastOp::from_keyword(word) => {
                let is_valid = match op {
                    CastOp::FpToSi | CastOp::FpToUi => is_uniform && to.has_ints(),
                    CastOp::SiToFp | CastOp::UiToFp => from.has_ints() && to.has_floats(),
                    CastOp::FpExt => is_uniform && to.has_floats() && to.bits() > from.bits(),
                    CastOp::FpTrunc => is_uniform && to.has_floats() && to.bits() < from.bits(),
                    _ => return self.strict_intrinsic(word, to, types),
                };
                (Kind::Cast(op), is_valid)
            }
            _ => return self.strict_intrinsic(word, to, types),
        };
        is_valid.then_some(Operation::Plain(kind))
    }

    fn strict_intrinsic(&self, name: &[u8], to: Type, types: &[Type]) -> Option<Operation> {
        let intrinsic = Intrinsic::from_name(name).filter(|_| types[0].has_floats())?;
        intrinsic.overloads(&self.module.types, to, types)?;
        Some(Operation::Plain(Kind::Intrinsic(intrinsic)))
    }

    fn compute_strictly(&mut self, operation: Operation, ty: Type, given: &[Node]) -> Result<Node> {
        let mut operands = Nodes::new();
        for &operand in given {
            operands.push(self.pinned(operand)?);
        }
        let result = match operation {
            Operation::Plain(Kind::Cast(CastOp::FpToUi))
                if ty == Type::I64 && ty == self.dag.pointer =>
            {
                self.convert_unsigned(operands[0])
            }
            Operation::Plain(kind) => self.dag.node(kind, ty, &operands),
            Operation::Signalling(predicate) => {
                // Converting a NaN to an integer is invalid too.
                let is_nan = self.dag.fcmp(FloatPredicate::Uno, operands[0], operands[1]);
                let bits = self.dag.resize(is_nan, Type::I32, true);
                let nan_or_zero = self.dag.bitcast(bits, Type::F32);
                let converted = self.dag.cast(CastOp::FpToSi, nan_or_zero, Type::I32);
                self.pinned(converted)?;
                self.dag.fcmp(predicate, operands[0], operands[1])
            }
        };
        self.pinned(result)
    }

    /// The usual expansion converts twice, and the result that it drops may raise an exception.
    fn convert_unsigned(&mut self, value: Node) -> Node {
        let (dag, top) = (&mut self.dag, WideInt::signed_min(64));
        let (limit, none) = (
            dag.power_of_two(dag.ty(value), 63),
            dag.int(dag.ty(value), 0),
        );
        let is_large = dag.fcmp(FloatPredicate::Oge, value, limit);
        let offset = dag.select(is_large, limit, none);
        let reduced = dag.binary(BinaryOp::FSub, value, offset);
        let small = dag.cast(CastOp::FpToSi, reduced, Type::I64);
        let large = dag.binary_wide(BinaryOp::Xor, small, top);
        dag.select(is_large, large, small)
    }
}
