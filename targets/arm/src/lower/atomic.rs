//! Atomic accesses and fences. Before Armv8 they are ordered by barriers; from then on, loads
//! acquire and stores release by themselves.

use rcc_codegen::dag::{Memory, Node};
use rcc_codegen::machine::Role;
use rcc_ir::{AtomicOrdering, RmwOp, SyncScope, Type};
use regalloc2::{Operand, PRegSet, VReg};

use super::Lower;
use super::address::Address;
use super::operands::{Given, Operands, word, write};
use crate::features::Features;
use crate::mnemonic::Mnemonic::*;
use crate::selected::{Exclusive, Selected};

fn size_index(ty: Type) -> usize {
    ty.bits().ilog2() as usize - 3
}

impl Lower<'_, '_> {
    pub(super) fn barrier(&mut self, scope: SyncScope) {
        if scope == SyncScope::System {
            let domain = if self.has(Features::M_PROFILE) {
                "sy"
            } else {
                "ish"
            };
            self.op(Dmb, &[word(domain)]);
        }
    }

    fn barrier_if(&mut self, is_needed: bool, memory: Memory) {
        if is_needed {
            self.barrier(memory.access.scope);
        }
    }

    fn at_register(&mut self, address: Node) -> Given {
        Given::Memory(Address::Offset(self.register(address), 0))
    }

    pub(super) fn atomic_load(&mut self, node: Node, memory: Memory) -> Option<VReg> {
        let (ty, address) = (self.dag.ty(node), self.dag.operand(node, 0));
        let acquires = memory.access.ordering.acquires();
        let acquires_itself = acquires && self.has(Features::ACQUIRE_RELEASE);
        if ty == Type::TOKEN {
            let (words, place) = ([self.fresh(), self.fresh()], self.at_register(address));
            // A store that releases has no barrier after it, so a plain load could pass it.
            let name = if acquires_itself { Ldaexd } else { Ldrexd };
            self.op(name, &[write(words[0]), write(words[1]), place]);
            self.op(Clrex, &[]);
            self.barrier_if(acquires && !acquires_itself, memory);
            self.define_results(node, &words);
            return None;
        }
        if acquires_itself {
            let place = self.at_register(address);
            return Some(self.define([Ldab, Ldah, Lda][size_index(ty)], &[place]));
        }
        let value = self.load(node, memory);
        self.barrier_if(acquires, memory);
        Some(value)
    }

    pub(super) fn atomic_store(&mut self, node: Node, memory: Memory) {
        let (value, address) = self.dag.pair(node);
        if memory.access.ordering.releases() && self.has(Features::ACQUIRE_RELEASE) {
            let operands = [self.input(value), self.at_register(address)];
            return self.op([Stlb, Stlh, Stl][size_index(self.dag.ty(value))], &operands);
        }
        self.barrier_if(memory.access.ordering.releases(), memory);
        self.store(node, memory);
        self.barrier_if(memory.access.ordering == AtomicOrdering::SeqCst, memory);
    }

    /// Emits a loop of exclusive accesses, which is one instruction to the allocator: a spill within
    /// it could make it fail for ever.
    fn exclusive_loop(
        &mut self,
        size: u32,
        memory: Memory,
        acquires: bool,
        operands: &[Operand],
        make: impl Fn(Exclusive) -> Selected,
    ) {
        let is_ordered = self.has(Features::ACQUIRE_RELEASE);
        let exclusive = Exclusive {
            size: size as u8,
            acquires: is_ordered && acquires,
            releases: is_ordered && memory.access.ordering.releases(),
        };
        self.barrier_if(!is_ordered && memory.access.ordering.releases(), memory);
        self.emit_as(Role::Unique, make(exclusive), operands, PRegSet::empty());
        self.barrier_if(!is_ordered && acquires, memory);
    }

    pub(super) fn atomic_update(&mut self, node: Node, op: RmwOp, memory: Memory) -> VReg {
        let (value, address) = self.dag.pair(node);
        let temporaries = [self.fresh(), self.fresh(), self.fresh()];
        let mut operands: Operands = temporaries
            .into_iter()
            .map(Operand::reg_def_at_start)
            .collect();
        operands
            .extend([address, value].map(|input| Operand::reg_use_at_end(self.register(input))));
        let size = self.dag.ty(node).bits() / 8;
        self.exclusive_loop(
            size,
            memory,
            memory.access.ordering.acquires(),
            &operands,
            |access| Selected::AtomicUpdate(op, access),
        );
        temporaries[0]
    }

    pub(super) fn compare_exchange(&mut self, node: Node, memory: Memory) -> Option<VReg> {
        let dag = self.dag;
        let (&address, values) = dag.operands(node).split_last()?;
        let (expected, new) = values.split_at(values.len() / 2);
        let mut operands = Operands::new();
        operands.push(Operand::reg_def_at_start(self.fresh()));
        operands.push(Operand::reg_use_at_end(self.register(address)));
        let mut old = Vec::new();
        for (&expected, &new) in expected.iter().zip(new) {
            let expected = match dag.ty(expected).bits() {
                32 => self.register(expected),
                width => self.keep_low_bits(expected, width),
            };
            let (loaded, new) = (self.fresh(), self.register(new));
            operands.extend([
                Operand::reg_def_at_start(loaded),
                Operand::reg_use_at_end(expected),
                Operand::reg_use_at_end(new),
            ]);
            old.push(loaded);
        }
        let size = dag.ty(new[0]).bits() / 8 * new.len() as u32;
        // The ordering on failure is not known here, and may be the one that acquires.
        self.exclusive_loop(size, memory, true, &operands, Selected::CompareExchange);
        if dag.ty(node) != Type::TOKEN {
            return Some(old[0]);
        }
        self.define_results(node, &old);
        None
    }
}
