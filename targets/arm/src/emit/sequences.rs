//! What is one instruction to the allocator and several to the processor.

use rcc_ir::RmwOp;
use regalloc2::Allocation;

use super::Emit;
use super::item::Item;
use crate::inst::{Arg, Condition, Indexing, Inst, Register};
use crate::lower::TRAP;
use crate::mnemonic::Mnemonic::{self, *};
use crate::selected::{Exclusive, Symbol};

fn operation(op: RmwOp) -> Option<Mnemonic> {
    Some(match op {
        RmwOp::Add => Add,
        RmwOp::Sub => Sub,
        RmwOp::And | RmwOp::Nand => And,
        RmwOp::Or => Orr,
        RmwOp::Xor => Eor,
        _ => return None,
    })
}

pub fn has_atomic_loop(op: RmwOp) -> bool {
    op == RmwOp::Xchg || operation(op).is_some()
}

impl Exclusive {
    fn load(self) -> Mnemonic {
        let names = if self.acquires {
            [Ldaexb, Ldaexh, Ldaex, Ldaexd]
        } else {
            [Ldrexb, Ldrexh, Ldrex, Ldrexd]
        };
        names[self.size.ilog2() as usize]
    }

    fn store(self) -> Mnemonic {
        let names = if self.releases {
            [Stlexb, Stlexh, Stlex, Stlexd]
        } else {
            [Strexb, Strexh, Strex, Strexd]
        };
        names[self.size.ilog2() as usize]
    }
}

impl Emit<'_, '_> {
    /// Emits an exclusive load or store of `registers`.
    fn exclusive(
        &mut self,
        name: Mnemonic,
        registers: impl IntoIterator<Item = Register>,
        address: Register,
    ) {
        let place = Arg::Memory(address, 0, Indexing::Offset);
        let args: Vec<Arg> = registers
            .into_iter()
            .map(Arg::from)
            .chain([place])
            .collect();
        self.fixed(name, &args);
    }

    pub(super) fn atomic_update(&mut self, op: RmwOp, access: Exclusive, places: &[Allocation]) {
        let [old, mut new, status, address, operand] =
            std::array::from_fn(|index| self.core(places[index]));
        let again = self.out.new_label();
        self.items.push(Item::Label(again));
        self.exclusive(access.load(), [old], address);
        match operation(op) {
            Some(name) => self.fixed(name, &[new.into(), old.into(), operand.into()]),
            None => new = operand,
        }
        if op == RmwOp::Nand {
            self.fixed(Mvn, &[new.into(), new.into()]);
        }
        self.exclusive(access.store(), [status, new], address);
        self.items.push(Item::JumpIfZero(status, false, again));
    }

    pub(super) fn compare_exchange(&mut self, access: Exclusive, places: &[Allocation]) {
        let registers: Vec<Register> = places.iter().map(|&place| self.core(place)).collect();
        let (status, address, words) = (registers[0], registers[1], registers[2..].chunks(3));
        let (again, done) = (self.out.new_label(), self.out.new_label());
        self.items.push(Item::Label(again));
        self.exclusive(access.load(), words.clone().map(|word| word[0]), address);
        for word in words.clone() {
            self.fixed(Cmp, &[word[0].into(), word[1].into()]);
            self.items.push(Item::Jump(Condition::Ne, done));
        }
        self.exclusive(
            access.store(),
            [status].into_iter().chain(words.map(|word| word[2])),
            address,
        );
        self.items.push(Item::JumpIfZero(status, false, again));
        self.items.push(Item::Label(done));
        self.fixed(Clrex, &[]);
    }

    /// A trap, unless the place follows a call or assembly, which is trusted not to go on.
    pub(super) fn unreachable(&mut self) {
        let last = self.items.last();
        let is_trusted = match last {
            Some(Item::Asm(_)) => self.target.is_naked,
            Some(Item::Plain(machine)) => machine.inst.name == Udf,
            _ => {
                matches!(
                    last,
                    Some(Item::Call(_) | Item::Fixed(Inst { name: Blx, .. }))
                ) && self.function.settings.for_size
            }
        };
        if !is_trusted {
            self.fixed(Udf, &[TRAP.into()]);
        }
        self.items.push(Item::End);
    }

    pub(super) fn guard_failure_path(&mut self) {
        if let Some(label) = self.guard_failure {
            self.items.extend([
                Item::Label(label),
                Item::Call(Symbol::Named("__stack_chk_fail")),
            ]);
            self.unreachable();
        }
    }
}
