//! Reads `call`, `invoke` and `callbr`.

use std::sync::Arc;

use bstr::ByteSlice;
use rcc_ir::*;

use super::intrinsics::Meaning;
use super::{Body, Result};
use crate::ReadError;
use crate::text::types::ParameterTypes;

/// A signature that this thread has met, and its id in the last body that used it.
pub(super) struct KnownSignature {
    shared: Arc<Signature>,
    body: usize,
    id: SignatureId,
}

enum Callee {
    Value(Value),
    Intrinsic(Meaning),
}

/// A call up to its arguments.
struct Head {
    signature: Signature,
    stated_types: Option<ParameterTypes>,
    callee: Callee,
}

impl Body<'_, '_> {
    pub(super) fn call(&mut self, tail: TailCall) -> Result<Value> {
        let flags = self.text.flags();
        let mut head = self.head()?;
        let call = match head.callee {
            Callee::Intrinsic(Meaning::Debug(kind)) => return self.note_debug_intrinsic(kind),
            Callee::Intrinsic(meaning) => {
                self.arguments(&mut head)?;
                self.emit_intrinsic(meaning, &head.signature, flags)?
            }
            Callee::Value(_) => {
                self.arguments(&mut head)?;
                self.emit_call(&mut head.signature, flags, |id| Op::Call(id, tail))
            }
        };
        self.scratch.params = head.signature.params;
        Ok(call)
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
        let mut head = self.head()?;
        if let Callee::Intrinsic(_) = head.callee {
            return Err(ReadError::unsupported(self.start, "invoking an intrinsic"));
        }
        self.arguments(&mut head)?;
        let call = self.emit_call(&mut head.signature, Flags::empty(), op);
        self.scratch.params = head.signature.params;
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

    /// Completes the signature, and leaves the operands in the scratch memory.
    fn arguments(&mut self, head: &mut Head) -> Result<()> {
        let signature = &mut head.signature;
        signature.params = std::mem::take(&mut self.scratch.params);
        signature.params.clear();
        self.scratch.operands.clear();
        if let Callee::Value(callee) = head.callee {
            self.scratch.operands.push(callee);
        }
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
            self.scratch.operands.push(argument);
            signature.params.push(param);
        }
        self.text.function_attributes(&mut signature.attributes)?;
        if self.text.peek() == b'[' {
            self.operand_bundles(&head.callee)?;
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
        let node = self.text.node_reference()?;
        let node = node.ok_or_else(|| start.expected("a numbered metadata node"))?;
        Ok(self.function.metadata(node))
    }

    /// The bundles of `llvm.assume` are hints; all others change what a call does.
    fn operand_bundles(&mut self, callee: &Callee) -> Result<()> {
        if let Callee::Intrinsic(Meaning::Operation(Intrinsic::Assume)) = callee {
            return self.text.skip();
        }
        self.text.expect(b'[')?;
        let (start, tag) = (self.text.offset(), self.text.string()?);
        let what = format_args!("the operand bundle \"{:.80}\"", tag.as_bstr());
        Err(ReadError::unsupported(start, what))
    }

    fn emit_call(
        &mut self,
        signature: &mut Signature,
        flags: Flags,
        op: impl FnOnce(SignatureId) -> Op,
    ) -> Value {
        let operands = std::mem::take(&mut self.scratch.operands);
        if let Op::Global { id, offset: 0 } = self.function.op(operands[0])
            && let Some(declared) = self.text.module.globals[id].signature()
        {
            inherit_abi(signature, declared);
        }
        let op = op(self.signature_id(signature));
        let call = self.emit_flagged(op, signature.result.ty, &operands, flags);
        self.scratch.operands = operands;
        call
    }

    /// Equal signatures share one allocation in a thread, and one id in a function.
    fn signature_id(&mut self, signature: &Signature) -> SignatureId {
        let (signatures, body) = (&mut self.scratch.signatures, self.scratch.bodies_read);
        if let Some(known) = signatures.get_mut(signature) {
            if known.body != body {
                known.body = body;
                known.id = self.function.add_signature(Arc::clone(&known.shared));
            }
            return known.id;
        }
        let shared = Arc::new(signature.clone());
        let id = self.function.add_signature(Arc::clone(&shared));
        signatures.insert(Arc::clone(&shared), KnownSignature { shared, body, id });
        id
    }
}

/// A direct call passes its arguments as the callee's declaration says, even where the call does
/// not repeat the attributes.
fn inherit_abi(call: &mut Signature, declared: &Signature) {
    const ABI: ParamFlags = ParamFlags::ZEROEXT
        .union(ParamFlags::SIGNEXT)
        .union(ParamFlags::INREG)
        .union(ParamFlags::BYVAL)
        .union(ParamFlags::SRET)
        .union(ParamFlags::NEST);
    let fixed = call
        .fixed_params
        .map_or(call.params.len(), |count| count as usize);
    let same_type = call.fixed_params == declared.fixed_params
        && fixed == declared.params.len()
        && call.result.ty == declared.result.ty
        && (call.params.iter().zip(&declared.params)).all(|(given, own)| given.ty == own.ty);
    if !same_type {
        return;
    }
    let params = call.params.iter_mut().zip(&declared.params);
    for (given, own) in params.chain([(&mut call.result, &declared.result)]) {
        if own.flags.intersects(ABI) && !given.flags.intersects(ABI) {
            given.flags |= own.flags & ABI;
            given.pointee = own.pointee;
            given.align = given.align.or(own.align);
        }
    }
}
