//! The entries of types and their members.

use gimli::write::{AttributeValue, Expression, UnitEntryId};
use gimli::*;
use rcc_ir::{DebugFlags, MetadataValue};

use super::nodes::{MAX_DEPTH, Node};
use super::unit::{UnitBuilder, tag_of};

impl<'a> UnitBuilder<'a> {
    pub fn fill_type(&mut self, node: Node<'a>, entry: UnitEntryId) {
        self.set_common(entry, node);
        self.set_reference(entry, DW_AT_type, node.node("baseType"));
        match node.kind() {
            "DIDerivedType" => self.fill_derived(node, entry),
            "DICompositeType" => self.fill_composite(node, entry),
            "DISubroutineType" => {
                self.set_reference(entry, DW_AT_type, node.slots("types").next().flatten());
                self.set_flag(entry, DW_AT_prototyped, true);
                self.add_parameter_types(node, entry);
            }
            _ => {
                self.set_size(entry, node);
                self.set_bounds(entry, node);
                if let encoding @ 1.. = node.number("encoding") as u8 {
                    self.set(
                        entry,
                        DW_AT_encoding,
                        AttributeValue::Encoding(DwAte(encoding)),
                    );
                }
            }
        }
    }

    fn set_size(&mut self, entry: UnitEntryId, node: Node<'a>) {
        if tag_of(node) != DW_TAG_unspecified_type {
            self.set_number(entry, DW_AT_byte_size, node.number("size").div_ceil(8));
        }
    }

    /// Those of a `DISubroutineType`, where a last one that is null stands for `...`.
    pub fn add_parameter_types(&mut self, ty: Node<'a>, entry: UnitEntryId) {
        for parameter in ty.slots("types").skip(1) {
            let Some(parameter) = parameter else {
                self.add(entry, DW_TAG_unspecified_parameters);
                continue;
            };
            let child = self.add(entry, DW_TAG_formal_parameter);
            self.set_reference(child, DW_AT_type, Some(parameter));
            let is_artificial = parameter.flags().contains(DebugFlags::ARTIFICIAL);
            self.set_flag(child, DW_AT_artificial, is_artificial);
        }
    }

    fn fill_derived(&mut self, node: Node<'a>, entry: UnitEntryId) {
        let (tag, flags, offset) = (tag_of(node), node.flags(), node.number("offset"));
        if flags.contains(DebugFlags::STATIC_MEMBER) {
            self.set_flag(entry, DW_AT_external, true);
            self.set_flag(entry, DW_AT_declaration, true);
            let value = node.data.field("extraData");
            self.set_constant(entry, DW_AT_const_value, value, node.node("baseType"));
        } else if flags.contains(DebugFlags::BIT_FIELD) {
            self.set_number(entry, DW_AT_bit_size, node.number("size"));
            self.set_number(entry, DW_AT_data_bit_offset, offset);
        } else if tag == DW_TAG_inheritance && flags.contains(DebugFlags::VIRTUAL) {
            self.set(entry, DW_AT_data_member_location, virtual_base(offset));
            self.set(
                entry,
                DW_AT_virtuality,
                AttributeValue::Virtuality(DW_VIRTUALITY_virtual),
            );
        } else if tag == DW_TAG_member || tag == DW_TAG_inheritance {
            self.set_number(entry, DW_AT_data_member_location, offset / 8);
        } else if tag == DW_TAG_ptr_to_member_type {
            self.set_reference(entry, DW_AT_containing_type, node.node("extraData"));
        }
    }

    fn fill_composite(&mut self, node: Node<'a>, entry: UnitEntryId) {
        let (tag, flags) = (tag_of(node), node.flags());
        if flags.contains(DebugFlags::FWD_DECL) {
            self.set_flag(entry, DW_AT_declaration, true);
        } else if tag != DW_TAG_array_type && tag != DW_TAG_variant_part {
            self.set_size(entry, node);
        }
        for (flag, name) in [
            (DebugFlags::VECTOR, DW_AT_GNU_vector),
            (DebugFlags::ENUM_CLASS, DW_AT_enum_class),
            (DebugFlags::EXPORT_SYMBOLS, DW_AT_export_symbols),
        ] {
            self.set_flag(entry, name, flags.contains(flag));
        }
        for (flag, convention) in [
            (DebugFlags::TYPE_PASS_BY_VALUE, DW_CC_pass_by_value),
            (DebugFlags::TYPE_PASS_BY_REFERENCE, DW_CC_pass_by_reference),
        ] {
            if flags.contains(flag) {
                let convention = AttributeValue::CallingConvention(convention);
                self.set(entry, DW_AT_calling_convention, convention);
            }
        }
        self.set_reference(entry, DW_AT_containing_type, node.node("vtableHolder"));
        self.add_template_parameters(node, "templateParams", entry, true);
        if tag == DW_TAG_variant_part {
            return self.add_variants(node, entry);
        }
        node.list("elements")
            .for_each(|element| self.add_element(element, entry));
    }

    /// Enumerators and subranges are shared between types, and so have no entry of their own.
    fn add_element(&mut self, element: Node<'a>, parent: UnitEntryId) {
        match element.kind() {
            "DIEnumerator" => {
                let entry = self.add(parent, DW_TAG_enumerator);
                self.set_text(entry, DW_AT_name, element.text("name"));
                self.set_constant(entry, DW_AT_const_value, element.data.field("value"), None);
            }
            "DISubrange" | "DIGenericSubrange" => {
                let entry = self.add(parent, DW_TAG_subrange_type);
                self.set_bounds(entry, element);
            }
            // Zig's members and clang's bases need not name their scope, and may be shared too.
            "DIDerivedType" if !element.flags().contains(DebugFlags::STATIC_MEMBER) => {
                self.add_member(element, parent);
            }
            _ => _ = self.entry_in(parent, element),
        }
    }

    fn add_member(&mut self, member: Node<'a>, parent: UnitEntryId) -> UnitEntryId {
        let entry = self.add(parent, tag_of(member));
        self.set_common(entry, member);
        self.set_reference(entry, DW_AT_type, member.node("baseType"));
        self.fill_derived(member, entry);
        entry
    }

    /// The alternatives of a Rust enum, each with the value that its discriminant has.
    fn add_variants(&mut self, node: Node<'a>, entry: UnitEntryId) {
        let discriminator = node.node("discriminator");
        if let Some(member) = discriminator {
            let member = self.add_member(member, entry);
            self.set(entry, DW_AT_discr, AttributeValue::UnitRef(member));
        }
        for member in node.list("elements") {
            let (variant, value) = (
                self.add(entry, DW_TAG_variant),
                member.data.field("extraData"),
            );
            if discriminator.is_some() {
                self.set_constant(variant, DW_AT_discr_value, value, discriminator);
            }
            self.add_member(member, variant);
        }
    }

    fn set_bounds(&mut self, entry: UnitEntryId, node: Node<'a>) {
        for (field, name) in [
            ("count", DW_AT_count),
            ("lowerBound", DW_AT_lower_bound),
            ("upperBound", DW_AT_upper_bound),
        ] {
            match node.data.field(field) {
                // A flexible array has no count.
                Some(MetadataValue::Number(..0)) if name == DW_AT_count => {}
                Some(MetadataValue::Node(_)) => {
                    let variable = node.node(field).filter(|x| x.kind().ends_with("Variable"));
                    self.set_reference(entry, name, variable);
                }
                other => self.set_constant(entry, name, other, None),
            }
        }
    }

    /// Those that are listed in a field. A pack holds further ones, but no further pack.
    pub fn add_template_parameters(
        &mut self,
        node: Node<'a>,
        field: &str,
        parent: UnitEntryId,
        opens_packs: bool,
    ) {
        for parameter in node.list(field) {
            let (tag, ty) = (tag_of(parameter), parameter.node("type"));
            let entry = self.add(parent, tag);
            self.set_text(entry, DW_AT_name, parameter.text("name"));
            self.set_reference(entry, DW_AT_type, ty);
            self.set_constant(entry, DW_AT_const_value, parameter.data.field("value"), ty);
            if opens_packs && tag == DW_TAG_GNU_template_parameter_pack {
                self.add_template_parameters(parameter, "value", entry, false);
            }
        }
    }

    /// A number, or a constant of the IR whose sign is told by its source type, `ty`.
    fn set_constant(
        &mut self,
        entry: UnitEntryId,
        name: DwAt,
        value: Option<&MetadataValue>,
        ty: Option<Node<'a>>,
    ) {
        let value = match value {
            Some(&MetadataValue::Number(number)) => {
                match (u64::try_from(number), i64::try_from(number)) {
                    (Ok(number), _) => AttributeValue::Udata(number),
                    (_, Ok(number)) => AttributeValue::Sdata(number),
                    _ => AttributeValue::Block(number.to_le_bytes().into()),
                }
            }
            Some(MetadataValue::Constant(constant)) if let Some(bits) = constant.as_bits() => {
                match bits.to_i64() {
                    _ if bits.bits() > 64 => AttributeValue::Block(bits.le_bytes().collect()),
                    Some(number @ ..0) if is_signed(ty) => AttributeValue::Sdata(number),
                    _ => AttributeValue::Udata(bits.word(0)),
                }
            }
            _ => return,
        };
        self.set(entry, name, value);
    }
}

fn is_signed(ty: Option<Node<'_>>) -> bool {
    let underlying = std::iter::successors(ty, |ty| ty.node("baseType"));
    let encoding = underlying
        .take(MAX_DEPTH)
        .last()
        .map_or(0, |ty| ty.number("encoding"));
    [DW_ATE_signed, DW_ATE_signed_char].contains(&DwAte(encoding as u8))
}

/// The distance to a virtual base stands this many bytes before the object's table.
fn virtual_base(distance: u64) -> AttributeValue {
    let mut expression = Expression::new();
    expression.op(DW_OP_dup);
    expression.op_deref();
    expression.op_constu(distance);
    expression.op(DW_OP_minus);
    expression.op_deref();
    expression.op(DW_OP_plus);
    AttributeValue::Exprloc(expression)
}
