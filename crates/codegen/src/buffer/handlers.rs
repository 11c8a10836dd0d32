//! The table that a function's personality reads (its LSDA): which calls unwind to which landing
//! pad, and what each pad catches. It has a header, the call sites, the actions, the types in
//! reverse order, and the filters.

use gimli::leb128::write::Leb128;
use rcc_ir::{Align, GlobalId};
use rcc_object::{Format, LocalData, Relocation, Symbol};

use super::{CodeBuffer, Encoding, Label};
use crate::handlers::{Clause, Handlers};

const ENTRY_SIZE: usize = 4;
/// Text has fields of a fixed size, since what they hold is left to the assembler.
const TEXT_SITE_SIZE: usize = 3 * ENTRY_SIZE;

/// How a target's table refers to the descriptor of a type.
#[derive(Clone, Copy)]
pub struct TypeReference {
    /// What the header calls it: a `DW_EH_PE_*`.
    pub encoding: u8,
    pub relocation: u32,
    /// What follows the symbol in assembly.
    pub suffix: &'static str,
    /// Whether filters list such references too, rather than the numbers of types.
    pub in_filters: bool,
    /// Whether ELF's linkers lack the relocation, so that the module has its own word for the address.
    pub through_pointer: bool,
}

/// The calls from the end of the site before, or the function's start, up to `end`.
#[derive(Clone, Copy)]
pub(super) struct CallSite {
    end: Label,
    /// The landing pad, and the number of its action.
    pad: Option<(Label, u32)>,
}

/// All that follows the call sites.
#[derive(Default)]
struct Tail {
    actions: Vec<u8>,
    /// For each action, one more than its offset; 0 for a mere cleanup.
    starts: Vec<u64>,
    /// The types, and then the filters if they hold references.
    references: Vec<Option<GlobalId>>,
    type_count: usize,
    filters: Vec<u8>,
}

fn push_unsigned(out: &mut Vec<u8>, value: impl Into<u64>) {
    out.extend(Leb128::unsigned(value.into()).bytes());
}

impl Tail {
    fn new(handlers: &Handlers, style: TypeReference) -> Self {
        let mut tail = Tail {
            references: handlers.types.iter().rev().copied().collect(),
            type_count: handlers.types.len(),
            ..Tail::default()
        };
        for clauses in &handlers.actions {
            let start = tail.actions.len() as u64 + 1;
            tail.starts.push(if clauses.is_empty() { 0 } else { start });
            for (count, clause) in (1..).zip(clauses) {
                let selector = match clause {
                    Clause::Catch(number) => i64::from(*number),
                    Clause::Filter(numbers) => -1 - tail.add_filter(handlers, numbers, style),
                    Clause::Cleanup => 0,
                };
                tail.actions.extend(Leb128::signed(selector).bytes());
                // The distance to the next record, which follows directly.
                tail.actions.push((count < clauses.len()).into());
            }
        }
        tail
    }

    /// Gives the filter's offset, in the units of its entries.
    fn add_filter(&mut self, handlers: &Handlers, numbers: &[u32], style: TypeReference) -> i64 {
        let offset = self.references.len() - self.type_count + self.filters.len();
        if style.in_filters {
            let types = numbers.iter().map(|&n| handlers.types[n as usize - 1]);
            self.references.extend(types.chain([None]));
        } else {
            for &number in numbers.iter().chain(&[0]) {
                push_unsigned(&mut self.filters, number);
            }
        }
        offset as i64
    }

    fn start_of(&self, site: CallSite) -> u64 {
        site.pad.map_or(0, |(_, at)| self.starts[at as usize])
    }

    /// The header for call sites of `size` bytes. Pads the actions so that the types are aligned.
    fn header(
        &mut self,
        style: TypeReference,
        site_encoding: gimli::DwEhPe,
        size: usize,
    ) -> Vec<u8> {
        let omitted = gimli::DW_EH_PE_omit.0;
        let mut sites = vec![site_encoding.0];
        push_unsigned(&mut sites, size as u64);
        if self.references.is_empty() && self.filters.is_empty() {
            return [&[omitted, omitted], &sites[..]].concat();
        }
        loop {
            let rest = size + self.actions.len() + ENTRY_SIZE * self.type_count;
            let mut header = vec![omitted, style.encoding];
            push_unsigned(&mut header, (sites.len() + rest) as u64);
            header.extend(&sites);
            if (header.len() + rest).is_multiple_of(ENTRY_SIZE) {
                return header;
            }
            self.actions.push(0);
        }
    }
}

impl<E: Encoding> CodeBuffer<E> {
    /// Says what the function's landing pads catch. It must come before any code.
    pub fn set_handlers(&mut self, handlers: &Handlers) {
        let Some(personality) = handlers.personality else {
            return;
        };
        self.handlers = Some(handlers.clone());
        if self.is_text && self.has_unwind {
            self.write_personality(personality);
        }
    }

    fn write_personality(&mut self, personality: GlobalId) {
        let near = gimli::DW_EH_PE_pcrel | gimli::DW_EH_PE_sdata4;
        let (routine, table_encoding) = match self.format {
            Format::Elf => (Symbol::PointerTo(personality), near),
            Format::MachO => (Symbol::Global(personality), gimli::DW_EH_PE_pcrel),
            Format::Coff => {
                self.write("\t.seh_handler\t");
                self.write_referent(&Symbol::Global(personality).into());
                return self.write(", @unwind, @except\n");
            }
        };
        let indirect = near | gimli::DW_EH_PE_indirect;
        self.write(format_args!("\t.cfi_personality {}, ", indirect.0));
        self.write_referent(&routine.into());
        let table = self.table_label();
        self.write(format_args!(
            "\n\t.cfi_lsda {}, {table}\n",
            table_encoding.0
        ));
    }

    /// In Mach-O it is a symbol, so that the linker can drop each table alone.
    fn table_label(&self) -> String {
        let prefix = if self.format == Format::MachO {
            "l"
        } else {
            ".L"
        };
        format!("{prefix}exception{}", self.function.as_u32())
    }

    pub fn personality(&self) -> Option<GlobalId> {
        self.handlers.as_ref()?.personality
    }

    /// Says that the calls since the last use of this unwind to `pad` with that action, or else to
    /// the caller.
    pub fn end_calls(&mut self, pad: Option<(Label, u32)>) {
        let end = self.new_label();
        self.bind(end);
        self.call_sites.push(CallSite { end, pad });
    }

    /// The personality and its table, once the code is laid out.
    pub(super) fn exception_table(&self) -> Option<(GlobalId, LocalData)> {
        let (handlers, style) = (self.handlers.as_ref()?, E::TYPE_REFERENCE);
        let mut tail = Tail::new(handlers, style);
        let (mut sites, mut start) = (Vec::new(), 0);
        for &site in &self.call_sites {
            let end = self.label_offset(site.end);
            let pad = site.pad.map_or(0, |(pad, _)| self.label_offset(pad));
            for field in [start, end - start, pad] {
                push_unsigned(&mut sites, field);
            }
            push_unsigned(&mut sites, tail.start_of(site));
            start = end;
        }
        let header = tail.header(style, gimli::DW_EH_PE_uleb128, sites.len());
        let mut table = LocalData {
            align: Align::of(ENTRY_SIZE as u64),
            bytes: [header, sites, tail.actions].concat(),
            relocations: Vec::new(),
        };
        let has_pointers = style.through_pointer && self.format == Format::Elf;
        for descriptor in tail.references {
            table.relocations.extend(descriptor.map(|id| Relocation {
                offset: table.bytes.len() as u32,
                kind: if has_pointers {
                    E::DISTANCE_32
                } else {
                    style.relocation
                },
                symbol: if has_pointers {
                    Symbol::PointerTo(id)
                } else {
                    Symbol::Global(id)
                },
                addend: 0,
            }));
            table.bytes.extend([0; ENTRY_SIZE]);
        }
        table.bytes.extend(tail.filters);
        Some((handlers.personality?, table))
    }

    /// Writes the table as text, if there is one, in the section where it belongs.
    pub(super) fn write_exception_section(&mut self) {
        if self.handlers.is_none() {
            return;
        }
        self.write(match self.format {
            // The question mark puts it in the function's group, if there is one.
            Format::Elf => "\t.pushsection\t.gcc_except_table,\"a?\",%progbits\n",
            Format::MachO => "\t.pushsection\t__TEXT,__gcc_except_tab\n",
            Format::Coff => "\t.seh_handlerdata\n",
        });
        self.write_exception_table();
        if self.format != Format::Coff {
            self.write("\t.popsection\n");
        }
    }

    /// Writes the table as text, in the current section.
    pub fn write_exception_table(&mut self) {
        let (Some(handlers), style) = (&self.handlers, E::TYPE_REFERENCE) else {
            return;
        };
        let mut tail = Tail::new(handlers, style);
        let sites = self.call_sites.clone();
        let action = |site: &CallSite| Leb128::unsigned(tail.start_of(*site)).bytes().to_vec();
        let actions: Vec<Vec<u8>> = sites.iter().map(action).collect();
        let size = TEXT_SITE_SIZE * sites.len() + actions.iter().map(Vec::len).sum::<usize>();
        let table = self.table_label();
        self.write(format_args!("\t.p2align\t2\n{table}:\n"));
        self.write_bytes(&tail.header(style, gimli::DW_EH_PE_udata4, size));
        let mut start = None;
        for (site, action) in sites.into_iter().zip(actions) {
            self.write_span(None, start);
            self.write_span(start, Some(site.end));
            self.write_span(None, site.pad.map(|(pad, _)| pad));
            self.write_bytes(&action);
            start = Some(site.end);
        }
        self.write_bytes(&tail.actions);
        for descriptor in tail.references {
            self.write_data_directive(ENTRY_SIZE);
            match descriptor {
                Some(id) => {
                    let (symbol, suffix) = match self.format {
                        Format::Elf if style.through_pointer => {
                            (Symbol::PointerTo(id), style.suffix)
                        }
                        Format::Elf => (Symbol::Global(id), style.suffix),
                        Format::Coff => (Symbol::PointerTo(id), "-."),
                        Format::MachO => (Symbol::Global(id), E::MACH_O_TYPE_SUFFIX),
                    };
                    self.write_referent(&symbol.into());
                    self.write(format_args!("{suffix}\n"));
                }
                None => self.write("0\n"),
            }
        }
        self.write_bytes(&tail.filters);
    }

    /// Writes the distance between two labels. `None` is the function's start.
    fn write_span(&mut self, from: Option<Label>, to: Option<Label>) {
        self.write_data_directive(ENTRY_SIZE);
        for (place, after) in [(to, "-"), (from, "\n")] {
            self.write_referent(&place.map_or(Symbol::Code.into(), Label::into));
            self.write(after);
        }
    }
}
