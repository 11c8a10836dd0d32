//! COFF's directives in assembly. For MinGW they keep to what GNU as knows, where it knows a way.

use std::cell::Cell;

use object::elf;
use rcc_ir::{DllStorage, GlobalId, Result};

use super::POINTER_PREFIX;
use super::sections::{SELECTIONS, for_pointer};
use crate::Symbol;
use crate::assembly::{Dialect, Printer, put};
use crate::names::{global_name, pointer_name, write_name};
use crate::plan::{Common, Plan, binding};
use crate::sections::Section;

pub(crate) struct Coff {
    /// For each section, whether it has been switched to before.
    is_known: Vec<Cell<bool>>,
}

impl Coff {
    pub fn new(plan: &Plan) -> Self {
        Coff {
            is_known: vec![Cell::new(false); plan.sections.all.len()],
        }
    }
}

impl Dialect for Coff {
    fn begin_file(&self, _: &mut Printer) -> Result<()> {
        Ok(())
    }

    fn define_pointers(&self, out: &mut Printer) {
        let module = out.plan.module;
        let mut names = std::mem::take(&mut out.named_pointers);
        for id in std::mem::take(&mut out.pointers) {
            if module.globals[id].dll_storage != DllStorage::Import {
                names.insert(pointer_name(module, id).into());
            }
        }
        for name in names {
            let symbol = Symbol::Named(name[POINTER_PREFIX.len()..].into());
            let global = symbol.global(module).map(|id| &module.globals[id]);
            if global.is_some_and(|global| global.linkage.is_local()) {
                put!(out, "\t.section\t.rdata,\"dr\"\n");
            } else {
                switch_to(out, &for_pointer(&name), Some(&name), false);
                put!(out, "\t.globl\t");
                write_name(&mut out.text, &name);
                put!(out, "\n");
            }
            put!(out, "\t.p2align\t3\n");
            write_name(&mut out.text, &name);
            put!(out, ":\n\t.quad\t");
            out.symbol(GlobalId::NONE, &symbol);
            put!(out, "\n");
        }
    }

    fn end_file(&self, _: &mut Printer) {}

    fn switch_section(&self, out: &mut Printer, index: usize) {
        let (plan, section) = (out.plan, &out.plan.sections.all[index]);
        let key = (section.associated.map(|id| global_name(plan.module, id)))
            .or(section.group.map(|id| plan.group(id).0.as_slice().into()));
        switch_to(
            out,
            section,
            key.as_deref(),
            self.is_known[index].replace(true),
        );
    }

    fn declare(&self, out: &mut Printer, id: GlobalId, kind: elf::SymbolType) {
        let binding = binding(out.plan.module, id);
        // GNU as miscounts the address of a weak symbol that it knows for a function.
        if kind == elf::STT_FUNC && binding != elf::STB_WEAK {
            let class = if binding == elf::STB_LOCAL { 3 } else { 2 };
            out.directive(".def", id);
            put!(out, "; .scl {class}; .type 32; .endef\n");
        }
        match binding {
            elf::STB_GLOBAL => out.line(".globl", id),
            elf::STB_WEAK => out.line(".weak", id),
            _ => {}
        }
    }

    fn import(&self, out: &mut Printer, id: GlobalId) {
        if binding(out.plan.module, id) == elf::STB_WEAK {
            out.line(".weak", id);
        }
    }

    /// The plan has seen to its alignment.
    fn common(&self, out: &mut Printer, common: &Common) {
        out.directive(".comm", common.id);
        put!(out, ",{}\n", common.size);
    }

    fn begin_function(&self, out: &mut Printer, id: GlobalId) {
        put!(out, "\t.seh_proc\t");
        out.symbol(id, &Symbol::Code);
        put!(out, "\n");
    }

    /// An exception table leaves the assembler in another section.
    fn end_function(&self, out: &mut Printer, _: GlobalId) {
        if let Some(section) = out.section {
            self.switch_section(out, section);
        }
        put!(out, "\t.seh_endproc\n");
    }
}

/// `key` names the section's COMDAT.
fn switch_to(out: &mut Printer, section: &Section, key: Option<&[u8]>, is_known: bool) {
    // GNU as warns of any flags for the sections that it knows.
    if key.is_none()
        && [".text", ".data", ".bss"]
            .iter()
            .any(|name| section.name == *name)
    {
        return put!(out, "\t{}\n", section.name);
    }
    let letters = match () {
        _ if section.has(elf::SHF_EXCLUDE) => "yn",
        _ if section.has(elf::SHF_EXECINSTR) => "xr",
        _ if section.is_virtual() => "bw",
        _ if section.has(elf::SHF_WRITE) => "dw",
        _ => "dr",
    };
    put!(out, "\t.section\t");
    write_name(&mut out.text, &section.name);
    put!(out, ",\"{letters}\"");
    let rule = SELECTIONS.iter().find(|x| Some(x.0) == section.selection());
    if let (Some((_, rule)), Some(key)) = (rule, key) {
        let is_mingw = out.plan.module.triple.is_mingw();
        // GNU as can only name a COMDAT by its section, and GNU ld heeds no other kind.
        if is_mingw && !section.is_replaceable() {
        } else if is_mingw && section.name.ends_with(key) && *rule != "largest" {
            if !is_known {
                put!(out, "\n\t.linkonce\t{rule}");
            }
        } else {
            put!(out, ",{rule},");
            write_name(&mut out.text, key);
        }
    }
    put!(out, "\n");
}
