//! Shortens chains of `memcpy`, so that the temporaries in the middle die.
//!
//! ```text
//! b <- a; c <- b          =>  c <- a
//! fill b; c <- b          =>  fill c
//! b <- a; f(byval b)      =>  f(byval a)
//! f(sret b); c <- b       =>  f(sret c)
//! b <- constant; read b   =>  read the constant
//! ```

use rcc_analysis::{Aliases, Base, Place, captures, is_dereferenceable};
use rcc_ir::*;

use crate::Context;

/// How far back in its block the last write of some bytes is looked for.
const MAX_DISTANCE: usize = 100;

pub fn run(function: &mut Function, cx: &mut Context) {
    if !function.may_hold(Contents::BULK | Contents::CALL) {
        return;
    }
    let is_wanted = |&inst: &Value| match function.op(inst) {
        Op::Intrinsic(Intrinsic::Memcpy, _) => !function.is_volatile(inst),
        Op::Call(id, _) => function
            .signature(id)
            .params
            .iter()
            .any(|param| param.flags.contains(ParamFlags::BYVAL)),
        _ => false,
    };
    let insts: Vec<Value> = function.all_insts().filter(is_wanted).collect();
    if insts.is_empty() {
        return;
    }
    let mut copies = Copies {
        module: cx.module,
        aliases: Aliases::new(cx.module),
        users: Users::new(function),
        f: function,
    };
    for inst in insts {
        match copies.f.op(inst) {
            Op::Intrinsic(_, aligns) => {
                copies
                    .use_constant_directly(inst)
                    .or_else(|| copies.forward(inst, aligns));
            }
            Op::Call(id, _) => (1..copies.f.operand_count(inst))
                .for_each(|index| _ = copies.forward_argument(inst, id, index)),
            _ => {}
        }
    }
}

struct Copies<'a> {
    module: &'a Module,
    f: &'a mut Function,
    aliases: Aliases<'a>,
    users: Users,
}

impl Copies<'_> {
    /// The instructions before `inst`, nearest first.
    fn before(&self, inst: Value) -> impl Iterator<Item = Value> + '_ {
        std::iter::successors(self.f.previous(inst), |&inst| self.f.previous(inst))
            .take(MAX_DISTANCE)
    }

    fn between(&self, first: Value, last: Value) -> impl Iterator<Item = Value> + '_ {
        self.before(last).take_while(move |&inst| inst != first)
    }

    fn last_write(&self, inst: Value, place: &Place) -> Option<Value> {
        self.before(inst)
            .find(|&earlier| self.aliases.may_write(self.f, earlier, place))
    }

    /// If `write` is a copy that gave `place` all its bytes and its source is the same until `reader`:
    /// how far into that source they are, and their alignment there.
    fn origin(&self, write: Value, place: &Place, reader: Value) -> Option<(u64, Align)> {
        let Op::Intrinsic(Intrinsic::Memcpy, [_, align]) = self.f.op(write) else {
            return None;
        };
        let (offset, source) = (
            Place::of_bulk(self.f, write, 0).offset_of(place)?,
            Place::of_bulk(self.f, write, 1),
        );
        let is_stable = !self
            .between(write, reader)
            .any(|inst| self.aliases.may_write(self.f, inst, &source));
        (is_stable && !self.f.is_volatile(write)).then_some((offset, align.at_offset(offset)))
    }

    fn set_operand(&mut self, inst: Value, index: usize, value: Value) {
        self.f.set_operand(inst, index, value);
        self.users.add_use(value, inst);
    }

    /// Makes `inst` read `offset` bytes into what `write` read.
    fn read_source(&mut self, inst: Value, index: usize, write: Value, offset: u64) {
        let source = self.f.operand(write, 1);
        let address = Builder::before(self.f, inst).offset(source, offset as i64, Flags::INBOUNDS);
        self.users.add(self.f, address);
        self.set_operand(inst, index, address);
        // A `tail` call promises not to be handed anything on this frame.
        if let Op::Call(id, TailCall::Allowed) = self.f.op(inst) {
            self.f.set_op(inst, Op::Call(id, TailCall::No));
        }
    }

    fn forward(&mut self, copy: Value, [to_align, _]: [Align; 2]) -> Option<()> {
        let read = Place::of_bulk(self.f, copy, 1);
        let write = self.last_write(copy, &read)?;
        match self.f.op(write) {
            Op::Intrinsic(Intrinsic::LifetimeStart, _)
                if read.base == Base::Value(self.f.operand(write, 0)) =>
            {
                self.f.erase(copy)
            }
            Op::Intrinsic(Intrinsic::Memset, _) if !self.f.is_volatile(write) => {
                Place::of_bulk(self.f, write, 0).offset_of(&read)?;
                self.f.set_op(
                    copy,
                    Op::Intrinsic(Intrinsic::Memset, [to_align, Align::ONE]),
                );
                self.f.set_operand(copy, 1, self.f.operand(write, 1));
                self.f.set_attachments(copy, Attachments::new());
            }
            Op::Call(..) => self.write_in_place(write, copy)?,
            _ => {
                let (offset, align) = self.origin(write, &read, copy)?;
                let (source, written) = (
                    Place::of_bulk(self.f, write, 1),
                    Place::of_bulk(self.f, copy, 0),
                );
                // A `memmove` would cost more than the temporary does.
                (!self.aliases.may_alias(self.f, &source, &written)
                    || self.aliases.is_constant(&source))
                .then_some(())?;
                self.read_source(copy, 1, write, offset);
                self.f
                    .set_op(copy, Op::Intrinsic(Intrinsic::Memcpy, [to_align, align]));
                self.f.set_attachments(copy, Attachments::new());
            }
        }
        Some(())
    }

    fn forward_argument(
        &mut self,
        call: Value,
        signature: SignatureId,
        index: usize,
    ) -> Option<()> {
        let (param, argument) = (
            self.f.signature(signature).params.get(index - 1)?,
            self.f.operand(call, index),
        );
        (param.flags.contains(ParamFlags::BYVAL)
            && self.f.op(call) != Op::Call(signature, TailCall::Required))
        .then_some(())?;
        let read = Place::new(
            self.f,
            argument,
            Some(self.module.types.size(param.pointee)),
        );
        let write = self.last_write(call, &read)?;
        let (offset, align) = self.origin(write, &read, call)?;
        (align >= param.align? && self.f.ty(self.f.operand(write, 1)) == self.f.ty(argument))
            .then(|| self.read_source(call, index, write, offset))
    }

    /// Lets `call`, which fills a temporary, fill what `copy` copies that to.
    fn write_in_place(&mut self, call: Value, copy: Value) -> Option<()> {
        let (f, [to, temporary, length]) = (&*self.f, self.f.leading_operands(copy));
        let Op::Alloca { align, .. } = f.op(temporary) else {
            return None;
        };
        let size = f
            .alloca_size(&self.module.types, temporary)
            .filter(|&size| f.as_unsigned(length) == Some(size))?;
        let is_expected = |user: Value| user == call || user == copy || is_lifetime_marker(f, user);
        let mut positions =
            (0..f.operand_count(call)).filter(|&index| f.operand(call, index) == temporary);
        let index = positions.next().filter(|&index| {
            positions.next().is_none() && !captures(self.module, f, call, index)
        })?;
        // The destination is written earlier than it was, so nothing may look at it in the meantime.
        let written = Place::of_bulk(f, copy, 0);
        let stretch = || self.between(call, copy).chain([call]);
        let touches = |inst: Value| {
            self.aliases.may_read(f, inst, &written) || self.aliases.may_write(f, inst, &written)
        };
        let (object, offset) = rcc_analysis::strip_offsets(f, to);
        let is_unseen = match f.op(object) {
            Op::Argument(number) => {
                let flags = f.own_signature(self.module).params[number as usize].flags;
                let is_left_early = stretch().any(|inst| f.may_unwind(self.module, inst));
                flags.contains(ParamFlags::SRET)
                    && (flags.contains(ParamFlags::DEAD_ON_UNWIND) || !is_left_early)
            }
            _ => true,
        };
        let start = stretch().find(|&inst| {
            f.op(inst) == Op::intrinsic(Intrinsic::LifetimeStart) && f.operand(inst, 0) == object
        });
        // In a loop, the call might otherwise find what it left in the temporary the time before.
        let is_start = |inst: Value| {
            inst != call && is_lifetime_marker(f, inst) && f.operand(inst, 0) == temporary
        };
        let is_fresh = f.block_of(call) == Some(f.entry()) || self.before(call).any(is_start);
        let is_safe = is_unseen
            && f.ty(to) == f.ty(temporary)
            && self.users.of(f, temporary).all(is_expected)
            && is_fresh
            && self.aliases.is_private(f, &written)
            && is_dereferenceable(self.module, f, to, size, align)
            && !stretch().any(|inst| inst == object || Some(inst) != start && touches(inst));
        is_safe.then_some(())?;
        if let Some(start) = start {
            self.f.insert_before(start, call);
        }
        let address = Builder::before(self.f, call).offset(object, offset, Flags::INBOUNDS);
        self.users.add(self.f, address);
        self.set_operand(call, index, address);
        self.f.erase(copy);
        Some(())
    }

    /// Replaces an alloca that only `copy` writes, from a constant, with that constant.
    fn use_constant_directly(&mut self, copy: Value) -> Option<()> {
        let (f, [alloca, source, _]) = (&*self.f, self.f.leading_operands(copy));
        let (Op::Alloca { align, .. }, Op::Global { id, .. }) = (f.op(alloca), f.op(source)) else {
            return None;
        };
        fold::constant_initializer(self.module, id)
            .filter(|_| self.module.globals[id].thread_local.is_none())?;
        let size = f.alloca_size(&self.module.types, alloca)?;
        (f.ty(alloca) == f.ty(source) && is_dereferenceable(self.module, f, source, size, align))
            .then_some(())?;
        let (mut dropped, mut pointers) = (vec![copy], vec![alloca]);
        while let Some(pointer) = pointers.pop() {
            for user in self.users.of(f, pointer).filter(|&user| user != copy) {
                match f.op(user) {
                    Op::Address { .. } => pointers.push(user),
                    _ if is_lifetime_marker(f, user) => dropped.push(user),
                    _ => (0..f.operand_count(user))
                        .all(|index| {
                            f.operand(user, index) != pointer || self.only_reads(user, index)
                        })
                        .then_some(())?,
                }
            }
        }
        dropped.into_iter().for_each(|inst| self.f.erase(inst));
        self.f.replace(alloca, source);
        Some(())
    }

    /// Whether `inst` only reads through its operand number `index`, and does not keep it.
    fn only_reads(&self, inst: Value, index: usize) -> bool {
        let reading = ParamFlags::READONLY | ParamFlags::READNONE | ParamFlags::BYVAL;
        !captures(self.module, self.f, inst, index)
            && match self.f.op(inst) {
                Op::Load(_) => true,
                Op::Intrinsic(Intrinsic::Memcpy | Intrinsic::Memmove, _) => index == 1,
                Op::Call(..) => {
                    index > 0
                        && self
                            .f
                            .argument_flags(self.module, inst, index - 1)
                            .intersects(reading)
                }
                _ => false,
            }
    }
}

fn is_lifetime_marker(function: &Function, inst: Value) -> bool {
    matches!(
        function.op(inst),
        Op::Intrinsic(Intrinsic::LifetimeStart | Intrinsic::LifetimeEnd, _)
    )
}
