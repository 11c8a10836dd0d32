//! Decides how each section takes part in a COMDAT, and where it comes in the file.

use object::pe;

use super::Keys;
use crate::draft::Draft;
use crate::draft::symbols::SymbolId;
use crate::names::find_symbol;

/// A section as the file has it.
#[derive(Clone, Copy)]
pub(super) struct Member {
    /// Its number in the draft.
    pub index: usize,
    pub symbol: SymbolId,
    pub role: Role,
}

#[derive(Clone, Copy, Default)]
pub(super) struct Role {
    /// The rule for choosing among COMDATs, or 0 if it is none.
    pub selection: u8,
    /// The symbol that names it, which must come right after the section's own.
    pub key: Option<SymbolId>,
    /// The section of the draft that it stays or goes with.
    pub leader: Option<usize>,
}

/// The sections in their order. Microsoft's linker must meet a leader before what goes with it.
pub(super) fn members(draft: &mut Draft, mut keys: Keys) -> Vec<Member> {
    for (index, section) in draft.sections.iter().enumerate() {
        let name = (section.header.group).map(|id| draft.plan.group(id).0.as_slice());
        let global = name.and_then(|name| find_symbol(draft.plan.module, name));
        match (section.header.associated.or(global), name) {
            (Some(id), _) => keys.insert(index, draft.symbols.of_global(id)),
            (None, Some(name)) => keys.insert(index, draft.symbols.of_name(name)),
            (None, None) => None,
        };
    }
    let count = draft.sections.len();
    let member = |index| Member {
        index,
        symbol: draft.symbols.of_section(index),
        role: role(draft, index, keys.get(&index).copied()).unwrap_or_default(),
    };
    let mut members: Vec<Member> = (0..count).map(member).collect();
    members.sort_by_key(|member| member.role.leader.is_some());
    members
}

/// `None` if the section is no COMDAT, or its key is not where it should be.
fn role(draft: &Draft, index: usize, key: Option<SymbolId>) -> Option<Role> {
    let selection = draft.sections[index].header.selection()?;
    let home = key.map(|key| Some(draft.symbols.entry(key).place()?.section));
    let (key, leader) = match home {
        Some(home) if selection == pe::IMAGE_COMDAT_SELECT_ASSOCIATIVE => {
            let home = home.filter(|&home| home != index)?;
            draft.sections[home].header.selection()?;
            (None, Some(home))
        }
        Some(home) if home != Some(index) => return None,
        _ => (key, None),
    };
    Some(Role {
        selection: selection.0,
        key,
        leader,
    })
}
