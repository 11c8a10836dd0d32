//! Masked memory, lane by lane. A lane that is off touches nothing.

use rcc_ir::Intrinsic::*;
use rcc_ir::*;

use super::{Datum, Interpreter, Step};

impl Interpreter<'_> {
    /// `ty` is the vector that is loaded or stored.
    pub(super) fn masked_access(
        &mut self,
        intrinsic: Intrinsic,
        align: Align,
        ty: Type,
        operands: &[Datum],
    ) -> Step<Datum> {
        let loads = matches!(intrinsic, MaskedLoad | Gather | ExpandLoad);
        let order = if loads { [0, 1, 2] } else { [1, 2, 0] };
        let [address, mask, data] = order.map(|index| &operands[index]);
        let size = self.module.types.store_size(ty.scalar());
        let (mut lanes, mut offset) = (Vec::new(), 0);
        for lane in 0..ty.lanes() as usize {
            let is_on = !mask.part(lane).defined("a poison mask")?.is_zero();
            lanes.push(data.part(lane).clone());
            if is_on {
                let start = address.part(lane).defined("an access through poison")?;
                let place = Datum::int(64, start.word(0).wrapping_add(offset));
                let align = align.at_offset(offset);
                match loads {
                    true => lanes[lane] = self.load(&place, ty.scalar(), align)?,
                    false => drop(self.store(&place, data.part(lane), ty.scalar(), align)?),
                }
            }
            offset += match intrinsic {
                MaskedLoad | MaskedStore => size,
                ExpandLoad | CompressStore if is_on => size,
                _ => 0,
            };
        }
        Ok(if loads {
            Datum::List(lanes)
        } else {
            Datum::VOID
        })
    }
}

pub(super) fn active_lanes(lanes: u32, operands: &[Datum]) -> Datum {
    let lane = |lane: u32| match operands {
        [Datum::Bits(first), Datum::Bits(count)] => {
            let is_active = first.low_u128() + u128::from(lane) < count.low_u128();
            Datum::int(1, is_active.into())
        }
        _ => Datum::Poison,
    };
    Datum::List((0..lanes).map(lane).collect())
}
