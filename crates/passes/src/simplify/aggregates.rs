//! Rules for taking structs and vectors apart and putting them together.

use rcc_ir::*;
use smallvec::SmallVec;

use super::Simplifier;
use crate::patterns::Patterns;

/// How long a chain of insertions is searched.
const MAX_CHAIN: usize = 32;

impl Simplifier<'_> {
    pub(super) fn extract_value_rules(&mut self, inst: Value, index: u32) -> Option<Value> {
        let (f, ty) = (&*self.f, self.f.ty(inst));
        let whole = f.operand(inst, 0);
        let source = self.last_with_member(whole, index);
        match f.op(source) {
            Op::InsertValue(own) if own == index => Some(f.operand(source, 1)),
            _ if source != whole => {
                Some(self.emit(Op::ExtractValue(index), ty, &[source], Flags::empty()))
            }
            Op::Intrinsic(intrinsic, _) => self.overflow_result(intrinsic, whole, index),
            Op::Phi => self.member_of_phi(whole, index, ty),
            Op::Select
                if f.operands(whole)
                    .skip(1)
                    .any(|arm| self.has_member_at_hand(arm, index)) =>
            {
                let [condition, x, y] = f.leading_operands(whole);
                let [x, y] = [x, y]
                    .map(|arm| self.emit(Op::ExtractValue(index), ty, &[arm], Flags::empty()));
                Some(self.select(condition, x, y))
            }
            _ => None,
        }
    }

    /// `whole` without the last insertions of other members than `index`.
    fn last_with_member(&self, mut whole: Value, index: u32) -> Value {
        for _ in 0..MAX_CHAIN {
            match self.f.op(whole) {
                Op::InsertValue(other) if other != index => whole = self.f.operand(whole, 0),
                _ => break,
            }
        }
        whole
    }

    fn has_member_at_hand(&self, whole: Value, index: u32) -> bool {
        let op = self.f.op(self.last_with_member(whole, index));
        op.is_constant() || op == Op::InsertValue(index)
    }

    /// Merges the member instead of the aggregate, which shows branches what it is.
    fn member_of_phi(&mut self, phi: Value, index: u32, ty: Type) -> Option<Value> {
        let (f, block) = (&*self.f, self.f.block_of(phi)?);
        // A back edge may need this very member, and a new phi for it would need it again.
        let expression = (Op::ExtractValue(index), ty, [phi, Value::NONE, Value::NONE]);
        if let Some(&merged) = self.expressions.get(&expression)
            && f.op(merged) == Op::Phi
            && f.block_of(merged) == Some(block)
        {
            return Some(merged);
        }
        let is_usable = |x: Value| !f.op(x).is_terminator();
        (f.operand_count(phi) <= MAX_CHAIN
            && f.operands(phi).all(is_usable)
            && f.operands(phi).any(|x| self.has_member_at_hand(x, index)))
        .then_some(())?;
        let mut members: SmallVec<[Value; 8]> = SmallVec::new();
        for position in 0..self.f.operand_count(phi) {
            let edges = self.f.predecessors(block);
            let (from, source) = (
                edges[position].block,
                self.last_with_member(self.f.operand(phi, position), index),
            );
            let constant = self
                .f
                .as_constant(source)
                .and_then(|whole| whole.member(&self.module.types, index.into()));
            members.push(
                match edges[..position].iter().position(|edge| edge.block == from) {
                    Some(earlier) => members[earlier],
                    None if self.f.op(source) == Op::InsertValue(index) => {
                        self.f.operand(source, 1)
                    }
                    None if let Some(constant) = constant => self.f.constant(constant),
                    None => Builder::before_end(self.f, from).inst(
                        Op::ExtractValue(index),
                        ty,
                        &[source],
                    ),
                },
            );
        }
        let merged = self.f.add_phi(block, ty, &members);
        self.known.learn(self.f, merged);
        self.expressions.insert(expression, merged);
        Some(merged)
    }

    /// Putting back every member of an aggregate gives that aggregate, also across a merge.
    pub(super) fn insert_value_rules(&mut self, inst: Value) -> Option<Value> {
        let (f, ty) = (&*self.f, self.f.ty(inst));
        let count = self
            .module
            .types
            .member_count(ty)
            .filter(|&count| count <= MAX_CHAIN as u64)?;
        let member = |index: u32| {
            let insertion = self.last_with_member(inst, index);
            (f.op(insertion) == Op::InsertValue(index)).then(|| f.operand(insertion, 1))
        };
        let members: SmallVec<[Value; 4]> = (0..count as u32).map(member).collect::<Option<_>>()?;
        if f.op(members[0]) != Op::Phi {
            return self.common_source(ty, members.into_iter());
        }
        let block = f.block_of(members[0])?;
        members
            .iter()
            .all(|&phi| {
                f.op(phi) == Op::Phi && f.block_of(phi) == Some(block) && f.has_one_use(phi)
            })
            .then_some(())?;
        let on_edge =
            |edge: usize| self.common_source(ty, members.iter().map(|&phi| f.operand(phi, edge)));
        let sources: Vec<Value> = (0..f.predecessors(block).len())
            .map(on_edge)
            .collect::<Option<_>>()?;
        Some(self.f.add_phi(block, ty, &sources))
    }

    /// The `ty` of which `members` are the members, in order.
    fn common_source(&self, ty: Type, members: impl Iterator<Item = Value>) -> Option<Value> {
        let source = |(member, index)| {
            (self.f.op(member) == Op::ExtractValue(index)).then(|| self.f.operand(member, 0))
        };
        let mut sources = members.zip(0..).map(source);
        let first = sources.next()??;
        (self.f.ty(first) == ty && sources.all(|other| other == Some(first))).then_some(first)
    }

    pub(super) fn extract_element_rules(&mut self, inst: Value) -> Option<Value> {
        let (f, ty) = (&*self.f, self.f.ty(inst));
        let [whole, index] = f.leading_operands(inst);
        let first = f
            .as_unsigned(index)
            .filter(|&lane| lane < f.ty(whole).lanes().into())?;
        let (mut vector, mut lane) = (whole, first);
        for _ in 0..MAX_CHAIN {
            match f.op(vector) {
                Op::InsertElement => match f.as_unsigned(f.operand(vector, 2)) {
                    Some(own) if own == lane => return Some(f.operand(vector, 1)),
                    Some(_) => vector = f.operand(vector, 0),
                    None => break,
                },
                Op::Shuffle(mask)
                    if let Ok(picked) = u64::try_from(f.mask(mask)[lane as usize]) =>
                {
                    let width = u64::from(f.ty(f.operand(vector, 0)).lanes());
                    (vector, lane) = (f.operand(vector, (picked / width) as usize), picked % width);
                }
                _ => break,
            }
        }
        (vector != whole).then_some(())?;
        let index = self.int(Type::I64, lane);
        Some(self.emit(Op::ExtractElement, ty, &[vector, index], Flags::empty()))
    }

    pub(super) fn insert_element_rules(&mut self, inst: Value) -> Option<Value> {
        let f = &*self.f;
        let [vector, element, index] = f.leading_operands(inst);
        let is_unchanged =
            f.op(element) == Op::ExtractElement && f.leading_operands(element) == [vector, index];
        if is_unchanged || f.op(element) == Op::Poison {
            return Some(vector);
        }
        let overwrites = f.op(vector) == Op::InsertElement
            && f.operand(vector, 2) == index
            && f.int_of(index).is_some();
        overwrites.then(|| {
            self.emit(
                Op::InsertElement,
                self.f.ty(inst),
                &[self.f.operand(vector, 0), element, index],
                Flags::empty(),
            )
        })
    }

    /// A shuffle that, with the one before it, only gives a vector back.
    pub(super) fn shuffle_rules(&mut self, inst: Value, mask: MaskId) -> Option<Value> {
        let f = &*self.f;
        let origin = |shuffle: Value, mask: MaskId, lane: usize| {
            let (picked, width) = (
                usize::try_from(f.mask(mask)[lane]).ok()?,
                f.ty(f.operand(shuffle, 0)).lanes() as usize,
            );
            Some((f.operand(shuffle, picked / width), picked % width))
        };
        let deeper = |(vector, lane): (Value, usize)| match f.op(vector) {
            Op::Shuffle(inner) => origin(vector, inner, lane),
            _ => Some((vector, lane)),
        };
        [false, true].into_iter().find_map(|looks_through| {
            let mut origins = (0..f.mask(mask).len())
                .filter_map(|lane| {
                    let found = origin(inst, mask, lane)?;
                    Some((lane, if looks_through { deeper(found)? } else { found }))
                })
                .peekable();
            let source = origins.peek()?.1.0;
            (f.ty(source) == f.ty(inst) && origins.all(|(lane, found)| found == (source, lane)))
                .then_some(source)
        })
    }
}
