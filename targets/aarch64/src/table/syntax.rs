//! Reads the syntax of a group of rows.
//!
//! A register is a capital for its [`View`] and a letter for its place in the word: `d` and `t` at
//! bit 0, `n` at 5, `a` and `u` at 10, `m` and `s` at 16, and `b` for both `n` and `m`. After it,
//! `|sp` makes register 31 the stack pointer, `.4s` fixes its shape, and `*2` makes it a list. A `+`
//! before the first says that it is read too. Other words are a [`Number`] or a [`Mode`], or stand
//! for themselves. What is in parentheses is left out when its number is zero.

use super::{Form, Group, Mode, Number, Shapes, View};
use crate::inst::Shape;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Field {
    Register {
        view: View,
        /// A bit for each place in the word at which its number goes.
        places: u32,
        is_stack_pointer: bool,
        /// How many consecutive registers are in braces; 0 for one without.
        count: u8,
    },
    Number(Number),
    Address(Mode),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Piece {
    Text(&'static str),
    Field(Field),
    /// So many of the next pieces are optional.
    Optional(usize),
}

impl Form {
    pub(super) fn new(group: &Group) -> Self {
        let pieces = pieces(group.syntax.trim_start_matches('+'));
        let field = |piece: &Piece| match piece {
            Piece::Field(field) => Some(*field),
            _ => None,
        };
        let fields: Vec<Field> = pieces.iter().filter_map(field).collect();
        let is_long = |field: &Field| {
            matches!(
                field,
                Field::Register {
                    view: View::Long,
                    ..
                }
            )
        };
        let shapes = group.shapes.split(' ').map(|name| 1 << shape(name) as u16);
        Form {
            sizing: group.sizing,
            shapes: Shapes(shapes.sum()),
            accumulates: group.syntax.starts_with('+'),
            changes_size: fields.iter().any(is_long),
            pieces,
            fields,
        }
    }
}

fn shape(name: &str) -> Shape {
    Shape::from_keyword(name.as_bytes()).expect("the table names only shapes")
}

fn pieces(mut text: &'static str) -> Vec<Piece> {
    let (mut pieces, mut opened) = (Vec::new(), 0);
    while !text.is_empty() {
        let length = text.find([',', ' ', '(', ')', '[', ']', '#']);
        let word;
        (word, text) = text.split_at(length.unwrap_or(text.len()).max(1));
        match word {
            "(" => {
                opened = pieces.len();
                pieces.push(Piece::Optional(0));
            }
            ")" => pieces[opened] = Piece::Optional(pieces.len() - opened - 1),
            _ => pieces.push(field(word).map_or(Piece::Text(word), Piece::Field)),
        }
    }
    pieces
}

fn field(word: &str) -> Option<Field> {
    if word.starts_with(|first: char| first.is_ascii_uppercase()) {
        return register(word);
    }
    let number = Number::from_keyword(word.as_bytes()).map(Field::Number);
    number.or(Mode::from_keyword(word.as_bytes()).map(Field::Address))
}

fn register(word: &str) -> Option<Field> {
    let (word, count) = word.split_once('*').unwrap_or((word, "0"));
    let (name, rest) = word.split_at(2);
    let view = match &name[..1] {
        "V" => View::Fixed(shape(&rest[1..])),
        "I" if let Some(lane) = rest.strip_prefix('.') => View::FixedLane(shape(lane)),
        "I" => View::Lane,
        "R" => View::Own,
        "L" => View::Long,
        "P" => View::Paired,
        "E" => View::Element,
        "F" => View::LongElement,
        "G" => View::General,
        "K" => View::Bytes,
        "U" => View::Quads,
        letter => View::Fixed(shape(&letter.to_ascii_lowercase())),
    };
    Some(Field::Register {
        view,
        places: match &name[1..] {
            "d" | "t" => 1,
            "n" => 1 << 5,
            "a" | "u" => 1 << 10,
            "m" | "s" => 1 << 16,
            _ => 1 << 5 | 1 << 16,
        },
        is_stack_pointer: rest == "|sp",
        count: count.parse().ok()?,
    })
}
