//! Reaching far into the frame, and moving the stack pointer. A function that asks for probes touches
//! every page on the way, so that it cannot step over the guard at the end of its stack.

use rcc_codegen::flags::Condition;
use rcc_codegen::machine::PAGE_SIZE;

use super::Emit;
use crate::encode::{Branch, make_integer};
use crate::inst::{Address, Inst, SP, Shape, ZR};
use crate::registers::{SCRATCH, VENEER};
use crate::table::Op::*;

/// The convention lets a function leave this much below its last probe, for its arguments.
const UNPROBED: i64 = 1024;

/// Up to two numbers that additions can hold and that add up to `offset`, the larger first.
fn addends(offset: i64) -> Option<impl Iterator<Item = i64>> {
    let size = offset.abs();
    let parts = [size & !0xfff, size & 0xfff]
        .into_iter()
        .filter(|&part| part != 0);
    (size < 1 << 24).then(|| parts.map(move |part| part * offset.signum()))
}

impl Emit<'_, '_> {
    /// Leaves the flags alone. It may change the scratch register.
    pub(super) fn add_offset(&mut self, result: u8, mut base: u8, offset: i64) {
        let Some(parts) = addends(offset) else {
            make_integer(SCRATCH, offset.unsigned_abs())
                .into_iter()
                .for_each(|inst| self.put(inst));
            let rows = if base == SP {
                [Add_sp, Sub_sp]
            } else {
                [Add, Sub]
            };
            return self.op(rows[usize::from(offset < 0)], &[result, base, SCRATCH], &[]);
        };
        for part in parts {
            self.op(
                if part < 0 { Sub_imm } else { Add_imm },
                &[result, base],
                &[part.abs()],
            );
            base = result;
        }
        if base != result {
            self.op(Add_imm, &[result, base], &[0]);
        }
    }

    /// An address at which `inst` can access `base + offset`.
    #[inline]
    pub(super) fn reach(&mut self, inst: &Inst, base: u8, offset: i64) -> Address<u8> {
        let holds = |offset: i64| {
            let mut trial = *inst;
            trial.address = Address::at(base, offset as i32);
            i32::try_from(offset).is_ok() && trial.encode().is_some()
        };
        if holds(offset) {
            return Address::at(base, offset as i32);
        }
        let low = Some(offset & 0xfff)
            .filter(|&low| offset.abs() > 0xfff && holds(low))
            .unwrap_or(0);
        self.add_offset(SCRATCH, base, offset - low);
        Address::at(SCRATCH, low as i32)
    }

    /// Takes the stack pointer from one depth to another, where the frame is found from it.
    pub(super) fn move_stack_pointer(&mut self, mut depth: i64, goal: i64) {
        let parts: Vec<i64> =
            addends(depth - goal).map_or_else(|| vec![depth - goal], Iterator::collect);
        for part in parts {
            self.add_offset(SP, SP, part);
            depth -= part;
            self.set_depth(depth);
        }
    }

    /// Lowers the stack pointer from the saved registers to the bottom of the frame.
    pub(super) fn make_room(&mut self) {
        let (lowered, realign) = (self.frame.lowered, self.function.machine.frame.realign);
        let skipped = lowered + realign.map_or(0, |align| align.bytes() as i64);
        let (probes, depth) = (self.function.settings.probes_stack, self.frame.depth());
        let is_deep = probes && skipped + UNPROBED > PAGE_SIZE.into();
        if is_deep || realign.is_some() {
            // Such a prologue is at the entry, where this register is free.
            self.add_offset(VENEER, SP, -lowered);
            if !self.frame.has_frame_pointer {
                self.set_cfa(VENEER, depth);
            }
            self.lower_to(VENEER, is_deep);
            if !self.frame.has_frame_pointer {
                self.set_cfa(SP, depth);
            }
        } else if self.frame.has_frame_pointer {
            self.add_offset(SP, SP, -lowered);
        } else {
            self.move_stack_pointer(depth - lowered, depth);
        }
        if probes && !is_deep && skipped > 0 {
            self.probe();
        }
    }

    /// Lowers the stack pointer to `goal`, rounded down.
    pub(super) fn lower_to(&mut self, goal: u8, probes: bool) {
        let mask = -(self.frame.align.bytes() as i64);
        if !probes {
            return self.op(And_imm, &[SP, goal], &[mask]);
        }
        let again = self.writer.new_label();
        self.op(And_imm, &[goal, goal], &[mask]);
        self.out().bind(again);
        self.probe();
        self.op(Sub_imm, &[SP, SP], &[PAGE_SIZE.into()]);
        self.op(Cmp_sp, &[SP, goal], &[]);
        self.jump(Branch::If(Condition::Hi), again);
        self.op(Mov_sp, &[SP, goal], &[]);
        self.probe();
    }

    fn probe(&mut self) {
        self.put(Inst::access(Ldr, Shape::X, &[ZR], Address::at(SP, 0)));
    }
}
