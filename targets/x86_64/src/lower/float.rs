//! Floats in XMM registers, scalar and packed, and moves between the register files.

use iced_x86::Code;
use rcc_codegen::dag::{Kind, Node};
use rcc_ir::{BinaryOp, CastOp, FloatPredicate, Intrinsic, Type};
use regalloc2::{Operand, VReg};

use super::Lower;
use super::operands::{Arg, byte, read, xmm};
use crate::inst::Inst;
use crate::opcodes::*;
use crate::registers::Size;

/// The immediate of `cmpps` and its kin, and whether it takes the operands exchanged.
fn comparison_number(predicate: FloatPredicate) -> Option<(u8, bool)> {
    use FloatPredicate::*;
    let number = |predicate| {
        [Oeq, Olt, Ole, Uno, Une, Uge, Ugt, Ord]
            .iter()
            .position(|&listed| listed == predicate)
    };
    let direct = number(predicate).map(|number| (number as u8, false));
    direct.or_else(|| Some((number(predicate.swapped())? as u8, true)))
}

impl Lower<'_, '_> {
    /// A scalar or vector in a register or in memory. A vector's memory must be aligned.
    pub(super) fn float_source(&mut self, node: Node) -> Arg {
        let ty = self.dag.ty(node);
        if let Some(bytes) = self
            .constant_bytes(node)
            .filter(|bytes| bytes.iter().any(|&byte| byte != 0))
        {
            return Arg::Memory(self.pooled(bytes));
        }
        let is_aligned = matches!(self.dag.kind(node), Kind::Load(memory) if memory.access.align.bytes() >= 16)
            && self.machine.frame.realign.is_none();
        if (is_aligned || !ty.is_vector())
            && let Some(address) = self.folded_load(node, ty.bits())
        {
            return Arg::Memory(address);
        }
        if ty.is_vector() {
            self.in_register(node, Size::Xmm)
        } else {
            self.anywhere(node, Size::Xmm)
        }
    }

    /// `left op right`.
    pub(super) fn sse_nodes(&mut self, code: Code, left: Node, right: Node) -> VReg {
        let (left, right) = (self.register(left), self.float_source(right));
        self.modify(code, Size::Xmm, left, &[right])
    }

    pub(super) fn float(&mut self, node: Node) -> VReg {
        let (ty, first) = (self.dag.ty(node), self.dag.operand(node, 0));
        match self.dag.kind(node) {
            Kind::Binary(op) => {
                let (left, right) = self.dag.pair(node);
                let (left, right) = if op.is_commutative() {
                    self.commute(left, right)
                } else {
                    (left, right)
                };
                let codes = match op {
                    BinaryOp::FAdd => FLOAT_ADD,
                    BinaryOp::FSub => FLOAT_SUB,
                    BinaryOp::FMul => FLOAT_MUL,
                    _ => FLOAT_DIV,
                };
                self.sse_nodes(codes.of(ty), left, right)
            }
            Kind::FNeg => self.with_sign_mask(Code::Xorps_xmm_xmmm128, first, false),
            Kind::Intrinsic(Intrinsic::Fabs) => {
                self.with_sign_mask(Code::Andps_xmm_xmmm128, first, true)
            }
            Kind::Intrinsic(Intrinsic::CopySign) => {
                let magnitude = self.with_sign_mask(Code::Andps_xmm_xmmm128, first, true);
                let sign =
                    self.with_sign_mask(Code::Andps_xmm_xmmm128, self.dag.operand(node, 1), false);
                self.sse(Code::Orps_xmm_xmmm128, magnitude, sign)
            }
            Kind::Intrinsic(Intrinsic::Sqrt) => self.in_place(FLOAT_SQRT.of(ty), first),
            Kind::FCmp(predicate) => self.compare_to_mask(predicate, self.dag.pair(node)),
            Kind::Cast(op) => self.convert(node, op),
            _ => self.unselectable(node),
        }
    }

    /// An operation that keeps part of its destination, which is therefore its own input.
    fn in_place(&mut self, code: Code, value: Node) -> VReg {
        let value = self.register(value);
        self.sse(code, value, value)
    }

    fn with_sign_mask(&mut self, code: Code, value: Node, inverted: bool) -> VReg {
        let bits = self.dag.ty(value).scalar_bits();
        let mask = self.repeated((1 << (bits - 1)) - u128::from(inverted), bits);
        let value = self.register(value);
        self.modify(code, Size::Xmm, value, &[mask])
    }

    fn convert(&mut self, node: Node, op: CastOp) -> VReg {
        use Code::*;
        let value = self.dag.operand(node, 0);
        let (from, to) = (self.dag.ty(value), self.dag.ty(node));
        let choose = |codes: [[Code; 2]; 2], float: Type, integer: Type| {
            codes[usize::from(float == Type::F64)][usize::from(integer == Type::I64)]
        };
        match op {
            CastOp::FpExt => self.in_place(Cvtss2sd_xmm_xmmm32, value),
            CastOp::FpTrunc => self.in_place(Cvtsd2ss_xmm_xmmm64, value),
            _ if to.is_vector() => {
                let source = self.float_source(value);
                self.define(
                    if op == CastOp::SiToFp {
                        Cvtdq2ps_xmm_xmmm128
                    } else {
                        Cvttps2dq_xmm_xmmm128
                    },
                    Size::Xmm,
                    &[source],
                )
            }
            CastOp::SiToFp => {
                let codes = [
                    [Cvtsi2ss_xmm_rm32, Cvtsi2ss_xmm_rm64],
                    [Cvtsi2sd_xmm_rm32, Cvtsi2sd_xmm_rm64],
                ];
                // Clearing the destination spares the wait for its old contents.
                let (cleared, source) = (self.zero(Size::Xmm), self.source(value, Size::of(from)));
                self.modify(choose(codes, to, from), Size::Xmm, cleared, &[source])
            }
            _ => {
                let codes = [
                    [Cvttss2si_r32_xmmm32, Cvttss2si_r64_xmmm32],
                    [Cvttsd2si_r32_xmmm64, Cvttsd2si_r64_xmmm64],
                ];
                let source = self.float_source(value);
                self.define(choose(codes, from, to), Size::of(to), &[source])
            }
        }
    }

    /// All ones in each lane where the predicate holds.
    fn compare_to_mask(&mut self, predicate: FloatPredicate, (left, right): (Node, Node)) -> VReg {
        use FloatPredicate::*;
        let Some((number, exchanged)) = comparison_number(predicate) else {
            let (parts, joiner) = if predicate == One {
                ([Une, Ord], Code::Andps_xmm_xmmm128)
            } else {
                ([Oeq, Uno], Code::Orps_xmm_xmmm128)
            };
            let [first, second] = parts.map(|part| self.compare_to_mask(part, (left, right)));
            return self.sse(joiner, first, second);
        };
        let (left, right) = if exchanged {
            (right, left)
        } else {
            (left, right)
        };
        let (code, left, right) = (
            FLOAT_CMP.of(self.dag.ty(left)),
            self.register(left),
            self.float_source(right),
        );
        self.modify(code, Size::Xmm, left, &[right, byte(number)])
    }

    pub(super) fn select_float(&mut self, node: Node) -> VReg {
        let (ty, condition) = (self.dag.ty(node), self.dag.operand(node, 0));
        let arms = (self.dag.operand(node, 1), self.dag.operand(node, 2));
        if let (Kind::FCmp(predicate), Type::F32 | Type::F64) = (self.dag.kind(condition), ty)
            && self.dag.ty(self.dag.operand(condition, 0)) == ty
        {
            return self.select_by_mask(ty, predicate, self.dag.pair(condition), arms);
        }
        let (result, if_true, if_false) = (
            self.fresh(Size::Xmm),
            self.register(arms.0),
            self.register(arms.1),
        );
        let condition = self.flags(condition);
        self.emit(
            Inst::MoveIf(condition),
            &[
                Operand::reg_reuse_def(result, 1),
                Operand::reg_use(if_false),
                Operand::reg_use(if_true),
            ],
        );
        result
    }

    fn select_by_mask(
        &mut self,
        ty: Type,
        predicate: FloatPredicate,
        compared: (Node, Node),
        arms: (Node, Node),
    ) -> VReg {
        let as_arms = if compared == arms {
            Some(predicate)
        } else {
            (compared == (arms.1, arms.0)).then(|| predicate.swapped())
        };
        match as_arms {
            Some(FloatPredicate::Olt) => self.sse_nodes(FLOAT_MIN.of(ty), arms.0, arms.1),
            Some(FloatPredicate::Ogt) => self.sse_nodes(FLOAT_MAX.of(ty), arms.0, arms.1),
            _ => {
                let mask = self.compare_to_mask(predicate, compared);
                let (if_true, if_false) = (self.register(arms.0), self.register(arms.1));
                let kept = self.sse(Code::Andps_xmm_xmmm128, if_true, mask);
                let other = self.sse(Code::Andnps_xmm_xmmm128, mask, if_false);
                self.sse(Code::Orps_xmm_xmmm128, other, kept)
            }
        }
    }

    pub(super) fn move_to_xmm(&mut self, value: VReg, size: Size) -> VReg {
        let code = if size == Size::Qword {
            Code::Movq_xmm_rm64
        } else {
            Code::Movd_xmm_rm32
        };
        self.define(code, Size::Xmm, &[read(value, size)])
    }

    pub(super) fn move_from_xmm(&mut self, value: VReg, size: Size) -> VReg {
        self.define(
            if size == Size::Qword {
                Code::Movq_rm64_xmm
            } else {
                Code::Movd_rm32_xmm
            },
            size,
            &[xmm(value)],
        )
    }

    /// Any scalar or vector, in the low bits of an XMM register.
    pub(super) fn in_xmm(&mut self, node: Node) -> VReg {
        let ty = self.dag.ty(node);
        if !ty.is_int() {
            return self.register(node);
        }
        if let Some(address) = self.folded_load(node, ty.bits()) {
            return self.load_into_xmm(ty.bits(), address);
        }
        let value = self.register(node);
        self.move_to_xmm(value, Size::at_least_dword(ty))
    }

    pub(super) fn bitcast(&mut self, node: Node) -> VReg {
        let (ty, value) = (self.dag.ty(node), self.dag.operand(node, 0));
        if !ty.is_int() {
            return self.in_xmm(value);
        }
        if let Some(address) = self.folded_load(value, ty.bits()) {
            return self.load(ty, address);
        }
        let value = self.register(value);
        self.move_from_xmm(value, Size::at_least_dword(ty))
    }
}
