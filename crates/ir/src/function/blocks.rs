//! Blocks, and the order of the instructions in them.

use super::*;

impl Function {
    /// The entry block is always the first, and has no predecessors.
    #[inline]
    pub fn entry(&self) -> Block {
        Block::from_u32(0)
    }

    /// Whether the entry block ends in a return, so that no other can run.
    #[inline]
    pub fn is_straight_line(&self) -> bool {
        self.op(self.terminator(self.entry())) == Op::Return
    }

    /// One more than the highest block, for sizing side tables.
    #[inline]
    pub fn block_count(&self) -> usize {
        self.blocks.len()
    }

    /// The blocks that have not been removed, reachable or not.
    pub fn blocks(&self) -> impl DoubleEndedIterator<Item = Block> + '_ {
        self.blocks
            .iter()
            .filter(|(_, data)| !data.removed)
            .map(|(block, _)| block)
    }

    pub fn create_block(&mut self) -> Block {
        self.versions.graph += 1;
        self.blocks.push(BlockData::default())
    }

    #[inline]
    pub fn is_removed(&self, block: Block) -> bool {
        self.blocks[block].removed
    }

    /// Removes a block with its instructions and outgoing edges. Its predecessors must be removed
    /// too. Values that are still used become poison.
    pub fn remove_block(&mut self, block: Block) {
        self.remove_successors(block);
        while let Some(inst) = self.last(block) {
            self.discard(inst);
        }
        self.blocks[block].removed = true;
    }

    /// Takes the address of `block`, and gives it the next number of a
    /// [`ConstantKind::BlockAddress`].
    pub fn add_label(&mut self, block: Block) {
        self.blocks[block].labelled = true;
        self.labels.push(block);
    }

    /// The block that each label names, or `NONE` if that has been removed.
    pub fn labels(&self) -> impl Iterator<Item = Block> + '_ {
        (0..self.labels.len() as u32).map(|number| self.label(number).unwrap_or(Block::NONE))
    }

    /// The block that a label names, unless that has been removed.
    pub fn label(&self, number: u32) -> Option<Block> {
        let block = self.labels.get(number as usize)?.get()?;
        (!self.is_removed(block)).then_some(block)
    }

    pub fn has_labels(&self) -> bool {
        !self.labels.is_empty()
    }

    /// Whether the address of `block` is taken.
    #[inline]
    pub fn is_labelled(&self, block: Block) -> bool {
        self.blocks[block].labelled
    }

    /// Renumbers the blocks as they stand in `order`, which starts with the entry and lists every
    /// block that has not been removed.
    pub fn reorder_blocks(&mut self, order: &[Block]) {
        let mut renamed: SecondaryMap<Block, Block> = SecondaryMap::with_capacity(order.len());
        let mut blocks = PrimaryMap::with_capacity(order.len());
        for &block in order {
            renamed[block] = blocks.push(std::mem::take(&mut self.blocks[block]));
        }
        self.blocks = blocks;
        self.versions.graph += 1;
        for data in self.blocks.values_mut() {
            for edge in data.predecessors.iter_mut().chain(&mut data.successors) {
                edge.block = renamed[edge.block];
            }
        }
        for block in self
            .links
            .values_mut()
            .map(|link| &mut link.block)
            .chain(&mut self.labels)
        {
            *block = block.get().map_or(Block::NONE, |old| renamed[old]);
        }
        let names = std::mem::take(&mut self.block_names).into_iter();
        self.block_names = names
            .filter_map(|(old, name)| Some((renamed[old].get()?, name)))
            .collect();
    }

    /// The block that a value stands in; `None` for arguments, constants and erased instructions.
    #[inline]
    pub fn block_of(&self, value: Value) -> Option<Block> {
        self.links[value].block.get()
    }

    #[inline]
    pub fn first(&self, block: Block) -> Option<Value> {
        self.blocks[block].first.get()
    }

    #[inline]
    pub fn last(&self, block: Block) -> Option<Value> {
        self.blocks[block].last.get()
    }

    /// The last instruction of a complete block.
    #[inline]
    pub fn terminator(&self, block: Block) -> Value {
        self.blocks[block].last
    }

    #[inline]
    pub fn next(&self, inst: Value) -> Option<Value> {
        self.links[inst].next.get()
    }

    #[inline]
    pub fn previous(&self, inst: Value) -> Option<Value> {
        self.links[inst].previous.get()
    }

    #[inline]
    pub fn insts(&self, block: Block) -> impl Iterator<Item = Value> + Clone + '_ {
        std::iter::successors(self.first(block), |&inst| self.next(inst))
    }

    #[inline]
    pub fn insts_backwards(&self, block: Block) -> impl Iterator<Item = Value> + Clone + '_ {
        std::iter::successors(self.last(block), |&inst| self.previous(inst))
    }

    /// The instructions of all blocks.
    #[inline]
    pub fn all_insts(&self) -> impl Iterator<Item = Value> + '_ {
        let (mut blocks, mut next) = (self.blocks.values(), Value::NONE);
        std::iter::from_fn(move || {
            while next == Value::NONE {
                next = blocks.next()?.first;
            }
            let following = self.links[next].next;
            Some(std::mem::replace(&mut next, following))
        })
    }

    /// The instructions as they are now, from the last on. In that order, splitting the block at each
    /// moves few others.
    pub fn insts_last_first(&self) -> impl Iterator<Item = Value> + use<> {
        self.all_insts().collect::<Vec<Value>>().into_iter().rev()
    }

    #[inline]
    pub fn phis(&self, block: Block) -> impl Iterator<Item = Value> + Clone + '_ {
        self.insts(block)
            .take_while(|&inst| matches!(self.op(inst), Op::Phi))
    }

    /// The first instruction of a complete block before which others may be put: the one after its
    /// phis and landing pad.
    pub fn insertion_point(&self, block: Block) -> Value {
        let is_pinned = |inst: &Value| matches!(self.op(*inst), Op::Phi | Op::LandingPad { .. });
        self.insts(block)
            .find(|inst| !is_pinned(inst))
            .unwrap_or(self.terminator(block))
    }

    /// Puts an instruction at the end of `block`, taking it from where it stood.
    #[inline]
    pub fn append(&mut self, inst: Value, block: Block) {
        self.detach(inst);
        self.link(inst, block, self.blocks[block].last, Value::NONE);
    }

    /// Makes an instruction at the end of `block`.
    #[inline(always)]
    pub fn create_last(&mut self, block: Block, op: Op, ty: Type, operands: &[Value]) -> Value {
        let inst = self.create(op, ty, operands);
        self.link(inst, block, self.blocks[block].last, Value::NONE);
        inst
    }

    /// Puts an instruction at the start of `block`, taking it from where it stood.
    pub fn prepend(&mut self, inst: Value, block: Block) {
        self.detach(inst);
        self.link(inst, block, Value::NONE, self.blocks[block].first);
    }

    /// Puts an instruction before `next`, taking it from where it stood.
    #[inline]
    pub fn insert_before(&mut self, inst: Value, next: Value) {
        self.detach(inst);
        let Link {
            block, previous, ..
        } = self.links[next];
        self.link(inst, block, previous, next);
    }

    #[inline(always)]
    fn link(&mut self, inst: Value, block: Block, previous: Value, next: Value) {
        let link = &mut self.links[inst];
        (link.block, link.previous, link.next) = (block, previous, next);
        self.join(block, previous, inst);
        self.join(block, inst, next);
    }

    /// Makes `second` follow `first`, where `NONE` stands for the block's start or end.
    #[inline(always)]
    fn join(&mut self, block: Block, first: Value, second: Value) {
        self.versions.instructions += 1;
        match first.get() {
            Some(first) => self.links[first].next = second,
            None => self.blocks[block].first = second,
        }
        match second.get() {
            Some(second) => self.links[second].previous = first,
            None => self.blocks[block].last = first,
        }
    }

    /// Takes an instruction out of its block, if it is in one. Debug records stay behind, on the
    /// next instruction.
    #[inline]
    pub fn detach(&mut self, inst: Value) {
        let Link {
            block,
            previous,
            next,
            uses,
        } = self.links[inst];
        if block == Block::NONE {
            return;
        }
        self.join(block, previous, next);
        self.links[inst] = Link {
            uses,
            ..Link::default()
        };
        if let Some(next) = next.get() {
            self.move_debug_records(inst, next);
        }
    }

    /// Moves `first` and all that follows it, debug records included, to the end of `to`.
    pub(super) fn move_tail(&mut self, first: Value, to: Block) {
        let Link {
            block: from,
            previous,
            ..
        } = self.links[first];
        let last = self.blocks[from].last;
        self.join(from, previous, Value::NONE);
        self.join(to, self.blocks[to].last, first);
        self.blocks[to].last = last;
        let mut inst = first;
        while inst != Value::NONE {
            self.links[inst].block = to;
            inst = self.links[inst].next;
        }
    }
}
