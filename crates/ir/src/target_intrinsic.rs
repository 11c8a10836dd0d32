//! The intrinsics that belong to one family of processors, such as `llvm.x86.*`.
//!
//! There are thousands, and only their target knows what they compute. The IR knows a name, and the
//! effects that the declaration promises. The target checks the signature when it selects the call.
//! Any constant argument may be an immediate, so it has to stay a constant.

use std::sync::{Mutex, PoisonError};

use rustc_hash::FxHashMap;

use crate::*;

/// The number of its name depends on thread timing, so nothing is ordered by it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct TargetIntrinsic {
    name: u16,
    pub effects: Effects,
}

/// A module's names of target intrinsics, which threads may add to side by side.
#[derive(Debug, Default)]
pub struct TargetIntrinsics {
    names: boxcar::Vec<Box<str>>,
    known: Mutex<FxHashMap<Box<str>, TargetIntrinsic>>,
}

impl TargetIntrinsics {
    /// Whether `name`, which is without `llvm.`, is in the name space of a target, or [`constrained`].
    pub fn is_name(name: &[u8]) -> bool {
        let is_plain = |byte: &u8| byte.is_ascii_alphanumeric() || b"._".contains(byte);
        let spaces = [
            &b"x86."[..],
            b"arm.",
            b"aarch64.",
            b"experimental.constrained.",
        ];
        // The names of DirectX's hold those of the user's types.
        name.starts_with(b"dx.")
            || spaces.iter().any(|space| name.starts_with(space)) && name.iter().all(is_plain)
    }

    /// The intrinsic called `name`, without `llvm.` and with its overloaded types. The effects are
    /// used only if the module has not declared it.
    pub fn get(&self, name: &str, effects: Effects) -> Result<Intrinsic> {
        let mut known = self.known.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(&intrinsic) = known.get(name) {
            return Ok(Intrinsic::Target(intrinsic));
        }
        let effects = constrained::operation(name).map_or(effects, |_| constrained::EFFECTS);
        let too_many = |_| Error::new("more than the limit of 65,536 target intrinsics are named");
        let number = u16::try_from(self.names.push(name.into())).map_err(too_many)?;
        // On a GPU, what promises nothing may be a wave operation or a barrier.
        let effects = match effects {
            Effects::Unknown if name.starts_with("dx.") => {
                Effects::Convergent(MemoryEffects::all())
            }
            _ => effects,
        };
        let intrinsic = TargetIntrinsic {
            name: number,
            effects,
        };
        known.insert(name.into(), intrinsic);
        Ok(Intrinsic::Target(intrinsic))
    }

    pub(crate) fn all(&self) -> Vec<TargetIntrinsic> {
        let known = self.known.lock().unwrap_or_else(PoisonError::into_inner);
        known.values().copied().collect()
    }

    /// Without `llvm.`, and with the overloaded types.
    pub fn name(&self, intrinsic: TargetIntrinsic) -> &str {
        &self.names[intrinsic.name.into()]
    }

    /// Whether LLVM gives the size of its access as the `elementtype` of its address. Here that is
    /// one more argument, the last, in bytes.
    pub fn takes_access_size(&self, intrinsic: TargetIntrinsic) -> bool {
        let stem = self.name(intrinsic).trim_end_matches(".p0");
        matches!(stem, "arm.ldrex" | "arm.ldaex" | "arm.strex" | "arm.stlex")
            || matches!(
                stem,
                "aarch64.ldxr" | "aarch64.ldaxr" | "aarch64.stxr" | "aarch64.stlxr"
            )
    }
}

impl Effects {
    /// What the attributes of an intrinsic's declaration promise.
    pub fn declared(attributes: &FunctionAttributes) -> Effects {
        match attributes.memory {
            memory if attributes.has(FunctionFlags::CONVERGENT) => Effects::Convergent(memory),
            _ if !attributes.has(FunctionFlags::WILLRETURN) => Effects::Unknown,
            memory if memory.is_empty() => Effects::Pure,
            memory => Effects::Memory(memory),
        }
    }

    /// The inverse of [`Self::declared`].
    pub fn attributes(self) -> FunctionAttributes {
        let (flags, memory) = match self {
            Effects::Pure => (FunctionFlags::WILLRETURN, MemoryEffects::empty()),
            Effects::Memory(memory) => (FunctionFlags::WILLRETURN, memory),
            Effects::Convergent(memory) => (FunctionFlags::CONVERGENT, memory),
            Effects::Pinned | Effects::Unknown => return FunctionAttributes::default(),
        };
        FunctionAttributes {
            flags,
            memory,
            ..FunctionAttributes::default()
        }
    }
}
