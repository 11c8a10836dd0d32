//! Calls, returns, parameters and indirect jumps.

use iced_x86::Code;
use rcc_codegen::abi::Transfer;
use rcc_codegen::dag::{Kind, Node};
use rcc_codegen::machine::Role;
use rcc_ir::{Convention, FunctionFlags};
use regalloc2::{Operand, PReg, PRegSet, RegClass};

use super::Lower;
use super::operands::{Arg, Args, immediate, read};
use crate::abi::count_in_class;
use crate::conventions::{clobbered, spare_register};
use crate::encode::Modifier;
use crate::features::Features;
use crate::inst::{Address, Base, Prefixes, Symbol};
use crate::opcodes::ADD;
use crate::registers::{RAX, Size, X87_RESULTS};
use crate::windows;

impl Lower<'_, '_> {
    /// Puts each value in its register, last first, so that the first for the x87 ends up on top.
    fn pass_in_registers(&mut self, values: &[Node], registers: &[PReg], args: &mut Args) {
        for (&value, &register) in values.iter().zip(registers).rev() {
            if X87_RESULTS.contains(&register) {
                self.push_x87(value);
            } else {
                let source = self.register(value);
                self.note_size(source, Size::of_vector(self.dag.ty(value).bits()));
                args.push(Arg::Hidden(Operand::reg_fixed_use(source, register)));
            }
        }
    }

    /// Whether the upper halves of the vector registers are to be cleared before passing `values`.
    fn leaves_wide_code(&self, values: &[Node]) -> bool {
        self.has(Features::AVX) && values.iter().all(|&value| self.dag.ty(value).bits() <= 128)
    }

    /// A variadic function may look for a float among the integers on Windows, and elsewhere needs
    /// to know how many there are.
    fn describe_floats(&mut self, values: &[Node], transfer: &Transfer, args: &mut Args) {
        let places = transfer.operands.iter().copied();
        if transfer.style.convention != Convention::Win64 {
            let count = self.integer_constant(count_in_class(places, RegClass::Float));
            return args.push(Arg::Hidden(Operand::reg_fixed_use(count, RAX)));
        }
        for (place, &value) in places.zip(values) {
            if place.class() == RegClass::Float {
                let float = self.in_register(value, Size::Xmm);
                let bits = self.define(Code::Movq_rm64_xmm, Size::Qword, &[float]);
                let twin = windows::ARGUMENTS[place.hw_enc()];
                args.push(Arg::Hidden(Operand::reg_fixed_use(bits, twin)));
            }
        }
    }

    /// The symbol that `callee` names, and whether it is called through a word that holds its address.
    fn direct_callee(&self, callee: Node) -> Option<(Symbol, bool)> {
        match self.dag.kind(callee) {
            Kind::External(name) => Some((
                Symbol::External(name),
                self.target.module.library_calls_use_got,
            )),
            Kind::Global { id, offset: 0 } => {
                let global = &self.module.globals[id];
                if self.target.system.is_windows() {
                    return Some((Symbol::Global(id), !self.target.system.is_near(global)));
                }
                let is_eager = global
                    .signature()
                    .is_some_and(|callee| callee.attributes.has(FunctionFlags::NONLAZYBIND));
                Some((Symbol::Global(id), is_eager && !global.binds_locally()))
            }
            _ => None,
        }
    }

    /// A call, or with [`Role::Return`] a jump that takes the place of one.
    pub(super) fn call(&mut self, node: Node, transfer: &Transfer, role: Role) {
        let dag = self.dag;
        let (callee, is_tail) = (dag.operand(node, 0), role == Role::Return);
        let target = match self.direct_callee(callee) {
            Some((symbol, false)) => Arg::Callee(Address::of_symbol(symbol, Modifier::Plt)),
            Some((symbol, true)) => Arg::Memory(Address::of_symbol(symbol, Modifier::GotPcRel)),
            // The epilogue restores every register that holds no argument, but this one.
            None if is_tail => Arg::Operand(
                Operand::reg_fixed_use(
                    self.register(callee),
                    spare_register(transfer.style.convention),
                ),
                Size::Qword,
            ),
            None => match self.folded_load(callee, 64) {
                Some(address) => Arg::Memory(address),
                None => self.in_register(callee, Size::Qword),
            },
        };
        let code = match (target, is_tail) {
            (Arg::Callee(_), false) => Code::Call_rel32_64,
            (Arg::Callee(_), true) => Code::Jmp_rel32_64,
            (_, false) => Code::Call_rm64,
            (_, true) => Code::Jmp_rm64,
        };
        let mut args = Args::from_elem(target, 1);
        let values = &dag.operands(node)[1..];
        self.pass_in_registers(values, &transfer.operands, &mut args);
        if transfer.style.variadic {
            self.describe_floats(values, transfer, &mut args);
        }
        let prefixes = Prefixes {
            leaves: self.leaves_wide_code(values),
            untracked: transfer.style.is_untracked
                && matches!(code, Code::Call_rm64 | Code::Jmp_rm64),
            popped: transfer.popped,
            marks_return: transfer.style.returns_twice && self.target.module.marks_branch_targets,
            ..Prefixes::default()
        };
        if prefixes != Prefixes::default() {
            args.push(Arg::Prefixes(prefixes));
        }
        if is_tail {
            return self.op_as(role, code, &args, PRegSet::empty());
        }
        let results = || dag.results(node).zip(transfer.results.iter().copied());
        let mut clobbers = clobbered(transfer.style, self.target.features, self.target.system);
        for (result, register) in results().filter(|(_, register)| !X87_RESULTS.contains(register))
        {
            clobbers.add(register);
            if self.is_wanted(result) {
                args.push(Arg::Hidden(Operand::reg_fixed_def(
                    self.result(result),
                    register,
                )));
            }
        }
        self.note_call(transfer.stack_size);
        self.op_as(role, code, &args, clobbers);
        for (result, _) in results().filter(|(_, register)| X87_RESULTS.contains(register)) {
            let value = self.pop_x87(dag.ty(result));
            self.define_as(result, value);
        }
    }

    pub(super) fn ret(&mut self, node: Node, transfer: &Transfer) {
        let mut args = Args::new();
        let (values, mut code) = (self.dag.operands(node), Code::Retnq);
        if transfer.popped > 0 {
            code = Code::Retnq_imm16;
            args.push(immediate(transfer.popped.into(), Size::Word));
        }
        self.pass_in_registers(values, &transfer.operands, &mut args);
        if self.leaves_wide_code(values) {
            args.push(Arg::Prefixes(Prefixes {
                leaves: true,
                ..Prefixes::default()
            }));
        }
        self.op_as(Role::Return, code, &args, PRegSet::empty());
    }

    pub(super) fn jump_through_table(&mut self, node: Node, table: u32) {
        let index = self.first_operand(node);
        let start = self.lea(Address::of_symbol(Symbol::JumpTable(table), Modifier::None));
        let entry = Address {
            index: Some(index),
            scale: 4,
            ..Address::new(Base::Register(start), 0)
        };
        let distance = self.define(Code::Movsxd_r64_rm32, Size::Qword, &[Arg::Memory(entry)]);
        let destination = self.arithmetic(&ADD, Size::Qword, distance, read(start, Size::Qword));
        let prefixes = Prefixes {
            untracked: self.target.module.marks_branch_targets,
            ..Prefixes::default()
        };
        self.op_as(
            Role::Indirect,
            Code::Jmp_rm64,
            &[read(destination, Size::Qword), Arg::Prefixes(prefixes)],
            PRegSet::empty(),
        );
    }

    pub(super) fn indirect_jump(&mut self, node: Node) {
        let address = self.dag.operand(node, 0);
        let destination = self.source(address, Size::Qword);
        self.op_as(
            Role::Indirect,
            Code::Jmp_rm64,
            &[destination],
            PRegSet::empty(),
        );
    }

    pub(super) fn unreachable(&mut self) {
        self.op_as(Role::Stop, Code::Ud2, &[], PRegSet::empty());
    }
}
