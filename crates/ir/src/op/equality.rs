//! Compares operations. It is written out so that it is always inlined: one side is nearly always a
//! constant, and then a comparison or two are all that is left of it.

use super::Op;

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
}
