//! The labels that a function's inline assembly defines. They are shared by all of its statements,
//! and by nothing outside it.

use bstr::{BString, ByteSlice};
use rcc_ir::{Error, Result};
use rcc_object::Symbol;
use rustc_hash::FxHashMap;

use crate::buffer::{CodeBuffer, Encoding, Label, Referent};

/// With a number after it, stands in the text for an operand that is a symbol or a block.
const OPERAND_PREFIX: &str = ".Loperand.";

#[derive(Default)]
pub struct Scope {
    /// For a number, its next definition; for a name, its only one.
    ahead: FxHashMap<BString, Label>,
    /// The latest definition of each name and number.
    behind: FxHashMap<BString, Label>,
    operands: Vec<Referent>,
    statements: u32,
}

fn is_number(name: &[u8]) -> bool {
    name.iter().all(u8::is_ascii_digit)
}

impl Scope {
    /// Starts a use of inline assembly, and returns its number within the function.
    pub fn begin_statement(&mut self) -> u32 {
        self.operands.clear();
        self.statements += 1;
        self.statements
    }

    /// A name for `referent` that holds until the next [`Self::begin_statement`].
    pub fn name_operand(&mut self, referent: Referent) -> String {
        self.operands.push(referent);
        format!("{OPERAND_PREFIX}{}", self.operands.len() - 1)
    }

    /// Ends the function. Fails if a label was used but never defined.
    pub fn finish(&mut self) -> Result<()> {
        match std::mem::take(self).ahead.into_keys().min() {
            None => Ok(()),
            Some(name) => Err(Error::new(format!(
                "inline assembly uses the label '{name}', which the function does not define"
            ))),
        }
    }

    fn forward(&mut self, buffer: &mut CodeBuffer<impl Encoding>, name: &[u8]) -> Label {
        let entry = self.ahead.entry(name.into());
        *entry.or_insert_with(|| buffer.new_label())
    }

    /// Notes that a definition of `name` is to come.
    pub(super) fn declare(&mut self, buffer: &mut CodeBuffer<impl Encoding>, name: &[u8]) {
        self.forward(buffer, name);
    }

    pub(super) fn define(
        &mut self,
        buffer: &mut CodeBuffer<impl Encoding>,
        name: &[u8],
    ) -> Result<()> {
        let name = name.as_bstr();
        let label = self
            .ahead
            .remove(name)
            .unwrap_or_else(|| buffer.new_label());
        if self.behind.insert(name.into(), label).is_some() && !is_number(name) {
            return Err(Error::new(format!("the label '{name}' is defined twice")));
        }
        buffer.bind(label);
        Ok(())
    }

    /// What a name, `1b`, `1f` or `.` stands for.
    pub(super) fn look_up(
        &mut self,
        buffer: &mut CodeBuffer<impl Encoding>,
        name: &[u8],
    ) -> Result<Referent> {
        if let Some(number) = name.strip_prefix(OPERAND_PREFIX.as_bytes())
            && let Ok(number) = number.to_str_lossy().parse::<usize>()
            && let Some(operand) = self.operands.get(number)
        {
            return Ok(operand.clone());
        }
        let name = name.as_bstr();
        Ok(Referent::Label(match name.as_bytes() {
            b"." => {
                let here = buffer.new_label();
                buffer.bind(here);
                here
            }
            [number @ .., b'f'] if name[0].is_ascii_digit() => self.forward(buffer, number),
            [number @ .., b'b'] if name[0].is_ascii_digit() => {
                let missing = || Error::new(format!("no label comes before '{name}'"));
                *self.behind.get(number.as_bstr()).ok_or_else(missing)?
            }
            _ if let Some(&label) = self.behind.get(name).or(self.ahead.get(name)) => label,
            [b'.', b'L', ..] => self.forward(buffer, name),
            _ => return Ok(Symbol::Named(name.into()).into()),
        }))
    }
}
