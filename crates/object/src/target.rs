//! What the writers need to know about the target and the command line.

use rcc_ir::Result;

use crate::{CoffTarget, MachOTarget, UnwindStep};

#[derive(Clone, Copy, Debug, Default)]
pub struct Options {
    /// Whether each function gets a section of its own.
    pub function_sections: bool,
    /// Whether each variable gets a section of its own.
    pub data_sections: bool,
    /// Whether addresses are filled in at load time, so constants that hold them must be writable.
    pub pic: bool,
    /// The size above which variables go in sections of their own kind, away from the rest.
    pub large_data: Option<u64>,
}

/// Puts a relocation's addend into the field at the start of the bytes.
pub type StoreAddend = fn(kind: u32, field: &mut [u8], addend: i64) -> Result<()>;

/// One machine's flavour of ELF.
#[derive(Clone, Debug)]
pub struct ElfTarget {
    /// `e_machine`.
    pub machine: u16,
    /// `e_flags`.
    pub flags: u32,
    /// The size of an address in bytes: 4 or 8.
    pub address_size: u8,
    /// The relocations that store an address in 1, 2, 4 and 8 bytes.
    pub absolute: [Option<u32>; 4],
    /// The same for the distance from the field to an address.
    pub relative: [Option<u32>; 4],
    /// Whether a relocation names a symbol's table entry, not its address, so that a section and an
    /// offset cannot stand in for the symbol.
    pub needs_symbol: fn(kind: u32) -> bool,
    /// `None` where relocations have a field for the addend (RELA).
    pub store_addend: Option<StoreAddend>,
    /// The byte that fills the gaps between functions.
    pub code_padding: u8,
    /// What starts a type's name in assembly, as in `@progbits`.
    pub type_prefix: char,
    /// `None` where there is no `.eh_frame`.
    pub unwind: Option<UnwindRules>,
    /// For `.debug_frame`.
    pub debug_unwind: UnwindRules,
    /// The relocation that stores a thread-local variable's offset in its module's block, if
    /// linkers take one in debug information.
    pub thread_offset: Option<u32>,
    /// What the address of a function has added to it, to name its instruction set.
    pub code_tag: u8,
    /// The names of the symbols that mark where instructions start, and where data does.
    pub mapping_symbols: Option<[&'static str; 2]>,
    /// The relocation for constructors and destructors if they have their own, and its suffix in
    /// assembly.
    pub structor: Option<(u32, &'static str)>,
    pub attributes: Option<Attributes>,
    /// `None` if the output is ELF itself.
    pub translation: Option<Translation>,
}

/// How to say a target's ELF in another format.
#[derive(Clone, Copy, Debug)]
pub enum Translation {
    Coff(CoffTarget),
    MachO(MachOTarget),
}

/// The section that tells the linker what the code needs and assumes.
#[derive(Clone, Debug)]
pub struct Attributes {
    pub section_name: &'static str,
    pub section_type: u32,
    pub bytes: Vec<u8>,
    /// The lines that say the same, at the top of an assembly file.
    pub directives: String,
}

impl Attributes {
    /// The note that says which protections the code is fit for, unless that is none. The linker
    /// turns one on only if every object says so.
    pub fn property_note(property: u32, protections: u32) -> Option<Self> {
        const NAME: &str = ".note.gnu.property";
        const PROPERTY_NOTE: u32 = 5;
        let owner = u32::from_le_bytes(*b"GNU\0");
        let words = [4, 16, PROPERTY_NOTE, owner, property, 4, protections, 0];
        let list = words.map(|word| word.to_string()).join(", ");
        (protections != 0).then(|| Attributes {
            section_name: NAME,
            section_type: object::elf::SHT_NOTE.0,
            bytes: words.map(u32::to_le_bytes).concat(),
            directives: format!("\t.section\t{NAME},\"a\",@note\n\t.p2align\t3\n\t.long\t{list}\n"),
        })
    }
}

/// What all of a target's unwind tables share.
#[derive(Clone, Copy, Debug)]
pub struct UnwindRules {
    /// The type of the `.eh_frame` section.
    pub section_type: u32,
    pub code_alignment: u8,
    pub data_alignment: i8,
    /// The DWARF number of the return address.
    pub return_address: u16,
    /// The rules at a function's first instruction.
    pub on_entry: &'static [UnwindStep],
}
