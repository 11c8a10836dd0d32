//! Prints variables, aliases, comdats and the headers of functions.

use std::fmt::{self, Write};

use rcc_ir::*;

use super::Printer;
use super::names::{Identifier, LocalNames, Quoted};

/// Data, then functions.
pub(super) fn in_printed_order(module: &Module) -> impl Iterator<Item = (GlobalId, &Global)> {
    let all = module.globals.iter();
    let present = all.filter(|(_, global)| !matches!(global.kind, GlobalKind::Removed));
    let (functions, data): (Vec<_>, Vec<_>) =
        present.partition(|(_, global)| global.signature().is_some());
    data.into_iter().chain(functions)
}

impl Printer<'_> {
    /// A global that has no body.
    pub(super) fn global(&mut self, id: GlobalId, global: &Global) -> fmt::Result {
        if global.signature().is_some() {
            self.write_str("\ndeclare")?;
            self.attachments(&global.attachments, " ")?;
            self.function_header(id, None)?;
            return self.write_str("\n");
        }
        self.global_name(id)?;
        self.write_str(" =")?;
        self.word_if(
            global.is_declaration() && global.linkage == Linkage::External,
            "external",
        )?;
        self.linkage_and_visibility(global)?;
        match global.thread_local {
            Some(TlsModel::GeneralDynamic) => self.word("thread_local")?,
            Some(model) => write!(self, " thread_local({})", model.keyword())?,
            None => {}
        }
        self.word(global.unnamed_addr.keyword())?;
        match &global.kind {
            GlobalKind::Variable {
                ty,
                initializer,
                constant,
                externally_initialized,
            } => {
                self.address_space(global)?;
                self.word_if(*externally_initialized, "externally_initialized")?;
                self.write_str(if *constant { " constant " } else { " global " })?;
                match initializer {
                    Some(initializer) => self.typed_constant(initializer)?,
                    None => self.ty(*ty)?,
                }
                self.properties(global, ", ")?;
                self.attachments(&global.attachments, ", ")?;
            }
            GlobalKind::Alias { ty, aliasee } => self.alias("alias", *ty, aliasee)?,
            GlobalKind::IFunc { resolver } => self.alias("ifunc", Type::VOID, resolver)?,
            GlobalKind::Function { .. } | GlobalKind::Removed => {}
        }
        self.write_str("\n")
    }

    fn alias(&mut self, keyword: &str, ty: Type, target: &Constant) -> fmt::Result {
        write!(self, " {keyword} ")?;
        self.ty(ty)?;
        self.write_str(if ty == Type::VOID { " (), " } else { ", " })?;
        match target.kind {
            ConstantKind::Global { offset: 0, .. } => self.typed_constant(target),
            _ => self.constant(target),
        }
    }

    /// What follows `define` or `declare`. A definition has `names`.
    pub(super) fn function_header(
        &mut self,
        id: GlobalId,
        names: Option<&LocalNames>,
    ) -> fmt::Result {
        let global = &self.module.globals[id];
        let GlobalKind::Function {
            signature,
            personality,
            ..
        } = &global.kind
        else {
            return Err(fmt::Error);
        };
        self.linkage_and_visibility(global)?;
        self.result(signature)?;
        self.write_str(" ")?;
        self.global_name(id)?;
        self.parameters(signature, names)?;
        self.word(global.unnamed_addr.keyword())?;
        self.address_space(global)?;
        self.attribute_group(&signature.attributes)?;
        self.properties(global, " ")?;
        if let (Some(personality), Some(_)) = (personality, names) {
            self.write_str(" personality ")?;
            self.typed_constant(personality)?;
        }
        Ok(())
    }

    fn parameters(&mut self, signature: &Signature, names: Option<&LocalNames>) -> fmt::Result {
        self.write_str("(")?;
        self.separated(
            signature.params.iter().enumerate(),
            |printer, (index, param)| {
                printer.param(param, &signature.attributes)?;
                let name = names.map(|names| &names.values[Value::new(index)]);
                name.map_or(Ok(()), |name| write!(printer, " %{name}"))
            },
        )?;
        self.end_parameters(signature.fixed_params)
    }

    pub(super) fn end_parameters(&mut self, fixed_params: Option<u32>) -> fmt::Result {
        self.write_str(match fixed_params {
            None => ")",
            Some(0) => "...)",
            Some(_) => ", ...)",
        })
    }

    fn linkage_and_visibility(&mut self, global: &Global) -> fmt::Result {
        self.word_if(
            global.linkage != Linkage::External,
            global.linkage.keyword(),
        )?;
        if global.linkage.is_local() {
            return Ok(());
        }
        self.word_if(global.dso_local, "dso_local")?;
        self.word_if(
            global.visibility != Visibility::Default,
            global.visibility.keyword(),
        )?;
        self.word(global.dll_storage.keyword())
    }

    fn address_space(&mut self, global: &Global) -> fmt::Result {
        if global.address_space != 0 {
            write!(self, " addrspace({})", global.address_space)?;
        }
        Ok(())
    }

    fn properties(&mut self, global: &Global, separator: &str) -> fmt::Result {
        if let Some(section) = &global.section {
            write!(self, "{separator}section {}", Quoted(section))?;
        }
        if let Some(id) = global.comdat.filter(|_| global.is_emitted()) {
            self.comdats.insert(id);
            let name = Identifier(&self.module.comdats[id].name);
            write!(self, "{separator}comdat(${name})")?;
        }
        if let Some(align) = global.align {
            write!(self, "{separator}align {}", align.bytes())?;
        }
        Ok(())
    }

    pub(super) fn comdat_definitions(&mut self) -> fmt::Result {
        for id in std::mem::take(&mut self.comdats) {
            let Comdat { name, kind } = &self.module.comdats[id];
            writeln!(self, "${} = comdat {}", Identifier(name), kind.keyword())?;
        }
        Ok(())
    }

    pub(super) fn intrinsic_declarations(&mut self) -> fmt::Result {
        for (name, signature) in std::mem::take(&mut self.intrinsics) {
            self.write_str("\ndeclare")?;
            self.result(&signature)?;
            write!(self, " @{}", Identifier(name.as_bytes()))?;
            self.parameters(&signature, None)?;
            self.attribute_group(&signature.attributes)?;
            self.write_str("\n")?;
        }
        Ok(())
    }
}
