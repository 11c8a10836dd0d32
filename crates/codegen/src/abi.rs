//! Passing values across calls: cutting them into parts, and moving each part to the place that the
//! target's convention assigns it.

use rcc_ir::{Align, CastOp, Convention, Error, Param, ParamFlags, Result, Type};
use regalloc2::PReg;
use smallvec::SmallVec;

use crate::dag::{Dag, Kind, Memory, Node, Nodes};
use crate::legalise::Form;
use crate::machine::{Area, FRAME_LIMIT};

pub type Parts = SmallVec<[Part; 8]>;

/// One register's worth of an argument or result, or one `byval` argument.
#[derive(Clone, Copy, Debug)]
pub struct Part {
    pub ty: Type,
    pub flags: ParamFlags,
    /// The scalar or vector of which this is part number `index`.
    pub whole: Type,
    pub index: u32,
    /// The size of what a `byval` pointer points to.
    pub copied: Option<u64>,
    /// The alignment of the part's place on the stack, if the IR states one.
    pub align: Option<Align>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Place {
    Register(PReg),
    /// An offset from the stack pointer at the call.
    Stack(u64),
}

/// The place of each part.
#[derive(Clone, Debug, Default)]
pub struct Assignment {
    pub places: SmallVec<[Place; 8]>,
    pub stack_size: u64,
    pub stack_align: Align,
}

impl Assignment {
    /// Gives the next part the next of `free`, if there is one.
    pub fn try_register(&mut self, free: &mut &[PReg]) -> bool {
        let register = free.split_off_first();
        self.places
            .extend(register.map(|&register| Place::Register(register)));
        register.is_some()
    }

    /// Gives the next part a place on the stack.
    pub fn push_stack(&mut self, size: u64, align: Align) {
        let offset = align.round_up(self.stack_size);
        self.places.push(Place::Stack(offset));
        self.stack_size = (offset + size).min(FRAME_LIMIT);
        self.stack_align = self.stack_align.max(align);
    }

    pub fn registers(&self) -> impl Iterator<Item = PReg> + '_ {
        self.places.iter().filter_map(|place| match place {
            Place::Register(register) => Some(*register),
            Place::Stack(_) => None,
        })
    }
}

/// The registers of a call, a return or a function's entry.
#[derive(Clone, Debug, Default)]
pub struct Transfer {
    /// Where the node's operands go, the callee aside.
    pub operands: SmallVec<[PReg; 8]>,
    /// Where the node's results come from.
    pub results: SmallVec<[PReg; 8]>,
    pub stack_size: u64,
    pub variadic: bool,
}

/// Values on their way to a callee or caller.
#[derive(Default)]
pub(crate) struct Outgoing {
    pub parts: Parts,
    pub values: Nodes,
}

impl Dag<'_> {
    /// The type in which a scalar or vector crosses a call.
    #[inline]
    fn passed_type(&self, ty: Type, flags: ParamFlags) -> Type {
        if ty.is_int() && flags.intersects(ParamFlags::ZEROEXT | ParamFlags::SIGNEXT) {
            let (register, count) = self.register_types(ty);
            return Type::int((register.bits() * count).clamp(32, Type::MAX_INT_BITS));
        }
        match self.form(ty) {
            Form::Mask(wide) => wide,
            // Other compilers leave the bits above a flag unspecified.
            _ if ty.scalar() == Type::I1 => ty.with_scalar(Type::I8),
            _ => ty,
        }
    }

    pub(crate) fn describe(&self, ty: Type, param: &Param, parts: &mut Parts) {
        let whole = self.passed_type(ty, param.flags);
        let (ty, count) = self.register_types(whole);
        let part = Part {
            ty,
            flags: param.flags,
            whole,
            index: 0,
            copied: None,
            align: param.stack_align,
        };
        parts.extend((0..count).map(|index| Part {
            index,
            align: part.align.filter(|_| index == 0),
            ..part
        }));
    }

    /// Appends the parts of a value that [`Self::describe`] has described.
    pub(crate) fn send(&mut self, value: Node, flags: ParamFlags, values: &mut Nodes) {
        let ty = self.ty(value);
        let signed = flags.contains(ParamFlags::SIGNEXT) || ty.lanes() > 1;
        let passed = self.resize(value, self.passed_type(ty, flags), signed);
        self.push_registers(passed, values);
    }

    /// The `ty` whose parts come next in `values`.
    pub(crate) fn receive(&mut self, ty: Type, flags: ParamFlags, values: &mut &[Node]) -> Node {
        let passed = self.take_registers(self.passed_type(ty, flags), values);
        if self.ty(passed) == ty {
            passed
        } else {
            self.cast(CastOp::Trunc, passed, ty)
        }
    }

    /// Stores the arguments that go on the stack into `area`. Gives the operands of the call's
    /// node, and its registers.
    pub(crate) fn pass_arguments(
        &mut self,
        callee: Node,
        arguments: &Outgoing,
        assignment: &Assignment,
        area: Area,
    ) -> (Nodes, Transfer) {
        let mut operands = Nodes::from_slice(&[callee]);
        let mut transfer = Transfer {
            stack_size: assignment.stack_size,
            ..Transfer::default()
        };
        self.tables.outgoing_align = self.tables.outgoing_align.max(assignment.stack_align);
        for ((part, &value), &place) in arguments
            .parts
            .iter()
            .zip(&arguments.values)
            .zip(&assignment.places)
        {
            match place {
                Place::Register(register) => {
                    operands.push(value);
                    transfer.operands.push(register);
                }
                Place::Stack(offset) => {
                    let (address, memory) = self.argument_address(area, offset);
                    match part.copied {
                        Some(size) => self.copy_bytes(
                            [(address, memory), (value, Memory::plain(Align::ONE))],
                            size,
                        ),
                        None => _ = self.store(value, address, memory),
                    }
                }
            }
        }
        (operands, transfer)
    }

    pub(crate) fn argument_address(&mut self, area: Area, offset: u64) -> (Node, Memory) {
        let offset = offset.min(FRAME_LIMIT);
        (
            self.stack(area, offset as i32),
            Memory::plain(self.target.stack_align().at_offset(offset)),
        )
    }

    /// Makes a call, and gives the parts of its result, which must fit in registers.
    pub(crate) fn call(
        &mut self,
        callee: Node,
        convention: Convention,
        variadic: bool,
        arguments: &Outgoing,
        results: &[Part],
    ) -> Result<Nodes> {
        let assignment = self.target.assign_arguments(convention, &arguments.parts)?;
        let returned = self
            .target
            .assign_results(results)
            .ok_or_else(|| Error::unsupported("a result this large"))?;
        let (operands, transfer) =
            self.pass_arguments(callee, arguments, &assignment, Area::Outgoing);
        let transfer = self.add_transfer(Transfer {
            results: returned.registers().collect(),
            variadic,
            ..transfer
        });
        let types: SmallVec<[Type; 4]> = results.iter().map(|part| part.ty).collect();
        Ok(self.tuple(Kind::Call(transfer), &types, &operands))
    }

    /// Calls a C function with scalar arguments.
    pub(crate) fn library_call(&mut self, name: &str, ty: Type, operands: &[Node]) -> Node {
        let (mut arguments, mut results, param) =
            (Outgoing::default(), Parts::new(), Param::default());
        for &operand in operands {
            self.describe(self.ty(operand), &param, &mut arguments.parts);
            self.send(operand, param.flags, &mut arguments.values);
        }
        if ty != Type::VOID {
            self.describe(ty, &param, &mut results);
        }
        let callee = self.external(name);
        match self.call(callee, Convention::C, false, &arguments, &results) {
            Ok(_) if ty == Type::VOID => self.undef(ty),
            Ok(parts) => self.receive(ty, param.flags, &mut &parts[..]),
            Err(error) => self.fail(ty, error),
        }
    }
}
