//! Joins named metadata. Each module flag says in its first element how it merges with others.

use super::Translation;
use crate::*;

const FLAGS: &str = "llvm.module.flags";

const MUST_AGREE: u64 = 1;
const OVERRIDE: u64 = 4;
const GREATEST: u64 = 7;
const LEAST: u64 = 8;

fn behaviour(flag: &MetadataNode) -> Option<u64> {
    flag.element(0)?.as_u64()
}

fn key(flag: &MetadataNode) -> &BStr {
    BStr::new(
        flag.element(1)
            .and_then(MetadataValue::as_string)
            .unwrap_or_default(),
    )
}

pub(super) fn add_named(
    source: &Module,
    translation: &Translation<'_>,
    linked: &mut Module,
) -> Result<()> {
    let Module {
        named_metadata: lists,
        metadata,
        ..
    } = linked;
    for (name, nodes) in &source.named_metadata {
        let position = lists.iter().position(|list| list.0 == *name);
        let position = position.unwrap_or_else(|| {
            lists.push((name.clone(), Vec::new()));
            lists.len() - 1
        });
        let list = &mut lists[position].1;
        for new in nodes.iter().map(|&id| translation.node(id)) {
            let is_same = |old: &&mut MetadataId| key(&metadata[**old]) == key(&metadata[new]);
            match (name == FLAGS)
                .then(|| list.iter_mut().find(is_same))
                .flatten()
            {
                Some(old) if prevails(&metadata[new], &metadata[*old])? => *old = new,
                Some(_) => {}
                None => list.push(new),
            }
        }
    }
    Ok(())
}

/// Whether a later flag replaces an earlier one of its key.
fn prevails(new: &MetadataNode, old: &MetadataNode) -> Result<bool> {
    let number = |flag: &MetadataNode| flag.element(2).and_then(MetadataValue::as_u64);
    Ok(match (behaviour(new), behaviour(old)) {
        (_, Some(OVERRIDE)) => false,
        (Some(OVERRIDE), _) => true,
        (Some(GREATEST), _) => number(new) > number(old),
        (Some(LEAST), _) => number(new) < number(old),
        (Some(MUST_AGREE), _) if new.element(2) != old.element(2) => {
            let key = key(new);
            let message = format!("the module flag \"{key}\" differs from an earlier input's");
            return Err(Error::new(message));
        }
        _ => false,
    })
}

/// A flag whose least value counts is zero in an input that lacks it.
pub(super) fn lower_missing(modules: &[Module], linked: &mut Module) {
    let holds = |id: &MetadataId| {
        let flag = &linked.metadata[*id];
        let is_stated = |module: &Module| module.flag(&key(flag).to_string()).is_some();
        behaviour(flag) != Some(LEAST) || modules.iter().all(is_stated)
    };
    for (_, flags) in linked.named_metadata.iter_mut().filter(|x| x.0 == FLAGS) {
        flags.retain(holds);
    }
}
