//! The selection DAG of one block: nodes in a vector, in the order in which they will run.
//!
//! Every node is made by [`Dag::node`], which combines, legalises and hash-conses it. A block is
//! first built on the IR's own types. If that leaves anything that the target cannot select, its
//! live nodes are made once more with legalisation on.
//!
//! There are no chain operands. A node records its *epoch*, the number of possible writes before it,
//! and a load may move anywhere within its own epoch.

mod blocks;
mod combine;
mod divide;
mod finish;
mod kind;
mod make;
mod queries;
mod recent_stores;
mod vectors;

use std::hash::BuildHasher;

pub use kind::{Clamp, Kind, LaneAccess, Layout, Memory, Reach, TargetOp};
pub use make::{field_of, int_like};
use rcc_ir::{Align, BString, BinaryOp, EntityRef, Error, PrimaryMap, Type, WideInt, entity};
use rustc_hash::FxBuildHasher;
use smallvec::SmallVec;

use crate::abi::Transfer;
use crate::constraints::AsmSite;
use crate::debug::{Origins, Point};
use crate::handlers::Handlers;
use crate::machine::{Area, Slot};
use crate::target::{Action, Lowering};

entity!(Node, "n");

pub type Nodes = SmallVec<[Node; 8]>;

/// The entries in the hash-consing cache. A collision only costs a duplicate node.
const CACHE_SIZE: usize = 1024;

#[derive(Clone, Copy)]
struct NodeData {
    kind: Kind,
    ty: Type,
    start: u32,
    count: u32,
    epoch: u32,
    /// How many nodes have it as an operand. Once the block is finished, only live ones count.
    uses: u32,
    is_root: bool,
}

/// What nodes refer to by number and machine instructions still need.
#[derive(Default)]
pub struct Tables {
    pub slots: Vec<Slot>,
    pub externals: Vec<BString>,
    pub asms: Vec<AsmSite>,
    pub handlers: Handlers,
    /// The alignment that arguments on the stack need.
    pub outgoing_align: Align,
    /// The size of the argument registers that the prologue puts right below the incoming arguments.
    pub homed_size: u64,
}

pub struct Dag<'a> {
    pub target: &'a dyn Lowering,
    pub tables: Tables,
    /// The integer type of an address.
    pub pointer: Type,
    /// Whether to spend time on better code.
    pub optimise: bool,
    legal_types: &'a [Type],
    nodes: PrimaryMap<Node, NodeData>,
    pool: Vec<Node>,
    wides: Vec<WideInt>,
    masks: Vec<SmallVec<[i32; 16]>>,
    transfers: Vec<Transfer>,
    /// Needs no clearing: an entry counts only if it names an equal node from `first` on.
    cache: Vec<Node>,
    first: usize,
    epoch: u32,
    legalising: bool,
    has_illegal_nodes: bool,
    error: Option<Error>,
    pub(crate) origins: Origins,
    /// What legalisation has made of each node, if the block needed it.
    remade: Vec<Node>,
}

impl<'a> Dag<'a> {
    pub fn new(target: &'a dyn Lowering, pointer: Type, optimise: bool) -> Self {
        Dag {
            target,
            tables: Tables::default(),
            pointer,
            optimise,
            legal_types: target.legal_types(),
            nodes: PrimaryMap::with_capacity(64),
            pool: Vec::with_capacity(256),
            wides: Vec::new(),
            masks: Vec::new(),
            transfers: Vec::new(),
            cache: vec![Node::NONE; if optimise { CACHE_SIZE } else { 0 }],
            first: 0,
            epoch: 0,
            legalising: false,
            has_illegal_nodes: false,
            error: None,
            origins: Origins::default(),
            remade: Vec::new(),
        }
    }

    /// Makes ready for the next block.
    pub(crate) fn clear(&mut self) {
        self.nodes.clear();
        self.pool.clear();
        self.wides.clear();
        self.masks.clear();
        self.transfers.clear();
        self.first = 0;
        self.legalising = false;
        self.has_illegal_nodes = false;
        self.origins.restart();
        self.remade.clear();
    }

    /// The nodes made from now on come from `point`.
    pub(crate) fn set_origin(&mut self, point: Point) {
        self.origins.begin(self.nodes.len(), point);
    }

    /// What a node is in the finished block; `None` if legalisation found it dead.
    pub(crate) fn legal_form(&self, node: Node) -> Option<Node> {
        self.remade.get(node.index()).unwrap_or(&node).get()
    }

    pub(crate) fn add_transfer(&mut self, transfer: Transfer) -> u32 {
        self.transfers.push(transfer);
        self.transfers.len() as u32 - 1
    }

    /// The size of an address in bytes.
    pub fn word_size(&self) -> u64 {
        u64::from(self.pointer.bits() / 8)
    }

    pub fn add_slot(&mut self, size: u64, align: Align) -> Area {
        self.tables.slots.push(Slot {
            size,
            align,
            guarded: false,
        });
        Area::Slot(self.tables.slots.len() as u32 - 1)
    }

    #[inline]
    pub fn is_legal_type(&self, ty: Type) -> bool {
        self.is_word(ty) || !ty.is_primitive() || self.legal_types.contains(&ty)
    }

    /// Whether `ty` is `i32` or the type of an address, which every target has.
    #[inline]
    pub(crate) fn is_word(&self, ty: Type) -> bool {
        ty == self.pointer || ty == Type::I32
    }

    /// Records the block's first error, and gives a stand-in so that building can go on.
    #[cold]
    pub fn fail(&mut self, ty: Type, error: Error) -> Node {
        self.error.get_or_insert(error);
        self.push(Kind::Undef, ty, &[])
    }

    /// The node for an operation, or for something simpler or more legal that has its value.
    pub fn node(&mut self, kind: Kind, ty: Type, operands: &[Node]) -> Node {
        if !operands.is_empty()
            && let Some(simpler) = self.combine(kind, ty, operands)
        {
            return simpler;
        }
        if self.legalising {
            return self.legal_node(kind, ty, operands);
        }
        self.has_illegal_nodes = self.has_illegal_nodes
            || !self.is_legal_type(ty)
            || !operands.is_empty() && self.action(kind, ty, operands) != Action::Legal;
        self.intern(kind, ty, operands)
    }

    /// [`Self::node`] without operands. Those of words need neither combining nor legalising.
    #[inline(always)]
    pub(crate) fn leaf(&mut self, kind: Kind, ty: Type) -> Node {
        match self.is_word(ty) && !self.legalising {
            true => self.intern(kind, ty, &[]),
            false => self.node(kind, ty, &[]),
        }
    }

    /// [`Self::node`] for a load or store of a `moved`. Any target can move an aligned word.
    #[inline(always)]
    fn access(&mut self, kind: Kind, ty: Type, operands: &[Node], moved: Type) -> Node {
        let is_aligned = matches!(kind, Kind::Load(memory) | Kind::Store(memory)
            if memory.access.is_plain() && memory.access.align.bytes() >= (moved.scalar_bits() / 8).into());
        match self.is_word(moved) && is_aligned && !self.legalising {
            true => self.intern(kind, ty, operands),
            false => self.node(kind, ty, operands),
        }
    }

    /// The target is not asked about what it has offered or made itself.
    #[inline]
    pub(crate) fn action(&self, kind: Kind, ty: Type, operands: &[Node]) -> Action {
        use Kind::*;
        match kind {
            LoadLanes(_) | StoreLanes(_) => Action::Expand,
            Fork { .. } => Action::Legal,
            Convert(_)
            | Narrow(_)
            | Average { .. }
            | AbsDiff { .. }
            | MulHalves { .. }
            | MulAddPairs
            | Target(_) => Action::Legal,
            _ => self.target.action(self, kind, ty, operands),
        }
    }

    fn legal_node(&mut self, kind: Kind, ty: Type, operands: &[Node]) -> Node {
        if self.error.is_some() {
            return self.push(Kind::Undef, ty, &[]);
        }
        let is_bundle = |&operand: &Node| self.kind(operand) == Kind::Bundle;
        if !self.is_legal_type(ty) || operands.iter().any(is_bundle) {
            return self.legalise_types(kind, ty, operands);
        }
        match self.action(kind, ty, operands) {
            Action::Legal => self.intern(kind, ty, operands),
            action => self.legalise_operation(action, kind, ty, operands),
        }
    }

    /// A legal operation with several results, which is shared like any other if it is pure.
    pub fn tuple(&mut self, kind: Kind, types: &[Type], operands: &[Node]) -> Nodes {
        let known = self.nodes.len();
        let mut tuple = self.intern(kind, Type::TOKEN, operands);
        // Two loads from one address may differ only in what they give.
        let type_of = |result| self.ty(result);
        if tuple.index() < known && !self.results(tuple).map(type_of).eq(types.iter().copied()) {
            tuple = self.push(kind, Type::TOKEN, operands);
        }
        if tuple.index() >= known {
            for (index, &ty) in types.iter().enumerate() {
                self.push(Kind::Result(index as u32), ty, &[tuple]);
            }
        }
        let mut results = Nodes::new();
        (0..types.len()).for_each(|index| results.push(Node::new(tuple.index() + 1 + index)));
        results
    }

    pub(crate) fn bundle(&mut self, ty: Type, members: &[Node]) -> Node {
        self.push(Kind::Bundle, ty, members)
    }

    #[inline(always)]
    pub(crate) fn intern(&mut self, kind: Kind, ty: Type, operands: &[Node]) -> Node {
        match self.optimise {
            true => self.find_or_push(kind, ty, operands),
            false => self.push(kind, ty, operands),
        }
    }

    fn find_or_push(&mut self, kind: Kind, ty: Type, operands: &[Node]) -> Node {
        // An offset costs an access nothing, and a pointer's step must stay after its other uses.
        let is_offset = kind == Kind::Binary(BinaryOp::Add)
            && matches!(
                (self.kind(operands[0]), self.kind(operands[1])),
                (Kind::Input(_), Kind::Int(_))
            );
        if kind.is_root() || is_offset {
            return self.push(kind, ty, operands);
        }
        let slot = FxBuildHasher.hash_one((kind, ty, operands)) as usize % CACHE_SIZE;
        let known = self.cache[slot];
        if (self.first..self.nodes.len()).contains(&known.index())
            && (self.kind(known), self.ty(known), self.operands(known)) == (kind, ty, operands)
            && (self.epoch(known) == self.epoch || !kind.reads_memory())
        {
            return known;
        }
        self.cache[slot] = self.push(kind, ty, operands);
        self.cache[slot]
    }

    #[inline(always)]
    fn push(&mut self, kind: Kind, ty: Type, operands: &[Node]) -> Node {
        let (start, count) = (self.pool.len() as u32, operands.len() as u32);
        for &operand in operands {
            self.nodes[operand].uses += 1;
            self.pool.push(operand);
        }
        let node = self.nodes.push(NodeData {
            kind,
            ty,
            start,
            count,
            epoch: self.epoch,
            uses: 0,
            is_root: kind.is_root(),
        });
        self.epoch += u32::from(kind.may_write());
        node
    }
}
