//! Hands the finished items to the writer.

use rcc_ir::{Align, Result};

use super::Emit;
use super::debug::Describer;
use super::item::{Item, Machine};
use crate::encode::{self, AsmOperand};
use crate::features::Features;
use crate::inst::{Condition, Register};
use crate::lower::AsmPlace;
use crate::selected::{Selected, Symbol};

/// Instructions are fetched by words, so a loop should not start in the middle of one.
const LOOP_ALIGN: Align = Align::of(4);
/// What a jump through a table has declared that it changes.
const TABLE_SCRATCH: Register = Register::core(12);

impl Emit<'_, '_> {
    fn symbol(&self, symbol: Symbol) -> rcc_object::Symbol {
        match symbol {
            Symbol::Global(id) => rcc_object::Symbol::Global(id),
            Symbol::External(index) => {
                rcc_object::Symbol::Named(self.function.tables.externals[index as usize].clone())
            }
            Symbol::Named(name) => rcc_object::Symbol::Named(name.into()),
            Symbol::BlockAddress { function, label } => {
                rcc_object::Symbol::BlockAddress { function, label }
            }
        }
    }

    pub(super) fn write(&mut self) -> Result<()> {
        self.out.buffer.set_handlers(&self.function.tables.handlers);
        if !self.function.unwinds() {
            self.out.cannot_unwind();
        }
        for (number, block) in (0..).zip(self.function.labels()) {
            self.out
                .export_label(number, self.labels[rcc_ir::EntityRef::index(block)]);
        }
        let mut describer = (self.function.is_described()).then(|| Describer::new(self.items));
        for index in 0..self.items.len() {
            if let Some(describer) = &mut describer {
                self.describe(index, describer);
            }
            match self.items[index] {
                Item::Nothing | Item::End => {}
                Item::Plain(Machine { ref inst, .. })
                | Item::Fixed(ref inst)
                | Item::Exit(ref inst) => self.out.inst(inst),
                Item::Literal(register, bits) => {
                    self.out.literal(register, bits, Condition::Always)
                }
                Item::Address(register, reference) => {
                    // GNU as leaves the Thumb bit out of the halves of a distance to a function.
                    let needs_pool = self.function.settings.assembly
                        && reference.reach == encode::Reach::Relative
                        && matches!(reference.symbol, Symbol::Global(id) if self.function.module.globals[id].signature().is_some())
                        && !self.target.has(Features::EXECUTE_ONLY);
                    let reference = encode::Reference {
                        target: self.symbol(reference.symbol),
                        addend: reference.addend,
                        kind: reference.reach,
                    };
                    self.out
                        .address(register, reference, needs_pool || self.prefers_pool());
                }
                Item::Call(symbol) => self.out.call(self.symbol(symbol), Condition::Always),
                Item::TailCall(symbol) => {
                    self.out.tail_call(self.symbol(symbol), Condition::Always)
                }
                Item::Asm(inst) => self.write_asm(inst)?,
                Item::Unwind(save) => self.out.unwind(save),
                Item::EndOfCalls(pad) => self.out.buffer.end_calls(pad),
                Item::Label(label) => self.out.bind(label),
                Item::Align => self.out.align(LOOP_ALIGN),
                Item::Jump(condition, to) => self.out.jump(condition, to),
                Item::JumpIfZero(register, is_zero, to) => {
                    self.out.jump_if_zero(register, is_zero, to)
                }
                Item::LoopStart { count, lane, exit } => self.out.loop_start(count, lane, exit),
                Item::LoopEnd { has_tail, to } => self.out.loop_end(has_tail, to),
                Item::LoopCount(..) | Item::LoopStep => unreachable!("loops have been formed"),
                Item::JumpTable(register, table) => {
                    let targets: Vec<_> = self
                        .function
                        .jump_table(table)
                        .map(|block| self.label(block))
                        .collect();
                    self.out.table_jump(register, TABLE_SCRATCH, &targets);
                }
            }
        }
        Ok(())
    }

    fn write_asm(&mut self, inst: u32) -> Result<()> {
        let (&Selected::Asm(index), allocations) = self.function.inst(inst) else {
            unreachable!("the item was made from such an instruction")
        };
        let (asm, places) = &self.extras.asms[index as usize];
        let real = |register: Register| self.resolve(register, allocations);
        let operands = places.iter().map(|place| match *place {
            AsmPlace::Register(register) => AsmOperand::Register(real(register)),
            AsmPlace::Pair(low, high) => AsmOperand::Pair(real(low), real(high)),
            AsmPlace::Memory(base) => AsmOperand::Memory(real(base)),
            AsmPlace::Label(number) => {
                AsmOperand::Label(self.label(self.function.asm_label(number)))
            }
            AsmPlace::Immediate(value) => AsmOperand::Immediate(value),
            AsmPlace::Symbol(id, offset) => {
                AsmOperand::Symbol(rcc_object::Symbol::Global(id), offset)
            }
        });
        let operands: Vec<AsmOperand> = operands.collect();
        self.out.inline_asm(asm, &operands)
    }
}
