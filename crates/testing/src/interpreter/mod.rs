//! Runs IR by the letter of LLVM's language reference. It shares no code with constant folding, so
//! that each checks the other.
//!
//! Where the language leaves a choice (`undef`, frozen poison, a NaN's bits), the interpreter makes
//! an arbitrary one and notes that it did: such a run is no standard to hold another to.

mod arithmetic;
mod calls;
mod floats;
mod intrinsics;
mod masked;
mod memory;
mod values;

use rcc_ir::*;

pub use calls::Event;
use memory::Memory;

/// A value at run time. A pointer is 64 bits.
#[derive(Clone, Debug, PartialEq)]
pub enum Datum {
    Poison,
    Bits(WideInt),
    /// The lanes of a vector or the members of an aggregate; none for `void`.
    List(Vec<Datum>),
}

/// Why a function did not return.
#[derive(Clone, Debug, PartialEq)]
pub enum Stop {
    Unwound(Datum),
    Undefined(&'static str),
    OutOfFuel,
}

type Step<T> = std::result::Result<T, Stop>;

/// All that can be seen of a run.
#[derive(Clone, Debug, PartialEq)]
pub struct Outcome {
    pub result: Step<Datum>,
    /// The calls of functions outside the module, and last the end of the run.
    pub events: Vec<Event>,
    made_a_choice: bool,
}

impl Outcome {
    /// Whether every correct translation of the program must behave as this run did.
    pub fn is_binding(&self) -> bool {
        !self.made_a_choice && matches!(self.result, Ok(_) | Err(Stop::Unwound(_)))
    }

    /// Whether a correct translation of the program that gave this outcome may give `other`.
    pub fn allows(&self, other: &Outcome) -> bool {
        let same_result = match (&self.result, &other.result) {
            (Ok(own), Ok(other)) => own.allows(other),
            (own, other) => own == other,
        };
        !self.is_binding() || same_result && self.events == other.events
    }
}

impl Datum {
    const VOID: Datum = Datum::List(Vec::new());

    pub fn int(bits: u32, value: u64) -> Datum {
        Datum::Bits(WideInt::new(bits, value.into()))
    }

    fn allows(&self, other: &Datum) -> bool {
        match (self, other) {
            (Datum::Poison, _) => true,
            (Datum::List(own), Datum::List(other)) => {
                own.iter().zip(other).all(|(a, b)| a.allows(b))
            }
            _ => self == other,
        }
    }

    /// The bits of a scalar that must not be poison, because `user` depends on them.
    fn defined(&self, user: &'static str) -> Step<&WideInt> {
        match self {
            Datum::Bits(bits) => Ok(bits),
            _ => Err(Stop::Undefined(user)),
        }
    }

    /// A member or lane. A scalar stands for itself in every lane.
    fn part(&self, index: usize) -> &Datum {
        match self {
            Datum::List(parts) => &parts[index],
            scalar => scalar,
        }
    }
}

pub struct Interpreter<'p> {
    module: &'p Module,
    bodies: SecondaryMap<GlobalId, Option<&'p Function>>,
    memory: Memory,
    events: Vec<Event>,
    fuel: u64,
    /// The source of arbitrary choices, and whether it was used.
    noise: fastrand::Rng,
    made_a_choice: bool,
}

/// One call of a function.
struct Frame<'p> {
    function: &'p Function,
    values: Vec<Datum>,
    /// The addresses of its allocas.
    locals: Vec<u64>,
    exception: Datum,
}

/// What a terminator does.
enum Exit {
    Edge(usize),
    Return(Datum),
}

impl<'p> Interpreter<'p> {
    pub fn new(program: &'p Program) -> Self {
        let mut bodies = SecondaryMap::new();
        for function in &program.functions {
            bodies[function.id] = Some(function);
        }
        let mut interpreter = Interpreter {
            module: &program.module,
            bodies,
            memory: Memory::default(),
            events: Vec::new(),
            fuel: 0,
            noise: fastrand::Rng::with_seed(0),
            made_a_choice: false,
        };
        interpreter.create_globals();
        interpreter
    }

    /// Calls a function, for at most `fuel` instructions. Variables keep what earlier runs left.
    ///
    /// # Panics
    /// On an operation that the interpreter does not know.
    pub fn run(&mut self, id: GlobalId, arguments: &[Datum], fuel: u64) -> Outcome {
        (self.fuel, self.made_a_choice) = (fuel, false);
        let result = self.call(id, arguments);
        if self.memory.has_public_objects() {
            self.record(id, Vec::new());
        }
        Outcome {
            result,
            events: std::mem::take(&mut self.events),
            made_a_choice: self.made_a_choice,
        }
    }

    fn call(&mut self, id: GlobalId, arguments: &[Datum]) -> Step<Datum> {
        let Some(function) = self.bodies[id] else {
            return self.call_outside(id, arguments);
        };
        let mut frame = Frame {
            function,
            values: Vec::with_capacity(function.value_count()),
            locals: Vec::new(),
            exception: Datum::Poison,
        };
        frame.values.extend_from_slice(arguments);
        frame.values.resize(function.value_count(), Datum::Poison);
        let result = self.execute(&mut frame);
        for &local in &frame.locals {
            self.memory.set_alive(local, false);
        }
        result
    }

    fn execute(&mut self, frame: &mut Frame<'p>) -> Step<Datum> {
        let function = frame.function;
        let mut block = function.entry();
        loop {
            let end = function.terminator(block);
            for inst in function.insts(block) {
                self.fuel = self.fuel.checked_sub(1).ok_or(Stop::OutOfFuel)?;
                if inst != end && function.op(inst) != Op::Phi {
                    frame.values[inst.index()] = self.instruction(frame, inst)?;
                }
            }
            let edge = match self.terminator(frame, end)? {
                Exit::Edge(index) => function.successors(block)[index],
                Exit::Return(result) => return Ok(result),
            };
            block = edge.block;
            let read = |phi| self.operand(frame, phi, edge.index as usize);
            let incoming: Vec<Datum> = function.phis(block).map(read).collect();
            for (phi, value) in function.phis(block).zip(incoming) {
                frame.values[phi.index()] = value;
            }
        }
    }

    fn terminator(&mut self, frame: &mut Frame<'p>, end: Value) -> Step<Exit> {
        let function = frame.function;
        Ok(match function.op(end) {
            Op::Return if function.operand_count(end) == 0 => Exit::Return(Datum::VOID),
            Op::Return => Exit::Return(self.operand(frame, end, 0)),
            Op::Jump => Exit::Edge(0),
            Op::Branch => {
                let condition = self.operand(frame, end, 0);
                Exit::Edge(condition.defined("a branch on poison")?.is_zero().into())
            }
            Op::Switch => {
                let operands = self.operands(frame, end);
                operands[0].defined("a switch on poison")?;
                let case = operands[1..].iter().position(|case| *case == operands[0]);
                Exit::Edge(case.map_or(0, |case| case + 1))
            }
            Op::Invoke(_) => match self.call_instruction(frame, end) {
                Err(Stop::Unwound(exception)) => {
                    frame.exception = exception;
                    Exit::Edge(1)
                }
                result => {
                    frame.values[end.index()] = result?;
                    Exit::Edge(0)
                }
            },
            Op::Resume => return Err(Stop::Unwound(self.operand(frame, end, 0))),
            Op::Unreachable => return Err(Stop::Undefined("reaching 'unreachable'")),
            op => panic!("the interpreter does not know {op:?}"),
        })
    }

    fn instruction(&mut self, frame: &mut Frame<'p>, inst: Value) -> Step<Datum> {
        let function = frame.function;
        let (op, ty) = (function.op(inst), function.ty(inst));
        match op {
            Op::Call(..) => return self.call_instruction(frame, inst),
            Op::LandingPad { .. } => return Ok(frame.exception.clone()),
            _ => {}
        }
        let operands = self.operands(frame, inst);
        let operand_type = |index| function.ty(function.operand(inst, index));
        match op {
            Op::Alloca { element, align } => {
                let count = operands[0].defined("an alloca of a poison size")?.word(0);
                let address = self
                    .memory
                    .allocate(self.module.types.size(element) * count, align);
                frame.locals.push(address);
                Ok(Datum::int(64, address))
            }
            Op::Load(access) => self.load(&operands[0], ty, access.align),
            Op::Store(access) => {
                self.store(&operands[0], &operands[1], operand_type(1), access.align)
            }
            Op::Intrinsic(Intrinsic::ActiveLaneMask, _) => {
                Ok(masked::active_lanes(ty.lanes(), &operands))
            }
            Op::Intrinsic(intrinsic, [align, _]) if intrinsic.masked_address().is_some() => {
                let moved = if ty == Type::VOID {
                    operand_type(0)
                } else {
                    ty
                };
                self.masked_access(intrinsic, align, moved, &operands)
            }
            Op::Intrinsic(intrinsic, aligns) if intrinsic.info().effects != Effects::Pure => {
                self.effectful_intrinsic(intrinsic, aligns, &operands)
            }
            Op::Shuffle(mask) => Ok(values::shuffle(function.mask(mask), &operands)),
            _ => self.compute(op, function.flags(inst), [operand_type(0), ty], &operands),
        }
    }

    fn operand(&mut self, frame: &Frame, inst: Value, index: usize) -> Datum {
        let value = frame.function.operand(inst, index);
        match frame.function.as_constant(value) {
            Some(constant) => self.constant(&constant),
            None => frame.values[value.index()].clone(),
        }
    }

    fn operands(&mut self, frame: &Frame, inst: Value) -> Vec<Datum> {
        let indexes = 0..frame.function.operand_count(inst);
        indexes
            .map(|index| self.operand(frame, inst, index))
            .collect()
    }

    fn arbitrary(&mut self, bits: u32) -> WideInt {
        self.made_a_choice = true;
        WideInt::new(bits, self.noise.u128(..))
    }
}
