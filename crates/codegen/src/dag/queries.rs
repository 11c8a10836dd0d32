//! What selection and the rewrites ask of nodes.

use rcc_ir::{BinaryOp, EntityRef, Type, WideInt};

use super::{Dag, Kind, Node};
use crate::abi::Transfer;

impl Dag<'_> {
    #[inline]
    pub fn kind(&self, node: Node) -> Kind {
        self.nodes[node].kind
    }

    #[inline]
    pub fn ty(&self, node: Node) -> Type {
        self.nodes[node].ty
    }

    #[inline]
    pub fn operands(&self, node: Node) -> &[Node] {
        let data = &self.nodes[node];
        &self.pool[data.start as usize..][..data.count as usize]
    }

    #[inline]
    pub fn operand(&self, node: Node, index: usize) -> Node {
        self.operands(node)[index]
    }

    /// The type of the first operand; without one, the node's own.
    #[inline]
    pub fn source_type(&self, node: Node) -> Type {
        self.ty(self.operands(node).first().copied().unwrap_or(node))
    }

    /// The first operand and the second, if the node is `op` with a scalar constant.
    #[inline]
    pub fn with_constant(&self, node: Node, op: BinaryOp) -> Option<(Node, u64)> {
        let (left, right) = (self.kind(node) == Kind::Binary(op)).then(|| self.pair(node))?;
        Some((left, self.as_int(right)?))
    }

    /// The first two operands.
    #[inline]
    pub fn pair(&self, node: Node) -> (Node, Node) {
        let operands = self.operands(node);
        (operands[0], operands[1])
    }

    #[inline]
    pub(crate) fn epoch(&self, node: Node) -> u32 {
        self.nodes[node].epoch
    }

    #[inline]
    pub(crate) fn is_root(&self, node: Node) -> bool {
        self.nodes[node].is_root
    }

    #[inline]
    pub(crate) fn use_count(&self, node: Node) -> u32 {
        self.nodes[node].uses
    }

    /// Whether nothing may have been written since the node.
    pub(crate) fn is_current(&self, node: Node) -> bool {
        self.epoch(node) == self.epoch
    }

    /// The results of a tuple.
    pub fn results(&self, tuple: Node) -> impl Iterator<Item = Node> + '_ {
        let following = (tuple.index() + 1..self.nodes.len()).map(Node::new);
        following.take_while(|&node| matches!(self.kind(node), Kind::Result(_)))
    }

    /// A scalar integer constant of up to 64 bits, zero-extended.
    #[inline]
    pub fn as_int(&self, node: Node) -> Option<u64> {
        if let Kind::Int(value) = self.kind(node) {
            Some(value)
        } else {
            None
        }
    }

    /// A scalar integer constant of up to 64 bits, sign-extended.
    #[inline]
    pub fn as_signed(&self, node: Node) -> Option<i64> {
        Some(rcc_ir::sign_extend(
            self.as_int(node)?,
            self.ty(node).scalar_bits(),
        ))
    }

    /// What every defined lane of a vector holds, if that is known to be the same.
    pub fn splatted(&self, node: Node) -> Option<Node> {
        (self.kind(node) == Kind::BuildVector).then_some(())?;
        let mut lanes = self
            .operands(node)
            .iter()
            .filter(|&&lane| self.kind(lane) != Kind::Undef);
        let first = *lanes.next()?;
        let is_same = |lane: Node| {
            lane == first
                || self.kind(first).is_rematerialised() && self.kind(lane) == self.kind(first)
        };
        lanes.all(|&lane| is_same(lane)).then_some(first)
    }

    /// An integer constant, or the one in every lane of a vector.
    #[inline]
    pub fn as_splat(&self, node: Node) -> Option<u64> {
        self.as_int(node)
            .or_else(|| self.as_int(self.splatted(node)?))
    }

    /// The bits of a scalar constant of any width.
    pub fn bits(&self, node: Node) -> Option<WideInt> {
        match self.kind(node) {
            Kind::Int(bits) | Kind::Float(bits) => {
                Some(WideInt::new(self.ty(node).scalar_bits(), bits.into()))
            }
            Kind::Wide(index) => Some(self.wides[index as usize].clone()),
            _ => None,
        }
    }

    /// For each lane of a shuffle, a lane of its operands laid end to end, or -1 for any value.
    pub fn mask(&self, index: u32) -> &[i32] {
        &self.masks[index as usize]
    }

    /// The registers of a call, a return or the function's entry.
    pub fn transfer(&self, index: u32) -> &Transfer {
        &self.transfers[index as usize]
    }
}
