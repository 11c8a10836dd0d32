//! Rules for branches, switches and calls.

use rcc_ir::*;

use super::Simplifier;
use crate::patterns::Patterns;

impl Simplifier<'_> {
    /// Turns a branch or switch whose way is known into a jump.
    fn fold_terminator(&mut self, inst: Value) -> Option<()> {
        let (block, condition) = (self.f.block_of(inst)?, self.f.operand(inst, 0));
        let is_undefined = matches!(self.f.op(condition), Op::Undef | Op::Poison);
        let index = self
            .f
            .taken_successor(inst, condition)
            .or(is_undefined.then_some(0))?;
        self.f.keep_only_successor(block, index);
        Some(())
    }

    pub(super) fn branch_rules(&mut self, inst: Value) -> Option<Value> {
        if self.fold_terminator(inst).is_none()
            && let Some(inverse) = self.f.not_of(self.f.operand(inst, 0))
        {
            self.set_operand(inst, 0, inverse);
            self.f.swap_successors(self.f.block_of(inst)?, 0, 1);
        }
        None
    }

    pub(super) fn switch_rules(&mut self, inst: Value) -> Option<Value> {
        if self.fold_terminator(inst).is_none() {
            self.remove_impossible_cases(inst);
            self.switch_on_source(inst);
        }
        None
    }

    fn remove_impossible_cases(&mut self, switch: Value) -> Option<()> {
        let (block, value) = (self.f.block_of(switch)?, self.f.operand(switch, 0));
        let bounds = self.bounds(value)?;
        for index in (1..self.f.operand_count(switch)).rev() {
            if self.known.decide(
                self.f,
                IntPredicate::Eq,
                value,
                self.f.operand(switch, index),
            ) == Some(false)
            {
                self.f.remove_case(block, index);
            }
        }
        let cases = self.f.operand_count(switch) as u64 - 1;
        let unknown_bits = (bounds.possible_ones() & !bounds.ones).count_ones();
        if cases > 0 && (cases > bounds.umax - bounds.umin || cases.ilog2() >= unknown_bits) {
            // The default cannot be taken, so the last case takes its place.
            self.f.swap_successors(block, 0, cases as usize);
            self.f.remove_case(block, cases as usize);
        }
        Some(())
    }

    /// Switches on what the value is extended or offset from.
    fn switch_on_source(&mut self, switch: Value) -> Option<()> {
        let (f, value) = (&*self.f, self.f.operand(switch, 0));
        let cases: Vec<u64> = f
            .operands(switch)
            .skip(1)
            .map(|case| f.as_unsigned(case))
            .collect::<Option<_>>()?;
        let (source, offset) = match f.extension_of(value) {
            Some((source, signed)) => {
                let fits = |&case: &u64| {
                    rcc_analysis::Bounds::exactly(f.width(value), case)
                        .fits(f.width(source), signed)
                };
                cases.iter().all(fits).then_some((source, 0))?
            }
            None => f
                .with_int(value, BinaryOp::Add)
                .filter(|_| f.has_one_use(value))?,
        };
        self.set_operand(switch, 0, source);
        for (index, case) in cases.into_iter().enumerate() {
            let case = self.int(self.f.ty(source), case.wrapping_sub(offset));
            self.f.set_operand(switch, index + 1, case);
        }
        Some(())
    }

    pub(super) fn call_rules(&mut self, inst: Value) -> Option<Value> {
        matches!(self.f.op(inst), Op::Call(_, tail) if tail != TailCall::Required).then_some(())?;
        let (flags, next) = (self.f.call_flags(self.module, inst), self.f.next(inst)?);
        if flags.contains(FunctionFlags::NORETURN) && self.f.op(next) != Op::Unreachable {
            self.f.cut_block_at(next);
        }
        self.library_rules(inst)
    }
}
