//! Plans for operations that work lane by lane.

use rcc_codegen::dag::{Kind, Node};
use rcc_ir::BinaryOp::{self, *};
use rcc_ir::{CastOp, Intrinsic, Type, low_mask};

use crate::encode::size;
use crate::inst::{Bank, Inst, Register};
use crate::lower::Lower;
use crate::mnemonic::Data;
use crate::mnemonic::Mnemonic::{self, *};
use crate::mve::{Part, Plan};

fn sign(signed: bool) -> char {
    if signed { 's' } else { 'u' }
}

/// The instruction that takes the node's vectors as they are, and the letter of its type.
fn plain_instruction(kind: Kind) -> Option<(Mnemonic, char)> {
    use Intrinsic::*;
    Some(match kind {
        Kind::FNeg => (Vneg, 'f'),
        Kind::MulHigh { signed } => (Vmulh, sign(signed)),
        Kind::AbsDiff { signed } => (Vabd, sign(signed)),
        Kind::Average { signed, rounds_up } => {
            (if rounds_up { Vrhadd } else { Vhadd }, sign(signed))
        }
        Kind::Intrinsic(intrinsic) => match intrinsic {
            SMin | UMin => (Vmin, sign(intrinsic == SMin)),
            SMax | UMax => (Vmax, sign(intrinsic == SMax)),
            Abs | Fabs => (Vabs, 's'),
            Ctlz => (Vclz, 'i'),
            MinNum => (Vminnm, 'f'),
            MaxNum => (Vmaxnm, 'f'),
            Floor => (Vrintm, 'f'),
            Ceil => (Vrintp, 'f'),
            Trunc => (Vrintz, 'f'),
            Rint => (Vrintx, 'f'),
            Round => (Vrinta, 'f'),
            RoundEven => (Vrintn, 'f'),
            _ => return None,
        },
        _ => return None,
    })
}

/// The same for an instruction whose last operand may be a core register, and whether it commutes.
fn flexible_instruction(kind: Kind) -> Option<(Mnemonic, char, bool)> {
    use Intrinsic::*;
    Some(match kind {
        Kind::Binary(BinaryOp::Add | FAdd) => (Vadd, 'i', true),
        Kind::Binary(BinaryOp::Sub | FSub) => (Vsub, 'i', false),
        Kind::Binary(BinaryOp::Mul | FMul) => (Vmul, 'i', true),
        Kind::Intrinsic(which @ (SAddSat | UAddSat)) => (Vqadd, sign(which == SAddSat), true),
        Kind::Intrinsic(which @ (SSubSat | USubSat)) => (Vqsub, sign(which == SSubSat), false),
        _ => return None,
    })
}

impl Lower<'_, '_> {
    pub(super) fn lanewise_plan(&self, node: Node) -> Option<Plan> {
        let (kind, ty, operands) = (
            self.dag.kind(node),
            self.dag.ty(node),
            self.dag.operands(node),
        );
        if let Some(plan) = self.merged_plan(node) {
            return Some(plan);
        }
        if let Some((name, letter, commutes)) = flexible_instruction(kind) {
            let [left, right] = self.scalar_last(operands, commutes);
            let parts = [Part::NEW, Part::vector(left), Part::Either(right)];
            return Some(Plan::new(name, Data::of_lanes(letter, ty), &parts));
        }
        if let Some((name, letter)) = plain_instruction(kind) {
            let mut plan = Plan::new(name, Data::of_lanes(letter, ty), &[Part::NEW]);
            let vectors = operands
                .iter()
                .filter(|&&operand| self.dag.ty(operand) == ty);
            plan.parts.extend(vectors.copied().map(Part::vector));
            return Some(plan);
        }
        match kind {
            Kind::Binary(op @ (Shl | LShr | AShr)) => self.shift_plan(op, ty, operands),
            Kind::Binary(op) => Some(self.logic_plan(op, ty, [operands[0], operands[1]])),
            Kind::Intrinsic(Intrinsic::Fma | Intrinsic::FMulAdd) => {
                Some(self.product_sum([Vfma, Vfmas], &operands[..2], operands[2]))
            }
            _ => self.conversion_plan(kind, ty, *operands.first()?),
        }
    }

    fn scalar_last(&self, operands: &[Node], commutes: bool) -> [Node; 2] {
        let swaps = commutes
            && self.scalar_of(operands[1]).is_none()
            && self.scalar_of(operands[0]).is_some();
        [operands[usize::from(swaps)], operands[usize::from(!swaps)]]
    }

    /// The operands of a node of this kind, if nothing else needs its value.
    pub(super) fn lone(&self, node: Node, kind: Kind) -> Option<&[Node]> {
        (self.dag.kind(node) == kind && self.has_one_use(node)).then(|| self.dag.operands(node))
    }

    /// One instruction for the node and some of its operands.
    fn merged_plan(&self, node: Node) -> Option<Plan> {
        use Intrinsic::*;
        let (kind, ty) = (self.dag.kind(node), self.dag.ty(node));
        let of = |name: Mnemonic, parts: &[Part]| Plan::new(name, Data::of_lanes('s', ty), parts);
        let (left, right) = match *self.dag.operands(node) {
            [only] if kind == Kind::Intrinsic(Fabs) => {
                let terms = self.lone(only, Kind::Binary(FSub))?;
                return Some(of(
                    Vabd,
                    &[Part::NEW, Part::vector(terms[0]), Part::vector(terms[1])],
                ));
            }
            [left, right] => (left, right),
            _ => return None,
        };
        let mut orders = [(left, right), (right, left)].into_iter();
        match kind {
            Kind::Binary(BinaryOp::Sub) if self.dag.is_zeros(left) => {
                Some(of(Vneg, &[Part::NEW, Part::vector(right)]))
            }
            Kind::Intrinsic(SSubSat) if self.dag.is_zeros(left) => {
                Some(of(Vqneg, &[Part::NEW, Part::vector(right)]))
            }
            Kind::Binary(BinaryOp::Add) => {
                orders.find_map(|(sum, term)| self.added_term(sum, term))
            }
            Kind::Intrinsic(which @ (UMax | UMin)) => orders.find_map(|(bound, value)| {
                let value = self.lone(value, Kind::Intrinsic(Abs))?[0];
                Some(of(
                    if which == UMax { Vmaxa } else { Vmina },
                    &[Part::updated(bound), Part::vector(value)],
                ))
            }),
            Kind::Intrinsic(which @ (MaxNum | MinNum)) => {
                let [left, right] =
                    [left, right].map(|side| self.lone(side, Kind::Intrinsic(Fabs)));
                let parts = [Part::updated(left?[0]), Part::vector(right?[0])];
                Some(of(if which == MaxNum { Vmaxnma } else { Vminnma }, &parts))
            }
            _ => None,
        }
    }

    /// A product with a scalar in it, or the lanes that a predicate has on.
    fn added_term(&self, sum: Node, term: Node) -> Option<Plan> {
        if let (Some(mask), term) = self.masked_term(term) {
            let parts = [Part::updated(sum), Part::vector(sum), Part::Either(term)];
            return Some(
                Plan::new(Vadd, Data::of_lanes('i', self.dag.ty(sum)), &parts).under(Some(mask)),
            );
        }
        let factors = self.lone(term, Kind::Binary(BinaryOp::Mul))?;
        let mut all = factors.iter().chain([&sum]);
        all.any(|&it| self.scalar_of(it).is_some())
            .then(|| self.product_sum([Vmla, Vmlas], factors, sum))
    }

    /// `names` are for adding a product to a register, and for multiplying one and adding a scalar.
    fn product_sum(&self, names: [Mnemonic; 2], factors: &[Node], sum: Node) -> Plan {
        let [mut left, mut right] = self.scalar_last(factors, true);
        let data = Data::of_lanes('s', self.dag.ty(sum));
        if self.scalar_of(right).is_none() && self.scalar_of(sum).is_some() {
            if !self.has_one_use(left) && self.has_one_use(right) {
                (left, right) = (right, left);
            }
            return Plan::new(
                names[1],
                data,
                &[Part::updated(left), Part::vector(right), Part::Scalar(sum)],
            );
        }
        let last = if names[0] == Vmla {
            Part::Scalar(right)
        } else {
            Part::Either(right)
        };
        self.fold_negation(Plan::new(
            names[0],
            data,
            &[Part::updated(sum), Part::vector(left), last],
        ))
    }

    /// Turns `vfma` of a negated factor into `vfms`.
    pub(super) fn fold_negation(&self, mut plan: Plan) -> Plan {
        let (Vfma, &[_, Part::Input(_, left), Part::Either(right)]) = (plan.name, &plan.parts[..])
        else {
            return plan;
        };
        for (negated, other) in [(left, right), (right, left)] {
            if self.dag.kind(negated) == Kind::FNeg && self.scalar_of(other).is_none() {
                plan.name = Vfms;
                plan.parts[1..]
                    .copy_from_slice(&[self.dag.operand(negated, 0), other].map(Part::vector));
                break;
            }
        }
        plan
    }

    /// The extension of the low or the high half of each lane.
    fn half_plan(&self, value: Node, ty: Type, signed: bool) -> Option<Plan> {
        let half = Some(ty.scalar_bits() / 2).filter(|&half| half >= 8)?;
        let swapped = self.swapped_halves(value, half);
        let parts = [Part::NEW, Part::vector(swapped.unwrap_or(value))];
        let name = if swapped.is_some() { Vmovlt } else { Vmovlb };
        Some(Plan::new(name, Data::sized(sign(signed), half), &parts))
    }

    fn shift_plan(&self, op: BinaryOp, ty: Type, operands: &[Node]) -> Option<Plan> {
        let (value, amount) = (operands[0], self.dag.as_splat(operands[1])?);
        let is_half = |amount: u64| 2 * amount == u64::from(ty.scalar_bits());
        if op == AShr
            && is_half(amount)
            && self.dag.kind(value) == Kind::Binary(Shl)
            && self.dag.as_splat(self.dag.operand(value, 1)) == Some(amount)
            && let Some(plan) = self.half_plan(self.dag.operand(value, 0), ty, true)
        {
            return Some(plan);
        }
        let (name, letter) = if op == Shl {
            (Vshl, 'i')
        } else {
            (Vshr, sign(op == AShr))
        };
        let parts = [Part::NEW, Part::vector(value), Part::number(amount as i64)];
        Some(Plan::new(name, Data::of_lanes(letter, ty), &parts))
    }

    fn logic_plan(&self, op: BinaryOp, ty: Type, [left, right]: [Node; 2]) -> Plan {
        let of = |name: Mnemonic, sources: &[Node]| {
            let mut plan = Plan::new(name, Data::None, &[Part::NEW]);
            plan.parts.extend(sources.iter().copied().map(Part::vector));
            plan
        };
        let names = match op {
            BinaryOp::Xor if self.dag.is_ones(right) => return of(Vmvn, &[left]),
            BinaryOp::Xor => return of(Veor, &[left, right]),
            BinaryOp::And => [Vand, Vbic],
            _ => [Vorr, Vorn],
        };
        let constant = self.dag.as_splat(right);
        let inverse = |(kept, inverse)| Some(of(names[1], &[kept, self.dag.inverted(inverse)?]));
        constant
            .and_then(|constant| self.constant_logic(op, ty, left, constant))
            .or_else(|| [(left, right), (right, left)].into_iter().find_map(inverse))
            .unwrap_or_else(|| of(names[0], &[left, right]))
    }

    fn constant_logic(&self, op: BinaryOp, ty: Type, value: Node, constant: u64) -> Option<Plan> {
        let bits = ty.scalar_bits();
        let (name, number) = match op {
            BinaryOp::And if constant == low_mask(bits / 2) => {
                return self.half_plan(value, ty, false);
            }
            BinaryOp::And => (Vbic, !constant & low_mask(bits)),
            _ => (Vorr, constant),
        };
        let data = Data::of_lanes('i', ty);
        (self.has_one_use(value) && self.takes_number(name, data, number as u32)).then(|| {
            Plan::new(
                name,
                data,
                &[Part::updated(value), Part::number(number as i64)],
            )
        })
    }

    /// Whether an instruction on one vector can hold this number.
    pub(super) fn takes_number(&self, name: Mnemonic, data: Data, number: u32) -> bool {
        let vector = Register {
            bank: Bank::Q,
            number: 0,
        };
        let mut inst = Inst::new(name, &[vector.into(), (number as i32).into()]);
        inst.data[0] = data;
        size(&inst, self.target.features).is_some()
    }

    /// A conversion to integers always saturates.
    fn conversion_plan(&self, kind: Kind, ty: Type, value: Node) -> Option<Plan> {
        let letter =
            match kind {
                Kind::Cast(CastOp::SiToFp | CastOp::FpToSi)
                | Kind::Intrinsic(Intrinsic::FpToSiSat) => 's',
                Kind::Cast(CastOp::UiToFp | CastOp::FpToUi)
                | Kind::Intrinsic(Intrinsic::FpToUiSat) => 'u',
                _ => return None,
            };
        let mut plan = Plan::new(Vcvt, Data::None, &[Part::NEW, Part::vector(value)]);
        plan.data = [ty, self.dag.ty(value)].map(|ty| Data::of_lanes(letter, ty));
        Some(plan)
    }
}
