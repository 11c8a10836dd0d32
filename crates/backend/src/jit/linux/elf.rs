//! A plain view of an object that the code generator has just written.

use object::elf::{self, FileHeader64, Rela64, SectionHeader64};
use object::read::elf::{FileHeader, SectionHeader, Sym};
use object::{LittleEndian as LE, pod};

use crate::{Error, ErrorKind, Result};

pub struct Object<'a> {
    bytes: &'a [u8],
    /// Where the section headers start.
    headers_at: usize,
    pub sections: Vec<Section<'a>>,
    pub symbols: Vec<Symbol<'a>>,
}

pub struct Section<'a> {
    pub name: &'a [u8],
    pub kind: elf::SectionType,
    flags: elf::SectionFlags,
    pub size: usize,
    pub align: usize,
    /// Empty if it is all zeros.
    pub data: &'a [u8],
    pub relocations: &'a [Rela64<LE>],
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Home {
    Undefined,
    Absolute,
    Common,
    Section(usize),
}

pub struct Symbol<'a> {
    pub name: &'a [u8],
    pub kind: elf::SymbolType,
    pub binding: elf::SymbolBind,
    pub home: Home,
    pub value: usize,
    pub size: usize,
}

impl Section<'_> {
    pub fn has(&self, flag: elf::SectionFlags) -> bool {
        self.flags.0 & flag.0 != 0
    }
}

impl Symbol<'_> {
    pub fn is_exported(&self) -> bool {
        self.binding != elf::STB_LOCAL && self.home != Home::Undefined
    }

    /// Whether its definition may lie outside the object.
    pub fn may_be_far(&self) -> bool {
        self.home == Home::Undefined || self.binding == elf::STB_WEAK
    }
}

impl<'a> Object<'a> {
    pub fn parse(bytes: &'a [u8]) -> Result<Self> {
        Object::read(bytes).map_err(|error| {
            let message = format_args!("internal error: the JIT cannot read its object: {error}");
            Error::new(ErrorKind::Internal, message)
        })
    }

    /// A copy of the file that says where each section was loaded.
    pub fn with_addresses(&self, addresses: &[usize]) -> Vec<u8> {
        let mut copy = self.bytes.to_vec();
        let (headers, _) = pod::slice_from_bytes_mut::<SectionHeader64<LE>>(
            &mut copy[self.headers_at..],
            addresses.len(),
        )
        .expect("the headers were read from here");
        for (header, &address) in headers.iter_mut().zip(addresses) {
            header.sh_addr.set(LE, address as u64);
        }
        copy
    }

    fn read(bytes: &'a [u8]) -> object::Result<Self> {
        let header = FileHeader64::<LE>::parse(bytes)?;
        let table = header.sections(LE, bytes)?;
        let mut sections = Vec::with_capacity(table.len());
        for section in table.iter() {
            sections.push(Section {
                name: table.section_name(LE, section)?,
                kind: section.sh_type(LE),
                flags: section.sh_flags(LE),
                size: section.sh_size(LE) as usize,
                align: section.sh_addralign(LE).max(1) as usize,
                data: section.data(LE, bytes)?,
                relocations: &[],
            });
        }
        for section in table.iter() {
            if let Some((relocations, _)) = section.rela(LE, bytes)? {
                sections[section.sh_info(LE) as usize].relocations = relocations;
            }
        }
        let table = table.symbols(LE, bytes, elf::SHT_SYMTAB)?;
        let mut symbols = Vec::with_capacity(table.len());
        for (index, symbol) in table.enumerate() {
            symbols.push(Symbol {
                name: table.symbol_name(LE, symbol)?,
                kind: symbol.st_type(),
                binding: symbol.st_bind(),
                home: match table.symbol_section(LE, symbol, index)? {
                    Some(section) => Home::Section(section.0),
                    None if symbol.is_common(LE) => Home::Common,
                    None if symbol.is_absolute(LE) || index.0 == 0 => Home::Absolute,
                    None => Home::Undefined,
                },
                value: symbol.st_value(LE) as usize,
                size: symbol.st_size(LE) as usize,
            });
        }
        let headers_at = header.e_shoff(LE) as usize;
        Ok(Object {
            bytes,
            headers_at,
            sections,
            symbols,
        })
    }
}
