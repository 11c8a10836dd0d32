//! Control-flow graphs in the abstract, so that IR and machine code share their algorithms.

use crate::{Block, EntityRef, no_marks};

/// A graph of blocks whose entry is block 0.
pub trait FlowGraph {
    /// One more than the highest block.
    fn node_count(&self) -> usize;
    fn successor_at(&self, block: Block, index: usize) -> Option<Block>;
    fn predecessor_blocks(&self, block: Block) -> impl Iterator<Item = Block>;

    fn successor_blocks(&self, block: Block) -> impl Iterator<Item = Block> {
        (0..).map_while(move |index| self.successor_at(block, index))
    }
}

/// What a depth-first search reports.
#[derive(Clone, Copy, Debug)]
pub enum Visit {
    /// The parent of the entry is `NONE`.
    Enter {
        block: Block,
        parent: Block,
    },
    Leave(Block),
}

/// Searches from the entry, without recursion.
pub fn depth_first(graph: &impl FlowGraph, mut visit: impl FnMut(Visit)) {
    let entry = Block::new(0);
    let seen = &mut no_marks(graph.node_count())[..];
    let mut stack = Vec::with_capacity(seen.len().min(64));
    stack.push((entry, 0));
    seen[0] = true;
    visit(Visit::Enter {
        block: entry,
        parent: Block::NONE,
    });
    while let Some((parent, next)) = stack.last_mut() {
        let Some(block) = graph.successor_at(*parent, *next) else {
            visit(Visit::Leave(*parent));
            stack.pop();
            continue;
        };
        *next += 1;
        if !std::mem::replace(&mut seen[block.index()], true) {
            visit(Visit::Enter {
                block,
                parent: *parent,
            });
            stack.push((block, 0));
        }
    }
}

/// The reachable blocks, each before its successors except along back edges.
pub fn reverse_postorder(graph: &impl FlowGraph) -> Vec<Block> {
    let mut order = Vec::with_capacity(graph.node_count());
    depth_first(graph, |visit| {
        if let Visit::Leave(block) = visit {
            order.push(block);
        }
    });
    order.reverse();
    order
}
