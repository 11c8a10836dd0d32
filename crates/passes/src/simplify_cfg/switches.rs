//! Turns a chain of comparisons of one value with constants into a switch.

use rcc_ir::*;
use rustc_hash::FxHashSet;
use smallvec::SmallVec;

use super::Graph;
use crate::patterns::Patterns;

/// Fewer comparisons are as fast as a switch, and keep the order that the program chose.
const MIN_TESTS: usize = 3;
/// The widest range that is spelt out as cases.
const MAX_SPAN: u64 = 7;
const MAX_JOINED: usize = 32;

/// What one block of the chain tests.
#[derive(Default)]
struct Link {
    block: Block,
    value: Value,
    /// Each constant, with the successor that it leads to.
    cases: SmallVec<[(u64, usize); 4]>,
    /// The successor for all other values.
    otherwise: usize,
    tests: usize,
    /// The instructions that do the testing.
    insts: SmallVec<[Value; 4]>,
}

impl Graph<'_> {
    pub(super) fn form_switch(&mut self, head: Block) -> Option<()> {
        self.may_start_chain(head).then_some(())?;
        let mut chain: SmallVec<[Link; 2]> = smallvec::smallvec![self.link(head)?];
        while let Some(last) = chain.last()
            && let next = self.f.successor(last.block, last.otherwise)
            && next != head
            && self.only_predecessor(next).is_some()
            && let Some(link) = self.link(next).filter(|link| link.value == last.value)
            && self
                .body(next)
                .all(|inst| link.insts.contains(&inst) && self.f.has_one_use(inst))
        {
            chain.push(link);
        }
        let is_new = chain.len() > 1 || self.condition(head).is_some();
        (is_new && chain.iter().map(|link| link.tests).sum::<usize>() >= MIN_TESTS)
            .then(|| self.build_switch(&chain))
    }

    /// A quick look: one comparison or switch needs a block after it that does nothing but test.
    fn may_start_chain(&self, head: Block) -> bool {
        let f = &*self.f;
        let may_only_test = |edge: &Edge| {
            let is_test = |first| {
                matches!(
                    f.op(first),
                    Op::ICmp(_)
                        | Op::Binary(_)
                        | Op::Cast(_)
                        | Op::Select
                        | Op::Branch
                        | Op::Switch
                )
            };
            self.only_predecessor(edge.block).is_some() && f.first(edge.block).is_some_and(is_test)
        };
        match f.op(f.terminator(head)) {
            Op::Switch => may_only_test(&f.successors(head)[0]),
            Op::Branch => {
                !matches!(f.op(f.operand(f.terminator(head), 0)), Op::ICmp(_))
                    || f.successors(head).iter().any(may_only_test)
            }
            _ => false,
        }
    }

    fn link(&self, block: Block) -> Option<Link> {
        let (f, terminator) = (&*self.f, self.f.terminator(block));
        f.weights(block).is_empty().then_some(())?;
        if f.op(terminator) == Op::Switch {
            let case = |(index, case)| Some((f.as_unsigned(case)?, index));
            let cases = f
                .operands(terminator)
                .enumerate()
                .skip(1)
                .map(case)
                .collect::<Option<_>>()?;
            return Some(Link {
                block,
                value: f.operand(terminator, 0),
                cases,
                tests: MIN_TESTS,
                ..Link::default()
            });
        }
        let condition = self.condition(block)?;
        [true, false]
            .into_iter()
            .find_map(|truth| self.branch_link(block, condition, truth))
    }

    /// The few values for which `condition` is `truth`.
    fn branch_link(&self, block: Block, condition: Value, truth: bool) -> Option<Link> {
        let f = &*self.f;
        let mut link = Link {
            block,
            otherwise: truth.into(),
            ..Link::default()
        };
        let mut work: SmallVec<[Value; 4]> = smallvec::smallvec![condition];
        while let Some(test) = work.pop() {
            (link.insts.len() < MAX_JOINED).then(|| link.insts.push(test))?;
            if let Some((first, second)) = f.logic_of(test, !truth) {
                work.extend([first, second]);
                continue;
            }
            let (value, passing) = f.range_test_of(test)?;
            let values = if truth {
                passing
            } else {
                passing.complement()?
            };
            (values.span <= MAX_SPAN && link.value.get().is_none_or(|own| own == value))
                .then_some(())?;
            link.insts
                .extend(Some(f.operand(test, 0)).filter(|&x| x != value));
            link.cases.extend(
                (0..=values.span).map(|step| (values.moved(step).first, usize::from(!truth))),
            );
            (link.value, link.tests) = (value, link.tests + 1);
        }
        Some(link)
    }

    fn build_switch(&mut self, chain: &[Link]) {
        let (head, last) = (&chain[0], &chain[chain.len() - 1]);
        // Each edge gets a block of its own, as edges from one block cannot differ in their phis.
        let mut targets = vec![self.f.split_edge(last.block, last.otherwise)];
        let mut operands = vec![head.value];
        let mut seen = FxHashSet::default();
        for link in chain {
            let mut stubs = vec![Block::NONE; self.f.successors(link.block).len()];
            for &(constant, index) in link.cases.iter().filter(|case| seen.insert(case.0)) {
                if stubs[index] == Block::NONE {
                    stubs[index] = self.f.split_edge(link.block, index);
                }
                targets.push(stubs[index]);
                operands.push(self.f.int(self.f.ty(head.value), constant as i64));
            }
        }
        self.needs_another_round = true;
        let terminator = self.f.terminator(head.block);
        let condition = self.f.operand(terminator, 0);
        self.f.remove_successors(head.block);
        self.f.set_op(terminator, Op::Switch);
        self.f.set_operands(terminator, &operands);
        for target in targets {
            self.f.add_edge(head.block, target);
            self.is_reached[target] = true;
        }
        chain[1..]
            .iter()
            .for_each(|link| self.f.remove_block(link.block));
        self.f.erase_if_dead(self.module, condition);
    }
}
