//! Structured, byte-address and constant buffers.

use rcc_ir::*;

use super::elements::padded;
use super::{Site, read};
use crate::emit::{Emitter, Values};
use crate::operations::Operation;
use crate::resource::{Class, Kind, Resource};
use crate::shader::Model;

const ROW_BYTES: u32 = 16;

/// The two coordinates of what lies `further` bytes on from `site`.
pub fn coordinates(e: &Emitter, site: &Site, index: Value, further: i64) -> [Value; 2] {
    let offset = site.place.plus(further).index(e, 1);
    match site.resource.kind {
        Kind::Structured => [index, offset],
        _ => [offset, e.unused(Type::I32)],
    }
}

/// The mask of `count` components, and the alignment where the operation takes one.
fn extent(e: &Emitter, model: Model, ty: Type, count: i64) -> Values {
    let mask = e.int(Type::I8, (1 << count) - 1);
    let alignment = (model >= Model::RAW_BUFFER_OPERATIONS).then(|| e.word(ty.bits() / 8));
    [mask].into_iter().chain(alignment).collect()
}

fn load_components(
    e: &Emitter,
    model: Model,
    ty: Type,
    place: [Value; 3],
    count: i64,
) -> Result<Value> {
    if model < Model::RAW_BUFFER_OPERATIONS {
        return read(e, Operation::BufferLoad, ty, &place);
    }
    read(
        e,
        Operation::RawBufferLoad,
        ty,
        &[&place[..], &extent(e, model, ty, count)].concat(),
    )
}

/// The value of each site. They have one type, and differ only in their constant offsets.
pub fn load(e: &Emitter, model: Model, sites: &[Site]) -> Result<Vec<Value>> {
    let (first, size) = (&sites[0], i64::from(sites[0].ty.bits() / 8));
    let (handle, index) = first.operands(e)?;
    let mut order: Vec<usize> = (0..sites.len()).collect();
    order.sort_by_key(|&number| sites[number].place.constant);
    let (mut results, mut rest) = (vec![Value::NONE; sites.len()], &order[..]);
    while let [lowest, ..] = rest {
        let distance =
            |&number: &usize| sites[number].place.constant - sites[*lowest].place.constant;
        let is_near = |number: &&usize| distance(number) % size == 0 && distance(number) < 4 * size;
        let (near, far) = rest.split_at(rest.iter().take_while(is_near).count());
        let [x, y] = coordinates(e, first, index, -distance(&0));
        let count = distance(&near[near.len() - 1]) / size + 1;
        let loaded = load_components(e, model, first.ty, [handle, x, y], count)?;
        for number in near {
            results[*number] = e.member(loaded, (distance(number) / size) as u32);
        }
        rest = far;
    }
    Ok(results)
}

/// The sites differ only in their types and constant offsets, and do not overlap.
pub fn store(e: &Emitter, model: Model, sites: &[Site]) -> Result<()> {
    let (handle, index) = sites[0].operands(e)?;
    let mut sites: Vec<&Site> = sites.iter().collect();
    sites.sort_by_key(|site| site.place.constant);
    let runs = sites.chunk_by(|site, next| site.ty == next.ty && site.end() == next.place.constant);
    for run in runs.flat_map(|run| run.chunks(4)) {
        let (ty, [x, y]) = (run[0].ty, coordinates(e, run[0], index, 0));
        let values = run.iter().map(|site| e.defined(e.operands(site.inst)[1]));
        let values = padded(e, values.collect(), 4, ty);
        let operation = match model >= Model::RAW_BUFFER_OPERATIONS {
            true => Operation::RawBufferStore,
            false => Operation::BufferStore,
        };
        let arguments = [
            &[handle, x, y],
            &values[..],
            &extent(e, model, ty, run.len() as i64),
        ]
        .concat();
        e.operation(operation, ty, Type::VOID, &arguments)?;
    }
    Ok(())
}

/// Constant buffers are read by whole rows. Value numbering shares those afterwards.
pub fn load_constants(e: &Emitter, sites: &[Site]) -> Result<Vec<Value>> {
    let load = |site: &Site| {
        let (size, (handle, _)) = (site.ty.bits() / 8, site.operands(e)?);
        let count = ROW_BYTES / size;
        let row = e.module.types.tuple(&vec![site.ty; count as usize])?;
        let arguments = [handle, site.place.index(e, ROW_BYTES)];
        let row = e.operation(Operation::CBufferLoadLegacy, site.ty, row, &arguments)?;
        let remainder = site.place.remainder(&e.function(), Align::ONE, ROW_BYTES);
        if let Some(remainder) = remainder {
            return Ok(e.member(row, remainder / size));
        }
        let lanes: Values = (0..count).map(|lane| e.member(row, lane)).collect();
        Ok(e.choose(
            e.and(site.place.index(e, size), i64::from(count) - 1),
            &lanes,
        ))
    };
    sites.iter().map(load).collect()
}

/// Loads the start of an element, for the sake of its status.
pub fn probe(
    e: &Emitter,
    model: Model,
    resource: &Resource,
    handle: Value,
    index: Value,
) -> Result<Value> {
    let (offset, ty) = match resource.kind {
        Kind::Bytes => (e.unused(Type::I32), Type::I32),
        Kind::Structured if resource.stride.is_multiple_of(4) => (e.word(0), Type::I32),
        Kind::Structured => (e.word(0), Type::I16),
        _ => return Err(Error::new("only a load from a buffer has a status")),
    };
    load_components(e, model, ty, [handle, index, offset], 1)
}

pub fn update_counter(e: &Emitter, resource: &Resource, arguments: &[Value]) -> Result<Value> {
    if (resource.class, resource.kind) != (Class::Writable, Kind::Structured) {
        return Err(Error::new(
            "only a writable structured buffer has a counter",
        ));
    }
    if !matches!(e.as_signed(arguments[1]), Some(1 | -1)) {
        return Err(Error::new("a counter changes by the constant 1 or -1"));
    }
    let arguments = [e.untyped(arguments[0])?, arguments[1]];
    e.operation(
        Operation::BufferUpdateCounter,
        Type::VOID,
        Type::I32,
        &arguments,
    )
}
