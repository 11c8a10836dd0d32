//! The instructions that are not one row of the table.

use rcc_codegen::flags::Condition;
use rcc_ir::{Align, GlobalId, Result};
use rcc_object::Symbol as ObjectSymbol;
use regalloc2::Allocation;

use super::peephole::Registers;
use super::{Emit, JUMPS, number_of};
use crate::asm::AsmOperand;
use crate::encode::{Branch, Modifier, Reference, make_integer};
use crate::inst::{Address, Inst, SP, Shape};
use crate::lower::{AsmPlace, TRAP};
use crate::registers::{LR, SCRATCH};
use crate::selected::{Selected, Symbol};
use crate::table::Op::{self, *};

impl Emit<'_, '_> {
    pub(super) fn symbol(&self, symbol: Symbol) -> ObjectSymbol {
        match symbol {
            Symbol::Global(id) => ObjectSymbol::Global(id),
            Symbol::External(index) => {
                ObjectSymbol::Named(self.function.tables.externals[index as usize].clone())
            }
            Symbol::Named(name) => self.writer.library_symbol(name),
            Symbol::Outlined(stem, access) => {
                let ordering = access.choose(["relax", "acq", "rel", "acq_rel"]);
                self.writer
                    .library_symbol(&format!("__aarch64_{stem}{}_{ordering}", access.size))
            }
            Symbol::BlockAddress { function, label } => {
                ObjectSymbol::BlockAddress { function, label }
            }
        }
    }

    pub(super) fn sequence(&mut self, inst: Selected, places: &[Allocation]) -> Result<()> {
        let first = places.first().copied().map_or(0, number_of);
        match inst {
            Selected::Bits(value, shape) => self.bits(places[0], value, shape),
            Selected::Literal(index, shape) => {
                let bytes = &self.function.machine.constants[index as usize];
                let symbol = self.writer.constant(bytes, Align::of(bytes.len() as u64));
                let load = Inst::access(Ldr, shape, &[first], Address::at(SCRATCH, 0));
                self.through_page(
                    SCRATCH,
                    load,
                    Reference::new(symbol, Modifier::Low),
                    Modifier::Page,
                );
            }
            Selected::Address(symbol, addend) => {
                let low = Reference {
                    addend: addend.into(),
                    ..Reference::new(self.symbol(symbol), Modifier::Low)
                };
                self.through_page(
                    first,
                    Inst::new(Add_imm, Shape::X, &[first; 2], &[]),
                    low,
                    Modifier::Page,
                );
            }
            Selected::ListedAddress(symbol) => {
                let load = Inst::access(Ldr, Shape::X, &[first], Address::at(first, 0));
                self.through_page(
                    first,
                    load,
                    Reference::new(self.symbol(symbol), Modifier::GotLow),
                    Modifier::GotPage,
                );
            }
            Selected::StackAddress(area, offset) => {
                let (base, start) = self.frame.area(area, &self.function.layout);
                self.add_offset(first, base, start + i64::from(offset));
            }
            Selected::Call(callee, end) => {
                self.leave(Blr, Branch::Call, callee, first);
                if end.returns_twice && self.target.marks_branch_targets {
                    self.mark_target(JUMPS);
                }
                self.add_offset(SP, SP, -i64::from(end.popped));
            }
            Selected::TailCall(callee, popped) => {
                self.add_offset(SP, SP, popped.into());
                self.leave(Br, Branch::Always, callee, first);
            }
            Selected::Return(popped) => {
                self.add_offset(SP, SP, popped.into());
                self.put(Inst::bare(Ret));
            }
            Selected::JumpTable(table) => {
                let labels = self
                    .function
                    .jump_table(table)
                    .map(|block| self.label(block))
                    .collect();
                self.out().table_branch(first.into(), labels);
            }
            Selected::Unreachable => self.unreachable(),
            // The area for outgoing arguments stays at the bottom, so the new space is above it.
            Selected::Allocate => {
                self.op(Sub_sp, &[SCRATCH, SP, number_of(places[1])], &[]);
                self.lower_to(SCRATCH, self.function.settings.probes_stack);
                self.add_offset(first, SP, self.function.machine.frame.outgoing_size as i64);
            }
            Selected::FailUnlessEqual => {
                let intact = self.writer.new_label();
                self.jump(Branch::If(Condition::Eq), intact);
                self.leave(
                    Blr,
                    Branch::Call,
                    Some(Symbol::Named("__stack_chk_fail")),
                    0,
                );
                self.out().bind(intact);
            }
            Selected::FindThreadLocal(id) => self.find_thread_local(id),
            Selected::Unsigned => {
                self.op(Mov, &[LR, number_of(places[1])], &[]);
                self.put(Inst::bare(Xpaclri));
                self.op(Mov, &[first, LR], &[]);
            }
            Selected::AtomicUpdate(op, access) => self.atomic_update(op, access, places),
            Selected::CompareExchange(access) => self.compare_exchange(access, places),
            Selected::Asm(index) => self.inline_asm(index, places)?,
            Selected::Plain(_) | Selected::Branch(_) => {
                unreachable!("these have steps of their own")
            }
        }
        Ok(())
    }

    fn bits(&mut self, place: Allocation, value: u64, shape: Shape) {
        let (register, own) = (number_of(place), Registers::of(place));
        if shape.is_general() {
            return make_integer(register, value)
                .into_iter()
                .for_each(|inst| self.offer(inst, own, own));
        }
        make_integer(SCRATCH, value)
            .into_iter()
            .for_each(|inst| self.put(inst));
        let (op, shape) = match shape {
            Shape::S => (Fmov_from_w, shape),
            Shape::D | Shape::D1 => (Fmov_from_x, Shape::D),
            _ => (Dup, shape),
        };
        self.put(Inst::new(op, shape, &[register, SCRATCH], &[]));
    }

    /// Puts the page of a reference in `register`, and completes it with `inst`.
    fn through_page(&mut self, register: u8, inst: Inst, low: Reference, modifier: Modifier) {
        let page = Reference {
            modifier,
            ..low.clone()
        };
        self.out()
            .put_with(&Inst::new(Adrp, Shape::X, &[register], &[]), Some(&page));
        self.out().put_with(&inst, Some(&low));
    }

    /// Calls or jumps to a symbol, or else to where `register` points.
    fn leave(&mut self, indirect: Op, direct: Branch, callee: Option<Symbol>, register: u8) {
        match callee.map(|callee| self.symbol(callee)) {
            Some(symbol) => self.out().branch_far(direct, symbol.into(), 0),
            None => self.op(indirect, &[register], &[]),
        }
    }

    /// After a call that does not return, nothing is needed but an address within the function.
    fn unreachable(&mut self) {
        use rcc_codegen::machine::Step;
        let steps = &self.function.steps;
        let follows_call = matches!(steps[self.position - 1], Step::Inst(index)
            if matches!(self.function.inst(index).0, Selected::Call(..)));
        if !follows_call || self.position + 1 == steps.len() {
            self.op(Brk, &[], &[TRAP]);
        }
    }

    /// In the form that linkers relax.
    fn find_thread_local(&mut self, id: GlobalId) {
        let low = Reference::new(ObjectSymbol::Global(id), Modifier::DescriptorLow);
        let load = |register: u8| Inst::access(Ldr, Shape::X, &[register], Address::at(0, 0));
        if self.target.is_apple {
            self.through_page(0, load(0), low, Modifier::DescriptorPage);
            self.put(load(1));
        } else {
            self.through_page(0, load(1), low.clone(), Modifier::DescriptorPage);
            self.out()
                .put_with(&Inst::new(Add_imm, Shape::X, &[0, 0], &[]), Some(&low));
            self.out().mark_descriptor_call(low.target);
        }
        self.op(Blr, &[1], &[]);
    }

    fn inline_asm(&mut self, index: u32, places: &[Allocation]) -> Result<()> {
        let (asm, operands) = &self.extras.asms[index as usize];
        let operands = operands.iter().map(|operand| match *operand {
            AsmPlace::Register(number, shape) => {
                AsmOperand::Register(number_of(places[number]), shape)
            }
            AsmPlace::Memory(number) => AsmOperand::Memory(number_of(places[number])),
            AsmPlace::Immediate(value) => AsmOperand::Immediate(value),
            AsmPlace::Symbol(id, addend) => {
                AsmOperand::Symbol(ObjectSymbol::Global(id).into(), addend)
            }
            AsmPlace::Label(number) => {
                AsmOperand::Label(self.label(self.function.asm_label(number)))
            }
        });
        let operands: Vec<AsmOperand> = operands.collect();
        self.out().inline_asm(&asm.template, &operands)
    }
}
