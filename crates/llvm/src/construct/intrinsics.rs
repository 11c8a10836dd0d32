//! Recognises calls of intrinsics, and brings those of older releases up to date.

use rcc_ir::*;

use super::Construction;

const PREFIX: &[u8] = b"llvm.";

/// What a name that starts with `llvm.` stands for.
#[derive(Clone, Copy)]
pub enum Meaning {
    Operation(Intrinsic),
    Debug(DebugRecordKind),
    /// An annotation, which is dropped. If it gives a value, that is its first argument.
    Hint,
    /// `llvm.stackprotector`, which is only a store once LLVM has put its checks into the IR.
    GuardStore,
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
    const OTHERS: &[(&str, Meaning)] = &[
        ("stackprotector", Meaning::GuardStore),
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
    let mut candidates = own.into_iter().chain(OTHERS.iter().copied());
    Some(candidates.find(|entry| is_overload_of(name, entry.0))?.1)
}

/// Whether a function with this name is an operation in the IR, and no global.
pub fn is_intrinsic(name: &[u8]) -> bool {
    name.starts_with(PREFIX) && !name.starts_with(COROUTINE_PREFIX)
}

/// The name without its prefix, if it is in a target's name space.
fn target_name(name: &[u8]) -> Option<&str> {
    let name = name.strip_prefix(PREFIX)?;
    str::from_utf8(name)
        .ok()
        .filter(|_| TargetIntrinsics::is_name(name))
}

/// Only their declarations tell what the intrinsics of a target may do.
pub fn declare_intrinsic(
    module: &Module,
    name: &[u8],
    signature: impl FnOnce() -> Option<Signature>,
) -> Result<()> {
    // One that cannot be read promises nothing, and its calls will get the error.
    if let Some(name) = target_name(name)
        && let Some(signature) = signature()
    {
        let effects = Effects::declared(&signature.attributes);
        module.target_intrinsics.get(name, effects)?;
    }
    Ok(())
}

impl Meaning {
    /// `name` [is an intrinsic's](is_intrinsic).
    pub fn of(module: &Module, name: &[u8]) -> Result<Meaning> {
        if let Some(name) = target_name(name) {
            let own = module.target_intrinsics.get(name, Effects::Unknown);
            return own.map(Meaning::Operation);
        }
        let what = format_args!("the intrinsic @{:.200}", BStr::new(name));
        meaning(&name[PREFIX.len()..]).ok_or_else(|| Error::unsupported(what))
    }
}

impl Construction<'_> {
    pub(super) fn emit_intrinsic(
        &mut self,
        meaning: Meaning,
        signature: &Signature,
        flags: Flags,
    ) -> Result<Value> {
        let ty = signature.result.ty;
        let intrinsic = match meaning {
            Meaning::Operation(intrinsic) => intrinsic,
            Meaning::GuardStore => return self.store_guard(),
            _ => return self.drop_hint(ty),
        };
        let mut arguments = std::mem::take(&mut self.memory.arguments);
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
            let module = self.module;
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
        self.memory.arguments = arguments;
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
        align.ok_or_else(|| Error::new("the alignment must be a constant power of two"))
    }

    fn store_guard(&mut self) -> Result<Value> {
        let [guard, slot] = self.memory.arguments[..] else {
            return Err(Error::new("llvm.stackprotector takes a guard and a slot"));
        };
        let mut access = Access::plain(self.module.types.align(Type::PTR));
        access.volatile = true;
        Ok(self.emit(Op::Store(access), Type::VOID, &[slot, guard]))
    }

    fn drop_hint(&mut self, ty: Type) -> Result<Value> {
        match self.memory.arguments.first() {
            _ if ty == Type::VOID => Ok(Value::NONE),
            Some(&value) if self.function.ty(value) != ty => Err(Error::new(
                "an annotation must give the type of its first argument",
            )),
            Some(&value) if self.can_stand_for(value) => Ok(value),
            Some(&value) => Ok(self.emit(Op::Freeze, ty, &[value])),
            None => Err(Error::new("the annotation has no argument to give")),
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
