//! Selection for MVE. Most nodes become a [`Plan`]; what moves lanes about may take several
//! instructions.

mod arithmetic;
mod constants;
mod lanes;
mod memory;
mod predicates;
mod registers;
mod shuffles;
mod sums;

use rcc_codegen::dag::{Kind, Node};
use rcc_ir::{CastOp, Type};
use regalloc2::{Operand, RegClass, VReg};

use super::Lower;
use crate::mnemonic::Data;
use crate::mve::{BITS, Operation, Plan, arguments_of, is_predicate};
use crate::registers::LINK;
use crate::selected::Selected;
pub(super) use registers::Choices;

impl Lower<'_, '_> {
    /// Selects a node of the target's own, or one whose result or first operand is a vector.
    pub(super) fn vector(&mut self, node: Node) -> Option<VReg> {
        let (dag, ty) = (self.dag, self.dag.ty(node));
        Some(match dag.kind(node) {
            Kind::Cast(CastOp::Bitcast) => self.first_operand(node),
            Kind::BuildVector if is_predicate(ty) => self.predicate_constant(node),
            Kind::BuildVector => self.build_vector(node),
            Kind::ExtractLane(lane) => self.extract_lane(dag.operand(node, 0), lane),
            Kind::InsertLane(lane) => {
                let vector = self.first_operand(node);
                self.insert_lane(vector, lane, dag.operand(node, 1))
            }
            Kind::Convert(op) => self.spread_lanes(node, op == CastOp::SExt),
            Kind::Narrow(_) => self.narrow_lanes(node),
            Kind::LoadLanes(_) => self.load_lanes(node),
            _ if let Some(predicate) = self.reinterpreted_predicate(node) => {
                self.register(predicate)
            }
            _ if let Some(plan) = self.plan(node) => return self.select_plan(node, plan),
            Kind::Shuffle(mask) => self.shuffle(node, dag.mask(mask)),
            _ => return self.own_operation(node),
        })
    }

    /// The one instruction for a node, if there is such.
    fn plan(&self, node: Node) -> Option<Plan> {
        let dag = self.dag;
        match dag.kind(node) {
            Kind::Target(_) => {
                let Operation::Call(call) = Operation::of(dag, node)? else {
                    return None;
                };
                let mut types = [node]
                    .into_iter()
                    .chain(self.results_of(node))
                    .map(|it| dag.ty(it));
                let plan = call.plan(dag, dag.operands(node), types.find(|ty| ty.is_vector()))?;
                Some(self.fold_negation(plan))
            }
            Kind::Load(_) | Kind::Store(_) | Kind::StoreLanes(_) => Some(self.access_plan(node)),
            Kind::Select => Some(self.choice_plan(node)),
            Kind::Shuffle(mask) => self.shuffle_plan(node, dag.mask(mask)),
            _ if is_predicate(dag.ty(node)) => self.predicate_plan(node),
            _ if dag.ty(node).is_vector() => self.lanewise_plan(node),
            _ => self.sum_plan(node),
        }
    }

    /// Nothing, unless the node is a tuple.
    fn results_of(&self, node: Node) -> impl Iterator<Item = Node> + '_ {
        let is_tuple = self.dag.ty(node) == Type::TOKEN;
        self.dag.results(node).take_while(move |_| is_tuple)
    }

    /// Emits the plan, and gives its registers to the node, or to the results of a tuple.
    fn select_plan(&mut self, node: Node, plan: Plan) -> Option<VReg> {
        let results: Vec<Node> = self.results_of(node).collect();
        let is_core = |&result: &Node| self.dag.ty(result).is_int();
        let first_core = results.iter().copied().chain([node]).find(is_core);
        let mut registers = self.carry_out(plan, first_core);
        for &result in &results {
            let class = self.result_class(result);
            let index = registers
                .iter()
                .position(|register| register.class() == class);
            let register = registers.remove(index.expect("the call was checked"));
            self.define_as(result, register);
        }
        registers.first().copied()
    }

    fn result_class(&self, node: Node) -> RegClass {
        crate::registers::class_of(self.dag.ty(node))
    }

    /// The predicate whose bits the node only passes on, for lanes of another size.
    fn reinterpreted_predicate(&self, node: Node) -> Option<Node> {
        let bits = arguments_of(self.dag, node, "pred.i2v")?[0];
        Some(arguments_of(self.dag, bits, "pred.v2i")?[0])
    }

    fn own_operation(&mut self, node: Node) -> Option<VReg> {
        match Operation::of(self.dag, node) {
            Some(Operation::LoadGroup) => self.load_group(node),
            Some(Operation::StoreGroup) => self.store_group(node),
            Some(Operation::LoopStart) => {
                let lanes = self.as_word(self.dag.operand(node, 1))?;
                let elements = Operand::reg_use(self.first_operand(node));
                self.machine.wants_liveness = true;
                return Some(self.count(
                    Selected::LoopStart(Data::sized('b', BITS / lanes)),
                    elements,
                ));
            }
            Some(Operation::LoopStep) => {
                let count = Operand::reg_fixed_use(self.first_operand(node), LINK);
                return Some(self.count(Selected::LoopStep, count));
            }
            _ => self.unselectable(node),
        }
        None
    }

    /// Emits something that leaves a loop's count in the link register.
    fn count(&mut self, selected: Selected, source: Operand) -> VReg {
        let result = self.fresh();
        self.emit(selected, &[Operand::reg_fixed_def(result, LINK), source]);
        result
    }
}
