//! Operations: what a value is, apart from its type and operands.

use crate::{Align, Block, GlobalId, Intrinsic, MetadataId, Type, Value, entity};

entity!(
    /// An entry in a function's table of constants that do not fit in an [`Op`].
    ConstantId,
    "constant"
);
entity!(
    /// An entry in a function's table of call signatures.
    SignatureId,
    "signature"
);
entity!(
    /// An entry in a function's table of inline assembly.
    AsmId,
    "asm"
);
entity!(
    /// An entry in a function's table of shuffle masks.
    MaskId,
    "mask"
);

/// Declares an enum whose variants each have a keyword in LLVM's text.
#[macro_export]
macro_rules! keywords {
    ($(#[$doc:meta])* $name:ident {
        $($(#[$variant_doc:meta])* $variant:ident = $keyword:literal),* $(,)?
    }) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub enum $name {
            $($(#[$variant_doc])* $variant),*
        }

        impl $name {
            pub const ALL: &[Self] = &[$(Self::$variant),*];

            pub const fn keyword(self) -> &'static str {
                match self {
                    $(Self::$variant => $keyword),*
                }
            }

            #[inline]
            pub fn from_keyword(word: &[u8]) -> Option<Self> {
                $(if word == $keyword.as_bytes() {
                    return Some(Self::$variant);
                })*
                None
            }
        }
    };
}

/// What a value is. The comments list operands, then successors after an arrow.
#[derive(Clone, Copy, Debug, Eq, Hash)]
#[expect(clippy::derived_hash_with_manual_eq, reason = "it compares all fields")]
pub enum Op {
    /// A scalar integer of up to 64 bits, zero-extended.
    Int(u64),
    /// The address of a global, plus bytes.
    Global {
        id: GlobalId,
        offset: i64,
    },
    /// A null pointer, or a vector or aggregate of zeros.
    Zero,
    Undef,
    Poison,
    /// Any other constant.
    Constant(ConstantId),
    /// Only as the callee of a call.
    InlineAsm(AsmId),
    /// Only as an argument of an intrinsic.
    Metadata(MetadataId),
    Argument(u32),
    /// A value that was replaced. Accessors follow it, so passes see it only through stale ids.
    Forward(Value),
    /// A value that is used before it is made; it must be replaced before the function is complete.
    Placeholder,

    /// One operand for each of the block's predecessor edges, in their order.
    Phi,
    Binary(BinaryOp),
    FNeg,
    Cast(CastOp),
    ICmp(IntPredicate),
    FCmp(FloatPredicate),
    /// Condition, value if true, value if false.
    Select,
    Freeze,
    /// Base and optional index: `base + index * scale + offset`, in bytes. The index has the
    /// base's [index type](crate::DataLayout::index_type). Without one, `scale` is 0.
    Address {
        scale: i32,
        offset: i64,
    },
    /// Vector, index.
    ExtractElement,
    /// Vector, element, index.
    InsertElement,
    /// Two vectors.
    Shuffle(MaskId),
    /// Aggregate. A path of several indexes is a chain of these.
    ExtractValue(u32),
    /// Aggregate, member.
    InsertValue(u32),

    /// Count.
    Alloca {
        element: Type,
        align: Align,
    },
    /// Address.
    Load(Access),
    /// Address, value.
    Store(Access),
    /// Address, value.
    AtomicRmw(RmwOp, Access),
    /// Address, expected value, new value. Gives `{ old value, success }`.
    CmpXchg {
        access: Access,
        failure: AtomicOrdering,
        weak: bool,
    },
    Fence(AtomicOrdering, SyncScope),
    /// The address of a `va_list`.
    VaArg,
    /// Callee, arguments.
    Call(SignatureId, TailCall),
    /// Arguments. The alignments are those of the first two pointer arguments, or of the one address
    /// of a masked access.
    Intrinsic(Intrinsic, [Align; 2]),
    /// Constant clauses: a filter is an array, and a catch is a pointer.
    LandingPad {
        cleanup: bool,
    },

    /// Optional value.
    Return,
    /// → destination.
    Jump,
    /// Condition → if true, if false.
    Branch,
    /// Value, a constant for each case → default, a block for each case. So operand `i` belongs to
    /// successor `i`.
    Switch,
    /// Address → every possible destination.
    IndirectBranch,
    /// Callee, arguments → normal, unwind.
    Invoke(SignatureId),
    /// Inline assembly, arguments → fall-through, indirect destinations.
    CallBr(SignatureId),
    /// Exception.
    Resume,
    Unreachable,
}

/// Written out so that it is always inlined. One side is nearly always a constant, and then a
/// comparison or two are all that is left of it.
impl PartialEq for Op {
    #[inline(always)]
    fn eq(&self, other: &Op) -> bool {
        use Op::*;
        match (*self, *other) {
            _ if std::mem::discriminant(self) != std::mem::discriminant(other) => false,
            (Int(a), Int(b)) => a == b,
            (Global { id: a, offset: x }, Global { id: b, offset: y }) => (a, x) == (b, y),
            (Constant(a), Constant(b)) => a == b,
            (InlineAsm(a), InlineAsm(b)) => a == b,
            (Metadata(a), Metadata(b)) => a == b,
            (Argument(a), Argument(b))
            | (ExtractValue(a), ExtractValue(b))
            | (InsertValue(a), InsertValue(b)) => a == b,
            (Forward(a), Forward(b)) => a == b,
            (Binary(a), Binary(b)) => a == b,
            (Cast(a), Cast(b)) => a == b,
            (ICmp(a), ICmp(b)) => a == b,
            (FCmp(a), FCmp(b)) => a == b,
            (
                Address {
                    scale: a,
                    offset: x,
                },
                Address {
                    scale: b,
                    offset: y,
                },
            ) => (a, x) == (b, y),
            (Shuffle(a), Shuffle(b)) => a == b,
            (
                Alloca {
                    element: a,
                    align: x,
                },
                Alloca {
                    element: b,
                    align: y,
                },
            ) => (a, x) == (b, y),
            (Load(a), Load(b)) | (Store(a), Store(b)) => a == b,
            (AtomicRmw(a, x), AtomicRmw(b, y)) => (a, x) == (b, y),
            (
                CmpXchg {
                    access: a,
                    failure: p,
                    weak: x,
                },
                CmpXchg {
                    access: b,
                    failure: q,
                    weak: y,
                },
            ) => (a, p, x) == (b, q, y),
            (Fence(a, x), Fence(b, y)) => (a, x) == (b, y),
            (Call(a, x), Call(b, y)) => (a, x) == (b, y),
            (Intrinsic(a, x), Intrinsic(b, y)) => (a, x) == (b, y),
            (LandingPad { cleanup: a }, LandingPad { cleanup: b }) => a == b,
            (Invoke(a), Invoke(b)) | (CallBr(a), CallBr(b)) => a == b,
            _ => self.has_no_fields(),
        }
    }
}

impl Op {
    #[inline(always)]
    fn has_no_fields(self) -> bool {
        use Op::*;
        matches!(
            self,
            Zero | Undef | Poison | Placeholder | Phi | FNeg | Select | Freeze
        ) || matches!(
            self,
            ExtractElement | InsertElement | VaArg | Return | Jump | Branch
        ) || matches!(self, Switch | IndirectBranch | Resume | Unreachable)
    }

    #[inline]
    pub fn is_constant(self) -> bool {
        use Op::*;
        matches!(
            self,
            Int(_) | Global { .. } | Zero | Undef | Poison | Constant(_)
        )
    }

    #[inline]
    pub fn is_terminator(self) -> bool {
        use Op::*;
        matches!(self, Return | Resume | Unreachable | Invoke(_) | CallBr(_))
            || matches!(self, Jump | Branch | Switch | IndirectBranch)
    }

    /// Whether this is one of the commonest operations that neither touch memory nor leave the
    /// function, which a search for accesses can pass without asking anything more.
    #[inline]
    pub fn is_plainly_inert(self) -> bool {
        use Op::*;
        matches!(
            self,
            Binary(_) | Cast(_) | ICmp(_) | Address { .. } | Phi | Jump | Branch
        )
    }

    /// The signature of a `call`, `invoke` or `callbr`.
    #[inline]
    pub fn signature(self) -> Option<SignatureId> {
        match self {
            Op::Call(id, _) | Op::Invoke(id) | Op::CallBr(id) => Some(id),
            _ => None,
        }
    }

    /// LLVM's word for the instruction, or "value" if this is none.
    pub fn keyword(self) -> &'static str {
        match self {
            Op::Phi => "phi",
            Op::Binary(op) => op.keyword(),
            Op::FNeg => "fneg",
            Op::Cast(op) => op.keyword(),
            Op::ICmp(_) => "icmp",
            Op::FCmp(_) => "fcmp",
            Op::Select => "select",
            Op::Freeze => "freeze",
            Op::Address { .. } => "getelementptr",
            Op::ExtractElement => "extractelement",
            Op::InsertElement => "insertelement",
            Op::Shuffle(_) => "shufflevector",
            Op::ExtractValue(_) => "extractvalue",
            Op::InsertValue(_) => "insertvalue",
            Op::Alloca { .. } => "alloca",
            Op::Load(_) => "load",
            Op::Store(_) => "store",
            Op::AtomicRmw(..) => "atomicrmw",
            Op::CmpXchg { .. } => "cmpxchg",
            Op::Fence(..) => "fence",
            Op::VaArg => "va_arg",
            Op::Call(..) | Op::Intrinsic(..) => "call",
            Op::LandingPad { .. } => "landingpad",
            Op::Return => "ret",
            Op::Jump | Op::Branch => "br",
            Op::Switch => "switch",
            Op::IndirectBranch => "indirectbr",
            Op::Invoke(_) => "invoke",
            Op::CallBr(_) => "callbr",
            Op::Resume => "resume",
            Op::Unreachable => "unreachable",
            _ => "value",
        }
    }

    /// A call of `intrinsic` that knows nothing of its pointers' alignment.
    pub const fn intrinsic(intrinsic: Intrinsic) -> Op {
        Op::Intrinsic(intrinsic, [Align::ONE; 2])
    }
}

/// A place in the control-flow graph: successor number `index` of `block` in a list of predecessors,
/// and predecessor number `index` of `block` in a list of successors.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Edge {
    pub block: Block,
    pub index: u32,
}

keywords!(BinaryOp {
    Add = "add", Sub = "sub", Mul = "mul", UDiv = "udiv", SDiv = "sdiv", URem = "urem",
    SRem = "srem", Shl = "shl", LShr = "lshr", AShr = "ashr", And = "and", Or = "or", Xor = "xor",
    FAdd = "fadd", FSub = "fsub", FMul = "fmul", FDiv = "fdiv", FRem = "frem",
});

impl BinaryOp {
    #[inline]
    pub fn is_commutative(self) -> bool {
        use BinaryOp::*;
        matches!(self, Add | Mul | And | Or | Xor | FAdd | FMul)
    }

    #[inline]
    pub fn is_float(self) -> bool {
        self >= BinaryOp::FAdd
    }

    /// Integer division and remainder, which trap on a divisor of zero.
    #[inline]
    pub fn is_division(self) -> bool {
        matches!(
            self,
            BinaryOp::UDiv | BinaryOp::SDiv | BinaryOp::URem | BinaryOp::SRem
        )
    }

    #[inline]
    pub fn is_shift(self) -> bool {
        matches!(self, BinaryOp::Shl | BinaryOp::LShr | BinaryOp::AShr)
    }
}

keywords!(CastOp {
    Trunc = "trunc", ZExt = "zext", SExt = "sext", FpTrunc = "fptrunc", FpExt = "fpext",
    FpToUi = "fptoui", FpToSi = "fptosi", UiToFp = "uitofp", SiToFp = "sitofp",
    PtrToInt = "ptrtoint", IntToPtr = "inttoptr", Bitcast = "bitcast",
    AddrSpaceCast = "addrspacecast",
});

keywords!(IntPredicate {
    Eq = "eq", Ne = "ne", Ult = "ult", Ule = "ule", Ugt = "ugt", Uge = "uge",
    Slt = "slt", Sle = "sle", Sgt = "sgt", Sge = "sge",
});

impl IntPredicate {
    /// The predicate that holds exactly when this one does not.
    #[inline]
    pub fn inverse(self) -> Self {
        use IntPredicate::*;
        [Ne, Eq, Uge, Ugt, Ule, Ult, Sge, Sgt, Sle, Slt][self as usize]
    }

    /// The predicate that gives the same answer with the operands exchanged.
    #[inline]
    pub fn swapped(self) -> Self {
        use IntPredicate::*;
        [Eq, Ne, Ugt, Uge, Ult, Ule, Sgt, Sge, Slt, Sle][self as usize]
    }

    /// The same relation between unsigned numbers.
    #[inline]
    pub fn unsigned(self) -> Self {
        if self.is_signed() {
            Self::ALL[self as usize - 4]
        } else {
            self
        }
    }

    /// The same relation between signed numbers.
    #[inline]
    pub fn signed(self) -> Self {
        if self.is_signed() || self.is_equality() {
            self
        } else {
            Self::ALL[self as usize + 4]
        }
    }

    #[inline]
    pub fn is_signed(self) -> bool {
        self >= IntPredicate::Slt
    }

    #[inline]
    pub fn is_equality(self) -> bool {
        self <= IntPredicate::Ne
    }

    /// Whether this holds of operands that compare as `ordering`, in this predicate's signedness.
    #[inline]
    pub fn accepts(self, ordering: std::cmp::Ordering) -> bool {
        match self.unsigned() {
            IntPredicate::Eq => ordering.is_eq(),
            IntPredicate::Ne => ordering.is_ne(),
            IntPredicate::Ult => ordering.is_lt(),
            IntPredicate::Ule => ordering.is_le(),
            IntPredicate::Ugt => ordering.is_gt(),
            _ => ordering.is_ge(),
        }
    }
}

keywords!(
    /// The discriminant is the set of outcomes accepted: equal 1, greater 2, less 4, unordered 8.
    FloatPredicate {
        False = "false", Oeq = "oeq", Ogt = "ogt", Oge = "oge", Olt = "olt", Ole = "ole",
        One = "one", Ord = "ord", Uno = "uno", Ueq = "ueq", Ugt = "ugt", Uge = "uge", Ult = "ult",
        Ule = "ule", Une = "une", True = "true",
    }
);

impl FloatPredicate {
    #[inline]
    pub fn inverse(self) -> Self {
        Self::ALL[self as usize ^ 15]
    }

    #[inline]
    pub fn swapped(self) -> Self {
        let outcomes = self as usize;
        Self::ALL[outcomes & 9 | (outcomes & 2) << 1 | (outcomes & 4) >> 1]
    }

    /// Whether this holds of operands that compare as `ordering`, where `None` is unordered.
    pub fn accepts(self, ordering: Option<std::cmp::Ordering>) -> bool {
        let outcome = ordering.map_or(8, |ordering| [4, 1, 2][(ordering as i8 + 1) as usize]);
        self as u8 & outcome != 0
    }
}

keywords!(RmwOp {
    Xchg = "xchg", Add = "add", Sub = "sub", And = "and", Nand = "nand", Or = "or", Xor = "xor",
    Max = "max", Min = "min", UMax = "umax", UMin = "umin", UIncWrap = "uinc_wrap",
    UDecWrap = "udec_wrap", USubCond = "usub_cond", USubSat = "usub_sat", FAdd = "fadd",
    FSub = "fsub", FMax = "fmax", FMin = "fmin", FMaximum = "fmaximum", FMinimum = "fminimum",
});

keywords!(AtomicOrdering {
    NotAtomic = "", Unordered = "unordered", Monotonic = "monotonic", Acquire = "acquire",
    Release = "release", AcqRel = "acq_rel", SeqCst = "seq_cst",
});

impl AtomicOrdering {
    pub fn acquires(self) -> bool {
        matches!(self, Self::Acquire | Self::AcqRel | Self::SeqCst)
    }

    pub fn releases(self) -> bool {
        matches!(self, Self::Release | Self::AcqRel | Self::SeqCst)
    }
}

/// Whom an atomic operation synchronises with. Other named scopes are read as `System`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum SyncScope {
    System,
    SingleThread,
}

keywords!(TailCall { No = "", Allowed = "tail", Required = "musttail", Never = "notail" });

/// How memory is accessed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Access {
    pub align: Align,
    pub volatile: bool,
    pub ordering: AtomicOrdering,
    pub scope: SyncScope,
}

impl Access {
    pub const fn plain(align: Align) -> Self {
        Access {
            align,
            volatile: false,
            ordering: AtomicOrdering::NotAtomic,
            scope: SyncScope::System,
        }
    }

    /// Neither volatile nor atomic, so it may be split, merged, moved or removed.
    #[inline]
    pub fn is_plain(self) -> bool {
        !self.volatile && !self.is_atomic()
    }

    #[inline]
    pub fn is_atomic(self) -> bool {
        self.ordering != AtomicOrdering::NotAtomic
    }

    /// The same kind of access, `offset` bytes further on.
    #[inline]
    pub fn at_offset(self, offset: u64) -> Self {
        Access {
            align: self.align.at_offset(offset),
            ..self
        }
    }
}

bitflags::bitflags! {
    /// Promises about an instruction. Any of them may be dropped.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
    pub struct Flags: u16 {
        /// On an address: with all its terms read as unsigned, nothing wraps.
        const NUW = 1 << 0;
        const NSW = 1 << 1;
        const EXACT = 1 << 2;
        const DISJOINT = 1 << 3;
        const NNEG = 1 << 4;
        const SAMESIGN = 1 << 5;
        /// The base and the result lie in one object, and `index * scale` has no signed overflow.
        /// Nothing is promised of the base plus only one of the two other terms.
        const INBOUNDS = 1 << 6;
        const NNAN = 1 << 7;
        const NINF = 1 << 8;
        const NSZ = 1 << 9;
        const ARCP = 1 << 10;
        const CONTRACT = 1 << 11;
        const AFN = 1 << 12;
        const REASSOC = 1 << 13;
        const FAST = 0x7f << 7;
        /// On a loop's branch back: the vectoriser made this loop, or left it the last few iterations.
        const VECTORISED = 1 << 14;
    }
}
