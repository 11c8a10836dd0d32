//! Inductions as vectors, each made when it is first asked for, and in lanes of the width asked for.

use rcc_ir::*;

use super::super::counters::{Counter, arithmetic_int};
use super::Widener;

/// A vector phi that moves by `step` with each copy of the body.
pub(super) struct Ramp {
    /// The scalar phi that it stands for, and its lane.
    key: (Value, Type),
    phi: Value,
    current: Value,
    op: BinaryOp,
    step: Value,
}

impl Widener<'_> {
    pub(super) fn induction(&mut self, phi: Value, lane: Type) -> Value {
        let (counter, whole) = (self.candidate.outset.counters[&phi], self.function.ty(phi));
        if lane.is_pointer() {
            let index_type = self.function.ty(counter.step);
            let start = self.function.int(index_type, 0);
            let operands = [
                self.whole(counter.start),
                self.ramp((phi, index_type), Counter { start, ..counter }),
            ];
            let ty = lane.vector(self.lanes);
            return self.inside().inst(
                Op::Address {
                    scale: 1,
                    offset: 0,
                },
                ty,
                &operands,
            );
        }
        if counter.narrowing.is_none() {
            return self.ramp((phi, lane), counter);
        }
        let (unwrapped, step) = (self.ramp((phi, whole), counter), self.whole(counter.step));
        let (wrapped, ty) = (
            counter.wrap(&mut self.inside(), unwrapped, step),
            lane.vector(self.lanes),
        );
        self.inside().resize(wrapped, ty, false)
    }

    /// The number of each lane's iteration, from 1.
    pub(super) fn iteration_numbers(&mut self, lane: Type) -> Value {
        let one = self.function.int(lane, 1);
        self.ramp(
            (Value::NONE, lane),
            Counter {
                start: one,
                step: one,
                op: BinaryOp::Add,
                narrowing: None,
            },
        )
    }

    fn ramp(&mut self, key @ (_, lane): (Value, Type), counter: Counter) -> Value {
        if let Some(ramp) = self.ramps.iter().find(|ramp| ramp.key == key) {
            return ramp.current;
        }
        let (first, lanes) = (self.first, self.lanes);
        let origin = counter.unwrapped_at(&mut self.before(), first);
        let (origins, pace) = (
            self.invariant(origin, lane),
            self.invariant(counter.step, lane),
        );
        let (offsets, step) = if lane.is_float() {
            let numbers = [
                self.steps(Type::I32, 1),
                self.function.int(Type::I32.vector(lanes), lanes.into()),
            ];
            let mut builder = self.before();
            let scale = |numbers: Value| {
                let numbers = builder.cast(CastOp::SiToFp, numbers, lane.vector(lanes));
                builder.binary(BinaryOp::FMul, numbers, pace)
            };
            numbers.map(scale).into()
        } else {
            let numbers = self.steps(lane, 1);
            let step = arithmetic_int(
                &mut self.before(),
                BinaryOp::Mul,
                counter.step,
                lanes.into(),
            );
            (
                self.before().binary(BinaryOp::Mul, pace, numbers),
                self.invariant(step, lane),
            )
        };
        let mut start = self.before().binary(counter.op, origins, offsets);
        if lane.is_float() {
            // Zero times an infinite step is NaN.
            start = self.before().insert_lane(start, origin, 0);
        }
        let phi = self.phi(start);
        self.ramps.push(Ramp {
            key,
            phi,
            current: phi,
            op: counter.op,
            step,
        });
        phi
    }

    /// Every copy asks for the same ramps, so all of them exist by the end of the first.
    pub(super) fn advance_ramps(&mut self) {
        for index in 0..self.ramps.len() {
            let Ramp {
                current, op, step, ..
            } = self.ramps[index];
            self.ramps[index].current = self.inside().binary(op, current, step);
        }
    }

    pub(super) fn close_ramps(&mut self) {
        for ramp in &self.ramps {
            self.function.push_operand(ramp.phi, ramp.current);
        }
    }
}
