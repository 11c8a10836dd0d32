//! Checks that each value is made on every path to its uses.

use std::cell::OnceCell;

use super::require;
use crate::*;

pub(super) struct Dominance<'f> {
    function: &'f Function,
    tree: OnceCell<Dominators>,
    /// The instructions that have been checked, which include all earlier ones of the block.
    seen: Vec<bool>,
}

impl<'f> Dominance<'f> {
    pub(super) fn new(function: &'f Function) -> Self {
        Dominance {
            function,
            tree: OnceCell::new(),
            seen: vec![false; function.value_count()],
        }
    }

    fn tree(&self) -> &Dominators {
        self.tree.get_or_init(|| Dominators::new(self.function))
    }

    /// Takes each block's instructions in order.
    #[inline(always)]
    pub(super) fn verify(&mut self, block: Block, inst: Value) -> Result<()> {
        let function = self.function;
        let is_phi = matches!(function.op(inst), Op::Phi);
        for (index, operand) in function.operands(inst).enumerate() {
            let Some(home) = function.block_of(operand) else {
                if !function.op(operand).is_constant() {
                    verify_unplaced(function, inst, index, operand)?;
                }
                continue;
            };
            let available = if is_phi {
                self.crosses(operand, home, function.predecessors(block)[index])
            } else if home == block {
                self.seen[operand.index()] || !self.tree().is_reachable(block)
            } else {
                self.reaches(operand, home, block)
            };
            require!(
                available,
                "the instruction uses a value that is not defined on every path to it"
            );
        }
        self.seen[inst.index()] = true;
        Ok(())
    }

    /// Whether `value`, made in `home`, is available on a predecessor edge.
    #[inline(never)]
    fn crosses(&self, value: Value, home: Block, edge: Edge) -> bool {
        if home != edge.block {
            return self.reaches(value, home, edge.block);
        }
        let unwinds = matches!(self.function.op(value), Op::Invoke(_)) && edge.index != 0;
        !unwinds || !self.tree().is_reachable(home)
    }

    /// Whether `value`, made in `home`, is available throughout another block.
    #[inline]
    fn reaches(&self, value: Value, home: Block, block: Block) -> bool {
        let function = self.function;
        if !matches!(function.op(value), Op::Invoke(_)) {
            return home == function.entry() || self.tree().dominates(home, block);
        }
        self.invoke_reaches(home, block)
    }

    /// An invoke's result exists only past its normal edge.
    #[inline(never)]
    fn invoke_reaches(&self, home: Block, block: Block) -> bool {
        let function = self.function;
        let (tree, Some(normal)) = (self.tree(), function.successor_at(home, 0)) else {
            return false;
        };
        let is_only_way_in = |edge: &Edge| edge.block == home || tree.dominates(normal, edge.block);
        !tree.is_reachable(block)
            || tree.dominates(normal, block)
                && tree.dominates(home, normal)
                && function.predecessors(normal).iter().all(is_only_way_in)
    }
}

fn verify_unplaced(function: &Function, user: Value, index: usize, operand: Value) -> Result<()> {
    match function.op(operand) {
        Op::InlineAsm(_) => require!(
            index == 0 && function.op(user).signature().is_some(),
            "inline assembly can only be called"
        ),
        Op::Metadata(_) => require!(
            matches!(function.op(user), Op::Intrinsic(..)),
            "only an intrinsic can take metadata"
        ),
        Op::Argument(_) => {}
        op => {
            let message =
                format!("operand {index} is {operand} = {op:?}, which stands in no block");
            return Err(Error::new(message));
        }
    }
    Ok(())
}
