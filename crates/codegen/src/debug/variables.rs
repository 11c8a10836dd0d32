//! Walks the finished code with the variables' values and those values' places, and notes the
//! stretches in which each variable stays in one place.

use rcc_ir::{Block, DebugExpression, Type};
use rcc_object::{Holder, Piece, Variable};
use regalloc2::{Allocation, VReg};
use smallvec::{SmallVec, smallvec};

use super::bindings::Bound;
use super::holdings::{Held, Holdings};
use super::lines::StepPlaces;
use super::notes::Derivation;
use super::{Anchors, FrameAddress, Notes, Source};
use crate::machine::{Area, Finished, Shape};
use crate::target::Target;

type Places = SmallVec<[Allocation; 2]>;

pub fn locate<T: Target>(
    target: &T,
    notes: &Notes,
    function: &Finished<T::Inst>,
    shape: &Shape,
    steps: &StepPlaces,
    anchors: Anchors,
) -> Vec<Variable> {
    let variables = notes.bindings.variables.iter();
    let mut locator = Locator {
        target,
        notes,
        function,
        anchors,
        variables: variables
            .map(|&(node, call)| Variable::new(node, call))
            .collect(),
        open: Vec::new(),
        places: Vec::new(),
    };
    locator.add_fixed();
    if notes.bindings.is_changing() {
        locator.walk(shape, steps);
    }
    locator.variables
}

/// A binding whose value has been in these places since an offset.
struct Open {
    /// The numbers of the variable and the binding.
    key: (u32, u32),
    places: Places,
    start: u32,
}

struct Locator<'a, T: Target> {
    target: &'a T,
    notes: &'a Notes,
    function: &'a Finished<'a, T::Inst>,
    anchors: Anchors,
    variables: Vec<Variable>,
    /// In the order of their keys.
    open: Vec<Open>,
    /// For each virtual register, its place while the open stretches are compared.
    places: Vec<Allocation>,
}

fn registers(derivation: &Option<Derivation>) -> &[VReg] {
    match derivation.as_ref().map(|derivation| &derivation.source) {
        Some(Source::Registers(registers, _)) => registers,
        _ => &[],
    }
}

impl<T: Target> Locator<'_, T> {
    /// An argument that was passed in memory stays there, as an alloca does.
    fn add_fixed(&mut self) {
        let bindings = &self.notes.bindings;
        for (binding, number) in bindings.all.iter().zip(0..) {
            let source = self.notes.derivations[number as usize]
                .as_ref()
                .map(|x| &x.source);
            let is_incoming = matches!(source, Some(Source::Frame(Area::Incoming, _)));
            if bindings.fixed.contains(&number) || binding.is_address && is_incoming {
                let piece = self.piece(number, &[]);
                self.variables[binding.variable as usize]
                    .fixed
                    .extend(piece);
            }
        }
    }

    fn walk(&mut self, shape: &Shape, steps: &StepPlaces) {
        let (notes, function) = (self.notes, self.function);
        let wanted = notes.derivations.iter().flat_map(registers).copied();
        let mut holdings = Holdings::new(function, shape, wanted);
        let starts = holdings.solve(shape);
        self.places = vec![Allocation::none(); function.machine.register_count()];
        for (block, span) in function.spans() {
            let (mut bound, mut changes) =
                bound_at(notes, function.machine.blocks[block].source, block);
            let mut held = starts[block].clone().unwrap_or_default();
            for position in span {
                while let Some((&(point, number), later)) = changes.split_first()
                    && point <= steps.points[position]
                {
                    notes.bindings.bind(&mut bound, number);
                    changes = later;
                }
                let (start, end) = (steps.offsets[position], steps.offsets[position + 1]);
                let step = function.steps[position];
                holdings.learn(step, &mut held);
                if start < end {
                    self.observe(start, &bound, &held, &holdings);
                }
                // A debugger looks at a caller one byte before where the call returns.
                if holdings.clobber(step, &mut held) && start < end {
                    self.observe(end - 1, &bound, &held, &holdings);
                }
                holdings.finish(step, &mut held);
            }
        }
        let end = steps.offsets[function.steps.len()];
        self.observe(end, &Bound::default(), &Held::default(), &holdings);
    }

    /// Ends the stretches that do not go on at `offset`, and starts the new ones.
    fn observe(&mut self, offset: u32, bound: &Bound, held: &Held, holdings: &Holdings<T::Inst>) {
        for &(place, value) in held.0.iter().rev() {
            self.places[value as usize] = place;
        }
        let mut old = std::mem::take(&mut self.open).into_iter().peekable();
        for &key in &bound.0 {
            let own = registers(&self.notes.derivations[key.1 as usize]).iter();
            let places: Places = own
                .map(|&x| self.places[holdings.value_of(x) as usize])
                .collect();
            if places.iter().any(|place| place.is_none()) {
                continue;
            }
            let has_ended = |old: &Open| old.key < key || old.key == key && old.places != places;
            while let Some(ended) = old.next_if(has_ended) {
                self.close(ended, offset);
            }
            let start = old
                .next_if(|old| old.key == key)
                .map_or(offset, |old| old.start);
            self.open.push(Open { key, places, start });
        }
        old.for_each(|ended| self.close(ended, offset));
        for &(_, value) in &held.0 {
            self.places[value as usize] = Allocation::none();
        }
    }

    fn close(&mut self, Open { key, places, start }: Open, end: u32) {
        if start < end
            && let Some(piece) = self.piece(key.1, &places)
        {
            self.variables[key.0 as usize]
                .spans
                .push((start..end, piece));
        }
    }

    fn piece(&self, binding: u32, places: &[Allocation]) -> Option<Piece> {
        let derivation = self.notes.derivations[binding as usize].as_ref()?;
        let binding = &self.notes.bindings.all[binding as usize];
        let holders = match derivation.source {
            Source::Constant(ref bits) => smallvec![Holder::Constant(bits.clone())],
            Source::Frame(area, offset) => {
                let (register, start) = self.address_of(area)?;
                smallvec![Holder::Address(register, start + offset)]
            }
            Source::Registers(_, ty) => {
                let holders = places.iter().map(|&place| self.holder(place, ty));
                holders.collect::<Option<_>>()?
            }
        };
        let sum = DebugExpression::adding(derivation.offset);
        Some(Piece {
            holders,
            bits: derivation.bits,
            expression: binding.expression.after(&sum, !binding.is_address)?,
            is_address: binding.is_address,
        })
    }

    fn holder(&self, place: Allocation, ty: Type) -> Option<Holder> {
        let Some(slot) = place.as_stack() else {
            let number = self.target.dwarf_register(place.as_reg()?, ty)?;
            return Some(Holder::Register(number, ty.is_int()));
        };
        let (register, first) = self.anchors.spills;
        let offset = slot.index() as i64 * i64::from(T::SPILL_UNIT);
        Some(Holder::Memory(register, first + offset))
    }

    fn address_of(&self, area: Area) -> Option<FrameAddress> {
        let (layout, (register, spills)) = (&self.function.layout, self.anchors.spills);
        match layout.offset(area) {
            None => Some(self.anchors.incoming),
            Some(_) if area == Area::Outgoing => None,
            Some(offset) => Some((
                register,
                spills - i64::from(layout.spills) + i64::from(offset),
            )),
        }
    }
}

/// The bindings at the start of a machine block, and the changes within it. Those that were added
/// for the edges of a block of the IR come after all of it.
fn bound_at(notes: &Notes, source: Block, block: Block) -> (Bound, &[(u32, u32)]) {
    let (states, changes) = match source == block {
        true => (&notes.bound.starts, notes.bindings.changes(source)),
        false => (&notes.bound.ends, &[][..]),
    };
    (states[source].clone().unwrap_or_default(), changes)
}
