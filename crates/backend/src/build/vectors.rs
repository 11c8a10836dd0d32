//! The parts of values: lanes of vectors, and members of structs and arrays.

use rcc_ir::Op;

use super::{Builder, Value};
use crate::{ErrorKind, Result};

/// Vectors and aggregates as values. Arithmetic, comparisons, casts, loads and stores take vectors too.
impl Builder<'_> {
    /// A vector with `scalar` in each of its lanes.
    pub fn splat(&mut self, scalar: Value, lanes: u32) -> Result<Value> {
        self.located(self.type_of(scalar)?.vector(lanes))?;
        self.check_open()?;
        let scalar = self.raw(scalar)?;
        let vector = self.unchecked().splat(scalar, lanes);
        Ok(self.public(vector))
    }

    /// One lane of a vector. `lane` is any integer, and must be less than the number of lanes.
    pub fn extract_lane(&mut self, vector: Value, lane: Value) -> Result<Value> {
        let operands = [self.raw(vector)?, self.raw(lane)?];
        self.emit(
            Op::ExtractElement,
            self.function.ty(operands[0]).scalar(),
            &operands,
        )
    }

    /// `vector`, with `scalar` in one lane.
    pub fn insert_lane(&mut self, vector: Value, lane: Value, scalar: Value) -> Result<Value> {
        let operands = [self.raw(vector)?, self.raw(scalar)?, self.raw(lane)?];
        self.emit(Op::InsertElement, self.function.ty(operands[0]), &operands)
    }

    /// A vector of these lanes of two vectors of one type, which are numbered end to end.
    pub fn shuffle(&mut self, left: Value, right: Value, lanes: &[u32]) -> Result<Value> {
        let Some((element, count)) = self.type_of(left)?.lanes() else {
            return Err(self.error(ErrorKind::TypeMismatch, "only vectors can be shuffled"));
        };
        if let Some(lane) = lanes.iter().find(|&&lane| lane >= 2 * count) {
            let message = format_args!("two vectors of {count} lanes have no lane {lane}");
            return Err(self.error(ErrorKind::InvalidArgument, message));
        }
        let ty = self.located(element.vector(lanes.len().try_into().unwrap_or(u32::MAX)))?;
        let mask: Vec<i32> = lanes.iter().map(|&lane| lane as i32).collect();
        let op = Op::Shuffle(self.function.add_mask(&mask));
        self.emit(op, ty.raw, &[self.raw(left)?, self.raw(right)?])
    }

    /// A field or element of a struct or array that is held as a value, as after a load of all of it.
    pub fn extract_member(&mut self, aggregate: Value, index: u32) -> Result<Value> {
        let aggregate = self.raw(aggregate)?;
        let ty = self.member_type(aggregate, index)?;
        self.emit(Op::ExtractValue(index), ty, &[aggregate])
    }

    /// `aggregate`, with another value for one field or element.
    pub fn insert_member(&mut self, aggregate: Value, index: u32, member: Value) -> Result<Value> {
        let aggregate = self.raw(aggregate)?;
        let member = self.typed(member, self.member_type(aggregate, index)?, "the member")?;
        self.emit(
            Op::InsertValue(index),
            self.function.ty(aggregate),
            &[aggregate, member],
        )
    }

    fn member_type(&self, aggregate: rcc_ir::Value, index: u32) -> Result<rcc_ir::Type> {
        let ty = self.function.ty(aggregate);
        if self.module.declarations.unions.get(ty).is_some() {
            let message = "the members of a union can be reached only in memory";
            return Err(self.error(ErrorKind::TypeMismatch, message));
        }
        Ok(self.located(self.module.member(ty, index))?.0)
    }
}
