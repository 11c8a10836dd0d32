//! Integers of a width that no register has, computed in limbs.
//!
//! Casts deal with the unspecified bits of a partly filled limb. Every other operation is first
//! promoted to a whole number of limbs.

use rcc_ir::BinaryOp::{self, *};
use rcc_ir::{CastOp, Error, IntPredicate, Intrinsic, Type, low_mask};
use smallvec::{SmallVec, smallvec};

use crate::dag::{Dag, Kind, Node, Nodes};

/// The widest integer that is still a type when it is rounded up to whole limbs, on any target.
const ARITHMETIC_LIMIT: u32 = Type::MAX_INT_BITS / 64 * 64;
const MOST_LIMBS_COMPARED_AGAIN: usize = 2;

impl Dag<'_> {
    pub(super) fn legalise_integer(&mut self, kind: Kind, ty: Type, operands: &[Node]) -> Node {
        let types = || operands.iter().map(|&operand| self.ty(operand)).chain([ty]);
        let Some(illegal) = types().find(|&ty| ty.is_int() && !self.is_legal_type(ty)) else {
            return self.legalise_soft_float(kind, ty, operands);
        };
        let (limb, count) = self.member_types(illegal);
        let whole_bits = limb.bits() * count;
        match kind {
            Kind::Int(_) | Kind::Wide(_) => self.constant_in_limbs(kind, ty),
            Kind::Widen | Kind::Cast(CastOp::Trunc | CastOp::ZExt | CastOp::SExt) => {
                self.resize_limbs(kind, operands[0], ty)
            }
            _ if whole_bits > ARITHMETIC_LIMIT => {
                let message =
                    format!("arithmetic on {illegal} is past the limit of {ARITHMETIC_LIMIT} bits");
                self.fail(ty, Error::new(message))
            }
            _ if whole_bits != illegal.bits() => {
                self.promote(kind, ty, operands, Type::int(whole_bits))
            }
            _ => self.compute_in_limbs(kind, ty, operands),
        }
    }

    pub(super) fn constant_in_limbs(&mut self, kind: Kind, ty: Type) -> Node {
        let (limb, count) = self.member_types(ty);
        let node = self.intern(kind, ty, &[]);
        let bits = self.bits(node).expect("these kinds are constants");
        let pieces = (0..count).map(|index| bits.lshr(index * limb.bits()).resize(limb.bits()));
        let limbs: Nodes = pieces.map(|piece| self.constant(limb, piece)).collect();
        self.bundle(ty, &limbs)
    }

    fn resize_limbs(&mut self, kind: Kind, value: Node, ty: Type) -> Node {
        let (limb, count) = self.member_types(ty);
        let mut limbs = self.members(value);
        if kind == Kind::Cast(CastOp::Trunc) {
            limbs.truncate(count as usize);
            limbs[0] = self.resize_with(Kind::Widen, limbs[0], limb);
            return self.join(ty, &limbs);
        }
        let last = limbs.len() - 1;
        let top_bits = self.ty(limbs[last]).bits();
        let spare = top_bits * limbs.len() as u32 - self.ty(value).bits();
        let top = match kind {
            Kind::Widen => limbs[last],
            Kind::Cast(CastOp::ZExt) => {
                self.binary_int(And, limbs[last], low_mask(top_bits - spare) as i64)
            }
            _ => {
                let raised = self.binary_int(Shl, limbs[last], spare);
                self.binary_int(AShr, raised, spare)
            }
        };
        limbs[last] = self.resize_with(kind, top, limb);
        let filler = match kind {
            Kind::Cast(CastOp::SExt) => self.sign_mask(limbs[last]),
            _ => self.int(limb, 0),
        };
        limbs.resize(count as usize, filler);
        self.join(ty, &limbs)
    }

    fn compute_in_limbs(&mut self, kind: Kind, ty: Type, operands: &[Node]) -> Node {
        let Some(&first) = operands.first().filter(|&&first| self.ty(first).is_int()) else {
            return self.expand(kind, ty, operands);
        };
        let left = self.members(first);
        let right = operands
            .get(1)
            .map(|&second| self.members(second))
            .unwrap_or_default();
        let limbs = match kind {
            Kind::Binary(op @ (And | Or | Xor)) => left
                .iter()
                .zip(&right)
                .map(|(&a, &b)| self.binary(op, a, b))
                .collect(),
            Kind::Binary(op @ (Add | Sub)) => self.carry_chain(op, &left, &right),
            Kind::Binary(Mul) => self.multiply_limbs(&left, &right),
            Kind::Binary(op @ (Shl | LShr | AShr)) => self.shift_limbs(op, left, right[0]),
            Kind::Binary(_) => return self.library_operation(kind, ty, operands),
            Kind::ICmp(predicate) => return self.compare_limbs(predicate, &left, &right),
            Kind::Intrinsic(reversal @ (Intrinsic::Bswap | Intrinsic::BitReverse)) => left
                .iter()
                .rev()
                .map(|&limb| self.intrinsic(reversal, &[limb]))
                .collect(),
            Kind::Intrinsic(counter @ (Intrinsic::Ctpop | Intrinsic::Ctlz | Intrinsic::Cttz)) => {
                let count = self.count_in_limbs(counter, left);
                return self.resize(count, ty, false);
            }
            _ => return self.expand(kind, ty, operands),
        };
        self.bundle(ty, &limbs)
    }

    fn carry_chain(&mut self, op: BinaryOp, left: &[Node], right: &[Node]) -> Nodes {
        // Low limbs to which zero is added stay as they are, and give no carry.
        let unchanged = right
            .iter()
            .take_while(|&&limb| self.as_int(limb) == Some(0))
            .count();
        let mut limbs = Nodes::from_slice(&left[..unchanged]);
        match (&left[unchanged..], &right[unchanged..]) {
            ([], _) => {}
            (&[left], &[right]) => limbs.push(self.binary(op, left, right)),
            (left, right) => {
                let types: SmallVec<[Type; 4]> = smallvec![self.ty(left[0]); left.len()];
                limbs.extend(self.tuple(Kind::CarryChain(op), &types, &[left, right].concat()));
            }
        }
        limbs
    }

    /// The low and high limb of a product.
    fn multiply_wide(&mut self, left: Node, right: Node, signed: bool) -> Nodes {
        if let Some(zero) = [left, right]
            .into_iter()
            .find(|&limb| self.as_int(limb) == Some(0))
        {
            return smallvec![zero; 2];
        }
        self.tuple(
            Kind::MulWide { signed },
            &[self.ty(left); 2],
            &[left, right],
        )
    }

    /// Whether two limbs are the sign extension of the lower one.
    fn is_sign_extension(&self, limbs: &[Node]) -> bool {
        let &[low, high] = limbs else { return false };
        if let (Some(low), Some(high)) = (self.as_signed(low), self.as_signed(high)) {
            return high == low >> 63;
        }
        let top_bit = u64::from(self.ty(low).bits() - 1);
        self.kind(high) == Kind::Binary(AShr)
            && self.operand(high, 0) == low
            && self.as_int(self.operand(high, 1)) == Some(top_bit)
    }

    /// Long multiplication. Each limb of `right` gives a row of low halves and one of high halves.
    fn multiply_limbs(&mut self, left: &[Node], right: &[Node]) -> Nodes {
        if self.is_sign_extension(left) && self.is_sign_extension(right) {
            return self.multiply_wide(left[0], right[0], true);
        }
        let zero = self.int(self.ty(left[0]), 0);
        let mut sum = Nodes::new();
        for (row, &factor) in right.iter().enumerate() {
            let mut lows: Nodes = smallvec![zero; row];
            let mut highs: Nodes = smallvec![zero; row + 1];
            let last = left.len() - row - 1;
            for &limb in &left[..last] {
                let halves = self.multiply_wide(limb, factor, false);
                lows.push(halves[0]);
                highs.push(halves[1]);
            }
            lows.push(self.binary(Mul, left[last], factor));
            sum = if row == 0 {
                lows
            } else {
                self.carry_chain(Add, &sum, &lows)
            };
            sum = self.carry_chain(Add, &sum, &highs);
        }
        sum
    }

    /// Moves whole limbs, by one stage of selects for each high bit of `amount`, and then bits.
    fn shift_limbs(&mut self, op: BinaryOp, mut limbs: Nodes, amount: Node) -> Nodes {
        let (ty, count) = (self.ty(amount), limbs.len());
        if count == 2 && self.as_int(amount).is_none() && self.target.has_double_shift() {
            return self.tuple(
                Kind::DoubleShift(op),
                &[ty; 2],
                &[limbs[0], limbs[1], amount],
            );
        }
        let top = limbs[count - 1];
        let filler = if op == AShr {
            self.sign_mask(top)
        } else {
            self.int(ty, 0)
        };
        // In this order, every shift takes its bits from later limbs.
        if op == Shl {
            limbs.reverse();
        }
        for distance in (0..)
            .map(|stage| 1 << stage)
            .take_while(|&distance| distance < count)
        {
            let bit = self.binary_int(And, amount, distance as u32 * ty.bits());
            let moves = self.icmp_int(IntPredicate::Ne, bit, 0);
            for index in 0..count {
                let source = limbs.get(index + distance).copied().unwrap_or(filler);
                limbs[index] = self.select(moves, source, limbs[index]);
            }
        }
        let bits = self.binary_int(And, amount, ty.bits() - 1);
        for index in 0..count {
            let own = limbs[index];
            // The filler is the sign of the top limb, which another limb need not share.
            let fills_itself = op != AShr || own == top || own == filler;
            let next = limbs.get(index + 1);
            limbs[index] = match next.filter(|&&next| next != filler || !fills_itself) {
                _ if self.as_int(bits) == Some(0) => own,
                None => self.binary(op, own, bits),
                Some(&next) if op == Shl => self.intrinsic(Intrinsic::Fshl, &[own, next, bits]),
                Some(&next) => self.intrinsic(Intrinsic::Fshr, &[next, own, bits]),
            };
        }
        if op == Shl {
            limbs.reverse();
        }
        limbs
    }

    fn compare_limbs(&mut self, predicate: IntPredicate, left: &[Node], right: &[Node]) -> Node {
        use IntPredicate::*;
        if predicate.is_equality() {
            let mut differences = self.int(self.ty(left[0]), 0);
            for (&a, &b) in left.iter().zip(right) {
                let difference = self.binary(Xor, a, b);
                differences = self.binary(Or, differences, difference);
            }
            return self.icmp_int(predicate, differences, 0);
        }
        // Low limbs of zero cannot make a number less, nor ones of all ones make it greater.
        let neutral = if matches!(predicate.unsigned(), Ult | Uge) {
            0
        } else {
            -1
        };
        let top = right.len() - 1;
        if right[..top]
            .iter()
            .all(|&limb| self.as_signed(limb) == Some(neutral))
        {
            return self.icmp(predicate, left[top], right[top]);
        }
        let swapped = matches!(predicate.unsigned(), Ugt | Ule);
        let operands = if swapped {
            [right, left]
        } else {
            [left, right]
        }
        .concat();
        let mut less = self.node(
            Kind::WideLess {
                signed: predicate.is_signed(),
            },
            Type::I1,
            &operands,
        );
        // Each select would repeat the comparison, and there may be one for each limb.
        if left.len() > MOST_LIMBS_COMPARED_AGAIN {
            less = self.node(Kind::Freeze, Type::I1, &[less]);
        }
        if matches!(predicate.unsigned(), Ult | Ugt) {
            less
        } else {
            self.not(less)
        }
    }

    fn count_in_limbs(&mut self, counter: Intrinsic, mut limbs: Nodes) -> Node {
        let ty = self.ty(limbs[0]);
        let mut total = self.int(ty, 0);
        // The limb at which counting starts comes last, and so has the last word.
        if counter == Intrinsic::Cttz {
            limbs.reverse();
        }
        for limb in limbs {
            total = if counter == Intrinsic::Ctpop {
                let count = self.intrinsic(counter, &[limb]);
                self.binary(Add, total, count)
            } else {
                let count = self.count_zeros(counter, limb);
                let beyond = self.binary_int(Add, total, ty.bits());
                let is_empty = self.icmp_int(IntPredicate::Eq, limb, 0);
                self.select(is_empty, beyond, count)
            };
        }
        total
    }
}
