//! Floating-point arithmetic and conversions, and moves between the two kinds of register.

use rcc_codegen::dag::{Kind, Node};
use rcc_ir::{BinaryOp, CastOp, Intrinsic, Type};
use regalloc2::VReg;

use super::Lower;
use super::operands::{Given, Opcode, View};
use crate::inst::Bank;
use crate::mnemonic::Data;
use crate::mnemonic::Mnemonic::{self, *};
use crate::registers::bank_of;

pub(super) fn data(ty: Type) -> Data {
    match ty {
        Type::F16 => Data::F16,
        Type::F32 => Data::F32,
        _ => Data::F64,
    }
}

fn single(register: VReg) -> Given {
    Given::Read(View::new(register, Bank::S))
}

impl Lower<'_, '_> {
    pub(super) fn float(&mut self, node: Node) -> VReg {
        use Intrinsic::*;
        let name = match self.dag.kind(node) {
            Kind::Cast(CastOp::FpToSi | CastOp::FpToUi)
            | Kind::Intrinsic(FpToSiSat | FpToUiSat) => {
                let converted = self.float_to_integer(node);
                return self.define(Vmov, &[single(converted)]);
            }
            Kind::Cast(op) => return self.convert(node, op),
            Kind::Part(lane) => {
                let word = View {
                    lane: lane as u8,
                    ..View::new(self.first_operand(node), Bank::S)
                };
                return self.define(Vmov, &[Given::Read(word)]);
            }
            Kind::Assemble => {
                let words = self.inputs::<2>(node);
                return self.define_in(Bank::D, Vmov, &words);
            }
            Kind::Intrinsic(Fma | FMulAdd) => return self.fused(node),
            Kind::Binary(op) if let Some(result) = self.chained(node, op) => return result,
            Kind::FNeg
                if let Some((left, right)) = self.lone_float_product(self.dag.operand(node, 0)) =>
            {
                return self.compute(Vnmul, &[left, right]);
            }
            Kind::Binary(BinaryOp::FAdd) => Vadd,
            Kind::Binary(BinaryOp::FSub) => Vsub,
            Kind::Binary(BinaryOp::FMul) => Vmul,
            Kind::Binary(BinaryOp::FDiv) => Vdiv,
            Kind::FNeg => Vneg,
            Kind::Intrinsic(Fabs) => Vabs,
            Kind::Intrinsic(Sqrt) => Vsqrt,
            Kind::Intrinsic(MinNum) => Vminnm,
            Kind::Intrinsic(MaxNum) => Vmaxnm,
            Kind::Intrinsic(Floor) => Vrintm,
            Kind::Intrinsic(Ceil) => Vrintp,
            Kind::Intrinsic(Trunc) => Vrintz,
            Kind::Intrinsic(Rint) => Vrintx,
            Kind::Intrinsic(NearbyInt) => Vrintr,
            Kind::Intrinsic(Round) => Vrinta,
            Kind::Intrinsic(RoundEven) => Vrintn,
            _ => self.unselectable(node),
        };
        self.compute(name, self.dag.operands(node))
    }

    /// An instruction whose result has the type of its operands.
    fn compute(&mut self, name: Mnemonic, operands: &[Node]) -> VReg {
        let ty = self.dag.ty(operands[0]);
        let sources: smallvec::SmallVec<[Given; 2]> = operands
            .iter()
            .map(|&operand| self.input(operand))
            .collect();
        self.define_in(bank_of(ty), Opcode::typed(name, data(ty)), &sources)
    }

    fn multiply_into(&mut self, name: Mnemonic, sum: Node, factors: [Node; 2]) -> VReg {
        let opcode = Opcode::typed(name, data(self.dag.ty(sum)));
        let (sum, factors) = (self.view(sum), factors.map(|factor| self.input(factor)));
        self.update(opcode, sum, &factors)
    }

    fn lone_float_product(&self, node: Node) -> Option<(Node, Node)> {
        (self.dag.kind(node) == Kind::Binary(BinaryOp::FMul) && self.has_one_use(node))
            .then(|| self.dag.pair(node))
    }

    /// `vmla` and `vmls` round twice, as the two instructions do. They are smaller, but no faster.
    fn chained(&mut self, node: Node, op: BinaryOp) -> Option<VReg> {
        self.target.for_size.then_some(())?;
        let (left, right) = self.dag.pair(node);
        let (name, sum, (a, b)) = match (
            op,
            self.lone_float_product(left),
            self.lone_float_product(right),
        ) {
            (BinaryOp::FAdd, _, Some(factors)) => (Vmla, left, factors),
            (BinaryOp::FAdd, Some(factors), _) => (Vmla, right, factors),
            (BinaryOp::FSub, _, Some(factors)) => (Vmls, left, factors),
            _ => return None,
        };
        Some(self.multiply_into(name, sum, [a, b]))
    }

    fn fused(&mut self, node: Node) -> VReg {
        let [(left, first), (right, second), (sum, negates_sum)] = [0, 1, 2].map(|index| {
            let operand = self.dag.operand(node, index);
            match self.dag.kind(operand) {
                Kind::FNeg => (self.dag.operand(operand, 0), true),
                _ => (operand, false),
            }
        });
        let name = match (first != second, negates_sum) {
            (false, false) => Vfma,
            (true, false) => Vfms,
            (false, true) => Vfnms,
            (true, true) => Vfnma,
        };
        self.multiply_into(name, sum, [left, right])
    }

    /// Converts, and leaves the integer in an S register. The instruction always saturates.
    pub(super) fn float_to_integer(&mut self, node: Node) -> VReg {
        let signed = matches!(
            self.dag.kind(node),
            Kind::Cast(CastOp::FpToSi) | Kind::Intrinsic(Intrinsic::FpToSiSat)
        );
        let (to, from) = (
            if signed { Data::S32 } else { Data::U32 },
            self.dag.ty(self.dag.operand(node, 0)),
        );
        let source = self.inputs::<1>(node);
        self.define_in(Bank::S, Opcode::converting(Vcvt, to, data(from)), &source)
    }

    /// The bits of a value in the kind of register that holds a `ty`.
    fn move_across(&mut self, value: Node, ty: Type) -> VReg {
        self.reinterpreting_load(value, ty).unwrap_or_else(|| {
            let source = self.input(value);
            self.define_in(bank_of(ty), Vmov, &[source])
        })
    }

    fn convert(&mut self, node: Node, op: CastOp) -> VReg {
        let (value, ty) = (self.dag.operand(node, 0), self.dag.ty(node));
        let (opcode, source) = match op {
            CastOp::Bitcast => return self.move_across(value, ty),
            CastOp::SiToFp | CastOp::UiToFp => {
                let from = if op == CastOp::SiToFp {
                    Data::S32
                } else {
                    Data::U32
                };
                (
                    Opcode::converting(Vcvt, data(ty), from),
                    single(self.move_across(value, Type::F32)),
                )
            }
            _ => {
                let from = self.dag.ty(value);
                let name = if [from, ty].contains(&Type::F16) {
                    Vcvtb
                } else {
                    Vcvt
                };
                (
                    Opcode::converting(name, data(ty), data(from)),
                    self.input(value),
                )
            }
        };
        self.define_in(bank_of(ty), opcode, &[source])
    }
}
