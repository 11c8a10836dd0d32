//! The lexer: a position in the text that always rests on the start of a token.
//!
//! There is no token type. The parser knows what may come next, and asks for just that.

mod skip;

use std::borrow::Cow;
use std::fmt;

use bstr::ByteSlice;
use memchr::{memchr, memmem};

use super::Result;
use super::names::Name;
use crate::ReadError;

#[derive(Clone, Copy)]
pub(super) struct Cursor<'t> {
    text: &'t [u8],
    at: usize,
}

/// Whether a byte may be part of a keyword, number or unquoted name.
#[inline]
pub(crate) fn is_word_byte(byte: u8) -> bool {
    const TABLE: [bool; 256] = {
        let mut table = [false; 256];
        let mut byte = 0u8;
        while byte < 128 {
            let is_mark = matches!(byte, b'-' | b'$' | b'.' | b'_');
            table[byte as usize] = byte.is_ascii_alphanumeric() || is_mark;
            byte += 1;
        }
        table
    };
    TABLE[byte as usize]
}

#[inline]
fn may_be_trivia(byte: u8) -> bool {
    byte <= b' ' || byte == b';' || byte == b'/'
}

/// The value and the number of the digits that `bytes` start with, if there are from one to seven.
/// It has no loop, whose end a processor could not predict.
#[inline(always)]
fn short_number(bytes: [u8; 8]) -> Option<(u64, usize)> {
    const EACH: u64 = u64::MAX / 0xff;
    let digits = u64::from_le_bytes(bytes) ^ (EACH * b'0' as u64);
    let others = (digits.wrapping_add(EACH * (0x80 - 10)) | digits) & (EACH * 0x80);
    let count = others.trailing_zeros() as usize / 8;
    (1..8).contains(&count).then_some(())?;
    let ones = digits << (64 - 8 * count);
    let pairs = (ones.wrapping_mul(10 << 8 | 1) >> 8) & 0x00ff_00ff_00ff_00ff;
    let fours = (pairs.wrapping_mul(100 << 16 | 1) >> 16) & 0x0000_ffff_0000_ffff;
    Some((fours.wrapping_mul(10_000 << 32 | 1) >> 32, count))
}

impl<'t> Cursor<'t> {
    /// A cursor on the first token at or after `offset`.
    pub fn new(text: &'t [u8], offset: usize) -> Self {
        let mut cursor = Cursor { text, at: offset };
        cursor.seek(offset);
        cursor
    }

    #[inline]
    pub fn offset(&self) -> usize {
        self.at
    }

    pub fn is_at_end(&self) -> bool {
        self.at >= self.text.len()
    }

    #[inline]
    fn byte(&self, offset: usize) -> u8 {
        self.text.get(offset).copied().unwrap_or(0)
    }

    /// The first byte of the next token, or 0 at the end.
    #[inline]
    pub fn peek(&self) -> u8 {
        self.byte(self.at)
    }

    /// The byte `distance` further on, which may be a space.
    #[inline]
    pub fn peek_at(&self, distance: usize) -> u8 {
        self.byte(self.at + distance)
    }

    /// The `N` bytes that start `distance` bytes on, unless the text ends before.
    #[inline]
    pub fn ahead<const N: usize>(&self, distance: usize) -> Option<[u8; N]> {
        self.text.get(self.at + distance..)?.first_chunk().copied()
    }

    /// Moves to the first token at or after `offset`.
    #[inline]
    pub fn seek(&mut self, offset: usize) {
        self.at = offset + usize::from(self.byte(offset) == b' ');
        if may_be_trivia(self.peek()) {
            self.skip_trivia();
        }
    }

    #[inline(never)]
    fn skip_trivia(&mut self) {
        match self.ahead(0) {
            // How LLVM ends an instruction.
            Some([b'\n', b' ', b' ', next]) if !may_be_trivia(next) => self.at += 3,
            _ => self.skip_any_trivia(),
        }
    }

    #[inline(never)]
    fn skip_any_trivia(&mut self) {
        let mut at = self.at;
        loop {
            match self.byte(at) {
                // LLVM sets the comment after a label far to the right.
                b' ' if self.text[at..].starts_with(&[b' '; 8]) => at += 8,
                b' ' | b'\n' | b'\t' | b'\r' | b'\x0c' => at += 1,
                b';' => at = self.end_of_line(at),
                b'/' if let Some(end) = self.end_of_block_comment(at) => at = end,
                _ => break,
            }
        }
        self.at = at;
    }

    fn end_of_line(&self, offset: usize) -> usize {
        let rest = &self.text[offset..];
        offset + memchr::memchr2(b'\n', b'\r', rest).unwrap_or(rest.len())
    }

    fn end_of_block_comment(&self, offset: usize) -> Option<usize> {
        let inside = self.text[offset..].strip_prefix(b"/*")?;
        Some(offset + memmem::find(inside, b"*/")? + "/**/".len())
    }

    #[inline]
    pub fn advance(&mut self, length: usize) {
        self.seek(self.at + length);
    }

    #[inline]
    pub fn eat(&mut self, mark: u8) -> bool {
        let found = self.peek() == mark;
        if found {
            self.advance(1);
        }
        found
    }

    #[inline]
    pub fn expect(&mut self, mark: u8) -> Result<()> {
        if self.eat(mark) {
            return Ok(());
        }
        Err(self.expected(format_args!("'{}'", mark as char)))
    }

    /// For `while cursor.in_list(b')', &mut first)?`: passes the comma before each item but the
    /// first, and at last the closing mark.
    #[inline]
    pub fn in_list(&mut self, close: u8, first: &mut bool) -> Result<bool> {
        if self.eat(close) {
            return Ok(false);
        }
        if std::mem::take(first) || self.eat(b',') {
            return Ok(true);
        }
        Err(self.expected(format_args!("',' or '{}'", close as char)))
    }

    #[inline]
    fn word_at(&self, offset: usize) -> &'t [u8] {
        let rest = self.text.get(offset..).unwrap_or_default();
        let length = rest.iter().position(|&byte| !is_word_byte(byte));
        &rest[..length.unwrap_or(rest.len())]
    }

    /// [`Self::word_at`] for a name. Mangled ones are long, so this tests many bytes at once.
    #[inline]
    fn name_at(&self, offset: usize) -> &'t [u8] {
        const CHUNK: usize = 16;
        let rest = self.text.get(offset..).unwrap_or_default();
        let is_plain = |byte: u8| {
            ((byte | 0x20).wrapping_sub(b'a') < 26)
                | (byte.wrapping_sub(b'0') < 10)
                | (byte == b'_')
        };
        // Without an early exit, the test of a chunk becomes a few vector instructions.
        let is_all_plain =
            |chunk: &&[u8; CHUNK]| chunk.iter().fold(true, |all, &x| all & is_plain(x));
        let plain = CHUNK * rest.as_chunks().0.iter().take_while(is_all_plain).count();
        &rest[..plain + self.word_at(offset + plain).len()]
    }

    /// The next token if it is a word; else empty.
    #[inline]
    pub fn peek_word(&self) -> &'t [u8] {
        self.word_at(self.at)
    }

    #[inline]
    pub fn word(&mut self) -> &'t [u8] {
        let word = self.peek_word();
        self.advance(word.len());
        word
    }

    #[inline(always)]
    pub fn is_at_word(&self, word: &str) -> bool {
        let end = self.at + word.len();
        self.text.get(self.at..end) == Some(word.as_bytes()) && !is_word_byte(self.byte(end))
    }

    #[inline(always)]
    pub fn eat_word(&mut self, word: &str) -> bool {
        let found = self.is_at_word(word);
        if found {
            self.advance(word.len());
        }
        found
    }

    #[inline(always)]
    pub fn expect_word(&mut self, word: &str) -> Result<()> {
        if self.eat_word(word) {
            return Ok(());
        }
        Err(self.expected(format_args!("'{word}'")))
    }

    /// Takes the next word if `lookup` knows it.
    #[inline]
    pub fn keyword<T>(&mut self, lookup: impl FnOnce(&[u8]) -> Option<T>) -> Option<T> {
        let word = self.peek_word();
        let found = (!word.is_empty()).then(|| lookup(word))??;
        self.advance(word.len());
        Some(found)
    }

    /// The number whose digits start `distance` bytes on and make up the rest of the token.
    #[inline]
    pub fn number_after(&mut self, distance: usize) -> Option<u64> {
        if let Some(bytes) = self.ahead(distance)
            && let Some((value, count)) = short_number(bytes)
        {
            (!is_word_byte(bytes[count])).then(|| self.advance(distance + count))?;
            return Some(value);
        }
        (self.peek_at(distance).is_ascii_digit()).then(|| self.long_number_after(distance))?
    }

    #[cold]
    fn long_number_after(&mut self, distance: usize) -> Option<u64> {
        let (mut end, mut value) = (self.at + distance, 0u64);
        while let digit @ 0..=9 = self.byte(end).wrapping_sub(b'0') {
            value = value.checked_mul(10)?.checked_add(digit.into())?;
            end += 1;
        }
        if is_word_byte(self.byte(end)) {
            return None;
        }
        self.seek(end);
        Some(value)
    }

    #[inline]
    pub fn number<T: TryFrom<u64>>(&mut self) -> Result<T> {
        let start = *self;
        let number = self.number_after(0);
        let number = number.ok_or_else(|| start.expected("a number"))?;
        T::try_from(number).map_err(|_| start.error("the number is too large"))
    }

    /// A string in quotes, with its escapes undone.
    pub fn string(&mut self) -> Result<Cow<'t, [u8]>> {
        Ok(unescape(self.raw_string()?))
    }

    fn raw_string(&mut self) -> Result<&'t [u8]> {
        if self.peek() != b'"' {
            return Err(self.expected("a string"));
        }
        let rest = &self.text[self.at + 1..];
        let length = memchr(b'"', rest).ok_or_else(|| self.error("the string never ends"))?;
        self.advance(length + 2);
        Ok(&rest[..length])
    }

    /// A sigil, such as `%`, and the name or number joined to it.
    #[inline]
    pub fn name(&mut self, sigil: u8) -> Result<Name<'t>> {
        if self.peek() != sigil {
            return Err(self.expected(format_args!("a name that starts with '{}'", sigil as char)));
        }
        self.name_after(1)
    }

    /// The name or number that starts `distance` bytes on.
    #[inline]
    pub fn name_after(&mut self, distance: usize) -> Result<Name<'t>> {
        if let Some(number) = self.number_after(distance) {
            return Ok(Name::Number(number));
        }
        self.spelt_name_after(distance)
    }

    fn spelt_name_after(&mut self, distance: usize) -> Result<Name<'t>> {
        let word = self.name_at(self.at + distance);
        if !word.is_empty() {
            self.advance(distance + word.len());
            return Ok(Name::Text(word.into()));
        }
        if self.peek_at(distance) != b'"' {
            return Err(self.expected("a name"));
        }
        self.at += distance;
        Ok(Name::Text(self.string()?))
    }

    #[cold]
    pub fn error(&self, message: impl fmt::Display) -> ReadError {
        ReadError::at(self.at, message)
    }

    /// Refuses the next word, which is a `kind` of thing such as "attribute".
    #[cold]
    pub fn refuse_word(&self, kind: &str) -> ReadError {
        let word = self.peek_word().as_bstr();
        ReadError::unsupported(self.at, format_args!("the {kind} '{word:.80}'"))
    }

    #[cold]
    pub fn expected(&self, what: impl fmt::Display) -> ReadError {
        if self.is_at_end() {
            return self.error(format_args!("expected {what}, but the input ends"));
        }
        if self.peek().is_ascii_control() {
            let code = self.peek();
            let found = format_args!("the control character {code:#04x}");
            return self.error(format_args!("expected {what}, found {found}"));
        }
        let joins =
            self.peek() > 127 || b"%@!#".contains(&self.peek()) || is_word_byte(self.peek());
        let rest = self.text[self.at + 1..].iter().take(40);
        let rest = rest.take_while(|&&byte| joins && (byte > 127 || is_word_byte(byte)));
        let found = self.text[self.at..][..1 + rest.count()].as_bstr();
        self.error(format_args!("expected {what}, found '{found}'"))
    }
}

/// Undoes `\\` and `\XX`. Any other backslash stands for itself.
fn unescape(text: &[u8]) -> Cow<'_, [u8]> {
    if memchr(b'\\', text).is_none() {
        return text.into();
    }
    let digit = |byte: &u8| char::from(*byte).to_digit(16);
    let (mut bytes, mut rest) = (Vec::with_capacity(text.len()), text);
    loop {
        let (byte, length) = match rest {
            [] => return bytes.into(),
            [b'\\', b'\\', ..] => (b'\\', 2),
            [b'\\', high, low, ..] if let (Some(high), Some(low)) = (digit(high), digit(low)) => {
                ((high * 16 + low) as u8, 3)
            }
            [byte, ..] => (*byte, 1),
        };
        bytes.push(byte);
        rest = &rest[length..];
    }
}
