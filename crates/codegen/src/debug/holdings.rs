//! Which registers and spill slots hold the virtual registers that variables are bound to.
//!
//! This follows the finished code, so it is right whatever was done after allocation, and it sees a
//! value until it is overwritten, not only while it is live.

use std::ops::Range;

use rcc_ir::{Block, EntityRef, SecondaryMap};
use regalloc2::{Allocation, OperandConstraint, OperandKind, PRegSet, VReg};

use super::flow::{self, Problem, States};
use crate::machine::{Finished, Role, Shape, Step};

/// The most pairs that are known at once.
const MOST_HELD: usize = 192;
/// How far values are followed back through block parameters.
const PARAMETER_ROUNDS: usize = 3;

/// Pairs of a place and a virtual register whose value it holds, the oldest first.
#[derive(Clone, Default, PartialEq)]
pub struct Held(pub Vec<(Allocation, u32)>);

impl Held {
    fn add(&mut self, place: Allocation, value: u32) {
        if !self.0.contains(&(place, value)) {
            if self.0.len() == MOST_HELD {
                self.0.remove(0);
            }
            self.0.push((place, value));
        }
    }

    fn clobber(&mut self, registers: PRegSet) {
        (self.0).retain(|pair| !pair.0.as_reg().is_some_and(|own| registers.contains(own)));
    }
}

pub struct Holdings<'a, I> {
    function: &'a Finished<'a, I>,
    /// For each virtual register, the first one that has its value.
    originals: Vec<u32>,
    is_followed: Vec<bool>,
    /// Each block's steps; none if jumps pass it by.
    spans: SecondaryMap<Block, Range<usize>>,
}

impl<'a, I: Copy> Holdings<'a, I> {
    pub fn new(
        function: &'a Finished<'a, I>,
        shape: &Shape,
        wanted: impl Iterator<Item = VReg>,
    ) -> Self {
        let (machine, count) = (function.machine, function.machine.register_count());
        let mut holdings = Holdings {
            function,
            originals: (0..count as u32).collect(),
            is_followed: vec![false; count],
            spans: SecondaryMap::new(),
        };
        for (entry, index) in machine.entries.iter().zip(0..) {
            if let (Role::Copy, [copy, original]) = (entry.role, function.operands(index)) {
                holdings.originals[copy.vreg().vreg()] = holdings.value_of(original.vreg());
            }
        }
        wanted.for_each(|register| holdings.follow(register));
        for &block in (0..PARAMETER_ROUNDS).flat_map(|_| shape.order.iter().rev()) {
            for (parameter, argument) in machine.passed_from(block) {
                if holdings.is_followed[holdings.value_of(parameter) as usize] {
                    holdings.follow(argument);
                }
            }
        }
        for (block, span) in function.spans() {
            holdings.spans[block] = span;
        }
        holdings
    }

    pub fn value_of(&self, register: VReg) -> u32 {
        self.originals[self.function.machine.resolve(register).vreg()]
    }

    fn follow(&mut self, register: VReg) {
        let value = self.value_of(register);
        self.is_followed[value as usize] = true;
    }

    /// What is held at the start of each block.
    pub fn solve(&mut self, shape: &Shape) -> States<Held> {
        flow::solve(self, self.function.machine, &shape.order).starts
    }

    /// Notes what an instruction reads, which is true before it runs.
    pub fn learn(&self, step: Step, held: &mut Held) {
        if let Step::Inst(inst) | Step::Branch { inst, .. } = step {
            for (operand, &place) in self
                .function
                .operands(inst)
                .iter()
                .zip(self.function.places(inst))
            {
                let value = self.value_of(operand.vreg());
                if operand.kind() == OperandKind::Use && self.is_followed[value as usize] {
                    held.add(place, value);
                }
            }
        }
    }

    /// Forgets the registers that a call destroys. Returns whether the step is like one.
    pub fn clobber(&self, step: Step, held: &mut Held) -> bool {
        let (Step::Inst(inst) | Step::Branch { inst, .. }) = step else {
            return false;
        };
        let mut destroyed = self.function.machine.clobbers(inst);
        if destroyed == PRegSet::empty() {
            return false;
        }
        for (operand, place) in self
            .function
            .operands(inst)
            .iter()
            .zip(self.function.places(inst))
        {
            if let (OperandKind::Def, Some(register)) = (operand.kind(), place.as_reg()) {
                destroyed.add(register);
            }
        }
        held.clobber(destroyed);
        true
    }

    /// Notes what a step writes.
    pub fn finish(&self, step: Step, held: &mut Held) {
        match step {
            Step::Inst(inst) | Step::Branch { inst, .. } => self.define(inst, held),
            Step::Move { from, to } if from != to => {
                held.0.retain(|pair| pair.0 != to);
                let copied = held
                    .0
                    .iter()
                    .filter(|pair| pair.0 == from)
                    .map(|pair| pair.1);
                for value in copied.collect::<Vec<u32>>() {
                    held.add(to, value);
                }
            }
            Step::Epilogue => {
                held.0.retain(|pair| pair.0.is_reg());
                held.clobber(self.function.saved);
            }
            _ => {}
        }
    }

    fn define(&self, inst: u32, held: &mut Held) {
        for (operand, &place) in self
            .function
            .operands(inst)
            .iter()
            .zip(self.function.places(inst))
        {
            if operand.kind() == OperandKind::Def {
                // Any other copy is from an earlier pass through a loop.
                let value = self.value_of(operand.vreg());
                held.0.retain(|pair| pair.0 != place && pair.1 != value);
                if self.is_followed[value as usize] {
                    held.add(place, value);
                }
            }
        }
    }

    /// What the end of `from` holds, as its successor sees it.
    fn across_edge(&self, from: Block, end: &Held) -> Held {
        let (mut held, passed) = (end.clone(), self.function.machine.passed_from(from));
        let passed = passed.map(|(to, from)| (self.value_of(to), self.value_of(from)));
        let passed: Vec<(u32, u32)> = passed.filter(|x| self.is_followed[x.0 as usize]).collect();
        held.0.retain(|pair| passed.iter().all(|x| x.0 != pair.1));
        for (parameter, argument) in passed {
            for pair in end.0.iter().filter(|pair| pair.1 == argument) {
                held.add(pair.0, parameter);
            }
        }
        held
    }

    /// The parameters, which arrive in fixed registers without any step.
    fn on_entry(&self) -> Held {
        let (machine, mut held) = (self.function.machine, Held::default());
        let own = machine.blocks[Block::new(0)].entries.clone();
        for index in own.filter(|&index| machine.entries[index as usize].role == Role::Definition) {
            for operand in self.function.operands(index) {
                if let OperandConstraint::FixedReg(register) = operand.constraint() {
                    held.add(Allocation::reg(register), self.value_of(operand.vreg()));
                }
            }
        }
        held
    }
}

impl<I: Copy> Problem for Holdings<'_, I> {
    type State = Held;

    fn meet(&mut self, block: Block, ends: &States<Held>, old: Option<&Held>) -> Held {
        let mut common = old.cloned();
        for &from in &self.function.machine.blocks[block].predecessors {
            let Some(end) = &ends[from] else { continue };
            let incoming = self.across_edge(from, end);
            match &mut common {
                Some(common) => common.0.retain(|pair| incoming.0.contains(pair)),
                None => common = Some(incoming),
            }
        }
        common.unwrap_or_else(|| self.on_entry())
    }

    fn pass(&mut self, block: Block, held: &mut Held) {
        for &step in &self.function.steps[self.spans[block].clone()] {
            self.learn(step, held);
            self.clobber(step, held);
            self.finish(step, held);
        }
    }
}
