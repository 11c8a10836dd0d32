//! Ends a block: finds its live nodes, and makes them once more if any is illegal.

use std::ops::Range;

use rcc_ir::{EntityRef, Result, Type};
use smallvec::SmallVec;

use super::{Dag, Kind, Node, NodeData, Nodes};
use crate::legalise::Idioms;

impl Dag<'_> {
    /// Legalises the block if it needs it, and gives the nodes to select.
    pub(crate) fn finish(&mut self) -> Result<Range<usize>> {
        if self.has_illegal_nodes && self.error.is_none() {
            self.discount_dead_users();
            self.remake_legally();
        }
        if let Some(error) = self.error.take() {
            return Err(error);
        }
        self.discount_dead_users();
        Ok(self.first..self.nodes.len())
    }

    fn discount_dead_users(&mut self) {
        for node in (self.first..self.nodes.len()).rev().map(Node::new) {
            let data = self.nodes[node];
            if (data.uses == 0) & !data.is_root & (data.count > 0) {
                for &operand in &self.pool[data.start as usize..][..data.count as usize] {
                    self.nodes[operand].uses -= 1;
                }
            }
        }
    }

    #[inline]
    fn idiom(&mut self, root: Node, remade: &[Node]) -> Option<Node> {
        let (kind, &first) = (
            self.kind(root),
            self.operands(root).first().filter(|_| self.optimise)?,
        );
        match kind {
            Kind::StoreLanes(access) => {
                let operands = Nodes::from_slice(self.operands(root));
                Idioms {
                    dag: self,
                    remade,
                    root,
                }
                .truncating_store(access, &operands)
            }
            _ if self.ty(first).is_vector() => Idioms {
                dag: self,
                remade,
                root,
            }
            .find(),
            _ => None,
        }
    }

    fn remake_legally(&mut self) {
        self.first = self.nodes.len();
        self.legalising = true;
        let mut remade = vec![Node::NONE; self.first];
        for node in (0..self.first).map(Node::new) {
            let NodeData { kind, ty, .. } = self.nodes[node];
            if self.use_count(node) == 0 && !kind.is_root() || matches!(kind, Kind::Result(_)) {
                continue;
            }
            if !self.origins.is_empty() {
                self.set_origin(self.origins.of(node.index()));
            }
            let operands: Nodes = self
                .operands(node)
                .iter()
                .map(|old| remade[old.index()])
                .collect();
            if ty == Type::TOKEN {
                let types: SmallVec<[Type; 4]> =
                    self.results(node).map(|old| self.ty(old)).collect();
                let results = self.tuple(kind, &types, &operands);
                remade[node.index() + 1..][..results.len()].copy_from_slice(&results);
            } else if let Some(idiom) = self.idiom(node, &remade) {
                remade[node.index()] = idiom;
            } else {
                remade[node.index()] = self.node(kind, ty, &operands);
            }
        }
        self.remade = remade;
    }
}
