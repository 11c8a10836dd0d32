//! Making, reading, replacing and erasing values.

use super::*;

impl Function {
    /// One more than the highest value, for sizing side tables.
    #[inline]
    pub fn value_count(&self) -> usize {
        self.nodes.len()
    }

    /// The type of every value, also of those that are no longer used.
    pub fn value_types(&self) -> impl Iterator<Item = Type> {
        self.nodes.keys().map(|value| self.ty(value))
    }

    /// Makes a value that stands in no block yet.
    #[inline]
    pub fn create(&mut self, op: Op, ty: Type, operands: &[Value]) -> Value {
        let start = self.pool.len() as u32;
        for &operand in operands {
            let operand = self.add_use(operand);
            self.pool.push(operand);
        }
        let count = operands.len() as u32;
        self.contents |= Contents::of(op);
        self.links.push(Link::default());
        self.nodes.push(Node {
            op,
            ty,
            start,
            count,
            flags: Flags::empty(),
            growable: false,
        })
    }

    #[inline]
    pub fn op(&self, value: Value) -> Op {
        self.nodes[value].op
    }

    #[inline]
    pub fn ty(&self, value: Value) -> Type {
        self.nodes[value].ty
    }

    #[inline]
    pub fn flags(&self, value: Value) -> Flags {
        self.nodes[value].flags
    }

    /// Changes an instruction in place. Constants are shared, and must not be changed.
    #[inline]
    pub fn set_op(&mut self, inst: Value, op: Op) {
        self.versions.instructions += 1;
        self.contents |= Contents::of(op);
        self.nodes[inst].op = op;
    }

    pub fn set_type(&mut self, inst: Value, ty: Type) {
        self.nodes[inst].ty = ty;
    }

    #[inline]
    pub fn set_flags(&mut self, inst: Value, flags: Flags) {
        self.nodes[inst].flags = flags;
    }

    #[inline]
    pub fn use_count(&self, value: Value) -> u32 {
        self.links[value].uses
    }

    /// What `value` has been replaced with, or else itself.
    #[inline]
    pub fn resolve(&self, mut value: Value) -> Value {
        while let Op::Forward(next) = self.nodes[value].op {
            value = next;
        }
        value
    }

    #[inline]
    fn stored_operands(&self, inst: Value) -> &[Value] {
        let node = &self.nodes[inst];
        &self.pool[node.start as usize..][..node.count as usize]
    }

    #[inline]
    pub fn operand_count(&self, inst: Value) -> usize {
        self.nodes[inst].count as usize
    }

    #[inline]
    pub fn operand(&self, inst: Value, index: usize) -> Value {
        self.resolve(self.stored_operands(inst)[index])
    }

    #[inline]
    pub fn operands(
        &self,
        inst: Value,
    ) -> impl ExactSizeIterator<Item = Value> + DoubleEndedIterator + Clone + '_ {
        self.stored_operands(inst)
            .iter()
            .map(|&operand| self.resolve(operand))
    }

    /// The first `N` operands, for `let [left, right] = function.leading_operands(inst)`.
    #[inline]
    pub fn leading_operands<const N: usize>(&self, inst: Value) -> [Value; N] {
        let operands = &self.stored_operands(inst)[..N];
        std::array::from_fn(|index| self.resolve(operands[index]))
    }

    #[inline]
    pub(super) fn add_use(&mut self, value: Value) -> Value {
        let value = self.resolve(value);
        self.links[value].uses += 1;
        value
    }

    #[inline]
    fn drop_use(&mut self, inst: Value, index: usize) {
        let value = self.operand(inst, index);
        self.links[value].uses -= 1;
        self.versions.instructions += 1;
    }

    #[inline]
    pub fn set_operand(&mut self, inst: Value, index: usize, value: Value) {
        self.drop_use(inst, index);
        let slot = self.nodes[inst].start as usize + index;
        self.pool[slot] = self.add_use(value);
    }

    pub fn set_operands(&mut self, inst: Value, operands: &[Value]) {
        let old_count = self.operand_count(inst);
        self.clear_operands(inst);
        if operands.len() > old_count {
            self.nodes[inst].start = self.pool.len() as u32;
            self.nodes[inst].growable = false;
            self.pool.extend_from_slice(operands);
        }
        let start = self.nodes[inst].start as usize;
        for (index, &operand) in operands.iter().enumerate() {
            self.pool[start + index] = self.add_use(operand);
        }
        self.nodes[inst].count = operands.len() as u32;
    }

    /// Adds a last operand, in amortised constant time.
    pub fn push_operand(&mut self, inst: Value, value: Value) {
        let Node {
            start,
            count,
            growable,
            ..
        } = self.nodes[inst];
        if !growable || count == 0 || count.is_power_of_two() {
            let new_start = self.pool.len();
            self.pool
                .extend_from_within(start as usize..(start + count) as usize);
            self.pool.resize(
                new_start + (count as usize + 1).next_power_of_two(),
                Value::NONE,
            );
            self.nodes[inst].start = new_start as u32;
            self.nodes[inst].growable = true;
        }
        let slot = (self.nodes[inst].start + count) as usize;
        self.pool[slot] = self.add_use(value);
        self.nodes[inst].count += 1;
    }

    /// Removes an operand and puts the last one in its place.
    pub fn swap_remove_operand(&mut self, inst: Value, index: usize) {
        self.drop_use(inst, index);
        let node = &mut self.nodes[inst];
        node.count -= 1;
        self.pool[node.start as usize + index] = self.pool[(node.start + node.count) as usize];
    }

    fn clear_operands(&mut self, inst: Value) {
        for index in 0..self.operand_count(inst) {
            self.drop_use(inst, index);
        }
        self.nodes[inst].count = 0;
    }

    /// Erases `old`, an instruction or placeholder, and makes all its users use `new`.
    pub fn replace(&mut self, old: Value, new: Value) {
        let new = self.resolve(new);
        debug_assert!(old != new && self.ty(old) == self.ty(new));
        self.erase(old);
        self.links[new].uses += std::mem::take(&mut self.links[old].uses);
        self.nodes[old].op = Op::Forward(new);
    }

    /// Takes an instruction out of its block and releases its operands. Its remaining users must be
    /// erased too. A terminator's edges stay: see [`Self::remove_successors`].
    pub fn erase(&mut self, inst: Value) {
        self.detach(inst);
        self.clear_operands(inst);
    }

    /// Shortens every chain of replacements to one step, and points all operands past them.
    pub fn settle(&mut self) {
        for index in 0..self.value_count() {
            let mut value = Value::new(index);
            let last = self.resolve(value);
            while let Op::Forward(next) = self.nodes[value].op {
                self.nodes[value].op = Op::Forward(last);
                value = next;
            }
        }
        for slot in 0..self.pool.len() {
            if let Some(value) = self.pool[slot].get() {
                self.pool[slot] = self.resolve(value);
            }
        }
    }
}
