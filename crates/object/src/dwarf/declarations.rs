//! The entries of functions, variables, name spaces and imports, apart from their code.

use gimli::write::{AttributeValue, Expression, UnitEntryId};
use gimli::*;
use rcc_ir::{DebugFlags, SubprogramFlags};

use super::locations::{global_constant, global_location};
use super::nodes::{Node, expression_of};
use super::unit::UnitBuilder;

impl<'a> UnitBuilder<'a> {
    pub fn fill_subprogram(&mut self, node: Node<'a>, entry: UnitEntryId) {
        let (ty, declaration) = (node.node("type"), node.node("declaration"));
        let result = ty.and_then(|ty| ty.slots("types").next().flatten());
        self.set_reference(entry, DW_AT_type, result);
        if declaration.is_some() {
            self.set_reference(entry, DW_AT_specification, declaration);
            self.set_text(entry, DW_AT_linkage_name, node.text("linkageName"));
            self.set_position(entry, node);
        } else {
            self.set_common(entry, node);
            self.set_traits(node, entry);
        }
        self.add_template_parameters(node, "templateParams", entry, true);
        if self.abstracts.contains(&node.id) {
            self.set(entry, DW_AT_inline, AttributeValue::Inline(DW_INL_inlined));
        }
        if node
            .subprogram_flags()
            .contains(SubprogramFlags::DEFINITION)
        {
            let retained = node.list("retainedNodes");
            (retained.filter(|node| node.kind() != "DILabel"))
                .for_each(|node| _ = self.entry(node));
            if ty.is_some_and(|ty| ty.slots("types").skip(1).any(|slot| slot.is_none())) {
                self.add(entry, DW_TAG_unspecified_parameters);
            }
        } else if let Some(ty) = ty {
            self.add_parameter_types(ty, entry);
        }
    }

    fn set_traits(&mut self, node: Node<'a>, entry: UnitEntryId) {
        let (flags, own) = (node.flags(), node.subprogram_flags());
        for (name, holds) in [
            (
                DW_AT_external,
                !own.contains(SubprogramFlags::LOCAL_TO_UNIT),
            ),
            (
                DW_AT_declaration,
                !own.contains(SubprogramFlags::DEFINITION),
            ),
            (
                DW_AT_main_subprogram,
                own.contains(SubprogramFlags::MAIN_SUBPROGRAM),
            ),
            (DW_AT_deleted, own.contains(SubprogramFlags::DELETED)),
            (DW_AT_prototyped, flags.contains(DebugFlags::PROTOTYPED)),
            (DW_AT_noreturn, flags.contains(DebugFlags::NO_RETURN)),
            (DW_AT_explicit, flags.contains(DebugFlags::EXPLICIT)),
            (
                DW_AT_reference,
                flags.contains(DebugFlags::L_VALUE_REFERENCE),
            ),
            (
                DW_AT_rvalue_reference,
                flags.contains(DebugFlags::R_VALUE_REFERENCE),
            ),
        ] {
            self.set_flag(entry, name, holds);
        }
        let virtuality = own & (SubprogramFlags::VIRTUAL | SubprogramFlags::PURE_VIRTUAL);
        if !virtuality.is_empty() {
            let virtuality = AttributeValue::Virtuality(DwVirtuality(virtuality.bits() as u8));
            self.set(entry, DW_AT_virtuality, virtuality);
            // gdb knows only this form, which gimli would shorten.
            let index = leb128::write::Leb128::unsigned(node.number("virtualIndex"));
            let slot = Expression::raw([&[DW_OP_constu.0], index.bytes()].concat());
            self.set(
                entry,
                DW_AT_vtable_elem_location,
                AttributeValue::Exprloc(slot),
            );
            self.set_reference(entry, DW_AT_containing_type, node.node("containingType"));
        }
    }

    pub fn fill_variable(&mut self, node: Node<'a>, entry: UnitEntryId) {
        self.set_reference(entry, DW_AT_type, node.node("type"));
        if let declaration @ Some(_) = node.node("declaration") {
            self.set_reference(entry, DW_AT_specification, declaration);
            return self.set_text(entry, DW_AT_linkage_name, node.text("linkageName"));
        }
        self.set_common(entry, node);
        if node.kind() == "DIGlobalVariable" {
            let stated = node.data.field("isDefinition").is_some();
            self.set_flag(entry, DW_AT_external, node.number("isLocal") == 0);
            self.set_flag(
                entry,
                DW_AT_declaration,
                stated && node.number("isDefinition") == 0,
            );
        } else if node.flags().contains(DebugFlags::OBJECT_POINTER)
            && let Some(function) = self.unit.get(entry).parent()
        {
            self.set(
                function,
                DW_AT_object_pointer,
                AttributeValue::UnitRef(entry),
            );
        }
    }

    /// `pair` is a `DIGlobalVariableExpression`.
    pub fn add_global(&mut self, pair: Node<'a>) {
        let Some(variable) = pair.node("var") else {
            return;
        };
        // A member that its class does not list comes after those that it does.
        if let Some(class) = variable
            .node("declaration")
            .and_then(|member| member.node("scope"))
        {
            self.entry(class);
            self.fill_all();
        }
        let (entry, facts) = (self.entry(variable), self.facts);
        let stored = facts
            .storage
            .get(&variable.id)
            .map_or(&[][..], Vec::as_slice);
        if let Some(location) = global_location(facts.module, stored) {
            self.set(entry, DW_AT_location, AttributeValue::Exprloc(location));
        } else if let Some(value) = expression_of(pair).and_then(|x| global_constant(&x)) {
            self.set(entry, DW_AT_const_value, value);
        }
    }

    pub fn fill_namespace(&mut self, node: Node<'a>, entry: UnitEntryId) {
        self.set_common(entry, node);
        self.set_flag(
            entry,
            DW_AT_export_symbols,
            node.number("exportSymbols") != 0,
        );
    }

    pub fn fill_import(&mut self, node: Node<'a>, entry: UnitEntryId) {
        self.set_common(entry, node);
        self.set_reference(entry, DW_AT_import, node.node("entity"));
    }
}
