//! Turns the indexes of a `getelementptr` into byte offsets and scales.

use rcc_ir::*;

/// Walks down the source type, one index at a time.
pub(super) struct IndexWalk<'a> {
    types: &'a Types,
    current: Type,
    is_first: bool,
    index_bits: u32,
    /// The sum of the constant terms since the last [`Self::take_offset`].
    offset: i64,
}

impl<'a> IndexWalk<'a> {
    pub fn new(types: &'a Types, source: Type, base: Type) -> Result<Self> {
        if !base.has_pointers() {
            return Err(Error::new("the base of a getelementptr must be a pointer"));
        }
        if !types.is_sized(source) {
            return Err(Error::new("getelementptr needs a type with a size"));
        }
        Ok(IndexWalk {
            types,
            current: source,
            is_first: true,
            index_bits: types.layout().index_type(base).scalar_bits(),
            offset: 0,
        })
    }

    /// Takes an index, which is `known` if it is one number in every lane. Returns the scale by
    /// which the caller must add it, or 0 if there is nothing left to add.
    pub fn step(&mut self, known: Option<i64>) -> Result<u64> {
        if !std::mem::take(&mut self.is_first) {
            self.current = match self.types.composite(self.current) {
                Some(Composite::Array { element, .. }) => *element,
                Some(Composite::Struct { .. }) => return self.enter_field(known).map(|()| 0),
                _ if self.current.is_vector() => self.current.scalar(),
                _ => {
                    return Err(Error::new(
                        "getelementptr has too many indexes for its type",
                    ));
                }
            };
        }
        let size = self.types.size(self.current);
        let Some(index) = known else { return Ok(size) };
        self.offset = self.offset.wrapping_add(index.wrapping_mul(size as i64));
        Ok(0)
    }

    fn enter_field(&mut self, index: Option<i64>) -> Result<()> {
        let field = index.and_then(|index| self.types.member(self.current, index as u64));
        let Some((ty, offset)) = field else {
            return Err(Error::new(format!(
                "an index into {} must be the constant number of one of its fields",
                self.types.display(self.current)
            )));
        };
        self.current = ty;
        self.offset = self.offset.wrapping_add(offset as i64);
        Ok(())
    }

    pub fn take_offset(&mut self) -> i64 {
        sign_extend(std::mem::take(&mut self.offset) as u64, self.index_bits)
    }
}

/// The type of a `getelementptr` so far, after one more index.
pub(super) fn with_index(result: Type, index: Type) -> Result<Type> {
    if !index.has_ints() || !result.has_pointers() {
        return Err(Error::new("getelementptr needs a pointer and integers"));
    }
    if result.is_vector() && index.is_vector() && result.lanes() != index.lanes() {
        return Err(Error::new(
            "the vectors of a getelementptr differ in length",
        ));
    }
    Ok(index.with_scalar(result))
}

/// The index as a signed number, if it is the same one in every lane.
pub fn known_index(index: &Constant) -> Option<i64> {
    match &index.kind {
        ConstantKind::Zero => Some(0),
        ConstantKind::Bits(bits) => bits.resize_signed(64).to_i64(),
        ConstantKind::Aggregate(lanes) if lanes.iter().all(|lane| *lane == lanes[0]) => {
            known_index(&lanes[0])
        }
        _ => None,
    }
}

/// The constant `getelementptr` of `base` and `indexes`.
pub fn constant_address(
    types: &Types,
    source: Type,
    base: &Constant,
    indexes: &[Constant],
) -> Result<Constant> {
    let mut index_types = indexes.iter().map(|index| index.ty);
    let ty = index_types.try_fold(base.ty, with_index)?;
    if ty.is_vector() {
        let lanes = (0..ty.lanes()).map(|lane| {
            let pick = |constant| lane_of(types, constant, lane);
            let indexes: Vec<Constant> = indexes.iter().map(pick).collect::<Result<_>>()?;
            constant_address(types, source, &pick(base)?, &indexes)
        });
        return Ok(Constant::aggregate(ty, lanes.collect::<Result<_>>()?));
    }
    let mut walk = IndexWalk::new(types, source, ty)?;
    let mut address = base.clone();
    let mut has_steps = false;
    for index in indexes {
        let scale = walk.step(known_index(index))?;
        if scale != 0 {
            let scale = i32::try_from(scale)
                .map_err(|_| Error::unsupported("a symbolic index into so large a type"))?;
            let operands = vec![address, resize(index, types.layout().index_type(ty))];
            address = Constant::expression(ty, Op::Address { scale, offset: 0 }, operands);
            has_steps = true;
        }
    }
    // Each step is a level that the input's own nesting does not show.
    if has_steps && depth(&address) > Types::MAX_DEPTH {
        return Err(super::constants::too_deep());
    }
    Ok(match (walk.take_offset(), &address.kind) {
        (0, _) => address,
        (more, &ConstantKind::Global { id, offset }) => {
            Constant::global(ty, id, offset.wrapping_add(more))
        }
        (offset, _) => Constant::expression(ty, Op::Address { scale: 0, offset }, vec![address]),
    })
}

fn depth(constant: &Constant) -> u32 {
    let parts: &[Constant] = match &constant.kind {
        ConstantKind::Aggregate(members) => members,
        ConstantKind::Expression(expression) => &expression.operands,
        _ => return 0,
    };
    1 + parts.iter().map(depth).max().unwrap_or(0)
}

fn lane_of(types: &Types, constant: &Constant, lane: u32) -> Result<Constant> {
    if !constant.ty.is_vector() {
        return Ok(constant.clone());
    }
    let member = constant.member(types, lane.into());
    member.ok_or_else(|| Error::unsupported("a vector expression in a constant getelementptr"))
}

fn resize(index: &Constant, ty: Type) -> Constant {
    let cast = match index.ty.scalar_bits().cmp(&ty.scalar_bits()) {
        std::cmp::Ordering::Equal => return index.clone(),
        std::cmp::Ordering::Less => CastOp::SExt,
        std::cmp::Ordering::Greater => CastOp::Trunc,
    };
    Constant::expression(ty, Op::Cast(cast), vec![index.clone()])
}
