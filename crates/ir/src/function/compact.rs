//! Renumbers a function densely, dropping what edits have left behind.

use super::*;

impl Function {
    /// Renumbers values and blocks in their order, and frees erased instructions, removed blocks
    /// and unused constants. Every id but those of arguments, locations and masks becomes invalid.
    pub fn compact(&mut self) {
        let is_all_reachable = self.all_reachable_at == Some(self.versions.graph);
        if self.blocks.values().any(|data| data.removed) {
            self.reorder_blocks(&self.blocks().collect::<Vec<Block>>());
        }
        let mut order = Vec::with_capacity(self.value_count());
        order.extend(self.arguments());
        order.extend(self.all_insts());
        let mut renamed = vec![Value::NONE; self.value_count()];
        for (index, old) in order.iter().enumerate() {
            renamed[old.index()] = Value::new(index);
        }
        let mut new = self.copy_without_operands(&order, &renamed);
        for &inst in &order {
            new.nodes[renamed[inst.index()]].start = new.pool.len() as u32;
            for operand in self.operands(inst) {
                let operand = self.rename(&mut new, &mut renamed, operand);
                new.links[operand].uses += 1;
                new.pool.push(operand);
            }
            if !self.records.is_empty() {
                self.copy_records_to(&mut new, &mut renamed, inst);
            }
        }
        new.all_reachable_at = is_all_reachable.then_some(self.versions.graph);
        self.hand_over(new, &renamed);
    }

    /// A function without blocks that has the values of `order`, and nothing in its pool.
    fn copy_without_operands(&self, order: &[Value], renamed: &[Value]) -> Function {
        let mut new = Function::without_blocks(self.id, self.argument_count);
        new.reserve(order.len() + order.len() / 4, 0);
        let rename = |old: Value| renamed.get(old.index()).copied().unwrap_or_default();
        let mut signatures = SecondaryMap::new();
        for &old in order {
            let (mut node, link) = (self.nodes[old], self.links[old]);
            node.growable = false;
            if let Op::Call(id, _) | Op::Invoke(id) | Op::CallBr(id) = &mut node.op {
                *id = new.import_signature(self, *id, &mut signatures);
            }
            new.contents |= Contents::of(node.op);
            new.links.push(Link {
                block: link.block,
                previous: rename(link.previous),
                next: rename(link.next),
                uses: 0,
            });
            new.nodes.push(node);
        }
        new.value_locations = self.value_locations.reordered(order);
        new.value_attachments = self.value_attachments.reordered(order);
        new
    }

    fn copy_records_to(&self, new: &mut Function, renamed: &mut [Value], inst: Value) {
        for record in self.debug_records(inst) {
            let mut record = self.salvage(record);
            let is_kept = |&value: &Value| self.debug_value(value).is_some();
            if record.kind == DebugRecordKind::Declare && !record.values.iter().any(is_kept) {
                continue;
            }
            for value in &mut record.values {
                *value = self.rename(new, renamed, *value);
            }
            new.add_debug_record(renamed[inst.index()], record);
        }
    }

    #[inline]
    fn rename(&self, new: &mut Function, renamed: &mut [Value], value: Value) -> Value {
        if renamed[value.index()] == Value::NONE {
            renamed[value.index()] = new.import_leaf(self, value);
        }
        renamed[value.index()]
    }

    /// Moves the graph, the shared tables and the names to `new`, and becomes it.
    fn hand_over(&mut self, mut new: Function, renamed: &[Value]) {
        let rename = |old: Value| renamed.get(old.index()).copied().unwrap_or_default();
        for data in self.blocks.values_mut() {
            (data.first, data.last) = (rename(data.first), rename(data.last));
        }
        new.inlining_depth = self.inlining_depth;
        new.is_postponed = self.is_postponed;
        new.masks = std::mem::take(&mut self.masks);
        new.attachment_sets = std::mem::take(&mut self.attachment_sets);
        new.blocks = std::mem::take(&mut self.blocks);
        new.labels = std::mem::take(&mut self.labels);
        new.subprogram = self.subprogram;
        new.locations = std::mem::take(&mut self.locations);
        new.block_names = std::mem::take(&mut self.block_names);
        for (value, name) in std::mem::take(&mut self.value_names) {
            if self.debug_value(value) == Some(value) {
                new.value_names.insert(renamed[value.index()], name);
            }
        }
        new.versions = self.versions;
        *self = new;
    }

    /// `record` with its values resolved. An erased value that is a constant distance from one
    /// that remains is described through that one.
    pub fn salvage(&self, record: &DebugRecord) -> DebugRecord {
        const MAX_STEPS: usize = 8;
        let mut record = record.clone();
        for value in &mut record.values {
            *value = self.resolve(*value);
        }
        let [mut value] = record.values[..] else {
            return record;
        };
        let mut total: i64 = 0;
        for _ in 0..MAX_STEPS {
            if self.debug_value(value).is_some() {
                if record.add_offset(total) {
                    record.values[0] = value;
                }
                break;
            }
            // A debugger reads only as many low bytes as the variable has.
            let is_low_part = self.op(value) == Op::Cast(CastOp::Trunc)
                && self.ty(value).is_int()
                && self.ty(value).bits().is_multiple_of(8)
                && record.expression.is_plain();
            let whole = is_low_part.then(|| (self.former_operand(value, 0), 0));
            let Some((base, offset)) = whole.or_else(|| self.constant_step(value)) else {
                break;
            };
            (value, total) = (base, total.wrapping_add(offset));
        }
        record
    }

    /// Erasing an instruction leaves its operands in the pool.
    fn former_operand(&self, inst: Value, index: usize) -> Value {
        self.resolve(self.pool[self.nodes[inst].start as usize + index])
    }

    /// The value and the constant whose sum an instruction is, or was.
    pub fn constant_step(&self, inst: Value) -> Option<(Value, i64)> {
        let operand = |index: usize| self.former_operand(inst, index);
        let offset = match self.op(inst) {
            Op::Address { scale: 0, offset } => offset,
            Op::Binary(BinaryOp::Add) => self.as_signed(operand(1))?,
            Op::Binary(BinaryOp::Sub) => self.as_signed(operand(1))?.wrapping_neg(),
            Op::Cast(CastOp::Bitcast) => 0,
            _ => return None,
        };
        Some((operand(0), offset))
    }
}

impl DebugRecord {
    /// Makes the expression add `offset` to the record's one value first, if it can.
    pub fn add_offset(&mut self, offset: i64) -> bool {
        let is_value = self.kind == DebugRecordKind::Value;
        let sum = (self.expression).after(&DebugExpression::adding(offset), is_value);
        sum.map(|sum| self.expression = sum).is_some()
    }
}
