//! Declares a module's functions and global variables, and defines the variables.

use std::sync::Arc;

use rcc_ir::{self as ir, Align, FunctionFlags, Global, GlobalId, GlobalKind};

use super::abi::Lowered;
use super::{Constant, Owner, Signature, Type};
use crate::{Error, ErrorKind, Module, Result};

/// DXIL's address space for the memory that a group of threads shares.
const GROUP_SHARED: u32 = 3;

/// A function or global variable of one [`Module`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Symbol {
    id: GlobalId,
    owner: Owner,
}

/// Who sees a symbol.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Linkage {
    /// Everyone. If the module does not define it, the linker or the JIT finds it elsewhere.
    External,
    /// Only this module, which must define it. The optimiser may change or remove it.
    Internal,
    /// As `External`, but not exported from a shared library.
    Hidden,
    /// As `External`, but another definition wins. If there is none at all, its address is null.
    Weak,
}

/// Where a global variable lives.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Storage {
    /// In writable memory.
    Mutable,
    /// In memory that is never written.
    Constant,
    /// Once for each thread.
    ThreadLocal,
    /// Once for each group of a compute shader's threads. It starts undefined.
    GroupShared,
}

/// Something more to [say](Module::set_attribute) of a symbol. All but the first two are for functions.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Attribute {
    /// It goes in the section of this name.
    Section(String),
    /// Its address is a multiple of this power of two.
    Align(u64),
    /// It is inlined wherever it can be, at any level.
    AlwaysInline,
    /// It is never inlined.
    NeverInline,
    /// It is seldom called.
    Cold,
    /// It never returns.
    NoReturn,
    /// No exception or panic passes through it. On a bare board it then needs no unwind table.
    NoUnwind,
    /// It is the entry of a compute shader, with this many threads in a group along each axis.
    ComputeShader([u32; 3]),
    /// One of LLVM's `"key"="value"` attributes, such as `target-features`.
    Text(String, String),
}

/// Functions and global variables.
impl Module {
    /// Declares a function, which can then be called, and [defined](Self::define_function).
    ///
    /// Declaring a name again, with the same signature, gives the same symbol and keeps its first
    /// linkage. An [internal](Linkage::Internal) symbol may have an empty name, and is then always new.
    pub fn declare_function(
        &mut self,
        name: &str,
        signature: &Signature,
        linkage: Linkage,
    ) -> Result<Symbol> {
        let in_symbol = |error: Error| error.in_symbol(name);
        if signature.fixed.is_some_and(|x| x != signature.params.len()) {
            let message = "only a call can have variadic arguments";
            return Err(in_symbol(Error::new(ErrorKind::InvalidArgument, message)));
        }
        let lowered = Arc::new(Lowered::new(self, signature).map_err(in_symbol)?);
        let symbol = match self.symbol(name) {
            Some(known) if self.fits_declaration(known.id, &lowered) => known,
            Some(_) => return Err(declared_differently(name)),
            None => {
                let kind = GlobalKind::Function {
                    signature: Arc::clone(&lowered.raw),
                    defined: false,
                    personality: None,
                };
                self.add(Global::new(name.into(), kind), linkage)?
            }
        };
        self.declarations.signatures.insert(symbol.id, lowered);
        Ok(symbol)
    }

    /// Declares a global variable, which can then be used, and [defined](Self::define_global). Names
    /// work as for [functions](Self::declare_function).
    pub fn declare_global(
        &mut self,
        name: &str,
        ty: Type,
        storage: Storage,
        linkage: Linkage,
    ) -> Result<Symbol> {
        let ty = self.sized_type(ty).map_err(|error| error.in_symbol(name))?;
        let kind = GlobalKind::Variable {
            ty,
            initializer: None,
            constant: storage == Storage::Constant,
            externally_initialized: false,
        };
        let mut global = Global::new(name.into(), kind);
        match storage {
            Storage::ThreadLocal => global.thread_local = Some(ir::TlsModel::GeneralDynamic),
            Storage::GroupShared if self.target.triple.is_dxil() => {
                global.address_space = GROUP_SHARED;
            }
            Storage::GroupShared => {
                let message = "only a shader has group-shared memory";
                return Err(Error::new(ErrorKind::Target, message).in_symbol(name));
            }
            Storage::Mutable | Storage::Constant => {}
        }
        match self.symbol(name) {
            Some(known) if place(&self.program.module.globals[known.id]) == place(&global) => {
                Ok(known)
            }
            Some(_) => Err(declared_differently(name)),
            None => self.add(global, linkage),
        }
    }

    /// Gives a global variable its first contents.
    pub fn define_global(&mut self, symbol: Symbol, contents: &Constant) -> Result<()> {
        let id = self.undefined_symbol(symbol)?;
        let mut global = self.program.module.globals[id].clone();
        let in_symbol = |error: Error| error.in_symbol(&self.program.module.globals[id].name);
        let GlobalKind::Variable {
            ty, initializer, ..
        } = &mut global.kind
        else {
            let message = "a function cannot be defined as a variable";
            return Err(in_symbol(Error::new(ErrorKind::TypeMismatch, message)));
        };
        *initializer = Some(self.typed_constant(*ty, contents).map_err(in_symbol)?);
        note_definition(&mut global);
        let verdict = ir::verify_global(&self.program.module, &global);
        verdict.map_err(|error| in_symbol(Error::from_ir(ErrorKind::InvalidArgument, error)))?;
        self.program.module.globals[id] = global;
        Ok(())
    }

    /// A constant without a name that holds `text` and then a zero byte.
    pub fn string(&mut self, text: &[u8]) -> Result<Symbol> {
        let bytes = [text, &[0]].concat();
        let ty = self.array_type(Type::I8, bytes.len() as u64)?;
        let symbol = self.declare_global("", ty, Storage::Constant, Linkage::Internal)?;
        let global = &mut self.program.module.globals[symbol.id];
        global.unnamed_addr = ir::UnnamedAddr::Global;
        global.align = Some(Align::ONE);
        self.define_global(symbol, &Constant::Bytes(bytes))?;
        Ok(symbol)
    }

    /// The function or variable called `name`. A function that was parsed or linked takes and gives
    /// the values that its IR states, until it is [declared](Self::declare_function).
    pub fn symbol(&self, name: &str) -> Option<Symbol> {
        let id = self.program.module.find_global(name.as_bytes())?;
        let owner = self.declarations.owner;
        Some(Symbol { id, owner })
    }

    /// Adds an attribute, before or after the definition.
    pub fn set_attribute(&mut self, symbol: Symbol, attribute: Attribute) -> Result<()> {
        let id = self.raw_symbol(symbol)?;
        let global = &mut self.program.module.globals[id];
        attribute
            .apply(global)
            .map_err(|error| error.in_symbol(&global.name))
    }

    pub(super) fn raw_symbol(&self, symbol: Symbol) -> Result<GlobalId> {
        if symbol.owner != self.declarations.owner {
            let message = "the symbol belongs to another module";
            return Err(Error::new(ErrorKind::ForeignHandle, message));
        }
        Ok(symbol.id)
    }

    pub(super) fn undefined_symbol(&self, symbol: Symbol) -> Result<GlobalId> {
        let id = self.raw_symbol(symbol)?;
        let global = &self.program.module.globals[id];
        if !global.is_declaration() {
            let error = Error::new(ErrorKind::Redefinition, "it is defined already");
            return Err(error.in_symbol(&global.name));
        }
        Ok(id)
    }

    /// Fails if an internal symbol has no definition.
    pub(crate) fn check_complete(&self) -> Result<()> {
        let mut globals = self.program.module.globals.values();
        match globals.find(|global| global.linkage.is_local() && global.is_declaration()) {
            Some(global) => {
                let error = Error::new(
                    ErrorKind::Undefined,
                    "it is internal, but was never defined",
                );
                Err(error.in_symbol(&global.name).in_file(&self.name))
            }
            None => Ok(()),
        }
    }

    fn fits_declaration(&self, id: GlobalId, new: &Lowered) -> bool {
        if let Some(old) = self.declarations.signatures.get(&id) {
            return old.stated == new.stated;
        }
        let types = |signature: &ir::Signature| {
            let all = signature.params.iter().chain([&signature.result]);
            (
                all.map(|param| param.ty).collect::<Vec<_>>(),
                signature.fixed_params,
                signature.convention,
            )
        };
        let old = self.program.module.globals[id].signature();
        old.is_some_and(|old| types(old) == types(&new.raw))
    }

    fn add(&mut self, mut global: Global, linkage: Linkage) -> Result<Symbol> {
        let refusal = match &global.name[..] {
            [] if linkage != Linkage::Internal => Some("only an internal symbol can have no name"),
            name if name.contains(&0) => Some("a name cannot contain a zero byte"),
            name if name.starts_with(b"llvm.") => {
                Some("only intrinsics have names that start with 'llvm.'")
            }
            _ => None,
        };
        if let Some(refusal) = refusal {
            return Err(Error::new(ErrorKind::InvalidArgument, refusal).in_symbol(&global.name));
        }
        match linkage {
            Linkage::External => {}
            Linkage::Internal if global.name.is_empty() => global.linkage = ir::Linkage::Private,
            Linkage::Internal => global.linkage = ir::Linkage::Internal,
            Linkage::Hidden => global.visibility = ir::Visibility::Hidden,
            Linkage::Weak => global.linkage = ir::Linkage::ExternWeak,
        }
        let id = self.program.module.add_global(global);
        Ok(Symbol {
            id: id.map_err(ErrorKind::Redefinition.wrap())?,
            owner: self.declarations.owner,
        })
    }
}

/// The IR has one linkage for a weak reference, and another for a weak definition.
pub(super) fn note_definition(global: &mut Global) {
    if global.linkage == ir::Linkage::ExternWeak {
        global.linkage = ir::Linkage::Weak;
    }
}

/// What two declarations of a variable must agree on.
fn place(global: &Global) -> Option<impl PartialEq + use<>> {
    let GlobalKind::Variable { ty, constant, .. } = global.kind else {
        return None;
    };
    Some((
        ty,
        constant,
        global.thread_local.is_some(),
        global.address_space,
    ))
}

fn declared_differently(name: &str) -> Error {
    Error::new(
        ErrorKind::Redefinition,
        "it was declared differently before",
    )
    .in_symbol(name)
}

pub(super) fn alignment(bytes: u64) -> Result<Align> {
    Align::new(bytes).ok_or_else(|| {
        let message = format_args!("an alignment must be a power of two up to 2^32, not {bytes}");
        Error::new(ErrorKind::InvalidArgument, message)
    })
}

impl Attribute {
    fn apply(self, global: &mut Global) -> Result<()> {
        match (self, &mut global.kind) {
            (Attribute::Section(name), _) => global.section = Some(name.into()),
            (Attribute::Align(bytes), _) => global.align = Some(alignment(bytes)?),
            (attribute, GlobalKind::Function { signature, .. }) => {
                attribute.apply_to_function(&mut Arc::make_mut(signature).attributes);
            }
            (attribute, _) => {
                let message = format_args!("only a function can have the attribute {attribute:?}");
                return Err(Error::new(ErrorKind::TypeMismatch, message));
            }
        }
        Ok(())
    }

    fn apply_to_function(self, attributes: &mut ir::FunctionAttributes) {
        let flags = &mut attributes.flags;
        match self {
            Attribute::AlwaysInline => {
                *flags = (*flags - FunctionFlags::NOINLINE) | FunctionFlags::ALWAYSINLINE
            }
            Attribute::NeverInline => {
                *flags = (*flags - FunctionFlags::ALWAYSINLINE) | FunctionFlags::NOINLINE
            }
            Attribute::Cold => *flags |= FunctionFlags::COLD,
            Attribute::NoReturn => *flags |= FunctionFlags::NORETURN,
            Attribute::NoUnwind => *flags |= FunctionFlags::NOUNWIND,
            Attribute::ComputeShader([x, y, z]) => {
                set_text(attributes, "hlsl.shader", "compute");
                set_text(attributes, "hlsl.numthreads", &format!("{x},{y},{z}"));
            }
            Attribute::Text(key, value) => set_text(attributes, &key, &value),
            Attribute::Section(_) | Attribute::Align(_) => {}
        }
    }
}

fn set_text(attributes: &mut ir::FunctionAttributes, key: &str, value: &str) {
    let old = attributes.strings.as_deref().unwrap_or_default().iter();
    let kept = old.filter(|entry| entry.0 != key).cloned();
    attributes.strings = Some(kept.chain([(key.into(), value.into())]).collect());
}
