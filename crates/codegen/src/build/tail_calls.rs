//! Calls that become jumps.
//!
//! The callee's arguments on the stack take the place of the caller's. Under `tailcc` a function
//! takes its own arguments off the stack, so their sizes may differ: the caller enlarges its area
//! on entry to the most that it will need, and each exit releases what is left over.

use rcc_ir::{Error, Intrinsic, Linkage, Op, ParamFlags, Result, Signature, TailCall, Type, Value};

use super::Builder;
use crate::abi::{Assignment, Outgoing, Parts, checked_pop};
use crate::dag::{Kind, Memory};
use crate::machine::Area;
use crate::target::Target;

const EXTENSIONS: ParamFlags = ParamFlags::ZEROEXT.union(ParamFlags::SIGNEXT);

fn has_parameter(signature: &Signature, flag: ParamFlags) -> bool {
    (signature.params.iter()).any(|param| param.flags.contains(flag))
}

impl<T: Target> Builder<'_, T> {
    /// Whether the IR promises that `call` is a jump if it comes last.
    pub(super) fn is_guaranteed(&self, call: Value) -> bool {
        match self.function.op(call) {
            Op::Call(_, TailCall::Required) => true,
            Op::Call(_, TailCall::Allowed) => {
                self.style(self.signature).pops && self.style(self.site(call)).pops
            }
            _ => false,
        }
    }

    /// The call that `terminator` returns the result of, if the IR allows it to be a jump.
    pub(super) fn tail_call_before(&self, terminator: Value) -> Option<Value> {
        let function = self.function;
        (function.op(terminator) == Op::Return).then_some(())?;
        let has_no_code = |inst: &Value| {
            matches!(
                function.op(*inst),
                Op::Intrinsic(Intrinsic::LifetimeEnd | Intrinsic::Assume, _)
            )
        };
        let call = std::iter::successors(function.previous(terminator), |&inst| {
            function.previous(inst)
        })
        .find(|inst| !has_no_code(inst))?;
        // A jump would hand on the stack as misaligned as it came.
        let is_disabled = || {
            self.signature.attributes.text("disable-tail-calls") == Some("true")
                || self.distrusts_caller()
        };
        match function.op(call) {
            Op::Call(_, TailCall::Required) => return Some(call),
            Op::Call(_, TailCall::Allowed)
                if self.is_guaranteed(call)
                    || self.settings.optimise && !self.returns_twice && !is_disabled() => {}
            _ => return None,
        }
        let (own, given) = (&self.signature.result, &self.site(call).result);
        let result_is_right = match function.operands(terminator).next() {
            Some(returned) => {
                returned == call
                    && self.returns_alike(self.site(call))
                    && given.flags.contains(own.flags & EXTENSIONS)
            }
            // A float that nobody takes may stay behind on a register stack.
            None => {
                let is_word = given.ty.is_int() && given.ty.bits() <= 64 || given.ty.is_pointer();
                given.ty == Type::VOID || is_word
            }
        };
        // The callee would have to return the same pointer.
        let passes_pointer = self.is_guaranteed(call) && own.ty == given.ty && own.ty != Type::VOID;
        (result_is_right && (self.result_pointer.is_none() || passes_pointer)).then_some(call)
    }

    /// Whether a callee with this signature leaves its result where this function must.
    fn returns_alike(&self, site: &Signature) -> bool {
        let ty = site.result.ty;
        ty.is_int() || ty.is_pointer() || {
            let carriers = |signature| {
                let mut parts = Parts::new();
                let fits = self.describe_result(signature, &mut parts).ok()?;
                fits.then(|| parts.iter().map(|part| part.ty).collect::<Vec<Type>>())
            };
            carriers(site) == carriers(self.signature)
        }
    }

    /// The places of the arguments of `call`, as a tail call.
    fn tail_assignment(&self, call: Value) -> Result<Assignment> {
        let site = self.site(call);
        let mut parts = Parts::new();
        self.describe_parameters(site, self.returns_in_memory(site)?, &mut parts)?;
        self.dag.assign_arguments(self.style(site), &parts)
    }

    /// Makes room among the incoming arguments for those of every guaranteed tail call.
    pub(super) fn enlarge_parameters(&mut self) -> Result<()> {
        let mut size = self.parameters.stack_size;
        for &call in &self.tail_calls {
            if self.style(self.signature).pops && self.style(self.site(call)).pops {
                size = size.max(self.tail_assignment(call)?.stack_size);
            }
        }
        let added = size - std::mem::replace(&mut self.parameters.stack_size, size);
        self.machine.frame.added_arguments = checked_pop(added)?.into();
        self.machine.frame.prologue_at_entry |= self.style(self.signature).pops;
        Ok(())
    }

    /// Whether a variadic `musttail` call passes on this function's variable arguments.
    pub(super) fn forwards_arguments(&self) -> bool {
        let mut calls = self.tail_calls.iter();
        self.signature.is_variadic() && calls.any(|&call| self.site(call).is_variadic())
    }

    /// A call that the linker drops does nothing, but a jump would run on into whatever follows it.
    fn jump_may_vanish(&self, call: Value) -> bool {
        let is_weak = |callee| self.module.globals[callee].linkage == Linkage::ExternWeak;
        T::DROPS_WEAK_BRANCHES && self.function.direct_callee(call).is_some_and(is_weak)
    }

    /// Ends the block with a jump to the callee, unless that needs the caller's frame.
    pub(super) fn build_tail_call(&mut self, call: Value) -> Result<bool> {
        let (site, is_guaranteed) = (self.site(call), self.is_guaranteed(call));
        let (mut style, assignment) = (self.style(site), self.tail_assignment(call)?);
        // Incoming arguments were loaded on entry, so their places are free, unless one is `byval`.
        let copies = [site, self.signature].map(|own| has_parameter(own, ParamFlags::BYVAL));
        // A static chain may be in the register that a jump needs for the callee.
        let is_awkward = assignment.stack_size > 0 && copies.contains(&true)
            || has_parameter(site, ParamFlags::NEST) && self.function.direct_callee(call).is_none()
            || self.jump_may_vanish(call);
        let callee = self.function.operand(call, 0);
        if matches!(self.function.op(callee), Op::InlineAsm(_))
            || assignment.stack_size > self.parameters.stack_size
            || !assignment.by_reference.is_empty()
            || style.pops != self.style(self.signature).pops
            || !self.target.allows_tail_call(style.convention)
            || is_awkward && !is_guaranteed
        {
            return match self.function.op(call) {
                Op::Call(_, TailCall::Required) => Err(Error::unsupported("this 'musttail' call")),
                _ => Ok(false),
            };
        }
        let callee = self.node(callee)?;
        let hidden = self.hidden_pointer();
        let mut arguments = Outgoing::default();
        self.gather_arguments(call, hidden, &mut arguments)?;
        self.set_copies_aside(&mut arguments);
        self.build_guard(true);
        let spare = self.parameters.stack_size - assignment.stack_size;
        let start = if style.pops { spare } else { 0 };
        let (mut operands, mut transfer) =
            (self.dag).pass_arguments(callee, &arguments, &assignment, (Area::Incoming, start));
        if is_guaranteed && style.variadic && self.signature.is_variadic() {
            for &(place, ty, register) in &self.forwarded {
                operands.push(self.dag.node(Kind::Input(register), ty, &[]));
                transfer.operands.push(place);
            }
            style.variadic = false;
        }
        (transfer.style, transfer.popped) = (style, checked_pop(start)?);
        let transfer = self.dag.add_transfer(transfer);
        self.dag
            .node(Kind::TailCall(transfer), Type::VOID, &operands);
        Ok(true)
    }

    /// Copies the `byval` arguments, which may lie where others are about to be stored.
    fn set_copies_aside(&mut self, arguments: &mut Outgoing) {
        for (part, value) in arguments.parts.iter_mut().zip(&mut arguments.values) {
            if let Some(size) = part.copied {
                let (copy, memory) = self.dag.temporary(size);
                let source = (*value, Memory::plain(part.source_align));
                self.dag
                    .copy_bytes(Intrinsic::Memcpy, [(copy, memory), source], size);
                (*value, part.source_align) = (copy, memory.access.align);
            }
        }
    }
}
