//! Prints instructions in AT&T syntax, with symbols in place of the numbers that stand for them.

use iced_x86::{
    CodeSize, Formatter, FormatterOutput, FormatterTextKind, GasFormatter, Instruction, Mnemonic,
    NumberBase, NumberKind, OpKind,
};
use rcc_codegen::buffer::{CodeBuffer, Referent};
use rcc_object::{Format, POINTER_PREFIX, Symbol};

use super::{Emitter, Modifier, Reference, X86Encoding};

fn formatter() -> GasFormatter {
    let mut formatter = GasFormatter::new();
    let options = formatter.options_mut();

    options.set_space_after_operand_separator(true);
    options.set_number_base(NumberBase::Decimal);
    options.set_signed_immediate_operands(true);
    options.set_rip_relative_addresses(true);
    options.set_show_useless_prefixes(true);
    options.set_show_branch_size(false);
    options.set_use_pseudo_ops(false);
    formatter
}

/// False where the formatter would add a suffix that llvm-mc refuses.
fn takes_suffix(mnemonic: Mnemonic) -> bool {
    use Mnemonic::*;
    !matches!(mnemonic, Loop | Loope | Loopne | Enter | Verw | Movdiri)
        && !matches!(
            mnemonic,
            Fldenv | Fnstenv | Fstenv | Frstor | Fnsave | Fsave
        )
}

impl Emitter {
    pub(super) fn print(
        &mut self,
        instruction: &Instruction,
        displacement: Option<&Reference>,
        immediate: Option<&Reference>,
    ) {
        if instruction.is_invalid() {
            return self.fail(instruction, "there is no such instruction");
        }
        let mut shown = *instruction;
        shown.set_code_size(CodeSize::Code64);
        // The formatter leaves out a displacement of zero, and puts a sign before a negative value.
        if displacement.is_some() {
            shown.set_memory_displacement64(1);
        }
        if immediate.is_some() {
            let last = shown.op_count().saturating_sub(1);
            // This fails only for a branch, whose target has no sign.
            let _ = shown.try_set_immediate_u32(last, 2);
        }
        self.buffer.write("\t");
        let mut line = Line {
            buffer: &mut self.buffer,
            displacement,
            immediate,
            after_mnemonic: false,
        };
        let formatter = self.formatter.get_or_insert_with(formatter);

        formatter
            .options_mut()
            .set_gas_show_mnemonic_size_suffix(takes_suffix(shown.mnemonic()));
        formatter.format(&shown, &mut line);
        self.buffer.write("\n");
    }

    pub(super) fn write_reference(&mut self, reference: &Reference) {
        write_reference(&mut self.buffer, reference);
    }
}

fn write_reference(buffer: &mut CodeBuffer<X86Encoding>, reference: &Reference) {
    match (reference.modifier, buffer.format(), &reference.target) {
        (Modifier::None, _, target) | (Modifier::Plt, Format::Coff | Format::MachO, target) => {
            buffer.write_referent(target);
        }
        (Modifier::GotPcRel, Format::Coff, Referent::Symbol(Symbol::Global(id))) => {
            buffer.write_referent(&Symbol::PointerTo(*id).into());
        }
        (Modifier::GotPcRel, Format::Coff, Referent::Symbol(Symbol::Named(name))) => {
            buffer.write_referent(&Symbol::Named([POINTER_PREFIX, name].concat().into()).into());
        }
        (modifier, _, target) => {
            buffer.write_referent(target);
            buffer.write(format_args!("@{}", modifier.keyword()));
        }
    }
    buffer.write_addend(reference.addend);
}

struct Line<'a> {
    buffer: &'a mut CodeBuffer<X86Encoding>,
    displacement: Option<&'a Reference>,
    immediate: Option<&'a Reference>,
    after_mnemonic: bool,
}

impl FormatterOutput for Line<'_> {
    fn write(&mut self, text: &str, kind: FormatterTextKind) {
        let is_gap = self.after_mnemonic && text == " ";
        self.after_mnemonic = kind == FormatterTextKind::Mnemonic;
        let text = if is_gap { "\t" } else { text };
        self.buffer.output().extend_from_slice(text.as_bytes());
    }

    fn write_number(
        &mut self,
        instruction: &Instruction,
        _: u32,
        operand: Option<u32>,
        text: &str,
        _: u64,
        _: NumberKind,
        kind: FormatterTextKind,
    ) {
        let reference = match operand.map(|index| instruction.op_kind(index)) {
            Some(OpKind::Memory) => self.displacement.take(),
            Some(_) => self.immediate.take(),
            None => None,
        };
        match reference {
            Some(reference) => write_reference(self.buffer, reference),
            None => self.write(text, kind),
        }
    }
}
