//! `loop-idiom`: turns a store that fills or copies consecutive memory into `memset` or `memcpy`.

use rcc_analysis::{Aliases, Place, ScalarEvolution, Scev};
use rcc_ir::*;

use super::{Forest, SimpleLoop};
use crate::Context;

/// Each store is checked against each access.
const MAX_ACCESSES: usize = 32;
/// The most that an address or the length may cost to compute.
const MAX_COST: u32 = 16;

pub fn recognise_idioms(function: &mut Function, cx: &mut Context) {
    let name = &cx.module.globals[function.id].name;
    let forbidding = ["no-builtins", "no-builtin-memset", "no-builtin-memcpy"];
    if ["memset", "memcpy", "memmove"]
        .iter()
        .any(|own| name == own)
        || forbidding
            .iter()
            .any(|key| cx.signature.attributes.string(key).is_some())
    {
        return;
    }
    let Some(forest) = Forest::simplified(function, cx) else {
        return;
    };
    let (loops, aliases) = (forest.at_height(function, 0), Aliases::new(cx.module));
    let before = function.versions();
    let mut evolution = forest.evolution(cx.module, function);
    for it in loops {
        let Some(accesses) = accesses(&evolution, &it) else {
            continue;
        };
        let mut recogniser = Recogniser {
            evolution: &mut evolution,
            aliases: &aliases,
            it,
            accesses,
        };
        for inst in recogniser.accesses.clone() {
            if recogniser.replace_store(inst).is_some() {
                recogniser.accesses.retain(|&other| other != inst);
            }
        }
    }
    if function.versions() != before {
        function.remove_dead_instructions(cx.module);
    }
}

/// The loop's accesses to memory, if they are few and nothing can end an iteration halfway.
fn accesses(evolution: &ScalarEvolution, it: &SimpleLoop) -> Option<Vec<Value>> {
    let (module, function) = (evolution.module, &*evolution.function);
    let mut accesses = Vec::new();
    for inst in evolution.loops.insts(function, it.id) {
        (function.always_continues(module, inst) && accesses.len() < MAX_ACCESSES).then_some(())?;
        accesses.extend((!function.memory_effects(module, inst).is_empty()).then_some(inst));
    }
    Some(accesses)
}

struct Recogniser<'a, 'e> {
    evolution: &'a mut ScalarEvolution<'e>,
    aliases: &'a Aliases<'a>,
    it: SimpleLoop,
    accesses: Vec<Value>,
}

/// The memory that a load or store runs through.
struct Sweep {
    base: Value,
    lowest: Scev,
    step: i64,
    align: Align,
    place: Place,
}

impl Recogniser<'_, '_> {
    fn replace_store(&mut self, store: Value) -> Option<()> {
        let (function, id) = (&*self.evolution.function, self.it.id);
        matches!(function.op(store), Op::Store(_)).then_some(())?;
        let (value, block) = (function.operand(store, 1), function.block_of(store)?);
        let target = self.sweep(store, self.evolution.function.ty(value))?;
        let counts = self.evolution.counts(id);
        let mut ends = counts
            .exits
            .iter()
            .map(|exit| exit.0)
            .chain([self.it.latch]);
        let runs_each_time = ends.all(|end| self.evolution.dominators.dominates(block, end));
        (runs_each_time && !self.is_touched(&target.place, Some(store), true)).then_some(())?;
        let trips = self
            .evolution
            .trip_count(id, self.evolution.bits(target.lowest))?;
        let length = self.evolution.scale(trips, target.step.abs());
        (self.evolution.expansion_cost(length)? <= MAX_COST).then_some(())?;

        let end = self.evolution.function.terminator(self.it.preheader);
        let (intrinsic, source, source_align) = match self.fill_byte(value) {
            Some(byte) => (Intrinsic::Memset, byte, Align::ONE),
            None => {
                let source = self
                    .copied_sweep(value)
                    .filter(|source| source.step == target.step)?;
                (
                    Intrinsic::Memcpy,
                    self.evolution
                        .expand_pointer(source.lowest, source.base, end),
                    source.align,
                )
            }
        };
        let destination = self
            .evolution
            .expand_pointer(target.lowest, target.base, end);
        let length = self.evolution.expand(length, end);
        let function = &mut *self.evolution.function;
        let operands = [destination, source, length, function.bool(false)];
        Builder::before(function, end).inst(
            Op::Intrinsic(intrinsic, [target.align, source_align]),
            Type::VOID,
            &operands,
        );
        function.erase(store);
        Some(())
    }

    /// The memory of an access that moves by its own size in each iteration.
    fn sweep(&mut self, inst: Value, ty: Type) -> Option<Sweep> {
        let (evolution, id) = (&mut *self.evolution, self.it.id);
        let (Op::Load(access) | Op::Store(access)) = evolution.function.op(inst) else {
            return None;
        };
        let (address, types) = (evolution.function.operand(inst, 0), &evolution.module.types);
        // The C library works only in the ordinary address space.
        (evolution.function.ty(address) == Type::PTR).then_some(())?;
        let scev = evolution.of(address)?;
        let recurrence = evolution.as_affine(scev, id)?;
        let step = evolution.as_signed(recurrence.step)?;
        let bits = u64::from(types.layout().scalar_bits(ty) * ty.lanes());
        (access.is_plain() && step.unsigned_abs().checked_mul(8) == Some(bits)).then_some(())?;
        let count = evolution.counts(id).exact?;
        let lowest = if step > 0 {
            recurrence.start
        } else {
            evolution.at_iteration(scev, id, count)?
        };
        let base = evolution.base_pointer(address, id)?;
        (evolution.pointer_cost(lowest, base, id)? <= MAX_COST).then_some(())?;
        // A store may give a new type to what an earlier iteration read, so tags say nothing.
        let place = Place {
            size: None,
            tag: MetadataId::NONE,
            ..Place::of_access(evolution.module, evolution.function, inst)?
        };
        Some(Sweep {
            base,
            lowest,
            step,
            align: access.align,
            place,
        })
    }

    /// Whether anything in the loop but `own` may write the place, or with `or_read` read it.
    fn is_touched(&self, place: &Place, own: Option<Value>, or_read: bool) -> bool {
        let function = &*self.evolution.function;
        self.accesses.iter().any(|&inst| {
            Some(inst) != own
                && (self.aliases.may_write(function, inst, place)
                    || or_read && self.aliases.may_read(function, inst, place))
        })
    }

    /// The byte that `value` repeats, if that is known before the loop.
    fn fill_byte(&mut self, value: Value) -> Option<Value> {
        let function = &mut *self.evolution.function;
        if function.ty(value) == Type::I8 {
            return (!self.evolution.loops.defines(function, self.it.id, value)).then_some(value);
        }
        let constant = function.as_constant(value)?;
        let mut bytes = vec![0; self.evolution.module.types.store_size(constant.ty) as usize];
        fold::read_bytes(&self.evolution.module.types, &constant, 0, &mut bytes)?;
        bytes
            .iter()
            .all(|&byte| byte == bytes[0])
            .then(|| function.int(Type::I8, bytes[0].into()))
    }

    /// The memory that `value` is loaded from, if the loop does not change it.
    fn copied_sweep(&mut self, value: Value) -> Option<Sweep> {
        let source = self.sweep(value, self.evolution.function.ty(value))?;
        (!self.is_touched(&source.place, None, false)).then_some(source)
    }
}
