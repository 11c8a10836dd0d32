//! Tells instructions apart, and reads those that only compute. Types are left to the verifier,
//! except where the result's type depends on them.

use rcc_ir::*;
use smallvec::SmallVec;

use super::Body;
use crate::bitcode::stream::Fields;
use crate::bitcode::{damaged, operations, unknown};

impl Body<'_, '_> {
    /// Returns the instruction's value, or `NONE` if it leaves nothing in the IR.
    #[inline]
    pub(super) fn instruction(&mut self, code: u32, mut fields: Fields<'_>) -> Result<Value> {
        let fields = &mut fields;
        match code {
            2 => self.binary(fields),
            3 => self.cast(fields),
            6 => self.extract_element(fields),
            7 => self.insert_element(fields),
            8 => self.shuffle(fields),
            10 => self.ret(fields),
            11 => self.branch(fields),
            12 => self.switch(fields),
            13 => self.invoke(fields),
            15 => Ok(self.emit(Op::Unreachable, Type::VOID, &[])),
            16 => self.phi(fields),
            19 => self.alloca(fields),
            20 | 41 => self.load(fields),
            23 => self.va_arg(fields),
            26 => self.extract_value(fields),
            27 => self.insert_value(fields),
            28 => self.comparison(fields),
            29 => self.select(fields),
            31 => self.indirect_branch(fields),
            34 => self.call(fields),
            36 => self.fence(fields),
            39 => self.resume(fields),
            43 => self.address(fields),
            44 | 45 => self.store(fields),
            46 => self.compare_exchange(fields),
            47 => self.landing_pad(fields),
            code @ 48..=52 => {
                let names = [
                    "cleanupret",
                    "catchret",
                    "catchpad",
                    "cleanuppad",
                    "catchswitch",
                ];
                let name = names[code as usize - 48];
                Err(Error::unsupported(format_args!(
                    "the funclet instruction '{name}'"
                )))
            }
            56 => self.negation(fields),
            57 => self.call_branch(fields),
            58 => self.freeze(fields),
            59 => self.atomic_update(fields),
            _ => Err(unknown("instruction", code)),
        }
    }

    /// An instruction whose last field, if there is one left, holds its flags.
    #[inline]
    fn flagged(&mut self, op: Op, ty: Type, operands: &[Value], fields: &mut Fields<'_>) -> Value {
        self.emit_flagged(op, ty, operands, operations::flags(op, fields.optional()))
    }

    /// Two operands of one type.
    #[inline]
    pub(super) fn operand_pair(&mut self, fields: &mut Fields<'_>) -> Result<(Type, [Value; 2])> {
        let left = self.typed_operand(fields)?;
        let ty = self.function.ty(left);
        Ok((ty, [left, self.operand(fields, ty)?]))
    }

    fn binary(&mut self, fields: &mut Fields<'_>) -> Result<Value> {
        let (ty, operands) = self.operand_pair(fields)?;
        let op = Op::Binary(operations::binary(fields.next()?, ty)?);
        Ok(self.flagged(op, ty, &operands, fields))
    }

    fn comparison(&mut self, fields: &mut Fields<'_>) -> Result<Value> {
        let (ty, operands) = self.operand_pair(fields)?;
        let op = operations::comparison(fields.next()?)?;
        Ok(self.flagged(op, ty.with_scalar(Type::I1), &operands, fields))
    }

    fn negation(&mut self, fields: &mut Fields<'_>) -> Result<Value> {
        let (value, _operation) = (self.typed_operand(fields)?, fields.next()?);
        Ok(self.flagged(Op::FNeg, self.function.ty(value), &[value], fields))
    }

    fn freeze(&mut self, fields: &mut Fields<'_>) -> Result<Value> {
        let value = self.typed_operand(fields)?;
        Ok(self.flagged(Op::Freeze, self.function.ty(value), &[value], fields))
    }

    fn cast(&mut self, fields: &mut Fields<'_>) -> Result<Value> {
        let (value, ty) = (self.typed_operand(fields)?, self.ty(fields)?);
        let op = operations::cast(fields.next()?)?;
        let flags = operations::flags(Op::Cast(op), fields.optional());
        Ok(self.emit_cast(op, value, ty, flags))
    }

    fn select(&mut self, fields: &mut Fields<'_>) -> Result<Value> {
        let (ty, [if_true, if_false]) = self.operand_pair(fields)?;
        let operands = [self.typed_operand(fields)?, if_true, if_false];
        Ok(self.flagged(Op::Select, ty, &operands, fields))
    }

    fn extract_element(&mut self, fields: &mut Fields<'_>) -> Result<Value> {
        let operands = [self.typed_operand(fields)?, self.typed_operand(fields)?];
        let ty = self.function.ty(operands[0]).scalar();
        Ok(self.emit(Op::ExtractElement, ty, &operands))
    }

    fn insert_element(&mut self, fields: &mut Fields<'_>) -> Result<Value> {
        let vector = self.typed_operand(fields)?;
        let ty = self.function.ty(vector);
        let element = self.operand(fields, ty.scalar())?;
        let operands = [vector, element, self.typed_operand(fields)?];
        Ok(self.emit(Op::InsertElement, ty, &operands))
    }

    fn shuffle(&mut self, fields: &mut Fields<'_>) -> Result<Value> {
        let (_, operands) = self.operand_pair(fields)?;
        let mask = self.slot(self.operand_number(fields)?);
        let mask = mask.ok_or_else(|| damaged("a shuffle's mask is no constant"))?;
        let mask = mask.constant()?.clone();
        self.emit_shuffle(operands, &mask)
    }

    fn extract_value(&mut self, fields: &mut Fields<'_>) -> Result<Value> {
        let aggregate = self.typed_operand(fields)?;
        self.emit_extract_value(aggregate, &member_path(*fields)?)
    }

    fn insert_value(&mut self, fields: &mut Fields<'_>) -> Result<Value> {
        let operands = [self.typed_operand(fields)?, self.typed_operand(fields)?];
        self.emit_insert_value(operands, &member_path(*fields)?)
    }
}

fn member_path(mut fields: Fields<'_>) -> Result<SmallVec<[u32; 4]>> {
    let indexes = [fields.next()?].into_iter().chain(fields.0.iter().copied());
    Ok(indexes.map(|x| x.try_into().unwrap_or(u32::MAX)).collect())
}
