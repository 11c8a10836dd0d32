//! `dxil-resource-access`: turns loads, stores and atomics through pointers into resources, and the
//! intrinsics that take handles, into DXIL's operations.
//!
//! Accesses are scalar by now. Each is first [fitted](fit) to what its resource can do, and then
//! neighbours in a block are gathered, since one operation moves up to four numbers.

mod buffers;
mod elements;
mod textures;

use indexmap::IndexMap;
use rcc_ir::*;
use rustc_hash::FxBuildHasher;

use super::legalise::fit::{self, Cells};
use super::tidy;
use crate::address::{Place, Root, Terms, access_of};
use crate::emit::{self, Emitter};
use crate::intrinsics::{self, Meaning};
use crate::operations::Operation;
use crate::resource::{Class, Kind, Resource};
use crate::shader::{Model, has_16_bits, is_legal};

/// The most stores that wait to be merged.
const MAX_STORES: usize = 64;

/// An access to a resource.
struct Site {
    inst: Value,
    ty: Type,
    access: Access,
    resource: Resource,
    /// Its root is a call of `getpointer`.
    place: Place,
    pointer: Value,
}

impl Site {
    fn new(module: &Module, function: &Function, inst: Value) -> Result<Option<Site>> {
        let Some((access, ty)) = access_of(function, inst) else {
            return Ok(None);
        };
        let place = Place::new(function, function.operand(inst, 0));
        let Root::Value(pointer) = place.root else {
            return Ok(None);
        };
        if intrinsics::meaning(module, function, pointer) != Some(Meaning::Pointer) {
            return Ok(None);
        }
        let [handle, index] = function.leading_operands(pointer);
        let resource = Resource::new(&module.types, function.ty(handle))?;
        let is_offset = matches!(resource.kind, Kind::Bytes | Kind::Constants);
        let fault = match function.op(inst) {
            _ if resource.class == Class::Sampler || resource.kind.is_cube() => {
                "a sampler or cube has no elements to point to"
            }
            _ if function.ty(index).lanes() != resource.kind.coordinates() => {
                "an element is named with the wrong number of coordinates"
            }
            _ if !(ty.is_int() || ty.is_float())
                || is_offset && function.as_signed(index) != Some(0) =>
            {
                "dxil-resource-access must come after dxil-intrinsic-expansion and scalarizer"
            }
            op if !matches!(op, Op::Load(_)) && resource.class != Class::Writable => {
                "a resource that is not writable is written to"
            }
            _ => {
                return Ok(Some(Site {
                    inst,
                    ty,
                    access,
                    resource,
                    place,
                    pointer,
                }));
            }
        };
        Err(Error::new(fault))
    }

    /// The untyped handle, and the index of the element.
    fn operands(&self, e: &Emitter) -> Result<(Value, Value)> {
        let operands = e.operands(self.pointer);
        Ok((e.untyped(operands[0])?, e.defined(operands[1])))
    }

    /// Accesses with the same key differ only in their constant offsets.
    fn key(&self) -> (Value, Terms) {
        (self.pointer, self.place.terms.clone())
    }

    fn end(&self) -> i64 {
        self.place.constant + i64::from(self.ty.bits() / 8)
    }

    /// Clang promises the alignment of a whole vector even where a structure packs it.
    fn promised(&self) -> Align {
        self.access.align.min(Align::of(4))
    }

    /// What the resource is accessed as: the type itself, if that can be done.
    fn cells(&self, function: &Function, model: Model, has_16_bits: bool) -> Cells {
        let (kind, size) = (self.resource.kind, self.ty.bits() / 8);
        let stride = if kind == Kind::Structured {
            self.resource.stride
        } else {
            16
        };
        let has_operation =
            size < 8 || kind == Kind::Constants || model >= Model::WIDE_BUFFER_OPERATIONS;
        let is_direct = is_legal(self.ty, has_16_bits)
            && fit::is_aligned(function, &self.place, self.promised(), self.ty)
            && stride.is_multiple_of(size)
            && has_operation;
        let ty = match () {
            _ if kind.is_typed() => self.resource.components().0,
            _ if is_direct => self.ty,
            _ if !stride.is_multiple_of(4) => Type::I16,
            _ => Type::I32,
        };
        Cells {
            ty,
            are_contended: !kind.is_typed(),
        }
    }
}

pub fn run(module: &Module, function: &mut Function) -> Result<()> {
    let (model, has_16_bits) = (Model::of(module)?, has_16_bits(module));
    for inst in function.all_insts().collect::<Vec<Value>>() {
        if let Some(site) =
            Site::new(module, function, inst)?.filter(|site| !site.access.is_atomic())
        {
            let cells = site.cells(function, model, has_16_bits);
            fit::run(
                module,
                function,
                inst,
                (&site.place, site.promised()),
                cells,
            )?;
        }
    }
    tidy::run(module, function)?;
    for block in function.blocks().collect::<Vec<Block>>() {
        for group in gather(module, function, block)? {
            lower_group(module, function, model, &group)?;
        }
    }
    emit::rewrite(module, function, |e, inst| lower_call(e, model, inst))?;
    tidy::run(module, function)
}

/// Groups of loads that may all happen at the first, of stores that may all happen at the last, and
/// single atomic operations.
fn gather(module: &Module, function: &Function, block: Block) -> Result<Vec<Vec<Site>>> {
    type Loads = IndexMap<((Value, Terms), Type), Vec<Site>, FxBuildHasher>;
    let (mut unchanging, mut loads) = (Loads::default(), Loads::default());
    let (mut stores, mut groups): (Vec<Site>, _) = (Vec::new(), Vec::new());
    for inst in function.insts(block) {
        let site = Site::new(module, function, inst)?;
        let is_load = matches!(function.op(inst), Op::Load(_));
        let (reads, writes) = match &site {
            Some(site) if site.resource.class != Class::Writable => (false, false),
            Some(site) if site.access.is_plain() => (is_load || !follows(&stores, site), !is_load),
            Some(_) => (true, true),
            None if access_of(function, inst).is_some_and(|x| x.0.is_plain()) => (false, false),
            None => (
                !function.memory_effects(module, inst).is_empty(),
                function.may_write(module, inst),
            ),
        };
        if reads && !stores.is_empty() {
            groups.push(std::mem::take(&mut stores));
        }
        if writes && !loads.is_empty() {
            groups.extend(std::mem::take(&mut loads).into_values());
        }
        match site {
            Some(site) if !site.access.is_plain() => groups.push(vec![site]),
            Some(site) if is_load => {
                let open = if reads { &mut loads } else { &mut unchanging };
                open.entry((site.key(), site.ty)).or_default().push(site);
            }
            site => stores.extend(site),
        }
    }
    groups.extend(unchanging.into_values().chain(loads.into_values()));
    groups.extend((!stores.is_empty()).then_some(stores));
    Ok(groups)
}

/// Whether a store can join these, as it writes other bytes of the same element.
fn follows(stores: &[Site], site: &Site) -> bool {
    let is_apart =
        |other: &Site| other.end() <= site.place.constant || site.end() <= other.place.constant;
    stores.len() < MAX_STORES
        && stores
            .first()
            .is_some_and(|first| first.key() == site.key())
        && stores.iter().all(is_apart)
}

fn lower_group(
    module: &Module,
    function: &mut Function,
    model: Model,
    group: &[Site],
) -> Result<()> {
    let (first, is_load) = (&group[0], matches!(function.op(group[0].inst), Op::Load(_)));
    let place = if is_load {
        first
    } else {
        &group[group.len() - 1]
    };
    let e = &Emitter::before(module, function, place.inst);
    let results = match (first.resource.kind, is_load) {
        _ if first.access.is_atomic() => vec![atomic(e, model, first)?],
        (Kind::Constants, _) => buffers::load_constants(e, group)?,
        (Kind::Bytes | Kind::Structured, true) => buffers::load(e, model, group)?,
        (Kind::Bytes | Kind::Structured, false) => {
            buffers::store(e, model, group).map(|()| vec![])?
        }
        (_, true) => elements::load(e, group)?,
        (_, false) => elements::store(e, group).map(|()| vec![])?,
    };
    for (index, site) in group.iter().enumerate() {
        match results.get(index) {
            Some(&result) => function.replace(site.inst, result),
            None => function.erase(site.inst),
        }
    }
    Ok(())
}

fn atomic(e: &Emitter, model: Model, site: &Site) -> Result<Value> {
    use RmwOp::*;
    let (resource, ty) = (&site.resource, site.ty);
    if resource.kind.is_typed() && resource.element != ty {
        return Err(Error::new(
            "an atomic operation on a typed resource needs elements of its own type",
        ));
    }
    if ty == Type::I64 {
        model.require(Model::WIDE_ATOMICS, "a 64-bit atomic operation")?;
    }
    let (handle, index) = site.operands(e)?;
    let coordinates = match resource.kind {
        Kind::Bytes | Kind::Structured => buffers::coordinates(e, site, index, 0)[..].into(),
        _ => e.lanes(index),
    };
    let coordinates = elements::padded(e, coordinates, 3, Type::I32);
    let values: Vec<Value> = e.operands(site.inst)[1..]
        .iter()
        .map(|&x| e.defined(x))
        .collect();
    let Op::AtomicRmw(op, _) = e.op(site.inst) else {
        let arguments = [&[handle], &coordinates[..], &values].concat();
        let old = e.operation(Operation::AtomicCompareExchange, ty, ty, &arguments)?;
        return Ok(e.assemble(
            e.ty(site.inst),
            &[old, e.icmp(IntPredicate::Eq, old, values[0])],
        ));
    };
    let number = [Add, And, Or, Xor, Min, Max, UMin, UMax, Xchg]
        .iter()
        .position(|&x| x == op);
    let number =
        number.ok_or_else(|| Error::unsupported(format_args!("atomicrmw {}", op.keyword())))?;
    let arguments = [&[handle, e.word(number as i64)], &coordinates[..], &values].concat();
    e.operation(Operation::AtomicBinOp, ty, ty, &arguments)
}

fn lower_call(e: &Emitter, model: Model, inst: Value) -> Result<Option<Value>> {
    let Some(row) = intrinsics::row(e.module, &e.function(), inst) else {
        return Ok(None);
    };
    let (ty, arguments) = (e.ty(inst), e.operands(inst));
    let resource = || Resource::new(&e.module.types, e.ty(arguments[0]));
    Ok(Some(match row.2 {
        Meaning::Texture(operation) => textures::lower(e, row, operation, ty, &arguments)?,
        Meaning::Dimensions(wanted) => {
            textures::dimensions(e, &resource()?, wanted, ty, &arguments)?
        }
        Meaning::Counter => buffers::update_counter(e, &resource()?, &arguments)?,
        Meaning::Status => {
            let (handle, index) = (e.untyped(arguments[0])?, e.defined(arguments[1]));
            let loaded = match resource()? {
                resource if resource.kind == Kind::Typed => {
                    elements::read(e, &resource, handle, index)?
                }
                resource => buffers::probe(e, model, &resource, handle, index)?,
            };
            e.operation(
                Operation::CheckAccessFullyMapped,
                Type::I32,
                ty,
                &[e.member(loaded, 4)],
            )?
        }
        _ => return Ok(None),
    }))
}

/// An operation that gives four values and a status.
fn read(e: &Emitter, operation: Operation, ty: Type, arguments: &[Value]) -> Result<Value> {
    let result = e.module.types.tuple(&[ty, ty, ty, ty, Type::I32])?;
    e.operation(operation, ty, result, arguments)
}
