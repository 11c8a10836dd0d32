//! Constants that are more than the sum of their parts.

use rcc_ir::*;

pub fn too_deep() -> Error {
    let limit = Types::MAX_DEPTH;
    Error::new(format!("a constant nests deeper than the limit of {limit}"))
}

/// A cast, binary operation, comparison or select.
pub fn expression(
    types: &Types,
    op: Op,
    ty: Type,
    mut operands: Vec<Constant>,
) -> Result<Constant> {
    let operand_types: Vec<Type> = operands.iter().map(|operand| operand.ty).collect();
    verify_operation(types, op, ty, &operand_types)?;
    if op == Op::Cast(CastOp::Bitcast) && operand_types == [ty] {
        return Ok(operands.remove(0));
    }
    Ok(Constant::expression(ty, op, operands))
}

/// The elements of an array. Plain numbers go straight into bytes, so that a large table costs only
/// its own size.
pub struct Elements {
    element: Type,
    is_plain: bool,
    bytes: Vec<u8>,
    members: Vec<Constant>,
}

impl Elements {
    pub fn new(types: &Types, element: Type) -> Self {
        let is_number = element.is_int() || element.is_float();
        Elements {
            element,
            is_plain: is_number && u64::from(element.bits()) == 8 * types.size(element),
            bytes: Vec::new(),
            members: Vec::new(),
        }
    }

    #[inline]
    pub fn push(&mut self, member: Constant) {
        if self.is_plain
            && let Some(bits) = member.as_bits()
        {
            return self.bytes.extend(bits.le_bytes());
        }
        if std::mem::take(&mut self.is_plain) {
            let (element, width) = (self.element, self.element.bits());
            let earlier = self.bytes.chunks(width as usize / 8);
            let number = |chunk| Constant::from_bits(element, WideInt::from_le_bytes(width, chunk));
            self.members.extend(earlier.map(number));
        }
        self.members.push(member);
    }

    pub fn into_array(self, ty: Type) -> Constant {
        if self.is_plain {
            Constant::bytes(ty, &self.bytes)
        } else {
            Constant::aggregate(ty, self.members)
        }
    }
}
