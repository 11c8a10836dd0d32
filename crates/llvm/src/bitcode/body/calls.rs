//! Reads `call`, `invoke` and `callbr`.

use std::sync::Arc;

use rcc_ir::*;

use super::Body;
use crate::bitcode::constants::Slot;
use crate::bitcode::stream::Fields;
use crate::bitcode::types::FunctionType;
use crate::bitcode::{damaged, entry, operations};
use crate::construct::{Callee, Meaning};

/// The record of an operand bundle, which comes before that of its call.
pub(super) const BUNDLE: u32 = 55;

const CONVENTION_MASK: u64 = 0x3ff;

/// What a record says of a call before its type.
struct Head {
    attributes: u64,
    convention: u64,
    flags: Flags,
}

impl Head {
    fn new(attributes: u64, convention: u64) -> Self {
        Head {
            attributes,
            convention: convention & CONVENTION_MASK,
            flags: Flags::empty(),
        }
    }
}

impl Body<'_, '_> {
    pub(super) fn note_bundle(&mut self, mut fields: Fields<'_>) -> Result<()> {
        self.bundle = Some(fields.next()?);
        Ok(())
    }

    pub(super) fn call(&mut self, fields: &mut Fields<'_>) -> Result<Value> {
        const TAIL: u64 = 1;
        const MUST_TAIL: u64 = 1 << 14;
        const NO_TAIL: u64 = 1 << 16;
        const HAS_FLAGS: u64 = 1 << 17;
        let [attributes, bits] = fields.array()?;
        let mut head = Head::new(attributes, bits >> 1);
        if bits & HAS_FLAGS != 0 {
            head.flags = operations::fast_math(fields.next()?);
        }
        let tail = match bits {
            _ if bits & MUST_TAIL != 0 => TailCall::Required,
            _ if bits & NO_TAIL != 0 => TailCall::Never,
            _ if bits & TAIL != 0 => TailCall::Allowed,
            _ => TailCall::No,
        };
        self.rest_of_call(head, fields, |id| Op::Call(id, tail))
    }

    pub(super) fn invoke(&mut self, fields: &mut Fields<'_>) -> Result<Value> {
        let [attributes, convention, normal, unwind] = fields.array()?;
        self.successors(&[normal, unwind])?;
        self.rest_of_call(Head::new(attributes, convention), fields, Op::Invoke)
    }

    pub(super) fn call_branch(&mut self, fields: &mut Fields<'_>) -> Result<Value> {
        let [attributes, bits, fall_through] = fields.array()?;
        self.successors(&[fall_through])?;
        self.successors(fields.counted()?.0)?;
        self.rest_of_call(Head::new(attributes, bits >> 1), fields, Op::CallBr)
    }

    /// The type, the callee and the arguments, and then the call is made.
    #[inline]
    fn rest_of_call(
        &mut self,
        head: Head,
        fields: &mut Fields<'_>,
        op: impl Fn(SignatureId) -> Op,
    ) -> Result<Value> {
        let ty = self.reader.types.function(fields.next()?);
        let (callee, ty) = (self.callee(fields)?, ty?);
        if let Some(tag) = self.bundle.take() {
            callee.allow_bundle(entry(&self.reader.bundle_tags, tag, "bundle tag")?)?;
        }
        if let Callee::Intrinsic(Meaning::Debug(kind)) = callee {
            return self.note_debug_intrinsic(kind, fields);
        }
        let mut signature = self.arguments(ty, fields)?;
        signature.convention = operations::convention(head.convention)?;
        (self.reader.attributes).apply(head.attributes, &mut signature)?;
        let call = self.emit_call(callee, &mut signature, head.flags, op);
        self.memory.params = signature.params;
        call
    }

    fn callee(&mut self, fields: &mut Fields<'_>) -> Result<Callee> {
        let (number, ty) = self.typed_number(fields)?;
        match self.slot(number) {
            Some(&Slot::Intrinsic(meaning)) => Ok(Callee::Intrinsic(meaning)),
            Some(Slot::InlineAsm(asm)) => {
                let asm = Arc::clone(asm);
                Ok(Callee::Value(self.function.inline_asm(asm)))
            }
            _ => self.value(number, ty).map(Callee::Value),
        }
    }

    /// Leaves the operands in memory, and returns the signature without its attributes.
    fn arguments(&mut self, ty: &FunctionType, fields: &mut Fields<'_>) -> Result<Signature> {
        let mut signature = Signature::new(ty.result, &[]);
        signature.fixed_params = ty.is_variadic.then_some(ty.params.len() as u32);
        signature.params = std::mem::take(&mut self.memory.params);
        signature.params.clear();
        self.memory.arguments.clear();
        for &param in &ty.params {
            let argument = match param {
                Type::METADATA => self.metadata_argument(fields)?,
                _ => self.operand(fields, param)?,
            };
            self.memory.arguments.push(argument);
            signature.params.push(Param::new(param));
        }
        while ty.is_variadic && !fields.is_empty() {
            let argument = self.typed_operand(fields)?;
            self.memory.arguments.push(argument);
            (signature.params).push(Param::new(self.function.ty(argument)));
        }
        Ok(signature)
    }

    fn metadata_argument(&mut self, fields: &mut Fields<'_>) -> Result<Value> {
        let number = self.operand_number(fields)?;
        if let crate::bitcode::metadata::Entry::String(word) = self.entries.get(number)? {
            return Ok(self.function.int(Type::I32, constrained::number_of(word)?));
        }
        let node = self.entries.node(number)?;
        let node = node.ok_or_else(|| damaged("an argument is no metadata node"))?;
        Ok(self.function.metadata(node))
    }
}
