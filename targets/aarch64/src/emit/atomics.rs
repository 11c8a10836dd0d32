//! The loops of exclusive accesses.

use rcc_codegen::flags::Condition;
use rcc_ir::RmwOp;
use regalloc2::Allocation;

use super::{Emit, number_of};
use crate::encode::{Branch, Label};
use crate::inst::{Address, Inst, Shape};
use crate::selected::Exclusive;
use crate::table::Op::*;
use crate::table::named;

impl Emit<'_, '_> {
    /// `stem` is the mnemonic without what tells the size.
    fn exclusive_access(&mut self, stem: &str, access: Exclusive, registers: &[u8], address: u8) {
        let letter = if access.size == 16 { "p" } else { "r" };
        let (op, _) = named(&format!("{stem}{letter}{}", access.size_suffix()))[0];
        self.put(Inst::access(
            op,
            access.shape(),
            registers,
            Address::at(address, 0),
        ));
    }

    /// Starts the loop, and gives its label.
    fn load_exclusive(&mut self, access: Exclusive, old: &[u8], address: u8) -> Label {
        let again = self.writer.new_label();
        self.out().bind(again);
        self.exclusive_access(
            if access.acquires { "ldax" } else { "ldx" },
            access,
            old,
            address,
        );
        again
    }

    fn store_exclusive(
        &mut self,
        access: Exclusive,
        status: u8,
        new: &[u8],
        address: u8,
        again: Label,
    ) {
        let registers = [&[status], new].concat();
        self.exclusive_access(
            if access.releases { "stlx" } else { "stx" },
            access,
            &registers,
            address,
        );
        self.jump(
            Branch::IfZero {
                register: status,
                shape: Shape::W,
                unless: true,
            },
            again,
        );
    }

    pub(super) fn atomic_update(&mut self, op: RmwOp, access: Exclusive, places: &[Allocation]) {
        let [old, new, status, address, value] = std::array::from_fn(|at| number_of(places[at]));
        let again = self.load_exclusive(access, &[old], address);
        let row = match op {
            RmwOp::Add => Add,
            RmwOp::Sub => Sub,
            RmwOp::And => And,
            RmwOp::Or => Orr,
            RmwOp::Xor => Eor,
            _ => return self.store_exclusive(access, status, &[value], address, again),
        };
        self.op(row, &[new, old, value], &[]);
        self.store_exclusive(access, status, &[new], address, again);
    }

    pub(super) fn compare_exchange(&mut self, access: Exclusive, places: &[Allocation]) {
        let [status, address] = [0, 1].map(|at| number_of(places[at]));
        let [old, expected, new] = [2, 3, 4].map(|first| -> Vec<u8> {
            places[first..]
                .iter()
                .step_by(3)
                .copied()
                .map(number_of)
                .collect()
        });
        let (again, failed) = (
            self.load_exclusive(access, &old, address),
            self.writer.new_label(),
        );
        self.put(Inst::new(Cmp, access.shape(), &[old[0], expected[0]], &[]));
        if access.size == 16 {
            self.op(Ccmp, &[old[1], expected[1]], &[0, Condition::Eq as i64]);
        }
        self.jump(Branch::If(Condition::Ne), failed);
        self.store_exclusive(access, status, &new, address, again);
        if access.size < 16 {
            return self.out().bind(failed);
        }
        // A pair was read as one only if it can be stored again.
        let done = self.writer.new_label();
        self.jump(Branch::Always, done);
        self.out().bind(failed);
        self.store_exclusive(access, status, &old, address, again);
        self.out().bind(done);
    }
}
