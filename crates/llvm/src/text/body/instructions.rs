//! Tells instructions apart, and reads those that only compute. Types are left to the verifier,
//! except where the result's type depends on them.

use bstr::ByteSlice;
use rcc_ir::*;
use smallvec::SmallVec;

use super::{Body, Result};
use crate::text::constants::cast_op;
use crate::text::cursor::Cursor;
use crate::text::parser::at;

impl<'t> Body<'_, 't> {
    /// Returns the instruction's value, or `NONE` if it leaves nothing in the IR.
    #[inline]
    pub(super) fn instruction(&mut self) -> Result<Value> {
        match self.text.peek() {
            b'l' if self.text.eat_word("load") => self.load(),
            b's' if self.text.eat_word("store") => self.store(),
            b'g' if self.text.eat_word("getelementptr") => self.address(),
            b'a' if self.text.eat_word("alloca") => self.alloca(),
            b'b' if self.text.eat_word("br") => self.branch(),
            b'c' if self.text.eat_word("call") => self.call(TailCall::No),
            _ => self.rarer_instruction(),
        }
    }

    fn rarer_instruction(&mut self) -> Result<Value> {
        let start = *self.text;
        match self.text.word() {
            b"icmp" => self.comparison(|word| IntPredicate::from_keyword(word).map(Op::ICmp)),
            b"fcmp" => self.comparison(|word| FloatPredicate::from_keyword(word).map(Op::FCmp)),
            b"phi" => self.phi(),
            b"ret" => self.ret(),
            b"select" => self.computation::<3>(Op::Select, |[_, ty, _]| ty),
            b"fneg" => self.computation::<1>(Op::FNeg, |[ty]| ty),
            b"freeze" => self.computation::<1>(Op::Freeze, |[ty]| ty),
            b"extractelement" => self.computation::<2>(Op::ExtractElement, |[ty, _]| ty.scalar()),
            b"insertelement" => self.computation::<3>(Op::InsertElement, |[ty, _, _]| ty),
            b"shufflevector" => self.shuffle(),
            b"extractvalue" => self.extract_value(),
            b"insertvalue" => self.insert_value(),
            b"atomicrmw" => self.atomic_update(),
            b"cmpxchg" => self.compare_exchange(),
            b"fence" => self.fence(),
            b"va_arg" => self.va_arg(),
            b"switch" => self.switch(),
            b"indirectbr" => self.indirect_branch(),
            b"invoke" => self.invoke(),
            b"callbr" => self.call_branch(),
            b"landingpad" => self.landing_pad(),
            b"resume" => self.computation::<1>(Op::Resume, |_| Type::VOID),
            b"unreachable" => Ok(self.emit(Op::Unreachable, Type::VOID, &[])),
            word if let Some(op) = cast_op(word) => self.cast(op),
            word if let Some(op) = BinaryOp::from_keyword(word) => self.binary(op),
            word @ [_, ..] if let Some(tail) = TailCall::from_keyword(word) => {
                self.text.expect_word("call")?;
                self.call(tail)
            }
            word => Err(self.no_instruction(start, word)),
        }
    }

    #[cold]
    fn no_instruction(&self, start: Cursor<'t>, word: &[u8]) -> crate::ReadError {
        match word {
            _ if self.text.peek() == b':' || start.peek() == b'}' => {
                start.error("the block before this has no terminator, such as 'ret' or 'br'")
            }
            b"catchswitch" | b"catchpad" | b"catchret" | b"cleanuppad" | b"cleanupret" => {
                start.refuse_word("funclet instruction")
            }
            [] => start.expected("an instruction"),
            _ => start.error(format_args!("unknown instruction '{:.80}'", word.as_bstr())),
        }
    }

    /// Flags, then `N` operands with their types.
    fn computation<const N: usize>(
        &mut self,
        op: Op,
        result_type: fn([Type; N]) -> Type,
    ) -> Result<Value> {
        let flags = self.text.flags();
        let mut operands = [self.typed_operand()?; N];
        for operand in &mut operands[1..] {
            *operand = self.next_operand()?;
        }
        let ty = result_type(operands.map(|operand| self.function.ty(operand)));
        Ok(self.emit_flagged(op, ty, &operands, flags))
    }

    /// One type, and two operands of it.
    #[inline]
    fn operand_pair(&mut self) -> Result<(Type, [Value; 2])> {
        let ty = self.text.ty()?;
        let left = self.operand(ty)?;
        self.text.expect(b',')?;
        Ok((ty, [left, self.operand(ty)?]))
    }

    fn binary(&mut self, op: BinaryOp) -> Result<Value> {
        let flags = self.text.flags();
        let (ty, operands) = self.operand_pair()?;
        Ok(self.emit_flagged(Op::Binary(op), ty, &operands, flags))
    }

    fn comparison(&mut self, lookup: fn(&[u8]) -> Option<Op>) -> Result<Value> {
        let (flags, op) = match self.text.keyword(lookup) {
            Some(op) => (Flags::empty(), op),
            None => (self.text.flags(), self.text.predicate(lookup)?),
        };
        let (ty, operands) = self.operand_pair()?;
        Ok(self.emit_flagged(op, ty.with_scalar(Type::I1), &operands, flags))
    }

    fn cast(&mut self, op: CastOp) -> Result<Value> {
        let flags = self.text.flags();
        let value = self.typed_operand()?;
        self.text.expect_word("to")?;
        let ty = self.text.ty()?;
        Ok(self.emit_cast(op, value, ty, flags))
    }

    fn shuffle(&mut self) -> Result<Value> {
        let operands = [self.typed_operand()?, self.next_operand()?];
        self.text.expect(b',')?;
        let mask = self.text.typed_constant()?;
        at(self.start, self.emit_shuffle(operands, &mask))
    }

    /// The indexes of an `extractvalue` or `insertvalue`.
    fn member_path(&mut self) -> Result<SmallVec<[u32; 4]>> {
        self.text.expect(b',')?;
        let mut path = smallvec::smallvec![self.text.number()?];
        while self.text.eat_operand_comma() {
            path.push(self.text.number()?);
        }
        Ok(path)
    }

    fn extract_value(&mut self) -> Result<Value> {
        let (aggregate, path) = (self.typed_operand()?, self.member_path()?);
        at(self.start, self.emit_extract_value(aggregate, &path))
    }

    fn insert_value(&mut self) -> Result<Value> {
        let operands = [self.typed_operand()?, self.next_operand()?];
        let path = self.member_path()?;
        at(self.start, self.emit_insert_value(operands, &path))
    }
}
