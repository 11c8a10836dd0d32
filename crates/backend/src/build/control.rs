//! Blocks, and the instructions that end them.

use rcc_ir::{self as ir, Op};

use super::constants::check_range;
use super::{Builder, Owner, Value};
use crate::{Error, ErrorKind, Result};

/// A run of instructions in one function. It ends with one terminator: a jump, branch, switch, return
/// or `unreachable`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Block {
    raw: ir::Block,
    owner: Owner,
}

/// Control flow.
impl Builder<'_> {
    /// A new, empty block. Blocks may be filled in any order.
    pub fn block(&mut self) -> Block {
        Block {
            raw: self.function.create_block(),
            owner: self.owner,
        }
    }

    /// Appends to `block` from now on. The one before can be taken up again later.
    pub fn switch_to(&mut self, block: Block) -> Result<()> {
        self.current = self.raw_block(block)?;
        Ok(())
    }

    /// The block that instructions are appended to.
    pub fn current_block(&self) -> Block {
        Block {
            raw: self.current,
            owner: self.owner,
        }
    }

    /// Whether the current block has its terminator.
    #[inline]
    pub fn is_terminated(&self) -> bool {
        self.has_terminator(self.current)
    }

    /// Ends the block, and goes to another. Nothing can go to the entry block.
    pub fn jump(&mut self, destination: Block) -> Result<()> {
        self.terminate(Op::Jump, &[], &[self.destination(destination)?])
    }

    /// Ends the block, and goes one way or the other by a [`Type::BOOL`](crate::Type::BOOL).
    pub fn branch(&mut self, condition: Value, if_true: Block, if_false: Block) -> Result<()> {
        let condition = self.typed(condition, ir::Type::I1, "a condition")?;
        let successors = [self.destination(if_true)?, self.destination(if_false)?];
        self.terminate(Op::Branch, &[condition], &successors)
    }

    /// Ends the block, and goes to the case that equals an integer, or else to `default`.
    pub fn switch(&mut self, value: Value, cases: &[(i64, Block)], default: Block) -> Result<()> {
        let value = self.raw(value)?;
        let ty = self.function.ty(value);
        if !ty.is_int() {
            let message = format_args!("a switch needs an integer, not {ty}");
            return Err(self.error(ErrorKind::TypeMismatch, message));
        }
        let (mut operands, mut successors) = (vec![value], vec![self.destination(default)?]);
        for &(number, block) in cases {
            self.located(check_range(ty, number.into()))?;
            operands.push(self.function.int(ty, number));
            successors.push(self.destination(block)?);
        }
        self.terminate(Op::Switch, &operands, &successors)
    }

    /// Ends the block with a promise that it is never reached. To stop the program if it is, call the
    /// [intrinsic](Self::intrinsic) `llvm.trap` first.
    pub fn unreachable(&mut self) -> Result<()> {
        self.terminate(Op::Unreachable, &[], &[])
    }

    pub(super) fn terminate(
        &mut self,
        op: Op,
        operands: &[ir::Value],
        successors: &[ir::Block],
    ) -> Result<()> {
        self.check_open()?;
        let inst = self.unchecked().terminate(op, operands, successors);
        self.verify(inst).map(drop)
    }

    /// Only a block that is empty, and that nothing leads to, may lack one.
    pub(super) fn check_terminators(&self) -> Result<()> {
        let function = &self.function;
        for block in function
            .blocks()
            .filter(|&block| !self.has_terminator(block))
        {
            let jump = function.predecessors(block).first();
            let witness = function
                .last(block)
                .or(jump.map(|x| function.terminator(x.block)));
            if witness.is_some() || block == function.entry() {
                let location = witness.map_or(self.location, |inst| function.location(inst));
                let message = format_args!("{block} does not end with a terminator");
                return Err(self.place(Error::new(ErrorKind::Unterminated, message), location));
            }
        }
        Ok(())
    }

    #[inline]
    fn has_terminator(&self, block: ir::Block) -> bool {
        let last = self.function.last(block);
        last.is_some_and(|last| self.function.op(last).is_terminator())
    }

    fn raw_block(&self, block: Block) -> Result<ir::Block> {
        self.check_owner(block.owner, "block")?;
        Ok(block.raw)
    }

    fn destination(&self, block: Block) -> Result<ir::Block> {
        match self.raw_block(block)? {
            entry if entry == self.function.entry() => Err(self.error(
                ErrorKind::InvalidArgument,
                "nothing can go to the entry block",
            )),
            other => Ok(other),
        }
    }
}
