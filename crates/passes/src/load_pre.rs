//! Removes a load whose value is at hand on every edge into its block but one, by loading on that
//! edge instead. In a loop this carries a value from one iteration to the next in a register.

use rcc_analysis::{Aliases, Base, Place, is_dereferenceable};
use rcc_ir::*;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::Context;
use crate::available::{Search, Sources, translate};

const MAX_PREDECESSORS: usize = 16;
/// How far into its block a load may stand.
const MAX_DISTANCE: usize = 100;

pub fn run(function: &mut Function, cx: &mut Context) {
    if !function.may_hold(Contents::LOAD) {
        return;
    }
    let dominators = cx.dominators(function);
    let is_header = crate::simplify_cfg::loop_headers(function, dominators.order());
    let aliases = Aliases::new(cx.module);
    let mut eliminator = Eliminator {
        module: cx.module,
        aliases: &aliases,
        accesses: count_accesses(cx.module, function),
        may_add_loads: !cx.optimises_size(),
        function,
    };
    for &block in dominators.order() {
        if (2..=MAX_PREDECESSORS).contains(&eliminator.function.predecessors(block).len()) {
            eliminator.visit(block, is_header[block]);
        }
    }
}

/// How often each base and offset is loaded from or stored to.
fn count_accesses(module: &Module, function: &Function) -> FxHashMap<(Base, i64), u32> {
    let mut counts = FxHashMap::default();
    for place in function
        .all_insts()
        .filter_map(|inst| Place::of_access(module, function, inst))
    {
        *counts.entry((place.base, place.offset)).or_default() += 1;
    }
    counts
}

struct Eliminator<'a> {
    module: &'a Module,
    function: &'a mut Function,
    aliases: &'a Aliases<'a>,
    accesses: FxHashMap<(Base, i64), u32>,
    /// Whether moving a load to an edge pays, as against only removing one.
    may_add_loads: bool,
}

impl Eliminator<'_> {
    fn visit(&mut self, block: Block, is_header: bool) {
        let insts: SmallVec<[Value; 32]> = self
            .function
            .insts(block)
            .filter(|&x| self.function.op(x) != Op::Phi)
            .take(MAX_DISTANCE)
            .collect();
        let mut is_sure_to_run = true;
        for inst in insts {
            if let Op::Load(access) = self.function.op(inst)
                && access.is_plain()
            {
                self.eliminate(inst, access, (block, is_header), is_sure_to_run);
            } else {
                is_sure_to_run &= self.function.always_continues(self.module, inst);
            }
        }
    }

    fn eliminate(
        &mut self,
        load: Value,
        access: Access,
        (block, is_header): (Block, bool),
        is_sure_to_run: bool,
    ) -> Option<()> {
        let (function, ty) = (&*self.function, self.function.ty(load));
        let place = Place::of_access(self.module, function, load)?;
        let varies = place.values().any(|value| function.op(value) == Op::Phi);
        let has_company = self
            .accesses
            .get(&(place.base, place.offset))
            .is_none_or(|&count| count > 1);
        let mut search = Search::new(self.module, self.aliases, ty);
        ((varies || has_company || is_header)
            && search.is_untouched_before(function, load, &place))
        .then_some(())?;
        let mut found: SmallVec<[Option<Sources>; 2]> = SmallVec::new();
        let mut missing = None;
        for (index, edge) in function.predecessors(block).iter().enumerate() {
            let (place, end) = (
                translate(function, &place, block, index)?,
                function.terminator(edge.block),
            );
            let is_plain_edge = matches!(function.op(end), Op::Jump | Op::Branch | Op::Switch);
            let is_repeated = function.predecessors(block)[..index]
                .iter()
                .any(|earlier| earlier.block == edge.block);
            (is_plain_edge && !is_repeated).then_some(())?;
            found.push(search.before(function, end, &place));
            if found[index].is_none() {
                missing.replace((index, place)).is_none().then_some(())?;
            }
        }
        if missing.is_some() {
            let is_safe = is_sure_to_run
                || is_dereferenceable(
                    self.module,
                    function,
                    function.operand(load, 0),
                    place.size?,
                    access.align,
                );
            (is_safe && self.may_add_loads).then_some(())?;
        }
        let mut operands: SmallVec<[Value; 2]> = SmallVec::new();
        for (index, sources) in found.iter().enumerate() {
            let end = self
                .function
                .terminator(self.function.predecessors(block)[index].block);
            let value = sources
                .as_ref()
                .map(|sources| search.value_before(self.function, end, sources, load));
            operands.push(value.unwrap_or_default());
        }
        if let Some((index, place)) = missing {
            operands[index] =
                self.load_on_edge(load, self.function.predecessors(block)[index], &place);
        }
        let phi = self.function.add_phi(block, ty, &operands);
        self.function.replace(load, phi);
        if let Some(only) = self.function.only_incoming(phi) {
            self.function.replace(phi, only);
        }
        Some(())
    }

    fn load_on_edge(&mut self, load: Value, edge: Edge, place: &Place) -> Value {
        let function = &mut *self.function;
        let (op, ty, mut address) = (
            function.op(load),
            function.ty(load),
            function.operand(load, 0),
        );
        let is_only_edge = function.successors(edge.block).len() == 1;
        let block = if is_only_edge {
            edge.block
        } else {
            function.split_edge(edge.block, edge.index as usize)
        };
        let (pointer, is_local) = (
            function.ty(address),
            function.block_of(address) == function.block_of(load),
        );
        let mut builder = Builder {
            location: function.location(load),
            ..Builder::before_end(function, block)
        };
        if is_local {
            address = match place.base {
                Base::Global(id) => builder.function.global(pointer, id, 0),
                Base::Value(base) => base,
            };
            for &(index, scale) in place.terms.iter().rev().filter(|term| term.1 != 0) {
                address =
                    builder.inst(Op::Address { scale, offset: 0 }, pointer, &[address, index]);
            }
            address = builder.offset(address, place.offset, Flags::empty());
        }
        let new = builder.inst(op, ty, &[address]);
        function.set_attachments(
            new,
            place
                .tag
                .get()
                .map(|tag| (MetadataKind::Tbaa, tag))
                .into_iter()
                .collect(),
        );
        *self.accesses.entry((place.base, place.offset)).or_default() += 1;
        new
    }
}
