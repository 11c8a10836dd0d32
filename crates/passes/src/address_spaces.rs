//! `infer-address-spaces`: accesses memory through a specific address space where a flat pointer can
//! only have come from that one.
//!
//! Flat offsets, phis and selects start with no space, and each takes the join of its operands'
//! until nothing changes. A value moves at most twice, to one space and then to the flat one, so the
//! work is linear. Those that end in a specific space are computed there instead, and whatever needs
//! the flat pointer gets a cast of the new one.

use rcc_ir::*;
use rustc_hash::FxHashMap;

use crate::Context;

/// Where a flat pointer points. `None` is "anywhere that suits", as for `poison`.
type Space = Option<u32>;

pub fn run(function: &mut Function, cx: &mut Context) {
    let Some(flat) = cx.target.flat_address_space() else {
        return;
    };
    let mut inference = Inference {
        cx,
        flat,
        spaces: SecondaryMap::new(),
    };
    let derived = inference.solve(function);
    inference.retype(function, &derived);
    for inst in function.all_insts().collect::<Vec<Value>>() {
        inference.rewrite_user(function, inst);
    }
    function.remove_dead_instructions(cx.module);
}

struct Inference<'a> {
    cx: &'a Context<'a>,
    flat: u32,
    /// For the instructions that [derive](Self::is_derived) one flat pointer from others.
    spaces: SecondaryMap<Value, Space>,
}

impl Inference<'_> {
    fn is_flat(&self, function: &Function, value: Value) -> bool {
        function.ty(value) == Type::pointer(self.flat)
    }

    fn is_derived(&self, function: &Function, value: Value) -> bool {
        let derives = matches!(
            function.op(value),
            Op::Address { .. } | Op::Phi | Op::Select | Op::Freeze
        );
        derives && self.is_flat(function, value)
    }

    fn space(&self, function: &Function, pointer: Value) -> Space {
        match function.op(pointer) {
            _ if self.is_derived(function, pointer) => self.spaces[pointer],
            Op::Undef | Op::Poison => None,
            Op::Cast(CastOp::AddrSpaceCast) => {
                function.ty(function.operand(pointer, 0)).address_space()
            }
            Op::Constant(id) => specific_constant(function.constant_data(id))
                .map_or(Some(self.flat), |specific| specific.ty.address_space()),
            _ => {
                let (target, module) = (self.cx.target, self.cx.module);
                let assumed = target.assumed_address_space(module, function, pointer);
                assumed.or(Some(self.flat))
            }
        }
    }

    fn specific_space(&self, function: &Function, value: Value) -> Option<u32> {
        self.is_flat(function, value).then_some(())?;
        (self.space(function, value)).filter(|&space| space != self.flat)
    }

    /// Returns the derived pointers.
    fn solve(&mut self, function: &Function) -> Vec<Value> {
        let derived: Vec<Value> = (function.all_insts())
            .filter(|&inst| self.is_derived(function, inst))
            .collect();
        let users = Users::new(function);
        let mut work = Vec::new();
        for &inst in &derived {
            let pointers = (function.operands(inst)).filter(|&x| self.is_flat(function, x));
            work.extend(pointers.filter_map(|x| Some((inst, self.space(function, x)?))));
        }
        while let Some((inst, arriving)) = work.pop() {
            let joined = match self.spaces[inst] {
                Some(old) if old != arriving => self.flat,
                _ => arriving,
            };
            if self.spaces[inst].replace(joined) != Some(joined) {
                let onward = (users.of(function, inst)).filter(|&x| self.is_derived(function, x));
                work.extend(onward.map(|user| (user, joined)));
            }
        }
        derived
    }

    /// Replaces each pointer of a specific space by a cast of its twin in that space.
    fn retype(&self, function: &mut Function, derived: &[Value]) {
        let mut twins = Vec::new();
        for &inst in derived {
            let Some(space) = self.specific_space(function, inst) else {
                continue;
            };
            let operands: Vec<Value> = function.operands(inst).collect();
            let twin = function.copy_inst(inst, &operands);
            function.set_type(twin, Type::pointer(space));
            function.insert_before(twin, inst);
            if let Some(name) = function.value_names.remove(&inst) {
                function.value_names.insert(twin, name);
            }
            let place = match function.block_of(inst) {
                Some(block) if function.op(inst) == Op::Phi => function.insertion_point(block),
                _ => inst,
            };
            let flat = function.ty(inst);
            let cast = Builder::before(function, place).cast(CastOp::AddrSpaceCast, twin, flat);
            function.replace(inst, cast);
            twins.push(twin);
        }
        for twin in twins {
            self.retype_operands(function, twin);
        }
    }

    fn retype_operands(&self, function: &mut Function, twin: Value) {
        let ty = function.ty(twin);
        // Several edges from one block must bring a phi the same value.
        let mut retyped = FxHashMap::default();
        for index in 0..function.operand_count(twin) {
            let operand = function.operand(twin, index);
            let place = match function.block_of(twin) {
                Some(block) if function.op(twin) == Op::Phi => {
                    function.terminator(function.predecessors(block)[index].block)
                }
                _ => twin,
            };
            let new = if self.is_flat(function, operand) {
                let entry = retyped.entry((operand, place));
                *entry.or_insert_with(|| in_space(function, operand, ty, place))
            } else if matches!(function.op(twin), Op::Address { .. }) {
                let index_type = self.cx.module.layout().index_type(ty);
                Builder::before(function, place).resize(operand, index_type, true)
            } else {
                continue;
            };
            function.set_operand(twin, index, new);
        }
    }

    fn rewrite_user(&self, function: &mut Function, inst: Value) {
        use Intrinsic::{Memcpy, MemcpyInline, Memmove, Memset, MemsetInline};
        let space_of = |index| self.specific_space(function, function.operand(inst, index));
        let spaces = match function.op(inst) {
            // A volatile access may have to be the very instruction that was asked for.
            _ if function.is_volatile(inst) => return,
            Op::Load(_) | Op::Store(_) | Op::AtomicRmw(..) | Op::CmpXchg { .. } => {
                [space_of(0), None]
            }
            Op::Intrinsic(Memcpy | MemcpyInline | Memmove | Memset | MemsetInline, _) => {
                [space_of(0), space_of(1)]
            }
            Op::ICmp(_) if space_of(0) == space_of(1) => [space_of(0); 2],
            Op::Cast(CastOp::AddrSpaceCast)
                if space_of(0).map(Type::pointer) == Some(function.ty(inst)) =>
            {
                let (flat, ty) = (function.operand(inst, 0), function.ty(inst));
                if let Some(original) = original(function, flat, ty) {
                    function.replace(inst, original);
                }
                return;
            }
            _ => return,
        };
        for (index, space) in spaces.into_iter().enumerate() {
            if let Some(ty) = space.map(Type::pointer) {
                let specific = in_space(function, function.operand(inst, index), ty, inst);
                function.set_operand(inst, index, specific);
            }
        }
    }
}

/// The flat pointer as one of type `ty`. If that takes a cast, it goes before `place`.
fn in_space(function: &mut Function, flat: Value, ty: Type, place: Value) -> Value {
    original(function, flat, ty)
        .unwrap_or_else(|| Builder::before(function, place).cast(CastOp::AddrSpaceCast, flat, ty))
}

/// The pointer of type `ty` that was made flat.
fn original(function: &mut Function, flat: Value, ty: Type) -> Option<Value> {
    match function.op(flat) {
        Op::Cast(CastOp::AddrSpaceCast) => Some(function.operand(flat, 0)),
        Op::Undef | Op::Poison => Some(function.undef(ty)),
        Op::Constant(id) => {
            let specific = specific_constant(function.constant_data(id))?;
            Some(function.constant(specific))
        }
        _ => None,
    }
}

/// A constant that is a cast pointer plus bytes, in the space that it was cast from.
fn specific_constant(flat: &Constant) -> Option<Constant> {
    let ConstantKind::Expression(expression) = &flat.kind else {
        return None;
    };
    match (expression.op, &expression.operands[..]) {
        (Op::Cast(CastOp::AddrSpaceCast), [source]) => Some(source.clone()),
        (op @ Op::Address { offset: more, .. }, [base]) => {
            let base = specific_constant(base)?;
            Some(match base.kind {
                ConstantKind::Global { id, offset } => {
                    Constant::global(base.ty, id, offset.wrapping_add(more))
                }
                _ => Constant::expression(base.ty, op, vec![base]),
            })
        }
        _ => None,
    }
}
