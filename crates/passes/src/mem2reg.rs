//! Promotes allocas that are only loaded and stored whole to SSA values.
//!
//! Phis go on the iterated dominance frontier of the stores, within the part of the dominator tree
//! where the variable can be live. The start of a lifetime counts as a store of `undef`, which keeps
//! that part small without working out liveness, whose cost is variables times blocks.

use rcc_ir::*;
use smallvec::SmallVec;

use crate::Context;
use crate::variables::Declarations;

pub fn run(function: &mut Function, cx: &mut Context) {
    let users = Users::new(function);
    let allocas = function.insts(function.entry());
    let promotable = allocas.filter_map(|x| Some((x, whole_type(cx.module, function, &users, x)?)));
    let promotable: Vec<(Value, Type)> = promotable.collect();
    promote(function, cx, &promotable, &Declarations::new(function));
}

/// The one type as which `alloca` is accessed, if nothing else is done with it.
pub fn whole_type(
    module: &Module,
    function: &Function,
    users: &Users,
    alloca: Value,
) -> Option<Type> {
    function.is_static_alloca(alloca).then_some(())?;
    let mut only = None;
    for user in users.of(function, alloca) {
        let moved = match function.op(user) {
            Op::Load(access) if !access.volatile => user,
            Op::Store(access) if !access.volatile && function.operand(user, 1) != alloca => {
                function.operand(user, 1)
            }
            Op::Intrinsic(Intrinsic::LifetimeStart | Intrinsic::LifetimeEnd, _) => continue,
            _ => return None,
        };
        (*only.get_or_insert(function.ty(moved)) == function.ty(moved)).then_some(())?;
    }
    let size = function.alloca_size(&module.types, alloca)?;
    only.map_or(Some(Type::I8), |ty| {
        (module.types.store_size(ty) <= size).then_some(ty)
    })
}

struct Variable {
    alloca: Value,
    ty: Type,
    /// The nearest block that dominates every access.
    top: Block,
    /// Whether `top` sets the variable before it reads it.
    is_set_at_top: bool,
    /// Whether any block reads the variable before it sets it.
    crosses_blocks: bool,
    setting_blocks: SmallVec<[Block; 4]>,
    current: Value,
}

struct Promotion<'a> {
    function: &'a mut Function,
    dominators: &'a Dominators,
    declarations: &'a Declarations,
    variables: Vec<Variable>,
    /// For an alloca, one more than its index in `variables`; else 0.
    numbers: Vec<u32>,
    /// The new phis of each block, with their variables.
    phis: Vec<SmallVec<[(Value, u32); 2]>>,
    /// The values that variables had before the blocks on the way from the entry set them.
    history: Vec<(u32, Value)>,
}

/// Promotes each alloca as a variable of the type beside it. Returns whether the address of another
/// alloca was kept in one.
pub fn promote(
    function: &mut Function,
    cx: &mut Context,
    allocas: &[(Value, Type)],
    declarations: &Declarations,
) -> bool {
    if allocas.is_empty() {
        return false;
    }
    let dominators = cx.dominators(function);
    let mut numbers = vec![0; function.value_count()];
    let mut variables = Vec::with_capacity(allocas.len());
    for &(alloca, ty) in allocas {
        variables.push(Variable {
            alloca,
            ty,
            top: Block::NONE,
            is_set_at_top: false,
            crosses_blocks: false,
            setting_blocks: SmallVec::new(),
            current: function.undef(ty),
        });
        numbers[alloca.index()] = variables.len() as u32;
    }
    let phis = vec![SmallVec::new(); function.block_count()];
    let mut promotion = Promotion {
        function,
        dominators: &dominators,
        declarations,
        variables,
        numbers,
        phis,
        history: Vec::new(),
    };
    promotion.survey();
    promotion.place_phis();
    let held_an_address = promotion.rename();
    promotion.finish(cx.module);
    held_an_address
}

impl Promotion<'_> {
    /// The variable that a load, store or lifetime marker accesses.
    #[inline]
    fn variable_of(&self, inst: Value) -> Option<usize> {
        use Intrinsic::{LifetimeEnd, LifetimeStart};
        let op = self.function.op(inst);
        matches!(
            op,
            Op::Load(_) | Op::Store(_) | Op::Intrinsic(LifetimeStart | LifetimeEnd, _)
        )
        .then_some(())?;
        let number = self.numbers.get(self.function.operand(inst, 0).index())?;
        (*number as usize).checked_sub(1)
    }

    fn survey(&mut self) {
        for &block in self.dominators.order() {
            for inst in self.function.insts(block) {
                let Some(index) = self.variable_of(inst) else {
                    continue;
                };
                let sets = match self.function.op(inst) {
                    Op::Intrinsic(Intrinsic::LifetimeEnd, _) => continue,
                    op => !matches!(op, Op::Load(_)),
                };
                let variable = &mut self.variables[index];
                if variable.top == Block::NONE {
                    (variable.top, variable.is_set_at_top) = (block, sets);
                } else if !self.dominators.dominates(variable.top, block) {
                    variable.top = self.dominators.common(variable.top, block);
                    variable.is_set_at_top = false;
                }
                if variable.setting_blocks.last() != Some(&block) {
                    variable.crosses_blocks |= !sets;
                    variable.setting_blocks.extend(sets.then_some(block));
                }
            }
        }
    }

    fn place_phis(&mut self) {
        let mut frontiers = None;
        let mut last_given = vec![u32::MAX; self.function.block_count()];
        for (index, variable) in self
            .variables
            .iter_mut()
            .enumerate()
            .filter(|x| x.1.crosses_blocks)
        {
            let frontiers = frontiers
                .get_or_insert_with(|| dominance_frontiers(self.function, self.dominators));
            let top = variable.top;
            let may_be_live = |merge: Block| {
                !variable.is_set_at_top || merge != top && self.dominators.dominates(top, merge)
            };
            let mut work = std::mem::take(&mut variable.setting_blocks);
            while let Some(block) = work.pop() {
                for &merge in frontiers[block.index()]
                    .iter()
                    .filter(|&&merge| may_be_live(merge))
                {
                    if std::mem::replace(&mut last_given[merge.index()], index as u32)
                        != index as u32
                    {
                        let operands: SmallVec<[Value; 8]> = smallvec::smallvec![variable.current; self.function.predecessors(merge).len()];
                        let phi = self.function.add_phi(merge, variable.ty, &operands);
                        self.phis[merge.index()].push((phi, index as u32));
                        work.push(merge);
                    }
                }
            }
        }
    }

    fn rename(&mut self) -> bool {
        let mut path: Vec<(Block, usize)> = Vec::new();
        let mut held_an_address = false;
        for block in self.dominators.preorder() {
            while let Some((_, length)) =
                path.pop_if(|open| !self.dominators.dominates(open.0, block))
            {
                for (index, old) in self.history.drain(length..).rev() {
                    self.variables[index as usize].current = old;
                }
            }
            path.push((block, self.history.len()));
            held_an_address |= self.rename_block(block);
            for index in 0..self.function.successors(block).len() {
                let edge = self.function.successors(block)[index];
                for &(phi, variable) in &self.phis[edge.block.index()] {
                    self.function.set_operand(
                        phi,
                        edge.index as usize,
                        self.variables[variable as usize].current,
                    );
                }
            }
        }
        held_an_address
    }

    fn rename_block(&mut self, block: Block) -> bool {
        let start = self.function.insertion_point(block);
        for position in 0..self.phis[block.index()].len() {
            let (phi, index) = self.phis[block.index()][position];
            self.set(index as usize, phi, start);
        }
        let mut held_an_address = false;
        let mut next = Some(start);
        while let Some(inst) = next {
            next = self.function.next(inst);
            let Some(index) = self.variable_of(inst) else {
                continue;
            };
            let Variable { ty, current, .. } = self.variables[index];
            match self.function.op(inst) {
                Op::Load(_) => {
                    self.function.replace(inst, current);
                    continue;
                }
                Op::Store(_) => {
                    let value = self.function.operand(inst, 1);
                    let object = rcc_analysis::underlying_object(self.function, value);
                    held_an_address |= matches!(self.function.op(object), Op::Alloca { .. });
                    self.set(index, value, inst);
                }
                Op::Intrinsic(Intrinsic::LifetimeStart, _) => {
                    self.history.push((index as u32, current));
                    self.variables[index].current = self.function.undef(ty);
                }
                _ => {}
            }
            self.function.erase(inst);
        }
        held_an_address
    }

    fn set(&mut self, index: usize, value: Value, before: Value) {
        let variable = &mut self.variables[index];
        self.history.push((
            index as u32,
            std::mem::replace(&mut variable.current, value),
        ));
        self.declarations
            .note_value(self.function, variable.alloca, value, before);
    }

    /// Erases the allocas, and the phis that merge nothing or that nothing needs.
    fn finish(self, module: &Module) {
        let function = self.function;
        for &block in self.dominators.order() {
            for &(phi, index) in &self.phis[block.index()] {
                if let Some(only) = function.only_incoming(phi) {
                    function.replace(phi, only);
                } else if let Some(name) = function
                    .value_names
                    .get(&self.variables[index as usize].alloca)
                {
                    function.value_names.insert(phi, name.clone());
                }
            }
        }
        self.variables
            .iter()
            .for_each(|variable| function.erase(variable.alloca));
        function.remove_dead_instructions(module);
    }
}

/// For each block, the merges where its dominance ends.
fn dominance_frontiers(function: &Function, dominators: &Dominators) -> Vec<SmallVec<[Block; 2]>> {
    let mut frontiers: Vec<SmallVec<[Block; 2]>> = vec![SmallVec::new(); function.block_count()];
    for &merge in dominators.order() {
        for edge in function.predecessors(merge) {
            let above = std::iter::successors(Some(edge.block), |&block| dominators.parent(block));
            for block in above.take_while(|&block| Some(block) != dominators.parent(merge)) {
                if frontiers[block.index()].last() == Some(&merge) {
                    break;
                }
                frontiers[block.index()].push(merge);
            }
        }
    }
    frontiers
}
