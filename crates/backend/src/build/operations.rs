//! The instructions that only compute: arithmetic, comparisons, casts and intrinsics.

use rcc_ir::BinaryOp as Raw;
use rcc_ir::{
    self as ir, CastOp, Effects, Flags, FloatPredicate, IntPredicate, Intrinsic, Op,
    TargetIntrinsics,
};

use super::{Builder, Type, Value, mirror};
use crate::{ErrorKind, Result};

mirror!(
    /// An operation on two values of one type, or on each pair of their lanes.
    BinaryOp => (Raw, Flags) {
        /// Integer addition, which wraps.
        Add => (Raw::Add, Flags::empty()),
        /// Integer subtraction, which wraps.
        Sub => (Raw::Sub, Flags::empty()),
        /// Integer multiplication, which wraps.
        Mul => (Raw::Mul, Flags::empty()),
        /// `Add`, with a promise of no signed overflow, as in C. It helps the loop optimiser.
        AddNoOverflow => (Raw::Add, Flags::NSW),
        /// `Sub`, with a promise of no signed overflow.
        SubNoOverflow => (Raw::Sub, Flags::NSW),
        /// `Mul`, with a promise of no signed overflow.
        MulNoOverflow => (Raw::Mul, Flags::NSW),
        /// Signed division, towards zero. Overflow and a divisor of zero are undefined behaviour.
        SDiv => (Raw::SDiv, Flags::empty()),
        /// Unsigned division. A divisor of zero is undefined behaviour.
        UDiv => (Raw::UDiv, Flags::empty()),
        /// The remainder of `SDiv`.
        SRem => (Raw::SRem, Flags::empty()),
        /// The remainder of `UDiv`.
        URem => (Raw::URem, Flags::empty()),
        /// A shift to the left. In all shifts, the amount must be less than the width.
        Shl => (Raw::Shl, Flags::empty()),
        /// A shift to the right that brings in zeros.
        LShr => (Raw::LShr, Flags::empty()),
        /// A shift to the right that brings in the sign.
        AShr => (Raw::AShr, Flags::empty()),
        /// Bitwise and.
        And => (Raw::And, Flags::empty()),
        /// Bitwise or.
        Or => (Raw::Or, Flags::empty()),
        /// Bitwise exclusive or.
        Xor => (Raw::Xor, Flags::empty()),
        /// Addition of floats.
        FAdd => (Raw::FAdd, Flags::empty()),
        /// Subtraction of floats.
        FSub => (Raw::FSub, Flags::empty()),
        /// Multiplication of floats.
        FMul => (Raw::FMul, Flags::empty()),
        /// Division of floats.
        FDiv => (Raw::FDiv, Flags::empty()),
        /// C's `fmod`.
        FRem => (Raw::FRem, Flags::empty()),
    }
);

mirror!(
    /// A test of two integers or pointers, or, with an `F`, of two floats.
    Comparison => Op {
        /// Equal.
        Eq => Op::ICmp(IntPredicate::Eq),
        /// Not equal.
        Ne => Op::ICmp(IntPredicate::Ne),
        /// Signed less.
        SLt => Op::ICmp(IntPredicate::Slt),
        /// Signed less or equal.
        SLe => Op::ICmp(IntPredicate::Sle),
        /// Signed greater.
        SGt => Op::ICmp(IntPredicate::Sgt),
        /// Signed greater or equal.
        SGe => Op::ICmp(IntPredicate::Sge),
        /// Unsigned less.
        ULt => Op::ICmp(IntPredicate::Ult),
        /// Unsigned less or equal.
        ULe => Op::ICmp(IntPredicate::Ule),
        /// Unsigned greater.
        UGt => Op::ICmp(IntPredicate::Ugt),
        /// Unsigned greater or equal.
        UGe => Op::ICmp(IntPredicate::Uge),
        /// Equal, and neither is a NaN.
        FEq => Op::FCmp(FloatPredicate::Oeq),
        /// Not equal, or either is a NaN.
        FNe => Op::FCmp(FloatPredicate::Une),
        /// Less, and neither is a NaN.
        FLt => Op::FCmp(FloatPredicate::Olt),
        /// Less or equal, and neither is a NaN.
        FLe => Op::FCmp(FloatPredicate::Ole),
        /// Greater, and neither is a NaN.
        FGt => Op::FCmp(FloatPredicate::Ogt),
        /// Greater or equal, and neither is a NaN.
        FGe => Op::FCmp(FloatPredicate::Oge),
        /// Either is a NaN.
        FUnordered => Op::FCmp(FloatPredicate::Uno),
    }
);

mirror!(
    /// A conversion of a value, or of each of its lanes.
    Cast => CastOp {
        /// To a narrower integer.
        Truncate => CastOp::Trunc,
        /// To a wider integer, with zeros.
        ZeroExtend => CastOp::ZExt,
        /// To a wider integer, with the sign.
        SignExtend => CastOp::SExt,
        /// To a narrower float.
        FloatTruncate => CastOp::FpTrunc,
        /// To a wider float.
        FloatExtend => CastOp::FpExt,
        /// Towards zero. The result must fit; `llvm.fptosi.sat` saturates.
        FloatToSigned => CastOp::FpToSi,
        /// Towards zero. The result must fit; `llvm.fptoui.sat` saturates.
        FloatToUnsigned => CastOp::FpToUi,
        /// To the nearest float.
        SignedToFloat => CastOp::SiToFp,
        /// To the nearest float.
        UnsignedToFloat => CastOp::UiToFp,
        /// An address as a number.
        PointerToInt => CastOp::PtrToInt,
        /// A number as an address.
        IntToPointer => CastOp::IntToPtr,
        /// The same bits as another integer, float or vector of the same width.
        Bits => CastOp::Bitcast,
    }
);

/// Computing.
impl Builder<'_> {
    /// `left op right`.
    pub fn binary(&mut self, op: BinaryOp, left: Value, right: Value) -> Result<Value> {
        let (op, flags) = op.internal();
        let operands = [self.raw(left)?, self.raw(right)?];
        let result = self.emit(Op::Binary(op), self.function.ty(operands[0]), &operands)?;
        self.function.set_flags(self.raw(result)?, flags);
        Ok(result)
    }

    /// An integer subtracted from zero, or a float with the other sign.
    pub fn negate(&mut self, value: Value) -> Result<Value> {
        let value = self.raw(value)?;
        let ty = self.function.ty(value);
        if !ty.has_ints() {
            return self.emit(Op::FNeg, ty, &[value]);
        }
        let zero = self.function.zero(ty);
        self.emit(Op::Binary(Raw::Sub), ty, &[zero, value])
    }

    /// Gives a [`Type::BOOL`], or for vectors a vector of them.
    pub fn compare(&mut self, test: Comparison, left: Value, right: Value) -> Result<Value> {
        let operands = [self.raw(left)?, self.raw(right)?];
        let ty = self.function.ty(operands[0]).with_scalar(ir::Type::I1);
        self.emit(test.internal(), ty, &operands)
    }

    /// One of two values, without a branch. A vector of conditions chooses for each lane.
    pub fn select(&mut self, condition: Value, if_true: Value, if_false: Value) -> Result<Value> {
        let operands = [
            self.raw(condition)?,
            self.raw(if_true)?,
            self.raw(if_false)?,
        ];
        self.emit(Op::Select, self.function.ty(operands[1]), &operands)
    }

    /// Converts a value to `ty`. Truncating or extending it to its own type gives it back.
    pub fn cast(&mut self, cast: Cast, value: Value, ty: Type) -> Result<Value> {
        let (raw, ty) = (self.raw(value)?, self.value_type(ty)?);
        let may_keep_type = match cast {
            Cast::Truncate | Cast::ZeroExtend | Cast::SignExtend => ty.has_ints(),
            Cast::FloatTruncate | Cast::FloatExtend => ty.has_floats(),
            _ => cast == Cast::Bits,
        };
        if may_keep_type && self.function.ty(raw) == ty {
            return Ok(value);
        }
        self.emit(Op::Cast(cast.internal()), ty, &[raw])
    }

    /// Calls one of LLVM's intrinsics, with the arguments that it has in LLVM 22.
    ///
    /// The name leaves out the overloaded types, as in `llvm.sqrt`, `llvm.ctpop` or
    /// `llvm.vector.reduce.add`. That of a target's own is whole, as in `llvm.x86.sse2.pause`, and its
    /// types are checked when code is generated. Several results come as a struct, to be
    /// [taken apart](Self::extract_member).
    ///
    /// ```
    /// # use rcc_backend::*;
    /// # let mut module = Module::new(&Target::host(), "checked");
    /// # let signature = Signature::new(Type::BOOL, &[Type::I32, Type::I32]);
    /// # let function = module.declare_function("overflows", &signature, Linkage::External)?;
    /// # let mut b = module.define_function(function)?;
    /// let pair = b.module().struct_type(&[Type::I32, Type::BOOL])?;
    /// let sum = b.intrinsic("llvm.sadd.with.overflow", pair, &[b.param(0)?, b.param(1)?])?;
    /// let overflowed = b.extract_member(sum, 1)?;
    /// # b.ret(overflowed)?;
    /// # b.finish()?;
    /// # Ok::<(), Error>(())
    /// ```
    pub fn intrinsic(&mut self, name: &str, result: Type, arguments: &[Value]) -> Result<Value> {
        let ty = self.located(self.module.raw_type(result))?;
        let arguments = self.raw_values(arguments)?;
        let Some(intrinsic) = self.find_intrinsic(name) else {
            let message = format_args!("the intrinsic '{name:.200}' is not supported");
            return Err(self.error(ErrorKind::InvalidArgument, message));
        };
        let is_slot = |&value: &ir::Value| matches!(self.function.op(value), Op::Alloca { .. });
        let is_lifetime = matches!(intrinsic, Intrinsic::LifetimeStart | Intrinsic::LifetimeEnd);
        if is_lifetime && !arguments.iter().all(is_slot) {
            let message = format_args!("{name} takes only a stack slot");
            return Err(self.error(ErrorKind::InvalidArgument, message));
        }
        self.emit(Op::intrinsic(intrinsic), ty, &arguments)
    }

    pub(super) fn raw_values(&self, values: &[Value]) -> Result<Vec<ir::Value>> {
        values.iter().map(|&value| self.raw(value)).collect()
    }

    /// Leaves out those that take metadata or attributes, which no value stands for.
    fn find_intrinsic(&self, name: &str) -> Option<Intrinsic> {
        let name = name.strip_prefix("llvm.")?;
        if !TargetIntrinsics::is_name(name.as_bytes()) || name.starts_with("experimental.") {
            return Intrinsic::ALL
                .iter()
                .copied()
                .find(|x| x.info().name == name);
        }
        let known = &self.module.program.module.target_intrinsics;
        let found = known.get(name, Effects::Unknown).ok();
        found.filter(|x| !matches!(*x, Intrinsic::Target(own) if known.takes_access_size(own)))
    }
}
