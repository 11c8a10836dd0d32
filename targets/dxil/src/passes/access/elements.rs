//! The elements of typed buffers and textures, which are read and written whole.

use rcc_ir::*;

use super::Site;
use crate::emit::{Emitter, Values};
use crate::operations::Operation;
use crate::resource::{Class, Kind, Resource};

/// With unused arguments at the end, up to `length`.
pub fn padded(e: &Emitter, mut values: Values, length: usize, ty: Type) -> Values {
    values.resize(length, e.unused(ty));
    values
}

/// The components and status of an element, in the first level or sample of a texture.
pub fn read(e: &Emitter, resource: &Resource, handle: Value, index: Value) -> Result<Value> {
    let (ty, unused) = (resource.components().0, e.unused(Type::I32));
    if resource.kind == Kind::Typed {
        return super::read(e, Operation::BufferLoad, ty, &[handle, index, unused]);
    }
    let level = if resource.class == Class::Writable {
        unused
    } else {
        e.word(0)
    };
    let arguments = [
        &[handle, level],
        &padded(e, e.lanes(index), 6, Type::I32)[..],
    ]
    .concat();
    super::read(e, Operation::TextureLoad, ty, &arguments)
}

fn components(e: &Emitter, site: &Site) -> Result<Values> {
    let (handle, index) = site.operands(e)?;
    let element = read(e, &site.resource, handle, index)?;
    Ok((0..site.resource.components().1)
        .map(|index| e.member(element, index))
        .collect())
}

fn component_index(e: &Emitter, site: &Site) -> Value {
    site.place.index(e, site.ty.bits() / 8)
}

pub fn load(e: &Emitter, sites: &[Site]) -> Result<Vec<Value>> {
    let components = components(e, &sites[0])?;
    Ok(sites
        .iter()
        .map(|site| e.choose(component_index(e, site), &components))
        .collect())
}

/// The components that the sites leave alone are loaded first. That load is dead if there are none.
pub fn store(e: &Emitter, sites: &[Site]) -> Result<()> {
    let first = &sites[0];
    let mut components = components(e, first)?;
    for site in sites {
        let value = e.defined(e.operands(site.inst)[1]);
        e.assign(component_index(e, site), &mut components, value);
    }
    // The validator wants all four, whatever the format.
    components.resize(4, components[0]);
    let (handle, index) = first.operands(e)?;
    let (operation, count) = match first.resource.kind {
        Kind::Typed => (Operation::BufferStore, 2),
        _ => (Operation::TextureStore, 3),
    };
    let coordinates = padded(e, e.lanes(index), count, Type::I32);
    let arguments = [
        &[handle],
        &coordinates[..],
        &components,
        &[e.int(Type::I8, 15)],
    ]
    .concat();
    e.operation(operation, first.ty, Type::VOID, &arguments)
        .map(drop)
}
