//! Prints a plan as assembly, in the syntax that GNU as and llvm-mc share. What differs between the
//! formats is left to a [`Dialect`].

use std::collections::BTreeSet;

use object::elf;
use rcc_ir::{BString, Error, GlobalId, Module, Result, SecondaryMap};

use crate::image::{Fixup, Image};
use crate::names::{global_name, write_name, write_string, write_symbol};
use crate::plan::{Alias, Common, Contents, Piece, Plan, symbol_type};
use crate::{Code, CompiledFunction, ElfTarget, Format, Options, POINTER_PREFIX, Symbol};

/// The directives of one object format.
pub(crate) trait Dialect {
    fn begin_file(&self, out: &mut Printer) -> Result<()>;

    /// Defines the words that the code expects to hold addresses.
    fn define_pointers(&self, _out: &mut Printer) {}

    fn end_file(&self, out: &mut Printer);

    fn switch_section(&self, out: &mut Printer, index: usize);

    /// Says what the linker must know of a definition, before its label.
    fn declare(&self, out: &mut Printer, id: GlobalId, kind: elf::SymbolType);

    /// The same for a global that is used but not defined.
    fn import(&self, out: &mut Printer, id: GlobalId);

    fn common(&self, out: &mut Printer, common: &Common);

    fn begin_function(&self, _out: &mut Printer, _id: GlobalId) {}

    fn end_function(&self, _out: &mut Printer, _id: GlobalId) {}

    fn end_variable(&self, _out: &mut Printer, _id: GlobalId, _size: u64) {}

    /// Comes before the alias is declared.
    fn begin_alias(&self, _out: &mut Printer, _alias: &Alias) {}

    /// Comes after the alias is set.
    fn end_alias(&self, _out: &mut Printer, _alias: &Alias) {}
}

/// The module as assembly. Each function's code must be [`Code::Assembly`]. The module's own
/// assembly is copied as it stands.
pub fn write_assembly(
    module: &Module,
    functions: &[CompiledFunction],
    options: &Options,
    target: &ElfTarget,
) -> Result<Vec<u8>> {
    // No escape for a line break in a symbol means the same to every assembler.
    let comdats = module.comdats.values().map(|comdat| &comdat.name);
    let mut names = module
        .globals
        .values()
        .map(|global| &global.name)
        .chain(comdats);
    if let Some(name) = names.find(|name| name.contains(&b'\n') || name.contains(&b'\r')) {
        return Err(Error::unsupported(format!(
            "in assembly, the line break in the name {name:?}"
        )));
    }
    let plan = Plan::new(module, functions, options, None)?;
    let dialect: &dyn Dialect = match plan.format {
        Format::Elf => &crate::elf::text::Elf::new(&plan),
        Format::Coff => &crate::coff::text::Coff::new(&plan),
        Format::MachO => &crate::macho::text::MachO,
    };
    let mut printer = Printer {
        text: Vec::new(),
        plan: &plan,
        target,
        dialect,
        section: None,
        referenced: SecondaryMap::new(),
        pointers: BTreeSet::new(),
        named_pointers: BTreeSet::new(),
    };
    printer.module()?;
    Ok(printer.text)
}

pub(crate) struct Printer<'a> {
    pub text: Vec<u8>,
    pub plan: &'a Plan<'a>,
    pub target: &'a ElfTarget,
    dialect: &'a dyn Dialect,
    pub section: Option<usize>,
    referenced: SecondaryMap<GlobalId, bool>,
    /// The globals of the [`Symbol::PointerTo`] that are used.
    pub pointers: BTreeSet<GlobalId>,
    /// The names that are used and start with [`POINTER_PREFIX`].
    pub named_pointers: BTreeSet<BString>,
}

/// Appends formatted text, which cannot fail on a vector.
macro_rules! put {
    ($printer:ident, $($format:tt)*) => {{
        let _ = std::io::Write::write_fmt(&mut $printer.text, format_args!($($format)*));
    }};
}
pub(crate) use put;

impl Printer<'_> {
    fn module(&mut self) -> Result<()> {
        let (plan, dialect) = (self.plan, self.dialect);
        dialect.begin_file(self)?;
        if !plan.module.source_filename.is_empty() {
            put!(self, "\t.file\t");
            write_string(&mut self.text, plan.module.source_basename());
            put!(self, "\n");
        }
        if !plan.module.assembly.is_empty() {
            put!(self, "\t.text\n");
            self.text.extend_from_slice(&plan.module.assembly);
        }
        plan.pieces.iter().for_each(|piece| self.piece(piece));
        dialect.define_pointers(self);
        for common in &plan.commons {
            dialect.common(self, common);
        }
        plan.aliases.iter().for_each(|alias| self.alias(alias));
        for (id, global) in &plan.module.globals {
            if !global.is_emitted() && self.referenced[id] {
                dialect.import(self, id);
            }
        }
        dialect.end_file(self);
        Ok(())
    }

    fn piece(&mut self, piece: &Piece) {
        if self.section.replace(piece.section) != Some(piece.section) {
            self.dialect.switch_section(self, piece.section);
        }
        if piece.align.log2() > 0 {
            put!(self, "\t.p2align\t{}\n", piece.align.log2());
        }
        match &piece.contents {
            Contents::Function(function) => self.function(function),
            Contents::Fragment(code) => self.code(GlobalId::NONE, code),
            Contents::Local(function, index) => {
                self.symbol(function.id, &Symbol::Data(*index));
                put!(self, ":\n");
                self.bytes(&function.data[*index as usize].bytes);
            }
            Contents::Data(None, image) => {
                self.image(image, self.target.structor.map_or("", |(_, suffix)| suffix));
            }
            Contents::Data(Some(id), image) => {
                self.define(*id);
                self.image(image, "");
                self.dialect.end_variable(self, *id, image.size);
                put!(self, "\n");
            }
            Contents::Support(name, image) => {
                write_name(&mut self.text, name);
                put!(self, ":\n");
                self.image(image, "");
            }
        }
    }

    fn code(&mut self, function: GlobalId, code: &Code) {
        let Code::Assembly(code) = code else {
            unreachable!("assembly is written from functions that were compiled to text");
        };
        let mut done = 0;
        for (offset, symbol) in &code.symbols {
            self.text.extend_from_slice(&code.text[done..*offset]);
            self.symbol(function, symbol);
            done = *offset;
        }
        self.text.extend_from_slice(&code.text[done..]);
    }

    fn function(&mut self, function: &CompiledFunction) {
        self.define(function.id);
        self.symbol(function.id, &Symbol::Code);
        put!(self, ":\n");
        self.dialect.begin_function(self, function.id);
        self.code(function.id, &function.code);
        self.dialect.end_function(self, function.id);
        put!(self, "\n");
    }

    /// Each address in it is followed by `suffix`.
    fn image(&mut self, image: &Image, suffix: &str) {
        let mut done = 0;
        for fixup in &image.fixups {
            self.bytes(&image.bytes[done..fixup.offset as usize]);
            self.fixup(fixup, suffix);
            done = fixup.offset as usize + usize::from(fixup.size);
        }
        self.bytes(&image.bytes[done..]);
        let rest = image.size - image.bytes.len() as u64;
        if rest > 0 {
            put!(self, "\t.zero\t{rest}\n");
        }
    }

    fn fixup(&mut self, fixup: &Fixup, suffix: &str) {
        let directive = [".byte", ".short", ".long", ".quad"][fixup.size.ilog2() as usize];
        put!(self, "\t{directive}\t");
        self.symbol(GlobalId::NONE, &fixup.plus);
        put!(self, "{suffix}");
        if self.plan.format == Format::Coff && fixup.counts_from_image(self.plan.module) {
            put!(self, "@IMGREL");
        } else if let Some(minus) = &fixup.minus {
            put!(self, "-");
            self.symbol(GlobalId::NONE, minus);
        }
        self.addend(fixup.addend);
    }

    fn addend(&mut self, addend: i64) {
        match addend {
            0 => put!(self, "\n"),
            _ => put!(self, "{addend:+}\n"),
        }
    }

    fn bytes(&mut self, mut bytes: &[u8]) {
        const LINE: usize = 64;
        const SHORTEST_RUN: usize = 16;
        while !bytes.is_empty() {
            let mut count = bytes.iter().take_while(|&&byte| byte == 0).count();
            if count >= SHORTEST_RUN.min(bytes.len()) {
                put!(self, "\t.zero\t{count}\n");
            } else {
                count = LINE.min(bytes.len());
                put!(self, "\t.ascii\t");
                write_string(&mut self.text, &bytes[..count]);
                put!(self, "\n");
            }
            bytes = &bytes[count..];
        }
    }

    fn alias(&mut self, alias: &Alias) {
        self.dialect.begin_alias(self, alias);
        self.dialect.declare(self, alias.id, alias.kind);
        self.directive(".set", alias.id);
        put!(self, ", ");
        self.name(alias.base);
        self.addend(alias.offset);
        self.dialect.end_alias(self, alias);
    }

    fn define(&mut self, id: GlobalId) {
        (self.dialect).declare(self, id, symbol_type(self.plan.module, id));
        self.name(id);
        put!(self, ":\n");
    }

    pub fn line(&mut self, directive: &str, id: GlobalId) {
        self.directive(directive, id);
        put!(self, "\n");
    }

    /// Starts a line with a directive and its first operand.
    pub fn directive(&mut self, directive: &str, id: GlobalId) {
        put!(self, "\t{directive}\t");
        self.name(id);
    }

    pub fn name(&mut self, id: GlobalId) {
        write_name(&mut self.text, &global_name(self.plan.module, id));
    }

    pub fn symbol(&mut self, function: GlobalId, symbol: &Symbol) {
        if let Some(id) = symbol.global(self.plan.module) {
            self.referenced[id] = true;
        }
        match symbol {
            Symbol::PointerTo(id) => _ = self.pointers.insert(*id),
            Symbol::Named(name) if name.starts_with(POINTER_PREFIX) => {
                self.named_pointers.insert(name.clone());
            }
            _ => {}
        }
        write_symbol(&mut self.text, self.plan.module, function, symbol);
    }
}
