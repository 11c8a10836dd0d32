//! Variables, and the SSA form that is made of them.
//!
//! Within a block, a variable is the value that it was last given. A block that reads it before that
//! gets a placeholder, which is resolved once all edges are known, so users seal no blocks.

use rcc_ir::{self as ir, Op, SsaUpdater};
use rustc_hash::FxHashMap;

use super::{Builder, Owner, Type, Value};
use crate::{ErrorKind, Result};

/// A local variable of one function, which can be set any number of times. It lives in no memory and
/// has no address: for that, use a [stack slot](Builder::stack_slot).
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Variable {
    index: u32,
    owner: Owner,
}

#[derive(Default)]
pub(super) struct Variables {
    types: Vec<ir::Type>,
    /// What each variable holds at the end of each block that has read or set it.
    latest: FxHashMap<(u32, ir::Block), ir::Value>,
    /// Each variable and block in which it has been set.
    writes: Vec<(u32, ir::Block)>,
    /// Each variable and block in which it was read first, with the placeholder.
    reads: Vec<(u32, ir::Block, ir::Value)>,
}

/// Variables.
impl Builder<'_> {
    /// A new variable. It is zero when the function starts.
    pub fn variable(&mut self, ty: Type) -> Result<Variable> {
        let ty = self.value_type(ty)?;
        let index = self.variables.types.len() as u32;
        self.variables.types.push(ty);
        Ok(Variable {
            index,
            owner: self.owner,
        })
    }

    /// What the variable holds here.
    pub fn get(&mut self, variable: Variable) -> Result<Value> {
        let ty = self.variable_type(variable)?;
        let (function, block) = (&mut self.function, self.current);
        let Variables { latest, reads, .. } = &mut self.variables;
        let raw = *latest.entry((variable.index, block)).or_insert_with(|| {
            if block == function.entry() {
                return function.zero(ty);
            }
            let placeholder = function.create(Op::Placeholder, ty, &[]);
            reads.push((variable.index, block, placeholder));
            placeholder
        });
        Ok(self.public(raw))
    }

    /// Gives the variable a value of its type.
    pub fn set(&mut self, variable: Variable, value: Value) -> Result<()> {
        let value = self.typed(value, self.variable_type(variable)?, "the variable's value")?;
        self.check_open()?;
        let key = (variable.index, self.current);
        self.variables.latest.insert(key, value);
        self.variables.writes.push(key);
        Ok(())
    }

    /// Replaces each placeholder. All blocks that lead anywhere are reachable.
    pub(super) fn resolve_variables(&mut self) -> Result<()> {
        let Variables {
            types,
            latest,
            mut writes,
            mut reads,
        } = std::mem::take(&mut self.variables);
        writes.sort_unstable();
        reads.sort_unstable();
        let mut updater = SsaUpdater::new(ir::Type::VOID);
        for own in reads.chunk_by(|a, b| a.0 == b.0) {
            let index = own[0].0;
            let ty = types[index as usize];
            updater.reset(ty);
            updater.define(self.function.entry(), self.function.zero(ty));
            let later = &writes[writes.partition_point(|write| write.0 < index)..];
            for write in later.iter().take_while(|write| write.0 == index) {
                updater.define(write.1, latest[write]);
            }
            for &(_, block, placeholder) in own {
                let value = updater.value_at_start(&mut self.function, block);
                if value == placeholder {
                    let message = "a variable is set to a value that is read from it only later";
                    return Err(self.error(ErrorKind::NotDominated, message));
                }
                self.function.replace(placeholder, value);
            }
        }
        Ok(())
    }

    fn variable_type(&self, variable: Variable) -> Result<ir::Type> {
        self.check_owner(variable.owner, "variable")?;
        Ok(self.variables.types[variable.index as usize])
    }
}
