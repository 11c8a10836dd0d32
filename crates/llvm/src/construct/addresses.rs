//! Turns a `getelementptr` instruction into steps of the IR's one form of address.

use rcc_ir::*;
use smallvec::SmallVec;

use super::Construction;
use super::indexes::{IndexWalk, known_index, with_index};

#[derive(Clone, Copy)]
pub enum Index {
    /// A scalar constant, which needs no value in the function.
    Number(i64),
    Value(Value),
}

impl Construction<'_> {
    /// One step for each index that is not constant. A step takes the constant terms up to the next
    /// such index, so it ends on an address that the flags speak of.
    pub fn emit_address(
        &mut self,
        source: Type,
        base: Value,
        indexes: &[Index],
        flags: Flags,
    ) -> Result<Value> {
        let mut ty = self.function.ty(base);
        let mut walk = IndexWalk::new(&self.module.types, source, ty)?;
        let mut steps: SmallVec<[(Value, u64, i64); 2]> = SmallVec::new();
        for &index in indexes {
            let (index, known) = match index {
                Index::Number(number) => (Value::NONE, Some(number)),
                Index::Value(value) => {
                    ty = with_index(ty, self.function.ty(value))?;
                    let constant = self.function.as_constant(value);
                    (value, constant.as_ref().and_then(known_index))
                }
            };
            if known.is_none()
                && let Some(step) = steps.last_mut()
            {
                step.2 = step.2.wrapping_add(walk.take_offset());
            }
            let scale = walk.step(known)?;
            if scale != 0 {
                steps.push((index, scale, 0));
            }
        }
        let mut address = self.splat(base, ty);
        let offset = walk.take_offset();
        match steps.last_mut() {
            Some(step) => step.2 = step.2.wrapping_add(offset),
            None if offset == 0 && self.can_stand_for(address) => {}
            None => {
                address =
                    self.emit_flagged(Op::Address { scale: 0, offset }, ty, &[address], flags);
            }
        }
        for (index, scale, offset) in steps {
            let (index, scale) = self.scaled_index(index, scale, ty);
            let op = Op::Address { scale, offset };
            address = self.emit_flagged(op, ty, &[address, index], flags);
        }
        Ok(address)
    }

    /// Brings an index to the index type of `address`, and its scale into 32 bits.
    fn scaled_index(&mut self, index: Value, scale: u64, address: Type) -> (Value, i32) {
        let ty = self.module.layout().index_type(address);
        let index = self.splat(index, address);
        let mut builder = Builder::at_end(&mut self.function, self.block);
        let index = builder.resize(index, ty, true);
        match i32::try_from(scale) {
            Ok(scale) => (index, scale),
            Err(_) => (builder.binary_int(BinaryOp::Mul, index, scale as i64), 1),
        }
    }

    /// `value` in as many lanes as `shape` has, if that is a vector and `value` is none.
    #[inline]
    fn splat(&mut self, value: Value, shape: Type) -> Value {
        let scalar = self.function.ty(value);
        if scalar.is_vector() || !shape.is_vector() {
            return value;
        }
        self.repeat_lane(value, shape.with_scalar(scalar))
    }

    #[cold]
    fn repeat_lane(&mut self, value: Value, ty: Type) -> Value {
        let (poison, zero) = (self.function.poison(ty), self.function.int(Type::I64, 0));
        let first_lane = self.emit(Op::InsertElement, ty, &[poison, value, zero]);
        let mask = self.function.add_mask(&vec![0; ty.lanes() as usize]);
        self.emit(Op::Shuffle(mask), ty, &[first_lane, poison])
    }
}
