//! A `DIExpression`: how a variable is computed from the values that a debug record names.

use std::sync::Arc;

use gimli::constants::*;

use crate::{Error, MetadataNode, Result, debug_operation_name};

/// Operations of DWARF's stack machine, each followed by its operands.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct DebugExpression(Arc<[u64]>);

/// A part of a variable, in bits.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Fragment {
    pub offset: u64,
    pub size: u64,
}

impl Fragment {
    pub fn end(self) -> u64 {
        self.offset.saturating_add(self.size)
    }

    pub fn overlaps(self, other: Fragment) -> bool {
        self.offset < other.end() && other.offset < self.end()
    }
}

impl DebugExpression {
    /// Offset and size: the expression is of this part of the variable. It comes last.
    pub const FRAGMENT: u64 = 0x1000;
    pub const ENTRY_VALUE: u64 = 0x1003;
    /// Number: pushes this one of the record's values. Without any, the only value is pushed first.
    pub const ARGUMENT: u64 = 0x1005;
    pub const STACK_VALUE: u64 = DW_OP_stack_value.0 as u64;

    pub fn new(elements: &[u64]) -> Result<Self> {
        if elements.is_empty() {
            return Ok(DebugExpression::default());
        }
        let expression = DebugExpression(elements.into());
        let is_whole = |operation: &[u64]| {
            debug_operation_name(operation[0]).is_some()
                && operation.len() == 1 + operand_count(operation[0])
        };
        let is_valid = expression.operations().all(is_whole);
        is_valid.then_some(expression).ok_or_else(invalid)
    }

    pub fn from_node(node: &MetadataNode) -> Result<Self> {
        let elements = node.fields.iter().map(|field| field.value.as_code());
        match (node.kind.as_deref(), elements.collect::<Option<Vec<u64>>>()) {
            (Some("DIExpression"), Some(elements)) => Self::new(&elements),
            _ => Err(invalid()),
        }
    }

    /// Each operation's code, with its operands after it.
    pub fn operations(&self) -> impl Iterator<Item = &[u64]> + Clone {
        let mut rest = &self.0[..];
        std::iter::from_fn(move || {
            let length = 1 + operand_count(*rest.first()?);
            rest.split_off(..length.min(rest.len()))
        })
    }

    /// The operations but for the fragment.
    pub fn computation(&self) -> impl Iterator<Item = &[u64]> + Clone {
        self.operations()
            .filter(|operation| operation[0] != Self::FRAGMENT)
    }

    pub fn has(&self, code: u64) -> bool {
        self.operations().any(|operation| operation[0] == code)
    }

    /// Whether it computes nothing, though it may name a fragment.
    pub fn is_plain(&self) -> bool {
        self.computation().next().is_none()
    }

    pub fn fragment(&self) -> Option<Fragment> {
        match *self.operations().last()? {
            [Self::FRAGMENT, offset, size] => Some(Fragment { offset, size }),
            _ => None,
        }
    }

    /// The same computation, of this part of the variable.
    pub fn with_fragment(&self, Fragment { offset, size }: Fragment) -> Self {
        let elements = self.computation().flatten().copied();
        DebugExpression(elements.chain([Self::FRAGMENT, offset, size]).collect())
    }

    /// An expression that runs `operations` on its one value first. With `is_value`, what they give
    /// is the variable's value rather than its place. `None` if it has several values.
    pub fn after(&self, operations: &[u64], is_value: bool) -> Option<Self> {
        if operations.is_empty() {
            return Some(self.clone());
        }
        if self.has(Self::ARGUMENT) || self.has(Self::ENTRY_VALUE) {
            return None;
        }
        let end = (is_value && self.is_plain()).then_some(Self::STACK_VALUE);
        let elements = operations.iter().copied().chain(end);
        Some(DebugExpression(
            elements.chain(self.0.iter().copied()).collect(),
        ))
    }

    /// The operations that add `offset`.
    pub fn adding(offset: i64) -> Vec<u64> {
        let distance = offset.unsigned_abs();
        match offset {
            0 => Vec::new(),
            1.. => vec![DW_OP_plus_uconst.0.into(), distance],
            _ => vec![DW_OP_constu.0.into(), distance, DW_OP_minus.0.into()],
        }
    }
}

fn invalid() -> Error {
    Error::new("the record needs a !DIExpression of operations and numbers")
}

fn operand_count(code: u64) -> usize {
    const WITH_ONE: [DwOp; 6] = [
        DW_OP_constu,
        DW_OP_consts,
        DW_OP_plus_uconst,
        DW_OP_deref_size,
        DW_OP_xderef_size,
        DW_OP_regx,
    ];
    match (code, u8::try_from(code).map(DwOp)) {
        (0x1000 | 0x1001 | 0x1006 | 0x1007, _) => 2,
        (0x1002 | 0x1003 | 0x1005, _) => 1,
        (_, Ok(op)) if op == DW_OP_bregx => 2,
        (_, Ok(op)) if WITH_ONE.contains(&op) || (DW_OP_breg0..=DW_OP_breg31).contains(&op) => 1,
        _ => 0,
    }
}
