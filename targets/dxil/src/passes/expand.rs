//! `dxil-intrinsic-expansion`: spells out the intrinsics that are formulas, and turns explicit buffer
//! accesses into loads and stores, so that the optimiser sees what they do.

use std::f64::consts::PI;

use rcc_ir::*;

use crate::emit::{self, Emitter, Values};
use crate::intrinsics::{self, Formula, Meaning};
use crate::resource::{Kind, Resource};
use crate::target::CONSTANT_BUFFER;

pub fn run(module: &Module, function: &mut Function) -> Result<()> {
    emit::rewrite(module, function, |e, inst| {
        let (ty, arguments) = (e.ty(inst), e.operands(inst));
        let meaning = intrinsics::meaning(module, &e.function(), inst);
        Ok(Some(match meaning {
            Some(Meaning::Formula(formula)) => expand(e, formula, ty, &arguments)?,
            Some(Meaning::BufferLoad) => load(e, ty, &arguments)?,
            Some(Meaning::BufferStore) => {
                let (place, value) = arguments.split_at(arguments.len() - 1);
                e.store(pointer(e, place)?, value[0], access(e, e.ty(value[0])));
                inst
            }
            Some(Meaning::RowLoad) => {
                let start = [arguments[0], e.word(0)];
                let start = e.dx(
                    "resource.getpointer",
                    Type::pointer(CONSTANT_BUFFER),
                    &start,
                )?;
                e.load(
                    ty,
                    e.index(start, arguments[1], 16, Flags::INBOUNDS),
                    access(e, ty),
                )
            }
            Some(Meaning::Pointer)
                if e.as_signed(arguments[1]) != Some(0) && counts_bytes(e, arguments[0])? =>
            {
                byte_pointer(e, ty, &arguments)?
            }
            _ => return Ok(None),
        }))
    })
}

fn expand(e: &Emitter, formula: Formula, ty: Type, arguments: &[Value]) -> Result<Value> {
    let x = arguments[0];
    let is_float = e.ty(x).has_floats();
    Ok(match formula {
        Formula::All | Formula::Any => {
            let truths = if is_float {
                e.fcmp(FloatPredicate::Une, x, 0.0)
            } else {
                e.icmp(IntPredicate::Ne, x, 0)
            };
            let op = if formula == Formula::All {
                BinaryOp::And
            } else {
                BinaryOp::Or
            };
            let truths = e.lanes(truths);
            (truths[1..].iter()).fold(truths[0], |so_far, &next| e.binary(op, so_far, next))
        }
        Formula::Clamp(max, min) => {
            e.intrinsic(min, &[e.intrinsic(max, &[x, arguments[1]]), arguments[2]])
        }
        Formula::Cross => cross(e, x, arguments[1])?,
        Formula::Degrees => e.fmul(x, 180.0 / PI),
        Formula::Radians => e.fmul(x, PI / 180.0),
        Formula::FloatDot => float_dot(e, x, arguments[1])?,
        Formula::IntDot(multiply_add) => {
            let (left, right) = (e.lanes(x), e.lanes(arguments[1]));
            let mut pairs = left.iter().zip(&right).skip(1);
            pairs.try_fold(e.mul(left[0], right[0]), |sum, (&a, &b)| {
                e.dx(multiply_add, ty, &[a, b, sum])
            })?
        }
        Formula::Lerp => e.fadd(x, e.fmul(arguments[2], e.fsub(arguments[1], x))),
        Formula::Normalize => {
            let scale = e.dx("rsqrt", ty.scalar(), &[float_dot(e, x, x)?])?;
            let lanes: Values = e.lanes(x).iter().map(|&lane| e.fmul(lane, scale)).collect();
            e.assemble(ty, &lanes)
        }
        Formula::Sign => {
            let [above, below] = if is_float {
                [FloatPredicate::Ogt, FloatPredicate::Olt].map(|order| e.fcmp(order, x, 0.0))
            } else {
                [IntPredicate::Sgt, IntPredicate::Slt].map(|order| e.icmp(order, x, 0))
            };
            e.sub(e.resize(above, ty), e.resize(below, ty))
        }
        Formula::Step => e.select(
            e.fcmp(FloatPredicate::Olt, arguments[1], x),
            e.zero(ty),
            1.0,
        ),
    })
}

fn cross(e: &Emitter, left: Value, right: Value) -> Result<Value> {
    let (a, b) = (e.lanes(left), e.lanes(right));
    if a.len() != 3 {
        return Err(Error::new("@llvm.dx.cross takes vectors of three lanes"));
    }
    let lanes =
        [(1, 2), (2, 0), (0, 1)].map(|(i, j)| e.fsub(e.fmul(a[i], b[j]), e.fmul(a[j], b[i])));
    Ok(e.assemble(e.ty(left), &lanes))
}

fn float_dot(e: &Emitter, left: Value, right: Value) -> Result<Value> {
    let (ty, left, right) = (e.ty(left).scalar(), e.lanes(left), e.lanes(right));
    if (2..=4).contains(&left.len()) && ty != Type::F64 {
        return e.dx(
            &format!("dot{}", left.len()),
            ty,
            &[&left[..], &right].concat(),
        );
    }
    let pairs = left.iter().zip(&right).skip(1);
    Ok(pairs.fold(e.fmul(left[0], right[0]), |sum, (&a, &b)| {
        e.intrinsic(Intrinsic::FMulAdd, &[a, b, sum])
    }))
}

fn counts_bytes(e: &Emitter, handle: Value) -> Result<bool> {
    let kind = Resource::new(&e.module.types, e.ty(handle))?.kind;
    Ok(matches!(kind, Kind::Bytes | Kind::Constants))
}

/// Where the index counts bytes, it becomes an offset from the start of the buffer.
fn byte_pointer(e: &Emitter, ty: Type, place: &[Value]) -> Result<Value> {
    let start = e.dx("resource.getpointer", ty, &[place[0], e.word(0)])?;
    Ok(e.index(start, e.member(place[1], 0), 1, Flags::INBOUNDS))
}

/// The address of a handle's element, and of an offset in it if there is one.
fn pointer(e: &Emitter, place: &[Value]) -> Result<Value> {
    if counts_bytes(e, place[0])? {
        return byte_pointer(e, Type::PTR, place);
    }
    let element = e.dx("resource.getpointer", Type::PTR, &place[..2])?;
    let offset = place.get(2).map_or(e.word(0), |&offset| e.defined(offset));
    Ok(e.index(element, offset, 1, Flags::INBOUNDS))
}

/// Direct3D asks for the alignment of the widest number, up to that of a word.
fn access(e: &Emitter, ty: Type) -> Access {
    fn widest(types: &Types, ty: Type) -> u64 {
        match types.composite(ty) {
            Some(Composite::Array { element, .. }) => widest(types, *element),
            Some(_) => types
                .members(ty)
                .map(|x| widest(types, x.0))
                .max()
                .unwrap_or(1),
            None => types.store_size(ty.scalar()),
        }
    }
    Access::plain(Align::of(widest(&e.module.types, ty) | 4))
}

fn load(e: &Emitter, result: Type, place: &[Value]) -> Result<Value> {
    let ty = e
        .module
        .types
        .member(result, 0)
        .map_or(Type::VOID, |member| member.0);
    let value = e.load(ty, pointer(e, place)?, access(e, ty));
    let status = e.dx("resource.status", Type::I1, &place[..2])?;
    Ok(e.assemble(result, &[value, status]))
}
