//! Recognises integers that are put together byte by byte, as a byte swap, a wide load, or both.

pub mod stores;

use rcc_analysis::Place;
use rcc_ir::BinaryOp::*;
use rcc_ir::*;

use crate::Context;
use crate::patterns::Patterns;

/// How many instructions one expression may have.
const MAX_INSTS: u32 = 48;
/// How far before the expression its loads may stand.
const MAX_DISTANCE: usize = 64;

/// For each byte of an integer, lowest first, the value and the byte of it that it is; `None` for
/// zero.
type Bytes = [Option<(Value, u8)>; 8];

pub fn run(function: &mut Function, cx: &mut Context) {
    let is_root = |&inst: &Value| {
        function.op(inst) == Op::Binary(Or)
            && matches!(function.ty(inst), Type::I16 | Type::I32 | Type::I64)
    };
    let roots: Vec<Value> = function.all_insts().filter(is_root).collect();
    // The largest expressions come last.
    for root in roots.into_iter().rev() {
        if function.block_of(root).is_some()
            && let Some(value) = rebuild(function, cx, root)
        {
            let parts: [Value; 2] = function.leading_operands(root);
            function.replace(root, value);
            parts
                .into_iter()
                .for_each(|part| _ = function.erase_if_dead(cx.module, part));
        }
    }
}

/// Where the bytes of `value` come from. What has other uses is not taken apart.
fn trace(function: &Function, value: Value, is_root: bool, fuel: &mut u32) -> Option<Bytes> {
    let ty = Some(function.ty(value))
        .filter(|ty| ty.is_int() && ty.bits() <= 64 && ty.bits().is_multiple_of(8))?;
    let size = ty.bits() as usize / 8;
    *fuel = fuel.checked_sub(1)?;
    let mut operand = |index: usize| trace(function, function.operand(value, index), false, fuel);
    let mut bytes: Bytes = [None; 8];
    match function.op(value) {
        Op::Cast(CastOp::ZExt | CastOp::Trunc) => bytes = operand(0)?,
        _ if !is_root && !function.has_one_use(value) => bytes = whole(value),
        Op::Binary(Or) => {
            for (byte, parts) in bytes
                .iter_mut()
                .zip(operand(0)?.into_iter().zip(operand(1)?))
            {
                *byte = parts
                    .0
                    .and(parts.1)
                    .is_none()
                    .then_some(parts.0.or(parts.1))?;
            }
        }
        Op::Binary(op @ (Shl | LShr))
            if let Some((_, bits)) = function.with_int(value, op)
                && bits.is_multiple_of(8) =>
        {
            let (source, by) = (operand(0)?, bits as usize / 8);
            let (to, from) = if op == Shl { (by, 0) } else { (0, by) };
            bytes[to..][..8 - by].copy_from_slice(&source[from..][..8 - by]);
        }
        Op::Binary(And)
            if let Some((_, mask)) = function.with_int(value, And)
                && mask.to_le_bytes().iter().all(|x| matches!(x, 0 | 255)) =>
        {
            let source = operand(0)?;
            bytes = std::array::from_fn(|index| {
                source[index].filter(|_| mask.to_le_bytes()[index] != 0)
            });
        }
        Op::Intrinsic(Intrinsic::Bswap, _) => {
            bytes = operand(0)?;
            bytes[..size].reverse();
        }
        _ => bytes = whole(value),
    }
    bytes[size..].fill(None);
    Some(bytes)
}

fn whole(value: Value) -> Bytes {
    std::array::from_fn(|index| Some((value, index as u8)))
}

fn rebuild(function: &mut Function, cx: &Context, root: Value) -> Option<Value> {
    let bytes = trace(function, root, true, &mut { MAX_INSTS })?;
    let skipped = bytes.iter().position(Option::is_some)?;
    let run: Vec<(Value, u8)> = bytes[skipped..].iter().map_while(|&byte| byte).collect();
    (matches!(run.len(), 2 | 4 | 8) && bytes.iter().flatten().count() == run.len()).then_some(())?;
    let (narrow, wide) = (Type::int(8 * run.len() as u32), function.ty(root));
    let (mut value, is_reversed) = match run.iter().all(|byte| byte.0 == run[0].0) {
        true => {
            let is_swap = run
                .iter()
                .rev()
                .enumerate()
                .all(|(index, byte)| usize::from(byte.1) == index);
            is_swap.then(|| {
                (
                    Builder::before(function, root).resize(run[0].0, narrow, false),
                    true,
                )
            })?
        }
        false => load_together(function, cx, root, &run, narrow)?,
    };
    let mut builder = Builder::before(function, root);
    if is_reversed {
        value = builder.intrinsic(Intrinsic::Bswap, narrow, &[value]);
    }
    value = builder.resize(value, wide, false);
    Some(if skipped > 0 {
        builder.binary_int(Shl, value, 8 * skipped as i64)
    } else {
        value
    })
}

/// One load for `bytes`, if they were loaded from consecutive addresses, and whether those descend.
fn load_together(
    function: &mut Function,
    cx: &Context,
    root: Value,
    bytes: &[(Value, u8)],
    ty: Type,
) -> Option<(Value, bool)> {
    let f = &*function;
    let place = |load: Value| match f.op(load) {
        Op::Load(access) if access.is_plain() && f.has_one_use(load) => {
            Some((Place::of_access(cx.module, f, load)?, access.align))
        }
        _ => None,
    };
    let (first, _) = place(bytes[0].0)?;
    let position =
        |&(load, byte): &(Value, u8)| Some(first.distance_to(&place(load)?.0)? + i64::from(byte));
    let positions: Vec<i64> = bytes.iter().map(position).collect::<Option<_>>()?;
    let step = positions[1] - positions[0];
    (step.abs() == 1 && positions.windows(2).all(|pair| pair[1] - pair[0] == step)).then_some(())?;
    let (lowest, offset) = bytes[if step < 0 { bytes.len() - 1 } else { 0 }];
    let align = place(lowest)?.1.at_offset(offset.into());
    (cx.target.has_fast_unaligned_access() || align.bytes() >= bytes.len() as u64).then_some(())?;
    // The wide load stands where the last one did, so nothing may write between the first and that.
    let is_part = |inst: &Value| bytes.iter().any(|byte| byte.0 == *inst);
    let mut earlier = std::iter::successors(Some(root), |&inst| f.previous(inst))
        .take(MAX_DISTANCE)
        .skip_while(|inst| !is_part(inst))
        .peekable();
    let last = *earlier.peek()?;
    let untouched: Vec<Value> = earlier
        .take_while(|&inst| !f.may_write(cx.module, inst))
        .filter(is_part)
        .collect();
    bytes
        .iter()
        .all(|byte| untouched.contains(&byte.0))
        .then_some(())?;
    let base = f.operand(lowest, 0);
    let mut builder = Builder::before(function, last);
    let address = builder.offset(base, offset.into(), Flags::INBOUNDS);
    Some((builder.load(ty, address, Access::plain(align)), step < 0))
}
