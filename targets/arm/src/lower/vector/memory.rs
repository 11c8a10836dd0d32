//! Loads and stores of vectors: adjacent lanes, gathers and scatters, and interleaved groups.

use rcc_codegen::dag::{Kind, LaneAccess, Layout, Node};
use rcc_ir::{BinaryOp, EntityRef, Type};
use regalloc2::{Operand, PReg, VReg};

use super::lanes::vector;
use crate::inst::{Arg, Bank};
use crate::lower::Lower;
use crate::lower::address::{Address, Reach};
use crate::lower::operands::{Given, Opcode, describe};
use crate::mnemonic::Data;
use crate::mnemonic::Mnemonic::{self, *};
use crate::mve::{Part, Plan};
use crate::selected::{Selected, stages};

/// How many nodes back an address looks for the step of its pointer.
const STEP_WINDOW: usize = 96;

/// The instruction for elements of this many bits.
pub(super) fn access_name(is_store: bool, bits: u32) -> Mnemonic {
    [[Vldrb, Vldrh, Vldrw], [Vstrb, Vstrh, Vstrw]][usize::from(is_store)][bits as usize / 16]
}

fn element_bits(name: Mnemonic) -> u32 {
    match name {
        Vldrb | Vstrb => 8,
        Vldrh | Vstrh => 16,
        _ => 32,
    }
}

/// The bits of an element and of a lane. Any will do where they are alike, so the widest that the
/// alignment allows are taken, whose offsets reach furthest. But a predicate's lanes are never joined.
fn sizes(access: LaneAccess, ty: Type) -> (u32, u32) {
    let (bits, lane) = (u32::from(access.bits), ty.scalar_bits());
    let aligned = 8 * access.memory.access.align.bytes().min(4) as u32;
    match access.layout {
        Layout::Whole if bits == lane => (aligned, aligned),
        Layout::Masked if bits == lane => (aligned.min(lane), aligned.min(lane)),
        _ => (bits, lane),
    }
}

impl Lower<'_, '_> {
    /// Lanes that a load has off become zero.
    pub(super) fn access_plan(&self, node: Node) -> Plan {
        let (dag, operands) = (self.dag, self.dag.operands(node));
        let (address, stored) = match dag.kind(node) {
            Kind::Store(_) => (operands[1], Some(operands[0])),
            Kind::StoreLanes(_) => (operands[0], Some(operands[1])),
            _ => (operands[0], None),
        };
        let ty = dag.ty(stored.unwrap_or(node));
        let access = match dag.kind(node) {
            Kind::Load(memory) | Kind::Store(memory) => LaneAccess::new(memory, Layout::Whole, ty),
            Kind::LoadLanes(access) | Kind::StoreLanes(access) => access,
            _ => self.unselectable(node),
        };
        let (bits, lane) = sizes(access, ty);
        let place = match access.layout {
            Layout::Indexed { shift: 0, .. } if bits == 32 && dag.as_int(address) == Some(0) => {
                Part::Bases {
                    bases: operands[3],
                    offset: 0,
                    steps: false,
                }
            }
            Layout::Indexed { shift, .. } => Part::Offsets(address, operands[3], shift),
            _ => Part::Place(address),
        };
        let data = Data::sized(if access.signed { 's' } else { 'u' }, lane);
        let parts = [stored.map_or(Part::NEW, Part::vector), place];
        let mask = operands.get(2).copied().filter(|&mask| !dag.is_ones(mask));
        Plan::new(access_name(stored.is_some(), bits), data, &parts).under(mask)
    }

    pub(super) fn load_lanes(&mut self, node: Node) -> VReg {
        let plan = self.access_plan(node);
        let mask = plan.predicate;
        let others = mask.map(|_| self.dag.operand(node, 1));
        let is_free =
            |&others: &Node| self.dag.is_zeros(others) || self.dag.kind(others) == Kind::Undef;
        let blended = mask.zip(others.filter(|others| !is_free(others)));
        let blended = blended.map(|(mask, others)| [mask, others].map(|node| self.register(node)));
        let loaded = self.carry_out(plan, None)[0];
        blended.map_or(loaded, |[mask, others]| self.blend(mask, loaded, others))
    }

    pub(super) fn blend(&mut self, mask: VReg, if_true: VReg, if_false: VReg) -> VReg {
        let result = self.fresh_in(Bank::Q);
        let given = [Given::Write(result), vector(if_true), vector(if_false)];
        let (plain, mut operands) = describe(Vpsel.into(), &given);
        operands.push(Operand::reg_use(mask));
        self.emit(Selected::Plain(plain), &operands);
        result.register
    }

    /// The address for a plan's access, and whether its base must be a low register.
    pub(super) fn vector_address(&mut self, node: Node, plan: &Plan) -> (Address, bool) {
        let bits = element_bits(plan.name);
        let is_low = bits != plan.data[0].bits();
        let address = match self.dag.kind(node) {
            Kind::Stack { .. } if is_low => Address::Offset(self.register(node), 0),
            _ if let Some(address) = self.after_step(node, Reach::vector(bits)) => address,
            _ => self.address(node, Reach::vector(bits)),
        };
        (address, is_low)
    }

    /// The address as an offset from a pointer that has been stepped already, so that the old one
    /// need not be kept.
    fn after_step(&mut self, node: Node, reach: Reach) -> Option<Address> {
        let (base, offset) = self.with_constant(node, BinaryOp::Add)?;
        let earlier = (base.index()..node.index())
            .rev()
            .take(STEP_WINDOW)
            .map(Node::new);
        let (stepped, step) = earlier
            .filter(|&other| self.is_wanted(other))
            .find_map(|other| {
                let (own, step) = self.with_constant(other, BinaryOp::Add)?;
                (own == base).then_some((other, step))
            })?;
        let rest = offset.wrapping_sub(step) as i32;
        reach
            .allows(rest.into())
            .then(|| Address::Offset(self.register(stepped), rest))
    }

    /// Emits a stage of a group, whose vectors are the `operands` in their fixed registers.
    fn group_stage(
        &mut self,
        node: Node,
        name: Mnemonic,
        ty: Type,
        run: impl Iterator<Item = PReg>,
        vectors: &[Operand],
    ) {
        let mask = run.fold(0, |mask, register| mask | 1 << register.hw_enc());
        let place = Given::Memory(Address::Offset(self.first_operand(node), 0));
        let opcode = Opcode::typed(name, Data::of_lanes('b', ty));
        let (plain, mut operands) =
            describe(opcode, &[Given::Literal(Arg::List(Bank::Q, mask)), place]);
        operands.extend_from_slice(vectors);
        let is_load = self.dag.ty(node) == Type::TOKEN;
        self.emit(
            if is_load {
                Selected::LoadGroup(plain)
            } else {
                Selected::Plain(plain)
            },
            &operands,
        );
    }

    pub(super) fn load_group(&mut self, node: Node) {
        let results: Vec<Node> = self.dag.results(node).collect();
        let registers: Vec<VReg> = results
            .iter()
            .map(|_| self.fresh_in(Bank::Q).register)
            .collect();
        let run = self.extras().choices.run(results.len(), None);
        let placed = registers.iter().zip(run.clone());
        let vectors: Vec<Operand> = placed
            .map(|(&result, place)| Operand::reg_fixed_def(result, place))
            .collect();
        self.group_stage(
            node,
            stages(false, results.len())[0],
            self.dag.ty(results[0]),
            run,
            &vectors,
        );
        self.define_results(node, &registers);
    }

    pub(super) fn store_group(&mut self, node: Node) {
        let [_, values @ .., stage] = self.dag.operands(node) else {
            self.unselectable(node)
        };
        let stage = self.as_word(*stage).expect("the call was checked");
        let registers: Vec<VReg> = values.iter().map(|&value| self.register(value)).collect();
        let run = self.extras().choices.run(values.len(), Some(registers[0]));
        let placed = registers.iter().zip(run.clone());
        let vectors: Vec<Operand> = placed
            .map(|(&value, place)| Operand::reg_fixed_use(value, place))
            .collect();
        let name = stages(true, values.len())[stage as usize];
        self.group_stage(node, name, self.dag.ty(values[0]), run, &vectors);
    }
}
