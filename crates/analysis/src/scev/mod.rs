//! Scalar evolution: integers and addresses as closed expressions of how often loops have run.
//!
//! Three rules keep it sound and simple.
//! - A value is *either poison or equal to* its expression. Expressions have no wrap flags; those
//!   belong to a value ([`ScalarEvolution::wrap_flags`]), or are proved of a recurrence.
//! - An expression is an integer of up to 64 bits, and a pointer is its address. Whoever turns one
//!   back into a pointer says which pointer it derives from.
//! - Outside a loop, what the loop computed is opaque. So an expression holds only recurrences of
//!   the loops around its use; [`ScalarEvolution::exit_value`] looks further.
//!
//! Expressions have a limited size and searches a limited depth, so the cost is linear. Instructions
//! may be added or replaced by equal ones while the analysis lives, but none may be erased, and the
//! control flow must not change, without [`ScalarEvolution::forget`].

mod algebra;
mod casts;
mod counts;
mod delinearise;
mod display;
mod evaluate;
mod expand;
mod facts;
mod ranges;
mod solve;
mod values;

use std::rc::Rc;

use rcc_ir::*;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::{Bounds, Loop, Loops};

pub use counts::{Count, LoopCounts};
pub use delinearise::ArrayAccess;
pub use display::{block_name, value_name};
use facts::Facts;
pub use values::select_extremum;

/// Room for this many spares most functions' tables from growing.
const USUAL_EXPRESSIONS: usize = 56;

entity!(
    /// An expression. Equal expressions have equal ids.
    Scev,
    "scev"
);

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Expr {
    /// Zero-extended.
    Constant(u64),
    Unknown(Value),
    Global(GlobalId),
    Truncate(Scev),
    Extend {
        operand: Scev,
        signed: bool,
    },
    /// A constant, and terms with their coefficients, in order of id.
    Sum(u64, Rc<[(Scev, u64)]>),
    /// Two or more factors, in order of id, none of them constant.
    Product(Rc<[Scev]>),
    /// Unsigned.
    Quotient(Scev, Scev),
    Extremum(Extremum, Scev, Scev),
    Recurrence(Recurrence),
}

/// `start` in a loop's first iteration, and `step` more in each one after it. The step is invariant
/// in the loop, or else a recurrence of it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Recurrence {
    pub start: Scev,
    pub step: Scev,
    pub within: Loop,
}

keywords!(Extremum {
    UMin = "umin", UMax = "umax", SMin = "smin", SMax = "smax",
    /// `umin`, but where the first operand is zero, the second may be poison.
    SequentialUMin = "umin_seq",
});

struct Node {
    expr: Expr,
    bits: u32,
    /// The number of nodes in it, as a tree.
    size: u32,
    /// One more than the highest [`Loops::position`] of a block that it depends on, or 0.
    latest: u32,
}

const MAX_SIZE: u32 = 48;
const MAX_DEPTH: u32 = 32;

pub struct ScalarEvolution<'a> {
    pub module: &'a Module,
    pub function: &'a mut Function,
    pub loops: &'a Loops,
    pub dominators: &'a Dominators,
    nodes: PrimaryMap<Scev, Node>,
    ids: FxHashMap<(Expr, u32), Scev>,
    values: FxHashMap<Value, Scev>,
    /// The wrap flags that each recurrence's phi has from its increment.
    phi_flags: FxHashMap<Value, Flags>,
    /// `None` while it is being worked out.
    counts: FxHashMap<Loop, Option<Rc<LoopCounts>>>,
    facts: FxHashMap<Block, Facts>,
    ranges: FxHashMap<Scev, Bounds>,
    /// The value of each expression before an instruction.
    expansions: FxHashMap<(Scev, Value), Value>,
    depth: u32,
}

impl<'a> ScalarEvolution<'a> {
    pub fn new(
        module: &'a Module,
        function: &'a mut Function,
        loops: &'a Loops,
        dominators: &'a Dominators,
    ) -> Self {
        ScalarEvolution {
            module,
            function,
            loops,
            dominators,
            nodes: PrimaryMap::with_capacity(USUAL_EXPRESSIONS),
            ids: FxHashMap::with_capacity_and_hasher(USUAL_EXPRESSIONS, Default::default()),
            values: FxHashMap::with_capacity_and_hasher(USUAL_EXPRESSIONS, Default::default()),
            phi_flags: FxHashMap::default(),
            counts: FxHashMap::default(),
            facts: FxHashMap::default(),
            ranges: FxHashMap::default(),
            expansions: FxHashMap::default(),
            depth: 0,
        }
    }

    /// Drops all that is known of the function, after a change. Later queries pay only for what
    /// they ask.
    pub fn forget(&mut self) {
        self.values = FxHashMap::default();
        self.phi_flags = FxHashMap::default();
        self.counts = FxHashMap::default();
        self.facts = FxHashMap::default();
        self.ranges = FxHashMap::default();
        self.expansions = FxHashMap::default();
    }

    #[inline]
    pub fn expr(&self, scev: Scev) -> &Expr {
        &self.nodes[scev].expr
    }

    #[inline]
    pub fn bits(&self, scev: Scev) -> u32 {
        self.nodes[scev].bits
    }

    pub fn as_unsigned(&self, scev: Scev) -> Option<u64> {
        match *self.expr(scev) {
            Expr::Constant(value) => Some(value),
            _ => None,
        }
    }

    pub fn as_signed(&self, scev: Scev) -> Option<i64> {
        Some(sign_extend(self.as_unsigned(scev)?, self.bits(scev)))
    }

    pub fn as_recurrence(&self, scev: Scev) -> Option<Recurrence> {
        match *self.expr(scev) {
            Expr::Recurrence(recurrence) => Some(recurrence),
            _ => None,
        }
    }

    /// A recurrence of this loop whose step does not change.
    pub fn as_affine(&self, scev: Scev, id: Loop) -> Option<Recurrence> {
        (self.as_recurrence(scev)).filter(|it| it.within == id && self.is_invariant(it.step, id))
    }

    /// Whether it can be computed before the loop.
    #[inline]
    pub fn is_invariant(&self, scev: Scev, id: Loop) -> bool {
        self.nodes[scev].latest <= self.loops.position(self.loops.header(id))
    }

    fn intern(&mut self, expr: Expr, bits: u32) -> Scev {
        let key = (expr, bits);
        if let Some(&known) = self.ids.get(&key) {
            return known;
        }
        let own_block = match key.0 {
            Expr::Unknown(value) => self.function.block_of(value),
            Expr::Recurrence(recurrence) => Some(self.loops.header(recurrence.within)),
            _ => None,
        };
        let mut node = Node {
            expr: key.0.clone(),
            bits,
            size: 1,
            latest: own_block.map_or(0, |block| self.loops.position(block).saturating_add(1)),
        };
        for operand in key.0.operands() {
            node.size = node.size.saturating_add(self.nodes[operand].size);
            node.latest = node.latest.max(self.nodes[operand].latest);
        }
        let id = self.nodes.push(node);
        self.ids.insert(key, id);
        id
    }

    /// Runs `search` one level deeper, unless that is too deep.
    fn deeper<T>(&mut self, search: impl FnOnce(&mut Self) -> Option<T>) -> Option<T> {
        if self.depth >= MAX_DEPTH {
            return None;
        }
        self.depth += 1;
        let found = search(self);
        self.depth -= 1;
        found
    }
}

impl Expr {
    fn operands(&self) -> SmallVec<[Scev; 4]> {
        match *self {
            Expr::Constant(_) | Expr::Unknown(_) | Expr::Global(_) => SmallVec::new(),
            Expr::Truncate(operand) | Expr::Extend { operand, .. } => {
                SmallVec::from_slice(&[operand])
            }
            Expr::Sum(_, ref terms) => terms.iter().map(|term| term.0).collect(),
            Expr::Product(ref factors) => SmallVec::from_slice(factors),
            Expr::Quotient(left, right) | Expr::Extremum(_, left, right) => {
                SmallVec::from_slice(&[left, right])
            }
            Expr::Recurrence(it) => SmallVec::from_slice(&[it.start, it.step]),
        }
    }
}
