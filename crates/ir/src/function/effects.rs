//! What an instruction may do besides giving its value.

use super::*;

impl Function {
    /// The memory that `inst` may touch. The address of a load or store counts as an argument.
    /// Volatile and ordered accesses may do anything, so that nothing moves across them.
    #[inline]
    pub fn memory_effects(&self, module: &Module, inst: Value) -> MemoryEffects {
        let is_ordered = |x: Access| x.volatile || x.ordering > AtomicOrdering::Unordered;
        match self.op(inst) {
            Op::Load(access) | Op::Store(access) if is_ordered(access) => MemoryEffects::all(),
            Op::Load(_) => MemoryEffects::READ_ARGUMENTS,
            Op::Store(_) => MemoryEffects::WRITE_ARGUMENTS,
            Op::AtomicRmw(..) | Op::CmpXchg { .. } | Op::Fence(..) | Op::VaArg => {
                MemoryEffects::all()
            }
            Op::Call(id, _) | Op::Invoke(id) | Op::CallBr(id) => self.call_memory(module, inst, id),
            Op::Intrinsic(intrinsic, _) => match intrinsic.info().effects {
                Effects::Pure => MemoryEffects::empty(),
                Effects::Pinned => MemoryEffects::INACCESSIBLE,
                Effects::Convergent(effects) => effects | MemoryEffects::INACCESSIBLE,
                Effects::Memory(effects) if !self.is_volatile(inst) => effects,
                _ => MemoryEffects::all(),
            },
            _ => MemoryEffects::empty(),
        }
    }

    fn call_memory(&self, module: &Module, call: Value, id: SignatureId) -> MemoryEffects {
        let site = self.signature(id);
        let mut effects = site.attributes.memory;
        if let Some(callee) = self.callee_signature(module, call) {
            effects &= callee.attributes.memory;
        }
        if let Op::InlineAsm(asm) = self.op(self.operand(call, 0))
            && self.asm(asm).side_effects
        {
            effects |= MemoryEffects::INACCESSIBLE;
        }
        // The copy of a `byval` argument is made by the call, whatever the callee does.
        if !effects.contains(MemoryEffects::READ_ARGUMENTS)
            && site
                .params
                .iter()
                .any(|param| param.flags.contains(ParamFlags::BYVAL))
        {
            effects |= MemoryEffects::READ_ARGUMENTS;
        }
        effects
    }

    /// The signature that the module gives the function which `call` names directly.
    #[inline]
    pub fn callee_signature<'m>(&self, module: &'m Module, call: Value) -> Option<&'m Signature> {
        Some(module.globals[self.direct_callee(call)?].signature()?)
    }

    /// The flags that a call site and its callee give argument number `index`.
    pub fn argument_flags(&self, module: &Module, call: Value, index: usize) -> ParamFlags {
        let site = self.op(call).signature().map(|id| &**self.signature(id));
        let flags = |signature: Option<&Signature>| Some(signature?.params.get(index)?.flags);
        flags(site).unwrap_or_default()
            | flags(self.callee_signature(module, call)).unwrap_or_default()
    }

    /// Whether `inst` is a volatile access, copy or fill.
    #[inline]
    pub fn is_volatile(&self, inst: Value) -> bool {
        use Intrinsic::*;
        match self.op(inst) {
            Op::Load(access) | Op::Store(access) => access.volatile,
            Op::AtomicRmw(_, access) | Op::CmpXchg { access, .. } => access.volatile,
            Op::Intrinsic(Memcpy | MemcpyInline | Memmove | Memset | MemsetInline, _) => {
                self.as_unsigned(self.operand(inst, 3)) != Some(0)
            }
            _ => false,
        }
    }

    #[inline]
    pub fn may_read(&self, module: &Module, inst: Value) -> bool {
        self.memory_effects(module, inst)
            .intersects(MemoryEffects::READ)
    }

    #[inline]
    pub fn may_write(&self, module: &Module, inst: Value) -> bool {
        self.memory_effects(module, inst)
            .intersects(MemoryEffects::WRITE)
    }

    /// Whether an exception may come out of `inst`.
    pub fn may_unwind(&self, module: &Module, inst: Value) -> bool {
        match self.op(inst) {
            Op::Call(..) | Op::Invoke(_) | Op::CallBr(_) => match self.op(self.operand(inst, 0)) {
                Op::InlineAsm(asm) => self.asm(asm).can_unwind,
                _ => !self
                    .call_flags(module, inst)
                    .contains(FunctionFlags::NOUNWIND),
            },
            op => op == Op::Resume,
        }
    }

    /// Whether `inst` calls a function such as `setjmp`.
    #[inline]
    pub fn returns_twice(&self, module: &Module, inst: Value) -> bool {
        match self.op(inst) {
            Op::Intrinsic(intrinsic, _) => intrinsic == Intrinsic::SetJump,
            op => {
                op.signature().is_some()
                    && (self.call_flags(module, inst)).contains(FunctionFlags::RETURNS_TWICE)
            }
        }
    }

    /// Whether what follows `inst` is sure to run once `inst` starts: it cannot unwind, exit or
    /// loop for ever.
    #[inline]
    pub fn always_continues(&self, module: &Module, inst: Value) -> bool {
        match self.op(inst) {
            Op::Call(..) | Op::Invoke(_) | Op::CallBr(_) => {
                let returns = match self.op(self.operand(inst, 0)) {
                    Op::InlineAsm(asm) => !self.asm(asm).side_effects,
                    _ => self
                        .call_flags(module, inst)
                        .contains(FunctionFlags::WILLRETURN),
                };
                returns && !self.may_unwind(module, inst)
            }
            Op::Intrinsic(intrinsic, _) if intrinsic.info().effects == Effects::Unknown => false,
            Op::Return | Op::Resume | Op::Unreachable => false,
            _ => !self.is_volatile(inst),
        }
    }

    /// Whether the instruction `inst` may be erased when nothing uses its value.
    #[inline]
    pub fn is_removable(&self, module: &Module, inst: Value) -> bool {
        match self.op(inst) {
            Op::Load(_) => !self.may_write(module, inst),
            Op::Intrinsic(Intrinsic::StackSave, _) => true,
            Op::Intrinsic(intrinsic, _) => match intrinsic.info().effects {
                Effects::Convergent(effects) => !effects.intersects(MemoryEffects::WRITE),
                _ => !self.may_write(module, inst),
            },
            Op::Call(_, tail) => {
                tail != TailCall::Required
                    && !self.may_write(module, inst)
                    && self.always_continues(module, inst)
            }
            Op::Store(_) | Op::AtomicRmw(..) | Op::CmpXchg { .. } | Op::Fence(..) => false,
            Op::VaArg | Op::LandingPad { .. } => false,
            op => !op.is_terminator(),
        }
    }

    /// Whether the instruction `inst` may run where the program would not have run it, at worst
    /// giving poison. No load may: that depends on its address.
    #[inline]
    pub fn is_speculatable(&self, inst: Value) -> bool {
        match self.op(inst) {
            Op::Binary(op) if op.is_division() => {
                let divisor = self.as_signed(self.operand(inst, 1));
                let is_signed = matches!(op, BinaryOp::SDiv | BinaryOp::SRem);
                divisor.is_some_and(|divisor| divisor != 0 && !(is_signed && divisor == -1))
            }
            // Walking up the stack may fault.
            Op::Intrinsic(Intrinsic::FrameAddress | Intrinsic::ReturnAddress, _) => false,
            Op::Intrinsic(intrinsic, _) => intrinsic.info().effects == Effects::Pure,
            Op::Binary(_) | Op::FNeg | Op::Cast(_) | Op::ICmp(_) | Op::FCmp(_) => true,
            Op::Select | Op::Freeze | Op::Address { .. } | Op::Shuffle(_) => true,
            Op::ExtractElement | Op::InsertElement => true,
            Op::ExtractValue(_) | Op::InsertValue(_) => true,
            _ => false,
        }
    }

    /// Whether a copy of `inst` may be put on another path, as unrolling and threading do.
    pub fn is_duplicable(&self, module: &Module, inst: Value) -> bool {
        let forbidding =
            FunctionFlags::NODUPLICATE | FunctionFlags::CONVERGENT | FunctionFlags::RETURNS_TWICE;
        match self.op(inst) {
            Op::IndirectBranch | Op::CallBr(_) | Op::Intrinsic(Intrinsic::SetJump, _) => false,
            Op::Call(..) | Op::Invoke(_) => !self.call_flags(module, inst).intersects(forbidding),
            Op::Intrinsic(intrinsic, _) if intrinsic.is_convergent() => false,
            _ => self.ty(inst) != Type::TOKEN,
        }
    }

    /// Whether `inst` is an `alloca` of fixed size that runs once.
    #[inline]
    pub fn is_static_alloca(&self, inst: Value) -> bool {
        matches!(self.op(inst), Op::Alloca { .. })
            && self.block_of(inst) == Some(self.entry())
            && matches!(self.op(self.operand(inst, 0)), Op::Int(_))
    }

    /// The bytes that an `alloca` with a constant count takes.
    pub fn alloca_size(&self, types: &Types, inst: Value) -> Option<u64> {
        let Op::Alloca { element, .. } = self.op(inst) else {
            return None;
        };
        types
            .size(element)
            .checked_mul(self.as_unsigned(self.operand(inst, 0))?)
    }
}
