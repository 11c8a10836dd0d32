//! Cuts values into the parts in which they cross a call, and joins those again.

use rcc_ir::{Align, BinaryOp, CastOp, Convention, Param, ParamFlags, Type};

use super::{Part, Parts};
use crate::dag::{Dag, Kind, Node, Nodes};

impl Dag<'_> {
    /// The type in which a scalar or vector crosses a call.
    #[inline]
    fn passed_type(&self, ty: Type, flags: ParamFlags) -> Type {
        if self.is_word(ty) {
            return ty;
        }
        if ty.is_int() && flags.intersects(ParamFlags::ZEROEXT | ParamFlags::SIGNEXT) {
            let (register, count) = self.register_types(ty);
            return Type::int((register.bits() * count).clamp(32, Type::MAX_INT_BITS));
        }
        match self.wide_mask_type(ty) {
            Some(wide) => wide,
            // Other compilers leave the bits above a flag unspecified.
            _ if ty.scalar() == Type::I1 => ty.with_scalar(Type::I8),
            _ => ty,
        }
    }

    pub(crate) fn describe(
        &self,
        convention: Convention,
        ty: Type,
        param: &Param,
        parts: &mut Parts,
    ) {
        let whole = self.passed_type(ty, param.flags);
        let (register, count) = match self.target.carrier(convention, whole) {
            Some(carrier) => (carrier, whole.bits().div_ceil(carrier.bits())),
            None => self.register_types(whole),
        };
        let packed = match whole != ty && register.is_int() && count == 1 {
            true => {
                self.register_types(self.passed_type(ty, ParamFlags::empty()))
                    .0
            }
            false => register,
        };
        for index in 0..count {
            parts.push(Part {
                ty: register,
                flags: param.flags,
                whole,
                index,
                copied: None,
                source_align: param.align.unwrap_or(Align::ONE),
                align: param.stack_align.filter(|_| index == 0),
                starts_argument: index == 0,
                in_array: false,
                is_variadic: false,
                is_unnamed: false,
                packed,
            });
        }
    }

    /// Appends the parts of a value that [`Self::describe`] has described.
    pub(crate) fn send(
        &mut self,
        convention: Convention,
        value: Node,
        flags: ParamFlags,
        values: &mut Nodes,
    ) {
        let ty = self.ty(value);
        let signed = flags.contains(ParamFlags::SIGNEXT) || ty.lanes() > 1;
        let passed = self.resize(value, self.passed_type(ty, flags), signed);
        match self.target.carrier(convention, self.ty(passed)) {
            Some(carrier) => self.push_pieces(passed, carrier, values),
            None => self.push_registers(passed, values),
        }
    }

    fn push_pieces(&mut self, value: Node, carrier: Type, pieces: &mut Nodes) {
        let (bits, each) = (self.ty(value).bits(), carrier.bits());
        let integer = self.bitcast(value, Type::int(bits));
        for first in (0..bits).step_by(each as usize) {
            let lowered = self.binary_int(BinaryOp::LShr, integer, first);
            let piece = self.resize_with(Kind::Widen, lowered, Type::int(each));
            pieces.push(self.bitcast(piece, carrier));
        }
    }

    /// The `ty` whose parts come next in `values`.
    pub(crate) fn receive(
        &mut self,
        convention: Convention,
        ty: Type,
        flags: ParamFlags,
        values: &mut &[Node],
    ) -> Node {
        let passed_type = self.passed_type(ty, flags);
        let mut passed = match self.target.carrier(convention, passed_type) {
            Some(carrier) => self.take_pieces(passed_type, carrier, values),
            None => self.take_registers(passed_type, values),
        };
        if passed_type == ty {
            return passed;
        }
        if passed_type == self.pointer && self.target.trusts_extensions() {
            let (bits, signed) = (ty.bits() as u8, flags.contains(ParamFlags::SIGNEXT));
            passed = self.node(Kind::Extended { bits, signed }, passed_type, &[passed]);
        }
        self.cast(CastOp::Trunc, passed, ty)
    }

    fn take_pieces(&mut self, ty: Type, carrier: Type, pieces: &mut &[Node]) -> Node {
        let integer = Type::int(ty.bits());
        let mut bits = self.int(integer, 0);
        for first in (0..ty.bits()).step_by(carrier.bits() as usize) {
            let &piece = pieces.split_off_first().expect("every part was described");
            let piece = self.bitcast(piece, Type::int(carrier.bits()));
            let wide = self.resize(piece, integer, false);
            let placed = self.binary_int(BinaryOp::Shl, wide, first);
            bits = self.binary(BinaryOp::Or, bits, placed);
        }
        self.bitcast(bits, ty)
    }
}
