//! Integer arithmetic, extensions and integer intrinsics.

use rcc_codegen::dag::{Kind, Node};
use rcc_ir::{BinaryOp, CastOp, Intrinsic, Type};
use regalloc2::VReg;

use super::Lower;
use super::operands::{Given, Opcode, immediate, read};
use crate::encode::is_modified_immediate;
use crate::features::Features;
use crate::inst::Condition;
use crate::mnemonic::Mnemonic::{self, *};

/// An operation that one instruction does, which may be made conditional.
pub(super) struct Simple {
    pub name: Mnemonic,
    pub sources: [Given; 2],
}

/// `add` or `sub`, and the immediate with which it adds `value`.
pub(super) fn addition(value: u32) -> Option<(Mnemonic, u32)> {
    let fits = |value: u32| value < 4096 || is_modified_immediate(value);
    let negated = value.wrapping_neg();
    match (fits(value), fits(negated)) {
        (true, _) if value <= negated => Some((Add, value)),
        (_, true) => Some((Sub, negated)),
        (true, false) => Some((Add, value)),
        (false, false) => None,
    }
}

impl Lower<'_, '_> {
    pub(super) fn integer(&mut self, node: Node) -> VReg {
        match self.dag.kind(node) {
            Kind::Binary(op) => self.special_binary(node, op).unwrap_or_else(|| {
                let simple = self.simple(node, op);
                self.define(simple.name, &simple.sources)
            }),
            Kind::Cast(CastOp::Trunc) if self.dag.ty(node) == Type::I1 => {
                self.keep_low_bits(self.dag.operand(node, 0), 1)
            }
            Kind::Cast(CastOp::Trunc) | Kind::Widen => self.first_operand(node),
            Kind::Cast(CastOp::ZExt) => self.zero_extend(self.dag.operand(node, 0)),
            Kind::Cast(CastOp::SExt) => self.sign_extend(self.dag.operand(node, 0)),
            Kind::MulHigh { signed } => self.multiply_high(node, signed),
            Kind::Intrinsic(intrinsic) => self.integer_intrinsic(node, intrinsic),
            _ => self.unselectable(node),
        }
    }

    /// The instruction that does more than the operation itself, if there is one.
    fn special_binary(&mut self, node: Node, op: BinaryOp) -> Option<VReg> {
        let (left, right) = self.dag.pair(node);
        match op {
            BinaryOp::Add => [(left, right), (right, left)]
                .into_iter()
                .find_map(|(sum, term)| {
                    self.accumulate(sum, term)
                        .or_else(|| self.add_extended(sum, term))
                        .or_else(|| Some(self.accumulate_lanes(node, &[sum], &[term])?[0]))
                }),
            BinaryOp::Sub => self.multiply_subtract(left, right),
            BinaryOp::Mul => Some(self.multiply(left, right)),
            BinaryOp::And => self.mask(left, self.as_word(right)?),
            BinaryOp::Or => {
                [(left, right), (right, left)]
                    .into_iter()
                    .find_map(|(kept, inserted)| {
                        self.pack_halves(kept, inserted)
                            .or_else(|| self.insert_field(kept, inserted))
                    })
            }
            BinaryOp::Xor if self.as_word(right) == Some(u32::MAX) => {
                let source = self.flexible(left);
                Some(self.define(Mvn, &[source]))
            }
            BinaryOp::LShr | BinaryOp::AShr => self.extract_field(node),
            _ => None,
        }
    }

    /// The operands of the plain instruction for anything but a product or quotient.
    pub(super) fn simple(&mut self, node: Node, op: BinaryOp) -> Simple {
        let (left, right) = self.dag.pair(node);
        let (name, left, source) = match op {
            BinaryOp::Add if let Some((name, value)) = self.as_word(right).and_then(addition) => {
                (name, left, immediate(value))
            }
            BinaryOp::Sub if self.is_flexible(left) && !self.is_flexible(right) => {
                (Rsb, right, self.flexible(left))
            }
            BinaryOp::Sub => (Sub, left, self.flexible(right)),
            BinaryOp::And => self.logic([And, Bic], left, right),
            BinaryOp::Or => self.logic([Orr, Orn], left, right),
            BinaryOp::Add | BinaryOp::Xor => {
                let (left, right) = self.ordered(left, right);
                (
                    if op == BinaryOp::Add { Add } else { Eor },
                    left,
                    self.flexible(right),
                )
            }
            BinaryOp::Shl => (Lsl, left, self.shift_amount(right)),
            BinaryOp::LShr => (Lsr, left, self.shift_amount(right)),
            BinaryOp::AShr => (Asr, left, self.shift_amount(right)),
            _ => self.unselectable(node),
        };
        Simple {
            name,
            sources: [self.input(left), source],
        }
    }

    /// A shift by a register looks only at its lowest byte.
    fn shift_amount(&mut self, amount: Node) -> Given {
        match (
            self.as_word(amount),
            self.with_constant(amount, BinaryOp::And),
        ) {
            (Some(amount), _) => immediate(amount),
            (_, Some((wide, 0xff))) => self.input(wide),
            _ => self.input(amount),
        }
    }

    /// `names` are the operation, and the one that inverts its last operand.
    fn logic(&mut self, names: [Mnemonic; 2], left: Node, right: Node) -> (Mnemonic, Node, Given) {
        if let Some(value) = self
            .as_word(right)
            .filter(|&value| !is_modified_immediate(value) && is_modified_immediate(!value))
        {
            return (names[1], left, immediate(!value));
        }
        for (plain, inverted) in [(left, right), (right, left)] {
            // The inverse of an `i1` differs in one bit only, so `bic` serves for it but not `orn`.
            let ones = if self.dag.ty(left) == Type::I1 && names[1] == Bic {
                1
            } else {
                u32::MAX
            };
            if let Some((source, mask)) = self.with_constant(inverted, BinaryOp::Xor)
                && mask == ones
                && self.folds(inverted)
            {
                return (names[1], plain, self.flexible(source));
            }
        }
        let (left, right) = self.ordered(left, right);
        (names[0], left, self.flexible(right))
    }

    pub(super) fn add_word(&mut self, base: VReg, value: u32) -> VReg {
        let (name, source) = match addition(value) {
            _ if value == 0 => return base,
            Some((name, value)) => (name, immediate(value)),
            None => (Add, read(self.word_constant(value))),
        };
        self.define(name, &[read(base), source])
    }

    /// Adds a flag, or a byte or halfword that the addition itself extends.
    fn add_extended(&mut self, sum: Node, term: Node) -> Option<VReg> {
        (self.has_one_use(term) && self.as_word(sum).is_none()).then_some(())?;
        let source = *self.dag.operands(term).first()?;
        let (kind, from) = (self.dag.kind(term), self.dag.ty(source));
        if matches!(kind, Kind::Cast(CastOp::ZExt | CastOp::SExt))
            && from == Type::I1
            && self.is_test(source)
            && self.has_one_use(source)
        {
            let name = if kind == Kind::Cast(CastOp::ZExt) {
                Add
            } else {
                Sub
            };
            let (sum, condition) = (self.register(sum), self.test(source));
            return Some(self.update(
                Opcode::from(name).when(condition),
                sum,
                &[read(sum), immediate(1)],
            ));
        }
        (self.has(Features::DSP) && !self.target.for_size).then_some(())?;
        let name = match (kind, self.with_constant(term, BinaryOp::And)) {
            _ if matches!(self.dag.kind(source), Kind::Load(_)) && from != Type::I32 => {
                return None;
            }
            (Kind::Cast(CastOp::SExt), _) if from == Type::I8 => Sxtab,
            (Kind::Cast(CastOp::SExt), _) if from == Type::I16 => Sxtah,
            (_, Some((_, 0xff))) => Uxtab,
            (_, Some((_, 0xffff))) => Uxtah,
            _ => return None,
        };
        let sources = [self.input(sum), self.input(source)];
        Some(self.define(name, &sources))
    }

    pub(super) fn divide(&mut self, node: Node, signed: bool) {
        let [dividend, divisor] = self.inputs(node);
        let quotient = self.define(if signed { Sdiv } else { Udiv }, &[dividend, divisor]);
        let mut results = vec![quotient];
        if self
            .dag
            .results(node)
            .nth(1)
            .is_some_and(|remainder| self.is_wanted(remainder))
        {
            results.push(self.define(Mls, &[read(quotient), divisor, dividend]));
        }
        self.define_results(node, &results);
    }

    fn integer_intrinsic(&mut self, node: Node, intrinsic: Intrinsic) -> VReg {
        use Intrinsic::*;
        let by_width = |names: [Mnemonic; 3]| names[self.dag.ty(node).bits().ilog2() as usize - 3];
        let name = match intrinsic {
            Ctlz => Clz,
            BitReverse => Rbit,
            Bswap => by_width([Mov, Rev16, Rev]),
            Cttz => {
                let value = self.inputs::<1>(node);
                let reversed = self.define(Rbit, &value);
                return self.define(Clz, &[read(reversed)]);
            }
            Abs => {
                let value = self.first_operand(node);
                self.op(Cmp, &[read(value), immediate(0)]);
                return self.update(
                    Opcode::from(Rsb).when(Condition::Mi),
                    value,
                    &[read(value), immediate(0)],
                );
            }
            Fshl | Fshr => return self.rotate(node, intrinsic == Fshl),
            SMin | SMax | UMin | UMax => return self.extreme(node, intrinsic),
            _ => {
                let name = by_width(match intrinsic {
                    SAddSat => [Qadd8, Qadd16, Qadd],
                    SSubSat => [Qsub8, Qsub16, Qsub],
                    UAddSat => [Uqadd8, Uqadd16, Uqadd16],
                    USubSat => [Uqsub8, Uqsub16, Uqsub16],
                    _ => self.unselectable(node),
                });
                let sources = self.inputs::<2>(node);
                return self.define(name, &sources);
            }
        };
        let value = self.inputs::<1>(node);
        self.define(name, &value)
    }

    fn rotate(&mut self, node: Node, leftwards: bool) -> VReg {
        let (value, amount) = (self.first_operand(node), self.dag.operand(node, 2));
        let amount = match self.as_shift(node) {
            Some((_, _, amount)) => immediate(amount),
            None if self.as_word(amount).is_some() => return value,
            None if leftwards => {
                let amount = self.input(amount);
                read(self.define(Rsb, &[amount, immediate(0)]))
            }
            None => self.input(amount),
        };
        self.define(Ror, &[read(value), amount])
    }
}
