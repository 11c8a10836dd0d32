//! Says the draft's relocations in Mach-O's terms, once sections and symbols have their numbers.

use bstr::ByteSlice;
use object::macho::{RelocationInfo, RelocationType};
use rcc_ir::{Error, Result};

use super::MachOTarget;
use super::file::Numbering;
use crate::draft::Draft;

/// Stores the addends in `section`, and gives its relocations, the last field first.
pub(super) fn translate(
    draft: &mut Draft,
    target: &MachOTarget,
    numbering: &Numbering,
    section: usize,
) -> Result<Vec<RelocationInfo>> {
    let mut entries = Vec::new();
    for relocation in std::mem::take(&mut draft.sections[section].relocations)
        .iter()
        .rev()
    {
        let home = draft.as_section(relocation.symbol);
        let addend = (relocation.addend)
            .wrapping_add_unsigned(home.map_or(0, |home| numbering.addresses[home]));
        let before = &draft.sections[section].bytes[..relocation.offset as usize];
        // Only a difference may be narrower than an address.
        let own = (target.translate)(relocation.kind, addend, before).filter(|own| {
            own.is_relative || own.stored.is_none() || own.size == 8 || relocation.minus.is_some()
        });
        let Some(own) = own else {
            let name = draft.symbols.entry(relocation.symbol).name.as_bstr();
            return Err(Error::unsupported(format!(
                "in Mach-O, this kind of reference to '{name}'"
            )));
        };
        if let Some(stored) = own.stored {
            draft.sections[section].store_addend(relocation.offset, own.size, stored)?;
        }
        let entry = |kind: u8, number: u32, is_symbol: bool, is_relative: bool| RelocationInfo {
            r_address: relocation.offset as u32,
            r_symbolnum: number,
            r_pcrel: is_relative,
            r_length: own.size.ilog2() as u8,
            r_extern: is_symbol,
            r_type: RelocationType(kind),
        };
        let minus = relocation.minus.map(|minus| numbering.symbols[&minus]);
        entries.extend(minus.map(|minus| entry(target.subtractor, minus, true, false)));
        entries.extend(
            own.prefix
                .map(|(kind, number)| entry(kind, number, false, false)),
        );
        let number = match home {
            Some(home) => numbering.sections[home].into(),
            None => numbering.symbols[&relocation.symbol],
        };
        entries.push(entry(own.kind, number, home.is_none(), own.is_relative));
    }
    Ok(entries)
}
