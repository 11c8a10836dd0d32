//! What one input's types, constants and metadata are in the linked module.

use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::symbols::Ids;
use crate::*;

/// The type that each name of a struct has been given to.
#[derive(Default)]
pub(super) struct TypeNames(FxHashMap<BString, Composite>);

impl TypeNames {
    /// Renames a struct if its name is another's. `own` holds the names of its input's other types,
    /// which must stay apart from it so that a body's constants keep their numbers.
    fn settle(&mut self, composite: &mut Composite, own: &mut FxHashSet<BString>) {
        loop {
            let known = composite.clone();
            let (Composite::Struct {
                name: Some(name), ..
            }
            | Composite::Opaque { name }) = composite
            else {
                return;
            };
            let count = self.0.len();
            if *self.0.entry(name.clone()).or_insert_with(|| known.clone()) == known
                && own.insert(name.clone())
            {
                return;
            }
            name.extend(format!(".{count}").bytes());
        }
    }
}

pub(crate) struct Translation<'a> {
    ids: &'a Ids,
    types: FxHashMap<Type, Type>,
    intrinsics: FxHashMap<TargetIntrinsic, Intrinsic>,
    nodes: Vec<MetadataId>,
}

impl<'a> Translation<'a> {
    /// Adds the types, intrinsics and metadata of `source` to `linked`.
    pub(super) fn new(
        source: &Module,
        ids: &'a Ids,
        linked: &mut Module,
        names: &mut TypeNames,
    ) -> Result<Self> {
        let first_node = linked.metadata.len();
        let nodes = first_node..first_node + source.metadata.len();
        let mut translation = Translation {
            ids,
            types: FxHashMap::default(),
            intrinsics: FxHashMap::default(),
            nodes: nodes.map(MetadataId::new).collect(),
        };
        let mut own_names = FxHashSet::default();
        for (ty, composite) in source.types.composites() {
            let mut composite = translation.composite(composite.clone());
            names.settle(&mut composite, &mut own_names);
            translation
                .types
                .insert(ty, linked.types.intern(composite)?);
        }
        for own in source.target_intrinsics.all() {
            let name = source.target_intrinsics.name(own);
            let known = linked.target_intrinsics.get(name, own.effects)?;
            translation.intrinsics.insert(own, known);
        }
        for mut node in source.metadata.values().cloned() {
            for field in &mut node.fields {
                match &mut field.value {
                    MetadataValue::Node(id) => *id = translation.node(*id),
                    MetadataValue::Constant(constant) => *constant = translation.constant(constant),
                    _ => {}
                }
            }
            linked.metadata.push(node);
        }
        Ok(translation)
    }

    /// Takes the nodes that stand for those that were added.
    pub(super) fn follow(&mut self, merged: &SecondaryMap<MetadataId, MetadataId>) {
        self.nodes.iter_mut().for_each(|id| *id = merged[*id]);
    }

    /// Whether this input's definition of a global is in the linked module.
    pub(super) fn keeps(&self, id: GlobalId) -> bool {
        self.ids.own[id] != GlobalId::NONE
    }

    /// This input's own definition, even where others' uses get another.
    pub fn definition(&self, id: GlobalId) -> GlobalId {
        self.ids.own[id].get().unwrap_or(self.ids.resolved[id])
    }

    pub fn node(&self, id: MetadataId) -> MetadataId {
        id.get().map_or(id, |id| self.nodes[id.index()])
    }

    pub fn attachments(&self, attachments: &Attachments) -> Attachments {
        attachments.iter().map(|x| (x.0, self.node(x.1))).collect()
    }

    #[inline]
    pub fn ty(&self, ty: Type) -> Type {
        if ty.is_composite() {
            self.types[&ty]
        } else {
            ty
        }
    }

    fn composite(&self, mut composite: Composite) -> Composite {
        let members = match &mut composite {
            Composite::Array { element, .. } => std::slice::from_mut(element),
            Composite::Struct { fields: types, .. } | Composite::Extension { types, .. } => types,
            Composite::Opaque { .. } => &mut [],
        };
        members.iter_mut().for_each(|ty| *ty = self.ty(*ty));
        composite
    }

    pub fn op(&self, mut op: Op) -> Op {
        match &mut op {
            Op::Global { id, .. } => *id = self.ids.resolved[*id],
            Op::Metadata(id) => *id = self.node(*id),
            Op::Alloca { element, .. } => *element = self.ty(*element),
            Op::Intrinsic(intrinsic, _) if let Intrinsic::Target(own) = *intrinsic => {
                *intrinsic = self.intrinsics[&own];
            }
            _ => {}
        }
        op
    }

    pub fn constant(&self, constant: &Constant) -> Constant {
        let all = |parts: &[Constant]| parts.iter().map(|x| self.constant(x)).collect::<Vec<_>>();
        let (ty, mut kind) = (self.ty(constant.ty), constant.kind.clone());
        match &mut kind {
            ConstantKind::Global { id, .. } => *id = self.ids.resolved[*id],
            ConstantKind::BlockAddress { function, .. } => *function = self.definition(*function),
            ConstantKind::Aggregate(members) => *members = all(members).into(),
            ConstantKind::Expression(old) => {
                return Constant::expression(ty, old.op, all(&old.operands));
            }
            _ => {}
        }
        Constant { ty, kind }
    }

    pub fn signature(&self, signature: &mut Arc<Signature>) {
        let has_composites =
            |param: &Param| param.ty.is_composite() || param.pointee.is_composite();
        if signature
            .params
            .iter()
            .chain([&signature.result])
            .any(has_composites)
        {
            let signature = Arc::make_mut(signature);
            for param in signature.params.iter_mut().chain([&mut signature.result]) {
                (param.ty, param.pointee) = (self.ty(param.ty), self.ty(param.pointee));
            }
        }
    }

    pub(super) fn kind(&self, mut kind: GlobalKind) -> GlobalKind {
        match &mut kind {
            GlobalKind::Function {
                signature,
                personality,
                ..
            } => {
                self.signature(signature);
                *personality = personality.as_ref().map(|x| self.constant(x));
            }
            GlobalKind::Variable {
                ty, initializer, ..
            } => {
                *ty = self.ty(*ty);
                *initializer = initializer.as_ref().map(|x| self.constant(x));
            }
            GlobalKind::Alias { ty, aliasee } => {
                *ty = self.ty(*ty);
                self.bind_to_own(aliasee);
            }
            GlobalKind::IFunc { resolver } => self.bind_to_own(resolver),
            GlobalKind::Removed => {}
        }
        kind
    }

    /// An alias is another name for its own input's definition.
    fn bind_to_own(&self, target: &mut Constant) {
        if let ConstantKind::Global { id, .. } = &mut target.kind {
            *id = self.definition(*id);
        }
    }
}
