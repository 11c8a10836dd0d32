//! Reads `llvm.global_ctors` and `llvm.global_dtors`.

use rcc_ir::{Constant, ConstantKind, Error, GlobalId, Module, Result};

/// A constructor or a destructor.
pub(crate) struct Structor {
    /// `None` for the usual one, which is also the last.
    pub priority: Option<u16>,
    pub function: Constant,
    /// The global with which it stays or goes.
    pub key: Option<GlobalId>,
}

impl Structor {
    /// The entries of `list`, but for those whose key is in another module.
    pub fn list(module: &Module, list: &Constant) -> Result<Vec<Self>> {
        let ConstantKind::Aggregate(entries) = &list.kind else {
            return Ok(Vec::new());
        };
        let (types, mut structors) = (&module.types, Vec::new());
        let malformed = || Error::new("an entry must be { i32 priority, ptr function, ptr key }");
        for entry in entries.iter() {
            let priority = entry.member(types, 0).and_then(|p| p.as_bits()?.to_u64());
            let (priority, function) =
                (priority.zip(entry.member(types, 1))).ok_or_else(malformed)?;
            if function.is_zero() {
                break;
            }
            let key = match entry.member(types, 2).map(|key| key.kind) {
                Some(ConstantKind::Global { id, .. }) => Some(id),
                _ => None,
            };
            if key.is_none_or(|key| module.globals[key].is_emitted()) {
                structors.push(Structor {
                    priority: priority.try_into().ok().filter(|&own| own < u16::MAX),
                    function,
                    key,
                });
            }
        }
        Ok(structors)
    }
}
