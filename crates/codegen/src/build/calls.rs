//! Calls and returns.

use rcc_ir::{
    Align, Composite, Convention, Error, FunctionFlags, Op, Param, ParamFlags, Result, Signature,
    Type, Value,
};

use super::Builder;
use crate::abi::{CallStyle, Outgoing, Parts, Transfer, checked_pop};
use crate::dag::{Kind, Memory, Node, Nodes};
use crate::machine::Area;
use crate::target::Target;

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

    pub(super) fn style(&self, signature: &Signature) -> CallStyle {
        CallStyle {
            convention: self.convention(signature),
            variadic: signature.is_variadic(),
            pops: signature.convention == Convention::Tail && !signature.is_variadic(),
            catches: false,
            is_untracked: signature.attributes.has(FunctionFlags::NOCF_CHECK),
            returns_twice: false,
        }
    }

    /// Where this function stores the value that the IR returns, if that is not in registers.
    pub(super) fn hidden_pointer(&mut self) -> Option<Node> {
        let pointer = self.result_pointer.filter(|pointer| pointer.is_hidden)?;
        Some(pointer.node(self))
    }

    fn describe(&self, signature: &Signature, param: &Param, parts: &mut Parts) -> Result<()> {
        let (first, convention) = (parts.len(), self.convention(signature));
        if param.ty.is_primitive() {
            self.dag
                .describe(convention, self.lower_type(param.ty), param, parts);
        } else if param.ty != Type::VOID {
            for (leaf, _) in self.leaves(param.ty)? {
                self.dag.describe(convention, leaf, param, parts);
            }
            let composite = self.module.types.composite(param.ty);
            for (index, part) in parts[first..].iter_mut().enumerate() {
                part.starts_argument = index == 0;
                part.in_array = matches!(composite, Some(Composite::Array { .. }));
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

    /// Fills in the parts of the result. If it does not fit in registers, and so goes through a
    /// hidden pointer, there are none and this gives false.
    pub(super) fn describe_result(&self, signature: &Signature, parts: &mut Parts) -> Result<bool> {
        self.describe(signature, &signature.result, parts)?;
        self.target.check_passable(parts)?;
        let fits = matches!(parts[..], [only] if self.dag.is_word(only.ty))
            || parts.is_empty()
            || self.target.assign_results(parts).is_some();
        if !fits {
            parts.clear();
        }
        Ok(fits)
    }

    pub(super) fn returns_in_memory(&self, signature: &Signature) -> Result<bool> {
        Ok(!self.describe_result(signature, &mut Parts::new())?)
    }

    pub(super) fn describe_parameters(
        &self,
        signature: &Signature,
        returns_in_memory: bool,
        parts: &mut Parts,
    ) -> Result<()> {
        if returns_in_memory {
            let mut hidden = Param::new(Type::PTR);
            hidden.flags = ParamFlags::SRET;
            self.describe(signature, &hidden, parts)?;
        }
        for (number, param) in (0..).zip(&signature.params) {
            let first = parts.len();
            self.describe(signature, param, parts)?;
            if signature.fixed_params.is_some_and(|named| number >= named) {
                parts[first..]
                    .iter_mut()
                    .for_each(|part| part.is_unnamed = true);
            }
        }
        if signature.is_variadic() {
            parts.iter_mut().for_each(|part| part.is_variadic = true);
        }
        Ok(())
    }

    pub(super) fn site(&self, call: Value) -> &'a Signature {
        let function = self.function;
        function.signature(function.op(call).signature().expect("this is a call"))
    }

    pub(super) fn gather_arguments(
        &mut self,
        call: Value,
        result_pointer: Option<Node>,
        Outgoing { parts, values }: &mut Outgoing,
    ) -> Result<()> {
        let site = self.site(call);
        self.describe_parameters(site, result_pointer.is_some(), parts)?;
        if let Some(pointer) = result_pointer {
            values.push(pointer);
        }
        for (argument, param) in self.function.operands(call).skip(1).zip(&site.params) {
            let node = self.moved_node(argument)?;
            self.send(site, node, param.flags, values);
        }
        Ok(())
    }

    fn send(&mut self, signature: &Signature, node: Node, flags: ParamFlags, values: &mut Nodes) {
        let convention = self.convention(signature);
        if self.dag.kind(node) != Kind::Bundle {
            return self.dag.send(convention, node, flags, values);
        }
        for leaf in self.leaves_of(node) {
            self.dag.send(convention, leaf, flags, values);
        }
    }

    /// Gives the call's value and, if it `catches`, the exception and its selector.
    pub(super) fn make_call(&mut self, call: Value, catches: bool) -> Result<(Node, Nodes)> {
        let site = self.site(call);
        let style = CallStyle {
            catches,
            returns_twice: self.returns_twice && self.function.returns_twice(self.module, call),
            ..self.style(site)
        };
        if let Op::InlineAsm(asm) = self.function.op(self.function.operand(call, 0)) {
            if catches {
                return Err(Error::unsupported("invoking inline assembly"));
            }
            return Ok((self.build_asm(call, self.function.asm(asm))?, Nodes::new()));
        }
        if style.pops && catches {
            return Err(Error::unsupported("invoking a 'tailcc' function"));
        }
        // Its tail calls move the return address, so only a frame pointer leads back to this frame.
        self.machine.frame.keeps_frame_pointer |= style.pops;
        let (ty, callee) = (site.result.ty, self.operand(call, 0)?);
        let (mut results, mut arguments) = (Parts::new(), Outgoing::default());
        let in_memory = (!self.describe_result(site, &mut results)?)
            .then(|| self.dag.temporary(self.module.types.size(ty)));
        self.gather_arguments(call, in_memory.map(|(address, _)| address), &mut arguments)?;
        let received = self.dag.call(callee, style, &arguments, &results)?;
        let (mut received, exception) = received.split_at(results.len());
        let value = match in_memory {
            _ if ty == Type::VOID => Node::NONE,
            Some((address, memory)) => self.load_value(ty, address, memory)?,
            None => self.leafwise(ty, |this, _, leaf, _| {
                this.dag
                    .receive(style.convention, leaf, site.result.flags, &mut received)
            })?,
        };
        Ok((value, Nodes::from_slice(exception)))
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
        let mut transfer = Transfer {
            operands: registers,
            ..Transfer::default()
        };
        for &register in &transfer.operands {
            self.machine.frame.result_registers.add(register);
        }
        if self.style(self.signature).pops {
            transfer.popped = checked_pop(self.parameters.stack_size)?;
        }
        let transfer = self.dag.add_transfer(transfer);
        self.dag
            .node(Kind::Return(transfer), Type::VOID, &outgoing.values);
        Ok(())
    }
}
