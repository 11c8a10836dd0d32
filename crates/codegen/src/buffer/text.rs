//! The buffer as assembly text: labels, directives and tables, which read alike on every target.

use std::fmt::Display;
use std::io::Write;
use std::ops::Range;

use rcc_object::{AssemblyCode, Format, Symbol, UnwindStep};

use super::{CodeBuffer, Encoding, Filling, Insertion, Label, Referent};

impl<E: Encoding> CodeBuffer<E> {
    /// Appends to the text.
    pub fn write(&mut self, text: impl Display) {
        debug_assert!(self.is_text);
        // Writing to a vector cannot fail.
        let _ = write!(self.text, "{text}");
    }

    pub fn text_length(&self) -> usize {
        self.text.len()
    }

    /// Replaces a part of the text that holds no name or gap, in time that grows with what follows.
    pub fn rewrite(&mut self, range: Range<usize>, text: &str) {
        let later = self.names.iter_mut().rev();
        for (position, _) in later.take_while(|(position, _)| *position > range.start) {
            *position = *position + text.len() - range.len();
        }
        self.text.splice(range, text.bytes());
    }

    fn label_name(&self, label: Label) -> impl Display + use<E> {
        let (function, part, label) = (self.function.as_u32(), self.part(), label.as_u32());
        let prefix = self.format.label_prefix();
        std::fmt::from_fn(move |f| match part {
            0 => write!(f, "{prefix}BB{function}_{label}"),
            _ => write!(f, "{prefix}BB{function}_{label}_{part}"),
        })
    }

    pub fn write_label(&mut self, label: Label) {
        self.write(self.label_name(label));
    }

    pub fn write_referent(&mut self, referent: &Referent) {
        match referent {
            Referent::Symbol(symbol) => self.write_symbol(symbol.clone()),
            Referent::Label(label) => self.write_label(*label),
        }
    }

    /// Starts a line of data that has 1, 2, 4 or 8 bytes.
    pub fn write_data_directive(&mut self, size: usize) {
        self.write(["\t.byte\t", "\t.short\t", "\t.long\t", "\t.quad\t"][size.ilog2() as usize]);
    }

    pub(super) fn write_bytes(&mut self, bytes: &[u8]) {
        for byte in bytes {
            self.write(format_args!("\t.byte\t{byte:#04x}\n"));
        }
    }

    /// Appends a term with its sign, unless it is zero.
    pub fn write_addend(&mut self, addend: i64) {
        if addend != 0 {
            self.write(format_args!("{addend:+}"));
        }
    }

    fn write_symbol(&mut self, symbol: Symbol) {
        self.names.push((self.text.len(), Insertion::Name(symbol)));
    }

    /// In COFF, the writer of the module starts and ends a function's rules.
    pub(super) fn write_start_of_rules(&mut self) {
        match self.format {
            Format::Elf => self.write("\t.cfi_startproc\n"),
            // An assembler would take an epilogue's rules for part of a compact description of the
            // frame. This rule does nothing, but has it keep to DWARF.
            Format::MachO => self.write("\t.cfi_startproc\n\t.cfi_escape 0\n"),
            Format::Coff => {}
        }
    }

    pub(super) fn write_unwind_step(&mut self, step: UnwindStep) {
        self.write(if self.format == Format::Coff {
            "\t.seh_"
        } else {
            "\t.cfi_"
        });
        match step {
            UnwindStep::Prologue(step) => self.write(E::print_prologue_step(step) + "\n"),
            UnwindStep::Cfa { register, offset } => {
                self.write(format_args!("def_cfa {register}, {offset}\n"));
            }
            UnwindStep::CfaOffset(offset) => self.write(format_args!("def_cfa_offset {offset}\n")),
            UnwindStep::Saved { register, offset } => {
                self.write(format_args!("offset {register}, {offset}\n"));
            }
            UnwindStep::Restored(register) => self.write(format_args!("restore {register}\n")),
            UnwindStep::Moved { register, to } => {
                self.write(format_args!("register {register}, {to}\n"))
            }
            UnwindStep::Undefined(register) => self.write(format_args!("undefined {register}\n")),
            UnwindStep::RememberState => self.write("remember_state\n"),
            UnwindStep::RestoreState => self.write("restore_state\n"),
            UnwindStep::NegateReturnAddressState => self.write("negate_ra_state\n"),
        }
    }

    pub(super) fn finish_text(&mut self) -> AssemblyCode {
        if self.has_unwind && self.format != Format::Coff {
            self.write("\t.cfi_endproc\n");
            self.write_exception_section();
        }
        for (label, bound) in std::mem::take(&mut self.exports) {
            let function = self.function;
            self.write("\t.set\t");
            self.write_symbol(Symbol::BlockAddress { function, label });
            self.write(", ");
            self.write_label(bound);
            self.write_addend(E::CODE_TAG.into());
            self.write("\n");
        }
        for (index, labels) in std::mem::take(&mut self.tables) {
            self.write("\t.p2align\t2\n");
            self.write_symbol(Symbol::Data(index));
            self.write(":\n");
            for label in labels {
                self.write("\t.long\t");
                self.write_label(label);
                self.write("-");
                self.write_symbol(Symbol::Data(index));
                self.write("\n");
            }
        }
        if self.format == Format::Coff {
            self.write_exception_section();
        }
        self.insert_gaps()
    }

    fn insert_gaps(&mut self) -> AssemblyCode {
        let mut code = AssemblyCode {
            align: self.align,
            ..AssemblyCode::default()
        };
        let mut done = 0;
        for (position, insertion) in std::mem::take(&mut self.names) {
            code.text.extend_from_slice(&self.text[done..position]);
            done = position;
            match insertion {
                Insertion::Name(symbol) => code.symbols.push((code.text.len(), symbol)),
                Insertion::Gap(index) => code.text.extend(self.gap_text(index).bytes()),
            }
        }
        code.text.extend_from_slice(&self.text[done..]);
        code
    }

    fn gap_text(&self, index: usize) -> String {
        let name = |&label: &Label| self.label_name(label).to_string();
        match self.gaps[index].filling {
            Filling::Branch { kind, form, to } => E::print_branch(kind, form.into(), &name(&to)),
            Filling::Table { kind, form, list } => {
                let names: Vec<String> = self.lists[list as usize].iter().map(name).collect();
                E::print_table(kind, form.into(), &names)
            }
            Filling::Padding { .. } => unreachable!("padding is printed where it is added"),
        }
    }
}
