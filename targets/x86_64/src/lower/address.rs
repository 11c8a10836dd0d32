//! Matching `base + index * scale + displacement`, for memory operands and for `lea`.

use iced_x86::Register;
use rcc_codegen::dag::{Kind, Memory, Node};
use rcc_ir::{BinaryOp, Error, Result};
use regalloc2::VReg;

use super::Lower;
use crate::encode::Modifier;
use crate::inst::{Address, Base, Symbol};
use crate::target::SYMBOL_OFFSET_LIMIT;

/// How many additions deep a match looks.
const MATCH_DEPTH: u32 = 3;
/// Displacements stay below this, so that adding a frame offset cannot overflow.
const STACK_DISPLACEMENT_LIMIT: u32 = 1 << 29;

pub fn segment(address_space: u16) -> Result<Register> {
    match address_space {
        256 => Ok(Register::GS),
        257 => Ok(Register::FS),
        258 => Err(Error::unsupported("address space 258 (the stack segment)")),
        _ => Ok(Register::None),
    }
}

/// An address whose registers are still nodes.
type Terms = Address<Node>;

impl Lower<'_, '_> {
    #[inline]
    pub(super) fn memory_address(&mut self, node: Node, memory: Memory) -> Address<VReg> {
        let mut address = match self.dag.kind(node) {
            Kind::Stack { area, offset } => Address::new(Base::Stack(area), offset),
            Kind::Global { .. } if let Some(address) = self.near_symbol(node) => address,
            _ if let Some((base, offset)) = self.simple_address(node) => {
                Address::new(Base::Register(self.register(base)), offset)
            }
            _ => {
                let mut terms = Terms::new(Base::None, 0);
                self.add_term(&mut terms, node, MATCH_DEPTH, false);
                self.ask_for(terms)
            }
        };
        address.segment = segment(memory.address_space).unwrap_or(Register::None);
        address
    }

    /// A register that cannot be taken apart, and an offset: most addresses need no search.
    #[inline]
    fn simple_address(&self, node: Node) -> Option<(Node, i32)> {
        let sum = self.dag.with_constant(node, BinaryOp::Add);
        let (base, offset) = sum.filter(|_| !self.is_wanted(node)).unwrap_or((node, 0));
        matches!(
            self.dag.kind(base),
            Kind::Load(_) | Kind::Input(_) | Kind::Result(_)
        )
        .then_some((base, i32::try_from(offset as i64).ok()?))
    }

    /// The address that computes the addition `node`.
    pub(super) fn sum_address(&mut self, node: Node) -> Address<VReg> {
        let terms = self.with_sum(Terms::new(Base::None, 0), node, MATCH_DEPTH, true);
        self.ask_for(terms.expect("two terms always fit"))
    }

    /// A global that needs no global offset table, relative to the instruction pointer.
    pub(super) fn near_symbol(&self, node: Node) -> Option<Address<VReg>> {
        let Kind::Global { id, offset } = self.dag.kind(node) else {
            return None;
        };
        let address = Address {
            displacement: offset as i32,
            ..Address::of_symbol(Symbol::Global(id), Modifier::None)
        };
        (self.target.reaches(self.module, id) && offset.unsigned_abs() < SYMBOL_OFFSET_LIMIT)
            .then_some(address)
    }

    fn ask_for(&mut self, mut terms: Terms) -> Address<VReg> {
        // An index without a base would need a 32-bit displacement.
        if let (Base::None, Some(index), 1 | 2) = (terms.base, terms.index, terms.scale) {
            (terms.base, terms.index, terms.scale) = (
                Base::Register(index),
                terms.index.filter(|_| terms.scale == 2),
                1,
            );
        }
        terms.map(|node| self.register(node))
    }

    /// `terms` plus both operands of an addition, in the first way that fits.
    fn with_sum(&self, terms: Terms, sum: Node, depth: u32, exclusive: bool) -> Option<Terms> {
        let (left, right) = self.dag.pair(sum);
        let attempts = [
            (right, left, depth - 1),
            (left, right, depth - 1),
            (right, left, 0),
        ];
        attempts.into_iter().find_map(|(first, second, depth)| {
            let mut terms = terms;
            (self.add_term(&mut terms, first, depth, exclusive)
                && self.add_term(&mut terms, second, depth, exclusive))
            .then_some(terms)
        })
    }

    /// Whether to take `node` apart. Doing so for one that is in a register anyway would only keep
    /// its operands alive; an `exclusive` match also leaves those with other users alone.
    fn may_absorb(&self, node: Node, exclusive: bool) -> bool {
        !self.is_wanted(node) && (!exclusive || self.has_one_use(node))
    }

    fn add_term(&self, terms: &mut Terms, node: Node, depth: u32, exclusive: bool) -> bool {
        let absorbs = depth > 0 && self.may_absorb(node, exclusive);
        let absorbed = match self.dag.kind(node) {
            Kind::Int(_) => self
                .dag
                .as_signed(node)
                .and_then(|value| displaced(*terms, value)),
            Kind::Stack { area, offset } => with_base(*terms, Base::Stack(area))
                .and_then(|terms| displaced(terms, offset.into())),
            Kind::Binary(BinaryOp::Add) if absorbs => self.with_sum(*terms, node, depth, exclusive),
            Kind::Binary(op @ (BinaryOp::Shl | BinaryOp::Mul))
                if depth > 0 && terms.index.is_none() =>
            {
                self.with_scaled(*terms, op, node, exclusive)
            }
            _ => None,
        };
        let as_index = || {
            terms.index.is_none().then_some(Terms {
                index: Some(node),
                scale: 1,
                ..*terms
            })
        };
        let result = absorbed.or_else(|| match terms.base {
            Base::None => Some(Terms {
                base: Base::Register(node),
                ..*terms
            }),
            _ => as_index(),
        });
        *terms = result.unwrap_or(*terms);
        result.is_some()
    }

    fn with_scaled(
        &self,
        terms: Terms,
        op: BinaryOp,
        product: Node,
        exclusive: bool,
    ) -> Option<Terms> {
        let (index, factor) = self.dag.pair(product);
        match (op, self.dag.as_int(factor)?) {
            (BinaryOp::Shl, shift @ 1..=3) => {
                let terms = Terms {
                    index: Some(index),
                    scale: 1 << shift,
                    ..terms
                };
                let inner = || {
                    (self.dag.kind(index) == Kind::Binary(BinaryOp::Add)
                        && self.may_absorb(index, exclusive))
                    .then_some(())?;
                    let (variable, offset) = self.dag.pair(index);
                    displaced(
                        Terms {
                            index: Some(variable),
                            ..terms
                        },
                        self.small_constant(offset)? << shift,
                    )
                };
                inner().or(Some(terms))
            }
            (BinaryOp::Mul, factor @ (3 | 5 | 9))
                if terms.base == Base::None && self.may_absorb(product, true) =>
            {
                Some(Terms {
                    base: Base::Register(index),
                    index: Some(index),
                    scale: factor as u8 - 1,
                    ..terms
                })
            }
            _ => None,
        }
    }
}

/// Sets the base, and makes an index of a register that was there.
fn with_base(terms: Terms, base: Base<Node>) -> Option<Terms> {
    match (terms.base, terms.index) {
        (Base::None, _) => Some(Terms { base, ..terms }),
        (Base::Register(old), None) => Some(Terms {
            base,
            index: Some(old),
            scale: 1,
            ..terms
        }),
        _ => None,
    }
}

fn displaced(terms: Terms, offset: i64) -> Option<Terms> {
    let displacement = i32::try_from(offset.checked_add(terms.displacement.into())?).ok()?;
    let is_safe = !matches!(terms.base, Base::Stack(_))
        || displacement.unsigned_abs() < STACK_DISPLACEMENT_LIMIT;
    is_safe.then_some(Terms {
        displacement,
        ..terms
    })
}
