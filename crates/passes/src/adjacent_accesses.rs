//! `load-store-vectorizer`: merges the loads, or the stores, of neighbouring elements in a block.
//!
//! A *chain* is the accesses of one type at constant distances that can all be brought together:
//! loads at the first of them, stores at the last. It is cut into runs of adjacent elements, and
//! each run into the widest vectors that its alignment allows. Loads are merged before stores are
//! looked at, so that the two never move past each other unchecked.

use rcc_analysis::{Aliases, Base, Place, VectorUnit};
use rcc_ir::*;

use crate::Context;

/// The most chains that are open at once, and the most accesses in each.
const MAX_CHAINS: usize = 8;
const MAX_LENGTH: usize = 64;

#[derive(Clone, Copy)]
struct Member {
    inst: Value,
    place: Place,
    align: Align,
    /// Its number in the block.
    position: usize,
}

struct Chain {
    ty: Type,
    members: Vec<Member>,
    /// For loads: what has written memory since the first.
    writers: Vec<Value>,
}

struct Merger<'a> {
    module: &'a Module,
    aliases: Aliases<'a>,
    unit: &'a dyn VectorUnit,
    stores: bool,
}

pub fn run(function: &mut Function, cx: &mut Context) {
    let unit = cx.target.vector_unit();
    let Some(unit) = unit.filter(|_| !cx.has(FunctionFlags::NOIMPLICITFLOAT)) else {
        return;
    };
    for stores in [false, true] {
        let merger = Merger {
            module: cx.module,
            aliases: Aliases::new(cx.module),
            unit,
            stores,
        };
        let blocks = function.blocks();
        let chains: Vec<Chain> = blocks
            .flat_map(|block| merger.find_chains(function, block))
            .collect();
        for chain in chains {
            merger.merge_chain(function, chain);
        }
    }
}

impl Merger<'_> {
    fn find_chains(&self, function: &Function, block: Block) -> Vec<Chain> {
        let (mut open, mut closed): (Vec<Chain>, Vec<Chain>) = (Vec::new(), Vec::new());
        for (position, inst) in function.insts(block).enumerate() {
            if function.op(inst).is_plainly_inert() {
                continue;
            }
            let found = self.member(function, inst, position);
            let is_own = |chain: &Chain| {
                found.is_some_and(|(ty, new)| {
                    chain.ty == ty && chain.members[0].place.distance_to(&new.place).is_some()
                })
            };
            let ends = |chain: &mut Chain| {
                let joining = found.filter(|_| is_own(chain)).map(|(_, new)| new);
                self.is_ended_by(function, chain, inst, joining)
            };
            closed.extend(open.extract_if(.., ends));
            if !self.stores && function.may_write(self.module, inst) {
                open.iter_mut().for_each(|chain| chain.writers.push(inst));
            }
            match (found, open.iter().position(is_own)) {
                (Some((_, new)), Some(index)) => open[index].members.push(new),
                (Some((ty, new)), None) => {
                    closed.extend((open.len() == MAX_CHAINS).then(|| open.remove(0)));
                    open.push(Chain {
                        ty,
                        members: vec![new],
                        writers: Vec::new(),
                    });
                }
                (None, _) => {}
            }
        }
        closed.append(&mut open);
        closed.retain(|chain| chain.members.len() > 1);
        closed
    }

    fn member(&self, function: &Function, inst: Value, position: usize) -> Option<(Type, Member)> {
        let (access, ty) = match function.op(inst) {
            Op::Load(access) if !self.stores => (access, function.ty(inst)),
            Op::Store(access) if self.stores => (access, function.ty(function.operand(inst, 1))),
            _ => return None,
        };
        let is_lane =
            !ty.is_vector() && matches!(self.module.layout().scalar_bits(ty), 8 | 16 | 32 | 64);
        let place = (access.is_plain() && is_lane)
            .then(|| Place::of_access(self.module, function, inst))??;
        Some((
            ty,
            Member {
                inst,
                place,
                align: access.align,
                position,
            },
        ))
    }

    /// Whether `chain` cannot reach past `inst`, which as `joining` may be its next member.
    fn is_ended_by(
        &self,
        function: &Function,
        chain: &Chain,
        inst: Value,
        joining: Option<Member>,
    ) -> bool {
        let is_touched = |old: &Member| {
            self.aliases.may_write(function, inst, &old.place)
                || self.aliases.may_read(function, inst, &old.place)
        };
        let is_overwritten = |new: Member| {
            chain
                .writers
                .iter()
                .any(|&writer| self.aliases.may_write(function, writer, &new.place))
        };
        chain.members.len().max(chain.writers.len()) == MAX_LENGTH
            || !function.always_continues(self.module, inst)
            || match self.stores {
                true => {
                    !function.memory_effects(self.module, inst).is_empty()
                        && chain.members.iter().any(is_touched)
                }
                false => joining.is_some_and(is_overwritten),
            }
    }

    fn merge_chain(
        &self,
        function: &mut Function,
        Chain {
            ty, mut members, ..
        }: Chain,
    ) {
        let size = self.module.types.size(ty) as i64;
        let origin = members[0].place;
        members.sort_by_key(|member| origin.distance_to(&member.place));
        members.dedup_by_key(|member| member.place.offset);
        let most = self.unit.register_bits() as usize / 8 / size as usize;
        for mut run in members.chunk_by(|a, b| a.place.distance_to(&b.place) == Some(size)) {
            while run.len() > 1 {
                let mut counts = (1..=run.len().min(most).ilog2()).rev().map(|log| 1 << log);
                let merged =
                    counts.find(|&count| self.merge(function, ty, &run[..count]).is_some());
                run = &run[merged.unwrap_or(1)..];
            }
        }
    }

    fn merge(&self, function: &mut Function, element: Type, run: &[Member]) -> Option<()> {
        let ty = element.vector(run.len() as u32);
        let access = Access::plain(self.alignment(function, ty, run)?);
        let places = (0..).zip(run);
        let (lane, anchor) = match self.stores {
            true => places.max_by_key(|(_, member)| member.position)?,
            false => places.min_by_key(|(_, member)| member.position)?,
        };
        let own = function.operand(anchor.inst, 0);
        let mut builder = Builder::before(function, anchor.inst);
        let address = builder.offset(
            own,
            -lane * self.module.types.size(element) as i64,
            Flags::empty(),
        );
        if self.stores {
            let mut vector = builder.function.poison(ty);
            for (lane, member) in (0..).zip(run) {
                vector =
                    builder.insert_lane(vector, builder.function.operand(member.inst, 1), lane);
            }
            builder.store(address, vector, access);
            run.iter()
                .for_each(|member| function.erase_with_operands(self.module, member.inst));
        } else {
            let vector = builder.load(ty, address, access);
            let lanes: Vec<Value> = (0..ty.lanes())
                .map(|lane| builder.extract_lane(vector, lane))
                .collect();
            run.iter()
                .zip(lanes)
                .for_each(|(member, lane)| function.replace(member.inst, lane));
        }
        Some(())
    }

    /// That of the run's start, if it is enough. An `alloca` is given more where that helps.
    fn alignment(&self, function: &mut Function, ty: Type, run: &[Member]) -> Option<Align> {
        let start = run[0].place;
        let implied = |member: &Member| {
            member
                .align
                .at_offset(member.place.offset.wrapping_sub(start.offset) as u64)
        };
        let mut known = run.iter().map(implied).max()?;
        let sized = ty.with_scalar(self.module.layout().int_type(ty.scalar()));
        let least = self.unit.least_align(sized);
        if let Base::Value(object) = start.base
            && let Op::Alloca { element, align } = function.op(object)
            && function.is_static_alloca(object)
        {
            let steps = start
                .terms
                .iter()
                .fold(start.offset, |all, term| all | i64::from(term.1));
            let reachable = self.unit.best_align(sized).at_offset(steps as u64);
            if reachable > known && reachable >= least {
                function.set_op(
                    object,
                    Op::Alloca {
                        element,
                        align: align.max(reachable),
                    },
                );
                known = reachable;
            }
        }
        (known >= least).then_some(known)
    }
}
