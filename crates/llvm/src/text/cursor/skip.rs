//! Passes over text without parsing it.

use memchr::{memchr, memchr3, memrchr2};

use super::{Cursor, Result};

impl Cursor<'_> {
    /// Passes one token, or a whole group in brackets.
    pub fn skip(&mut self) -> Result<()> {
        match self.peek() {
            b'(' => self.skip_group(b'(', b')'),
            b'[' => self.skip_group(b'[', b']'),
            b'{' => self.skip_group(b'{', b'}'),
            _ => self.skip_token(),
        }
    }

    pub fn skip_token(&mut self) -> Result<()> {
        match self.peek() {
            b'"' => drop(self.raw_string()?),
            b'@' | b'$' => self.advance(1 + self.name_at(self.at + 1).len()),
            b'%' | b'!' | b'#' | b'^' => self.advance(1 + self.word_at(self.at + 1).len()),
            b'/' if self.peek_at(1) == b'*' => return Err(self.error("the comment never ends")),
            _ => self.advance(self.peek_word().len().max(1)),
        }
        Ok(())
    }

    /// Passes the arguments of an attribute, if it has any.
    pub fn skip_arguments(&mut self) -> Result<()> {
        if self.peek() == b'(' {
            self.skip()?;
        }
        Ok(())
    }

    /// Finds the matching bracket at the speed of `memchr`: it stops only at brackets, quotes and
    /// slashes, and looks back from each to see whether a comment hides it.
    fn skip_group(&mut self, open: u8, close: u8) -> Result<()> {
        let unclosed = || self.error(format_args!("this '{}' is never closed", open as char));
        let (mut at, mut depth, mut mark) = (self.at + 1, 1usize, self.at);
        while depth > 0 {
            if mark < at {
                mark = at + memchr3(open, close, b'"', &self.text[at..]).ok_or_else(unclosed)?;
            }
            let stop = memchr(b'/', &self.text[at..mark]).map_or(mark, |slash| at + slash);
            let passed = &self.text[at..stop];
            let in_comment = memrchr2(b'\n', b';', passed).is_some_and(|last| passed[last] == b';');
            at = match self.text[stop] {
                _ if in_comment => self.end_of_line(stop),
                b'"' => stop + 2 + memchr(b'"', &self.text[stop + 1..]).ok_or_else(unclosed)?,
                b'/' if self.byte(stop + 1) == b'*' => {
                    self.end_of_block_comment(stop).ok_or_else(unclosed)?
                }
                byte => {
                    depth = depth + usize::from(byte == open) - usize::from(byte == close);
                    stop + 1
                }
            };
        }
        self.seek(at);
        Ok(())
    }
}
