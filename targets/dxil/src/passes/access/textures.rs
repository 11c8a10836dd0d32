//! Sampling, gathering and loading from textures, and the sizes of resources.

use rcc_ir::*;

use super::elements::padded;
use crate::emit::{Emitter, Values};
use crate::intrinsics::{Row, argument_letters};
use crate::operations::Operation::{self, *};
use crate::resource::{Class, Kind, Resource};

/// A call of an intrinsic on a texture.
struct Call<'a, 'f> {
    e: &'a Emitter<'f>,
    row: &'a Row,
    arguments: &'a [Value],
    texture: Resource,
}

pub fn lower(
    e: &Emitter,
    row: &Row,
    operation: Operation,
    ty: Type,
    arguments: &[Value],
) -> Result<Value> {
    let texture = Resource::new(&e.module.types, e.ty(arguments[0]))?;
    let call = Call {
        e,
        row,
        arguments,
        texture,
    };
    call.check_texture(operation, ty)?;
    let arguments = match operation {
        TextureLoad => call.load_arguments()?,
        _ => call.sample_arguments(operation)?,
    };
    if operation == CalculateLod {
        return e.operation(operation, ty, ty, &arguments);
    }
    let texel = super::read(e, operation, ty.scalar(), &arguments)?;
    let lanes: Values = (0..ty.lanes()).map(|lane| e.member(texel, lane)).collect();
    Ok(e.assemble(ty, &lanes))
}

fn compares(operation: Operation) -> bool {
    matches!(operation, SampleCmp | SampleCmpLevelZero | TextureGatherCmp)
}

fn gathers(operation: Operation) -> bool {
    matches!(operation, TextureGather | TextureGatherCmp)
}

impl Call<'_, '_> {
    fn require(&self, condition: bool, fault: &str) -> Result<()> {
        let error = || Error::new(format!("@llvm.dx.{} {fault}", self.row.0));
        condition.then_some(()).ok_or_else(error)
    }

    fn check_texture(&self, operation: Operation, ty: Type) -> Result<()> {
        let Resource { kind, class, .. } = self.texture;
        let fits = match operation {
            TextureLoad => !kind.is_cube(),
            _ if class == Class::Writable || kind.is_multisampled() => false,
            _ if gathers(operation) => kind.is_cube() || kind.dimensions() == 2,
            _ => !compares(operation) || kind != Kind::Texture3D,
        };
        self.require(
            kind.is_texture() && fits,
            "cannot work on this kind of resource",
        )?;
        let has_type = operation == CalculateLod || ty.scalar() == self.texture.components().0;
        self.require(has_type, "must give components of its texture's type")
    }

    /// The arguments that have this letter in the signature.
    fn lettered(&self, wanted: char) -> impl Iterator<Item = Value> {
        let pairs = argument_letters(self.row).zip(self.arguments);
        pairs
            .filter(move |pair| pair.0 == wanted)
            .map(|pair| self.e.defined(*pair.1))
    }

    /// The lanes of each vector with this letter, which has `count`, padded to `length`.
    fn vectors(&self, letter: char, count: u32, length: usize) -> Result<Values> {
        let (e, mut lanes) = (self.e, Values::new());
        for vector in self.lettered(letter) {
            self.require(
                e.ty(vector).lanes() == count,
                "has the wrong number of coordinates",
            )?;
            lanes.extend(padded(e, e.lanes(vector), length, e.ty(vector).scalar()));
        }
        Ok(lanes)
    }

    fn offsets(&self, length: usize, may_vary: bool) -> Result<Values> {
        let (e, kind) = (self.e, self.texture.kind);
        if kind.is_cube() || self.texture.class == Class::Writable {
            let mut lanes = self.lettered('O').flat_map(|vector| e.lanes(vector));
            self.require(
                lanes.all(|x| e.as_signed(x) == Some(0)),
                "takes no offset on this texture",
            )?;
            return Ok(padded(e, Values::new(), length, Type::I32));
        }
        let offsets = self.vectors('O', kind.dimensions(), length)?;
        let is_small = |&x: &Value| e.op(x) == Op::Undef || matches!(e.as_signed(x), Some(-8..=7));
        self.require(
            may_vary || offsets.iter().all(is_small),
            "takes constant offsets of -8 to 7",
        )?;
        Ok(offsets)
    }

    fn load_arguments(&self) -> Result<Values> {
        let e = self.e;
        let mut arguments = Values::from_elem(e.untyped(self.arguments[0])?, 1);
        arguments.push(match self.texture.class {
            Class::Writable => e.unused(Type::I32),
            _ => e.defined(self.arguments[2]),
        });
        arguments.extend(self.vectors('X', self.texture.kind.coordinates(), 3)?);
        arguments.extend(self.offsets(3, false)?);
        Ok(arguments)
    }

    fn sample_arguments(&self, operation: Operation) -> Result<Values> {
        let (e, kind) = (self.e, self.texture.kind);
        let sampler = Resource::new(&e.module.types, e.ty(self.arguments[1]))?;
        let fits = sampler.class == Class::Sampler && sampler.compares == compares(operation);
        self.require(fits, "has the wrong kind of sampler")?;
        let mut arguments: Values = self
            .lettered('H')
            .map(|x| e.untyped(x))
            .collect::<Result<_>>()?;
        if operation == CalculateLod {
            arguments.extend(self.vectors('G', kind.dimensions(), 3)?);
            arguments.push(e.int(Type::I1, (!self.row.0.ends_with("unclamped")).into()));
            return Ok(arguments);
        }
        arguments.extend(self.vectors('C', kind.coordinates(), 4)?);
        arguments.extend(self.offsets(if gathers(operation) { 2 } else { 3 }, gathers(operation))?);
        for channel in self.lettered('i') {
            self.require(
                matches!(e.as_signed(channel), Some(0..=3)),
                "takes a constant channel of 0 to 3",
            )?;
            arguments.push(channel);
        }
        arguments.extend(self.lettered('f'));
        arguments.extend(self.vectors('G', kind.dimensions(), 3)?);
        if matches!(operation, Sample | SampleBias | SampleGrad | SampleCmp) {
            arguments.push(self.lettered('l').next().unwrap_or(e.unused(Type::F32)));
        }
        Ok(arguments)
    }
}

/// The `wanted` of width, height, depth or layers, and levels or samples.
pub fn dimensions(
    e: &Emitter,
    resource: &Resource,
    wanted: &[u32],
    ty: Type,
    arguments: &[Value],
) -> Result<Value> {
    let Resource { kind, class, .. } = *resource;
    if class > Class::Writable || ty.lanes() as usize != wanted.len() {
        return Err(Error::new(
            "the dimensions that are asked for do not fit their resource or type",
        ));
    }
    let level = match arguments.get(1) {
        _ if !kind.is_texture() || kind.is_multisampled() => e.unused(Type::I32),
        Some(&level) => e.defined(level),
        None => e.word(0),
    };
    let all = e.module.types.tuple(&[Type::I32; 4])?;
    let all = e.operation(
        GetDimensions,
        Type::VOID,
        all,
        &[e.untyped(arguments[0])?, level],
    )?;
    // The validator refuses a use of a result that the resource does not have.
    let count = kind.coordinates() - u32::from(kind.is_cube());
    let has_last = kind.is_texture() && class == Class::ReadOnly;
    let pick = |&index: &u32| match index < count || index == 3 && has_last {
        true => e.member(all, index),
        false => e.word(1),
    };
    Ok(e.assemble(ty, &wanted.iter().map(pick).collect::<Values>()))
}
