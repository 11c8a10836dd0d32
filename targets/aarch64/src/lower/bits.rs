//! Logic, shifts, extensions and bit fields.

use rcc_codegen::dag::{Kind, Node, field_of};
use rcc_codegen::machine::Role;
use rcc_ir::{BinaryOp, CastOp, Intrinsic, Type, low_mask, sign_extend};
use regalloc2::VReg;

use super::Lower;
use super::operands::{Number, Read, number};
use crate::encode::logical_immediate;
use crate::inst::{Shape, Shift};
use crate::table::Op::{self, *};

/// A mask that an instruction can hold, and whose low `bits` bits are those of `mask`.
pub(super) fn holdable_mask(mask: u64, bits: u32) -> Option<u64> {
    let width = bits.max(32);
    let repeated = mask.wrapping_mul(low_mask(width) / low_mask(bits));
    let choices = [
        mask,
        sign_extend(mask, bits) as u64 & low_mask(width),
        repeated,
    ];
    choices
        .into_iter()
        .find(|&choice| logical_immediate(choice, width).is_some())
}

impl Lower<'_, '_> {
    pub(super) fn resize(&mut self, node: Node) -> VReg {
        let (value, ty) = (self.dag.operand(node, 0), self.dag.ty(node));
        let (bits, shape) = (self.dag.ty(value).bits(), Shape::of(ty));
        match self.dag.kind(node) {
            Kind::Cast(CastOp::Trunc) if ty == Type::I1 => self.keep_low_bits(value, 1),
            Kind::Cast(CastOp::ZExt) if bits == 1 && shape == Shape::W => self.register(value),
            Kind::Cast(CastOp::ZExt) => {
                self.keep_low_bits(value, if bits == 1 { 32 } else { bits })
            }
            Kind::Cast(CastOp::SExt) => self.extend_sign(node, value, shape),
            _ => self.register(value),
        }
    }

    /// The instruction is dropped later if the other bits turn out to be clear.
    pub(super) fn keep_low_bits(&mut self, value: Node, bits: u32) -> VReg {
        let source = self.input(value);
        let role = Role::Extend(bits as u8);
        let result = match bits {
            32 => self.define_with(role, Mov, Shape::W, &[source]),
            _ => self.define_with(
                role,
                And_imm,
                Shape::general(bits),
                &[source, Number(low_mask(bits) as i64)],
            ),
        };
        self.machine.limit_width(result, bits);
        result
    }

    fn extend_sign(&mut self, node: Node, value: Node, shape: Shape) -> VReg {
        let bits = self.dag.ty(value).bits();
        if let Some(flag) = self.extended_test(node, CastOp::SExt) {
            let condition = self.test(flag);
            return self.define(Csetm, shape, &[Number(condition as i64)]);
        }
        match (self.shifted(value), self.dag.kind(value)) {
            _ if self.can_fold_load(value) => self.load_signed(value, shape),
            (Some((whole, Shift::Asr, amount)), _) => {
                self.field(Sbfx, shape, whole, amount, bits - amount)
            }
            (_, Kind::ExtractLane(lane)) if self.folds(value) => {
                let [vector] = self.inputs(value);
                let op = if shape == Shape::X { Smov_x } else { Smov };
                self.define(op, Shape::scalar(bits), &[vector, number(lane)])
            }
            _ => self.field(Sbfx, shape, value, 0, bits),
        }
    }

    fn field(&mut self, op: Op, shape: Shape, value: Node, lowest: u32, width: u32) -> VReg {
        let args = [self.input(value), number(lowest), number(width)];
        let result = self.define(op, shape, &args);
        match op {
            Ubfx => self.machine.limit_width(result, width),
            Ubfiz => self.machine.limit_width(result, lowest + width),
            _ => {}
        }
        result
    }

    /// `x`, if the node is `!x` and its user can do that.
    pub(super) fn complement(&self, node: Node) -> Option<Node> {
        let (value, mask) = self.dag.with_constant(node, BinaryOp::Xor)?;
        (mask == low_mask(self.dag.ty(node).bits()) && self.folds(node)).then_some(value)
    }

    pub(super) fn logic(&mut self, node: Node, op: BinaryOp, shape: Shape) -> VReg {
        let ((left, right), bits) = (self.dag.pair(node), self.dag.ty(node).bits());
        let [plain, inverting, immediate] = match op {
            BinaryOp::And => [And, Bic, And_imm],
            BinaryOp::Or => [Orr, Orn, Orr_imm],
            _ => [Eor, Eon, Eor_imm],
        };
        let mask = self.dag.as_int(right);
        let special = match (op, mask) {
            (BinaryOp::And, Some(mask)) => self.masked_field(left, mask, shape),
            (BinaryOp::Or, None) => self
                .insertion(left, right, shape)
                .or_else(|| self.insertion(right, left, shape)),
            (BinaryOp::Xor, Some(mask)) if mask == low_mask(bits) && bits > 1 => {
                let value = self.shifted_input(left);
                Some(self.define(Mvn, shape, &value))
            }
            _ => None,
        };
        if let Some(result) = special {
            return result;
        }
        if let Some(mask) = mask.and_then(|mask| holdable_mask(mask, bits)) {
            let args = [self.input(left), Number(mask as i64)];
            let result = self.define(immediate, shape, &args);
            if op == BinaryOp::And {
                self.machine.limit_width(result, 64 - mask.leading_zeros());
            }
            return result;
        }
        // Only `and` keeps the bits above a flag clear when it inverts one.
        let inverted = |side: Node| {
            self.complement(side)
                .filter(|_| bits > 1 || op == BinaryOp::And)
        };
        let (op, first, second) = match (inverted(left), inverted(right)) {
            (_, Some(value)) => (inverting, left, value),
            (Some(value), _) => (inverting, right, value),
            _ if self.shifted(left).is_some() && self.shifted(right).is_none() => {
                (plain, right, left)
            }
            _ => (plain, left, right),
        };
        let (first, [second, shift]) = (self.input(first), self.shifted_input(second));
        self.define(op, shape, &[first, second, shift])
    }

    /// `value & mask`, where that takes out a field or puts one among zeros.
    fn masked_field(&mut self, value: Node, mask: u64, shape: Shape) -> Option<VReg> {
        let (lowest, width) = field_of(mask)?;
        let is_truncated = self.dag.kind(value) == Kind::Cast(CastOp::Trunc) && self.folds(value);
        let whole = if is_truncated {
            self.dag.operand(value, 0)
        } else {
            value
        };
        let bits = self.dag.ty(whole).bits();
        Some(match self.shifted(whole) {
            Some((source, Shift::Lsr | Shift::Asr, amount))
                if lowest == 0 && amount + width <= bits =>
            {
                self.field(Ubfx, Shape::general(bits), source, amount, width)
            }
            Some((source, Shift::Lsl, amount)) if amount == lowest => {
                self.field(Ubfiz, shape, source, lowest, width)
            }
            _ if lowest == 0 && width < shape.bits() => self.keep_low_bits(value, width),
            _ => return None,
        })
    }

    /// `kept | new`, where the first has a field cleared and the second is nothing but that field.
    fn insertion(&mut self, kept: Node, new: Node, shape: Shape) -> Option<VReg> {
        let (old, mask) = self
            .dag
            .with_constant(kept, BinaryOp::And)
            .filter(|_| self.has_one_use(kept))?;
        let cleared = !mask & low_mask(self.dag.ty(kept).bits());
        let (lowest, width) =
            field_of(cleared).filter(|_| self.dag.possible_bits(new) & !cleared == 0)?;
        let unmasked = |node: Node, needed: u64| match self.dag.with_constant(node, BinaryOp::And) {
            Some((value, mask)) if mask & needed == needed => value,
            _ => node,
        };
        let placed = unmasked(new, cleared);
        let source = match self.dag.with_constant(placed, BinaryOp::Shl) {
            _ if lowest == 0 => placed,
            Some((source, amount)) if amount == lowest.into() => unmasked(source, low_mask(width)),
            _ => return None,
        };
        let (old, source) = (self.register(old), self.input(source));
        Some(self.update(Bfi, shape, old, &[source, number(lowest), number(width)]))
    }

    /// An instruction reads only as many bits of an amount as it needs.
    fn amount(&self, mut node: Node, shape: Shape) -> Node {
        let needed = u64::from(shape.bits() - 1);
        loop {
            node = match self.dag.kind(node) {
                Kind::Cast(CastOp::ZExt | CastOp::SExt)
                    if self.dag.source_type(node) != Type::I1 =>
                {
                    self.dag.operand(node, 0)
                }
                _ => match self.dag.with_constant(node, BinaryOp::And) {
                    Some((value, mask)) if mask & needed == needed => value,
                    _ => return node,
                },
            };
        }
    }

    pub(super) fn shift(&mut self, node: Node, op: BinaryOp, shape: Shape) -> VReg {
        let (value, amount) = self.dag.pair(node);
        let [variable, immediate] = match op {
            BinaryOp::Shl => [Lsl, Lsl_imm],
            BinaryOp::LShr => [Lsr, Lsr_imm],
            _ => [Asr, Asr_imm],
        };
        let Some(amount) = self.dag.as_int(amount).map(|amount| amount as u32) else {
            let args = [self.input(value), self.input(self.amount(amount, shape))];
            return self.define(variable, shape, &args);
        };
        if let Some(result) = self.shifted_field(op, value, amount, shape) {
            return result;
        }
        let args = [self.input(value), number(amount)];
        let result = self.define(immediate, shape, &args);
        if op == BinaryOp::LShr {
            self.machine.limit_width(result, shape.bits() - amount);
        }
        result
    }

    /// The value whose low bits the node extends, how many, and whether with their sign.
    fn low_field(&self, node: Node) -> Option<(Node, u32, bool)> {
        let masked = || {
            let (value, mask) = self.dag.with_constant(node, BinaryOp::And)?;
            let (_, width) = field_of(mask).filter(|field| field.0 == 0 && self.folds(node))?;
            Some((value, width, false))
        };
        self.extension(node).or_else(masked)
    }

    fn shifted_field(
        &mut self,
        op: BinaryOp,
        value: Node,
        amount: u32,
        shape: Shape,
    ) -> Option<VReg> {
        let bits = shape.bits();
        let (op, source, lowest, width) = match (op, self.low_field(value), self.shifted(value)) {
            (BinaryOp::Shl, Some((source, width, signed)), _) => (
                if signed { Sbfiz } else { Ubfiz },
                source,
                amount,
                width.min(bits - amount),
            ),
            (_, Some((source, width, signed)), _)
                if amount < width && signed == (op == BinaryOp::AShr) =>
            {
                (
                    if signed { Sbfx } else { Ubfx },
                    source,
                    amount,
                    width - amount,
                )
            }
            (BinaryOp::AShr, _, Some((source, Shift::Lsl, up))) if up <= amount => {
                (Sbfx, source, amount - up, bits - amount)
            }
            (BinaryOp::AShr, _, Some((source, Shift::Lsl, up))) => {
                (Sbfiz, source, up - amount, bits - up)
            }
            _ => return None,
        };
        Some(self.field(op, shape, source, lowest, width))
    }

    pub(super) fn bit_intrinsic(&mut self, node: Node, intrinsic: Intrinsic, shape: Shape) -> VReg {
        let [value] = self.inputs(node);
        match intrinsic {
            Intrinsic::Ctlz => self.define(Clz, shape, &[value]),
            Intrinsic::BitReverse => self.define(Rbit, shape, &[value]),
            Intrinsic::Cttz => {
                let reversed = self.define(Rbit, shape, &[value]);
                self.define(Clz, shape, &[Read(reversed)])
            }
            Intrinsic::Bswap => {
                let op = [Rev16, Rev_w, Rev_x][self.dag.ty(node).bits() as usize / 32];
                self.define(op, shape, &[value])
            }
            Intrinsic::Fshl | Intrinsic::Fshr => {
                self.funnel_shift(node, intrinsic == Intrinsic::Fshl, shape)
            }
            _ => self.unselectable(node),
        }
    }

    /// By a constant, or else a rotation.
    fn funnel_shift(&mut self, node: Node, leftwards: bool, shape: Shape) -> VReg {
        let (amount, bits) = (self.dag.operand(node, 2), u64::from(shape.bits()));
        let Some(amount) = self.dag.as_int(amount).map(|amount| amount % bits) else {
            let amount = self.amount(amount, shape);
            let ([value], mut amount) = (self.inputs(node), self.input(amount));
            if leftwards {
                amount = Read(self.define(Neg, shape, &[amount]));
            }
            return self.define(Ror, shape, &[value, amount]);
        };
        if amount == 0 {
            let kept = self.dag.operand(node, usize::from(!leftwards));
            return self.register(kept);
        }
        let [high, low] = self.inputs(node);
        self.define(
            Extr,
            shape,
            &[
                high,
                low,
                Number(if leftwards { bits - amount } else { amount } as i64),
            ],
        )
    }
}
