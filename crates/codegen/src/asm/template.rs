//! Fills in the `$` escapes of LLVM's inline-assembly templates.

use bstr::ByteSlice;
use rcc_ir::{Error, Result};

/// What a template asks its target to print.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Piece<'a> {
    /// `$0`, or `${0:k}` with its modifier.
    Operand(usize, Option<u8>),
    /// `${:uid}`, `${:comment}` or `${:private}`, by that name.
    Special(&'a [u8]),
}

/// The text of `template`. Of `$(first$|second$)`, only the alternative number `dialect` is kept.
pub fn expand_template(
    template: &[u8],
    dialect: usize,
    mut print: impl FnMut(Piece, &mut Vec<u8>) -> Result<()>,
) -> Result<Vec<u8>> {
    let malformed = || {
        let shown = template.to_str_lossy();
        Error::new(format!(
            "malformed '$' in the inline assembly '{shown:.100}'"
        ))
    };
    let mut out = Vec::with_capacity(template.len());
    let (mut rest, mut alternative) = (template, None);
    while let Some((&byte, after)) = rest.split_first() {
        let is_kept = alternative.is_none_or(|number| number == dialect);
        rest = after;
        if byte != b'$' {
            out.extend(is_kept.then_some(byte));
            continue;
        }
        let (&escape, after) = rest.split_first().ok_or_else(malformed)?;
        match (escape, alternative) {
            (b'(', None) => alternative = Some(0),
            (b'|', Some(number)) => alternative = Some(number + 1),
            (b')', Some(_)) => alternative = None,
            (b'$' | b'|', _) => out.extend(is_kept.then_some(escape)),
            (b')', None) => out.push(b'}'),
            _ => {
                let piece;
                (piece, rest) = parse_piece(rest).ok_or_else(malformed)?;
                if is_kept {
                    print(piece, &mut out)?;
                }
                continue;
            }
        }
        rest = after;
    }
    alternative.map_or(Ok(out), |_| Err(malformed()))
}

/// Reads `0`, `{0}`, `{0:k}` or `{:name}`, and returns what follows too.
fn parse_piece(text: &[u8]) -> Option<(Piece<'_>, &[u8])> {
    let (inside, rest) = match text.strip_prefix(b"{") {
        Some(braced) => braced.split_once_str("}")?,
        None => text.split_at(text.iter().take_while(|byte| byte.is_ascii_digit()).count()),
    };
    let number = |digits: &[u8]| digits.to_str().ok()?.parse().ok();
    let piece = match inside {
        [b':', name @ ..] => Piece::Special(name),
        [digits @ .., b':', modifier] => Piece::Operand(number(digits)?, Some(*modifier)),
        digits => Piece::Operand(number(digits)?, None),
    };
    Some((piece, rest))
}
