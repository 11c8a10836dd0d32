//! The operations of the DAG. Pointers are integers here, and aggregates are gone.

use rcc_ir::{
    Access, AtomicOrdering, BinaryOp, CastOp, FloatPredicate, GlobalId, IntPredicate, Intrinsic,
    RmwOp, SyncScope, Type,
};
use regalloc2::VReg;

use crate::machine::Area;

/// What a node is. The comments list operands. A *tuple* has the type `token`, and its results are
/// the [`Kind::Result`] nodes that directly follow it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Kind {
    /// An integer of up to 64 bits, zero-extended.
    Int(u64),
    /// The bits of a float of up to 64 bits.
    Float(u64),
    /// The bits of a wider integer or float: see [`Dag::bits`](super::Dag::bits).
    Wide(u32),
    Undef,
    Global {
        id: GlobalId,
        offset: i64,
    },
    /// A function of the run-time library: see [`Tables::externals`](super::Tables::externals).
    External(u32),
    BlockAddress {
        function: GlobalId,
        label: u32,
    },
    /// An address in the stack frame.
    Stack {
        area: Area,
        offset: i32,
    },
    /// A value from another block.
    Input(VReg),
    /// The address of this thread's copy of a variable.
    ThreadLocal(GlobalId),

    Binary(BinaryOp),
    FNeg,
    Cast(CastOp),
    /// An extension that leaves the new bits unspecified.
    Widen,
    /// On vectors, the legal form gives a predicate if the target has those, and else lanes as wide
    /// as its operands', each all ones or zero.
    ICmp(IntPredicate),
    FCmp(FloatPredicate),
    /// Condition, value if true, value if false.
    Select,
    /// Its operand, hidden from the combiner.
    Freeze,
    /// Its operand, which is known to be the extension of its low `bits` bits.
    Extended {
        bits: u8,
        signed: bool,
    },
    /// A pure intrinsic with the IR's operands. Of `frexp`'s two results it gives the one that has
    /// its type, and of `modf`'s the fraction.
    Intrinsic(Intrinsic),
    /// Whether an addition, subtraction or multiplication overflows.
    Overflow {
        op: BinaryOp,
        signed: bool,
    },
    /// The upper half of a product.
    MulHigh {
        signed: bool,
    },
    /// A tuple: the lower and the upper half of a product.
    MulWide {
        signed: bool,
    },
    /// A tuple: the quotient and the remainder.
    DivRem {
        signed: bool,
    },
    /// A tuple: the limbs of a sum or difference. It takes the limbs of one number, lowest first,
    /// then those of the other.
    CarryChain(BinaryOp),
    /// A tuple: the two limbs of a shifted number. It takes those of the number, then the amount.
    DoubleShift(BinaryOp),
    /// Whether one number is below another, with operands like a [`Kind::CarryChain`]'s.
    WideLess {
        signed: bool,
    },

    /// One operand for each lane.
    BuildVector,
    ExtractLane(u32),
    /// Vector, element.
    InsertLane(u32),
    /// Two vectors; see [`Dag::mask`](super::Dag::mask).
    Shuffle(u32),
    /// A bit for each lane of a mask, in an `i32` or, for 64 lanes, an `i64`. The others are zero.
    SignBits,
    /// The predicate with these [`Kind::SignBits`], of which spare ones are ignored.
    MaskFromBits,
    /// The lanes of a legal vector from this one on, which is a multiple of their number.
    Subvector(u32),
    /// The low and the high half of a legal vector.
    Concat,

    // These are made only for the types that the target `offers` them for.
    /// A cast that changes the size of lanes. If one side has more of them, only its lowest count.
    Convert(CastOp),
    /// The lanes of two vectors, one after the other, at half their width.
    Narrow(Clamp),
    /// Half a sum that cannot overflow.
    Average {
        signed: bool,
        rounds_up: bool,
    },
    /// The greater less the lesser.
    AbsDiff {
        signed: bool,
    },
    /// The whole product of the low halves of two lanes.
    MulHalves {
        signed: bool,
    },
    /// The signed product of the low halves of two lanes, plus that of the high halves.
    MulAddPairs,
    /// The sum of a vector's lanes, each extended to the result's type. Where that takes two
    /// registers, it is a tuple of them.
    SumLanes {
        signed: bool,
    },
    /// Likewise, of the products of two vectors' lanes.
    SumProducts {
        signed: bool,
    },
    /// Address; and as far as the layout has them: the values of the lanes that are off, the mask
    /// (as a [`Kind::Select`] of this type would take it) and the indexes.
    LoadLanes(LaneAccess),
    /// Address, value; and the mask and the indexes, likewise.
    StoreLanes(LaneAccess),
    /// Whatever the target makes it mean. It is a tuple if it has several results.
    Target(TargetOp),

    Result(u32),
    /// A value that no one register holds, as its members. It is never selected.
    Bundle,
    /// Makes a value of an illegal type from the contents of its registers, or a `double` from
    /// its two words.
    Assemble,
    /// The contents of one of the registers of a value of an illegal type, or a word of a `double`.
    Part(u32),

    /// Address.
    Load(Memory),
    /// Value, address.
    Store(Memory),
    /// Value, address. Gives the old contents.
    AtomicRmw(RmwOp, Memory),
    /// Expected value, new value, address. Gives the old contents.
    CmpXchg(Memory),
    Fence(AtomicOrdering, SyncScope),
    /// An intrinsic that has an effect or reads machine state, with the IR's operands.
    Effect(Intrinsic),
    /// Size. Lowers the stack pointer and gives the address of the new space.
    Allocate,
    /// The address of the guard's copy. Fills it in, or checks it.
    StackGuard {
        check: bool,
    },
    /// A tuple: the arguments that arrive in registers.
    Parameters(u32),
    /// A tuple. Callee, then the arguments that go in registers.
    Call(u32),
    /// A tuple: the outputs of inline assembly that arrive in registers.
    Asm(u32),
    /// Makes its operand available to other blocks.
    Export(VReg),

    /// The arguments of the only successor.
    Jump,
    /// Condition.
    Branch,
    /// Goes on to the first successor. The call or the assembly before it may have gone to another.
    Fork {
        unwinds: bool,
    },
    /// An index, within bounds, into one of the function's jump tables.
    JumpTable(u32),
    /// Address.
    IndirectJump,
    /// The results that go in registers.
    Return(u32),
    /// Like [`Kind::Call`].
    TailCall(u32),
    Unreachable,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Memory {
    pub access: Access,
    pub address_space: u16,
}

impl Memory {
    pub const fn plain(align: rcc_ir::Align) -> Self {
        Memory {
            access: Access::plain(align),
            address_space: 0,
        }
    }

    pub fn at_offset(self, offset: u64) -> Self {
        Memory {
            access: self.access.at_offset(offset),
            ..self
        }
    }
}

/// How signed lanes are brought into the range of narrower ones.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Clamp {
    /// They are just truncated.
    None,
    Signed,
    Unsigned,
}

/// How the lanes of a vector lie in memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct LaneAccess {
    pub memory: Memory,
    pub layout: Layout,
    /// The width of an element. Lanes that are wider are extended from it, or truncated to it.
    pub bits: u16,
    pub signed: bool,
}

/// A lane that is off touches no memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Layout {
    /// One after the other, with no mask.
    Whole,
    /// One after the other.
    Masked,
    /// Those that are on, one after the other.
    Packed,
    /// At `address + (index << shift)`, the lowest lane first. If the data or the indexes have more
    /// lanes than the other, only the lowest count.
    Indexed { shift: u8, signed: bool },
}

impl LaneAccess {
    /// An access to elements as wide as the lanes of `ty`.
    pub fn new(memory: Memory, layout: Layout, ty: Type) -> Self {
        LaneAccess {
            memory,
            layout,
            bits: ty.scalar_bits() as u16,
            signed: false,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct TargetOp {
    pub number: u32,
    pub reach: Reach,
}

/// What an operation of the target's own depends on and changes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Reach {
    /// It is a function of its operands.
    Operands,
    /// It also reads memory.
    Reads,
    /// It may write memory, or it has some other effect.
    Anything,
}

impl Kind {
    /// The operation that a reduction repeats.
    pub fn reduction_step(intrinsic: Intrinsic) -> Option<Kind> {
        match intrinsic.reduction_step()? {
            rcc_ir::Op::Binary(op) => Some(Kind::Binary(op)),
            rcc_ir::Op::Intrinsic(step, _) => Some(Kind::Intrinsic(step)),
            _ => None,
        }
    }

    /// For the targets that have only one.
    #[inline]
    pub fn check_address_space(self) -> rcc_ir::Result<()> {
        use Kind::*;
        match self {
            Load(memory) | Store(memory) | AtomicRmw(_, memory) | CmpXchg(memory)
                if memory.address_space != 0 =>
            {
                let what = format_args!("an access to address space {}", memory.address_space);
                Err(rcc_ir::Error::unsupported(what))
            }
            _ => Ok(()),
        }
    }

    /// Whether it computes or compares numbers of one type, lane by lane if they are vectors.
    #[inline]
    pub fn is_arithmetic(self) -> bool {
        use Kind::*;
        matches!(self, Binary(_) | FNeg | ICmp(_) | FCmp(_) | Intrinsic(_))
            || matches!(self, Overflow { .. } | MulHigh { .. })
    }

    /// Whether the value depends on the writes before it.
    #[inline]
    pub fn reads_memory(self) -> bool {
        match self {
            Kind::Target(op) => op.reach != Reach::Operands,
            _ => matches!(self, Kind::Load(_) | Kind::LoadLanes(_)),
        }
    }

    /// Whether the node is needed even if nothing uses it.
    #[inline]
    pub fn is_root(self) -> bool {
        use Kind::*;
        self.may_write()
            || matches!(
                self,
                Parameters(_) | Export(_) | Jump | Branch | Fork { .. } | JumpTable(_)
            )
            || matches!(self, IndirectJump | Return(_) | TailCall(_) | Unreachable)
    }

    /// Whether no load may move past the node.
    #[inline]
    pub fn may_write(self) -> bool {
        use Kind::*;
        match self {
            Load(memory) => !memory.access.is_plain(),
            Store(_) | AtomicRmw(..) | CmpXchg(_) | Fence(..) | Effect(_) | Allocate => true,
            StackGuard { .. } | Call(_) | Asm(_) | StoreLanes(_) => true,
            Target(op) => op.reach == Reach::Anything,
            _ => false,
        }
    }

    /// Whether the value is so cheap that it is made anew for each use, and holds no register in
    /// between.
    #[inline]
    pub fn is_rematerialised(self) -> bool {
        use Kind::*;
        matches!(
            self,
            Int(_) | Float(_) | Wide(_) | Undef | Global { .. } | External(_)
        ) || matches!(self, BlockAddress { .. } | Stack { .. })
    }
}
