//! Addresses, and the instructions that read and write memory.

use rcc_ir::{self as ir, Align, AtomicOrdering, CastOp, Flags, Intrinsic, Op, RmwOp};

use super::symbols::alignment;
use super::{Builder, Symbol, Type, Value, mirror};
use crate::{ErrorKind, Result};

mirror!(
    /// How an atomic operation is ordered against others, as in C and Rust.
    Ordering => AtomicOrdering {
        /// Only against operations on the same place.
        Relaxed => AtomicOrdering::Monotonic,
        /// Before all that follows it.
        Acquire => AtomicOrdering::Acquire,
        /// After all that comes before it.
        Release => AtomicOrdering::Release,
        /// Both, for an update or a fence.
        AcqRel => AtomicOrdering::AcqRel,
        /// Both, and in one order with all other such operations.
        SeqCst => AtomicOrdering::SeqCst,
    }
);

mirror!(
    /// What an [atomic update](Builder::atomic_update) stores, given the old value and its operand.
    AtomicOp => RmwOp {
        /// The operand.
        Exchange => RmwOp::Xchg,
        /// The sum of integers.
        Add => RmwOp::Add,
        /// The difference of integers.
        Sub => RmwOp::Sub,
        /// Bitwise and.
        And => RmwOp::And,
        /// Bitwise or.
        Or => RmwOp::Or,
        /// Bitwise exclusive or.
        Xor => RmwOp::Xor,
        /// The signed least.
        SMin => RmwOp::Min,
        /// The signed greatest.
        SMax => RmwOp::Max,
        /// The unsigned least.
        UMin => RmwOp::UMin,
        /// The unsigned greatest.
        UMax => RmwOp::UMax,
        /// The sum of floats.
        FAdd => RmwOp::FAdd,
    }
);

/// A load or store that is not plain.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Access {
    /// The address is only known to be a multiple of this power of two: 1 for a packed field.
    Aligned(u64),
    /// It happens just as written, as a device's register needs.
    Volatile,
    /// It is atomic. The address must be a multiple of the size.
    Atomic(Ordering),
}

/// Memory.
impl Builder<'_> {
    /// The address of room for a `ty` in the function's frame, with undefined contents. There is one
    /// such room for each call of the function, wherever this stands.
    pub fn stack_slot(&mut self, ty: Type) -> Result<Value> {
        let ty = self.sized_type(ty)?;
        let slot = self.slot(ty, self.module.types().align(ty));
        Ok(self.public(slot))
    }

    /// The address of room for `count` elements, an unsigned integer. The room is new each time that
    /// this runs, and lasts until the function returns.
    pub fn stack_array(&mut self, element: Type, count: Value) -> Result<Value> {
        let element = self.sized_type(element)?;
        let align = self.module.types().align(element);
        self.emit(
            Op::Alloca { element, align },
            ir::Type::PTR,
            &[self.raw(count)?],
        )
    }

    /// The address of a function or global variable; of this thread's copy if it is thread-local.
    pub fn address(&mut self, symbol: Symbol) -> Result<Value> {
        self.check_module()?;
        let id = self.located(self.module.raw_symbol(symbol))?;
        let global = &self.module.program.module.globals[id];
        let address = self.function.global(global.pointer_type(), id, 0);
        let op = match global.thread_local {
            Some(_) => Op::intrinsic(Intrinsic::ThreadLocalAddress),
            None if global.address_space != 0 => Op::Cast(CastOp::AddrSpaceCast),
            None => return Ok(self.public(address)),
        };
        self.emit(op, ir::Type::PTR, &[address])
    }

    /// The address of a field of the struct, or a member of the union, of type `ty` at `base`.
    pub fn field_address(&mut self, ty: Type, base: Value, index: u32) -> Result<Value> {
        let (ty, base) = (self.sized_type(ty)?, self.pointer(base)?);
        let (_, offset) = self.located(self.module.member(ty, index))?;
        self.check_open()?;
        let address = self
            .unchecked()
            .offset(base, offset as i64, Flags::INBOUNDS);
        Ok(self.public(address))
    }

    /// C's `&base[index]`, for elements of type `element`. The index is any integer, read as signed.
    /// The result must lie in the same object as `base`, or just past its end.
    pub fn element_address(&mut self, element: Type, base: Value, index: Value) -> Result<Value> {
        let size = self.module.types().size(self.sized_type(element)?);
        let (base, index) = (self.pointer(base)?, self.integer(index, "an index")?);
        self.check_open()?;
        let ty = self
            .module
            .program
            .module
            .layout()
            .index_type(ir::Type::PTR);
        let mut builder = self.unchecked();
        let index = builder.resize(index, ty, true);
        let known = builder.function.as_signed(index);
        let (index, scale) = match i32::try_from(size) {
            _ if size == 0 || known.is_some() => {
                let offset = known.unwrap_or(0).wrapping_mul(size as i64);
                let address = builder.offset(
                    base,
                    ir::sign_extend(offset as u64, ty.bits()),
                    Flags::INBOUNDS,
                );
                return Ok(self.public(address));
            }
            Ok(scale) => (index, scale),
            Err(_) => (builder.binary_int(ir::BinaryOp::Mul, index, size as i64), 1),
        };
        let op = Op::Address { scale, offset: 0 };
        let address = builder.flagged(op, ir::Type::PTR, &[base, index], Flags::INBOUNDS);
        Ok(self.public(address))
    }

    /// Reads a `ty` from an address that is aligned for it.
    pub fn load(&mut self, ty: Type, address: Value) -> Result<Value> {
        self.load_as(ty, address, None)
    }

    /// Writes a value to an address that is aligned for it.
    pub fn store(&mut self, address: Value, value: Value) -> Result<()> {
        self.store_as(address, value, None)
    }

    /// An unaligned, volatile or atomic [`load`](Self::load).
    pub fn load_with(&mut self, ty: Type, address: Value, access: Access) -> Result<Value> {
        self.load_as(ty, address, Some(access))
    }

    /// An unaligned, volatile or atomic [`store`](Self::store).
    pub fn store_with(&mut self, address: Value, value: Value, access: Access) -> Result<()> {
        self.store_as(address, value, Some(access))
    }

    /// C's `memmove`: the two places may overlap. `size` is an unsigned integer.
    pub fn copy_bytes(&mut self, to: Value, from: Value, size: Value) -> Result<()> {
        let size = self.integer(size, "a size")?;
        let operands = [
            self.pointer(to)?,
            self.pointer(from)?,
            size,
            self.function.bool(false),
        ];
        self.emit(Op::intrinsic(Intrinsic::Memmove), ir::Type::VOID, &operands)
            .map(drop)
    }

    /// C's `memset`, with a [`Type::I8`] to fill with.
    pub fn fill_bytes(&mut self, to: Value, byte: Value, size: Value) -> Result<()> {
        let (byte, size) = (
            self.typed(byte, ir::Type::I8, "a byte")?,
            self.integer(size, "a size")?,
        );
        let operands = [self.pointer(to)?, byte, size, self.function.bool(false)];
        self.emit(Op::intrinsic(Intrinsic::Memset), ir::Type::VOID, &operands)
            .map(drop)
    }

    /// Changes what is at `address` in one atomic step, and gives the old value.
    pub fn atomic_update(
        &mut self,
        op: AtomicOp,
        address: Value,
        operand: Value,
        ordering: Ordering,
    ) -> Result<Value> {
        let operands = [self.pointer(address)?, self.raw(operand)?];
        let ty = self.function.ty(operands[1]);
        let access = self.access(ty, Some(Access::Atomic(ordering)))?;
        self.emit(Op::AtomicRmw(op.internal(), access), ty, &operands)
    }

    /// In one atomic step, stores `new` if `expected` is at `address`. Gives the old value, and whether
    /// it stored. If it did not, the ordering is without its release.
    pub fn compare_exchange(
        &mut self,
        address: Value,
        expected: Value,
        new: Value,
        ordering: Ordering,
    ) -> Result<(Value, Value)> {
        let operands = [self.pointer(address)?, self.raw(expected)?, self.raw(new)?];
        let failure = match ordering {
            Ordering::Release => Ordering::Relaxed,
            Ordering::AcqRel => Ordering::Acquire,
            other => other,
        };
        let op = Op::CmpXchg {
            access: self.access(
                self.function.ty(operands[2]),
                Some(Access::Atomic(ordering)),
            )?,
            failure: failure.internal(),
            weak: false,
        };
        let fields = [self.type_of(new)?, Type::BOOL];
        let pair = self.module.struct_type(&fields);
        let both = self.emit(op, self.located(pair)?.raw, &operands)?;
        Ok((self.extract_member(both, 0)?, self.extract_member(both, 1)?))
    }

    /// Orders the accesses around it.
    pub fn fence(&mut self, ordering: Ordering) -> Result<()> {
        let op = Op::Fence(ordering.internal(), ir::SyncScope::System);
        self.emit(op, ir::Type::VOID, &[]).map(drop)
    }

    /// Room in the frame, made in the entry block.
    pub(super) fn slot(&mut self, element: ir::Type, align: Align) -> ir::Value {
        let one = self.function.int(ir::Type::I32, 1);
        let slot = self
            .function
            .create(Op::Alloca { element, align }, ir::Type::PTR, &[one]);
        self.function.prepend(slot, self.function.entry());
        slot
    }

    #[inline]
    pub(super) fn pointer(&self, value: Value) -> Result<ir::Value> {
        self.typed(value, ir::Type::PTR, "an address")
    }

    fn integer(&self, value: Value, what: &str) -> Result<ir::Value> {
        let raw = self.raw(value)?;
        match self.function.ty(raw) {
            ty if ty.is_int() => Ok(raw),
            ty => Err(self.error(
                ErrorKind::TypeMismatch,
                format_args!("{what} must be an integer, not {ty}"),
            )),
        }
    }

    fn load_as(&mut self, ty: Type, address: Value, access: Option<Access>) -> Result<Value> {
        let ty = self.value_type(ty)?;
        self.emit(
            Op::Load(self.access(ty, access)?),
            ty,
            &[self.pointer(address)?],
        )
    }

    fn store_as(&mut self, address: Value, value: Value, access: Option<Access>) -> Result<()> {
        let operands = [self.pointer(address)?, self.raw(value)?];
        let access = self.access(self.function.ty(operands[1]), access)?;
        self.emit(Op::Store(access), ir::Type::VOID, &operands)
            .map(drop)
    }

    #[inline]
    fn access(&self, ty: ir::Type, stated: Option<Access>) -> Result<ir::Access> {
        let types = self.module.types();
        let mut access = ir::Access::plain(types.align(ty));
        match stated {
            None => {}
            Some(Access::Aligned(bytes)) => access.align = self.located(alignment(bytes))?,
            Some(Access::Volatile) => access.volatile = true,
            Some(Access::Atomic(ordering)) => {
                access.ordering = ordering.internal();
                access.align = Align::of(types.store_size(ty));
            }
        }
        Ok(access)
    }
}
