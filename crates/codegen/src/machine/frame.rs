//! The stack frame: what a function needs of it, and where its spills and local objects lie.

use rcc_ir::{Align, Error, Result};
use regalloc2::PRegSet;

/// The limit on a frame's size, which keeps every offset in it within 31 bits.
pub const FRAME_LIMIT: u64 = 1 << 30;
/// The least size of the guard below a stack, and so the distance between probes.
pub const PAGE_SIZE: u32 = 4096;

/// A part of the stack that instructions can name before the frame is laid out.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Area {
    Slot(u32),
    /// The arguments that the caller put on the stack.
    Incoming,
    /// The arguments of this function's calls.
    Outgoing,
    /// Where the prologue of a variadic function saves the argument registers.
    Variadic,
    /// Sixteen bytes that hold nothing from one instruction to the next.
    Scratch,
}

/// A local object.
#[derive(Clone, Copy, Debug)]
pub struct Slot {
    pub size: u64,
    pub align: Align,
    /// Whether it lies next to the stack protector's guard, above all that an overflow could harm.
    pub guarded: bool,
}

#[derive(Clone, Debug, Default)]
pub struct Frame {
    pub makes_calls: bool,
    /// Whether the stack pointer moves after the prologue.
    pub is_dynamic: bool,
    pub keeps_frame_pointer: bool,
    /// The alignment to which the prologue must round the stack pointer down.
    pub realign: Option<Align>,
    /// Whether the prologue must come first of all, even on paths that need no frame.
    pub prologue_at_entry: bool,
    pub uses_scratch: bool,
    pub outgoing_size: u64,
    /// The size of [`Area::Variadic`].
    pub variadic_size: u64,
    /// The slot of the stack protector's guard.
    pub guard: Option<u32>,
    /// The registers that hold results, which no convention preserves.
    pub result_registers: PRegSet,
    /// The bytes by which a `tailcc` function first of all enlarges [`Area::Incoming`] downwards, to
    /// have room for the arguments of its tail calls.
    pub added_arguments: u32,
}

impl Frame {
    pub fn has_frame_pointer(&self) -> bool {
        self.keeps_frame_pointer || self.is_dynamic || self.realign.is_some()
    }
}

/// Offsets from the lowest address of the frame. Small and busy things come first, where offsets
/// have short encodings.
#[derive(Clone, Debug)]
pub struct FrameLayout {
    /// Not rounded up: the target adds its saved registers first.
    pub size: u32,
    /// What the lowest address must be aligned to.
    pub align: Align,
    pub spills: u32,
    scratch: u32,
    variadic: u32,
    slots: Vec<u32>,
}

impl FrameLayout {
    pub(super) fn new(frame: &Frame, slots: &[Slot], spills: Slot) -> Result<Self> {
        let mut end = frame.outgoing_size;
        let mut greatest = Align::ONE;
        let mut place = |size: u64, align: Align| {
            if size == 0 {
                return end.min(FRAME_LIMIT) as u32;
            }
            let offset = align.round_up(end).min(FRAME_LIMIT);
            (end, greatest) = (offset + size, greatest.max(align));
            offset as u32
        };
        let spills = place(spills.size, spills.align);
        let scratch = place(if frame.uses_scratch { 16 } else { 0 }, Align::of(8));
        let variadic = place(frame.variadic_size, Align::of(16));
        let mut order: Vec<u32> = (0..slots.len() as u32).collect();
        order.sort_by_key(|&index| {
            let slot = slots[index as usize];
            (frame.guard == Some(index), slot.guarded, slot.size)
        });
        let mut offsets = vec![0; slots.len()];
        for &index in &order {
            let slot = slots[index as usize];
            // Even an empty object has an address of its own.
            offsets[index as usize] = place(slot.size.max(1), slot.align);
        }
        // Padding below the guard would hide a short overflow of the buffer next to it.
        if let [.., buffer, guard] = order[..]
            && frame.guard == Some(guard)
        {
            let (slot, start) = (slots[buffer as usize], &offsets[buffer as usize]);
            let gap = u64::from(offsets[guard as usize] - start).saturating_sub(slot.size.max(1));
            offsets[buffer as usize] += (gap - gap % slot.align.bytes()) as u32;
        }
        if end >= FRAME_LIMIT
            || frame
                .realign
                .is_some_and(|align| align.bytes() >= FRAME_LIMIT)
        {
            return Err(Error::new(
                "the stack frame is larger than the limit of 1 GiB",
            ));
        }
        Ok(FrameLayout {
            size: end as u32,
            align: greatest,
            spills,
            scratch,
            variadic,
            slots: offsets,
        })
    }

    /// `None` for the incoming arguments, which lie above the frame.
    #[inline]
    pub fn offset(&self, area: Area) -> Option<u32> {
        Some(match area {
            Area::Slot(index) => self.slots[index as usize],
            Area::Outgoing => 0,
            Area::Variadic => self.variadic,
            Area::Scratch => self.scratch,
            Area::Incoming => return None,
        })
    }
}
