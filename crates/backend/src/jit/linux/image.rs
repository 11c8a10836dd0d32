//! One module in memory, with all that has to be undone when it goes.

use object::elf;

use super::debugger::Registration;
use super::elf::{Home, Object, Symbol};
use super::layout::Layout;
use super::memory::{Draft, Mapping};
use super::relocate::Filler;
use super::runtime::{self, Frames};
use super::thread_locals::{self, Block};
use super::{Place, Scope, defined_twice, unsupported};
use crate::{Error, ErrorKind, Result};

/// The fields are dropped in this order, so the memory goes last.
pub struct Image {
    debugger: Option<Registration>,
    _frames: Vec<Frames>,
    _thread_locals: Option<Box<Block>>,
    /// Its address for `__cxa_atexit`, if it has asked for one.
    handle: Option<usize>,
    constructors: Vec<usize>,
    destructors: Vec<usize>,
    _mapping: Mapping,
}

/// Where each section and symbol of an object has come to lie.
pub struct Places {
    /// Zero for those that are not loaded.
    pub sections: Vec<usize>,
    pub symbols: Vec<Place>,
}

const HANDLE: &[u8] = b"__dso_handle";

impl Image {
    pub(super) fn load(object: &Object, scope: &Scope) -> Result<(Image, Places)> {
        let layout = Layout::new(object)?;
        let mut draft = Draft::new(layout.size, layout.align)?;
        let base = draft.base();
        let template = base + layout.thread_locals.start..base + layout.thread_locals.end;
        let thread_locals = (!template.is_empty())
            .then(|| Block::new(template, layout.align))
            .transpose()?;
        let sections: Vec<usize> = layout
            .sections
            .iter()
            .map(|x| x.map_or(0, |offset| base + offset))
            .collect();
        let resolver = Resolver {
            object,
            scope,
            base,
            sections: &sections,
            thread_locals: thread_locals.as_deref(),
        };
        let symbols: Vec<Place> = object
            .symbols
            .iter()
            .map(|symbol| resolver.resolve(symbol))
            .collect::<Result<_>>()?;

        let memory = draft.bytes();
        Filler {
            object,
            layout: &layout,
            places: &symbols,
            base,
            memory,
        }
        .fill()?;
        let constructors = listed_functions(object, &layout, memory, elf::SHT_INIT_ARRAY);
        let destructors = listed_functions(object, &layout, memory, elf::SHT_FINI_ARRAY);
        let mapping = draft.seal(layout.code, layout.constants)?;

        let tables = object
            .sections
            .iter()
            .zip(&sections)
            .filter(|(x, start)| x.name == b".eh_frame" && **start != 0);
        let image = Image {
            debugger: None,
            // SAFETY: the layout has ended each table with a zero, and the mapping outlives these.
            _frames: tables
                .map(|(_, &start)| unsafe { Frames::register(start) })
                .collect(),
            _thread_locals: thread_locals,
            handle: object
                .symbols
                .iter()
                .any(|symbol| symbol.name == HANDLE)
                .then_some(base),
            constructors,
            destructors,
            _mapping: mapping,
        };
        Ok((image, Places { sections, symbols }))
    }

    pub fn tell_debugger(&mut self, file: Vec<u8>) {
        self.debugger = Some(Registration::new(file));
    }

    /// # Safety
    ///
    /// The module's constructors must be sound to run.
    pub unsafe fn construct(&self) {
        for &function in &self.constructors {
            // SAFETY: the caller's promise.
            unsafe { runtime::call(function) };
        }
    }

    /// # Safety
    ///
    /// The module's destructors, and what it has left to be run at exit, must be sound to run.
    pub unsafe fn destruct(&self) {
        if let Some(handle) = self.handle {
            // SAFETY: the caller's promise.
            unsafe { runtime::run_exit_handlers(handle) };
        }
        for &function in self.destructors.iter().rev() {
            // SAFETY: the caller's promise.
            unsafe { runtime::call(function) };
        }
    }
}

struct Resolver<'a> {
    object: &'a Object<'a>,
    scope: &'a Scope,
    base: usize,
    sections: &'a [usize],
    thread_locals: Option<&'a Block>,
}

impl Resolver<'_> {
    fn resolve(&self, symbol: &Symbol) -> Result<Place> {
        if symbol.is_exported()
            && let Some(&earlier) = self.scope.symbols.get(symbol.name)
        {
            return match symbol.binding {
                elf::STB_WEAK => Ok(earlier),
                _ => Err(defined_twice(symbol.name)),
            };
        }
        match symbol.home {
            _ if symbol.kind == elf::STT_GNU_IFUNC => {
                Err(unsupported("an ifunc").in_symbol(symbol.name))
            }
            Home::Common => Err(unsupported("a common symbol of assembly").in_symbol(symbol.name)),
            Home::Absolute => Ok(Place::Address(symbol.value)),
            Home::Undefined => self.import(symbol),
            Home::Section(index) => {
                let address = self.sections[index].wrapping_add(symbol.value);
                let block = self
                    .thread_locals
                    .filter(|_| self.object.sections[index].has(elf::SHF_TLS));
                Ok(block.map_or(Place::Address(address), |block| {
                    Place::ThreadLocal(block.variable(address))
                }))
            }
        }
    }

    fn import(&self, symbol: &Symbol) -> Result<Place> {
        let found = match symbol.name {
            HANDLE => Some(Place::Address(self.base)),
            b"__tls_get_addr" => Some(Place::Address(
                (thread_locals::address_of as *const ()).expose_provenance(),
            )),
            name => self.scope.find(name),
        };
        let null = (symbol.binding == elf::STB_WEAK).then_some(Place::Address(0));
        found.or(null).ok_or_else(|| {
            let message = "neither the host nor an earlier module defines it";
            Error::new(ErrorKind::Undefined, message).in_symbol(symbol.name)
        })
    }
}

/// The entries of the sections of this type, by the priority that ends their names.
fn listed_functions(
    object: &Object,
    layout: &Layout,
    memory: &[u8],
    kind: elf::SectionType,
) -> Vec<usize> {
    let placed = object
        .sections
        .iter()
        .zip(&layout.sections)
        .filter(|(section, _)| section.kind == kind);
    let mut lists: Vec<_> = placed
        .filter_map(|(section, start)| Some((section, (*start)?)))
        .collect();
    lists.sort_by_key(|(section, _)| {
        let suffix = section.name.rsplit(|&byte| byte == b'.').next();
        suffix
            .and_then(|digits| str::from_utf8(digits).ok()?.parse().ok())
            .unwrap_or(u32::MAX)
    });
    let words = lists
        .iter()
        .flat_map(|&(section, start)| memory[start..][..section.size].as_chunks().0);
    words.map(|&word| usize::from_le_bytes(word)).collect()
}
