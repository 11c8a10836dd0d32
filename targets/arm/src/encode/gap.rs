//! The instructions that reach for a label, whose forms only the buffer's layout can choose.

use std::fmt::Write;

use object::elf::{R_ARM_REL32, R_ARM_TARGET2};
use rcc_codegen::buffer::{BranchForm, Encoding, TypeReference};
use smallvec::{SmallVec, smallvec};

use super::loops;
use crate::inst::{Bank, Condition, Register};

pub(crate) const NOP: u32 = 0xbf00;
pub(crate) const BRANCH: u32 = 0xf000_9000;
pub(crate) const CALL: u32 = 0xf000_d000;
/// How far `pc` is ahead of the instruction that reads it.
pub(crate) const PC_LEAD: i64 = 4;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Gap {
    Jump(Condition),
    Call(Condition),
    /// `cbz` for `Eq` and `cbnz` for `Ne`, or a comparison and a branch.
    JumpOnZero(u8, Condition),
    /// The same where inline assembly asks for it, and the flags have to stay.
    ExactlyOnZero(u8, Condition),
    /// A load from a label that is known to be aligned to a word.
    Load(Register, Condition),
    LoadUnaligned(u8, Condition),
    Address(u8, Condition),
    /// `wlstp` for lanes of 2ⁿ bytes, or `wls` for n = 4.
    While(u8, u8),
    /// `letp` or `le`.
    LoopEnd(bool),
}

impl Gap {
    /// The buffer's number for it.
    #[inline]
    pub fn kind(self) -> u16 {
        let (tag, number, condition) = match self {
            Gap::Jump(condition) => (0, 0, condition),
            Gap::LoopEnd(has_tail) => (1, has_tail.into(), Condition::Always),
            Gap::While(number, size) => (10 + u16::from(size), number, Condition::Always),
            Gap::Call(condition) => (2, 0, condition),
            Gap::JumpOnZero(number, condition) => (3, number, condition),
            Gap::ExactlyOnZero(number, condition) => (4, number, condition),
            Gap::LoadUnaligned(number, condition) => (5, number, condition),
            Gap::Address(number, condition) => (6, number, condition),
            Gap::Load(register, condition) => {
                (7 + register.bank as u16, register.number, condition)
            }
        };
        tag << 9 | u16::from(number) << 4 | condition as u16
    }

    #[inline]
    fn of(kind: u16) -> Self {
        let (number, condition) = (
            (kind >> 4 & 31) as u8,
            Condition::ALL[usize::from(kind & 15)],
        );
        let load = |bank| Gap::Load(Register { bank, number }, condition);
        match kind >> 9 {
            0 => Gap::Jump(condition),
            1 => Gap::LoopEnd(number != 0),
            2 => Gap::Call(condition),
            3 => Gap::JumpOnZero(number, condition),
            4 => Gap::ExactlyOnZero(number, condition),
            5 => Gap::LoadUnaligned(number, condition),
            6 => Gap::Address(number, condition),
            7 => load(Bank::Core),
            8 => load(Bank::S),
            9 => load(Bank::D),
            tag => Gap::While(number, tag as u8 - 10),
        }
    }
}

const fn form(size: u32, farthest_back: i64, farthest_ahead: i64) -> BranchForm {
    BranchForm {
        size,
        farthest_back,
        farthest_ahead,
    }
}

/// `size` bytes that have, `start` bytes in, a branch with a signed displacement of `bits`.
const fn branch(size: u32, start: i64, bits: u32) -> BranchForm {
    let (base, half) = (start + PC_LEAD, 1 << (bits - 1));
    form(size, base - half, base + half - 2)
}

/// A load whose offset goes up to `limit` either way, from `pc` rounded down to a word.
const fn load(limit: i64) -> BranchForm {
    form(4, PC_LEAD - limit, PC_LEAD - 2 + limit)
}

const JUMPS: [BranchForm; 2] = [branch(2, 0, 12), branch(4, 0, 25)];
const CONDITIONAL_JUMPS: [BranchForm; 3] = [branch(2, 0, 9), branch(4, 0, 21), branch(6, 2, 25)];
const JUMPS_ON_ZERO: [BranchForm; 4] = [
    form(2, PC_LEAD, PC_LEAD + 126),
    branch(4, 2, 9),
    branch(6, 2, 21),
    branch(8, 4, 25),
];
const CORE_LOADS: [BranchForm; 2] = [form(2, 2, 1022), load(4095)];
const LOOP_STARTS: [BranchForm; 2] = [form(4, PC_LEAD, PC_LEAD + 4094), branch(10, 6, 25)];
const LOOP_ENDS: [BranchForm; 2] = [form(4, PC_LEAD - 4094, PC_LEAD), branch(10, 2, 25)];
const FLOAT_LOADS: [BranchForm; 1] = [load(1020)];

/// A table's kind is its index register, its scratch register times 16, and this if it holds no data.
pub(super) const ONLY_BRANCHES: u16 = 1 << 8;

/// Appends an instruction of 2 or 4 bytes.
#[inline]
pub(crate) fn put(out: &mut Vec<u8>, bits: u32, size: u32) {
    match size {
        2 => out.extend_from_slice(&(bits as u16).to_le_bytes()),
        _ => out.extend_from_slice(&bits.rotate_left(16).to_le_bytes()),
    }
}

/// The fields of `b.w` and `bl` for a displacement from `pc`.
pub(crate) fn branch_fields(displacement: i64) -> u32 {
    let halves = (displacement >> 1) as u32;
    let sign = halves >> 23 & 1;
    let [j1, j2] = [22, 21].map(|bit| !(halves >> bit ^ sign) & 1);
    sign << 26 | (halves >> 11 & 0x3ff) << 16 | j1 << 13 | j2 << 11 | halves & 0x7ff
}

/// The fields of `movw`, `movt` and `addw` for up to 16 bits.
pub(crate) fn immediate_fields(value: u32) -> u32 {
    (value >> 12 & 15) << 16 | (value >> 11 & 1) << 26 | (value >> 8 & 7) << 12 | value & 0xff
}

pub(super) fn write_jump(out: &mut Vec<u8>, condition: Condition, form: usize, distance: i64) {
    let (code, halves) = (condition as u32, ((distance - PC_LEAD) >> 1) as u32);
    match (condition, form) {
        (Condition::Always, 0) => put(out, 0xe000 | halves & 0x7ff, 2),
        (Condition::Always, _) => put(out, BRANCH | branch_fields(distance - PC_LEAD), 4),
        (_, 0) => put(out, 0xd000 | code << 8 | halves & 0xff, 2),
        (_, 1) => {
            let [j1, j2, sign] = [17, 18, 19].map(|bit| halves >> bit & 1);
            let fields = sign << 26 | (halves >> 11 & 0x3f) << 16 | j1 << 13 | j2 << 11;
            put(out, 0xf000_8000 | code << 22 | fields | halves & 0x7ff, 4);
        }
        _ => {
            write_jump(out, condition.inverse(), 0, 6);
            write_jump(out, Condition::Always, 1, distance - 2);
        }
    }
}

fn jump_text(condition: Condition, form: usize, label: &str) -> String {
    match (condition.suffix(), form) {
        (suffix, 0) => format!("\tb{suffix}\t{label}\n"),
        (suffix, 1) => format!("\tb{suffix}.w\t{label}\n"),
        _ => format!(
            "\tb{}\t1f\n\tb.w\t{label}\n1:\n",
            condition.inverse().suffix()
        ),
    }
}

fn write_load(out: &mut Vec<u8>, register: Register, is_narrow: bool, offset: i64) {
    let (number, size) = (u32::from(register.number), offset.unsigned_abs() as u32);
    let up = u32::from(offset >= 0) << 23;
    let float = |bits: u32, low: u32, high: u32| bits | up | high << 22 | low << 12 | size >> 2;
    match register.bank {
        Bank::Core if is_narrow => put(out, 0x4800 | number << 8 | size >> 2, 2),
        Bank::Core => put(out, 0xf85f_0000 | up | number << 12 | size, 4),
        Bank::S => put(out, float(0xed1f_0a00, number >> 1, number & 1), 4),
        _ => put(out, float(0xed1f_0b00, number & 15, number >> 4), 4),
    }
}

/// The forms of a table are `tbb`, `tbh`, and a row of branches.
fn table_form(kind: u16, form: usize) -> (Register, Register, usize) {
    let [index, scratch] = [kind, kind >> 4].map(|number| Register::core(number as u8 & 15));
    (
        index,
        scratch,
        if kind & ONLY_BRANCHES != 0 { 2 } else { form },
    )
}

pub struct Thumb;

impl Encoding for Thumb {
    const DISTANCE_32: u32 = R_ARM_REL32.0;

    /// The platform decides what the relocation means, whatever the header says.
    const TYPE_REFERENCE: TypeReference = TypeReference {
        encoding: 0,
        relocation: R_ARM_TARGET2.0,
        suffix: "(target2)",
        in_filters: true,
        through_pointer: false,
    };
    const LAYS_OUT_TEXT: bool = true;
    const CODE_TAG: u32 = 1;

    #[inline]
    fn branch_forms(kind: u16) -> &'static [BranchForm] {
        match Gap::of(kind) {
            Gap::Jump(Condition::Always) => &JUMPS,
            Gap::While(..) => &LOOP_STARTS,
            Gap::LoopEnd(_) => &LOOP_ENDS,
            Gap::Jump(_) => &CONDITIONAL_JUMPS,
            Gap::Call(_) => &JUMPS[1..],
            Gap::JumpOnZero(..) => &JUMPS_ON_ZERO,
            Gap::ExactlyOnZero(..) => &JUMPS_ON_ZERO[..1],
            Gap::Load(register, _) if register.bank != Bank::Core => &FLOAT_LOADS,
            Gap::Load(register, _) if register.number < 8 => &CORE_LOADS,
            Gap::Load(..) | Gap::LoadUnaligned(..) | Gap::Address(..) => &CORE_LOADS[1..],
        }
    }

    fn write_branch(out: &mut Vec<u8>, kind: u16, form: usize, distance: i64) {
        let from_word = distance - PC_LEAD + (out.len() as i64 & 2);
        match Gap::of(kind) {
            Gap::Jump(condition) => write_jump(out, condition, form, distance),
            Gap::While(number, size) => loops::write_start(out, number, size, form, distance),
            Gap::LoopEnd(has_tail) => loops::write_end(out, has_tail, form, distance),
            Gap::Call(_) => put(out, CALL | branch_fields(distance - PC_LEAD), 4),
            Gap::JumpOnZero(number, condition) if form > 0 => {
                put(out, 0x2800 | u32::from(number) << 8, 2);
                write_jump(out, condition, form - 1, distance - 2);
            }
            Gap::JumpOnZero(number, condition) | Gap::ExactlyOnZero(number, condition) => {
                let halves = (distance - PC_LEAD) as u32 >> 1;
                let fields = (condition as u32) << 11 | halves >> 5 << 9 | (halves & 31) << 3;
                put(out, 0xb100 | fields | u32::from(number), 2);
            }
            Gap::Load(register, _) => write_load(
                out,
                register,
                Self::branch_forms(kind)[form].size == 2,
                from_word,
            ),
            Gap::LoadUnaligned(number, _) => {
                write_load(out, Register::core(number), false, from_word)
            }
            Gap::Address(number, _) => {
                let opcode = if from_word < 0 {
                    0xf2af_0000
                } else {
                    0xf20f_0000
                };
                put(
                    out,
                    opcode
                        | u32::from(number) << 8
                        | immediate_fields(from_word.unsigned_abs() as u32),
                    4,
                );
            }
        }
    }

    fn write_padding(out: &mut Vec<u8>, count: usize) {
        out.resize(out.len() + count % 2, 0);
        (0..count / 2).for_each(|_| put(out, NOP, 2));
    }

    fn table_forms(kind: u16, count: u32) -> SmallVec<[BranchForm; 3]> {
        let size = 8 + 4 * count;
        let branches = form(
            size,
            JUMPS[1].farthest_back + i64::from(size),
            JUMPS[1].farthest_ahead,
        );
        let offsets = |size, largest: i64| form(4 + size, PC_LEAD, PC_LEAD + 2 * largest);
        match kind & ONLY_BRANCHES {
            0 => smallvec![
                offsets(count.next_multiple_of(2), 0xff),
                offsets(2 * count, 0xffff),
                branches
            ],
            _ => smallvec![branches],
        }
    }

    fn write_table(out: &mut Vec<u8>, kind: u16, form: usize, distances: &[i64]) -> usize {
        let (index, scratch, form) = table_form(kind, form);
        let (index, scratch, start) = (
            u32::from(index.number),
            u32::from(scratch.number),
            out.len(),
        );
        if form == 2 {
            put(out, 0xea4f_0080 | scratch << 8 | index, 4);
            put(out, 0x4487 | scratch << 3, 2);
            put(out, NOP, 2);
            for distance in distances {
                write_jump(
                    out,
                    Condition::Always,
                    1,
                    distance - (out.len() - start) as i64,
                );
            }
            return 0;
        }
        put(out, 0xe8df_f000 | (form as u32) << 4 | index, 4);
        for distance in distances {
            out.extend_from_slice(&((distance - PC_LEAD) / 2).to_le_bytes()[..=form]);
        }
        out.resize(out.len() + (out.len() - start) % 2, 0);
        out.len() - start - 4
    }

    fn print_table(kind: u16, form: usize, labels: &[String]) -> String {
        table_text(kind, form, labels)
    }

    fn print_branch(kind: u16, form: usize, label: &str) -> String {
        let reach = |name, condition: Condition, width, register: Register| {
            format!(
                "\t{name}{}{width}\t{register}, {label}\n",
                condition.suffix()
            )
        };
        match Gap::of(kind) {
            Gap::While(number, size) => loops::start_text(number, size, form, label),
            Gap::LoopEnd(has_tail) => loops::end_text(has_tail, form, label),
            Gap::Jump(condition) => jump_text(condition, form, label),
            Gap::Call(condition) => format!("\tbl{}\t{label}\n", condition.suffix()),
            Gap::JumpOnZero(number, condition) if form > 0 => {
                format!(
                    "\tcmp\tr{number}, #0\n{}",
                    jump_text(condition, form - 1, label)
                )
            }
            Gap::JumpOnZero(number, condition) | Gap::ExactlyOnZero(number, condition) => {
                let name = if condition == Condition::Eq {
                    "cbz"
                } else {
                    "cbnz"
                };
                reach(name, Condition::Always, "", Register::core(number))
            }
            Gap::Load(register, condition) if register.bank != Bank::Core => {
                reach("vldr", condition, "", register)
            }
            Gap::Load(register, condition) if form == 0 && register.number < 8 => {
                reach("ldr", condition, "", register)
            }
            Gap::Load(Register { number, .. }, condition)
            | Gap::LoadUnaligned(number, condition) => {
                reach("ldr", condition, ".w", Register::core(number))
            }
            Gap::Address(number, condition) => {
                reach("adr", condition, ".w", Register::core(number))
            }
        }
    }
}

/// Marks the kinds of tables.
pub(super) const TABLE: u16 = 1 << 15;

fn table_text(kind: u16, form: usize, labels: &[String]) -> String {
    let (index, scratch, form) = table_form(kind, form);
    let mut text = match form {
        0 => format!("\ttbb\t[pc, {index}]\n1:\n"),
        1 => format!("\ttbh\t[pc, {index}, lsl #1]\n1:\n"),
        _ => format!("\tlsl.w\t{scratch}, {index}, #2\n\tadd\tpc, {scratch}\n\tnop\n"),
    };
    for label in labels {
        // Writing to a string cannot fail.
        let _ = match form {
            0 => writeln!(text, "\t.byte\t({label}-1b)/2"),
            1 => writeln!(text, "\t.short\t({label}-1b)/2"),
            _ => writeln!(text, "\tb.w\t{label}"),
        };
    }
    if form == 0 && labels.len() % 2 == 1 {
        text += "\t.byte\t0\n";
    }
    text
}
