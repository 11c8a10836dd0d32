//! The scalar instructions of BMI, BMI2, LZCNT, POPCNT and MOVBE.

use rcc_codegen::dag::{Kind, Node};
use rcc_ir::{BinaryOp, Intrinsic};
use regalloc2::VReg;

use super::Lower;
use super::operands::{Arg, byte};
use crate::features::Features;
use crate::opcodes::*;
use crate::registers::Size;

impl Lower<'_, '_> {
    /// The operands of `node`, if it is an `op` that nothing else needs.
    fn sole(&self, node: Node, op: BinaryOp) -> Option<(Node, Node)> {
        (self.dag.kind(node) == Kind::Binary(op) && self.has_one_use(node))
            .then(|| self.dag.pair(node))
    }

    /// `x`, if `node` is `x op -1` and nothing else needs it.
    fn with_minus_one(&self, node: Node, op: BinaryOp) -> Option<Node> {
        let (value, constant) = self.sole(node, op)?;
        (self.dag.as_signed(constant) == Some(-1)).then_some(value)
    }

    /// `n`, if `node` is the mask of the low `n` bits.
    fn low_bit_count(&self, node: Node) -> Option<Node> {
        [(BinaryOp::Add, 1), (BinaryOp::Xor, -1)]
            .into_iter()
            .find_map(|(op, shifted)| {
                let (constant, count) = self.sole(self.with_minus_one(node, op)?, BinaryOp::Shl)?;
                (self.dag.as_signed(constant) == Some(shifted)).then_some(count)
            })
    }

    /// One instruction for `value op other` and the operation that makes `other`.
    pub(super) fn bit_manipulation(
        &mut self,
        op: BinaryOp,
        size: Size,
        value: Node,
        other: Node,
    ) -> Option<VReg> {
        let is_decrement = self.with_minus_one(other, BinaryOp::Add) == Some(value);
        let is_negation = self
            .sole(other, BinaryOp::Sub)
            .is_some_and(|(zero, negated)| negated == value && self.dag.as_int(zero) == Some(0));
        let codes = match op {
            BinaryOp::Xor if is_decrement => BLSMSK,
            BinaryOp::And if is_decrement => BLSR,
            BinaryOp::And if is_negation => BLSI,
            BinaryOp::And
                if self.has(Features::BMI2)
                    && let Some(count) = self.low_bit_count(other) =>
            {
                let args = [self.source(value, size), self.in_register(count, size)];
                return Some(self.define(BZHI[size], size, &args));
            }
            BinaryOp::And if self.dag.as_int(value).is_none() => {
                let inverted = self.with_minus_one(other, BinaryOp::Xor)?;
                let args = [self.in_register(inverted, size), self.source(value, size)];
                return Some(self.define(ANDN[size], size, &args));
            }
            _ => return None,
        };
        let value = self.in_register(value, size);
        Some(self.define(codes[size], size, &[value]))
    }

    /// With BMI2 a count may be in any register, and the value stays.
    pub(super) fn shift_freely(
        &mut self,
        op: BinaryOp,
        size: Size,
        value: Node,
        count: Node,
    ) -> VReg {
        let codes = match op {
            BinaryOp::Shl => SHLX,
            BinaryOp::LShr => SHRX,
            _ => SARX,
        };
        let count = self.unmasked_count(count, size);
        let args = [self.source(value, size), self.in_register(count, size)];
        self.define(codes[size], size, &args)
    }

    pub(super) fn rotate_freely(&mut self, size: Size, value: Node, rightwards: u64) -> VReg {
        let args = [
            self.source(value, size),
            byte((rightwards % u64::from(size.bits())) as u8),
        ];
        self.define(RORX[size], size, &args)
    }

    /// `None` if the processor has no single instruction for it.
    pub(super) fn count_or_swap(&mut self, intrinsic: Intrinsic, value: Node) -> Option<VReg> {
        let size = Size::of(self.dag.ty(value));
        let codes = match intrinsic {
            Intrinsic::Ctpop => POPCNT,
            Intrinsic::Ctlz if self.has(Features::LZCNT) => LZCNT,
            Intrinsic::Cttz if self.has(Features::BMI) => TZCNT,
            Intrinsic::Bswap if self.has(Features::MOVBE) && size > Size::Word => {
                let source = Arg::Memory(self.folded_load(value, size.bits())?);
                return Some(self.define(MOVBE_LOAD[size], size, &[source]));
            }
            _ => return None,
        };
        // Some processors wait for the destination, so it is the input.
        let register = self.register(value);
        let count = self.modify(
            codes[size],
            size,
            register,
            &[super::operands::read(register, size)],
        );
        self.machine.limit_width(count, 7);
        Some(count)
    }
}
