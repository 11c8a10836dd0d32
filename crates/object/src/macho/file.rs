//! Serialises a Mach-O object: the load commands, the sections as one segment, the relocations, the
//! symbols and their names.

use bstr::ByteSlice;
use object::macho::*;
use object::write::macho as write;
use object::{LittleEndian, elf};
use rcc_ir::{Align, Error, Result};
use rustc_hash::FxHashMap;

use super::support::{may_be_hidden, versions};
use super::unwind::Distance;
use super::{MachOTarget, relocate};
use crate::draft::layout::Place;
use crate::draft::symbols::{Definition, Entry, SymbolId};
use crate::draft::{Draft, OutputSection};
use crate::plan::linker_options;

const MOST_SYMBOLS: usize = 1 << 24;
const MOST_ALIGN: Align = Align::of(1 << 15);
const WORD: usize = 8;

type Encoder = write::Encoder<LittleEndian>;

/// Where the draft's sections and symbols come in the file.
pub(super) struct Numbering {
    /// Sections that take no room in the file come last.
    section_order: Vec<usize>,
    pub sections: Vec<u8>,
    pub addresses: Vec<u64>,
    /// The local symbols, the other defined ones, and the undefined ones.
    symbol_order: [Vec<SymbolId>; 3],
    pub symbols: FxHashMap<SymbolId, u32>,
}

impl Numbering {
    fn new(draft: &Draft) -> Result<Self> {
        let count = draft.sections.len();
        if count > usize::from(u8::MAX) {
            return Err(Error::new(
                "there are more sections than Mach-O's limit of 255",
            ));
        }
        let mut section_order = Vec::from_iter(0..count);
        section_order.sort_by_key(|&index| draft.sections[index].header.is_virtual());
        let (mut sections, mut addresses, mut end) = (vec![0; count], vec![0; count], 0);
        for (position, &index) in section_order.iter().enumerate() {
            let section = &draft.sections[index];
            if section.align > MOST_ALIGN || section.size > u32::MAX.into() {
                return Err(Error::new(format!(
                    "section {} is past Mach-O's limit of 4 GiB, or of an alignment of 32 KiB",
                    section.header.name
                )));
            }
            (sections[index], addresses[index]) = (position as u8 + 1, section.align.round_up(end));
            end = addresses[index] + section.size;
        }
        let symbol_order = symbol_order(draft);
        let symbols: FxHashMap<_, _> = symbol_order.iter().flatten().copied().zip(0..).collect();
        if symbols.len() > MOST_SYMBOLS {
            return Err(Error::new(
                "there are more symbols than Mach-O's limit of 2^24",
            ));
        }
        Ok(Numbering {
            section_order,
            sections,
            addresses,
            symbol_order,
            symbols,
        })
    }

    fn address(&self, place: Place) -> u64 {
        self.addresses[place.section].wrapping_add(place.offset)
    }
}

fn symbol_order(draft: &Draft) -> [Vec<SymbolId>; 3] {
    let mut groups: [Vec<SymbolId>; 3] = Default::default();
    for (symbol, entry) in draft.symbols.iter() {
        let group = match entry.definition {
            _ if matches!(entry.kind, elf::STT_FILE | elf::STT_SECTION) => continue,
            Definition::Undefined | Definition::Common { .. } => 2,
            _ => usize::from(entry.binding != elf::STB_LOCAL),
        };
        groups[group].push(symbol);
    }
    for group in &mut groups[1..] {
        group.sort_by_key(|&symbol| &draft.symbols.entry(symbol).name);
    }
    groups
}

pub(super) fn write(
    mut draft: Draft,
    target: &MachOTarget,
    distances: Vec<Distance>,
) -> Result<Vec<u8>> {
    let numbering = Numbering::new(&draft)?;
    for Distance { field, size, to } in distances {
        let distance = numbering.address(to).wrapping_sub(numbering.address(field));
        draft.sections[field.section].store(field.offset, size, distance as i64);
    }
    let relocations = (0..draft.sections.len())
        .map(|section| relocate::translate(&mut draft, target, &numbering, section))
        .collect::<Result<_>>()?;
    let file = File {
        encoder: Encoder::new(LittleEndian, true),
        draft: &draft,
        target,
        numbering,
        relocations,
    };
    file.write()
}

struct File<'d, 'a> {
    encoder: Encoder,
    draft: &'d Draft<'a>,
    target: &'d MachOTarget,
    numbering: Numbering,
    /// Those of each section.
    relocations: Vec<Vec<RelocationInfo>>,
}

/// Where each part of the file starts.
#[derive(Default)]
struct Offsets {
    segment: usize,
    relocations: usize,
    symbols: usize,
    strings: usize,
    end: usize,
}

impl File<'_, '_> {
    fn write(&self) -> Result<Vec<u8>> {
        let mut out = self.head(&Offsets::default())?;
        let segment = out.len();
        for (index, section) in self.sections().filter(|own| !own.1.header.is_virtual()) {
            out.resize(segment + self.numbering.addresses[index] as usize, 0);
            out.extend_from_slice(&section.bytes);
        }
        out.resize(out.len().next_multiple_of(WORD), 0);
        let relocations = out.len();
        for entry in self.sections().flat_map(|own| &self.relocations[own.0]) {
            self.encoder.relocation(&mut out, entry);
        }
        let symbols = out.len();
        let names = self.write_symbols(&mut out);
        let strings = out.len();
        out.extend(names);
        out.resize(out.len().next_multiple_of(WORD), 0);
        if out.len() > u32::MAX as usize {
            return Err(Error::new(
                "the object is larger than Mach-O's limit of 4 GiB",
            ));
        }
        let head = self.head(&Offsets {
            segment,
            relocations,
            symbols,
            strings,
            end: out.len(),
        })?;
        out[..segment].copy_from_slice(&head);
        Ok(out)
    }

    fn sections(&self) -> impl Iterator<Item = (usize, &OutputSection)> {
        let order = self.numbering.section_order.iter();
        order.map(|&index| (index, &self.draft.sections[index]))
    }

    /// The header and the load commands, whose size does not depend on `offsets`.
    fn head(&self, offsets: &Offsets) -> Result<Vec<u8>> {
        let (encoder, module) = (self.encoder, self.draft.plan.module);
        let mut commands = Vec::new();
        self.write_segment(&mut commands, offsets);
        let [minos, sdk] = versions(module, self.target)?;
        let version = write::BuildVersionCommand {
            platform: PLATFORM_MACOS,
            minos,
            sdk,
            ntools: 0,
        };
        encoder.build_version_command(&mut commands, &version);
        self.write_symbol_commands(&mut commands, offsets);
        let mut count = 4;
        for words in linker_options(module) {
            let mut data = (words.len() as u32).to_le_bytes().to_vec();
            data.extend(words.iter().flat_map(|word| word.iter().chain(&[0])));
            data.resize(data.len().next_multiple_of(WORD), 0);
            encoder.load_command(&mut commands, LC_LINKER_OPTION, &data);
            count += 1;
        }
        let header = write::MachHeader {
            cputype: CpuType(self.target.cpu_type),
            cpusubtype: CpuSubtype(self.target.cpu_subtype),
            filetype: MH_OBJECT,
            ncmds: count,
            sizeofcmds: commands.len() as u32,
            flags: MH_SUBSECTIONS_VIA_SYMBOLS,
        };
        let mut head = Vec::new();
        encoder.mach_header(&mut head, &header);
        head.extend(commands);
        Ok(head)
    }

    fn write_segment(&self, out: &mut Vec<u8>, offsets: &Offsets) {
        let end = |(index, section): (usize, &OutputSection)| {
            self.numbering.addresses[index] + section.size
        };
        let stored = self.sections().filter(|own| !own.1.header.is_virtual());
        let anything = VM_PROT_READ | VM_PROT_WRITE | VM_PROT_EXECUTE;
        let segment = write::SegmentCommand {
            segname: [0; 16],
            vmaddr: 0,
            vmsize: self.sections().map(end).max().unwrap_or(0),
            fileoff: offsets.segment as u64,
            filesize: stored.map(end).max().unwrap_or(0),
            maxprot: anything,
            initprot: anything,
            nsects: self.draft.sections.len() as u32,
            flags: SegmentFlags(0),
        };
        self.encoder.segment_command(out, &segment);
        let mut relocations_at = offsets.relocations as u64;
        for (index, section) in self.sections() {
            let (header, count) = (&section.header, self.relocations[index].len() as u64);
            let (segment, name) = header.name.split_once_str(",").unwrap_or_default();
            let address = self.numbering.addresses[index];
            let mut flags = SectionFlags(header.foreign);
            if header.has(elf::SHF_EXECINSTR) {
                flags |= S_ATTR_SOME_INSTRUCTIONS;
            }
            let entry = write::SectionHeader {
                sectname: padded(name),
                segname: padded(segment),
                addr: address,
                size: section.size,
                offset: if header.is_virtual() {
                    0
                } else {
                    (offsets.segment as u64 + address) as u32
                },
                align: section.align.log2(),
                reloff: if count == 0 { 0 } else { relocations_at as u32 },
                nreloc: count as u32,
                flags,
                reserved1: 0,
                reserved2: 0,
                reserved3: 0,
            };
            self.encoder.section_header(out, &entry);
            relocations_at += count * self.encoder.relocation_size();
        }
    }

    fn write_symbol_commands(&self, out: &mut Vec<u8>, offsets: &Offsets) {
        let groups = self.numbering.symbol_order.each_ref();
        let [locals, defined, undefined] = groups.map(|group| group.len() as u32);
        let table = write::SymtabCommand {
            symoff: offsets.symbols as u32,
            nsyms: locals + defined + undefined,
            stroff: offsets.strings as u32,
            strsize: (offsets.end - offsets.strings) as u32,
        };
        self.encoder.symtab_command(out, &table);
        let ranges = write::DysymtabCommand {
            nlocalsym: locals,
            iextdefsym: locals,
            nextdefsym: defined,
            iundefsym: locals + defined,
            nundefsym: undefined,
            ..Default::default()
        };
        self.encoder.dysymtab_command(out, &ranges);
    }

    /// Gives their names.
    fn write_symbols(&self, out: &mut Vec<u8>) -> Vec<u8> {
        let (marks, mut names) = (self.marks(), vec![0]);
        for symbol in self.numbering.symbol_order.iter().flatten() {
            let entry = self.draft.symbols.entry(*symbol);
            let mut record = self.record(entry, names.len() as u32);
            record.n_desc.0 |= marks.get(symbol).copied().unwrap_or(0);
            self.encoder.nlist(out, &record);
            names.extend(entry.name.iter().chain(&[0]));
        }
        names
    }

    /// What the module says of its definitions that ELF's symbols cannot.
    fn marks(&self) -> FxHashMap<SymbolId, u16> {
        let (plan, mut marks) = (self.draft.plan, FxHashMap::default());
        for (id, _) in plan.module.globals.iter().filter(|own| own.1.is_emitted()) {
            let is_kept = plan.sections.retained.contains(&id);
            let bits = if is_kept { N_NO_DEAD_STRIP.0 } else { 0 }
                | if may_be_hidden(plan.module, id) {
                    N_WEAK_REF.0
                } else {
                    0
                };
            if let (1.., Some(symbol)) = (bits, self.draft.symbols.find(id)) {
                marks.insert(symbol, bits);
            }
        }
        for symbol in self.draft.inner_symbols() {
            *marks.entry(symbol).or_default() |= N_ALT_ENTRY.0;
        }
        marks
    }

    fn record(&self, entry: &Entry, name: u32) -> write::Nlist {
        let is_weak = entry.binding == elf::STB_WEAK;
        let (kind, section, value, description) = match entry.definition {
            Definition::At(place) => (
                N_SECT,
                self.numbering.sections[place.section],
                self.numbering.address(place),
                if is_weak { N_WEAK_DEF.0 } else { 0 },
            ),
            Definition::Absolute(value) => (N_ABS, 0, value, 0),
            Definition::Common { align } => (
                N_UNDF,
                0,
                entry.size,
                (align.max(1).ilog2().min(15) as u16) << 8,
            ),
            _ => (N_UNDF, 0, 0, if is_weak { N_WEAK_REF.0 } else { 0 }),
        };
        let is_undefined = matches!(entry.definition, Definition::Undefined);
        let scope = match entry.binding {
            _ if is_undefined => N_EXT.0,
            elf::STB_LOCAL => 0,
            _ if entry.visibility == elf::STV_HIDDEN => N_EXT.0 | N_PEXT.0,
            _ => N_EXT.0,
        };
        write::Nlist {
            n_strx: name,
            n_type: SymbolFlags(kind.0 | scope),
            n_sect: section,
            n_desc: SymbolDesc(description),
            n_value: value,
        }
    }
}

fn padded(name: &[u8]) -> [u8; 16] {
    std::array::from_fn(|index| name.get(index).copied().unwrap_or(0))
}
