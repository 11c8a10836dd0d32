//! The modules that are compiled, from one expression to thousands of statements.

use fastrand::Rng;

use crate::front::Front;
use crate::front::Operator::*;

/// No function reaches past this many words, when it is given [`NUMBER`].
pub const WORDS: usize = 4096;
pub const NUMBER: i64 = 24;

#[derive(Clone, Copy, Debug)]
pub enum Workload {
    Expression,
    Collatz,
    Matrices,
    Mandelbrot,
    Interpreter,
    LongFunction,
    ManyFunctions,
}

impl Workload {
    pub const ALL: [Workload; 7] = [
        Workload::Expression,
        Workload::Collatz,
        Workload::Matrices,
        Workload::Mandelbrot,
        Workload::Interpreter,
        Workload::LongFunction,
        Workload::ManyFunctions,
    ];

    /// All are exported. The last is the entry.
    pub fn function_count(self) -> usize {
        match self {
            Workload::ManyFunctions => 50,
            _ => 1,
        }
    }

    pub fn build<F: Front>(self, function: usize, f: &mut F) {
        let result = match self {
            Workload::Expression => expression(f),
            Workload::Collatz => collatz(f),
            Workload::Matrices => matrices(f),
            Workload::Mandelbrot => mandelbrot(f),
            Workload::Interpreter => interpreter(f),
            Workload::LongFunction => Statements::build(f, function, 1000),
            Workload::ManyFunctions => Statements::build(f, function, 20),
        };
        f.ret(result);
    }
}

fn expression<F: Front>(f: &mut F) -> F::Value {
    let x = f.number();
    let scaled = f.apply_int(Mul, x, 3);
    let shifted = f.apply_int(Add, scaled, 7);
    f.apply(Mul, shifted, x)
}

fn collatz<F: Front>(f: &mut F) -> F::Value {
    let (start, one) = (f.number(), f.int(1));
    let (n, steps) = (f.variable(start), f.counter(0));
    let goes_on = |f: &mut F| {
        let now = f.get(n);
        f.apply(Less, one, now)
    };
    f.repeat_while(goes_on, |f| {
        let now = f.get(n);
        let low = f.apply(And, now, one);
        let is_odd = f.apply(Equal, low, one);
        f.when(is_odd, |f| {
            let tripled = f.apply_int(Mul, now, 3);
            let next = f.apply(Add, tripled, one);
            f.set(n, next);
        });
        f.update(n, Shr, one);
        f.update(steps, Add, one);
    });
    f.get(steps)
}

fn matrices<F: Front>(f: &mut F) -> F::Value {
    let n = f.number();
    let place = |f: &mut F, start, row, column| {
        let before = f.apply(Mul, row, n);
        let within = f.apply(Add, before, column);
        f.apply_int(Add, within, start)
    };
    f.count_to(n, |f, row| {
        f.count_to(n, |f, column| {
            let sum = f.counter(0);
            f.count_to(n, |f, k| {
                let (left, right) = (place(f, 0, row, k), place(f, 1024, k, column));
                let (left, right) = (f.load(left), f.load(right));
                let product = f.apply(Mul, left, right);
                f.update(sum, Add, product);
            });
            let (cell, sum) = (place(f, 2048, row, column), f.get(sum));
            f.store(cell, sum);
        });
    });
    n
}

fn mandelbrot<F: Front>(f: &mut F) -> F::Value {
    let (n, inside, one) = (f.number(), f.counter(0), f.int(1));
    let coordinate = |f: &mut F, index| {
        let (position, step, half) = (f.convert_to_float(index), f.float(0.125), f.float(1.5));
        let scaled = f.apply(FMul, position, step);
        f.apply(FSub, scaled, half)
    };
    f.count_to(n, |f, row| {
        f.count_to(n, |f, column| {
            let (real, imaginary) = (coordinate(f, column), coordinate(f, row));
            let (x, y, rounds) = (f.variable(real), f.variable(imaginary), f.int(50));
            f.count_to(rounds, |f, _| {
                let (a, b, limit) = (f.get(x), f.get(y), f.float(4.0));
                let (aa, bb, ab) = (
                    f.apply(FMul, a, a),
                    f.apply(FMul, b, b),
                    f.apply(FMul, a, b),
                );
                let norm = f.apply(FAdd, aa, bb);
                let is_near = f.apply(FLess, norm, limit);
                f.when(is_near, |f| {
                    let (difference, doubled) = (f.apply(FSub, aa, bb), f.apply(FAdd, ab, ab));
                    let (a, b) = (
                        f.apply(FAdd, difference, real),
                        f.apply(FAdd, doubled, imaginary),
                    );
                    f.set(x, a);
                    f.set(y, b);
                    f.update(inside, Add, one);
                });
            });
        });
    });
    f.get(inside)
}

/// A loop round a switch of 32 cases.
fn interpreter<F: Front>(f: &mut F) -> F::Value {
    let mut statements = Statements::new(f, 0);
    let steps = f.int(1000);
    f.count_to(steps, |f, position| {
        let word = f.load(position);
        let opcode = f.apply_int(And, word, 31);
        let (cases, next): (Vec<_>, _) = ((0..32).map(|_| f.block()).collect(), f.block());
        f.switch(opcode, &cases, next);
        for case in cases {
            f.enter_sealed(case);
            statements.plain(f);
            f.jump(next);
        }
        f.enter_sealed(next);
    });
    statements.result(f)
}

/// Seeded random assignments, stores, conditions, loops and calls, over eight variables.
struct Statements<F: Front> {
    random: Rng,
    variables: [F::Variable; 8],
    /// How many functions come before this one.
    callees: usize,
}

impl<F: Front> Statements<F> {
    fn new(f: &mut F, function: usize) -> Self {
        let number = f.number();
        let variables = std::array::from_fn(|index| {
            let first = f.apply_int(Mul, number, 2 * index as i64 + 1);
            f.variable(first)
        });
        Statements {
            random: Rng::with_seed(function as u64),
            variables,
            callees: function,
        }
    }

    fn build(f: &mut F, function: usize, count: usize) -> F::Value {
        let mut statements = Statements::new(f, function);
        for _ in 0..count / 2 {
            statements.plain(f);
            statements.compound(f);
        }
        if statements.callees > 0 {
            let (callee, argument) = (statements.random.usize(..function), statements.value(f, 1));
            let result = f.call(callee, argument);
            f.update(statements.variable(), Add, result);
        }
        statements.result(f)
    }

    fn compound(&mut self, f: &mut F) {
        match self.random.u32(..10) {
            0 => {
                let any = self.value(f, 0);
                let count = f.apply_int(And, any, 7);
                f.count_to(count, |f, index| {
                    self.plain(f);
                    f.update(self.variable(), Add, index);
                });
            }
            1..5 => {
                let (left, right) = (self.value(f, 1), self.value(f, 0));
                let holds = f.apply(Less, left, right);
                f.when(holds, |f| self.plain(f));
            }
            _ => self.plain(f),
        }
    }

    fn plain(&mut self, f: &mut F) {
        let value = self.value(f, 2);
        if self.random.u32(..4) == 0 {
            let index = self.index(f);
            f.store(index, value);
        } else {
            f.update(self.variable(), Add, value);
        }
    }

    fn value(&mut self, f: &mut F, depth: u32) -> F::Value {
        if depth == 0 {
            return f.get(self.variable());
        }
        match self.random.usize(..10) {
            0..2 => {
                let index = self.index(f);
                f.load(index)
            }
            choice @ 2..6 => {
                let left = self.value(f, depth - 1);
                f.apply_int(
                    [Add, Shl, Shr, Rem][choice - 2],
                    left,
                    self.random.i64(1..32),
                )
            }
            choice => {
                let (left, right) = (self.value(f, depth - 1), self.value(f, 0));
                f.apply([Add, Sub, Mul, Xor][choice - 6], left, right)
            }
        }
    }

    fn index(&mut self, f: &mut F) -> F::Value {
        let any = self.value(f, 0);
        f.apply_int(And, any, WORDS as i64 - 1)
    }

    fn variable(&mut self) -> F::Variable {
        self.variables[self.random.usize(..8)]
    }

    fn result(&self, f: &mut F) -> F::Value {
        let values = self.variables.map(|variable| f.get(variable));
        values[1..]
            .iter()
            .fold(values[0], |sum, &value| f.apply(Xor, sum, value))
    }
}
