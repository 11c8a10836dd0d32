//! A module of LLVM 3.7, with typed pointers: as much of one as a shader needs.
//!
//! Types, constants and metadata are interned after their parts, which is the order that bitcode wants.

use indexmap::IndexSet;
use rcc_ir::{Align, BString, BinaryOp, CastOp, FloatPredicate, IntPredicate, RmwOp, Type};
use rustc_hash::FxBuildHasher;

use crate::operations::Nature;

pub type TypeId = usize;
pub type ConstantId = usize;
pub type NodeId = usize;

pub const TRIPLE: &str = "dxil-ms-dx";

#[derive(Clone, PartialEq, Eq, Hash)]
pub enum TypeData {
    /// An integer, a float or `void`.
    Scalar(Type),
    /// With its address space.
    Pointer(TypeId, u32),
    Array(TypeId, u64),
    Vector(TypeId, u32),
    /// The name is empty for a literal one.
    Struct(String, Vec<TypeId>),
    /// The result, then the parameters.
    Function(Vec<TypeId>),
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub enum ConstantData {
    Undef,
    /// For an aggregate.
    Zero,
    /// Of an integer or float.
    Bits(u64),
    Struct(Vec<ConstantId>),
    /// The bits of each element.
    Array(Vec<u64>),
    /// The address of an element of a variable: its number, a zero, and the index.
    Element(usize, [ConstantId; 2]),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Operand {
    Variable(usize),
    Function(usize),
    Constant(ConstantId),
    Inst(usize),
}

pub struct Variable {
    pub name: BString,
    pub ty: TypeId,
    pub pointer: TypeId,
    pub address_space: u32,
    pub is_constant: bool,
    pub initialiser: ConstantId,
    pub align: Align,
}

impl Variable {
    /// DXC leaves group-shared memory external, and makes the rest internal.
    pub fn is_external(&self) -> bool {
        self.address_space != 0
    }
}

pub struct Declaration {
    pub name: BString,
    pub ty: TypeId,
    pub pointer: TypeId,
    /// `None` for the entry.
    pub attributes: Option<Attributes>,
}

/// Besides `nounwind`.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Attributes {
    Plain,
    ReadNone,
    ReadOnly,
    NoDuplicate,
}

impl Attributes {
    pub const ALL: [Self; 4] = [
        Self::Plain,
        Self::ReadNone,
        Self::ReadOnly,
        Self::NoDuplicate,
    ];

    pub fn of(nature: Nature) -> Self {
        match nature {
            Nature::Pure | Nature::Derivative => Self::ReadNone,
            Nature::Constant | Nature::Read | Nature::Sample => Self::ReadOnly,
            Nature::Write | Nature::Wave => Self::Plain,
            Nature::Barrier => Self::NoDuplicate,
        }
    }
}

/// The comments list the operands, and the blocks after an arrow.
#[derive(Clone, Copy)]
pub enum Opcode {
    Binary(BinaryOp),
    Cast(CastOp),
    ICmp(IntPredicate),
    FCmp(FloatPredicate),
    /// Condition, if true, if false.
    Select,
    ExtractValue(u32),
    /// Values → the blocks that they come from.
    Phi,
    /// The constant 1.
    Alloca(Align),
    /// Array, 0, index.
    Element,
    /// With whether it is volatile. Address.
    Load(Align, bool),
    /// Address, value.
    Store(Align, bool),
    AtomicRmw(RmwOp),
    CmpXchg,
    /// Callee, arguments.
    Call,
    Return,
    /// → destination; or condition → if true, if false.
    Branch,
    /// Value, cases → default, a block for each case.
    Switch,
}

pub struct Inst {
    pub opcode: Opcode,
    pub ty: TypeId,
    pub operands: Vec<Operand>,
    pub blocks: Vec<usize>,
    pub is_fast: bool,
}

impl Inst {
    pub fn ends_block(&self) -> bool {
        matches!(
            self.opcode,
            Opcode::Return | Opcode::Branch | Opcode::Switch
        )
    }
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Node {
    String(BString),
    Value(Operand),
    Tuple(Vec<Option<NodeId>>),
}

#[derive(Default)]
pub struct Module {
    pub layout: &'static str,
    pub types: IndexSet<TypeData, FxBuildHasher>,
    pub constants: IndexSet<(TypeId, ConstantData), FxBuildHasher>,
    pub variables: Vec<Variable>,
    /// The first is the entry.
    pub functions: Vec<Declaration>,
    /// The body of the entry, block after block. Only a phi uses a later instruction.
    pub insts: Vec<Inst>,
    pub nodes: IndexSet<Node, FxBuildHasher>,
    pub named_nodes: Vec<(&'static str, NodeId)>,
}

impl Module {
    pub fn ty(&mut self, data: TypeData) -> TypeId {
        self.types.insert_full(data).0
    }

    pub fn scalar(&mut self, ty: Type) -> TypeId {
        self.ty(TypeData::Scalar(ty))
    }

    pub fn structure(&mut self, name: &str, fields: &[Type]) -> TypeId {
        let fields = fields.iter().map(|&field| self.scalar(field)).collect();
        self.ty(TypeData::Struct(name.to_owned(), fields))
    }

    pub fn constant(&mut self, ty: TypeId, data: ConstantData) -> ConstantId {
        self.constants.insert_full((ty, data)).0
    }

    pub fn number(&mut self, ty: Type, bits: u64) -> ConstantId {
        let bits = bits & rcc_ir::low_mask(ty.bits());
        let ty = self.scalar(ty);
        self.constant(ty, ConstantData::Bits(bits))
    }

    pub fn declare(
        &mut self,
        name: &[u8],
        types: Vec<TypeId>,
        attributes: Option<Attributes>,
    ) -> Operand {
        let known = self
            .functions
            .iter()
            .position(|function| function.name == name);
        Operand::Function(known.unwrap_or_else(|| {
            let ty = self.ty(TypeData::Function(types));
            let pointer = self.ty(TypeData::Pointer(ty, 0));
            let name = name.into();
            self.functions.push(Declaration {
                name,
                ty,
                pointer,
                attributes,
            });
            self.functions.len() - 1
        }))
    }

    pub fn type_of(&self, operand: Operand) -> TypeId {
        match operand {
            Operand::Variable(index) => self.variables[index].pointer,
            Operand::Function(index) => self.functions[index].pointer,
            Operand::Constant(id) => self.constants[id].0,
            Operand::Inst(index) => self.insts[index].ty,
        }
    }

    /// What a pointer points to, or the element of an array.
    pub fn inner(&self, ty: TypeId) -> TypeId {
        match self.types[ty] {
            TypeData::Pointer(inner, _) | TypeData::Array(inner, _) => inner,
            _ => ty,
        }
    }

    /// `void` for what is no scalar.
    pub fn as_scalar(&self, ty: TypeId) -> Type {
        match self.types[ty] {
            TypeData::Scalar(scalar) => scalar,
            _ => Type::VOID,
        }
    }

    pub fn has_result(&self, inst: &Inst) -> bool {
        self.types[inst.ty] != TypeData::Scalar(Type::VOID)
    }

    /// For each instruction, how many before it have a result.
    pub fn result_numbers(&self) -> Vec<usize> {
        let count = |next: &mut usize, inst| {
            Some(std::mem::replace(
                next,
                *next + usize::from(self.has_result(inst)),
            ))
        };
        self.insts.iter().scan(0, count).collect()
    }
}
