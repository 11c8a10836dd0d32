//! Finds the expression of each value.

use super::casts::wrap_flag;
use super::*;

const NO_WRAP: Flags = Flags::NSW.union(Flags::NUW);
/// The most instructions searched between a phi and its value for the next iteration.
const MAX_LINKS: u32 = 12;

/// How far a value is from a phi, and the [`wrap_flag`]s of the way there.
type Distance = (Scev, Flags);

impl ScalarEvolution<'_> {
    /// The width of the expressions of `ty`, if it has any.
    pub fn width(&self, ty: Type) -> Option<u32> {
        let layout = self.module.layout();
        let is_flat = !ty.is_pointer() || layout.index_type(ty) == layout.int_type(ty);
        crate::bounds_width(self.module, ty).filter(|_| is_flat)
    }

    /// The expression of `value` where it is computed; `None` if its type has none.
    pub fn of(&mut self, value: Value) -> Option<Scev> {
        if let Some(&known) = self.values.get(&value) {
            return Some(known);
        }
        let bits = self.width(self.function.ty(value))?;
        let found = self.deeper(|this| this.analyse(value, bits));
        let found = found.filter(|&scev| self.nodes[scev].size <= MAX_SIZE);
        let scev = found.unwrap_or_else(|| self.intern(Expr::Unknown(value), bits));
        self.values.insert(value, scev);
        Some(scev)
    }

    /// The expression of `value` as a use in `block` sees it.
    pub fn seen_from(&mut self, block: Block, value: Value) -> Option<Scev> {
        match self.has_left_loop(block, value) {
            true => self.opaque(value),
            false => self.of(value),
        }
    }

    fn has_left_loop(&self, block: Block, value: Value) -> bool {
        let own_loop = (self.function.block_of(value)).and_then(|own| self.loops.loop_of(own));
        own_loop.is_some_and(|id| !self.loops.contains(id, block))
    }

    /// The expression that stands for `value` itself.
    pub fn opaque(&mut self, value: Value) -> Option<Scev> {
        let bits = self.width(self.function.ty(value))?;
        Some(self.intern(Expr::Unknown(value), bits))
    }

    fn operand(&mut self, inst: Value, index: usize) -> Option<Scev> {
        self.seen_from(
            self.function.block_of(inst)?,
            self.function.operand(inst, index),
        )
    }

    fn analyse(&mut self, value: Value, bits: u32) -> Option<Scev> {
        match self.function.op(value) {
            Op::Int(number) => Some(self.constant(bits, number)),
            Op::Zero => Some(self.constant(bits, 0)),
            Op::Global { id, offset } => {
                let global = self.intern(Expr::Global(id), bits);
                Some(self.offset(global, offset))
            }
            Op::Phi => self.analyse_phi(value),
            Op::Binary(op) => self.analyse_binary(value, op, bits),
            Op::Address { .. } => {
                let (base, distance) = (self.operand(value, 0)?, self.address_offset(value)?);
                Some(self.add(base, distance))
            }
            Op::Cast(CastOp::Trunc | CastOp::PtrToInt) => {
                let operand = self.operand(value, 0)?;
                Some(self.resize(operand, bits, false))
            }
            Op::Cast(op @ (CastOp::ZExt | CastOp::SExt)) => {
                let (block, operand) = (
                    self.function.block_of(value)?,
                    self.function.operand(value, 0),
                );
                let plain = self.extended(block, operand, bits, op == CastOp::SExt)?;
                if self.function.flags(value).contains(Flags::NNEG)
                    && self.as_recurrence(plain).is_none()
                {
                    let signed = self.extended(block, operand, bits, true);
                    return signed
                        .filter(|&it| self.as_recurrence(it).is_some())
                        .or(Some(plain));
                }
                Some(plain)
            }
            Op::Intrinsic(intrinsic, _) => {
                let kind = Extremum::of_intrinsic(intrinsic)?;
                let (left, right) = (self.operand(value, 0)?, self.operand(value, 1)?);
                Some(self.extremum(kind, left, right))
            }
            Op::Select => {
                let kind = select_extremum(self.function, value)?;
                let (left, right) = (self.operand(value, 1)?, self.operand(value, 2)?);
                Some(self.extremum(kind, left, right))
            }
            _ => None,
        }
    }

    /// What an [`Op::Address`] adds to its base.
    fn address_offset(&mut self, inst: Value) -> Option<Scev> {
        let Op::Address { scale, offset } = self.function.op(inst) else {
            return None;
        };
        let bits = self.width(self.function.ty(inst))?;
        if self.function.operand_count(inst) == 1 {
            return Some(self.constant(bits, offset as u64));
        }
        let index = self.operand(inst, 1)?;
        Some(self.sum(bits, offset as u64, &[(index, i64::from(scale) as u64)]))
    }

    fn analyse_binary(&mut self, inst: Value, op: BinaryOp, bits: u32) -> Option<Scev> {
        use BinaryOp::*;
        let constant = self.function.as_unsigned(self.function.operand(inst, 1));
        let op = self.arithmetic(inst).map_or(op, |(op, _)| op);
        if !matches!(op, Add | Sub | Mul | UDiv) && constant.is_none() {
            return None;
        }
        let (left, right) = (self.operand(inst, 0)?, self.operand(inst, 1)?);
        let power = constant
            .filter(|&count| count < bits.into())
            .map(|count| 1 << count);
        Some(match op {
            Add => self.add(left, right),
            Sub => self.subtract(left, right),
            Mul => self.multiply(left, right),
            Shl => self.scale(left, power? as i64),
            UDiv => self.divide(left, right),
            LShr => {
                let divisor = self.constant(bits, power?);
                self.divide(left, divisor)
            }
            Xor if constant == Some(low_mask(bits)) => self.subtract(right, left),
            // Of an invariant, the instruction itself is the cheaper form.
            And if self.as_recurrence(left).is_some() => {
                let kept = constant?.trailing_ones();
                (kept > 0 && constant == Some(low_mask(kept))).then_some(())?;
                let narrow = self.resize(left, kept, false);
                self.resize(narrow, bits, false)
            }
            _ => return None,
        })
    }

    /// An instruction's operation and wrap flags, with a disjoint `or` as the addition that it is.
    fn arithmetic(&self, inst: Value) -> Option<(BinaryOp, Flags)> {
        let flags = self.function.flags(inst);
        match self.function.op(inst) {
            Op::Binary(BinaryOp::Or) if flags.contains(Flags::DISJOINT) => {
                Some((BinaryOp::Add, NO_WRAP))
            }
            Op::Binary(op) => Some((op, flags & NO_WRAP)),
            _ => None,
        }
    }

    /// The expression of `value`, extended to `bits` in `block`. It uses the wrap flags of the
    /// instructions behind the value, which holds because it may be anything where they give poison.
    pub fn extended(
        &mut self,
        block: Block,
        value: Value,
        bits: u32,
        signed: bool,
    ) -> Option<Scev> {
        let narrow = self.seen_from(block, value)?;
        let by_flags = self.as_recurrence(narrow).and_then(|it| {
            if self.wrap_flags(value, false).contains(wrap_flag(signed)) {
                let start = self.resize(it.start, bits, signed);
                let step = self.resize(it.step, bits, true);
                return Some(self.recurrence(start, step, it.within));
            }
            if self.function.op(value) == Op::Cast(CastOp::Trunc)
                && self.function.flags(value).contains(wrap_flag(signed))
            {
                let whole = self.operand(value, 0)?;
                return Some(self.resize(whole, bits, signed));
            }
            self.deeper(|this| this.extended_arithmetic(value, bits, signed))
        });
        by_flags.or_else(|| Some(self.resize(narrow, bits, signed)))
    }

    /// Extends the operands instead of the result. Only one may lead further, which keeps it linear.
    fn extended_arithmetic(&mut self, inst: Value, bits: u32, signed: bool) -> Option<Scev> {
        let (op, flags) = self.arithmetic(inst)?;
        let (block, [left, right]) = (
            self.function.block_of(inst)?,
            self.function.leading_operands(inst),
        );
        let branches = |index| {
            self.operand(inst, index)
                .is_some_and(|it| self.as_recurrence(it).is_some())
                && self
                    .arithmetic(self.function.operand(inst, index))
                    .is_some()
        };
        if !flags.contains(wrap_flag(signed)) || (0..2).all(branches) {
            return None;
        }
        let count = self.function.as_unsigned(right).filter(|&count| count < 63);
        let left = self.extended(block, left, bits, signed)?;
        let right = self.extended(block, right, bits, signed)?;
        let wide = match op {
            BinaryOp::Add => self.add(left, right),
            BinaryOp::Sub => self.subtract(left, right),
            BinaryOp::Mul => self.multiply(left, right),
            BinaryOp::Shl => self.scale(left, 1 << count?),
            _ => return None,
        };
        self.as_recurrence(wide).map(|_| wide)
    }

    /// For a value that is an affine recurrence: in each iteration it is poison, or else it has come
    /// from its start without the wrapping that these flags rule out. See [`wrap_flag`].
    /// `is_tested` says that the value is not poison in the first iteration.
    pub fn wrap_flags(&mut self, value: Value, is_tested: bool) -> Flags {
        let Some(it) = self.of(value).and_then(|scev| self.as_recurrence(scev)) else {
            return Flags::empty();
        };
        let inherited = self.deeper(|this| this.inherited_flags(value, it, is_tested));
        let mut flags = inherited.unwrap_or_default();
        if flags == Flags::NSW && self.range(it.step).is_non_negative() {
            let start = self.range_on_entry(it.within, it.start);
            flags.set(Flags::NUW, start.is_non_negative());
        }
        flags
    }

    fn inherited_flags(&mut self, value: Value, own: Recurrence, is_tested: bool) -> Option<Flags> {
        if self.function.op(value) == Op::Phi {
            return self.phi_flags.get(&value).copied();
        }
        let (link, source) = (self.link(value, 0)?, self.function.operand(value, 0));
        let base = self
            .of(source)
            .and_then(|scev| self.as_affine(scev, own.within))?;
        let mut flags = self.wrap_flags(source, is_tested) & link.1;
        // An increment that wraps at the start makes all later values poison. Other sums do not.
        if !is_tested && !self.is_increment(value, source, own.within) {
            for signed in [true, false] {
                if !self.keeps_start(base, link, signed) {
                    flags -= wrap_flag(signed);
                }
            }
        }
        (base.step == own.step).then_some(flags)
    }

    fn is_increment(&self, value: Value, phi: Value, id: Loop) -> bool {
        self.function.block_of(phi) == Some(self.loops.header(id))
            && self.function.op(phi) == Op::Phi
            && (self.loops.latch(self.function, id))
                .is_some_and(|latch| self.function.operand(phi, latch.index as usize) == value)
    }

    /// Whether adding the distance to the recurrence's start cannot wrap.
    fn keeps_start(&mut self, base: Recurrence, (distance, _): Distance, signed: bool) -> bool {
        self.as_signed(distance).is_some_and(|amount| {
            let start = self.range_on_entry(base.within, base.start);
            super::casts::stays_in_range(&start, amount.into(), signed)
        })
    }

    /// How far `inst` is from its operand number `from`, if it only adds to that.
    fn link(&mut self, inst: Value, from: usize) -> Option<Distance> {
        let (distance, mut flags, negated) = match self.arithmetic(inst) {
            Some((BinaryOp::Add, flags)) => (self.operand(inst, 1 - from)?, flags, false),
            Some((BinaryOp::Sub, flags)) if from == 0 => (self.operand(inst, 1)?, flags, true),
            None if from == 0 => {
                let (distance, flags) = (self.address_offset(inst)?, self.function.flags(inst));
                // No object reaches across the end of the address space.
                if flags.contains(Flags::INBOUNDS) {
                    return Some((distance, Flags::NUW));
                }
                (distance, flags & Flags::NUW, false)
            }
            _ => return None,
        };
        if !flags.is_empty() && !self.range(distance).is_non_negative() {
            flags &= if negated { Flags::empty() } else { Flags::NSW };
        }
        Some((self.scale(distance, if negated { -1 } else { 1 }), flags))
    }

    fn analyse_phi(&mut self, phi: Value) -> Option<Scev> {
        let block = self.function.block_of(phi)?;
        // It stands for itself while its operands are looked at, which stays true whatever is found.
        let itself = self.opaque(phi)?;
        self.values.insert(phi, itself);
        if !self.loops.is_header(block) {
            return self.same_on_all_edges(phi, |this, operand| this.seen_from(block, operand));
        }
        let id = self.loops.loop_of(block)?;
        let [first, next] = [false, true].map(|inside| self.incoming(phi, id, inside));
        let (start, next) = (self.seen_from(block, first?)?, next?);
        let Some((step, flags)) = self.distance(phi, next, &mut { MAX_LINKS }) else {
            return self.lagging_recurrence(id, start, next);
        };
        if self.is_invariant(step, id) {
            self.phi_flags.insert(phi, flags);
        } else if self.as_recurrence(step)?.within != id {
            return None;
        }
        Some(self.recurrence(start, step, id))
    }

    /// The one value that a header's phi takes from inside its loop, or from outside.
    fn incoming(&self, phi: Value, id: Loop, inside: bool) -> Option<Value> {
        let edges = self.function.predecessors(self.loops.header(id)).iter();
        let mut values = (edges.zip(self.function.operands(phi)))
            .filter(|(edge, _)| self.loops.contains(id, edge.block) == inside);
        let (_, first) = values.next()?;
        values.all(|(_, other)| other == first).then_some(first)
    }

    /// What `find` gives for every operand of a small phi that starts no cycle, if it is the same.
    fn same_on_all_edges<T: PartialEq>(
        &mut self,
        phi: Value,
        mut find: impl FnMut(&mut Self, Value) -> Option<T>,
    ) -> Option<T> {
        const MAX_OPERANDS: usize = 4;
        let count = self.function.operand_count(phi);
        if count > MAX_OPERANDS
            || self
                .loops
                .starts_cycle(self.function, self.function.block_of(phi)?)
        {
            return None;
        }
        let operands: SmallVec<[Value; MAX_OPERANDS]> = self.function.operands(phi).collect();
        let first = find(self, *operands.first()?)?;
        let mut others = operands[1..].iter().map(|&operand| find(self, operand));
        others
            .all(|other| other.as_ref() == Some(&first))
            .then_some(first)
    }

    /// How far `value` is from `phi`, if additions lead from one to the other.
    fn distance(&mut self, phi: Value, value: Value, budget: &mut u32) -> Option<Distance> {
        if value == phi {
            return Some((
                self.constant(self.width(self.function.ty(phi))?, 0),
                NO_WRAP,
            ));
        }
        let id = self.loops.loop_of(self.function.block_of(phi)?)?;
        *budget = budget.checked_sub(1)?;
        let sources = match self.function.op(value) {
            _ if !self.loops.defines(self.function, id, value) => return None,
            Op::Phi => {
                return self
                    .same_on_all_edges(value, |this, operand| this.distance(phi, operand, budget));
            }
            Op::Binary(BinaryOp::Add | BinaryOp::Or) => 2,
            Op::Binary(BinaryOp::Sub) | Op::Address { .. } => 1,
            _ => return None,
        };
        let mut order = [0, 1];
        if sources == 2 && self.function.operand(value, 1) == phi {
            order.reverse();
        }
        order[..sources].iter().find_map(|&from| {
            let (before, flags) = self.distance(phi, self.function.operand(value, from), budget)?;
            let (last, last_flags) = self.link(value, from)?;
            // The sum of two steps may wrap though the values never do.
            let is_exact = self.as_signed(before).is_some_and(|amount| {
                super::casts::stays_in_range(&self.range(last), amount.into(), true)
            });
            let flags = if is_exact {
                flags & last_flags
            } else {
                Flags::empty()
            };
            Some((self.add(before, last), flags))
        })
    }

    /// A phi that follows another recurrence one iteration behind.
    fn lagging_recurrence(&mut self, id: Loop, start: Scev, next: Value) -> Option<Scev> {
        let may_recur = matches!(
            self.function.op(next),
            Op::Phi | Op::Cast(_) | Op::Address { .. } | Op::Binary(BinaryOp::Add)
        );
        let next = may_recur.then(|| self.seen_from(self.loops.header(id), next))??;
        let ahead = self.as_affine(next, id)?;
        (self.add(start, ahead.step) == ahead.start).then(|| self.recurrence(start, ahead.step, id))
    }

    /// The pointer from before the loop that `pointer` derives from by address arithmetic.
    pub fn base_pointer(&self, mut pointer: Value, id: Loop) -> Option<Value> {
        let function = &*self.function;
        for _ in 0..MAX_LINKS {
            pointer = match function.op(pointer) {
                _ if !self.loops.defines(function, id, pointer) => return Some(pointer),
                Op::Address { .. } => function.operand(pointer, 0),
                Op::Phi if function.block_of(pointer) == Some(self.loops.header(id)) => {
                    let next =
                        crate::underlying_object(function, self.incoming(pointer, id, true)?);
                    self.incoming(pointer, id, false)
                        .filter(|_| next == pointer)?
                }
                _ => return None,
            };
        }
        None
    }
}

/// The extremum that a `select` computes, if it picks between the two integers that it compares.
pub fn select_extremum(function: &Function, select: Value) -> Option<Extremum> {
    function.ty(select).has_ints().then_some(())?;
    let [condition, first, second] = function.leading_operands(select);
    let Op::ICmp(predicate) = function.op(condition) else {
        return None;
    };
    match function.leading_operands(condition) {
        compared if compared == [first, second] => Extremum::picking(predicate),
        compared if compared == [second, first] => Extremum::picking(predicate.swapped()),
        _ => None,
    }
}
