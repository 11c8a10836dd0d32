//! Rules for loads, stores, copies and fills.

use rcc_analysis::{Base, Place};
use rcc_ir::*;

use super::Simplifier;
use crate::available::Search;
use crate::patterns::Patterns;
use crate::reinterpret::{Reinterpreter, fills_its_bytes, int_of_size};
use crate::sroa::expand;

/// Accesses are remembered by the aligned groups of this many bytes that they touch.
const GRANULE: i64 = 8;
/// Stands for every granule of a base.
const ANYWHERE: i64 = i64::MIN;

impl Simplifier<'_> {
    pub(super) fn load_rules(&mut self, inst: Value, access: Access) -> Option<Value> {
        access.is_plain().then_some(())?;
        let ty = self.f.ty(inst);
        let place = Place::of_access(self.module, self.f, inst)?;
        self.known.assume_dereferenced(self.f, inst);
        if !self.note_access(&place) {
            return self.expand_aggregate(inst, ty);
        }
        let mut search = Search::new(self.module, self.aliases, ty);
        let Some(sources) = search.before(self.f, inst, &place) else {
            return self.expand_aggregate(inst, ty);
        };
        for source in sources
            .iter()
            .filter(|source| matches!(self.f.op(source.inst), Op::Load(_)))
        {
            if self.f.attachments(source.inst) != self.f.attachments(inst)
                && self
                    .f
                    .attachment(source.inst, MetadataKind::NoUndef)
                    .is_none()
            {
                self.known.allow_for(source.inst, None);
            }
        }
        Some(search.value_before(self.f, inst, &sources, inst))
    }

    /// Splits a load or store of a small aggregate. The next run simplifies the parts.
    fn expand_aggregate(&mut self, inst: Value, ty: Type) -> Option<Value> {
        if expand::is_small_aggregate(self.module, ty) {
            expand::expand(self.module, self.f, inst);
        }
        None
    }

    /// Remembers an access, and says whether there was one near it before.
    fn note_access(&mut self, place: &Place) -> bool {
        let key = |granule: i64| (place.base, place.terms[0].0, granule);
        let first = place.offset.div_euclid(GRANULE);
        let size = place.size.filter(|&size| size <= 4 * GRANULE as u64);
        let Some(size) = size else {
            return !self.accessed.insert(key(ANYWHERE));
        };
        let is_new = self.accessed.insert(key(first));
        for granule in first + 1
            ..=place
                .offset
                .saturating_add(size as i64 - 1)
                .div_euclid(GRANULE)
        {
            self.accessed.insert(key(granule));
        }
        !is_new || self.accessed.contains(&key(ANYWHERE))
    }

    /// Makes `value`, if it is a load with one use, load a `ty` of the same size instead.
    pub(super) fn load_as(&mut self, value: Value, ty: Type) -> Option<Value> {
        let f = &*self.f;
        let is_plain = matches!(f.op(value), Op::Load(access) if access.is_plain());
        (is_plain
            && f.has_one_use(value)
            && fills_its_bytes(self.module, ty)
            && fills_its_bytes(self.module, f.ty(value)))
        .then_some(())?;
        let (op, address, tag) = (
            f.op(value),
            f.operand(value, 0),
            f.attachment(value, MetadataKind::Tbaa),
        );
        let load = Builder::before(self.f, value).inst(op, ty, &[address]);
        self.f.set_attachments(
            load,
            tag.map(|tag| (MetadataKind::Tbaa, tag))
                .into_iter()
                .collect(),
        );
        Some(load)
    }

    pub(super) fn store_rules(&mut self, inst: Value, access: Access) -> Option<Value> {
        access.is_plain().then_some(())?;
        let (f, value) = (&*self.f, self.f.operand(inst, 1));
        let source = f
            .cast_of(value, CastOp::Bitcast)
            .or_else(|| f.cast_of(value, CastOp::PtrToInt));
        let size = |value: Value| self.module.types.store_size(f.ty(value));
        let is_whole = |value: Value| fills_its_bytes(self.module, f.ty(value));
        if let Some(source) = source
            .filter(|&source| size(source) == size(value) && is_whole(source) && is_whole(value))
        {
            self.set_operand(inst, 1, source);
        }
        let place = Place::of_access(self.module, self.f, inst)?;
        self.known.assume_dereferenced(self.f, inst);
        let is_needless = matches!(self.f.op(value), Op::Undef | Op::Poison)
            || self.note_access(&place) && self.holds_already(inst, &place);
        if is_needless {
            return self.erase(inst);
        }
        self.expand_aggregate(inst, self.f.ty(value))
    }

    /// Whether the place that `store` writes has just had the same value loaded from or stored to it.
    fn holds_already(&self, store: Value, place: &Place) -> bool {
        let (f, value) = (&*self.f, self.f.operand(store, 1));
        let is_loaded =
            matches!(f.op(value), Op::Load(_)) && f.operand(value, 0) == f.operand(store, 0);
        if !is_loaded && !f.op(value).is_constant() {
            return false;
        }
        // A store may change the type of memory, so the accesses of every type count.
        let untyped = Place {
            tag: MetadataId::NONE,
            ..*place
        };
        let sources =
            Search::new(self.module, self.aliases, f.ty(value)).before(f, store, &untyped);
        let says_so = |inst: Value| match f.op(inst) {
            Op::Load(_) | Op::Store(_)
                if f.attachment(inst, MetadataKind::Tbaa).unwrap_or_default() != place.tag =>
            {
                false
            }
            Op::Store(_) => {
                inst != store && f.leading_operands::<2>(inst) == f.leading_operands(store)
            }
            Op::Intrinsic(Intrinsic::Memset, _) => {
                f.is_zero(value) && f.is_zero(f.operand(inst, 1))
            }
            _ => inst == value,
        };
        sources.is_some_and(|sources| sources.iter().all(|source| says_so(source.inst)))
    }

    pub(super) fn lifetime_rules(&mut self, inst: Value) -> Option<Value> {
        self.accessed
            .insert((Base::Value(self.f.operand(inst, 0)), Value::NONE, ANYWHERE));
        None
    }

    pub(super) fn bulk_rules(&mut self, inst: Value, intrinsic: Intrinsic) -> Option<Value> {
        let (f, [to, source, length]) = (&*self.f, self.f.leading_operands(inst));
        let Op::Intrinsic(_, aligns) = Some(f.op(inst)).filter(|_| !f.is_volatile(inst))? else {
            return None;
        };
        if f.is_zero(length) || to == source || matches!(f.op(source), Op::Undef | Op::Poison) {
            return self.erase(inst);
        }
        if let Some(size @ (1 | 2 | 4 | 8)) = f.as_unsigned(length) {
            let value = match intrinsic {
                Intrinsic::Memset => Reinterpreter::before(self.module, self.f, inst)
                    .repeat_byte(source, int_of_size(size)),
                _ => self.emit(
                    Op::Load(Access::plain(aligns[1])),
                    int_of_size(size),
                    &[source],
                    Flags::empty(),
                ),
            };
            self.emit(
                Op::Store(Access::plain(aligns[0])),
                Type::VOID,
                &[to, value],
                Flags::empty(),
            );
            return self.erase(inst);
        }
        let written = Place::of_bulk(f, inst, 0);
        if intrinsic == Intrinsic::Memmove {
            let read = Place::of_bulk(f, inst, 1);
            if self.aliases.is_constant(&read) || !self.aliases.may_alias(f, &written, &read) {
                self.f
                    .set_op(inst, Op::Intrinsic(Intrinsic::Memcpy, aligns));
            }
        }
        self.note_access(&written);
        None
    }
}
