//! The stack pointer, frames, the stack protector, and intrinsics that talk to the processor.

use iced_x86::{Code, Register};
use rcc_codegen::dag::{Memory, Node};
use rcc_codegen::machine::{Area, Role};
use rcc_ir::{Align, Error, Intrinsic, Result, Type};
use regalloc2::{Operand, PRegSet, VReg};

use super::Lower;
use super::operands::{Arg, byte, read};
use crate::encode::Modifier;
use crate::inst::{Address, Base, Inst, Symbol, SystemVariable};
use crate::opcodes::OR;
use crate::registers::{R10, R11, RAX, RDX, Size};
use crate::system::System;
use crate::windows;

/// Where Linux's C libraries keep the stack protector's guard, from the thread pointer.
const GUARD_OFFSET: i32 = 0x28;
const RETURN_ADDRESS: Address<VReg> = Address::new(Base::Stack(Area::Incoming), -8);

impl Lower<'_, '_> {
    pub(super) fn effect(&mut self, node: Node, intrinsic: Intrinsic) -> Result<Option<VReg>> {
        let dag = self.dag;
        let number = |index: usize| dag.as_int(dag.operand(node, index)).unwrap_or(0);
        Ok(Some(match intrinsic {
            Intrinsic::StackSave => self.copy_of(Register::RSP),
            Intrinsic::ThreadPointer if self.target.system != System::Unix => {
                return Err(Error::unsupported("on this system, 'llvm.thread.pointer'"));
            }
            // `setjmp` hands it to the unwinder.
            Intrinsic::FrameAddress if self.target.system.is_windows() && number(0) == 0 => {
                self.machine.frame.keeps_frame_pointer = true;
                let base = self.fresh(Size::Qword);
                self.use_frame();
                self.emit(Inst::FrameBase, &[Operand::reg_def(base)]);
                base
            }
            Intrinsic::ThreadPointer => self.load(Type::I64, Address::in_thread(0)),
            Intrinsic::FrameAddress => self.frame_address(number(0))?,
            Intrinsic::AddressOfReturnAddress => self.lea(RETURN_ADDRESS),
            Intrinsic::ReturnAddress if number(0) == 0 => self.load(Type::I64, RETURN_ADDRESS),
            Intrinsic::ReturnAddress => {
                let frame = self.frame_address(number(0))?;
                self.load(Type::I64, Address::new(Base::Register(frame), 8))
            }
            Intrinsic::ReadCycleCounter => self.cycle_counter(),
            Intrinsic::GetRounding => self.rounding_mode(),
            _ => {
                self.effect_without_result(node, intrinsic);
                return Ok(None);
            }
        }))
    }

    fn effect_without_result(&mut self, node: Node, intrinsic: Intrinsic) {
        let dag = self.dag;
        match intrinsic {
            Intrinsic::StackRestore => {
                let saved = self.in_register(dag.operand(node, 0), Size::Qword);
                self.op(Code::Mov_r64_rm64, &[Arg::Named(Register::RSP), saved]);
            }
            Intrinsic::Prefetch if dag.as_int(dag.operand(node, 3)) == Some(1) => {
                let by_locality = [
                    Code::Prefetchnta_m8,
                    Code::Prefetcht2_m8,
                    Code::Prefetcht1_m8,
                    Code::Prefetcht0_m8,
                ];
                let locality = dag.as_int(dag.operand(node, 2)).unwrap_or(3).min(3) as usize;
                let address = self.memory_address(dag.operand(node, 0), Memory::plain(Align::ONE));
                self.op(by_locality[locality], &[Arg::Memory(address)]);
            }
            // The processor keeps its instruction cache coherent, and fills it without hints.
            Intrinsic::Prefetch | Intrinsic::ClearCache => {}
            Intrinsic::DebugTrap => self.op(Code::Int3, &[]),
            Intrinsic::Trap | Intrinsic::UbsanTrap => self.op(Code::Ud2, &[]),
            _ => self.unselectable(node),
        }
    }

    fn copy_of(&mut self, register: Register) -> VReg {
        self.use_frame();
        self.define(Code::Mov_r64_rm64, Size::Qword, &[Arg::Named(register)])
    }

    fn frame_address(&mut self, depth: u64) -> Result<VReg> {
        self.keep_frame_chain(depth)?;
        let own = self.copy_of(Register::RBP);
        Ok((0..depth).fold(own, |frame, _| {
            self.load(Type::I64, Address::new(Base::Register(frame), 0))
        }))
    }

    fn cycle_counter(&mut self) -> VReg {
        let size = Size::Qword;
        let (low, high) = (self.fresh(size), self.fresh(size));
        self.op(
            Code::Rdtsc,
            &[(low, RAX), (high, RDX)]
                .map(|(half, register)| Arg::Hidden(Operand::reg_fixed_def(half, register))),
        );
        let raised = self.modify(Code::Shl_rm64_imm8, size, high, &[byte(32)]);
        self.arithmetic(&OR, size, raised, read(low, size))
    }

    pub(super) fn allocate(&mut self, node: Node) -> VReg {
        let (result, size) = (self.fresh(Size::Qword), self.first_operand(node));
        let (size, clobbers) = match self.target.calls_probe {
            true => (
                Operand::reg_fixed_use(size, RAX),
                PRegSet::empty().with(R10).with(R11),
            ),
            false => (Operand::reg_use(size), PRegSet::empty()),
        };
        let operands = [Operand::reg_def(result), size];
        self.emit_as(Role::Plain, Inst::Allocate, &operands, clobbers);
        result
    }

    pub(super) fn stack_guard(&mut self, node: Node, check: bool) {
        let copy = self.memory_address(self.dag.operand(node, 0), Memory::plain(Align::ONE));
        let original = match self.target.system {
            _ if self.module.triple.is_linux() => Address::in_thread(GUARD_OFFSET),
            System::Msvc => Address::of_symbol(
                Symbol::System(SystemVariable::MicrosoftGuard),
                Modifier::None,
            ),
            System::Unix | System::MinGw | System::MacOs => {
                let address = self.symbol_address(Symbol::System(SystemVariable::Guard), false);
                Address::new(Base::Register(address), 0)
            }
        };
        let guard = self.load(Type::I64, original);
        let args = [Arg::Memory(copy), read(guard, Size::Qword)];
        self.op(
            if check {
                Code::Cmp_rm64_r64
            } else {
                Code::Mov_rm64_r64
            },
            &args,
        );
        if check {
            let is_windows = self.target.system.is_windows();
            self.note_call(if is_windows { windows::HOME_SIZE } else { 0 });
            self.emit(Inst::FailUnlessEqual, &[]);
        }
    }
}
