//! Mach-O's directives in assembly.

use object::elf;
use rcc_ir::{Error, GlobalId, Result, Visibility};

use super::sections::{ATTRIBUTES, TYPE_MASK, TYPES};
use super::support::{may_be_hidden, versions};
use crate::Translation;
use crate::assembly::{Dialect, Printer, put};
use crate::names::write_string;
use crate::plan::{Alias, Common, binding, linker_options};

pub(crate) struct MachO;

impl Dialect for MachO {
    fn begin_file(&self, out: &mut Printer) -> Result<()> {
        let is_plain = |byte: &u8| byte.is_ascii_alphanumeric() || b"_.$,".contains(byte);
        let mut names = out.plan.sections.all.iter().map(|section| &section.name);
        if let Some(name) = names.find(|name| !name.iter().all(is_plain)) {
            return Err(Error::unsupported(format!(
                "in assembly, the section {name:?}"
            )));
        }
        let Some(Translation::MachO(target)) = &out.target.translation else {
            return Err(Error::unsupported("Mach-O for this processor"));
        };
        let [oldest, sdk] = versions(out.plan.module, target)?;
        for (label, version) in [("\t.build_version\tmacos,", oldest), (" sdk_version", sdk)] {
            if version.0 != 0 {
                let (major, minor, update) = (version.major(), version.minor(), version.update());
                put!(out, "{label} {major}, {minor}, {update}");
            }
        }
        put!(out, "\n");
        Ok(())
    }

    fn end_file(&self, out: &mut Printer) {
        for words in linker_options(out.plan.module).filter(|words| !words.is_empty()) {
            for (index, word) in words.into_iter().enumerate() {
                put!(
                    out,
                    "{}",
                    if index == 0 {
                        "\t.linker_option\t"
                    } else {
                        ", "
                    }
                );
                write_string(&mut out.text, word);
            }
            put!(out, "\n");
        }
        put!(out, "\t.subsections_via_symbols\n");
    }

    fn switch_section(&self, out: &mut Printer, index: usize) {
        let section = &out.plan.sections.all[index];
        let is_own = |known: &&(object::macho::SectionType, _)| {
            u32::from(known.0.0) == section.foreign & TYPE_MASK
        };
        let (_, kind) = TYPES.iter().find(is_own).unwrap_or(&TYPES[0]);
        put!(out, "\t.section\t{},{kind}", section.name);
        let present = ATTRIBUTES.iter().filter(|x| section.foreign & x.0.0 != 0);
        for (index, (_, word)) in present.enumerate() {
            put!(out, "{}{word}", if index == 0 { ',' } else { '+' });
        }
        put!(out, "\n");
    }

    fn declare(&self, out: &mut Printer, id: GlobalId, _: elf::SymbolType) {
        let module = out.plan.module;
        let binding = binding(module, id);
        if binding != elf::STB_LOCAL {
            out.line(".globl", id);
            visibility(out, id);
        }
        if may_be_hidden(module, id) {
            out.line(".weak_def_can_be_hidden", id);
        } else if binding == elf::STB_WEAK {
            out.line(".weak_definition", id);
        }
        if out.plan.sections.retained.contains(&id) {
            out.line(".no_dead_strip", id);
        }
    }

    fn import(&self, out: &mut Printer, id: GlobalId) {
        if binding(out.plan.module, id) == elf::STB_WEAK {
            out.line(".weak_reference", id);
        }
    }

    fn common(&self, out: &mut Printer, common: &Common) {
        visibility(out, common.id);
        out.directive(".comm", common.id);
        put!(out, ",{},{}\n", common.size, common.align.log2());
    }

    fn begin_alias(&self, out: &mut Printer, alias: &Alias) {
        if alias.offset != 0 {
            out.line(".alt_entry", alias.id);
        }
    }
}

fn visibility(out: &mut Printer, id: GlobalId) {
    if out.plan.module.globals[id].visibility == Visibility::Hidden {
        out.line(".private_extern", id);
    }
}
