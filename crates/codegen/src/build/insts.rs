//! The nodes for instructions that only compute.

use rcc_ir::{BinaryOp, CastOp, Error, Flags, IntPredicate, Intrinsic, Op, Result, Type, Value};
use smallvec::SmallVec;

use super::Builder;
use crate::dag::{Kind, Node, Nodes};
use crate::target::{Action, Target};

impl<T: Target> Builder<'_, T> {
    pub(super) fn build_inst(&mut self, inst: Value) -> Result<()> {
        let (op, ty) = (self.function.op(inst), self.function.ty(inst));
        let node = match op {
            Op::Phi | Op::LandingPad { .. } => return Ok(()),
            Op::Alloca { element, align } => return self.build_alloca(inst, element, align),
            Op::Load(access) => self.build_load(inst, access)?,
            Op::Store(access) => return self.build_store(inst, access),
            Op::AtomicRmw(..) | Op::CmpXchg { .. } => self.build_atomic(inst)?,
            Op::Fence(ordering, scope) => self.dag.node(Kind::Fence(ordering, scope), ty, &[]),
            Op::VaArg => self.build_va_arg(inst)?,
            Op::Call(..) => self.make_call(inst, false)?.0,
            Op::Intrinsic(intrinsic, aligns) => self.build_intrinsic(inst, intrinsic, aligns)?,
            Op::Binary(op) => self.build_binary(inst, op)?,
            Op::ICmp(predicate)
                if self.dag.optimise
                    && let Some(test) = self.test_divisibility(inst, predicate) =>
            {
                test
            }
            Op::Freeze => self.build_freeze(inst)?,
            Op::Address { scale: 0, offset } => {
                let base = self.operand(inst, 0)?;
                self.dag.offset(base, offset as u64)
            }
            _ => {
                let mut operands = SmallVec::<[(Node, Type); 3]>::new();
                for operand in self.function.operands(inst) {
                    operands.push((self.node(operand)?, self.function.ty(operand)));
                }
                self.compute(op, ty, &operands)?
            }
        };
        self.define(inst, node);
        Ok(())
    }

    fn build_binary(&mut self, inst: Value, op: BinaryOp) -> Result<Node> {
        let (left, right) = (self.operand(inst, 0)?, self.operand(inst, 1)?);
        let flags = self.function.flags(inst);
        if op.is_division()
            && flags.contains(Flags::EXACT)
            && let Some(quotient) = self.dag.divide_exactly(op, left, right)
        {
            return Ok(quotient);
        }
        if flags.contains(Flags::CONTRACT)
            && let Some(fused) = self.fuse_product(inst, op, [left, right])
        {
            return Ok(fused);
        }
        // An addition can be part of an address.
        let is_sum = op == BinaryOp::Or
            && flags.contains(Flags::DISJOINT)
            && self.dag.as_int(right).is_some();
        Ok(self
            .dag
            .binary(if is_sum { BinaryOp::Add } else { op }, left, right))
    }

    /// A comparison with zero of a remainder that nothing else needs.
    fn test_divisibility(&mut self, inst: Value, predicate: IntPredicate) -> Option<Node> {
        let function = self.function;
        let [remainder, zero] = function.leading_operands(inst);
        let Op::Binary(op @ (BinaryOp::URem | BinaryOp::SRem)) = function.op(remainder) else {
            return None;
        };
        let is_test = predicate.is_equality()
            && function.as_unsigned(zero) == Some(0)
            && function.use_count(remainder) == 1
            && function.block_of(remainder) == function.block_of(inst);
        is_test.then_some(())?;
        let [value, divisor] = [0, 1].map(|index| self.operand(remainder, index).ok());
        let is_multiple = self.dag.is_multiple(op, value?, divisor?)?;
        Some(match predicate {
            IntPredicate::Eq => is_multiple,
            _ => self.dag.not(is_multiple),
        })
    }

    /// A sum or difference together with a product that only it uses, if both allow that.
    fn fuse_product(&mut self, inst: Value, op: BinaryOp, terms: [Node; 2]) -> Option<Node> {
        let (function, ty) = (self.function, self.dag.ty(terms[0]));
        let is_fusible = |&side: &usize| {
            let product = function.operand(inst, side);
            // An `arithmetic.fence` has its operand's node, so the IR is asked too.
            self.dag.kind(terms[side]) == Kind::Binary(BinaryOp::FMul)
                && function.op(product) == Op::Binary(BinaryOp::FMul)
                && function.use_count(product) == 1
                && function.flags(product).contains(Flags::CONTRACT)
        };
        let side = (0..2)
            .find(is_fusible)
            .filter(|_| matches!(op, BinaryOp::FAdd | BinaryOp::FSub) && self.dag.optimise)?;
        let (left, right) = self.dag.pair(terms[side]);
        let mut operands = [left, right, terms[1 - side]];
        if op == BinaryOp::FSub {
            let negated = &mut operands[2 * (1 - side)];
            *negated = self.dag.node(Kind::FNeg, ty, &[*negated]);
        }
        let (kind, register) = (
            Kind::Intrinsic(Intrinsic::FMulAdd),
            self.dag.register_types(ty).0,
        );
        let sample = self.dag.undef(register);
        let is_fused =
            register.has_floats() && self.dag.action(kind, register, &[sample; 3]) == Action::Legal;
        is_fused.then(|| self.dag.node(kind, ty, &operands))
    }

    /// A pure operation of an instruction or constant expression, on nodes with their IR types.
    pub(super) fn compute(&mut self, op: Op, ty: Type, operands: &[(Node, Type)]) -> Result<Node> {
        let lowered = self.lower_type(ty);
        let at = |index: usize| operands[index].0;
        Ok(match op {
            Op::Binary(op) => self.dag.binary(op, at(0), at(1)),
            Op::FNeg => self.dag.node(Kind::FNeg, ty, &[at(0)]),
            Op::ICmp(predicate) => self.dag.icmp(predicate, at(0), at(1)),
            Op::FCmp(predicate) => self.dag.fcmp(predicate, at(0), at(1)),
            Op::Cast(CastOp::PtrToInt | CastOp::IntToPtr) => self.dag.resize(at(0), lowered, false),
            Op::Cast(CastOp::AddrSpaceCast) if self.dag.ty(at(0)) == lowered => at(0),
            Op::Cast(CastOp::AddrSpaceCast) => {
                return Err(Error::unsupported(
                    "a cast between pointers of different sizes",
                ));
            }
            Op::Cast(op) => self.dag.cast(op, at(0), lowered),
            Op::Address { scale, offset } => {
                let mut address = at(0);
                if let Some(&(index, _)) = operands.get(1) {
                    let index = self.dag.resize(index, lowered, true);
                    let scaled = self.dag.binary_int(BinaryOp::Mul, index, scale);
                    address = self.dag.binary(BinaryOp::Add, address, scaled);
                }
                self.dag.offset(address, offset as u64)
            }
            Op::Select => {
                let arms = [1, 2].map(|index| self.leaves_of(at(index)));
                self.leafwise(ty, |this, leaf, _, _| {
                    this.dag.select(at(0), arms[0][leaf], arms[1][leaf])
                })?
            }
            Op::ExtractElement => self.extract_element(at(0), at(1)),
            Op::InsertElement => self.insert_element(at(0), at(1), at(2)),
            Op::Shuffle(mask) => {
                self.dag
                    .shuffle(at(0), at(1), self.function.mask(mask).iter().copied())
            }
            Op::ExtractValue(index) => {
                let range = self.member_leaves(operands[0].1, index)?;
                let leaves = Nodes::from_slice(&self.dag.operands(at(0))[range]);
                self.gather(ty, &leaves)
            }
            Op::InsertValue(index) => {
                let mut leaves = self.leaves_of(at(0));
                leaves[self.member_leaves(ty, index)?].copy_from_slice(&self.leaves_of(at(1)));
                self.gather(ty, &leaves)
            }
            _ => return Err(Error::unsupported(format_args!("'{}' here", op.keyword()))),
        })
    }

    /// Which leaves of an aggregate belong to one of its members.
    fn member_leaves(&self, ty: Type, index: u32) -> Result<std::ops::Range<usize>> {
        let mut range = 0..0;
        for (member, _) in self.module.types.members(ty).take(index as usize + 1) {
            range = range.end..range.end + self.leaves(member)?.len();
        }
        Ok(range)
    }

    /// A constant index. One that is out of range gives poison, so any lane will do.
    fn constant_lane(&self, vector: Node, index: Node) -> Option<u32> {
        Some((self.dag.bits(index)?.word(0) % u64::from(self.dag.ty(vector).lanes())) as u32)
    }

    fn extract_element(&mut self, vector: Node, index: Node) -> Node {
        let ty = self.dag.ty(vector);
        if let Some(lane) = self.constant_lane(vector, index) {
            return self.dag.lane(vector, lane);
        }
        let (size, index) = (
            ty.scalar_bits() / 8,
            self.dag.resize(index, self.dag.pointer, false),
        );
        if !ty.scalar_bits().is_multiple_of(8) || !size.is_power_of_two() {
            let first = self.dag.lane(vector, 0);
            return (1..ty.lanes()).fold(first, |otherwise, lane| {
                let (is_lane, value) = (
                    self.dag.icmp_int(IntPredicate::Eq, index, lane),
                    self.dag.lane(vector, lane),
                );
                self.dag.select(is_lane, value, otherwise)
            });
        }
        let room = ty.lanes().next_power_of_two();
        let (start, memory) = self.dag.temporary((size * room).into());
        self.dag.store(vector, start, memory);
        let within = self.dag.binary_int(BinaryOp::And, index, room - 1);
        let offset = self.dag.binary_int(BinaryOp::Mul, within, size);
        let address = self.dag.binary(BinaryOp::Add, start, offset);
        self.dag
            .load(ty.scalar(), address, memory.at_offset(size.into()))
    }

    fn insert_element(&mut self, vector: Node, value: Node, index: Node) -> Node {
        if let Some(lane) = self.constant_lane(vector, index) {
            return self.dag.with_lane(vector, lane, value);
        }
        let ty = self.dag.ty(vector);
        let number = if ty.lanes() <= 256 && ty.scalar_bits() <= 8 {
            Type::I8
        } else if ty.scalar_bits() <= 16 {
            Type::I16
        } else {
            Type::I32
        };
        let numbers: Nodes = (0..ty.lanes())
            .map(|lane| self.dag.int(number, lane.into()))
            .collect();
        let numbers = self
            .dag
            .node(Kind::BuildVector, ty.with_scalar(number), &numbers);
        let index = self.dag.resize(index, number, false);
        let (indexes, values) = (
            self.dag.splat(ty.with_scalar(number), index),
            self.dag.splat(ty, value),
        );
        let is_lane = self.dag.icmp(IntPredicate::Eq, numbers, indexes);
        self.dag.select(is_lane, values, vector)
    }
}
