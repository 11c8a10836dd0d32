//! The addresses of thread-local variables, which each object format finds in its own way.

use iced_x86::{Code, Register};
use rcc_codegen::machine::Role;
use rcc_ir::{GlobalId, TlsModel, Type};
use rcc_object::Format;
use regalloc2::{Operand, VReg};

use super::Lower;
use super::operands::Arg;
use crate::encode::Modifier;
use crate::inst::{Address, Base, Inst, Prefixes, Symbol, SystemVariable};
use crate::opcodes::ADD;
use crate::registers::{RAX, RDI, Size, VOLATILE, call_clobbers};

/// Where a Windows thread keeps its list of each library's block of variables.
const BLOCK_LIST_OFFSET: i32 = 0x58;

impl Lower<'_, '_> {
    pub(super) fn thread_local(&mut self, id: GlobalId) -> VReg {
        match self.target.system.format() {
            Format::Elf => self.by_model(id),
            Format::Coff => self.in_library_block(id),
            Format::MachO => self.through_descriptor(id),
        }
    }

    fn in_library_block(&mut self, id: GlobalId) -> VReg {
        let own = Address::of_symbol(Symbol::System(SystemVariable::BlockIndex), Modifier::None);
        let index = self.define(Code::Mov_r32_rm32, Size::Dword, &[Arg::Memory(own)]);
        let in_thread = Address {
            segment: Register::GS,
            ..Address::new(Base::None, BLOCK_LIST_OFFSET)
        };
        let list = self.load(Type::I64, in_thread);
        let entry = Address {
            index: Some(index),
            scale: 8,
            ..Address::new(Base::Register(list), 0)
        };
        let block = self.load(Type::I64, entry);
        self.lea(Address {
            symbol: Some((Symbol::Global(id), Modifier::SectionOffset)),
            ..Address::new(Base::Register(block), 0)
        })
    }

    /// The descriptor starts with the function to call, which preserves the other general registers.
    fn through_descriptor(&mut self, id: GlobalId) -> VReg {
        let slot = Address::of_symbol(Symbol::Global(id), Modifier::Descriptor);
        let (descriptor, result) = (self.load(Type::I64, slot), self.fresh(Size::Qword));
        let args = [
            Arg::Memory(Address::new(Base::Register(descriptor), 0)),
            Arg::Hidden(Operand::reg_fixed_use(descriptor, RDI)),
            Arg::Hidden(Operand::reg_fixed_def(result, RAX)),
            Arg::Prefixes(Prefixes {
                leaves: true,
                ..Prefixes::default()
            }),
        ];
        let clobbers = (call_clobbers(self.target.features) & VOLATILE.invert()).with(RDI);
        self.note_call(0);
        self.op_as(Role::Plain, Code::Call_rm64, &args, clobbers);
        result
    }

    fn by_model(&mut self, id: GlobalId) -> VReg {
        let symbol = Symbol::Global(id);
        match self.target.module.tls_model(&self.module.globals[id]) {
            TlsModel::LocalExec => {
                let thread = self.load(Type::I64, Address::in_thread(0));
                self.lea(Address {
                    symbol: Some((symbol, Modifier::TpOff)),
                    ..Address::new(Base::Register(thread), 0)
                })
            }
            TlsModel::InitialExec => {
                let thread = self.load(Type::I64, Address::in_thread(0));
                self.arithmetic(
                    &ADD,
                    Size::Qword,
                    thread,
                    Arg::Memory(Address::of_symbol(symbol, Modifier::GotTpOff)),
                )
            }
            TlsModel::GeneralDynamic | TlsModel::LocalDynamic => {
                let result = self.fresh(Size::Qword);
                let clobbers = call_clobbers(self.target.features);
                self.note_call(0);
                self.emit_as(
                    Role::Plain,
                    Inst::FindThreadLocal(id),
                    &[Operand::reg_fixed_def(result, RAX)],
                    clobbers,
                );
                result
            }
        }
    }
}
