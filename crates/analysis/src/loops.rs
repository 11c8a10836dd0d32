//! The forest of natural loops. A cycle with several entries is no loop here.

use rcc_ir::{
    Block, Dominators, Edge, FlowGraph, Function, Op, PrimaryMap, SecondaryMap, Value, entity,
};

entity!(Loop, "loop");

#[derive(Clone, Debug)]
struct LoopData {
    header: Block,
    parent: Loop,
    depth: u32,
    height: u32,
    /// The loop's blocks are this range of [`Loops::order`].
    start: u32,
    size: u32,
}

#[derive(Clone, Debug)]
pub struct Loops {
    loops: PrimaryMap<Loop, LoopData>,
    innermost: SecondaryMap<Block, Loop>,
    order: Vec<Block>,
    positions: SecondaryMap<Block, u32>,
}

impl Loops {
    pub fn new(graph: &impl FlowGraph, dominators: &Dominators) -> Self {
        let mut loops = Loops {
            loops: PrimaryMap::new(),
            innermost: SecondaryMap::new(),
            order: vec![Block::NONE; dominators.order().len()],
            positions: SecondaryMap::with_default(u32::MAX),
        };
        loops.positions.resize(graph.node_count());
        loops.discover(graph, dominators);
        loops.arrange(dominators.order());
        loops
    }

    /// Walks back from each header's latches, inner loops first, stepping over the loops found.
    fn discover(&mut self, graph: &impl FlowGraph, dominators: &Dominators) {
        let mut outermost: SecondaryMap<Loop, Loop> = SecondaryMap::new();
        let mut work = Vec::new();
        let predecessors = |block| {
            graph
                .predecessor_blocks(block)
                .filter(|&from| dominators.is_reachable(from))
        };
        for &header in dominators.order().iter().rev() {
            work.extend(predecessors(header).filter(|&from| dominators.dominates(header, from)));
            if work.is_empty() {
                continue;
            }
            let data = LoopData {
                header,
                parent: Loop::NONE,
                depth: 1,
                height: 0,
                start: 0,
                size: 1,
            };
            let current = self.loops.push(data);
            self.innermost[header] = current;
            while let Some(block) = work.pop() {
                let Some(found) = self.innermost[block].get() else {
                    self.innermost[block] = current;
                    self.loops[current].size += 1;
                    work.extend(predecessors(block));
                    continue;
                };
                let mut inner = found;
                while let Some(outer) = outermost[inner].get() {
                    outermost[inner] = current;
                    inner = outer;
                }
                if inner != current {
                    outermost[inner] = current;
                    self.loops[inner].parent = current;
                    let height = self.loops[current].height.max(self.loops[inner].height + 1);
                    self.loops[current].height = height;
                    self.loops[current].size += self.loops[inner].size;
                    work.extend(predecessors(self.loops[inner].header));
                }
            }
        }
    }

    /// Gives each loop a contiguous range of the order, where its header stood.
    fn arrange(&mut self, reverse_postorder: &[Block]) {
        let mut next_outside = 0;
        let mut next_inside: SecondaryMap<Loop, u32> = SecondaryMap::new();
        let mut claim = |next_inside: &mut SecondaryMap<Loop, u32>, within: Loop, size: u32| {
            let next = within
                .get()
                .map_or(&mut next_outside, |id| &mut next_inside[id]);
            std::mem::replace(next, *next + size)
        };
        for &block in reverse_postorder {
            let id = self.innermost[block];
            if self.is_header(block) {
                let LoopData { parent, size, .. } = self.loops[id];
                next_inside[id] = claim(&mut next_inside, parent, size);
                self.loops[id].start = next_inside[id];
                self.loops[id].depth = parent.get().map_or(1, |outer| self.loops[outer].depth + 1);
            }
            let position = claim(&mut next_inside, id, 1);
            self.order[position as usize] = block;
            self.positions[block] = position;
        }
    }

    /// Every loop, each before the one that holds it.
    pub fn all(&self) -> impl DoubleEndedIterator<Item = Loop> + ExactSizeIterator + use<> {
        self.loops.keys()
    }

    /// The reachable blocks in a reverse postorder that keeps each loop together.
    pub fn order(&self) -> &[Block] {
        &self.order
    }

    /// A block's place in [`Self::order`]; `u32::MAX` if it is unreachable.
    #[inline]
    pub fn position(&self, block: Block) -> u32 {
        self.positions[block]
    }

    /// The innermost loop that holds `block`.
    #[inline]
    pub fn loop_of(&self, block: Block) -> Option<Loop> {
        self.innermost[block].get()
    }

    #[inline]
    pub fn header(&self, id: Loop) -> Block {
        self.loops[id].header
    }

    #[inline]
    pub fn is_header(&self, block: Block) -> bool {
        self.loop_of(block)
            .is_some_and(|id| self.header(id) == block)
    }

    #[inline]
    pub fn parent(&self, id: Loop) -> Option<Loop> {
        self.loops[id].parent.get()
    }

    /// How many loops hold `block`.
    #[inline]
    pub fn depth(&self, block: Block) -> u32 {
        self.loop_of(block).map_or(0, |id| self.loops[id].depth)
    }

    /// The loop's blocks, those of inner loops too, from the header on.
    pub fn blocks(&self, id: Loop) -> &[Block] {
        let data = &self.loops[id];
        &self.order[data.start as usize..][..data.size as usize]
    }

    #[inline]
    pub fn contains(&self, id: Loop, block: Block) -> bool {
        let data = &self.loops[id];
        self.position(block).wrapping_sub(data.start) < data.size
    }
}

/// The shape of a loop in the IR. These read the function's edges as they are now, and count blocks
/// that were made after the loops were found as outside.
impl Loops {
    /// How deep loops nest within this one; 0 if there are none.
    #[inline]
    pub fn height(&self, id: Loop) -> u32 {
        self.loops[id].height
    }

    /// Whether `value` is computed in the loop.
    #[inline]
    pub fn defines(&self, function: &Function, id: Loop, value: Value) -> bool {
        (function.block_of(value)).is_some_and(|block| self.contains(id, block))
    }

    pub fn insts<'a>(
        &'a self,
        function: &'a Function,
        id: Loop,
    ) -> impl Iterator<Item = Value> + 'a {
        self.blocks(id)
            .iter()
            .flat_map(|&block| function.insts(block))
    }

    /// The only edge into the loop: the block that it comes from, and its number in the header's phis.
    pub fn entry(&self, function: &Function, id: Loop) -> Option<Edge> {
        self.only_header_edge(function, id, false)
    }

    /// The only back edge, in the same form as [`Self::entry`].
    pub fn latch(&self, function: &Function, id: Loop) -> Option<Edge> {
        self.only_header_edge(function, id, true)
    }

    fn only_header_edge(&self, function: &Function, id: Loop, inside: bool) -> Option<Edge> {
        let edges = (0..).zip(function.predecessors(self.header(id)));
        let mut edges = edges.filter(|(_, edge)| self.contains(id, edge.block) == inside);
        let (index, &Edge { block, .. }) = edges.next()?;
        edges.next().is_none().then_some(Edge { block, index })
    }

    /// The only block that enters the loop, if it does nothing else at its end.
    pub fn preheader(&self, function: &Function, id: Loop) -> Option<Block> {
        let block = self.entry(function, id)?.block;
        (function.op(function.terminator(block)) == Op::Jump).then_some(block)
    }

    /// The edges out of the loop: each one's block, and its number among that block's successors.
    pub fn exits<'a>(
        &'a self,
        function: &'a Function,
        id: Loop,
    ) -> impl Iterator<Item = Edge> + 'a {
        self.blocks(id).iter().flat_map(move |&block| {
            let edges = (0..).zip(function.successors(block));
            let leaving = edges.filter(move |(_, edge)| !self.contains(id, edge.block));
            leaving.map(move |(index, _)| Edge { block, index })
        })
    }

    /// Whether a cycle passes `block` after it is reached, as at a header or in irreducible flow.
    pub fn starts_cycle(&self, function: &Function, block: Block) -> bool {
        let mut edges = function.predecessors(block).iter();
        edges.any(|edge| self.position(edge.block) >= self.position(block))
    }
}
