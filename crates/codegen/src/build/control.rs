//! Terminators and phis. A phi is a block parameter, and only a jump can pass arguments, so any
//! other edge to a block with phis gets a *landing*: a block of its own that jumps on.

use rcc_ir::{Block, Edge, EntityRef, IntPredicate, Op, Result, Type, Value};
use smallvec::SmallVec;

use super::Builder;
use super::values::Home;
use crate::dag::{Kind, Node, Nodes};
use crate::target::Target;

impl<'a, T: Target> Builder<'a, T> {
    fn live_phis(&self, block: Block) -> impl Iterator<Item = Value> + use<'a, T> {
        let function = self.function;
        function
            .phis(block)
            .filter(|&phi| function.use_count(phi) > 0)
    }

    pub(super) fn receive_phis(&mut self, block: Block) -> Result<()> {
        let first = self.machine.block_values.len() as u32;
        for phi in self.live_phis(block) {
            self.homes[phi.index()] = Home::Registers(self.machine.register_count() as u32);
            for (leaf, _) in self.leaves(self.function.ty(phi))? {
                let (part, count) = self.dag.register_types(leaf);
                for _ in 0..count {
                    let register = self.machine.new_register(self.target.register_class(part));
                    self.machine.block_values.push(register);
                }
            }
        }
        self.receive_exception(block)?;
        self.machine.blocks[block].parameters = first..self.machine.block_values.len() as u32;
        Ok(())
    }

    pub(super) fn probability(&self, block: Block, successor: usize) -> f32 {
        self.probabilities
            .map_or(0.5, |probabilities| probabilities.of(block, successor))
    }

    pub(super) fn build_terminator(&mut self, block: Block, inst: Value) -> Result<()> {
        let successors = self.function.successors(block);
        match self.function.op(inst) {
            Op::Jump => self.follow(successors[0]),
            Op::Branch => {
                let condition = self.operand(inst, 0)?;
                let [if_true, if_false] = [0, 1].map(|index| self.edge_target(successors[index]));
                self.branch(condition, if_true, if_false, self.probability(block, 0))
            }
            Op::Switch => self.build_switch(block, inst),
            Op::IndirectBranch if !successors.is_empty() => self.build_indirect_branch(block, inst),
            Op::Return => {
                self.build_return(inst)?;
                self.select_block()
            }
            Op::Unreachable | Op::IndirectBranch => self.end_block(Kind::Unreachable, &[], &[]),
            Op::CallBr(_) => self.build_asm_goto(block, inst),
            Op::Invoke(_) => self.build_invoke(block, inst),
            _ => self.build_resume(inst),
        }
    }

    pub(super) fn end_block(
        &mut self,
        kind: Kind,
        operands: &[Node],
        successors: &[(Block, f32)],
    ) -> Result<()> {
        self.dag.node(kind, Type::VOID, operands);
        self.machine.blocks[self.block].successors = SmallVec::from_slice(successors);
        self.select_block()
    }

    /// Ends the block with a jump along an edge of the IR.
    fn follow(&mut self, edge: Edge) -> Result<()> {
        let mut arguments = Nodes::new();
        for phi in self.live_phis(edge.block) {
            let node = self.moved_node(self.function.operand(phi, edge.index as usize))?;
            self.push_parts(node, &mut arguments);
        }
        self.pass_exception(edge.block, &mut arguments);
        self.end_block(Kind::Jump, &arguments, &[(edge.block, 1.0)])
    }

    /// Ends the block with a jump to a machine block without parameters.
    pub(super) fn jump(&mut self, to: Block) -> Result<()> {
        self.end_block(Kind::Jump, &[], &[(to, 1.0)])
    }

    pub(super) fn branch(
        &mut self,
        condition: Node,
        if_true: Block,
        if_false: Block,
        probability: f32,
    ) -> Result<()> {
        match self.dag.as_int(condition) {
            Some(0) => self.jump(if_false),
            None if if_true != if_false => self.end_block(
                Kind::Branch,
                &[condition],
                &[(if_true, probability), (if_false, 1.0 - probability)],
            ),
            _ => self.jump(if_true),
        }
    }

    /// A new machine block that belongs to the same IR block as the current one.
    pub(super) fn extra_block(&mut self) -> Block {
        self.machine
            .new_block(self.machine.blocks[self.block].source)
    }

    /// The machine block to which a branch goes for an edge of the IR.
    pub(super) fn edge_target(&mut self, edge: Edge) -> Block {
        if self.live_phis(edge.block).next().is_none() {
            edge.block
        } else {
            self.landing(edge)
        }
    }

    pub(super) fn landing(&mut self, edge: Edge) -> Block {
        if let Some(&landing) = self.landings.get(&edge.block) {
            return landing;
        }
        let landing = self.extra_block();
        self.landings.insert(edge.block, landing);
        self.pending.push((landing, edge));
        landing
    }

    pub(super) fn build_landings(&mut self) -> Result<()> {
        while let Some((landing, edge)) = self.pending.pop() {
            self.landings.remove(&edge.block);
            self.block = landing;
            self.follow(edge)?;
        }
        Ok(())
    }

    fn build_asm_goto(&mut self, block: Block, inst: Value) -> Result<()> {
        /// How likely each label is, against 1 for falling through.
        const LABEL_WEIGHT: f32 = 0.25;
        let (result, _) = self.make_call(inst, false)?;
        self.define(inst, result);
        let first = self.machine.asm_labels.len() as u32;
        let mut targets = indexmap::IndexSet::<Block, rustc_hash::FxBuildHasher>::default();
        for (index, &edge) in self.function.successors(block).iter().enumerate() {
            let (successor, _) = targets.insert_full(self.edge_target(edge));
            if index > 0 {
                self.machine.asm_labels.push((self.block, successor));
            }
        }
        if let Some(site) = self.dag.tables.asms.last_mut() {
            site.labels = first..self.machine.asm_labels.len() as u32;
        }
        let total = 1.0 + LABEL_WEIGHT * (targets.len() - 1) as f32;
        let weights = std::iter::once(1.0).chain(std::iter::repeat(LABEL_WEIGHT));
        let successors = targets
            .into_iter()
            .zip(weights.map(|weight| weight / total));
        let successors: Vec<(Block, f32)> = successors.collect();
        self.end_block(Kind::Fork { unwinds: false }, &[], &successors)
    }

    /// A block's address is that of the landing of the first indirect branch to it, since moves may
    /// be needed on that edge. Any later branch compares for the address and jumps directly.
    fn build_indirect_branch(&mut self, block: Block, inst: Value) -> Result<()> {
        let mut owned = Vec::new();
        for &edge in self.function.successors(block) {
            let label = self.labels.get(&edge.block).map(|labels| labels[0]);
            let Some(label) = label.filter(|_| !self.landings.contains_key(&edge.block)) else {
                continue;
            };
            let landing = self.landing(edge);
            if self.machine.labels[label] == edge.block {
                self.labels[&edge.block]
                    .iter()
                    .for_each(|&label| self.machine.labels[label] = landing);
                self.machine.blocks[landing].labelled = true;
                owned.push(landing);
            } else {
                self.machine.compares_labels = true;
                let kind = Kind::BlockAddress {
                    function: self.function.id,
                    label: label as u32,
                };
                let (address, wanted) = (
                    self.operand(inst, 0)?,
                    self.dag.node(kind, self.dag.pointer, &[]),
                );
                let (matches, otherwise) = (
                    self.dag.icmp(IntPredicate::Eq, address, wanted),
                    self.extra_block(),
                );
                self.branch(matches, landing, otherwise, 0.25)?;
                self.block = otherwise;
            }
        }
        if owned.is_empty() {
            return self.end_block(Kind::Unreachable, &[], &[]);
        }
        let share = 1.0 / owned.len() as f32;
        let successors: Vec<(Block, f32)> =
            owned.into_iter().map(|landing| (landing, share)).collect();
        let address = self.operand(inst, 0)?;
        self.end_block(Kind::IndirectJump, &[address], &successors)
    }
}
