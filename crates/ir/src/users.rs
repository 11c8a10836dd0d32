//! The users of each value, for the passes that need them: built in one sweep, extended on edit.

use crate::{EntityRef, Function, Value};

const END: u32 = u32::MAX;

/// A linked list of users for each instruction and argument. Constants have none.
///
/// Erasing an instruction or dropping an operand needs no update. A new use needs [`Self::add`],
/// and a replacement should go through [`Self::replace`].
#[derive(Clone, Debug, Default)]
pub struct Users {
    /// The first and the last entry of each value's list.
    ends: Vec<(u32, u32)>,
    /// A user, and the next entry.
    entries: Vec<(Value, u32)>,
}

impl Users {
    pub fn new(function: &Function) -> Self {
        let mut users = Users {
            ends: vec![(END, END); function.value_count()],
            entries: Vec::with_capacity(function.value_count()),
        };
        for inst in function.all_insts() {
            users.add(function, inst);
        }
        users
    }

    /// Notes that `user` uses each of its operands.
    #[inline]
    pub fn add(&mut self, function: &Function, user: Value) {
        for operand in function.operands(user) {
            if !function.op(operand).is_constant() {
                self.add_use(operand, user);
            }
        }
    }

    /// Notes that `user` uses `value`.
    #[inline]
    pub fn add_use(&mut self, value: Value, user: Value) {
        if self.ends.len() <= value.index() {
            self.ends.resize(value.index() + 1, (END, END));
        }
        let (ends, entry) = (&mut self.ends[value.index()], self.entries.len() as u32);
        match self.entries.get_mut(ends.1 as usize) {
            Some(last) if last.0 == user => return,
            Some(last) => last.1 = entry,
            None => ends.0 = entry,
        }
        ends.1 = entry;
        self.entries.push((user, END));
    }

    fn append(&mut self, value: Value, (first, last): (u32, u32)) {
        if self.ends.len() <= value.index() {
            self.ends.resize(value.index() + 1, (END, END));
        }
        let ends = &mut self.ends[value.index()];
        match std::mem::replace(&mut ends.1, last) {
            END => ends.0 = first,
            old_last => self.entries[old_last as usize].1 = first,
        }
    }

    /// [`Function::replace`], with the users of `old` handed to `new`.
    pub fn replace(&mut self, function: &mut Function, old: Value, new: Value) {
        function.replace(old, new);
        if let Some(ends) = self.ends.get_mut(old.index())
            && ends.0 != END
        {
            let list = std::mem::replace(ends, (END, END));
            self.append(function.resolve(new), list);
        }
    }

    /// The instructions that use `value`. After edits one may come twice, and one with many
    /// operands may come though it uses `value` no longer.
    pub fn of<'a>(
        &'a self,
        function: &'a Function,
        value: Value,
    ) -> impl Iterator<Item = Value> + 'a {
        /// Searching longer lists of operands would make large phis cost their square.
        const MAX_SEARCH: usize = 8;
        let entry = |index: u32| self.entries.get(index as usize);
        let first = self.ends.get(value.index()).and_then(|ends| entry(ends.0));
        std::iter::successors(first, move |previous| entry(previous.1))
            .map(|entry| entry.0)
            .filter(move |&user| {
                function.block_of(user).is_some()
                    && (function.operand_count(user) > MAX_SEARCH
                        || function.operands(user).any(|operand| operand == value))
            })
    }
}
