//! How each load and store of a loop moves through memory.

use rcc_analysis::{Expr, Place, Recurrence, ScalarEvolution, Scev, is_dereferenceable};
use rcc_ir::*;
use smallvec::SmallVec;

use super::groups::Group;
use super::{Body, Checks, Verdict, require};

/// Each store is compared with each access.
const MAX_ACCESSES: usize = 100;
/// Strides and offsets are kept far below the size of any address space, so that sums of a few of
/// them never wrap.
const MAX_DISTANCE: u64 = 1 << 22;

pub(super) struct Memory {
    /// In the order of the body.
    pub accesses: Vec<LoopAccess>,
    pub streams: Vec<Stream>,
    pub groups: Vec<Group>,
}

/// An address that moves by a constant number of bytes in each iteration, which may be none.
pub(super) struct Stream {
    pub base: Value,
    pub start: Scev,
    pub stride: i64,
}

pub(super) struct LoopAccess {
    pub inst: Value,
    pub ty: Type,
    pub size: i64,
    pub align: Align,
    /// It happens in the iterations that run this block.
    pub block: Block,
    /// Nothing for a load. The stores to one address that end every way into `block` are one access,
    /// which has a value for each edge, and stands where the last of them does.
    pub stored: SmallVec<[Value; 1]>,
    /// Its stream, and its distance from that; `None` if its address has no formula.
    pub track: Option<(usize, i64)>,
}

impl LoopAccess {
    pub fn is_store(&self) -> bool {
        !self.stored.is_empty()
    }
}

impl Memory {
    pub fn new(evolution: &mut ScalarEvolution, body: &Body, checks: &mut Checks) -> Verdict<Self> {
        let mut memory = Memory {
            accesses: Vec::new(),
            streams: Vec::new(),
            groups: Vec::new(),
        };
        for &inst in &body.order {
            let function = &*evolution.function;
            let (Op::Load(access) | Op::Store(access)) = function.op(inst) else {
                continue;
            };
            require(
                memory.accesses.len() < MAX_ACCESSES,
                "it has too many accesses",
            )?;
            let stored: SmallVec<[Value; 1]> = function.operands(inst).skip(1).collect();
            let ty = function.ty(stored.first().copied().unwrap_or(inst));
            require(ty != Type::I1, "it accesses single bits")?;
            let size = evolution.module.types.size(ty) as i64;
            let (block, address) = (
                function.block_of(inst).unwrap_or_default(),
                function.operand(inst, 0),
            );
            let track = memory.track(evolution, body, checks, address, size);
            memory.accesses.push(LoopAccess {
                inst,
                ty,
                size,
                align: access.align,
                block,
                stored,
                track,
            });
        }
        for (_, reduction, _) in body.reductions() {
            let is_steady = |store: Value| {
                memory
                    .of(store)
                    .is_some_and(|it| !body.is_conditional(it.block))
            };
            require(
                reduction.store.is_none_or(is_steady),
                "a running total is stored under a condition",
            )?;
        }
        for &block in &body.blocks[1..] {
            memory.merge_stores(evolution.function, block);
        }
        for index in 0..memory.accesses.len() {
            memory.speculate(evolution, body, index);
        }
        Ok(memory)
    }

    pub fn of(&self, inst: Value) -> Option<&LoopAccess> {
        self.accesses.iter().find(|access| access.inst == inst)
    }

    pub fn stride(&self, access: &LoopAccess) -> Option<i64> {
        access.track.map(|(stream, _)| self.streams[stream].stride)
    }

    fn track(
        &mut self,
        evolution: &mut ScalarEvolution,
        body: &Body,
        checks: &mut Checks,
        address: Value,
        size: i64,
    ) -> Option<(usize, i64)> {
        let base = evolution.base_pointer(address, body.it.id)?;
        let mut assumed = checks.clone();
        let scev = evolution.seen_from(body.it.header, address)?;
        let (start, stride) = motion(evolution, body, &mut assumed, scev, size)?;
        evolution.pointer_cost(start, base, body.it.id)?;
        (stride.unsigned_abs() < MAX_DISTANCE).then_some(())?;
        *checks = assumed;
        let near = self.streams.iter().enumerate().find_map(|(index, stream)| {
            let objects =
                [stream.base, base].map(|it| Place::new(evolution.function, it, None).base);
            (stream.stride == stride && objects[0] == objects[1]).then_some(())?;
            let distance = evolution.subtract(start, stream.start);
            let offset = evolution.as_signed(distance)?;
            (offset.unsigned_abs() < MAX_DISTANCE).then_some((index, offset))
        });
        near.or_else(|| {
            self.streams.push(Stream {
                base,
                start,
                stride,
            });
            Some((self.streams.len() - 1, 0))
        })
    }

    fn merge_stores(&mut self, function: &Function, join: Block) -> Option<()> {
        let edges = function.predecessors(join);
        let last_access = |edge: &Edge| {
            (function.successors(edge.block).len() == 1).then_some(())?;
            self.accesses
                .iter()
                .rposition(|access| function.block_of(access.inst) == Some(edge.block))
        };
        let members: Vec<usize> = edges.iter().map(last_access).collect::<Option<_>>()?;
        let kept = *members.iter().max().filter(|_| members.len() > 1)?;
        let (track, ty) = (self.accesses[kept].track?, self.accesses[kept].ty);
        let stores = members.iter().map(|&index| &self.accesses[index]);
        let is_alike =
            |it: &LoopAccess| it.stored.len() == 1 && (it.track, it.ty) == (Some(track), ty);
        stores.clone().all(is_alike).then_some(())?;
        let align = stores.clone().map(|store| store.align).min()?;
        let stored = stores.clone().map(|store| store.stored[0]).collect();
        let gone: Vec<Value> = stores.map(|store| store.inst).collect();
        let merged = &mut self.accesses[kept];
        (merged.block, merged.align, merged.stored) = (join, align, stored);
        let inst = merged.inst;
        self.accesses
            .retain(|access| access.inst == inst || !gone.contains(&access.inst));
        Some(())
    }

    /// Makes a conditional load happen in every iteration, if it cannot fault.
    fn speculate(
        &mut self,
        evolution: &mut ScalarEvolution,
        body: &Body,
        index: usize,
    ) -> Option<()> {
        let load = &self.accesses[index];
        (!load.is_store() && body.is_conditional(load.block)).then_some(())?;
        let align = self
            .alignment_if_always_accessed(evolution.function, body, load)
            .or_else(|| {
                self.is_within_object(evolution, body, load)?
                    .then_some(load.align)
            })?;
        let load = &mut self.accesses[index];
        (load.block, load.align) = (body.it.header, align);
        Some(())
    }

    fn alignment_if_always_accessed(
        &self,
        function: &Function,
        body: &Body,
        load: &LoopAccess,
    ) -> Option<Align> {
        load.track?;
        let twins =
            (self.accesses.iter()).filter(|it| it.track == load.track && it.size >= load.size);
        // The blocks whose end can be reached without passing one of them.
        let mut unguarded: SmallVec<[Block; 8]> = SmallVec::new();
        for &block in &body.blocks {
            let mut edges = function.predecessors(block).iter();
            let is_reached =
                block == body.it.header || edges.any(|edge| unguarded.contains(&edge.block));
            if is_reached && twins.clone().all(|twin| twin.block != block) {
                unguarded.push(block);
            }
        }
        let align = twins.map(|twin| twin.align).min();
        align.filter(|_| !unguarded.contains(&body.it.latch))
    }

    fn is_within_object(
        &self,
        evolution: &mut ScalarEvolution,
        body: &Body,
        load: &LoopAccess,
    ) -> Option<bool> {
        let (stream, offset) = load.track?;
        let Stream {
            base,
            start,
            stride,
        } = self.streams[stream];
        let origin = evolution.seen_from(body.it.preheader, base)?;
        let distance = evolution.subtract(start, origin);
        let first = evolution.as_signed(distance)?.checked_add(offset)?;
        let last = first.checked_add(stride.checked_mul(body.max_count.try_into().ok()?)?)?;
        let end = u64::try_from(first.max(last).checked_add(load.size)?).ok()?;
        let is_aligned = load.align.at_offset((first | stride) as u64) == load.align;
        let (module, function) = (evolution.module, &*evolution.function);
        Some(
            is_aligned
                && first.min(last) >= 0
                && is_dereferenceable(module, function, base, end, load.align),
        )
    }
}

/// The first address and the stride of an access of `size` bytes, given what is added to `checks`.
fn motion(
    evolution: &mut ScalarEvolution,
    body: &Body,
    checks: &mut Checks,
    mut address: Scev,
    size: i64,
) -> Option<(Scev, i64)> {
    if evolution.is_invariant(address, body.it.id) {
        return Some((address, 0));
    }
    if let Expr::Sum(constant, terms) = evolution.expr(address).clone() {
        let mut terms = terms.to_vec();
        for (term, _) in &mut terms {
            *term = assume_no_wrap(evolution, body, checks, *term).unwrap_or(*term);
        }
        address = evolution.sum(evolution.bits(address), constant, &terms);
    }
    let Recurrence { start, step, .. } = evolution.as_affine(address, body.it.id)?;
    let stride = evolution
        .as_signed(step)
        .or_else(|| assume_unit_stride(evolution, body, checks, step, size))?;
    Some((start, stride))
}

/// The extension of a narrow induction as a wide one, which it is if the narrow one does not wrap.
fn assume_no_wrap(
    evolution: &mut ScalarEvolution,
    body: &Body,
    checks: &mut Checks,
    term: Scev,
) -> Option<Scev> {
    let Expr::Extend { operand, signed } = *evolution.expr(term) else {
        return None;
    };
    let narrow = evolution.as_affine(operand, body.it.id)?;
    let (step, bits, wide) = (
        evolution.as_signed(narrow.step)?,
        evolution.bits(operand),
        evolution.bits(term),
    );
    let least = if signed { 1 << (bits - 1) } else { 0 };
    let above_least = evolution.sum(bits, least, &[(narrow.start, 1)]);
    let room = match step > 0 {
        true => evolution.sum(bits, u64::MAX, &[(above_least, u64::MAX)]),
        false => above_least,
    };
    let (room, pace) = (
        evolution.resize(room, wide, false),
        evolution.constant(wide, step.unsigned_abs()),
    );
    let sides = [body.count, evolution.divide(room, pace)];
    checks
        .assume(evolution, &body.it, IntPredicate::Ule, sides, "")
        .ok()?;
    let (start, step) = (
        evolution.resize(narrow.start, wide, signed),
        evolution.constant(wide, step as u64),
    );
    Some(evolution.recurrence(start, step, body.it.id))
}

/// A stride that is a variable number of elements is most often one, unless it is the length of a row.
fn assume_unit_stride(
    evolution: &mut ScalarEvolution,
    body: &Body,
    checks: &mut Checks,
    step: Scev,
    size: i64,
) -> Option<i64> {
    let elements = match evolution.expr(step) {
        Expr::Sum(0, terms) if terms.len() == 1 && terms[0].1 == size as u64 => terms[0].0,
        _ if size == 1 => step,
        _ => return None,
    };
    let trips = evolution.trip_count(body.it.id, evolution.bits(step));
    let source = |scev: Scev| match *evolution.expr(scev) {
        Expr::Extend { operand, .. } => operand,
        _ => scev,
    };
    let is_variable = matches!(evolution.expr(source(elements)), Expr::Unknown(_));
    (is_variable && trips.map(source) != Some(source(elements))).then_some(())?;
    let sides = [elements, evolution.constant(evolution.bits(step), 1)];
    checks
        .assume(evolution, &body.it, IntPredicate::Eq, sides, "")
        .ok()?;
    Some(size)
}
