//! Removes phis and selects of addresses, by doing their accesses on each choice instead.
//!
//! ```text
//! load (select c, p, q)   =>   select c, (load p), (load q)
//! load (phi [p, A], ...)  =>   phi [(load p) at the end of A], ...
//! ```

use rcc_analysis::is_dereferenceable;
use rcc_ir::*;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::Splitter;

const MAX_ACCESSES: usize = 16;
const MAX_CHOICES: usize = 16;
/// How far into its block a load through a phi may stand.
const MAX_DISTANCE: usize = 64;

#[derive(Default)]
pub struct Through {
    /// Each with its offset from the merged address.
    accesses: SmallVec<[(Value, i64); 4]>,
    addresses: SmallVec<[Value; 4]>,
}

/// All that is done through the phi or select `merge`, if it can be done on each choice instead.
pub fn accesses_through(
    module: &Module,
    function: &Function,
    users: &Users,
    merge: Value,
) -> Option<Through> {
    let is_phi = function.op(merge) == Op::Phi;
    (function.operand_count(merge) <= MAX_CHOICES).then_some(())?;
    let mut through = Through::default();
    let mut pointers: SmallVec<[(Value, i64); 4]> = smallvec::smallvec![(merge, 0)];
    while let Some((pointer, offset)) = pointers.pop() {
        for user in users.of(function, pointer) {
            match function.op(user) {
                Op::Address {
                    scale: 0,
                    offset: step,
                } => {
                    pointers.push((user, offset.wrapping_add(step)));
                    through.addresses.push(user);
                }
                Op::Load(access)
                    if access.is_plain()
                        && (!is_phi || can_hoist(module, function, merge, user, offset)) =>
                {
                    through.accesses.push((user, offset));
                }
                Op::Store(access)
                    if access.is_plain() && !is_phi && function.operand(user, 1) != pointer =>
                {
                    through.accesses.push((user, offset));
                }
                _ => return None,
            }
            (through.accesses.len() + through.addresses.len() <= MAX_ACCESSES).then_some(())?;
        }
    }
    Some(through)
}

/// Whether `load`, at `offset` from `phi`, may move to the end of each predecessor.
fn can_hoist(module: &Module, function: &Function, phi: Value, load: Value, offset: i64) -> bool {
    let Some(block) = function
        .block_of(phi)
        .filter(|&block| function.block_of(load) == Some(block))
    else {
        return false;
    };
    let mut before = function.insts(block).take_while(|&inst| inst != load);
    let is_harmless =
        |inst| !function.may_write(module, inst) && function.always_continues(module, inst);
    let is_edge_safe =
        |(edge, choice): (&Edge, Value)| match function.op(function.terminator(edge.block)) {
            Op::Jump => true,
            Op::Branch | Op::Switch => is_safe(module, function, load, choice, offset),
            _ => false,
        };
    before.by_ref().take(MAX_DISTANCE).all(is_harmless)
        && before.next().is_none()
        && function
            .predecessors(block)
            .iter()
            .zip(function.operands(phi))
            .all(is_edge_safe)
}

/// Whether `load` cannot fault at `offset` from `pointer`.
fn is_safe(module: &Module, function: &Function, load: Value, pointer: Value, offset: i64) -> bool {
    let Op::Load(access) = function.op(load) else {
        return false;
    };
    let end = (offset as u64).checked_add(module.types.store_size(function.ty(load)));
    Align::of(offset as u64) >= access.align
        && end.is_some_and(|end| is_dereferenceable(module, function, pointer, end, access.align))
}

impl Splitter<'_> {
    pub(super) fn speculate(&mut self, merge: Value) {
        let Some(through) = accesses_through(self.module, self.function, &self.users, merge) else {
            return;
        };
        for choice in self.function.operands(merge).collect::<Vec<Value>>() {
            self.revisit(choice);
        }
        for (access, offset) in through.accesses {
            if self.function.op(merge) == Op::Phi {
                load_in_predecessors(self.function, merge, access, offset);
            } else {
                self.access_each_choice(merge, access, offset);
            }
        }
        for &inst in through.addresses.iter().rev().chain([&merge]) {
            if self.function.use_count(inst) == 0 {
                self.function.erase(inst);
            }
        }
    }

    fn access_each_choice(&mut self, select: Value, access: Value, offset: i64) {
        let function = &mut *self.function;
        let [condition, if_true, if_false] = function.leading_operands(select);
        let choices = [if_true, if_false];
        if choices
            .iter()
            .all(|&choice| is_safe(self.module, function, access, choice, offset))
        {
            let [if_true, if_false] =
                choices.map(|choice| repeat(function, access, choice, offset, access));
            let value = Builder::before(function, access).select(condition, if_true, if_false);
            return function.replace(access, value);
        }
        let Some(left) = self.blocks_to_split.checked_sub(1) else {
            return;
        };
        self.blocks_to_split = left;
        // A poison condition gave a poison address, so branching on it is no worse.
        let (arms, tail) = branch_before(function, access, condition);
        let results = [0, 1].map(|arm| {
            repeat(
                function,
                access,
                choices[arm],
                offset,
                function.terminator(arms[arm]),
            )
        });
        match function.ty(access) {
            Type::VOID => function.erase(access),
            ty => {
                let phi = function.add_phi(tail, ty, &results);
                function.replace(access, phi);
            }
        }
    }
}

fn load_in_predecessors(function: &mut Function, phi: Value, load: Value, offset: i64) {
    let block = function.block_of(phi).expect("the phi is placed");
    // Two edges from one block must bring one value.
    let mut loads: FxHashMap<Block, Value> = FxHashMap::default();
    let mut operands = Vec::new();
    for index in 0..function.operand_count(phi) {
        let (from, choice) = (
            function.predecessors(block)[index].block,
            function.operand(phi, index),
        );
        let make = || repeat(function, load, choice, offset, function.terminator(from));
        operands.push(*loads.entry(from).or_insert_with(make));
    }
    let merged = function.add_phi(block, function.ty(load), &operands);
    function.replace(load, merged);
}

/// Does `access` again, without its metadata, at `offset` from `pointer` and before `next`.
fn repeat(
    function: &mut Function,
    access: Value,
    pointer: Value,
    offset: i64,
    next: Value,
) -> Value {
    let (op, ty) = (function.op(access), function.ty(access));
    let mut operands: SmallVec<[Value; 2]> = function.operands(access).collect();
    let mut builder = Builder::before(function, next);
    operands[0] = builder.offset(pointer, offset, Flags::empty());
    builder.inst(op, ty, &operands)
}

/// Puts a diamond of empty blocks before `inst`. Returns its arms, and the block where they meet.
fn branch_before(function: &mut Function, inst: Value, condition: Value) -> ([Block; 2], Block) {
    let head = function.block_of(inst).expect("the access is placed");
    if head == function.entry() {
        for alloca in super::static_allocas(function).into_iter().rev() {
            function.prepend(alloca, head);
        }
    }
    let tail = function.split_block(inst);
    let arms = [function.create_block(), function.create_block()];
    Builder::at_end(function, head).branch(condition, arms[0], arms[1]);
    for arm in arms {
        Builder::at_end(function, arm).jump(tail);
    }
    (arms, tail)
}
