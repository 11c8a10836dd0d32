//! What is kept of a function's IR until its code can be described.

use rcc_ir::*;
use regalloc2::VReg;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::Point;
use super::bindings::{Bindings, Bound};
use super::flow::Solution;
use crate::machine::Area;

/// What selection has made of a value.
#[derive(Clone)]
pub(crate) enum Source {
    Constant(WideInt),
    /// It is this address in the frame.
    Frame(Area, i64),
    /// Its lowest bits first, in registers of this type.
    Registers(SmallVec<[VReg; 2]>, Type),
}

/// A value as a source plus a constant.
#[derive(Clone)]
pub(super) struct Derivation {
    pub source: Source,
    pub offset: i64,
    pub bits: u32,
}

pub(crate) struct Notes {
    pub(super) subprogram: MetadataId,
    pub(super) locations: PrimaryMap<LocationId, Location>,
    points: SecondaryMap<Value, Point>,
    /// The block and the location of each point.
    pub(super) places: Vec<(Block, LocationId)>,
    pub(super) last_points: SecondaryMap<Block, Point>,
    pub(super) bindings: Bindings,
    pub(super) bound: Solution<Bound>,
    /// The values whose sources are wanted, by the block that makes them.
    watched: SecondaryMap<Block, Vec<Value>>,
    sources: FxHashMap<Value, Source>,
    /// For each binding, once selection is over.
    pub(super) derivations: Vec<Option<Derivation>>,
}

impl Notes {
    pub fn new(function: &Function, order: &[Block]) -> Self {
        let (mut points, mut last_points) = (SecondaryMap::new(), SecondaryMap::new());
        let mut places = vec![(Block::NONE, LocationId::NONE)];
        for &block in order {
            for inst in function.insts(block) {
                points[inst] = places.len() as Point;
                places.push((block, function.location(inst)));
            }
            last_points[block] = points[function.terminator(block)];
        }
        let mut bindings = Bindings::new(function, order, &points);
        let bound = bindings.solve(function, order);
        let mut watched: SecondaryMap<Block, Vec<Value>> = SecondaryMap::new();
        for value in bindings
            .all
            .iter()
            .filter_map(|binding| binding.value.get())
        {
            for (value, _) in bases(function, value) {
                watched[function.block_of(value).unwrap_or(function.entry())].push(value);
            }
        }
        Notes {
            subprogram: function.subprogram,
            locations: function.locations.clone(),
            points,
            places,
            last_points,
            bindings,
            bound,
            watched,
            sources: FxHashMap::default(),
            derivations: Vec::new(),
        }
    }

    pub fn point(&self, inst: Value) -> Point {
        self.points[inst]
    }

    /// Hands over the values of `block` whose sources are wanted.
    pub fn take_watched(&mut self, block: Block) -> Vec<Value> {
        std::mem::take(&mut self.watched[block])
    }

    pub fn note_source(&mut self, value: Value, source: Source) {
        self.sources.insert(value, source);
    }

    /// Ends selection. `home` gives the source of a value that its own block did not note.
    pub fn derive(
        &mut self,
        module: &Module,
        function: &Function,
        home: impl Fn(Value) -> Option<Source>,
    ) {
        let source_of = |value: Value| match function.as_constant(value) {
            Some(constant) if constant.ty.is_pointer() && constant.is_zero() => {
                Some(Source::Constant(WideInt::zero(1)))
            }
            Some(constant) => constant.as_bits().cloned().map(Source::Constant),
            None => self.sources.get(&value).cloned().or_else(|| home(value)),
        };
        let derive = |value: Value| {
            let ty = Some(function.ty(value)).filter(|ty| ty.is_primitive())?;
            bases(function, value).find_map(|(base, offset)| {
                Some(Derivation {
                    source: source_of(base)?,
                    offset,
                    bits: module.layout().scalar_bits(ty) * ty.lanes(),
                })
            })
        };
        let values = self.bindings.all.iter().map(|binding| binding.value.get());
        self.derivations = values.map(|value| derive(value?)).collect();
    }
}

/// `value`, and then the values that it lies a constant distance from, each with that distance.
/// Selection folds such sums into addresses, and gives them no register.
fn bases(function: &Function, value: Value) -> impl Iterator<Item = (Value, i64)> {
    const MOST_STEPS: usize = 3;
    let step = |&(value, total): &(Value, i64)| {
        let (base, offset) = function.constant_step(value)?;
        Some((function.debug_value(base)?, total.wrapping_add(offset)))
    };
    std::iter::successors(Some((value, 0)), step).take(MOST_STEPS)
}
