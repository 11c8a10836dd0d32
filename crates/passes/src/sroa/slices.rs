//! Finds which bytes of an alloca each of its uses touches.

use rcc_analysis::strip_offsets;
use rcc_ir::*;

use super::{expand, speculate};

/// The widest scalar or vector, in bytes, that may be cut up or put together.
const MAX_VALUE_SIZE: u64 = 1024;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Use {
    /// A load or store of this type.
    Access(Type),
    Fill,
    /// The destination of a copy.
    CopyInto,
    /// The source of a copy.
    CopyFrom,
}

#[derive(Clone, Copy, Debug)]
pub struct Slice {
    pub start: u64,
    pub end: u64,
    pub inst: Value,
    pub kind: Use,
    /// Whether the instruction must stay as it is, and its bytes in memory.
    pub pinned: bool,
}

#[derive(Default)]
pub struct Uses {
    pub slices: Vec<Slice>,
    pub lifetimes: Vec<Value>,
    /// The addresses into the alloca, and accesses of no bytes.
    pub leftovers: Vec<Value>,
    /// Phis and selects of the address, whose accesses must first be speculated.
    pub merges: Vec<Value>,
    /// Accesses of aggregates and copies within the alloca, which must first be expanded.
    pub compound: Vec<Value>,
}

impl Uses {
    /// `None` if the address escapes, or is used at a variable offset or out of bounds.
    pub fn find(
        module: &Module,
        function: &Function,
        users: &Users,
        alloca: Value,
    ) -> Option<Uses> {
        let size = function.alloca_size(&module.types, alloca)?;
        let mut uses = Uses::default();
        let mut pointers = vec![(alloca, 0u64)];
        while let Some((pointer, offset)) = pointers.pop() {
            for user in users.of(function, pointer) {
                match function.op(user) {
                    Op::Address {
                        scale,
                        offset: step,
                    } if function.ty(user).is_pointer() => {
                        let index = if scale == 0 {
                            0
                        } else {
                            function.as_signed(function.operand(user, 1))?
                        };
                        let step = index.wrapping_mul(scale.into()).wrapping_add(step);
                        pointers.push((user, offset.wrapping_add(step as u64)));
                        uses.leftovers.push(user);
                    }
                    Op::Intrinsic(Intrinsic::LifetimeStart | Intrinsic::LifetimeEnd, _)
                        if offset == 0 =>
                    {
                        uses.lifetimes.push(user)
                    }
                    Op::Phi | Op::Select => {
                        speculate::accesses_through(module, function, users, user)?;
                        uses.merges.push(user);
                    }
                    _ => uses.add(
                        module,
                        function,
                        (alloca, size),
                        slice(module, function, user, pointer, offset)?,
                    )?,
                }
            }
        }
        for list in [&mut uses.merges, &mut uses.compound] {
            list.sort_unstable();
            list.dedup();
        }
        // A long copy within the alloca would have to be rewritten at both ends at once.
        let mut copies: Vec<Value> = uses.slices.iter().map(|slice| slice.inst).collect();
        copies.sort_unstable();
        copies
            .windows(2)
            .all(|pair| pair[0] != pair[1])
            .then_some(uses)
    }

    fn add(
        &mut self,
        module: &Module,
        function: &Function,
        (alloca, size): (Value, u64),
        mut slice: Slice,
    ) -> Option<()> {
        let length = slice.end - slice.start;
        (slice.end <= size).then_some(())?;
        // A copy from an address to itself is met only once, however that address is made.
        let has_both_ends_within = || {
            let ends: [Value; 2] = function.leading_operands(slice.inst);
            ends[0] == ends[1]
                || ends
                    .iter()
                    .all(|&end| strip_offsets(function, end).0 == alloca)
        };
        let is_compound = match slice.kind {
            Use::Access(ty) => {
                let is_aggregate = module.types.member_count(ty).is_some();
                slice.pinned |= is_aggregate && !expand::is_small_aggregate(module, ty)
                    || length > MAX_VALUE_SIZE;
                is_aggregate && !slice.pinned
            }
            Use::CopyInto | Use::CopyFrom if has_both_ends_within() => {
                (!slice.pinned && length <= expand::MAX_COPY).then_some(true)?
            }
            _ => false,
        };
        match slice.kind {
            _ if is_compound => self.compound.push(slice.inst),
            Use::Access(_) if length == 0 => return None,
            _ if length == 0 => self.leftovers.push(slice.inst),
            _ => self.slices.push(slice),
        }
        Some(())
    }
}

/// What `inst` does through `pointer`, which is `start` bytes into the alloca.
fn slice(
    module: &Module,
    function: &Function,
    inst: Value,
    pointer: Value,
    start: u64,
) -> Option<Slice> {
    use Intrinsic::*;
    let access = |ty: Type, access: Access| {
        (
            Use::Access(ty),
            module.types.store_size(ty),
            !access.is_plain(),
        )
    };
    let bulk = |kind| {
        Some((
            kind,
            function.as_unsigned(function.operand(inst, 2))?,
            function.is_volatile(inst),
        ))
    };
    let (kind, length, pinned) = match function.op(inst) {
        Op::Load(how) => access(function.ty(inst), how),
        Op::Store(how) if function.operand(inst, 1) != pointer => {
            access(function.ty(function.operand(inst, 1)), how)
        }
        Op::Intrinsic(Memset | MemsetInline, _) => bulk(Use::Fill)?,
        Op::Intrinsic(Memcpy | MemcpyInline | Memmove, _)
            if function.operand(inst, 0) == pointer =>
        {
            bulk(Use::CopyInto)?
        }
        Op::Intrinsic(Memcpy | MemcpyInline | Memmove, _) => bulk(Use::CopyFrom)?,
        _ => return None,
    };
    Some(Slice {
        start,
        end: start.checked_add(length)?,
        inst,
        kind,
        pinned,
    })
}
