//! IT and VPT blocks. One starts with a single instruction, and its mask is rewritten as more join.

use rcc_codegen::buffer::Stamp;

use super::{Writer, gap, leaves};
use crate::inst::{Arg, Bank, Condition, Inst, Register};
use crate::mnemonic::Mnemonic;
use crate::table::{Encoded, Width};

const LONGEST_BLOCK: u8 = 4;
const IT: u32 = 0xbf00;
const VPST: u32 = 0xfe31_0f4d;

#[derive(Clone, Copy, Default)]
pub(super) struct Block {
    /// The first instruction's condition; `Always` in a VPT block, and `None` if no block is open.
    condition: Option<Condition>,
    /// Nothing can join once the buffer has moved on from here.
    end: Stamp,
    /// Where the instruction with the mask starts.
    head: usize,
    /// Where its next `t` or `e` goes in the text.
    letters: usize,
    /// No members yet means that the head is a `vcmp`, which may still become a `vpt`.
    members: u8,
    /// The bits of the mask above the one that ends it.
    mask: u32,
}

impl Writer {
    pub(super) fn put_in_block(&mut self, inst: &Inst, encoded: Encoded, width: Width) {
        use Mnemonic::*;
        if inst.predicated {
            self.join_vector_block();
        } else if inst.condition != Condition::Always {
            self.join_block(inst.condition);
        } else if inst.name == Vcmp
            && matches!(inst.args[1], Arg::Register(Register { bank: Bank::Q, .. }))
        {
            self.open_block(Condition::Always, "\tvcmp".len());
        } else {
            return self.put(inst, encoded, width);
        }
        self.put(inst, encoded, width);
        self.block.end = self.buffer.stamp();
        let sets_flags = encoded.sets_flags
            || matches!(inst.name, Cmp | Cmn | Tst | Teq | Vmrs | Msr | Mrc | Mrc2);
        if sets_flags || leaves(inst) || matches!(inst.name, Blx | Blxns | Svc | Tbb | Tbh) {
            self.end_block();
        }
    }

    /// Has `write` add one instruction under `condition`.
    pub(crate) fn conditionally(&mut self, condition: Condition, write: impl FnOnce(&mut Self)) {
        if condition == Condition::Always {
            return write(self);
        }
        self.join_block(condition);
        write(self);
        self.block.end = self.buffer.stamp();
    }

    #[inline]
    pub(crate) fn end_block(&mut self) {
        self.block.condition = None;
    }

    /// The condition of the block that has room for the next instruction.
    fn open_condition(&self) -> Option<Condition> {
        let is_open = self.block.end == self.buffer.stamp() && self.block.members < LONGEST_BLOCK;
        self.block.condition.filter(|_| is_open)
    }

    fn open_block(&mut self, condition: Condition, name_length: usize) {
        self.block = Block {
            condition: Some(condition),
            head: self.buffer.output().len(),
            letters: self.buffer.text_length() + name_length,
            ..Block::default()
        };
    }

    fn join_block(&mut self, condition: Condition) {
        match self.open_condition() {
            Some(first) if first as u8 >> 1 == condition as u8 >> 1 => {
                self.add_member(
                    condition as u32 & 1,
                    if first == condition { "t" } else { "e" },
                );
            }
            _ => {
                self.open_block(condition, "\tit".len());
                self.put_head(
                    IT | (condition as u32) << 4,
                    2,
                    format_args!("it\t{}", condition.keyword()),
                );
            }
        }
        let (head, mask) = (self.block.head, self.closed_mask());
        let byte = &mut self.buffer.output()[head];
        *byte = *byte & 0xf0 | mask;
    }

    fn join_vector_block(&mut self) {
        if self.open_condition() != Some(Condition::Always) {
            self.open_block(Condition::Always, "\tvpst".len());
            self.put_head(VPST, 4, format_args!("vpst"));
        } else if self.block.members > 0 {
            self.add_member(0, "t");
        } else {
            self.block.members = 1;
            if self.buffer.is_text() {
                let end = self.block.letters;
                self.buffer.rewrite(end - "vcmp".len()..end, "vpt");
                self.block.letters -= 1;
            }
        }
        let (head, mask) = (self.block.head, self.closed_mask());
        let bytes = &mut self.buffer.output()[head..];
        bytes[0] = bytes[0] & !0x40 | mask >> 3 << 6;
        bytes[3] = bytes[3] & 0x1f | mask << 5;
    }

    fn put_head(&mut self, bits: u32, size: u32, text: std::fmt::Arguments) {
        self.block.members = 1;
        gap::put(self.buffer.output(), bits, size);
        if self.buffer.is_text() {
            self.buffer.write(format_args!("\t{text}\n"));
        }
    }

    fn add_member(&mut self, bit: u32, letter: &str) {
        let block = &mut self.block;
        block.mask |= bit << (LONGEST_BLOCK - block.members);
        block.members += 1;
        if self.buffer.is_text() {
            self.buffer.rewrite(block.letters..block.letters, letter);
            block.letters += 1;
        }
    }

    fn closed_mask(&self) -> u8 {
        self.block.mask as u8 | 1 << (LONGEST_BLOCK - self.block.members)
    }
}
