//! The constraints of inline assembly: parsing them, and choosing a place for each operand.

use std::ops::{Range, RangeInclusive};
use std::sync::Arc;

use rcc_ir::{Error, InlineAsm, Result};
use regalloc2::{PReg, PRegSet, RegClass};

/// What one constraint code allows.
#[derive(Clone, Debug)]
pub enum Constraint {
    Register(RegClass),
    /// Two integer registers, for a value twice as wide.
    Pair,
    Fixed(PReg),
    /// A register of the target's choice among these.
    OneOf(&'static [PReg]),
    /// A place that the allocator does not know, by the target's number for it.
    Reserved(u8),
    Memory,
    /// An integer in this range.
    Integer(RangeInclusive<i64>),
    /// An integer that passes this test.
    Satisfies(fn(i64) -> bool),
    /// Any integer, or the address of a symbol.
    Constant,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Clobber {
    Register(PReg),
    /// The registers that overlap one of another size.
    Registers(PRegSet),
    /// Memory, flags, or other state in which no value is ever kept across inline assembly.
    Other,
}

/// Where an operand is when the assembly runs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum AsmPlace {
    /// The node's next result. It is `early` if it is written before all inputs are read.
    Output { fixed: Option<PReg>, early: bool },
    /// The node's next operand, in a register.
    Input { fixed: Option<PReg> },
    /// The node's next operand, in the register of the operand with this number.
    Tied(usize),
    /// The node's next result or operand, in a [`Constraint::Reserved`] place.
    Reserved { number: u8, output: bool },
    /// The node's next operand is its address.
    Memory { address_space: u16 },
    /// The node's next operand, which is an integer or a symbol.
    Constant,
}

/// One use of inline assembly.
#[derive(Clone, Debug)]
pub struct AsmSite {
    pub asm: Arc<InlineAsm>,
    /// In the order in which the template numbers them.
    pub places: Vec<AsmPlace>,
    /// The places that only continue the one before them, and have no number in the template.
    pub upper_halves: Vec<usize>,
    pub clobbers: PRegSet,
    /// The labels of an `asm goto`, which the template numbers after the places: see
    /// [`Finished::asm_label`](crate::machine::Finished::asm_label).
    pub labels: Range<u32>,
}

/// One comma-separated item of a constraint string.
#[derive(Debug, Default, PartialEq, Eq)]
pub(crate) struct Item<'a> {
    pub output: bool,
    pub clobber: bool,
    pub early: bool,
    /// The call's argument is the operand's address.
    pub indirect: bool,
    /// The alternatives: letters, numbers and names in braces.
    pub codes: Vec<&'a str>,
}

pub(crate) fn parse(constraints: &[u8]) -> Result<Vec<Item<'_>>> {
    let invalid = || {
        Error::new(format!(
            "invalid constraints \"{:.200}\" of inline assembly",
            rcc_ir::BStr::new(constraints)
        ))
    };
    let text = str::from_utf8(constraints).map_err(|_| invalid())?;
    text.split_terminator(',')
        // The labels of `asm goto` come last, and are no arguments.
        .filter(|item| !item.starts_with('!'))
        .map(|item| parse_item(item).ok_or_else(invalid))
        .collect()
}

fn parse_item(text: &str) -> Option<Item<'_>> {
    let mut item = Item::default();
    // Of several sets of alternatives, the first is as good as any.
    let mut rest = text.split('|').next()?;
    while let Some(first) = rest.chars().next() {
        let length = match first {
            '{' => rest.find('}')? + 1,
            '^' => 3,
            '0'..='9' => rest
                .find(|c: char| !c.is_ascii_digit())
                .unwrap_or(rest.len()),
            _ => 1,
        };
        let (code, after) = rest.split_at_checked(length)?;
        match first {
            '=' => item.output = true,
            '~' => item.clobber = true,
            '&' => item.early = true,
            '*' => item.indirect = true,
            '%' => {}
            _ => item.codes.push(code),
        }
        rest = after;
    }
    (!item.codes.is_empty()).then_some(item)
}

#[cfg(test)]
mod tests {
    #[test]
    fn items_are_split_into_modifiers_and_codes() {
        let items = super::parse(b"=&r,=*m,10,imr|r,~{dirflag}").unwrap();
        assert!(items[0].output && items[0].early && items[1].indirect && items[4].clobber);
        assert_eq!(
            (&items[2].codes[..], &items[3].codes[..]),
            (&["10"][..], &["i", "m", "r"][..])
        );
        assert!(super::parse(b"={ax").is_err() && super::parse(b"r,,r").is_err());
    }
}
