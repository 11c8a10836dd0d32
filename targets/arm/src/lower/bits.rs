//! Masks, extensions and bit fields.

use rcc_codegen::dag::{Kind, Node, field_of};
use rcc_codegen::machine::Role;
use rcc_ir::{BinaryOp, CastOp, Type, low_mask};
use regalloc2::VReg;

use super::Lower;
use super::operands::{Given, immediate, read, write};
use crate::encode::is_modified_immediate;
use crate::features::Features;
use crate::inst::Shift;
use crate::mnemonic::Mnemonic::*;

const LOW_HALF: u32 = 0xffff;

impl Lower<'_, '_> {
    fn may_be_set(&self, node: Node) -> u32 {
        self.dag.possible_bits(node) as u32
    }

    /// The node whose register holds a narrow one.
    fn untruncated(&self, node: Node) -> Node {
        match self.dag.kind(node) {
            Kind::Cast(CastOp::Trunc) if self.dag.ty(node) != Type::I1 => self.dag.operand(node, 0),
            _ => node,
        }
    }

    /// `value & mask`, where that is better than `and` or `bic`.
    pub(super) fn mask(&mut self, value: Node, mask: u32) -> Option<VReg> {
        if let Some((0, width)) = field_of(mask) {
            return Some(self.keep_low_bits(value, width));
        }
        let is_short = is_modified_immediate(mask) || is_modified_immediate(!mask);
        let (lowest, width) = field_of(!mask).filter(|_| !is_short)?;
        let value = self.register(value);
        Some(self.update(Bfc, value, &[immediate(lowest), immediate(width)]))
    }

    pub(super) fn keep_low_bits(&mut self, value: Node, width: u32) -> VReg {
        if self.dag.kind(value) == Kind::Widen {
            let narrow = self.dag.operand(value, 0);
            if self.dag.ty(narrow).bits() == width
                && let Some(loaded) = self.extending_load(narrow, false)
            {
                return loaded;
            }
        }
        let result = match self.as_shift(value).filter(|_| self.folds(value)) {
            Some((source, Shift::Lsr | Shift::Asr, lowest)) if u32::from(lowest) + width <= 32 => {
                self.field(source, lowest.into(), width, false)
            }
            _ => {
                let (result, source) = (self.fresh(), self.input(value));
                let (role, mask) = (Role::Extend(width as u8), low_mask(width) as u32);
                match width {
                    8 => self.op_as(role, Uxtb, &[write(result), source]),
                    16 => self.op_as(role, Uxth, &[write(result), source]),
                    ..8 => self.op_as(role, And, &[write(result), source, immediate(mask)]),
                    _ => self.op_as(
                        role,
                        Ubfx,
                        &[write(result), source, immediate(0), immediate(width)],
                    ),
                }
                result
            }
        };
        self.machine.limit_width(result, width);
        result
    }

    /// Extracts `width` bits from bit `lowest` on, and extends them.
    fn field(&mut self, source: Node, lowest: u32, width: u32, signed: bool) -> VReg {
        let source = self.input(source);
        match (lowest, width, signed) {
            (0, 8, true) => self.define(Sxtb, &[source]),
            (0, 16, true) => self.define(Sxth, &[source]),
            _ if lowest + width == 32 => {
                self.define(if signed { Asr } else { Lsr }, &[source, immediate(lowest)])
            }
            _ => self.define(
                if signed { Sbfx } else { Ubfx },
                &[source, immediate(lowest), immediate(width)],
            ),
        }
    }

    pub(super) fn zero_extend(&mut self, value: Node) -> VReg {
        match self.dag.ty(value).bits() {
            1 => {
                let flag = self.register(value);
                self.machine.limit_width(flag, 1);
                flag
            }
            width => self
                .extending_load(value, false)
                .unwrap_or_else(|| self.keep_low_bits(value, width)),
        }
    }

    pub(super) fn sign_extend(&mut self, value: Node) -> VReg {
        let (width, whole) = (self.dag.ty(value).bits(), self.untruncated(value));
        if width == 1 {
            let flag = self.input(value);
            return self.define(Rsb, &[flag, immediate(0)]);
        }
        if let Some(loaded) = self.extending_load(value, true) {
            return loaded;
        }
        if self.dag.ty(whole) == Type::I32 && self.signed_width(whole) <= width {
            return self.register(whole);
        }
        match self.as_shift(whole).filter(|_| self.folds(whole)) {
            Some((source, Shift::Lsr | Shift::Asr, lowest)) if u32::from(lowest) + width <= 32 => {
                self.field(source, lowest.into(), width, true)
            }
            _ => self.field(whole, 0, width, true),
        }
    }

    /// How many low bits of an `i32` say all of it, read as a signed number.
    pub(super) fn signed_width(&self, node: Node) -> u32 {
        let known = match self.dag.kind(node) {
            Kind::Extended { bits, signed: true } => bits.into(),
            Kind::Cast(CastOp::SExt) => self.dag.ty(self.dag.operand(node, 0)).bits(),
            Kind::Int(value) => 33 - (value as u32 ^ (value as i32 >> 31) as u32).leading_zeros(),
            _ if let Some((_, amount)) = self.with_constant(node, BinaryOp::AShr) => 32 - amount,
            _ if let Some((_, width, true)) = self.as_saturation(node) => width,
            _ => 32,
        };
        known.min(33 - self.may_be_set(node).leading_zeros())
    }

    /// A shift to the right of what was masked, extended or shifted to the left.
    pub(super) fn extract_field(&mut self, node: Node) -> Option<VReg> {
        let (value, shift, amount) = self.as_shift(node)?;
        let (amount, signed) = (u32::from(amount), shift == Shift::Asr);
        self.folds(value).then_some(())?;
        if let Some((source, raised)) = self.with_constant(value, BinaryOp::Shl) {
            let lowest = amount.checked_sub(raised)?;
            return Some(self.field(source, lowest, 32 - amount, signed));
        }
        if let Some((source, mask)) = self.with_constant(value, BinaryOp::And) {
            let (0, width) = field_of(mask >> amount).filter(|_| mask >> 31 == 0)? else {
                return None;
            };
            return Some(self.field(source, amount, width, false));
        }
        (signed && self.dag.kind(value) == Kind::Cast(CastOp::SExt)).then_some(())?;
        let source = self.dag.operand(value, 0);
        let width = self.dag.ty(source).bits();
        (amount < width && !matches!(self.dag.kind(source), Kind::Load(_)))
            .then(|| self.field(source, amount, width - amount, true))
    }

    /// A node whose bits under `mask` are all that `node` can have set, and the same there.
    fn under_mask(&self, node: Node, mask: u32) -> Option<Node> {
        match self.with_constant(node, BinaryOp::And) {
            Some((source, own)) if own == mask => Some(source),
            _ => (self.may_be_set(node) & !mask == 0).then_some(node),
        }
    }

    /// `pkhbt` and `pkhtb`, which take one half from each operand, and can shift the second.
    pub(super) fn pack_halves(&mut self, bottom: Node, top: Node) -> Option<VReg> {
        self.has(Features::DSP).then_some(())?;
        let (low, high) = (
            self.under_mask(bottom, LOW_HALF)?,
            self.under_mask(top, !LOW_HALF)?,
        );
        (low != bottom || high != top).then_some(())?;
        let (name, plain, shifted) = match (self.as_shift(low), self.as_shift(high)) {
            (_, Some((source, Shift::Lsl, amount))) => (
                Pkhbt,
                low,
                Given::Shifted(self.register(source), Shift::Lsl, amount),
            ),
            (Some((source, shift, amount)), _)
                if shift == Shift::Asr || shift == Shift::Lsr && amount <= 16 =>
            {
                (
                    Pkhtb,
                    high,
                    Given::Shifted(self.register(source), Shift::Asr, amount),
                )
            }
            _ => (Pkhbt, low, self.input(high)),
        };
        let plain = self.input(plain);
        Some(self.define(name, &[plain, shifted]))
    }

    /// `bfi`, where `kept` clears a field and `inserted` has bits only there.
    pub(super) fn insert_field(&mut self, kept: Node, inserted: Node) -> Option<VReg> {
        let (old, mask) = self
            .with_constant(kept, BinaryOp::And)
            .filter(|_| self.has_one_use(kept))?;
        let (lowest, width) = field_of(!mask)?;
        let placed = self
            .under_mask(inserted, !mask)
            .filter(|_| self.as_word(inserted).is_none())?;
        let source = match self.with_constant(placed, BinaryOp::Shl) {
            Some((source, amount)) if amount == lowest => self
                .under_mask(source, low_mask(width) as u32)
                .unwrap_or(source),
            _ if lowest == 0 => placed,
            _ => return None,
        };
        let (old, source) = (self.register(old), self.register(source));
        Some(self.update(
            Bfi,
            old,
            &[read(source), immediate(lowest), immediate(width)],
        ))
    }
}
