//! The symbols that assembly defines, or says something about.

use bstr::ByteSlice;
use indexmap::IndexMap;
use object::elf;
use rcc_ir::{Error, Result};
use rustc_hash::FxBuildHasher;

use super::Draft;
use super::symbols::{Definition, Entry};
use crate::{Attribute, Difference, Mark, Symbol, SymbolKind};

/// Aliases may name aliases that come later, this many deep.
const MOST_ALIAS_ROUNDS: usize = 8;

type Entries<'a> = IndexMap<&'a [u8], Entry<'a>, FxBuildHasher>;

impl<'a> Draft<'a> {
    pub(crate) fn add_named_symbols(&mut self) -> Result<()> {
        let attributes = || self.plan.assembled.iter().flat_map(|own| &own.symbols);
        let mut entries = Entries::default();
        for &(name, place) in &self.layout.names {
            self.define(&mut entries, name, Definition::At(place))?;
        }
        let mut waiting = Vec::new();
        for (name, attribute) in attributes() {
            if let Attribute::Equals(value) = attribute {
                self.entry(&mut entries, name).binding = elf::STB_LOCAL;
                waiting.push((name.as_slice(), value));
            }
        }
        for (name, attribute) in attributes() {
            let entry = self.entry(&mut entries, name);
            match attribute {
                Attribute::Mark(mark) => apply_mark(entry, *mark),
                Attribute::Kind(kind) => entry.kind = symbol_type(*kind),
                Attribute::Common { .. } if entry.binding == elf::STB_LOCAL => {
                    return Err(Error::unsupported(format!(
                        "the local common symbol {name}"
                    )));
                }
                &Attribute::Common { size, align } => {
                    (entry.size, entry.kind, entry.binding) =
                        (size, elf::STT_OBJECT, elf::STB_GLOBAL);
                    entry.definition = Definition::Common { align };
                }
                Attribute::Equals(_) | Attribute::Size(_) | Attribute::Version(_) => {}
            }
        }
        for _ in 0..MOST_ALIAS_ROUNDS {
            waiting.retain(|&(name, value)| self.add_alias(&mut entries, name, value).is_none());
        }
        if let Some((name, _)) = waiting.first() {
            return Err(Error::new(format!(
                "assembly sets {} to something that the module does not define",
                name.as_bstr()
            )));
        }
        for (name, attribute) in attributes() {
            match attribute {
                Attribute::Size(size) => {
                    let unknown = || Error::new(format!("the size of {name} is no constant"));
                    let size = self.distance(&entries, size).ok_or_else(unknown)?;
                    entries[name.as_slice()].size = size;
                }
                Attribute::Version(versioned) => add_version(&mut entries, name, versioned),
                _ => {}
            }
        }
        for (name, entry) in entries {
            self.symbols.add_named(name, entry);
        }
        Ok(())
    }

    /// What is known of `name` so far, from the IR at first.
    fn entry<'e>(&self, entries: &'e mut Entries<'a>, name: &'a [u8]) -> &'e mut Entry<'a> {
        (entries.entry(name)).or_insert_with(|| self.symbols.describe_named(name))
    }

    fn define(&self, entries: &mut Entries<'a>, name: &'a [u8], at: Definition) -> Result<()> {
        let entry = self.entry(entries, name);
        if !matches!(entry.definition, Definition::Undefined) {
            let name = name.as_bstr();
            return Err(Error::new(format!("assembly defines {name} again")));
        }
        (entry.definition, entry.binding) = (at, elf::STB_LOCAL);
        Ok(())
    }

    fn known(&self, entries: &Entries<'a>, symbol: &Symbol) -> Option<Entry<'a>> {
        Some(match symbol {
            Symbol::Named(name) if let Some(entry) = entries.get(name.as_slice()) => entry.clone(),
            _ => (self.symbols).describe(symbol.global(self.plan.module)?),
        })
    }

    /// `None` if what it stands for is not defined yet.
    fn add_alias(&self, entries: &mut Entries<'a>, name: &[u8], value: &Difference) -> Option<()> {
        let (definition, kind, size) = match (&value.plus, &value.minus) {
            (Some(base), None) => {
                let base = self.known(entries, base)?;
                let place = base.place()?.plus(value.addend);
                (Definition::At(place), base.kind, base.size)
            }
            _ => {
                let number = self.distance(entries, value)?;
                (Definition::Absolute(number), elf::STT_NOTYPE, 0)
            }
        };
        let entry = &mut entries[name];
        (entry.definition, entry.size) = (definition, size);
        if entry.kind == elf::STT_NOTYPE {
            entry.kind = kind;
        }
        Some(())
    }

    fn distance(&self, entries: &Entries<'a>, value: &Difference) -> Option<u64> {
        let place = |symbol: &Symbol| self.known(entries, symbol)?.place();
        let span = match (&value.plus, &value.minus) {
            (None, None) => 0,
            (Some(plus), Some(minus)) => {
                let (plus, minus) = (place(plus)?, place(minus)?);
                (plus.section == minus.section).then_some(plus.offset.wrapping_sub(minus.offset))?
            }
            _ => return None,
        };
        Some(span.wrapping_add_signed(value.addend))
    }
}

fn apply_mark(entry: &mut Entry, mark: Mark) {
    match mark {
        Mark::Global if entry.binding == elf::STB_WEAK => {}
        Mark::Global => entry.binding = elf::STB_GLOBAL,
        Mark::PrivateExtern => {
            apply_mark(entry, Mark::Global);
            apply_mark(entry, Mark::Hidden);
        }
        Mark::Weak | Mark::WeakDefinition | Mark::WeakReference => entry.binding = elf::STB_WEAK,
        Mark::Local => entry.binding = elf::STB_LOCAL,
        Mark::Hidden => entry.visibility = elf::STV_HIDDEN,
        Mark::Protected => entry.visibility = elf::STV_PROTECTED,
        Mark::Internal => entry.visibility = elf::STV_INTERNAL,
    }
}

fn symbol_type(kind: SymbolKind) -> elf::SymbolType {
    match kind {
        SymbolKind::Function => elf::STT_FUNC,
        SymbolKind::Object => elf::STT_OBJECT,
        SymbolKind::ThreadLocal => elf::STT_TLS,
        SymbolKind::Indirect => elf::STT_GNU_IFUNC,
        SymbolKind::Unknown => elf::STT_NOTYPE,
    }
}

/// A definition gets a second name, and references to anything else ask for that version.
fn add_version<'a>(entries: &mut Entries<'a>, name: &[u8], versioned: &'a [u8]) {
    let entry = &mut entries[name];
    let is_defined = !matches!(entry.definition, Definition::Undefined);
    // Three signs mean the default version of a definition, and that very version otherwise.
    let spelled = versioned.replace("@@@", if is_defined { "@@" } else { "@" });
    if is_defined {
        let twin = Entry {
            name: spelled.into(),
            ..entry.clone()
        };
        entries.insert(versioned, twin);
    } else {
        entry.name = spelled.into();
    }
}
