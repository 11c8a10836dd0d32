//! Moves each part of a call's arguments to its place, and makes the call.

use rcc_ir::{Align, BinaryOp, Convention, Error, Intrinsic, Result, Type};
use smallvec::SmallVec;

use super::{Assignment, CallStyle, Outgoing, Part, Place, Transfer, checked_pop};
use crate::dag::{Dag, Kind, Memory, Node, Nodes};
use crate::machine::{Area, FRAME_LIMIT};

impl Dag<'_> {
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
                        Some(size) => self.copy_to_arguments(
                            [(address, memory), (value, part.source_memory())],
                            size,
                        ),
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

    /// Copies a `byval` argument to its place. Where every C function may write over the first
    /// bytes of the arguments, as on Windows, `memcpy` cannot be called for that.
    fn copy_to_arguments(&mut self, locations: [(Node, Memory); 2], size: u64) {
        let convention = self.target.convention(Convention::C, false);
        let intrinsic = match self.target.assign_arguments(convention, &[]) {
            Ok(least) if least.stack_size > 0 => Intrinsic::MemcpyInline,
            _ => Intrinsic::Memcpy,
        };
        self.copy_bytes(intrinsic, locations, size);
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
            Some(size) => {
                let source = (value, part.source_memory());
                self.copy_bytes(Intrinsic::Memcpy, [(address, memory), source], size);
            }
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
            self.copy_to_arguments([stack, rest], size - loaded);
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
}
