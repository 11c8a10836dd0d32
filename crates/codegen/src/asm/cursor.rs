//! Splits assembly into statements, and a statement into words and signs.

use bstr::ByteSlice;
use rcc_ir::{Error, Result};

/// `text` without comments, and with each statement on a line of its own.
pub(super) fn split_statements(mut text: &[u8], comment: u8) -> Result<Vec<u8>> {
    let mut lines = Vec::with_capacity(text.len());
    let line_length = |text: &[u8]| text.find_byte(b'\n').unwrap_or(text.len());
    while let Some(&first) = text.first() {
        let (kept, length): (&[u8], usize) = match text {
            [b'/', b'*', rest @ ..] => {
                let unclosed = || Error::new("a comment in inline assembly is not closed");
                (b" ", rest.find("*/").ok_or_else(unclosed)? + "/**/".len())
            }
            [b'/', b'/', ..] => (b"", line_length(text)),
            _ if first == comment => (b"", line_length(text)),
            [b';' | b'\r', ..] => (b"\n", 1),
            [b'\'', _, b'\'', ..] => (&text[..3], 3),
            _ => (&text[..1], 1),
        };
        lines.extend_from_slice(kept);
        text = &text[length..];
    }
    Ok(lines)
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
        let mut ahead = *self;
        let name = ahead.word();
        (!name.is_empty() && ahead.eat(":")).then(|| {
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
