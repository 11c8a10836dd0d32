//! Makes any load or store out of aligned accesses to cells of one type, which is all that the arrays
//! and buffers of DXIL allow.

use rcc_ir::*;

use crate::address::{Place, access_of};
use crate::bits;
use crate::emit::{self, Emitter, Values};

#[derive(Clone, Copy)]
pub struct Cells {
    pub ty: Type,
    /// Whether another thread may be writing to the rest of a cell, which then takes atomics.
    pub are_contended: bool,
}

/// Whether an access of type `ty` is one whole cell of that type.
pub fn is_aligned(function: &Function, place: &Place, promised: Align, ty: Type) -> bool {
    ty.bits() >= 8 && place.remainder(function, promised, ty.bits() / 8) == Some(0)
}

/// Replaces `inst`, which accesses `place` with at least the alignment `promised`.
pub fn run(
    module: &Module,
    function: &mut Function,
    inst: Value,
    (place, promised): (&Place, Align),
    cells: Cells,
) -> Result<()> {
    let Some((access, ty)) = access_of(function, inst) else {
        return Ok(());
    };
    if ty == cells.ty && is_aligned(function, place, promised, ty) {
        return Ok(());
    }
    if access.is_atomic() {
        return Err(Error::new(format!(
            "an atomic operation on {ty} is not aligned, or the memory there is made of {}",
            cells.ty
        )));
    }
    let size = cells.ty.bits() / 8;
    let (remainder, alignment) = (
        place.remainder(function, promised, size),
        place.alignment(function, promised),
    );
    let e = &Emitter::before(module, function, inst);
    let fitter = Fitter {
        e,
        cells,
        size: size.into(),
        access: Access {
            align: Align::of(size.into()),
            ..access
        },
    };
    let bytes = module.types.store_size(ty) as i64;
    let stored = e.operands(inst).get(1).map(|&value| e.defined(value));
    let pieces = match remainder {
        Some(skipped) => fitter.whole_cells(place, skipped.into(), bytes, stored)?,
        None => fitter.within_cells(place, alignment.bytes() as i64, bytes, stored)?,
    };
    let result = match stored {
        None => bits::extract(e, &pieces, 8 * i64::from(remainder.unwrap_or(0)), ty)?,
        Some(_) => inst,
    };
    emit::replace(function, inst, result);
    Ok(())
}

struct Fitter<'a, 'f> {
    e: &'a Emitter<'f>,
    cells: Cells,
    /// Of a cell.
    size: i64,
    access: Access,
}

impl Fitter<'_, '_> {
    fn integer(&self) -> Type {
        Type::int(self.cells.ty.bits())
    }

    /// The address of the cell that `place` is in.
    fn cell(&self, place: &Place) -> Value {
        let (e, size) = (self.e, self.size as u32);
        e.index(
            place.root.pointer(e),
            place.index(e, size),
            size,
            Flags::INBOUNDS,
        )
    }

    /// For an access that starts `skipped` bytes into a cell. Returns the cells, if it loads.
    fn whole_cells(
        &self,
        place: &Place,
        skipped: i64,
        bytes: i64,
        stored: Option<Value>,
    ) -> Result<Values> {
        let (e, first, mut loaded) = (self.e, self.cell(place), Values::new());
        for start in (-skipped..bytes).step_by(self.size as usize) {
            let address = e.offset(first, start + skipped);
            let Some(value) = stored else {
                loaded.push(e.load(self.cells.ty, address, self.access));
                continue;
            };
            if start >= 0 && start + self.size <= bytes {
                let cell = bits::extract(e, &[value], 8 * start, self.cells.ty)?;
                e.store(address, cell, self.access);
            } else {
                let covered = (bytes - start).min(self.size) - (-start).max(0);
                let mask = low_mask(8 * covered as u32) << (8 * (-start).max(0));
                let bits = bits::extract(e, &[value], 8 * start, self.integer())?;
                self.merge(address, bits, e.int(self.integer(), mask as i64));
            }
        }
        Ok(loaded)
    }

    /// For an access whose place in its cell is not known. It goes in pieces of `step` bytes, none of
    /// which can straddle two cells. Returns the pieces, if it loads.
    fn within_cells(
        &self,
        place: &Place,
        step: i64,
        bytes: i64,
        stored: Option<Value>,
    ) -> Result<Values> {
        let (e, integer, mut loaded) = (self.e, self.integer(), Values::new());
        for start in (0..bytes).step_by(step as usize) {
            let (place, piece) = (
                place.plus(start),
                Type::int(8 * step.min(bytes - start) as u32),
            );
            let shift = e.resize(e.shl(e.and(place.index(e, 1), self.size - 1), 3), integer);
            let address = self.cell(&place);
            let Some(value) = stored else {
                let cell = e.bitcast(e.load(self.cells.ty, address, self.access), integer);
                loaded.push(e.resize(e.lshr(cell, shift), piece));
                continue;
            };
            let bits = e.resize(bits::extract(e, &[value], 8 * start, piece)?, integer);
            let mask = e.int(integer, low_mask(piece.bits()) as i64);
            self.merge(address, e.shl(bits, shift), e.shl(mask, shift));
        }
        Ok(loaded)
    }

    /// Sets the bits of a cell that `mask` has.
    fn merge(&self, address: Value, bits: Value, mask: Value) {
        let (e, kept) = (self.e, self.e.xor(mask, -1));
        if self.cells.are_contended {
            let access = Access {
                ordering: AtomicOrdering::SeqCst,
                ..self.access
            };
            e.inst(
                Op::AtomicRmw(RmwOp::And, access),
                self.integer(),
                &[address, kept],
            );
            e.inst(
                Op::AtomicRmw(RmwOp::Or, access),
                self.integer(),
                &[address, bits],
            );
        } else {
            let old = e.bitcast(e.load(self.cells.ty, address, self.access), self.integer());
            let new = e.bitcast(e.or(e.and(old, kept), bits), self.cells.ty);
            e.store(address, new, self.access);
        }
    }
}
