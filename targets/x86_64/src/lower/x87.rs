//! `x86_fp80`. Values live in spill slots; each operation loads its operands on the x87 stack and
//! leaves that empty again.

use iced_x86::{Code, Register};
use rcc_codegen::dag::{Kind, Node};
use rcc_codegen::machine::Area;
use rcc_ir::{BinaryOp, CastOp, Intrinsic, Type};
use regalloc2::{Operand, OperandConstraint, OperandKind, OperandPos, VReg};

use super::Lower;
use super::operands::{Arg, byte, immediate, read};
use crate::inst::{Address, Base};
use crate::opcodes::{AND, MOV, OR, SHR};
use crate::registers::{RCX, Size};

const TOP: Arg = Arg::Named(Register::ST0);
const SECOND: Arg = Arg::Named(Register::ST1);
/// The bits of the control word that make conversions round towards zero.
const TRUNCATE: i64 = 0xc00;

const fn scratch(offset: i32) -> Address<VReg> {
    Address::new(Base::Stack(Area::Scratch), offset)
}

fn in_slot(register: VReg, kind: OperandKind, position: OperandPos) -> Arg {
    Arg::Operand(
        Operand::new(register, OperandConstraint::Stack, kind, position),
        Size::Xmm,
    )
}

impl Lower<'_, '_> {
    /// Pushes a float of 32, 64 or 80 bits, or a signed integer of 32 or 64.
    pub(super) fn push_x87(&mut self, node: Node) {
        let ty = self.dag.ty(node);
        let code = match ty {
            Type::F32 => Code::Fld_m32fp,
            Type::F64 => Code::Fld_m64fp,
            Type::I32 => Code::Fild_m32int,
            Type::I64 => Code::Fild_m64int,
            _ => Code::Fld_m80fp,
        };
        let address = self.constant_bytes(node).map(|bytes| self.pooled(bytes));
        if let Some(address) = address.or_else(|| self.folded_load(node, ty.bits())) {
            return self.op(code, &[Arg::Memory(address)]);
        }
        let value = self.register(node);
        match ty {
            Type::F80 => {
                return self.op(code, &[in_slot(value, OperandKind::Use, OperandPos::Early)]);
            }
            _ if ty.is_int() => self.op(
                MOV.to_memory[Size::of(ty)],
                &[Arg::Memory(scratch(0)), read(value, Size::of(ty))],
            ),
            _ => self.store_from_xmm(ty.bits(), scratch(0), value),
        }
        self.op(code, &[Arg::Memory(scratch(0))]);
    }

    /// Pops the top of the stack as a `ty`.
    pub(super) fn pop_x87(&mut self, ty: Type) -> VReg {
        let code = match ty {
            Type::F32 => Code::Fstp_m32fp,
            Type::F64 => Code::Fstp_m64fp,
            Type::I32 => Code::Fistp_m32int,
            Type::I64 => Code::Fistp_m64int,
            _ => {
                let result = self.fresh(Size::Xmm);
                self.op(
                    Code::Fstp_m80fp,
                    &[in_slot(result, OperandKind::Def, OperandPos::Late)],
                );
                return result;
            }
        };
        self.op(code, &[Arg::Memory(scratch(0))]);
        self.load(ty, scratch(0))
    }

    pub(super) fn x87(&mut self, node: Node) -> VReg {
        let dag = self.dag;
        dag.operands(node)
            .iter()
            .for_each(|&operand| self.push_x87(operand));
        match dag.kind(node) {
            Kind::Binary(BinaryOp::FAdd) => self.op(Code::Faddp_sti_st0, &[SECOND, TOP]),
            Kind::Binary(BinaryOp::FSub) => self.op(Code::Fsubp_sti_st0, &[SECOND, TOP]),
            Kind::Binary(BinaryOp::FMul) => self.op(Code::Fmulp_sti_st0, &[SECOND, TOP]),
            Kind::Binary(BinaryOp::FDiv) => self.op(Code::Fdivp_sti_st0, &[SECOND, TOP]),
            Kind::FNeg => self.op(Code::Fchs, &[]),
            Kind::Intrinsic(Intrinsic::Fabs) => self.op(Code::Fabs, &[]),
            Kind::Intrinsic(Intrinsic::Sqrt) => self.op(Code::Fsqrt, &[]),
            Kind::Cast(CastOp::FpToSi) => return self.pop_truncated(dag.ty(node)),
            Kind::Cast(_) => {}
            _ => self.unselectable(node),
        }
        self.pop_x87(dag.ty(node))
    }

    fn pop_truncated(&mut self, ty: Type) -> VReg {
        let (old, new) = (scratch(8), scratch(10));
        self.op(Code::Fnstcw_m2byte, &[Arg::Memory(old)]);
        let control = self.load(Type::I16, old);
        let control = self.arithmetic(&OR, Size::Dword, control, immediate(TRUNCATE, Size::Dword));
        self.op(
            Code::Mov_rm16_r16,
            &[Arg::Memory(new), read(control, Size::Word)],
        );
        self.op(Code::Fldcw_m2byte, &[Arg::Memory(new)]);
        let result = self.pop_x87(ty);
        self.op(Code::Fldcw_m2byte, &[Arg::Memory(old)]);
        result
    }

    /// Sets the flags as `ucomisd` would.
    pub(super) fn compare_x87(&mut self, left: Node, right: Node) {
        self.push_x87(right);
        self.push_x87(left);
        self.op(Code::Fucomip_st0_sti, &[TOP, SECOND]);
        self.op(Code::Fstp_sti, &[TOP]);
    }

    /// C's `FLT_ROUNDS`, looked up in a table of two-bit entries by the control word's mode.
    pub(super) fn rounding_mode(&mut self) -> VReg {
        const MODES: u64 = 0b00_10_11_01;
        let size = Size::Dword;
        self.op(Code::Fnstcw_m2byte, &[Arg::Memory(scratch(0))]);
        let control = self.load(Type::I16, scratch(0));
        let shifted = self.modify(SHR.by_immediate[size], size, control, &[byte(9)]);
        let position = self.arithmetic(&AND, size, shifted, immediate(6, size));
        let table = self.integer_constant(MODES);
        let count = Arg::Operand(Operand::reg_fixed_use(position, RCX), Size::Byte);
        let entry = self.modify(SHR.by_cl[size], size, table, &[count]);
        self.arithmetic(&AND, size, entry, immediate(3, size))
    }
}
