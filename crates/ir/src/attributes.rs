//! Signatures: the types, convention and attributes with which a function is defined or called.

use std::sync::Arc;

use bstr::{BStr, BString};

use crate::{Align, Type, WideInt, keywords};

/// How a function is defined, or how one call sees its callee.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Signature {
    pub convention: Convention,
    pub result: Param,
    /// At a variadic call, the extra arguments are here too.
    pub params: Vec<Param>,
    /// For a variadic function, the number of parameters before the `...`.
    pub fixed_params: Option<u32>,
    pub attributes: FunctionAttributes,
}

impl Signature {
    /// A C function without attributes.
    pub fn new(result: Type, params: &[Type]) -> Self {
        Signature {
            convention: Convention::C,
            result: Param::new(result),
            params: params.iter().map(|&ty| Param::new(ty)).collect(),
            fixed_params: None,
            attributes: FunctionAttributes::default(),
        }
    }

    pub fn is_variadic(&self) -> bool {
        self.fixed_params.is_some()
    }
}

keywords!(Convention {
    C = "ccc", Fast = "fastcc", Cold = "coldcc", Tail = "tailcc",
    PreserveMost = "preserve_mostcc", PreserveAll = "preserve_allcc",
    PreserveNone = "preserve_nonecc", SysV64 = "x86_64_sysvcc", Win64 = "win64cc",
    Aapcs = "arm_aapcscc", AapcsVfp = "arm_aapcs_vfpcc", FastTls = "cxx_fast_tlscc",
});

/// A parameter or result.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Param {
    pub ty: Type,
    pub flags: ParamFlags,
    /// The `align` of what a pointer points to.
    pub align: Option<Align>,
    /// `alignstack`: the alignment of the argument's own place on the stack.
    pub stack_align: Option<Align>,
    /// The type that `BYVAL`, `SRET` or `ELEMENTTYPE` names; else `void`.
    pub pointee: Type,
    pub dereferenceable: u32,
    /// A half-open range that may wrap.
    pub range: Option<Arc<(WideInt, WideInt)>>,
}

impl Param {
    pub fn new(ty: Type) -> Self {
        Param {
            ty,
            ..Param::default()
        }
    }
}

bitflags::bitflags! {
    /// Each name, in lower case, is LLVM's keyword, or was before LLVM 21 (`nocapture`).
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
    pub struct ParamFlags: u32 {
        const ZEROEXT = 1 << 0;
        const SIGNEXT = 1 << 1;
        const INREG = 1 << 2;
        const BYVAL = 1 << 3;
        const SRET = 1 << 4;
        const NEST = 1 << 5;
        const ELEMENTTYPE = 1 << 6;
        const NOALIAS = 1 << 7;
        const NOCAPTURE = 1 << 8;
        const NONNULL = 1 << 9;
        const NOUNDEF = 1 << 10;
        const READNONE = 1 << 11;
        const READONLY = 1 << 12;
        const WRITEONLY = 1 << 13;
        const RETURNED = 1 << 14;
        const WRITABLE = 1 << 15;
        const DEAD_ON_UNWIND = 1 << 16;
        const DEAD_ON_RETURN = 1 << 17;
    }
}

bitflags::bitflags! {
    /// Each name, in lower case, is LLVM's keyword.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
    pub struct FunctionFlags: u64 {
        const ALWAYSINLINE = 1 << 0;
        const BUILTIN = 1 << 1;
        const COLD = 1 << 2;
        const CONVERGENT = 1 << 3;
        const HOT = 1 << 4;
        const INLINEHINT = 1 << 5;
        const MINSIZE = 1 << 6;
        const MUSTPROGRESS = 1 << 7;
        const NAKED = 1 << 8;
        const NOBUILTIN = 1 << 9;
        const NOCALLBACK = 1 << 10;
        const NOCF_CHECK = 1 << 11;
        const NODUPLICATE = 1 << 12;
        const NOFREE = 1 << 13;
        const NOIMPLICITFLOAT = 1 << 14;
        const NOINLINE = 1 << 15;
        const NOMERGE = 1 << 16;
        const NONLAZYBIND = 1 << 17;
        const NORECURSE = 1 << 18;
        const NOREDZONE = 1 << 19;
        const NORETURN = 1 << 20;
        const NOSYNC = 1 << 21;
        const NOUNWIND = 1 << 22;
        const NULL_POINTER_IS_VALID = 1 << 23;
        const OPTNONE = 1 << 24;
        const OPTSIZE = 1 << 25;
        const PRESPLITCOROUTINE = 1 << 26;
        const RETURNS_TWICE = 1 << 27;
        const SPECULATABLE = 1 << 28;
        const SSP = 1 << 29;
        const SSPREQ = 1 << 30;
        const SSPSTRONG = 1 << 31;
        const STRICTFP = 1 << 32;
        const UWTABLE = 1 << 33;
        const WILLRETURN = 1 << 34;
    }
}

bitflags::bitflags! {
    /// What a call may do to memory: through its pointer arguments, to memory that the module
    /// cannot name, and to the rest.
    #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
    pub struct MemoryEffects: u8 {
        const READ_ARGUMENTS = 1 << 0;
        const WRITE_ARGUMENTS = 1 << 1;
        const READ_INACCESSIBLE = 1 << 2;
        const WRITE_INACCESSIBLE = 1 << 3;
        const READ_OTHER = 1 << 4;
        const WRITE_OTHER = 1 << 5;
        const ARGUMENTS = 0b00_00_11;
        const INACCESSIBLE = 0b00_11_00;
        const OTHER = 0b11_00_00;
        const READ = 0b01_01_01;
        const WRITE = 0b10_10_10;
    }
}

impl Default for MemoryEffects {
    fn default() -> Self {
        MemoryEffects::all()
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct FunctionAttributes {
    pub flags: FunctionFlags,
    pub memory: MemoryEffects,
    /// `alignstack`: the function realigns its stack to this.
    pub stack_align: Option<Align>,
    /// `allocsize`: the parameter with the size, and one with a count to multiply it by.
    pub alloc_size: Option<(u32, Option<u32>)>,
    /// The `"key"="value"` attributes.
    pub strings: Option<Arc<[(BString, BString)]>>,
}

impl FunctionAttributes {
    /// Whether any of `flags` is set.
    #[inline]
    pub fn has(&self, flags: FunctionFlags) -> bool {
        self.flags.intersects(flags)
    }

    /// A string attribute, if it is UTF-8.
    pub fn text(&self, key: &str) -> Option<&str> {
        str::from_utf8(self.string(key)?).ok()
    }

    pub fn string(&self, key: &str) -> Option<&BStr> {
        let found = self
            .strings
            .as_deref()?
            .iter()
            .find(|(name, _)| name == key);
        found.map(|(_, value)| value.as_ref())
    }
}

/// The callee of a call to inline assembly.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct InlineAsm {
    pub template: BString,
    pub constraints: BString,
    pub side_effects: bool,
    pub align_stack: bool,
    pub intel_dialect: bool,
    pub can_unwind: bool,
}
