//! Passing values across calls: cutting them into parts, and moving each part to the place that the
//! target's convention assigns it.

use rcc_ir::{Align, BinaryOp, CastOp, Convention, Error, Param, ParamFlags, Result, Type};
use regalloc2::PReg;
use smallvec::SmallVec;

use crate::dag::{Dag, Kind, Memory, Node, Nodes};

use crate::machine::{Area, FRAME_LIMIT};
use crate::target::Routine;

pub type Parts = SmallVec<[Part; 6]>;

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
    /// The alignment that a `byval` pointer is known to have.
    pub source_align: Align,
    /// The alignment of the part's place on the stack, if the IR states one.
    pub align: Option<Align>,
    /// Whether it is the first part of its argument or result.
    pub starts_argument: bool,
    pub in_array: bool,
    /// Whether it is an argument of a variadic function.
    pub is_variadic: bool,
    /// Whether it is one of those that the function does not name.
    pub is_unnamed: bool,
    /// Its type before any extension that the IR asks for.
    pub packed: Type,
}

impl Part {
    /// How to read what a `byval` pointer points to.
    fn source_memory(&self) -> Memory {
        Memory::plain(self.source_align)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Place {
    Register(PReg),
    /// An offset from the stack pointer at the call.
    Stack(u64),
    /// A `byval` argument whose first words go in these registers, and the rest at the start of the
    /// stack. The callee finds it whole, `home` bytes below the incoming arguments.
    Split {
        registers: &'static [PReg],
        home: u32,
    },
}

/// The place of each part.
#[derive(Clone, Debug, Default)]
pub struct Assignment {
    pub places: SmallVec<[Place; 6]>,
    pub stack_size: u64,
    pub stack_align: Align,
    /// The numbers of the parts whose place holds the address of a copy, in order.
    pub by_reference: Vec<usize>,
    /// For the first two classes, whether no later argument may have a register, even an unused one.
    pub closed: [bool; 2],
}

impl Assignment {
    /// Gives the next part the next of `free`, if there is one.
    #[inline]
    pub fn try_register(&mut self, free: &mut &[PReg]) -> bool {
        let Some(&register) = free.split_off_first() else {
            return false;
        };
        self.places.push(Place::Register(register));
        true
    }

    /// Gives the next part a place on the stack.
    pub fn push_stack(&mut self, size: u64, align: Align) {
        let offset = align.round_up(self.stack_size);
        self.places.push(Place::Stack(offset));
        self.stack_size = (offset + size).min(FRAME_LIMIT);
        self.stack_align = self.stack_align.max(align);
    }

    #[inline]
    pub fn is_by_reference(&self, part: usize) -> bool {
        self.by_reference.binary_search(&part).is_ok()
    }

    pub fn registers(&self) -> impl Iterator<Item = PReg> + '_ {
        self.places.iter().filter_map(|place| match place {
            Place::Register(register) => Some(*register),
            Place::Stack(_) | Place::Split { .. } => None,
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
    /// The bytes of arguments that a call's callee takes off the stack, or that a return or a tail
    /// call must.
    pub popped: u16,
    pub style: CallStyle,
}

#[derive(Clone, Copy, Debug)]
pub struct CallStyle {
    pub convention: Convention,
    pub variadic: bool,
    /// Whether the callee takes its arguments off the stack.
    pub pops: bool,
    /// Whether the call may unwind to a landing pad.
    pub catches: bool,
    /// Whether the callee need not be marked as a target of indirect branches.
    pub is_untracked: bool,
    pub returns_twice: bool,
}

impl Default for CallStyle {
    fn default() -> Self {
        CallStyle {
            convention: Convention::C,
            variadic: false,
            pops: false,
            catches: false,
            is_untracked: false,
            returns_twice: false,
        }
    }
}

/// Return instructions have sixteen bits for it.
pub(crate) fn checked_pop(size: u64) -> Result<u16> {
    let too_large = |_| Error::new("'tailcc' arguments are larger than the limit of 64 KiB");
    size.try_into().map_err(too_large)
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

    /// Stores the arguments that go on the stack into `area`. Gives the operands of the call's
    /// node, and its registers.
    pub(crate) fn pass_arguments(
        &mut self,
        callee: Node,
        arguments: &Outgoing,
        assignment: &Assignment,
        (area, start): (Area, u64),
    ) -> (Nodes, Transfer) {
        let mut operands = Nodes::from_slice(&[callee]);
        let mut transfer = Transfer {
            stack_size: assignment.stack_size,
            ..Transfer::default()
        };
        self.tables.outgoing_align = self.tables.outgoing_align.max(assignment.stack_align);
        // Making a copy may take a call, so it comes before any argument is in its place.
        let mut values = std::borrow::Cow::Borrowed(&arguments.values[..]);
        for &index in &assignment.by_reference {
            values.to_mut()[index] = self.copy_argument(&arguments.parts[index], values[index]);
        }
        let placed = arguments.parts.iter().zip(&*values).zip(&assignment.places);
        for (index, ((part, &value), &place)) in placed.enumerate() {
            match place {
                Place::Register(register) => {
                    operands.push(value);
                    transfer.operands.push(register);
                }
                Place::Split { registers, .. } => {
                    self.split_argument(part, value, registers.len(), (area, start), &mut operands);
                    transfer.operands.extend_from_slice(registers);
                }
                Place::Stack(offset) => {
                    let (address, memory) = self.argument_address(area, start + offset);
                    match part.copied.filter(|_| !assignment.is_by_reference(index)) {
                        Some(size) => self
                            .copy_bytes([(address, memory), (value, part.source_memory())], size),
                        None if self.target.packs_stack_arguments() && !part.is_unnamed => {
                            let packed = self.resize(value, part.packed, false);
                            self.store(packed, address, memory);
                        }
                        None => _ = self.store(value, address, memory),
                    }
                }
            }
        }
        (operands, transfer)
    }

    /// The address of a copy of an argument, or of what a `byval` one points to.
    fn copy_argument(&mut self, part: &Part, value: Node) -> Node {
        let size = (part.copied).unwrap_or(u64::from(part.ty.bits().next_power_of_two() / 8));
        let usual = self.target.stack_align();
        let align = match part.copied {
            Some(_) => part.align.unwrap_or(usual).max(usual),
            None => Align::of(size),
        };
        // It is aligned within its slot, since a frame that grows cannot be realigned.
        let slack = align.bytes().saturating_sub(usual.bytes());
        let slot = self.add_slot(size + slack, align.min(usual));
        let mut address = self.stack(slot, slack.min(FRAME_LIMIT) as i32);
        if slack > 0 {
            address = self.binary_int(BinaryOp::And, address, -(align.bytes() as i64));
        }
        let memory = Memory::plain(align);
        match part.copied {
            Some(size) => self.copy_bytes([(address, memory), (value, part.source_memory())], size),
            None => _ = self.store(value, address, memory),
        }
        address
    }

    /// Loads the first `count` words of a `byval` argument, and copies the rest to the stack.
    fn split_argument(
        &mut self,
        part: &Part,
        source: Node,
        count: usize,
        (area, start): (Area, u64),
        words: &mut Nodes,
    ) {
        let (size, read, word) = (
            part.copied.unwrap_or(0),
            part.source_memory(),
            self.word_size(),
        );
        let loaded = count as u64 * word;
        if size > loaded {
            let rest = (self.offset(source, loaded), read.at_offset(loaded));
            let stack = self.argument_address(area, start);
            self.copy_bytes([stack, rest], size - loaded);
        }
        for offset in (0..loaded).step_by(word as usize) {
            let ty = Type::int(8 * word.min(size - offset) as u32);
            let piece = self.load_at(ty, source, offset, read);
            words.push(self.resize_with(Kind::Widen, piece, self.pointer));
        }
    }

    pub(crate) fn argument_address(&mut self, area: Area, offset: u64) -> (Node, Memory) {
        let offset = offset.min(FRAME_LIMIT);
        (
            self.stack(area, offset as i32),
            Memory::plain(self.target.stack_align().at_offset(offset)),
        )
    }

    /// The places of arguments. Where the callee `pops` them, their size is what it takes off.
    pub(crate) fn assign_arguments(&self, style: CallStyle, parts: &[Part]) -> Result<Assignment> {
        let mut assignment = self.target.assign_arguments(style.convention, parts)?;
        if style.pops {
            assignment.stack_size = self.target.popped_size(assignment.stack_size);
        }
        Ok(assignment)
    }

    /// Makes a call, and gives the parts of its result, which must fit in registers. If it
    /// `catches`, the exception and its selector follow those.
    pub(crate) fn call(
        &mut self,
        callee: Node,
        style: CallStyle,
        arguments: &Outgoing,
        results: &[Part],
    ) -> Result<Nodes> {
        let assignment = self.assign_arguments(style, &arguments.parts)?;
        let (operands, mut transfer) =
            self.pass_arguments(callee, arguments, &assignment, (Area::Outgoing, 0));
        if !results.is_empty() {
            let returned = self.target.assign_results(results);
            let returned = returned
                .as_ref()
                .ok_or_else(|| Error::unsupported("a result this large"))?;
            returned
                .registers()
                .for_each(|register| transfer.results.push(register));
        }
        transfer.style = style;
        if style.pops {
            transfer.popped = checked_pop(assignment.stack_size)?;
        }
        let mut types: SmallVec<[Type; 4]> = results.iter().map(|part| part.ty).collect();
        // A register can be defined only once, so a result in it stands for the exception too.
        let mut exception = SmallVec::<[usize; 2]>::new();
        for register in style
            .catches
            .then(|| self.target.exception_registers())
            .into_iter()
            .flatten()
        {
            let known = transfer.results.iter().position(|&other| other == register);
            exception.push(known.unwrap_or(types.len()));
            if known.is_none() {
                transfer.results.push(register);
                types.push(self.pointer);
            }
        }
        let transfer = self.add_transfer(transfer);
        let all = self.tuple(Kind::Call(transfer), &types, &operands);
        if !style.catches {
            return Ok(all);
        }
        let wanted = (0..results.len()).chain(exception);
        Ok(wanted.map(|index| all[index]).collect())
    }

    /// Calls a C function with scalar arguments.
    pub(crate) fn library_call(&mut self, name: &str, ty: Type, operands: &[Node]) -> Node {
        self.call_by_name(name, Convention::C, 0, ty, operands)
    }

    pub(crate) fn routine_call(&mut self, routine: Routine, ty: Type, operands: &[Node]) -> Node {
        self.call_by_name(
            routine.name,
            routine.convention,
            routine.skipped_results,
            ty,
            operands,
        )
    }

    fn call_by_name(
        &mut self,
        name: &str,
        convention: Convention,
        skipped_results: usize,
        ty: Type,
        operands: &[Node],
    ) -> Node {
        let convention = self.target.convention(convention, false);
        let (mut arguments, mut results, param) =
            (Outgoing::default(), Parts::new(), Param::default());
        let (returned, mut first) = (self.target.library_type(ty), 0);
        for _ in (0..=skipped_results).filter(|_| ty != Type::VOID) {
            first = results.len();
            self.describe(convention, returned, &param, &mut results);
        }
        let in_memory = self.target.assign_results(&results).is_none().then(|| {
            results.clear();
            self.temporary(u64::from(ty.bits().next_power_of_two() / 8))
        });
        let hidden = in_memory.map(|(address, _)| address);
        for operand in hidden.into_iter().chain(operands.iter().copied()) {
            let passed = self.bitcast(operand, self.target.library_type(self.ty(operand)));
            // A float that crosses as an integer is an unsigned one.
            let mut param = param.clone();
            let is_bits = self.ty(passed).is_int() && passed != operand;
            param.flags.set(ParamFlags::ZEROEXT, is_bits);
            self.describe(convention, self.ty(passed), &param, &mut arguments.parts);
            self.send(convention, passed, param.flags, &mut arguments.values);
        }
        let callee = self.external(name);
        let style = CallStyle {
            convention,
            ..CallStyle::default()
        };
        match (self.call(callee, style, &arguments, &results), in_memory) {
            (Err(error), _) => self.fail(ty, error),
            _ if ty == Type::VOID => self.undef(ty),
            (_, Some((address, memory))) => self.load(ty, address, memory),
            (Ok(parts), None) => {
                let value = self.receive(convention, returned, param.flags, &mut &parts[first..]);
                self.bitcast(value, ty)
            }
        }
    }
}
