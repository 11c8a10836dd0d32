//! Rebuilds addresses as an invariant pointer and an index that is an induction, or else as a pointer
//! that is an induction.

use rcc_analysis::{AddressShape, ScalarEvolution, Scev, TargetInfo, strip_offsets};
use rcc_ir::*;
use rustc_hash::FxHashSet;

use super::address_operand;
use crate::loops::SimpleLoop;

/// The most that a pointer may cost to compute before the loop.
const MAX_COST: u32 = 8;

const LEAST_POINTERS: usize = 4;

/// Accesses whose addresses differ by constants.
struct Group {
    /// The first one's address.
    scev: Scev,
    base: Value,
    ty: Type,
    /// Each access, and how far its address is from the first.
    members: Vec<(Value, i64)>,
    /// Whether an address takes instructions of its own in each iteration.
    is_costly: bool,
}

pub(super) fn reduce_addresses(
    evolution: &mut ScalarEvolution,
    target: &dyn TargetInfo,
    it: &SimpleLoop,
) -> Option<()> {
    let mut groups = find_groups(evolution, target, it);
    groups.retain(|group| group.is_costly);
    groups.first()?;
    let spare =
        (target.integer_registers() as usize).saturating_sub(registers_in_use(evolution, it));
    // Where nothing is left to index with, each pointer only takes the place of its base.
    let spare = if target.steps_pointers_freely() {
        spare.max(LEAST_POINTERS)
    } else {
        spare
    };
    for group in groups.iter().take(spare) {
        let (pointer, index) = match indexed(evolution, target, it, group) {
            Some(found) => found,
            None => {
                let recurrence = evolution.as_affine(group.scev, it.id)?;
                (
                    evolution.add_induction(recurrence, Some(group.base)).0,
                    None,
                )
            }
        };
        for &(inst, offset) in &group.members {
            let ty = evolution.function.ty(pointer);
            let mut builder = Builder::before(evolution.function, inst);
            let address = match index {
                Some((index, scale)) => {
                    builder.inst(Op::Address { scale, offset }, ty, &[pointer, index])
                }
                None => builder.offset(pointer, offset, Flags::empty()),
            };
            let (operand, _) = address_operand(evolution.function, inst)?;
            evolution.function.set_operand(inst, operand, address);
        }
    }
    Some(())
}

/// The integers and pointers that stay in registers throughout the loop, and a few for its work.
fn registers_in_use(evolution: &ScalarEvolution, it: &SimpleLoop) -> usize {
    const TEMPORARIES: usize = 3;
    let (function, loops) = (&*evolution.function, evolution.loops);
    let workers = loops
        .insts(function, it.id)
        .filter(|&inst| function.op(inst) != Op::Phi);
    let invariants = (workers.flat_map(|inst| function.operands(inst))).filter(|&value| {
        !function.op(value).is_constant() && !loops.defines(function, it.id, value)
    });
    let is_integer =
        |&value: &Value| function.ty(value).is_int() || function.ty(value).is_pointer();
    let live: FxHashSet<Value> = invariants
        .chain(function.phis(it.header))
        .filter(is_integer)
        .collect();
    live.len() + TEMPORARIES
}

fn find_groups(
    evolution: &mut ScalarEvolution,
    target: &dyn TargetInfo,
    it: &SimpleLoop,
) -> Vec<Group> {
    let mut groups: Vec<Group> = Vec::new();
    let function = &*evolution.function;
    let accesses = evolution
        .loops
        .insts(function, it.id)
        .filter_map(|inst| Some((inst, address_operand(function, inst)?)));
    for (inst, (operand, ty)) in accesses.collect::<Vec<_>>() {
        let address = evolution.function.operand(inst, operand);
        let scev = evolution
            .of(address)
            .filter(|&scev| evolution.as_affine(scev, it.id).is_some());
        let (Some(scev), Some(base)) = (scev, evolution.base_pointer(address, it.id)) else {
            continue;
        };
        let runs_each_time = (evolution.function.block_of(inst))
            .is_some_and(|block| evolution.dominators.dominates(block, it.latch));
        let is_costly = runs_each_time && !is_free(evolution, target, it, address, ty);
        let near = groups
            .iter_mut()
            .filter(|group| group.base == base)
            .find_map(|group| {
                let distance = evolution.subtract(scev, group.scev);
                let offset = evolution.as_signed(distance)?;
                let shape = AddressShape {
                    has_base: true,
                    offset,
                    ..AddressShape::default()
                };
                target
                    .is_legal_address(evolution.module, shape, ty)
                    .then_some((group, offset))
            });
        if let Some((group, offset)) = near {
            group.members.push((inst, offset));
            group.is_costly |= is_costly;
        } else if evolution
            .pointer_cost(scev, base, it.id)
            .is_some_and(|cost| cost <= MAX_COST)
        {
            groups.push(Group {
                scev,
                base,
                ty,
                members: vec![(inst, 0)],
                is_costly,
            });
        }
    }
    groups
}

/// Whether the access can form its address from registers that the loop keeps anyway.
fn is_free(
    evolution: &ScalarEvolution,
    target: &dyn TargetInfo,
    it: &SimpleLoop,
    address: Value,
    ty: Type,
) -> bool {
    let function = &*evolution.function;
    let is_kept = |value: Value| {
        let is_carried =
            |phi: Value| phi == value || function.operand(phi, it.latch_index) == value;
        !evolution.loops.defines(function, it.id, value) || function.phis(it.header).any(is_carried)
    };
    let (pointer, offset) = strip_offsets(function, address);
    match function.op(pointer) {
        _ if is_kept(pointer) => true,
        Op::Address {
            scale,
            offset: inner,
        } if function.operand_count(pointer) == 2 && !target.steps_pointers_freely() => {
            let [base, index] = function.leading_operands(pointer);
            let shape = AddressShape {
                global: None,
                has_base: true,
                scale: scale.into(),
                offset: offset.wrapping_add(inner),
            };
            is_kept(strip_offsets(function, base).0)
                && is_kept(index)
                && target.is_legal_address(evolution.module, shape, ty)
        }
        _ => false,
    }
}

/// An invariant pointer, and an induction of the loop with the scale at which it indexes that.
fn indexed(
    evolution: &mut ScalarEvolution,
    target: &dyn TargetInfo,
    it: &SimpleLoop,
    group: &Group,
) -> Option<(Value, Option<(Value, i32)>)> {
    (!target.steps_pointers_freely()).then_some(())?;
    let phis: Vec<Value> = evolution.function.phis(it.header).collect();
    phis.into_iter().find_map(|phi| {
        let own = evolution
            .of(phi)
            .filter(|_| evolution.function.ty(phi).is_int())?;
        let (scale, rest) = evolution.in_terms_of(group.scev, own)?;
        let is_legal = |&(_, offset): &(Value, i64)| {
            let shape = AddressShape {
                global: None,
                has_base: true,
                scale,
                offset,
            };
            target.is_legal_address(evolution.module, shape, group.ty)
        };
        let scale = i32::try_from(scale)
            .ok()
            .filter(|_| group.members.iter().all(is_legal))?;
        (evolution.is_never_poison(phi)
            && evolution.pointer_cost(rest, group.base, it.id)? <= MAX_COST)
            .then(|| {
                let end = evolution.function.terminator(it.preheader);
                (
                    evolution.expand_pointer(rest, group.base, end),
                    Some((phi, scale)),
                )
            })
    })
}
