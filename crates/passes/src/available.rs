//! Finds what a load would read, by searching backwards for the accesses that say so.
//!
//! The search follows every path until it meets a store, load, fill or copy of the same bytes, and
//! gives up at anything that may change them. Where the address depends on a phi, it goes on with
//! what the phi takes from each predecessor.

use rcc_analysis::{Aliases, Base, Place};
use rcc_ir::*;
use smallvec::SmallVec;

use crate::reinterpret::{Reinterpreter, fills_its_bytes};

/// How many instructions one search looks at, where a question of aliasing counts as several.
const BUDGET: u32 = 1200;
const ALIAS_QUERY_COST: u32 = 6;
const MAX_BLOCKS: usize = 64;

/// An instruction that tells the bytes wanted, which start `offset` bytes into what it accesses.
#[derive(Clone, Copy)]
pub struct Source {
    pub inst: Value,
    offset: u64,
}

/// At most one source for each block.
pub type Sources = SmallVec<[Source; 4]>;

/// The blocks that a search has come to, each with the number of the place that it looks for there.
#[derive(Default)]
struct Seen {
    blocks: SmallVec<[(Block, u32); MAX_BLOCKS]>,
    places: SmallVec<[Place; 2]>,
}

impl Seen {
    /// `None` if the block has been come to with another place.
    fn add(&mut self, block: Block, place: Place) -> Option<()> {
        if let Some(known) = self.blocks.iter().find(|entry| entry.0 == block) {
            return (self.places[known.1 as usize] == place).then_some(());
        }
        if self.places.last() != Some(&place) {
            self.places.push(place);
        }
        self.blocks.push((block, self.places.len() as u32 - 1));
        Some(())
    }
}

pub struct Search<'a> {
    module: &'a Module,
    aliases: &'a Aliases<'a>,
    ty: Type,
    budget: u32,
}

impl<'a> Search<'a> {
    /// A search for a value of type `ty`.
    pub fn new(module: &'a Module, aliases: &'a Aliases<'a>, ty: Type) -> Self {
        Search {
            module,
            aliases,
            ty,
            budget: BUDGET,
        }
    }

    /// The sources of `place` as it is just before `next`, if every path has one.
    pub fn before(&mut self, function: &Function, next: Value, place: &Place) -> Option<Sources> {
        let mut sources = Sources::new();
        let mut seen = Seen::default();
        let (mut block, mut last, mut place) =
            (function.block_of(next)?, function.previous(next), *place);
        for index in 0.. {
            match self.scan(function, last, &place)? {
                Some(source) => sources.push(source),
                None => self.add_predecessors(function, block, &place, &mut seen)?,
            }
            let Some(&(next, number)) = seen.blocks.get(index) else {
                break;
            };
            (block, place) = (next, seen.places[number as usize]);
            last = function.last(block);
        }
        Some(sources)
    }

    /// Whether the instructions before `next` in its block neither change nor tell `place`.
    pub fn is_untouched_before(&mut self, function: &Function, next: Value, place: &Place) -> bool {
        matches!(
            self.scan(function, function.previous(next), place),
            Some(None)
        )
    }

    fn add_predecessors(
        &mut self,
        function: &Function,
        block: Block,
        place: &Place,
        seen: &mut Seen,
    ) -> Option<()> {
        let edges = function.predecessors(block);
        (!edges.is_empty() && seen.blocks.len() + edges.len() <= MAX_BLOCKS).then_some(())?;
        for (index, edge) in edges.iter().enumerate() {
            let place = translate(function, place, block, index)?;
            seen.add(edge.block, place)?;
        }
        Some(())
    }

    /// Looks from `last` up to the start of its block. `None` if `place` may have been changed.
    fn scan(
        &mut self,
        function: &Function,
        last: Option<Value>,
        place: &Place,
    ) -> Option<Option<Source>> {
        for inst in std::iter::successors(last, |&inst| function.previous(inst)) {
            self.budget = self.budget.checked_sub(1)?;
            let op = function.op(inst);
            if op.is_plainly_inert() {
                continue;
            }
            if let Some(offset) = self.offset_in(function, inst, place) {
                return Some(Some(Source { inst, offset }));
            }
            if !matches!(op, Op::Load(access) if access.is_plain()) {
                self.budget = self.budget.checked_sub(ALIAS_QUERY_COST)?;
                (!self.aliases.may_write(function, inst, place)).then_some(())?;
            }
        }
        Some(None)
    }

    /// Where `place` lies in what `inst` accesses, if its value can be had from there.
    fn offset_in(&self, function: &Function, inst: Value, place: &Place) -> Option<u64> {
        use Intrinsic::*;
        let within = |ty: Type| {
            let mut accessed = Place::new(function, function.operand(inst, 0), None);
            (accessed.base == place.base).then_some(())?;
            accessed.size = Some(self.module.types.store_size(ty));
            let offset = accessed.offset_of(place)?;
            (ty == self.ty || self.ty.is_primitive() && fills_its_bytes(self.module, ty))
                .then_some(offset)
        };
        let is_object = |pointer: Value| (place.base == Base::Value(pointer)).then_some(0);
        match function.op(inst) {
            Op::Load(access) if access.is_plain() => within(function.ty(inst)),
            Op::Store(access) if access.is_plain() => {
                within(function.ty(function.operand(inst, 1)))
            }
            Op::Alloca { .. } => is_object(inst),
            Op::Intrinsic(LifetimeStart, _) => is_object(function.operand(inst, 0)),
            Op::Intrinsic(which @ (Memset | Memcpy), _)
                if self.ty.is_primitive() && !function.is_volatile(inst) =>
            {
                let offset = Place::of_bulk(function, inst, 0).offset_of(place)?;
                // Reading what a copy read lets the copy die, if nothing else can see its result.
                let pays = which == Memset
                    || self.copied_constant(function, inst, offset).is_some()
                    || self.aliases.is_private(function, place);
                (pays && place.size <= Some(64)).then_some(offset)
            }
            _ => None,
        }
    }

    fn copied_constant(&self, function: &Function, copy: Value, offset: u64) -> Option<Constant> {
        match function.op(function.operand(copy, 1)) {
            Op::Global { id, offset: start } => fold::load(
                self.module,
                id,
                start.checked_add_unsigned(offset)?,
                self.ty,
            ),
            _ => None,
        }
    }

    /// The value that `sources`, found [before](Self::before) `next`, give there. It stands in for
    /// `load`.
    pub fn value_before(
        &self,
        function: &mut Function,
        next: Value,
        sources: &[Source],
        load: Value,
    ) -> Value {
        if let [only] = sources {
            return self.value_of(function, *only, load);
        }
        let mut ssa = SsaUpdater::new(self.ty);
        for &source in sources {
            let value = self.value_of(function, source, load);
            ssa.define(
                function.block_of(source.inst).expect("a source is placed"),
                value,
            );
        }
        ssa.value_at_start(
            function,
            function
                .block_of(next)
                .expect("the search began in a block"),
        )
    }

    fn value_of(
        &self,
        function: &mut Function,
        Source { inst, offset }: Source,
        load: Value,
    ) -> Value {
        let (ty, after) = (
            self.ty,
            function.next(inst).expect("a source is no terminator"),
        );
        let second = function.operands(inst).nth(1).unwrap_or_default();
        match function.op(inst) {
            Op::Load(_) => {
                keep_shared_promises(function, inst, load);
                Reinterpreter::before(self.module, function, after).extract(inst, offset, ty)
            }
            Op::Store(_) => {
                Reinterpreter::before(self.module, function, after).extract(second, offset, ty)
            }
            Op::Intrinsic(Intrinsic::Memset, _) => {
                Reinterpreter::before(self.module, function, after).repeat_byte(second, ty)
            }
            Op::Intrinsic(Intrinsic::Memcpy, [_, align]) => {
                match self.copied_constant(function, inst, offset) {
                    Some(constant) => function.constant(constant),
                    None => {
                        let mut builder = Builder::before(function, inst);
                        let address = builder.offset(second, offset as i64, Flags::INBOUNDS);
                        builder.load(ty, address, Access::plain(align.at_offset(offset)))
                    }
                }
            }
            _ => function.undef(ty),
        }
    }
}

/// Before `kept` stands in for `dropped`, it must lose the metadata that makes only it poison, and
/// a type that only it claims: it may have been moved to where that is not the memory's.
fn keep_shared_promises(function: &mut Function, kept: Value, dropped: Value) {
    use MetadataKind::*;
    let may_be_poison = function.attachment(kept, NoUndef).is_none();
    let stays = |&(kind, id): &(MetadataKind, MetadataId)| {
        let must_be_shared =
            kind == Tbaa || may_be_poison && matches!(kind, Range | NonNull | Align);
        !must_be_shared || function.attachment(dropped, kind) == Some(id)
    };
    let attachments = function.attachments(kept);
    if !attachments.iter().all(stays) {
        let shared = attachments.iter().copied().filter(stays).collect();
        function.set_attachments(kept, shared);
    }
}

/// `place`, as it is named at the end of predecessor number `index` of `block`.
#[inline]
pub fn translate(function: &Function, place: &Place, block: Block, index: usize) -> Option<Place> {
    let is_local = |value: Value| function.block_of(value) == Some(block);
    if !place.values().any(is_local) {
        return Some(*place);
    }
    let incoming = |value: Value| match is_local(value) {
        true => (function.op(value) == Op::Phi).then(|| function.operand(value, index)),
        false => Some(value),
    };
    let mut moved = Place {
        terms: [(Value::NONE, 0); 2],
        ..*place
    };
    for &(value, scale) in place.terms.iter().filter(|term| term.1 != 0) {
        moved.add_term(function, incoming(value)?, scale);
    }
    if let Base::Value(base) = place.base {
        moved.start_from(function, incoming(base)?);
    }
    Some(moved)
}
