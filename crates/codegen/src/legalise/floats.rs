//! Floating-point operations said in comparisons and integer operations.

use rcc_ir::BinaryOp::*;
use rcc_ir::{FloatKind, FloatPredicate, IntPredicate, Intrinsic, Type, WideInt};

use crate::dag::{Dag, Kind, Node, int_like};

/// Where the fields of a float lie.
#[derive(Clone, Copy)]
struct Fields(FloatKind);

impl Fields {
    fn of(ty: Type) -> Self {
        Fields(
            ty.float_kind()
                .expect("the verifier checked that this is a float"),
        )
    }

    fn largest_exponent(self) -> u128 {
        (1 << self.0.exponent_bits()) - 1
    }

    /// The bits of the positive number with this biased exponent and a fraction of zero.
    fn with_exponent(self, biased: u128) -> u128 {
        let shift = self.0.bits() - 1 - self.0.exponent_bits();
        // The x87 format stores the leading one that the others imply.
        let leading_one = u128::from(self.0 == FloatKind::X87) << (shift - 1);
        biased << shift | leading_one
    }
}

impl Dag<'_> {
    /// Two to the power of `exponent`, or infinity if `ty` cannot hold that.
    pub(crate) fn power_of_two(&mut self, ty: Type, exponent: u32) -> Node {
        let fields = Fields::of(ty);
        let largest = fields.largest_exponent();
        let bits = fields.with_exponent((largest / 2 + u128::from(exponent)).min(largest));
        self.constant(ty, WideInt::new(ty.scalar_bits(), bits))
    }

    pub(super) fn expand_float(&mut self, kind: Kind, ty: Type, operands: &[Node]) -> Option<Node> {
        use Intrinsic::*;
        let sign = || WideInt::signed_min(ty.scalar_bits());
        Some(match (kind, operands) {
            (Kind::FCmp(predicate @ (FloatPredicate::False | FloatPredicate::True)), _) => {
                self.int(ty, -i64::from(predicate == FloatPredicate::True))
            }
            (Kind::FCmp(FloatPredicate::One), &[left, right]) => {
                self.either([FloatPredicate::Olt, FloatPredicate::Ogt], left, right)
            }
            (Kind::FCmp(FloatPredicate::Ueq), &[left, right]) => {
                self.either([FloatPredicate::Oeq, FloatPredicate::Uno], left, right)
            }
            (Kind::FNeg, &[value]) => {
                let bits = self.to_int(value);
                let flipped = self.binary_wide(Xor, bits, sign());
                self.bitcast(flipped, ty)
            }
            (Kind::Intrinsic(Fabs), &[value]) => {
                let bits = self.to_int(value);
                let cleared = self.binary_wide(And, bits, sign().not());
                self.bitcast(cleared, ty)
            }
            (Kind::Intrinsic(LRound | LLRound | LRint | LLRint), &[value]) => {
                if self.ty(value).bits() < 32 {
                    self.promote(kind, ty, operands, Type::F32)
                } else {
                    self.library_operation(kind, ty, operands)
                }
            }
            (Kind::Intrinsic(CopySign), &[magnitude, signed]) => {
                let [magnitude, signed] = [magnitude, signed].map(|value| self.to_int(value));
                let low = self.binary_wide(And, magnitude, sign().not());
                let top = self.binary_wide(And, signed, sign());
                let bits = self.binary(Or, low, top);
                self.bitcast(bits, ty)
            }
            (Kind::Intrinsic(FMulAdd), &[left, right, addend]) => {
                let product = self.binary(FMul, left, right);
                self.binary(FAdd, product, addend)
            }
            (Kind::Intrinsic(Canonicalize), &[value]) => {
                let one = self.power_of_two(ty, 0);
                self.binary(FMul, value, one)
            }
            (
                Kind::Intrinsic(
                    which @ (MinNum | MaxNum | Minimum | Maximum | MinimumNum | MaximumNum),
                ),
                &[left, right],
            ) => self.extreme(which, left, right),
            (Kind::Intrinsic(which @ (FpToSiSat | FpToUiSat)), &[value]) => {
                self.convert_saturating(value, ty, which == FpToSiSat)
            }
            (Kind::Intrinsic(IsFpClass), &[value, classes]) => {
                self.classify(value, self.as_int(classes)?)
            }
            _ => return None,
        })
    }

    fn either(&mut self, predicates: [FloatPredicate; 2], left: Node, right: Node) -> Node {
        let [first, second] = predicates.map(|predicate| self.fcmp(predicate, left, right));
        self.binary(Or, first, second)
    }

    fn extreme(&mut self, which: Intrinsic, left: Node, right: Node) -> Node {
        use Intrinsic::*;
        let least = matches!(which, MinNum | Minimum | MinimumNum);
        let right_wins = self.fcmp(
            if least {
                FloatPredicate::Olt
            } else {
                FloatPredicate::Ogt
            },
            right,
            left,
        );
        let mut result = self.select(right_wins, right, left);
        if !matches!(which, MinNum | MaxNum) {
            // Equal numbers have the same bits, but for the sign of a zero.
            let [left_bits, right_bits] = [left, right].map(|value| self.to_int(value));
            let merged = self.binary(if least { Or } else { And }, left_bits, right_bits);
            let merged = self.bitcast(merged, self.ty(left));
            let equal = self.fcmp(FloatPredicate::Oeq, left, right);
            result = self.select(equal, merged, result);
        }
        // So far a NaN on either side has given `left`.
        let tested = if matches!(which, Minimum | Maximum) {
            right
        } else {
            left
        };
        let is_nan = self.fcmp(FloatPredicate::Uno, tested, tested);
        self.select(is_nan, right, result)
    }

    /// `llvm.is.fpclass`. Each class is a range of the magnitude's bits.
    fn classify(&mut self, value: Node, classes: u64) -> Node {
        let (ty, fields) = (int_like(self.ty(value)), Fields::of(self.ty(value)));
        let width = ty.scalar_bits();
        let infinity = fields.with_exponent(fields.largest_exponent());
        let quiet = infinity | 1 << (fields.0.precision() - 2);
        let (smallest_normal, sign) = (fields.with_exponent(1), 1 << (width - 1));
        // The bit that asks for a positive number, the one for a negative number, and the range.
        let ranges = [
            (0, 0, infinity + 1..quiet),
            (1, 1, quiet..sign),
            (9, 2, infinity..infinity + 1),
            (8, 3, smallest_normal..infinity),
            (7, 4, 1..smallest_normal),
            (6, 5, 0..1),
        ];
        let bits = self.to_int(value);
        let magnitude = self.binary_wide(And, bits, WideInt::signed_max(width));
        let mut result = self.int(ty.with_scalar(Type::I1), 0);
        for (positive, negative, range) in ranges {
            let (tested, start) = match (classes >> positive & 1, classes >> negative & 1) {
                (0, 0) => continue,
                (1, 0) => (bits, range.start),
                (0, 1) => (bits, range.start + sign),
                _ => (magnitude, range.start),
            };
            let distance = self.binary_wide(Sub, tested, WideInt::new(width, start));
            let length = self.constant(ty, WideInt::new(width, range.end - range.start));
            let inside = self.icmp(IntPredicate::Ult, distance, length);
            result = self.binary(Or, result, inside);
        }
        result
    }
}
