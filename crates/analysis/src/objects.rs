//! The objects that pointers point into: which one, where in it, and how large it is.

use rcc_ir::*;

/// How many steps of address arithmetic a search follows.
const MAX_STEPS: usize = 12;

/// `pointer` as another pointer plus a constant number of bytes. The address of a global keeps its
/// own offset: see [`Op::Global`].
#[inline]
pub fn strip_offsets(function: &Function, mut pointer: Value) -> (Value, i64) {
    let mut total: i64 = 0;
    for _ in 0..MAX_STEPS {
        let Op::Address { scale: 0, offset } = function.op(pointer) else {
            break;
        };
        total = total.wrapping_add(offset);
        pointer = function.operand(pointer, 0);
    }
    (pointer, total)
}

/// The pointer that `pointer` is computed from by address arithmetic.
#[inline]
pub fn underlying_object(function: &Function, mut pointer: Value) -> Value {
    for _ in 0..MAX_STEPS {
        let Op::Address { .. } = function.op(pointer) else {
            break;
        };
        pointer = function.operand(pointer, 0);
    }
    pointer
}

/// The size of the whole object that `object` is the start of, or a global's address is within.
pub fn allocated_size(module: &Module, function: &Function, object: Value) -> Option<u64> {
    match function.op(object) {
        Op::Alloca { .. } => function.alloca_size(&module.types, object),
        Op::Global { id, .. } => fold::global_size(module, id),
        Op::Argument(index) => {
            let param = &function.own_signature(module).params[index as usize];
            (param.flags.contains(ParamFlags::BYVAL)).then(|| module.types.size(param.pointee))
        }
        Op::Call(id, _) | Op::Invoke(id) => {
            let declared = || {
                function
                    .callee_signature(module, object)?
                    .attributes
                    .alloc_size
            };
            let (size, count) = function
                .signature(id)
                .attributes
                .alloc_size
                .or_else(declared)?;
            let argument = |index: u32| {
                function.as_unsigned(function.operands(object).nth(index as usize + 1)?)
            };
            argument(size)?.checked_mul(count.map_or(Some(1), argument)?)
        }
        _ => None,
    }
}

/// The bytes from `pointer` to the end of its object. Where it may be one of several, this is the
/// least or the most of their answers.
pub fn object_size(
    module: &Module,
    function: &Function,
    pointer: Value,
    least: bool,
) -> Option<u64> {
    const MAX_CHOICES: usize = 32;
    let mut work = vec![(pointer, 0i64)];
    let mut answer: Option<u64> = None;
    for _ in 0..MAX_CHOICES {
        let Some((pointer, further)) = work.pop() else {
            return answer;
        };
        let (base, offset) = strip_offsets(function, pointer);
        let offset = offset.checked_add(further)?;
        let (skipped, start) = match function.op(base) {
            Op::Phi if function.operand_count(base) < MAX_CHOICES => (Some(0), 0),
            Op::Select => (Some(1), 0),
            Op::Global { offset, .. } => (None, offset),
            _ => (None, 0),
        };
        if let Some(skipped) = skipped {
            work.extend(
                function
                    .operands(base)
                    .skip(skipped)
                    .map(|choice| (choice, offset)),
            );
            continue;
        }
        let size = allocated_size(module, function, base)?;
        let left = size.saturating_sub(offset.checked_add(start)? as u64);
        answer = Some(answer.map_or(
            left,
            |old| if least { old.min(left) } else { old.max(left) },
        ));
    }
    None
}

/// Whether `size` bytes at `pointer` can be loaded with this alignment anywhere in the function.
pub fn is_dereferenceable(
    module: &Module,
    function: &Function,
    pointer: Value,
    size: u64,
    align: Align,
) -> bool {
    let (base, offset) = strip_offsets(function, pointer);
    let (start, extent, base_align) = match function.op(base) {
        Op::Alloca { align, .. } if function.is_static_alloca(base) => {
            (0, function.alloca_size(&module.types, base), align)
        }
        Op::Global { id, offset } => match &module.globals[id] {
            Global {
                kind: GlobalKind::Variable { ty, .. },
                linkage,
                align,
                ..
            } if *linkage != Linkage::ExternWeak => (
                offset,
                Some(module.types.size(*ty)),
                align.unwrap_or(module.types.align(*ty)),
            ),
            _ => return false,
        },
        Op::Argument(index) => {
            let param = &function.own_signature(module).params[index as usize];
            let is_whole = param.flags.intersects(ParamFlags::BYVAL | ParamFlags::SRET);
            let extent = if is_whole {
                module.types.size(param.pointee)
            } else {
                param.dereferenceable.into()
            };
            (0, Some(extent), param.align.unwrap_or(Align::ONE))
        }
        _ => return false,
    };
    let offset = offset.wrapping_add(start) as u64;
    offset
        .checked_add(size)
        .is_some_and(|end| Some(end) <= extent)
        && base_align.at_offset(offset) >= align
}
