//! Calls, tail calls and returns.

use rcc_ir::{
    Align, Composite, Convention, Error, Intrinsic, Op, Param, ParamFlags, Result, Signature,
    TailCall, Type, Value,
};

use super::Builder;
use crate::abi::{Outgoing, Parts, Transfer};
use crate::dag::{Kind, Memory, Node, Nodes};
use crate::machine::Area;
use crate::target::Target;

const EXTENSIONS: ParamFlags = ParamFlags::ZEROEXT.union(ParamFlags::SIGNEXT);

/// The address at which a function returns its result.
#[derive(Clone, Copy)]
pub(super) struct ResultPointer {
    keeper: Keeper,
    /// Whether the IR returns a value, rather than storing through an `sret` parameter.
    is_hidden: bool,
}

#[derive(Clone, Copy)]
enum Keeper {
    /// The node in the entry block, and the register in the others.
    Register(Node, regalloc2::VReg),
    /// A slot of its own, which a second return from `setjmp` finds unchanged.
    Slot(Area),
}

impl ResultPointer {
    pub(super) fn new<T: Target>(
        builder: &mut Builder<T>,
        at_entry: Node,
        is_hidden: bool,
    ) -> Self {
        if !builder.returns_twice {
            let keeper = Keeper::Register(at_entry, builder.export_word(at_entry));
            return ResultPointer { keeper, is_hidden };
        }
        let dag = &mut builder.dag;
        let area = dag.add_slot(dag.word_size(), Align::of(dag.word_size()));
        let slot = dag.stack(area, 0);
        dag.store(at_entry, slot, Memory::plain(Align::ONE));
        ResultPointer {
            keeper: Keeper::Slot(area),
            is_hidden,
        }
    }

    fn node<T: Target>(self, builder: &mut Builder<T>) -> Node {
        match self.keeper {
            Keeper::Register(node, _) if builder.block == builder.function.entry() => node,
            Keeper::Register(_, register) => builder.import_word(register),
            Keeper::Slot(area) => {
                let slot = builder.dag.stack(area, 0);
                builder
                    .dag
                    .load(builder.dag.pointer, slot, Memory::plain(Align::ONE))
            }
        }
    }
}

impl<'a, T: Target> Builder<'a, T> {
    pub(super) fn convention(&self, signature: &Signature) -> Convention {
        self.target
            .convention(signature.convention, signature.is_variadic())
    }

    fn describe(&self, signature: &Signature, param: &Param, parts: &mut Parts) -> Result<()> {
        let (first, convention) = (parts.len(), self.convention(signature));
        for (leaf, _) in self.leaves(param.ty)? {
            self.dag.describe(convention, leaf, param, parts);
        }
        if let Some(composite) = self.module.types.composite(param.ty) {
            for (index, part) in parts[first..].iter_mut().enumerate() {
                part.starts_argument = index == 0;
                part.in_array = matches!(composite, Composite::Array { .. });
            }
        }
        if let (true, Some(part)) = (param.flags.contains(ParamFlags::BYVAL), parts.last_mut()) {
            part.copied = Some(self.module.types.size(param.pointee));
            part.align = param
                .stack_align
                .or(param.align)
                .or(Some(self.module.types.align(param.pointee)));
        }
        Ok(())
    }

    /// `None` if the result does not fit in registers, and so goes through a hidden pointer.
    pub(super) fn result_parts(&self, signature: &Signature) -> Result<Option<Parts>> {
        let mut parts = Parts::new();
        self.describe(signature, &signature.result, &mut parts)?;
        self.target.check_passable(&parts)?;
        Ok((parts.len() <= 1 || self.target.assign_results(&parts).is_some()).then_some(parts))
    }

    pub(super) fn parameter_parts(
        &self,
        signature: &Signature,
        returns_in_memory: bool,
    ) -> Result<Parts> {
        let mut parts = Parts::new();
        if returns_in_memory {
            self.describe(signature, &Param::new(Type::PTR), &mut parts)?;
        }
        signature
            .params
            .iter()
            .try_for_each(|param| self.describe(signature, param, &mut parts))?;
        if signature.is_variadic() {
            parts.iter_mut().for_each(|part| part.is_variadic = true);
        }
        Ok(parts)
    }

    fn site(&self, call: Value) -> &'a Signature {
        let function = self.function;
        function.signature(function.op(call).signature().expect("this is a call"))
    }

    fn arguments(
        &mut self,
        call: Value,
        site: &Signature,
        result_pointer: Option<Node>,
    ) -> Result<Outgoing> {
        let parts = self.parameter_parts(site, result_pointer.is_some())?;
        let mut values: Nodes = result_pointer.into_iter().collect();
        for (argument, param) in self.function.operands(call).skip(1).zip(&site.params) {
            let node = self.moved_node(argument)?;
            self.send(site, node, param.flags, &mut values);
        }
        Ok(Outgoing { parts, values })
    }

    fn send(&mut self, signature: &Signature, node: Node, flags: ParamFlags, values: &mut Nodes) {
        let convention = self.convention(signature);
        for leaf in self.leaves_of(node) {
            self.dag.send(convention, leaf, flags, values);
        }
    }

    pub(super) fn build_call(&mut self, call: Value) -> Result<Node> {
        if let Op::InlineAsm(asm) = self.function.op(self.function.operand(call, 0)) {
            return self.build_asm(call, self.site(call), self.function.asm(asm));
        }
        if matches!(self.function.op(call), Op::Call(_, TailCall::Required)) {
            return Err(Error::unsupported(
                "this 'musttail' call, which is variadic or has 'byval' arguments,",
            ));
        }
        let site = self.site(call);
        let (ty, callee) = (site.result.ty, self.operand(call, 0)?);
        let results = self.result_parts(site)?;
        let in_memory = results
            .is_none()
            .then(|| self.dag.temporary(self.module.types.size(ty)));
        let arguments = self.arguments(call, site, in_memory.map(|(address, _)| address))?;
        let convention = self.convention(site);
        let received = self.dag.call(
            callee,
            convention,
            site.is_variadic(),
            &arguments,
            &results.unwrap_or_default(),
        )?;
        match in_memory {
            _ if ty == Type::VOID => Ok(Node::NONE),
            Some((address, memory)) => self.load_value(ty, address, memory),
            None => {
                let mut received = &received[..];
                self.leafwise(ty, |this, _, leaf, _| {
                    this.dag
                        .receive(convention, leaf, site.result.flags, &mut received)
                })
            }
        }
    }

    /// The call that `terminator` returns the result of, if the IR allows it to be a jump.
    pub(super) fn tail_call_before(&self, terminator: Value) -> Option<Value> {
        let function = self.function;
        (function.op(terminator) == Op::Return && self.target.allows_tail_calls()).then_some(())?;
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
        let is_disabled = || {
            self.signature
                .attributes
                .string("disable-tail-calls")
                .is_some_and(|value| value == "true")
        };
        match function.op(call) {
            Op::Call(_, TailCall::Required) => return Some(call),
            Op::Call(_, TailCall::Allowed)
                if self.settings.optimise && !self.returns_twice && !is_disabled() => {}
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
            None => given.ty == Type::VOID || given.ty.is_int() || given.ty.is_pointer(),
        };
        (result_is_right && self.result_pointer.is_none()).then_some(call)
    }

    /// Whether a callee with this signature leaves its result where this function must.
    fn returns_alike(&self, site: &Signature) -> bool {
        let ty = site.result.ty;
        ty.is_int() || ty.is_pointer() || {
            let carriers = |signature| {
                Some(
                    self.result_parts(signature)
                        .ok()??
                        .iter()
                        .map(|part| part.ty)
                        .collect::<Vec<Type>>(),
                )
            };
            carriers(site) == carriers(self.signature)
        }
    }

    /// Ends the block with a jump to the callee, unless its arguments need the caller's frame.
    pub(super) fn build_tail_call(&mut self, call: Value) -> Result<bool> {
        let site = self.site(call);
        let is_required = matches!(self.function.op(call), Op::Call(_, TailCall::Required));
        let copies = |signature: &Signature| {
            signature
                .params
                .iter()
                .any(|param| param.flags.contains(ParamFlags::BYVAL))
        };
        let hidden = self.result_pointer.filter(|pointer| pointer.is_hidden);
        let parts = self.parameter_parts(site, hidden.is_some())?;
        let assignment = self
            .target
            .assign_arguments(self.convention(site), &parts)?;
        // Incoming arguments were loaded on entry, so their places are free, unless one is `byval`.
        let fits = assignment.stack_size <= self.parameters.stack_size && !copies(self.signature);
        let is_asm = matches!(
            self.function.op(self.function.operand(call, 0)),
            Op::InlineAsm(_)
        );
        if is_asm
            || assignment.stack_size > 0 && (!fits || copies(site))
            || is_required && site.is_variadic()
        {
            return Ok(false);
        }
        let callee = self.operand(call, 0)?;
        let hidden = hidden.map(|pointer| pointer.node(self));
        let arguments = self.arguments(call, site, hidden)?;
        self.build_guard(true);
        let (operands, transfer) =
            self.dag
                .pass_arguments(callee, &arguments, &assignment, Area::Incoming);
        let transfer = self.dag.add_transfer(Transfer {
            variadic: site.is_variadic(),
            ..transfer
        });
        self.dag
            .node(Kind::TailCall(transfer), Type::VOID, &operands);
        Ok(true)
    }

    pub(super) fn build_return(&mut self, inst: Value) -> Result<()> {
        let result = &self.signature.result;
        let returned = self
            .function
            .operands(inst)
            .next()
            .map(|value| self.moved_node(value))
            .transpose()?;
        let mut outgoing = Outgoing::default();
        let pointer = self
            .result_pointer
            .map(|pointer| (pointer.node(self), pointer.is_hidden));
        match (returned, pointer) {
            (Some(node), Some((address, true))) => {
                self.store_value(result.ty, node, address, Memory::plain(Align::ONE))?;
            }
            (Some(node), _) => {
                self.describe(self.signature, result, &mut outgoing.parts)?;
                self.send(self.signature, node, result.flags, &mut outgoing.values);
            }
            (None, _) => {}
        }
        if let Some((address, _)) =
            pointer.filter(|_| outgoing.parts.is_empty() && self.target.returns_result_pointer())
        {
            self.describe(self.signature, &Param::new(Type::PTR), &mut outgoing.parts)?;
            outgoing.values.push(address);
        }
        self.build_guard(true);
        let registers = self
            .target
            .assign_results(&outgoing.parts)
            .unwrap_or_default()
            .registers()
            .collect();
        let transfer = self.dag.add_transfer(Transfer {
            operands: registers,
            ..Transfer::default()
        });
        self.dag
            .node(Kind::Return(transfer), Type::VOID, &outgoing.values);
        Ok(())
    }
}
