//! Reads `call`, `invoke` and `callbr`.

use std::sync::Arc;

use rcc_ir::*;

use super::{Body, Result};
use crate::construct::{Callee, Meaning, is_intrinsic};
use crate::text::parser::at;
use crate::text::types::ParameterTypes;

/// A call up to its arguments.
struct Head {
    signature: Signature,
    stated_types: Option<ParameterTypes>,
    callee: Callee,
}

impl Body<'_, '_> {
    pub(super) fn call(&mut self, tail: TailCall) -> Result<Value> {
        let flags = self.text.flags();
        let head = self.head()?;
        if let Callee::Intrinsic(Meaning::Debug(kind)) = head.callee {
            return self.note_debug_intrinsic(kind);
        }
        self.rest_of_call(head, flags, |id| Op::Call(id, tail))
    }

    pub(super) fn invoke(&mut self) -> Result<Value> {
        let invoke = self.terminating_call(Op::Invoke)?;
        self.text.expect_word("unwind")?;
        self.successor()?;
        Ok(invoke)
    }

    pub(super) fn call_branch(&mut self) -> Result<Value> {
        let call = self.terminating_call(Op::CallBr)?;
        self.successor_list()?;
        Ok(call)
    }

    /// A call, up to and with its first successor.
    fn terminating_call(&mut self, op: fn(SignatureId) -> Op) -> Result<Value> {
        let head = self.head()?;
        let call = self.rest_of_call(head, Flags::empty(), op)?;
        self.text.expect_word("to")?;
        self.successor()?;
        Ok(call)
    }

    fn head(&mut self) -> Result<Head> {
        let mut signature = Signature::new(Type::VOID, &[]);
        signature.convention = self.text.convention()?;
        self.text.param_attributes(&mut signature.result)?;
        let pointer = Type::pointer(self.text.address_space()?.unwrap_or(0));
        signature.result.ty = self.text.ty()?;
        let stated_types = (self.text.peek() == b'(').then(|| self.text.parameter_types());
        Ok(Head {
            signature,
            stated_types: stated_types.transpose()?,
            callee: self.callee(pointer)?,
        })
    }

    fn callee(&mut self, pointer: Type) -> Result<Callee> {
        if self.text.eat_word("asm") {
            return self.inline_asm().map(Callee::Value);
        }
        if let Some(meaning) = self.intrinsic_name()? {
            return Ok(Callee::Intrinsic(meaning));
        }
        self.operand(pointer).map(Callee::Value)
    }

    fn inline_asm(&mut self) -> Result<Value> {
        let mut asm = InlineAsm {
            side_effects: self.text.eat_word("sideeffect"),
            align_stack: self.text.eat_word("alignstack"),
            intel_dialect: self.text.eat_word("inteldialect"),
            can_unwind: self.text.eat_word("unwind"),
            template: self.text.string()?.as_ref().into(),
            constraints: BString::default(),
        };
        self.text.expect(b',')?;
        asm.constraints = self.text.string()?.as_ref().into();
        Ok(self.function.inline_asm(Arc::new(asm)))
    }

    /// Completes the signature, and leaves the operands in memory.
    fn arguments(&mut self, head: &mut Head) -> Result<()> {
        let signature = &mut head.signature;
        signature.params = std::mem::take(&mut self.memory.params);
        signature.params.clear();
        self.memory.arguments.clear();
        let mut first = true;
        self.text.expect(b'(')?;
        while self.text.in_list(b')', &mut first)? {
            // A musttail call writes this to pass on its caller's variable arguments.
            if self.text.eat_word("...") {
                continue;
            }
            let mut param = Param::new(self.text.ty()?);
            self.text.param_attributes(&mut param)?;
            let argument = self.argument(param.ty)?;
            self.memory.arguments.push(argument);
            signature.params.push(param);
        }
        self.text.function_attributes(&mut signature.attributes)?;
        if self.text.peek() == b'[' {
            self.operand_bundles(head.callee)?;
        }
        if let Some(ParameterTypes { fixed, is_variadic }) = &head.stated_types {
            let compared = if *is_variadic {
                fixed.len()
            } else {
                usize::MAX
            };
            let given = signature.params.iter().map(|param| &param.ty);
            if !given.take(compared).eq(fixed) {
                return Err(self.error("the arguments do not match the function type"));
            }
            signature.fixed_params = is_variadic.then_some(fixed.len() as u32);
        }
        Ok(())
    }

    #[inline]
    fn argument(&mut self, ty: Type) -> Result<Value> {
        if ty != Type::METADATA {
            return self.operand(ty);
        }
        let start = *self.text;
        if self.text.peek() == b'!' && self.text.peek_at(1) == b'"' {
            self.text.expect(b'!')?;
            let number = at(start.offset(), constrained::number_of(&self.text.string()?))?;
            return Ok(self.function.int(Type::I32, number));
        }
        let node = self.text.node_reference()?;
        let node = node.ok_or_else(|| start.expected("a numbered metadata node"))?;
        Ok(self.function.metadata(node))
    }

    fn operand_bundles(&mut self, callee: Callee) -> Result<()> {
        let mut inside = *self.text;
        inside.expect(b'[')?;
        at(inside.offset(), callee.allow_bundle(&inside.string()?))?;
        self.text.skip()
    }

    /// The arguments, and then the call is made.
    #[inline]
    fn rest_of_call(
        &mut self,
        mut head: Head,
        flags: Flags,
        op: impl Fn(SignatureId) -> Op,
    ) -> Result<Value> {
        self.arguments(&mut head)?;
        let call = self.emit_call(head.callee, &mut head.signature, flags, op);
        self.memory.params = head.signature.params;
        at(self.start, call)
    }

    /// Takes the name of an intrinsic, if one comes next. It need not have been declared.
    #[inline]
    fn intrinsic_name(&mut self) -> Result<Option<Meaning>> {
        let mut ahead = *self.text;
        if ahead.peek() != b'@' || !matches!(ahead.peek_at(1), b'l' | b'"') {
            return Ok(None);
        }
        let name = ahead.name(b'@')?;
        if !is_intrinsic(name.text()) {
            return Ok(None);
        }
        let found = match self.scratch.intrinsics.get(&name) {
            Some(&known) => known,
            None => {
                let found = at(self.text.offset(), Meaning::of(self.module, name.text()))?;
                self.scratch.intrinsics.insert(name, found);
                found
            }
        };
        *self.text = ahead;
        Ok(Some(found))
    }
}
