//! The values that a loop has in a given iteration: by formula, or by running it on constants.

use super::algebra::{MAX_DEGREE, Terms, inverse};
use super::*;

/// The most iterations, and the most instructions in each, that are run to find an answer.
const MAX_ITERATIONS: u64 = 100;
const MAX_INSTRUCTIONS: usize = 24;

impl ScalarEvolution<'_> {
    /// What `value` is after the loop, as an expression that is invariant in it.
    pub fn exit_value(&mut self, value: Value, id: Loop) -> Option<Scev> {
        let count = self.counts(id).exact?;
        let own_loop = self.loops.loop_of(self.function.block_of(value)?)?;
        let scev = match own_loop == id {
            true => self.of(value)?,
            false => self.exit_value_within(value, own_loop, id)?,
        };
        self.at_iteration(scev, id, count).or_else(|| {
            let last = self
                .as_unsigned(count)
                .filter(|&last| last < MAX_ITERATIONS)?;
            let found = Simulation::new(self, id, value)?.nth(last as usize)?;
            Some(self.constant(self.bits(scev), found))
        })
    }

    /// The same for a value of a loop that lies directly within `outer`.
    fn exit_value_within(&mut self, value: Value, inner: Loop, outer: Loop) -> Option<Scev> {
        (self.loops.parent(inner) == Some(outer)).then(|| self.exit_value(value, inner))?
    }

    /// The expression's value once the loop has taken its back edge `count` times.
    pub fn at_iteration(&mut self, scev: Scev, id: Loop, count: Scev) -> Option<Scev> {
        if self.is_invariant(scev, id) {
            return Some(scev);
        }
        let (expr, bits) = (self.expr(scev).clone(), self.bits(scev));
        if let Expr::Recurrence(it) = expr {
            return (it.within == id).then(|| self.evaluate_polynomial(scev, id, count))?;
        }
        let operands = expr
            .operands()
            .into_iter()
            .map(|operand| self.at_iteration(operand, id, count));
        let operands: SmallVec<[Scev; 4]> = operands.collect::<Option<_>>()?;
        Some(match expr {
            Expr::Truncate(_) => self.resize(operands[0], bits, false),
            Expr::Extend { signed, .. } => self.resize(operands[0], bits, signed),
            Expr::Sum(constant, terms) => {
                let terms: Terms = operands
                    .into_iter()
                    .zip(terms.iter().map(|term| term.1))
                    .collect();
                self.sum(bits, constant, &terms)
            }
            Expr::Product(_) => operands
                .into_iter()
                .reduce(|left, right| self.multiply(left, right))?,
            Expr::Quotient(..) => self.divide(operands[0], operands[1]),
            Expr::Extremum(kind, ..) => self.extremum(kind, operands[0], operands[1]),
            _ => return None,
        })
    }

    /// Newton's series: `{a,+,b,+,c}` is `a + b·C(n, 1) + c·C(n, 2)`.
    fn evaluate_polynomial(&mut self, mut scev: Scev, id: Loop, count: Scev) -> Option<Scev> {
        let bits = self.bits(scev);
        let count = self.resize(count, self.bits(count).max(bits).max(2), false);
        let mut total = self.constant(bits, 0);
        for degree in 0..=MAX_DEGREE {
            let rest = self.as_recurrence(scev).filter(|it| it.within == id);
            let binomial = self.binomial(count, degree);
            let binomial = self.resize(binomial, bits, false);
            let term = self.multiply(rest.map_or(scev, |it| it.start), binomial);
            total = self.add(total, term);
            match rest {
                Some(it) => scev = it.step,
                None => return Some(total),
            }
        }
        None
    }

    /// `C(n, k)` for `k` up to 3, with no need of a wider type.
    fn binomial(&mut self, n: Scev, k: u32) -> Scev {
        let bits = self.bits(n);
        match k {
            0 => self.constant(bits, 1),
            1 => n,
            // Half of the even one of `n` and `n - 1`, times the odd one.
            2 => {
                let two = self.constant(bits, 2);
                let half = self.divide(n, two);
                let odd = self.sum(bits, u64::MAX, &[(n, 2), (half, -2i64 as u64)]);
                self.multiply(half, odd)
            }
            _ => {
                let (pairs, third) = (self.binomial(n, 2), self.offset(n, -2));
                let triple = self.multiply(pairs, third);
                self.scale(triple, inverse(3) as i64)
            }
        }
    }

    /// For how many iterations `condition` is `truth`, if it depends only on constants.
    pub(super) fn count_by_running(&self, id: Loop, condition: Value, truth: bool) -> Option<u64> {
        let mut values = Simulation::new(self, id, condition)?.take(MAX_ITERATIONS as usize);
        values
            .position(|value| value != u64::from(truth))
            .map(|count| count as u64)
    }
}

/// The values, iteration by iteration, of something that depends only on constants and on phis that
/// start as constants. It ends where an operation has no result.
struct Simulation<'f> {
    function: &'f Function,
    wanted: Value,
    /// Each phi that matters, and what it takes from the back edge.
    phis: SmallVec<[(Value, Value); 4]>,
    known: FxHashMap<Value, u64>,
}

impl<'f> Simulation<'f> {
    fn new(scev: &'f ScalarEvolution, id: Loop, wanted: Value) -> Option<Self> {
        let (function, loops) = (&*scev.function, scev.loops);
        let (entry, latch) = (loops.entry(function, id)?, loops.latch(function, id)?);
        let (mut phis, mut known) = (SmallVec::new(), FxHashMap::default());
        let mut needed: SmallVec<[Value; MAX_INSTRUCTIONS]> = smallvec::smallvec![wanted];
        let mut done = 0;
        while let Some(&value) = needed.get(done) {
            done += 1;
            let ty = function.ty(value);
            (ty.is_int() && ty.bits() <= 64 && needed.len() <= MAX_INSTRUCTIONS).then_some(())?;
            let sources: SmallVec<[Value; 3]> = match function.op(value) {
                Op::Int(_) => continue,
                _ if !loops.defines(function, id, value) => return None,
                Op::Phi if function.block_of(value) == Some(loops.header(id)) => {
                    let [first, next] =
                        [entry, latch].map(|edge| function.operand(value, edge.index as usize));
                    known.insert(value, function.as_unsigned(first)?);
                    phis.push((value, next));
                    smallvec::smallvec![next]
                }
                Op::Binary(_) | Op::ICmp(_) | Op::Cast(_) | Op::Select => {
                    function.operands(value).collect()
                }
                _ => return None,
            };
            for source in sources {
                if !needed.contains(&source) {
                    needed.push(source);
                }
            }
        }
        Some(Simulation {
            function,
            wanted,
            phis,
            known,
        })
    }

    fn value(&mut self, value: Value) -> Option<u64> {
        let function = self.function;
        if let Some(known) = function
            .as_unsigned(value)
            .or(self.known.get(&value).copied())
        {
            return Some(known);
        }
        let operands = function.operands(value).map(|operand| self.value(operand));
        let operands: SmallVec<[u64; 3]> = operands.collect::<Option<_>>()?;
        let bits = function.ty(function.operand(value, 0)).bits();
        let result = match function.op(value) {
            Op::Binary(op) => fold::small_binary(op, bits, operands[0], operands[1])?,
            Op::ICmp(predicate) => {
                fold::small_compare(predicate, bits, operands[0], operands[1]).into()
            }
            Op::Cast(CastOp::SExt) => sign_extend(operands[0], bits) as u64,
            Op::Cast(_) => operands[0],
            _ => operands[if operands[0] != 0 { 1 } else { 2 }],
        } & low_mask(function.ty(value).bits());
        self.known.insert(value, result);
        Some(result)
    }
}

impl Iterator for Simulation<'_> {
    type Item = u64;

    fn next(&mut self) -> Option<u64> {
        let (result, phis) = (self.value(self.wanted)?, self.phis.clone());
        let step = |(phi, next)| Some((phi, self.value(next)?));
        let next: SmallVec<[(Value, u64); 4]> =
            phis.into_iter().map(step).collect::<Option<_>>()?;
        self.known.clear();
        self.known.extend(next);
        Some(result)
    }
}
