//! The allocated registers of one class, taken apart again into *webs*: sets of definitions and
//! uses that must share a register. With them come their conflicts, and what each choice costs.

use rcc_ir::{Block, FlowGraph, SecondaryMap};
use regalloc2::{Allocation, OperandConstraint, OperandKind, OperandPos, PRegSet, RegClass};

use super::bodies::Bodies;
use super::{MachineFunction, Role, Shape, Step};

pub(super) const NO_WEB: u32 = u32::MAX;
/// Each class has at most this many registers, so that a set of them is one word.
const REGISTERS: usize = 32;

/// The web that each register holds, as far as it is live.
#[derive(Clone, Copy)]
struct Live {
    mask: u32,
    webs: [u32; REGISTERS],
}

#[derive(Default)]
pub(super) struct Webs {
    /// The register of each web.
    pub colours: Vec<u8>,
    /// The registers that each may not be moved to.
    pub forbidden: Vec<u32>,
    pub conflicts: Vec<[u32; 2]>,
    /// The web of each operand, in the order of [`Places`](super::bodies::Places).
    pub of_operands: Vec<u32>,
    /// For each step that is a move, the webs of its destination and source.
    pub of_moves: Vec<[u32; 2]>,
    parents: Vec<u32>,
}

pub(super) fn bits(mut mask: u32) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let lowest = (mask != 0).then(|| mask.trailing_zeros() as usize);
        mask &= mask.wrapping_sub(1);
        lowest
    })
}

pub(super) fn mask_of(registers: PRegSet, class: RegClass) -> u32 {
    let own = registers
        .into_iter()
        .filter(|register| register.class() == class);
    own.fold(0, |mask, register| mask | 1 << register.hw_enc())
}

struct Finder<'a, I> {
    function: &'a MachineFunction<I>,
    bodies: &'a Bodies,
    class: RegClass,
    clobbers: Vec<u32>,
    webs: Webs,
}

impl Webs {
    /// Only the webs that are their own [`Self::root`] count; all lists name only those.
    pub fn new<I: Copy>(
        function: &MachineFunction<I>,
        shape: &Shape,
        bodies: &Bodies,
        class: RegClass,
    ) -> Self {
        let mut finder = Finder {
            function,
            bodies,
            class,
            clobbers: function
                .clobber_sets
                .iter()
                .map(|&set| mask_of(set, class))
                .collect(),
            webs: Webs {
                of_operands: vec![NO_WEB; bodies.places.count()],
                of_moves: vec![[NO_WEB; 2]; bodies.steps.len()],
                ..Webs::default()
            },
        };
        let live_in = finder.liveness(shape);
        let mut firsts: SecondaryMap<Block, u32> =
            SecondaryMap::with_capacity(function.blocks.len());
        for &block in &shape.order {
            firsts[block] = finder.webs.colours.len() as u32;
            bits(live_in[block]).for_each(|register| _ = finder.webs.add(register));
        }
        // Parameters stay where they arrive.
        finder.webs.forbidden[..live_in[shape.order[0]].count_ones() as usize].fill(u32::MAX);
        for &block in &shape.order {
            let mut live = Live {
                mask: 0,
                webs: [NO_WEB; REGISTERS],
            };
            for successor in function.successor_blocks(block) {
                finder
                    .webs
                    .join(&mut live, live_in[successor], firsts[successor]);
            }
            finder.walk(block, &mut live);
            finder.webs.join(&mut live, live_in[block], firsts[block]);
        }
        finder.webs.settle();
        finder.webs
    }

    fn add(&mut self, register: usize) -> u32 {
        self.parents.push(self.colours.len() as u32);
        self.colours.push(register as u8);
        self.forbidden.push(0);
        self.colours.len() as u32 - 1
    }

    fn root(&mut self, mut web: u32) -> u32 {
        while self.parents[web as usize] != web {
            let grandparent = self.parents[self.parents[web as usize] as usize];
            self.parents[web as usize] = grandparent;
            web = grandparent;
        }
        web
    }

    pub fn is_root(&self, web: u32) -> bool {
        self.parents[web as usize] == web
    }

    /// Unites what is live with the webs, from `first` on, of the registers live into a block.
    fn join(&mut self, live: &mut Live, mask: u32, first: u32) {
        for (register, web) in bits(mask).zip(first..) {
            if live.mask & 1 << register != 0 {
                let [one, other] = [web, live.webs[register]].map(|web| self.root(web));
                self.parents[one.max(other) as usize] = one.min(other);
            }
            live.webs[register] = web;
        }
        live.mask |= mask;
    }

    /// The web that a register holds, which is a new one if it was dead.
    fn make_live(&mut self, live: &mut Live, register: usize) -> u32 {
        if live.mask & 1 << register == 0 {
            live.mask |= 1 << register;
            live.webs[register] = self.add(register);
        }
        live.webs[register]
    }

    fn conflict_with(&mut self, web: u32, live: &Live, registers: u32) {
        self.conflicts
            .extend(bits(live.mask & registers).map(|register| [web, live.webs[register]]));
    }

    fn settle(&mut self) {
        for web in 0..self.parents.len() {
            let root = self.root(web as u32);
            self.parents[web] = root;
            self.forbidden[root as usize] |= self.forbidden[web];
        }
        let lists = [
            self.conflicts.as_flattened_mut(),
            self.of_moves.as_flattened_mut(),
            &mut self.of_operands,
        ];
        for web in lists.into_iter().flatten().filter(|web| **web != NO_WEB) {
            *web = self.parents[*web as usize];
        }
    }
}

impl<I: Copy> Finder<'_, I> {
    #[inline]
    fn register(&self, place: Allocation) -> Option<usize> {
        place
            .as_reg()
            .filter(|register| register.class() == self.class)
            .map(|register| register.hw_enc())
    }

    #[inline]
    fn bit(&self, place: Allocation) -> u32 {
        self.register(place).map_or(0, |register| 1 << register)
    }

    /// A block's steps with their positions, the last first. Its terminator has no position.
    fn backwards(&self, block: Block) -> impl Iterator<Item = (usize, Step)> + use<'_, I> {
        let positions = self.bodies.ranges[block]
            .clone()
            .rev()
            .map(|position| position as usize);
        let last = Step::Inst(self.function.blocks[block].entries.end - 1);
        std::iter::once((0, last))
            .chain(positions.map(|position| (position, self.bodies.steps[position])))
    }

    /// The registers that a step writes, and those that it reads.
    fn effect(&self, step: Step) -> [u32; 2] {
        match step {
            Step::Move { from, to } => [self.bit(to), self.bit(from)],
            Step::Inst(index) => {
                let operands = self
                    .function
                    .operands_of(self.function.entries[index as usize]);
                let mut effect = [0; 2];
                for (operand, &place) in operands.iter().zip(self.bodies.places.of(index)) {
                    effect[usize::from(operand.kind() == OperandKind::Use)] |= self.bit(place);
                }
                effect
            }
            _ => [0; 2],
        }
    }

    fn liveness(&self, shape: &Shape) -> SecondaryMap<Block, u32> {
        let mut live_in: SecondaryMap<Block, u32> =
            SecondaryMap::with_capacity(self.function.blocks.len());
        let mut written = live_in.clone();
        for &block in &shape.order {
            for (_, step) in self.backwards(block) {
                let [writes, reads] = self.effect(step);
                live_in[block] = live_in[block] & !writes | reads;
                written[block] |= writes;
            }
        }
        let mut work = shape.order.clone();
        while let Some(block) = work.pop() {
            for before in self.function.predecessor_blocks(block) {
                let new = live_in[block] & !written[before] & !live_in[before];
                if new != 0 {
                    live_in[before] |= new;
                    work.push(before);
                }
            }
        }
        live_in
    }

    fn walk(&mut self, block: Block, live: &mut Live) {
        self.pass_instruction(self.function.blocks[block].entries.end - 1, live);
        for position in self.bodies.ranges[block]
            .clone()
            .rev()
            .map(|position| position as usize)
        {
            match self.bodies.steps[position] {
                Step::Inst(index) => self.pass_instruction(index, live),
                Step::Move { from, to } => {
                    if let Some(register) = self.register(to) {
                        let web = self.webs.make_live(live, register);
                        live.mask &= !(1 << register);
                        // A copy may share its original's register, as they hold the same.
                        self.webs.conflict_with(web, live, !self.bit(from));
                        self.webs.of_moves[position][0] = web;
                    }
                    if let Some(register) = self.register(from) {
                        self.webs.of_moves[position][1] = self.webs.make_live(live, register);
                    }
                }
                _ => {}
            }
        }
    }

    fn pass_instruction(&mut self, index: u32, live: &mut Live) {
        let (entry, bodies) = (self.function.entries[index as usize], self.bodies);
        let (operands, places) = (self.function.operands_of(entry), bodies.places.of(index));
        let (first, class) = (bodies.places.range(index).start, self.class);
        let own =
            operands
                .iter()
                .zip(places)
                .enumerate()
                .filter_map(|(number, (&operand, place))| {
                    let register = place
                        .as_reg()
                        .filter(|register| register.class() == class)?;
                    Some((first + number, operand, register.hw_enc()))
                });
        // An instruction has two moments, and an operand is live in one of them or in both.
        for position in [OperandPos::Late, OperandPos::Early] {
            let (mut written, mut ended) = (0, 0);
            for (slot, operand, register) in own.clone() {
                let is_def = operand.kind() == OperandKind::Def;
                if is_def && position == OperandPos::Late || !is_def && operand.pos() == position {
                    let web = self.webs.make_live(live, register);
                    self.webs.of_operands[slot] = web;
                    self.webs.forbidden[web as usize] |= match operand.constraint() {
                        OperandConstraint::FixedReg(_) => u32::MAX,
                        OperandConstraint::Limit(count) => u32::MAX.unbounded_shl(count as u32),
                        _ if entry.role == Role::Unique => u32::MAX,
                        _ => 0,
                    };
                }
                if is_def && operand.pos() == position {
                    written |= 1 << register;
                    if !matches!(operand.constraint(), OperandConstraint::Reuse(_)) {
                        ended |= 1 << register;
                    }
                }
            }
            for register in bits(written) {
                self.webs
                    .conflict_with(live.webs[register], live, !(1 << register));
            }
            if position == OperandPos::Late && entry.clobbers != 0 {
                for register in bits(live.mask) {
                    self.webs.forbidden[live.webs[register] as usize] |=
                        self.clobbers[usize::from(entry.clobbers)];
                }
            }
            live.mask &= !ended;
        }
    }
}
