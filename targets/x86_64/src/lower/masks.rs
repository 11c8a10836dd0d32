//! Masks, and the selects by them. A mask is either a vector whose lanes are all ones or zero, or
//! the low bits of a mask register. Without the whole of AVX-512 the second kind never outlives the
//! selection of one node.

use iced_x86::{Code, Register};
use rcc_codegen::dag::{Dag, Kind, Node};
use rcc_ir::{BinaryOp, FloatPredicate, IntPredicate, Type, low_mask};
use regalloc2::VReg;

use super::Lower;
use super::float::{arithmetic_code, comparison_number};
use super::operands::{Arg, Args, byte, immediate, read, xmm};
use crate::actions::lanewise_code;
use crate::features::Features;
use crate::opcodes::*;
use crate::registers::Size;

fn k(register: VReg) -> Arg {
    read(register, Size::Mask)
}

/// The instruction, if a select with these operands gives the lesser or the greater of its arms.
pub fn as_extreme(dag: &Dag, operands: &[Node]) -> Option<Code> {
    let (Kind::FCmp(predicate), ty) = (dag.kind(operands[0]), dag.ty(operands[1])) else {
        return None;
    };
    matches!(ty.scalar(), Type::F32 | Type::F64).then_some(())?;
    let as_arms = match dag.pair(operands[0]) {
        compared if compared == (operands[1], operands[2]) => predicate,
        compared if compared == (operands[2], operands[1]) => predicate.swapped(),
        _ => return None,
    };
    match as_arms {
        FloatPredicate::Olt => Some(FLOAT_MIN.of(ty)),
        FloatPredicate::Ogt => Some(FLOAT_MAX.of(ty)),
        _ => None,
    }
}

impl Lower<'_, '_> {
    fn is_comparison(&self, node: Node) -> bool {
        matches!(self.dag.kind(node), Kind::ICmp(_) | Kind::FCmp(_))
    }

    /// Selects a node whose value is in a mask register.
    pub(super) fn predicate(&mut self, node: Node) -> VReg {
        let (dag, first) = (self.dag, self.dag.operand(node, 0));
        let size = Size::of_mask(dag.ty(node).lanes());
        match dag.kind(node) {
            Kind::ICmp(_) | Kind::FCmp(_) => self.compare_into_mask(node, None),
            Kind::Binary(op) => self.mask_logic(node, op, size),
            Kind::BuildVector => {
                let bits = (0..)
                    .zip(dag.operands(node))
                    .map(|(lane, &bit)| dag.as_int(bit).unwrap_or(0) << lane);
                self.constant_mask(bits.sum(), dag.ty(node).lanes())
            }
            Kind::MaskFromBits => self.mask_register(first),
            Kind::Subvector(0) => self.register(first),
            Kind::Subvector(lane) => {
                let args = [k(self.register(first)), byte(lane)];
                self.define(
                    KSHIFTR[Size::of_mask(dag.ty(first).lanes())],
                    Size::Mask,
                    &args,
                )
            }
            Kind::Concat if dag.kind(dag.operand(node, 1)) == Kind::Undef => self.register(first),
            Kind::Concat => {
                let args = [1, 0].map(|half| k(self.register(dag.operand(node, half))));
                self.define(KUNPCK[size], Size::Mask, &args)
            }
            _ => self.unselectable(node),
        }
    }

    pub(super) fn constant_mask(&mut self, bits: u64, lanes: u32) -> VReg {
        let size = Size::of_mask(lanes);
        if bits == 0 || bits == low_mask(lanes) {
            let codes = if bits == 0 { KXOR } else { KXNOR };
            return self.define(codes[size], Size::Mask, &[Arg::Named(Register::K0); 2]);
        }
        let bits = self.integer_constant(bits);
        self.mask_of_bits(bits, size)
    }

    fn mask_of_bits(&mut self, bits: VReg, size: Size) -> VReg {
        self.define(
            KMOV_FROM_INTEGER[size],
            Size::Mask,
            &[read(bits, size.max(Size::Dword))],
        )
    }

    fn mask_logic(&mut self, node: Node, op: BinaryOp, size: Size) -> VReg {
        let (dag, (left, right)) = (self.dag, self.dag.pair(node));
        if let Some(inverted) = dag.inverted(node) {
            let inverted = k(self.register(inverted));
            return self.define(KNOT[size], Size::Mask, &[inverted]);
        }
        let is_absorbed =
            |&(first, _): &(Node, Node)| self.is_comparison(first) && self.has_one_use(first);
        let (codes, sides) = match op {
            BinaryOp::And
                if let Some((compared, other)) =
                    [(right, left), (left, right)].into_iter().find(is_absorbed) =>
            {
                let other = self.register(other);
                return self.compare_into_mask(compared, Some(other));
            }
            BinaryOp::And if let Some(sides) = self.and_not(left, right) => (KANDN, sides),
            BinaryOp::And => (KAND, (left, right)),
            BinaryOp::Or => (KOR, (left, right)),
            _ => (KXOR, (left, right)),
        };
        let args = [sides.0, sides.1].map(|side| k(self.register(side)));
        self.define(codes[size], Size::Mask, &args)
    }

    /// The lanes, of those `within` a mask if there is one, for which the comparison `node` holds.
    pub(super) fn compare_into_mask(&mut self, node: Node, within: Option<VReg>) -> VReg {
        let (dag, (left, right)) = (self.dag, self.dag.pair(node));
        let (ty, size) = (dag.ty(left), Size::of(dag.ty(left)));
        let is_swapped = self.commute(left, right).0 != left;
        let sides = if is_swapped {
            (right, left)
        } else {
            (left, right)
        };
        let (code, (left, right), number) = match dag.kind(node) {
            Kind::ICmp(predicate) if predicate.is_equality() && dag.is_zeros(right) => {
                let codes = if predicate == IntPredicate::Eq {
                    VPTESTNM
                } else {
                    VPTESTM
                };
                let is_and =
                    dag.kind(left) == Kind::Binary(BinaryOp::And) && self.has_one_use(left);
                (
                    codes[size],
                    if is_and { dag.pair(left) } else { (left, left) },
                    None,
                )
            }
            Kind::ICmp(predicate) => {
                let predicate = if is_swapped {
                    predicate.swapped()
                } else {
                    predicate
                };
                let codes = if predicate == predicate.signed() {
                    VPCMP
                } else {
                    VPCMPU
                };
                (
                    codes[size],
                    sides,
                    Some([0, 4, 1, 2, 6, 5][predicate.unsigned() as usize]),
                )
            }
            Kind::FCmp(predicate) => {
                let predicate = if is_swapped {
                    predicate.swapped()
                } else {
                    predicate
                };
                (
                    FLOAT_CMP_TO_MASK.of(ty),
                    sides,
                    Some(comparison_number(predicate)),
                )
            }
            _ => self.unselectable(node),
        };
        let first = self.in_register(left, Size::Xmm);
        let mut args = Args::from_slice(&[
            first,
            if left == right {
                first
            } else {
                self.float_source(right)
            },
        ]);
        args.extend(number.map(byte));
        args.extend(within.map(Arg::Mask));
        self.at_width(ty.bits(), |lower| lower.define(code, Size::Mask, &args))
    }

    /// A mask of either kind, or an integer, in a mask register.
    pub(super) fn mask_register(&mut self, node: Node) -> VReg {
        let ty = self.dag.ty(node);
        let test = VPTESTM[Size::of(ty)];
        if !ty.is_vector() {
            let bits = self.register(node);
            // Only masks of more than 16 lanes bring the instructions for more than 16 bits.
            let most = if self.has(Features::AVX512BW) { 64 } else { 16 };
            self.mask_of_bits(bits, Size::of_mask(ty.bits().min(most)))
        } else if ty.scalar() == Type::I1 {
            self.register(node)
        } else if !self.target.features.has_masked(test, ty.bits()) {
            let bits = self.at_width(ty.bits(), |lower| lower.sign_bits(node));
            self.mask_of_bits(bits, Size::of_mask(ty.lanes()))
        } else if self.is_comparison(node) {
            self.compare_into_mask(node, None)
        } else {
            let lanes = self.in_register(node, Size::Xmm);
            self.at_width(ty.bits(), |lower| {
                lower.define(test, Size::Mask, &[lanes, lanes])
            })
        }
    }

    /// All ones in the lanes of `size` that a mask register names, and zero in the others.
    pub(super) fn lanes_of_mask(&mut self, mask: VReg, size: Size) -> VReg {
        if self
            .target
            .features
            .has_vector(VPMOVM2[size], self.width.bits())
        {
            return self.define(VPMOVM2[size], Size::Xmm, &[k(mask)]);
        }
        let ones = xmm(self.ones());
        self.zeroing(MASKED_LOAD[size], &[ones], mask)
    }

    pub(super) fn bits_of_mask(&mut self, mask: VReg, lanes: u32) -> VReg {
        let size = Size::of_mask(lanes);
        let bits = self.define(KMOV_TO_INTEGER[size], size.max(Size::Dword), &[k(mask)]);
        self.machine.limit_width(bits, size.bits());
        bits
    }

    /// What has the same sign bits as the wide mask `node`, and is cheaper.
    pub(super) fn signs_of(&self, node: Node) -> Node {
        let is_sign_test = self.dag.kind(node) == Kind::ICmp(IntPredicate::Sgt)
            && self.dag.is_zeros(self.dag.operand(node, 0));
        if is_sign_test {
            self.dag.operand(node, 1)
        } else {
            node
        }
    }

    pub(super) fn sign_bits(&mut self, mask: Node) -> VReg {
        let ty = self.dag.ty(mask);
        if ty.scalar() == Type::I1 || ty.bits() == 512 {
            let register = self.mask_register(mask);
            let bits = self.bits_of_mask(register, ty.lanes());
            // A comparison clears the bits above its lanes.
            if ty.lanes() >= 16 || self.is_comparison(mask) {
                return bits;
            }
            let kept = immediate(low_mask(ty.lanes()) as i64, Size::Dword);
            return self.arithmetic(&AND, Size::Dword, bits, kept);
        }
        let signs = self.signs_of(mask);
        let (mut size, mut value) = (Size::of(ty), self.register(signs));
        if size == Size::Word {
            let zero = self.zero(Size::Xmm);
            (size, value) = (Size::Byte, self.sse(PACKSS[size], value, zero));
        }
        self.define(MOVMSK[size], Size::Dword, &[xmm(value)])
    }

    fn zeroing(&mut self, code: Code, sources: &[Arg], mask: VReg) -> VReg {
        let mut args = Args::from_slice(sources);
        args.push(Arg::ZeroingMask(mask));
        self.define(code, Size::Xmm, &args)
    }

    /// Does `code` in the lanes that a mask register names, and takes the rest from `others`.
    pub(super) fn masked(&mut self, code: Code, sources: &[Arg], mask: VReg, others: Node) -> VReg {
        if self.may_be_zeros(others) {
            return self.zeroing(code, sources, mask);
        }
        let (others, mut args) = (self.register(others), Args::from_slice(sources));
        args.push(Arg::Mask(mask));
        self.modify(code, Size::Xmm, others, &args)
    }

    pub(super) fn may_be_zeros(&self, vector: Node) -> bool {
        self.dag.is_zeros(vector) || self.dag.kind(vector) == Kind::Undef
    }

    pub(super) fn select_lanes(&mut self, node: Node) -> VReg {
        let (dag, ty) = (self.dag, self.dag.ty(node));
        let [mask, if_true, if_false] = [0, 1, 2].map(|index| dag.operand(node, index));
        if let Some(code) = as_extreme(dag, dag.operands(node)) {
            return self.sse_nodes(code, if_true, if_false);
        }
        if dag.ty(mask).scalar() != Type::I1 && ty.bits() < 512 {
            let if_true = self.float_source(if_true);
            return self.blend(mask, if_true, if_false);
        }
        let (mask, size) = (self.mask_register(mask), Size::of(ty));
        if dag.is_ones(if_true) && dag.is_zeros(if_false) {
            return self.lanes_of_mask(mask, size);
        }
        if let Some(code) = self.maskable_code(if_true) {
            let (left, right) = dag.pair(if_true);
            let sources = [self.in_register(left, Size::Xmm), self.float_source(right)];
            return self.masked(code, &sources, mask, if_false);
        }
        let if_true = self.float_source(if_true);
        if self.may_be_zeros(if_false) {
            return self.zeroing(MASKED_LOAD[size], &[if_true], mask);
        }
        let args = [
            self.in_register(if_false, Size::Xmm),
            if_true,
            Arg::Mask(mask),
        ];
        self.define(VPBLENDM[size], Size::Xmm, &args)
    }

    /// By a wide mask, with AVX.
    pub(super) fn blend(&mut self, mask: Node, if_true: Arg, if_false: Node) -> VReg {
        let size = Size::of(self.dag.ty(mask));
        // Words are blended as bytes, which both need the sign.
        let mask = if size == Size::Word {
            mask
        } else {
            self.signs_of(mask)
        };
        let args = [
            self.in_register(if_false, Size::Xmm),
            if_true,
            self.in_register(mask, Size::Xmm),
        ];
        self.define(BLENDV[size], Size::Xmm, &args)
    }

    /// The instruction for `node`, if that is arithmetic which its one user may do under a mask.
    fn maskable_code(&self, node: Node) -> Option<Code> {
        let (kind, ty) = (self.dag.kind(node), self.dag.ty(node));
        let code = match kind {
            Kind::Binary(op) if op.is_float() => arithmetic_code(op, ty),
            Kind::Binary(op) if !op.is_shift() => lanewise_code(kind, ty),
            _ => return None,
        };
        (self.has_one_use(node) && self.target.features.has_masked(code, ty.bits())).then_some(code)
    }
}
