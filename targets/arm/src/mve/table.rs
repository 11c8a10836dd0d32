//! The table of `llvm.arm.mve.*`, and the plan for a call of one.
//!
//! A line of `intrinsics.txt` has names, then a letter for each argument or new result, then the
//! instructions. What is in brackets is there only if the name ends in `.predicated`.
//!
//! | Letter | Stands for |
//! |---|---|
//! | `q`, `P`, `z`, `n`, `m` | no argument, but a result: a vector; a predicate; any, an even or an odd core register |
//! | `A`, `R`, `E`, `O` | an argument that becomes a result: a vector; any, an even or an odd core register |
//! | `a`, `b`, `y` | a vector; one that may be a core register in all lanes; a predicate to be read |
//! | `r`, `o`, `t` | a core register; an odd one; one or a number |
//! | `p`, `i`, `C` | the predicate; the lanes that it has off; the status word with the carry |
//! | `#`, `%`, `9`, `c` | a number; one that comes before the inputs; quarter turns; one or three of them |
//! | `u` | whether the lanes are unsigned |
//! | `k`, `d`, `w` | what picks the instruction: a binary digit; whether it differs from the next; a size |
//! | `G`, `<` | a base and offsets; the shift of the offsets |
//! | `V`, `W` | addresses and an offset; the same, written back. The size of a lane picks the instruction |
//!
//! A longer word is an operand as it stands. After an instruction's dot comes the letter of its
//! type, which `u` and lanes of floats override: one for its inputs, or first one for its result.

use std::sync::LazyLock;

use rcc_codegen::dag::{Dag, Kind, Node, Reach};
use rcc_ir::Type;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::{BITS, Home, Part, Plan, is_predicate};
use crate::inst::Arg;
use crate::mnemonic::{Data, Mnemonic};

struct Row {
    /// Each with whether only the predicated form has it.
    letters: Vec<(&'static str, bool)>,
    /// Each with the letters of its types.
    instructions: Vec<Option<(Mnemonic, Vec<char>)>>,
}

#[derive(Default)]
struct Table {
    rows: Vec<Row>,
    names: FxHashMap<&'static str, u8>,
}

static TABLE: LazyLock<Table> = LazyLock::new(|| {
    let mut table = Table::default();
    let lines = include_str!("intrinsics.txt").lines();
    for line in lines.filter(|line| !line.is_empty() && !line.starts_with(';')) {
        let mut columns = line.split('|').map(str::split_whitespace);
        let [names, letters, instructions] =
            [(); 3].map(|()| columns.next().expect("a line has three columns"));
        let number = table.rows.len() as u8;
        table.names.extend(names.map(|name| (name, number)));
        table.rows.push(Row {
            letters: parse_letters(letters),
            instructions: instructions.map(parse_instruction).collect(),
        });
    }
    table
});

fn parse_letters(words: impl Iterator<Item = &'static str>) -> Vec<(&'static str, bool)> {
    let mut is_open = false;
    let parse = |word: &'static str| {
        let is_bracketed = is_open || word.starts_with('[');
        is_open = is_bracketed && !word.ends_with(']');
        (word.trim_matches(['[', ']']), is_bracketed)
    };
    words.map(parse).collect()
}

fn parse_instruction(word: &str) -> Option<(Mnemonic, Vec<char>)> {
    let mut pieces = word.split('.');
    let name = Mnemonic::from_keyword(pieces.next()?.as_bytes())?;
    Some((name, pieces.flat_map(str::chars).collect()))
}

/// The name of an intrinsic without its overloaded types.
pub fn stem(mut name: &str) -> &str {
    let is_type = |word: &str| {
        matches!(
            word.as_bytes(),
            [b'v' | b'i' | b'f' | b'p', b'0'..=b'9', .., b'0'..=b'9'] | b"p0"
        )
    };
    while let Some((start, _)) = name.rsplit_once('.').filter(|parts| is_type(parts.1)) {
        name = start;
    }
    name
}

/// An intrinsic of the table.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Call {
    row: u8,
    is_predicated: bool,
    /// Whether it has lanes of 64 bits, which its node shows as words.
    pub is_long: bool,
}

impl Call {
    /// `name` is without `llvm.arm.mve.` and the types.
    pub fn named(name: &str) -> Option<Self> {
        let plain = name.strip_suffix(".predicated");
        Some(Call {
            row: *TABLE.names.get(plain.unwrap_or(name))?,
            is_predicated: plain.is_some(),
            is_long: false,
        })
    }

    pub(super) fn number(self) -> u32 {
        u32::from(self.row) << 2 | u32::from(self.is_predicated) << 1 | u32::from(self.is_long)
    }

    pub(super) fn from_number(number: u32) -> Self {
        Call {
            row: (number >> 2) as u8,
            is_predicated: number & 2 != 0,
            is_long: number & 1 != 0,
        }
    }

    fn letters(self) -> impl Iterator<Item = &'static str> {
        let all = TABLE.rows[usize::from(self.row)].letters.iter();
        all.filter(move |letter| self.is_predicated || !letter.1)
            .map(|letter| letter.0)
    }

    pub(super) fn reach(self) -> Reach {
        let has = |wanted: &[&str]| self.letters().any(|letter| wanted.contains(&letter));
        match (has(&["G", "V", "W"]), has(&["q"])) {
            (false, _) => Reach::Operands,
            (true, true) => Reach::Reads,
            (true, false) => Reach::Anything,
        }
    }

    /// Whether the argument may be a core register, if it is the same in all lanes.
    pub fn takes_scalar(self, index: usize) -> bool {
        let is_argument = |letter: &&str| letter.len() == 1 && !"qPznm".contains(letter);
        self.letters().filter(is_argument).nth(index) == Some("b")
    }

    /// `None` if the arguments are not those of the intrinsic. `result` is the type of the vector or
    /// predicate that it gives, if it does.
    pub fn plan(self, dag: &Dag, arguments: &[Node], result: Option<Type>) -> Option<Plan> {
        let mut reading = Reading {
            dag,
            arguments,
            is_long: self.is_long,
            parts: SmallVec::new(),
            plan: Plan::new(Mnemonic::Nop, Data::None, &[]),
            inactive: None,
            source: None,
            choice: 0,
            is_unsigned: false,
        };
        self.letters().try_for_each(|letter| reading.read(letter))?;
        reading.arguments.is_empty().then_some(())?;
        let instructions = &TABLE.rows[usize::from(self.row)].instructions;
        let (name, letters) = instructions.get(reading.choice)?.as_ref()?;
        reading.finish(*name, letters, result)
    }
}

/// A call that is being read, letter by letter.
struct Reading<'d, 'a> {
    dag: &'d Dag<'a>,
    /// Those that remain.
    arguments: &'d [Node],
    is_long: bool,
    /// Each with its rank in the order of assembly.
    parts: SmallVec<[(u8, Part); 5]>,
    plan: Plan,
    inactive: Option<Node>,
    /// The type of the vectors that it reads.
    source: Option<Type>,
    choice: usize,
    is_unsigned: bool,
}

const FIRST: u8 = 0;
const BEFORE_INPUTS: u8 = 1;
const INPUTS: u8 = 2;
const LAST: u8 = 3;

impl Reading<'_, '_> {
    fn take(&mut self, home: Home) -> Option<Node> {
        let &node = self.arguments.split_off_first()?;
        home.holds(self.dag.ty(node)).then_some(node)
    }

    fn number(&mut self) -> Option<i32> {
        let node = self.take(Home::Core)?;
        Some(self.dag.as_int(node)? as i32)
    }

    fn flag(&mut self) -> Option<bool> {
        Some(self.number().filter(|flag| matches!(flag, 0 | 1))? == 1)
    }

    fn input(&mut self) -> Option<Node> {
        let node = self.take(Home::Vector)?;
        self.source = Some(self.dag.ty(node));
        Some(node)
    }

    fn read(&mut self, letter: &'static str) -> Option<()> {
        match self.operand(letter) {
            Some(part) => self.parts.push(part?),
            None => self.setting(letter)?,
        }
        Some(())
    }

    /// The outer `None` is for a letter that is no operand, and the inner for a wrong argument.
    fn operand(&mut self, letter: &'static str) -> Option<Option<(u8, Part)>> {
        let home = match letter {
            "q" | "A" => Home::Vector,
            "P" | "y" => Home::Predicate,
            "n" | "E" => Home::Even,
            "m" | "O" | "o" => Home::Odd,
            _ => Home::Core,
        };
        let (rank, part) = match letter {
            "q" | "P" | "z" | "n" | "m" => (FIRST, Some(Part::Result(home, None))),
            "A" | "R" | "E" | "O" => (
                FIRST,
                self.take(home).map(|old| Part::Result(home, Some(old))),
            ),
            "a" => (INPUTS, self.input().map(Part::vector)),
            "b" => (INPUTS, self.input().map(Part::Either)),
            "r" | "o" | "y" => (INPUTS, self.take(home).map(|node| Part::Input(home, node))),
            "t" => (INPUTS, self.take(home).map(|node| self.shift_amount(node))),
            "#" => (LAST, self.number().map(Part::number)),
            "%" => (BEFORE_INPUTS, self.number().map(Part::number)),
            "9" => (
                LAST,
                self.number()
                    .map(|turns| Part::number(turns.saturating_mul(90))),
            ),
            "c" => (
                LAST,
                self.flag()
                    .map(|more| Part::number(if more { 270 } else { 90 })),
            ),
            "G" | "V" | "W" => (LAST, self.address(letter)),
            _ if letter.len() > 1 => (BEFORE_INPUTS, Some(Part::Literal(Arg::Name(letter)))),
            _ => return None,
        };
        Some(part.map(|part| (rank, part)))
    }

    fn shift_amount(&self, node: Node) -> Part {
        match self.dag.as_int(node) {
            Some(amount @ 1..=32) => Part::number(amount as i32),
            _ => Part::Input(Home::Core, node),
        }
    }

    fn address(&mut self, letter: &str) -> Option<Part> {
        if letter == "G" {
            return Some(Part::Offsets(self.take(Home::Core)?, self.input()?, 0));
        }
        self.choice = self.is_long.into();
        Some(Part::Bases {
            bases: self.input()?,
            offset: self.number()?,
            steps: letter == "W",
        })
    }

    fn setting(&mut self, letter: &str) -> Option<()> {
        match letter {
            "p" => self.plan.predicate = Some(self.take(Home::Predicate)?),
            "i" => self.inactive = Some(self.take(Home::Vector)?),
            "C" => self.plan.carry = Some(self.take(Home::Core)?),
            "u" => self.is_unsigned = self.flag()?,
            "k" => self.choice = 2 * self.choice + usize::from(self.flag()?),
            "d" => {
                let (own, next) = (self.flag()?, self.dag.as_int(*self.arguments.first()?)?);
                self.choice = 2 * self.choice + usize::from(u64::from(own) != next);
            }
            "w" => {
                let bits = self.number()?;
                self.choice = [8, 16, 32, 64].iter().position(|&size| size == bits)?;
            }
            _ => {
                let amount = self.number()?.try_into().ok()?;
                for (_, part) in &mut self.parts {
                    if let Part::Offsets(_, _, shift) = part {
                        *shift = amount;
                    }
                }
            }
        }
        Some(())
    }

    fn data(&self, letter: char, ty: Type) -> Data {
        let letter = if letter == 's' && self.is_unsigned {
            'u'
        } else {
            letter
        };
        let is_access = self.parts.iter().any(|part| part.1.is_address());
        match self.is_long {
            true if is_access || is_predicate(ty) => Data::sized(letter, 64),
            _ if is_predicate(ty) => Data::sized(letter, BITS / ty.lanes()),
            _ => Data::of_lanes(letter, ty),
        }
    }

    fn finish(mut self, name: Mnemonic, letters: &[char], result: Option<Type>) -> Option<Plan> {
        let source = self.source.or(result);
        self.plan.data = match *letters {
            [to, from] => [self.data(to, result?), self.data(from, source?)],
            [letter] => [self.data(letter, source?), Data::None],
            _ => [Data::None; 2],
        };
        self.plan.name = match name {
            Mnemonic::Vmax if source?.has_floats() => Mnemonic::Vmaxnm,
            Mnemonic::Vmin if source?.has_floats() => Mnemonic::Vminnm,
            _ => name,
        };
        self.parts.sort_by_key(|part| part.0);
        let mut plan = self.plan;
        plan.parts = self.parts.iter().map(|part| part.1).collect();
        match self.inactive {
            // Nothing is promised of the lanes that are off, so they may as well be on.
            Some(any) if self.dag.kind(any) == Kind::Undef && plan.carry.is_none() => {
                plan.predicate = None;
            }
            Some(inactive) => plan.parts[0] = Part::updated(inactive),
            None => {}
        }
        let total = plan.parts.iter().filter_map(|part| match *part {
            Part::Result(_, old) => old,
            _ => None,
        });
        let total: SmallVec<[Node; 2]> = total.collect();
        Some(match plan.is_fresh_sum() {
            true => plan.starting_from(self.dag, &total),
            false => plan,
        })
    }
}

impl Home {
    /// Whether a value of this type can be such an operand.
    pub(super) fn holds(self, ty: Type) -> bool {
        match self {
            Home::Vector => ty.is_vector() && ty.bits() == BITS,
            Home::Predicate => is_predicate(ty),
            _ => ty == Type::I32,
        }
    }
}
