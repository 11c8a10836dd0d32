//! Lays out a coroutine's frame: the header, the promise, the index, and then the allocas and values
//! that live across a suspension.

use std::cmp::Reverse;

use rcc_ir::*;

use super::handles::point_after;
use super::locals::Locals;
use super::parts::Part;
use super::shape::{INDEX_ACCESS, Shape};

const MAX_FRAME_SIZE: u64 = 1 << 31;

#[derive(Clone, Copy)]
pub struct Field {
    /// An alloca, or a value that is spilled.
    pub value: Value,
    offset: u64,
    pub size: u64,
    align: Align,
    /// Whether the frame is aligned less, so that the field is aligned within a larger one.
    floats: bool,
}

pub struct Frame {
    pub locals: Vec<Field>,
    pub spills: Vec<Field>,
    size: u64,
    align: Align,
}

impl Frame {
    pub fn lay_out(
        module: &Module,
        function: &Function,
        shape: &Shape,
        parts: &[Part; 2],
    ) -> Result<Self> {
        let (types, locals) = (&module.types, Locals::new(module, function, shape, parts));
        let promise = shape.promise.map(|promise| promise.0);
        let mut values: Vec<Value> = parts.iter().flat_map(Part::missing_values).collect();
        values.sort_unstable();
        values.dedup();
        if values
            .iter()
            .any(|&value| matches!(function.op(value), Op::Alloca { .. }))
        {
            return Err(Error::unsupported(
                "an alloca of variable size across a suspension",
            ));
        }
        let allocas = function
            .insts(function.entry())
            .filter(|&x| function.is_static_alloca(x));
        values.extend(allocas.filter(|&x| Some(x) == promise || locals.is_in_frame(x)));

        let mut fields: Vec<Field> = values
            .into_iter()
            .map(|x| Field::new(types, function, shape, x))
            .collect();
        fields.sort_by_key(|field| Reverse(field.align));
        let (mut size, mut align) = (
            shape.index_offset + INDEX_ACCESS.align.bytes(),
            shape.word.align,
        );
        for field in &mut fields {
            align = align.max(field.align);
            if let Some((_, offset)) = shape.promise.filter(|promise| promise.0 == field.value) {
                (field.offset, field.floats) = (offset, false);
                continue;
            }
            field.offset = if field.floats {
                size
            } else {
                field.align.round_up(size)
            };
            size = field.offset + field.size + if field.floats { field.align.bytes() } else { 0 };
            if size > MAX_FRAME_SIZE {
                return Err(Error::new(
                    "the coroutine's frame is larger than the limit of 2 GiB",
                ));
            }
        }
        let (locals, spills) = fields
            .iter()
            .partition(|field| function.is_static_alloca(field.value));
        Ok(Frame {
            locals,
            spills,
            size: align.round_up(size),
            align,
        })
    }

    /// Replaces the calls that ask for the frame's size and alignment.
    pub fn answer(&self, function: &mut Function, shape: &Shape) {
        for (calls, answer) in [
            (&shape.sizes, self.size),
            (&shape.aligns, self.align.bytes()),
        ] {
            for &call in calls {
                if function.block_of(call).is_some() {
                    let answer = function.int(function.ty(call), answer as i64);
                    function.replace(call, answer);
                }
            }
        }
    }
}

impl Field {
    fn new(types: &Types, function: &Function, shape: &Shape, value: Value) -> Self {
        let (ty, given) = (function.ty(value), shape.given_align.unwrap_or(Align::MAX));
        let (size, align) = match function.op(value) {
            Op::Alloca { align, .. } => (function.alloca_size(types, value), align),
            _ => (Some(types.size(ty)), types.align(ty).min(given)),
        };
        Field {
            value,
            offset: 0,
            size: size.unwrap_or(u64::MAX).clamp(1, MAX_FRAME_SIZE),
            align,
            floats: align > given,
        }
    }

    pub fn address(&self, module: &Module, builder: &mut Builder<'_>, frame: Value) -> Value {
        let start = builder.offset(frame, self.offset as i64, Flags::INBOUNDS);
        if !self.floats {
            return start;
        }
        let ty = module.layout().index_type(Type::PTR);
        let (number, zero) = (
            builder.cast(CastOp::PtrToInt, start, ty),
            builder.function.int(ty, 0),
        );
        let negated = builder.binary(BinaryOp::Sub, zero, number);
        let skipped = builder.binary_int(BinaryOp::And, negated, self.align.bytes() as i64 - 1);
        let op = Op::Address {
            scale: 1,
            offset: 0,
        };
        builder.flagged(op, Type::PTR, &[start, skipped], Flags::INBOUNDS)
    }

    pub fn load(&self, module: &Module, builder: &mut Builder<'_>, frame: Value) -> Value {
        let address = self.address(module, builder, frame);
        builder.load(
            builder.function.ty(self.value),
            address,
            Access::plain(self.align),
        )
    }

    /// Stores the value where it is made, or else before `next`.
    pub fn store(
        &self,
        module: &Module,
        function: &mut Function,
        frame: Value,
        next: Option<Value>,
    ) {
        let next = next.unwrap_or_else(|| point_after(function, self.value));
        let mut builder = Builder::before(function, next);
        let address = self.address(module, &mut builder, frame);
        builder.store(address, self.value, Access::plain(self.align));
    }
}
