//! Collects one function's code, as bytes or as assembly text, for any target.
//!
//! The size of a branch depends on how far it goes, and that of padding on where it stands. So the
//! buffer holds only the bytes of fixed size, and notes a *gap* for each branch and alignment. A
//! place is known by the bytes and the gaps before it; [`CodeBuffer::finish`] sizes the gaps and
//! turns places into offsets. In text, all that is left to the assembler, unless the target has
//! forms that no assembler chooses between: then the bytes are laid out beside the text.

mod data;
mod encoding;
mod gaps;
mod handlers;
mod machine;
mod pool;
mod relax;
mod sections;
mod text;

use std::marker::PhantomData;

use rcc_ir::{Align, Error, GlobalId, PrimaryMap, Result, entity};
use rcc_object::{AssemblyCode, Code, Format, LocalData, MachineCode, Symbol, UnwindStep};
use rustc_hash::FxHashMap;

use crate::handlers::Handlers;
use crate::machine::Finished;

pub use encoding::{BranchForm, Encoding};
pub use handlers::TypeReference;
pub use pool::Pool;
pub use sections::Position;

entity!(
    /// A place in a function's code, which may be used before it is bound.
    Label,
    "label"
);

/// What an instruction or a piece of data refers to.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Referent {
    Symbol(Symbol),
    Label(Label),
}

impl Referent {
    /// Fails for a label, which means nothing outside its buffer.
    pub fn symbol(&self) -> Result<Symbol> {
        match self {
            Referent::Symbol(symbol) => Ok(symbol.clone()),
            Referent::Label(_) => Err(Error::unsupported("this use of a block's address")),
        }
    }
}

impl From<Symbol> for Referent {
    fn from(symbol: Symbol) -> Self {
        Referent::Symbol(symbol)
    }
}

impl From<Label> for Referent {
    fn from(label: Label) -> Self {
        Referent::Label(label)
    }
}

/// Stays the same for as long as nothing is added to the code and no label is bound.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Stamp([u32; 3]);

#[derive(Clone, Copy, Debug)]
struct Place {
    bytes: u32,
    gaps: u32,
}

#[derive(Clone, Copy, Debug)]
struct Gap {
    /// The number of fixed bytes before it.
    bytes: u32,
    size: u32,
    filling: Filling,
}

#[derive(Clone, Copy, Debug)]
enum Filling {
    Branch {
        kind: u16,
        form: u8,
        to: Label,
    },
    /// `list` is an index into `lists`.
    Table {
        kind: u16,
        form: u8,
        list: u32,
    },
    Padding {
        align: Align,
        max_skip: u32,
        /// `None` for instructions that do nothing.
        fill: Option<u8>,
    },
}

/// A field that depends on where labels end up.
#[derive(Clone, Debug)]
struct Field {
    place: Place,
    addend: i64,
    value: FieldValue,
}

#[derive(Clone, Debug)]
enum FieldValue {
    /// With `from`, the addend also gets the distance from that label to the field.
    Relocated {
        kind: u32,
        referent: Referent,
        from: Option<Label>,
    },
    Distance {
        size: usize,
        from: Label,
        to: Label,
    },
}

enum Insertion {
    Name(Symbol),
    Gap(usize),
}

/// One buffer serves many functions in turn, and keeps its memory.
pub struct CodeBuffer<E> {
    format: Format,
    function: GlobalId,
    is_text: bool,
    has_unwind: bool,
    bytes: Vec<u8>,
    text: Vec<u8>,
    /// What the code assumes of its start.
    align: Align,
    labels: PrimaryMap<Label, Option<Place>>,
    bound_labels: u32,
    data: Vec<LocalData>,
    constants: FxHashMap<Vec<u8>, u32>,
    /// Each jump table's number in `data`, and its entries.
    tables: Vec<(u32, Vec<Label>)>,
    exports: Vec<(u32, Label)>,
    handlers: Option<Handlers>,
    call_sites: Vec<handlers::CallSite>,

    gaps: Vec<Gap>,
    /// The least and the most bytes that all the gaps may take.
    gap_sizes: [u64; 2],
    /// The entries of the tables that stand in the code.
    lists: Vec<Vec<Label>>,
    /// Where each run of data within the code starts, and its size.
    data_runs: Vec<(Place, u32)>,
    /// For each gap and for the end, the total size of the gaps before.
    shifts: Vec<u32>,
    fields: Vec<Field>,
    steps: Vec<(Place, UnwindStep)>,
    marks: Vec<(u32, Place)>,
    /// What belongs in the text but is not known yet, and where.
    names: Vec<(usize, Insertion)>,
    /// The offset of the frame in the unwind rules, after those of the states that are remembered.
    cfa_offsets: Vec<i32>,
    written: sections::Written,
    /// The buffers of the other sections, if assembly names any.
    parts: Vec<CodeBuffer<E>>,
    encoding: PhantomData<E>,
}

impl<E> Default for CodeBuffer<E> {
    fn default() -> Self {
        CodeBuffer {
            format: Format::Elf,
            function: GlobalId::NONE,
            is_text: false,
            has_unwind: false,
            bytes: Vec::new(),
            text: Vec::new(),
            align: Align::ONE,
            labels: PrimaryMap::new(),
            bound_labels: 0,
            data: Vec::new(),
            constants: FxHashMap::default(),
            tables: Vec::new(),
            exports: Vec::new(),
            handlers: None,
            call_sites: Vec::new(),
            gaps: Vec::new(),
            gap_sizes: [0; 2],
            lists: Vec::new(),
            data_runs: Vec::new(),
            shifts: Vec::new(),
            fields: Vec::new(),
            steps: Vec::new(),
            marks: Vec::new(),
            names: Vec::new(),
            cfa_offsets: Vec::new(),
            written: sections::Written::default(),
            parts: Vec::new(),
            encoding: PhantomData,
        }
    }
}

impl<E: Encoding> CodeBuffer<E> {
    /// Starts a function, and forgets the last one.
    pub fn begin(&mut self, function: GlobalId, is_text: bool, has_unwind: bool) {
        (self.function, self.is_text, self.has_unwind) = (function, is_text, has_unwind);
        self.bytes.clear();
        self.text.clear();
        (self.align, self.bound_labels, self.gap_sizes) = (Align::ONE, 0, [0; 2]);
        self.lists.clear();
        self.data_runs.clear();
        self.labels.clear();
        self.data.clear();
        self.constants.clear();
        self.tables.clear();
        self.exports.clear();
        self.handlers = None;
        self.call_sites.clear();
        self.gaps.clear();
        self.fields.clear();
        self.steps.clear();
        self.marks.clear();
        self.names.clear();
        self.cfa_offsets.clear();
        self.written = sections::Written::default();
        self.parts.clear();
        if is_text && has_unwind {
            self.write_start_of_rules();
        }
    }

    /// Says what the functions that are begun from now on are for, if that is not ELF.
    pub fn set_format(&mut self, format: Format) {
        self.format = format;
    }

    #[inline]
    pub fn format(&self) -> Format {
        self.format
    }

    /// The symbol of a function or variable of the run-time library.
    pub fn library_symbol(&self, name: &str) -> Symbol {
        Symbol::Named(self.format.symbol_name(name.as_bytes()))
    }

    #[inline]
    pub fn function(&self) -> GlobalId {
        self.function
    }

    #[inline]
    pub fn is_text(&self) -> bool {
        self.is_text
    }

    #[inline]
    fn has_bytes(&self) -> bool {
        E::LAYS_OUT_TEXT || !self.is_text
    }

    /// The fixed bytes so far, or the text if there are none, for the target to append to.
    #[inline]
    pub fn output(&mut self) -> &mut Vec<u8> {
        if self.has_bytes() {
            &mut self.bytes
        } else {
            &mut self.text
        }
    }

    #[inline]
    pub fn stamp(&self) -> Stamp {
        Stamp([
            self.bytes.len() as u32,
            self.gaps.len() as u32,
            self.bound_labels,
        ])
    }

    /// The size of the code so far if every gap takes its least, and if it takes its most.
    #[inline]
    fn size_bounds(&self) -> [u64; 2] {
        self.gap_sizes.map(|gaps| gaps + self.bytes.len() as u64)
    }

    pub fn is_bound(&self, label: Label) -> bool {
        self.labels[label].is_some()
    }

    #[inline]
    fn place(&self, back: usize) -> Place {
        Place {
            bytes: (self.bytes.len() - back) as u32,
            gaps: self.gaps.len() as u32,
        }
    }

    #[inline]
    pub fn new_label(&mut self) -> Label {
        self.labels.push(None)
    }

    #[inline]
    pub fn bind(&mut self, label: Label) {
        debug_assert!(self.labels[label].is_none(), "{label} is bound twice");
        self.labels[label] = Some(self.place(0));
        self.bound_labels += 1;
        if self.is_text {
            self.write_label(label);
            self.write(":\n");
        }
    }

    /// Makes `label` the block with this number in [`rcc_ir::Function::labels`]. Each
    /// number needs a label, that of a removed block too.
    pub fn export_label(&mut self, number: u32, label: Label) {
        self.exports.push((number, label));
    }

    /// A label for each block of the function. Those whose address is taken are exported.
    pub fn label_blocks<I: Copy>(&mut self, function: &Finished<I>) -> Vec<Label> {
        let labels: Vec<Label> = (0..function.block_count())
            .map(|_| self.new_label())
            .collect();
        for (number, block) in (0..).zip(function.labels()) {
            self.export_label(number, labels[rcc_ir::EntityRef::index(block)]);
        }
        labels
    }

    pub fn bytes(&mut self, bytes: &[u8]) {
        if self.is_text {
            self.write_bytes(bytes);
        }
        self.unprinted_data(bytes);
    }

    /// Appends data for which the caller writes the text.
    pub fn unprinted_data(&mut self, bytes: &[u8]) {
        if self.has_bytes() {
            self.data_runs.push((self.place(0), bytes.len() as u32));
            self.bytes.extend_from_slice(bytes);
        }
    }

    /// Has the linker fill the field that starts `back` bytes before the end.
    #[inline]
    pub fn relocate(&mut self, back: usize, kind: u32, referent: Referent, addend: i64) {
        self.relocate_from(back, kind, referent, addend, None);
    }

    /// As [`Self::relocate`], for a kind that counts from its field but is to count `from` a label.
    #[inline]
    pub fn relocate_from(
        &mut self,
        back: usize,
        kind: u32,
        referent: Referent,
        addend: i64,
        from: Option<Label>,
    ) {
        self.add_field(
            back,
            addend,
            FieldValue::Relocated {
                kind,
                referent,
                from,
            },
        );
    }

    /// Emits `to - from + addend` as `size` bytes of data.
    pub fn distance(&mut self, size: usize, [from, to]: [Label; 2], addend: i64) {
        if self.is_text {
            self.write_data_directive(size);
            self.write_label(to);
            self.write("-");
            self.write_label(from);
            self.write_addend(addend);
            self.write("\n");
        }
        if self.has_bytes() {
            self.unprinted_data(&[0; 8][..size]);
            self.store_distance(size, size, [from, to], addend);
        }
    }

    /// Puts `to - from + addend` in the `size` bytes that start `back` bytes before the end.
    pub fn store_distance(
        &mut self,
        back: usize,
        size: usize,
        [from, to]: [Label; 2],
        addend: i64,
    ) {
        self.add_field(back, addend, FieldValue::Distance { size, from, to });
    }

    #[inline]
    fn add_field(&mut self, back: usize, addend: i64, value: FieldValue) {
        self.fields.push(Field {
            place: self.place(back),
            addend,
            value,
        });
    }

    /// Notes, for debuggers, that the code of the step at `position` starts here.
    pub fn mark(&mut self, position: usize) {
        self.marks.push((position as u32, self.place(0)));
    }

    /// Notes a change to the unwind rules that holds from here on.
    #[inline]
    pub fn unwind(&mut self, step: UnwindStep) {
        match step {
            UnwindStep::Cfa { offset, .. } | UnwindStep::CfaOffset(offset) => {
                self.cfa_offsets.pop();
                self.cfa_offsets.push(offset);
            }
            UnwindStep::RememberState => self.cfa_offsets.extend(self.cfa_offset()),
            UnwindStep::RestoreState => _ = self.cfa_offsets.pop(),
            _ => {}
        }
        match (self.has_unwind, self.is_text) {
            (false, _) if self.marks.is_empty() => {}
            _ if self.format == Format::Coff && !matches!(step, UnwindStep::Prologue(_)) => {}
            (true, true) => self.write_unwind_step(step),
            _ => self.steps.push((self.place(0), step)),
        }
    }

    /// The function's code and its data. Fails if a distance does not fit in its field.
    pub fn finish(&mut self) -> Result<(Code, Vec<LocalData>)> {
        let assembled = self.finish_parts()?;
        let code = if self.is_text {
            if E::LAYS_OUT_TEXT {
                self.finish_machine_code()?;
            }
            Code::Assembly(AssemblyCode {
                assembled,
                ..self.finish_text()
            })
        } else {
            Code::Machine(Box::new(MachineCode {
                assembled,
                ..self.finish_machine_code()?
            }))
        };
        Ok((code, std::mem::take(&mut self.data)))
    }
}
