//! `dxil-op-lower`: turns the scalar intrinsics that are left into DXIL's operations.

use rcc_ir::*;

use super::{each, tidy};
use crate::emit::{self, Emitter, Values};
use crate::intrinsics::{self, Meaning};
use crate::operations::{Operation, barrier};
use crate::shader::{Shader, Stage};
use crate::signature::{self, Direction, Element, Semantic};

pub fn run(program: &mut Program) -> Result<()> {
    let shader = Shader::new(&program.module)?;
    let lowering = Lowering {
        stage: shader.stage,
        inputs: signature::read(&program.module, &shader, Direction::Input)?,
        outputs: signature::read(&program.module, &shader, Direction::Output)?,
    };
    each(program, |module, function| {
        emit::rewrite(module, function, |e, inst| lowering.lower(e, inst))?;
        tidy::run(module, function)
    })
}

struct Lowering {
    stage: Stage,
    inputs: Vec<Element>,
    outputs: Vec<Element>,
}

/// The operation that does what one of LLVM's intrinsics does.
fn counterpart(intrinsic: Intrinsic, ty: Type) -> Option<Operation> {
    use {Intrinsic as I, Operation::*};
    Some(match intrinsic {
        I::Fabs => FAbs,
        I::Sqrt => Sqrt,
        I::Floor => RoundDown,
        I::Ceil => RoundUp,
        I::Trunc => RoundToZero,
        I::Rint | I::NearbyInt | I::RoundEven => RoundNearest,
        I::Sin => Sin,
        I::Cos => Cos,
        I::Tan => Tan,
        I::Asin => Asin,
        I::Acos => Acos,
        I::Atan => Atan,
        I::Sinh => Hsin,
        I::Cosh => Hcos,
        I::Tanh => Htan,
        I::Exp2 => Exp,
        I::Log2 => Log,
        I::MinNum | I::MinimumNum => FMin,
        I::MaxNum | I::MaximumNum => FMax,
        I::Fma if ty == Type::F64 => Fma,
        I::Fma | I::FMulAdd => FMad,
        I::SMin => IMin,
        I::SMax => IMax,
        I::UMin => UMin,
        I::UMax => UMax,
        I::BitReverse => Bfrev,
        I::Ctpop if ty == Type::I32 => Countbits,
        _ => return None,
    })
}

impl Lowering {
    fn lower(&self, e: &Emitter, inst: Value) -> Result<Option<Value>> {
        let (ty, mut arguments) = (e.ty(inst), e.operands(inst));
        let meaning = intrinsics::meaning(e.module, &e.function(), inst);
        Ok(Some(match (e.op(inst), meaning) {
            (Op::Fence(_, SyncScope::SingleThread), _) => inst,
            (Op::Fence(..), _) if self.stage == Stage::Compute => {
                self.barrier(e, barrier::DEVICE | barrier::GROUP)?
            }
            (Op::Fence(..), _) => self.barrier(e, barrier::DEVICE)?,
            (_, Some(Meaning::Barrier(mode))) => self.barrier(e, mode)?,
            (_, Some(Meaning::Lanes(operation, more))) => {
                check_axis(e, operation, &arguments)?;
                let overload = match arguments.first() {
                    Some(&first) if operation != Operation::MakeDouble => e.ty(first),
                    _ => ty,
                };
                arguments.extend(more.iter().map(|&byte| e.int(Type::I8, byte.into())));
                e.operation(operation, overload, ty, &arguments)?
            }
            (_, Some(Meaning::Ballot)) => {
                let words = e.module.types.tuple(&[Type::I32; 4])?;
                let ballot = e.operation(Operation::WaveActiveBallot, ty, words, &arguments)?;
                e.assemble(ty, &[0, 1, 2, 3].map(|index| e.member(ballot, index)))
            }
            (_, Some(Meaning::Input)) => self.input(e, ty, &arguments)?,
            (_, Some(Meaning::Output)) => self.output(e, &arguments).map(|()| inst)?,
            (Op::Intrinsic(intrinsic, _), None) => match counterpart(intrinsic, ty) {
                Some(operation) => e.operation(operation, ty, ty, &arguments)?,
                None => return Ok(None),
            },
            _ => return Ok(None),
        }))
    }

    fn barrier(&self, e: &Emitter, mode: u8) -> Result<Value> {
        if self.stage != Stage::Compute && mode != barrier::DEVICE {
            return Err(Error::new(format!(
                "a {} shader has no group, so it cannot use a barrier for one",
                self.stage.keyword()
            )));
        }
        e.operation(Operation::Barrier, Type::VOID, Type::VOID, &[e.word(mode)])
    }

    fn input(&self, e: &Emitter, ty: Type, arguments: &[Value]) -> Result<Value> {
        let (element, places) = find_columns(e, &self.inputs, Direction::Input, ty, arguments)?;
        let scalar = ty.scalar();
        let load = |place: [Value; 3]| match element.semantic {
            Semantic::SampleIndex => e.operation(Operation::SampleIndex, scalar, scalar, &[]),
            _ => {
                let arguments = [&place[..], &[e.unused(Type::I32)]].concat();
                e.operation(Operation::LoadInput, scalar, scalar, &arguments)
            }
        };
        let lanes: Values = places.into_iter().map(load).collect::<Result<_>>()?;
        Ok(e.assemble(ty, &lanes))
    }

    fn output(&self, e: &Emitter, arguments: &[Value]) -> Result<()> {
        let ty = e.ty(arguments[5]);
        let (_, places) = find_columns(e, &self.outputs, Direction::Output, ty, arguments)?;
        for (place, lane) in places.into_iter().zip(e.lanes(arguments[5])) {
            let arguments = [&place[..], &[lane]].concat();
            e.operation(Operation::StoreOutput, ty.scalar(), Type::VOID, &arguments)?;
        }
        Ok(())
    }
}

fn check_axis(e: &Emitter, operation: Operation, arguments: &[Value]) -> Result<()> {
    use Operation::{GroupId, ThreadId, ThreadIdInGroup};
    let takes_axis = matches!(operation, ThreadId | GroupId | ThreadIdInGroup);
    if takes_axis && !matches!(e.as_signed(arguments[0]), Some(0..=2)) {
        return Err(Error::new(
            "the axis of a thread or group id must be the constant 0, 1 or 2",
        ));
    }
    Ok(())
}

/// The element that an input or output names, and the element, row and column for each lane.
fn find_columns<'s>(
    e: &Emitter,
    signature: &'s [Element],
    direction: Direction,
    ty: Type,
    arguments: &[Value],
) -> Result<(&'s Element, Vec<[Value; 3]>)> {
    let fail = |fault: &str| {
        let name = ["load.input", "store.output"][direction as usize];
        let list = direction.metadata_name();
        Error::new(format!("@llvm.dx.{name} {}", fault.replace("LIST", list)))
    };
    if signature.is_empty() {
        return Err(fail(
            "needs a signature, and the module has no !LIST to give it",
        ));
    }
    let (number, row) = (arguments[1], e.defined(arguments[2]));
    let element = e.as_signed(number).and_then(|x| signature.get(x as usize));
    let element = element.ok_or_else(|| fail("names no element of !LIST"))?;
    let last_start = i64::from(element.columns) - i64::from(ty.lanes());
    let first = e
        .as_signed(arguments[3])
        .filter(|x| (0..=last_start).contains(x));
    let has_row = (e.as_signed(row)).is_none_or(|row| (0..element.rows.into()).contains(&row));
    let Some(first) = first.filter(|_| has_row && ty.scalar() == element.ty) else {
        return Err(fail(
            "does not fit the type, rows or columns of its element in !LIST",
        ));
    };
    let columns = first..first + i64::from(ty.lanes());
    Ok((
        element,
        columns
            .map(|column| [number, row, e.int(Type::I8, column)])
            .collect(),
    ))
}
