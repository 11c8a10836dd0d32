//! Which kinds of instruction a function may hold, so that a pass with nothing to look for need not
//! walk it. A kind is noted when an instruction is made, and forgotten only by compaction.

use super::*;

bitflags::bitflags! {
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub struct Contents: u16 {
        const ALLOCA = 1 << 0;
        const LOAD = 1 << 1;
        const STORE = 1 << 2;
        /// A `call`, `invoke` or `callbr`.
        const CALL = 1 << 3;
        const SELECT = 1 << 4;
        const SWITCH = 1 << 5;
        /// `llvm.memcpy`, `memmove` or `memset`.
        const BULK = 1 << 6;
        /// `llvm.expect`, `objectsize` or `is.constant`.
        const HINT = 1 << 7;
        /// An intrinsic that gives or stores an address in the frame.
        const FRAME_ADDRESS = 1 << 8;
    }
}

impl Contents {
    #[inline]
    pub(crate) fn of(op: Op) -> Self {
        use Intrinsic::*;
        match op {
            Op::Intrinsic(intrinsic, _) => match intrinsic {
                Memcpy | Memmove | Memset => Contents::BULK,
                Expect | ExpectWithProbability | ObjectSize | IsConstant => Contents::HINT,
                FrameAddress | AddressOfReturnAddress | VaStart => Contents::FRAME_ADDRESS,
                _ => Contents::empty(),
            },
            Op::Alloca { .. } => Contents::ALLOCA,
            Op::Load(_) => Contents::LOAD,
            Op::Store(_) => Contents::STORE,
            Op::Call(..) | Op::Invoke(_) | Op::CallBr(_) => Contents::CALL,
            Op::Select => Contents::SELECT,
            Op::Switch => Contents::SWITCH,
            _ => Contents::empty(),
        }
    }
}

impl Function {
    /// False only if the function has no instruction of any of these kinds.
    #[inline]
    pub fn may_hold(&self, kinds: Contents) -> bool {
        self.contents.intersects(kinds)
    }
}
