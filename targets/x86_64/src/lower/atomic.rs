//! Atomic updates and fences. Every locked instruction is a full barrier, and plain loads and
//! stores already acquire and release.

use iced_x86::Code;
use rcc_codegen::dag::{Memory, Node};
use rcc_ir::{AtomicOrdering, RmwOp, SyncScope, Type};
use regalloc2::{Operand, VReg};
use smallvec::SmallVec;

use super::Lower;
use super::operands::Arg;
use crate::opcodes::{ADD, AND, CMPXCHG, NEG, OR, SUB, XADD, XCHG, XOR};
use crate::registers::{RAX, RBX, RCX, RDX, Size};

impl Lower<'_, '_> {
    pub(super) fn atomic_update(&mut self, node: Node, op: RmwOp, memory: Memory) -> Option<VReg> {
        let (value, place) = self.dag.pair(node);
        let size = Size::of(self.dag.ty(node));
        let target = Arg::Memory(self.memory_address(place, memory));
        if op != RmwOp::Xchg && !self.is_used(node) {
            let forms = match op {
                RmwOp::Add => &ADD,
                RmwOp::Sub => &SUB,
                RmwOp::And => &AND,
                RmwOp::Or => &OR,
                _ => &XOR,
            };
            let (code, source) = self.memory_form(forms, value);
            self.locked(code, &[target, source]);
            return None;
        }
        let input = match (op, self.dag.as_signed(value)) {
            (RmwOp::Sub, Some(constant)) => self.integer_constant(constant.wrapping_neg() as u64),
            (RmwOp::Sub, None) => {
                let amount = self.register(value);
                self.modify(NEG[size], size, amount, &[])
            }
            _ => self.register(value),
        };
        let old = self.fresh(size);
        match op {
            RmwOp::Xchg => self.op(XCHG[size], &[target, Arg::Tied(old, input, size)]),
            _ => self.locked(XADD[size], &[target, Arg::Tied(old, input, size)]),
        }
        Some(old)
    }

    pub(super) fn compare_exchange(&mut self, node: Node, memory: Memory) -> Option<VReg> {
        let dag = self.dag;
        let (&place, values) = dag.operands(node).split_last()?;
        let mut args =
            SmallVec::<[Arg; 7]>::from_elem(Arg::Memory(self.memory_address(place, memory)), 1);
        if dag.ty(node) == Type::TOKEN {
            for (&value, register) in values.iter().zip([RAX, RDX, RBX, RCX]) {
                args.push(self.fixed_input(value, register));
            }
            for (result, register) in dag.results(node).zip([RAX, RDX]) {
                args.push(Arg::Hidden(Operand::reg_fixed_def(
                    self.result(result),
                    register,
                )));
            }
            self.locked(Code::Cmpxchg16b_m128, &args);
            return None;
        }
        let size = Size::of(dag.ty(node));
        let old = self.fresh(size);
        args.extend([
            self.in_register(values[1], size),
            self.fixed_input(values[0], RAX),
            Arg::Hidden(Operand::reg_fixed_def(old, RAX)),
        ]);
        self.locked(CMPXCHG[size], &args);
        Some(old)
    }

    pub(super) fn fence(&mut self, ordering: AtomicOrdering, scope: SyncScope) {
        if (ordering, scope) == (AtomicOrdering::SeqCst, SyncScope::System) {
            self.op(Code::Mfence, &[]);
        }
    }
}
