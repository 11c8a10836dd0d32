//! The stack pointer, frames, the stack protector, and intrinsics that talk to the processor.

use rcc_codegen::dag::Node;
use rcc_ir::{Intrinsic, Result};
use regalloc2::{Operand, VReg};

use super::Lower;
use super::operands::{Arg, Named, Number, Read, number};
use crate::features::Features;
use crate::inst::{Address, SP, Shape};
use crate::registers::FP;
use crate::selected::{Selected, Symbol};
use crate::table::Op::*;
use crate::table::system_register;

/// The numbers of `brk` that debuggers and kernels know.
pub const TRAP: i64 = 1;
const DEBUG_TRAP: i64 = 0xf000;
const SANITISER_TRAP: i64 = 0x5500;

impl Lower<'_, '_> {
    pub(super) fn effect(&mut self, node: Node, intrinsic: Intrinsic) -> Result<Option<VReg>> {
        let dag = self.dag;
        let depth = || dag.as_int(dag.operand(node, 0)).unwrap_or(0);
        Ok(Some(match intrinsic {
            Intrinsic::StackSave => self.copy_of(SP),
            Intrinsic::ThreadPointer => self.thread_pointer(),
            Intrinsic::FrameAddress => self.frame_address(depth())?,
            Intrinsic::AddressOfReturnAddress => {
                let frame = self.frame_address(0)?;
                self.add_constant(frame, 8, Shape::X)
            }
            Intrinsic::ReturnAddress => {
                let (frame, result) = (self.frame_address(depth())?, self.fresh(Shape::X));
                let signed = self.load_word(frame, 8);
                self.emit(
                    Selected::Unsigned,
                    &[Operand::reg_def(result), Operand::reg_use(signed)],
                );
                result
            }
            Intrinsic::ReadCycleCounter => self.read_system("cntvct_el0"),
            Intrinsic::GetRounding => self.rounding_mode(),
            _ => {
                self.effect_without_result(node, intrinsic);
                return Ok(None);
            }
        }))
    }

    fn effect_without_result(&mut self, node: Node, intrinsic: Intrinsic) {
        let dag = self.dag;
        let constant = |index: usize| dag.as_int(dag.operand(node, index)).unwrap_or(0) as i64;
        let mut trap = |code: i64| self.op(Brk, Shape::X, &[Number(code), Arg::Ordered]);
        match intrinsic {
            Intrinsic::Trap => trap(TRAP),
            Intrinsic::DebugTrap => trap(DEBUG_TRAP),
            Intrinsic::UbsanTrap => trap(SANITISER_TRAP | constant(0)),
            Intrinsic::StackRestore => {
                let [saved] = self.inputs(node);
                self.op(Mov_sp, Shape::X, &[Named(SP), saved, Arg::Ordered]);
            }
            Intrinsic::Prefetch => {
                let purpose = if constant(3) == 0 {
                    1
                } else {
                    2 * (constant(1) & 1)
                };
                let cache = [1, 4, 2, 0][constant(2) as usize & 3];
                let mut args = self.address(dag.operand(node, 0), 8);
                args.extend([Number(purpose << 3 | cache), Arg::Ordered]);
                self.op(Prfm, Shape::X, &args);
            }
            Intrinsic::ClearCache => {
                let range = [0, 1].map(|index| self.register(dag.operand(node, index)));
                self.call_with_words(Symbol::Named("__clear_cache"), &range);
            }
            _ => self.unselectable(node),
        }
    }

    fn read_system(&mut self, name: &str) -> VReg {
        let register =
            system_register(name).expect("the table has the registers that selection reads");
        self.define(Mrs, Shape::X, &[Number(register), Arg::Ordered])
    }

    pub(super) fn thread_pointer(&mut self) -> VReg {
        self.read_system(if self.target.is_apple {
            "tpidrro_el0"
        } else {
            "tpidr_el0"
        })
    }

    fn load_word(&mut self, base: VReg, offset: i32) -> VReg {
        self.define(Ldr, Shape::X, &[Arg::Memory(Address::at(base, offset))])
    }

    fn copy_of(&mut self, register: u8) -> VReg {
        self.use_frame();
        self.define(Add_imm, Shape::X, &[Named(register), Arg::Ordered])
    }

    fn frame_address(&mut self, depth: u64) -> Result<VReg> {
        self.keep_frame_chain(depth)?;
        let own = self.copy_of(FP);
        Ok((0..depth).fold(own, |frame, _| self.load_word(frame, 0)))
    }

    /// C numbers the modes as the control register does, but starts one earlier, at towards zero.
    fn rounding_mode(&mut self) -> VReg {
        const LOWEST_BIT: u32 = 22;
        if !self.target.has(Features::FP) {
            return self.integer_constant(1);
        }
        let control = self.read_system("fpcr");
        let next = self.add_constant(control, 1 << LOWEST_BIT, Shape::W);
        self.define(Ubfx, Shape::W, &[Read(next), number(LOWEST_BIT), Number(2)])
    }

    pub(super) fn allocate(&mut self, node: Node) -> VReg {
        let (result, size) = (self.fresh(Shape::X), self.first_operand(node));
        self.use_frame();
        self.emit(
            Selected::Allocate,
            &[Operand::reg_def(result), Operand::reg_use(size)],
        );
        result
    }

    pub(super) fn stack_guard(&mut self, node: Node, check: bool) {
        let mut copy = self.address(self.dag.operand(node, 0), 8);
        let variable = self.define_constant(
            Selected::ListedAddress(Symbol::Named("__stack_chk_guard")),
            Shape::X,
        );
        let guard = Read(self.load_word(variable, 0));
        if !check {
            copy.insert(0, guard);
            return self.op(Str, Shape::X, &copy);
        }
        let kept = self.define(Ldr, Shape::X, &copy);
        self.op(Cmp, Shape::X, &[guard, Read(kept)]);
        self.note_call(0);
        self.emit(Selected::FailUnlessEqual, &[]);
    }
}
