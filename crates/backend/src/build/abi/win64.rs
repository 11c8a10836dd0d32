//! The convention of Windows on x86-64: what has 1, 2, 4 or 8 bytes goes in one register or slot, and
//! everything else by reference.

use rcc_ir::Type;

use super::{Classifier, Passing, is_aggregate};

impl Classifier<'_> {
    pub(super) fn win64(&self, ty: Type, is_result: bool) -> Passing {
        let size = self.types().size(ty);
        match size {
            1 | 2 | 4 | 8 if is_aggregate(self.types(), ty) => {
                Passing::Pieces(Type::int(size as u32 * 8), None)
            }
            _ if is_aggregate(self.types(), ty) => Passing::Indirect,
            ..=8 => Passing::Direct,
            16 if is_result && ty.is_vector() => Passing::Direct,
            16 if is_result && ty != Type::F80 => Passing::Pieces(Type::I64.vector(2), None),
            _ => Passing::Indirect,
        }
    }
}
