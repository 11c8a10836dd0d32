//! Prints instructions.

use std::fmt::{self, Write};
use std::sync::Arc;

use rcc_ir::*;

use super::Printer;
use super::function::Scope;
use super::names::{Identifier, LocalName};
use crate::{FLAG_WORDS, meaningful_flags};

impl Printer<'_> {
    pub(super) fn instruction(
        &mut self,
        scope: &mut Scope,
        block: Block,
        inst: Value,
    ) -> fmt::Result {
        let function = scope.function;
        let (op, ty) = (function.op(inst), function.ty(inst));
        let negated_index = self.negate_index(scope, inst)?;
        let scope = &*scope;
        self.write_str(" ")?;
        if ty != Type::VOID {
            write!(self, " %{} =", scope.names.values[inst])?;
        }
        if let Op::Call(_, tail) = op {
            self.word(tail.keyword())?;
        }
        self.word(op.keyword())?;
        self.flags(printable_flags(function, inst))?;
        self.predicate(op)?;
        match op {
            Op::Phi => self.phi(scope, block, inst),
            Op::Binary(_) | Op::ICmp(_) | Op::FCmp(_) => {
                self.operands(scope, [function.operand(inst, 0)])?;
                self.write_str(", ")?;
                self.operand(scope, function.operand(inst, 1))
            }
            Op::Address { scale, offset } => {
                self.write_str(" ")?;
                self.address_source(scale, offset, function.operand_count(inst) > 1)?;
                self.address_operands(scope, inst, negated_index)?;
                self.offset(offset)
            }
            Op::Alloca { element, align } => self.alloca(scope, inst, element, align),
            Op::Load(_) | Op::Store(_) | Op::AtomicRmw(..) | Op::CmpXchg { .. } => {
                self.memory_access(scope, inst)
            }
            Op::Fence(ordering, sync_scope) => self.ordering(ordering, sync_scope),
            Op::Call(id, _) | Op::Invoke(id) | Op::CallBr(id) => {
                self.call(scope, inst, function.signature(id))?;
                self.successors(scope, block, inst)
            }
            Op::Intrinsic(intrinsic, aligns) => self.intrinsic(scope, inst, intrinsic, aligns),
            Op::LandingPad { cleanup } => self.landing_pad(scope, inst, cleanup),
            Op::Return if function.operand_count(inst) == 0 => self.word("void"),
            Op::Switch => self.switch(scope, block, inst),
            _ => {
                self.operands(scope, function.operands(inst))?;
                self.after_operands(function, inst)?;
                self.successors(scope, block, inst)
            }
        }
    }

    fn flags(&mut self, mut flags: Flags) -> fmt::Result {
        for (word, flag) in FLAG_WORDS {
            if flags.contains(flag) {
                flags -= flag;
                self.word(word)?;
            }
        }
        Ok(())
    }

    fn operands(
        &mut self,
        scope: &Scope,
        operands: impl IntoIterator<Item = Value>,
    ) -> fmt::Result {
        for (index, operand) in operands.into_iter().enumerate() {
            self.write_str(if index == 0 { " " } else { ", " })?;
            self.typed_operand(scope, operand)?;
        }
        Ok(())
    }

    fn after_operands(&mut self, function: &Function, inst: Value) -> fmt::Result {
        match function.op(inst) {
            Op::Cast(_) => write!(self, " to {}", function.ty(inst)),
            Op::ExtractValue(index) | Op::InsertValue(index) => write!(self, ", {index}"),
            Op::VaArg => {
                self.write_str(", ")?;
                self.ty(function.ty(inst))
            }
            Op::Shuffle(mask) => {
                let lane = |&lane: &i32| match lane {
                    -1 => Constant::poison(Type::I32),
                    _ => Constant::int(Type::I32, lane.into()),
                };
                let lanes = function.mask(mask).iter().map(lane).collect();
                self.write_str(", ")?;
                let ty = function.ty(inst).with_scalar(Type::I32);
                self.typed_constant(&Constant::aggregate(ty, lanes))
            }
            _ => Ok(()),
        }
    }

    fn phi(&mut self, scope: &Scope, block: Block, phi: Value) -> fmt::Result {
        let function = scope.function;
        self.write_str(" ")?;
        self.ty(function.ty(phi))?;
        self.write_str(" ")?;
        let incoming = function.operands(phi).zip(function.predecessors(block));
        self.separated(incoming, |printer, (value, edge)| {
            printer.write_str("[ ")?;
            printer.operand(scope, value)?;
            write!(printer, ", %{} ]", scope.names.blocks[edge.block])
        })
    }

    /// No type has a negative size, so a negative scale takes an instruction more.
    fn negate_index(
        &mut self,
        scope: &mut Scope,
        inst: Value,
    ) -> Result<Option<LocalName>, fmt::Error> {
        let Op::Address { scale: ..0, .. } = scope.function.op(inst) else {
            return Ok(None);
        };
        let index = scope.function.operand(inst, 1);
        let name = scope.names.choose(Some(&"negated".into()));
        write!(
            self,
            "  %{name} = sub {} zeroinitializer, ",
            scope.function.ty(index)
        )?;
        self.operand(scope, index)?;
        self.write_str("\n")?;
        Ok(Some(name))
    }

    fn address_operands(
        &mut self,
        scope: &Scope,
        inst: Value,
        index: Option<LocalName>,
    ) -> fmt::Result {
        let function = scope.function;
        let base = function.operand(inst, 0);
        let Some(index) = index else {
            // LLVM's code generators look for the gathers that have a scalar base.
            let scalar = function
                .splat_source(base)
                .filter(|_| function.operand_count(inst) > 1);
            let operands = [scalar.unwrap_or(base)]
                .into_iter()
                .chain(function.operands(inst).skip(1));
            return self.separated(operands, |printer, operand| {
                printer.typed_operand(scope, operand)
            });
        };
        self.typed_operand(scope, base)?;
        write!(
            self,
            ", {} %{index}",
            function.ty(function.operand(inst, 1))
        )
    }

    fn offset(&mut self, offset: i64) -> fmt::Result {
        if offset != 0 {
            write!(self, ", i64 {offset}")?;
        }
        Ok(())
    }

    fn alloca(&mut self, scope: &Scope, inst: Value, element: Type, align: Align) -> fmt::Result {
        let count = scope.function.operand(inst, 0);
        self.write_str(" ")?;
        self.ty(element)?;
        if scope.function.as_unsigned(count) != Some(1) {
            self.write_str(", ")?;
            self.typed_operand(scope, count)?;
        }
        write!(self, ", align {}", align.bytes())?;
        match scope.function.ty(inst).address_space() {
            Some(space @ 1..) => write!(self, ", addrspace({space})"),
            _ => Ok(()),
        }
    }

    fn memory_access(&mut self, scope: &Scope, inst: Value) -> fmt::Result {
        let (function, op) = (scope.function, scope.function.op(inst));
        let (Op::Load(access)
        | Op::Store(access)
        | Op::AtomicRmw(_, access)
        | Op::CmpXchg { access, .. }) = op
        else {
            return Err(fmt::Error);
        };
        self.word_if(
            matches!(op, Op::Load(_) | Op::Store(_)) && access.is_atomic(),
            "atomic",
        )?;
        self.word_if(matches!(op, Op::CmpXchg { weak: true, .. }), "weak")?;
        self.word_if(access.volatile, "volatile")?;
        match op {
            Op::AtomicRmw(operation, _) => self.word(operation.keyword())?,
            Op::Load(_) => {
                self.write_str(" ")?;
                self.ty(function.ty(inst))?;
                self.write_str(",")?;
            }
            _ => {}
        }
        match op {
            Op::Store(_) => self.operands(scope, function.operands(inst).rev())?,
            _ => self.operands(scope, function.operands(inst))?,
        }
        if access.is_atomic() {
            self.ordering(access.ordering, access.scope)?;
        }
        if let Op::CmpXchg { failure, .. } = op {
            self.word(failure.keyword())?;
        }
        write!(self, ", align {}", access.align.bytes())
    }

    fn ordering(&mut self, ordering: AtomicOrdering, scope: SyncScope) -> fmt::Result {
        self.word_if(
            scope == SyncScope::SingleThread,
            "syncscope(\"singlethread\")",
        )?;
        self.word(ordering.keyword())
    }

    fn call(&mut self, scope: &Scope, call: Value, signature: &Signature) -> fmt::Result {
        let function = scope.function;
        self.result(signature)?;
        if let Some(count) = signature.fixed_params {
            self.write_str(" (")?;
            let fixed = &signature.params[..count as usize];
            self.separated(fixed, |printer, param| printer.ty(param.ty))?;
            self.end_parameters(Some(count))?;
        }
        self.write_str(" ")?;
        self.operand(scope, function.operand(call, 0))?;
        self.arguments(scope, signature, function.operands(call).skip(1))?;
        let is_required = matches!(function.op(call), Op::Call(_, TailCall::Required));
        self.end_parameters(signature.fixed_params.filter(|_| is_required))?;
        self.attribute_group(&signature.attributes)
    }

    /// Leaves the parenthesis open.
    fn arguments(
        &mut self,
        scope: &Scope,
        signature: &Signature,
        arguments: impl Iterator<Item = Value>,
    ) -> fmt::Result {
        self.write_str("(")?;
        self.separated(
            signature.params.iter().zip(arguments),
            |printer, (param, argument)| {
                printer.param(param, &signature.attributes)?;
                printer.write_str(" ")?;
                printer.operand(scope, argument)
            },
        )
    }

    fn intrinsic(
        &mut self,
        scope: &Scope,
        call: Value,
        intrinsic: Intrinsic,
        aligns: [Align; 2],
    ) -> fmt::Result {
        let function = scope.function;
        let types: Vec<Type> = function
            .operands(call)
            .map(|value| function.ty(value))
            .collect();
        let mut signature = Signature::new(function.ty(call), &types);
        let mut name = format!("llvm.{}", self.module.intrinsic_name(intrinsic));
        let overloads = intrinsic.overloads(&self.module.types, function.ty(call), &types);
        for ty in overloads.unwrap_or_default() {
            write!(name, ".{}", self.mangled(ty))?;
        }
        self.result(&signature)?;
        write!(self, " @{}", Identifier(name.as_bytes()))?;
        let sized = matches!(intrinsic, Intrinsic::Target(own) if self.module.target_intrinsics.takes_access_size(own));
        signature.params.truncate(types.len() - usize::from(sized));
        let mut declared = signature.clone();
        if let (true, Some(address)) = (sized, signature.params.last_mut()) {
            let size = function.as_unsigned(function.operand(call, types.len() - 1));
            address.flags |= ParamFlags::ELEMENTTYPE;
            address.pointee = Type::int(8 * size.unwrap_or(0).max(1) as u32);
        }
        if let Intrinsic::Target(own) = intrinsic {
            declared.attributes = own.effects.attributes();
        }
        let operation = constrained::operation(self.module.intrinsic_name(intrinsic));
        let values = operation
            .map_or(types.len(), constrained::value_count)
            .min(types.len());
        for word in declared.params.iter_mut().skip(values) {
            word.ty = Type::METADATA;
        }
        signature.params.truncate(values);
        self.intrinsics.insert((name, Arc::new(declared)));
        let pointers = signature
            .params
            .iter_mut()
            .enumerate()
            .filter(|(index, param)| match intrinsic.masked_address() {
                Some(address) => *index == address,
                None => param.ty.is_pointer(),
            });
        for ((_, param), align) in pointers.zip(aligns) {
            param.align = (align != Align::ONE).then_some(align);
        }
        self.arguments(
            scope,
            &signature,
            function.operands(call).take(signature.params.len()),
        )?;
        for number in function.operands(call).skip(values) {
            let word = function.as_unsigned(number).and_then(constrained::word);
            write!(self, ", metadata !\"{}\"", word.unwrap_or_default())?;
        }
        self.write_str(")")
    }

    /// A type as the name of an intrinsic spells it. LLVM renames what it would spell otherwise,
    /// so an aggregate only needs a spelling of its own.
    fn mangled(&mut self, ty: Type) -> String {
        match (ty.address_space(), ty.float_kind()) {
            _ if ty.is_composite() => format!("s_{}", self.intrinsics.len()),
            _ if ty.is_vector() => format!("v{}{}", ty.lanes(), self.mangled(ty.scalar())),
            (Some(space), _) => format!("p{space}"),
            (_, Some(FloatKind::BFloat)) => "bf16".to_owned(),
            (_, Some(kind)) => format!("f{}", kind.bits()),
            (None, None) => ty.to_string(),
        }
    }

    fn landing_pad(&mut self, scope: &Scope, pad: Value, cleanup: bool) -> fmt::Result {
        self.write_str(" ")?;
        self.ty(scope.function.ty(pad))?;
        self.word_if(cleanup, "cleanup")?;
        for clause in scope.function.operands(pad) {
            let is_catch = scope.function.ty(clause).is_pointer();
            self.word(if is_catch { "catch" } else { "filter" })?;
            self.operands(scope, [clause])?;
        }
        Ok(())
    }

    fn switch(&mut self, scope: &Scope, block: Block, switch: Value) -> fmt::Result {
        let cases = scope
            .function
            .operands(switch)
            .zip(scope.function.successors(block));
        for (index, (value, edge)) in cases.enumerate() {
            self.write_str(if index == 0 { " " } else { "    " })?;
            self.typed_operand(scope, value)?;
            write!(self, ", label %{}", scope.names.blocks[edge.block])?;
            self.write_str(if index == 0 { " [\n" } else { "\n" })?;
        }
        self.write_str("  ]")
    }

    /// The labels of a terminator; nothing for another instruction.
    fn successors(&mut self, scope: &Scope, block: Block, inst: Value) -> fmt::Result {
        let label = |edge: &Edge| format!("label %{}", scope.names.blocks[edge.block]);
        let list = |edges: &[Edge]| edges.iter().map(label).collect::<Vec<_>>().join(", ");
        match (scope.function.op(inst), scope.function.successors(block)) {
            (Op::Jump, edges) => write!(self, " {}", list(edges)),
            (Op::Branch, edges) => write!(self, ", {}", list(edges)),
            (Op::IndirectBranch, edges) => write!(self, ", [{}]", list(edges)),
            (Op::Invoke(_), [normal, unwind]) => {
                write!(self, " to {} unwind {}", label(normal), label(unwind))
            }
            (Op::CallBr(_), [first, rest @ ..]) => {
                write!(self, " to {} [{}]", label(first), list(rest))
            }
            _ => Ok(()),
        }
    }
}

fn printable_flags(function: &Function, inst: Value) -> Flags {
    let op = function.op(inst);
    let flags = function.flags(inst) & meaningful_flags(op, function.ty(inst));
    match op {
        Op::Address { scale: ..0, .. } => Flags::empty(),
        // LLVM's `inbounds` also speaks of the address before the offset is added. That lies
        // between the base and the result only if nothing wraps as an unsigned number.
        Op::Address { scale, offset }
            if scale != 0 && offset != 0 && !flags.contains(Flags::NUW) =>
        {
            flags - Flags::INBOUNDS
        }
        _ => flags,
    }
}
