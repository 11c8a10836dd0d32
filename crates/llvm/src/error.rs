//! Errors in the input, and how they are shown with their place.

use std::fmt;

use bstr::ByteSlice;

/// What is wrong with the input, and at which byte. It is boxed to keep `Result` small.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ReadError(Box<(Option<usize>, String)>);

/// Lines and columns count from 1.
#[derive(Debug)]
pub struct TextPlace {
    pub line: u32,
    pub column: u32,
    /// The line, and a second one with a mark under the place.
    pub excerpt: String,
}

/// How many bytes of a long line are shown on each side of the error.
const CONTEXT: usize = 80;
/// Messages quote the input's names, which may have any length.
const MESSAGE_LIMIT: usize = 500;

impl ReadError {
    #[cold]
    pub(crate) fn at(offset: usize, message: impl fmt::Display) -> Self {
        ReadError(Box::new((Some(offset), message.to_string())))
    }

    #[cold]
    pub(crate) fn of_whole_input(message: impl fmt::Display) -> Self {
        ReadError(Box::new((None, message.to_string())))
    }

    /// `what` is a noun phrase, such as "the calling convention 'ghccc'".
    #[cold]
    pub(crate) fn unsupported(offset: usize, what: impl fmt::Display) -> Self {
        ReadError::at(offset, rcc_ir::Error::unsupported(what))
    }

    /// Where in `text` the error lies, unless it is of the whole input.
    pub fn place(&self, text: &[u8]) -> Option<TextPlace> {
        let offset = self.0.0?;
        let (before, after) = text.split_at(offset.min(text.len()));
        let line = 1 + memchr::memchr_iter(b'\n', before).count();
        let before = &before[before.rfind_byte(b'\n').map_or(0, |end| end + 1)..];
        let after = &after[..after.find_byteset(b"\r\n").unwrap_or(after.len())];
        let column = 1 + before.chars().count();
        let start = match before.len().checked_sub(CONTEXT + 1) {
            Some(cut) => format!("...{}", printable(&before[cut..])),
            None => printable(before),
        };
        let end = match after.get(..CONTEXT) {
            Some(kept) => format!("{}...", printable(kept)),
            None => printable(after),
        };
        let indent = " ".repeat(start.chars().count());
        Some(TextPlace {
            line: line.try_into().unwrap_or(u32::MAX),
            column: column.try_into().unwrap_or(u32::MAX),
            excerpt: format!("{start}{end}\n{indent}^"),
        })
    }
}

/// Text that is safe to show in a terminal, at one column a character.
fn printable(bytes: &[u8]) -> String {
    let shown = |c: char| if c.is_control() { ' ' } else { c };
    bytes.chars().map(shown).collect()
}

impl fmt::Display for ReadError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:.MESSAGE_LIMIT$}", printable(self.0.1.as_bytes()))
    }
}

impl std::error::Error for ReadError {}
