//! The instructions that reach for a label, and branches through tables. No assembler lengthens
//! them, so text is laid out as machine code is.
//!
//! A table follows its branch. Its entries count instructions from the table's start, in the fewest
//! bytes that reach.

use object::elf::*;
use rcc_codegen::buffer::{BranchForm, Encoding, TypeReference};
use rcc_codegen::flags::Condition;
use smallvec::SmallVec;

use super::{Referent, Writer};
use crate::inst::{Address, Extend, Inst, Offset, Shape, Shift};
use crate::registers::{SCRATCH, VENEER, name};
use crate::table::Op;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Branch {
    Always,
    Call,
    If(Condition),
    /// Taken if the register is zero, or with `unless` if it is not.
    IfZero {
        register: u8,
        shape: Shape,
        unless: bool,
    },
    IfClear {
        register: u8,
        bit: u8,
        unless: bool,
    },
    /// `adr`.
    Address(u8),
    /// `ldr` of what is at the label.
    Literal(u8, Shape),
}

impl Branch {
    /// Only for the conditional ones.
    pub fn inverse(mut self) -> Self {
        match &mut self {
            Branch::If(condition) => *condition = condition.inverse(),
            Branch::IfZero { unless, .. } | Branch::IfClear { unless, .. } => *unless ^= true,
            _ => {}
        }
        self
    }

    /// The buffer's number for it: a tag, a flag, six bits of detail and a register.
    #[inline]
    fn pack(self) -> u16 {
        let (tag, flag, detail, register) = match self {
            Branch::Always => (0, false, 0, 0),
            Branch::Call => (1, false, 0, 0),
            Branch::If(condition) => (2, false, condition as u8, 0),
            Branch::IfZero {
                register,
                shape,
                unless,
            } => (3, unless, shape as u8, register),
            Branch::IfClear {
                register,
                bit,
                unless,
            } => (4, unless, bit, register),
            Branch::Address(register) => (5, false, 0, register),
            Branch::Literal(register, shape) => (6, false, shape as u8, register),
        };
        tag << 12 | u16::from(flag) << 11 | u16::from(detail) << 5 | u16::from(register)
    }

    #[inline]
    fn unpack(kind: u16) -> Self {
        let (unless, detail, register) = (
            kind >> 11 & 1 != 0,
            usize::from(kind >> 5 & 63),
            kind as u8 & 31,
        );
        match kind >> 12 {
            0 => Branch::Always,
            1 => Branch::Call,
            2 => Branch::If(Condition::ALL[detail]),
            3 => Branch::IfZero {
                register,
                shape: Shape::ALL[detail],
                unless,
            },
            4 => Branch::IfClear {
                register,
                bit: detail as u8,
                unless,
            },
            5 => Branch::Address(register),
            _ => Branch::Literal(register, Shape::ALL[detail]),
        }
    }

    #[inline]
    fn word(self, distance: i64) -> u32 {
        let field = |bits: u32, at: u32| ((distance >> 2) as u32 & ((1 << bits) - 1)) << at;
        match self {
            Branch::Always => 0x1400_0000 | field(26, 0),
            Branch::Call => 0x9400_0000 | field(26, 0),
            Branch::If(condition) => 0x5400_0000 | field(19, 5) | condition as u32,
            Branch::IfZero {
                register,
                shape,
                unless,
            } => {
                let options = u32::from(shape == Shape::X) << 31 | u32::from(unless) << 24;
                0x3400_0000 | options | field(19, 5) | u32::from(register)
            }
            Branch::IfClear {
                register,
                bit,
                unless,
            } => {
                let bit = u32::from(bit >> 5) << 31 | u32::from(bit & 31) << 19;
                0x3600_0000 | bit | u32::from(unless) << 24 | field(14, 5) | u32::from(register)
            }
            Branch::Address(register) => {
                0x1000_0000 | (distance as u32 & 3) << 29 | field(19, 5) | u32::from(register)
            }
            Branch::Literal(register, shape) => {
                let size = (shape.size() - 2) << 30 | u32::from(!shape.is_general()) << 26;
                0x1800_0000 | size | field(19, 5) | u32::from(register)
            }
        }
    }

    fn relocation(self) -> RelocationType {
        match self {
            Branch::Always => R_AARCH64_JUMP26,
            Branch::Call => R_AARCH64_CALL26,
            Branch::If(_) | Branch::IfZero { .. } => R_AARCH64_CONDBR19,
            Branch::IfClear { .. } => R_AARCH64_TSTBR14,
            Branch::Address(_) => R_AARCH64_ADR_PREL_LO21,
            Branch::Literal(..) => R_AARCH64_LD_PREL_LO19,
        }
    }

    /// Its line, up to the label.
    fn text(self) -> String {
        let not = |unless: bool| if unless { "n" } else { "" };
        match self {
            Branch::Always => "\tb\t".into(),
            Branch::Call => "\tbl\t".into(),
            Branch::If(condition) => format!("\tb.{}\t", condition.keyword()),
            Branch::IfZero {
                register,
                shape,
                unless,
            } => {
                format!("\tcb{}z\t{}, ", not(unless), name(register, shape))
            }
            Branch::IfClear {
                register,
                bit,
                unless,
            } => {
                let register = name(register, Shape::general(u32::from(bit) + 1));
                format!("\ttb{}z\t{register}, #{bit}, ", not(unless))
            }
            Branch::Address(register) => format!("\tadr\t{}, ", name(register, Shape::X)),
            Branch::Literal(register, shape) => format!("\tldr\t{}, ", name(register, shape)),
        }
    }
}

const fn reach(size: u32, bits: u32) -> BranchForm {
    BranchForm {
        size,
        farthest_back: size as i64 - 4 - (2 << bits),
        farthest_ahead: (2 << bits) - 4,
    }
}

/// The opposite branch, over one that is always taken.
const DETOUR: BranchForm = reach(8, 26);
/// The size of the instructions before a table.
const DISPATCH: u32 = 16;
const ENTRY_LOADS: [Op; 3] = [Op::Ldrsb, Op::Ldrsh, Op::Ldrsw];

/// `R_AARCH64_GOTPCREL32`.
pub const DISTANCE_TO_POINTER: u32 = 315;

pub struct A64;

impl Encoding for A64 {
    const DISTANCE_32: u32 = R_AARCH64_PREL32.0;

    const TYPE_REFERENCE: TypeReference = TypeReference {
        encoding: 0x9b,
        relocation: DISTANCE_TO_POINTER,
        suffix: "-.",
        in_filters: false,
        through_pointer: true,
    };

    const LAYS_OUT_TEXT: bool = true;

    #[inline]
    fn branch_forms(kind: u16) -> &'static [BranchForm] {
        match Branch::unpack(kind) {
            Branch::Always | Branch::Call => const { &[reach(4, 26)] },
            Branch::If(_) | Branch::IfZero { .. } => const { &[reach(4, 19), DETOUR] },
            Branch::IfClear { .. } => const { &[reach(4, 14), DETOUR] },
            Branch::Address(_) | Branch::Literal(..) => const { &[reach(4, 19)] },
        }
    }

    #[inline]
    fn write_branch(out: &mut Vec<u8>, kind: u16, form: usize, distance: i64) {
        let branch = Branch::unpack(kind);
        if form == 0 {
            return out.extend(branch.word(distance).to_le_bytes());
        }
        out.extend(branch.inverse().word(8).to_le_bytes());
        out.extend(Branch::Always.word(distance - 4).to_le_bytes());
    }

    fn write_padding(out: &mut Vec<u8>, count: usize) {
        out.resize(out.len() + count % 4, 0);
        out.extend(Op::Nop.word(Shape::X).to_le_bytes().repeat(count / 4));
    }

    fn table_forms(_: u16, count: u32) -> SmallVec<[BranchForm; 3]> {
        let form = |size: u32| BranchForm {
            size: DISPATCH + (count * size).next_multiple_of(4),
            farthest_back: i64::from(DISPATCH) - (2 << (8 * size)),
            farthest_ahead: i64::from(DISPATCH) + (2 << (8 * size)) - 4,
        };
        [1, 2, 4].map(form).into()
    }

    /// `index` is the number of the register that has it.
    fn write_table(out: &mut Vec<u8>, index: u16, form: usize, distances: &[i64]) -> usize {
        let entry = Address {
            base: SCRATCH,
            offset: Offset::Index(index as u8, Extend::Uxtx, form as u8),
        };
        let rest = [
            Inst::access(ENTRY_LOADS[form], Shape::X, &[VENEER], entry),
            Inst::new(
                Op::Add,
                Shape::X,
                &[SCRATCH, SCRATCH, VENEER],
                &[Shift::Lsl.by(2)],
            ),
            Inst::new(Op::Br, Shape::X, &[SCRATCH], &[]),
        ];
        out.extend(Branch::Address(SCRATCH).word(DISPATCH.into()).to_le_bytes());
        out.extend(
            rest.iter()
                .filter_map(Inst::encode)
                .flat_map(u32::to_le_bytes),
        );
        let (start, size) = (out.len(), (distances.len() << form).next_multiple_of(4));
        for distance in distances {
            out.extend(&((distance - i64::from(DISPATCH)) / 4).to_le_bytes()[..1 << form]);
        }
        out.resize(start + size, 0);
        size
    }

    fn print_branch(kind: u16, form: usize, label: &str) -> String {
        let branch = Branch::unpack(kind);
        match form {
            0 => format!("{}{label}\n", branch.text()),
            _ => format!("{}.+8\n\tb\t{label}\n", branch.inverse().text()),
        }
    }

    fn print_table(index: u16, form: usize, labels: &[String]) -> String {
        let load = ENTRY_LOADS[form].mnemonic(Shape::X);
        let shift = ["", ", lsl #1", ", lsl #2"][form];
        let mut text = format!(
            "\tadr\tx{SCRATCH}, 0f\n\t{load}\tx{VENEER}, [x{SCRATCH}, x{index}{shift}]\n\
             \tadd\tx{SCRATCH}, x{SCRATCH}, x{VENEER}, lsl #2\n\tbr\tx{SCRATCH}\n0:\n"
        );
        let directive = [".byte", ".short", ".long"][form];
        text.extend(
            labels
                .iter()
                .map(|label| format!("\t{directive}\t({label}-0b)/4\n")),
        );
        let padding = (labels.len() << form).wrapping_neg() % 4;
        text + &"\t.byte\t0\n".repeat(padding)
    }
}

impl Writer {
    #[inline]
    pub fn branch_to(&mut self, branch: Branch, label: super::Label) {
        self.buffer.branch(branch.pack(), label);
    }

    /// Leaves the distance to the linker.
    pub fn branch_far(&mut self, branch: Branch, target: Referent, addend: i64) {
        if self.is_text() {
            self.write(branch.text());
            self.write_referent(&target);
            self.write_addend(addend);
            self.write("\n");
        }
        self.put_word(branch.word(0));
        self.relocate(4, branch.relocation().0, target, addend);
    }
}
