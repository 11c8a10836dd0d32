//! Mends SSA form for one variable that has come to have several definitions.
//!
//! It searches backwards from each use, so the cost is the number of blocks in which the variable
//! is live. It needs no dominators.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::{Block, Function, Op, Type, Value};

pub struct SsaUpdater {
    ty: Type,
    definitions: FxHashMap<Block, Value>,
    at_start: FxHashMap<Block, Value>,
    phis: Vec<Value>,
}

impl SsaUpdater {
    pub fn new(ty: Type) -> Self {
        SsaUpdater {
            ty,
            definitions: FxHashMap::default(),
            at_start: FxHashMap::default(),
            phis: Vec::new(),
        }
    }

    /// Starts again, for another variable, and keeps the memory.
    pub fn reset(&mut self, ty: Type) {
        self.ty = ty;
        self.phis.clear();
        for table in [&mut self.definitions, &mut self.at_start] {
            // Clearing costs as much as the table is large, so one that was mostly empty shrinks.
            let used = table.len();
            table.clear();
            table.shrink_to(4 * used + 28);
        }
    }

    /// Says what the variable holds at the end of `block`. All definitions come before any query.
    pub fn define(&mut self, block: Block, value: Value) {
        self.definitions.insert(block, value);
    }

    /// The phis made so far.
    pub fn phis(&self) -> &[Value] {
        &self.phis
    }

    /// How many blocks it has searched, for callers that keep to a budget.
    pub fn cost(&self) -> usize {
        self.at_start.len()
    }

    pub fn value_at_end(&mut self, function: &mut Function, block: Block) -> Value {
        match self.definitions.get(&block) {
            Some(&value) => function.resolve(value),
            None => self.value_at_start(function, block),
        }
    }

    /// The value that flows into `block`: `undef` along a path without a definition.
    pub fn value_at_start(&mut self, function: &mut Function, block: Block) -> Value {
        let first_new = self.phis.len();
        let value = self.search(function, block);
        let mut next = first_new;
        while let Some(&phi) = self.phis.get(next) {
            let merge = function.block_of(phi).expect("a new phi is placed");
            for index in 0..function.predecessors(merge).len() {
                let from = function.predecessors(merge)[index].block;
                let defined = self.definitions.get(&from).copied();
                let operand = defined.unwrap_or_else(|| self.search(function, from));
                function.push_operand(phi, operand);
            }
            next += 1;
        }
        self.remove_trivial_phis(function, first_new);
        function.resolve(value)
    }

    /// Makes each operand of `user` that is `old` the variable's value there. A user that is no phi
    /// gets the value that flows into its block.
    pub fn rewrite_uses(&mut self, function: &mut Function, user: Value, old: Value) {
        let block = function.block_of(user).expect("a user is placed");
        for index in 0..function.operand_count(user) {
            if function.operand(user, index) == old {
                let new = match function.op(user) {
                    Op::Phi => {
                        self.value_at_end(function, function.predecessors(block)[index].block)
                    }
                    _ => self.value_at_start(function, block),
                };
                function.set_operand(user, index, new);
            }
        }
    }

    /// Follows single predecessors to a definition, or to a merge, where it puts an empty phi.
    fn search(&mut self, function: &mut Function, mut block: Block) -> Value {
        let mut path: SmallVec<[Block; 8]> = SmallVec::new();
        let value = loop {
            if let Some(&known) = self.at_start.get(&block) {
                // A block that is on the path already lies in an unreachable cycle.
                break known.get().unwrap_or_else(|| function.undef(self.ty));
            }
            self.at_start.insert(block, Value::NONE);
            path.push(block);
            match *function.predecessors(block) {
                [] => break function.undef(self.ty),
                [only] => block = only.block,
                _ => {
                    let phi = function.add_phi(block, self.ty, &[]);
                    self.phis.push(phi);
                    break phi;
                }
            }
            if let Some(&defined) = self.definitions.get(&block) {
                break defined;
            }
        };
        self.at_start
            .extend(path.into_iter().map(|block| (block, value)));
        value
    }

    fn remove_trivial_phis(&mut self, function: &mut Function, first_new: usize) {
        /// Each round clears a level of loops. What is left is right, only not minimal.
        const MAX_ROUNDS: usize = 8;
        let mut phis: SmallVec<[Value; 8]> = self.phis.drain(first_new..).rev().collect();
        for _ in 0..MAX_ROUNDS {
            let before = phis.len();
            phis.retain(|&mut phi| {
                let only = function.only_incoming(phi);
                only.map(|value| function.replace(phi, value)).is_none()
            });
            if phis.len() == before {
                break;
            }
        }
        self.phis.extend(phis);
    }
}

impl Function {
    /// Puts a new phi at the start of `block`.
    pub fn add_phi(&mut self, block: Block, ty: Type, operands: &[Value]) -> Value {
        let phi = self.create(Op::Phi, ty, operands);
        self.prepend(phi, block);
        phi
    }

    /// The one value, apart from itself, that a phi merges.
    #[inline]
    pub fn only_incoming(&self, phi: Value) -> Option<Value> {
        let mut others = self.operands(phi).filter(|&operand| operand != phi);
        let first = others.next()?;
        others.all(|other| other == first).then_some(first)
    }
}
