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
mod kind;
mod make;
mod vectors;

use std::hash::BuildHasher;
use std::ops::Range;

pub use kind::{Clamp, Kind, LaneAccess, Layout, Memory, Reach, TargetOp};
pub use make::{field_of, int_like};
use rcc_ir::{
    Align, BString, BinaryOp, EntityRef, Error, PrimaryMap, Result, Type, WideInt, entity,
};
use rustc_hash::FxBuildHasher;
use smallvec::SmallVec;

use crate::abi::Transfer;
use crate::constraints::AsmSite;
use crate::debug::{Origins, Point};
use crate::handlers::Handlers;
use crate::legalise::Idioms;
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

    #[inline]
    pub fn kind(&self, node: Node) -> Kind {
        self.nodes[node].kind
    }

    #[inline]
    pub fn ty(&self, node: Node) -> Type {
        self.nodes[node].ty
    }

    #[inline]
    pub fn operands(&self, node: Node) -> &[Node] {
        let data = &self.nodes[node];
        &self.pool[data.start as usize..][..data.count as usize]
    }

    #[inline]
    pub fn operand(&self, node: Node, index: usize) -> Node {
        self.operands(node)[index]
    }

    /// The type of the first operand; without one, the node's own.
    #[inline]
    pub fn source_type(&self, node: Node) -> Type {
        self.ty(self.operands(node).first().copied().unwrap_or(node))
    }

    /// The first operand and the second, if the node is `op` with a scalar constant.
    #[inline]
    pub fn with_constant(&self, node: Node, op: BinaryOp) -> Option<(Node, u64)> {
        let (left, right) = (self.kind(node) == Kind::Binary(op)).then(|| self.pair(node))?;
        Some((left, self.as_int(right)?))
    }

    /// The first two operands.
    #[inline]
    pub fn pair(&self, node: Node) -> (Node, Node) {
        let operands = self.operands(node);
        (operands[0], operands[1])
    }

    #[inline]
    pub(crate) fn epoch(&self, node: Node) -> u32 {
        self.nodes[node].epoch
    }

    #[inline]
    pub(crate) fn is_root(&self, node: Node) -> bool {
        self.nodes[node].is_root
    }

    #[inline]
    pub(crate) fn use_count(&self, node: Node) -> u32 {
        self.nodes[node].uses
    }

    /// Whether nothing may have been written since the node.
    pub(crate) fn is_current(&self, node: Node) -> bool {
        self.epoch(node) == self.epoch
    }

    /// The results of a tuple.
    pub fn results(&self, tuple: Node) -> impl Iterator<Item = Node> + '_ {
        let following = (tuple.index() + 1..self.nodes.len()).map(Node::new);
        following.take_while(|&node| matches!(self.kind(node), Kind::Result(_)))
    }

    /// A scalar integer constant of up to 64 bits, zero-extended.
    #[inline]
    pub fn as_int(&self, node: Node) -> Option<u64> {
        if let Kind::Int(value) = self.kind(node) {
            Some(value)
        } else {
            None
        }
    }

    /// A scalar integer constant of up to 64 bits, sign-extended.
    #[inline]
    pub fn as_signed(&self, node: Node) -> Option<i64> {
        Some(rcc_ir::sign_extend(
            self.as_int(node)?,
            self.ty(node).scalar_bits(),
        ))
    }

    /// What every defined lane of a vector holds, if that is known to be the same.
    pub fn splatted(&self, node: Node) -> Option<Node> {
        (self.kind(node) == Kind::BuildVector).then_some(())?;
        let mut lanes = self
            .operands(node)
            .iter()
            .filter(|&&lane| self.kind(lane) != Kind::Undef);
        let first = *lanes.next()?;
        let is_same = |lane: Node| {
            lane == first
                || self.kind(first).is_rematerialised() && self.kind(lane) == self.kind(first)
        };
        lanes.all(|&lane| is_same(lane)).then_some(first)
    }

    /// An integer constant, or the one in every lane of a vector.
    #[inline]
    pub fn as_splat(&self, node: Node) -> Option<u64> {
        self.as_int(node)
            .or_else(|| self.as_int(self.splatted(node)?))
    }

    /// The bits of a scalar constant of any width.
    pub fn bits(&self, node: Node) -> Option<WideInt> {
        match self.kind(node) {
            Kind::Int(bits) | Kind::Float(bits) => {
                Some(WideInt::new(self.ty(node).scalar_bits(), bits.into()))
            }
            Kind::Wide(index) => Some(self.wides[index as usize].clone()),
            _ => None,
        }
    }

    /// For each lane of a shuffle, a lane of its operands laid end to end, or -1 for any value.
    pub fn mask(&self, index: u32) -> &[i32] {
        &self.masks[index as usize]
    }

    /// The registers of a call, a return or the function's entry.
    pub fn transfer(&self, index: u32) -> &Transfer {
        &self.transfers[index as usize]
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
        let tuple = self.intern(kind, Type::TOKEN, operands);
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

    /// Legalises the block if it needs it, and gives the nodes to select.
    pub(crate) fn finish(&mut self) -> Result<Range<usize>> {
        if self.has_illegal_nodes && self.error.is_none() {
            self.discount_dead_users();
            self.remake_legally();
        }
        if let Some(error) = self.error.take() {
            return Err(error);
        }
        self.discount_dead_users();
        Ok(self.first..self.nodes.len())
    }

    fn discount_dead_users(&mut self) {
        for node in (self.first..self.nodes.len()).rev().map(Node::new) {
            let data = self.nodes[node];
            if data.uses | u32::from(data.is_root) | u32::from(data.count == 0) == 0 {
                for &operand in &self.pool[data.start as usize..][..data.count as usize] {
                    self.nodes[operand].uses -= 1;
                }
            }
        }
    }

    #[inline]
    fn idiom(&mut self, root: Node, remade: &[Node]) -> Option<Node> {
        let (kind, &first) = (
            self.kind(root),
            self.operands(root).first().filter(|_| self.optimise)?,
        );
        match kind {
            Kind::StoreLanes(access) => {
                let operands = Nodes::from_slice(self.operands(root));
                Idioms {
                    dag: self,
                    remade,
                    root,
                }
                .truncating_store(access, &operands)
            }
            _ if self.ty(first).is_vector() => Idioms {
                dag: self,
                remade,
                root,
            }
            .find(),
            _ => None,
        }
    }

    fn remake_legally(&mut self) {
        self.first = self.nodes.len();
        self.legalising = true;
        let mut remade = vec![Node::NONE; self.first];
        for node in (0..self.first).map(Node::new) {
            let NodeData { kind, ty, .. } = self.nodes[node];
            if self.use_count(node) == 0 && !kind.is_root() || matches!(kind, Kind::Result(_)) {
                continue;
            }
            if !self.origins.is_empty() {
                self.set_origin(self.origins.of(node.index()));
            }
            let operands: Nodes = self
                .operands(node)
                .iter()
                .map(|old| remade[old.index()])
                .collect();
            if ty == Type::TOKEN {
                let types: SmallVec<[Type; 4]> =
                    self.results(node).map(|old| self.ty(old)).collect();
                let results = self.tuple(kind, &types, &operands);
                remade[node.index() + 1..][..results.len()].copy_from_slice(&results);
            } else if let Some(idiom) = self.idiom(node, &remade) {
                remade[node.index()] = idiom;
            } else {
                remade[node.index()] = self.node(kind, ty, &operands);
            }
        }
        self.remade = remade;
    }
}
