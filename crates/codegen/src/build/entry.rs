//! What is decided for the function as a whole: which values cross blocks, its stack slots and
//! protector, and how its parameters arrive.

use rcc_ir::{
    Align, Block, Composite, EntityRef, FunctionFlags, Intrinsic, Op, ParamFlags, Result, Type,
    Value,
};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::Builder;
use super::calls::ResultPointer;
use super::lifetimes::share_slots;
use super::values::Home;
use crate::abi::{Parts, Place, Transfer};
use crate::dag::{Kind, Memory, Nodes};
use crate::machine::Area;
use crate::target::Target;

/// The smallest character array that `ssp` protects, unless the function says otherwise.
const PROTECTED_BUFFER: u64 = 8;

impl<T: Target> Builder<'_, T> {
    /// One walk over the function before any block is built.
    pub(super) fn survey(&mut self, order: &[Block]) {
        let function = self.function;
        let (mut allocas, mut marked, mut fields) = (Vec::new(), Vec::new(), Vec::new());
        for &block in order {
            for inst in function.insts(block) {
                let op = function.op(inst);
                // These are used in machine blocks other than their own.
                let leaves_block = matches!(op, Op::Phi | Op::Switch | Op::IndirectBranch);
                for operand in function.operands(inst) {
                    if leaves_block
                        || function.block_of(operand).unwrap_or(function.entry()) != block
                    {
                        self.homes[operand.index()] = Home::Shared;
                    }
                }
                match op {
                    Op::Alloca { .. } if function.use_count(inst) == 0 => {}
                    Op::Alloca { .. } if function.is_static_alloca(inst) => allocas.push(inst),
                    Op::Alloca { .. } | Op::Intrinsic(Intrinsic::StackRestore, _) => {
                        self.machine.frame.is_dynamic = true
                    }
                    Op::Address { scale: 0, .. }
                        if function.is_static_alloca(function.operand(inst, 0)) =>
                    {
                        fields.push(inst)
                    }
                    Op::Intrinsic(Intrinsic::LifetimeStart, _) => {
                        marked.push(function.operand(inst, 0))
                    }
                    Op::Call(..) | Op::Invoke(_) if function.returns_twice(self.module, inst) => {
                        self.returns_twice = true;
                        self.machine.frame.prologue_at_entry = true;
                    }
                    Op::Call(..) if self.is_guaranteed(inst) => self.tail_calls.push(inst),
                    _ => {}
                }
            }
        }
        // A marker on a choice of locals could start any of them.
        if (marked.iter()).any(|&local| !matches!(function.op(local), Op::Alloca { .. })) {
            marked.clear();
        }
        marked.retain(|&local| function.is_static_alloca(local) && !self.may_overflow(local));
        let owners = match marked.len() > 1 && self.settings.optimise && !self.returns_twice {
            true => share_slots(self.module, function, order, marked),
            false => FxHashMap::default(),
        };
        self.assign_slots(&allocas, &owners);
        for field in fields {
            self.homes[field.index()] = Home::Field;
        }
        self.machine.labels = function.labels().collect();
        for (label, block) in function
            .labels()
            .enumerate()
            .filter_map(|(label, block)| Some((label, block.get()?)))
        {
            self.labels.entry(block).or_default().push(label);
        }
    }

    /// Whether the stack may be misaligned on entry, so that the function must align it.
    pub(super) fn distrusts_caller(&self) -> bool {
        let attributes = &self.signature.attributes;
        attributes.string("stackrealign").is_some() || attributes.stack_align.is_some()
    }

    /// `owners` has the locals that use the slot of another.
    fn assign_slots(&mut self, allocas: &[Value], owners: &FxHashMap<Value, Value>) {
        let attributes = &self.signature.attributes;
        let distrusts_caller = self.distrusts_caller();
        let usual = self.target.stack_align();
        let frame = &mut self.machine.frame;
        frame.realign =
            distrusts_caller.then(|| usual.max(attributes.stack_align.unwrap_or(usual)));
        // With a moving stack pointer, slots are found from the frame pointer, which is never
        // realigned; so each slot that needs more is made larger, and aligned within itself.
        let trusted = if distrusts_caller {
            Align::of(self.dag.word_size())
        } else {
            usual
        };
        let mut needs_guard = attributes.has(FunctionFlags::SSPREQ)
            || frame.is_dynamic && attributes.has(FunctionFlags::SSP | FunctionFlags::SSPSTRONG);
        self.dag.tables.slots.reserve(allocas.len());
        let mut aligns = FxHashMap::<Value, Align>::default();
        for (&local, &owner) in owners {
            if let Op::Alloca { align, .. } = self.function.op(local) {
                let needed = aligns.entry(owner).or_default();
                *needed = align.max(*needed);
            }
        }
        for &inst in allocas.iter().filter(|inst| !owners.contains_key(inst)) {
            let Op::Alloca { align, .. } = self.function.op(inst) else {
                continue;
            };
            let align = align.max(aligns.get(&inst).copied().unwrap_or_default());
            let size = self
                .function
                .alloca_size(&self.module.types, inst)
                .unwrap_or(u64::MAX)
                .min(1 << 62);
            let slot = self.dag.tables.slots.len() as u32;
            self.homes[inst.index()] = if self.machine.frame.is_dynamic && align > trusted {
                self.dag.add_slot(size + align.bytes(), Align::ONE);
                Home::AlignedWithin(slot, align)
            } else {
                Home::Stack(self.dag.add_slot(size, align))
            };
            self.dag.tables.slots[slot as usize].guarded = self.may_overflow(inst);
            needs_guard |= self.dag.tables.slots[slot as usize].guarded;
        }
        for (local, owner) in owners {
            self.homes[local.index()] = self.homes[owner.index()];
        }
        if needs_guard || attributes.has(FunctionFlags::SSPSTRONG) && self.some_slot_escapes() {
            self.machine.frame.guard = Some(self.dag.tables.slots.len() as u32);
            self.machine.frame.prologue_at_entry = true;
            self.guard = Some(
                self.dag
                    .add_slot(self.dag.word_size(), trusted.min(Align::of(8))),
            );
        }
    }

    /// Whether the function's stack protector regards `alloca` as a buffer.
    fn may_overflow(&self, alloca: Value) -> bool {
        let attributes = &self.signature.attributes;
        let Op::Alloca { element, .. } = self.function.op(alloca) else {
            return false;
        };
        if !attributes.has(FunctionFlags::SSP | FunctionFlags::SSPSTRONG | FunctionFlags::SSPREQ) {
            return false;
        }
        let stated = attributes
            .string("stack-protector-buffer-size")
            .and_then(|size| size.to_string().parse().ok());
        let weak = !attributes.has(FunctionFlags::SSPSTRONG | FunctionFlags::SSPREQ);
        let least_characters = weak.then_some(stated.unwrap_or(PROTECTED_BUFFER));
        self.function.as_unsigned(self.function.operand(alloca, 0)) != Some(1)
            || self.holds_array(element, least_characters)
    }

    /// Whether `ty` holds any array, or one of at least `least_characters` characters.
    fn holds_array(&self, ty: Type, least_characters: Option<u64>) -> bool {
        let types = &self.module.types;
        let (mut work, mut seen) = (vec![ty], rustc_hash::FxHashSet::default());
        while let Some(ty) = work.pop() {
            match types.composite(ty) {
                Some(&Composite::Array { element, length }) => {
                    if least_characters.is_none_or(|least| element == Type::I8 && length >= least) {
                        return true;
                    }
                    work.push(element);
                }
                Some(Composite::Struct { fields, .. }) if seen.insert(ty) => work.extend(fields),
                _ => {}
            }
        }
        false
    }

    /// Whether the address of a local is used for more than loading and storing it.
    fn some_slot_escapes(&self) -> bool {
        let function = self.function;
        function.all_insts().any(|inst| {
            let harmless = matches!(
                function.op(inst),
                Op::Load(_)
                    | Op::Store(_)
                    | Op::Intrinsic(Intrinsic::LifetimeStart | Intrinsic::LifetimeEnd, _)
            );
            function
                .operands(inst)
                .skip(usize::from(harmless))
                .any(|operand| function.is_static_alloca(operand))
        })
    }

    pub(super) fn receive_parameters(&mut self) -> Result<()> {
        let signature = self.signature;
        let returns_in_memory = self.returns_in_memory(signature)?;
        let mut parts = Parts::new();
        self.describe_parameters(signature, returns_in_memory, &mut parts)?;
        let convention = self.convention(signature);
        self.parameters = self.dag.assign_arguments(self.style(signature), &parts)?;
        self.enlarge_parameters()?;
        let received = self.receive_parts(&parts);
        let mut received = &received[..];
        if returns_in_memory {
            let pointer = self.dag.receive(
                convention,
                self.dag.pointer,
                ParamFlags::empty(),
                &mut received,
            );
            self.result_pointer = Some(ResultPointer::new(self, pointer, true));
        }
        for (argument, param) in self.function.arguments().zip(&signature.params) {
            let node = self.leafwise(param.ty, |this, _, ty, _| {
                this.dag.receive(convention, ty, param.flags, &mut received)
            })?;
            self.define(argument, node);
            if param.flags.contains(ParamFlags::SRET) && self.target.returns_result_pointer() {
                self.result_pointer = Some(ResultPointer::new(self, node, false));
            }
        }
        self.build_guard(false);
        if let Some(name) = self.target.start_routine()
            && let global = &self.module.globals[self.function.id]
            && (global.name == "main" && !global.linkage.is_local())
        {
            self.dag.library_call(name, Type::VOID, &[]);
        }
        Ok(())
    }

    fn receive_parts(&mut self, parts: &Parts) -> Nodes {
        let places = self.parameters.places.clone();
        let mut held: SmallVec<[Type; 8]> = parts.iter().map(|part| part.ty).collect();
        for &index in &self.parameters.by_reference {
            held[index] = self.dag.pointer;
        }
        let in_register =
            |(&ty, place): (&Type, &Place)| matches!(place, Place::Register(_)).then_some(ty);
        let mut types: SmallVec<[Type; 8]> =
            held.iter().zip(&places).filter_map(in_register).collect();
        let mut transfer = Transfer {
            results: self.parameters.registers().collect(),
            ..Transfer::default()
        };
        let named = types.len();
        let unnamed = match self.forwards_arguments() {
            true => self.target.unnamed_registers(&self.parameters),
            false => Vec::new(),
        };
        transfer.results.extend(unnamed.iter().map(|entry| entry.0));
        types.extend(unnamed.iter().map(|entry| entry.1));
        let transfer = self.dag.add_transfer(transfer);
        let registers = self.dag.tuple(Kind::Parameters(transfer), &types, &[]);
        for ((place, ty), &node) in unnamed.into_iter().zip(&registers[named..]) {
            let register = self.export_word(node);
            self.forwarded.push((place, ty, register));
        }
        let mut registers = registers.into_iter();
        let mut received = Nodes::new();
        for (index, (part, place)) in parts.iter().zip(places).enumerate() {
            let offset = match place {
                Place::Stack(offset) => offset + u64::from(self.machine.frame.added_arguments),
                Place::Register(_) => {
                    received.extend(registers.next());
                    continue;
                }
                Place::Split { home, .. } => {
                    self.dag.tables.homed_size = self.dag.tables.homed_size.max(home.into());
                    received.push(self.dag.stack(Area::Incoming, -(home as i32)));
                    continue;
                }
            };
            let (address, memory) = self.dag.argument_address(Area::Incoming, offset);
            let is_here = part.copied.is_some() && !self.parameters.is_by_reference(index);
            received.push(match is_here {
                true => address,
                false => self.dag.load(held[index], address, memory),
            });
        }
        for &index in &self.parameters.by_reference {
            if parts[index].copied.is_none() {
                let memory = Memory::plain(Align::ONE);
                received[index] = self.dag.load(parts[index].ty, received[index], memory);
            }
        }
        received
    }

    /// Sets or checks the stack protector's guard, if the function has one.
    pub(super) fn build_guard(&mut self, check: bool) {
        if let Some(area) = self.guard {
            let address = self.dag.stack(area, 0);
            self.dag
                .node(Kind::StackGuard { check }, Type::VOID, &[address]);
        }
    }

    /// Decides what depends on every block having been selected.
    pub(super) fn settle_frame(&mut self) {
        let (frame, tables) = (&mut self.machine.frame, &self.dag.tables);
        let needed = tables
            .slots
            .iter()
            .map(|slot| slot.align)
            .fold(tables.outgoing_align, Align::max);
        if needed > self.target.stack_align() {
            frame.realign = frame.realign.max(Some(needed));
        }
        if frame.is_dynamic {
            // Dynamic allocations start right above the arguments.
            frame.outgoing_size = self.target.stack_align().round_up(frame.outgoing_size);
        }
        frame.keeps_frame_pointer |= self.settings.frame_pointer.is_kept(frame.makes_calls);
        // Windows' unwind tables cannot place a prologue anywhere else.
        frame.prologue_at_entry |= frame.has_frame_pointer()
            || frame.variadic_size + tables.homed_size > 0
            || self.module.triple.is_windows();
    }
}
