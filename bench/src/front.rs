//! What a front end asks of either library. Every function takes a number and the address of some
//! words, and gives a number.

#[derive(Clone, Copy)]
pub enum Operator {
    Add,
    Sub,
    Mul,
    Rem,
    And,
    Xor,
    Shl,
    Shr,
    FAdd,
    FSub,
    FMul,
    Less,
    Equal,
    FLess,
}

/// Integers and floats have 64 bits.
pub trait Front: Sized {
    type Value: Copy;
    type Variable: Copy;
    type Block: Copy;

    fn number(&mut self) -> Self::Value;
    fn int(&mut self, value: i64) -> Self::Value;
    fn float(&mut self, value: f64) -> Self::Value;
    fn apply(&mut self, operator: Operator, left: Self::Value, right: Self::Value) -> Self::Value;
    fn convert_to_float(&mut self, value: Self::Value) -> Self::Value;
    fn load(&mut self, index: Self::Value) -> Self::Value;
    fn store(&mut self, index: Self::Value, value: Self::Value);
    /// Calls an earlier function of the module.
    fn call(&mut self, function: usize, number: Self::Value) -> Self::Value;

    fn variable(&mut self, first: Self::Value) -> Self::Variable;
    fn get(&mut self, variable: Self::Variable) -> Self::Value;
    fn set(&mut self, variable: Self::Variable, value: Self::Value);

    fn block(&mut self) -> Self::Block;
    fn enter(&mut self, block: Self::Block);
    /// Says that all edges into the block have been made.
    fn seal(&mut self, block: Self::Block);
    fn jump(&mut self, block: Self::Block);
    fn branch(&mut self, condition: Self::Value, if_true: Self::Block, if_false: Self::Block);
    /// The cases count from zero.
    fn switch(&mut self, value: Self::Value, cases: &[Self::Block], default: Self::Block);
    fn ret(&mut self, value: Self::Value);

    fn apply_int(&mut self, operator: Operator, left: Self::Value, right: i64) -> Self::Value {
        let right = self.int(right);
        self.apply(operator, left, right)
    }

    fn counter(&mut self, first: i64) -> Self::Variable {
        let first = self.int(first);
        self.variable(first)
    }

    /// `variable = variable operator right`.
    fn update(&mut self, variable: Self::Variable, operator: Operator, right: Self::Value) {
        let old = self.get(variable);
        let new = self.apply(operator, old, right);
        self.set(variable, new);
    }

    fn enter_sealed(&mut self, block: Self::Block) {
        self.enter(block);
        self.seal(block);
    }

    fn when(&mut self, condition: Self::Value, body: impl FnOnce(&mut Self)) {
        let (inside, after) = (self.block(), self.block());
        self.branch(condition, inside, after);
        self.enter_sealed(inside);
        body(self);
        self.jump(after);
        self.enter_sealed(after);
    }

    fn repeat_while(
        &mut self,
        condition: impl FnOnce(&mut Self) -> Self::Value,
        body: impl FnOnce(&mut Self),
    ) {
        let (head, inside, after) = (self.block(), self.block(), self.block());
        self.jump(head);
        self.enter(head);
        let holds = condition(self);
        self.branch(holds, inside, after);
        self.enter_sealed(inside);
        body(self);
        self.jump(head);
        self.seal(head);
        self.enter_sealed(after);
    }

    fn count_to(&mut self, end: Self::Value, body: impl FnOnce(&mut Self, Self::Value)) {
        let index = self.counter(0);
        let is_below = |f: &mut Self| {
            let now = f.get(index);
            f.apply(Operator::Less, now, end)
        };
        self.repeat_while(is_below, |f| {
            let (now, one) = (f.get(index), f.int(1));
            body(f, now);
            f.update(index, Operator::Add, one);
        });
    }
}

pub type Entry = unsafe extern "C" fn(i64, *mut i64) -> i64;
