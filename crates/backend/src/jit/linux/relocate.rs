//! Copies an object into memory, and fills in the addresses that it refers to.

use object::LittleEndian as LE;
use object::elf::{self, Rela64};

use super::elf::Object;
use super::layout::{Indirection, Layout, STUB_SIZE, goes_through_slot};
use super::{Place, unsupported};
use crate::{Error, ErrorKind, Result};

/// `jmp *0(%rip)`, then `int3`s.
const STUB: [u8; STUB_SIZE] = [0xff, 0x25, 0, 0, 0, 0, 0xcc, 0xcc];
const STUB_FIELD: std::ops::Range<usize> = 2..6;

pub struct Filler<'a> {
    pub object: &'a Object<'a>,
    pub layout: &'a Layout,
    /// One for each symbol.
    pub places: &'a [Place],
    pub base: usize,
    pub memory: &'a mut [u8],
}

impl Filler<'_> {
    pub fn fill(&mut self) -> Result<()> {
        for (&indirection, &place) in self.layout.indirections.iter().zip(self.places) {
            self.write_indirection(indirection, place);
        }
        for (section, &start) in self.object.sections.iter().zip(&self.layout.sections) {
            let Some(start) = start else { continue };
            self.write(start, section.data);
            for relocation in section.relocations {
                let symbol = relocation.r_sym(LE, false) as usize;
                self.relocate(start, relocation, symbol)
                    .map_err(|error| error.in_symbol(self.object.symbols[symbol].name))?;
            }
        }
        Ok(())
    }

    fn write_indirection(&mut self, Indirection { slot, stub }: Indirection, place: Place) {
        let Some(slot) = slot else { return };
        let words = match place {
            Place::Address(address) => [address, 0],
            Place::ThreadLocal(variable) => [variable.block, variable.offset],
        };
        self.write(slot, words.map(usize::to_le_bytes).as_flattened());
        if let Some(stub) = stub {
            self.write(stub, &STUB);
            let distance = (slot - (stub + STUB_FIELD.end)) as u32;
            self.write(stub + STUB_FIELD.start, &distance.to_le_bytes());
        }
    }

    fn relocate(&mut self, section: usize, relocation: &Rela64<LE>, symbol: usize) -> Result<()> {
        let (kind, field) = (
            relocation.r_type(LE, false),
            section + relocation.r_offset.get(LE) as usize,
        );
        let Indirection { slot, stub } = self.layout.indirections[symbol];
        let address = match self.places[symbol] {
            place if matches!(place, Place::ThreadLocal(_)) != (kind == elf::R_X86_64_TLSGD) => {
                let message =
                    "either its use or its definition in the JIT is thread-local, but not both";
                return Err(Error::new(ErrorKind::Link, message));
            }
            _ if let Some(slot) = slot.filter(|_| goes_through_slot(kind)) => self.base + slot,
            Place::Address(address) => address,
            Place::ThreadLocal(_) => unreachable!("a thread-local variable has a slot"),
        };
        let value = |address: usize| (address as i64).wrapping_add(relocation.r_addend.get(LE));
        let here = (self.base + field) as i64;
        let distance = |address| i32::try_from(value(address).wrapping_sub(here)).ok();
        let short = match kind {
            elf::R_X86_64_64 | elf::R_X86_64_PC64 => {
                let origin = if kind == elf::R_X86_64_64 { 0 } else { here };
                self.write(field, &value(address).wrapping_sub(origin).to_le_bytes());
                return Ok(());
            }
            elf::R_X86_64_PLT32 => distance(address).or_else(|| distance(self.base + stub?)),
            _ if kind == elf::R_X86_64_PC32 || goes_through_slot(kind) => distance(address),
            _ => return Err(unsupported(format_args!("a relocation of type {}", kind.0))),
        };
        let too_far = || {
            Error::new(
                ErrorKind::Link,
                "it is too far away for a distance of 32 bits",
            )
        };
        self.write(field, &short.ok_or_else(too_far)?.to_le_bytes());
        Ok(())
    }

    fn write(&mut self, offset: usize, bytes: &[u8]) {
        self.memory[offset..][..bytes.len()].copy_from_slice(bytes);
    }
}
