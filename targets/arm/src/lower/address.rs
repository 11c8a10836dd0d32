//! Folds address arithmetic into loads and stores.

use rcc_codegen::dag::{Kind, Node};
use rcc_codegen::machine::Area;
use rcc_ir::BinaryOp;
use regalloc2::VReg;

use super::Lower;
use crate::inst::Shift;

/// What is allowed for spills, outgoing arguments and saved registers when a slot's distance is
/// guessed. A guess that is too low costs only speed.
const FRAME_SLACK: u32 = 160;

#[derive(Clone, Copy)]
pub enum Address {
    Offset(VReg, i32),
    /// A base, and an index that is shifted left.
    Indexed(VReg, VReg, u8),
    Stack(Area, i32),
}

/// The addresses that a kind of access can form.
#[derive(Clone, Copy)]
pub struct Reach {
    lowest: i32,
    highest: i32,
    step: i32,
    pub indexes: bool,
}

impl Reach {
    pub const CORE: Reach = Reach {
        lowest: -255,
        highest: 4095,
        step: 1,
        indexes: true,
    };
    pub const VFP: Reach = Reach::scaled(255, 4);
    pub const HALF: Reach = Reach::scaled(255, 2);

    /// For a vector with elements of this many bits.
    pub const fn vector(bits: u32) -> Self {
        Reach::scaled(127, bits as i32 / 8)
    }

    /// Up to `count` steps in either direction.
    pub const fn scaled(count: i32, step: i32) -> Self {
        Reach {
            lowest: -count * step,
            highest: count * step,
            step,
            indexes: false,
        }
    }

    pub fn allows(self, offset: i64) -> bool {
        (self.lowest.into()..=self.highest.into()).contains(&offset)
            && offset % i64::from(self.step) == 0
    }
}

impl Lower<'_, '_> {
    pub(super) fn address(&mut self, node: Node, reach: Reach) -> Address {
        match self.dag.kind(node) {
            Kind::Stack { area, offset } if self.is_within(area, offset, reach) => {
                self.use_area(area);
                return Address::Stack(area, offset);
            }
            // The fields of one variable share its address.
            Kind::Global { id, offset } if offset > 0 && reach.allows(offset) => {
                return Address::Offset(self.global_address(id, 0), offset as i32);
            }
            Kind::Binary(BinaryOp::Add) => {
                let (left, right) = self.dag.pair(node);
                match self.dag.as_signed(right) {
                    // A pointer that has been stepped may have taken the old one's register.
                    Some(_)
                        if self.is_wanted(node)
                            && matches!(self.dag.kind(left), Kind::Input(_)) => {}
                    Some(offset) if reach.allows(offset) => {
                        return Address::Offset(self.register(left), offset as i32);
                    }
                    _ if reach.indexes && !self.is_wanted(node) => {
                        return self.indexed(left, right);
                    }
                    _ => {}
                }
            }
            _ => {}
        }
        Address::Offset(self.register(node), 0)
    }

    fn indexed(&mut self, left: Node, right: Node) -> Address {
        for (base, index) in [(left, right), (right, left)] {
            if let Some((index, Shift::Lsl, amount @ 1..=3)) =
                self.as_shift(index).filter(|_| !self.is_wanted(index))
            {
                return Address::Indexed(self.register(base), self.register(index), amount);
            }
        }
        Address::Indexed(self.register(left), self.register(right), 0)
    }

    /// Whether a place in the frame will probably be within reach of the stack pointer.
    fn is_within(&mut self, area: Area, offset: i32, reach: Reach) -> bool {
        let slots = &self.dag.tables.slots;
        let distances = &mut self.0.extras().slot_distances;
        if distances.is_empty() {
            // The frame has its smallest slots first; the last entry is for what lies above it.
            let mut order: Vec<usize> = (0..slots.len()).collect();
            order.sort_by_key(|&index| slots[index].size);
            distances.resize(slots.len() + 1, 0);
            let mut end = FRAME_SLACK;
            for index in order {
                distances[index] = end;
                end = end.saturating_add(slots[index].size.try_into().unwrap_or(u32::MAX));
            }
            distances[slots.len()] = end;
        }
        let (above, known) = distances.split_last().expect("it was just filled");
        let start = match area {
            Area::Slot(index) => known.get(index as usize).copied().unwrap_or(FRAME_SLACK),
            Area::Incoming => *above,
            _ => 0,
        };
        offset % reach.step == 0 && i64::from(start) + i64::from(offset) <= reach.highest.into()
    }
}
