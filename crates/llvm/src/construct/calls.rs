//! Makes calls, whose arguments are in the [`Memory`](super::Memory).

use std::sync::Arc;

use bstr::ByteSlice;
use rcc_ir::*;

use super::{Construction, Meaning};

/// The attributes that change how an argument is passed.
const ABI: ParamFlags = ParamFlags::ZEROEXT
    .union(ParamFlags::SIGNEXT)
    .union(ParamFlags::INREG)
    .union(ParamFlags::BYVAL)
    .union(ParamFlags::SRET)
    .union(ParamFlags::NEST);

/// A signature that this thread has met, and its id in the last body that used it.
pub(super) struct KnownSignature {
    shared: Arc<Signature>,
    body: usize,
    id: SignatureId,
}

#[derive(Clone, Copy)]
pub enum Callee {
    Value(Value),
    Intrinsic(Meaning),
}

impl Callee {
    /// The bundles of `llvm.assume` are hints, and are dropped. All others change what a call does.
    pub fn allow_bundle(self, tag: &[u8]) -> Result<()> {
        if let Callee::Intrinsic(Meaning::Operation(Intrinsic::Assume)) = self {
            return Ok(());
        }
        let what = format_args!("the operand bundle \"{:.80}\"", tag.as_bstr());
        Err(Error::unsupported(what))
    }
}

impl Construction<'_> {
    /// A `call`, `invoke` or `callbr`, as `op` says. Gives `NONE` if it leaves nothing in the IR.
    #[inline]
    pub fn emit_call(
        &mut self,
        callee: Callee,
        signature: &mut Signature,
        flags: Flags,
        op: impl Fn(SignatureId) -> Op,
    ) -> Result<Value> {
        let callee = match callee {
            Callee::Value(callee) => callee,
            // An `invoke` needs a callee, and empty assembly does just as little.
            Callee::Intrinsic(Meaning::Operation(Intrinsic::DoNothing))
                if matches!(op(SignatureId::NONE), Op::Invoke(_))
                    && signature.params.is_empty()
                    && signature.result.ty == Type::VOID =>
            {
                self.function.inline_asm(Arc::new(InlineAsm::default()))
            }
            Callee::Intrinsic(_) if op(SignatureId::NONE).is_terminator() => {
                return Err(Error::unsupported("invoking an intrinsic"));
            }
            Callee::Intrinsic(meaning) => return self.emit_intrinsic(meaning, signature, flags),
        };
        if let Op::Global { id, offset: 0 } = self.function.op(callee)
            && !self.memory.has_plain_abi[id]
            && let Some(declared) = self.module.globals[id].signature()
        {
            let mut params = declared.params.iter().chain([&declared.result]);
            self.memory.has_plain_abi[id] = !params.any(|param| param.flags.intersects(ABI));
            inherit_abi(signature, declared);
        }
        let op = op(self.signature_id(signature));
        let mut operands = std::mem::take(&mut self.memory.arguments);
        operands.insert(0, callee);
        let call = self.emit_flagged(op, signature.result.ty, &operands, flags);
        self.memory.arguments = operands;
        Ok(call)
    }

    /// Equal signatures share one allocation in a thread, and one id in a function.
    fn signature_id(&mut self, signature: &Signature) -> SignatureId {
        let (signatures, body) = (&mut self.memory.signatures, self.memory.bodies_begun);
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
