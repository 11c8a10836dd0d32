//! A piece of memory, with its address taken apart.

use rcc_ir::*;

/// How many instructions of address arithmetic are followed.
const MAX_STEPS: usize = 10;

/// What an address starts from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Base {
    Global(GlobalId),
    Value(Value),
}

/// The bytes at `base + Σ index * scale + offset`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Place {
    pub base: Base,
    /// Indexes and their scales. Unused ones come last, and are `(NONE, 0)`.
    pub terms: [(Value, i32); 2],
    pub offset: i64,
    /// `None` stands for any bytes of the object, even before the address.
    pub size: Option<u64>,
    /// The `!tbaa` tag of the access, or `NONE`.
    pub tag: MetadataId,
}

impl Place {
    #[inline]
    pub fn new(function: &Function, pointer: Value, size: Option<u64>) -> Self {
        let mut place = Place {
            base: Base::Value(pointer),
            terms: [(Value::NONE, 0); 2],
            offset: 0,
            size,
            tag: MetadataId::NONE,
        };
        place.start_from(function, pointer);
        place
    }

    /// What a load, store or atomic operation accesses.
    #[inline]
    pub fn of_access(module: &Module, function: &Function, inst: Value) -> Option<Self> {
        let moved = match function.op(inst) {
            Op::Load(_) => inst,
            Op::Store(_) | Op::AtomicRmw(..) | Op::CmpXchg { .. } => function.operand(inst, 1),
            _ => return None,
        };
        let size = module.types.store_size(function.ty(moved));
        let mut place = Place::new(function, function.operand(inst, 0), Some(size));
        place.tag = function
            .attachment(inst, MetadataKind::Tbaa)
            .unwrap_or_default();
        Some(place)
    }

    /// What a copy or fill writes (`operand` 0), or what a copy reads (`operand` 1).
    pub fn of_bulk(function: &Function, inst: Value, operand: usize) -> Self {
        let size = function.as_unsigned(function.operand(inst, 2));
        Place::new(function, function.operand(inst, operand), size)
    }

    /// Makes `pointer` the base, and takes it apart in turn.
    #[inline]
    pub fn start_from(&mut self, function: &Function, mut pointer: Value) {
        for _ in 0..MAX_STEPS {
            match function.op(pointer) {
                Op::Global { id, offset } => {
                    self.offset = self.offset.wrapping_add(offset);
                    self.base = Base::Global(id);
                    return;
                }
                Op::Address { scale, offset }
                    if scale == 0
                        || self.add_term(function, function.operand(pointer, 1), scale) =>
                {
                    self.offset = self.offset.wrapping_add(offset);
                    pointer = function.operand(pointer, 0);
                }
                _ => break,
            }
        }
        self.base = Base::Value(pointer);
    }

    /// Adds `index * scale`, unless there is no room for another term.
    pub fn add_term(&mut self, function: &Function, mut index: Value, scale: i32) -> bool {
        let Some(free) = self.terms.iter().position(|term| term.1 == 0) else {
            return false;
        };
        let mut constant = 0;
        if let Op::Binary(BinaryOp::Add) = function.op(index)
            && let Some(addend) = function.as_signed(function.operand(index, 1))
        {
            (index, constant) = (function.operand(index, 0), addend);
        }
        match function.as_signed(index) {
            Some(known) => constant = constant.wrapping_add(known),
            None => self.terms[free] = (index, scale),
        }
        self.offset = self
            .offset
            .wrapping_add(constant.wrapping_mul(scale.into()));
        true
    }

    /// How far `other` starts after `self`, if that is constant. Offsets that are too large to be
    /// exact with 32-bit pointers give no answer.
    #[inline]
    pub fn distance_to(&self, other: &Place) -> Option<i64> {
        let [first, second] = self.terms;
        let is_alike = self.base == other.base
            && (other.terms == self.terms || other.terms == [second, first]);
        let distance = is_alike.then(|| other.offset.wrapping_sub(self.offset))?;
        i32::try_from(distance).ok().map(i64::from)
    }

    /// Where `inner` starts within `self`, if it lies wholly within.
    #[inline]
    pub fn offset_of(&self, inner: &Place) -> Option<u64> {
        let start = u64::try_from(self.distance_to(inner)?).ok()?;
        (start.checked_add(inner.size?)? <= self.size?).then_some(start)
    }

    /// The instructions and arguments that the address depends on.
    pub fn values(&self) -> impl Iterator<Item = Value> + use<> {
        let base = match self.base {
            Base::Value(value) => value,
            Base::Global(_) => Value::NONE,
        };
        [base, self.terms[0].0, self.terms[1].0]
            .into_iter()
            .filter_map(Value::get)
    }
}
