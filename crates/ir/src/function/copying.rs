//! Copies instructions and blocks, within a function or from another one.
//!
//! A copy loses its `alias.scope` and `noalias` metadata, which speak of one execution of a scope.

use super::*;

/// What each original has become. Its size follows the copied code, not the function.
#[derive(Clone, Debug, Default)]
pub struct CopyMap {
    pub values: FxHashMap<Value, Value>,
    pub blocks: FxHashMap<Block, Block>,
}

impl CopyMap {
    /// The copy of `value`, or else itself.
    #[inline]
    pub fn value(&self, value: Value) -> Value {
        self.values.get(&value).copied().unwrap_or(value)
    }

    /// The copy of `block`, or else itself.
    #[inline]
    pub fn block(&self, block: Block) -> Block {
        self.blocks.get(&block).copied().unwrap_or(block)
    }
}

fn survives_copying(attachment: &(MetadataKind, MetadataId)) -> bool {
    !matches!(
        attachment.0,
        MetadataKind::AliasScope | MetadataKind::NoAlias
    )
}

fn surviving(attachments: &[(MetadataKind, MetadataId)]) -> Attachments {
    attachments
        .iter()
        .copied()
        .filter(survives_copying)
        .collect()
}

/// What the entries of another function's tables have become in this one.
#[derive(Default)]
struct Imported {
    signatures: SecondaryMap<SignatureId, SignatureId>,
    /// By the number of the set, the first copy that has it.
    attachments: FxHashMap<u32, Value>,
}

impl Function {
    /// Removes all `alias.scope` and `noalias` metadata.
    pub fn drop_alias_scopes(&mut self) {
        for inst in (0..self.value_count()).map(Value::new) {
            self.set_attachments(inst, surviving(self.attachments(inst)));
        }
    }

    /// A copy of `inst` with other operands, standing in no block yet.
    pub fn copy_inst(&mut self, inst: Value, operands: &[Value]) -> Value {
        let copy = self.create(self.op(inst), self.ty(inst), operands);
        self.set_flags(copy, self.flags(inst));
        self.set_location(copy, self.location(inst));
        let attachments = self.attachments(inst);
        if !attachments.iter().all(survives_copying) {
            self.set_attachments(copy, surviving(attachments));
        } else if !attachments.is_empty() {
            self.value_attachments[copy] = self.value_attachments[inst];
        }
        copy
    }

    /// Copies `blocks`, in any order, and notes the copies in `map`.
    ///
    /// Edges between the blocks are copied. Edges out of them go to the same targets, whose phis
    /// get an operand. Edges into them are not copied, so the caller adds those, with their phi
    /// operands, and mends other uses outside. An instruction that `map` holds already is not
    /// copied: its users get what the map says.
    pub fn copy_blocks(&mut self, blocks: &[Block], map: &mut CopyMap) {
        let mut copied = Vec::new();
        for &block in blocks {
            let new_block = self.create_block();
            map.blocks.insert(block, new_block);
            let mut next = self.first(block);
            while let Some(inst) = next {
                next = self.next(inst);
                map.values.entry(inst).or_insert_with(|| {
                    let copy = self.copy_inst(inst, &[]);
                    self.append(copy, new_block);
                    copied.push((inst, copy));
                    copy
                });
            }
        }
        let mut operands = Vec::new();
        let mut phis: FxHashMap<Block, SmallVec<[(Value, Value); 4]>> = FxHashMap::default();
        for (inst, copy) in copied {
            if self.op(inst) == Op::Phi {
                phis.entry(self.links[inst].block)
                    .or_default()
                    .push((inst, copy));
                continue;
            }
            operands.clear();
            operands.extend(self.operands(inst).map(|operand| map.value(operand)));
            self.set_operands(copy, &operands);
            self.copy_debug_records(inst, copy, map);
        }
        for &block in blocks {
            self.copy_edges(block, map, &phis);
        }
    }

    /// Puts before `to` copies of the records that stand before `from`.
    pub fn copy_debug_records(&mut self, from: Value, to: Value, map: &CopyMap) {
        for mut record in self.debug_records(from).cloned().collect::<Vec<_>>() {
            for value in &mut record.values {
                *value = map.value(self.resolve(*value));
            }
            self.add_debug_record(to, record);
        }
    }

    /// `phis` holds the original and the copy of each copied phi, by the original's block.
    fn copy_edges(
        &mut self,
        block: Block,
        map: &CopyMap,
        phis: &FxHashMap<Block, SmallVec<[(Value, Value); 4]>>,
    ) {
        let from = map.block(block);
        for index in 0..self.successors(block).len() {
            let edge = self.successors(block)[index];
            let to = map.block(edge.block);
            self.add_edge(from, to);
            let pairs = match to == edge.block {
                true => self.phis(to).map(|phi| (phi, phi)).collect(),
                false => phis.get(&edge.block).cloned().unwrap_or_default(),
            };
            for (phi, copy) in pairs {
                self.push_operand(copy, map.value(self.operand(phi, edge.index as usize)));
            }
        }
        self.blocks[from].weights = self.blocks[block].weights.clone();
    }

    /// This function's value for a constant, metadata or inline assembly of `source`. Anything
    /// else gives poison.
    pub fn import_leaf(&mut self, source: &Function, value: Value) -> Value {
        match source.op(value) {
            Op::Constant(id) => self.constant(source.constant_data(id).clone()),
            Op::InlineAsm(id) => self.inline_asm(Arc::clone(source.asm(id))),
            op if op.is_constant() || matches!(op, Op::Metadata(_)) => {
                self.intern(op, source.ty(value))
            }
            _ => self.poison(source.ty(value)),
        }
    }

    /// Copies every block of `source`, which has no labels, with `arguments` for its own. Returns
    /// the copy of its entry; the other copies are the blocks numbered after it.
    ///
    /// Source locations become inlined at `call_location`. Without one, they and the debug records
    /// are dropped. Returns, allocas and tail-call marks are copied as they are.
    pub fn import_body(
        &mut self,
        source: &Function,
        arguments: &[Value],
        call_location: LocationId,
    ) -> Block {
        let relocate = self.import_locations(source, call_location);
        let mut values = vec![Value::NONE; source.value_count()];
        let own_arguments = source.argument_count as usize;
        values[..own_arguments].copy_from_slice(&arguments[..own_arguments]);
        self.reserve(source.value_count(), source.block_count());
        let blocks = self.import_graph(source);
        let mut imported = Imported::default();
        for inst in source.all_insts() {
            let block = blocks[source.links[inst].block];
            let copy = self.import_inst(source, inst, block, &mut imported);
            self.set_location(copy, relocate(source.location(inst)));
            values[inst.index()] = copy;
        }
        for inst in source.all_insts() {
            let copy = values[inst.index()];
            let mut import = |this: &mut Function, value: Value| {
                if values[value.index()] == Value::NONE {
                    values[value.index()] = this.import_leaf(source, value);
                }
                values[value.index()]
            };
            let node = &mut self.nodes[copy];
            (node.start, node.count) = (self.pool.len() as u32, source.nodes[inst].count);
            for operand in source.operands(inst) {
                let operand = import(self, operand);
                let operand = self.add_use(operand);
                self.pool.push(operand);
            }
            for record in source
                .debug_records(inst)
                .filter(|_| call_location.get().is_some())
            {
                let mut record = source.salvage(record);
                record.location = relocate(record.location);
                for value in &mut record.values {
                    *value = import(self, *value);
                }
                self.add_debug_record(copy, record);
            }
        }
        blocks[source.entry()]
    }

    /// Copies the blocks, empty, with their edges in the same order.
    fn import_graph(&mut self, source: &Function) -> SecondaryMap<Block, Block> {
        let mut blocks = SecondaryMap::with_capacity(source.block_count());
        for block in source.blocks() {
            blocks[block] = self.create_block();
        }
        for block in source.blocks() {
            let (old, new) = (&source.blocks[block], &mut self.blocks[blocks[block]]);
            new.predecessors = SmallVec::from_slice(&old.predecessors);
            new.successors = SmallVec::from_slice(&old.successors);
            new.weights = SmallVec::from_slice(&old.weights);
            for edge in new.predecessors.iter_mut().chain(&mut new.successors) {
                edge.block = blocks[edge.block];
            }
        }
        blocks
    }

    /// Appends to `block` a copy of `inst` whose operands are still to be filled in.
    fn import_inst(
        &mut self,
        source: &Function,
        inst: Value,
        block: Block,
        imported: &mut Imported,
    ) -> Value {
        let mut op = source.op(inst);
        match &mut op {
            Op::Call(id, _) | Op::Invoke(id) | Op::CallBr(id) => {
                *id = self.import_signature(source, *id, &mut imported.signatures);
            }
            Op::Shuffle(id) => *id = self.add_mask(source.mask(*id)),
            _ => {}
        }
        let copy = self.create_last(block, op, source.ty(inst), &[]);
        self.set_flags(copy, source.flags(inst));
        if let set @ 1.. = source.value_attachments[inst] {
            match *imported.attachments.entry(set).or_insert(copy) {
                first if first == copy => {
                    self.set_attachments(copy, surviving(source.attachments(inst)))
                }
                first => self.value_attachments[copy] = self.value_attachments[first],
            }
        }
        copy
    }

    /// This function's id for a signature of `source`. Calls that shared one there do so here.
    pub(super) fn import_signature(
        &mut self,
        source: &Function,
        id: SignatureId,
        known: &mut SecondaryMap<SignatureId, SignatureId>,
    ) -> SignatureId {
        if known[id] == SignatureId::NONE {
            known[id] = self.add_signature(Arc::clone(source.signature(id)));
        }
        known[id]
    }

    /// Copies the table of locations, and returns the map from old to new.
    fn import_locations(
        &mut self,
        source: &Function,
        call_location: LocationId,
    ) -> impl Fn(LocationId) -> LocationId + use<> {
        // Two copies of a callee never share the location that they are inlined at.
        let call = call_location
            .get()
            .map(|id| self.locations.push(self.locations[id]));
        let relocate = move |old: LocationId| match (call, old.get()) {
            (Some(call), Some(old)) => LocationId::new(call.index() + 1 + old.index()),
            _ => call.unwrap_or_default(),
        };
        for &location in source.locations.values().filter(|_| call.is_some()) {
            self.locations.push(Location {
                inlined_at: relocate(location.inlined_at),
                ..location
            });
        }
        relocate
    }
}
