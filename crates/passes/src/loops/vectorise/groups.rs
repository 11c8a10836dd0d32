//! Interleaved groups: the accesses to the fields of an array's elements, which can be one wide
//! access and shuffles.

use rcc_ir::Type;

use super::accesses::LoopAccess;
use super::{Body, Memory};

const MAX_FACTOR: i64 = 8;

pub(super) struct Group {
    pub stream: usize,
    /// That of field 0.
    pub offset: i64,
    pub ty: Type,
    /// The number of fields.
    pub factor: u32,
    pub is_store: bool,
    /// Each member's number among the accesses, in order, and its field.
    pub members: Vec<(usize, u32)>,
}

impl Group {
    /// The member where it all happens: the first load, or the last store.
    pub fn leader(&self) -> usize {
        self.members[if self.is_store {
            self.members.len() - 1
        } else {
            0
        }]
        .0
    }

    pub fn field_of(&self, access: usize) -> Option<u32> {
        let found = self.members.iter().find(|member| member.0 == access);
        found.map(|member| member.1)
    }

    /// Whether it reads on past its last member, where only a later iteration shows that there is
    /// memory.
    pub fn overreads(&self) -> bool {
        self.members
            .iter()
            .all(|member| member.1 != self.factor - 1)
    }
}

pub(super) fn find_groups(body: &Body, memory: &Memory) -> Vec<Group> {
    let is_strided = |&index: &usize| {
        let access = &memory.accesses[index];
        let stride = memory.stride(access).unwrap_or(0).abs();
        stride % access.size == 0
            && (2..=MAX_FACTOR).contains(&(stride / access.size))
            && !body.is_conditional(access.block)
    };
    let mut left: Vec<usize> = (0..memory.accesses.len()).filter(is_strided).collect();
    let mut groups = Vec::new();
    while let Some(&lowest) = left
        .iter()
        .min_by_key(|&&index| memory.accesses[index].track)
    {
        let first = &memory.accesses[lowest];
        let (stream, offset) = first.track.unwrap_or_default();
        let stride = memory.streams[stream].stride;
        let mut group = Group {
            stream,
            offset,
            ty: first.ty,
            factor: (stride.abs() / first.size) as u32,
            is_store: first.is_store(),
            members: Vec::new(),
        };
        left.retain(|&index| {
            let field = free_field(&group, &memory.accesses[index]);
            group.members.extend(field.map(|field| (index, field)));
            field.is_none()
        });
        let is_usable = match group.is_store {
            true => group.members.len() == group.factor as usize,
            false => stride > 0 || !group.overreads(),
        };
        groups.extend(is_usable.then_some(group));
    }
    groups
}

fn free_field(group: &Group, access: &LoopAccess) -> Option<u32> {
    let (stream, offset) = access.track?;
    let distance = offset - group.offset;
    let field = u32::try_from(distance / access.size).ok()?;
    let is_taken = group.is_store && group.members.iter().any(|member| member.1 == field);
    let is_alike =
        (stream, access.ty, access.is_store()) == (group.stream, group.ty, group.is_store);
    (is_alike && distance % access.size == 0 && field < group.factor && !is_taken).then_some(field)
}
