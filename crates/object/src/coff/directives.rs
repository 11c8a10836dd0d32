//! `.drectve`: what COFF says in options for the linker, since its symbols cannot say it.

use bstr::ByteSlice;
use object::elf;
use rcc_ir::{Align, DllStorage, Error, GlobalId, GlobalKind, Result, Visibility};

use super::sections::DIRECTIVES;
use crate::image::Image;
use crate::names::global_name;
use crate::plan::{Contents, Piece, Plan, linker_options};
use crate::sections::Section;

impl Plan<'_> {
    pub(crate) fn add_linker_directives(&mut self) -> Result<()> {
        let mut text = Vec::new();
        for option in linker_options(self.module).flatten() {
            text.extend([b" ", option].concat());
        }
        for (id, global) in &self.module.globals {
            if !global.linkage.is_local() {
                self.add_options_for(id, &mut text)
                    .map_err(|error| error.in_symbol(&global.name))?;
            }
        }
        self.align_commons(&mut text)?;
        if !text.is_empty() {
            let section = self.sections.add(Section {
                flags: elf::SHF_EXCLUDE,
                ..Section::named(DIRECTIVES)
            });
            self.pieces.push(Piece {
                section,
                align: Align::ONE,
                contents: Contents::Data(None, Image::of_bytes(text)),
            });
        }
        Ok(())
    }

    fn add_options_for(&self, id: GlobalId, text: &mut Vec<u8>) -> Result<()> {
        let (global, is_mingw) = (&self.module.globals[id], self.module.triple.is_mingw());
        if !is_mingw && self.sections.retained.contains(&id) {
            self.add_option(text, "/INCLUDE", id, "")?;
        }
        if !global.is_emitted() {
            return Ok(());
        }
        let is_function = match global.kind {
            GlobalKind::Alias { .. } => {
                let index = self.aliases.binary_search_by_key(&id, |alias| alias.id);
                index.is_ok_and(|index| self.aliases[index].kind == elf::STT_FUNC)
            }
            _ => global.signature().is_some(),
        };
        let (export, data) = match is_mingw {
            true => ("-export", ",data"),
            false => ("/EXPORT", ",DATA"),
        };
        if global.dll_storage == DllStorage::Export {
            self.add_option(text, export, id, if is_function { "" } else { data })?;
        } else if is_mingw && global.visibility == Visibility::Hidden {
            // A library that names no exports has all its symbols exported.
            self.add_option(text, "-exclude-symbols", id, "")?;
        }
        Ok(())
    }

    /// Microsoft's linker aligns a common symbol to its size, up to a limit; GNU's must be told.
    fn align_commons(&mut self, text: &mut Vec<u8>) -> Result<()> {
        const MOST: Align = Align::of(32);
        for index in 0..self.commons.len() {
            let (id, align) = (self.commons[index].id, self.commons[index].align);
            if self.module.triple.is_mingw() {
                self.add_option(text, "-aligncomm", id, &format!(",{}", align.log2()))?;
            } else if align > MOST {
                let error = Error::unsupported("for MSVC, a common symbol aligned past 32 bytes");
                return Err(error.in_symbol(&self.module.globals[id].name));
            } else {
                self.commons[index].size = self.commons[index].size.max(align.bytes());
            }
        }
        Ok(())
    }

    fn add_option(&self, text: &mut Vec<u8>, option: &str, id: GlobalId, end: &str) -> Result<()> {
        let name = global_name(self.module, id);
        if name.find_byteset(b"\",\n").is_some() {
            return Err(Error::unsupported(format!(
                "a quote, comma or line break in a name for the linker's {option}"
            )));
        }
        let is_plain = |byte: &u8| byte.is_ascii_alphanumeric() || *byte == b'_';
        let quote: &[u8] = if name.iter().all(is_plain) {
            b""
        } else {
            b"\""
        };
        let parts = [
            b" ",
            option.as_bytes(),
            b":",
            quote,
            &name,
            quote,
            end.as_bytes(),
        ];
        text.extend(parts.concat());
        Ok(())
    }
}
