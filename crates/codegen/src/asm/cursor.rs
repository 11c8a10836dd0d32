//! Splits assembly into statements, and a statement into words and signs.

use bstr::ByteSlice;
use rcc_ir::{Error, Result};

/// `text` without comments, and with each statement on a line of its own.
pub(super) fn split_statements(mut text: &[u8], comment: &str) -> Result<Vec<u8>> {
    let mut lines = Vec::with_capacity(text.len());
    let line_length = |text: &[u8]| text.find_byte(b'\n').unwrap_or(text.len());
    while !text.is_empty() {
        let (kept, length): (&[u8], usize) = match text {
            [b'/', b'*', rest @ ..] => {
                let unclosed = || Error::new("a comment in assembly is not closed");
                (b" ", rest.find("*/").ok_or_else(unclosed)? + "/**/".len())
            }
            [b'/', b'/', ..] => (b"", line_length(text)),
            _ if text.starts_with(comment.as_bytes()) => (b"", line_length(text)),
            [b';' | b'\r', ..] => (b"\n", 1),
            [b'\'', _, b'\'', ..] => (&text[..3], 3),
            [b'"', ..] if let Some(length) = quoted_length(text) => (&text[..length], length),
            _ => (&text[..1], 1),
        };
        lines.extend_from_slice(kept);
        text = &text[length..];
    }
    Ok(lines)
}

/// The length of the string at the start of `text`, with its quotes, if it ends on this line.
fn quoted_length(text: &[u8]) -> Option<usize> {
    let mut length = text.starts_with(b"\"").then_some(1)?;
    loop {
        match text.get(length..)? {
            [b'"', ..] => return Some(length + 1),
            [] | [b'\n', ..] | [b'\\', b'\n', ..] => return None,
            [b'\\', ..] => length += 2,
            _ => length += 1,
        }
    }
}

/// The byte for the escape that follows a backslash, and that escape's length.
fn escape(text: &[u8]) -> (u8, usize) {
    let number = |digits: &[u8], radix: u32, most: usize| {
        let values = digits
            .iter()
            .map_while(|&digit| char::from(digit).to_digit(radix));
        let add = |(sum, count): (u8, usize), value| {
            (
                sum.wrapping_mul(radix as u8).wrapping_add(value as u8),
                count + 1,
            )
        };
        values.take(most).fold((0, 0), add)
    };
    match text[0] {
        b'0'..=b'7' => number(text, 8, 3),
        b'x' | b'X' => {
            let (byte, count) = number(&text[1..], 16, usize::MAX);
            (byte, count + 1)
        }
        b'b' => (8, 1),
        b'f' => (12, 1),
        b'n' => (b'\n', 1),
        b'r' => (b'\r', 1),
        b't' => (b'\t', 1),
        other => (other, 1),
    }
}

/// What is left of a statement. Every method skips blanks first.
#[derive(Clone, Copy)]
pub struct Cursor<'a> {
    rest: &'a [u8],
}

impl<'a> Cursor<'a> {
    pub fn new(text: &'a [u8]) -> Self {
        Cursor { rest: text }
    }

    pub fn peek(&mut self) -> Option<u8> {
        self.rest = self.rest.trim_ascii_start();
        self.rest.first().copied()
    }

    /// Steps over `sign` if it comes next.
    pub fn eat(&mut self, sign: &str) -> bool {
        let rest = self.rest.trim_ascii_start().strip_prefix(sign.as_bytes());
        self.rest = rest.unwrap_or(self.rest);
        rest.is_some()
    }

    pub fn expect(&mut self, sign: &str) -> Result<()> {
        if self.eat(sign) {
            Ok(())
        } else {
            Err(self.expected(&format!("'{sign}'")))
        }
    }

    /// The name or number that comes next; empty if there is none.
    pub fn word(&mut self) -> &'a [u8] {
        let is_in_word = |byte: &&u8| byte.is_ascii_alphanumeric() || b"_.$".contains(byte);
        let length = match self.peek() {
            Some(b'$') => 0,
            _ => self.rest.iter().take_while(is_in_word).count(),
        };
        let word;
        (word, self.rest) = self.rest.split_at(length);
        word
    }

    /// What is between the quotes that come next, as it is written.
    fn quoted(&mut self) -> Option<&'a [u8]> {
        let text;
        (text, self.rest) = self.rest().split_at(quoted_length(self.rest())?);
        Some(&text[1..text.len() - 1])
    }

    /// A word, or a name in quotes.
    pub(super) fn name(&mut self) -> &'a [u8] {
        self.quoted().unwrap_or_else(|| self.word())
    }

    /// A name in quotes, or else all up to the next comma.
    pub fn field(&mut self) -> &'a [u8] {
        self.quoted().unwrap_or_else(|| {
            let field;
            (field, self.rest) = self
                .rest
                .split_at(self.rest.find_byte(b',').unwrap_or(self.rest.len()));
            field.trim_ascii()
        })
    }

    /// The name in `@progbits`, `%function` or `"note"`.
    pub(super) fn type_name(&mut self) -> &'a [u8] {
        let _ = self.eat("@") || self.eat("%");
        self.name()
    }

    /// The bytes of a string.
    pub(super) fn string(&mut self) -> Result<Vec<u8>> {
        let mut text = self.quoted().ok_or_else(|| self.expected("a string"))?;
        let mut bytes = Vec::with_capacity(text.len());
        while let Some((&first, rest)) = text.split_first() {
            let (byte, length) = if first == b'\\' {
                escape(rest)
            } else {
                (first, 0)
            };
            bytes.push(byte);
            text = &rest[length..];
        }
        Ok(bytes)
    }

    pub(super) fn rest(&self) -> &'a [u8] {
        self.rest.trim_ascii_start()
    }

    pub fn skip_rest(&mut self) {
        self.rest = b"";
    }

    /// The name in `name = value`, if that comes next.
    pub(super) fn assignment(&mut self) -> Option<&'a [u8]> {
        self.name_before("=")
    }

    /// The character in `'c'`, if that comes next.
    pub(super) fn character(&mut self) -> Option<u8> {
        let [b'\'', character, b'\'', rest @ ..] = self.rest.trim_ascii_start() else {
            return None;
        };
        self.rest = rest;
        Some(*character)
    }

    /// The name in `name:`, if that comes next.
    pub(super) fn label(&mut self) -> Option<&'a [u8]> {
        self.name_before(":")
    }

    fn name_before(&mut self, sign: &str) -> Option<&'a [u8]> {
        let mut ahead = *self;
        let name = ahead.name();
        (!name.is_empty() && ahead.eat(sign)).then(|| {
            *self = ahead;
            name
        })
    }

    pub fn expected(&self, what: &str) -> Error {
        match self.rest.trim_ascii().to_str_lossy() {
            rest if rest.is_empty() => Error::new(format!("expected {what} at the end")),
            rest => Error::new(format!("expected {what} before '{rest:.20}'")),
        }
    }
}
