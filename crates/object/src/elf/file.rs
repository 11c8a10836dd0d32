//! Serialises sections, groups, relocations and symbols.
//!
//! Sections are numbered in this order: the null section, the string table, the groups (which must
//! precede their members), the sections with contents, the symbol table, and the relocations.

use indexmap::IndexMap;
use object::write::elf::{Encoder, FileHeader, FileHeaderLayout, Rel, SectionHeader, Sym};
use object::{LittleEndian, elf};
use rcc_ir::{Align, ComdatId, Error, Result};
use rustc_hash::FxBuildHasher;

use crate::draft::symbols::{Definition, Entry};
use crate::draft::{Draft, OutputSection};

const STRING_TABLE: u32 = 1;
const FIRST_GROUP: u32 = 2;

struct File {
    encoder: Encoder<LittleEndian>,
    bytes: Vec<u8>,
    /// The names of symbols and sections.
    strings: Vec<u8>,
    /// All but the null section's.
    headers: Vec<SectionHeader>,
    /// The numbers of the first section with contents, and of the symbol table.
    first_section: u32,
    symbol_table: u32,
}

impl Draft<'_> {
    pub(super) fn finish(mut self) -> Result<Vec<u8>> {
        let mut groups: IndexMap<ComdatId, Vec<u32>, FxBuildHasher> = (self.sections.iter())
            .filter_map(|section| Some((section.header.group?, Vec::new())))
            .collect();
        let signatures: Vec<_> = (groups.keys().zip(FIRST_GROUP..))
            .map(|(&comdat, number)| self.symbols.of_group(self.plan.group(comdat).0, number))
            .collect();
        let mut file = self.start_file(groups.len());

        for section in &self.sections {
            let number = self.write_contents(&mut file, section);
            if let Some(group) = section.header.group {
                groups[&group].push(number);
            }
        }
        self.write_symbols(&mut file);
        for (section, target) in self.sections.iter().zip(file.first_section..) {
            if !section.relocations.is_empty() {
                let number = self.write_relocations(&mut file, section, target);
                if let Some(group) = section.header.group {
                    groups[&group].push(number);
                }
            }
        }
        for (((&comdat, members), signature), number) in
            groups.iter().zip(signatures).zip(FIRST_GROUP..)
        {
            let (_, merges) = self.plan.group(comdat);
            *file.header(number) = file.group(merges, self.symbols.number(signature), members);
        }
        file.finish(&self.file_header())
    }

    fn start_file(&self, groups: usize) -> File {
        const RELOCATION_SIZE: usize = 24;
        const SMALL_FILE: usize = 2048;
        let machine = elf::Machine(self.target.machine);
        let encoder = Encoder::new(LittleEndian, self.target.address_size == 8, machine);
        let size_of = |s: &OutputSection| s.bytes.len() + RELOCATION_SIZE * s.relocations.len();
        let contents: usize = self.sections.iter().map(size_of).sum();
        let mut bytes = Vec::with_capacity((contents + contents / 4).max(SMALL_FILE));
        bytes.resize(encoder.file_header_size() as usize, 0);
        let first_section = FIRST_GROUP + groups as u32;
        let (mut strings, mut headers) = (Vec::with_capacity(256), Vec::with_capacity(12));
        strings.push(0);
        headers.resize(1 + groups, SectionHeader::default());
        File {
            encoder,
            bytes,
            strings,
            headers,
            first_section,
            symbol_table: first_section + self.sections.len() as u32,
        }
    }

    fn file_header(&self) -> FileHeader {
        let mut symbols = self.symbols.locals.iter().chain(&self.symbols.globals);
        let is_gnu = symbols.any(|symbol| symbol.kind == elf::STT_GNU_IFUNC)
            || (self.sections.iter()).any(|section| section.header.has(elf::SHF_GNU_RETAIN));
        FileHeader {
            os_abi: if is_gnu {
                elf::ELFOSABI_GNU
            } else {
                elf::ELFOSABI_NONE
            },
            abi_version: 0,
            e_type: elf::ET_REL,
            e_machine: elf::Machine(self.target.machine),
            e_entry: 0,
            e_flags: elf::FileFlags(self.target.flags),
        }
    }

    fn write_contents(&self, file: &mut File, section: &OutputSection) -> u32 {
        let mut header = SectionHeader {
            sh_type: section.header.kind,
            sh_flags: section.header.flags,
            sh_addralign: section.align.bytes(),
            sh_entsize: section.header.entry_size,
            ..SectionHeader::default()
        };
        if section.header.group.is_some() {
            header.sh_flags |= elf::SHF_GROUP;
        }
        if let Some((place, _)) = (section.header.associated).and_then(|id| self.layout.globals[id])
        {
            header.sh_flags |= elf::SHF_LINK_ORDER;
            header.sh_link = file.first_section + place.section as u32;
        }
        let header = file.section(&section.header.name, header, |file| {
            file.bytes.extend_from_slice(&section.bytes);
        });
        file.push(SectionHeader {
            sh_size: section.size,
            ..header
        })
    }

    fn write_symbols(&self, file: &mut File) {
        let symbols = &self.symbols;
        let header =
            (file.encoder).symtab_section_header(STRING_TABLE, 1 + symbols.locals.len() as u32);
        let mut large_numbers = vec![0];
        let header = file.section(b".symtab", header, |file| {
            file.encoder.null_symbol(&mut file.bytes);
            let entries = symbols.locals.iter().chain(&symbols.globals);
            large_numbers.extend(entries.map(|entry| file.symbol(entry).unwrap_or(0)));
        });
        file.push(header);
        // Section numbers from 65,280 up do not fit in a symbol, and go in a table beside.
        if large_numbers.iter().any(|&number| number != 0) {
            let header = file.encoder.symtab_shndx_section_header(file.symbol_table);
            let header = file.section(b".symtab_shndx", header, |file| file.words(&large_numbers));
            file.push(header);
        }
    }

    fn write_relocations(&self, file: &mut File, section: &OutputSection, target: u32) -> u32 {
        let is_rela = self.target.store_addend.is_none();
        let mut header = SectionHeader {
            sh_link: file.symbol_table,
            sh_info: target,
            ..file.encoder.relocation_section_header(is_rela)
        };
        if section.header.group.is_some() {
            header.sh_flags |= elf::SHF_GROUP;
        }
        let prefix: &[u8] = if is_rela { b".rela" } else { b".rel" };
        let header = file.section(&[prefix, &section.header.name].concat(), header, |file| {
            for relocation in &section.relocations {
                let entry = Rel {
                    r_offset: relocation.offset,
                    r_sym: self.symbols.number(relocation.symbol),
                    r_type: elf::RelocationType(relocation.kind),
                    r_addend: relocation.addend,
                };
                file.encoder.relocation(&mut file.bytes, is_rela, &entry);
            }
        });
        file.push(header)
    }
}

impl File {
    fn string(&mut self, text: &[u8]) -> u32 {
        if text.is_empty() {
            return 0;
        }
        let offset = self.strings.len() as u32;
        self.strings.extend_from_slice(text);
        self.strings.push(0);
        offset
    }

    /// Pads the file, though never past 16: only in memory does a section need more.
    fn align(&mut self, align: u64) -> u64 {
        let offset = Align::of(align | 16).round_up(self.bytes.len() as u64);
        self.bytes.resize(offset as usize, 0);
        offset
    }

    /// Appends a section's contents with `write`, and completes its header.
    fn section(
        &mut self,
        name: &[u8],
        mut header: SectionHeader,
        write: impl FnOnce(&mut File),
    ) -> SectionHeader {
        header.sh_name = self.string(name);
        header.sh_offset = self.align(header.sh_addralign);
        write(self);
        header.sh_size = self.bytes.len() as u64 - header.sh_offset;
        header
    }

    /// Gives a section the next number.
    fn push(&mut self, header: SectionHeader) -> u32 {
        self.headers.push(header);
        self.headers.len() as u32
    }

    fn header(&mut self, number: u32) -> &mut SectionHeader {
        &mut self.headers[number as usize - 1]
    }

    fn words(&mut self, words: &[u32]) {
        (self.bytes).extend(words.iter().flat_map(|word| word.to_le_bytes()));
    }

    fn group(&mut self, merges: bool, signature: u32, members: &[u32]) -> SectionHeader {
        let header = SectionHeader {
            sh_link: self.symbol_table,
            sh_info: signature,
            ..self.encoder.comdat_section_header()
        };
        self.section(b".group", header, |file| {
            file.words(&[if merges { elf::GRP_COMDAT.0 } else { 0 }]);
            file.words(members);
        })
    }

    /// Appends a symbol, and returns its section's number if that did not fit.
    fn symbol(&mut self, entry: &Entry) -> Option<u32> {
        let (section, st_shndx, st_value) = match entry.definition {
            Definition::Undefined => (None, elf::SHN_UNDEF, 0),
            Definition::Absolute(value) => (None, elf::SHN_ABS, value),
            Definition::Common { align } => (None, elf::SHN_COMMON, align),
            Definition::Group(number) => (Some(number), elf::SHN_UNDEF, 0),
            Definition::At(place) => {
                let number = self.first_section + place.section as u32;
                (Some(number), elf::SHN_UNDEF, place.offset)
            }
        };
        let symbol = Sym {
            section,
            st_name: self.string(&entry.name),
            st_info: elf::SymbolInfo::new(entry.binding, entry.kind),
            st_other: entry.visibility.into(),
            st_shndx,
            st_value,
            st_size: entry.size,
        };
        self.encoder.symbol(&mut self.bytes, &symbol)
    }

    fn finish(mut self, header: &FileHeader) -> Result<Vec<u8>> {
        let strings = self.encoder.strtab_section_header();
        *self.header(STRING_TABLE) = self.section(b".strtab", strings, |file| {
            file.bytes.append(&mut file.strings);
        });
        if self.header(STRING_TABLE).sh_size > u32::MAX.into() {
            return Err(Error::new("the names are longer than ELF's limit of 4 GiB"));
        }
        let layout = FileHeaderLayout {
            e_phoff: 0,
            segment_num: 0,
            e_shoff: self.align(self.encoder.address_size()),
            section_num: 1 + self.headers.len() as u32,
            shstrtab_index: STRING_TABLE,
        };
        self.encoder.null_section_header(&mut self.bytes, &layout);
        for header in &self.headers {
            self.encoder.section_header(&mut self.bytes, header);
        }
        (self
            .encoder
            .file_header(&mut self.bytes.as_mut_slice(), header, &layout))
        .map_err(|error| Error::new(error.to_string()))?;
        Ok(self.bytes)
    }
}
