//! Replaces each value of some types by a list of simpler ones: the walk that vectors, aggregates and
//! the integers of odd widths share.

use std::collections::hash_map::Entry;

use rcc_ir::*;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::emit::{self, Emitter, Values};

pub trait Splitting {
    fn splits(&self, types: &Types, ty: Type) -> bool;

    /// The parts of a value that is there whole.
    fn split(&self, e: &Emitter, whole: Value) -> Result<Values>;

    fn join(&self, e: &Emitter, ty: Type, parts: &[Value]) -> Result<Value>;

    /// The parts of what `inst` gives, from those of its operands. A value that is not split is its
    /// own only part. `None` leaves `inst` to work on whole values.
    fn rewrite(&self, e: &Emitter, inst: Value, operands: &[Values]) -> Result<Option<Values>>;
}

pub fn run(module: &Module, function: &mut Function, splitting: &dyn Splitting) -> Result<()> {
    function.remove_unreachable_blocks();
    let blocks = reverse_postorder(function).into_iter();
    let insts: Vec<Value> = blocks.flat_map(|block| function.insts(block)).collect();
    let mut walk = Walk {
        module,
        splitting,
        parts: FxHashMap::default(),
        replaced: FxHashSet::default(),
    };
    for &inst in &insts {
        let mut values = function.operands(inst).chain([inst]);
        let is_concerned = values.any(|value| walk.is_split(function, value));
        drop(values);
        if is_concerned {
            walk.visit(function, inst)?;
        }
    }
    let replaced = insts.iter().filter(|inst| walk.replaced.contains(inst));
    let replaced: Vec<Value> = replaced.copied().collect();
    for &inst in &replaced {
        if function.op(inst) == Op::Phi {
            walk.complete_phi(function, inst)?;
        }
    }
    replaced.into_iter().for_each(|inst| function.erase(inst));
    function.remove_dead_instructions(module);
    Ok(())
}

struct Walk<'a> {
    module: &'a Module,
    splitting: &'a dyn Splitting,
    parts: FxHashMap<Value, Values>,
    /// The instructions that exist only as parts from now on.
    replaced: FxHashSet<Value>,
}

impl Walk<'_> {
    fn is_split(&self, function: &Function, value: Value) -> bool {
        (self.splitting).splits(&self.module.types, function.ty(value))
    }

    /// Constants and arguments are split where they are needed.
    fn parts_of(&self, e: &Emitter, value: Value) -> Result<Values> {
        let is_split = self.is_split(&e.function(), value);
        match self.parts.get(&value) {
            Some(parts) => Ok(parts.iter().map(|&x| e.function().resolve(x)).collect()),
            None if is_split => self.splitting.split(e, e.defined(value)),
            None => Ok([value][..].into()),
        }
    }

    fn visit(&mut self, function: &mut Function, inst: Value) -> Result<()> {
        let is_split = self.is_split(function, inst);
        let parts = self.rewrite(&Emitter::before(self.module, function, inst), inst)?;
        match parts {
            Some(parts) if is_split => {
                self.forget_spent_operands(function, inst);
                self.parts.insert(inst, parts);
                self.replaced.insert(inst);
            }
            Some(parts) => emit::replace(function, inst, parts.first().copied().unwrap_or(inst)),
            None => self.keep_whole(function, inst)?,
        }
        Ok(())
    }

    /// Otherwise a chain of insertions would keep a list of all the parts for each of its links.
    /// Phis are completed later, from their own parts and their operands'.
    fn forget_spent_operands(&mut self, function: &Function, inst: Value) {
        for operand in function.operands(inst) {
            let meets_phi = [inst, operand].iter().any(|&x| function.op(x) == Op::Phi);
            if function.use_count(operand) == 1 && !meets_phi {
                self.parts.remove(&operand);
            }
        }
    }

    fn rewrite(&self, e: &Emitter, inst: Value) -> Result<Option<Values>> {
        if e.op(inst) == Op::Phi {
            let shape = self.splitting.split(e, e.zero(e.ty(inst)))?;
            let types = shape.iter().map(|&part| e.ty(part));
            return Ok(Some(types.map(|ty| e.inst(Op::Phi, ty, &[])).collect()));
        }
        let wholes = e.operands(inst);
        let operands = wholes.iter().map(|&operand| self.parts_of(e, operand));
        let operands: Vec<Values> = operands.collect::<Result<_>>()?;
        Ok(match (e.op(inst), &operands[..]) {
            (Op::Select, [condition, first, second]) if condition.len() == 1 => {
                let pairs = first.iter().zip(second);
                Some(pairs.map(|(&x, &y)| e.select(condition[0], x, y)).collect())
            }
            (Op::Freeze, [parts]) => Some(
                parts
                    .iter()
                    .map(|&x| e.inst(Op::Freeze, e.ty(x), &[x]))
                    .collect(),
            ),
            _ => self.splitting.rewrite(e, inst, &operands)?,
        })
    }

    fn keep_whole(&mut self, function: &mut Function, inst: Value) -> Result<()> {
        for index in 0..function.operand_count(inst) {
            let operand = function.operand(inst, index);
            if self.replaced.contains(&operand) {
                let e = Emitter::before(self.module, function, inst);
                let whole =
                    (self.splitting).join(&e, e.ty(operand), &self.parts_of(&e, operand)?)?;
                function.set_operand(inst, index, whole);
            }
        }
        if self.is_split(function, inst)
            && let Some(next) = function.next(inst)
        {
            let e = Emitter::before(self.module, function, next);
            self.parts.insert(inst, self.splitting.split(&e, inst)?);
        }
        Ok(())
    }

    fn complete_phi(&self, function: &mut Function, phi: Value) -> Result<()> {
        let block = function.block_of(phi).unwrap_or_default();
        // Several edges from one block must bring the same values.
        let mut brought: FxHashMap<Block, Values> = FxHashMap::default();
        for index in 0..function.operand_count(phi) {
            let from = function.predecessors(block)[index].block;
            let (end, operand) = (function.terminator(from), function.operand(phi, index));
            let incoming = match brought.entry(from) {
                Entry::Occupied(known) => known.into_mut(),
                Entry::Vacant(new) => {
                    let e = Emitter::before(self.module, function, end);
                    new.insert(self.parts_of(&e, operand)?)
                }
            };
            for (&part, &value) in self.parts[&phi].iter().zip(&*incoming) {
                function.push_operand(part, value);
            }
        }
        Ok(())
    }
}
