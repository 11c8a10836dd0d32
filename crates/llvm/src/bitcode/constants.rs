//! Reads a block of constants, which may refer to later ones.

use std::sync::Arc;

use indexmap::IndexSet;
use rcc_ir::*;
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::outline::Prelude;
use super::stream::{Fields, Records};
use super::types::TypeTable;
use super::{damaged, entry, operations, unknown};
use crate::construct::Meaning;
use crate::construct::constants::{self, Elements};
use crate::construct::indexes::constant_address;

const SET_TYPE: u32 = 1;
const NULL: u32 = 2;
const UNDEF: u32 = 3;
const INTEGER: u32 = 4;
const WIDE_INTEGER: u32 = 5;
const FLOAT: u32 = 6;
const AGGREGATE: u32 = 7;
const STRING: u32 = 8;
const C_STRING: u32 = 9;
const BINARY: u32 = 10;
const CAST: u32 = 11;
const OLD_ADDRESS: u32 = 12;
const SELECT: u32 = 13;
const COMPARISON: u32 = 17;
const OLD_INBOUNDS_ADDRESS: u32 = 20;
const BLOCK_ADDRESS: u32 = 21;
const DATA: u32 = 22;
const OLD_INRANGE_ADDRESS: u32 = 24;
const NEGATION: u32 = 25;
const POISON: u32 = 26;
const NO_CFI: u32 = 29;
const INLINE_ASM: u32 = 30;
const INRANGE_ADDRESS: u32 = 31;
const ADDRESS: u32 = 32;

/// What the number of a global or constant stands for.
#[derive(Clone)]
pub enum Slot {
    Constant(Constant),
    Intrinsic(Meaning),
    InlineAsm(Arc<InlineAsm>),
    Refused(Error),
}

impl Slot {
    #[inline]
    pub fn constant(&self) -> Result<&Constant> {
        match self {
            Slot::Constant(constant) => Ok(constant),
            Slot::Refused(error) => Err(error.clone()),
            _ => Err(Error::new("intrinsics and assembly can only be called")),
        }
    }

    pub fn global(&self) -> Option<GlobalId> {
        match self.constant().ok()?.kind {
            ConstantKind::Global { id, offset: 0 } => Some(id),
            _ => None,
        }
    }
}

/// The numbers of the function and the block of each `blockaddress`.
pub fn block_addresses(records: &Records) -> impl Iterator<Item = [u64; 2]> {
    let found = records.with_code(BLOCK_ADDRESS);
    found.filter_map(|fields| fields.0.last_chunk().copied())
}

/// For each function, the blocks whose addresses are taken, in the order of their labels.
pub struct Labels(FxHashMap<GlobalId, IndexSet<u64, FxBuildHasher>>);

impl Labels {
    pub fn number(module: &Module, globals: &[Slot], own: &Records, bodies: &[Prelude]) -> Self {
        let mut labels = Labels(FxHashMap::default());
        let in_bodies = bodies.iter().flat_map(|body| &body.block_addresses);
        for [function, block] in block_addresses(own).chain(in_bodies.copied()) {
            if let Some(id) = globals.get(function as usize).and_then(Slot::global)
                && let GlobalKind::Function { defined: true, .. } = module.globals[id].kind
            {
                labels.0.entry(id).or_default().insert(block);
            }
        }
        labels
    }

    pub fn of(&self, function: GlobalId) -> impl Iterator<Item = u64> {
        self.0.get(&function).into_iter().flatten().copied()
    }
}

pub struct Context<'a> {
    pub module: &'a Module,
    pub types: &'a TypeTable,
    pub labels: &'a Labels,
    /// The module's values that are numbered before the block's.
    pub earlier: &'a [Slot],
    /// The number of the block's first constant.
    pub first: u64,
}

impl Context<'_> {
    pub fn read(&self, records: &Records) -> Result<Vec<Slot>> {
        let (mut unread, mut ty) = (Vec::new(), Ok(Type::I32));
        for (code, mut fields) in records.iter() {
            match code {
                SET_TYPE => ty = self.types.get(fields.next()?),
                _ => unread.push((code, fields, ty.clone())),
            }
        }
        let mut block = ConstantBlock {
            context: self,
            slots: vec![None; unread.len()],
            unread,
            depth: 0,
            extent: Extent::default(),
        };
        (0..block.unread.len()).for_each(|index| block.resolve(index));
        Ok(block.slots.into_iter().flatten().map(|x| x.0).collect())
    }
}

/// How large a constant is as a tree. In the file, its parts may be shared.
#[derive(Clone, Copy, Default)]
struct Extent {
    depth: u32,
    parts: u64,
}

struct ConstantBlock<'a> {
    context: &'a Context<'a>,
    unread: Vec<(u32, Fields<'a>, Result<Type>)>,
    slots: Vec<Option<(Slot, Extent)>>,
    /// Of the recursion, which stops at the limit even on a cycle.
    depth: u32,
    /// Of the constant being read.
    extent: Extent,
}

impl<'a> ConstantBlock<'a> {
    fn resolve(&mut self, index: usize) {
        if self.slots[index].is_some() {
            return;
        }
        let (code, fields, ty) = self.unread[index].clone();
        let outer = std::mem::take(&mut self.extent);
        self.depth += 1;
        let slot = match code {
            INLINE_ASM => inline_asm(fields).map(Slot::InlineAsm),
            _ => ty.and_then(|ty| self.checked(code, ty, fields).map(Slot::Constant)),
        };
        self.depth -= 1;
        let extent = std::mem::replace(&mut self.extent, outer);
        self.slots[index] = Some((slot.unwrap_or_else(Slot::Refused), extent));
    }

    fn operand(&mut self, number: u64) -> Result<Constant> {
        let (earlier, limit) = (self.context.earlier, Types::MAX_DEPTH);
        let Some(index) = number.checked_sub(self.context.first) else {
            return entry(earlier, number, "constant")?.constant().cloned();
        };
        entry(&self.unread, index, "constant")?;
        if self.depth <= limit {
            self.resolve(index as usize);
        }
        let resolved = self.slots[index as usize].as_ref();
        let (slot, extent) = resolved
            .filter(|x| x.1.depth < limit)
            .ok_or_else(constants::too_deep)?;
        self.extent.depth = self.extent.depth.max(extent.depth + 1);
        self.extent.parts = self.extent.parts.saturating_add(extent.parts + 1);
        slot.constant().cloned()
    }

    fn operands(&mut self, numbers: &[u64]) -> Result<Vec<Constant>> {
        numbers.iter().map(|&number| self.operand(number)).collect()
    }

    fn checked(&mut self, code: u32, ty: Type, fields: Fields<'a>) -> Result<Constant> {
        const MAX_EXPRESSION_PARTS: u64 = 1 << 16;
        if !ty.is_primitive() && !ty.is_composite() && (ty, code) != (Type::TOKEN, NULL) {
            return Err(Error::new(format!("a value cannot have the type {ty}")));
        }
        let constant = self.constant(code, ty, fields)?;
        let limit = match code {
            AGGREGATE => MAX_DATA_SIZE,
            _ => MAX_EXPRESSION_PARTS,
        };
        if self.extent.parts > limit {
            let message = format!("a constant has more than the limit of {limit} parts");
            return Err(Error::new(message));
        }
        if constant.ty != ty {
            return Err(mistyped());
        }
        Ok(constant)
    }

    fn constant(&mut self, code: u32, ty: Type, mut fields: Fields<'a>) -> Result<Constant> {
        let types = &self.context.module.types;
        match code {
            NULL => Ok(Constant::zero(ty)),
            UNDEF => Ok(Constant::undef(ty)),
            POISON => Ok(Constant::poison(ty)),
            // One word is not sign-extended: Zig 0.15 writes wide integers below 2^64 so.
            INTEGER | WIDE_INTEGER if ty.has_ints() => {
                let bits = fields.into_integer(ty.scalar_bits());
                Ok(Constant::from_bits(ty.scalar(), bits).splat(ty))
            }
            FLOAT if ty.has_floats() => Ok(float(ty.scalar(), fields).splat(ty)),
            INTEGER | WIDE_INTEGER | FLOAT => Err(mistyped()),
            STRING | C_STRING => {
                let mut bytes = fields.into_text();
                bytes.extend((code == C_STRING).then_some(0));
                let ty = types.array(Type::I8, bytes.len() as u64)?;
                Ok(Constant::bytes(ty, &bytes))
            }
            AGGREGATE => aggregate(types, ty, fields, |number, _| self.operand(number)),
            DATA => aggregate(types, ty, fields, |bits, element| {
                let width =
                    Some(element.scalar_bits()).filter(|_| element.is_int() || element.is_float());
                let bits = WideInt::new(width.ok_or_else(mistyped)?, bits.into());
                Ok(Constant::from_bits(element, bits))
            }),
            BLOCK_ADDRESS if ty.is_pointer() => self.block_address(ty, fields),
            NO_CFI => self.operand(fields.array::<2>()?[1]),
            OLD_ADDRESS | OLD_INBOUNDS_ADDRESS | OLD_INRANGE_ADDRESS | INRANGE_ADDRESS
            | ADDRESS => self.address(code, fields),
            _ => {
                let (op, operands) = expression(code, ty, fields)?;
                constants::expression(types, op, ty, self.operands(operands)?)
            }
        }
    }

    fn address(&mut self, code: u32, mut fields: Fields<'a>) -> Result<Constant> {
        let source = self.context.types.get(fields.next()?)?;
        if !matches!(code, OLD_ADDRESS | OLD_INBOUNDS_ADDRESS) {
            let _flags = fields.next()?;
        }
        if code == INRANGE_ADDRESS {
            let bits = fields.next()?;
            fields.range(bits)?;
        }
        // Each operand comes after its type.
        let base = self.operand(fields.array::<2>()?[1])?;
        let numbers: Vec<u64> = fields.0.iter().skip(1).step_by(2).copied().collect();
        let indexes = self.operands(&numbers)?;
        constant_address(&self.context.module.types, source, &base, &indexes)
    }

    fn block_address(&self, ty: Type, mut fields: Fields<'a>) -> Result<Constant> {
        let [_, function, block] = fields.array()?;
        let find = |function: GlobalId| {
            let label = self.context.labels.0.get(&function)?.get_index_of(&block)? as u32;
            Some(ConstantKind::BlockAddress { function, label })
        };
        let function = entry(self.context.earlier, function, "global")?.global();
        let undefined = || Error::new("blockaddress must name a function with a body");
        let kind = function.and_then(find).ok_or_else(undefined)?;
        Ok(Constant { ty, kind })
    }
}

fn mistyped() -> Error {
    damaged("a constant does not fit its type")
}

/// The operation, and the numbers of its operands.
fn expression<'a>(code: u32, ty: Type, fields: Fields<'a>) -> Result<(Op, &'a [u64])> {
    let refuse = |word| Error::unsupported(format_args!("the constant expression '{word}'"));
    Ok(match (code, fields.0) {
        (BINARY, all @ [op, _, _, ..]) => (Op::Binary(operations::binary(*op, ty)?), &all[1..3]),
        (CAST, all @ [op, _, _, ..]) => (Op::Cast(operations::cast(*op)?), &all[2..3]),
        (COMPARISON, all @ [_, _, _, op]) => (operations::comparison(*op)?, &all[1..3]),
        (SELECT, all) => (Op::Select, all),
        (NEGATION, [_, operand @ ..]) => (Op::FNeg, operand),
        (14, _) => return Err(refuse("extractelement")),
        (15, _) => return Err(refuse("insertelement")),
        (16 | 19, _) => return Err(refuse("shufflevector")),
        (27, _) => return Err(refuse("dso_local_equivalent")),
        (33 | 34, _) => return Err(refuse("ptrauth")),
        _ => return Err(unknown("kind of constant", code)),
    })
}

fn float(ty: Type, mut fields: Fields<'_>) -> Constant {
    let [first, second] = fields.optional_array().map(u128::from);
    let bits = match ty {
        Type::F80 => first << 16 | second & 0xffff,
        _ => second << 64 | first,
    };
    Constant::from_bits(ty, WideInt::new(ty.scalar_bits(), bits))
}

/// `member` makes each member from its field and its type.
fn aggregate(
    types: &Types,
    ty: Type,
    fields: Fields<'_>,
    mut member: impl FnMut(u64, Type) -> Result<Constant>,
) -> Result<Constant> {
    let mut checked = |field: u64, expected: Type| {
        Some(member(field, expected)?)
            .filter(|x| x.ty == expected)
            .ok_or_else(mistyped)
    };
    let (count, given) = (fields.0.len(), fields.0.iter().copied());
    let members: Result<Vec<Constant>> = match types.composite(ty) {
        Some(&Composite::Array { element, length }) if length == count as u64 => {
            let mut elements = Elements::new(types, element);
            for field in given {
                elements.push(checked(field, element)?);
            }
            return Ok(elements.into_array(ty));
        }
        Some(Composite::Struct { fields, .. }) if fields.len() == count => given
            .zip(fields)
            .map(|(field, &ty)| checked(field, ty))
            .collect(),
        None if ty.is_vector() && ty.lanes() as usize == count => {
            given.map(|field| checked(field, ty.scalar())).collect()
        }
        _ => Err(mistyped()),
    };
    Ok(Constant::aggregate(ty, members?))
}

fn inline_asm(mut fields: Fields<'_>) -> Result<Arc<InlineAsm>> {
    let [_, flags] = fields.array()?;
    Ok(Arc::new(InlineAsm {
        template: fields.counted()?.into_text(),
        constraints: fields.counted()?.into_text(),
        side_effects: flags & 1 != 0,
        align_stack: flags & 2 != 0,
        intel_dialect: flags & 4 != 0,
        can_unwind: flags & 8 != 0,
    }))
}
