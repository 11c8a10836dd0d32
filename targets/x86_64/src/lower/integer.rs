//! Scalar integer arithmetic, shifts, extensions and bit counting.

use iced_x86::{Code, ConditionCode};
use rcc_codegen::dag::{Kind, Node};
use rcc_codegen::machine::Role;
use rcc_ir::{BinaryOp, CastOp, Intrinsic, Type, low_mask};
use regalloc2::{Operand, PReg, PRegSet, VReg};

use super::Lower;
use super::operands::{Arg, byte, immediate, read};
use crate::features::Features;
use crate::inst::{Address, Base};
use crate::opcodes::*;
use crate::registers::{RAX, RCX, RDX, Size};

pub fn arithmetic_forms(op: BinaryOp) -> Option<&'static Arithmetic> {
    Some(match op {
        BinaryOp::Add => &ADD,
        BinaryOp::Sub => &SUB,
        BinaryOp::And => &AND,
        BinaryOp::Or => &OR,
        BinaryOp::Xor => &XOR,
        _ => return None,
    })
}

pub fn shift_forms(op: BinaryOp) -> &'static Shift {
    match op {
        BinaryOp::Shl => &SHL,
        BinaryOp::LShr => &SHR,
        _ => &SAR,
    }
}

impl Lower<'_, '_> {
    #[inline]
    pub(super) fn integer(&mut self, node: Node) -> VReg {
        let (ty, first) = (self.dag.ty(node), self.dag.operand(node, 0));
        match self.dag.kind(node) {
            Kind::Binary(op) => self.binary(node, op),
            Kind::Cast(CastOp::Trunc) if ty == Type::I1 => {
                let value = self.register(first);
                self.arithmetic(&AND, Size::Dword, value, immediate(1, Size::Dword))
            }
            Kind::Cast(CastOp::Trunc) | Kind::Widen => self.register(first),
            Kind::Cast(CastOp::ZExt) => self.zero_extend(first),
            Kind::Cast(CastOp::SExt) => self.sign_extend(first, Size::at_least_dword(ty)),
            Kind::MulHigh { signed } => self.full_product(node, signed)[1],
            Kind::Intrinsic(intrinsic @ (Intrinsic::Fshl | Intrinsic::Fshr)) => {
                self.funnel_shift(node, intrinsic == Intrinsic::Fshl)
            }
            Kind::Intrinsic(intrinsic) => self
                .count_or_swap(intrinsic, first)
                .unwrap_or_else(|| self.bit_operation(node, intrinsic)),
            _ => self.unselectable(node),
        }
    }

    fn binary(&mut self, node: Node, op: BinaryOp) -> VReg {
        let ty = self.dag.ty(node);
        let size = Size::at_least_dword(ty);
        let (left, right) = self.dag.pair(node);
        let (left, right) = if op.is_commutative() {
            self.commute(left, right)
        } else {
            (left, right)
        };
        if self.has(Features::BMI)
            && Size::of(ty) == size
            && let Some(result) = [(left, right), (right, left)]
                .into_iter()
                .find_map(|(value, other)| self.bit_manipulation(op, size, value, other))
        {
            return result;
        }
        match (op, self.dag.as_int(right)) {
            (_, None) if op.is_shift() && self.has(Features::BMI2) && Size::of(ty) == size => {
                self.shift_freely(op, size, left, right)
            }
            // As an address, the sum needs no copy of an operand. Emission makes it an `add` if it can.
            (BinaryOp::Add, _) if !self.can_fold_load(right) || Size::of(ty) != size => {
                let address = self.sum_address(node);
                self.define(LEA[size], size, &[Arg::Memory(address)])
            }
            (BinaryOp::Mul, _) => self.multiply(size, left, right),
            (BinaryOp::Shl, Some(1)) => {
                let value = self.register(left);
                self.scaled_sum(size, value, 1)
            }
            (BinaryOp::Shl, _) => self.shift(&SHL, size, left, right),
            (BinaryOp::LShr | BinaryOp::AShr, _) => {
                self.shift(shift_forms(op), Size::of(ty), left, right)
            }
            (BinaryOp::And, Some(mask)) if let Some(result) = self.mask(left, mask) => result,
            (BinaryOp::Xor, Some(mask)) if mask == low_mask(ty.bits()) && ty != Type::I1 => {
                let value = self.register(left);
                self.modify(NOT[size], size, value, &[])
            }
            (BinaryOp::Sub, _) if self.dag.as_int(left) == Some(0) => {
                let value = self.register(right);
                self.modify(NEG[size], size, value, &[])
            }
            _ => {
                let forms = arithmetic_forms(op).unwrap_or_else(|| self.unselectable(node));
                let (left, right) = (self.register(left), self.source_or_immediate(right, size));
                self.arithmetic(forms, size, left, right)
            }
        }
    }

    /// `value & mask`, for a mask of up to 32 bits.
    fn mask(&mut self, value: Node, mask: u64) -> Option<VReg> {
        let whole = [Size::Byte, Size::Word, Size::Dword]
            .into_iter()
            .find(|size| mask == low_mask(size.bits()));
        if let Some(size) = whole {
            return Some(self.zero_extend_part(value, size));
        }
        let mask = u32::try_from(mask).ok()?;
        let value = self.register(value);
        let result = self.arithmetic(
            &AND,
            Size::Dword,
            value,
            immediate(mask.into(), Size::Dword),
        );
        self.machine.limit_width(result, 32 - mask.leading_zeros());
        Some(result)
    }

    /// `value + value * scale`.
    fn scaled_sum(&mut self, size: Size, value: VReg, scale: u8) -> VReg {
        let address = Address {
            index: Some(value),
            scale,
            ..Address::new(Base::Register(value), 0)
        };
        self.define(LEA[size], size, &[Arg::Memory(address)])
    }

    fn multiply(&mut self, size: Size, left: Node, right: Node) -> VReg {
        let Some(factor) = self.small_constant(right) else {
            let (left, right) = (self.register(left), self.source(right, size));
            return self.modify(IMUL[size], size, left, &[right]);
        };
        let shift = factor.trailing_zeros() % 64;
        if let odd @ (3 | 5 | 9) = factor >> shift {
            let value = self.register(left);
            let product = self.scaled_sum(size, value, odd as u8 - 1);
            return if shift == 0 {
                product
            } else {
                self.modify(SHL.by_immediate[size], size, product, &[byte(shift)])
            };
        }
        let source = self.source(left, size);
        self.define(
            IMUL_IMMEDIATE[size],
            size,
            &[source, immediate(factor, size)],
        )
    }

    /// The processor masks the count of a shift, so the program need not.
    pub(super) fn unmasked_count(&self, mut count: Node, size: Size) -> Node {
        let mask = u64::from(size.bits().max(32) - 1);
        if matches!(self.dag.kind(count), Kind::Cast(CastOp::ZExt))
            && self.dag.ty(self.dag.operand(count, 0)) != Type::I1
        {
            count = self.dag.operand(count, 0);
        }
        if self.dag.kind(count) == Kind::Binary(BinaryOp::And)
            && self
                .dag
                .as_int(self.dag.operand(count, 1))
                .is_some_and(|kept| kept & mask == mask)
        {
            count = self.dag.operand(count, 0);
        }
        count
    }

    /// The opcode and the count of a shift.
    fn shift_count(&mut self, forms: &Shift, size: Size, count: Node) -> (Code, Arg) {
        if let Some(count) = self.dag.as_int(count) {
            return (
                forms.by_immediate[size],
                byte((count % u64::from(size.bits())) as u8),
            );
        }
        let count = self.unmasked_count(count, size);
        (
            forms.by_cl[size],
            Arg::Operand(
                Operand::reg_fixed_use(self.register(count), RCX),
                Size::Byte,
            ),
        )
    }

    fn shift(&mut self, forms: &Shift, size: Size, value: Node, count: Node) -> VReg {
        let (value, (code, count)) = (self.register(value), self.shift_count(forms, size, count));
        self.modify(code, size, value, &[count])
    }

    fn funnel_shift(&mut self, node: Node, leftwards: bool) -> VReg {
        let (size, (high, low), count) = (
            Size::of(self.dag.ty(node)),
            self.dag.pair(node),
            self.dag.operand(node, 2),
        );
        if high == low
            && size >= Size::Dword
            && self.has(Features::BMI2)
            && let Some(count) = self.dag.as_int(count)
        {
            return self.rotate_freely(
                size,
                high,
                if leftwards {
                    count.wrapping_neg()
                } else {
                    count
                },
            );
        }
        if high == low {
            return self.shift(if leftwards { &ROL } else { &ROR }, size, high, count);
        }
        let (forms, kept, incoming) = if leftwards {
            (&SHLD, high, low)
        } else {
            (&SHRD, low, high)
        };
        let (code, count) = self.shift_count(forms, size, count);
        let (kept, incoming) = (self.register(kept), self.in_register(incoming, size));
        self.modify(code, size, kept, &[incoming, count])
    }

    /// The low `size` of `source`, zero-extended to 64 bits.
    #[inline]
    pub(super) fn zero_extend_from(&mut self, size: Size, source: Arg) -> VReg {
        let written = size.max(Size::Dword);
        let result = self.fresh(written);
        let role = if matches!(source, Arg::Operand(..)) {
            Role::Extend(size.bits() as u8)
        } else {
            Role::Plain
        };
        self.op_as(
            role,
            ZERO_EXTEND[size],
            &[Arg::Operand(Operand::reg_def(result), written), source],
            PRegSet::empty(),
        );
        self.machine.limit_width(result, size.bits());
        result
    }

    fn zero_extend_part(&mut self, value: Node, size: Size) -> VReg {
        let source = self.source(value, size);
        self.zero_extend_from(size, source)
    }

    pub(super) fn zero_extend(&mut self, value: Node) -> VReg {
        if self.sets_flags(value) && self.has_one_use(value) {
            return self.flag_value(value, true);
        }
        self.zero_extend_part(value, Size::of(self.dag.ty(value)))
    }

    pub(super) fn sign_extend(&mut self, value: Node, to: Size) -> VReg {
        if self.dag.ty(value) == Type::I1 {
            let bit = self.zero_extend(value);
            return self.modify(NEG[to], to, bit, &[]);
        }
        let from = Size::of(self.dag.ty(value));
        let source = self.source(value, from);
        self.define(
            if to == Size::Qword {
                SIGN_EXTEND_TO_QWORD
            } else {
                SIGN_EXTEND_TO_DWORD
            }[from],
            to,
            &[source],
        )
    }

    fn bit_operation(&mut self, node: Node, intrinsic: Intrinsic) -> VReg {
        let size = Size::of(self.dag.ty(node));
        let value = self.first_operand(node);
        let bits = u64::from(size.bits());
        match intrinsic {
            Intrinsic::Bswap if size == Size::Word => {
                self.modify(ROL.by_immediate[size], size, value, &[byte(8)])
            }
            Intrinsic::Bswap => self.modify(BSWAP[size], size, value, &[]),
            Intrinsic::Abs => {
                let negated = self.modify(NEG[size], size, value, &[]);
                self.modify(
                    move_if(ConditionCode::s, size),
                    size,
                    negated,
                    &[read(value, size)],
                )
            }
            // Older processors run `tzcnt` as `bsf`, which agrees with it on all but zero.
            Intrinsic::Cttz if self.dag.as_int(self.dag.operand(node, 1)) == Some(1) => {
                self.modify(TZCNT[size], size, value, &[read(value, size)])
            }
            Intrinsic::Cttz => self.scan(node, BSF[size], value, bits),
            Intrinsic::Ctlz => {
                let highest = self.scan(node, BSR[size], value, 2 * bits - 1);
                self.arithmetic(
                    &XOR,
                    Size::Dword,
                    highest,
                    immediate(bits as i64 - 1, Size::Dword),
                )
            }
            _ => self.unselectable(node),
        }
    }

    /// A bit scan that gives `if_zero` for zero, unless the node says that zero is poison. The
    /// result is tied to the input, since the scan waits for its destination in any case.
    fn scan(&mut self, node: Node, code: Code, value: VReg, if_zero: u64) -> VReg {
        let size = Size::of(self.dag.ty(node));
        let position = self.modify(code, size, value, &[read(value, size)]);
        if self.dag.as_int(self.dag.operand(node, 1)) == Some(1) {
            return position;
        }
        let fallback = self.integer_constant(if_zero);
        self.modify(
            move_if(ConditionCode::e, size),
            size,
            position,
            &[read(fallback, size)],
        )
    }

    pub(super) fn fixed_input(&mut self, node: Node, register: PReg) -> Arg {
        Arg::Hidden(Operand::reg_fixed_use(self.register(node), register))
    }

    /// Emits an instruction that leaves its results in rax and rdx.
    fn with_double_result(&mut self, code: Code, size: Size, inputs: &[Arg]) -> [VReg; 2] {
        let results = [RAX, RDX].map(|register| Operand::reg_fixed_def(self.fresh(size), register));
        self.op(code, &[inputs, &results.map(Arg::Hidden)].concat());
        results.map(|result| {
            self.machine.limit_width(result.vreg(), size.bits());
            result.vreg()
        })
    }

    /// The low and high half of the product of the node's operands. It sets the overflow flag.
    pub(super) fn full_product(&mut self, node: Node, signed: bool) -> [VReg; 2] {
        let (left, right) = self.dag.pair(node);
        let ((left, right), size) = (self.commute(left, right), Size::of(self.dag.ty(left)));
        let inputs = [self.source(right, size), self.fixed_input(left, RAX)];
        self.with_double_result(if signed { IMUL_WIDE } else { MUL }[size], size, &inputs)
    }

    pub(super) fn multiply_wide(&mut self, node: Node, signed: bool) {
        let halves = self.full_product(node, signed);
        self.define_results(node, &halves);
    }

    pub(super) fn divide(&mut self, node: Node, signed: bool) {
        let (dividend, divisor) = self.dag.pair(node);
        let size = Size::of(self.dag.ty(dividend));
        let low = self.fixed_input(dividend, RAX);
        let high = if signed {
            let sign = self.fresh(size);
            self.op(
                if size == Size::Qword {
                    Code::Cqo
                } else {
                    Code::Cdq
                },
                &[low, Arg::Hidden(Operand::reg_fixed_def(sign, RDX))],
            );
            sign
        } else {
            self.zero(size)
        };
        let inputs = [
            self.source(divisor, size),
            low,
            Arg::Hidden(Operand::reg_fixed_use(high, RDX)),
        ];
        let results = self.with_double_result(if signed { IDIV } else { DIV }[size], size, &inputs);
        self.define_results(node, &results);
    }

    /// Applies `first` to the lowest limbs of the node's two numbers and `rest` to the others.
    pub(super) fn ripple(
        &mut self,
        node: Node,
        first: &Arithmetic,
        rest: &Arithmetic,
    ) -> Vec<VReg> {
        let operands = self.dag.operands(node);
        let (left, right) = operands.split_at(operands.len() / 2);
        let forms = std::iter::once(first).chain(std::iter::repeat(rest));
        let limbs = left
            .iter()
            .zip(right)
            .zip(forms)
            .map(|((&left, &right), forms)| {
                let (left, right) = (
                    self.register(left),
                    self.source_or_immediate(right, Size::Qword),
                );
                self.arithmetic(forms, Size::Qword, left, right)
            });
        limbs.collect()
    }

    pub(super) fn carry_chain(&mut self, node: Node, op: BinaryOp) {
        let limbs = if op == BinaryOp::Add {
            self.ripple(node, &ADD, &ADC)
        } else {
            self.ripple(node, &SUB, &SBB)
        };
        self.define_results(node, &limbs);
    }
}
