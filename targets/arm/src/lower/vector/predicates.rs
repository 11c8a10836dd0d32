//! Plans that make predicates, and those that choose lanes by one.

use rcc_codegen::dag::{Kind, Node};
use rcc_ir::{BinaryOp, FloatPredicate, IntPredicate, low_mask};
use regalloc2::{Operand, RegClass, VReg};

use crate::inst::Arg;
use crate::lower::Lower;
use crate::lower::operands::{describe, read, word};
use crate::mnemonic::Data;
use crate::mnemonic::Mnemonic::*;
use crate::mve::{Home, Part, Plan, arguments_of, is_predicate, joins_predicates};
use crate::selected::Selected;

const RESULT: Part = Part::Result(Home::Predicate, None);

/// The condition and the letter of the type with which `vcmp` does a comparison.
fn condition(kind: Kind) -> Option<(&'static str, char)> {
    use {FloatPredicate as F, IntPredicate as I};
    Some(match kind {
        Kind::ICmp(I::Eq) | Kind::FCmp(F::Oeq) => ("eq", 'i'),
        Kind::ICmp(I::Ne) | Kind::FCmp(F::Une) => ("ne", 'i'),
        Kind::ICmp(I::Sgt) | Kind::FCmp(F::Ogt) => ("gt", 's'),
        Kind::ICmp(I::Sge) | Kind::FCmp(F::Oge) => ("ge", 's'),
        Kind::ICmp(I::Slt) | Kind::FCmp(F::Ult) => ("lt", 's'),
        Kind::ICmp(I::Sle) | Kind::FCmp(F::Ule) => ("le", 's'),
        Kind::ICmp(I::Ugt) => ("hi", 'u'),
        Kind::ICmp(I::Uge) => ("cs", 'u'),
        _ => return None,
    })
}

impl Lower<'_, '_> {
    pub(super) fn predicate_plan(&self, node: Node) -> Option<Plan> {
        let (kind, &[left, right]) = (self.dag.kind(node), self.dag.operands(node)) else {
            return None;
        };
        let swapped = match kind {
            Kind::ICmp(predicate) => Kind::ICmp(predicate.swapped()),
            Kind::FCmp(predicate) => Kind::FCmp(predicate.swapped()),
            Kind::Binary(BinaryOp::And) => return self.conjunction(left, right),
            Kind::Binary(BinaryOp::Xor) => {
                return Some(Plan::new(
                    Vpnot,
                    Data::None,
                    &[RESULT, Part::Input(Home::Predicate, left)],
                ));
            }
            _ => return None,
        };
        let forms = [(kind, left, right), (swapped, right, left)].into_iter();
        let forms = forms.filter_map(|(kind, left, right)| Some((condition(kind)?, left, right)));
        let ((name, letter), left, right) =
            forms.min_by_key(|form| self.scalar_of(form.2).is_none())?;
        let parts = [
            RESULT,
            Part::Literal(Arg::Name(name)),
            Part::vector(left),
            Part::Either(right),
        ];
        Some(Plan::new(
            Vcmp,
            Data::of_lanes(letter, self.dag.ty(left)),
            &parts,
        ))
    }

    /// Makes one side under the other, even if it is made elsewhere too: P0 holds only one.
    fn conjunction(&self, left: Node, right: Node) -> Option<Plan> {
        let sides = [(left, right), (right, left)].into_iter();
        let (outer, inner) = sides
            .filter(|side| joins_predicates(self.dag, side.1))
            .max_by_key(|side| (!self.is_tail(side.1), self.has_one_use(side.1)))?;
        Some(self.plan(inner)?.under(Some(outer)))
    }

    fn is_tail(&self, mask: Node) -> bool {
        arguments_of(self.dag, mask, "vctp8").is_some()
    }

    fn is_within_tail(&self, mask: Node) -> bool {
        let is_both = self.dag.kind(mask) == Kind::Binary(BinaryOp::And);
        self.is_tail(mask)
            || is_both
                && self
                    .dag
                    .operands(mask)
                    .iter()
                    .any(|&side| self.is_tail(side))
    }

    /// Asks for a predicate. One that has no other use is made right here, so that it need not wait
    /// in P0, or on the stack.
    pub(super) fn predicate_register(&mut self, node: Node) -> VReg {
        let is_joined = |&it: &Node| {
            is_predicate(self.dag.ty(it)) && matches!(self.dag.kind(it), Kind::Binary(_))
        };
        let is_shallow = !self.dag.operands(node).iter().any(is_joined);
        let is_lone = self.has_one_use(node) && !self.is_wanted(node);
        let plan = (is_lone && is_shallow).then(|| self.predicate_plan(node));
        match plan.flatten() {
            Some(plan) => self.carry_out(plan, None)[0],
            None => self.register(node),
        }
    }

    /// The predicate and the value of a select whose other lanes are zero; else only the node.
    pub(super) fn masked_term(&self, node: Node) -> (Option<Node>, Node) {
        match self.lone(node, Kind::Select) {
            Some(&[mask, value, zeros]) if self.dag.is_zeros(zeros) => (Some(mask), value),
            _ => (None, node),
        }
    }

    pub(super) fn choice_plan(&self, node: Node) -> Plan {
        let [mask, if_true, if_false] = [0, 1, 2].map(|index| self.dag.operand(node, index));
        if let Some((name, value)) = self
            .saturated_negation(node)
            .map(|value| (Vqneg, value))
            .or_else(|| Some((Vqabs, self.saturated_magnitude(node)?)))
        {
            return Plan::new(
                name,
                Data::of_lanes('s', self.dag.ty(node)),
                &[Part::NEW, Part::vector(value)],
            );
        }
        if let Some(plan) = self.updating_plan(if_true, if_false) {
            return plan.under(Some(mask));
        }
        // A loop that switches off its own tail keeps only what a register had before.
        if self.is_within_tail(mask) && matches!(self.dag.kind(if_false), Kind::Input(_)) {
            let parts = [Part::updated(if_false), Part::vector(if_true)];
            return Plan::new(Vmov, Data::None, &parts).under(Some(mask));
        }
        let parts = [
            Part::NEW,
            Part::vector(if_true),
            Part::vector(if_false),
            Part::Input(Home::Predicate, mask),
        ];
        Plan::new(Vpsel, Data::None, &parts)
    }

    /// The plan for `new`, if it can take the register of `old` and leave some lanes as they are.
    fn updating_plan(&self, new: Node, old: Node) -> Option<Plan> {
        let is_lanewise = !matches!(
            self.dag.kind(new),
            Kind::Select | Kind::Load(_) | Kind::Result(_)
        );
        (is_lanewise && self.has_one_use(new)).then_some(())?;
        let mut plan = self.plan(new)?;
        let is_free = [Part::NEW, Part::updated(old)].contains(&plan.parts[0]);
        let is_simple =
            plan.predicate.is_none() && !plan.parts.iter().any(|part| part.is_address());
        let is_spent = self.has_one_use(old)
            && !matches!(self.dag.kind(old), Kind::Input(_) | Kind::BuildVector);
        (is_free && is_simple && (plan.reads(old) || is_spent)).then_some(())?;
        plan.parts[0] = Part::updated(old);
        Some(plan)
    }

    /// `x`, if the node is `x == MIN ? MAX : -x`.
    fn saturated_negation(&self, node: Node) -> Option<Node> {
        let dag = self.dag;
        let (Kind::Select, &[mask, most, negated]) = (dag.kind(node), dag.operands(node)) else {
            return None;
        };
        let kinds = (dag.kind(mask), dag.kind(negated));
        (kinds == (Kind::ICmp(IntPredicate::Eq), Kind::Binary(BinaryOp::Sub))).then_some(())?;
        let ((value, least), (zeros, subtracted)) = (dag.pair(mask), dag.pair(negated));
        let greatest = low_mask(dag.ty(node).scalar_bits() - 1);
        let has_bounds =
            [most, least].map(|it| dag.as_splat(it)) == [Some(greatest), Some(greatest + 1)];
        (has_bounds && value == subtracted && dag.is_zeros(zeros)).then_some(value)
    }

    /// `x`, if the node is `x` where that is positive, and else its saturated negation.
    fn saturated_magnitude(&self, node: Node) -> Option<Node> {
        let [mask, value, negated] = [0, 1, 2].map(|index| self.dag.operand(node, index));
        (self.dag.kind(mask) == Kind::ICmp(IntPredicate::Sgt)).then_some(())?;
        let (compared, zeros) = self.dag.pair(mask);
        self.saturated_negation(negated)
            .filter(|&own| own == value && compared == value && self.dag.is_zeros(zeros))
    }

    pub(super) fn predicate_constant(&mut self, node: Node) -> VReg {
        let lanes = self.dag.operands(node);
        let is_on = |byte: usize| self.dag.as_int(lanes[byte * lanes.len() / 16]) == Some(1);
        let bits = (0..16)
            .filter(|&byte| is_on(byte))
            .fold(0, |bits, byte| bits | 1 << byte);
        self.predicate_with(bits)
    }

    /// The predicate with this bit for each byte.
    pub(in crate::lower) fn predicate_with(&mut self, bits: u32) -> VReg {
        let (bits, result) = (
            self.word_constant(bits),
            self.machine.new_register(RegClass::Vector),
        );
        let (plain, mut operands) = describe(Vmsr.into(), &[word("p0"), read(bits)]);
        operands.push(Operand::reg_def(result));
        self.emit(Selected::Plain(plain), &operands);
        result
    }
}
