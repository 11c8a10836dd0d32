//! Merges equal metadata tuples, as LLVM does unless they are `distinct`.
//!
//! LLVM's own output has none, but a front end that writes text may describe one type twice, as
//! two linked modules do, and alias analysis would take the two nodes for different types.

use std::hash::{Hash, Hasher};

use rustc_hash::{FxHashMap, FxHasher};

use crate::*;

/// Returns the node that stands for each node. Tuples on a cycle stay apart.
pub fn merge_equal_tuples(
    nodes: &mut PrimaryMap<MetadataId, MetadataNode>,
) -> SecondaryMap<MetadataId, MetadataId> {
    let mut merged: SecondaryMap<MetadataId, MetadataId> = SecondaryMap::with_capacity(nodes.len());
    let mut by_hash: FxHashMap<u64, MetadataId> = FxHashMap::default();
    // Each node comes twice: before its operands, and after them.
    let mut stack: Vec<(MetadataId, bool)> = nodes.keys().rev().map(|id| (id, false)).collect();
    while let Some((id, has_operands)) = stack.pop() {
        if has_operands {
            redirect(&mut nodes[id], &merged);
            let mut hasher = FxHasher::default();
            nodes[id]
                .fields
                .iter()
                .for_each(|field| field.value.hash(&mut hasher));
            let first = *by_hash.entry(hasher.finish()).or_insert(id);
            if nodes[first] == nodes[id] {
                merged[id] = first;
            }
        } else if merged[id] == MetadataId::NONE {
            merged[id] = id;
            if !nodes[id].distinct && nodes[id].kind.is_none() {
                let operands = nodes[id]
                    .fields
                    .iter()
                    .filter_map(|field| field.value.as_node());
                stack.push((id, true));
                stack.extend(operands.map(|operand| (operand, false)));
            }
        }
    }
    nodes.values_mut().for_each(|node| redirect(node, &merged));
    merged
}

fn redirect(node: &mut MetadataNode, merged: &SecondaryMap<MetadataId, MetadataId>) {
    for field in &mut node.fields {
        if let MetadataValue::Node(id) = &mut field.value {
            *id = merged[*id];
        }
    }
}
