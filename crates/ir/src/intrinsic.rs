//! Every intrinsic's name, signature and effects, as one table.
//!
//! Intrinsics are operations here, not declared functions. Signatures are those of LLVM 22; the
//! readers upgrade older ones.

use crate::{BinaryOp, MemoryEffects, Op, TargetIntrinsic, Type};

/// What one result or parameter may be. The `Any` shapes are overloaded: they are numbered from 0,
/// results first, and their types make up the suffix of the name.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Shape {
    Any,
    /// An integer or a vector of them.
    AnyInt,
    /// A float or a vector of them.
    AnyFloat,
    AnyPointer,
    AnyVector,
    AnyIntVector,
    AnyFloatVector,
    AnyPointerVector,
    /// The overloaded type with this number.
    Same(u8),
    /// The element of the overloaded type with this number.
    Element(u8),
    /// `i1` in the shape of the overloaded type with this number.
    Mask(u8),
    Exact(Type),
    /// A constant integer of this type.
    Immediate(Type),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Effects {
    /// A function of its arguments alone: it may be moved, merged, speculated and removed.
    Pure,
    /// It returns, does not unwind, and touches only this memory.
    Memory(MemoryEffects),
    /// It must stay where it is, but touches no memory that the program can name.
    Pinned,
    /// It works with the other threads that reach it, so it stays under the branches that it is
    /// under, and is neither copied nor merged. Besides, it touches only this memory.
    Convergent(MemoryEffects),
    /// It may do anything but unwind.
    Unknown,
}

#[derive(Clone, Copy, Debug)]
pub struct IntrinsicInfo {
    /// Without `llvm.` and the overloaded types.
    pub name: &'static str,
    /// None for `void`, and several for a struct.
    pub results: &'static [Shape],
    pub params: &'static [Shape],
    pub effects: Effects,
}

macro_rules! intrinsics {
    ($($results:tt $params:tt $effects:ident { $($variant:ident = $name:literal),* $(,)? })*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum Intrinsic {
            $($($variant,)*)*
            /// Its name is in [`crate::Module::target_intrinsics`], and any signature passes.
            Target(TargetIntrinsic),
        }

        impl Intrinsic {
            pub const ALL: &[Intrinsic] = &[$($(Intrinsic::$variant,)*)*];

            #[inline]
            pub fn info(self) -> IntrinsicInfo {
                enum Row {
                    $($($variant,)*)*
                }
                TABLE[match self {
                    $($(Intrinsic::$variant => Row::$variant as usize,)*)*
                    Intrinsic::Target(TargetIntrinsic { effects, .. }) => {
                        return IntrinsicInfo { name: "<target>", results: &[], params: &[], effects };
                    }
                }]
            }
        }

        const TABLE: &[IntrinsicInfo] = &[$($(IntrinsicInfo {
            name: $name,
            results: &$results,
            params: &$params,
            effects: $effects,
        },)*)*];
    };
}

use Shape::*;

const T: Shape = Same(0);
const I1: Shape = Exact(Type::I1);
const I8: Shape = Exact(Type::I8);
const I32: Shape = Exact(Type::I32);
const I64: Shape = Exact(Type::I64);
const PTR: Shape = Exact(Type::PTR);
const METADATA: Shape = Exact(Type::METADATA);
const FLAG: Shape = Immediate(Type::I1);
const NUMBER: Shape = Immediate(Type::I32);
const PURE: Effects = Effects::Pure;
const PINNED: Effects = Effects::Pinned;
const UNKNOWN: Effects = Effects::Unknown;
const ARGUMENTS: Effects = Effects::Memory(MemoryEffects::ARGUMENTS);
const READS: Effects = Effects::Memory(MemoryEffects::READ_ARGUMENTS);
const WRITES: Effects = Effects::Memory(MemoryEffects::WRITE_ARGUMENTS);
const HIDDEN_STATE: Effects = Effects::Memory(MemoryEffects::READ_INACCESSIBLE);

intrinsics! {
    [AnyInt] [T] PURE { Ctpop = "ctpop", Bswap = "bswap", BitReverse = "bitreverse" }
    [AnyInt] [T, FLAG] PURE { Abs = "abs", Ctlz = "ctlz", Cttz = "cttz" }
    [AnyInt] [T, T] PURE {
        SMin = "smin", SMax = "smax", UMin = "umin", UMax = "umax",
        SAddSat = "sadd.sat", UAddSat = "uadd.sat", SSubSat = "ssub.sat", USubSat = "usub.sat",
        SShlSat = "sshl.sat", UShlSat = "ushl.sat", Expect = "expect",
    }
    [AnyInt] [T, T, T] PURE { Fshl = "fshl", Fshr = "fshr" }
    [AnyInt] [T, T, NUMBER] PURE {
        SMulFix = "smul.fix", UMulFix = "umul.fix",
        SMulFixSat = "smul.fix.sat", UMulFixSat = "umul.fix.sat",
    }
    [AnyInt] [AnyInt, Same(1)] PURE { SCmp = "scmp", UCmp = "ucmp" }
    [AnyInt, Mask(0)] [T, T] PURE {
        SAddOverflow = "sadd.with.overflow", UAddOverflow = "uadd.with.overflow",
        SSubOverflow = "ssub.with.overflow", USubOverflow = "usub.with.overflow",
        SMulOverflow = "smul.with.overflow", UMulOverflow = "umul.with.overflow",
    }

    [AnyFloat] [T] PURE {
        Fabs = "fabs", Sqrt = "sqrt", Canonicalize = "canonicalize", Floor = "floor", Ceil = "ceil",
        Trunc = "trunc", Rint = "rint", NearbyInt = "nearbyint", Round = "round",
        RoundEven = "roundeven", Sin = "sin", Cos = "cos", Tan = "tan", Asin = "asin",
        Acos = "acos", Atan = "atan", Sinh = "sinh", Cosh = "cosh", Tanh = "tanh", Exp = "exp",
        Exp2 = "exp2", Exp10 = "exp10", Log = "log", Log2 = "log2", Log10 = "log10",
        ArithmeticFence = "arithmetic.fence",
    }
    [AnyFloat] [T, T] PURE {
        CopySign = "copysign", Pow = "pow", Atan2 = "atan2", MinNum = "minnum", MaxNum = "maxnum",
        Minimum = "minimum", Maximum = "maximum",
        MinimumNum = "minimumnum", MaximumNum = "maximumnum",
    }
    [AnyFloat] [T, T, T] PURE { Fma = "fma", FMulAdd = "fmuladd" }
    [AnyFloat] [T, AnyInt] PURE { Powi = "powi", Ldexp = "ldexp" }
    [AnyFloat, AnyInt] [T] PURE { Frexp = "frexp" }
    [AnyFloat, T] [T] PURE { Modf = "modf", SinCos = "sincos" }
    [AnyInt] [AnyFloat] PURE {
        LRound = "lround", LLRound = "llround", LRint = "lrint", LLRint = "llrint",
        FpToSiSat = "fptosi.sat", FpToUiSat = "fptoui.sat",
    }
    [Mask(0)] [AnyFloat, NUMBER] PURE { IsFpClass = "is.fpclass" }
    [I32] [] HIDDEN_STATE { GetRounding = "get.rounding" }

    [AnyInt] [AnyIntVector, FLAG] PURE { CttzElements = "experimental.cttz.elts" }
    [Element(0)] [AnyIntVector] PURE {
        ReduceAdd = "vector.reduce.add", ReduceMul = "vector.reduce.mul",
        ReduceAnd = "vector.reduce.and", ReduceOr = "vector.reduce.or",
        ReduceXor = "vector.reduce.xor", ReduceSMin = "vector.reduce.smin",
        ReduceSMax = "vector.reduce.smax", ReduceUMin = "vector.reduce.umin",
        ReduceUMax = "vector.reduce.umax",
    }
    [Element(0)] [AnyFloatVector] PURE {
        ReduceFMin = "vector.reduce.fmin", ReduceFMax = "vector.reduce.fmax",
        ReduceFMinimum = "vector.reduce.fminimum", ReduceFMaximum = "vector.reduce.fmaximum",
    }
    [Element(0)] [Element(0), AnyFloatVector] PURE {
        ReduceFAdd = "vector.reduce.fadd", ReduceFMul = "vector.reduce.fmul",
    }

    [] [AnyPointer, AnyPointer, AnyInt, FLAG] ARGUMENTS {
        Memcpy = "memcpy", MemcpyInline = "memcpy.inline", Memmove = "memmove",
    }
    [] [AnyPointer, I8, AnyInt, FLAG] WRITES { Memset = "memset", MemsetInline = "memset.inline" }
    [] [AnyPointer] ARGUMENTS {
        LifetimeStart = "lifetime.start", LifetimeEnd = "lifetime.end",
    }
    [AnyVector] [AnyPointer, Mask(0), T] READS { MaskedLoad = "masked.load" }
    [AnyVector] [AnyPointerVector, Mask(0), T] READS { Gather = "masked.gather" }
    [AnyVector] [PTR, Mask(0), T] READS { ExpandLoad = "masked.expandload" }
    [] [AnyVector, AnyPointer, Mask(0)] WRITES { MaskedStore = "masked.store" }
    [] [AnyVector, AnyPointerVector, Mask(0)] WRITES { Scatter = "masked.scatter" }
    [] [AnyVector, PTR, Mask(0)] WRITES { CompressStore = "masked.compressstore" }
    [AnyIntVector] [AnyInt, Same(1)] PURE { ActiveLaneMask = "get.active.lane.mask" }
    [] [AnyPointer] UNKNOWN { VaStart = "va_start", VaEnd = "va_end" }
    [] [AnyPointer, T] UNKNOWN { VaCopy = "va_copy" }
    [AnyPointer] [] UNKNOWN { StackSave = "stacksave" }
    [] [AnyPointer] UNKNOWN { StackRestore = "stackrestore" }
    [] [AnyPointer, NUMBER, NUMBER, NUMBER] PINNED { Prefetch = "prefetch" }
    [] [PTR, PTR] UNKNOWN { ClearCache = "clear_cache" }
    [Any] [T, AnyInt] PURE { PtrMask = "ptrmask" }
    [PTR] [PTR, AnyInt] READS { LoadRelative = "load.relative" }
    [AnyPointer] [T] PURE {
        ThreadLocalAddress = "threadlocal.address",
        LaunderInvariantGroup = "launder.invariant.group",
        StripInvariantGroup = "strip.invariant.group",
    }
    [AnyPointer] [] PURE {
        ThreadPointer = "thread.pointer", AddressOfReturnAddress = "addressofreturnaddress",
    }
    [AnyPointer] [NUMBER] PURE { FrameAddress = "frameaddress" }
    [PTR] [NUMBER] PURE { ReturnAddress = "returnaddress" }
    [I64] [] PINNED { ReadCycleCounter = "readcyclecounter" }
    [I32] [AnyPointer] PURE { EhTypeIdFor = "eh.typeid.for" }
    [I32] [PTR] UNKNOWN { SetJump = "eh.sjlj.setjmp" }
    [] [PTR] UNKNOWN { LongJump = "eh.sjlj.longjmp" }

    [] [] UNKNOWN { Trap = "trap", DebugTrap = "debugtrap" }
    [] [Immediate(Type::I8)] UNKNOWN { UbsanTrap = "ubsantrap" }
    [] [] PINNED { SideEffect = "sideeffect" }
    [] [] PURE { DoNothing = "donothing" }
    [] [I1] PINNED { Assume = "assume" }
    [] [METADATA] PINNED { NoAliasScopeDecl = "experimental.noalias.scope.decl" }
    [PTR] [Immediate(Type::I64), AnyPointer] ARGUMENTS { InvariantStart = "invariant.start" }
    [] [PTR, Immediate(Type::I64), AnyPointer] ARGUMENTS { InvariantEnd = "invariant.end" }
    [AnyInt] [T, T, Exact(Type::F64)] PURE { ExpectWithProbability = "expect.with.probability" }
    [AnyInt] [AnyPointer, FLAG, FLAG, FLAG] PURE { ObjectSize = "objectsize" }
    [I1] [Any] PURE { IsConstant = "is.constant" }
}

impl Intrinsic {
    #[inline]
    pub fn is_convergent(self) -> bool {
        matches!(self, Intrinsic::Target(own) if matches!(own.effects, Effects::Convergent(_)))
    }

    /// For a masked access, the number of the argument that is its address. The mask comes next.
    #[inline]
    pub fn masked_address(self) -> Option<usize> {
        use Intrinsic::*;
        match self {
            MaskedLoad | Gather | ExpandLoad => Some(0),
            MaskedStore | Scatter | CompressStore => Some(1),
            _ => None,
        }
    }

    /// What a reduction does to take in one more lane.
    pub fn reduction_step(self) -> Option<Op> {
        use Intrinsic::*;
        Some(match self {
            ReduceAdd => Op::Binary(BinaryOp::Add),
            ReduceMul => Op::Binary(BinaryOp::Mul),
            ReduceAnd => Op::Binary(BinaryOp::And),
            ReduceOr => Op::Binary(BinaryOp::Or),
            ReduceXor => Op::Binary(BinaryOp::Xor),
            ReduceFAdd => Op::Binary(BinaryOp::FAdd),
            ReduceFMul => Op::Binary(BinaryOp::FMul),
            ReduceSMin => Op::intrinsic(SMin),
            ReduceSMax => Op::intrinsic(SMax),
            ReduceUMin => Op::intrinsic(UMin),
            ReduceUMax => Op::intrinsic(UMax),
            ReduceFMin => Op::intrinsic(MinNum),
            ReduceFMax => Op::intrinsic(MaxNum),
            ReduceFMinimum => Op::intrinsic(Minimum),
            ReduceFMaximum => Op::intrinsic(Maximum),
            _ => return None,
        })
    }

    /// The intrinsic with the longest name that `name` (without `llvm.`) starts with, as whole
    /// dotted words. The rest of the name is not checked.
    pub fn from_name(name: &[u8]) -> Option<Intrinsic> {
        let fits = |intrinsic: &&Intrinsic| {
            let rest = name.strip_prefix(intrinsic.info().name.as_bytes());
            rest.is_some_and(|rest| matches!(rest.first(), None | Some(b'.')))
        };
        Self::ALL
            .iter()
            .filter(fits)
            .max_by_key(|intrinsic| intrinsic.info().name.len())
            .copied()
    }
}
