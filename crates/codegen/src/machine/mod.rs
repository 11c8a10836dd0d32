//! Machine code between selection and emission. It is in SSA form, with block parameters, until
//! registers are allocated; the target's instructions are opaque here.

mod across_calls;
mod allocate;
mod bodies;
mod choice;
mod constants;
mod copies;
mod dead_moves;
mod families;
mod finish;
mod forks;
mod frame;
mod graph;
mod layout;
mod linearise;
mod loop_moves;
mod pins;
mod rename;
mod shrink_wrap;
mod webs;
mod wide;
mod widths;

use std::ops::Range;

pub(crate) use allocate::allocate;
pub(crate) use finish::finish;
pub use finish::{Finished, Step};
pub use frame::{Area, FRAME_LIMIT, Frame, FrameLayout, PAGE_SIZE, Slot};
pub(crate) use graph::Shape;
use rcc_ir::{Block, PrimaryMap};
use regalloc2::{Operand, OperandConstraint, OperandKind, PRegSet, RegClass, VReg};
pub use rename::{Renaming, ShortForm};
use smallvec::SmallVec;
pub use wide::WideBlocks;

use crate::debug::{Origins, Point};

/// The registers of a class whose numbers are the bits of `numbers`.
pub const fn register_set(class: RegClass, numbers: u32) -> PRegSet {
    let mut set = PRegSet::empty();
    let mut number = 0;
    while number < u32::BITS as usize {
        if numbers >> number & 1 != 0 {
            set.add(regalloc2::PReg::new(number, class));
        }
        number += 1;
    }
    set
}

fn with_register(operand: Operand, register: VReg) -> Operand {
    Operand::new(
        register,
        operand.constraint(),
        operand.kind(),
        operand.pos(),
    )
}

/// What shared code needs to know of an instruction.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    Plain,
    /// Like `Plain`, but it may define labels, so it is never duplicated.
    Unique,
    /// Like `Plain`, and it clears all but this many low bits of its second operand into its first.
    Extend(u8),
    /// Like `Plain`, and it only defines its one operand, always with the same value.
    Constant,
    /// It was found to be needless, and is left out from allocation on.
    Removed,
    /// Has no code. It only defines its results, or holds its inputs where they are.
    Definition,
    /// Defines its first operand as its second, which starts a new live range.
    Copy,
    Jump,
    /// Goes to the first successor if its condition holds, else to the second.
    Branch,
    /// Goes to a successor whose address it is given.
    Indirect,
    /// Has no code, and goes on to the first successor. The last assembly in its block may have
    /// jumped to another.
    Fork,
    /// Likewise, but the last call may have unwound to the second successor.
    Invoke,
    /// Leaves the function, after the epilogue.
    Return,
    /// Is never passed.
    Stop,
}

/// An instruction's place in a block.
#[derive(Clone, Copy, Debug)]
pub struct Entry {
    pub role: Role,
    /// An index into the instructions, for the roles that have one.
    inst: u32,
    first_operand: u32,
    operand_count: u16,
    /// An index into the sets of clobbered registers, of which the first is empty.
    clobbers: u16,
    /// Whether it is a jump with arguments. It is known from allocation on.
    passes_values: bool,
}

#[derive(Clone, Debug, Default)]
pub struct MachineBlock {
    pub(crate) entries: Range<u32>,
    /// Ranges of [`MachineFunction::block_values`].
    pub(crate) parameters: Range<u32>,
    pub(crate) arguments: Range<u32>,
    /// Each with its probability. No block is here twice.
    pub(crate) successors: SmallVec<[(Block, f32); 2]>,
    pub(crate) predecessors: SmallVec<[Block; 2]>,
    /// The block of the IR that this comes from.
    pub(crate) source: Block,
    pub(crate) uses_frame: bool,
    /// Whether it may access a local object through a pointer. It is known only when optimising.
    pub(crate) may_access_locals: bool,
    /// Whether its address is taken.
    pub(crate) labelled: bool,
    /// For a [`Role::Invoke`], the number of what its landing pad catches.
    pub(crate) action: u32,
}

/// For each index, the number of a successor of the block that holds the jump.
#[derive(Clone, Debug)]
pub(crate) struct JumpTable {
    pub block: Block,
    pub successors: Vec<u32>,
}

pub struct MachineFunction<I> {
    pub frame: Frame,
    /// Whether emission will ask [`Finished::is_live`].
    pub wants_liveness: bool,
    /// Data that the instructions read.
    pub constants: Vec<SmallVec<[u8; 16]>>,
    pub(crate) blocks: PrimaryMap<Block, MachineBlock>,
    pub(crate) entries: Vec<Entry>,
    pub(crate) block_values: Vec<VReg>,
    pub(crate) jump_tables: Vec<JumpTable>,
    /// The block for each of [`rcc_ir::Function::labels`], or `NONE`.
    pub(crate) labels: Vec<Block>,
    /// For each label of an `asm goto`: its block, and the number of that block's successor.
    pub(crate) asm_labels: Vec<(Block, usize)>,
    /// Whether some indirect branch compares its address with labels.
    pub(crate) compares_labels: bool,
    insts: Vec<I>,
    /// The point that each of `insts` comes from.
    origins: Origins,
    operands: Vec<Operand>,
    clobber_sets: SmallVec<[PRegSet; 4]>,
    /// What each virtual register stands for: itself, unless it is an alias.
    aliases: Vec<VReg>,
    /// How many low bits of each virtual register may be set.
    widths: Vec<u8>,
    /// Where registers hold wide vectors, and the size in bytes of the widest: see [`WideBlocks`].
    pub(crate) wide_uses: Vec<(Block, VReg)>,
    pub(crate) widest: u32,
}

impl<I: Copy> MachineFunction<I> {
    /// A function with room for about `size` instructions.
    pub(crate) fn with_capacity(size: usize, blocks: usize) -> Self {
        MachineFunction {
            frame: Frame::default(),
            wants_liveness: false,
            constants: Vec::new(),
            blocks: PrimaryMap::with_capacity(2 * blocks),
            entries: Vec::with_capacity(size),
            block_values: Vec::new(),
            jump_tables: Vec::new(),
            labels: Vec::new(),
            asm_labels: Vec::new(),
            compares_labels: false,
            insts: Vec::with_capacity(size),
            origins: Origins::default(),
            operands: Vec::with_capacity(2 * size),
            clobber_sets: smallvec::smallvec![PRegSet::empty()],
            aliases: Vec::with_capacity(2 * size),
            widths: Vec::with_capacity(2 * size),
            wide_uses: Vec::new(),
            widest: 0,
        }
    }

    pub(crate) fn new_block(&mut self, source: Block) -> Block {
        self.blocks.push(MachineBlock {
            source,
            ..MachineBlock::default()
        })
    }

    pub(crate) fn register_count(&self) -> usize {
        self.aliases.len()
    }

    #[inline]
    pub fn new_register(&mut self, class: RegClass) -> VReg {
        let register = VReg::new(self.aliases.len(), class);
        self.aliases.push(register);
        self.widths.push(widths::UNKNOWN_WIDTH);
        register
    }

    /// Makes `register`, which nothing defines, another name for `source`.
    #[inline]
    pub(crate) fn alias(&mut self, register: VReg, source: VReg) {
        debug_assert_eq!(register.class(), source.class());
        self.aliases[register.vreg()] = source;
    }

    #[inline]
    pub(crate) fn new_entry(
        &mut self,
        role: Role,
        inst: Option<I>,
        operands: &[Operand],
        clobbers: PRegSet,
    ) -> Entry {
        let entry = Entry {
            role,
            inst: self.insts.len() as u32,
            first_operand: self.operands.len() as u32,
            operand_count: operands.len() as u16,
            clobbers: if clobbers == PRegSet::empty() {
                0
            } else {
                self.intern_clobbers(clobbers, operands)
            },
            passes_values: false,
        };
        self.insts.extend(inst);
        operands
            .iter()
            .for_each(|&operand| self.operands.push(operand));
        entry
    }

    /// The allocator wants a result's register left out of the clobbers. There are few such sets.
    fn intern_clobbers(&mut self, mut clobbers: PRegSet, operands: &[Operand]) -> u16 {
        for operand in operands {
            if let (OperandKind::Def, OperandConstraint::FixedReg(register)) =
                (operand.kind(), operand.constraint())
            {
                clobbers.remove(register);
            }
        }
        let known = self.clobber_sets.iter().position(|&set| set == clobbers);
        known.unwrap_or_else(|| {
            self.clobber_sets.push(clobbers);
            self.clobber_sets.len() - 1
        }) as u16
    }

    /// The instructions made from now on come from `point`.
    pub(crate) fn set_origin(&mut self, point: Point) {
        self.origins.begin(self.insts.len(), point);
    }

    /// The point that an entry with an instruction comes from.
    pub(crate) fn origin(&self, entry: u32) -> Point {
        self.origins.of(self.entries[entry as usize].inst as usize)
    }

    #[inline]
    pub(crate) fn clobbers(&self, entry: u32) -> PRegSet {
        self.clobber_sets[usize::from(self.entries[entry as usize].clobbers)]
    }

    /// The register that `register` stands for, once aliases are resolved.
    pub(crate) fn resolve(&self, register: VReg) -> VReg {
        self.aliases[register.vreg()]
    }

    /// Each parameter of the block that `block` jumps to, with the argument that it gets.
    pub(crate) fn passed_from(&self, block: Block) -> impl Iterator<Item = (VReg, VReg)> {
        let block = &self.blocks[block];
        let next = block.successors.first().map(|next| &self.blocks[next.0]);
        let parameters = next.map_or(0..0, |next| next.parameters.clone());
        let value = |index: u32| self.block_values[index as usize];
        parameters
            .map(value)
            .zip(block.arguments.clone().map(value))
    }

    /// Adds `entries` before the one that ends `block`.
    fn insert_before_exit(&mut self, block: Block, entries: impl IntoIterator<Item = Entry>) {
        let (old, start) = (
            self.blocks[block].entries.clone(),
            self.entries.len() as u32,
        );
        let last = old.end as usize - 1;
        self.entries.extend_from_within(old.start as usize..last);
        self.entries.extend(entries);
        self.entries.push(self.entries[last]);
        self.blocks[block].entries = start..self.entries.len() as u32;
    }

    fn entries_of(&self, block: Block) -> &[Entry] {
        let range = &self.blocks[block].entries;
        &self.entries[range.start as usize..range.end as usize]
    }

    fn kept_entries(&self, block: Block) -> impl Iterator<Item = Entry> {
        let entries = self.entries_of(block).iter().copied();
        entries.filter(|entry| entry.role != Role::Removed)
    }

    fn parameters_of(&self, block: Block) -> &[VReg] {
        let range = &self.blocks[block].parameters;
        &self.block_values[range.start as usize..range.end as usize]
    }

    /// The operands of `entry` but for those that only name a reserved register.
    fn virtual_operands(&self, entry: Entry) -> impl Iterator<Item = Operand> {
        let operands = self.operands_of(entry).iter().copied();
        operands.filter(|operand| operand.as_fixed_nonallocatable().is_none())
    }

    #[inline]
    fn operands_of(&self, entry: Entry) -> &[Operand] {
        &self.operands[entry.first_operand as usize..][..entry.operand_count as usize]
    }

    /// Replaces each alias, wherever it is used, with the register that it stands for.
    fn resolve_aliases(&mut self) {
        for index in 0..self.aliases.len() {
            let mut root = self.aliases[index];
            while self.aliases[root.vreg()] != root {
                root = self.aliases[root.vreg()];
            }
            let mut link = index;
            while self.aliases[link] != root {
                link = std::mem::replace(&mut self.aliases[link], root).vreg();
            }
        }
        for value in &mut self.block_values {
            *value = self.aliases[value.vreg()];
        }
        for operand in &mut self.operands {
            let register = self.aliases[operand.vreg().vreg()];
            if register != operand.vreg() {
                *operand = with_register(*operand, register);
            }
        }
    }
}
