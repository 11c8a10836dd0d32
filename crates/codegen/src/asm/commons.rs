//! ELF's way to reserve zeroed room for a local symbol: `.local`, and then `.comm`.

use bstr::{BString, ByteSlice};
use rustc_hash::FxHashSet;

use super::Cursor;

/// The alignment of a `.comm` that states none.
pub(super) const DEFAULT_ALIGN: u64 = 16;

/// Replaces each `.comm` of a symbol that the lines have made local with a definition in `.bss`.
pub(super) fn define_locals(lines: Vec<BString>) -> Vec<BString> {
    let mut locals = FxHashSet::default();
    let mut done = Vec::with_capacity(lines.len());
    for line in lines {
        let mut cursor = Cursor::new(&line);
        let directive = cursor.word();
        if directive.eq_ignore_ascii_case(b".local") {
            locals.insert(BString::from(cursor.name()));
            while cursor.eat(",") {
                locals.insert(cursor.name().into());
            }
        } else if directive.eq_ignore_ascii_case(b".comm")
            && let name = cursor.name()
            && locals.contains(name.as_bstr())
            && let Some(statements) = definition(name, &mut cursor)
        {
            done.extend(statements.lines().map(BString::from));
            continue;
        }
        done.push(line);
    }
    done
}

/// `None` unless just a size, and perhaps an alignment, come next.
fn definition(name: &[u8], cursor: &mut Cursor) -> Option<Vec<u8>> {
    let size = cursor.eat(",").then(|| cursor.field())?;
    let align = match cursor.eat(",") {
        true => cursor.field().to_vec(),
        false => DEFAULT_ALIGN.to_string().into_bytes(),
    };
    let name = [b"\"", name, b"\""].concat();
    // The subsection keeps it out of what the text itself is putting in `.bss`.
    let statements: [&[&[u8]]; 6] = [
        &[b".pushsection .bss\n.subsection 1\n"],
        &[b".balign ", &align, b"\n"],
        &[&name, b":\n"],
        &[b".zero ", size, b"\n.popsection\n"],
        &[b".type ", &name, b", %object\n"],
        &[b".size ", &name, b", ", size],
    ];
    (cursor.peek().is_none()).then(|| statements.concat().concat())
}
