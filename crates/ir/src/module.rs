//! A module: the target, the globals and the metadata that functions share.

use std::sync::Arc;

use bstr::BString;
use rustc_hash::FxHashMap;

use crate::*;

entity!(
    /// A function, variable, alias or ifunc.
    GlobalId,
    "global"
);
entity!(ComdatId, "comdat");

pub const COROUTINE_PREFIX: &[u8] = b"llvm.coro.";

/// A module together with the bodies of its functions, in source order.
#[derive(Debug)]
pub struct Program {
    pub module: Module,
    pub functions: Vec<Function>,
}

#[derive(Debug)]
pub struct Module {
    pub triple: Triple,
    pub types: Types,
    pub target_intrinsics: TargetIntrinsics,
    pub source_filename: BString,
    /// The lines of `module asm`.
    pub assembly: BString,
    pub globals: PrimaryMap<GlobalId, Global>,
    pub comdats: PrimaryMap<ComdatId, Comdat>,
    pub metadata: PrimaryMap<MetadataId, MetadataNode>,
    pub named_metadata: Vec<(BString, Vec<MetadataId>)>,
    names: FxHashMap<BString, GlobalId>,
}

impl Module {
    pub fn new(triple: Triple, layout: DataLayout) -> Self {
        Module {
            triple,
            types: Types::new(layout),
            target_intrinsics: TargetIntrinsics::default(),
            source_filename: BString::default(),
            assembly: BString::default(),
            globals: PrimaryMap::new(),
            comdats: PrimaryMap::new(),
            metadata: PrimaryMap::new(),
            named_metadata: Vec::new(),
            names: FxHashMap::default(),
        }
    }

    /// What objects call the source. Its folder is left out, so that they do not depend on it.
    pub fn source_basename(&self) -> &[u8] {
        let mut parts = self.source_filename.rsplit(|byte| b"/\\".contains(byte));
        parts.next().unwrap_or_default()
    }

    #[inline]
    pub fn layout(&self) -> &DataLayout {
        self.types.layout()
    }

    /// Adds a global. Its name must be new, or empty.
    pub fn add_global(&mut self, global: Global) -> Result<GlobalId> {
        let id = self.globals.next_key();
        if !global.name.is_empty() && *self.names.entry(global.name.clone()).or_insert(id) != id {
            return Err(Error::new(format!("@{} is defined twice", global.name)));
        }
        Ok(self.globals.push(global))
    }

    /// Frees a global's name and marks it [`GlobalKind::Removed`]. Other ids stay as they are.
    pub fn remove_global(&mut self, id: GlobalId) {
        self.names.remove(&self.globals[id].name);
        self.globals[id] = Global::new(BString::default(), GlobalKind::Removed);
    }

    /// Without `llvm.`.
    pub fn intrinsic_name(&self, intrinsic: Intrinsic) -> &str {
        match intrinsic {
            Intrinsic::Target(own) => self.target_intrinsics.name(own),
            _ => intrinsic.info().name,
        }
    }

    pub fn find_global(&self, name: &[u8]) -> Option<GlobalId> {
        self.names.get(BStr::new(name)).copied()
    }

    /// The value of an entry of `!llvm.module.flags`, such as `PIC Level`.
    pub fn flag(&self, key: &str) -> Option<&MetadataValue> {
        let (_, flags) = self
            .named_metadata
            .iter()
            .find(|(name, _)| name == "llvm.module.flags")?;
        let is_wanted = |node: &&MetadataNode| {
            node.element(1).and_then(MetadataValue::as_string) == Some(key.as_bytes())
        };
        flags
            .iter()
            .map(|&id| &self.metadata[id])
            .find(is_wanted)?
            .element(2)
    }
}

#[derive(Clone, Debug)]
pub struct Global {
    /// Empty for a numbered global such as `@0`.
    pub name: BString,
    pub kind: GlobalKind,
    pub linkage: Linkage,
    pub visibility: Visibility,
    pub dll_storage: DllStorage,
    pub dso_local: bool,
    pub unnamed_addr: UnnamedAddr,
    pub thread_local: Option<TlsModel>,
    pub address_space: u32,
    pub section: Option<BString>,
    pub align: Option<Align>,
    pub comdat: Option<ComdatId>,
    pub attachments: Attachments,
}

#[derive(Clone, Debug)]
pub enum GlobalKind {
    Function {
        signature: Arc<Signature>,
        defined: bool,
        personality: Option<Constant>,
    },
    Variable {
        ty: Type,
        initializer: Option<Constant>,
        constant: bool,
        externally_initialized: bool,
    },
    Alias {
        ty: Type,
        aliasee: Constant,
    },
    IFunc {
        resolver: Constant,
    },
    /// What [`Module::remove_global`] leaves behind; nothing refers to it.
    Removed,
}

impl Global {
    /// An external global with default settings.
    pub fn new(name: BString, kind: GlobalKind) -> Self {
        Global {
            name,
            kind,
            linkage: Linkage::External,
            visibility: Visibility::Default,
            dll_storage: DllStorage::Default,
            dso_local: false,
            unnamed_addr: UnnamedAddr::No,
            thread_local: None,
            address_space: 0,
            section: None,
            align: None,
            comdat: None,
            attachments: Attachments::new(),
        }
    }

    #[inline]
    pub fn signature(&self) -> Option<&Arc<Signature>> {
        match &self.kind {
            GlobalKind::Function { signature, .. } => Some(signature),
            _ => None,
        }
    }

    /// Its initialiser, aliasee, resolver or personality.
    pub fn defining_constant(&self) -> Option<&Constant> {
        match &self.kind {
            GlobalKind::Function { personality, .. } => personality.as_ref(),
            GlobalKind::Variable { initializer, .. } => initializer.as_ref(),
            GlobalKind::Alias { aliasee, .. } => Some(aliasee),
            GlobalKind::IFunc { resolver } => Some(resolver),
            GlobalKind::Removed => None,
        }
    }

    /// Unlike other intrinsics, those of coroutines are declared functions until they are lowered.
    pub fn is_coroutine_intrinsic(&self) -> bool {
        self.name.starts_with(COROUTINE_PREFIX)
            && matches!(self.kind, GlobalKind::Function { defined: false, .. })
    }

    pub fn pointer_type(&self) -> Type {
        Type::pointer(self.address_space)
    }

    pub fn is_declaration(&self) -> bool {
        matches!(
            self.kind,
            GlobalKind::Function { defined: false, .. }
                | GlobalKind::Variable {
                    initializer: None,
                    ..
                }
                | GlobalKind::Removed
        )
    }

    /// Whether the object file holds a definition of it.
    pub fn is_emitted(&self) -> bool {
        !self.is_declaration() && self.linkage != Linkage::AvailableExternally
    }

    /// Whether the medium code model takes it for a variable of more than `threshold` bytes, or of
    /// unknown size, which may be out of the reach of code.
    pub fn is_large_data(&self, types: &Types, threshold: u64) -> bool {
        let GlobalKind::Variable { ty, .. } = self.kind else {
            return matches!(self.kind, GlobalKind::Alias { .. });
        };
        let size = if types.is_sized(ty) {
            types.size(ty)
        } else {
            0
        };
        self.thread_local.is_none() && (size > threshold || size == 0)
    }

    /// Whether it is known to resolve within the executable or shared library being linked.
    pub fn binds_locally(&self) -> bool {
        let hidden = self.visibility != Visibility::Default && self.linkage != Linkage::ExternWeak;
        self.dso_local || hidden || self.linkage.is_local()
    }
}

keywords!(Linkage {
    External = "external", Private = "private", Internal = "internal",
    AvailableExternally = "available_externally", LinkOnce = "linkonce",
    LinkOnceOdr = "linkonce_odr", Weak = "weak", WeakOdr = "weak_odr", Common = "common",
    Appending = "appending", ExternWeak = "extern_weak",
});

impl Linkage {
    pub fn is_local(self) -> bool {
        matches!(self, Linkage::Private | Linkage::Internal)
    }

    /// Whether the linker may choose a definition that behaves differently from this one.
    pub fn is_interposable(self) -> bool {
        matches!(
            self,
            Linkage::LinkOnce | Linkage::Weak | Linkage::Common | Linkage::ExternWeak
        )
    }

    /// Whether the definition may be dropped when nothing in the module uses it.
    pub fn is_discardable(self) -> bool {
        self.is_local()
            || matches!(
                self,
                Self::LinkOnce | Self::LinkOnceOdr | Self::AvailableExternally
            )
    }
}

keywords!(Visibility { Default = "default", Hidden = "hidden", Protected = "protected" });
keywords!(DllStorage { Default = "", Import = "dllimport", Export = "dllexport" });
keywords!(UnnamedAddr { No = "", Local = "local_unnamed_addr", Global = "unnamed_addr" });
keywords!(
    /// From the most general to the most constrained.
    TlsModel {
        GeneralDynamic = "", LocalDynamic = "localdynamic", InitialExec = "initialexec",
        LocalExec = "localexec",
    }
);
keywords!(ComdatKind {
    Any = "any", ExactMatch = "exactmatch", Largest = "largest",
    NoDeduplicate = "nodeduplicate", SameSize = "samesize",
});

#[derive(Clone, Debug)]
pub struct Comdat {
    pub name: BString,
    pub kind: ComdatKind,
}
