//! Calls, returns, parameters and indirect jumps.

use rcc_codegen::abi::Transfer;
use rcc_codegen::dag::{Kind, Node};
use rcc_codegen::machine::Role;
use rcc_ir::Convention;
use regalloc2::{Operand, PReg, PRegSet, VReg};

use super::Lower;
use super::operands::Operands;
use crate::abi::INTEGER_ARGUMENTS;
use crate::inst::Shape;
use crate::registers::{HALF_SAVED, VENEER, general};
use crate::selected::{CallEnd, Selected, Symbol};
use crate::table::Op::Br;

impl Lower<'_, '_> {
    fn pass_in_registers(&mut self, values: &[Node], places: &[PReg], operands: &mut Operands) {
        for (&value, &place) in values.iter().zip(places) {
            operands.push(Operand::reg_fixed_use(self.register(value), place));
        }
    }

    fn direct_callee(&self, callee: Node) -> Option<Symbol> {
        match self.dag.kind(callee) {
            Kind::External(name) if !self.target.module.library_calls_use_got => {
                Some(Symbol::External(name))
            }
            Kind::Global { id, offset: 0 } => Some(Symbol::Global(id)),
            _ => None,
        }
    }

    pub(super) fn call(&mut self, node: Node, transfer: &Transfer) {
        let (dag, mut operands) = (self.dag, Operands::new());
        let symbol = self.direct_callee(dag.operand(node, 0));
        if symbol.is_none() {
            operands.push(Operand::reg_use(self.first_operand(node)));
        }
        self.pass_in_registers(&dag.operands(node)[1..], &transfer.operands, &mut operands);
        operands.extend(self.wanted_results(node, transfer));
        self.emit_call(symbol, operands, transfer);
    }

    fn emit_call(&mut self, symbol: Option<Symbol>, mut operands: Operands, transfer: &Transfer) {
        // The spill slots above it then suit a whole vector.
        self.note_call(transfer.stack_size.next_multiple_of(16));
        let mut clobbers = self.target.call_clobbers(transfer.style.convention);
        // The unwinder restores only what C preserves.
        if transfer.style.catches {
            clobbers.union_from(self.target.call_clobbers(Convention::C));
        }
        transfer
            .results
            .iter()
            .for_each(|&register| clobbers.add(register));
        // As mere clobbers, these would count as losing only their upper halves.
        if transfer.style.convention == Convention::PreserveNone {
            operands.extend(
                HALF_SAVED
                    .into_iter()
                    .map(|lost| Operand::reg_fixed_def(self.fresh(Shape::D), lost)),
            );
        }
        let end = CallEnd {
            popped: transfer.popped,
            returns_twice: transfer.style.returns_twice,
        };
        self.emit_as(
            Role::Plain,
            Selected::Call(symbol, end),
            &operands,
            clobbers,
        );
    }

    /// Calls a C function that takes words and gives one.
    pub(super) fn call_with_words(&mut self, symbol: Symbol, arguments: &[VReg]) -> VReg {
        let result = self.fresh(Shape::X);
        let placed = arguments.iter().zip(INTEGER_ARGUMENTS);
        let mut operands: Operands = placed
            .map(|(&value, &place)| Operand::reg_fixed_use(value, place))
            .collect();
        operands.push(Operand::reg_fixed_def(result, general(0)));
        self.emit_call(Some(symbol), operands, &Transfer::default());
        result
    }

    pub(super) fn tail_call(&mut self, node: Node, transfer: &Transfer) {
        let (dag, mut operands) = (self.dag, Operands::new());
        let symbol = self.direct_callee(dag.operand(node, 0));
        if symbol.is_none() {
            // The epilogue leaves it alone, and a marked function accepts a jump through it.
            operands.push(Operand::reg_fixed_use(
                self.first_operand(node),
                general(VENEER),
            ));
        }
        self.pass_in_registers(&dag.operands(node)[1..], &transfer.operands, &mut operands);
        self.emit_exit(Selected::TailCall(symbol, transfer.popped), &operands);
    }

    pub(super) fn ret(&mut self, node: Node, transfer: &Transfer) {
        let mut operands = Operands::new();
        self.pass_in_registers(self.dag.operands(node), &transfer.operands, &mut operands);
        self.emit_exit(Selected::Return(transfer.popped), &operands);
    }

    pub(super) fn jump_through_table(&mut self, node: Node, table: u32) {
        let index = Operand::reg_use(self.first_operand(node));
        self.emit_as(
            Role::Indirect,
            Selected::JumpTable(table),
            &[index],
            PRegSet::empty().with(general(VENEER)),
        );
    }

    pub(super) fn indirect_jump(&mut self, node: Node) {
        let [destination] = self.inputs(node);
        self.op_as(
            Role::Indirect,
            Br,
            Shape::X,
            Some(destination),
            &[super::operands::Arg::Ordered],
        );
    }

    pub(super) fn unreachable(&mut self) {
        self.emit_as(Role::Stop, Selected::Unreachable, &[], PRegSet::empty());
    }
}
