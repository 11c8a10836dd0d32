//! The stack pointer, frames, the stack protector, and intrinsics that talk to the processor.

use rcc_codegen::dag::Node;
use rcc_ir::{Error, Intrinsic, Result};
use regalloc2::{Operand, VReg};

use super::Lower;
use super::address::{Address, Reach};
use super::operands::{Given, immediate, named, read, word};
use crate::features::Features;
use crate::inst::{Register, SP};
use crate::mnemonic::Mnemonic::*;
use crate::registers::FRAME_POINTER;
use crate::selected::{Selected, Symbol};

/// The `udf` that debuggers and kernels know as a trap.
pub const TRAP: i32 = 254;

impl Lower<'_, '_> {
    pub(super) fn effect(&mut self, node: Node, intrinsic: Intrinsic) -> Result<Option<VReg>> {
        let dag = self.dag;
        let number = |index: usize| dag.as_int(dag.operand(node, index)).unwrap_or(0);
        Ok(Some(match intrinsic {
            Intrinsic::StackSave => self.copy_of(SP),
            Intrinsic::ThreadPointer => self.thread_pointer(),
            Intrinsic::FrameAddress => self.frame_address(number(0))?,
            Intrinsic::AddressOfReturnAddress => {
                let frame = self.frame_address(0)?;
                self.add_word(frame, 4)
            }
            Intrinsic::ReturnAddress => {
                let frame = self.frame_address(number(0))?;
                self.load_word(frame, 4)
            }
            Intrinsic::GetRounding => self.rounding_mode(),
            _ => {
                self.effect_without_result(node, intrinsic)?;
                return Ok(None);
            }
        }))
    }

    fn effect_without_result(&mut self, node: Node, intrinsic: Intrinsic) -> Result<()> {
        let dag = self.dag;
        match intrinsic {
            Intrinsic::StackRestore => {
                let [saved] = self.inputs(node);
                self.op(Mov, &[named(SP), saved]);
            }
            Intrinsic::Prefetch => {
                let is_data = dag.as_int(dag.operand(node, 3)) == Some(1);
                let address = self.address(dag.operand(node, 0), Reach::CORE);
                self.op(if is_data { Pld } else { Pli }, &[Given::Memory(address)]);
            }
            Intrinsic::ClearCache => {
                let range = [0, 1].map(|index| self.register(dag.operand(node, index)));
                self.call_with_words("__clear_cache", &range);
            }
            Intrinsic::DebugTrap => self.op(Bkpt, &[immediate(0)]),
            Intrinsic::Trap | Intrinsic::UbsanTrap => self.op(Udf, &[immediate(TRAP)]),
            _ => {
                return Err(Error::unsupported(format_args!(
                    "'llvm.{}' on Arm",
                    intrinsic.info().name
                )));
            }
        }
        Ok(())
    }

    fn load_word(&mut self, base: VReg, offset: i32) -> VReg {
        self.define(Ldr, &[Given::Memory(Address::Offset(base, offset))])
    }

    fn copy_of(&mut self, register: Register) -> VReg {
        self.use_frame();
        self.define(Mov, &[named(register)])
    }

    fn frame_address(&mut self, depth: u64) -> Result<VReg> {
        self.keep_frame_chain(depth)?;
        let own = self.copy_of(FRAME_POINTER);
        Ok((0..depth).fold(own, |frame, _| self.load_word(frame, 0)))
    }

    /// C numbers the modes as the status register does, but starts one earlier, at towards zero.
    fn rounding_mode(&mut self) -> VReg {
        const LOWEST_BIT: u32 = 22;
        if !self.has(Features::FP_REGISTERS) {
            return self.word_constant(1);
        }
        let status = self.define(Vmrs, &[word("fpscr")]);
        let next = self.add_word(status, 1 << LOWEST_BIT);
        self.define(Ubfx, &[read(next), immediate(LOWEST_BIT), immediate(2)])
    }

    /// Lowers the stack pointer. The new space starts above the area for outgoing arguments.
    pub(super) fn allocate(&mut self, node: Node) -> VReg {
        let ([size], old) = (self.inputs(node), self.copy_of(SP));
        let lowered = self.define(Sub, &[read(old), size]);
        let aligned = self.define(Bic, &[read(lowered), immediate(7)]);
        self.op(Mov, &[named(SP), read(aligned)]);
        let result = self.fresh();
        self.emit(Selected::AboveArguments, &[Operand::reg_def(result)]);
        result
    }

    pub(super) fn stack_guard(&mut self, node: Node, check: bool) {
        let copy = Given::Memory(self.address(self.dag.operand(node, 0), Reach::CORE));
        let variable = self.external_address(Symbol::Named("__stack_chk_guard"));
        let guard = self.load_word(variable, 0);
        if !check {
            return self.op(Str, &[read(guard), copy]);
        }
        let kept = self.define(Ldr, &[copy]);
        self.op(Cmp, &[read(guard), read(kept)]);
        self.note_call(0);
        self.emit(Selected::FailUnlessEqual, &[]);
    }
}
