//! What differs between operating systems, besides the calling convention: which symbols are within
//! reach, and what the run-time library offers.

use rcc_codegen::dag::{Dag, Kind, Node};
use rcc_codegen::target::{Action, Routine};
use rcc_ir::{
    CastOp, Convention, DllStorage, Global, GlobalKind, Intrinsic, Linkage, Triple, Type,
    Visibility,
};
use rcc_object::Format;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum System {
    /// Any whose objects are ELF.
    Unix,
    MinGw,
    Msvc,
    MacOs,
}

impl System {
    pub fn of(triple: &Triple) -> Self {
        match Format::of(triple) {
            Format::Elf => System::Unix,
            Format::Coff if triple.is_mingw() => System::MinGw,
            Format::Coff => System::Msvc,
            Format::MachO => System::MacOs,
        }
    }

    #[inline]
    pub fn format(self) -> Format {
        match self {
            System::Unix => Format::Elf,
            System::MinGw | System::Msvc => Format::Coff,
            System::MacOs => Format::MachO,
        }
    }

    #[inline]
    pub fn is_windows(self) -> bool {
        self.format() == Format::Coff
    }

    /// Whether the instruction pointer reaches `global` without a word that holds its address.
    #[inline]
    pub fn is_near(self, global: &Global) -> bool {
        let is_function = matches!(global.kind, GlobalKind::Function { .. });
        let is_near = match self {
            // Linkers take a relative reference to another library's function for a call, and give
            // it a stub whose address differs from the function's.
            System::Unix => {
                let is_foreign = !global.is_emitted() && global.visibility == Visibility::Default;
                global.binds_locally()
                    && !(is_function && is_foreign)
                    && !matches!(global.kind, GlobalKind::IFunc { .. })
            }
            System::MacOs => {
                global.binds_locally() || global.is_emitted() && global.linkage == Linkage::External
            }
            _ if global.dll_storage == DllStorage::Import => false,
            // GNU as miscounts the distance to a weak definition.
            System::MinGw if global.is_emitted() => {
                global.comdat.is_some()
                    || global.linkage.is_local()
                    || matches!(global.linkage, Linkage::External | Linkage::Common)
            }
            // MinGW's linker imports variables from a library unasked.
            System::MinGw => global.binds_locally() || is_function,
            System::Msvc => true,
        };
        is_near && global.linkage != Linkage::ExternWeak && global.thread_local.is_none()
    }

    /// The function that touches each page of the bytes, as many as rax says, below the stack pointer.
    pub fn probe_routine(self) -> &'static str {
        if self == System::MinGw {
            "___chkstk_ms"
        } else {
            "__chkstk"
        }
    }

    pub fn library_type(self, ty: Type) -> Type {
        match (self, ty) {
            (System::MinGw | System::Msvc, Type::I128) => Type::I64.vector(2),
            (System::MacOs, Type::F16) => Type::I16,
            _ => ty,
        }
    }

    pub fn routine(self, kind: Kind, from: Type, to: Type) -> Option<Routine> {
        let Kind::Intrinsic(intrinsic) = kind else {
            return None;
        };
        // On Windows, a `long` has 32 bits.
        let is_too_wide = self.is_windows() && to.bits() > 32;
        let names = match intrinsic {
            Intrinsic::LRound if is_too_wide => ["llroundf", "llround", "llroundl"],
            Intrinsic::LRint if is_too_wide => ["llrintf", "llrint", "llrintl"],
            Intrinsic::Exp10 if self == System::MacOs => ["__exp10f", "__exp10", "exp10l"],
            _ => return None,
        };
        let index = [Type::F32, Type::F64, Type::F80]
            .iter()
            .position(|&ty| ty == from)?;
        Some(Routine {
            name: names[index],
            convention: Convention::C,
            skipped_results: 0,
        })
    }

    /// What to do in place of calling a function that the system's library lacks.
    #[inline]
    pub fn action(self, dag: &Dag, kind: Kind, operands: &[Node]) -> Option<Action> {
        let is_missing = match (self, kind) {
            (System::MinGw | System::Msvc, Kind::Intrinsic(Intrinsic::Exp10)) => true,
            (System::Msvc, Kind::Intrinsic(Intrinsic::Powi)) => true,
            (System::Msvc, Kind::Intrinsic(Intrinsic::Ldexp | Intrinsic::Frexp)) => {
                dag.ty(operands[0]) == Type::F32
            }
            _ => false,
        };
        is_missing.then(|| match dag.ty(operands[0]) {
            Type::F32 => Some(Action::Promote(Type::F64)),
            Type::F64 | Type::F80 => Some(Action::Custom),
            _ => None,
        })?
    }
}

/// Says with `pow` what [`System::action`] leaves to this.
pub fn lower_power(dag: &mut Dag, kind: Kind, operands: &[Node]) -> Node {
    let (base, exponent) = match kind {
        Kind::Intrinsic(Intrinsic::Powi) => (operands[0], operands[1]),
        _ => (dag.int(Type::I32, 10), operands[0]),
    };
    let ty = dag.ty(operands[0]);
    let pair = [base, exponent].map(|number| match dag.ty(number).is_int() {
        true => dag.cast(CastOp::SiToFp, number, ty),
        false => number,
    });
    dag.intrinsic(Intrinsic::Pow, &pair)
}
