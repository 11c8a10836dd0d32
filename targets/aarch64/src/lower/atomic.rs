//! Atomic updates and fences: one instruction with the large system extensions, else a call that
//! picks the best way at run time if the module asks for that, else a loop of exclusive accesses.

use rcc_codegen::dag::{Memory, Node};
use rcc_codegen::machine::Role;
use rcc_ir::{AtomicOrdering, RmwOp, SyncScope, Type};
use regalloc2::{Operand, PRegSet, VReg};

use super::Lower;
use super::operands::{Arg, Number, Operands, Read};
use crate::features::Features;
use crate::inst::{Address, Shape};
use crate::selected::{Exclusive, Selected, Symbol};
use crate::table::Op::{self, Dmb, Mvn, Neg};

const INNER_LOADS: i64 = 9;
const INNER: i64 = 11;

fn exclusive(bits: u32, memory: Memory) -> Exclusive {
    Exclusive {
        size: (bits / 8) as u8,
        acquires: memory.access.ordering.acquires(),
        releases: memory.access.ordering.releases(),
    }
}

/// The stem of the instruction for an update, and what must be done to its operand first.
fn single_update(op: RmwOp) -> (&'static str, Option<Op>) {
    match op {
        RmwOp::Add => ("ldadd", None),
        RmwOp::Sub => ("ldadd", Some(Neg)),
        RmwOp::And => ("ldclr", Some(Mvn)),
        RmwOp::Or => ("ldset", None),
        RmwOp::Xor => ("ldeor", None),
        RmwOp::Max => ("ldsmax", None),
        RmwOp::Min => ("ldsmin", None),
        RmwOp::UMax => ("ldumax", None),
        RmwOp::UMin => ("ldumin", None),
        _ => ("swp", None),
    }
}

fn single_instruction(stem: &str, access: Exclusive) -> Op {
    let ordering = access.choose(["", "a", "l", "al"]);
    crate::table::named(&format!("{stem}{ordering}{}", access.size_suffix()))[0].0
}

impl Lower<'_, '_> {
    pub(super) fn fence(&mut self, ordering: AtomicOrdering, scope: SyncScope) {
        if scope == SyncScope::System {
            let domain = if ordering.releases() {
                INNER
            } else {
                INNER_LOADS
            };
            self.op(Dmb, Shape::X, &[Number(domain), Arg::Ordered]);
        }
    }

    fn needs_loop(&self) -> bool {
        !self
            .target
            .features
            .intersects(Features::LSE | Features::OUTLINE_ATOMICS)
    }

    pub(super) fn atomic_update(&mut self, node: Node, op: RmwOp, memory: Memory) -> VReg {
        let (value, address) = self.dag.pair(node);
        let [mut value, address] = [value, address].map(|operand| self.register(operand));
        let access = exclusive(self.dag.ty(node).bits(), memory);
        if self.needs_loop() {
            let temporaries = [(); 3].map(|()| self.fresh(Shape::X));
            let mut operands: Operands = temporaries
                .into_iter()
                .map(Operand::reg_def_at_start)
                .collect();
            operands.extend([address, value].map(Operand::reg_use_at_end));
            // It is one instruction to the allocator: a spill within it could make it fail for ever.
            self.emit_as(
                Role::Unique,
                Selected::AtomicUpdate(op, access),
                &operands,
                PRegSet::empty(),
            );
            return temporaries[0];
        }
        let (stem, change) = single_update(op);
        if let Some(change) = change {
            value = self.define(change, access.shape(), &[Read(value)]);
        }
        if !self.target.has(Features::LSE) {
            return self.call_with_words(Symbol::Outlined(stem, access), &[value, address]);
        }
        let old = self.fresh(access.shape());
        let args = [
            Read(value),
            Arg::Register(Operand::reg_def(old)),
            Arg::Memory(Address::at(address, 0)),
            Arg::Ordered,
        ];
        self.op(single_instruction(stem, access), access.shape(), &args);
        old
    }

    pub(super) fn compare_exchange(&mut self, node: Node, memory: Memory) -> Option<VReg> {
        let (dag, ty) = (self.dag, self.dag.ty(node));
        let bits = if ty == Type::TOKEN { 128 } else { ty.bits() };
        // The ordering on failure is not known here, and may be the one that acquires.
        let access = Exclusive {
            acquires: true,
            ..exclusive(bits, memory)
        };
        if self.needs_loop() || bits == 128 {
            return self.compare_exchange_loop(node, access);
        }
        let [expected, new, address] =
            [0, 1, 2].map(|index| self.register(dag.operand(node, index)));
        Some(match self.target.has(Features::LSE) {
            true => {
                let args = [
                    Read(new),
                    Arg::Memory(Address::at(address, 0)),
                    Arg::Ordered,
                ];
                self.update(
                    single_instruction("cas", access),
                    access.shape(),
                    expected,
                    &args,
                )
            }
            false => {
                self.call_with_words(Symbol::Outlined("cas", access), &[expected, new, address])
            }
        })
    }

    fn compare_exchange_loop(&mut self, node: Node, access: Exclusive) -> Option<VReg> {
        let (&address, values) = self.dag.operands(node).split_last()?;
        let (expected, new) = values.split_at(values.len() / 2);
        let mut operands = Operands::new();
        operands.push(Operand::reg_def_at_start(self.fresh(Shape::X)));
        operands.push(Operand::reg_use_at_end(self.register(address)));
        let mut old = Vec::new();
        for (&expected, &new) in expected.iter().zip(new) {
            let expected = match self.dag.ty(expected).bits() {
                bits @ ..32 => self.keep_low_bits(expected, bits),
                _ => self.register(expected),
            };
            let (loaded, new) = (self.fresh(Shape::X), self.register(new));
            operands.push(Operand::reg_def_at_start(loaded));
            operands.extend([expected, new].map(Operand::reg_use_at_end));
            old.push(loaded);
        }
        self.emit_as(
            Role::Unique,
            Selected::CompareExchange(access),
            &operands,
            PRegSet::empty(),
        );
        if let [old] = old[..] {
            return Some(old);
        }
        self.define_results(node, &old);
        None
    }
}
