//! Turns a C signature into the IR's, as clang does for each target.
//!
//! The code generator only knows where scalars go. Which scalars stand for a struct, and when it goes
//! through memory instead, is decided here.

mod aarch64;
mod arm;
mod leaves;
mod system_v;
mod win64;

use std::sync::Arc;

use rcc_ir::{self as ir, Align, Architecture, Composite, OperatingSystem, Param, ParamFlags};

use crate::{Error, ErrorKind, FloatAbi, Module, Result, Signature, Target, Type};

pub use leaves::Leaves;
pub use system_v::Registers;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Convention {
    SystemV,
    Win64,
    Arm {
        is_hard: bool,
    },
    Aarch64 {
        is_apple: bool,
    },
    /// Shaders call nothing outside, so any way will do.
    Shader,
    Unknown,
}

/// How one argument or result travels.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Passing {
    /// As itself.
    Direct,
    /// Not at all, since it has no bytes.
    Ignored,
    /// As a value of another type that has the same bytes, and a second for those from offset 8.
    Pieces(ir::Type, Option<ir::Type>),
    /// As a copy on the stack, with this alignment.
    Stacked(Align),
    /// As the address of memory that the caller provides.
    Indirect,
}

impl Passing {
    /// The type and offset of each piece.
    pub fn pieces(self) -> impl Iterator<Item = (ir::Type, u64)> {
        let pieces = match self {
            Passing::Pieces(first, second) => [Some(first), second],
            _ => [None; 2],
        };
        pieces.into_iter().flatten().zip([0, 8])
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Passed {
    /// For a variadic argument, after C's promotions.
    pub ty: ir::Type,
    pub passing: Passing,
}

/// A signature as the user stated it and as the IR has it, and the way between them.
#[derive(Debug)]
pub struct Lowered {
    pub stated: Signature,
    pub raw: Arc<ir::Signature>,
    pub result: Passed,
    pub params: Vec<Passed>,
}

impl Convention {
    pub fn of(target: &Target) -> Self {
        let triple = &target.triple;
        let is_windows = triple.operating_system() == OperatingSystem::Windows;
        match triple.architecture() {
            Architecture::X86_64 if is_windows => Convention::Win64,
            Architecture::X86_64 => Convention::SystemV,
            Architecture::Arm(_) if !is_windows => Convention::Arm {
                is_hard: (target.float_abi).map_or(triple.is_hard_float(), |x| x == FloatAbi::Hard),
            },
            Architecture::Aarch64(_) if !is_windows => Convention::Aarch64 {
                is_apple: triple.operating_system().is_like_darwin(),
            },
            _ if triple.is_dxil() => Convention::Shader,
            _ => Convention::Unknown,
        }
    }

    /// Whether the sender widens an integer of this many bits to 32.
    fn extends(self, bits: u32) -> bool {
        match self {
            Convention::Win64 => bits == 1,
            Convention::Aarch64 { is_apple: false } | Convention::Shader => false,
            _ => bits < 32,
        }
    }
}

/// Whether the builder handles a `ty` in a signature by its address.
pub fn is_aggregate(types: &ir::Types, ty: ir::Type) -> bool {
    matches!(
        types.composite(ty),
        Some(Composite::Struct { .. } | Composite::Array { .. })
    )
}

/// What C's default promotions make of a variadic argument.
pub fn promoted(ty: ir::Type) -> ir::Type {
    match ty {
        ir::Type::F32 => ir::Type::F64,
        _ if ty.is_int() && ty.bits() < 32 => ir::Type::I32,
        _ => ty,
    }
}

/// Goes through one signature, the result first.
pub struct Classifier<'m> {
    module: &'m Module,
    convention: Convention,
    is_variadic: bool,
    free: Registers,
}

impl<'m> Classifier<'m> {
    pub fn new(module: &'m Module, is_variadic: bool) -> Self {
        Classifier {
            module,
            convention: Convention::of(&module.target),
            is_variadic,
            free: Registers::ALL,
        }
    }

    fn types(&self) -> &'m ir::Types {
        self.module.types()
    }

    pub fn classify(&mut self, ty: ir::Type, is_result: bool) -> Result<Passing> {
        let is_aggregate = is_aggregate(self.types(), ty);
        match self.convention {
            _ if ty == ir::Type::VOID => Ok(Passing::Direct),
            Convention::SystemV => self.system_v(ty, is_result),
            Convention::Win64 => Ok(self.win64(ty, is_result)),
            _ if !is_aggregate => Ok(Passing::Direct),
            Convention::Arm { is_hard } => self.arm(ty, is_result, is_hard),
            Convention::Aarch64 { .. } => self.aarch64(ty, is_result),
            Convention::Shader => Ok(Passing::Indirect),
            Convention::Unknown => {
                let triple = self.module.target.triple();
                let message = format!("passing an aggregate on {triple} is not supported");
                Err(Error::new(ErrorKind::Target, message))
            }
        }
    }

    /// `count` of `element`, as one piece.
    fn array(&self, element: ir::Type, count: u64) -> Result<Passing> {
        let array = self.types().array(element, count);
        let array = array.map_err(ErrorKind::InvalidArgument.wrap())?;
        Ok(Passing::Pieces(array, None))
    }

    fn direct(&self, ty: ir::Type, stated: Type) -> Param {
        let mut param = Param::new(ty);
        if ty.is_int() && self.convention.extends(ty.bits()) {
            param.flags = match stated.is_unsigned {
                true => ParamFlags::ZEROEXT,
                false => ParamFlags::SIGNEXT,
            };
        }
        param
    }

    fn add_result(&mut self, stated: Type, raw: &mut ir::Signature) -> Result<Passed> {
        let ty = match stated {
            Type::VOID => ir::Type::VOID,
            _ => self.module.sized_type(stated)?,
        };
        let passing = self.classify(ty, true)?;
        match passing {
            Passing::Direct => raw.result = self.direct(ty, stated),
            Passing::Ignored => {}
            Passing::Pieces(only, None) => raw.result.ty = only,
            Passing::Pieces(first, Some(second)) => {
                let pair = self.types().tuple(&[first, second]);
                raw.result.ty = pair.map_err(ErrorKind::InvalidArgument.wrap())?;
            }
            Passing::Stacked(_) | Passing::Indirect => raw.params.push(Param {
                flags: ParamFlags::SRET | ParamFlags::NOALIAS,
                pointee: ty,
                align: Some(self.types().align(ty)),
                ..Param::new(ir::Type::PTR)
            }),
        }
        Ok(Passed { ty, passing })
    }

    fn add_param(&mut self, ty: ir::Type, stated: Type, raw: &mut Vec<Param>) -> Result<Passed> {
        let passing = self.classify(ty, false)?;
        match passing {
            Passing::Direct => raw.push(self.direct(ty, stated)),
            Passing::Ignored => {}
            Passing::Pieces(..) => raw.extend(passing.pieces().map(|(piece, _)| Param {
                stack_align: self.aarch64_stack_align(ty),
                ..Param::new(piece)
            })),
            Passing::Stacked(align) => raw.push(Param {
                flags: ParamFlags::BYVAL,
                pointee: ty,
                align: Some(align),
                ..Param::new(ir::Type::PTR)
            }),
            Passing::Indirect => raw.push(Param::new(ir::Type::PTR)),
        }
        Ok(Passed { ty, passing })
    }
}

impl Lowered {
    pub fn new(module: &Module, stated: &Signature) -> Result<Self> {
        let mut classifier = Classifier::new(module, stated.fixed.is_some());
        let mut raw = ir::Signature::new(ir::Type::VOID, &[]);
        let result = classifier.add_result(stated.result, &mut raw)?;
        let (fixed, variadic) =
            (stated.params).split_at(stated.fixed.unwrap_or(stated.params.len()));
        let mut params = Vec::with_capacity(stated.params.len());
        for &ty in fixed {
            params.push(classifier.add_param(module.sized_type(ty)?, ty, &mut raw.params)?);
        }
        raw.fixed_params = stated.fixed.map(|_| raw.params.len() as u32);
        for &ty in variadic {
            let widened = promoted(module.sized_type(ty)?);
            params.push(classifier.add_param(widened, ty, &mut raw.params)?);
        }
        Ok(Lowered {
            stated: stated.clone(),
            raw: Arc::new(raw),
            result,
            params,
        })
    }
}
