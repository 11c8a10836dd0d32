//! Integer operations said in simpler ones: overflow, saturation, limits and funnel shifts. These
//! work on any width, and on vectors.

use rcc_ir::BinaryOp::{self, *};
use rcc_ir::IntPredicate::{self, *};
use rcc_ir::{CastOp, Intrinsic, Type, WideInt};

use crate::dag::{Dag, Kind, Node};

impl Dag<'_> {
    pub(super) fn expand_integer(
        &mut self,
        kind: Kind,
        ty: Type,
        operands: &[Node],
    ) -> Option<Node> {
        Some(match (kind, operands) {
            (Kind::Binary(op), _) if op.is_division() => {
                let signed = matches!(op, SDiv | SRem);
                self.tuple(Kind::DivRem { signed }, &[ty; 2], operands)
                    [usize::from(matches!(op, URem | SRem))]
            }
            (Kind::Overflow { op: Mul, signed }, &[left, right]) => {
                self.product_overflows(left, right, signed)?
            }
            (Kind::Overflow { op, signed }, &[left, right]) => {
                self.sum_overflows(op, left, right, signed)
            }
            (Kind::Intrinsic(intrinsic), &[value, ..]) if self.ty(value).has_ints() => {
                return self.expand_integer_intrinsic(intrinsic, ty, operands);
            }
            _ => return None,
        })
    }

    fn expand_integer_intrinsic(
        &mut self,
        intrinsic: Intrinsic,
        ty: Type,
        operands: &[Node],
    ) -> Option<Node> {
        use Intrinsic::*;
        Some(match (intrinsic, operands) {
            (SMin, &[left, right]) => self.pick(Slt, left, right),
            (SMax, &[left, right]) => self.pick(Sgt, left, right),
            (UMin, &[left, right]) => self.pick(Ult, left, right),
            (UMax, &[left, right]) => self.pick(Ugt, left, right),
            (Abs, &[value, _]) => {
                let sign = self.sign_mask(value);
                self.negate_if(sign, value)
            }
            (SCmp | UCmp, &[left, right]) => {
                let greater = if intrinsic == SCmp { Sgt } else { Ugt };
                let [above, below] = [greater, greater.swapped()].map(|predicate| {
                    let holds = self.icmp(predicate, left, right);
                    self.resize(holds, ty, false)
                });
                self.binary(Sub, above, below)
            }
            (SAddSat | UAddSat, &[left, right]) => {
                self.saturate(Add, left, right, intrinsic == SAddSat)
            }
            (SSubSat | USubSat, &[left, right]) => {
                self.saturate(Sub, left, right, intrinsic == SSubSat)
            }
            (SShlSat | UShlSat, &[left, right]) => {
                self.saturate(Shl, left, right, intrinsic == SShlSat)
            }
            (SMulFix | UMulFix | SMulFixSat | UMulFixSat, &[left, right, scale]) => {
                self.multiply_fixed_point(intrinsic, left, right, self.as_int(scale)? as u32)?
            }
            (Fshl | Fshr, &[high, low, amount]) => {
                self.funnel_shift(intrinsic == Fshl, high, low, amount)
            }
            _ => return self.expand_bit_trick(intrinsic, operands[0]),
        })
    }

    /// `left` if it stands in this relation to `right`, else `right`.
    fn pick(&mut self, predicate: IntPredicate, left: Node, right: Node) -> Node {
        let holds = self.icmp(predicate, left, right);
        self.select(holds, left, right)
    }

    fn sum_overflows(&mut self, op: BinaryOp, left: Node, right: Node, signed: bool) -> Node {
        let result = self.binary(op, left, right);
        if !signed {
            return self.icmp(if op == Add { Ult } else { Ugt }, result, left);
        }
        let sign_changed = self.binary(Xor, result, left);
        let other = self.binary(Xor, right, if op == Add { result } else { left });
        let both = self.binary(And, sign_changed, other);
        self.icmp_int(Slt, both, 0)
    }

    /// The whole product, at twice the width; `None` past the widest type.
    fn full_product(&mut self, left: Node, right: Node, signed: bool) -> Option<Node> {
        let bits =
            Some(2 * self.ty(left).scalar_bits()).filter(|&bits| bits <= Type::MAX_INT_BITS)?;
        let wide = self.ty(left).with_scalar(Type::int(bits));
        let [left, right] = [left, right].map(|factor| self.resize(factor, wide, signed));
        Some(self.binary(Mul, left, right))
    }

    fn product_overflows(&mut self, left: Node, right: Node, signed: bool) -> Option<Node> {
        let product = self.full_product(left, right, signed)?;
        let narrow = self.cast(CastOp::Trunc, product, self.ty(left));
        let restored = self.resize(narrow, self.ty(product), signed);
        Some(self.icmp(Ne, product, restored))
    }

    fn saturate(&mut self, op: BinaryOp, left: Node, right: Node, signed: bool) -> Node {
        let ty = self.ty(left);
        let result = self.binary(op, left, right);
        let overflows = if op == Shl {
            let restored = self.binary(if signed { AShr } else { LShr }, result, right);
            self.icmp(Ne, restored, left)
        } else {
            self.node(
                Kind::Overflow { op, signed },
                ty.with_scalar(Type::I1),
                &[left, right],
            )
        };
        let limit = if signed {
            // On overflow the true result has the sign of the left operand.
            let sign = self.sign_mask(left);
            self.binary_wide(Xor, sign, WideInt::signed_max(ty.scalar_bits()))
        } else {
            self.int(ty, if op == Sub { 0 } else { -1 })
        };
        self.select(overflows, limit, result)
    }

    fn multiply_fixed_point(
        &mut self,
        intrinsic: Intrinsic,
        left: Node,
        right: Node,
        scale: u32,
    ) -> Option<Node> {
        let (ty, bits) = (self.ty(left), self.ty(left).scalar_bits());
        let signed = matches!(intrinsic, Intrinsic::SMulFix | Intrinsic::SMulFixSat);
        let product = self.full_product(left, right, signed)?;
        let mut result = self.binary_int(if signed { AShr } else { LShr }, product, scale);
        let limits = match intrinsic {
            Intrinsic::SMulFixSat => vec![
                (Slt, WideInt::signed_max(bits).resize(2 * bits)),
                (Sgt, WideInt::signed_min(bits).resize_signed(2 * bits)),
            ],
            Intrinsic::UMulFixSat => vec![(Ult, WideInt::all_ones(bits).resize(2 * bits))],
            _ => Vec::new(),
        };
        for (predicate, limit) in limits {
            let limit = self.constant(self.ty(result), limit);
            result = self.pick(predicate, result, limit);
        }
        Some(self.cast(CastOp::Trunc, result, ty))
    }

    fn funnel_shift(&mut self, leftwards: bool, high: Node, low: Node, amount: Node) -> Node {
        let ty = self.ty(high);
        let bits = ty.scalar_bits();
        let (kept, other) = if leftwards { (high, low) } else { (low, high) };
        let (forwards, backwards) = if leftwards { (Shl, LShr) } else { (LShr, Shl) };
        if bits == 1 {
            return kept;
        }
        let amount = match bits {
            _ if bits.is_power_of_two() => self.binary_int(And, amount, bits - 1),
            // Wider division is a loop, which prepare has put in place.
            _ if bits > 2 * self.pointer.bits() => amount,
            _ => self.binary_int(URem, amount, bits),
        };
        let shifted = self.binary(forwards, kept, amount);
        let incoming = if let Some(amount) = self.as_splat(amount) {
            self.binary_int(backwards, other, i64::from(bits) - amount as i64)
        } else {
            // Two steps, so that an amount of zero never shifts by the whole width.
            let top = self.int(ty, i64::from(bits) - 1);
            let rest = self.binary(Sub, top, amount);
            let once = self.binary_int(backwards, other, 1);
            self.binary(backwards, once, rest)
        };
        self.binary(Or, shifted, incoming)
    }
}
