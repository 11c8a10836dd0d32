//! Recognises calls of intrinsics, and brings those of older releases up to date.

use rcc_ir::*;

use super::{Body, Result};
use crate::ReadError;
use crate::text::parser::{at, target_intrinsic};

/// What a name that starts with `llvm.` stands for.
#[derive(Clone, Copy)]
pub(super) enum Meaning {
    Operation(Intrinsic),
    Debug(DebugRecordKind),
    /// An annotation, which is dropped. If it gives a value, that is its first argument.
    Hint,
}

/// Whether `name` is `base` followed by nothing but the names of overloaded types.
fn is_overload_of(name: &[u8], base: &str) -> bool {
    let is_type = |suffix: &[u8]| {
        matches!(suffix, [b'i' | b'f' | b'p' | b'v' | b'a', b'0'..=b'9', ..])
            || [&b"bf16"[..], b"s_", b"sl_"]
                .iter()
                .any(|start| suffix.starts_with(start))
    };
    match name.strip_prefix(base.as_bytes()) {
        Some([]) => true,
        Some([b'.', suffix @ ..]) => is_type(suffix),
        _ => false,
    }
}

fn meaning(name: &[u8]) -> Option<Meaning> {
    const OTHERS: [(&str, Meaning); 12] = [
        ("dbg.value", Meaning::Debug(DebugRecordKind::Value)),
        ("dbg.assign", Meaning::Debug(DebugRecordKind::Value)),
        ("dbg.declare", Meaning::Debug(DebugRecordKind::Declare)),
        ("dbg.addr", Meaning::Debug(DebugRecordKind::Declare)),
        ("dbg.label", Meaning::Debug(DebugRecordKind::Label)),
        ("flt.rounds", Meaning::Operation(Intrinsic::GetRounding)),
        ("annotation", Meaning::Hint),
        ("ptr.annotation", Meaning::Hint),
        ("var.annotation", Meaning::Hint),
        ("codeview.annotation", Meaning::Hint),
        ("fake.use", Meaning::Hint),
        ("ssa.copy", Meaning::Hint),
    ];
    let own =
        Intrinsic::from_name(name).map(|found| (found.info().name, Meaning::Operation(found)));
    let mut candidates = own.into_iter().chain(OTHERS);
    Some(candidates.find(|entry| is_overload_of(name, entry.0))?.1)
}

impl Body<'_, '_> {
    /// Takes the name of an intrinsic, if one comes next. It need not have been declared.
    #[inline]
    pub(super) fn intrinsic_name(&mut self) -> Result<Option<Meaning>> {
        let mut ahead = *self.text;
        if ahead.peek() != b'@' || !matches!(ahead.peek_at(1), b'l' | b'"') {
            return Ok(None);
        }
        let name = ahead.name(b'@')?;
        let Some(short_name) = name.text().strip_prefix(b"llvm.") else {
            return Ok(None);
        };
        let found = match self.scratch.intrinsics.get(&name) {
            Some(&known) => known,
            None => {
                let what = format_args!("the intrinsic @{name}");
                let unknown = || ReadError::unsupported(self.text.offset(), what);
                let found = match target_intrinsic(self.text.module, short_name, Effects::Unknown) {
                    Some(own) => Meaning::Operation(at(self.text.offset(), own)?),
                    None => meaning(short_name).ok_or_else(unknown)?,
                };
                self.scratch.intrinsics.insert(name.clone(), found);
                found
            }
        };
        *self.text = ahead;
        Ok(Some(found))
    }

    /// The arguments are in the scratch memory.
    pub(super) fn emit_intrinsic(
        &mut self,
        meaning: Meaning,
        signature: &Signature,
        flags: Flags,
    ) -> Result<Value> {
        let ty = signature.result.ty;
        let Meaning::Operation(intrinsic) = meaning else {
            return self.drop_hint(ty);
        };
        let mut arguments = std::mem::take(&mut self.scratch.operands);
        let mut call = Value::NONE;
        if self.upgrade(intrinsic, &mut arguments) {
            let mut pointers = signature
                .params
                .iter()
                .filter(|param| param.ty.is_pointer());
            let aligns = [(); 2].map(|()| pointers.next().and_then(|param| param.align));
            let mut aligns = aligns.map(Option::unwrap_or_default);
            if let Some(address) = intrinsic.masked_address() {
                aligns = [
                    self.masked_alignment(signature, address, &mut arguments)?,
                    Align::ONE,
                ];
            }
            let module = self.text.module;
            if matches!(intrinsic, Intrinsic::Target(own) if module.target_intrinsics.takes_access_size(own))
            {
                let element = signature
                    .params
                    .last()
                    .map_or(Type::VOID, |address| address.pointee);
                let size = if element.is_int() {
                    element.bits() / 8
                } else {
                    0
                };
                arguments.push(self.function.int(Type::I32, size.into()));
            }
            let op = Op::Intrinsic(intrinsic, aligns);
            call = self.emit_flagged(op, ty, &arguments, flags);
        }
        self.scratch.operands = arguments;
        Ok(call)
    }

    /// Before LLVM 22 the alignment was an argument after the address, which is taken out.
    fn masked_alignment(
        &self,
        signature: &Signature,
        address: usize,
        arguments: &mut Vec<Value>,
    ) -> Result<Align> {
        if arguments.len() != 4 {
            let stated = signature.params.get(address).and_then(|param| param.align);
            return Ok(stated.unwrap_or_default());
        }
        let stated = self.function.as_unsigned(arguments.remove(address + 1));
        // Zero stood for the element's own alignment, and less is always safe.
        let align = stated.and_then(|bytes| Align::new(bytes.max(1)));
        align.ok_or_else(|| self.error("the alignment must be a constant power of two"))
    }

    fn drop_hint(&mut self, ty: Type) -> Result<Value> {
        match self.scratch.operands.first() {
            _ if ty == Type::VOID => Ok(Value::NONE),
            Some(&value) if self.function.ty(value) != ty => {
                Err(self.error("an annotation must give the type of its first argument"))
            }
            Some(&value) if self.can_stand_for(value) => Ok(value),
            Some(&value) => Ok(self.emit(Op::Freeze, ty, &[value])),
            None => Err(self.error("the annotation has no argument to give")),
        }
    }

    /// Changes the arguments to LLVM 22's. False if the call is to be dropped.
    fn upgrade(&mut self, intrinsic: Intrinsic, arguments: &mut Vec<Value>) -> bool {
        match (intrinsic, arguments.as_slice()) {
            (Intrinsic::LifetimeStart | Intrinsic::LifetimeEnd, &[_, object] | &[object]) => {
                arguments.drain(..arguments.len() - 1);
                matches!(
                    self.function.op(object),
                    Op::Alloca { .. } | Op::Placeholder
                )
            }
            (Intrinsic::ObjectSize, [_, _] | [_, _, _]) => {
                arguments.resize(4, self.function.bool(false));
                true
            }
            _ => true,
        }
    }
}
