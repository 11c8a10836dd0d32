//! Floats in XMM registers, scalar and packed, and moves between the register files.

use iced_x86::Code;
use rcc_codegen::dag::{Kind, Node};
use rcc_ir::{BinaryOp, CastOp, FloatPredicate, Intrinsic, Type};
use regalloc2::{Operand, VReg};

use super::Lower;
use super::lane_sizes::CURRENT_ROUNDING;
use super::masks::as_extreme;
use super::operands::{Arg, Args, byte, read, xmm};
use crate::features::Features;
use crate::inst::Inst;
use crate::opcodes::*;
use crate::registers::Size;

/// The immediate of `cmpps` and its kin. Those from 8 on need AVX.
pub fn comparison_number(predicate: FloatPredicate) -> u8 {
    use FloatPredicate::*;
    let order = [
        Oeq, Olt, Ole, Uno, Une, Uge, Ugt, Ord, Ueq, Ult, Ule, False, One, Oge, Ogt,
    ];
    order
        .iter()
        .position(|&listed| listed == predicate)
        .unwrap_or(order.len()) as u8
}

pub fn arithmetic_code(op: BinaryOp, ty: Type) -> Code {
    match op {
        BinaryOp::FAdd => FLOAT_ADD.of(ty),
        BinaryOp::FSub => FLOAT_SUB.of(ty),
        BinaryOp::FMul => FLOAT_MUL.of(ty),
        _ => FLOAT_DIV.of(ty),
    }
}

/// The immediate of `roundps` and its kin.
fn rounding_number(intrinsic: Intrinsic) -> Option<u8> {
    const EXACT: u8 = 8;
    Some(match intrinsic {
        Intrinsic::RoundEven => EXACT,
        Intrinsic::Floor => EXACT | 1,
        Intrinsic::Ceil => EXACT | 2,
        Intrinsic::Trunc => EXACT | 3,
        Intrinsic::NearbyInt => EXACT | CURRENT_ROUNDING,
        Intrinsic::Rint => CURRENT_ROUNDING,
        _ => return None,
    })
}

impl Lower<'_, '_> {
    /// A scalar or vector in a register or in memory. Without AVX a vector's memory must be aligned.
    pub(super) fn float_source(&mut self, mut node: Node) -> Arg {
        if self.has_one_use(node) && self.dag.ty(node).is_vector() {
            node = self.dag.without_bitcast(node);
        }
        let ty = self.dag.ty(node);
        if let Some(bytes) = self
            .constant_bytes(node)
            .filter(|bytes| bytes.iter().any(|&byte| byte != 0))
        {
            return Arg::Memory(self.pooled(bytes));
        }
        let is_aligned = matches!(self.dag.kind(node), Kind::Load(memory) if memory.access.align.bytes() >= 16)
            && self.machine.frame.realign.is_none();
        if (is_aligned || !ty.is_vector() || self.has(Features::AVX))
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
                self.sse_nodes(arithmetic_code(op, ty), left, right)
            }
            Kind::FNeg => self.with_sign_mask(BinaryOp::Xor, first, false),
            Kind::Intrinsic(Intrinsic::Fabs) => self.with_sign_mask(BinaryOp::And, first, true),
            Kind::Intrinsic(Intrinsic::CopySign) => {
                let magnitude = self.with_sign_mask(BinaryOp::And, first, true);
                let sign = self.with_sign_mask(BinaryOp::And, self.dag.operand(node, 1), false);
                self.sse(self.logic_code(BinaryOp::Or, true), magnitude, sign)
            }
            Kind::Intrinsic(Intrinsic::Sqrt) => self.in_place(FLOAT_SQRT.of(ty), first, None),
            Kind::Intrinsic(Intrinsic::Fma | Intrinsic::FMulAdd) => self.multiply_add(node),
            Kind::Intrinsic(intrinsic) if let Some(mode) = rounding_number(intrinsic) => {
                self.in_place(FLOAT_ROUND.of(ty), first, Some(mode))
            }
            Kind::FCmp(predicate) => self.compare_to_mask(predicate, self.dag.pair(node)),
            Kind::Cast(op) => self.convert(node, op),
            _ => self.unselectable(node),
        }
    }

    /// On a scalar, the operation keeps part of its destination, which is therefore its own input.
    fn in_place(&mut self, code: Code, value: Node, mode: Option<u8>) -> VReg {
        let is_vector = self.dag.ty(value).is_vector();
        let kept = (!is_vector).then(|| self.register(value));
        let mut args = Args::from_elem(kept.map_or_else(|| self.float_source(value), xmm), 1);
        args.extend(mode.map(byte));
        match kept {
            Some(kept) => self.modify(code, Size::Xmm, kept, &args),
            None => self.define(code, Size::Xmm, &args),
        }
    }

    /// The addend is overwritten, unless it is needed again or can come from memory.
    fn multiply_add(&mut self, node: Node) -> VReg {
        let dag = self.dag;
        let [(left, left_sign), (right, right_sign), (addend, subtracts)] =
            [0, 1, 2].map(|index| match dag.operand(node, index) {
                term if dag.kind(term) == Kind::FNeg => (dag.operand(term, 0), true),
                term => (term, false),
            });
        let pick = |forms: &[[ByFloat; 2]; 2]| {
            forms[usize::from(left_sign != right_sign)][usize::from(subtracts)].of(dag.ty(node))
        };
        let (left, right) = self.commute(left, right);
        let keeps_addend = self.can_fold_load(addend)
            || self.is_wanted(addend)
            || self.constant_bytes(addend).is_some();
        let (code, order) = match keeps_addend {
            true => (pick(&FUSED_213), [left, right, addend]),
            false => (pick(&FUSED_231), [addend, left, right]),
        };
        let (changed, args) = (
            self.register(order[0]),
            [
                self.in_register(order[1], Size::Xmm),
                self.float_source(order[2]),
            ],
        );
        self.modify(code, Size::Xmm, changed, &args)
    }

    fn with_sign_mask(&mut self, op: BinaryOp, value: Node, inverted: bool) -> VReg {
        let code = self.logic_code(op, true);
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
            _ if to.is_vector() || from == Type::F16 || to == Type::F16 => {
                self.convert_lanes(node, op)
            }
            CastOp::FpExt => self.in_place(Cvtss2sd_xmm_xmmm32, value, None),
            CastOp::FpTrunc => self.in_place(Cvtsd2ss_xmm_xmmm64, value, None),
            CastOp::UiToFp => {
                let code = if to == Type::F64 {
                    EVEX_Vcvtusi2sd_xmm_xmm_rm64_er
                } else {
                    EVEX_Vcvtusi2ss_xmm_xmm_rm64_er
                };
                let args = [xmm(self.zero(Size::Xmm)), self.source(value, Size::Qword)];
                self.define(code, Size::Xmm, &args)
            }
            CastOp::FpToUi => {
                let code = if from == Type::F64 {
                    EVEX_Vcvttsd2usi_r64_xmmm64_sae
                } else {
                    EVEX_Vcvttss2usi_r64_xmmm32_sae
                };
                let source = self.float_source(value);
                self.define(code, Size::Qword, &[source])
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
        let end = if self.has(Features::AVX) { 16 } else { 8 };
        let ways = [(predicate, false), (predicate.swapped(), true)]
            .map(|(way, exchanged)| (comparison_number(way), exchanged));
        let Some((number, exchanged)) = ways.into_iter().find(|&(number, _)| number < end) else {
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
            return match as_extreme(self.dag, self.dag.operands(node)) {
                Some(code) => self.sse_nodes(code, arms.0, arms.1),
                None => self.select_by_mask(predicate, self.dag.pair(condition), arms),
            };
        }
        let (result, if_true, if_false) = (
            self.fresh(Size::Xmm),
            self.register(arms.0),
            self.register(arms.1),
        );
        for arm in [if_true, if_false] {
            self.note_size(arm, self.width);
        }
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
        predicate: FloatPredicate,
        compared: (Node, Node),
        arms: (Node, Node),
    ) -> VReg {
        let mask = self.compare_to_mask(predicate, compared);
        let (if_true, if_false) = (self.register(arms.0), self.register(arms.1));
        if self.has(Features::AVX) {
            let code = BLENDV[Size::of(self.dag.ty(arms.0))];
            return self.define(code, Size::Xmm, &[if_false, if_true, mask].map(xmm));
        }
        let kept = self.sse(Code::Andps_xmm_xmmm128, if_true, mask);
        let other = self.sse(Code::Andnps_xmm_xmmm128, mask, if_false);
        self.sse(Code::Orps_xmm_xmmm128, other, kept)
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
