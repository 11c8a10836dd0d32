//! Setting the flags, and the branches, selects and `setcc` that read them. Flags are never
//! allocated: each consumer emits its own comparison directly before itself.

use iced_x86::{Code, ConditionCode as Cc};
use rcc_codegen::dag::{Kind, Node};
use rcc_codegen::machine::Role;
use rcc_ir::{BinaryOp, CastOp, FloatPredicate, IntPredicate, Type};
use regalloc2::{PRegSet, VReg};

use super::Lower;
use super::operands::{Arg, byte, immediate, read};
use crate::inst::{Condition, Inst};
use crate::opcodes::*;
use crate::registers::Size;

fn integer_condition(predicate: IntPredicate) -> Cc {
    [
        Cc::e,
        Cc::ne,
        Cc::b,
        Cc::be,
        Cc::a,
        Cc::ae,
        Cc::l,
        Cc::le,
        Cc::g,
        Cc::ge,
    ][predicate as usize]
}

/// The condition after an unordered compare, and whether that takes the operands exchanged.
fn float_condition(predicate: FloatPredicate) -> (Condition, bool) {
    use FloatPredicate::*;
    let code = match predicate {
        Oeq => return (Condition::EqualAndOrdered, false),
        Une => return (Condition::UnequalOrUnordered, false),
        Olt | Ole | Ugt | Uge => return (float_condition(predicate.swapped()).0, true),
        Ogt => Cc::a,
        Oge => Cc::ae,
        Ult => Cc::b,
        Ule => Cc::be,
        One => Cc::ne,
        Ueq => Cc::e,
        Ord => Cc::np,
        Uno | False | True => Cc::p,
    };
    (Condition::Is(code), false)
}

impl Lower<'_, '_> {
    /// Whether the `i1` node is computed in the flags.
    pub(super) fn sets_flags(&self, node: Node) -> bool {
        matches!(
            self.dag.kind(node),
            Kind::ICmp(_) | Kind::FCmp(_) | Kind::Overflow { .. } | Kind::WideLess { .. }
        )
    }

    /// Emits what tests the `i1` node.
    pub(super) fn flags(&mut self, node: Node) -> Condition {
        if self.dag.kind(node) == Kind::Binary(BinaryOp::Xor)
            && self.dag.as_int(self.dag.operand(node, 1)) == Some(1)
        {
            return self.plain_flags(self.dag.operand(node, 0)).inverse();
        }
        self.plain_flags(node)
    }

    fn plain_flags(&mut self, node: Node) -> Condition {
        Condition::Is(match self.dag.kind(node) {
            Kind::ICmp(predicate) => self.compare(predicate, self.dag.pair(node)),
            Kind::FCmp(predicate) => return self.compare_floats(predicate, self.dag.pair(node)),
            Kind::Overflow { op, signed } => self.overflow(node, op, signed),
            Kind::WideLess { signed } => {
                self.ripple(node, &SUB, &SBB);
                if signed { Cc::l } else { Cc::b }
            }
            Kind::Cast(CastOp::Trunc) => self.test_mask(self.dag.operand(node, 0), 1),
            _ => {
                let flag = self.in_register(node, Size::Byte);
                self.op(Code::Test_rm8_r8, &[flag, flag]);
                Cc::ne
            }
        })
    }

    fn compare(&mut self, predicate: IntPredicate, (left, right): (Node, Node)) -> Cc {
        let size = Size::of(self.dag.ty(left));
        let constant = self.small_constant(right);
        if constant == Some(0)
            && predicate.is_equality()
            && let Some(any_set) = self.test_and(left)
        {
            return if predicate == IntPredicate::Ne {
                any_set
            } else if any_set == Cc::ne {
                Cc::e
            } else {
                Cc::ae
            };
        }
        let folds_left = self.can_fold_load(left);
        match (predicate, constant) {
            (IntPredicate::Sgt, Some(-1)) if !folds_left => return self.test_itself(left, Cc::ns),
            (IntPredicate::Slt, Some(0)) if !folds_left => return self.test_itself(left, Cc::s),
            (IntPredicate::Slt, Some(1)) if !folds_left => return self.test_itself(left, Cc::le),
            (_, Some(0)) if !folds_left => {
                return self.test_itself(left, integer_condition(predicate));
            }
            // A 16-bit immediate stalls the decoders.
            (_, Some(value)) if size == Size::Word && i8::try_from(value).is_err() => {
                let (wide, value) = match predicate.is_signed() {
                    true => (self.sign_extend(left, Size::Dword), value),
                    false => (self.zero_extend(left), value & 0xffff),
                };
                self.op(
                    Code::Cmp_rm32_imm32,
                    &[read(wide, Size::Dword), immediate(value, Size::Dword)],
                );
            }
            (_, Some(value)) => {
                let left = self.source(left, size);
                self.op(CMP.immediate[size], &[left, immediate(value, size)]);
            }
            _ if folds_left => {
                let args = [self.source(left, size), self.in_register(right, size)];
                self.op(CMP.to_memory[size], &args);
            }
            _ => {
                let args = [self.in_register(left, size), self.source(right, size)];
                self.op(CMP.from_memory[size], &args);
            }
        }
        integer_condition(predicate)
    }

    fn test_itself(&mut self, value: Node, condition: Cc) -> Cc {
        let size = Size::of(self.dag.ty(value));
        let register = self.in_register(value, size);
        self.op(TEST[size], &[register, register]);
        condition
    }

    /// Tests an `and` that nothing else needs. Gives the condition for "some bit is set".
    fn test_and(&mut self, node: Node) -> Option<Cc> {
        (self.dag.kind(node) == Kind::Binary(BinaryOp::And) && self.has_one_use(node))
            .then_some(())?;
        let (left, right) = self.dag.pair(node);
        if let Some(mask) = self
            .dag
            .as_int(right)
            .filter(|&mask| mask.is_power_of_two() || mask >> 32 == 0)
        {
            return Some(self.test_mask(left, mask));
        }
        for (value, bit) in [(left, right), (right, left)] {
            if self.dag.kind(bit) == Kind::Binary(BinaryOp::Shl)
                && self.dag.as_int(self.dag.operand(bit, 0)) == Some(1)
            {
                return Some(self.test_bit(value, self.dag.operand(bit, 1)));
            }
        }
        let ((left, right), size) = (self.commute(left, right), Size::of(self.dag.ty(node)));
        match self.small_constant(right) {
            Some(mask) => {
                let value = self.source(left, size);
                self.op(TEST_IMMEDIATE[size], &[value, immediate(mask, size)]);
            }
            None => {
                let args = [self.source(right, size), self.in_register(left, size)];
                self.op(TEST[size], &args);
            }
        }
        Some(Cc::ne)
    }

    /// `mask` is one bit, or has at most 32.
    fn test_mask(&mut self, value: Node, mask: u64) -> Cc {
        if mask == 1
            && self.dag.kind(value) == Kind::Binary(BinaryOp::LShr)
            && self.has_one_use(value)
        {
            let (shifted, count) = self.dag.pair(value);
            if self.dag.as_int(count).is_none() {
                return self.test_bit(shifted, count);
            }
        }
        // A mask within one byte of a loaded value needs only that byte.
        let skipped = mask.trailing_zeros() % 64 / 8;
        if let Ok(mask) = u8::try_from(mask >> (8 * skipped))
            && let Some(mut address) = self
                .folded_load(value, 8 * skipped + 8)
                .filter(|address| address.displacement < i32::MAX - 8)
        {
            address.displacement += skipped as i32;
            self.op(Code::Test_rm8_imm8, &[Arg::Memory(address), byte(mask)]);
            return Cc::ne;
        }
        if mask >> 32 != 0 {
            let value = self.in_register(value, Size::Qword);
            self.op(Code::Bt_rm64_imm8, &[value, byte(mask.ilog2())]);
            return Cc::b;
        }
        let size = if mask < 0x100 {
            Size::Byte
        } else {
            Size::Dword
        };
        let value = self.source(value, size);
        self.op(TEST_IMMEDIATE[size], &[value, immediate(mask as i64, size)]);
        Cc::ne
    }

    fn test_bit(&mut self, value: Node, position: Node) -> Cc {
        let size = Size::at_least_dword(self.dag.ty(value));
        let args = [
            self.in_register(value, size),
            self.in_register(position, size),
        ];
        self.op(BT[size], &args);
        Cc::b
    }

    fn overflow(&mut self, node: Node, op: BinaryOp, signed: bool) -> Cc {
        let (left, right) = self.dag.pair(node);
        let size = Size::of(self.dag.ty(left));
        if op == BinaryOp::Mul && !signed {
            self.full_product(node, false);
        } else if op == BinaryOp::Mul {
            let (left, right) = (self.register(left), self.source(right, size));
            self.modify(IMUL[size], size, left, &[right]);
        } else {
            let (left, right) = (self.register(left), self.source_or_immediate(right, size));
            self.arithmetic(
                if op == BinaryOp::Add { &ADD } else { &SUB },
                size,
                left,
                right,
            );
        }
        if signed { Cc::o } else { Cc::b }
    }

    fn compare_floats(&mut self, predicate: FloatPredicate, operands: (Node, Node)) -> Condition {
        let (condition, exchanged) = float_condition(predicate);
        let (left, right) = if exchanged {
            (operands.1, operands.0)
        } else {
            operands
        };
        let code = match self.dag.ty(left) {
            Type::F32 => Code::Ucomiss_xmm_xmmm32,
            Type::F64 => Code::Ucomisd_xmm_xmmm64,
            _ => {
                self.compare_x87(left, right);
                return condition;
            }
        };
        let args = [self.in_register(left, Size::Xmm), self.float_source(right)];
        self.op(code, &args);
        condition
    }

    /// The `i1` node in a register, with zeros above it if it is to be `extended`.
    pub(super) fn flag_value(&mut self, node: Node, extended: bool) -> VReg {
        let cleared = extended.then(|| self.zero(Size::Dword));
        let (first, second) = match self.flags(node) {
            Condition::Is(code) => (code, None),
            Condition::EqualAndOrdered => (Cc::e, Some((Cc::np, &AND))),
            Condition::UnequalOrUnordered => (Cc::ne, Some((Cc::p, &OR))),
        };
        let mut result = match cleared {
            Some(cleared) => self.modify(set_if(first), Size::Byte, cleared, &[]),
            None => self.define(set_if(first), Size::Byte, &[]),
        };
        if let Some((second, joiner)) = second {
            let other = self.define(set_if(second), Size::Byte, &[]);
            result = self.arithmetic(joiner, Size::Byte, result, read(other, Size::Byte));
        }
        if extended {
            self.machine.limit_width(result, 1);
        }
        result
    }

    pub(super) fn select_integer(&mut self, node: Node) -> VReg {
        let size = Size::at_least_dword(self.dag.ty(node));
        let (if_true, if_false) = (self.dag.operand(node, 1), self.dag.operand(node, 2));
        let condition = self.flags(self.dag.operand(node, 0));
        let keeps_true = match condition {
            Condition::Is(_) => self.commute(if_false, if_true).0 == if_true,
            other => other == Condition::EqualAndOrdered,
        };
        let (kept, moved, condition) = if keeps_true {
            (if_true, if_false, condition.inverse())
        } else {
            (if_false, if_true, condition)
        };
        let (kept, moved) = (self.register(kept), self.source(moved, size));
        match condition {
            Condition::Is(code) => self.modify(move_if(code, size), size, kept, &[moved]),
            _ => [Cc::ne, Cc::p].into_iter().fold(kept, |kept, code| {
                self.modify(move_if(code, size), size, kept, &[moved])
            }),
        }
    }

    pub(super) fn branch(&mut self, node: Node) {
        let condition = self.flags(self.dag.operand(node, 0));
        self.emit_as(Role::Branch, Inst::Branch(condition), &[], PRegSet::empty());
    }
}
