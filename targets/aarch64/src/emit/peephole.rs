//! Joins instructions once their registers are known: neighbouring accesses into `ldp` and `stp`, an
//! access and the step of its base into one, and a comparison with the same one before it.
//!
//! Instructions wait in a list until something comes that they cannot pass. A new one looks back a
//! bounded number of places.

use std::ops::{BitOr, BitOrAssign};

use regalloc2::{Allocation, RegClass};

use super::Emit;
use crate::encode::Writer;
use crate::inst::{Address, Inst, Offset, SP, Shape};
use crate::table::Op::{self, *};
use crate::table::access_size;

const WINDOW: usize = 12;

/// A bit for each general register, the stack pointer last, and then for each vector register.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub struct Registers(u64);

impl Registers {
    pub fn general(number: u8) -> Self {
        Registers(1 << number.min(31))
    }

    #[inline]
    pub fn of(place: Allocation) -> Self {
        let bit =
            |own: regalloc2::PReg| own.hw_enc() + if own.class() == RegClass::Int { 0 } else { 32 };
        Registers(place.as_reg().map_or(0, |register| 1 << bit(register)))
    }

    fn meets(self, other: Registers) -> bool {
        self.0 & other.0 != 0
    }
}

impl BitOr for Registers {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Registers(self.0 | other.0)
    }
}

impl BitOrAssign for Registers {
    fn bitor_assign(&mut self, other: Self) {
        self.0 |= other.0;
    }
}

#[derive(Clone, Copy)]
pub struct Item {
    inst: Inst,
    reads: Registers,
    writes: Registers,
    /// The step that it comes from.
    position: usize,
}

fn is_store(op: Op) -> bool {
    matches!(op, Str | Strb | Strh | Stp)
}

fn is_access(op: Op) -> bool {
    is_store(op) || matches!(op, Ldr | Ldrb | Ldrh | Ldrsb | Ldrsh | Ldrsw | Ldp | Ldpsw)
}

fn is_comparison(op: Op) -> bool {
    matches!(
        op,
        Cmp | Cmp_imm | Cmp_ext | Cmn_imm | Tst | Tst_imm | Fcmp | Fcmp_zero
    )
}

fn sets_flags(op: Op) -> bool {
    let is_sum = matches!(
        op,
        Adds | Adds_imm | Adds_ext | Subs | Subs_imm | Subs_ext | Adcs | Sbcs
    );
    is_comparison(op) || is_sum || matches!(op, Ccmp | Ccmp_imm | Ccmn_imm | Fccmp)
}

impl Item {
    /// The bytes that it accesses, from its base.
    fn span(&self) -> Option<std::ops::Range<i32>> {
        let Inst {
            op, shape, address, ..
        } = self.inst;
        let size = match op {
            Ldp | Stp | Ldpsw => shape.bits() as i32 / 4,
            _ => 1 << access_size(op.word(shape)),
        };
        address.fixed_offset().map(|start| start..start + size)
    }

    /// Whether it may change places with `other`, which is next to it.
    fn commutes_with(&self, other: &Item) -> bool {
        let [own, theirs] = [self.inst.op, other.inst.op];
        let is_apart = || {
            self.inst.address.base == other.inst.address.base
                && self
                    .span()
                    .zip(other.span())
                    .is_some_and(|(a, b)| a.end <= b.start || b.end <= a.start)
        };
        !self.writes.meets(other.reads | other.writes)
            && !other.writes.meets(self.reads)
            && (!is_access(own)
                || !is_access(theirs)
                || !is_store(own) && !is_store(theirs)
                || is_apart())
    }

    /// Itself and the `later` access as one.
    fn paired_with(&self, later: &Item) -> Option<Item> {
        let (first, second) = (&self.inst, &later.inst);
        let is_alike = (first.op, first.shape, first.address.base)
            == (second.op, second.shape, second.address.base);
        (is_alike && !self.writes.meets(later.reads | later.writes)).then_some(())?;
        let (own, other) = (self.span()?, later.span()?);
        let [low, high] = match () {
            _ if own.end == other.start => [first, second],
            _ if other.end == own.start => [second, first],
            _ => return None,
        };
        let op = match first.op {
            Ldr => Ldp,
            Str => Stp,
            _ => Ldpsw,
        };
        let inst = Inst::access(
            op,
            first.shape,
            &[low.registers[0], high.registers[0]],
            low.address,
        );
        inst.encode()?;
        Some(Item {
            inst,
            reads: self.reads | later.reads,
            writes: self.writes | later.writes,
            position: self.position,
        })
    }

    /// The register that it steps, and by how much.
    fn as_step(&self) -> Option<(u8, i32)> {
        let Inst {
            op,
            shape,
            registers: [result, source, ..],
            numbers: [by, ..],
            ..
        } = self.inst;
        let sign = match op {
            Add_imm => 1,
            Sub_imm => -1,
            _ => return None,
        };
        (shape == Shape::X && result == source && result != SP)
            .then_some((result, sign * by as i32))
    }

    /// The access with `offset`, which steps its base, if that is none of its other registers.
    fn stepping(&self, base: u8, offset: Offset<u8>) -> Option<Item> {
        let mut item = *self;
        let count = if matches!(item.inst.op, Ldp | Stp | Ldpsw) {
            2
        } else {
            1
        };
        let is_data = item.inst.shape.is_general() && item.inst.registers[..count].contains(&base);
        (is_access(item.inst.op) && item.inst.address.base == base && !is_data).then_some(())?;
        item.inst.address = Address { base, offset };
        item.writes |= Registers::general(base);
        item.inst.encode().map(|_| item)
    }
}

impl Emit<'_, '_> {
    /// The writer, once all that waits is written.
    #[inline]
    pub(super) fn out(&mut self) -> &mut Writer {
        for index in 0..self.pending.len() {
            self.mark_up_to(self.pending[index].position);
            self.writer.put(&self.pending[index].inst);
        }
        self.pending.clear();
        self.mark_up_to(self.position);
        self.writer
    }

    #[inline]
    fn mark_up_to(&mut self, position: usize) {
        while self.function.is_described() && self.unmarked <= position {
            self.writer.mark(self.unmarked);
            self.unmarked += 1;
        }
    }

    /// Adds an instruction that touches nothing but these registers, the flags, and memory at its
    /// address.
    #[inline]
    pub(super) fn offer(&mut self, inst: Inst, reads: Registers, writes: Registers) {
        let item = Item {
            inst,
            reads,
            writes,
            position: self.position,
        };
        let joined = match inst.op {
            _ if !self.function.settings.optimise => None,
            Ldr | Str | Ldrsw => self.pair(&item).or_else(|| self.step_before(&item)),
            Add_imm | Sub_imm => self.step_after(&item),
            op if is_access(op) => self.step_before(&item),
            op if is_comparison(op) => self.repeats(&item),
            _ => None,
        };
        if joined.is_none() {
            self.pending.push(item);
        }
    }

    fn recent(&self) -> std::iter::Rev<std::ops::Range<usize>> {
        (self.pending.len().saturating_sub(WINDOW)..self.pending.len()).rev()
    }

    fn pair(&mut self, item: &Item) -> Option<()> {
        let (at, pair) = self
            .recent()
            .find_map(|at| Some((at, self.pending[at].paired_with(item)?)))?;
        let (earlier, between) = (&self.pending[at], &self.pending[at + 1..]);
        if between.iter().all(|other| item.commutes_with(other)) {
            self.pending[at] = pair;
        } else {
            between
                .iter()
                .all(|other| earlier.commutes_with(other))
                .then_some(())?;
            self.pending.remove(at);
            self.pending.push(Item {
                position: item.position,
                ..pair
            });
        }
        Some(())
    }

    /// The latest instruction that reads or writes a general register.
    fn last_user(&self, register: u8) -> Option<usize> {
        let uses = |item: &Item| (item.reads | item.writes).meets(Registers::general(register));
        self.recent().find(|&at| uses(&self.pending[at]))
    }

    fn step_after(&mut self, step: &Item) -> Option<()> {
        let (base, by) = step.as_step()?;
        let at = self.last_user(base)?;
        let offset = match self.pending[at].inst.address.fixed_offset()? {
            0 => Offset::After(by),
            offset => (offset == by).then_some(Offset::Before(by))?,
        };
        self.pending[at] = self.pending[at].stepping(base, offset)?;
        Some(())
    }

    fn step_before(&mut self, access: &Item) -> Option<()> {
        let Address { base, offset } = access.inst.address;
        let at = self.last_user(base)?;
        let (_, by) = self.pending[at].as_step().filter(|step| step.0 == base)?;
        let offset = match offset {
            Offset::Fixed(0) => Offset::Before(by),
            _ => (offset == Offset::Fixed(-by)).then_some(Offset::After(by))?,
        };
        let joined = access.stepping(base, offset)?;
        self.pending.remove(at);
        self.pending.push(joined);
        Some(())
    }

    fn repeats(&self, comparison: &Item) -> Option<()> {
        let spoils = |item: &Item| sets_flags(item.inst.op) || item.writes.meets(comparison.reads);
        let last = self.recent().find(|&at| spoils(&self.pending[at]))?;
        (self.pending[last].inst == comparison.inst).then_some(())
    }
}
