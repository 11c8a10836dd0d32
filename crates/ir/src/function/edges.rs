//! The control-flow graph. Edits keep both ends of each edge, and the phis, in step.

use super::*;

impl Function {
    /// The edges into `block`. A block with several edges to it appears once for each.
    #[inline]
    pub fn predecessors(&self, block: Block) -> &[Edge] {
        &self.blocks[block].predecessors
    }

    /// The edges out of `block`. Each one's `index` is that of its operand in the target's phis.
    #[inline]
    pub fn successors(&self, block: Block) -> &[Edge] {
        &self.blocks[block].successors
    }

    #[inline]
    pub fn successor(&self, block: Block, index: usize) -> Block {
        self.successors(block)[index].block
    }

    /// How likely each successor is, relative to the others; empty if that is unknown.
    pub fn weights(&self, block: Block) -> &[u32] {
        &self.blocks[block].weights
    }

    pub fn set_weights(&mut self, block: Block, weights: &[u32]) {
        debug_assert!(weights.is_empty() || weights.len() == self.successors(block).len());
        self.blocks[block].weights = weights.into();
    }

    /// Gives `from` a last successor. The caller pushes an operand on each phi of `to`.
    pub fn add_edge(&mut self, from: Block, to: Block) {
        let edge = self.add_predecessor(from, self.successors(from).len(), to);
        let data = &mut self.blocks[from];
        data.successors.push(edge);
        if !data.weights.is_empty() {
            data.weights.push(1);
        }
    }

    /// Points a successor of `from` at `to`. The old target's phis lose their operand, and the
    /// caller pushes one on each phi of `to`.
    pub fn redirect_edge(&mut self, from: Block, index: usize, to: Block) {
        self.remove_predecessor(self.successors(from)[index]);
        self.blocks[from].successors[index] = self.add_predecessor(from, index, to);
    }

    /// Removes a successor of `from`, with its phi operands, and puts the last one in its place.
    pub fn swap_remove_edge(&mut self, from: Block, index: usize) {
        let last = self.successors(from).len() - 1;
        self.swap_successors(from, index, last);
        self.remove_predecessor(self.successors(from)[last]);
        self.blocks[from].successors.pop();
        self.blocks[from].weights.pop();
    }

    /// Removes the case of `block`'s switch that is successor `index`, and puts the last one in its
    /// place.
    pub fn remove_case(&mut self, block: Block, index: usize) {
        self.swap_remove_edge(block, index);
        self.swap_remove_operand(self.terminator(block), index);
    }

    pub fn remove_successors(&mut self, from: Block) {
        for index in (0..self.successors(from).len()).rev() {
            self.swap_remove_edge(from, index);
        }
    }

    pub fn swap_successors(&mut self, block: Block, first: usize, second: usize) {
        let data = &mut self.blocks[block];
        data.successors.swap(first, second);
        if !data.weights.is_empty() {
            data.weights.swap(first, second);
        }
        self.point_back(block, first);
        self.point_back(block, second);
    }

    /// Turns the `Invoke` that ends `block` into a call and a jump.
    pub fn drop_unwind_edge(&mut self, block: Block) {
        let invoke = self.terminator(block);
        let Op::Invoke(signature) = self.op(invoke) else {
            return;
        };
        self.swap_remove_edge(block, 1);
        self.set_weights(block, &[]);
        self.set_op(invoke, Op::Call(signature, TailCall::No));
        let location = self.location(invoke);
        Builder {
            location,
            ..Builder::at_end(self, block)
        }
        .inst(Op::Jump, Type::VOID, &[]);
    }

    /// Turns a `Branch`, `Switch` or `IndirectBranch` into a jump to successor `index`.
    pub fn keep_only_successor(&mut self, block: Block, index: usize) {
        self.swap_successors(block, 0, index);
        for index in (1..self.successors(block).len()).rev() {
            self.swap_remove_edge(block, index);
        }
        self.set_weights(block, &[]);
        let terminator = self.terminator(block);
        self.set_op(terminator, Op::Jump);
        self.set_operands(terminator, &[]);
    }

    /// Puts a new block, which only jumps, on a successor edge of `from`. Phis need no change.
    pub fn split_edge(&mut self, from: Block, index: usize) -> Block {
        let middle = self.create_block();
        let jump = self.create(Op::Jump, Type::VOID, &[]);
        self.append(jump, middle);
        self.set_location(jump, self.location(self.terminator(from)));
        let onward = self.successors(from)[index];
        self.blocks[middle].successors.push(onward);
        self.point_back(middle, 0);
        self.blocks[from].successors[index] = self.add_predecessor(from, index, middle);
        middle
    }

    /// Sends `edges`, which are entries of one block's list of predecessors, through a new block that
    /// jumps to it. The new block gets phis for the values that differ between them.
    pub fn gather_edges(&mut self, edges: &[Edge]) -> Block {
        let onward =
            |this: &Function, edge: &Edge| this.successors(edge.block)[edge.index as usize];
        let (target, middle) = (onward(self, &edges[0]).block, self.create_block());
        let location = self.location(self.terminator(edges[0].block));
        Builder {
            location,
            ..Builder::at_end(self, middle)
        }
        .jump(target);
        for phi in self.phis(target).collect::<SmallVec<[Value; 8]>>() {
            let input = |edge| self.operand(phi, onward(self, edge).index as usize);
            let inputs: SmallVec<[Value; 8]> = edges.iter().map(input).collect();
            let merged = match inputs.iter().all(|&input| input == inputs[0]) {
                true => inputs[0],
                false => self.add_phi(middle, self.ty(phi), &inputs),
            };
            self.push_operand(phi, merged);
        }
        for edge in edges {
            self.redirect_edge(edge.block, edge.index as usize, middle);
        }
        middle
    }

    /// Moves `first`, what follows it and the successors to a new block, and returns that. The old
    /// block is left without a terminator.
    pub fn split_block(&mut self, first: Value) -> Block {
        let (head, tail) = (self.links[first].block, self.create_block());
        self.move_tail(first, tail);
        self.move_successors(head, tail);
        tail
    }

    /// Appends to `block` its only successor, which has no other predecessor.
    pub fn merge_with_successor(&mut self, block: Block) {
        let (next, jump) = (self.successor(block, 0), self.terminator(block));
        debug_assert!(self.predecessors(next).len() == 1 && next != block);
        while let Some(phi) = self.first(next).filter(|&inst| self.op(inst) == Op::Phi) {
            self.replace(phi, self.operand(phi, 0));
        }
        self.remove_successors(block);
        self.move_tail(self.blocks[next].first, block);
        self.erase(jump);
        self.move_successors(next, block);
        self.remove_block(next);
    }

    /// Gives all the successors of `from` to `to`, which has none.
    pub fn move_successors(&mut self, from: Block, to: Block) {
        self.blocks[to].successors = std::mem::take(&mut self.blocks[from].successors);
        self.blocks[to].weights = std::mem::take(&mut self.blocks[from].weights);
        for index in 0..self.successors(to).len() {
            self.point_back(to, index);
        }
    }

    /// Makes the far end of a successor edge agree with this end.
    fn point_back(&mut self, block: Block, index: usize) {
        self.versions.graph += 1;
        let edge = self.successors(block)[index];
        self.blocks[edge.block].predecessors[edge.index as usize] = Edge {
            block,
            index: index as u32,
        };
    }

    fn add_predecessor(&mut self, from: Block, index: usize, to: Block) -> Edge {
        self.versions.graph += 1;
        let predecessors = &mut self.blocks[to].predecessors;
        predecessors.push(Edge {
            block: from,
            index: index as u32,
        });
        Edge {
            block: to,
            index: predecessors.len() as u32 - 1,
        }
    }

    fn remove_predecessor(&mut self, Edge { block, index }: Edge) {
        self.versions.graph += 1;
        let predecessors = &mut self.blocks[block].predecessors;
        predecessors.swap_remove(index as usize);
        if let Some(&moved) = predecessors.get(index as usize) {
            self.blocks[moved.block].successors[moved.index as usize].index = index;
        }
        let mut next = self.first(block);
        while let Some(phi) = next.filter(|&inst| self.op(inst) == Op::Phi) {
            self.swap_remove_operand(phi, index as usize);
            next = self.next(phi);
        }
    }
}

impl FlowGraph for Function {
    #[inline]
    fn node_count(&self) -> usize {
        self.block_count()
    }

    #[inline]
    fn successor_at(&self, block: Block, index: usize) -> Option<Block> {
        self.successors(block).get(index).map(|edge| edge.block)
    }

    #[inline]
    fn predecessor_blocks(&self, block: Block) -> impl Iterator<Item = Block> {
        self.predecessors(block).iter().map(|edge| edge.block)
    }
}
