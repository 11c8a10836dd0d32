//! Turns a prologue's steps into the instructions of Arm's exception-handling ABI that undo them.

use rcc_object::{IndexEntry, Symbol};

use super::Writer;
use super::print::List;
use crate::inst::{Bank, Register};

/// What one instruction of a prologue did.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Save {
    /// Pushed these core registers.
    Core(u32),
    /// Pushed these D registers.
    Doubles(u32),
    /// Lowered `sp` by this many bytes.
    Pad(u32),
    /// Set the register to `sp` plus the offset.
    FramePointer { register: Register, offset: i32 },
}

#[derive(Default)]
pub(super) struct Unwind {
    saves: Vec<Save>,
    is_impossible: bool,
}

impl Writer {
    pub(super) fn begin_unwind(&mut self) {
        self.unwind.saves.clear();
        self.unwind.is_impossible = false;
        if self.buffer.is_text() {
            self.buffer.write("\t.fnstart\n");
        }
    }

    /// Describes the instruction before.
    pub fn unwind(&mut self, save: Save) {
        self.unwind.saves.push(save);
        if self.buffer.is_text() {
            self.buffer.write(match save {
                Save::Core(mask) => format!("\t.save\t{}\n", List(Bank::Core, mask)),
                Save::Doubles(mask) => format!("\t.vsave\t{}\n", List(Bank::D, mask)),
                Save::Pad(bytes) => format!("\t.pad\t#{bytes}\n"),
                Save::FramePointer { register, offset } => {
                    format!("\t.setfp\t{register}, sp, #{offset}\n")
                }
            });
        }
    }

    /// Says that no exception passes through the function.
    pub fn cannot_unwind(&mut self) {
        self.unwind.is_impossible = true;
    }

    pub(super) fn finish_unwind(&mut self) -> IndexEntry {
        if self.buffer.is_text() {
            if let Some(personality) = self.buffer.personality() {
                self.buffer.write("\t.personality\t");
                self.buffer
                    .write_referent(&Symbol::Global(personality).into());
                self.buffer.write("\n\t.handlerdata\n");
                self.buffer.write_exception_table();
            }
            let refusal = if self.unwind.is_impossible {
                "\t.cantunwind\n"
            } else {
                ""
            };
            self.buffer.write(format_args!("{refusal}\t.fnend\n"));
        }
        match self.unwind.is_impossible {
            true => IndexEntry::CannotUnwind,
            false => IndexEntry::Instructions(instructions(&self.unwind.saves)),
        }
    }
}

fn instructions(saves: &[Save]) -> Vec<u8> {
    let mut out = Vec::new();
    // How far below its value on entry `sp` is after each step.
    let depth_after = |count: usize| saves[..count].iter().map(Save::bytes).sum::<i64>();
    let mut depth = depth_after(saves.len());
    for (index, save) in saves.iter().enumerate().rev() {
        if let Save::FramePointer { register, offset } = *save {
            out.push(0x90 | register.number);
            depth = depth_after(index) - i64::from(offset);
            break;
        }
    }
    for (index, save) in saves.iter().enumerate().rev() {
        if let Save::Core(mask) | Save::Doubles(mask) = *save {
            add_to_sp(&mut out, depth - depth_after(index + 1));
            match save {
                Save::Core(_) => pop_core(&mut out, mask),
                _ => pop_doubles(&mut out, mask),
            }
            depth = depth_after(index);
        }
    }
    add_to_sp(&mut out, depth);
    out
}

impl Save {
    fn bytes(&self) -> i64 {
        i64::from(match *self {
            Save::Core(mask) => 4 * mask.count_ones(),
            Save::Doubles(mask) => 8 * mask.count_ones(),
            Save::Pad(bytes) => bytes,
            Save::FramePointer { .. } => 0,
        })
    }
}

fn add_to_sp(out: &mut Vec<u8>, bytes: i64) {
    const LARGEST_STEP: u64 = 0x100;
    const SMALLEST_LONG: i64 = 0x204;
    if bytes >= SMALLEST_LONG {
        out.push(0xb2);
        return out.extend(
            gimli::leb128::write::Leb128::unsigned((bytes - SMALLEST_LONG) as u64 / 4).bytes(),
        );
    }
    let mut rest = bytes.unsigned_abs();
    while rest >= 4 {
        let step = rest.min(LARGEST_STEP);
        out.push(u8::from(bytes < 0) << 6 | (step / 4 - 1) as u8);
        rest -= step;
    }
}

fn pop_core(out: &mut Vec<u8>, mask: u32) {
    const LR: u32 = 1 << 10;
    let (arguments, rest) = (mask & 15, mask >> 4);
    if arguments != 0 {
        out.extend([0xb1, arguments as u8]);
    }
    let run = rest.trailing_ones();
    if (1..=8).contains(&run) && (rest & !LR) >> run == 0 {
        out.push(0xa0 | u8::from(rest & LR != 0) << 3 | (run - 1) as u8);
    } else if rest != 0 {
        out.extend((0x8000 | rest as u16).to_be_bytes());
    }
}

fn pop_doubles(out: &mut Vec<u8>, mask: u32) {
    for (opcode, mut half) in [(0xc9, mask & 0xffff), (0xc8, mask >> 16)] {
        while half != 0 {
            let first = half.trailing_zeros();
            let count = (half >> first).trailing_ones();
            out.extend([opcode, (first << 4 | (count - 1)) as u8]);
            half &= !0 << (first + count);
        }
    }
}
