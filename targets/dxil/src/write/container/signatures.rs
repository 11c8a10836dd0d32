//! The `ISG1` and `OSG1` parts: a record for each row of a signature, and then the names.

use super::{bytes, padded};
use crate::signature::{Direction, Element};
use rcc_ir::Type;

const HEADER_SIZE: u32 = 8;
const RECORD_SIZE: u32 = 32;

/// A container numbers the types of components in its own way.
pub fn component_number(element: &Element) -> u8 {
    match (element.ty, element.is_signed) {
        (Type::I32, false) => 1,
        (Type::I32, true) => 2,
        (Type::F32, _) => 3,
        (Type::I16, false) => 4,
        (Type::I16, true) => 5,
        _ => 6,
    }
}

pub fn write(elements: &[Element], direction: Direction) -> Vec<u8> {
    let count: u32 = elements.iter().map(|element| element.rows).sum();
    let (mut names, mut name_offsets, mut records) = (Vec::new(), Vec::new(), Vec::new());
    for (number, element) in elements.iter().enumerate() {
        let namesake = elements[..number]
            .iter()
            .position(|other| other.name == element.name);
        let name = namesake.map_or(
            HEADER_SIZE + RECORD_SIZE * count + names.len() as u32,
            |x| name_offsets[x],
        );
        name_offsets.push(name);
        if namesake.is_none() {
            names.extend([&element.name[..], &[0]].concat());
        }
        let [mask, used] =
            [element.mask(), element.used].map(|x| u32::from(x) << element.first_column());
        // For an output, the second mask has the columns that are never written.
        let masks = mask
            | if direction == Direction::Input {
                used
            } else {
                used ^ 15
            } << 8;
        for (row, index) in (0..).zip(element.indexes()) {
            let register = element.register.map_or(u32::MAX, |place| place.0 + row);
            let ty = component_number(element).into();
            records.push((
                (register, name),
                [0, name, index, element.system_value, ty, register, masks, 0],
            ));
        }
    }
    records.sort_by_key(|record| record.0);
    let records: Vec<u32> = records.into_iter().flat_map(|record| record.1).collect();
    padded([bytes(&[count, HEADER_SIZE]), bytes(&records), names].concat())
}
