//! Operations: what a value is, apart from its type and operands.

mod access;
mod equality;
mod predicates;

pub use access::*;
pub use predicates::*;

use crate::{Align, Block, GlobalId, Intrinsic, MetadataId, Type, Value, entity, keywords};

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

impl Op {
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

keywords!(TailCall { No = "", Allowed = "tail", Required = "musttail", Never = "notail" });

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
