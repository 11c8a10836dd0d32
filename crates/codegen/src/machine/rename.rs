//! Renames registers after allocation. The allocator knows nothing of short encodings, scatters
//! values over more registers than they need, and leaves copies that another choice would spare.
//!
//! Each web tries other registers. Where its neighbours are in the way, the two registers are
//! swapped throughout the webs that hang together by them (a Kempe chain), so the assignment is
//! valid after every step. The work has a budget that is linear in the size of the function.

use regalloc2::{Allocation, PReg, PRegSet, RegClass};
use smallvec::SmallVec;

use super::bodies::Bodies;
use super::webs::{NO_WEB, Webs, bits, mask_of};
use super::{MachineFunction, Shape, Step};

const ROUNDS: usize = 2;
const LONGEST_CHAIN: usize = 24;
/// How many conflicts and wishes may be looked at, for each step of the function.
const BUDGET: usize = 400;
/// Costs are in these parts of a short encoding's gain, so that ranks only break ties.
const GAIN: i32 = 64;
/// The cost of one more register that the prologue must save, and of one with long encodings.
const SAVE: [i32; 2] = [GAIN / 2, GAIN];

/// When an instruction has a short encoding. Its first operand is its result, if it has one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ShortForm {
    Never,
    /// If all its registers are short ones.
    Short,
    /// If, besides, the result is in the register of the first source, or with `commutes` of either.
    Tied {
        commutes: bool,
    },
    /// If all its registers are short ones, or the result is in the register of either source.
    ShortOrTied,
}

/// What a target wants of the renaming.
pub struct Renaming<I> {
    /// The registers that may be used, the best first.
    pub order: SmallVec<[PReg; 48]>,
    /// The registers that short encodings can name.
    pub short: PRegSet,
    pub short_form: fn(&I) -> ShortForm,
}

/// Something that costs `weight` unless its webs have the right registers.
#[derive(Clone, Copy)]
struct Wish {
    /// `None` for a copy, which wants both webs in one register.
    form: Option<ShortForm>,
    webs: [u32; 3],
    weight: i32,
}

/// For each web, a list of numbers.
struct Lists {
    starts: Vec<u32>,
    items: Vec<u32>,
}

impl Lists {
    fn new(count: usize, pairs: impl Iterator<Item = (u32, u32)> + Clone) -> Self {
        let mut starts = vec![0; count + 1];
        pairs.clone().for_each(|(web, _)| starts[web as usize] += 1);
        (0..count).for_each(|web| starts[web + 1] += starts[web]);
        let mut items = vec![0; starts[count] as usize];
        pairs.for_each(|(web, item)| {
            starts[web as usize] -= 1;
            items[starts[web as usize] as usize] = item;
        });
        Lists { starts, items }
    }

    #[inline]
    fn of(&self, web: u32) -> &[u32] {
        &self.items[self.starts[web as usize] as usize..self.starts[web as usize + 1] as usize]
    }
}

struct Renamer {
    webs: Webs,
    wishes: Vec<Wish>,
    neighbours: Lists,
    wishes_of: Lists,
    allowed: u32,
    short: u32,
    callee_saved: u32,
    ranks: [i32; 32],
    /// How many webs each register holds.
    tenants: [u32; 32],
    budget: usize,
}

pub(super) fn rename<I: Copy>(
    function: &MachineFunction<I>,
    shape: &Shape,
    bodies: &mut Bodies,
    renaming: &Renaming<I>,
    callee_saved: PRegSet,
    for_size: bool,
) {
    let has_float_copy = bodies.steps.iter().any(|step| {
        matches!(step, Step::Move { from, to } if from.is_reg() && to.as_reg().is_some_and(|to| to.class() == RegClass::Float))
    });
    let saves_floats = || {
        bodies
            .places
            .all()
            .iter()
            .filter_map(|place| place.as_reg())
            .any(|register| register.class() == RegClass::Float && callee_saved.contains(register))
    };
    let classes = [
        Some(RegClass::Int),
        (has_float_copy || saves_floats()).then_some(RegClass::Float),
    ];
    for class in classes.into_iter().flatten() {
        let webs = Webs::new(function, shape, bodies, class);
        let mut wishes = copy_wishes(shape, bodies, &webs, class, for_size);
        if class == RegClass::Int {
            wishes.extend(encoding_wishes(function, bodies, &webs, renaming));
        }
        let mut renamer = Renamer::new(webs, wishes, renaming, class, callee_saved);
        renamer.budget = BUDGET * bodies.steps.len();
        renamer.improve();
        apply(&renamer.webs, bodies, class);
    }
    let is_idle = |step: &Step| matches!(step, Step::Move { from, to } if from == to);
    let removed: Vec<bool> = bodies.steps.iter().map(is_idle).collect();
    bodies.remove(&shape.order, &removed);
}

fn copy_wishes(
    shape: &Shape,
    bodies: &Bodies,
    webs: &Webs,
    class: RegClass,
    for_size: bool,
) -> Vec<Wish> {
    let mut wishes = Vec::with_capacity(bodies.steps.len());
    for &block in &shape.order {
        let frequency = shape
            .profile
            .as_ref()
            .filter(|_| !for_size)
            .map_or(0.0, |profile| profile.frequencies[block]);
        let weight = GAIN + (2.0 * GAIN as f32 * frequency.min(1000.0)) as i32;
        for position in bodies.ranges[block].clone() {
            wishes.push(match webs.of_moves[position as usize] {
                [NO_WEB, NO_WEB] => continue,
                [NO_WEB, _] | [_, NO_WEB] if class != RegClass::Int => continue,
                [NO_WEB, web] | [web, NO_WEB] => Wish {
                    form: Some(ShortForm::Short),
                    webs: [web; 3],
                    weight: GAIN,
                },
                [to, from] => Wish {
                    form: None,
                    webs: [to, from, from],
                    weight,
                },
            });
        }
    }
    wishes
}

fn encoding_wishes<I: Copy>(
    function: &MachineFunction<I>,
    bodies: &Bodies,
    webs: &Webs,
    renaming: &Renaming<I>,
) -> impl Iterator<Item = Wish> {
    function
        .entries
        .iter()
        .zip(0..)
        .filter_map(|(entry, index)| {
            let own = &webs.of_operands[bodies.places.range(index)];
            own.first()
                .filter(|_| own.iter().take(3).all(|&web| web != NO_WEB))?;
            let form = (renaming.short_form)(&function.insts[entry.inst as usize]);
            (form != ShortForm::Never).then(|| Wish {
                form: Some(form),
                webs: std::array::from_fn(|index| own[index.min(own.len() - 1)]),
                weight: GAIN,
            })
        })
}

fn apply(webs: &Webs, bodies: &mut Bodies, class: RegClass) {
    let recolour = |place: &mut Allocation, web: u32| {
        if web != NO_WEB {
            *place = Allocation::reg(PReg::new(webs.colours[web as usize].into(), class));
        }
    };
    for (place, &web) in bodies.places.all_mut().iter_mut().zip(&webs.of_operands) {
        recolour(place, web);
    }
    for (step, own) in bodies.steps.iter_mut().zip(&webs.of_moves) {
        if let Step::Move { from, to } = step {
            recolour(to, own[0]);
            recolour(from, own[1]);
        }
    }
}

impl Renamer {
    fn new<I>(
        webs: Webs,
        wishes: Vec<Wish>,
        renaming: &Renaming<I>,
        class: RegClass,
        callee_saved: PRegSet,
    ) -> Self {
        let count = webs.colours.len();
        let conflicts = webs
            .conflicts
            .iter()
            .flat_map(|&[one, other]| [(one, other), (other, one)]);
        let members = wishes.iter().zip(0..).flat_map(|(wish, number)| {
            let distinct = (0..3).filter(|&index| !wish.webs[..index].contains(&wish.webs[index]));
            distinct.map(move |index| (wish.webs[index], number))
        });
        let mut renamer = Renamer {
            neighbours: Lists::new(count, conflicts),
            wishes_of: Lists::new(count, members),
            webs,
            wishes,
            allowed: 0,
            short: mask_of(renaming.short, class),
            callee_saved: mask_of(callee_saved, class),
            ranks: [0; 32],
            tenants: [0; 32],
            budget: 0,
        };
        for (register, rank) in renaming
            .order
            .iter()
            .filter(|register| register.class() == class)
            .zip(0..)
        {
            renamer.allowed |= 1 << register.hw_enc();
            renamer.ranks[register.hw_enc()] = rank;
        }
        for web in (0..count as u32).filter(|&web| renamer.webs.is_root(web)) {
            renamer.tenants[usize::from(renamer.webs.colours[web as usize])] += 1;
        }
        renamer
    }

    #[inline]
    fn colour(&self, web: u32) -> usize {
        self.webs.colours[web as usize].into()
    }

    #[inline]
    fn cost_of(&self, wish: &Wish) -> i32 {
        let [result, first, second] = wish.webs.map(|web| self.colour(web));
        let is_short = (1 << result | 1 << first | 1 << second) & !self.short == 0;
        let is_granted = match wish.form {
            None => result == first,
            Some(ShortForm::Tied { commutes }) => {
                is_short && (result == first || commutes && result == second)
            }
            Some(ShortForm::ShortOrTied) => is_short || result == first || result == second,
            Some(_) => is_short,
        };
        if is_granted { 0 } else { wish.weight }
    }

    /// The cost of the wishes of the webs in `chain`, each counted once, and of their registers.
    fn cost(&self, chain: &[u32]) -> i64 {
        let mut total = 0;
        for (index, &web) in chain.iter().enumerate() {
            total += i64::from(self.ranks[self.colour(web)]);
            for wish in self
                .wishes_of
                .of(web)
                .iter()
                .map(|&number| &self.wishes[number as usize])
            {
                if !chain[..index]
                    .iter()
                    .any(|earlier| wish.webs.contains(earlier))
                {
                    total += i64::from(self.cost_of(wish));
                }
            }
        }
        total
    }

    fn saving_cost(&self, registers: [usize; 2]) -> i64 {
        let saved = registers.into_iter().filter(|&register| {
            self.tenants[register] > 0 && self.callee_saved >> register & 1 != 0
        });
        saved
            .map(|register| i64::from(SAVE[usize::from(self.short >> register & 1 == 0)]))
            .sum()
    }

    fn swap(&mut self, chain: &[u32], registers: [usize; 2]) {
        for &web in chain {
            let old = self.colour(web);
            let new = registers[usize::from(old == registers[0])];
            self.webs.colours[web as usize] = new as u8;
            self.tenants[old] -= 1;
            self.tenants[new] += 1;
        }
    }

    /// Fills `chain` with the webs that must swap registers for its first to get `registers[1]`.
    fn grow_chain(
        &mut self,
        chain: &mut SmallVec<[u32; LONGEST_CHAIN]>,
        registers: [usize; 2],
    ) -> Option<()> {
        let mut done = 0;
        while let Some(&web) = chain.get(done) {
            let wanted = registers[usize::from(self.colour(web) == registers[0])];
            (self.webs.forbidden[web as usize] >> wanted & 1 == 0).then_some(())?;
            self.budget = self.budget.checked_sub(self.neighbours.of(web).len())?;
            for &neighbour in self.neighbours.of(web) {
                if self.colour(neighbour) == wanted && !chain.contains(&neighbour) {
                    (chain.len() < LONGEST_CHAIN
                        && self.webs.forbidden[neighbour as usize] >> self.colour(web) & 1 == 0)
                        .then_some(())?;
                    chain.push(neighbour);
                }
            }
            done += 1;
        }
        Some(())
    }

    /// Gives `web` the register if that lowers the cost. `is_free` says that no neighbour has it.
    fn try_register(&mut self, web: u32, register: usize, is_free: bool) -> Option<()> {
        let (mut chain, registers) = (SmallVec::from_elem(web, 1), [self.colour(web), register]);
        if !is_free {
            self.grow_chain(&mut chain, registers)?;
        }
        let work: usize = chain.iter().map(|&web| self.wishes_of.of(web).len()).sum();
        self.budget = self.budget.checked_sub(work)?;
        let before = self.cost(&chain) + self.saving_cost(registers);
        self.swap(&chain, registers);
        if self.cost(&chain) + self.saving_cost(registers) < before {
            return Some(());
        }
        self.swap(&chain, registers);
        None
    }

    /// The registers that might grant a wish of the web that is not granted yet.
    fn promising(&self, web: u32) -> u32 {
        let wishes = self
            .wishes_of
            .of(web)
            .iter()
            .map(|&number| &self.wishes[number as usize]);
        wishes
            .filter(|wish| self.cost_of(wish) > 0)
            .fold(0, |mask, wish| {
                let partners = wish
                    .webs
                    .iter()
                    .fold(0, |mask, &other| mask | 1 << self.colour(other));
                let is_long = self.short >> self.colour(web) & 1 == 0;
                match wish.form {
                    Some(ShortForm::Short) if !is_long => mask,
                    Some(_) if is_long => mask | partners | self.short,
                    _ => mask | partners,
                }
            })
    }

    fn improve_web(&mut self, web: u32) {
        let open = self.allowed & !self.webs.forbidden[web as usize];
        let taken = self
            .neighbours
            .of(web)
            .iter()
            .fold(0, |mask, &other| mask | 1 << self.colour(other));
        let (promising, first) = (self.promising(web) & open, self.colour(web));
        let best_free = bits(open & !taken).min_by_key(|&register| self.ranks[register]);
        let better = best_free.filter(|&register| self.ranks[register] < self.ranks[first]);
        for register in
            bits((promising & !taken | better.map_or(0, |register| 1 << register)) & !(1 << first))
        {
            self.try_register(web, register, true);
        }
        let promising = if self.colour(web) == first {
            promising
        } else {
            self.promising(web) & open
        };
        bits(promising & taken).find_map(|register| self.try_register(web, register, false));
    }

    fn improve(&mut self) {
        let is_movable =
            |&web: &u32| self.webs.is_root(web) && self.webs.forbidden[web as usize] != u32::MAX;
        let mut order: Vec<u32> = (0..self.webs.colours.len() as u32)
            .filter(is_movable)
            .collect();
        order.sort_by_key(|&web| std::cmp::Reverse(self.wishes_of.of(web).len()));
        for _ in 0..ROUNDS {
            order.iter().for_each(|&web| self.improve_web(web));
        }
    }
}
