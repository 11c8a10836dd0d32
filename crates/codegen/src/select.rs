//! Instruction selection's sweep over a block, from its last node to its first.
//!
//! A node is selected only if it is a root or a later instruction has asked for its register. So a
//! target folds an operand into an instruction just by not asking.

use rcc_ir::{Block, EntityRef, Error, Module, Result};
use regalloc2::{Operand, PRegSet, VReg};
use smallvec::SmallVec;

use crate::abi::Transfer;
use crate::dag::{Dag, Kind, Node};
use crate::machine::{Area, Entry, MachineFunction, Role};
use crate::target::Target;

/// The limit on the depth of `llvm.frameaddress` and `llvm.returnaddress`.
const FRAME_DEPTH_LIMIT: u64 = 1024;

/// Declares a type that is the [`Selector`] of a target, so that the target can add methods to it.
#[macro_export]
macro_rules! wrap_selector {
    ($name:ident, $target:ty) => {
        /// The selector, with this target's methods.
        struct $name<'s, 'a>(&'s mut $crate::select::Selector<'a, $target>);

        impl<'a> std::ops::Deref for $name<'_, 'a> {
            type Target = $crate::select::Selector<'a, $target>;

            #[inline]
            fn deref(&self) -> &Self::Target {
                self.0
            }
        }

        impl std::ops::DerefMut for $name<'_, '_> {
            #[inline]
            fn deref_mut(&mut self) -> &mut Self::Target {
                self.0
            }
        }
    };
}

/// What selection keeps from one block to the next.
pub(crate) struct Scratch<T: Target> {
    pub extras: T::Extras,
    registers: Vec<VReg>,
    ahead: Vec<Entry>,
}

impl<T: Target> Scratch<T> {
    pub fn new() -> Self {
        Scratch {
            extras: T::Extras::default(),
            registers: Vec::with_capacity(64),
            ahead: Vec::new(),
        }
    }

    /// The register of a node of the block that was selected last, if it got one.
    pub fn register(&self, node: Node) -> Option<VReg> {
        Some(self.registers[node.index()]).filter(|&register| register != VReg::invalid())
    }
}

pub struct Selector<'a, T: Target> {
    pub target: &'a T,
    pub module: &'a Module,
    pub dag: &'a Dag<'a>,
    pub machine: &'a mut MachineFunction<T::Inst>,

    block: Block,
    scratch: &'a mut Scratch<T>,
    /// The node that is being selected.
    root: Node,
    /// Whether instructions go ahead of all the others that the root gives.
    emitting_ahead: bool,
}

impl<'a, T: Target> Selector<'a, T> {
    /// Selects the `nodes` of `dag` into `block`.
    pub(crate) fn run(
        target: &'a T,
        module: &'a Module,
        dag: &'a Dag<'a>,
        machine: &'a mut MachineFunction<T::Inst>,
        scratch: &'a mut Scratch<T>,
        block: Block,
        nodes: std::ops::Range<usize>,
    ) -> Result<()> {
        scratch.registers.clear();
        scratch.registers.resize(nodes.end, VReg::invalid());
        let start = machine.entries.len();
        let mut selector = Selector {
            target,
            module,
            dag,
            machine,
            block,
            scratch,
            root: Node::NONE,
            emitting_ahead: false,
        };
        if dag.optimise {
            nodes
                .clone()
                .map(Node::new)
                .for_each(|node| selector.want_if_exported(node));
            let mut kinds = nodes.clone().map(|node| dag.kind(Node::new(node)));
            selector.machine.blocks[block].may_access_locals = !dag.tables.slots.is_empty()
                && kinds.any(|kind| kind.reads_memory() || kind.may_write());
        }
        for node in nodes.rev().map(Node::new) {
            if selector.is_wanted(node) | dag.is_root(node) {
                selector.select_root(node)?;
            }
        }
        machine.entries[start..].reverse();
        machine.blocks[block].entries = start as u32..machine.entries.len() as u32;
        Ok(())
    }

    /// An export comes before the value's other users, which should know that it has a register.
    fn want_if_exported(&mut self, node: Node) {
        if let Kind::Export(_) = self.dag.kind(node) {
            let value = self.dag.operand(node, 0);
            if !self.dag.kind(value).is_rematerialised() {
                self.result(value);
            }
        }
    }

    /// Appends the node's instructions in reverse, as the whole block is until its end.
    fn select_root(&mut self, node: Node) -> Result<()> {
        let start = self.machine.entries.len();
        self.root = node;
        if !self.dag.origins.is_empty() {
            self.machine.set_origin(self.dag.origins.of(node.index()));
        }
        match self.dag.kind(node) {
            // Any valid register marks the tuple as wanted.
            Kind::Result(_) => {
                self.scratch.registers[self.dag.operand(node, 0).index()] = self.result(node)
            }
            Kind::Input(_) => {}
            Kind::Freeze => {
                let source = self.first_operand(node);
                self.define_as(node, source);
            }
            Kind::Extended { bits, signed } => {
                let source = self.first_operand(node);
                if !signed {
                    self.machine.limit_width(source, bits.into());
                }
                self.define_as(node, source);
            }
            Kind::Export(register) => {
                let source = self.first_operand(node);
                self.machine.alias(register, source);
            }
            Kind::Jump => {
                let first = self.machine.block_values.len() as u32;
                for &argument in self.dag.operands(node) {
                    let register = self.register(argument);
                    self.machine.block_values.push(register);
                }
                self.machine.blocks[self.block].arguments =
                    first..self.machine.block_values.len() as u32;
                self.emit_marker(Role::Jump, &[]);
            }
            Kind::Fork { unwinds: true } => self.emit_marker(Role::Invoke, &[]),
            Kind::Fork { unwinds: false } => self.emit_marker(Role::Fork, &[]),
            _ => {
                if let Some(register) = T::select(self, node)? {
                    self.define_as(node, register);
                }
            }
        }
        self.machine.entries[start..].reverse();
        while let Some(entry) = self.scratch.ahead.pop() {
            self.machine.entries.push(entry);
        }
        Ok(())
    }

    /// Whether an instruction has asked for the node's register.
    #[inline]
    pub fn is_wanted(&self, node: Node) -> bool {
        self.scratch.registers[node.index()] != VReg::invalid()
    }

    #[inline]
    pub fn has_one_use(&self, node: Node) -> bool {
        self.dag.use_count(node) == 1
    }

    #[inline]
    pub fn is_used(&self, node: Node) -> bool {
        self.dag.use_count(node) > 0
    }

    /// Whether `node` is a plain load that the current instruction may perform itself.
    #[inline]
    pub fn can_fold_load(&self, node: Node) -> bool {
        matches!(self.dag.kind(node), Kind::Load(memory) if memory.access.is_plain())
            && self.has_one_use(node)
            && self.dag.epoch(node) == self.dag.epoch(self.root)
    }

    /// The register that the node's own instruction defines.
    #[inline]
    pub fn result(&mut self, node: Node) -> VReg {
        if !self.is_wanted(node) {
            let class = self.target.register_class(self.dag.ty(node));
            self.scratch.registers[node.index()] = self.machine.new_register(class);
        }
        self.scratch.registers[node.index()]
    }

    /// Asks for an operand in a register. A constant is made anew, ahead of everything else that
    /// the current node emits, so never between flags and their use.
    #[inline]
    pub fn register(&mut self, node: Node) -> VReg {
        match self.dag.kind(node) {
            Kind::Input(register) => {
                self.scratch.registers[node.index()] = register;
                register
            }
            kind if kind.is_rematerialised() => self.rematerialise(node),
            _ => self.result(node),
        }
    }

    /// Asks for the node's first operand in a register.
    #[inline]
    pub fn first_operand(&mut self, node: Node) -> VReg {
        self.register(self.dag.operand(node, 0))
    }

    fn rematerialise(&mut self, node: Node) -> VReg {
        let was_ahead = std::mem::replace(&mut self.emitting_ahead, true);
        let register = T::select(self, node).ok().flatten();
        self.emitting_ahead = was_ahead;
        register.expect("every constant can be selected")
    }

    /// Gives `node` a register that already has its value.
    #[inline]
    pub fn define_as(&mut self, node: Node, register: VReg) {
        if self.is_wanted(node) {
            self.machine
                .alias(self.scratch.registers[node.index()], register);
        }
    }

    pub fn define_results(&mut self, tuple: Node, registers: &[VReg]) {
        for (result, &register) in self.dag.results(tuple).zip(registers) {
            self.define_as(result, register);
        }
    }

    #[inline]
    pub fn emit(&mut self, inst: T::Inst, operands: &[Operand]) {
        self.emit_as(Role::Plain, inst, operands, PRegSet::empty());
    }

    /// Emits a return or a tail call.
    pub fn emit_exit(&mut self, inst: T::Inst, operands: &[Operand]) {
        self.emit_as(Role::Return, inst, operands, PRegSet::empty());
    }

    /// `clobbers` may hold the registers of fixed results too.
    #[inline]
    pub fn emit_as(&mut self, role: Role, inst: T::Inst, operands: &[Operand], clobbers: PRegSet) {
        let entry = self.machine.new_entry(role, Some(inst), operands, clobbers);
        self.place(entry);
    }

    /// Emits something that only the register allocator sees, or a jump.
    pub fn emit_marker(&mut self, role: Role, operands: &[Operand]) {
        let entry = self
            .machine
            .new_entry(role, None, operands, PRegSet::empty());
        self.place(entry);
    }

    #[inline]
    fn place(&mut self, entry: Entry) {
        if self.emitting_ahead {
            &mut self.scratch.ahead
        } else {
            &mut self.machine.entries
        }
        .push(entry);
    }

    /// The results of a call or of the function's entry that are wanted, each in its register.
    pub fn wanted_results(&mut self, tuple: Node, transfer: &Transfer) -> SmallVec<[Operand; 8]> {
        let mut operands = SmallVec::new();
        for (result, &register) in self.dag.results(tuple).zip(&transfer.results) {
            if self.is_wanted(result) {
                operands.push(Operand::reg_fixed_def(self.result(result), register));
            }
        }
        operands
    }

    /// Selects [`Kind::Parameters`], where each has a register of its own.
    pub fn parameters(&mut self, node: Node, transfer: &Transfer) {
        let operands = self.wanted_results(node, transfer);
        self.emit_marker(Role::Definition, &operands);
    }

    /// Notes that the function follows its frame pointer `depth` frames up.
    pub fn keep_frame_chain(&mut self, depth: u64) -> Result<()> {
        if depth > FRAME_DEPTH_LIMIT {
            return Err(Error::new(format!(
                "a frame {depth} levels up is past the limit of {FRAME_DEPTH_LIMIT}"
            )));
        }
        self.machine.frame.keeps_frame_pointer = true;
        Ok(())
    }

    /// Legalisation leaves only what the table of actions calls legal.
    #[cold]
    pub fn unselectable(&self, node: Node) -> ! {
        let (kind, ty) = (self.dag.kind(node), self.dag.ty(node));
        unreachable!("no instruction for {kind:?} of type {ty}")
    }

    pub fn extras(&mut self) -> &mut T::Extras {
        &mut self.scratch.extras
    }

    /// Notes that `size` bytes of a register are used here, which is more than its class's spill
    /// slots hold otherwise.
    pub fn note_wide(&mut self, register: VReg, size: u32) {
        self.machine.wide_uses.push((self.block, register));
        self.machine.widest = self.machine.widest.max(size);
    }

    /// Notes that this block needs the stack frame.
    #[inline]
    pub fn use_frame(&mut self) {
        self.machine.blocks[self.block].uses_frame = true;
    }

    #[inline]
    pub fn use_area(&mut self, area: Area) {
        self.use_frame();
        self.machine.frame.uses_scratch |= area == Area::Scratch;
    }

    /// Notes a call with this many bytes of arguments on the stack.
    pub fn note_call(&mut self, stack_size: u64) {
        self.use_frame();
        let frame = &mut self.machine.frame;
        frame.makes_calls = true;
        frame.outgoing_size = frame.outgoing_size.max(stack_size);
    }
}
