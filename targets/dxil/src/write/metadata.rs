//! DXIL's metadata: versions, resources, signatures and the entry.

use rcc_ir::Type;

use super::interface::BoundResource;
use super::typed::{ConstantData, Module, Node, NodeId, Operand, TypeData, TypeId};
use super::{Interface, VALIDATOR};
use crate::resource::{Class, Kind};
use crate::shader::{Model, Stage};
use crate::signature::Element;

/// The keys in lists of properties.
mod tag {
    pub const FLAGS: u32 = 0;
    pub const THREADS: u32 = 4;
    pub const WAVE_SIZE: u32 = 11;
    pub const WAVE_SIZE_RANGE: u32 = 23;

    pub const COMPONENT_TYPE: u32 = 0;
    pub const STRIDE: u32 = 1;
    pub const WIDE_ATOMICS: u32 = 3;

    pub const INDEXED_COLUMNS: u32 = 2;
    pub const USED_COLUMNS: u32 = 3;
}

/// A field of a tuple, before it is interned.
#[derive(Clone)]
enum Field<'a> {
    Null,
    Number(Type, u64),
    Text(&'a [u8]),
    Value(Operand),
    Tuple(Vec<Field<'a>>),
}

fn word(value: u32) -> Field<'static> {
    Field::Number(Type::I32, value.into())
}

fn byte(value: u8) -> Field<'static> {
    Field::Number(Type::I8, value.into())
}

fn truth(value: bool) -> Field<'static> {
    Field::Number(Type::I1, value.into())
}

fn words(values: impl IntoIterator<Item = u32>) -> Field<'static> {
    list(values.into_iter().map(word))
}

/// A tuple, or null in place of one that says nothing.
fn list<'a>(fields: impl IntoIterator<Item = Field<'a>>) -> Field<'a> {
    let fields: Vec<Field> = fields.into_iter().collect();
    match fields.iter().all(|field| matches!(field, Field::Null)) {
        true => Field::Null,
        false => Field::Tuple(fields),
    }
}

fn intern(module: &mut Module, field: Field) -> Option<NodeId> {
    let node = match field {
        Field::Null => return None,
        Field::Number(ty, bits) => Node::Value(Operand::Constant(module.number(ty, bits))),
        Field::Text(text) => Node::String(text.into()),
        Field::Value(operand) => Node::Value(operand),
        Field::Tuple(fields) => {
            Node::Tuple(fields.into_iter().map(|x| intern(module, x)).collect())
        }
    };
    Some(module.nodes.insert_full(node).0)
}

pub fn add(module: &mut Module, interface: &Interface) {
    let (shader, minor) = (&interface.shader, interface.shader.model.0.into());
    let of_class = |class| {
        list(
            interface
                .of_class(class)
                .map(|bound| resource(module, bound)),
        )
    };
    let resources = list(Class::ALL.map(of_class));
    let signatures = [&interface.inputs[..], &interface.outputs, &[]];
    let signatures = list(signatures.map(|elements| list((0..).zip(elements).map(element))));
    let entry = Field::Value(Operand::Function(0));
    let entry = [
        entry,
        Field::Text(&interface.name),
        signatures,
        resources.clone(),
        properties(interface),
    ];
    let named = [
        ("llvm.ident", list([Field::Text(b"rcc-backend")])),
        ("dx.version", words([1, minor])),
        ("dx.valver", words(VALIDATOR)),
        (
            "dx.shaderModel",
            list([
                Field::Text(shader.stage.profile().as_bytes()),
                word(6),
                word(minor),
            ]),
        ),
        ("dx.resources", resources),
        ("dx.viewIdState", dependencies(module, interface)),
        ("dx.entryPoints", list(entry)),
    ];
    for (name, field) in named {
        let node = intern(module, field);
        module.named_nodes.extend(node.map(|node| (name, node)));
    }
}

fn properties(interface: &Interface) -> Field<'static> {
    let (shader, flags, mut fields) = (&interface.shader, interface.features.entry, Vec::new());
    if flags != 0 {
        fields.extend([word(tag::FLAGS), Field::Number(Type::I64, flags)]);
    }
    if shader.stage == Stage::Compute {
        fields.extend([word(tag::THREADS), words(shader.threads)]);
    }
    match shader.wave_size {
        Some(range) if shader.model >= Model::WAVE_SIZE_RANGE => {
            fields.extend([word(tag::WAVE_SIZE_RANGE), words(range)]);
        }
        Some([size, ..]) => fields.extend([word(tag::WAVE_SIZE), words([size])]),
        None => {}
    }
    list(fields)
}

fn resource<'a>(module: &mut Module, bound: &'a BoundResource) -> Field<'a> {
    let (resource, binding) = (&bound.resource, &bound.binding);
    let symbol = symbol_type(module, bound);
    let symbol = Operand::Constant(module.constant(symbol, ConstantData::Undef));
    let mut fields = vec![
        word(bound.id),
        Field::Value(symbol),
        Field::Text(&bound.name),
    ];
    fields.extend([binding.space, binding.first, binding.count].map(word));
    let kind = word(resource.kind as u32);
    match resource.class {
        Class::ReadOnly => fields.extend([kind, word(resource.samples)]),
        Class::Writable => {
            let is_coherent = truth(false);
            fields.extend([
                kind,
                is_coherent,
                truth(bound.counter.is_some()),
                truth(resource.is_ordered),
            ]);
        }
        Class::Constants => fields.push(word(resource.stride)),
        Class::Sampler => fields.push(word(resource.compares.into())),
    }
    let mut more = match resource.kind {
        Kind::Structured => vec![tag::STRIDE, resource.stride],
        kind if kind.is_typed() => vec![tag::COMPONENT_TYPE, resource.component_number().into()],
        _ => Vec::new(),
    };
    if bound.has_wide_atomics {
        more.extend([tag::WIDE_ATOMICS, 1]);
    }
    fields.push(words(more));
    list(fields)
}

/// A pointer to a structure around the element. Only the components of a typed one are looked at.
fn symbol_type(module: &mut Module, bound: &BoundResource) -> TypeId {
    let resource = &bound.resource;
    let (component, count) = if resource.kind.is_typed() {
        resource.components()
    } else {
        (Type::I32, 1)
    };
    let mut element = module.scalar(component);
    if count > 1 {
        element = module.ty(TypeData::Vector(element, count));
    }
    let name = format!("resource.{}{}", resource.class.letter(), bound.id);
    let mut ty = module.ty(TypeData::Struct(name, vec![element]));
    ty = match bound.binding.count {
        1 => ty,
        count => module.ty(TypeData::Array(
            ty,
            count.checked_add(1).map_or(0, |_| count.into()),
        )),
    };
    module.ty(TypeData::Pointer(ty, 0))
}

fn element((id, element): (u32, &Element)) -> Field<'_> {
    let (row, column) = element.register.unwrap_or((u32::MAX, u32::MAX));
    let masks = [
        (tag::INDEXED_COLUMNS, element.indexed),
        (tag::USED_COLUMNS, element.used),
    ];
    let masks = masks.into_iter().filter(|mask| mask.1 != 0);
    list([
        word(id),
        Field::Text(&element.name),
        byte(element.component_number()),
        byte(element.semantic as u8),
        words(element.indexes()),
        byte(element.interpolation as u8),
        word(element.rows),
        byte(element.columns as u8),
        word(row),
        byte(column as u8),
        words(masks.flat_map(|(tag, mask)| [tag, mask.into()])),
    ])
}

fn dependencies(module: &mut Module, interface: &Interface) -> Field<'static> {
    let (table, counts) = interface.dependencies();
    if counts == [0, 0] {
        return Field::Null;
    }
    let values: Vec<u64> = counts.into_iter().chain(table).map(u64::from).collect();
    let word = module.scalar(Type::I32);
    let ty = module.ty(TypeData::Array(word, values.len() as u64));
    list([Field::Value(Operand::Constant(
        module.constant(ty, ConstantData::Array(values)),
    ))])
}
