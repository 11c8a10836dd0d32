//! ELF's directives in assembly.

use object::elf;
use rcc_ir::{GlobalId, Result, Visibility};
use rustc_hash::FxHashSet;

use super::sections::{LETTERS, TYPES};
use crate::Symbol;
use crate::assembly::{Dialect, Printer, put};
use crate::names::write_name;
use crate::plan::{Alias, Common, PRODUCER, Plan, binding};

pub(crate) struct Elf {
    /// For each section, whether an earlier one has its name and group.
    shares_name: Vec<bool>,
}

impl Elf {
    pub fn new(plan: &Plan) -> Self {
        let (mut names, sections) = (FxHashSet::default(), plan.sections.all.iter());
        let is_repeated = sections.map(|section| !names.insert((&section.name, section.group)));
        Elf {
            shares_name: is_repeated.collect(),
        }
    }
}

impl Dialect for Elf {
    fn begin_file(&self, out: &mut Printer) -> Result<()> {
        if let Some(attributes) = &out.target.attributes {
            put!(out, "{}", attributes.directives);
        }
        Ok(())
    }

    fn define_pointers(&self, out: &mut Printer) {
        let at = out.target.type_prefix;
        for id in std::mem::take(&mut out.pointers) {
            put!(
                out,
                "\t.section\t.data.rel.ro.personality,\"aw\",{at}progbits\n"
            );
            put!(out, "\t.p2align\t3\n");
            out.symbol(id, &Symbol::PointerTo(id));
            put!(out, ":\n\t.quad\t");
            out.symbol(id, &Symbol::Global(id));
            put!(out, "\n");
        }
    }

    fn end_file(&self, out: &mut Printer) {
        let at = out.target.type_prefix;
        put!(out, "\t.ident\t\"{PRODUCER}\"\n");
        put!(out, "\t.section\t\".note.GNU-stack\",\"\",{at}progbits\n");
    }

    fn switch_section(&self, out: &mut Printer, index: usize) {
        let section = &out.plan.sections.all[index];
        put!(out, "\t.section\t");
        write_name(&mut out.text, &section.name);
        put!(out, ",\"");
        let present = LETTERS.iter().filter(|(flag, _)| section.has(*flag));
        out.text.extend(present.map(|(_, letter)| letter));
        out.text.extend(section.associated.map(|_| b'o'));
        out.text.extend(section.group.map(|_| b'G'));
        let kind = TYPES.iter().find(|known| known.0 == section.kind);
        let (_, kind) = kind.unwrap_or(&TYPES[0]);
        put!(out, "\",{}{kind}", out.target.type_prefix);
        if section.entry_size != 0 {
            put!(out, ",{}", section.entry_size);
        }
        if let Some(associated) = section.associated {
            put!(out, ",");
            out.name(associated);
        }
        if let Some((signature, merges)) = section.group.map(|id| out.plan.group(id)) {
            put!(out, ",");
            write_name(&mut out.text, signature);
            if merges {
                put!(out, ",comdat");
            }
        }
        if self.shares_name[index] {
            put!(out, ",unique,{index}");
        }
        put!(out, "\n");
    }

    fn declare(&self, out: &mut Printer, id: GlobalId, kind: elf::SymbolType) {
        match binding(out.plan.module, id) {
            elf::STB_GLOBAL => out.line(".globl", id),
            elf::STB_WEAK => out.line(".weak", id),
            _ => {}
        }
        visibility(out, id);
        let kind = match kind {
            elf::STT_FUNC => "function",
            elf::STT_GNU_IFUNC => "gnu_indirect_function",
            elf::STT_TLS => "tls_object",
            _ => "object",
        };
        out.directive(".type", id);
        put!(out, ",{}{kind}\n", out.target.type_prefix);
    }

    fn import(&self, out: &mut Printer, id: GlobalId) {
        if binding(out.plan.module, id) == elf::STB_WEAK {
            out.line(".weak", id);
        }
        visibility(out, id);
    }

    fn common(&self, out: &mut Printer, common: &Common) {
        visibility(out, common.id);
        out.directive(".comm", common.id);
        put!(out, ",{},{}\n", common.size, common.align.bytes());
    }

    fn end_function(&self, out: &mut Printer, id: GlobalId) {
        out.directive(".size", id);
        put!(out, ", .-");
        out.symbol(id, &Symbol::Code);
        put!(out, "\n");
    }

    fn end_variable(&self, out: &mut Printer, id: GlobalId, size: u64) {
        out.directive(".size", id);
        put!(out, ", {size}\n");
    }

    fn end_alias(&self, out: &mut Printer, alias: &Alias) {
        if let Some(size) = alias.data_size(out.plan.module) {
            self.end_variable(out, alias.id, size);
        }
    }
}

fn visibility(out: &mut Printer, id: GlobalId) {
    match out.plan.module.globals[id].visibility {
        Visibility::Default => {}
        Visibility::Hidden => out.line(".hidden", id),
        Visibility::Protected => out.line(".protected", id),
    }
}
