//! Dominator trees, by the Lengauer-Tarjan algorithm: near-linear on any graph, with no recursion.
//!
//! They live beside the IR because the verifier needs them.

use smallvec::SmallVec;

use crate::{Block, EntityRef, FlowGraph, Visit, depth_first};

#[derive(Clone, Copy, Debug, Default)]
struct TreeNode {
    parent: Block,
    first_child: Block,
    next_sibling: Block,
    /// The subtree's preorder numbers are `start..start + size`. The size is 0 if unreachable.
    start: u32,
    size: u32,
}

#[derive(Clone, Debug)]
pub struct Dominators {
    nodes: Vec<TreeNode>,
    order: Vec<Block>,
}

impl Dominators {
    pub fn new(graph: &impl FlowGraph) -> Self {
        let mut search = Search::new(graph);
        search.find_immediate_dominators(graph);
        let mut order = search.postorder;
        let mut nodes = vec![TreeNode::default(); graph.node_count()];
        for &block in &order {
            nodes[block.index()].size += 1;
            let number = search.numbers[block.index()] as usize;
            if number > 0 {
                let parent = search.nodes[search.nodes[number].dominator as usize].block;
                let sibling = std::mem::replace(&mut nodes[parent.index()].first_child, block);
                let node = &mut nodes[block.index()];
                (node.parent, node.next_sibling) = (parent, sibling);
                nodes[parent.index()].size += nodes[block.index()].size;
            }
        }
        order.reverse();
        for &block in &order {
            let TreeNode {
                start,
                size,
                first_child,
                next_sibling,
                ..
            } = nodes[block.index()];
            for (other, start) in [(first_child, start + 1), (next_sibling, start + size)] {
                if other != Block::NONE {
                    nodes[other.index()].start = start;
                }
            }
        }
        Dominators { nodes, order }
    }

    /// The reachable blocks in reverse postorder, in which each follows its dominators.
    #[inline]
    pub fn order(&self) -> &[Block] {
        &self.order
    }

    /// The reachable blocks, each directly followed by those that it dominates. Apart from back
    /// edges, each follows its predecessors too.
    pub fn preorder(&self) -> Vec<Block> {
        let mut preorder = self.order.clone();
        for &block in &self.order {
            preorder[self.nodes[block.index()].start as usize] = block;
        }
        preorder
    }

    /// False also for a block made after the tree.
    #[inline]
    pub fn is_reachable(&self, block: Block) -> bool {
        self.nodes
            .get(block.index())
            .is_some_and(|node| node.size > 0)
    }

    /// The immediate dominator; `None` for the entry and for unreachable blocks.
    #[inline]
    pub fn parent(&self, block: Block) -> Option<Block> {
        self.nodes[block.index()].parent.get()
    }

    /// The blocks that `block` immediately dominates, in reverse postorder.
    pub fn children(&self, block: Block) -> impl Iterator<Item = Block> + '_ {
        let first = self.nodes[block.index()].first_child.get();
        std::iter::successors(first, |child| self.nodes[child.index()].next_sibling.get())
    }

    /// Whether every path to `block` passes `dominator`. A block dominates itself, and every block
    /// dominates the unreachable ones.
    #[inline]
    pub fn dominates(&self, dominator: Block, block: Block) -> bool {
        let (outer, inner) = (&self.nodes[dominator.index()], &self.nodes[block.index()]);
        inner.start.wrapping_sub(outer.start) < outer.size || inner.size == 0
    }

    /// The nearest block that dominates both.
    pub fn common(&self, mut first: Block, second: Block) -> Block {
        while !self.dominates(first, second)
            && let Some(parent) = self.parent(first)
        {
            first = parent;
        }
        first
    }
}

const UNSEEN: u32 = u32::MAX;

/// A block in the depth-first spanning tree. The other fields are preorder numbers.
#[derive(Clone, Copy)]
struct SearchNode {
    block: Block,
    parent: u32,
    semi: u32,
    dominator: u32,
    /// The path-compressed forest, and the node of least semidominator on each compressed path.
    ancestor: u32,
    least: u32,
    /// Nodes wait in a linked bucket of their semidominator.
    bucket: u32,
    next_in_bucket: u32,
}

struct Search {
    /// Each block's preorder number, by which `nodes` goes.
    numbers: Vec<u32>,
    nodes: Vec<SearchNode>,
    postorder: Vec<Block>,
    path: SmallVec<[u32; 32]>,
}

impl Search {
    fn new(graph: &impl FlowGraph) -> Self {
        let count = graph.node_count();
        let mut numbers = vec![UNSEEN; count];
        let mut nodes = Vec::with_capacity(count);
        let mut postorder = Vec::with_capacity(count);
        depth_first(graph, |visit| match visit {
            Visit::Enter { block, parent } => {
                let number = nodes.len() as u32;
                numbers[block.index()] = number;
                nodes.push(SearchNode {
                    block,
                    parent: parent.get().map_or(0, |parent| numbers[parent.index()]),
                    semi: number,
                    dominator: 0,
                    ancestor: UNSEEN,
                    least: number,
                    bucket: UNSEEN,
                    next_in_bucket: UNSEEN,
                });
            }
            Visit::Leave(block) => postorder.push(block),
        });
        Search {
            numbers,
            nodes,
            postorder,
            path: SmallVec::new(),
        }
    }

    #[inline]
    fn node(&mut self, number: u32) -> &mut SearchNode {
        &mut self.nodes[number as usize]
    }

    fn find_immediate_dominators(&mut self, graph: &impl FlowGraph) {
        let count = self.nodes.len() as u32;
        for node in (1..count).rev() {
            let SearchNode { block, parent, .. } = *self.node(node);
            let mut semi = parent;
            for predecessor in graph.predecessor_blocks(block) {
                semi = semi.min(match self.numbers[predecessor.index()] {
                    UNSEEN => continue,
                    earlier if earlier <= node => earlier,
                    later => {
                        let least = self.evaluate(later);
                        self.node(least).semi
                    }
                });
            }
            self.node(node).semi = semi;
            // A semidominator that is the parent is the dominator, as it is for most blocks.
            if semi == parent {
                self.node(node).dominator = parent;
            } else {
                self.node(node).next_in_bucket =
                    std::mem::replace(&mut self.node(semi).bucket, node);
            }
            self.node(node).ancestor = parent;
            let mut waiting = std::mem::replace(&mut self.node(parent).bucket, UNSEEN);
            while waiting != UNSEEN {
                let least = self.evaluate(waiting);
                let is_lower = self.node(least).semi < self.node(waiting).semi;
                self.node(waiting).dominator = if is_lower { least } else { parent };
                waiting = self.node(waiting).next_in_bucket;
            }
        }
        for node in 1..count {
            let SearchNode {
                dominator, semi, ..
            } = *self.node(node);
            if dominator != semi {
                self.node(node).dominator = self.node(dominator).dominator;
            }
        }
    }

    /// The node of least semidominator on the forest's path to `node`, the root left out.
    fn evaluate(&mut self, node: u32) -> u32 {
        let mut top = node;
        while let above = self.node(top).ancestor
            && above != UNSEEN
            && self.node(above).ancestor != UNSEEN
        {
            self.path.push(top);
            top = above;
        }
        while let Some(below) = self.path.pop() {
            let SearchNode {
                ancestor, least, ..
            } = *self.node(below);
            let above = *self.node(ancestor);
            if self.node(above.least).semi < self.node(least).semi {
                self.node(below).least = above.least;
            }
            self.node(below).ancestor = above.ancestor;
        }
        self.node(node).least
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    struct Edges(usize, Vec<(usize, usize)>);

    impl FlowGraph for Edges {
        fn node_count(&self) -> usize {
            self.0
        }

        fn successor_at(&self, block: Block, index: usize) -> Option<Block> {
            let edge = self
                .1
                .iter()
                .filter(|edge| edge.0 == block.index())
                .nth(index)?;
            Some(Block::new(edge.1))
        }

        fn predecessor_blocks(&self, block: Block) -> impl Iterator<Item = Block> {
            self.1
                .iter()
                .filter(move |edge| edge.1 == block.index())
                .map(|edge| Block::new(edge.0))
        }
    }

    #[test]
    fn a_block_dominates_what_its_removal_cuts_off() {
        let mut seed = 1u64;
        let mut random = |limit: usize| {
            seed = seed.wrapping_mul(6364136223846793005).wrapping_add(1);
            (seed >> 33) as usize % limit
        };
        for _ in 0..300 {
            let graph = Edges(9, (0..16).map(|_| (random(9), 1 + random(8))).collect());
            let tree = Dominators::new(&graph);
            for cut in 1..9 {
                let rest = graph
                    .1
                    .iter()
                    .copied()
                    .filter(|edge| edge.1 != cut)
                    .collect();
                let reached = crate::reverse_postorder(&Edges(9, rest));
                for block in (0..9).map(Block::new) {
                    assert_eq!(
                        tree.dominates(Block::new(cut), block),
                        !reached.contains(&block)
                    );
                }
            }
        }
    }
}
