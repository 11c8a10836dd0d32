//! Builds the DAG of each block from the IR, in reverse postorder, and has it selected.
//!
//! Machine block *n* is IR block *n*. Switches, and edges that carry phi operands, add more.

mod asm;
mod calls;
mod control;
mod debug;
mod entry;
mod exceptions;
mod freeze;
mod insts;
mod intrinsics;
mod lifetimes;
mod memory;
mod strict;
mod switch;
mod tail_calls;
mod values;
mod vectors;

use rcc_analysis::Probabilities;
use rcc_ir::{Block, EntityRef, Function, Module, Result, Signature, Type, Value};
use rcc_object::Format;
use regalloc2::{PReg, VReg};
use rustc_hash::FxHashMap;

use crate::Settings;
use crate::abi::Assignment;
use crate::dag::{Dag, Node, Tables};
use crate::debug::Notes;
use crate::generator::Job;
use crate::machine::{Area, MachineFunction};
use crate::select::{Scratch, Selector};
use crate::target::Target;
use values::Home;

pub(crate) struct Builder<'a, T: Target> {
    target: &'a T,
    module: &'a Module,
    function: &'a Function,
    signature: &'a Signature,
    settings: Settings,
    probabilities: Option<&'a Probabilities>,
    dag: Dag<'a>,
    machine: MachineFunction<T::Inst>,
    scratch: Scratch<T>,
    /// The machine block that is being built.
    block: Block,
    /// Each value's node, and the machine block in which that holds.
    nodes: Vec<(Block, Node)>,
    homes: Vec<Home>,
    /// The blocks made for edges of the current terminator, by the IR block that they lead to.
    landings: FxHashMap<Block, Block>,
    /// Those of them that are still to be built, each with its edge.
    pending: Vec<(Block, rcc_ir::Edge)>,
    /// For each block whose address is taken, its numbers in [`Function::labels`].
    labels: FxHashMap<Block, Vec<usize>>,
    parameters: Assignment,
    result_pointer: Option<calls::ResultPointer>,
    guard: Option<Area>,
    /// Whether the function calls something like `setjmp`.
    returns_twice: bool,
    /// Where the last `invoke` left the exception and its selector.
    exception: [VReg; 2],
    /// For each landing pad, the number of what it catches.
    actions: FxHashMap<Block, u32>,
    /// The calls that should become jumps.
    tail_calls: Vec<Value>,
    /// The argument registers that a variadic `musttail` call passes on, and where they are kept.
    forwarded: Vec<(PReg, Type, VReg)>,
    notes: Option<Box<Notes>>,
}

pub(crate) struct Selected<T: Target> {
    pub machine: MachineFunction<T::Inst>,
    pub tables: Tables,
    pub extras: T::Extras,
    pub notes: Option<Box<Notes>>,
}

/// Selects the instructions for the blocks `order` of `function`.
pub(crate) fn build<T: Target>(
    job: &Job<T>,
    function: &Function,
    order: &[Block],
    probabilities: Option<&Probabilities>,
) -> Result<Selected<T>> {
    let Job {
        target,
        module,
        settings,
        ..
    } = *job;
    let pointer = module.layout().int_type(rcc_ir::Type::PTR);
    let is_described = function.subprogram.get().is_some() && !settings.assembly;
    let mut builder = Builder {
        target,
        module,
        function,
        signature: function.own_signature(module),
        settings,
        probabilities,
        dag: Dag::new(target, pointer, settings.optimise),
        machine: MachineFunction::with_capacity(function.value_count() + 8, function.block_count()),
        scratch: Scratch::new(),
        block: function.entry(),
        nodes: vec![(Block::NONE, Node::NONE); function.value_count()],
        homes: vec![Home::Local; function.value_count()],
        landings: FxHashMap::default(),
        pending: Vec::new(),
        labels: FxHashMap::default(),
        parameters: Assignment::default(),
        result_pointer: None,
        guard: None,
        returns_twice: false,
        exception: [VReg::invalid(); 2],
        actions: FxHashMap::default(),
        tail_calls: Vec::new(),
        forwarded: Vec::new(),
        notes: is_described.then(|| Box::new(Notes::new(function, order))),
    };
    for block in (0..function.block_count()).map(Block::new) {
        builder.machine.new_block(block);
    }
    builder.survey(order);
    for &block in order {
        builder.build_block(block)?;
    }
    builder.settle_frame();
    let format = Format::of(&module.triple);
    if format == Format::MachO {
        for name in &mut builder.dag.tables.externals {
            *name = format.symbol_name(name);
        }
    }
    Ok(Selected {
        notes: builder.finish_notes(),
        machine: builder.machine,
        tables: builder.dag.tables,
        extras: builder.scratch.extras,
    })
}

impl<T: Target> Builder<'_, T> {
    fn build_block(&mut self, block: Block) -> Result<()> {
        self.block = block;
        if block == self.function.entry() {
            self.receive_parameters()?;
        }
        self.receive_phis(block)?;
        let terminator = self.function.terminator(block);
        let tail_call = self.tail_call_before(terminator);
        for inst in self
            .function
            .insts(block)
            .take_while(|&inst| inst != terminator)
        {
            self.enter(inst);
            if Some(inst) == tail_call && self.build_tail_call(inst)? {
                return self.select_block();
            }
            self.build_inst(inst)?;
        }
        self.enter(terminator);
        self.build_terminator(block, terminator)?;
        self.build_landings()
    }

    /// Legalises and selects the current block, which must have its terminator.
    fn select_block(&mut self) -> Result<()> {
        let nodes = self.dag.finish()?;
        Selector::run(
            self.target,
            self.module,
            &self.dag,
            &mut self.machine,
            &mut self.scratch,
            self.block,
            nodes,
        )?;
        self.note_sources();
        self.dag.clear();
        Ok(())
    }

    fn operand(&mut self, inst: Value, index: usize) -> Result<Node> {
        self.node(self.function.operand(inst, index))
    }
}
