//! `invoke`, `landingpad` and `resume`.
//!
//! An `invoke` is a call that also defines the two registers in which the unwinder hands over an
//! exception, and then a [fork](crate::machine::Role::Invoke). Its landing passes those on to the
//! pad as two more block parameters.

use rcc_ir::{
    Block, Constant, ConstantKind, Edge, Error, GlobalId, GlobalKind, Op, Result, Type, Value,
};

use super::Builder;
use crate::dag::{Kind, Node, Nodes};
use crate::handlers::Clause;
use crate::target::Target;

const UNWIND_PROBABILITY: f32 = 1.0 / 65536.0;
/// How the names of personalities end that read other tables than ours.
const FOREIGN_PERSONALITIES: [&[u8]; 5] = [
    b"_sj0",
    b"_wasm_v0",
    b"__CxxFrameHandler3",
    b"__CxxFrameHandler4",
    b"__C_specific_handler",
];

impl<T: Target> Builder<'_, T> {
    fn personality(&self) -> Result<GlobalId> {
        let stated = match &self.module.globals[self.function.id].kind {
            GlobalKind::Function { personality, .. } => personality.as_ref(),
            _ => None,
        };
        let Some(&ConstantKind::Global { id, offset: 0 }) = stated.map(|stated| &stated.kind)
        else {
            return Err(Error::new("exceptions need a function as the personality"));
        };
        let name = &self.module.globals[id].name;
        // Windows calls a personality in a way of its own.
        let of_other_systems: &[u8] = if self.module.triple.is_windows() {
            b"_v0"
        } else {
            b"_seh0"
        };
        let mut ends = FOREIGN_PERSONALITIES.iter().chain([&of_other_systems]);
        if ends.any(|end| name.ends_with(end)) {
            return Err(Error::unsupported(format_args!("the personality @{name}")));
        }
        Ok(id)
    }

    /// The `landingpad` of `block`, if it has one whose value is used.
    pub(super) fn used_landing_pad(&self, block: Block) -> Option<Value> {
        let function = self.function;
        self.dag.tables.handlers.personality?;
        let first = function
            .insts(block)
            .find(|&inst| function.op(inst) != Op::Phi)?;
        (matches!(function.op(first), Op::LandingPad { .. }) && function.use_count(first) > 0)
            .then_some(first)
    }

    pub(super) fn build_invoke(&mut self, block: Block, invoke: Value) -> Result<()> {
        self.dag.tables.handlers.personality = Some(self.personality()?);
        let (result, exception) = self.make_call(invoke, true)?;
        self.define(invoke, result);
        let [normal, unwind]: [Edge; 2] = [0, 1].map(|at| self.function.successors(block)[at]);
        if self.used_landing_pad(unwind.block).is_some() {
            self.exception = [0, 1].map(|index| self.export_word(exception[index]));
        }
        self.machine.blocks[self.block].action = self.action(unwind.block)?;
        let successors = [
            (self.edge_target(normal), 1.0 - UNWIND_PROBABILITY),
            (self.landing(unwind), UNWIND_PROBABILITY),
        ];
        self.end_block(Kind::Fork { unwinds: true }, &[], &successors)
    }

    /// Appends the last `invoke`'s exception to the arguments of a jump to `block`, if it takes one.
    pub(super) fn pass_exception(&mut self, block: Block, arguments: &mut Nodes) {
        if self.used_landing_pad(block).is_some() {
            arguments.extend(self.exception.map(|register| self.import_word(register)));
        }
    }

    /// Adds the parameters in which `block` takes an exception, if it does.
    pub(super) fn receive_exception(&mut self, block: Block) -> Result<()> {
        let Some(pad) = self.used_landing_pad(block) else {
            return Ok(());
        };
        let (ty, class) = (
            self.function.ty(pad),
            self.target.register_class(self.dag.pointer),
        );
        let leaves = self.leaves(ty)?;
        if leaves.len() > 2 || leaves.iter().any(|(leaf, _)| !leaf.is_int()) {
            let ty = self.module.types.display(ty);
            return Err(Error::unsupported(format_args!("a landing pad of {ty}")));
        }
        let registers = [(); 2].map(|()| self.machine.new_register(class));
        self.machine.block_values.extend(registers);
        let node = self.leafwise(ty, |this, index, leaf, _| {
            let word = this.import_word(registers[index]);
            this.dag.resize(word, leaf, false)
        })?;
        self.define(pad, node);
        Ok(())
    }

    /// The number of the list of clauses of the pad in `block`.
    fn action(&mut self, block: Block) -> Result<u32> {
        let function = self.function;
        if let Some(&known) = self.actions.get(&block) {
            return Ok(known);
        }
        let pad = function.previous(function.insertion_point(block));
        let pad = pad.expect("an invoke unwinds to a landing pad");
        let mut clauses = Vec::new();
        for operand in function.operands(pad) {
            clauses.push(self.clause(operand)?);
        }
        if function.op(pad) == (Op::LandingPad { cleanup: true }) && !clauses.is_empty() {
            clauses.push(Clause::Cleanup);
        }
        let number = self.dag.tables.handlers.action_number(clauses);
        self.actions.insert(block, number);
        Ok(number)
    }

    fn clause(&mut self, operand: Value) -> Result<Clause> {
        let constant = self.function.as_constant(operand);
        let Some(list) = constant.as_ref().filter(|list| !list.ty.is_pointer()) else {
            return self.type_number(constant).map(Clause::Catch);
        };
        let types = &self.module.types;
        let members = (0..).map_while(|index| list.member(types, index));
        let numbers = members.map(|member| self.type_number(Some(member)));
        numbers.collect::<Result<_>>().map(Clause::Filter)
    }

    fn type_number(&mut self, descriptor: Option<Constant>) -> Result<u32> {
        let descriptor = match descriptor.map(|descriptor| descriptor.kind) {
            Some(ConstantKind::Global { id, offset: 0 }) => Some(id),
            Some(ConstantKind::Zero) => None,
            _ => return Err(Error::new("an exception's type must be a global or null")),
        };
        Ok(self.dag.tables.handlers.type_number(descriptor))
    }

    /// `llvm.eh.typeid.for`.
    pub(super) fn build_type_number(&mut self, inst: Value) -> Result<Node> {
        let descriptor = self.function.as_constant(self.function.operand(inst, 0));
        let number = self.type_number(descriptor)?;
        Ok(self.dag.int(Type::I32, number.into()))
    }

    pub(super) fn build_resume(&mut self, inst: Value) -> Result<()> {
        let personality = &self.module.globals[self.personality()?].name;
        let value = self.operand(inst, 0)?;
        match (
            self.target.resume_routine(personality),
            &*self.leaves_of(value),
        ) {
            (Some(name), _) => self.dag.library_call(name, Type::VOID, &[]),
            (None, &[exception, ..]) if self.dag.ty(exception) == self.dag.pointer => self
                .dag
                .library_call("_Unwind_Resume", Type::VOID, &[exception]),
            _ => return Err(Error::new("'resume' needs the exception's address first")),
        };
        self.end_block(Kind::Unreachable, &[], &[])
    }
}
