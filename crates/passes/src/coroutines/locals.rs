//! Decides which of a coroutine's allocas live in its frame.
//!
//! One on the stack is lost at a suspension. But one in the frame must not be touched once the
//! coroutine has been handed over, as another thread may then destroy it. So neither answer is safe
//! for all.

use std::collections::VecDeque;

use rcc_ir::*;
use rustc_hash::{FxHashMap, FxHashSet};

use super::parts::Part;
use super::shape::Shape;

pub struct Locals<'a> {
    module: &'a Module,
    function: &'a Function,
    users: Users,
    landings: FxHashSet<Block>,
    /// The blocks that only the ramp runs, on its way back to the caller.
    after_end: FxHashSet<Block>,
    parts: &'a [Part; 2],
}

/// What is done with an alloca and the addresses within it.
#[derive(Default)]
struct Accesses {
    blocks: FxHashSet<Block>,
    escapes: bool,
    /// The blocks that have lifetime markers.
    marked: FxHashSet<Block>,
}

impl<'a> Locals<'a> {
    pub fn new(
        module: &'a Module,
        function: &'a Function,
        shape: &Shape,
        parts: &'a [Part; 2],
    ) -> Self {
        let ends = shape.ends.iter().filter(|end| !end.1);
        let ends = ends.filter_map(|end| function.block_of(end.0));
        Locals {
            module,
            function,
            users: Users::new(function),
            landings: shape.suspensions.iter().flat_map(|x| x.landings).collect(),
            after_end: reachable(function, ends, |_| true).collect(),
            parts,
        }
    }

    pub fn is_in_frame(&self, alloca: Value) -> bool {
        if self
            .function
            .attachment(alloca, MetadataKind::OutsideFrame)
            .is_some()
        {
            return false;
        }
        let accesses = self.accesses(alloca);
        let live = self.live_blocks(alloca, &accesses);
        let mut landings = live.filter(|block| self.landings.contains(block));
        let is_returned = (accesses.blocks.iter()).any(|block| self.after_end.contains(block));
        if accesses.escapes && !is_returned {
            return landings.next().is_some();
        }
        let is_resumed = |block: Block| self.parts.iter().any(|part| part.runs(block));
        reachable(self.function, landings, |_| true)
            .any(|block| accesses.blocks.contains(&block) && is_resumed(block))
    }

    /// The blocks at whose start the alloca may hold something.
    fn live_blocks(&self, alloca: Value, accesses: &Accesses) -> impl Iterator<Item = Block> {
        let function = self.function;
        let starts_life = |inst: Value| match function.op(inst) {
            Op::Intrinsic(marker @ (Intrinsic::LifetimeStart | Intrinsic::LifetimeEnd), _) => {
                (function.operand(inst, 0) == alloca).then_some(marker == Intrinsic::LifetimeStart)
            }
            _ => None,
        };
        let last_marker = |&block: &Block| {
            Some((
                block,
                function.insts_backwards(block).find_map(starts_life)?,
            ))
        };
        let markers: FxHashMap<Block, bool> =
            accesses.marked.iter().filter_map(last_marker).collect();
        let has_start = self
            .users
            .of(function, alloca)
            .any(|user| starts_life(user) == Some(true));
        let sources: Vec<Block> = match has_start {
            true => markers.iter().filter(|x| *x.1).map(|x| *x.0).collect(),
            false => accesses.blocks.iter().copied().collect(),
        };
        let first = sources
            .into_iter()
            .flat_map(move |block| function.successor_blocks(block));
        reachable(function, first, move |block| {
            markers.get(&block) != Some(&false)
        })
    }

    fn accesses(&self, alloca: Value) -> Accesses {
        use Intrinsic::*;
        let (function, mut accesses) = (self.function, Accesses::default());
        let mut addresses = vec![alloca];
        while let Some(address) = addresses.pop() {
            for user in self.users.of(function, address) {
                let block = function.block_of(user).unwrap_or_default();
                match function.op(user) {
                    Op::Intrinsic(LifetimeStart | LifetimeEnd, _) => {
                        accesses.marked.insert(block);
                        continue;
                    }
                    Op::Address { .. } => addresses.push(user),
                    Op::Load(_) | Op::Intrinsic(Memcpy | Memmove | Memset, _) => {}
                    Op::Store(_) => accesses.escapes |= function.operand(user, 1) == address,
                    Op::Call(..) | Op::Invoke(_) => {
                        accesses.escapes |= self.captures(user, address)
                    }
                    _ => accesses.escapes = true,
                }
                accesses.blocks.insert(block);
            }
        }
        accesses
    }

    fn captures(&self, call: Value, address: Value) -> bool {
        let arguments = self.function.operands(call).skip(1).enumerate();
        arguments.filter(|x| x.1 == address).any(|(index, _)| {
            let flags = self.function.argument_flags(self.module, call, index);
            !flags.intersects(ParamFlags::NOCAPTURE | ParamFlags::BYVAL)
        })
    }
}

/// The blocks `first`, and those that follow them through blocks that may be `passed`. They are
/// found as they are asked for, the nearest soonest, since every alloca has searches of its own.
fn reachable(
    function: &Function,
    mut first: impl Iterator<Item = Block>,
    passed: impl Fn(Block) -> bool,
) -> impl Iterator<Item = Block> {
    let (mut found, mut work) = (FxHashSet::default(), VecDeque::new());
    std::iter::from_fn(move || {
        work.extend(first.next());
        loop {
            let block = work.pop_front().or_else(|| first.next())?;
            if found.insert(block) {
                if passed(block) {
                    work.extend(function.successor_blocks(block));
                }
                return Some(block);
            }
        }
    })
}
