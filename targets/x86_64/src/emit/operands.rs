//! From allocations, frame areas and symbols to the operands of iced-x86's instructions.

use iced_x86::{Code, Instruction, MemoryOperand, OpKind, Register};
use rcc_ir::Align;
use regalloc2::Allocation;

use super::Emit;
use crate::encode::Reference;
use crate::inst::{Address, Base, Place, Plain, Prefixes, Symbol};
use crate::registers::Size;

const NOTRACK: u8 = 0x3e;

#[derive(Clone, Copy)]
pub enum Arg {
    Register(Register),
    Memory(MemoryOperand),
    Immediate(OpKind, i64),
    /// The target of a direct call or jump, which a relocation fills in.
    Callee,
}

impl From<Register> for Arg {
    fn from(register: Register) -> Self {
        Arg::Register(register)
    }
}

fn is_call(code: Code) -> bool {
    matches!(code, Code::Call_rel32_64 | Code::Call_rm64)
}

pub fn at(base: Register, offset: i64) -> Arg {
    Arg::Memory(MemoryOperand::with_base_displ(base, offset))
}

pub fn immediate(value: i64) -> Arg {
    Arg::Immediate(OpKind::Immediate32to64, value)
}

#[inline(always)]
pub fn instruction(code: Code, args: &[Arg]) -> Instruction {
    let mut instruction = Instruction::new();
    instruction.set_code(code);
    for (index, &arg) in args.iter().enumerate() {
        set_operand(&mut instruction, index as u32, arg);
    }
    instruction
}

#[inline(always)]
fn set_operand(instruction: &mut Instruction, index: u32, arg: Arg) {
    match arg {
        Arg::Register(register) => instruction.set_op_register(index, register),
        Arg::Callee => instruction.set_op_kind(index, OpKind::NearBranch64),
        Arg::Immediate(kind, value) => {
            instruction.set_op_kind(index, kind);
            instruction.set_immediate_i64(index, value);
        }
        Arg::Memory(memory) => {
            instruction.set_op_kind(index, OpKind::Memory);
            instruction.set_memory_base(memory.base);
            instruction.set_memory_index(memory.index);
            instruction.set_memory_index_scale(memory.scale);
            instruction.set_memory_displacement64(memory.displacement as u64);
            instruction.set_memory_displ_size(memory.displ_size);
            if memory.segment_prefix != Register::None {
                instruction.set_segment_prefix(memory.segment_prefix);
            }
        }
    }
}

#[inline]
pub fn register(place: Allocation, size: Size) -> Register {
    size.name(place.as_reg().expect("this operand asked for a register"))
}

impl Emit<'_, '_> {
    #[inline]
    pub(super) fn allocated(&self, place: Allocation, size: Size) -> Arg {
        match place.as_stack() {
            Some(slot) => {
                let (base, offset) = self.frame.spill_slot(slot);
                at(base, offset)
            }
            None => Arg::Register(register(place, size)),
        }
    }

    #[inline(always)]
    pub(super) fn memory(&self, address: &Address<u8>, places: &[Allocation]) -> MemoryOperand {
        let named = |operand: u8| register(places[usize::from(operand)], Size::Qword);
        let (base, offset) = match address.base {
            Base::None => (Register::None, 0),
            Base::Register(operand) => (named(operand), 0),
            Base::Stack(area) => self.frame.area(area, &self.function.layout),
            Base::InstructionPointer => (Register::RIP, 0),
        };
        let index = address.index.map_or(Register::None, named);
        MemoryOperand::new(
            base,
            index,
            address.scale.into(),
            offset + i64::from(address.displacement),
            8,
            false,
            address.segment,
        )
    }

    #[inline]
    pub(super) fn plain(&mut self, plain: &Plain, places: &[Allocation], position: usize) {
        let mut instruction = instruction(plain.code, &[]);
        for (index, &place) in (0..).zip(&plain.places) {
            let arg = match place {
                Place::None => break,
                Place::Operand(operand, size) => {
                    self.is_dirty |= size.is_wide();
                    self.allocated(places[usize::from(operand)], size)
                }
                Place::Named(register) => Arg::Register(register),
                Place::Memory => Arg::Memory(self.memory(&plain.address, places)),
                Place::Scattered(size) => {
                    let mut memory = self.memory(
                        &Address {
                            index: None,
                            ..plain.address
                        },
                        places,
                    );
                    memory.index = plain.address.index.map_or(Register::None, |operand| {
                        register(places[usize::from(operand)], size)
                    });
                    Arg::Memory(memory)
                }
                Place::Immediate(kind) => Arg::Immediate(kind, plain.immediate),
                Place::Callee => Arg::Callee,
            };
            set_operand(&mut instruction, index, arg);
        }
        if plain.prefixes != Prefixes::default() || plain.mask.is_some() {
            self.add_prefixes(&mut instruction, plain, places);
        }
        match self.reference(&plain.address) {
            Some(reference) => {
                self.known.forget();
                crate::encode::shorten(&mut instruction);
                self.out.emit_referring(instruction, reference);
                self.follows_call = false;
            }
            None if plain.code == Code::Jmp_rm64 && self.ends_windows_epilogue(position) => {
                self.jump_out_through(instruction.op0_register());
            }
            None if self.improve(&mut instruction, position) => self.put(&mut instruction),
            None => {}
        }
        self.follows_call |= is_call(plain.code);
        if plain.prefixes.marks_return {
            self.op(Code::Endbr64, &[]);
        }
        if plain.prefixes.popped > 0 && is_call(plain.code) {
            self.move_stack_pointer(-i64::from(plain.prefixes.popped));
        }
    }

    fn add_prefixes(
        &mut self,
        instruction: &mut Instruction,
        plain: &Plain,
        places: &[Allocation],
    ) {
        let Prefixes {
            lock,
            zeroing,
            quiet,
            rounding,
            leaves,
            untracked,
            popped,
            ..
        } = plain.prefixes;
        instruction.set_has_lock_prefix(lock);
        instruction.set_zeroing_masking(zeroing);
        instruction.set_suppress_all_exceptions(quiet);
        instruction.set_rounding_control(rounding);
        if let Some(operand) = plain.mask {
            instruction.set_op_mask(register(places[usize::from(operand)], Size::Mask));
        }
        if leaves {
            self.clear_upper_halves();
        }
        if popped > 0 && !is_call(plain.code) {
            self.release_arguments(popped.into());
        }
        if untracked {
            self.out.bytes(&[NOTRACK]);
        }
    }

    #[inline]
    pub(super) fn reference(&mut self, address: &Address<u8>) -> Option<Reference> {
        let (symbol, modifier) = address.symbol?;
        Some(Reference {
            modifier,
            ..Reference::new(self.symbol(symbol))
        })
    }

    fn symbol(&mut self, symbol: Symbol) -> rcc_object::Symbol {
        match symbol {
            Symbol::Global(id) => rcc_object::Symbol::Global(id),
            Symbol::External(name) => {
                rcc_object::Symbol::Named(self.function.tables.externals[name as usize].clone())
            }
            Symbol::System(variable) => self.out.library_symbol(variable.keyword()),
            Symbol::BlockAddress { function, label } => {
                rcc_object::Symbol::BlockAddress { function, label }
            }
            Symbol::Constant(index) => {
                let bytes = &self.function.machine.constants[index as usize];
                self.out.constant(bytes, Align::of(bytes.len() as u64))
            }
            Symbol::JumpTable(index) => self.jump_table(index),
        }
    }

    /// Copies of one indirect jump share their table.
    fn jump_table(&mut self, index: u32) -> rcc_object::Symbol {
        let slot = index as usize;
        self.jump_tables
            .resize(self.jump_tables.len().max(slot + 1), None);
        let labels = || {
            self.function
                .jump_table(index)
                .map(|block| self.labels[rcc_ir::EntityRef::index(block)])
                .collect::<Vec<_>>()
        };
        self.jump_tables[slot]
            .get_or_insert_with(|| self.out.jump_table(&labels()))
            .clone()
    }
}
