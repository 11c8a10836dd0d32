//! Constants, and the operations that only compute, on scalars, vectors and aggregates.

use rcc_ir::*;

use super::{Datum, Interpreter, Step, arithmetic, floats, intrinsics, memory};

impl Interpreter<'_> {
    /// The type and byte offset of each lane or member; `None` for a scalar.
    pub(super) fn parts(&self, ty: Type) -> Option<Vec<(Type, u64)>> {
        let types = &self.module.types;
        if !ty.is_vector() {
            return ty.is_composite().then(|| types.members(ty).collect());
        }
        let size = types.store_size(ty.scalar());
        Some(
            (0..ty.lanes().into())
                .map(|lane: u64| (ty.scalar(), lane * size))
                .collect(),
        )
    }

    pub(super) fn width(&self, ty: Type) -> u32 {
        self.module.layout().scalar_bits(ty)
    }

    pub(super) fn constant(&mut self, constant: &Constant) -> Datum {
        let ty = constant.ty;
        if let Some(parts) = self.parts(ty) {
            let member = |index| {
                constant
                    .member(&self.module.types, index)
                    .expect("a plain constant")
            };
            let members: Vec<Constant> = (0..parts.len() as u64).map(member).collect();
            return Datum::List(members.iter().map(|member| self.constant(member)).collect());
        }
        match &constant.kind {
            ConstantKind::Bits(bits) => Datum::Bits(bits.clone()),
            ConstantKind::Zero => Datum::int(self.width(ty), 0),
            ConstantKind::Poison => Datum::Poison,
            ConstantKind::Undef => Datum::Bits(self.arbitrary(self.width(ty))),
            &ConstantKind::Global { id, offset } => {
                Datum::int(64, memory::address_of(id).wrapping_add_signed(offset))
            }
            ConstantKind::Expression(expression) => {
                let operands: Vec<Datum> = expression
                    .operands
                    .iter()
                    .map(|x| self.constant(x))
                    .collect();
                let types = [expression.operands[0].ty, ty];
                self.compute(expression.op, Flags::empty(), types, &operands)
                    .unwrap_or(Datum::Poison)
            }
            kind => panic!("the interpreter does not know {kind:?}"),
        }
    }

    /// `from` is the type of the first operand, and `to` that of the result.
    pub(super) fn compute(
        &mut self,
        op: Op,
        flags: Flags,
        [from, to]: [Type; 2],
        operands: &[Datum],
    ) -> Step<Datum> {
        let lane = |index: &Datum| match index {
            Datum::Bits(bits) => bits.to_u64().filter(|&lane| lane < from.lanes().into()),
            _ => None,
        };
        Ok(match (op, operands) {
            (Op::Freeze, [value]) => self.freeze(value, to),
            (Op::Select, [Datum::Poison, ..]) => self.constant(&Constant::poison(to)),
            (Op::Select, [Datum::Bits(test), if_true, if_false]) => {
                (if test.is_zero() { if_false } else { if_true }).clone()
            }
            (Op::ExtractValue(index), [whole]) => whole.part(index as usize).clone(),
            (Op::InsertValue(index), [whole, part]) => with_part(whole, index.into(), part),
            (Op::ExtractElement, [vector, index]) => {
                lane(index).map_or(Datum::Poison, |lane| vector.part(lane as usize).clone())
            }
            (Op::InsertElement, [vector, element, index]) => match lane(index) {
                Some(lane) => with_part(vector, lane, element),
                None => self.constant(&Constant::poison(to)),
            },
            (Op::Cast(CastOp::Bitcast), [value]) => self.reinterpret(value, from, to),
            (Op::Intrinsic(intrinsic, _), [start @ .., Datum::List(lanes)])
                if let Some(step) = intrinsics::reduction_step(intrinsic) =>
            {
                let mut terms = start.iter().chain(lanes).cloned();
                let first = terms.next().expect("a vector has lanes");
                terms.try_fold(first, |all, term| {
                    self.compute(step, flags, [to; 2], &[all, term])
                })?
            }
            _ if to.is_vector() => {
                let compute = |lane| {
                    let operands: Vec<Datum> =
                        operands.iter().map(|x| x.part(lane).clone()).collect();
                    self.compute(op, flags, [from.scalar(), to.scalar()], &operands)
                };
                Datum::List((0..to.lanes() as usize).map(compute).collect::<Step<_>>()?)
            }
            (Op::Intrinsic(intrinsic, _), _) if to.is_composite() => {
                intrinsics::with_overflow(intrinsic, operands)
            }
            _ => self
                .scalar(op, flags, [from, to], operands)?
                .map_or(Datum::Poison, Datum::Bits),
        })
    }

    /// `None` is poison.
    fn scalar(
        &mut self,
        op: Op,
        flags: Flags,
        [from, to]: [Type; 2],
        operands: &[Datum],
    ) -> Step<Option<WideInt>> {
        if let (Op::Binary(op), [dividend, divisor]) = (op, operands) {
            arithmetic::check_division(op, dividend, divisor)?;
        }
        let bits: Vec<&WideInt> = operands.iter().filter_map(|x| x.defined("").ok()).collect();
        if bits.len() < operands.len() {
            return Ok(None);
        }
        Ok(match op {
            _ if from.is_float() || to.is_float() => {
                let result = floats::operation(op, &bits, self.width(to));
                self.made_a_choice |= to.is_float() && result.as_ref().is_some_and(floats::is_nan);
                result
            }
            Op::Binary(op) => arithmetic::binary(op, flags, bits[0], bits[1]),
            Op::ICmp(predicate) => arithmetic::compare(predicate, flags, bits[0], bits[1]),
            Op::Cast(op) => arithmetic::cast(op, flags, bits[0], self.width(to)),
            Op::Address { scale, offset } => {
                let index = bits.get(1).map_or(0, |index| index.word(0) as i64);
                let address =
                    self.memory
                        .step(bits[0].word(0), [index, scale.into(), offset], flags);
                address.map(|address| WideInt::new(64, address.into()))
            }
            Op::Intrinsic(intrinsic, _) => intrinsics::pure(intrinsic, &bits, self.width(to)),
            _ => panic!("the interpreter does not know {op:?}"),
        })
    }

    fn freeze(&mut self, value: &Datum, ty: Type) -> Datum {
        match (self.parts(ty), value) {
            (Some(parts), _) => {
                let freeze = |(index, (ty, _))| self.freeze(value.part(index), ty);
                Datum::List(parts.into_iter().enumerate().map(freeze).collect())
            }
            (None, Datum::Poison) => Datum::Bits(self.arbitrary(self.width(ty))),
            (None, _) => value.clone(),
        }
    }

    /// A lane of the result is poison if any of its bits comes from a lane that is.
    fn reinterpret(&self, value: &Datum, from: Type, to: Type) -> Datum {
        let (source, width) = (self.width(from), self.width(to));
        let lane = |lane: u32| {
            let mut bits = WideInt::zero(width);
            for bit in 0..width {
                let position = lane * width + bit;
                match value.part((position / source) as usize) {
                    Datum::Bits(x) if x.bit(position % source) => {
                        bits = bits.or(&WideInt::single_bit(width, bit));
                    }
                    Datum::Bits(_) => {}
                    _ => return Datum::Poison,
                }
            }
            Datum::Bits(bits)
        };
        if to.is_vector() {
            Datum::List((0..to.lanes()).map(lane).collect())
        } else {
            lane(0)
        }
    }
}

fn list(whole: &Datum) -> &[Datum] {
    match whole {
        Datum::List(parts) => parts,
        _ => panic!("a vector or aggregate is always a list"),
    }
}

fn with_part(whole: &Datum, index: u64, part: &Datum) -> Datum {
    let mut parts = list(whole).to_vec();
    parts[index as usize] = part.clone();
    Datum::List(parts)
}

pub(super) fn shuffle(mask: &[i32], vectors: &[Datum]) -> Datum {
    let lanes = [list(&vectors[0]), list(&vectors[1])].concat();
    let pick =
        |&lane: &i32| usize::try_from(lane).map_or(Datum::Poison, |lane| lanes[lane].clone());
    Datum::List(mask.iter().map(pick).collect())
}
