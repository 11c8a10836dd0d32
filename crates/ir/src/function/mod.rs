//! A function's body: values and blocks in flat vectors, linked by index.
//!
//! Arguments, constants and instructions are all [`Value`]s. A value has a count of its uses but no
//! list of them: [`Function::replace`] forwards it in constant time, and the accessors for operands
//! follow. Edges know their place at both ends, and a phi's operands are in the order of its block's
//! predecessors, so that every edit of the graph costs the same however many edges a block has.

mod blocks;
mod cleanup;
mod compact;
mod contents;
mod copying;
mod edges;
mod effects;
mod frame;
mod notes;
mod tables;
mod translate;
mod values;

use std::sync::Arc;

use bstr::BString;
use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashMap};
use smallvec::SmallVec;

use crate::*;

pub use contents::Contents;
pub use copying::CopyMap;

entity!(
    /// An argument, constant or instruction of one function.
    Value,
    "v"
);
entity!(Block, "block");
entity!(RecordId, "record");

#[derive(Clone, Copy, Debug)]
struct Node {
    op: Op,
    ty: Type,
    /// The operands' place in the pool.
    start: u32,
    count: u32,
    flags: Flags,
    /// Whether the pool has room for the operands up to the next power of two.
    growable: bool,
}

/// Where an instruction stands. The block is `NONE` for all but placed instructions.
#[derive(Clone, Copy, Debug, Default)]
struct Link {
    block: Block,
    previous: Value,
    next: Value,
    uses: u32,
}

#[derive(Clone, Debug, Default)]
struct BlockData {
    first: Value,
    last: Value,
    predecessors: SmallVec<[Edge; 2]>,
    successors: SmallVec<[Edge; 2]>,
    /// One for each successor, or none if the likelihoods are unknown.
    weights: SmallVec<[u32; 2]>,
    removed: bool,
    /// Whether it is among [`Function::labels`].
    labelled: bool,
}

/// Counts of edits, by which a cached analysis can tell that it still holds.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Versions {
    /// Grows when blocks or edges change.
    pub graph: u64,
    /// Grows when an instruction is placed, removed or given another operation or operand.
    pub instructions: u64,
}

#[derive(Clone, Debug)]
pub struct Function {
    pub id: GlobalId,
    labels: Vec<Block>,
    /// How many times the most often inlined code in here has been copied from a large callee.
    pub inlining_depth: u32,
    /// Whether passes have been left to the caller that is expected to inline it.
    pub is_postponed: bool,
    /// Its `DISubprogram`, or `NONE`.
    pub subprogram: MetadataId,
    pub locations: PrimaryMap<LocationId, Location>,
    /// Names are kept only for printing, and need not be unique.
    pub value_names: FxHashMap<Value, BString>,
    pub block_names: FxHashMap<Block, BString>,

    argument_count: u32,
    versions: Versions,
    contents: Contents,
    /// The version of the graph at which every block was last found reachable.
    all_reachable_at: Option<u64>,
    nodes: PrimaryMap<Value, Node>,
    links: PrimaryMap<Value, Link>,
    pool: Vec<Value>,
    blocks: PrimaryMap<Block, BlockData>,

    interned: FxHashMap<(Op, Type), Value>,
    constants: IndexSet<Constant, FxBuildHasher>,
    masks: IndexSet<Arc<[i32]>, FxBuildHasher>,
    signatures: PrimaryMap<SignatureId, Arc<Signature>>,
    asms: PrimaryMap<AsmId, Arc<InlineAsm>>,

    value_locations: SecondaryMap<Value, LocationId>,
    /// An index into `attachment_sets` plus one, or 0.
    value_attachments: SecondaryMap<Value, u32>,
    attachment_sets: IndexSet<Attachments, FxBuildHasher>,
    /// The last of the ring of records that stand before an instruction.
    last_records: SecondaryMap<Value, RecordId>,
    /// Each record, and the next in its ring.
    records: PrimaryMap<RecordId, (DebugRecord, RecordId)>,
}

impl Function {
    /// A body with its arguments and an empty entry block.
    pub fn new(id: GlobalId, signature: &Signature) -> Self {
        Function::with_capacity(id, signature, 0, 0)
    }

    /// The same, with room for this many more values and blocks.
    pub fn with_capacity(
        id: GlobalId,
        signature: &Signature,
        values: usize,
        blocks: usize,
    ) -> Self {
        let mut function = Function::without_blocks(id, signature.params.len() as u32);
        function.reserve(signature.params.len() + values, 1 + blocks);
        for (index, param) in signature.params.iter().enumerate() {
            function.create(Op::Argument(index as u32), param.ty, &[]);
        }
        function.create_block();
        function
    }

    fn without_blocks(id: GlobalId, argument_count: u32) -> Self {
        Function {
            id,
            labels: Vec::new(),
            inlining_depth: 0,
            is_postponed: false,
            subprogram: MetadataId::NONE,
            locations: PrimaryMap::new(),
            value_names: FxHashMap::default(),
            block_names: FxHashMap::default(),
            argument_count,
            versions: Versions::default(),
            contents: Contents::empty(),
            all_reachable_at: None,
            nodes: PrimaryMap::new(),
            links: PrimaryMap::new(),
            pool: Vec::new(),
            blocks: PrimaryMap::new(),
            interned: FxHashMap::default(),
            constants: IndexSet::default(),
            masks: IndexSet::default(),
            signatures: PrimaryMap::new(),
            asms: PrimaryMap::new(),
            value_locations: SecondaryMap::new(),
            value_attachments: SecondaryMap::new(),
            attachment_sets: IndexSet::default(),
            last_records: SecondaryMap::new(),
            records: PrimaryMap::new(),
        }
    }

    #[inline]
    pub fn versions(&self) -> Versions {
        self.versions
    }

    /// Makes room for this many more values and blocks.
    pub fn reserve(&mut self, values: usize, blocks: usize) {
        self.nodes.reserve(values);
        self.links.reserve(values);
        self.pool.reserve(2 * values);
        self.blocks.reserve(blocks);
        self.interned.reserve(values / 8);
    }

    /// Gives back the room that was reserved and not used.
    pub fn shrink_to_fit(&mut self) {
        self.nodes.shrink_to_fit();
        self.links.shrink_to_fit();
        self.pool.shrink_to_fit();
        self.blocks.shrink_to_fit();
    }

    /// The arguments are the first values.
    pub fn arguments(&self) -> impl ExactSizeIterator<Item = Value> + use<> {
        (0..self.argument_count).map(Value::from_u32)
    }

    /// The signature that the module gives this function.
    pub fn own_signature<'m>(&self, module: &'m Module) -> &'m Signature {
        module.globals[self.id]
            .signature()
            .expect("a body belongs to a function")
    }
}
