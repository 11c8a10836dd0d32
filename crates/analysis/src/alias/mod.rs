//! Alias analysis: whether two accesses may touch the same bytes.
//!
//! It uses offsets from a common base, distinct objects, locals whose address never escapes,
//! `noalias`, TBAA and memory attributes. A value that both addresses depend on is taken to be the
//! same in both, so a caller that looks across a loop's back edge must rule out such values, or ask
//! with [`Place::size`] set to `None`.

mod escapes;
mod place;
mod tbaa;

use std::cell::{OnceCell, RefCell};

use rcc_ir::*;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

pub use escapes::captures;
pub use place::{Base, Place};

/// Answers for one function. They stay true while passes simplify, move and copy its code, but not
/// once a local's address is given a new way to escape.
pub struct Aliases<'m> {
    module: &'m Module,
    escapes: OnceCell<Vec<bool>>,
    tag_pairs: RefCell<FxHashMap<(MetadataId, MetadataId), bool>>,
    merged_objects: RefCell<FxHashMap<Value, Base>>,
}

/// What sort of pointer an object is known by.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Origin {
    /// A variable or function, as opposed to an alias.
    Global,
    /// Memory that at first only this function can reach: an `alloca`, a `noalias` result, or a
    /// `noalias` or `byval` argument.
    Local,
    Argument,
    /// A pointer from elsewhere, which can be to a local only if that has escaped.
    Foreign,
    Unknown,
}

impl<'m> Aliases<'m> {
    pub fn new(module: &'m Module) -> Self {
        Aliases {
            module,
            escapes: OnceCell::new(),
            tag_pairs: RefCell::default(),
            merged_objects: RefCell::default(),
        }
    }

    pub fn may_alias(&self, function: &Function, first: &Place, second: &Place) -> bool {
        if first.base == second.base {
            if let (Some(distance), Some(before), Some(after)) =
                (first.distance_to(second), first.size, second.size)
            {
                return if distance >= 0 {
                    (distance as u64) < before
                } else {
                    distance.unsigned_abs() < after
                };
            }
            if strides_miss(first, second) {
                return false;
            }
        } else if self.objects_differ(function, first, second) {
            return false;
        }
        self.tags_may_alias(first.tag, second.tag)
    }

    /// Whether `inst` may change `place`. The start and the end of a lifetime count as changes.
    #[inline]
    pub fn may_write(&self, function: &Function, inst: Value, place: &Place) -> bool {
        self.may_access(function, inst, place, MemoryEffects::WRITE) && !self.is_constant(place)
    }

    #[inline]
    pub fn may_read(&self, function: &Function, inst: Value, place: &Place) -> bool {
        self.may_access(function, inst, place, MemoryEffects::READ)
    }

    /// Whether `place` is in a local object that neither other threads nor callees can reach,
    /// except through the arguments of a call.
    pub fn is_private(&self, function: &Function, place: &Place) -> bool {
        let object = self.object(function, place);
        self.origin(function, object) == Origin::Local && !self.has_escaped(function, object)
    }

    /// Whether `place` is in a constant global.
    pub fn is_constant(&self, place: &Place) -> bool {
        matches!(place.base, Base::Global(id)
            if matches!(self.module.globals[id].kind, GlobalKind::Variable { constant: true, .. }))
    }

    /// The pointer that every address of `place` derives from, through phis and selects too.
    pub fn object(&self, function: &Function, place: &Place) -> Base {
        match place.base {
            Base::Value(value)
                if matches!(
                    function.op(value),
                    Op::Phi | Op::Select | Op::Address { .. }
                ) =>
            {
                let mut known = self.merged_objects.borrow_mut();
                let object = *known
                    .entry(value)
                    .or_insert_with(|| only_object(function, value).unwrap_or(place.base));
                // The object may have been replaced since it was found.
                match object {
                    Base::Value(found) if function.resolve(found) != found => place.base,
                    _ => object,
                }
            }
            base => base,
        }
    }

    /// `kind` is `READ` or `WRITE`.
    fn may_access(
        &self,
        function: &Function,
        inst: Value,
        place: &Place,
        kind: MemoryEffects,
    ) -> bool {
        use Intrinsic::*;
        let overlaps = |other: Place| self.may_alias(function, &other, place);
        let writes = kind == MemoryEffects::WRITE;
        match function.op(inst) {
            op @ (Op::Load(access)
            | Op::Store(access)
            | Op::AtomicRmw(_, access)
            | Op::CmpXchg { access, .. }) => {
                let is_of_kind =
                    !matches!((op, writes), (Op::Load(_), true) | (Op::Store(_), false));
                let synchronises =
                    access.ordering > AtomicOrdering::Monotonic || matches!(op, Op::CmpXchg { .. });
                (is_of_kind || access.ordering > AtomicOrdering::Unordered)
                    && Place::of_access(self.module, function, inst).is_some_and(overlaps)
                    || synchronises && !self.is_private(function, place)
            }
            Op::Intrinsic(Memcpy | MemcpyInline | Memmove, _) => {
                overlaps(Place::of_bulk(function, inst, usize::from(!writes)))
            }
            Op::Intrinsic(Memset | MemsetInline, _) => {
                writes && overlaps(Place::of_bulk(function, inst, 0))
            }
            Op::Intrinsic(LifetimeStart | LifetimeEnd, _) => {
                writes && overlaps(Place::new(function, function.operand(inst, 0), None))
            }
            // It frees the allocas of variable size.
            Op::Intrinsic(StackRestore, _) => true,
            _ => {
                let effects = function.memory_effects(self.module, inst) & kind;
                // What runs between the two returns of a `setjmp` is this function's own code.
                effects.intersects(MemoryEffects::OTHER)
                    && (!self.is_private(function, place)
                        || function.returns_twice(self.module, inst))
                    || effects.intersects(MemoryEffects::ARGUMENTS)
                        && self.arguments_reach(function, inst, place, writes)
            }
        }
    }

    fn arguments_reach(
        &self,
        function: &Function,
        inst: Value,
        place: &Place,
        writes: bool,
    ) -> bool {
        let forbidding = ParamFlags::READNONE
            | if writes {
                ParamFlags::READONLY | ParamFlags::BYVAL
            } else {
                ParamFlags::WRITEONLY
            };
        let skipped = usize::from(function.op(inst).signature().is_some());
        function
            .operands(inst)
            .skip(skipped)
            .enumerate()
            .any(|(index, argument)| {
                let flags = || function.argument_flags(self.module, inst, index);
                function.ty(argument).has_pointers()
                    && (!flags().intersects(forbidding)
                        || !writes && flags().contains(ParamFlags::BYVAL))
                    && self.may_alias(function, &Place::new(function, argument, None), place)
            })
    }

    fn objects_differ(&self, function: &Function, first: &Place, second: &Place) -> bool {
        let (one, other) = (self.object(function, first), self.object(function, second));
        if one == other {
            return false;
        }
        let origins = (self.origin(function, one), self.origin(function, other));
        let excludes =
            |(own, other): (Origin, Origin), object: Base, size: Option<u64>| match (own, other) {
                (Origin::Global | Origin::Local, Origin::Global | Origin::Local)
                | (Origin::Local, Origin::Argument) => true,
                (Origin::Local, Origin::Foreign) if !self.has_escaped(function, object) => true,
                (Origin::Global | Origin::Local, _) => self
                    .size_of(function, object)
                    .is_some_and(|whole| size > Some(whole)),
                _ => false,
            };
        excludes(origins, one, second.size) || excludes((origins.1, origins.0), other, first.size)
    }

    fn origin(&self, function: &Function, object: Base) -> Origin {
        let value = match object {
            Base::Value(value) => value,
            Base::Global(id) => {
                return match self.module.globals[id].kind {
                    GlobalKind::Variable { .. } | GlobalKind::Function { .. } => Origin::Global,
                    _ => Origin::Foreign,
                };
            }
        };
        let is_own = |param: &Param| {
            param
                .flags
                .intersects(ParamFlags::NOALIAS | ParamFlags::BYVAL)
        };
        match function.op(value) {
            Op::Alloca { .. } => Origin::Local,
            Op::Argument(index) => {
                match is_own(&function.own_signature(self.module).params[index as usize]) {
                    true => Origin::Local,
                    false => Origin::Argument,
                }
            }
            Op::Call(id, _) | Op::Invoke(id) => {
                let declared = function.callee_signature(self.module, value);
                match is_own(&function.signature(id).result)
                    || declared.is_some_and(|x| is_own(&x.result))
                {
                    true => Origin::Local,
                    false => Origin::Foreign,
                }
            }
            Op::Load(_) | Op::Cast(CastOp::IntToPtr) | Op::ExtractValue(_) | Op::VaArg => {
                Origin::Foreign
            }
            _ => Origin::Unknown,
        }
    }

    fn size_of(&self, function: &Function, object: Base) -> Option<u64> {
        match object {
            Base::Global(id) => fold::global_size(self.module, id),
            Base::Value(value) => function.alloca_size(&self.module.types, value),
        }
    }

    fn has_escaped(&self, function: &Function, object: Base) -> bool {
        let escapes = self
            .escapes
            .get_or_init(|| escapes::find(self.module, function));
        !matches!(object, Base::Value(value) if escapes.get(value.index()) == Some(&false))
    }

    fn tags_may_alias(&self, first: MetadataId, second: MetadataId) -> bool {
        if first == second || first == MetadataId::NONE || second == MetadataId::NONE {
            return true;
        }
        let mut known = self.tag_pairs.borrow_mut();
        *known
            .entry((first, second))
            .or_insert_with(|| tbaa::may_alias(self.module, first, second))
    }
}

/// Whether two places on one base are different fields of the elements of an array. Only powers of
/// two divide an address that wraps.
fn strides_miss(first: &Place, second: &Place) -> bool {
    let scales = first
        .terms
        .iter()
        .chain(&second.terms)
        .fold(1 << 15, |all, term| all | term.1);
    let stride = 1u64 << scales.trailing_zeros();
    let distance = second.offset.wrapping_sub(first.offset) as u64 % stride;
    first.size.is_some_and(|size| size <= distance)
        && second.size.is_some_and(|size| size <= stride - distance)
}

/// The one object that all the choices of a phi or select lead to.
fn only_object(function: &Function, pointer: Value) -> Option<Base> {
    const MAX_VALUES: usize = 24;
    let mut seen: SmallVec<[Value; MAX_VALUES]> = smallvec::smallvec![pointer];
    let (mut next, mut only) = (0, None);
    while let Some(&value) = seen.get(next) {
        next += 1;
        let object = match function.op(value) {
            Op::Address { .. } | Op::Phi | Op::Select => {
                for source in function
                    .operands(value)
                    .filter(|&x| function.ty(x).is_pointer())
                {
                    if !seen.contains(&source) {
                        (seen.len() < MAX_VALUES).then(|| seen.push(source))?;
                    }
                }
                continue;
            }
            Op::Global { id, .. } => Base::Global(id),
            _ => Base::Value(value),
        };
        (*only.get_or_insert(object) == object).then_some(())?;
    }
    only
}
