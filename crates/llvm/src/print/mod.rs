//! Prints the IR as the text of LLVM 22.
//!
//! Types, attribute groups, intrinsics and metadata are collected as they are mentioned, and only
//! those are printed.

mod attributes;
mod constants;
mod function;
mod globals;
mod instructions;
mod metadata;
mod names;

use std::collections::BTreeSet;
use std::fmt::{self, Write};
use std::sync::Arc;

use indexmap::IndexSet;
use rcc_ir::*;
use rustc_hash::{FxBuildHasher, FxHashMap};

use names::{LocalNames, Quoted};

/// A whole module, which `llvm-as` accepts.
pub fn print_program(program: &Program) -> String {
    Printer::new(&program.module, &program.functions)
        .finish(|printer| printer.program(&program.functions))
}

/// One function, without the types, attribute groups and metadata that it names.
pub fn print_function(module: &Module, function: &Function) -> String {
    Printer::new(module, std::slice::from_ref(function))
        .finish(|printer| printer.definition(function))
}

struct Printer<'m> {
    module: &'m Module,
    out: String,
    /// The number of each global that has no name.
    global_numbers: FxHashMap<GlobalId, usize>,
    /// The names in the functions whose blocks have addresses, and those blocks.
    labelled: FxHashMap<GlobalId, (LocalNames, &'m Function)>,
    named_types: IndexSet<Type, FxBuildHasher>,
    comdats: BTreeSet<ComdatId>,
    attribute_groups: IndexSet<FunctionAttributes, FxBuildHasher>,
    /// The name and signature of each intrinsic.
    intrinsics: IndexSet<(String, Arc<Signature>), FxBuildHasher>,
    /// What each metadata number stands for.
    nodes: IndexSet<metadata::Numbered, FxBuildHasher>,
}

impl Write for Printer<'_> {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        self.out.write_str(text)
    }
}

impl<'m> Printer<'m> {
    fn new(module: &'m Module, functions: &'m [Function]) -> Self {
        let unnamed =
            globals::in_printed_order(module).filter(|(_, global)| global.name.is_empty());
        let labelled = functions.iter().filter(|function| function.has_labels());
        let names = |function: &'m Function| (LocalNames::new(function), function);
        Printer {
            module,
            out: String::new(),
            global_numbers: unnamed.map(|(id, _)| id).zip(0..).collect(),
            labelled: labelled
                .map(|function| (function.id, names(function)))
                .collect(),
            named_types: IndexSet::default(),
            comdats: BTreeSet::new(),
            attribute_groups: IndexSet::default(),
            intrinsics: IndexSet::default(),
            nodes: IndexSet::default(),
        }
    }

    fn finish(mut self, print: impl FnOnce(&mut Self) -> fmt::Result) -> String {
        print(&mut self).expect("writing to a string cannot fail");
        self.out
    }

    fn program(&mut self, functions: &[Function]) -> fmt::Result {
        let bodies: FxHashMap<GlobalId, &Function> = functions
            .iter()
            .map(|function| (function.id, function))
            .collect();
        for (id, global) in globals::in_printed_order(self.module) {
            match bodies.get(&id) {
                Some(function) => self.definition(function)?,
                None => self.global(id, global)?,
            }
        }
        self.intrinsic_declarations()?;
        self.attribute_group_definitions()?;
        self.metadata(&bodies)?;
        // Types must be defined before the instructions that need their sizes.
        let rest = std::mem::take(&mut self.out);
        self.preamble()?;
        self.write_str(&rest)
    }

    fn preamble(&mut self) -> fmt::Result {
        let module = self.module;
        if !module.source_filename.is_empty() {
            writeln!(
                self,
                "source_filename = {}",
                Quoted(&module.source_filename)
            )?;
        }
        let (layout, triple) = (module.layout().text(), module.triple.to_string());
        writeln!(self, "target datalayout = {}", Quoted(layout.as_bytes()))?;
        writeln!(self, "target triple = {}\n", Quoted(triple.as_bytes()))?;
        for line in bstr::ByteSlice::lines(module.assembly.as_slice()) {
            writeln!(self, "module asm {}", Quoted(line))?;
        }
        self.type_definitions()?;
        self.comdat_definitions()
    }

    /// Prints `items` with commas between them.
    fn separated<T>(
        &mut self,
        items: impl IntoIterator<Item = T>,
        mut print: impl FnMut(&mut Self, T) -> fmt::Result,
    ) -> fmt::Result {
        for (index, item) in items.into_iter().enumerate() {
            if index > 0 {
                self.write_str(", ")?;
            }
            print(self, item)?;
        }
        Ok(())
    }

    /// Prints a space and `word`, if it is not empty.
    fn word(&mut self, word: &str) -> fmt::Result {
        self.word_if(!word.is_empty(), word)
    }

    fn word_if(&mut self, condition: bool, word: &str) -> fmt::Result {
        if condition {
            write!(self, " {word}")?;
        }
        Ok(())
    }
}
