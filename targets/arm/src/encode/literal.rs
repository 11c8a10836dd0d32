//! Constants and addresses: from literal pools, or by `movw` and `movt`.

use object::elf::*;
use rcc_codegen::buffer::Referent;
use rcc_ir::{Align, Error};
use rcc_object::Symbol;

use super::gap::{self, PC_LEAD};
use super::{Gap, LONGEST_STEP, Label, Writer};
use crate::features::Features;
use crate::inst::{Bank, Condition, Inst, PC, Register};
use crate::mnemonic::Mnemonic;
use crate::table::Width;

/// The jump over a pool, and the padding before it.
const POOL_OVERHEAD: u64 = 8;
/// How far from their own start the loads are sure to reach.
const CORE_REACH: u64 = 4088;
const FLOAT_REACH: u64 = 1016;

/// What is wanted of a symbol.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Reach {
    Absolute,
    /// Its address, from its distance to the code.
    Relative,
    /// The address of the slot that holds its address.
    GotSlot,
    /// The argument for `__tls_get_addr`.
    TlsGeneralDynamic,
    /// The address of the slot that holds its offset from the thread pointer.
    TlsInitialExec,
    /// Its offset from the thread pointer.
    TlsLocalExec,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Reference {
    pub target: Symbol,
    pub addend: i32,
    pub kind: Reach,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Literal {
    Word(u32),
    Pair(u64),
    /// With `from`, it counts from what `pc` is at that label.
    Address {
        target: Referent,
        addend: i32,
        kind: Reach,
        from: Option<Label>,
    },
}

impl Reach {
    /// The relocation of a word, and how assembly asks for it.
    fn relocation(self) -> (RelocationType, &'static str) {
        match self {
            Reach::Absolute => (R_ARM_ABS32, ""),
            Reach::Relative => (R_ARM_REL32, ""),
            Reach::GotSlot => (R_ARM_GOT_PREL, "(GOT_PREL)"),
            Reach::TlsGeneralDynamic => (R_ARM_TLS_GD32, "(TLSGD)"),
            Reach::TlsInitialExec => (R_ARM_TLS_IE32, "(GOTTPOFF)"),
            Reach::TlsLocalExec => (R_ARM_TLS_LE32, "(TPOFF)"),
        }
    }
}

impl Writer {
    /// Loads a core, S or D register from a pool.
    pub fn literal(&mut self, register: Register, bits: u64, condition: Condition) {
        let value = match register.bank {
            Bank::D => Literal::Pair(bits),
            _ => Literal::Word(bits as u32),
        };
        self.reserve(LONGEST_STEP);
        self.conditionally(condition, |writer| {
            writer.put_load(register, value, condition)
        });
    }

    /// Leaves the flags alone. Slots and thread-local offsets always come from a pool.
    pub fn address(&mut self, register: Register, reference: Reference, from_pool: bool) {
        let Reference {
            target,
            addend,
            kind,
        } = reference;
        let is_plain = matches!(kind, Reach::Absolute | Reach::Relative);
        let from_pool = from_pool || !is_plain;
        // The fields of `movw` and `movt` hold a signed addend of 16 bits.
        let stored = match kind {
            _ if is_plain && !from_pool => {
                if addend.unsigned_abs() < 0x7f00 {
                    addend
                } else {
                    0
                }
            }
            Reach::Absolute | Reach::Relative | Reach::TlsLocalExec => addend,
            _ if addend == 0 => 0,
            _ => return self.fail(Error::new("a symbol's slot has no offset")),
        };
        self.reserve(2 * LONGEST_STEP);
        let from =
            (!matches!(kind, Reach::Absolute | Reach::TlsLocalExec)).then(|| self.new_label());
        let target = Referent::Symbol(target);
        if from_pool {
            let value = Literal::Address {
                target,
                addend: stored,
                kind,
                from,
            };
            self.put_load(register, value, Condition::Always);
        } else {
            for is_upper in [false, true] {
                self.put_half(
                    is_upper,
                    register,
                    (&target, stored),
                    from,
                    Condition::Always,
                );
            }
        }
        if let Some(label) = from {
            self.bind(label);
            self.emit(
                &Inst::new(
                    Mnemonic::Add,
                    &[register.into(), register.into(), PC.into()],
                ),
                Width::Any,
            );
        }
        let parts = (0..4).map(|byte| (addend - stored) & 0xff << (8 * byte));
        for part in parts.filter(|&part| part != 0) {
            self.inst(&Inst::new(
                Mnemonic::Add,
                &[register.into(), register.into(), part.into()],
            ));
        }
    }

    /// Writes a `movw` or a `movt` of an address and nothing else.
    pub(crate) fn put_half(
        &mut self,
        is_upper: bool,
        register: Register,
        (target, addend): (&Referent, i32),
        from: Option<Label>,
        condition: Condition,
    ) {
        let (bits, name, half, kinds) = match is_upper {
            false => (
                0xf240_0000,
                "movw",
                "lower",
                [R_ARM_THM_MOVW_ABS_NC, R_ARM_THM_MOVW_PREL_NC],
            ),
            true => (
                0xf2c0_0000,
                "movt",
                "upper",
                [R_ARM_THM_MOVT_ABS, R_ARM_THM_MOVT_PREL],
            ),
        };
        if self.buffer.is_text() {
            self.buffer.write(format_args!(
                "\t{name}{}\t{register}, :{half}16:(",
                condition.suffix()
            ));
            self.print_address(target, "", addend, from);
            self.buffer.write(")\n");
        }
        gap::put(
            self.buffer.output(),
            bits | u32::from(register.number) << 8,
            4,
        );
        self.relocate_word(
            kinds[usize::from(from.is_some())],
            target.clone(),
            addend,
            from,
        );
    }

    fn relocate_word(
        &mut self,
        kind: RelocationType,
        target: Referent,
        addend: i32,
        from: Option<Label>,
    ) {
        let addend = i64::from(addend) - if from.is_some() { PC_LEAD } else { 0 };
        self.buffer.relocate_from(4, kind.0, target, addend, from);
    }

    fn print_address(&mut self, target: &Referent, suffix: &str, addend: i32, from: Option<Label>) {
        self.buffer.write_referent(target);
        self.buffer.write(suffix);
        self.buffer.write_addend(addend.into());
        if let Some(label) = from {
            // A suffix already makes the value count from its field.
            self.buffer.write("-(");
            self.buffer.write_label(label);
            self.buffer
                .write(if suffix.is_empty() { "+4)" } else { "+4-.)" });
        }
    }

    /// Writes a load from a pool and nothing else.
    pub(crate) fn put_load(&mut self, register: Register, value: Literal, condition: Condition) {
        if self.features.contains(Features::EXECUTE_ONLY) {
            return self.fail(Error::new(
                "execute-only code cannot load from a literal pool",
            ));
        }
        let size = if matches!(value, Literal::Pair(_)) {
            8
        } else {
            4
        };
        let reach = if register.bank == Bank::Core {
            CORE_REACH
        } else {
            FLOAT_REACH
        };
        let label = self.pool.literal(&mut self.buffer, value, size, reach);
        self.buffer
            .branch(Gap::Load(register, condition).kind(), label);
    }

    /// Makes sure that the next `bytes` need not be broken by a pool.
    #[inline]
    pub(crate) fn reserve(&mut self, bytes: u64) {
        if self.pool.is_due(&self.buffer, bytes + POOL_OVERHEAD) {
            self.place_island();
        }
    }

    #[cold]
    fn place_island(&mut self) {
        let after = self.new_label();
        self.buffer
            .branch(Gap::Jump(Condition::Always).kind(), after);
        self.place_pool();
        self.bind(after);
    }

    /// Says that control does not get here.
    #[inline]
    pub(super) fn offer_pool(&mut self) {
        if self.pool.is_ripe(&self.buffer) {
            self.place_pool();
        }
    }

    pub(crate) fn place_pool(&mut self) {
        if self.pool.is_empty() {
            return;
        }
        self.buffer.align(Align::of(4), u32::MAX);
        for (label, value) in self.pool.take(&self.buffer) {
            self.bind(label);
            self.put_literal(value);
        }
    }

    pub(crate) fn put_literal(&mut self, value: Literal) {
        match value {
            Literal::Word(bits) => {
                self.buffer.unprinted_data(&bits.to_le_bytes());
                if self.buffer.is_text() {
                    self.buffer.write(format_args!("\t.long\t{bits:#x}\n"));
                }
            }
            Literal::Pair(bits) => {
                self.put_literal(Literal::Word(bits as u32));
                self.put_literal(Literal::Word((bits >> 32) as u32));
            }
            Literal::Address {
                target,
                addend,
                kind,
                from,
            } => {
                let (relocation, suffix) = kind.relocation();
                if self.buffer.is_text() {
                    self.buffer.write_data_directive(4);
                    self.print_address(&target, suffix, addend, from);
                    self.buffer.write("\n");
                }
                self.buffer.unprinted_data(&[0; 4]);
                self.relocate_word(relocation, target, addend, from);
            }
        }
    }
}
