//! For debuggers: where the code of each step starts, and how to find the caller's frame there.

use rcc_codegen::debug::Anchors;
use rcc_codegen::machine::{Area, Finished, Step};
use rcc_ir::{Result, Type};
use rcc_object::UnwindStep;
use regalloc2::{PReg, SpillSlot};

use super::Emit;
use super::frame::StackFrame;
use super::item::Item;
use crate::Arm;
use crate::encode::Save;
use crate::inst::{Bank, Register, SP};
use crate::registers::bank_of;
use crate::selected::Selected;

/// DWARF's number for D0.
const FIRST_DOUBLE: u16 = 256;
/// The same for S0.
const FIRST_SINGLE: u16 = 64;

pub fn anchors(target: &Arm, function: &Finished<Selected>) -> Result<Anchors> {
    let frame = StackFrame::new(target, function)?;
    let numbered = |(base, offset): (Register, i32)| (base.number.into(), offset.into());
    Ok(Anchors {
        spills: numbered(frame.locate_spill(SpillSlot::new(0))),
        incoming: numbered(frame.locate(Area::Incoming)),
    })
}

/// Vectors have no number.
pub fn dwarf_register(target: &Arm, register: PReg, ty: Type) -> Option<u16> {
    let register = (!ty.is_vector()).then(|| target.unit.register(register, bank_of(ty), 0))?;
    let first = match register.bank {
        Bank::Core => 0,
        Bank::S => FIRST_SINGLE,
        Bank::D => FIRST_DOUBLE,
        _ => return None,
    };
    Some(first + u16::from(register.number))
}

/// Follows the items as they are written.
#[derive(Default)]
pub(super) struct Describer {
    /// The rules that each [`Item::Unwind`] of the prologue adds.
    prologue: Vec<Vec<UnwindStep>>,
    saves_passed: usize,
    steps_passed: usize,
    is_framed: bool,
}

impl Describer {
    pub fn new(items: &[Item]) -> Self {
        let (mut depth, mut has_frame_pointer) = (0, false);
        let mut prologue = Vec::new();
        for item in items {
            if let Item::Unwind(save) = *item {
                prologue.push(rules(save, &mut depth, &mut has_frame_pointer));
            }
        }
        Describer {
            prologue,
            ..Describer::default()
        }
    }
}

/// `depth` is the distance from the stack pointer to the canonical frame address.
fn rules(save: Save, depth: &mut i32, has_frame_pointer: &mut bool) -> Vec<UnwindStep> {
    let (mask, first, size) = match save {
        Save::Core(mask) => (mask, 0, 4),
        Save::Doubles(mask) => (mask, FIRST_DOUBLE, 8),
        Save::Pad(bytes) => {
            *depth += bytes as i32;
            (0, 0, 0)
        }
        Save::FramePointer { register, offset } => {
            *has_frame_pointer = true;
            let (register, offset) = (register.number.into(), *depth - offset);
            return vec![UnwindStep::Cfa { register, offset }];
        }
    };
    let mut rules = Vec::new();
    for number in (0..32).rev().filter(|number| mask >> number & 1 != 0) {
        *depth += size;
        let (register, offset) = (first + number, -*depth);
        rules.push(UnwindStep::Saved { register, offset });
    }
    rules.extend((!*has_frame_pointer).then_some(UnwindStep::CfaOffset(*depth)));
    rules
}

impl Emit<'_, '_> {
    /// Notes that the items made since the last call come from the step at `position`.
    #[inline]
    pub(super) fn note_origins(&mut self, position: usize) {
        if self.function.is_described() {
            self.origins.resize(self.items.len(), position as u32);
        }
    }

    /// Drops the items that passes have removed.
    pub(super) fn drop_removed(&mut self) {
        let mut items = self.items.iter();
        (self.origins).retain(|_| !matches!(items.next(), Some(Item::Nothing)));
        self.items.retain(|item| !matches!(item, Item::Nothing));
    }

    /// To be called before the item at `index` is written.
    pub(super) fn describe(&mut self, index: usize, describer: &mut Describer) {
        let position = self.origins[index] as usize;
        if position >= describer.steps_passed {
            self.out.buffer.mark(position);
            let mut is_framed = describer.is_framed;
            for passed in describer.steps_passed.saturating_sub(1)..=position {
                match self.function.steps[passed] {
                    Step::Block { framed, .. } => is_framed = framed,
                    Step::Epilogue if passed < position => is_framed = false,
                    _ => {}
                }
            }
            describer.steps_passed = position + 1;
            self.set_framed(is_framed, describer);
        }
        if let Item::Unwind(_) = self.items[index] {
            for &rule in &describer.prologue[describer.saves_passed] {
                self.out.buffer.unwind(rule);
            }
            (describer.saves_passed, describer.is_framed) = (describer.saves_passed + 1, true);
        }
    }

    fn set_framed(&mut self, is_framed: bool, describer: &mut Describer) {
        if std::mem::replace(&mut describer.is_framed, is_framed) == is_framed {
            return;
        }
        let (register, offset) = (SP.number.into(), 0);
        self.out.buffer.unwind(UnwindStep::Cfa { register, offset });
        for &rule in describer.prologue.iter().flatten() {
            match rule {
                _ if is_framed => self.out.buffer.unwind(rule),
                UnwindStep::Saved { register, .. } => {
                    self.out.buffer.unwind(UnwindStep::Restored(register));
                }
                _ => {}
            }
        }
    }
}
