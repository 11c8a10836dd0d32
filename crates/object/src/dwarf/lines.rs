//! The line table, and the files that it numbers for the whole unit.

use gimli::write::{Dwarf, FileId, LineProgram, LineString};
use gimli::{Encoding, LineEncoding};

use super::nodes::Node;
use super::unit::UnitBuilder;
use super::{Described, address};

/// A `DIFile`'s directory and name.
fn path<'a>(file: Option<Node<'a>>) -> (Option<&'a [u8]>, &'a [u8]) {
    let text = |field| file?.text(field);
    (text("directory"), text("filename").unwrap_or(b"<unknown>"))
}

pub fn empty_program(unit: Node<'_>, encoding: Encoding, dwarf: &mut Dwarf) -> LineProgram {
    let (directory, name) = path(unit.node("file"));
    let mut string = |text: &[u8]| LineString::new(text, encoding, &mut dwarf.line_strings);
    let (directory, name) = (string(directory.unwrap_or(b".")), string(name));
    LineProgram::new(
        encoding,
        LineEncoding::default(),
        directory,
        None,
        name,
        None,
    )
}

impl<'a> UnitBuilder<'a> {
    /// The file of a node that has one.
    pub fn file_of(&mut self, node: Node<'a>) -> FileId {
        let file = node.node("file");
        let key = file.map(|file| file.id).unwrap_or_default();
        *self.files.entry(key).or_insert_with(|| {
            let (program, (directory, name)) = (&mut self.unit.line_program, path(file));
            let (encoding, strings) = (program.encoding(), &mut self.dwarf.line_strings);
            let mut string = |text: &[u8]| LineString::new(text, encoding, strings);
            let directory = match directory.filter(|_| !name.starts_with(b"/")) {
                Some(directory) => program.add_directory(string(directory)),
                None => program.default_directory(),
            };
            program.add_file(string(name), directory, None)
        })
    }

    /// A statement starts wherever the line changes, and the first one ends the prologue.
    pub(super) fn add_lines(&mut self, function: Described<'a>) {
        let (debug, module) = (function.debug, self.facts.module);
        let subprogram = Node::new(module, debug.subprogram);
        let start = Some(address(function.id, 0));
        self.unit.line_program.begin_sequence(start);
        let (mut statement, mut is_prologue) = (None, true);
        for row in &debug.lines {
            let location = row.location.get().map(|id| debug.locations[id]);
            let file = self.file_of(location.map_or(subprogram, |x| Node::new(module, x.scope)));
            let opening = || {
                subprogram
                    .number("scopeLine")
                    .max(subprogram.number("line"))
            };
            let line = location.map_or_else(|| opening() as u32, |location| location.line);
            let ends_prologue = is_prologue && location.is_some() && line != 0;
            let place = Some((file, line, location.map(|x| x.inlined_at)));
            let next = self.unit.line_program.row();
            (next.address_offset, next.file) = (row.offset.into(), file);
            (next.line, next.column) = (line.into(), location.map_or(0, |x| x.column.into()));
            next.is_statement = line != 0 && std::mem::replace(&mut statement, place) != place;
            next.prologue_end = ends_prologue;
            self.unit.line_program.generate_row();
            is_prologue &= !ends_prologue;
        }
        self.unit.line_program.end_sequence(function.size.into());
    }
}
