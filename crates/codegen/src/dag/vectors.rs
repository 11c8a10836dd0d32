//! Making and combining the nodes that only vectors have, and what is known of their lanes.

use rcc_ir::{BinaryOp, CastOp, Error, Intrinsic, Result, Type, low_mask};

use super::{Dag, Kind, Node, Nodes, TargetOp};

/// How far [`Dag::top_bits`] looks.
const SEARCH_DEPTH: u32 = 6;

/// What is true of the highest bits of every lane.
#[derive(Clone, Copy)]
pub struct TopBits {
    pub zeros: u32,
    /// How many are equal to the sign bit, itself included.
    pub signs: u32,
}

impl TopBits {
    const UNKNOWN: TopBits = TopBits::new(0, 1);

    const fn new(zeros: u32, signs: u32) -> Self {
        let least = if zeros > 0 { zeros } else { 1 };
        TopBits {
            zeros,
            signs: if signs > least { signs } else { least },
        }
    }

    fn meet(self, other: TopBits) -> Self {
        TopBits::new(self.zeros.min(other.zeros), self.signs.min(other.signs))
    }

    fn less(self, bits: u32) -> Self {
        TopBits::new(
            self.zeros.saturating_sub(bits),
            self.signs.saturating_sub(bits),
        )
    }
}

impl Dag<'_> {
    /// The narrowest legal vector of `element` with at least `lanes` lanes, else the widest.
    pub fn vector_for(&self, element: Type, lanes: u32) -> Option<Type> {
        let legal = self.legal_types.iter().copied();
        let vectors = legal.filter(|legal| legal.is_vector() && legal.scalar() == element);
        vectors.min_by_key(|vector| (vector.lanes() < lanes, vector.lanes().abs_diff(lanes)))
    }

    /// `lanes` lanes of a legal vector, from a multiple of that number on.
    pub fn subvector(&mut self, vector: Node, first: u32, lanes: u32) -> Node {
        self.node(
            Kind::Subvector(first),
            self.ty(vector).vector(lanes),
            &[vector],
        )
    }

    pub fn halves(&mut self, vector: Node) -> [Node; 2] {
        let half = self.ty(vector).lanes() / 2;
        [0, half].map(|first| self.subvector(vector, first, half))
    }

    pub fn concat(&mut self, halves: [Node; 2]) -> Node {
        let half = self.ty(halves[0]);
        self.node(Kind::Concat, half.vector(2 * half.lanes()), &halves)
    }

    /// The vector of integers whose lane number `i` is `lane(i)`.
    pub fn int_lanes(&mut self, ty: Type, lane: impl Fn(u32) -> i64) -> Node {
        let lanes = (0..ty.lanes()).map(|index| self.int(ty.scalar(), lane(index)));
        let lanes: Nodes = lanes.collect();
        self.node(Kind::BuildVector, ty, &lanes)
    }

    /// An operation of the target's own, on legal types. It is a tuple if it has several results.
    pub fn target_node(
        &mut self,
        op: TargetOp,
        results: &[Type],
        operands: &[Node],
    ) -> Result<Nodes> {
        let types = operands.iter().map(|&operand| self.ty(operand));
        let mut types = types.chain(results.iter().copied());
        if let Some(ty) = types.find(|&ty| !self.is_legal_type(ty)) {
            return Err(Error::new(format!(
                "no register of this processor holds a {ty}"
            )));
        }
        Ok(match *results {
            [] => {
                self.node(Kind::Target(op), Type::VOID, operands);
                Nodes::new()
            }
            [ty] => Nodes::from_slice(&[self.node(Kind::Target(op), ty, operands)]),
            _ => self.tuple(Kind::Target(op), results, operands),
        })
    }

    pub fn without_bitcast(&self, node: Node) -> Node {
        match self.kind(node) {
            Kind::Cast(CastOp::Bitcast) if self.ty(self.operand(node, 0)).is_vector() => {
                self.operand(node, 0)
            }
            _ => node,
        }
    }

    /// Whether each lane is a number or undefined.
    pub fn is_constant_vector(&self, node: Node) -> bool {
        let is_number =
            |&lane: &Node| matches!(self.kind(lane), Kind::Int(_) | Kind::Float(_) | Kind::Undef);
        self.kind(node) == Kind::BuildVector && self.operands(node).iter().all(is_number)
    }

    /// Whether no bit of a vector is set.
    pub fn is_zeros(&self, vector: Node) -> bool {
        let lane = self.splatted(self.without_bitcast(vector));
        lane.is_some_and(|lane| matches!(self.kind(lane), Kind::Int(0) | Kind::Float(0)))
    }

    /// Whether every bit of a vector is set.
    pub fn is_ones(&self, vector: Node) -> bool {
        let vector = self.without_bitcast(vector);
        self.as_splat(vector) == Some(low_mask(self.ty(vector).scalar_bits()))
    }

    /// `x`, if the vector is `!x`.
    pub fn inverted(&self, vector: Node) -> Option<Node> {
        (self.kind(vector) == Kind::Binary(BinaryOp::Xor) && self.is_ones(self.operand(vector, 1)))
            .then(|| self.operand(vector, 0))
    }

    pub(super) fn combine_vector(
        &mut self,
        kind: Kind,
        ty: Type,
        operands: &[Node],
    ) -> Option<Node> {
        use BinaryOp::*;
        use CastOp::*;
        let is_constant = operands.iter().all(|&x| self.is_constant_vector(x));
        Some(match (kind, operands) {
            (Kind::Subvector(first), &[vector]) => self.combine_subvector(ty, vector, first)?,
            (Kind::Concat, &[low, high]) => self.combine_concat(ty, low, high)?,
            (
                Kind::Binary(Add | Sub | Mul | And | Or | Xor | Shl)
                | Kind::Cast(Trunc | ZExt | SExt),
                _,
            ) if is_constant => self.fold_lanes(kind, ty, operands),
            (Kind::Cast(Bitcast), &[value])
                if is_constant && self.ty(value).lanes() == ty.lanes() =>
            {
                self.fold_lanes(kind, ty, operands)
            }
            (Kind::Binary(Xor), &[value, ones]) if self.is_ones(ones) => self.inverted(value)?,
            (Kind::Select, &[mask, yes, no]) => match self.as_splat(mask) {
                Some(holds) => {
                    if holds != 0 {
                        yes
                    } else {
                        no
                    }
                }
                None if let (Kind::Select, &[inner, chosen, other]) =
                    (self.kind(yes), self.operands(yes))
                    && other == no
                    && self.ty(inner) == self.ty(mask)
                    && self.ty(mask).scalar() == Type::I1
                    && self.is_legal_type(self.ty(mask)) =>
                {
                    let both = self.binary(And, mask, inner);
                    self.select(both, chosen, no)
                }
                None if self.ty(mask).is_vector() => self.select(self.inverted(mask)?, no, yes),
                None => return None,
            },
            _ => return None,
        })
    }

    /// An operation on constant vectors. An undefined lane counts as zero, unless any result is possible.
    fn fold_lanes(&mut self, kind: Kind, ty: Type, operands: &[Node]) -> Node {
        let passes_undefined = matches!(
            kind,
            Kind::Binary(BinaryOp::Add | BinaryOp::Sub | BinaryOp::Xor)
                | Kind::Cast(CastOp::Trunc | CastOp::Bitcast)
        );
        let zero = self.int(self.ty(operands[0]).scalar(), 0);
        let mut lanes = Nodes::new();
        for lane in 0..ty.lanes() as usize {
            let defined = |&vector: &Node| {
                Some(self.operand(vector, lane)).filter(|&x| self.kind(x) != Kind::Undef)
            };
            let scalars: Option<Nodes> = operands
                .iter()
                .map(|x| defined(x).or((!passes_undefined).then_some(zero)))
                .collect();
            lanes.push(match scalars {
                Some(scalars) => self.node(kind, ty.scalar(), &scalars),
                None => self.undef(ty.scalar()),
            });
        }
        self.node(Kind::BuildVector, ty, &lanes)
    }

    fn combine_subvector(&mut self, ty: Type, vector: Node, first: u32) -> Option<Node> {
        Some(match self.kind(vector) {
            _ if self.ty(vector) == ty => vector,
            Kind::Undef => self.undef(ty),
            Kind::BuildVector if first == 0 && !self.is_constant_vector(vector) => return None,
            Kind::BuildVector => {
                let lanes = &self.operands(vector)[first as usize..][..ty.lanes() as usize];
                self.node(Kind::BuildVector, ty, &Nodes::from_slice(lanes))
            }
            Kind::Subvector(outer) => {
                self.subvector(self.operand(vector, 0), outer + first, ty.lanes())
            }
            Kind::Concat => {
                let half = self.ty(vector).lanes() / 2;
                self.subvector(
                    self.operand(vector, (first / half) as usize),
                    first % half,
                    ty.lanes(),
                )
            }
            Kind::Cast(CastOp::Bitcast) if self.kind(self.operand(vector, 0)) == Kind::Concat => {
                let (low, high) = self.pair(self.operand(vector, 0));
                let half = ty.vector(self.ty(vector).lanes() / 2);
                let holder = self.bitcast(if first < half.lanes() { low } else { high }, half);
                self.subvector(holder, first % half.lanes(), ty.lanes())
            }
            _ => return None,
        })
    }

    fn combine_concat(&mut self, ty: Type, low: Node, high: Node) -> Option<Node> {
        match (self.kind(low), self.kind(high)) {
            (Kind::Undef, Kind::Undef) => Some(self.undef(ty)),
            (Kind::Subvector(0), Kind::Undef) => {
                Some(self.operand(low, 0)).filter(|&whole| self.ty(whole) == ty)
            }
            (Kind::Subvector(0), Kind::Subvector(1..)) => Some(self.operand(low, 0))
                .filter(|&whole| self.ty(whole) == ty && whole == self.operand(high, 0)),
            _ if self.is_constant_vector(low) && self.is_constant_vector(high) => {
                let lanes = [self.operands(low), self.operands(high)].concat();
                Some(self.node(Kind::BuildVector, ty, &lanes))
            }
            _ => None,
        }
    }

    /// For a vector of integers of up to 64 bits.
    pub fn top_bits(&self, vector: Node) -> TopBits {
        self.top_bits_within(vector, SEARCH_DEPTH)
    }

    fn top_bits_within(&self, node: Node, depth: u32) -> TopBits {
        use BinaryOp::*;
        let bits = self.ty(node).scalar_bits();
        if depth == 0 || bits > 64 {
            return TopBits::UNKNOWN;
        }
        let of = |index: usize| self.top_bits_within(self.operand(node, index), depth - 1);
        let change = || self.ty(self.operand(node, 0)).scalar_bits().abs_diff(bits);
        let amount = || Some(self.as_splat(self.operand(node, 1))?.min(bits.into()) as u32);
        let known = match self.kind(node) {
            Kind::Int(value) => {
                let raised = value << (64 - bits);
                TopBits::new(raised.leading_zeros(), raised.leading_ones())
            }
            Kind::BuildVector => (0..self.operands(node).len())
                .map(of)
                .fold(of(0), TopBits::meet),
            Kind::Cast(CastOp::ZExt) => TopBits::new(of(0).zeros + change(), 1),
            Kind::Cast(CastOp::SExt) => {
                let inner = of(0);
                TopBits::new(
                    if inner.zeros > 0 {
                        inner.zeros + change()
                    } else {
                        0
                    },
                    inner.signs + change(),
                )
            }
            Kind::Cast(CastOp::Trunc) => of(0).less(change()),
            Kind::Binary(And) => {
                let (left, right) = (of(0), of(1));
                TopBits::new(left.zeros.max(right.zeros), left.signs.min(right.signs))
            }
            Kind::Binary(Or | Xor)
            | Kind::Intrinsic(Intrinsic::SMin | Intrinsic::SMax | Intrinsic::UMax) => {
                of(0).meet(of(1))
            }
            Kind::Intrinsic(Intrinsic::UMin) => TopBits::new(of(0).zeros.max(of(1).zeros), 1),
            Kind::Binary(Add) => of(0).meet(of(1)).less(1),
            Kind::Binary(Sub) => TopBits::new(0, of(0).meet(of(1)).signs - 1),
            Kind::Binary(Mul) => {
                let (left, right) = (of(0), of(1));
                TopBits::new(left.zeros + right.zeros, left.signs + right.signs - 1).less(bits)
            }
            Kind::Binary(Shl) if let Some(by) = amount() => of(0).less(by),
            Kind::Binary(LShr) if let Some(by) = amount() => TopBits::new(of(0).zeros + by, 1),
            Kind::Binary(AShr) if let Some(by) = amount() => {
                let inner = of(0);
                TopBits::new(inner.zeros, inner.signs + by)
            }
            Kind::Select => of(1).meet(of(2)),
            Kind::LoadLanes(access) if access.signed => {
                TopBits::new(0, bits - u32::from(access.bits) + 1)
            }
            Kind::LoadLanes(access) => TopBits::new(bits - u32::from(access.bits), 1),
            _ => TopBits::UNKNOWN,
        };
        TopBits::new(known.zeros.min(bits), known.signs.min(bits))
    }

    /// Whether each lane is the extension of its low `bits` bits.
    pub fn fits_in(&self, vector: Node, bits: u32, signed: bool) -> bool {
        let (known, spare) = (self.top_bits(vector), self.ty(vector).scalar_bits() - bits);
        if signed {
            known.signs > spare
        } else {
            known.zeros >= spare
        }
    }
}
