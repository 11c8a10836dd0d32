//! C's enumerations. They arrive as plain numbers, since C lets a caller pass any. A number is a
//! promise, and never changes. Each enumeration has a hundred of its own, so that a mix-up is an error.

use rcc_backend::{
    Access, AtomicOp, Attribute, BinaryOp, Cast, Comparison, Emit, ErrorKind, Linkage, Ordering,
    Storage,
};

use crate::context::Context;
use crate::convert::Plain;
use crate::error::{Error, Result};
#[cfg(test)]
use crate::header::{CType, Enumeration};

macro_rules! enumerate {
    ($(
        $(#[doc = $doc:literal])*
        $c_type:ident: $ty:ident { $($name:ident = $number:literal => $variant:ident $(($field:expr))?,)* }
    )*) => {
        $(impl Plain for $ty {
            type Raw = u32;
            #[cfg(test)]
            const C_TYPE: CType = CType::Named(stringify!($c_type));

            fn from_raw(raw: u32, name: &str, _: &Context) -> Result<$ty> {
                match raw {
                    $($number => Ok($ty::$variant $(($field))?),)*
                    _ => Err(Error::invalid(format_args!(
                        "'{name}' is {raw}, which is no {}",
                        stringify!($c_type)
                    ))),
                }
            }
        })*

        #[cfg(test)]
        pub const ENUMERATIONS: &[Enumeration] = &[$(Enumeration {
            doc: &[$($doc),*],
            name: stringify!($c_type),
            members: &[$((stringify!($name), $number)),*],
        }),*];
    };
}

enumerate! {
    /// What to make: an object (for DXIL, a container), assembly, or the IR after the optimiser.
    rcc_emit: Emit {
        RCC_EMIT_OBJECT = 101 => Object,
        RCC_EMIT_ASSEMBLY = 102 => Assembly,
        RCC_EMIT_LLVM_IR = 103 => LlvmIr,
    }

    /// Who sees a symbol: everyone; only its module; only its program or shared library; or
    /// everyone, unless another definition wins.
    rcc_linkage: Linkage {
        RCC_EXTERNAL = 201 => External,
        RCC_INTERNAL = 202 => Internal,
        RCC_HIDDEN = 203 => Hidden,
        RCC_WEAK = 204 => Weak,
    }

    /// Where a global variable lives. Only a compute shader has group-shared memory.
    rcc_storage: Storage {
        RCC_MUTABLE = 301 => Mutable,
        RCC_CONSTANT = 302 => Constant,
        RCC_THREAD_LOCAL = 303 => ThreadLocal,
        RCC_GROUP_SHARED = 304 => GroupShared,
    }

    /// What can be said of a function. No exception passes through one that is RCC_NO_UNWIND.
    rcc_attribute: Attribute {
        RCC_ALWAYS_INLINE = 401 => AlwaysInline,
        RCC_NEVER_INLINE = 402 => NeverInline,
        RCC_COLD = 403 => Cold,
        RCC_NO_RETURN = 404 => NoReturn,
        RCC_NO_UNWIND = 405 => NoUnwind,
    }

    /// S is signed, U unsigned, F on floats. Integers wrap, unless NO_OVERFLOW promises that they do
    /// not overflow as signed numbers. A shift must be by less than the width, and a divisor not zero.
    rcc_binary_op: BinaryOp {
        RCC_ADD = 501 => Add,
        RCC_SUB = 502 => Sub,
        RCC_MUL = 503 => Mul,
        RCC_ADD_NO_OVERFLOW = 504 => AddNoOverflow,
        RCC_SUB_NO_OVERFLOW = 505 => SubNoOverflow,
        RCC_MUL_NO_OVERFLOW = 506 => MulNoOverflow,
        RCC_SDIV = 507 => SDiv,
        RCC_UDIV = 508 => UDiv,
        RCC_SREM = 509 => SRem,
        RCC_UREM = 510 => URem,
        RCC_SHL = 511 => Shl,
        RCC_LSHR = 512 => LShr,
        RCC_ASHR = 513 => AShr,
        RCC_AND = 514 => And,
        RCC_OR = 515 => Or,
        RCC_XOR = 516 => Xor,
        RCC_FADD = 517 => FAdd,
        RCC_FSUB = 518 => FSub,
        RCC_FMUL = 519 => FMul,
        RCC_FDIV = 520 => FDiv,
        RCC_FREM = 521 => FRem,
    }

    /// S is signed, U unsigned, F on floats. Only RCC_FNE and RCC_FUNORDERED hold of a NaN.
    rcc_comparison: Comparison {
        RCC_EQ = 601 => Eq,
        RCC_NE = 602 => Ne,
        RCC_SLT = 603 => SLt,
        RCC_SLE = 604 => SLe,
        RCC_SGT = 605 => SGt,
        RCC_SGE = 606 => SGe,
        RCC_ULT = 607 => ULt,
        RCC_ULE = 608 => ULe,
        RCC_UGT = 609 => UGt,
        RCC_UGE = 610 => UGe,
        RCC_FEQ = 611 => FEq,
        RCC_FNE = 612 => FNe,
        RCC_FLT = 613 => FLt,
        RCC_FLE = 614 => FLe,
        RCC_FGT = 615 => FGt,
        RCC_FGE = 616 => FGe,
        RCC_FUNORDERED = 617 => FUnordered,
    }

    /// A float goes to an integer towards zero, and must fit. RCC_BITS keeps the bits and the width.
    rcc_conversion: Cast {
        RCC_TRUNCATE = 701 => Truncate,
        RCC_ZERO_EXTEND = 702 => ZeroExtend,
        RCC_SIGN_EXTEND = 703 => SignExtend,
        RCC_FLOAT_TRUNCATE = 704 => FloatTruncate,
        RCC_FLOAT_EXTEND = 705 => FloatExtend,
        RCC_FLOAT_TO_SIGNED = 706 => FloatToSigned,
        RCC_FLOAT_TO_UNSIGNED = 707 => FloatToUnsigned,
        RCC_SIGNED_TO_FLOAT = 708 => SignedToFloat,
        RCC_UNSIGNED_TO_FLOAT = 709 => UnsignedToFloat,
        RCC_POINTER_TO_INT = 710 => PointerToInt,
        RCC_INT_TO_POINTER = 711 => IntToPointer,
        RCC_BITS = 712 => Bits,
    }

    /// A load or store that may be at any address, or that happens just as it is written.
    rcc_access: Access {
        RCC_UNALIGNED = 801 => Aligned(1),
        RCC_VOLATILE = 802 => Volatile,
    }

    /// C's memory orders.
    rcc_ordering: Ordering {
        RCC_RELAXED = 901 => Relaxed,
        RCC_ACQUIRE = 902 => Acquire,
        RCC_RELEASE = 903 => Release,
        RCC_ACQ_REL = 904 => AcqRel,
        RCC_SEQ_CST = 905 => SeqCst,
    }

    /// What an atomic update stores, given the old value and its operand.
    rcc_atomic_op: AtomicOp {
        RCC_ATOMIC_EXCHANGE = 1001 => Exchange,
        RCC_ATOMIC_ADD = 1002 => Add,
        RCC_ATOMIC_SUB = 1003 => Sub,
        RCC_ATOMIC_AND = 1004 => And,
        RCC_ATOMIC_OR = 1005 => Or,
        RCC_ATOMIC_XOR = 1006 => Xor,
        RCC_ATOMIC_SMIN = 1007 => SMin,
        RCC_ATOMIC_SMAX = 1008 => SMax,
        RCC_ATOMIC_UMIN = 1009 => UMin,
        RCC_ATOMIC_UMAX = 1010 => UMax,
        RCC_ATOMIC_FADD = 1011 => FAdd,
    }
}

/// These only go out to C.
macro_rules! error_kinds {
    ($($name:ident = $number:literal => $variant:ident,)*) => {
        pub const fn number_of(kind: ErrorKind) -> u32 {
            match kind {
                $(ErrorKind::$variant => $number,)*
                _ => number_of(ErrorKind::Compile),
            }
        }

        #[cfg(test)]
        pub const ERROR_KINDS: Enumeration = Enumeration {
            doc: &[" What went wrong. RCC_ERROR_INTERNAL is a bug in rcc-backend: please report it."],
            name: "rcc_error_kind",
            members: &[$((stringify!($name), $number)),*],
        };
    };
}

error_kinds! {
    RCC_ERROR_INTERNAL = 1 => Internal,
    RCC_ERROR_TARGET = 2 => Target,
    RCC_ERROR_OPTIONS = 3 => Options,
    RCC_ERROR_PARSE = 4 => Parse,
    RCC_ERROR_LINK = 5 => Link,
    RCC_ERROR_COMPILE = 6 => Compile,
    RCC_ERROR_TYPE_MISMATCH = 7 => TypeMismatch,
    RCC_ERROR_FOREIGN_HANDLE = 8 => ForeignHandle,
    RCC_ERROR_INVALID_ARGUMENT = 9 => InvalidArgument,
    RCC_ERROR_UNTERMINATED = 10 => Unterminated,
    RCC_ERROR_ALREADY_TERMINATED = 11 => AlreadyTerminated,
    RCC_ERROR_NOT_DOMINATED = 12 => NotDominated,
    RCC_ERROR_REDEFINITION = 13 => Redefinition,
    RCC_ERROR_UNDEFINED = 14 => Undefined,
    RCC_ERROR_SYSTEM = 15 => System,
}
