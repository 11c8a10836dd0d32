//! Turns expressions back into instructions.
//!
//! What it builds has no flags, and it reuses only opaque values and phis that cannot be poison of
//! their own: another instruction with the same expression may be poison where the expression is not.

use super::*;

impl ScalarEvolution<'_> {
    /// About how many instructions [`Self::expand`] would build; `None` if it must not be asked to.
    pub fn expansion_cost(&self, scev: Scev) -> Option<u32> {
        const DIVISION: u32 = 4;
        let expr = self.expr(scev);
        let own = match *expr {
            Expr::Constant(_) | Expr::Unknown(_) | Expr::Global(_) | Expr::Truncate(_) => 0,
            Expr::Extend { .. } => 1,
            Expr::Extremum(..) => 2,
            Expr::Sum(constant, ref terms) => {
                let is_scaled =
                    |term: &&(Scev, u64)| sign_extend(term.1, self.bits(scev)).unsigned_abs() != 1;
                (terms.len() + terms.iter().filter(is_scaled).count()) as u32
                    - u32::from(constant == 0)
            }
            Expr::Product(ref factors) => factors.len() as u32 - 1,
            // Any other divisor might be zero where the program did not divide.
            Expr::Quotient(_, divisor) => match self.as_unsigned(divisor).filter(|&it| it != 0)? {
                power if power.is_power_of_two() => 1,
                _ => DIVISION,
            },
            Expr::Recurrence(it) => {
                self.loops.preheader(self.function, it.within)?;
                self.loops.latch(self.function, it.within).map(|_| 1)?
            }
        };
        let mut operands = expr.operands().into_iter();
        operands.try_fold(own, |total, operand| {
            Some(total + self.expansion_cost(operand)?)
        })
    }

    /// The same for [`Self::expand_pointer`] before a loop.
    pub fn pointer_cost(&mut self, scev: Scev, base: Value, id: Loop) -> Option<u32> {
        let own = self.seen_from(self.loops.preheader(self.function, id)?, base)?;
        let distance = self.subtract(scev, own);
        Some(self.expansion_cost(distance)? + u32::from(scev != own))
    }

    /// The expression's value as an integer, built before the instruction `before`.
    pub fn expand(&mut self, scev: Scev, before: Value) -> Value {
        if let Some(&known) = self.expansions.get(&(scev, before)) {
            return self.function.resolve(known);
        }
        let value = self.build(scev, before);
        self.expansions.insert((scev, before), value);
        value
    }

    /// The expression's value as a pointer that derives from `base`.
    pub fn expand_pointer(&mut self, scev: Scev, base: Value, before: Value) -> Value {
        let own = self
            .function
            .block_of(before)
            .and_then(|block| self.seen_from(block, base));
        let distance = self.subtract(scev, own.expect("the base has an expression"));
        let (variable, offset) = self.split_constant(distance);
        let (scale, index) = match self.terms(variable).1[..] {
            [] => {
                return Builder::before(self.function, before).offset(base, offset, Flags::empty());
            }
            [(term, factor)] if let Ok(scale) = sign_extend(factor, self.bits(scev)).try_into() => {
                (scale, term)
            }
            _ => (1, variable),
        };
        let (index, ty) = (self.expand(index, before), self.function.ty(base));
        Builder::before(self.function, before).inst(
            Op::Address { scale, offset },
            ty,
            &[base, index],
        )
    }

    fn build(&mut self, scev: Scev, before: Value) -> Value {
        let (expr, ty) = (self.expr(scev).clone(), Type::int(self.bits(scev)));
        if let Expr::Recurrence(it) = expr {
            return self.build_recurrence(scev, it, before);
        }
        let operands: SmallVec<[Value; 4]> = expr
            .operands()
            .into_iter()
            .map(|it| self.expand(it, before))
            .collect();
        let mut builder = Builder::before(self.function, before);
        let leaf = match expr {
            Expr::Constant(value) => builder.function.int(ty, value as i64),
            Expr::Unknown(value) => builder.function.resolve(value),
            Expr::Global(id) => {
                builder
                    .function
                    .global(self.module.globals[id].pointer_type(), id, 0)
            }
            Expr::Truncate(_) => builder.resize(operands[0], ty, false),
            Expr::Extend { signed, .. } => builder.resize(operands[0], ty, signed),
            Expr::Sum(constant, terms) => {
                let factors = terms.iter().map(|term| sign_extend(term.1, ty.bits()));
                build_sum(
                    &mut builder,
                    ty,
                    constant as i64,
                    operands.into_iter().zip(factors).collect(),
                )
            }
            Expr::Product(_) => (operands[1..].iter()).fold(operands[0], |product, &factor| {
                builder.binary(BinaryOp::Mul, product, factor)
            }),
            Expr::Quotient(..) => match builder.function.as_unsigned(operands[1]) {
                Some(power) if power.is_power_of_two() => {
                    builder.binary_int(BinaryOp::LShr, operands[0], power.ilog2().into())
                }
                _ => builder.binary(BinaryOp::UDiv, operands[0], operands[1]),
            },
            Expr::Extremum(kind, ..) => {
                let second = match kind {
                    Extremum::SequentialUMin => builder.inst(Op::Freeze, ty, &[operands[1]]),
                    _ => operands[1],
                };
                builder.intrinsic(kind.intrinsic(), ty, &[operands[0], second])
            }
            Expr::Recurrence(_) => unreachable!("recurrences are built above"),
        };
        match builder.function.ty(leaf).is_pointer() {
            true => builder.cast(CastOp::PtrToInt, leaf, ty),
            false => leaf,
        }
    }

    /// `scev` as a multiple of `own` plus an invariant. Both are affine
    /// recurrences of one loop.
    pub fn in_terms_of(&mut self, scev: Scev, own: Scev) -> Option<(i64, Scev)> {
        let theirs = self.as_recurrence(own)?;
        let ours = self
            .as_affine(scev, theirs.within)
            .filter(|_| self.bits(scev) == self.bits(own))?;

        let factor = match ours.step == theirs.step {
            true => 1,
            false => self
                .as_signed(ours.step)?
                .checked_div(self.as_signed(theirs.step)?)?,
        };
        let rest = self.sum(
            self.bits(scev),
            0,
            &[(scev, 1), (own, factor.wrapping_neg() as u64)],
        );
        self.is_invariant(rest, theirs.within)
            .then_some((factor, rest))
    }

    fn build_recurrence(&mut self, scev: Scev, it: Recurrence, before: Value) -> Value {
        const MAX_PHIS: usize = 16;
        let header = self.loops.header(it.within);
        let phis: SmallVec<[Value; 8]> = self.function.phis(header).take(MAX_PHIS).collect();
        for phi in phis {
            if let Some(own) = self.of(phi).filter(|_| self.function.ty(phi).is_int())
                && let Some((factor, rest)) = self.in_terms_of(scev, own)
                && self.is_never_poison(phi)
                && let Some(itself) = self.opaque(phi)
            {
                let sum = self.sum(self.bits(scev), 0, &[(itself, factor as u64)]);
                let [scaled, rest] = [sum, rest].map(|part| self.expand(part, before));
                return match self.function.as_unsigned(rest) {
                    Some(0) => scaled,
                    _ => Builder::before(self.function, before).binary(BinaryOp::Add, scaled, rest),
                };
            }
        }
        self.add_induction(it, None).0
    }

    /// Whether an induction is poison only where its expression is, or where the loop's test has made
    /// that undefined behaviour.
    pub fn is_never_poison(&self, phi: Value) -> bool {
        const DEPTH: u32 = 3;
        let function = &*self.function;
        let check = |id: Loop| {
            let (entry, latch) = (
                self.loops.entry(function, id)?,
                self.loops.latch(function, id)?,
            );
            let [first, next] =
                [entry, latch].map(|edge| function.operand(phi, edge.index as usize));
            let branch = function.terminator(latch.block);
            let test = function
                .operands(branch)
                .next()
                .filter(|&test| matches!(function.op(test), Op::ICmp(_)));
            let is_tested =
                test.is_some_and(|test| function.operands(test).any(|operand| operand == next));
            let is_unflagged = function.flags(next).is_empty()
                && function
                    .operands(next)
                    .all(|it| it == phi || self.is_faithful(it, DEPTH));
            Some(self.is_faithful(first, DEPTH) && (is_tested || is_unflagged))
        };
        function
            .block_of(phi)
            .and_then(|header| self.loops.loop_of(header))
            .and_then(check)
            == Some(true)
    }

    /// Whether `value` is a defined constant, opaque, or an extension of such with no flags.
    fn is_faithful(&self, value: Value, depth: u32) -> bool {
        let function = &*self.function;
        match function.op(value) {
            // Each use of these may see another number, so they do not cancel out.
            Op::Undef | Op::Poison => false,
            op if op.is_constant() => true,
            Op::Cast(CastOp::SExt | CastOp::ZExt) if depth > 0 => {
                function.flags(value).is_empty()
                    && self.is_faithful(function.operand(value, 0), depth - 1)
            }
            _ => (self.values.get(&value))
                .is_some_and(|&scev| *self.expr(scev) == Expr::Unknown(value)),
        }
    }

    /// Gives a loop, which has a preheader and one latch, a phi with this recurrence. With `base`, it is
    /// a pointer that derives from that. Returns the phi and its increment, which ends the latch.
    pub fn add_induction(&mut self, it: Recurrence, base: Option<Value>) -> (Value, Value) {
        let edges = [
            self.loops.entry(self.function, it.within),
            self.loops.latch(self.function, it.within),
        ];
        let [entry, latch] = edges.map(|edge| edge.expect("the loop is in simple form"));
        let [above, below] = [entry, latch].map(|edge| self.function.terminator(edge.block));
        let start = match base {
            Some(base) => self.expand_pointer(it.start, base, above),
            None => self.expand(it.start, above),
        };
        let step = self.expand(
            it.step,
            if self.is_invariant(it.step, it.within) {
                above
            } else {
                below
            },
        );
        let ty = self.function.ty(start);
        let phi = self.function.create(Op::Phi, ty, &[start, start]);
        self.function.prepend(phi, self.loops.header(it.within));
        let constant = self.function.as_signed(step);
        let mut builder = Builder::before(self.function, below);
        let next = match (base, constant) {
            (None, _) => builder.binary(BinaryOp::Add, phi, step),
            (_, Some(offset)) => builder.offset(phi, offset, Flags::empty()),
            _ => builder.inst(
                Op::Address {
                    scale: 1,
                    offset: 0,
                },
                ty,
                &[phi, step],
            ),
        };
        self.function.set_operand(phi, latch.index as usize, next);
        (phi, next)
    }
}

fn build_sum(
    builder: &mut Builder,
    ty: Type,
    mut constant: i64,
    mut terms: SmallVec<[(Value, i64); 4]>,
) -> Value {
    terms.sort_by_key(|term| term.1 < 0);
    let mut total = None;
    for (value, factor) in terms {
        let scaled = match factor.unsigned_abs() {
            1 => value,
            power if power.is_power_of_two() => {
                builder.binary_int(BinaryOp::Shl, value, power.ilog2().into())
            }
            other => builder.binary_int(BinaryOp::Mul, value, other as i64),
        };
        total = Some(match total {
            None if factor > 0 => scaled,
            Some(total) if factor > 0 => builder.binary(BinaryOp::Add, total, scaled),
            _ => {
                let minuend = total
                    .unwrap_or_else(|| builder.function.int(ty, std::mem::take(&mut constant)));
                builder.binary(BinaryOp::Sub, minuend, scaled)
            }
        });
    }
    match (total, constant) {
        (Some(total), 0) => total,
        (Some(total), _) => builder.binary_int(BinaryOp::Add, total, constant),
        (None, _) => builder.function.int(ty, constant),
    }
}
