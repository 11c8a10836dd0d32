//! Low-overhead loops. Their branches reach 4 KiB, and beyond that go by way of a `b.w`, which
//! changes neither the flags nor the predication of the tail.

use super::gap::{PC_LEAD, put, write_jump};
use super::{Gap, Label, Writer};
use crate::inst::{Arg, Condition, Inst, LR, Register};
use crate::mnemonic::{Data, Mnemonic};

/// Stands where the size of a lane does, in a loop whose tail is not predicated.
const NO_TAIL: u8 = 4;
/// The size of the far forms.
const LONGEST: u64 = 10;

impl Writer {
    /// Puts `count` in `lr`: iterations, or with a `lane` other than `None`, elements of its size.
    /// With `exit`, goes there if `count` is zero.
    pub fn loop_start(&mut self, count: Register, lane: Data, exit: Option<Label>) {
        let Some(exit) = exit else {
            let name = if lane == Data::None {
                Mnemonic::Dls
            } else {
                Mnemonic::Dlstp
            };
            let start = Inst::new(name, &[Arg::Register(LR), count.into()]);
            return self.inst(&Inst {
                data: [lane, Data::None],
                ..start
            });
        };
        let size = (lane.bits() / 8)
            .checked_ilog2()
            .map_or(NO_TAIL, |log| log as u8);
        self.reserve(LONGEST);
        self.buffer
            .branch(Gap::While(count.number, size).kind(), exit);
    }

    /// Counts `lr` down, and goes to `body` unless the loop is done. A loop that started with a
    /// lane `has_tail`.
    pub fn loop_end(&mut self, has_tail: bool, body: Label) {
        self.reserve(LONGEST);
        self.buffer.branch(Gap::LoopEnd(has_tail).kind(), body);
    }
}

fn offset_fields(bytes: i64) -> u32 {
    let halves = (bytes / 2) as u32;
    (halves & 1) << 11 | halves & 0x7fe
}

pub(super) fn write_start(out: &mut Vec<u8>, number: u8, size: u8, form: usize, distance: i64) {
    let bits = 0xf000_c001 | u32::from(size) << 20 | u32::from(number) << 16;
    if form == 0 {
        return put(out, bits | offset_fields(distance - PC_LEAD), 4);
    }
    put(out, bits | offset_fields(2), 4);
    write_jump(out, Condition::Always, 0, 6);
    write_jump(out, Condition::Always, 1, distance - 6);
}

pub(super) fn write_end(out: &mut Vec<u8>, has_tail: bool, form: usize, mut distance: i64) {
    if form > 0 {
        write_jump(out, Condition::Always, 0, 6);
        write_jump(out, Condition::Always, 1, distance - 2);
        distance = -4;
    }
    put(
        out,
        0xf00f_c001 | u32::from(has_tail) << 20 | offset_fields(PC_LEAD - distance),
        4,
    );
}

pub(super) fn start_text(number: u8, size: u8, form: usize, label: &str) -> String {
    let name = if size == NO_TAIL {
        "wls".to_owned()
    } else {
        format!("wlstp.{}", 8 << size)
    };
    let start = format!("\t{name}\tlr, {}", Register::core(number));
    match form {
        0 => format!("{start}, {label}\n"),
        _ => format!("{start}, 1f\n\tb\t2f\n1:\n\tb.w\t{label}\n2:\n"),
    }
}

pub(super) fn end_text(has_tail: bool, form: usize, label: &str) -> String {
    let name = if has_tail { "letp" } else { "le" };
    match form {
        0 => format!("\t{name}\tlr, {label}\n"),
        _ => format!("\tb\t2f\n1:\n\tb.w\t{label}\n2:\n\t{name}\tlr, 1b\n"),
    }
}
