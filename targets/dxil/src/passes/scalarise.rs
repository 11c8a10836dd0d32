//! `scalarizer`: replaces vectors and aggregates in registers by their scalars.

use rcc_analysis::underlying_object;
use rcc_ir::*;

use crate::bits;
use crate::emit::{Emitter, Values};
use crate::intrinsics::{self, Meaning};
use crate::resource::is_padding;
use crate::split::{self, Splitting};

const MAX_PARTS: u64 = 16_384;

pub fn run(module: &Module, function: &mut Function) -> Result<()> {
    split::run(
        module,
        function,
        &Scalariser {
            keeps_buffer_accesses: false,
        },
    )
}

/// Leaves whole the vectors that are loaded or stored anywhere but in a variable.
pub fn run_but_for_buffers(module: &Module, function: &mut Function) -> Result<()> {
    split::run(
        module,
        function,
        &Scalariser {
            keeps_buffer_accesses: true,
        },
    )
}

struct Scalariser {
    keeps_buffer_accesses: bool,
}

/// The members of an aggregate or vector; `None` for a scalar.
fn members(types: &Types, ty: Type) -> Result<Option<Vec<(Type, u64)>>> {
    if types.part_count(ty) > MAX_PARTS && types.member_count(ty).is_some() {
        return Err(Error::new(format!(
            "a value of the type {} has more than the limit of {MAX_PARTS} members",
            types.display(ty)
        )));
    }
    let stride = types.store_size(ty.scalar());
    let lanes = (0..u64::from(ty.lanes())).map(|lane| (ty.scalar(), lane * stride));
    Ok(match types.member_count(ty) {
        Some(_) => Some(types.members(ty).collect()),
        None if is_padding(types, ty) => Some(Vec::new()),
        None => ty.is_vector().then(|| lanes.collect()),
    })
}

fn scalar_count(types: &Types, ty: Type) -> usize {
    match types.composite(ty) {
        Some(Composite::Array { element, length }) => {
            scalar_count(types, *element) * *length as usize
        }
        Some(Composite::Struct { fields, .. }) => {
            fields.iter().map(|&x| scalar_count(types, x)).sum()
        }
        _ if is_padding(types, ty) => 0,
        _ => ty.lanes() as usize,
    }
}

/// Where a member's scalars lie among those of an aggregate.
fn member_range(types: &Types, ty: Type, index: u32) -> std::ops::Range<usize> {
    let count = |(member, _)| scalar_count(types, member);
    let own = types.member(ty, index.into()).map_or(0, count);
    let start = match types.composite(ty) {
        Some(Composite::Array { .. }) => own * index as usize,
        _ => types.members(ty).take(index as usize).map(count).sum(),
    };
    start..start + own
}

/// Whether it is a vector whose lanes share bytes in memory.
fn is_packed(ty: Type) -> bool {
    ty.is_vector() && !ty.scalar_bits().is_multiple_of(8)
}

fn lane_types(ty: Type) -> impl Iterator<Item = Type> {
    std::iter::repeat_n(ty.scalar(), ty.lanes() as usize)
}

impl Splitting for Scalariser {
    fn splits(&self, types: &Types, ty: Type) -> bool {
        ty.is_vector() || types.member_count(ty).is_some() || is_padding(types, ty)
    }

    fn split(&self, e: &Emitter, whole: Value) -> Result<Values> {
        let Some(members) = members(&e.module.types, e.ty(whole))? else {
            return Ok([whole][..].into());
        };
        let mut parts = Values::new();
        for index in 0..members.len() {
            parts.extend(self.split(e, e.member(whole, index as u32))?);
        }
        Ok(parts)
    }

    fn join(&self, e: &Emitter, ty: Type, mut parts: &[Value]) -> Result<Value> {
        let Some(members) = members(&e.module.types, ty)? else {
            return Ok(parts[0]);
        };
        let mut values = Values::new();
        for (member, _) in members {
            let (own, rest) = parts.split_at(scalar_count(&e.module.types, member));
            values.push(self.join(e, member, own)?);
            parts = rest;
        }
        Ok(e.assemble(ty, &values))
    }

    fn rewrite(&self, e: &Emitter, inst: Value, operands: &[Values]) -> Result<Option<Values>> {
        let (op, ty, wholes, types) = (e.op(inst), e.ty(inst), e.operands(inst), &e.module.types);
        Ok(Some(match (op, operands) {
            (Op::Load(access), [address]) if self.splits_access(e, ty, address[0], access) => {
                load(e, ty, address[0], access)?
            }
            (Op::Store(access), [address, parts])
                if self.splits_access(e, e.ty(wholes[1]), address[0], access) =>
            {
                store(e, e.ty(wholes[1]), address[0], parts, access)?;
                Values::new()
            }
            (Op::ExtractValue(index), [parts]) => {
                parts[member_range(types, e.ty(wholes[0]), index)].into()
            }
            (Op::InsertValue(index), [parts, member]) => {
                let mut parts = parts.clone();
                parts[member_range(types, ty, index)].copy_from_slice(member);
                parts
            }
            (Op::ExtractElement, [lanes, index]) => {
                [e.choose(e.resize(index[0], Type::I32), lanes)][..].into()
            }
            (Op::InsertElement, [lanes, lane, index]) => {
                let mut lanes = lanes.clone();
                e.assign(
                    e.resize(index[0], Type::I32),
                    &mut lanes,
                    e.defined(lane[0]),
                );
                lanes
            }
            (Op::Shuffle(mask), [left, right]) => {
                let (mask, lanes) = (
                    e.function().mask(mask).to_vec(),
                    [&left[..], right].concat(),
                );
                let pick = |&lane: &i32| lanes.get(lane as usize).copied();
                mask.iter()
                    .map(|lane| pick(lane).unwrap_or(e.zero(ty.scalar())))
                    .collect()
            }
            (Op::Cast(CastOp::Bitcast), [parts]) if !ty.has_pointers() => {
                bits::repack(e, parts, lane_types(ty))?
            }
            (Op::Binary(_) | Op::FNeg | Op::Cast(_) | Op::ICmp(_) | Op::FCmp(_), _)
            | (Op::Select | Op::Address { .. }, _) => {
                let each = |lane| keeping_flags(e, inst, ty.scalar(), &lane_of(operands, lane));
                (0..ty.lanes()).map(each).collect()
            }
            (Op::Intrinsic(intrinsic, _), _) => return call(e, inst, intrinsic, operands),
            _ => return Ok(None),
        }))
    }
}

impl Scalariser {
    fn splits_access(&self, e: &Emitter, ty: Type, address: Value, access: Access) -> bool {
        let object = underlying_object(&e.function(), address);
        let is_variable = matches!(e.op(object), Op::Alloca { .. } | Op::Global { .. });
        let is_numeric = ty.has_ints() || ty.has_floats();
        !access.is_atomic() && (is_variable || !is_numeric || !self.keeps_buffer_accesses)
    }
}

/// Scalar operands go to every lane.
fn lane_of(operands: &[Values], lane: u32) -> Values {
    let pick = |parts: &Values| *parts.get(lane as usize).unwrap_or(&parts[0]);
    operands.iter().map(pick).collect()
}

/// `inst` on other operands.
fn keeping_flags(e: &Emitter, inst: Value, ty: Type, operands: &[Value]) -> Value {
    let (op, flags) = (e.op(inst), e.function().flags(inst));
    (e.fold(op, ty, operands)).unwrap_or_else(|| e.build(|b| b.flagged(op, ty, operands, flags)))
}

fn load(e: &Emitter, ty: Type, address: Value, access: Access) -> Result<Values> {
    if is_packed(ty) {
        let packed = e.load(packed_type(ty)?, address, access);
        return bits::repack(e, &[packed], lane_types(ty));
    }
    let Some(members) = members(&e.module.types, ty)? else {
        return Ok([e.load(ty, address, access)][..].into());
    };
    let mut parts = Values::new();
    for (member, offset) in members {
        let address = e.offset(address, offset as i64);
        parts.extend(load(e, member, address, access.at_offset(offset))?);
    }
    Ok(parts)
}

fn store(e: &Emitter, ty: Type, address: Value, mut parts: &[Value], access: Access) -> Result<()> {
    if is_packed(ty) {
        e.store(
            address,
            bits::extract(e, parts, 0, packed_type(ty)?)?,
            access,
        );
        return Ok(());
    }
    let Some(members) = members(&e.module.types, ty)? else {
        e.store(address, parts[0], access);
        return Ok(());
    };
    for (member, offset) in members {
        let (own, rest) = parts.split_at(scalar_count(&e.module.types, member));
        store(
            e,
            member,
            e.offset(address, offset as i64),
            own,
            access.at_offset(offset),
        )?;
        parts = rest;
    }
    Ok(())
}

fn packed_type(vector: Type) -> Result<Type> {
    let fits = vector.bits() <= Type::MAX_INT_BITS;
    let too_wide = || Error::unsupported(format_args!("the type {vector} in memory"));
    fits.then(|| Type::int(vector.bits())).ok_or_else(too_wide)
}

fn call(
    e: &Emitter,
    inst: Value,
    intrinsic: Intrinsic,
    operands: &[Values],
) -> Result<Option<Values>> {
    if let Some(combine) = intrinsic.reduction_step() {
        let lanes = operands.iter().flatten().copied();
        let result = lanes.reduce(|so_far, next| e.inst(combine, e.ty(next), &[so_far, next]));
        return Ok(Some(result.into_iter().collect()));
    }
    let (types, ty) = (&e.module.types, e.ty(inst));
    let row = intrinsics::row(e.module, &e.function(), inst);
    let is_lanewise = match row {
        Some(row) => matches!(row.2, Meaning::Lanes(..)),
        None => intrinsic.info().effects == Effects::Pure,
    };
    let results: Vec<Type> = match ty.is_composite() {
        true => types.members(ty).map(|member| member.0).collect(),
        false => vec![ty],
    };
    let shape = results.first().copied().unwrap_or_default();
    let takes_vectors = e.operands(inst).iter().any(|&x| e.ty(x).is_vector());
    if !(is_lanewise && takes_vectors && shape.is_vector()) {
        return Ok(None);
    }
    let scalars: Vec<Type> = results.iter().map(|result| result.scalar()).collect();
    let lane_type = if ty.is_composite() {
        types.tuple(&scalars)?
    } else {
        ty.scalar()
    };
    let call = |lane| match row {
        Some(row) => e.dx(row.0, lane_type, &lane_of(operands, lane)),
        None => Ok(keeping_flags(e, inst, lane_type, &lane_of(operands, lane))),
    };
    let calls: Values = (0..shape.lanes()).map(call).collect::<Result<_>>()?;
    let members =
        (0..results.len() as u32).flat_map(|index| calls.iter().map(move |&x| e.member(x, index)));
    Ok(Some(members.collect()))
}
