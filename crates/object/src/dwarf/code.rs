//! The entries that have code: functions, their inlined calls and blocks, and the variables in them.

use std::ops::Range;

use gimli::write::{
    self, Address, AttributeValue, Expression, LocationList, RangeList, UnitEntryId,
};
use gimli::*;
use indexmap::IndexMap;
use rcc_ir::{LocationId, MetadataId};
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use super::locations::Describer;
use super::nodes::{MAX_DEPTH, Node};
use super::unit::{UnitBuilder, parameters, tag_of};
use super::{Described, address};
use crate::Variable;

/// A node, and the call at which this copy of its code was inlined.
type Key = (MetadataId, LocationId);

/// One copy of a subprogram or block.
struct Instance {
    entry: UnitEntryId,
    /// Whether the entry only refers to the node's own.
    is_copy: bool,
    parent: Option<usize>,
    ranges: Vec<Range<u32>>,
}

impl<'a> UnitBuilder<'a> {
    pub(super) fn add_code(&mut self, functions: &[Described<'a>]) {
        self.find_abstracts(functions);
        let mut ranges = Vec::with_capacity(functions.len());
        for &function in functions {
            self.add_lines(function);
            Scopes::new(self, function).build();
            ranges.push(write::Range::StartLength {
                begin: address(function.id, 0),
                length: function.size.into(),
            });
        }
        if !ranges.is_empty() {
            let (root, ranges) = (self.unit.root(), self.unit.ranges.add(RangeList(ranges)));
            self.set(
                root,
                DW_AT_low_pc,
                AttributeValue::Address(Address::Constant(0)),
            );
            self.set(root, DW_AT_ranges, AttributeValue::RangeListRef(ranges));
        }
    }

    fn find_abstracts(&mut self, functions: &[Described<'a>]) {
        let (mut defined, mut inlined) = (FxHashSet::default(), FxHashSet::default());
        for debug in functions.iter().map(|function| function.debug) {
            if !defined.insert(debug.subprogram) {
                self.abstracts.insert(debug.subprogram);
            }
            let copied = debug
                .locations
                .values()
                .filter(|x| x.inlined_at.get().is_some());
            inlined.extend(copied.map(|location| location.scope));
        }
        let scopes = inlined
            .into_iter()
            .map(|id| Node::new(self.facts.module, id));
        (self.abstracts).extend(scopes.filter_map(|scope| Some(scope.subprogram()?.id)));
    }
}

/// The instances of one function. The first is its own.
struct Scopes<'u, 'a> {
    unit: &'u mut UnitBuilder<'a>,
    function: Described<'a>,
    instances: IndexMap<Key, Instance, FxBuildHasher>,
    variables: FxHashMap<Key, UnitEntryId>,
}

impl<'u, 'a> Scopes<'u, 'a> {
    fn new(unit: &'u mut UnitBuilder<'a>, function: Described<'a>) -> Self {
        Scopes {
            unit,
            function,
            instances: IndexMap::default(),
            variables: FxHashMap::default(),
        }
    }

    fn node(&self, id: MetadataId) -> Node<'a> {
        Node::new(self.unit.facts.module, id)
    }

    fn build(mut self) {
        let (debug, size) = (self.function.debug, self.function.size);
        self.add_instance((debug.subprogram, LocationId::NONE), None);
        self.instances[0].ranges.push(0..size);
        let mut base = Expression::new();
        base.op_reg(Register(debug.frame_register));
        (self.unit).set(
            self.instances[0].entry,
            DW_AT_frame_base,
            AttributeValue::Exprloc(base),
        );

        let ends = debug
            .lines
            .iter()
            .skip(1)
            .map(|row| row.offset)
            .chain([size]);
        for (row, end) in debug.lines.iter().zip(ends) {
            if let Some(location) = row.location.get().map(|id| debug.locations[id]) {
                let instance = self.instance(location.scope, location.inlined_at);
                self.cover(instance, row.offset..end);
            }
        }
        (0..self.instances.len()).for_each(|index| self.set_ranges(index));

        let mut variables: Vec<&Variable> = debug.variables.iter().collect();
        variables.sort_by_cached_key(|x| self.node(x.node).number("arg").wrapping_sub(1));
        variables.into_iter().for_each(|x| _ = self.add_variable(x));
    }

    /// The key of the innermost scope that has an entry.
    fn key(&self, scope: Node<'a>, call: LocationId) -> Option<Key> {
        let scope = self.unit.facts.described_scope(scope)?;
        (scope.is_block() || scope.kind() == "DISubprogram").then_some((scope.id, call))
    }

    fn parent_key(&self, (id, call): Key) -> Option<Key> {
        if self.node(id).is_block() {
            return self.key(self.node(id).node("scope")?, call);
        }
        let call = self.function.debug.locations[call.get()?];
        self.key(self.node(call.scope), call.inlined_at)
    }

    /// Code whose scopes do not lead to the function's own counts as the function's.
    fn instance(&mut self, scope: MetadataId, call: LocationId) -> usize {
        let (mut missing, mut next) = (Vec::new(), self.key(self.node(scope), call));
        let mut parent = loop {
            let Some(key) = next.filter(|_| missing.len() < MAX_DEPTH) else {
                return 0;
            };
            if let Some(known) = self.instances.get_index_of(&key) {
                break known;
            }
            missing.push(key);
            next = self.parent_key(key);
        };
        for key in missing.into_iter().rev() {
            parent = self.add_instance(key, Some(parent));
        }
        parent
    }

    fn add_instance(&mut self, key @ (id, call): Key, parent: Option<usize>) -> usize {
        let (node, around) = (self.node(id), parent.map(|index| &self.instances[index]));
        let is_copy = match around {
            Some(around) => around.is_copy || call != LocationId::NONE,
            None => self.unit.abstracts.contains(&id),
        };
        let is_call = parent.is_some() && !node.is_block();
        let mut entry = self.unit.entry(node);
        if is_copy {
            let tag = if is_call {
                DW_TAG_inlined_subroutine
            } else {
                tag_of(node)
            };
            let around = around.map_or(self.unit.unit.root(), |around| around.entry);
            let origin = std::mem::replace(&mut entry, self.unit.add(around, tag));
            self.unit.set(
                entry,
                DW_AT_abstract_origin,
                AttributeValue::UnitRef(origin),
            );
        }
        let instance = Instance {
            entry,
            is_copy,
            parent,
            ranges: Vec::new(),
        };
        let (index, _) = self.instances.insert_full(key, instance);
        if is_call {
            self.set_call_site(entry, call);
        }
        for parameter in parameters(node) {
            self.variable_entry(parameter, index);
        }
        index
    }

    fn set_call_site(&mut self, entry: UnitEntryId, call: LocationId) {
        let call = self.function.debug.locations[call];
        let file = self.unit.file_of(self.node(call.scope));
        self.unit.set(
            entry,
            DW_AT_call_file,
            AttributeValue::FileIndex(Some(file)),
        );
        self.unit
            .set_number(entry, DW_AT_call_line, call.line.into());
        self.unit
            .set_number(entry, DW_AT_call_column, call.column.into());
    }

    /// Gives code to an instance and to those around it, short of the function's own.
    fn cover(&mut self, mut index: usize, range: Range<u32>) {
        while let Some(parent) = self.instances[index].parent {
            match self.instances[index].ranges.last_mut() {
                Some(last) if last.end == range.start => last.end = range.end,
                _ => self.instances[index].ranges.push(range.clone()),
            }
            index = parent;
        }
    }

    fn set_ranges(&mut self, index: usize) {
        let (Instance { entry, ranges, .. }, id) = (&self.instances[index], self.function.id);
        if let [only] = &ranges[..] {
            let start = AttributeValue::Address(address(id, only.start));
            self.unit.set(*entry, DW_AT_low_pc, start);
            return self
                .unit
                .set_number(*entry, DW_AT_high_pc, only.len() as u64);
        }
        let base = write::Range::BaseAddress {
            address: address(id, 0),
        };
        let pairs = ranges.iter().map(|range| write::Range::OffsetPair {
            begin: range.start.into(),
            end: range.end.into(),
        });
        let list = RangeList([base].into_iter().chain(pairs).collect());
        let list = self.unit.unit.ranges.add(list);
        self.unit
            .set(*entry, DW_AT_ranges, AttributeValue::RangeListRef(list));
    }

    fn variable_entry(&mut self, node: Node<'a>, scope: usize) -> UnitEntryId {
        let (&(_, call), scope) = self.instances.get_index(scope).expect("the scope exists");
        let own = self.unit.entry(node);
        if !scope.is_copy {
            return own;
        }
        *self.variables.entry((node.id, call)).or_insert_with(|| {
            let copy = self.unit.add(scope.entry, tag_of(node));
            self.unit
                .set(copy, DW_AT_abstract_origin, AttributeValue::UnitRef(own));
            copy
        })
    }

    /// `None` if no code is left of its scope, or nothing of its value.
    fn add_variable(&mut self, variable: &Variable) -> Option<()> {
        let node = self.node(variable.node);
        let key = self.key(node.node("scope")?, variable.inlined_at)?;
        let scope = self.instances.get_index_of(&key)?;
        let entry = self.variable_entry(node, scope);
        let describer = Describer {
            frame_register: self.function.debug.frame_register,
            address_size: self.unit.unit.address_size(),
            bits: node.node("type").map_or(0, Node::size),
        };
        if variable.spans.is_empty()
            || variable
                .fixed
                .iter()
                .any(|x| x.expression.fragment().is_none())
        {
            let location = describer.whole(variable.fixed.iter())?;
            self.unit
                .set(entry, DW_AT_location, AttributeValue::Exprloc(location));
            return Some(());
        }
        let stretches = describer.stretches(variable, &self.instances[scope].ranges);
        stretches.first()?;
        let base = write::Location::BaseAddress {
            address: address(self.function.id, 0),
        };
        let pairs = stretches
            .into_iter()
            .map(|(range, data)| write::Location::OffsetPair {
                begin: range.start.into(),
                end: range.end.into(),
                data,
            });
        let list = LocationList([base].into_iter().chain(pairs).collect());
        let list = self.unit.unit.locations.add(list);
        self.unit
            .set(entry, DW_AT_location, AttributeValue::LocationListRef(list));
        Some(())
    }
}
