//! The JIT of x86-64 Linux. A module is compiled to an ELF object as usual, and that is loaded, so that
//! the same code runs here as in a linked program, and debuggers get a file that they can read.

mod debugger;
mod elf;
mod image;
mod layout;
mod memory;
mod perf;
mod prepare;
mod relocate;
mod runtime;
mod thread_locals;

use rustc_hash::FxHashMap;

use crate::error::catch_bugs;
use crate::{Emit, Error, ErrorKind, Module, Options, RelocationModel, Result};
use elf::Object;
use image::Image;
use perf::PerfMap;
use thread_locals::ThreadLocal;

/// What a symbol stands for.
#[derive(Clone, Copy)]
enum Place {
    Address(usize),
    ThreadLocal(ThreadLocal),
}

/// The names that a new module can use.
struct Scope {
    symbols: FxHashMap<Box<[u8]>, Place>,
    searches_process: bool,
}

impl Scope {
    fn find(&self, name: &[u8]) -> Option<Place> {
        let in_process = || {
            self.searches_process
                .then(|| runtime::find_in_process(name))?
        };
        (self.symbols.get(name).copied()).or_else(|| in_process().map(Place::Address))
    }
}

pub struct Linker {
    scope: Scope,
    images: Vec<Image>,
    perf_map: Option<PerfMap>,
    tells_debugger: bool,
}

impl Linker {
    pub fn new() -> Result<Self> {
        Ok(Linker {
            scope: Scope {
                symbols: FxHashMap::default(),
                searches_process: true,
            },
            images: Vec::new(),
            perf_map: None,
            tells_debugger: false,
        })
    }

    pub fn define(&mut self, name: &str, address: usize) -> Result<()> {
        if self.scope.symbols.contains_key(name.as_bytes()) {
            return Err(defined_twice(name.as_bytes()));
        }
        self.scope
            .symbols
            .insert(name.as_bytes().into(), Place::Address(address));
        Ok(())
    }

    pub fn search_process(&mut self, searches: bool) {
        self.scope.searches_process = searches;
    }

    pub fn enable_perf_map(&mut self) -> Result<()> {
        self.perf_map = Some(PerfMap::open()?);
        Ok(())
    }

    pub fn enable_debugger(&mut self) {
        self.tells_debugger = true;
    }

    /// # Safety
    ///
    /// As for [`Jit::add`](super::Jit::add).
    pub unsafe fn add(&mut self, mut module: Module, options: &Options) -> Result<()> {
        let name = module.name.clone();
        prepare::for_loading(&mut module).map_err(|error| error.in_file(&name))?;
        let options = Options {
            relocation_model: Some(RelocationModel::Pic),
            ..options.clone()
        };
        let bytes = module.compile(Emit::Object, &options)?;
        let image = catch_bugs(|| self.load(&bytes)).map_err(|error| error.in_file(&name))?;
        // SAFETY: the image is linked, and the caller vouches for its code.
        unsafe { self.images.push_mut(image).construct() };
        Ok(())
    }

    pub fn address(&self, name: &str) -> Option<usize> {
        Some(match self.scope.symbols.get(name.as_bytes())? {
            Place::Address(address) => *address,
            // SAFETY: its block belongs to one of this linker's images.
            Place::ThreadLocal(variable) => unsafe { thread_locals::address_of(variable) },
        })
    }

    fn load(&mut self, bytes: &[u8]) -> Result<Image> {
        let object = Object::parse(bytes)?;
        let (mut image, places) = Image::load(&object, &self.scope)?;
        if let Some(map) = &mut self.perf_map {
            map.add(&object, &places.symbols)?;
        }
        if self.tells_debugger {
            image.tell_debugger(object.with_addresses(&places.sections));
        }
        for (symbol, place) in object.symbols.iter().zip(places.symbols) {
            if symbol.is_exported() {
                self.scope.symbols.insert(symbol.name.into(), place);
            }
        }
        Ok(image)
    }
}

impl Drop for Linker {
    fn drop(&mut self) {
        // No image is freed before all are done, since a destructor may reach any of them.
        for image in self.images.iter().rev() {
            // SAFETY: whoever added the module vouched for its destructors.
            unsafe { image.destruct() };
        }
    }
}

fn defined_twice(name: &[u8]) -> Error {
    Error::new(
        ErrorKind::Redefinition,
        "the JIT has a symbol of this name already",
    )
    .in_symbol(name)
}

fn unsupported(what: impl std::fmt::Display) -> Error {
    Error::new(
        ErrorKind::Link,
        format_args!("{what} is not supported by the JIT"),
    )
}

/// The error of the system call that has just failed.
fn system_error(action: &str) -> Error {
    let cause = std::io::Error::last_os_error();
    Error::new(ErrorKind::System, format_args!("cannot {action}: {cause}"))
}
