//! Selecting the nodes that stand for one instruction: see [`crate::operation`].

use iced_x86::{Code, ConditionCode, RoundingControl};
use rcc_codegen::dag::{Memory, Node};
use rcc_codegen::machine::Role;
use rcc_ir::{Align, Type};
use regalloc2::{Operand, PRegSet, VReg};
use smallvec::SmallVec;

use super::Lower;
use super::operands::{Arg, Args, byte, immediate, read};
use crate::inst::Prefixes;
use crate::intrinsics::SYSTEM;
use crate::opcodes::*;
use crate::operation::{Operation, Style, Traits};
use crate::registers::{self, RAX, RCX, RDX, Size, XMM};

fn size_of(ty: Type) -> Size {
    if ty.is_int() { Size::of(ty) } else { Size::Xmm }
}

fn prefixes(traits: Traits) -> Option<Arg> {
    use RoundingControl::*;
    let modes = [RoundToNearest, RoundDown, RoundUp, RoundTowardZero];
    let prefixes = Prefixes {
        quiet: traits.contains(Traits::QUIET),
        rounding: traits
            .rounding_mode()
            .map_or(None, |mode| modes[usize::from(mode)]),
        ..Prefixes::default()
    };
    (prefixes != Prefixes::default()).then_some(Arg::Prefixes(prefixes))
}

impl Lower<'_, '_> {
    pub(super) fn operation(&mut self, node: Node, operation: Operation) -> Option<VReg> {
        let Operation {
            code,
            style,
            detail,
        } = operation;
        let operands = self.dag.operands(node);
        let results: SmallVec<[VReg; 3]> = match style {
            Style::Fresh | Style::Merge => return Some(self.computation(node, operation)),
            Style::Strings => return Some(self.compare_strings(operands, code, detail)),
            Style::Test => return Some(self.test(operands, code, detail)),
            Style::WithXmm0 => {
                let args = [
                    self.in_register(operands[1], Size::Xmm),
                    self.fixed_input(operands[2], registers::xmm(0)),
                ];
                let first = self.register(operands[0]);
                return Some(self.modify(code, Size::Xmm, first, &args));
            }
            Style::Store => {
                let args = [
                    self.plain_memory(operands[0]),
                    self.in_register(operands[1], Size::Xmm),
                    Arg::Mask(self.mask_register(operands[2])),
                ];
                self.op(code, &args);
                return None;
            }
            Style::Carry => self.with_carry(operands, code).into_iter().collect(),
            Style::Random => self.random(node, code).into_iter().collect(),
            Style::System => self.system(node, code, SYSTEM[usize::from(detail)].registers),
        };
        if self.dag.ty(node) != Type::TOKEN {
            return results.first().copied();
        }
        self.define_results(node, &results);
        None
    }

    fn plain_memory(&mut self, address: Node) -> Arg {
        Arg::Memory(self.memory_address(address, Memory::plain(Align::ONE)))
    }

    fn constant_byte(&self, node: Node) -> Arg {
        byte(self.dag.as_int(node).unwrap_or(0) as u8)
    }

    fn computation(&mut self, node: Node, operation: Operation) -> VReg {
        let (code, traits, ty) = (operation.code, operation.traits(), self.dag.ty(node));
        let mut inputs = self.dag.operands(node);
        let masking = traits
            .contains(Traits::MASKED)
            .then(|| inputs.split_off(inputs.len() - 2..))
            .flatten();
        let constant = traits
            .contains(Traits::IMMEDIATE)
            .then(|| inputs.split_off_last())
            .flatten();
        let is_tied = operation.style == Style::Merge && masking.is_none();
        let tied = is_tied.then(|| inputs.split_off_first()).flatten();
        let mut args = Args::new();
        for (number, &input) in (1..).zip(inputs) {
            args.push(match size_of(self.dag.ty(input)) {
                size if number < inputs.len() || !traits.contains(Traits::FOLDS) => {
                    self.in_register(input, size)
                }
                Size::Xmm => self.float_source(input),
                size => self.source(input, size),
            });
        }
        args.extend(constant.map(|&constant| self.constant_byte(constant)));
        args.extend(prefixes(traits));
        match (masking, tied) {
            (Some(masking), _) => {
                let mask = self.mask_register(masking[1]);
                self.masked(code, &args, mask, masking[0])
            }
            (_, Some(&first)) => {
                let first = self.register(first);
                self.modify(code, size_of(ty), first, &args)
            }
            _ if traits.contains(Traits::GIVES_MASK) => {
                let mask = self.define(code, Size::Mask, &args);
                if ty.is_int() {
                    self.bits_of_mask(mask, ty.bits())
                } else {
                    mask
                }
            }
            _ => self.define(code, size_of(ty), &args),
        }
    }

    /// 1 if the condition with this number holds after `emit`, else 0.
    fn condition_after(&mut self, number: u8, emit: impl FnOnce(&mut Self)) -> VReg {
        let condition = ConditionCode::try_from(usize::from(number)).unwrap_or(ConditionCode::e);
        let cleared = self.zero(Size::Dword);
        emit(self);
        self.modify(set_if(condition), Size::Byte, cleared, &[])
    }

    fn test(&mut self, operands: &[Node], code: Code, condition: u8) -> VReg {
        let args = [0, 1].map(|index| self.in_register(operands[index], Size::Xmm));
        self.condition_after(condition, |lower| lower.op(code, &args))
    }

    fn compare_strings(&mut self, operands: &[Node], code: Code, detail: u8) -> VReg {
        let (left, right, lengths) = match *operands {
            [left, left_length, right, right_length, _] => {
                (left, right, &[(left_length, RAX), (right_length, RDX)][..])
            }
            _ => (operands[0], operands[1], &[][..]),
        };
        let mut args: Args = [left, right]
            .into_iter()
            .map(|side| self.in_register(side, Size::Xmm))
            .collect();
        args.push(self.constant_byte(operands[operands.len() - 1]));
        args.extend(
            lengths
                .iter()
                .map(|&(length, register)| self.fixed_input(length, register)),
        );
        let (result, register) = match detail {
            1 => (self.fresh(Size::Xmm), registers::xmm(0)),
            _ => (self.fresh(Size::Dword), RCX),
        };
        args.push(Arg::Hidden(Operand::reg_fixed_def(result, register)));
        if let Some(condition) = detail.checked_sub(2) {
            return self.condition_after(condition, |lower| lower.op(code, &args));
        }
        self.op(code, &args);
        result
    }

    /// Adding all ones carries from any number but zero.
    fn with_carry(&mut self, operands: &[Node], code: Code) -> [VReg; 2] {
        let size = Size::of(self.dag.ty(operands[1]));
        let (carry, left, right) = (
            self.register(operands[0]),
            self.register(operands[1]),
            self.source(operands[2], size),
        );
        self.arithmetic(&ADD, Size::Byte, carry, immediate(-1, Size::Byte));
        let result = self.modify(code, size, left, &[right]);
        [
            self.define(set_if(ConditionCode::b), Size::Byte, &[]),
            result,
        ]
    }

    fn random(&mut self, node: Node, code: Code) -> [VReg; 2] {
        let size = self
            .dag
            .results(node)
            .next()
            .map_or(Size::Qword, |number| Size::of(self.dag.ty(number)));
        let number = self.fresh(size);
        let emit =
            |lower: &mut Self| lower.op(code, &[Arg::Operand(Operand::reg_def(number), size)]);
        [number, self.condition_after(ConditionCode::b as u8, emit)]
    }

    /// See [`System::registers`](crate::intrinsics::System::registers).
    fn system(&mut self, node: Node, code: Code, letters: &str) -> SmallVec<[VReg; 3]> {
        let named = |letter: char| [RAX, RCX, RDX]["acd".find(letter).unwrap_or(0)];
        let (inputs, outputs) = letters.split_once('>').unwrap_or((letters, ""));
        let (mut args, mut results, mut clobbers) =
            (Args::new(), SmallVec::new(), PRegSet::empty());
        for (letter, &input) in inputs.chars().zip(self.dag.operands(node)) {
            args.push(match letter {
                'm' => self.plain_memory(input),
                'g' => read(self.register(input), Size::of(self.dag.ty(input))),
                _ => self.fixed_input(input, named(letter)),
            });
        }
        for letter in outputs.chars() {
            let result = self.fresh(Size::Qword);
            match letter {
                'X' => clobbers = XMM,
                'g' => args.push(Arg::Operand(
                    Operand::reg_def(result),
                    Size::of(self.dag.ty(node)),
                )),
                _ => args.push(Arg::Hidden(Operand::reg_fixed_def(result, named(letter)))),
            }
            results.extend(letter.is_ascii_lowercase().then_some(result));
        }
        self.op_as(Role::Plain, code, &args, clobbers);
        results
    }
}
