//! How operations access memory.

use crate::{Align, keywords};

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
