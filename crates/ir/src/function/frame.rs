//! Edits of what a function starts with: its arguments and its fixed locals.

use super::*;

impl Function {
    /// Makes the users of the first value of each pair use the second, all at once. Unlike
    /// [`Self::replace`] this works on arguments, but it walks the whole function.
    pub fn redirect_uses(&mut self, pairs: &[(Value, Value)]) {
        if pairs.is_empty() {
            return;
        }
        let map: FxHashMap<Value, Value> = pairs.iter().copied().collect();
        for inst in self.all_insts().collect::<Vec<Value>>() {
            for index in 0..self.operand_count(inst) {
                if let Some(&new) = map.get(&self.operand(inst, index)) {
                    self.set_operand(inst, index, new);
                }
            }
        }
        let mut records = std::mem::take(&mut self.records);
        for value in records.values_mut().flat_map(|entry| &mut entry.0.values) {
            *value = map.get(&self.resolve(*value)).copied().unwrap_or(*value);
        }
        self.records = records;
    }

    /// Removes the marked arguments, whose users get poison. The ids of other arguments change,
    /// and those of instructions do not. The caller changes the signature.
    pub fn remove_arguments(&mut self, is_removed: &[bool]) {
        let (mut pairs, mut kept) = (Vec::new(), Vec::new());
        for (argument, &is_removed) in self.arguments().zip(is_removed) {
            let name = self.value_names.remove(&argument);
            if is_removed {
                pairs.push((argument, self.poison(self.ty(argument))));
            } else {
                pairs.push((argument, Value::new(kept.len())));
                kept.push((self.ty(argument), name));
            }
        }
        self.redirect_uses(&pairs);
        for spare in self.arguments().skip(kept.len()) {
            self.set_op(spare, Op::Poison);
        }
        self.argument_count = kept.len() as u32;
        for (argument, (ty, name)) in self.arguments().zip(kept) {
            self.set_type(argument, ty);
            self.value_names.extend(name.map(|name| (argument, name)));
        }
    }

    /// Moves the static allocas to the top of the entry block. Returns the instruction after them.
    pub fn gather_static_allocas(&mut self) -> Value {
        let mut insts = self.insts(self.entry());
        let first = insts.find(|&inst| !self.is_static_alloca(inst));
        let first = first.expect("the entry has a terminator");
        let later: Vec<Value> = insts.filter(|&inst| self.is_static_alloca(inst)).collect();
        for alloca in later {
            self.insert_before(alloca, first);
        }
        first
    }
}
