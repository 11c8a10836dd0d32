//! Address modes: a base with an offset, with an index, or with the low bits of a symbol.

use rcc_codegen::dag::{Kind, Node};
use rcc_ir::{BinaryOp, GlobalId, GlobalKind};
use smallvec::{SmallVec, smallvec};

use super::Lower;
use super::constants::SYMBOL_OFFSETS;
use super::operands::Arg;
use crate::encode::{Modifier, is_addend};
use crate::inst::{Address, Extend, Offset, Shape};
use crate::selected::Symbol;

/// The address, and the reference that completes it if there is one.
pub(super) type Place = SmallVec<[Arg; 4]>;

/// A larger variable is likely to have more of its parts accessed, which can share its address.
const SMALL_VARIABLE: u64 = 16;

/// Whether a load or store of `size` bytes can hold `offset`.
#[inline]
pub fn is_legal_offset(offset: i64, size: u32) -> bool {
    let size = i64::from(size);
    (-256..256).contains(&offset) || offset % size == 0 && (0..4096).contains(&(offset / size))
}

impl Lower<'_, '_> {
    /// For an access of `size` bytes.
    #[inline]
    pub(super) fn address(&mut self, node: Node, size: u32) -> Place {
        let address = match self.dag.kind(node) {
            Kind::Stack { area, offset } => return smallvec![Arg::Stack(area, offset)],
            Kind::Global { id, offset } if self.is_addressed_by_page(id, offset, size) => {
                let page = self.page(Symbol::Global(id), Modifier::Page, offset as i32);
                let low = Arg::Reference(Symbol::Global(id), Modifier::Low, offset as i32);
                return smallvec![Arg::Memory(Address::at(page, 0)), low];
            }
            Kind::Global { id, offset } if is_legal_offset(offset, size) => {
                Address::at(self.global_address(id, 0), offset as i32)
            }
            Kind::Binary(BinaryOp::Add) if let Some(address) = self.sum_address(node, size) => {
                address
            }
            _ => Address::at(self.register(node), 0),
        };
        smallvec![Arg::Memory(address)]
    }

    /// The linker drops the low bits of the offset, so the address must be known to be aligned.
    fn is_addressed_by_page(&self, id: GlobalId, offset: i64, size: u32) -> bool {
        let (global, size) = (&self.module.globals[id], u64::from(size));
        let GlobalKind::Variable { ty, .. } = global.kind else {
            return false;
        };
        let is_aligned = global.align.unwrap_or_default().bytes() >= size
            && (offset as u64).is_multiple_of(size);
        let is_alone =
            self.module.types.is_sized(ty) && self.module.types.size(ty) <= SMALL_VARIABLE;
        self.is_near(id)
            && is_aligned
            && SYMBOL_OFFSETS.contains(&offset)
            && (is_alone || !is_legal_offset(offset, size as u32))
    }

    fn sum_address(&mut self, node: Node, size: u32) -> Option<Address<regalloc2::VReg>> {
        let (left, right) = self.dag.pair(node);
        if let Some(offset) = self.dag.as_signed(right) {
            if is_legal_offset(offset, size) {
                return Some(Address::at(self.register(left), offset as i32));
            }
            let low = offset & 0xfff;
            if is_addend((offset - low).unsigned_abs())
                && is_legal_offset(low, size)
                && self.folds(node)
            {
                let base = self.register(left);
                return Some(Address::at(
                    self.add_constant(base, offset - low, Shape::X),
                    low as i32,
                ));
            }
        }
        self.folds(node).then_some(())?;
        let is_index = |node: Node| self.index(node, size).0 != node;
        let (base, index) = if is_index(left) && !is_index(right) {
            (right, left)
        } else {
            (left, right)
        };
        // One addition can shift by any amount, and then the access needs no index.
        if !is_index(index)
            && [base, index]
                .iter()
                .any(|&term| self.shifted(term).is_some())
        {
            return None;
        }
        let (index, extend, shift) = self.index(index, size);
        Some(Address {
            base: self.register(base),
            offset: Offset::Index(self.register(index), extend, shift),
        })
    }

    fn index(&self, node: Node, size: u32) -> (Node, Extend, u8) {
        let (scaled, shift) = match self.dag.with_constant(node, BinaryOp::Shl) {
            Some((value, shift)) if shift == size.ilog2().into() => (value, shift as u8),
            _ => (node, 0),
        };
        match self.extension(scaled) {
            Some((value, 32, signed)) => (value, Extend::from_bits(32, signed), shift),
            _ => (scaled, Extend::Uxtx, shift),
        }
    }
}
