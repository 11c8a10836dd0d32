//! Merges neighbouring stores of constants, or of the bytes of one value, into wider ones.

use rcc_analysis::Place;
use rcc_ir::*;

use super::{MAX_INSTS, trace};
use crate::Context;
use crate::patterns::Patterns;
use crate::reinterpret::int_of_size;

/// The most stores that are looked at together.
const MAX_GROUP: usize = 32;
/// Zeros of these lengths become an inline fill.
const FILL_SIZES: std::ops::RangeInclusive<u64> = 24..=128;

#[derive(Clone, Copy)]
struct Store {
    inst: Value,
    value: Value,
    /// From the first store of the group.
    start: i64,
    size: u64,
    align: Align,
}

pub fn run(function: &mut Function, cx: &mut Context) {
    let mut groups = Vec::new();
    for block in function.blocks() {
        find_groups(cx.module, function, block, &mut groups);
    }
    for mut group in groups {
        let last = group[group.len() - 1].inst;
        let end = function.next(last).expect("a store is no terminator");
        let mut merged = Vec::new();
        group.sort_by_key(|store| store.start);
        for mut run in group.chunk_by(|a, b| a.start + a.size as i64 == b.start) {
            while run.len() > 1 {
                let count =
                    fill_zeros(function, run, end).or_else(|| merge_word(function, cx, run, end));
                merged.extend_from_slice(&run[..count.unwrap_or(0)]);
                run = &run[count.unwrap_or(1)..];
            }
        }
        merged
            .iter()
            .for_each(|store| function.erase_with_operands(cx.module, store.inst));
    }
}

/// Finds the stores to separate bytes of one object with nothing between them that could tell their
/// order.
fn find_groups(module: &Module, function: &Function, block: Block, groups: &mut Vec<Vec<Store>>) {
    let (mut group, mut origin): (Vec<Store>, Option<Place>) = (Vec::new(), None);
    for inst in function.insts(block) {
        let store = match function.op(inst) {
            Op::Store(access) if access.is_plain() => {
                Place::of_access(module, function, inst).map(|place| (place, access.align))
            }
            _ if function.is_speculatable(inst) => continue,
            _ => None,
        };
        let describe = |origin: &Place| {
            let (place, align) = store?;
            Some(Store {
                inst,
                value: function.operand(inst, 1),
                start: origin.distance_to(&place)?,
                size: place.size?,
                align,
            })
        };
        let is_apart = |new: &Store| {
            group.iter().all(|old| {
                old.start + old.size as i64 <= new.start || new.start + new.size as i64 <= old.start
            })
        };
        match origin
            .as_ref()
            .and_then(describe)
            .filter(|new| group.len() < MAX_GROUP && is_apart(new))
        {
            Some(new) => group.push(new),
            None => {
                groups.extend((group.len() > 1).then(|| group.clone()));
                origin = store.map(|(place, _)| place);
                group.clear();
                group.extend(origin.as_ref().and_then(describe));
            }
        }
    }
}

/// Puts before `end` a fill for the zeros that `run` starts with. Returns how many stores it covers.
fn fill_zeros(function: &mut Function, run: &[Store], end: Value) -> Option<usize> {
    let zeros = &run[..run
        .iter()
        .take_while(|store| function.is_zero(store.value))
        .count()];
    let size: u64 = zeros.iter().map(|store| store.size).sum();
    (zeros.len() > 2 && FILL_SIZES.contains(&size)).then_some(())?;
    let operands = [
        function.operand(run[0].inst, 0),
        function.zero(Type::I8),
        function.int(Type::I32, size as i64),
        function.bool(false),
    ];
    let op = Op::Intrinsic(Intrinsic::MemsetInline, [run[0].align, Align::ONE]);
    Builder::before(function, end).inst(op, Type::VOID, &operands);
    Some(zeros.len())
}

/// Puts before `end` one store for the first few of `run`. Returns how many it covers.
fn merge_word(function: &mut Function, cx: &Context, run: &[Store], end: Value) -> Option<usize> {
    let widest = cx.module.types.size(Type::PTR);
    (2..=run.len().min(8)).rev().find(|&count| {
        let size: u64 = run[..count].iter().map(|store| store.size).sum();
        let is_aligned = cx.target.has_fast_unaligned_access() || run[0].align.bytes() >= size;
        let is_word = size.is_power_of_two() && size <= widest && is_aligned;
        let word = is_word.then(|| {
            constant_word(function, cx, &run[..count], int_of_size(size))
                .or_else(|| variable_word(function, &run[..count], end))
        });
        word.flatten().is_some_and(|word| {
            let address = function.operand(run[0].inst, 0);
            Builder::before(function, end).store(address, word, Access::plain(run[0].align));
            true
        })
    })
}

fn constant_word(
    function: &mut Function,
    cx: &Context,
    stores: &[Store],
    ty: Type,
) -> Option<Value> {
    let append = |high: u64, store: &Store| {
        Some(high << (8 * store.size) | function.as_unsigned(store.value)?)
    };
    let word = sign_extend(stores.iter().rev().try_fold(0, append)?, ty.bits());
    (stores.len() > 2 || cx.target.is_legal_immediate(word)).then(|| function.int(ty, word))
}

/// The value whose low bytes `stores` hold, forwards or backwards.
fn variable_word(function: &mut Function, stores: &[Store], end: Value) -> Option<Value> {
    let mut bytes = Vec::new();
    for store in stores {
        let traced = trace(function, store.value, false, &mut { MAX_INSTS })?;
        bytes.extend(
            traced[..store.size as usize]
                .iter()
                .copied()
                .collect::<Option<Vec<(Value, u8)>>>()?,
        );
    }
    let source = bytes[0].0;
    let counts_up = |bytes: &[(Value, u8)]| {
        bytes
            .iter()
            .zip(0..)
            .all(|(&byte, index)| byte == (source, index))
    };
    let is_reversed = !counts_up(&bytes);
    if is_reversed {
        bytes.reverse();
    }
    counts_up(&bytes).then_some(())?;
    let (ty, mut builder) = (
        int_of_size(bytes.len() as u64),
        Builder::before(function, end),
    );
    let word = builder.resize(source, ty, false);
    Some(if is_reversed {
        builder.intrinsic(Intrinsic::Bswap, ty, &[word])
    } else {
        word
    })
}
