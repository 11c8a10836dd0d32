//! Removes writes that nothing reads: those that every path overwrites first or that end with their
//! object, and whole objects that are only ever written.

use rcc_analysis::{Aliases, Base, Place};
use rcc_ir::*;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::Context;
use crate::library::builtin_name;
use crate::simplify_cfg::loop_headers;

/// How many instructions and blocks are searched after one write.
const MAX_INSTS: u32 = 300;
const MAX_BLOCKS: usize = 32;

pub fn run(function: &mut Function, cx: &mut Context) {
    let before = function.versions();
    if function.may_hold(Contents::ALLOCA | Contents::CALL) {
        remove_unread_objects(cx.module, function);
    }
    if function.may_hold(Contents::STORE | Contents::BULK) {
        remove_dead_writes(function, cx);
    }
    if function.versions() != before {
        function.remove_dead_instructions(cx.module);
    }
}

fn remove_dead_writes(function: &mut Function, cx: &mut Context) {
    let search = Search {
        module: cx.module,
        aliases: Aliases::new(cx.module),
        is_header: loop_headers(function, cx.dominators(function).order()),
    };
    let write = |inst| Some((inst, written_place(cx.module, function, inst)?));
    let writes: Vec<(Value, Place)> = function.all_insts().filter_map(write).collect();
    let mut counts: FxHashMap<Base, u32> = FxHashMap::default();
    writes
        .iter()
        .for_each(|(_, place)| *counts.entry(place.base).or_default() += 1);
    for (inst, place) in writes {
        let is_local = search.dies_on_return(function, &place);
        if (is_local || counts[&place.base] > 1) && search.is_dead(function, inst, &place, is_local)
        {
            function.erase(inst);
        }
    }
}

/// What a plain store, copy or fill writes.
pub fn written_place(module: &Module, function: &Function, inst: Value) -> Option<Place> {
    use Intrinsic::*;
    match function.op(inst) {
        Op::Store(access) if access.is_plain() => Place::of_access(module, function, inst),
        Op::Intrinsic(Memcpy | Memmove | Memset, _) if !function.is_volatile(inst) => {
            Some(Place::of_bulk(function, inst, 0))
        }
        _ => None,
    }
}

struct Search<'a> {
    module: &'a Module,
    aliases: Aliases<'a>,
    is_header: SecondaryMap<Block, bool>,
}

impl Search<'_> {
    fn dies_on_return(&self, function: &Function, place: &Place) -> bool {
        let Base::Value(object) = self.aliases.object(function, place) else {
            return false;
        };
        match function.op(object) {
            Op::Argument(index) => function.own_signature(self.module).params[index as usize]
                .flags
                .contains(ParamFlags::BYVAL),
            op => matches!(op, Op::Alloca { .. }),
        }
    }

    /// `is_local` says that callers cannot see `place`, however the function is left.
    fn is_dead(&self, function: &Function, write: Value, place: &Place, is_local: bool) -> bool {
        let mut seen: SmallVec<[Block; 8]> = SmallVec::new();
        let mut work: SmallVec<[Value; 8]> = function.next(write).into_iter().collect();
        // Of a short write, the bytes not yet overwritten before the first branch.
        let mut left = place
            .size
            .filter(|&size| size <= 64)
            .map(|size| low_mask(size as u32));
        for _ in 0..MAX_INSTS {
            let Some(inst) = work.pop() else {
                return true;
            };
            if self.may_observe(function, inst, place, is_local) {
                return false;
            }
            if self.ends(
                function,
                inst,
                place,
                left.as_mut().filter(|_| seen.is_empty()),
            ) {
                continue;
            }
            if let Some(next) = function.next(inst) {
                work.push(next);
                continue;
            }
            for next in function.successor_blocks(function.block_of(inst).unwrap_or_default()) {
                // Past the definition of one of its parts, the address names other bytes. And a loop
                // may never end, while a debugger or a device looks on.
                let is_redefined = place
                    .values()
                    .any(|value| function.block_of(value) == Some(next));
                if is_redefined || !is_local && self.is_header[next] || seen.len() == MAX_BLOCKS {
                    return false;
                }
                if !seen.contains(&next) {
                    seen.push(next);
                    work.extend(function.first(next));
                }
            }
        }
        false
    }

    fn may_observe(&self, function: &Function, inst: Value, place: &Place, is_local: bool) -> bool {
        if function.op(inst).is_plainly_inert() {
            return false;
        }
        !is_local && !function.always_continues(self.module, inst)
            || self.aliases.may_read(function, inst, place)
    }

    /// Whether nothing of what was written to `place` is left after `inst`.
    fn ends(
        &self,
        function: &Function,
        inst: Value,
        place: &Place,
        left: Option<&mut u64>,
    ) -> bool {
        if let Op::Intrinsic(Intrinsic::LifetimeEnd, _) = function.op(inst) {
            return self.aliases.object(function, place) == Base::Value(function.operand(inst, 0));
        }
        let Some(later) = written_place(self.module, function, inst) else {
            return false;
        };
        if let (Some(left), Some(start), Some(size)) = (left, place.offset_of(&later), later.size) {
            *left &= !low_mask(size as u32).unbounded_shl(start as u32);
            return *left == 0;
        }
        later.offset_of(place).is_some()
    }
}

fn remove_unread_objects(module: &Module, function: &mut Function) {
    let is_object = |&inst: &Value| match function.op(inst) {
        Op::Call(..) => {
            function.ty(inst) == Type::PTR
                && matches!(
                    builtin_name(module, function, inst),
                    Some("malloc" | "calloc")
                )
        }
        op => matches!(op, Op::Alloca { .. }),
    };
    let objects: Vec<Value> = function.all_insts().filter(is_object).collect();
    if objects.is_empty() {
        return;
    }
    let users = Users::new(function);
    for object in objects {
        for inst in uses_that_never_read(module, function, &users, object)
            .into_iter()
            .flatten()
            .rev()
        {
            // An allocation that is not made cannot fail.
            match function.op(inst) {
                Op::ICmp(predicate) => {
                    let truth = function.bool(predicate == IntPredicate::Ne);
                    function.replace(inst, truth);
                }
                _ => function.erase(inst),
            }
        }
    }
}

/// `object` and all that is done with it, unless any of that may read it.
fn uses_that_never_read(
    module: &Module,
    function: &Function,
    users: &Users,
    object: Value,
) -> Option<Vec<Value>> {
    let (mut found, mut pointers) = (vec![object], vec![object]);
    while let Some(pointer) = pointers.pop() {
        for user in users.of(function, pointer) {
            let is_only_first = || function.operands(user).skip(1).all(|x| x != pointer);
            let is_harmless = match function.op(user) {
                Op::Address { .. } => {
                    pointers.push(user);
                    true
                }
                Op::Intrinsic(Intrinsic::LifetimeStart | Intrinsic::LifetimeEnd, _) => true,
                Op::ICmp(predicate) => {
                    predicate.is_equality()
                        && pointer == object
                        && function.op(function.operand(user, 1)) == Op::Zero
                        && function.op(object).signature().is_some()
                }
                Op::Call(..) => {
                    function.use_count(user) == 0
                        && builtin_name(module, function, user) == Some("free")
                }
                _ => written_place(module, function, user).is_some() && is_only_first(),
            };
            is_harmless.then(|| found.push(user))?;
        }
    }
    Some(found)
}
