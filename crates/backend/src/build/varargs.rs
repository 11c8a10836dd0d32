//! Reads the variadic arguments of a function, from each target's form of `va_list`.

use rcc_ir::{self as ir, Align, Flags, Intrinsic, Op};

use super::abi::{
    Classifier, Convention, Leaves, Passed, Passing, Registers, is_aggregate, promoted,
};
use super::{BinaryOp, Block, Builder, Cast, Comparison, Type, Value};
use crate::{ErrorKind, Result};

/// The most pointers that a `va_list` is as large as.
const LIST_WORDS: u64 = 4;

/// Offsets in the `va_list` of System V, and the layout of the area where registers are saved.
mod system_v {
    pub const GENERAL_OFFSET: i64 = 0;
    pub const VECTOR_OFFSET: i64 = 4;
    pub const STACK: i64 = 8;
    pub const SAVED: i64 = 16;
    pub const GENERAL_END: u32 = 48;
    pub const VECTOR_END: u32 = 176;
}

/// Offsets in the `va_list` of AAPCS64, which starts with the stack's cursor.
mod aapcs64 {
    pub const GENERAL_TOP: i64 = 8;
    pub const VECTOR_TOP: i64 = 16;
    pub const GENERAL_OFFSET: i64 = 24;
    pub const VECTOR_OFFSET: i64 = 28;
}

/// One argument that is being read.
#[derive(Clone, Copy)]
struct Fetch {
    list: Value,
    /// What lies in the list: the argument, or its address.
    ty: ir::Type,
    size: u64,
    align: u64,
    /// Where it is copied to.
    room: Value,
}

/// Variadic functions.
impl Builder<'_> {
    /// C's `va_start`: the address of a new `va_list` that stands before the first variadic argument.
    /// It needs no `va_end`.
    pub fn va_start(&mut self) -> Result<Value> {
        self.check_open()?;
        if !self
            .function
            .own_signature(&self.module.program.module)
            .is_variadic()
        {
            return Err(self.error(ErrorKind::TypeMismatch, "the function is not variadic"));
        }
        let ty = self.module.array_type(Type::PTR, LIST_WORDS)?;
        let list = self.stack_slot(ty)?;
        self.emit(
            Op::intrinsic(Intrinsic::VaStart),
            ir::Type::VOID,
            &[self.raw(list)?],
        )?;
        Ok(list)
    }

    /// C's `va_arg`: the next argument, from the `va_list` at this address. C's promotions are undone,
    /// and an aggregate comes as from a [call](Self::call).
    ///
    /// It may go on in a new [current block](Self::current_block).
    pub fn va_arg(&mut self, list: Value, ty: Type) -> Result<Value> {
        self.check_open()?;
        self.pointer(list)?;
        let sent = promoted(self.sized_type(ty)?);
        let passing = self.located(Classifier::new(self.module, true).classify(sent, false))?;
        let convention = Convention::of(&self.module.target);
        if !self.can_fetch(sent, convention) {
            let (ty, triple) = (
                self.module.types().display(sent),
                self.module.target.triple(),
            );
            let message = format!("a variadic argument of type {ty} on {triple} is not supported");
            return Err(self.error(ErrorKind::Compile, message));
        }
        let stored = if passing == Passing::Indirect {
            ir::Type::PTR
        } else {
            sent
        };
        let room = self.room_for(Passed {
            ty: stored,
            passing,
        });
        let fetch = Fetch {
            list,
            ty: stored,
            size: self.module.types().size(stored),
            align: self.module.types().align(stored).bytes(),
            room: self.public(room),
        };
        match convention {
            _ if passing == Passing::Ignored => {}
            Convention::SystemV => self.fetch_system_v(fetch, passing)?,
            Convention::Aarch64 { is_apple: false } => self.fetch_aapcs64(fetch)?,
            Convention::Aarch64 { is_apple: true } => self.fetch_from_stack(fetch, list, 8, 16)?,
            Convention::Arm { .. } => self.fetch_from_stack(fetch, list, 4, 8)?,
            _ => self.fetch_from_stack(fetch, list, 8, 8)?,
        }
        let mut value = self.read(stored, room);
        if passing == Passing::Indirect {
            value = self.read(sent, value);
        }
        match sent {
            _ if sent == ty.raw => Ok(self.public(value)),
            ir::Type::F64 => self.cast(Cast::FloatTruncate, self.public(value), ty),
            _ => self.cast(Cast::Truncate, self.public(value), ty),
        }
    }

    fn can_fetch(&self, ty: ir::Type, convention: Convention) -> bool {
        let widest = if matches!(convention, Convention::Arm { .. }) {
            64
        } else {
            128
        };
        let is_of_c = match ty {
            _ if ty.is_vector() => ty.bits() == 128,
            _ if ty.is_primitive() => ty.bits() <= widest,
            _ => is_aggregate(self.module.types(), ty),
        };
        is_of_c && !matches!(convention, Convention::Shader | Convention::Unknown)
    }

    /// Takes the argument from where the pointer at `cursor` points, and moves that on.
    fn fetch_from_stack(
        &mut self,
        fetch: Fetch,
        cursor: Value,
        slot: u64,
        most_align: u64,
    ) -> Result<()> {
        let mut address = self.load(Type::PTR, cursor)?;
        let align = fetch.align.min(most_align);
        if align > slot {
            let mask = self.int(self.module.size_type(), -(align as i64))?;
            let beyond = self.offset(address, align as i64 - 1)?;
            address = self.intrinsic("llvm.ptrmask", Type::PTR, &[beyond, mask])?;
        }
        let next = self.offset(address, fetch.size.next_multiple_of(slot) as i64)?;
        self.store(cursor, next)?;
        self.copy_into(fetch, 0, address, fetch.size)
    }

    fn fetch_system_v(&mut self, fetch: Fetch, passing: Passing) -> Result<()> {
        use system_v::*;
        let pieces: Vec<_> = match passing {
            Passing::Direct if fetch.ty == ir::Type::F80 => Vec::new(),
            Passing::Direct => vec![(fetch.ty, 0)],
            _ => passing.pieces().collect(),
        };
        let stack = self.offset(fetch.list, STACK)?;
        if pieces.is_empty() {
            return self.fetch_from_stack(fetch, stack, 8, u64::MAX);
        }
        let (on_stack, done) = (self.block(), self.block());
        let needed = Registers::needed(pieces.iter().map(|piece| piece.0));
        for (field, bytes, end) in [
            (GENERAL_OFFSET, 8 * needed.general, GENERAL_END),
            (VECTOR_OFFSET, 16 * needed.vector, VECTOR_END),
        ] {
            if bytes > 0 {
                let used = self.load_field(Type::I32, fetch.list, field)?;
                self.leave_if_above(used, (end - bytes).into(), on_stack)?;
            }
        }
        let saved = self.load_field(Type::PTR, fetch.list, SAVED)?;
        for (piece, offset) in pieces {
            let (field, bytes) = match Registers::needed([piece]).general {
                0 => (VECTOR_OFFSET, 16),
                count => (GENERAL_OFFSET, 8 * count),
            };
            let used = self.load_field(Type::I32, fetch.list, field)?;
            self.advance(fetch.list, field, used, bytes.into())?;
            let address = self.element_address(Type::I8, saved, used)?;
            self.copy_into(
                fetch,
                offset,
                address,
                self.module.types().store_size(piece),
            )?;
        }
        self.jump(done)?;
        self.switch_to(on_stack)?;
        self.fetch_from_stack(fetch, stack, 8, u64::MAX)?;
        self.jump(done)?;
        self.switch_to(done)
    }

    /// The offsets count up to zero, from below the top of each area of saved registers.
    fn fetch_aapcs64(&mut self, fetch: Fetch) -> Result<()> {
        use aapcs64::*;
        let members = Leaves::of(self.module, fetch.ty).homogeneous(fetch.size);
        let (top, field, bytes) = match members {
            Some((_, count)) => (VECTOR_TOP, VECTOR_OFFSET, 16 * count),
            None => (GENERAL_TOP, GENERAL_OFFSET, fetch.size.next_multiple_of(8)),
        };
        let (on_stack, done) = (self.block(), self.block());
        let mut start = self.load_field(Type::I32, fetch.list, field)?;
        self.leave_if_above(start, -1, on_stack)?;
        if members.is_none() && fetch.align > 8 {
            let (most, mask) = (self.int(Type::I32, 15)?, self.int(Type::I32, -16)?);
            start = self.binary(BinaryOp::Add, start, most)?;
            start = self.binary(BinaryOp::And, start, mask)?;
        }
        let end = self.advance(fetch.list, field, start, bytes as i64)?;
        self.leave_if_above(end, 0, on_stack)?;
        let top = self.load_field(Type::PTR, fetch.list, top)?;
        let first = self.element_address(Type::I8, top, start)?;
        let count = members.map_or(1, |(_, count)| count);
        for index in 0..count {
            let (address, size) = (self.offset(first, 16 * index as i64)?, fetch.size / count);
            self.copy_into(fetch, index * size, address, size)?;
        }
        self.jump(done)?;
        self.switch_to(on_stack)?;
        self.fetch_from_stack(fetch, fetch.list, 8, 16)?;
        self.jump(done)?;
        self.switch_to(done)
    }

    fn offset(&mut self, base: Value, bytes: i64) -> Result<Value> {
        let base = self.raw(base)?;
        let address = self.unchecked().offset(base, bytes, Flags::empty());
        Ok(self.public(address))
    }

    fn load_field(&mut self, ty: Type, list: Value, field: i64) -> Result<Value> {
        let address = self.offset(list, field)?;
        self.load(ty, address)
    }

    /// Stores `old + bytes` in a field, and gives that.
    fn advance(&mut self, list: Value, field: i64, old: Value, bytes: i64) -> Result<Value> {
        let (address, bytes) = (self.offset(list, field)?, self.int(Type::I32, bytes)?);
        let new = self.binary(BinaryOp::Add, old, bytes)?;
        self.store(address, new)?;
        Ok(new)
    }

    fn leave_if_above(&mut self, value: Value, limit: i64, exit: Block) -> Result<()> {
        let (limit, onward) = (self.int(Type::I32, limit)?, self.block());
        let is_above = self.compare(Comparison::SGt, value, limit)?;
        self.branch(is_above, exit, onward)?;
        self.switch_to(onward)
    }

    fn copy_into(&mut self, fetch: Fetch, offset: u64, from: Value, size: u64) -> Result<()> {
        let to = self.offset(fetch.room, offset as i64)?;
        let align = Align::of(fetch.align.min(4)).at_offset(offset);
        self.copy(self.raw(to)?, self.raw(from)?, size, align);
        Ok(())
    }
}
