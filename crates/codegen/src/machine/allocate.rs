//! Register allocation, by regalloc2: its backtracking allocator when optimising, else its fast one.

use rcc_ir::{Block, Error, Result};
use regalloc2::checker::Checker;
use regalloc2::{
    Algorithm, Ctx, Inst, InstRange, MachineEnv, Operand, Output, PRegSet, RegClass,
    RegallocOptions, VReg,
};

use super::choice::choose_unoptimised;
use super::{Entry, MachineBlock, MachineFunction, Role, Shape};
use crate::target::Target;

/// The function as regalloc2 wants it, with blocks and instructions numbered in order.
struct View<'a, T: Target> {
    target: &'a T,
    function: &'a MachineFunction<T::Inst>,
    shape: &'a Shape,
    /// Each block's successors, then its predecessors.
    edges: Vec<regalloc2::Block>,
    edge_starts: Vec<u32>,
    /// For the fast allocator, its registers. It is not told that others are clobbered, nor that an
    /// instruction without arguments branches: it would do nothing about either, and slowly.
    abridged: Option<PRegSet>,
}

/// Puts the instructions in the order of `shape`, and allocates registers for them. With `verify`,
/// the allocator's own checker proves the result.
pub(crate) fn allocate<'c, T: Target>(
    target: &T,
    function: &mut MachineFunction<T::Inst>,
    shape: &Shape,
    mut registers: MachineEnv,
    context: &'c mut Ctx,
    verify: bool,
) -> Result<&'c Output> {
    let mut entries: Vec<Entry> = Vec::with_capacity(function.entries.len());
    for &block in &shape.order {
        let (range, start) = (&mut function.blocks[block].entries, entries.len() as u32);
        let own = &function.entries[range.start as usize..range.end as usize];
        for kept in own.split(|entry| entry.role == Role::Removed) {
            entries.extend_from_slice(kept);
        }
        *range = start..entries.len() as u32;
        if let Some(last) = entries.last_mut() {
            last.passes_values = !function.blocks[block].arguments.is_empty();
        }
    }
    function.entries = entries;

    let algorithm = match shape.profile {
        Some(_) => Algorithm::Ion,
        None => choose_unoptimised(function, &mut registers),
    };
    let mut view = View::new(target, function, shape);
    let options = |validate_ssa| RegallocOptions {
        verbose_log: false,
        validate_ssa,
        algorithm,
    };
    let failed =
        |cause: String| Error::internal(format_args!("register allocation failed: {cause:.300}"));
    let is_fast = matches!(algorithm, Algorithm::Fastalloc);
    if verify && is_fast {
        // Only the whole view is valid SSA.
        regalloc2::run_with_ctx(&view, &registers, &options(true), context)
            .map_err(|cause| failed(cause.to_string()))?;
    }
    view.abridged = is_fast.then(|| PRegSet::from(&registers));
    let output = regalloc2::run_with_ctx(&view, &registers, &options(verify && !is_fast), context)
        .map_err(|cause| failed(cause.to_string()))?;
    if verify {
        view.abridged = None;
        let mut checker = Checker::new(&view, &registers);
        checker.prepare(output);
        checker
            .run()
            .map_err(|cause| failed(format!("{cause:?}")))?;
    }
    Ok(output)
}

impl<'a, T: Target> View<'a, T> {
    fn new(target: &'a T, function: &'a MachineFunction<T::Inst>, shape: &'a Shape) -> Self {
        let numbered = |block: Block| regalloc2::Block::new(shape.positions[block] as usize);
        let mut edges = Vec::with_capacity(3 * shape.order.len());
        let mut edge_starts = Vec::with_capacity(2 * shape.order.len() + 1);
        for block in shape.order.iter().map(|&block| &function.blocks[block]) {
            edge_starts.push(edges.len() as u32);
            edges.extend(
                block
                    .successors
                    .iter()
                    .map(|&(successor, _)| numbered(successor)),
            );
            edge_starts.push(edges.len() as u32);
            edges.extend(block.predecessors.iter().copied().map(numbered));
        }
        edge_starts.push(edges.len() as u32);
        View {
            target,
            function,
            shape,
            edges,
            edge_starts,
            abridged: None,
        }
    }

    #[inline]
    fn block(&self, block: regalloc2::Block) -> &MachineBlock {
        &self.function.blocks[self.shape.order[block.index()]]
    }

    #[inline]
    fn entry(&self, inst: Inst) -> Entry {
        self.function.entries[inst.index()]
    }

    #[inline]
    fn edge_list(&self, index: usize) -> &[regalloc2::Block] {
        &self.edges[self.edge_starts[index] as usize..self.edge_starts[index + 1] as usize]
    }

    #[inline]
    fn values(&self, range: &std::ops::Range<u32>) -> &[VReg] {
        &self.function.block_values[range.start as usize..range.end as usize]
    }
}

impl<T: Target> regalloc2::Function for View<'_, T> {
    #[inline]
    fn num_insts(&self) -> usize {
        self.function.entries.len()
    }

    fn num_blocks(&self) -> usize {
        self.shape.order.len()
    }

    fn entry_block(&self) -> regalloc2::Block {
        regalloc2::Block::new(0)
    }

    #[inline]
    fn block_insns(&self, block: regalloc2::Block) -> InstRange {
        let range = &self.block(block).entries;
        InstRange::new(
            Inst::new(range.start as usize),
            Inst::new(range.end as usize),
        )
    }

    #[inline]
    fn block_succs(&self, block: regalloc2::Block) -> &[regalloc2::Block] {
        self.edge_list(2 * block.index())
    }

    #[inline]
    fn block_preds(&self, block: regalloc2::Block) -> &[regalloc2::Block] {
        self.edge_list(2 * block.index() + 1)
    }

    #[inline]
    fn block_params(&self, block: regalloc2::Block) -> &[VReg] {
        self.values(&self.block(block).parameters)
    }

    #[inline]
    fn is_ret(&self, inst: Inst) -> bool {
        matches!(self.entry(inst).role, Role::Return | Role::Stop)
    }

    #[inline]
    fn is_branch(&self, inst: Inst) -> bool {
        let Entry {
            role,
            passes_values,
            ..
        } = self.entry(inst);
        passes_values
            || self.abridged.is_none()
                && matches!(
                    role,
                    Role::Jump | Role::Branch | Role::Indirect | Role::Fork | Role::Invoke
                )
    }

    /// Only a jump has arguments, and it has one successor.
    fn branch_blockparams(&self, block: regalloc2::Block, _: Inst, _: usize) -> &[VReg] {
        self.values(&self.block(block).arguments)
    }

    #[inline]
    fn inst_operands(&self, inst: Inst) -> &[Operand] {
        self.function.operands_of(self.entry(inst))
    }

    #[inline]
    fn inst_clobbers(&self, inst: Inst) -> PRegSet {
        let clobbers = self.function.clobbers(inst.raw_u32());
        self.abridged.map_or(clobbers, |known| clobbers & known)
    }

    fn num_vregs(&self) -> usize {
        self.function.register_count()
    }

    fn spillslot_size(&self, class: RegClass) -> usize {
        let wide = if class == RegClass::Float {
            self.function.widest / T::SPILL_UNIT
        } else {
            0
        };
        self.target.spill_units(class).max(wide as usize)
    }

    fn is_block_cold(&self, block: regalloc2::Block) -> bool {
        self.shape
            .profile
            .as_ref()
            .is_some_and(|profile| profile.cold[self.shape.order[block.index()]])
    }
}
