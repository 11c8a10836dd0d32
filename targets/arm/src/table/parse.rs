//! Reads the table's lines into rows. The text is built in, so a mistake in it is a bug.

use super::operand::{Class, Field, Number, Operand, Shifts};
use super::{INDEX, Index, Row, SOURCES, Traits, Word};
use crate::features::Features;
use crate::inst::{Bank, MOST_ARGS};
use crate::mnemonic::Data;

const VALID: &str = "the instruction table is well formed";

pub(super) fn index() -> Index {
    let mut index = Index::default();
    for line in SOURCES.iter().flat_map(|source| source.lines()) {
        if let Some(rest) = line.strip_prefix("set ").or(line.strip_prefix("types ")) {
            let (name, rest) = rest.split_once(' ').expect(VALID);
            index.definitions.insert(name, rest.trim_ascii());
        } else if !line.starts_with(';') {
            for (name, _) in mnemonics(line) {
                index.rows.entry(name).or_default().push(line);
            }
        }
    }
    index
}

/// Each mnemonic of a line, with its bits for the field `o`.
fn mnemonics(line: &str) -> impl Iterator<Item = (&str, &str)> {
    let words = line.split_ascii_whitespace();
    let names = words.take_while(|word| !word.starts_with(['.', '|']));
    names.map(|word| word.split_once('=').unwrap_or((word, "0")))
}

pub(super) fn rows(name: &str) -> Vec<Row> {
    let mut rows = Vec::new();
    for line in &INDEX.rows[name] {
        let mut columns = line.split('|');
        let [head, operands, bits, options] = [(); 4].map(|()| columns.next().unwrap_or(""));
        let (_, opcode) = mnemonics(head).find(|entry| entry.0 == name).expect(VALID);
        let mut pattern = Pattern::new(bits);
        pattern.fill(b'o', u32::from_str_radix(opcode, 2).expect(VALID));
        let mut lists = head.trim_ascii().split('.').skip(1);
        let lists = [(); 2].map(|()| types(lists.next().unwrap_or("")));
        // The size comes from the list that has a choice of sizes.
        let sized = usize::from(
            lists[1]
                .iter()
                .any(|data| data.bits() != lists[1][0].bits()),
        );
        for &first in &lists[0] {
            for &second in &lists[1] {
                let typed = pattern.typed([first, second], sized, &lists[sized]);
                rows.push(typed.row([first, second], operands, options));
            }
        }
    }
    rows
}

fn types(list: &str) -> Vec<Data> {
    let words = INDEX.definitions.get(list).unwrap_or(&list).split(',');
    words
        .map(|word| Data::from_keyword(word.as_bytes()).expect(VALID))
        .collect()
}

fn number(text: &str) -> i64 {
    text.parse().expect(VALID)
}

/// A line's bits.
#[derive(Clone)]
struct Pattern {
    bits: u32,
    length: u8,
    /// The bits of each letter from `A` to `z`.
    letters: [u32; 58],
    /// The type that gives the size.
    data: Data,
}

impl Pattern {
    fn new(text: &str) -> Self {
        let mut pattern = Pattern {
            bits: 0,
            length: 0,
            letters: [0; 58],
            data: Data::None,
        };
        for symbol in text.bytes().rev().filter(|&symbol| symbol != b' ') {
            match symbol {
                b'0' => {}
                b'1' => pattern.bits |= 1 << pattern.length,
                _ => pattern.letters[usize::from(symbol - b'A')] |= 1 << pattern.length,
            }
            pattern.length += 1;
        }
        assert!(matches!(pattern.length, 16 | 32), "{text}");
        pattern
    }

    fn field(&self, letter: u8) -> Field {
        let mask = |letter: u8| self.letters[usize::from(letter - b'A')];
        Field::new(mask(letter), mask(letter.to_ascii_uppercase()))
    }

    fn fill(&mut self, letter: u8, value: u32) {
        self.bits |= self.field(letter).spread(value);
    }

    fn typed(&self, data: [Data; 2], sized: usize, choices: &[Data]) -> Self {
        let mut typed = Pattern {
            data: data[sized],
            ..self.clone()
        };
        let bits = typed.data.bits();
        let is_larger = choices.iter().any(|other| other.bits() < bits);
        let has = |letter| data.iter().any(|data| data.letter() == Some(letter));
        typed.fill(b'y', has(b'u').into());
        typed.fill(b'j', has(b's').into());
        typed.fill(b'k', (!is_larger).into());
        match self.field(b'z').width() {
            2 => typed.fill(b'z', (bits / 8).ilog2()),
            _ => typed.fill(b'z', is_larger.into()),
        }
        typed
    }

    fn row(&self, data: [Data; 2], operands: &'static str, options: &str) -> Row {
        let operands = operands.split_ascii_whitespace();
        let operands: Vec<_> = operands.map(|text| self.operand(text)).collect();
        let kinds = (0..MOST_ARGS).map(|index| Operand::kinds(operands.get(index)) << (8 * index));
        let mut row = Row {
            kinds: kinds.sum(),
            data,
            size: self.length / 8,
            traits: Traits::empty(),
            features: Features::empty(),
            bits: self.bits,
            flags_bit: self.field(b's').spread(1),
            operands,
            different: Vec::new(),
        };
        for option in options.split_ascii_whitespace() {
            self.apply(option, &mut row);
        }
        row
    }

    fn apply(&self, option: &str, row: &mut Row) {
        match (option, self.data) {
            ("float", Data::F16) => {
                row.features |= Features::HALF;
                row.traits |= Traits::BARE;
            }
            ("float", Data::F32) => row.features |= Features::SINGLE,
            ("float", _) => row.features |= Features::DOUBLE,
            _ if let Some((first, second)) = option.split_once("!=") => {
                row.different
                    .push([first, second].map(|index| number(index) as usize));
            }
            _ if let Some(features) = Features::from_name(option) => row.features |= features,
            _ => row.traits |= Traits::from_name(&option.to_ascii_uppercase()).expect(VALID),
        }
    }

    fn operand(&self, text: &'static str) -> Operand {
        let inside = || &text[1..text.len() - 1];
        match text.as_bytes() {
            b"next" => Operand::Next,
            [b'#', ..] => self.immediate(&text[1..]),
            [b'[', .., b'!'] => Operand::Stepped(self.class(&text[1..3]).expect(VALID)),
            [b'[', ..] => self.memory(inside()),
            [b'{', ..] => self.list(inside()),
            [b'<', .., letter, b'>'] => {
                let words = INDEX.definitions[&text[1..text.len() - 3]].split(' ');
                let words = words.map(|word| word.split_once('=').expect(VALID));
                let words = words.map(|(word, value)| -> Word { (word, number(value) as u32) });
                Operand::Name(words.collect(), self.field(*letter))
            }
            _ => match text.get(..2).and_then(|name| self.class(name)) {
                Some(class) if text.len() == 2 || !text.as_bytes()[2].is_ascii_alphabetic() => {
                    self.register(class, &text[2..])
                }
                _ => Operand::Name(vec![(text, 0)], Field::default()),
            },
        }
    }

    fn register(&self, class: Class, suffix: &str) -> Operand {
        let shifted = |shifts| Operand::Shifted {
            class,
            shifts,
            way: self.field(b'h'),
            amount: self.field(b'i'),
        };
        match suffix {
            "" => Operand::Register(class),
            "!" => Operand::WrittenBack(class),
            ":shift" => shifted(Shifts::Any),
            ":lsl" => shifted(Shifts::Left),
            ":asr" => shifted(Shifts::Right),
            ":saturate" => shifted(Shifts::Saturate),
            ":rotate" => shifted(Shifts::Rotate),
            _ => Operand::Lane(class, self.scaled(&suffix[1..suffix.len() - 1])),
        }
    }

    fn class(&self, name: &str) -> Option<Class> {
        const SP: u32 = 1 << 13;
        const PC: u32 = 1 << 15;
        let &[kind, letter @ b'a'..=b'z'] = name.as_bytes() else {
            return None;
        };
        let (bank, allowed) = match kind {
            _ if name == "sp" => (Bank::Core, SP),
            _ if name == "lr" => (Bank::Core, 1 << 14),
            _ if name == "pc" => (Bank::Core, PC),
            b'R' => (Bank::Core, 0xffff & !SP & !PC),
            b'X' => (Bank::Core, 0xffff & !PC),
            b'A' => (Bank::Core, 0xffff),
            b'B' | b'Z' => (Bank::Core, 0xffff & !SP),
            b'E' => (Bank::Core, 0x5555),
            b'O' => (Bank::Core, 0x0aaa),
            b'V' if self.data == Data::F64 => (Bank::D, u32::MAX),
            b'S' | b'V' => (Bank::S, u32::MAX),
            b'D' => (Bank::D, u32::MAX),
            b'Q' => (Bank::Q, 0xff),
            _ => return None,
        };
        let field = if kind.is_ascii_uppercase() {
            self.field(letter)
        } else {
            Field::default()
        };
        let is_halved = matches!(kind, b'E' | b'O');
        let is_low = field.width() == 3 && !is_halved;
        Some(Class {
            bank,
            allowed: if is_low { allowed & 0xff } else { allowed },
            is_halved,
            has_zero: kind == b'Z',
            field,
        })
    }

    fn immediate(&self, text: &str) -> Operand {
        let (field, lane) = (self.field(b'i'), i64::from(self.data.bits()));
        let shift = |range: [i64; 2], scale, bias| {
            Operand::Immediate(Number {
                field,
                range,
                scale,
                bias,
            })
        };
        match text {
            "modified" => Operand::Modified(field),
            "float" => Operand::Float(field),
            "bytes" => Operand::Bytes(field),
            "power" => Operand::Power(field),
            "width" | "end" => Operand::Width {
                field: self.field(b'w'),
                is_end: text == "end",
            },
            "left" => shift([0, lane - 1], 1, -lane),
            "right" => shift([1, lane], -1, 2 * lane),
            "narrow" => shift([1, lane / 2], -1, lane),
            _ => Operand::Immediate(self.scaled(text)),
        }
    }

    /// `7`, or `i` with any of `*scale`, `+bias` and `(least..most)`.
    fn scaled(&self, text: &str) -> Number {
        if let Ok(value) = text.parse() {
            return Number {
                field: Field::default(),
                range: [value; 2],
                scale: 1,
                bias: value,
            };
        }
        let field = self.field(text.as_bytes()[0]);
        let (text, range) = text.split_once('(').unwrap_or((text, ""));
        let (text, bias) = text.split_once('+').unwrap_or((text, "0"));
        let (scale, bias) = (
            text.split_once('*').map_or(1, |(_, scale)| number(scale)),
            number(bias),
        );
        let last = bias + scale * ((1 << field.width()) - 1);
        let range = match range.trim_end_matches(')').split_once("..") {
            Some((least, most)) => [number(least), number(most)],
            None => [bias.min(last).max(0), bias.max(last)],
        };
        Number {
            field,
            range,
            scale,
            bias,
        }
    }

    fn memory(&self, text: &str) -> Operand {
        let mut parts = text.split(',');
        let [base, second, third] = [(); 3].map(|()| parts.next().unwrap_or("#0"));
        let base = self.class(base).expect(VALID);
        if let Some(index) = self.class(second) {
            return Operand::Indexed {
                base,
                index,
                shift: self.scaled(&third[1..]),
            };
        }
        let [up, before, back] = [b'u', b'p', b'w'].map(|letter| self.field(letter).spread(1));
        Operand::Memory {
            base,
            offset: self.scaled(&second[1..]),
            up,
            before,
            back,
        }
    }

    fn list(&self, text: &str) -> Operand {
        if let Some(digits) = text.strip_prefix("0x") {
            return Operand::List {
                allowed: u32::from_str_radix(digits, 16).expect(VALID),
                least: u32::from(self.length / 16),
                field: self.field(b'r'),
            };
        }
        let first = self.class(&text[..2]).expect(VALID);
        let count = match (&text[2..], first.bank) {
            ("", _) => "1",
            ("..", Bank::S) => "i(1..32)",
            ("..", _) => "i(1..16)",
            (count, _) => &count[2..],
        };
        Operand::Run {
            first,
            count: self.scaled(count),
        }
    }
}
