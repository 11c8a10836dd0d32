//! Type-based alias analysis, on `!tbaa` tags of the form `!{base type, access type, offset}`.
//!
//! A type is `!{name, member, offset, member, offset, ...}`. A scalar's one member is its parent:
//! the type, such as `char`, through which it may be accessed too.

use rcc_ir::{MetadataId, MetadataNode, Module};

/// Metadata may be cyclic.
const MAX_DEPTH: usize = 64;

#[derive(Clone, Copy)]
struct Tag {
    base: MetadataId,
    access: MetadataId,
    offset: u64,
}

impl Tag {
    fn read(module: &Module, id: MetadataId) -> Option<Tag> {
        let node = &module.metadata[id];
        let tag = Tag {
            base: node.element(0)?.as_node()?,
            access: node.element(1)?.as_node()?,
            offset: node.element(2)?.as_u64()?,
        };
        // Types of LLVM's other, experimental format do not start with a name.
        name(module, tag.base)
            .and(name(module, tag.access))
            .and(Some(tag))
    }

    /// The types that the access lies within, from the outermost to the root, with its offset in
    /// each.
    fn path(self, module: &Module) -> impl Iterator<Item = (MetadataId, u64)> + '_ {
        let inward = |&(ty, offset): &(MetadataId, u64)| member_at(&module.metadata[ty], offset);
        std::iter::successors(Some((self.base, self.offset)), inward).take(MAX_DEPTH)
    }
}

fn name(module: &Module, ty: MetadataId) -> Option<&[u8]> {
    module.metadata[ty].element(0)?.as_string()
}

/// The member that holds `offset`, and the offset within it.
fn member_at(ty: &MetadataNode, offset: u64) -> Option<(MetadataId, u64)> {
    let start = |member: usize| {
        ty.element(2 + 2 * member)
            .and_then(|x| x.as_u64())
            .unwrap_or(0)
    };
    let (mut low, mut high) = (0, ty.fields.len() / 2);
    while high - low > 1 {
        let middle = (low + high) / 2;
        *(if start(middle) <= offset {
            &mut low
        } else {
            &mut high
        }) = middle;
    }
    Some((
        ty.element(1 + 2 * low)?.as_node()?,
        offset.checked_sub(start(low))?,
    ))
}

/// Whether accesses with these tags may overlap.
pub(super) fn may_alias(module: &Module, first: MetadataId, second: MetadataId) -> bool {
    let (Some(first), Some(second)) = (Tag::read(module, first), Tag::read(module, second)) else {
        return true;
    };
    for (outer, inner) in [(first, second), (second, first)] {
        if let Some((ty, offset)) = outer.path(module).find(|step| step.0 == inner.base) {
            return offset == inner.offset || ty == outer.access || ty == inner.access;
        }
    }
    // Text may spell one type twice, and types of different roots say nothing of each other.
    let has_twin = |outer: Tag, inner: Tag| {
        let wanted = name(module, inner.base).filter(|name| !name.is_empty());
        wanted.is_some()
            && outer
                .path(module)
                .any(|step| name(module, step.0) == wanted)
    };
    let root = |tag: Tag| {
        tag.path(module)
            .last()
            .map(|step| step.0)
            .filter(|&ty| module.metadata[ty].fields.len() < 2)
    };
    has_twin(first, second)
        || has_twin(second, first)
        || root(first).is_none()
        || root(first) != root(second)
}
