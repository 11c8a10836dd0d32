//! The nodes that are one row of the table: see [`crate::intrinsics::pack`].

use rcc_codegen::dag::{Node, Reach, TargetOp};
use rcc_ir::Type;
use regalloc2::{Operand, VReg};
use smallvec::SmallVec;

use super::Lower;
use super::operands::{Arg, Named, Number};
use crate::inst::{Address, Shape};
use crate::intrinsics::unpack;
use crate::registers::vector;
use crate::table::{Field, View};

/// A lane of halves can be a factor only from the first sixteen registers.
const LOW_FACTOR: u8 = 7;

impl Lower<'_, '_> {
    /// The allocator knows no lists, so they take turns at the four runs of v16 to v31.
    fn next_list(&mut self) -> u8 {
        let lists = &mut self.extras().lists;
        *lists = (*lists + 1) % 4;
        16 + 4 * *lists
    }

    pub(super) fn operation(&mut self, node: Node, packed: TargetOp) -> Option<VReg> {
        let (dag, (op, shape)) = (self.dag, unpack(packed));
        let values: SmallVec<[Node; 4]> = match dag.ty(node) {
            Type::VOID => SmallVec::new(),
            Type::TOKEN => dag.results(node).collect(),
            _ => SmallVec::from_slice(&[node]),
        };
        let results: SmallVec<[VReg; 4]> = values
            .iter()
            .map(|&value| self.fresh(Shape::of(dag.ty(value))))
            .collect();
        let (mut outputs, mut inputs) =
            (results.iter().copied(), dag.operands(node).iter().copied());
        let mut next_input = || {
            inputs
                .next()
                .expect("the call was matched against this row")
        };
        let (mut args, accumulates) = (SmallVec::<[Arg; 8]>::new(), op.form().accumulates);
        for &field in &op.form().fields {
            match field {
                Field::Register {
                    count: count @ 2.., ..
                } => {
                    let first = self.next_list();
                    args.push(Named(first));
                    for place in (first..first + count).map(vector) {
                        let output = outputs.next();
                        args.extend(
                            output.map(|result| Arg::Hidden(Operand::reg_fixed_def(result, place))),
                        );
                        if output.is_none() || accumulates {
                            args.push(Arg::Hidden(Operand::reg_fixed_use(
                                self.source(next_input()),
                                place,
                            )));
                        }
                    }
                }
                Field::Register { view, count, .. } => args.push(match outputs.next() {
                    Some(result) if accumulates => Arg::Update(result, self.source(next_input())),
                    // The status of an exclusive store must not be in a register that it reads.
                    Some(result) if packed.reach == Reach::Anything => {
                        Arg::Register(Operand::reg_def_at_start(result))
                    }
                    Some(result) => Arg::Register(Operand::reg_def(result)),
                    None if view == View::Lane && count == 0 && shape.size() == 1 => Arg::Register(
                        Operand::reg_fixed_use(self.source(next_input()), vector(LOW_FACTOR)),
                    ),
                    None => self.input(next_input()),
                }),
                Field::Number(_) => args.push(Number(dag.as_signed(next_input()).unwrap_or(0))),
                Field::Address(_) => {
                    args.push(Arg::Memory(Address::at(self.register(next_input()), 0)))
                }
            }
        }
        args.extend((packed.reach != Reach::Operands).then_some(Arg::Ordered));
        self.op(op, shape, &args);
        if dag.ty(node) != Type::TOKEN {
            return results.first().copied();
        }
        self.define_results(node, &results);
        None
    }
}
