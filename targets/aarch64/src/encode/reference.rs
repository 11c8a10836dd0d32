//! The parts of an address that an instruction leaves to the linker. Relocations have ELF's numbers,
//! from which those of other formats are derived.

use object::elf::*;
use rcc_ir::keywords;

use super::{Referent, Writer};
use crate::table::access_size;

keywords!(
    /// With the words that ELF's assemblers put between colons.
    Modifier {
        Page = "pg_hi21", Low = "lo12", GotPage = "got", GotLow = "got_lo12",
        ThreadHigh = "tprel_hi12", ThreadLow = "tprel_lo12_nc",
        ThreadGotPage = "gottprel", ThreadGotLow = "gottprel_lo12",
        DescriptorPage = "tlsdesc", DescriptorLow = "tlsdesc_lo12",
    }
);

impl Modifier {
    /// The word that Apple's assembler puts after an `@`.
    pub fn apple_name(self) -> Option<&'static str> {
        Some(match self {
            Modifier::Page => "PAGE",
            Modifier::Low => "PAGEOFF",
            Modifier::GotPage => "GOTPAGE",
            Modifier::GotLow => "GOTPAGEOFF",
            Modifier::DescriptorPage => "TLVPPAGE",
            Modifier::DescriptorLow => "TLVPPAGEOFF",
            _ => return None,
        })
    }

    /// The relocation for the instruction `word`, if it can take this.
    fn relocation(self, word: u32) -> Option<RelocationType> {
        use Modifier::*;
        let is_page = word & 0x9f00_0000 == 0x9000_0000;
        let is_sum = word & 0x7f80_0000 == 0x1100_0000;
        let size = (word & 0x3b00_0000 == 0x3900_0000).then(|| access_size(word));
        Some(match (self, size) {
            (Page, _) if is_page => R_AARCH64_ADR_PREL_PG_HI21,
            (GotPage, _) if is_page => R_AARCH64_ADR_GOT_PAGE,
            (ThreadGotPage, _) if is_page => R_AARCH64_TLSIE_ADR_GOTTPREL_PAGE21,
            (DescriptorPage, _) if is_page => R_AARCH64_TLSDESC_ADR_PAGE21,
            (Low, _) if is_sum => R_AARCH64_ADD_ABS_LO12_NC,
            (ThreadHigh, _) if is_sum => R_AARCH64_TLSLE_ADD_TPREL_HI12,
            (ThreadLow, _) if is_sum => R_AARCH64_TLSLE_ADD_TPREL_LO12_NC,
            (DescriptorLow, _) if is_sum => R_AARCH64_TLSDESC_ADD_LO12,
            (Low, Some(size)) => [
                R_AARCH64_LDST8_ABS_LO12_NC,
                R_AARCH64_LDST16_ABS_LO12_NC,
                R_AARCH64_LDST32_ABS_LO12_NC,
                R_AARCH64_LDST64_ABS_LO12_NC,
                R_AARCH64_LDST128_ABS_LO12_NC,
            ][size as usize],
            (GotLow, Some(3)) => R_AARCH64_LD64_GOT_LO12_NC,
            (ThreadGotLow, Some(3)) => R_AARCH64_TLSIE_LD64_GOTTPREL_LO12_NC,
            (DescriptorLow, Some(3)) => R_AARCH64_TLSDESC_LD64_LO12,
            _ => return None,
        })
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Reference {
    pub target: Referent,
    pub addend: i64,
    pub modifier: Modifier,
}

impl Reference {
    pub fn new(target: impl Into<Referent>, modifier: Modifier) -> Self {
        Reference {
            target: target.into(),
            addend: 0,
            modifier,
        }
    }

    /// Whether some relocation puts it into the instruction `word`.
    pub fn fits(&self, word: u32) -> bool {
        self.modifier.relocation(word).is_some()
    }
}

impl Writer {
    pub(super) fn put_referring(&mut self, word: u32, reference: &Reference) {
        let shift = u32::from(reference.modifier == Modifier::ThreadHigh) << 22;
        self.put_word(word | shift);
        if let Some(kind) = reference.modifier.relocation(word) {
            self.relocate(4, kind.0, reference.target.clone(), reference.addend);
        }
    }

    pub(super) fn print_reference(&mut self, reference: &Reference) {
        let apple_name = reference.modifier.apple_name().filter(|_| self.is_apple());
        if apple_name.is_none() && reference.modifier != Modifier::Page {
            self.write(format_args!(":{}:", reference.modifier.keyword()));
        }
        self.write_referent(&reference.target);
        if let Some(name) = apple_name {
            self.write(format_args!("@{name}"));
        }
        self.write_addend(reference.addend);
    }

    /// Tells the linker that the next instruction calls the resolver of a thread-local variable.
    pub fn mark_descriptor_call(&mut self, variable: Referent) {
        if self.is_text() {
            self.write("\t.tlsdesccall\t");
            self.write_referent(&variable);
            self.write("\n");
        }
        self.relocate(0, R_AARCH64_TLSDESC_CALL.0, variable, 0);
    }
}
