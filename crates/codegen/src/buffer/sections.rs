//! The other sections that assembly switches to, and the symbols that it names.
//!
//! Each section is a *part* with a buffer of its own, and the one in use takes the place of the
//! function's, which is part 0. Labels do not cross parts; names do.

use rcc_ir::{BString, Error, Result};
use rcc_object::{
    Assembled, Attribute, Code, Difference, Fixup, Format, Fragment, MachineCode, SectionRequest,
    Symbol, UnwindStep,
};

use super::{CodeBuffer, Encoding, Label, Place};

/// What only assembly puts in a buffer.
#[derive(Default)]
pub(super) struct Written {
    pub part: usize,
    pub section: SectionRequest,
    pub names: Vec<(BString, Label)>,
    pub first_symbol: Option<BString>,
    pub symbols: Vec<(BString, Attribute)>,
    pub fixups: Vec<(Place, Fixup)>,
    /// Where each stretch with unwind rules of its own starts and ends.
    pub procedures: Vec<Place>,
    pub has_steps: bool,
}

/// A place in a part, by which a distance may be known before the code is laid out.
#[derive(Clone, Copy)]
pub struct Position {
    part: usize,
    place: Place,
}

impl Position {
    pub fn distance_from(self, start: Position) -> Option<i64> {
        let is_fixed = (self.part, self.place.gaps) == (start.part, start.place.gaps);
        is_fixed.then(|| i64::from(self.place.bytes) - i64::from(start.place.bytes))
    }
}

impl<E: Encoding> CodeBuffer<E> {
    pub fn part(&self) -> usize {
        self.written.part
    }

    pub fn part_count(&self) -> usize {
        self.parts.len().max(1)
    }

    pub fn holds_code(&self) -> bool {
        self.written.section.is_code()
    }

    /// `None` where the layout is left to an assembler.
    pub fn position(&self) -> Option<Position> {
        self.has_bytes().then(|| Position {
            part: self.part(),
            place: self.place(0),
        })
    }

    /// Adds a part, which gets the next number.
    pub fn add_part(&mut self, section: SectionRequest) {
        let mut buffer = CodeBuffer::default();
        buffer.set_format(self.format);
        buffer.begin(self.function, self.is_text, false);
        (buffer.written.part, buffer.written.section) = (self.part_count(), section);
        self.parts.resize_with(self.part_count(), Default::default);
        self.parts.push(buffer);
    }

    pub fn switch_to(&mut self, part: usize) {
        let current = self.part();
        if part != current {
            let mut parts = std::mem::take(&mut self.parts);
            std::mem::swap(self, &mut parts[current]);
            std::mem::swap(self, &mut parts[part]);
            self.parts = parts;
        }
    }

    /// Lets anything in the module refer to `label` by `name`.
    pub fn name_label(&mut self, name: BString, label: Label) {
        if self.is_text {
            self.write_referent(&Symbol::Named(name).into());
            self.write(" = ");
            self.write_label(label);
            self.write("\n");
        } else {
            self.written.names.push((name, label));
        }
    }

    /// Binds `label`, and names it.
    pub fn bind_named(&mut self, name: BString, label: Label) {
        self.bind(label);
        if !self.format.is_label(&name) {
            self.written
                .first_symbol
                .get_or_insert_with(|| name.clone());
        }
        if self.is_text {
            self.write_referent(&Symbol::Named(name).into());
            self.write(":\n");
        } else {
            self.name_label(name, label);
        }
    }

    pub fn describe_symbol(&mut self, name: BString, attribute: Attribute) {
        if !self.is_text {
            return self.written.symbols.push((name, attribute));
        }
        let directive = match attribute {
            Attribute::Mark(mark) => mark.keyword(),
            Attribute::Kind(_) => ".type",
            Attribute::Size(_) => ".size",
            Attribute::Equals(_) => ".set",
            Attribute::Common { .. } => ".comm",
            Attribute::Version(_) => ".symver",
        };
        self.write(format_args!("\t{directive}\t"));
        self.write_referent(&Symbol::Named(name).into());
        match attribute {
            Attribute::Mark(_) => {}
            Attribute::Kind(kind) => self.write(format_args!(", %{}", kind.keyword())),
            Attribute::Size(value) | Attribute::Equals(value) => {
                self.write(", ");
                self.write_difference(value);
            }
            Attribute::Common { size, align } if self.format != Format::Elf => {
                self.write(format_args!(", {size}, {}", align.trailing_zeros()));
            }
            Attribute::Common { size, align } => self.write(format_args!(", {size}, {align}")),
            Attribute::Version(versioned) => self.write(format_args!(", {versioned}")),
        }
        self.write("\n");
    }

    fn write_difference(&mut self, value: Difference) {
        match value.plus {
            Some(plus) => self.write_referent(&plus.into()),
            None => self.write(0),
        }
        if let Some(minus) = value.minus {
            self.write("-");
            self.write_referent(&minus.into());
        }
        self.write_addend(value.addend);
    }

    /// Emits `plus - minus + addend` as `size` bytes of data, which the object's writer works out.
    pub fn difference(&mut self, size: usize, [plus, minus]: [Symbol; 2], addend: i64) {
        if self.is_text {
            self.write_data_directive(size);
            self.write_difference(Difference {
                plus: Some(plus.clone()),
                minus: Some(minus.clone()),
                addend,
            });
            self.write("\n");
        }
        let fixup = Fixup {
            offset: 0,
            size: size as u8,
            plus,
            minus: Some(minus),
            addend,
        };
        self.written.fixups.push((self.place(0), fixup));
        self.unprinted_data(&[0; 8][..size]);
    }

    /// Starts or ends a stretch with unwind rules, outside the function's own code. On entry the
    /// frame is `cfa_offset` above the stack pointer.
    pub fn mark_procedure(&mut self, starts: bool, cfa_offset: i32) -> Result<()> {
        if self.part() == 0 || starts == self.has_unwind {
            return Err(Error::new("this does not pair up with its counterpart"));
        }
        (self.has_unwind, self.cfa_offsets) = (starts, vec![cfa_offset]);
        match (starts, self.format) {
            _ if !self.is_text => {}
            (true, Format::Coff) => {
                let start = self.new_label();
                self.bind(start);
                self.write("\t.seh_proc\t");
                self.write_label(start);
                self.write("\n");
            }
            (true, _) => self.write_start_of_rules(),
            (false, Format::Coff) => self.write("\t.seh_endproc\n"),
            (false, _) => self.write("\t.cfi_endproc\n"),
        }
        self.written.procedures.push(self.place(0));
        Ok(())
    }

    /// As [`Self::unwind`], for a step that a directive states.
    pub fn unwind_as_written(&mut self, step: UnwindStep) {
        self.written.has_steps = true;
        self.unwind(step);
    }

    /// How far above its register the unwind rules put the frame, if they have said so.
    pub fn cfa_offset(&self) -> Option<i32> {
        self.cfa_offsets.last().copied()
    }

    /// Adds to the laid-out `code` what assembly has put in it.
    pub(super) fn place_written(&mut self, code: &mut MachineCode) {
        code.has_written_steps = self.written.has_steps;
        for (name, label) in std::mem::take(&mut self.written.names) {
            if self.is_bound(label) {
                code.names.push((name, self.label_offset(label)));
            }
        }
        for (place, mut fixup) in std::mem::take(&mut self.written.fixups) {
            fixup.offset = self.offset(place).into();
            code.fixups.push(fixup);
        }
        for &[start, end] in self.written.procedures.as_chunks().0 {
            code.procedures.push(self.offset(start)..self.offset(end));
        }
        if self.part() > 0 {
            // Only a function has a symbol for its start.
            let start = BString::from(format!(".Lpart{}.{}", self.function.as_u32(), self.part()));
            for relocation in code
                .relocations
                .iter_mut()
                .filter(|own| own.symbol == Symbol::Code)
            {
                relocation.symbol = Symbol::Named(start.clone());
            }
            code.names.push((start, 0));
        }
    }

    /// Finishes the other parts, and takes what all say about symbols.
    pub(super) fn finish_parts(&mut self) -> Result<Assembled> {
        let mut assembled = Assembled {
            fragments: Vec::new(),
            symbols: std::mem::take(&mut self.written.symbols),
        };
        for mut part in std::mem::take(&mut self.parts).into_iter().skip(1) {
            if part.has_unwind {
                return Err(Error::new("assembly lacks a '.cfi_endproc'"));
            }
            let (mut code, _) = part.finish()?;
            let inner = match &mut code {
                Code::Machine(code) => &mut code.assembled,
                Code::Assembly(code) => &mut code.assembled,
            };
            assembled.symbols.append(&mut inner.symbols);
            assembled.fragments.push(Fragment {
                section: part.written.section,
                code,
                defines: part.written.first_symbol,
            });
        }
        Ok(assembled)
    }
}
