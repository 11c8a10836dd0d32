//! Turns `memcpy`, `memmove` and `memset` into loads and stores.

use rcc_ir::*;
use rcc_passes::expand::insert_loop;

use crate::address::{Place, Root, trailing_zeros};
use crate::emit::Emitter;
use crate::intrinsics::{self, Meaning};
use crate::resource::Resource;
use crate::shader::{has_16_bits, is_legal};

/// Longer operations become loops.
const MAX_UNROLLED_BYTES: u64 = 256;

struct Transfer {
    destination: Value,
    /// A pointer, or the byte to fill with.
    source: Value,
    accesses: [Access; 2],
    may_overlap: bool,
}

pub fn run(module: &Module, function: &mut Function) -> Result<()> {
    use Intrinsic::{Memcpy, MemcpyInline, Memmove, Memset, MemsetInline};
    for inst in function.insts_last_first() {
        let Op::Intrinsic(kind @ (Memcpy | MemcpyInline | Memmove | Memset | MemsetInline), aligns) =
            function.op(inst)
        else {
            continue;
        };
        let [destination, source, length] = function.leading_operands(inst);
        let volatile = function.is_volatile(inst);
        let transfer = Transfer {
            destination,
            source,
            accesses: aligns.map(|align| Access {
                volatile,
                ..Access::plain(align)
            }),
            may_overlap: kind == Memmove,
        };
        match function.as_unsigned(length) {
            Some(bytes @ ..=MAX_UNROLLED_BYTES) => {
                transfer.unroll(&Emitter::before(module, function, inst), bytes);
            }
            _ => transfer.make_loop(module, function, inst, length),
        }
        function.erase(inst);
    }
    Ok(())
}

impl Transfer {
    /// All loads come first, which lets accesses to a buffer be merged, and is right for `memmove`.
    fn unroll(&self, e: &Emitter, bytes: u64) {
        let (mut offset, mut pieces) = (0, Vec::new());
        while offset < bytes {
            let ty = self.piece_type(e, offset, bytes - offset);
            let address = |base| e.offset(base, offset as i64);
            pieces.push((offset, self.read(e, ty, address, offset)));
            offset += e.module.types.store_size(ty);
        }
        for (offset, value) in pieces {
            let address = e.offset(self.destination, offset as i64);
            e.store(address, value, self.accesses[0].at_offset(offset));
        }
    }

    fn make_loop(&self, module: &Module, function: &mut Function, inst: Value, length: Value) {
        let size = 1u32 << trailing_zeros(function, length).min(2);
        let e = Emitter::before(module, function, inst);
        let ty = Some(self.piece_type(&e, 0, size.into())).filter(|ty| ty.bits() == 8 * size);
        let ty = ty.unwrap_or(Type::int(8 * size));
        let count = e.lshr(
            e.resize(e.defined(length), Type::I32),
            i64::from(size.ilog2()),
        );
        let (zero, last) = (e.word(0), e.sub(count, 1));
        let backwards = self.may_overlap.then(|| self.moves_up(&e));
        let is_empty = e.icmp(IntPredicate::Eq, count, 0);
        let head = function.block_of(inst).unwrap_or_default();
        insert_loop(function, inst, [zero], |builder, [done]| {
            let e = Emitter::with(module, builder);
            let index = backwards.map_or(done, |backwards| {
                e.select(backwards, e.sub(last, done), done)
            });
            let address = |base| e.index(base, index, size, Flags::INBOUNDS);
            let value = self.read(&e, ty, address, size.into());
            e.store(
                address(self.destination),
                value,
                self.accesses[0].at_offset(size.into()),
            );
            let next = e.add(done, 1);
            ([next], e.icmp(IntPredicate::Ne, next, count))
        });
        let (jump, after) = (
            function.terminator(head),
            function.block_of(inst).unwrap_or_default(),
        );
        function.set_op(jump, Op::Branch);
        function.set_operands(jump, &[is_empty]);
        function.add_edge(head, after);
        function.swap_successors(head, 0, 1);
    }

    /// Whether the destination is above the source. If they overlap at all, they are in one variable
    /// or one element of a buffer, so their offsets tell.
    fn moves_up(&self, e: &Emitter) -> Value {
        let places = [self.destination, self.source].map(|x| Place::new(&e.function(), x));
        if places
            .iter()
            .all(|place| object_type(e, place.root).is_some())
        {
            let [destination, source] = places.map(|place| place.index(e, 1));
            return e.icmp(IntPredicate::Ugt, destination, source);
        }
        // A flat pointer may lead into the other's address space.
        let [destination, source] =
            [self.destination, self.source].map(|pointer| match e.ty(pointer) {
                Type::PTR => pointer,
                _ => e.cast(CastOp::AddrSpaceCast, pointer, Type::PTR),
            });
        e.icmp(IntPredicate::Ugt, destination, source)
    }

    fn read(&self, e: &Emitter, ty: Type, address: impl Fn(Value) -> Value, offset: u64) -> Value {
        if e.ty(self.source).is_pointer() {
            return e.load(ty, address(self.source), self.accesses[1].at_offset(offset));
        }
        let byte = e.resize(e.defined(self.source), Type::int(ty.bits()));
        e.bitcast(e.mul(byte, 0x0101_0101_0101_0101), ty)
    }

    /// Any type would do. The one that is declared there saves casts, and splits nothing.
    fn piece_type(&self, e: &Emitter, offset: u64, left: u64) -> Type {
        let declared = |&pointer: &Value| {
            let place = Place::new(&e.function(), pointer).plus(offset as i64);
            let ty = scalar_at(&e.module.types, object_type(e, place.root)?, place.constant)?;
            let fits = (2..=left).contains(&e.module.types.store_size(ty));
            (fits && is_legal(ty, has_16_bits(e.module))).then_some(ty)
        };
        let plain = Type::int(8 << left.ilog2().min(2).min(offset.trailing_zeros()));
        [self.destination, self.source]
            .iter()
            .find_map(declared)
            .unwrap_or(plain)
    }
}

/// The type of the variable, or of the resource's element, that starts at `root`.
fn object_type(e: &Emitter, root: Root) -> Option<Type> {
    let function = e.function();
    match root {
        Root::Value(call)
            if intrinsics::meaning(e.module, &function, call) == Some(Meaning::Pointer) =>
        {
            let handle = function.ty(function.operand(call, 0));
            Some(Resource::new(&e.module.types, handle).ok()?.element)
        }
        _ => root.variable_type(e.module, &function),
    }
}

/// The scalar that starts at this offset of an array of `ty`.
fn scalar_at(types: &Types, mut ty: Type, offset: i64) -> Option<Type> {
    let mut offset = offset.checked_rem_euclid(types.size(ty) as i64)? as u64;
    while ty.is_composite() {
        let (_, member, start) = types.member_at(ty, offset)?;
        (ty, offset) = (member, offset - start);
    }
    offset
        .is_multiple_of(types.size(ty.scalar()))
        .then_some(ty.scalar())
}
