//! Jumps and calls.

use object::elf::{R_ARM_THM_JUMP24, R_ARM_THM_PC22};
use rcc_object::Symbol;
use rustc_hash::FxHashMap;

use super::gap::{self, BRANCH, CALL, ONLY_BRANCHES, PC_LEAD, TABLE};
use super::{Gap, LONGEST_STEP, Label, Writer};
use crate::features::Features;
use crate::inst::{Condition, Inst, Register};
use crate::mnemonic::Mnemonic;

impl Writer {
    /// Reaches 16 MiB either way.
    #[inline]
    pub fn jump(&mut self, condition: Condition, label: Label) {
        self.reserve(LONGEST_STEP);
        self.buffer.branch(Gap::Jump(condition).kind(), label);
        if condition == Condition::Always {
            self.offer_pool();
        }
    }

    /// Jumps if `register` is zero, or if it is not. May change the flags.
    pub fn jump_if_zero(&mut self, register: Register, is_zero: bool, label: Label) {
        let condition = if is_zero {
            Condition::Eq
        } else {
            Condition::Ne
        };
        if register.number < 8 {
            self.reserve(LONGEST_STEP);
            self.buffer
                .branch(Gap::JumpOnZero(register.number, condition).kind(), label);
        } else {
            self.inst(&Inst::new(Mnemonic::Cmp, &[register.into(), 0.into()]));
            self.jump(condition, label);
        }
    }

    /// Jumps to the label with the number in `index`. May change `scratch`, which may be `index`.
    pub fn table_jump(&mut self, index: Register, scratch: Register, labels: &[Label]) {
        self.reserve(2 * LONGEST_STEP + 4 * labels.len() as u64);
        let kind = TABLE | u16::from(scratch.number) << 4 | u16::from(index.number);
        if self.features.contains(Features::EXECUTE_ONLY) {
            return self
                .buffer
                .table_branch(kind | ONLY_BRANCHES, labels.into());
        }
        // Offsets only go forwards, so each label behind is reached by a jump after the table.
        let (mut stubs, mut known) = (Vec::new(), FxHashMap::default());
        let mut entries = labels.to_vec();
        for entry in &mut entries {
            if self.buffer.is_bound(*entry) {
                *entry = *known.entry(*entry).or_insert_with(|| {
                    let stub = self.buffer.new_label();
                    stubs.push((stub, *entry));
                    stub
                });
            }
        }
        self.buffer.table_branch(kind, entries);
        for (stub, label) in stubs {
            self.bind(stub);
            self.jump(Condition::Always, label);
        }
    }

    pub fn call(&mut self, symbol: Symbol, condition: Condition) {
        self.reserve(LONGEST_STEP);
        self.conditionally(condition, |writer| {
            writer.put_branch(true, symbol, 0, condition)
        });
        self.end_block();
    }

    pub fn tail_call(&mut self, symbol: Symbol, condition: Condition) {
        self.reserve(LONGEST_STEP);
        // In an IT block it has the full reach, and the linker may add a veneer.
        self.conditionally(condition, |writer| {
            writer.put_branch(false, symbol, 0, condition)
        });
        self.end_block();
        if condition == Condition::Always {
            self.offer_pool();
        }
    }

    /// Writes a `bl` or a `b.w` and nothing else.
    pub(crate) fn put_branch(
        &mut self,
        links: bool,
        symbol: Symbol,
        addend: i64,
        condition: Condition,
    ) {
        // The ABI has since renamed the first relocation to `R_ARM_THM_CALL`.
        let (bits, kind) = if links {
            (CALL, R_ARM_THM_PC22)
        } else {
            (BRANCH, R_ARM_THM_JUMP24)
        };
        let target = symbol.into();
        if self.buffer.is_text() {
            let (name, width) = if links { ("bl", "") } else { ("b", ".w") };
            self.buffer
                .write(format_args!("\t{name}{}{width}\t", condition.suffix()));
            self.buffer.write_referent(&target);
            self.buffer.write_addend(addend);
            self.buffer.write("\n");
        }
        gap::put(self.buffer.output(), bits, 4);
        self.buffer.relocate(4, kind.0, target, addend - PC_LEAD);
    }
}
