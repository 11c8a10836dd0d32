//! Turns a call of an MVE intrinsic into a node, once it is known to have an instruction.

use rcc_codegen::dag::{Dag, Kind, Node, Nodes};
use rcc_ir::{Error, Result, Type};
use smallvec::SmallVec;

use super::{BITS, Call, Home, Operation, Part, Plan, full, is_predicate, stem};
use crate::Arm;
use crate::encode::size;
use crate::features::Features;
use crate::inst::{Arg, Bank, Indexing, Inst, Register};
use crate::lower::mismatch;
use crate::mnemonic::Mnemonic::{Vmrs, Vmsr};

/// The predicate of two lanes is every other lane of one of four.
const EVERY_OTHER: [i32; 2] = [0, 2];

fn is_long(ty: Type) -> bool {
    ty.is_vector() && ty.lanes() == 2
}

/// The types in which a node gives a result of an intrinsic.
fn held_types(ty: Type) -> impl Iterator<Item = Type> {
    let (held, count) = match ty {
        Type::I64 => (Type::I32, 2),
        Type::F16 | Type::F32 => (Type::I32, 1),
        _ if is_long(ty) && is_predicate(ty) => (ty.vector(4), 1),
        _ if is_long(ty) && ty.bits() == BITS => (full(Type::I32), 1),
        _ => (ty, 1),
    };
    std::iter::repeat_n(held, count)
}

/// An argument as the node takes it.
fn hold(dag: &mut Dag, value: Node) -> Node {
    let ty = dag.ty(value);
    match dag.kind(value) {
        _ if matches!(ty, Type::F16 | Type::F32) => {
            let bits = dag.to_int(value);
            dag.resize_with(Kind::Widen, bits, Type::I32)
        }
        _ if !is_long(ty) => value,
        _ if ty.bits() == BITS => dag.bitcast(value, full(Type::I32)),
        // What another intrinsic gave has both bits of each pair already.
        Kind::Shuffle(mask)
            if dag.mask(mask) == EVERY_OTHER
                && matches!(Operation::of(dag, dag.operand(value, 0)), Some(Operation::Call(call)) if call.is_long) =>
        {
            dag.operand(value, 0)
        }
        _ => dag.shuffle(value, value, [0, 0, 1, 1]),
    }
}

/// The opposite of [`held_types`].
fn release(dag: &mut Dag, ty: Type, held: &mut &[Node]) -> Node {
    if ty == Type::I64 {
        return dag.take_registers(ty, held);
    }
    let &first = held.split_off_first().expect("each type has a node");
    if ty.is_float() {
        let bits = dag.resize(first, Type::int(ty.bits()), false);
        return dag.bitcast(bits, ty);
    }
    match is_long(ty) && is_predicate(ty) {
        true => dag.shuffle(first, first, EVERY_OTHER),
        false => dag.bitcast(first, ty),
    }
}

impl Plan {
    /// The instruction with some registers that fit its parts.
    fn sample(&self) -> Inst {
        let mut args = SmallVec::<[Arg; 6]>::new();
        for (index, &part) in (0u8..).zip(&self.parts) {
            let (core, vector) = (
                Register::core(2 * index),
                Register {
                    bank: Bank::Q,
                    number: index,
                },
            );
            args.push(match part {
                Part::Result(home, _) | Part::Input(home, _) => match home {
                    Home::Predicate if matches!(self.name, Vmrs | Vmsr) => Arg::Name("p0"),
                    Home::Predicate => continue,
                    Home::Vector => vector.into(),
                    Home::Odd => Register::core(2 * index + 1).into(),
                    Home::Core | Home::Even => core.into(),
                },
                Part::Either(_) => vector.into(),
                Part::Scalar(_) => core.into(),
                Part::Literal(arg) => arg,
                Part::Place(_) => Arg::Memory(core, 0, Indexing::Offset),
                Part::Offsets(_, _, shift) => Arg::Indexed(core, vector, shift),
                Part::Bases { offset, .. } => Arg::Memory(vector, offset, Indexing::Offset),
            });
        }
        Inst {
            data: self.data,
            ..Inst::new(self.name, &args)
        }
    }

    /// Whether it gives one register for each of these types, in some order.
    fn gives(&self, types: &[Type]) -> bool {
        let homes = self.parts.iter().filter_map(|part| match *part {
            Part::Result(home, _) => Some(home),
            Part::Bases { steps: true, .. } => Some(Home::Vector),
            _ => None,
        });
        let mut left = SmallVec::<[Type; 4]>::from_slice(types);
        let mut homes = homes.chain(self.carry.map(|_| Home::Core));
        let are_found = homes.all(|home| {
            let found = left.iter().position(|&ty| home.holds(ty));
            found.map(|index| left.remove(index)).is_some()
        });
        are_found && left.is_empty()
    }
}

/// Whether these are two or four like vectors.
fn is_group(types: &[Type]) -> bool {
    matches!(types.len(), 2 | 4)
        && types
            .iter()
            .all(|&ty| ty == types[0] && Home::Vector.holds(ty))
}

/// One of the operations that are not in the table, if the arguments fit it.
fn own_operation(
    dag: &Dag,
    name: &str,
    results: &[Type],
    arguments: &[Node],
) -> Option<Result<Operation>> {
    let types: SmallVec<[Type; 6]> = arguments.iter().map(|&node| dag.ty(node)).collect();
    let last = arguments.last().and_then(|&last| dag.as_int(last));
    let count = if name.contains('2') { 2 } else { 4 };
    let (operation, fits) = match (name, &types[..]) {
        ("vld2q" | "vld4q", _) => (
            Operation::LoadGroup,
            types[..] == [Type::I32] && results.len() == count && is_group(results),
        ),
        ("vst2q" | "vst4q", [Type::I32, vectors @ .., Type::I32]) => (
            Operation::StoreGroup,
            vectors.len() == count
                && is_group(vectors)
                && results.is_empty()
                && last.is_some_and(|stage| stage < count as u64),
        ),
        ("loop.start", [Type::I32, Type::I32]) => (
            Operation::LoopStart,
            results == [Type::I32] && matches!(last, Some(4 | 8 | 16)),
        ),
        ("loop.step", [Type::I32]) => (Operation::LoopStep, results == [Type::I32]),
        _ => return None,
    };
    Some(fits.then_some(operation).ok_or_else(mismatch))
}

impl Arm {
    /// `name` is without `llvm.arm.mve.`.
    pub(crate) fn vector_intrinsic(
        &self,
        dag: &mut Dag,
        name: &str,
        results: &[Type],
        given: &[Node],
    ) -> Result<Option<Nodes>> {
        let name = stem(name);
        let needs = if name == "loop.step" {
            Features::LOOPS
        } else {
            Features::MVE
        };
        if !self.has(needs) {
            return Err(Error::new("this processor has no MVE"));
        }
        if let ("vreinterpretq", &[ty], &[value]) = (name, results, given) {
            let fits = Home::Vector.holds(ty) && Home::Vector.holds(dag.ty(value));
            fits.then_some(()).ok_or_else(mismatch)?;
            return Ok(Some(Nodes::from_slice(&[dag.bitcast(value, ty)])));
        }
        if let Some(operation) = own_operation(dag, name, results, given) {
            return dag.target_node(operation?.op(), results, given).map(Some);
        }
        let Some(mut call) = Call::named(name) else {
            return Ok(None);
        };
        let mut types = given
            .iter()
            .map(|&node| dag.ty(node))
            .chain(results.iter().copied());
        call.is_long = types.any(is_long);
        let arguments: Nodes = given.iter().map(|&value| hold(dag, value)).collect();
        let held: SmallVec<[Type; 4]> = results.iter().copied().flat_map(held_types).collect();
        self.check_call(dag, call, &held, &arguments)?;
        let nodes = dag.target_node(Operation::Call(call).op(), &held, &arguments)?;
        let mut nodes = &nodes[..];
        Ok(Some(
            results
                .iter()
                .map(|&ty| release(dag, ty, &mut nodes))
                .collect(),
        ))
    }

    fn check_call(
        &self,
        dag: &Dag,
        call: Call,
        results: &[Type],
        arguments: &[Node],
    ) -> Result<()> {
        let vector = results.iter().copied().find(|ty| ty.is_vector());
        let plan = call.plan(dag, arguments, vector);
        let plan = plan
            .filter(|plan| plan.gives(results))
            .ok_or_else(mismatch)?;
        match size(&plan.sample(), self.features) {
            Some(_) => Ok(()),
            None => Err(Error::new(format!(
                "this processor has no '{}' with these operands",
                plan.name.keyword()
            ))),
        }
    }
}
