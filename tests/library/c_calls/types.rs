//! Random C types, and their spelling in C and for the builder.

use fastrand::Rng;
use rcc_backend::{Module, Result, Type};

#[derive(Clone)]
pub enum CType {
    Scalar(&'static str, Type),
    /// Of floats, with this many lanes.
    Vector(u32),
    Array(Box<CType>, u64),
    Struct {
        fields: Vec<CType>,
        is_packed: bool,
    },
    /// With the member that holds a value.
    Union(Vec<CType>, usize),
}

/// The scalars that every target has.
pub const SCALARS: [(&str, Type); 10] = [
    ("_Bool", Type::BOOL),
    ("signed char", Type::I8),
    ("unsigned char", Type::U8),
    ("short", Type::I16),
    ("unsigned short", Type::U16),
    ("int", Type::I32),
    ("long long", Type::I64),
    ("void *", Type::PTR),
    ("float", Type::F32),
    ("double", Type::F64),
];

pub struct Generator {
    pub random: Rng,
    pub scalars: Vec<(&'static str, Type)>,
    pub has_short_vectors: bool,
}

impl Generator {
    /// The type of a parameter or result.
    pub fn passed(&mut self) -> CType {
        match self.random.u32(..20) {
            0 => CType::Vector(4),
            1..8 => self.scalar(),
            // Most conventions single out aggregates of one kind of float.
            8..12 => {
                let only = self.leaf();
                self.record(2, Some(&only))
            }
            _ => self.record(2, None),
        }
    }

    pub fn scalar(&mut self) -> CType {
        let floats = &SCALARS[8..];
        let choices = if self.random.u32(..3) == 0 {
            floats
        } else {
            &self.scalars
        };
        let (name, ty) = choices[self.random.usize(..choices.len())];
        CType::Scalar(name, ty)
    }

    fn leaf(&mut self) -> CType {
        match self.random.u32(..16) {
            0 if self.has_short_vectors => CType::Vector(2),
            1 => CType::Vector(4),
            _ => self.scalar(),
        }
    }

    fn record(&mut self, depth: u32, only: Option<&CType>) -> CType {
        let count = [1, 1, 2, 2, 2, 3, 4, 5][self.random.usize(..8)];
        let fields = (0..count).map(|_| self.member(depth, only)).collect();
        match self.random.u32(..12) {
            0..3 => CType::Union(fields, self.random.usize(..count)),
            choice => CType::Struct {
                fields,
                is_packed: choice == 3,
            },
        }
    }

    fn member(&mut self, depth: u32, only: Option<&CType>) -> CType {
        match self.random.u32(..10) {
            0 if depth > 0 => self.record(depth - 1, only),
            1 if depth > 0 => {
                let length = [1, 2, 2, 3, 4, 9][self.random.usize(..6)];
                CType::Array(Box::new(self.member(depth - 1, only)), length)
            }
            _ => only.cloned().unwrap_or_else(|| self.leaf()),
        }
    }
}

impl CType {
    pub fn is_aggregate(&self) -> bool {
        !matches!(self, CType::Scalar(..) | CType::Vector(_))
    }

    pub fn build(&self, module: &mut Module) -> Result<Type> {
        let mut all = |types: &[CType]| {
            types
                .iter()
                .map(|ty| ty.build(module))
                .collect::<Result<Vec<_>>>()
        };
        match self {
            CType::Scalar(_, ty) => Ok(*ty),
            CType::Vector(lanes) => Type::F32.vector(*lanes),
            CType::Array(element, length) => {
                let element = element.build(module)?;
                module.array_type(element, *length)
            }
            CType::Struct { fields, is_packed } => match (all(fields)?, is_packed) {
                (fields, true) => module.packed_struct_type(&fields),
                (fields, false) => module.struct_type(&fields),
            },
            CType::Union(members, _) => {
                let members = all(members)?;
                module.union_type(&members)
            }
        }
    }

    /// Declares `name` to be one, without the semicolon.
    pub fn declare(&self, name: &str) -> String {
        let body = |fields: &[CType]| -> String {
            let field = |(index, ty): (usize, &CType)| ty.declare(&format!("m{index}")) + "; ";
            fields.iter().enumerate().map(field).collect()
        };
        match self {
            CType::Scalar(spelling, _) => format!("{spelling} {name}"),
            CType::Vector(lanes) => format!("float{lanes} {name}"),
            CType::Array(element, length) => element.declare(&format!("{name}[{length}]")),
            CType::Struct { fields, is_packed } => {
                let packed = if *is_packed {
                    "__attribute__((packed)) "
                } else {
                    ""
                };
                format!("struct {packed}{{ {}}} {name}", body(fields))
            }
            CType::Union(members, _) => format!("union {{ {}}} {name}", body(members)),
        }
    }

    /// The way to each scalar that holds a value, such as `.m1[2]`, and a random value for it.
    pub fn fill(&self, path: &str, random: &mut Rng) -> Vec<(String, String)> {
        let each = |types: &mut dyn Iterator<Item = (String, &CType)>, random: &mut Rng| {
            types
                .flat_map(|(step, ty)| ty.fill(&format!("{path}{step}"), random))
                .collect()
        };
        match self {
            CType::Scalar(name, ty) => vec![(path.to_owned(), literal(name, *ty, random))],
            CType::Vector(lanes) => {
                let lane = CType::Scalar("float", Type::F32);
                each(
                    &mut (0..*lanes).map(|index| (format!("[{index}]"), &lane)),
                    random,
                )
            }
            CType::Array(element, length) => each(
                &mut (0..*length).map(|index| (format!("[{index}]"), &**element)),
                random,
            ),
            CType::Struct { fields, .. } => each(
                &mut fields
                    .iter()
                    .enumerate()
                    .map(|(index, ty)| (format!(".m{index}"), ty)),
                random,
            ),
            CType::Union(members, active) => {
                members[*active].fill(&format!("{path}.m{active}"), random)
            }
        }
    }
}

fn literal(name: &str, ty: Type, random: &mut Rng) -> String {
    match ty {
        Type::BOOL => random.u8(..2).to_string(),
        Type::PTR => format!("(void *)(__UINTPTR_TYPE__){:#x}ull", random.u64(..)),
        Type::I128 => format!(
            "((__int128){} << 64 | {:#x}ull)",
            random.u32(..),
            random.u64(..)
        ),
        _ if ty.is_float() => format!("({name}){}", random.f64() * 2000.0 - 1000.0),
        _ => format!("({name}){:#x}ull", random.u64(..)),
    }
}
