//! Legalisation: rewriting what the target cannot select into what it can.
//!
//! Each rewrite is made with [`Dag::node`], so it may use any type or operation that is simpler
//! than the one it replaces; those are legalised in turn. The depth of that recursion depends on
//! the kinds of type involved, not on the size of the input. A value of an illegal type becomes a
//! [`Kind::Bundle`] in one of the shapes of [`Form`].

mod bit_tricks;
mod bitcast;
mod conversions;
mod floats;
mod forms;
mod idioms;
mod integers;
mod lane_sizes;
mod library;
mod limbs;
mod masked;
mod memory;
mod pieces;
mod predicates;
mod promote;
mod shuffles;
mod soft_float;
mod vectors;
mod widened;

pub(crate) use forms::Form;
pub(crate) use idioms::Idioms;
use rcc_ir::{CastOp, Error, Type};

use crate::dag::{Dag, Kind, Node, Nodes};
use crate::target::Action;

impl Dag<'_> {
    /// Rewrites a node whose result or some operand has an illegal type.
    pub(crate) fn legalise_types(&mut self, kind: Kind, ty: Type, operands: &[Node]) -> Node {
        match (kind, operands) {
            (Kind::Undef, _) => self.memberwise(ty, &[], |dag, member, _| dag.undef(member)),
            (Kind::Freeze, _) => self.memberwise(ty, operands, |dag, member, parts| {
                dag.node(kind, member, parts)
            }),
            (Kind::Select, &[condition, ..]) if !self.ty(condition).is_vector() => {
                self.memberwise(ty, &operands[1..], |dag, _, arms| {
                    dag.select(condition, arms[0], arms[1])
                })
            }
            (Kind::Assemble, _) => self.assemble(ty, operands),
            (Kind::Part(index), &[value]) => self.part(value, index),
            (Kind::Load(memory), &[address]) if !memory.access.is_atomic() => {
                self.load_in_pieces(ty, address, memory)
            }
            (Kind::Store(memory), &[value, address]) if !memory.access.is_atomic() => {
                self.store_in_pieces(value, address, memory)
            }
            (Kind::Load(_) | Kind::Store(_) | Kind::AtomicRmw(..) | Kind::CmpXchg(_), _) => {
                self.atomic_call(kind, ty, operands)
            }
            (Kind::Cast(CastOp::Bitcast), &[value]) => self.legalise_bitcast(value, ty),
            _ if ty.is_vector() || operands.iter().any(|&operand| self.ty(operand).is_vector()) => {
                self.legalise_vector(kind, ty, operands)
            }
            _ => self.legalise_integer(kind, ty, operands),
        }
    }

    /// Rewrites a node of legal types for which the target has no instruction.
    pub(crate) fn legalise_operation(
        &mut self,
        action: Action,
        kind: Kind,
        ty: Type,
        operands: &[Node],
    ) -> Node {
        match action {
            Action::Legal => self.intern(kind, ty, operands),
            Action::Promote(wide) => self.promote(kind, ty, operands, wide),
            Action::Expand => self.expand(kind, ty, operands),
            Action::Library => self.library_operation(kind, ty, operands),
            Action::Unroll => self.unroll(kind, ty, operands),
            Action::Split => self.split(kind, ty, operands),
            Action::Custom => {
                let target = self.target;
                target
                    .lower(self, kind, ty, operands)
                    .unwrap_or_else(|| self.expand(kind, ty, operands))
            }
        }
    }

    /// Says an operation in terms of simpler ones on the same type.
    fn expand(&mut self, kind: Kind, ty: Type, operands: &[Node]) -> Node {
        let has_vectors =
            ty.is_vector() || operands.iter().any(|&operand| self.ty(operand).is_vector());
        if has_vectors && let Some(expanded) = self.expand_vector(kind, ty, operands) {
            return expanded;
        }
        let expanded = match (kind, operands) {
            (Kind::Cast(CastOp::Bitcast), &[value]) => Some(self.bitcast_in_memory(value, ty)),
            (Kind::Cast(op), &[value]) => self.expand_conversion(op, value, ty),
            (Kind::Load(memory), &[address]) => Some(self.load_in_pieces(ty, address, memory)),
            (Kind::Store(memory), &[value, address]) => {
                Some(self.store_in_pieces(value, address, memory))
            }
            _ => self
                .expand_integer(kind, ty, operands)
                .or_else(|| self.expand_float(kind, ty, operands)),
        };
        expanded.unwrap_or_else(|| self.refuse(kind, ty, operands))
    }

    #[cold]
    fn refuse(&mut self, kind: Kind, ty: Type, operands: &[Node]) -> Node {
        let on = operands.first().map_or(ty, |&operand| self.ty(operand));
        let name = match kind {
            Kind::Intrinsic(intrinsic) | Kind::Effect(intrinsic) => {
                format!("llvm.{}", intrinsic.info().name)
            }
            Kind::Binary(op) => op.keyword().to_owned(),
            Kind::Cast(op) => format!("{} to {ty}", op.keyword()),
            _ => format!("{kind:?}"),
        };
        self.fail(ty, Error::unsupported(format_args!("'{name}' on {on}")))
    }

    /// Makes a value of type `ty` member by member, from the matching members of `values`.
    fn memberwise(
        &mut self,
        ty: Type,
        values: &[Node],
        mut make: impl FnMut(&mut Self, Type, &[Node]) -> Node,
    ) -> Node {
        let (member, count) = self.member_types(ty);
        let mut members = Nodes::new();
        for index in 0..count {
            let parts: Nodes = values
                .iter()
                .map(|&value| self.member(value, index))
                .collect();
            members.push(make(self, member, &parts));
        }
        self.join(ty, &members)
    }
}
