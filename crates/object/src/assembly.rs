//! Prints a plan as assembly for ELF, in the syntax that GNU as and llvm-mc share.

use std::collections::BTreeSet;
use std::io::Write;

use object::elf;
use rcc_ir::{Error, GlobalId, Module, Result, SecondaryMap, Visibility};
use rustc_hash::FxHashSet;

use crate::image::{Fixup, Image};
use crate::names::{global_name, write_name, write_string, write_symbol};
use crate::plan::{Alias, Contents, PRODUCER, Piece, Plan, binding, symbol_type};
use crate::sections::{LETTERS, TYPES};
use crate::{Code, CompiledFunction, ElfTarget, Options, Symbol};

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
    let mut names = FxHashSet::default();
    let sections = plan.sections.all.iter();
    let mut printer = Printer {
        out: Vec::new(),
        plan: &plan,
        target,
        section: None,
        referenced: SecondaryMap::new(),
        pointers: BTreeSet::new(),
        shares_name: sections
            .map(|section| !names.insert((&section.name, section.group)))
            .collect(),
    };
    printer.module();
    Ok(printer.out)
}

struct Printer<'a> {
    out: Vec<u8>,
    plan: &'a Plan<'a>,
    target: &'a ElfTarget,
    section: Option<usize>,
    referenced: SecondaryMap<GlobalId, bool>,
    /// The globals of the [`Symbol::PointerTo`] that are used.
    pointers: BTreeSet<GlobalId>,
    /// For each section, whether an earlier one has its name and group.
    shares_name: Vec<bool>,
}

/// Appends formatted text, which cannot fail on a vector.
macro_rules! put {
    ($printer:ident, $($format:tt)*) => {{
        let _ = write!($printer.out, $($format)*);
    }};
}

impl Printer<'_> {
    fn module(&mut self) {
        let (plan, at) = (self.plan, self.target.type_prefix);
        if let Some(attributes) = &self.target.attributes {
            put!(self, "{}", attributes.directives);
        }
        if !plan.module.source_filename.is_empty() {
            put!(self, "\t.file\t");
            write_string(&mut self.out, plan.module.source_basename());
            put!(self, "\n");
        }
        if !plan.module.assembly.is_empty() {
            put!(self, "\t.text\n");
            self.out.extend_from_slice(&plan.module.assembly);
        }
        plan.pieces.iter().for_each(|piece| self.piece(piece));
        for id in std::mem::take(&mut self.pointers) {
            put!(
                self,
                "\t.section\t.data.rel.ro.personality,\"aw\",{at}progbits\n\t.p2align\t3\n"
            );
            self.symbol(id, &Symbol::PointerTo(id));
            put!(self, ":\n\t.quad\t");
            self.symbol(id, &Symbol::Global(id));
            put!(self, "\n");
        }
        for common in &plan.commons {
            self.visibility(common.id);
            self.directive(".comm", common.id);
            put!(self, ",{},{}\n", common.size, common.align.bytes());
        }
        plan.aliases.iter().for_each(|alias| self.alias(alias));
        for (id, global) in &plan.module.globals {
            if !global.is_emitted() && self.referenced[id] {
                if binding(plan.module, id) == elf::STB_WEAK {
                    self.line(".weak", id);
                }
                self.visibility(id);
            }
        }
        put!(self, "\t.ident\t\"{PRODUCER}\"\n");
        put!(self, "\t.section\t\".note.GNU-stack\",\"\",{at}progbits\n");
    }

    fn piece(&mut self, piece: &Piece) {
        if self.section.replace(piece.section) != Some(piece.section) {
            self.switch_section(piece.section);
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
                self.directive(".size", *id);
                put!(self, ", {}\n\n", image.size);
            }
        }
    }

    fn switch_section(&mut self, index: usize) {
        let section = &self.plan.sections.all[index];
        put!(self, "\t.section\t");
        write_name(&mut self.out, &section.name);
        put!(self, ",\"");
        let present = LETTERS.iter().filter(|(flag, _)| section.has(*flag));
        self.out.extend(present.map(|(_, letter)| letter));
        self.out.extend(section.associated.map(|_| b'o'));
        self.out.extend(section.group.map(|_| b'G'));
        let kind = TYPES.iter().find(|known| known.0 == section.kind);
        let (_, kind) = kind.unwrap_or(&TYPES[0]);
        put!(self, "\",{}{kind}", self.target.type_prefix);
        if section.entry_size != 0 {
            put!(self, ",{}", section.entry_size);
        }
        if let Some(associated) = section.associated {
            put!(self, ",");
            self.name(associated);
        }
        if let Some((signature, merges)) = section.group.map(|id| self.plan.group(id)) {
            put!(self, ",");
            write_name(&mut self.out, signature);
            if merges {
                put!(self, ",comdat");
            }
        }
        if self.shares_name[index] {
            put!(self, ",unique,{index}");
        }
        put!(self, "\n");
    }

    fn code(&mut self, function: GlobalId, code: &Code) {
        let Code::Assembly(code) = code else {
            unreachable!("assembly is written from functions that were compiled to text");
        };
        let mut done = 0;
        for (offset, symbol) in &code.symbols {
            self.out.extend_from_slice(&code.text[done..*offset]);
            self.symbol(function, symbol);
            done = *offset;
        }
        self.out.extend_from_slice(&code.text[done..]);
    }

    fn function(&mut self, function: &CompiledFunction) {
        self.define(function.id);
        self.symbol(function.id, &Symbol::Code);
        put!(self, ":\n");
        self.code(function.id, &function.code);
        self.directive(".size", function.id);
        put!(self, ", .-");
        self.symbol(function.id, &Symbol::Code);
        put!(self, "\n\n");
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
        if let Some(minus) = &fixup.minus {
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
                write_string(&mut self.out, &bytes[..count]);
                put!(self, "\n");
            }
            bytes = &bytes[count..];
        }
    }

    fn alias(&mut self, alias: &Alias) {
        self.declare(alias.id, alias.kind);
        self.directive(".set", alias.id);
        put!(self, ", ");
        self.name(alias.base);
        self.addend(alias.offset);
        if let Some(size) = alias.data_size(self.plan.module) {
            self.directive(".size", alias.id);
            put!(self, ", {size}\n");
        }
    }

    fn define(&mut self, id: GlobalId) {
        self.declare(id, symbol_type(self.plan.module, id));
        self.name(id);
        put!(self, ":\n");
    }

    fn declare(&mut self, id: GlobalId, kind: elf::SymbolType) {
        match binding(self.plan.module, id) {
            elf::STB_GLOBAL => self.line(".globl", id),
            elf::STB_WEAK => self.line(".weak", id),
            _ => {}
        }
        self.visibility(id);
        let kind = match kind {
            elf::STT_FUNC => "function",
            elf::STT_GNU_IFUNC => "gnu_indirect_function",
            elf::STT_TLS => "tls_object",
            _ => "object",
        };
        self.directive(".type", id);
        put!(self, ",{}{kind}\n", self.target.type_prefix);
    }

    fn visibility(&mut self, id: GlobalId) {
        match self.plan.module.globals[id].visibility {
            Visibility::Default => {}
            Visibility::Hidden => self.line(".hidden", id),
            Visibility::Protected => self.line(".protected", id),
        }
    }

    fn line(&mut self, directive: &str, id: GlobalId) {
        self.directive(directive, id);
        put!(self, "\n");
    }

    /// Starts a line with a directive and its first operand.
    fn directive(&mut self, directive: &str, id: GlobalId) {
        put!(self, "\t{directive}\t");
        self.name(id);
    }

    fn name(&mut self, id: GlobalId) {
        write_name(&mut self.out, &global_name(self.plan.module, id));
    }

    fn symbol(&mut self, function: GlobalId, symbol: &Symbol) {
        if let Some(id) = symbol.global(self.plan.module) {
            self.referenced[id] = true;
        }
        if let Symbol::PointerTo(id) = symbol {
            self.pointers.insert(*id);
        }
        write_symbol(&mut self.out, self.plan.module, function, symbol);
    }
}
