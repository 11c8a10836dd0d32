//! What macOS needs in an object besides the module's own functions and variables.

use object::macho::Version;
use rcc_ir::{
    Align, BString, Error, GlobalId, Linkage, MetadataValue, Module, Result, UnnamedAddr,
};

use super::{MachOTarget, sections};
use crate::Symbol;
use crate::image::{Fixup, Image};
use crate::names::global_name;
use crate::plan::{Contents, Piece, Plan};

const WORD: u8 = 8;

impl Plan<'_> {
    /// Defines a thread-local variable as its descriptor: the function that finds it, a word for the
    /// loader, and the address of its first contents. Gives the name that those must have.
    pub(crate) fn add_thread_descriptor(&mut self, id: GlobalId) -> BString {
        let contents = BString::from([&*global_name(self.module, id), b"$tlv$init"].concat());
        let address = |word: u8, name: BString| Fixup {
            offset: (word * WORD).into(),
            size: WORD,
            plus: Symbol::Named(name),
            minus: None,
            addend: 0,
        };
        let descriptor = Image {
            fixups: vec![
                address(0, "__tlv_bootstrap".into()),
                address(2, contents.clone()),
            ],
            ..Image::of_bytes(vec![0; 3 * usize::from(WORD)])
        };
        self.pieces.push(Piece {
            section: self.sections.add(sections::named("__DATA,__thread_vars")),
            align: Align::of(WORD.into()),
            contents: Contents::Data(Some(id), descriptor),
        });
        contents
    }

    /// Tells Objective-C's run-time library what the module was compiled for.
    pub(crate) fn add_objective_c_info(&mut self) -> Result<()> {
        const FLAGS: [&str; 5] = [
            "Objective-C Garbage Collection",
            "Objective-C GC Only",
            "Objective-C Is Simulated",
            "Objective-C Class Properties",
            "Objective-C Image Swift Version",
        ];
        let section = self.module.flag("Objective-C Image Info Section");
        let Some(section) = section.and_then(MetadataValue::as_string) else {
            return Ok(());
        };
        let number = |key| self.module.flag(key).and_then(MetadataValue::as_u64);
        let flags = FLAGS
            .into_iter()
            .filter_map(number)
            .fold(0, |all, one| all | one);
        let words = [number("Objective-C Image Info Version").unwrap_or(0), flags];
        let bytes = words.map(|word| (word as u32).to_le_bytes()).concat();
        self.pieces.push(Piece {
            section: self.sections.add(sections::parse(section)?),
            align: Align::of(4),
            contents: Contents::Support("l_OBJC_IMAGE_INFO".into(), Image::of_bytes(bytes)),
        });
        Ok(())
    }
}

/// Whether the linker may keep a weak definition to the program, as every user has its own copy.
pub(super) fn may_be_hidden(module: &Module, id: GlobalId) -> bool {
    let global = &module.globals[id];
    global.linkage == Linkage::LinkOnceOdr && global.unnamed_addr == UnnamedAddr::Global
}

/// The oldest macOS that the object is for, and the SDK that it was made with or else zero.
pub(super) fn versions(module: &Module, target: &MachOTarget) -> Result<[Version; 2]> {
    let invalid = || Error::new(format!("'{}' has no valid version of macOS", module.triple));
    let [major, minor, update] = module.triple.macos_version().ok_or_else(invalid)?;
    let [first_major, first_minor] = target.first_version;
    let first = Version::new(first_major.into(), first_minor, 0);
    let oldest = Version(Version::new(major.into(), minor, update).0.max(first.0));
    let sdk = |index: u64| match module.flag("SDK Version")? {
        MetadataValue::Constant(list) => list.member(&module.types, index)?.as_bits()?.to_u64(),
        _ => None,
    };
    let [major, minor, update] = [0, 1, 2].map(|index| sdk(index).unwrap_or(0));
    Ok([
        oldest,
        Version::new(major as u16, minor as u8, update as u8),
    ])
}
