//! The numbers by which C knows types, symbols, values and the like.
//!
//! The low half of a handle is an index, and the high half the stamp of its table. Each table has a
//! random stamp of its own, so a handle that is stale, or of another kind or context, is told apart.

use std::hash::{BuildHasher, RandomState};

use rcc_backend::{Block, Constant, ErrorKind, Signature, Symbol, Type, Value, Variable};
use rustc_hash::FxHashMap;

use crate::context::Context;
use crate::convert::{Outcome, Plain};
use crate::error::{Error, Result};
#[cfg(test)]
use crate::header::CType;

/// The types whose handles are constants, from 1 on. New ones go at the end.
pub const FIXED_TYPES: [(&str, Type); 15] = [
    ("RCC_VOID", Type::VOID),
    ("RCC_BOOL", Type::BOOL),
    ("RCC_I8", Type::I8),
    ("RCC_I16", Type::I16),
    ("RCC_I32", Type::I32),
    ("RCC_I64", Type::I64),
    ("RCC_I128", Type::I128),
    ("RCC_U8", Type::U8),
    ("RCC_U16", Type::U16),
    ("RCC_F16", Type::F16),
    ("RCC_F32", Type::F32),
    ("RCC_F64", Type::F64),
    ("RCC_F80", Type::F80),
    ("RCC_F128", Type::F128),
    ("RCC_PTR", Type::PTR),
];

/// As for types. It bounds the recursion of cloning and dropping.
const CONSTANT_DEPTH: u32 = 256;

#[derive(Clone)]
pub struct Contents {
    pub constant: Constant,
    depth: u32,
}

impl Contents {
    pub fn leaf(constant: Constant) -> Self {
        Contents { constant, depth: 0 }
    }

    pub fn of_members(members: Vec<Contents>) -> Result<Self> {
        let depth = 1 + members.iter().map(|member| member.depth).max().unwrap_or(0);
        if depth > CONSTANT_DEPTH {
            let message = format_args!("constants nest deeper than the limit of {CONSTANT_DEPTH}");
            return Err(Error::invalid(message));
        }
        let members = members.into_iter().map(|member| member.constant);
        let constant = Constant::Members(members.collect());
        Ok(Contents { constant, depth })
    }
}

struct Table<T> {
    /// Never zero.
    stamp: u32,
    items: Vec<T>,
}

impl<T> Default for Table<T> {
    fn default() -> Self {
        Table {
            stamp: (RandomState::new().hash_one(()) as u32).max(1),
            items: Vec::new(),
        }
    }
}

impl<T: Clone> Table<T> {
    fn add(&mut self, item: T) -> u64 {
        let index = u32::try_from(self.items.len()).expect("fewer than 2^32 handles of a kind");
        self.items.push(item);
        u64::from(self.stamp) << 32 | u64::from(index)
    }

    fn get(&self, handle: u64, name: &str, kind: &str) -> Result<T> {
        match self.items.get(handle as u32 as usize) {
            Some(item) if handle >> 32 == self.stamp.into() => Ok(item.clone()),
            _ if handle == 0 => Err(Error::invalid(format_args!("'{name}' is a null handle"))),
            _ => Err(Error::new(
                ErrorKind::ForeignHandle,
                format_args!("'{name}' is stale, or is no {kind} of this context"),
            )),
        }
    }
}

/// Those that last as long as a module.
#[derive(Default)]
pub struct ModuleHandles {
    types: Table<Type>,
    /// So that equal types have equal handles.
    known_types: FxHashMap<Type, u64>,
    signatures: Table<Signature>,
    symbols: Table<Symbol>,
    constants: Table<Contents>,
}

/// Those that last while one function is built.
#[derive(Default)]
pub struct FunctionHandles {
    values: Table<Value>,
    blocks: Table<Block>,
    variables: Table<Variable>,
}

macro_rules! handles {
    ($($c_type:literal: $ty:ty => $scope:ident.$table:ident,)*) => {$(
        impl Plain for $ty {
            type Raw = u64;
            #[cfg(test)]
            const C_TYPE: CType = CType::Named($c_type);

            fn from_raw(handle: u64, name: &str, context: &Context) -> Result<$ty> {
                context.$scope.$table.get(handle, name, $c_type)
            }
        }

        impl Outcome for $ty {
            type Raw = u64;
            const FAILED: u64 = 0;
            #[cfg(test)]
            const C_TYPE: CType = CType::Named($c_type);

            fn encode(self, context: &mut Context) -> u64 {
                context.$scope.$table.add(self)
            }
        }
    )*};
}

handles! {
    "rcc_signature": Signature => of_module.signatures,
    "rcc_symbol": Symbol => of_module.symbols,
    "rcc_constant": Contents => of_module.constants,
    "rcc_value": Value => of_function.values,
    "rcc_block": Block => of_function.blocks,
    "rcc_variable": Variable => of_function.variables,
}

impl Plain for Type {
    type Raw = u64;
    #[cfg(test)]
    const C_TYPE: CType = CType::Named("rcc_type");

    fn from_raw(handle: u64, name: &str, context: &Context) -> Result<Type> {
        let index = usize::try_from(handle.wrapping_sub(1)).ok();
        match index.and_then(|index| FIXED_TYPES.get(index)) {
            Some(&(_, ty)) => Ok(ty),
            None => context.of_module.types.get(handle, name, "rcc_type"),
        }
    }
}

impl Outcome for Type {
    type Raw = u64;
    const FAILED: u64 = 0;
    #[cfg(test)]
    const C_TYPE: CType = CType::Named("rcc_type");

    fn encode(self, context: &mut Context) -> u64 {
        if let Some(index) = FIXED_TYPES.iter().position(|&(_, ty)| ty == self) {
            return index as u64 + 1;
        }
        let handles = &mut context.of_module;
        let known = handles.known_types.entry(self);
        *known.or_insert_with(|| handles.types.add(self))
    }
}
