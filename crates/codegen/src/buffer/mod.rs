//! Collects one function's code, as bytes or as assembly text, for any target.
//!
//! The size of a branch depends on how far it goes, and that of padding on where it stands. So the
//! buffer holds only the bytes of fixed size, and notes a *gap* for each branch and alignment. A
//! place is known by the bytes and the gaps before it; [`CodeBuffer::finish`] sizes the gaps and
//! turns places into offsets. In text, all that is left to the assembler, unless the target has
//! forms that no assembler chooses between: then the bytes are laid out beside the text.

mod handlers;
mod machine;
mod pool;
mod relax;
mod sections;
mod text;

use std::marker::PhantomData;

use rcc_ir::{Align, Error, GlobalId, PrimaryMap, Result, entity};
use rcc_object::{
    AssemblyCode, Code, Format, LocalData, MachineCode, PrologueStep, Symbol, UnwindStep,
};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::handlers::Handlers;
use crate::machine::Finished;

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

/// One encoding of a branch. Distances count from the branch's first byte.
#[derive(Clone, Copy, Debug)]
pub struct BranchForm {
    pub size: u32,
    pub farthest_back: i64,
    pub farthest_ahead: i64,
}

/// What the buffer needs from a target. A branch's `kind` is the target's own number.
pub trait Encoding {
    /// The relocation that stores the distance from a 32-bit field to an address.
    const DISTANCE_32: u32;

    const TYPE_REFERENCE: TypeReference;

    /// What takes the place of [`TypeReference::suffix`] in Mach-O.
    const MACH_O_TYPE_SUFFIX: &'static str = "@GOT-.";

    /// Whether text is laid out as machine code is, and its gaps printed once their forms are known.
    const LAYS_OUT_TEXT: bool = false;

    /// What the address of a block has added to it.
    const CODE_TAG: u32 = 0;

    /// The forms of a branch, shortest first. Any instruction that reaches for a label is one.
    fn branch_forms(kind: u16) -> &'static [BranchForm];

    fn write_branch(out: &mut Vec<u8>, kind: u16, form: usize, distance: i64);

    /// The directive for a step of a prologue, on a processor that Windows runs on.
    fn print_prologue_step(_step: PrologueStep) -> String {
        String::new()
    }

    /// Appends `count` bytes of instructions that do nothing.
    fn write_padding(out: &mut Vec<u8>, count: usize);

    /// The forms of a branch through a table that stands in the code, shortest first, if it has
    /// `count` entries. A form must reach each of them.
    fn table_forms(_kind: u16, _count: u32) -> SmallVec<[BranchForm; 3]> {
        SmallVec::new()
    }

    /// Returns how many of the bytes, at their end, are data.
    fn write_table(_out: &mut Vec<u8>, _kind: u16, _form: usize, _distances: &[i64]) -> usize {
        0
    }

    /// With [`Self::LAYS_OUT_TEXT`], the lines of a branch that goes to `label`.
    fn print_branch(_kind: u16, _form: usize, _label: &str) -> String {
        String::new()
    }

    /// Likewise, for a branch through a table.
    fn print_table(_kind: u16, _form: usize, _labels: &[String]) -> String {
        String::new()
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

    /// Pads up to a multiple of `align`, unless that takes more than `max_skip` bytes.
    pub fn align(&mut self, align: Align, max_skip: u32) {
        self.align_with(align, max_skip, None);
    }

    /// Likewise, with this byte in place of instructions that do nothing.
    pub fn align_with(&mut self, align: Align, max_skip: u32, fill: Option<u8>) {
        let max_skip = max_skip.min((align.bytes() - 1) as u32);
        if max_skip == 0 {
            return;
        }
        if self.is_text {
            let fill = fill.map(|byte| byte.to_string()).unwrap_or_default();
            self.write(format_args!(
                "\t.p2align\t{},{fill},{max_skip}\n",
                align.log2()
            ));
        }
        if self.has_bytes() {
            self.assume_align(align);
            self.add_gap(
                [0, max_skip],
                Filling::Padding {
                    align,
                    max_skip,
                    fill,
                },
            );
        }
    }

    /// Has the function start at a multiple of `align`.
    pub fn assume_align(&mut self, align: Align) {
        self.align = self.align.max(align);
    }

    /// Adds a branch in the shortest form that reaches. In text that is not laid out, the target
    /// prints it instead.
    #[inline]
    pub fn branch(&mut self, kind: u16, to: Label) {
        let filling = Filling::Branch { kind, form: 0, to };
        self.add_choice(E::branch_forms(kind), filling);
    }

    /// Adds a branch through a table that follows it, in the shortest form that reaches.
    pub fn table_branch(&mut self, kind: u16, labels: Vec<Label>) {
        let list = self.lists.len() as u32;
        let forms = E::table_forms(kind, labels.len() as u32);
        self.lists.push(labels);
        self.add_choice(
            &forms,
            Filling::Table {
                kind,
                form: 0,
                list,
            },
        );
    }

    #[inline]
    fn add_choice(&mut self, forms: &[BranchForm], filling: Filling) {
        if self.is_text {
            self.names
                .push((self.text.len(), Insertion::Gap(self.gaps.len())));
        }
        self.add_gap([forms[0].size, forms[forms.len() - 1].size], filling);
    }

    #[inline]
    fn add_gap(&mut self, [size, largest]: [u32; 2], filling: Filling) {
        debug_assert!(self.has_bytes());
        self.gap_sizes[0] += u64::from(size);
        self.gap_sizes[1] += u64::from(largest);
        self.gaps.push(Gap {
            bytes: self.bytes.len() as u32,
            size,
            filling,
        });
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

    /// Read-only bytes. Equal ones are stored once.
    pub fn constant(&mut self, bytes: &[u8], align: Align) -> Symbol {
        let index = self.constants.get(bytes).copied().unwrap_or_else(|| {
            self.constants.insert(bytes.into(), self.data.len() as u32);
            self.add_data(bytes.into())
        });
        let data = &mut self.data[index as usize];
        data.align = data.align.max(align);
        Symbol::Data(index)
    }

    /// A table of 32-bit distances from its own start to each label.
    pub fn jump_table(&mut self, labels: &[Label]) -> Symbol {
        let index = self.add_data(Vec::new());
        self.tables.push((index, labels.into()));
        Symbol::Data(index)
    }

    fn add_data(&mut self, bytes: Vec<u8>) -> u32 {
        self.data.push(LocalData {
            align: Align::ONE,
            bytes,
            relocations: Vec::new(),
        });
        self.data.len() as u32 - 1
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
