//! Writes the typed module as the bitcode of LLVM 3.7.
//!
//! Values are numbered in one sequence: variables, functions, constants, and the instructions that have
//! a result. An instruction names its operands by how far back they are.

use rcc_ir::{Align, BinaryOp, CastOp, Type, sign_extend};

use super::bitstream::Bitstream;
use super::typed::*;

mod block {
    pub const MODULE: u64 = 8;
    pub const ATTRIBUTE_LISTS: u64 = 9;
    pub const ATTRIBUTE_GROUPS: u64 = 10;
    pub const CONSTANTS: u64 = 11;
    pub const FUNCTION: u64 = 12;
    pub const SYMBOLS: u64 = 14;
    pub const METADATA: u64 = 15;
    pub const TYPES: u64 = 17;
}

const MAGIC: [u8; 4] = *b"BC\xc0\xde";
const FAST_MATH: u64 = 31;
const SEQUENTIALLY_CONSISTENT: u64 = 6;
const ALL_THREADS: u64 = 1;

enum ModuleRecord {
    Version = 1,
    Triple = 2,
    Layout = 3,
    Variable = 7,
    Function = 8,
}

enum TypeRecord {
    Count = 1,
    Void = 2,
    Float = 3,
    Double = 4,
    Integer = 7,
    Pointer = 8,
    Half = 10,
    Array = 11,
    Vector = 12,
    LiteralStruct = 18,
    StructName = 19,
    NamedStruct = 20,
    Function = 21,
}

enum ConstantRecord {
    SetType = 1,
    Null = 2,
    Undef = 3,
    Integer = 4,
    Float = 6,
    Aggregate = 7,
    InBoundsElement = 20,
    Data = 22,
}

enum MetadataRecord {
    String = 1,
    Value = 2,
    Tuple = 3,
    Name = 4,
    NamedTuple = 10,
}

enum InstRecord {
    BlockCount = 1,
    Binary = 2,
    Cast = 3,
    Return = 10,
    Branch = 11,
    Switch = 12,
    Phi = 16,
    Alloca = 19,
    Load = 20,
    ExtractValue = 26,
    Compare = 28,
    Select = 29,
    Call = 34,
    AtomicRmw = 38,
    Element = 43,
    Store = 44,
    CmpXchg = 46,
}

pub fn write(module: &Module) -> Vec<u8> {
    let writer = Writer {
        module,
        results: module.result_numbers(),
    };
    let mut stream = Bitstream::new(MAGIC);
    stream.block(block::MODULE, |stream| {
        // In version 1, operands are relative.
        stream.record(ModuleRecord::Version as u64, &[1]);
        attributes(stream);
        stream.block(block::TYPES, |stream| writer.types(stream));
        stream.text_record(ModuleRecord::Triple as u64, &[], TRIPLE.as_bytes());
        stream.text_record(ModuleRecord::Layout as u64, &[], module.layout.as_bytes());
        writer.globals(stream);
        stream.block(block::CONSTANTS, |stream| writer.constants(stream));
        stream.block(block::METADATA, |stream| writer.metadata(stream));
        stream.block(block::SYMBOLS, |stream| writer.symbols(stream));
        stream.block(block::FUNCTION, |stream| writer.body(stream));
    });
    stream.finish()
}

/// Each set of attributes is a group, and a list of that one group, numbered from 1.
fn attributes(stream: &mut Bitstream) {
    const GROUP: u64 = 3;
    const LIST: u64 = 2;
    const OF_FUNCTION: u64 = u32::MAX as u64;
    const NOUNWIND: u64 = 18;
    stream.block(block::ATTRIBUTE_GROUPS, |stream| {
        for set in Attributes::ALL {
            let more: &[u64] = match set {
                Attributes::Plain => &[],
                Attributes::ReadNone => &[0, 20],
                Attributes::ReadOnly => &[0, 21],
                Attributes::NoDuplicate => &[0, 12],
            };
            stream.record(
                GROUP,
                &[&[set as u64 + 1, OF_FUNCTION, 0, NOUNWIND], more].concat(),
            );
        }
    });
    stream.block(block::ATTRIBUTE_LISTS, |stream| {
        (Attributes::ALL.iter()).for_each(|&set| stream.record(LIST, &[set as u64 + 1]));
    });
}

/// The sign goes in the lowest bit.
fn signed(value: i64) -> u64 {
    value.unsigned_abs() << 1 | u64::from(value < 0)
}

fn alignment(align: Align) -> u64 {
    u64::from(align.log2()) + 1
}

fn numbers(first: &[u64], rest: &[usize]) -> Vec<u64> {
    first
        .iter()
        .copied()
        .chain(rest.iter().map(|&x| x as u64))
        .collect()
}

struct Writer<'a> {
    module: &'a Module,
    results: Vec<usize>,
}

impl Writer<'_> {
    fn number(&self, operand: Operand) -> u64 {
        let functions = self.module.variables.len();
        let constants = functions + self.module.functions.len();
        (match operand {
            Operand::Variable(index) => index,
            Operand::Function(index) => functions + index,
            Operand::Constant(id) => constants + id,
            Operand::Inst(index) => constants + self.module.constants.len() + self.results[index],
        }) as u64
    }

    /// The type and the number.
    fn typed(&self, operand: Operand) -> [u64; 2] {
        [self.module.type_of(operand) as u64, self.number(operand)]
    }

    fn types(&self, stream: &mut Bitstream) {
        use TypeRecord::*;
        stream.record(Count as u64, &[self.module.types.len() as u64]);
        for ty in &self.module.types {
            let (record, operands) = match ty {
                TypeData::Scalar(Type::VOID) => (Void, vec![]),
                TypeData::Scalar(Type::F16) => (Half, vec![]),
                TypeData::Scalar(Type::F32) => (Float, vec![]),
                TypeData::Scalar(Type::F64) => (Double, vec![]),
                TypeData::Scalar(integer) => (Integer, vec![integer.bits().into()]),
                &TypeData::Pointer(inner, space) => (Pointer, vec![inner as u64, space.into()]),
                &TypeData::Array(element, length) => (Array, vec![length, element as u64]),
                &TypeData::Vector(element, lanes) => (Vector, vec![lanes.into(), element as u64]),
                TypeData::Struct(name, fields) if name.is_empty() => {
                    (LiteralStruct, numbers(&[0], fields))
                }
                TypeData::Struct(name, fields) => {
                    stream.text_record(StructName as u64, &[], name.as_bytes());
                    (NamedStruct, numbers(&[0], fields))
                }
                TypeData::Function(types) => (Function, numbers(&[0], types)),
            };
            stream.record(record as u64, &operands);
        }
    }

    fn globals(&self, stream: &mut Bitstream) {
        const HAS_VALUE_TYPE: u64 = 2;
        const INTERNAL: u64 = 3;
        for variable in &self.module.variables {
            let kind = u64::from(variable.is_constant)
                | HAS_VALUE_TYPE
                | u64::from(variable.address_space) << 2;
            let initialiser = self.number(Operand::Constant(variable.initialiser)) + 1;
            let linkage = if variable.is_external() { 0 } else { INTERNAL };
            let operands = [
                variable.ty as u64,
                kind,
                initialiser,
                linkage,
                alignment(variable.align),
                0,
            ];
            stream.record(ModuleRecord::Variable as u64, &operands);
        }
        for function in &self.module.functions {
            let mut operands = [0; 15];
            operands[0] = function.ty as u64;
            // Whether it is only declared, and its list of attributes.
            operands[2] = function.attributes.is_some().into();
            operands[4] = function.attributes.map_or(0, |set| set as u64 + 1);
            stream.record(ModuleRecord::Function as u64, &operands);
        }
    }

    fn constants(&self, stream: &mut Bitstream) {
        use ConstantRecord::*;
        let (mut current, number) = (None, |&id| self.number(Operand::Constant(id)));
        for (ty, data) in &self.module.constants {
            if current.replace(ty) != Some(ty) {
                stream.record(SetType as u64, &[*ty as u64]);
            }
            let scalar = self.module.as_scalar(*ty);
            let (record, operands) = match data {
                ConstantData::Undef => (Undef, vec![]),
                ConstantData::Zero | ConstantData::Bits(0) => (Null, vec![]),
                &ConstantData::Bits(bits) if scalar.is_float() => (Float, vec![bits]),
                &ConstantData::Bits(bits) => {
                    (Integer, vec![signed(sign_extend(bits, scalar.bits()))])
                }
                ConstantData::Struct(members) => (Aggregate, members.iter().map(number).collect()),
                ConstantData::Array(elements) => (Data, elements.clone()),
                &ConstantData::Element(variable, [zero, index]) => {
                    let operands = [
                        Operand::Variable(variable),
                        Operand::Constant(zero),
                        Operand::Constant(index),
                    ];
                    let array = self.module.variables[variable].ty as u64;
                    (
                        InBoundsElement,
                        [&[array], operands.map(|x| self.typed(x)).as_flattened()].concat(),
                    )
                }
            };
            stream.record(record as u64, &operands);
        }
    }

    fn metadata(&self, stream: &mut Bitstream) {
        use MetadataRecord::*;
        for node in &self.module.nodes {
            match node {
                Node::String(text) => stream.text_record(String as u64, &[], text),
                Node::Value(operand) => stream.record(Value as u64, &self.typed(*operand)),
                Node::Tuple(fields) => {
                    let fields = fields
                        .iter()
                        .map(|field| field.map_or(0, |id| id as u64 + 1));
                    stream.record(Tuple as u64, &fields.collect::<Vec<u64>>());
                }
            }
        }
        for &(name, node) in &self.module.named_nodes {
            stream.text_record(Name as u64, &[], name.as_bytes());
            stream.record(NamedTuple as u64, &[node as u64]);
        }
    }

    fn symbols(&self, stream: &mut Bitstream) {
        const ENTRY: u64 = 1;
        let variables = self.module.variables.iter().map(|variable| &variable.name);
        let functions = self.module.functions.iter().map(|function| &function.name);
        for (number, name) in (0..).zip(variables.chain(functions)) {
            stream.text_record(ENTRY, &[number], name);
        }
    }

    fn body(&self, stream: &mut Bitstream) {
        let blocks = self
            .module
            .insts
            .iter()
            .filter(|inst| inst.ends_block())
            .count();
        stream.record(InstRecord::BlockCount as u64, &[blocks as u64]);
        for (index, inst) in self.module.insts.iter().enumerate() {
            let (record, mut operands) = self.inst(inst, self.number(Operand::Inst(index)));
            operands.extend(inst.is_fast.then_some(FAST_MATH));
            stream.record(record as u64, &operands);
        }
    }

    fn inst(&self, inst: &Inst, own: u64) -> (InstRecord, Vec<u64>) {
        use InstRecord::*;
        const HAS_ALLOCATED_TYPE: u64 = 1 << 6;
        const HAS_FUNCTION_TYPE: u64 = 1 << 15;
        let distances: Vec<u64> = (inst
            .operands
            .iter()
            .map(|&x| own.wrapping_sub(self.number(x))))
        .collect();
        let then = |more: &[u64]| [&distances, more].concat();
        let first_type = || self.module.type_of(inst.operands[0]);
        let (ty, blocks) = (inst.ty as u64, numbers(&[], &inst.blocks));
        match inst.opcode {
            Opcode::Binary(op) => (Binary, then(&[binary_number(op)])),
            Opcode::Cast(op) => (Cast, then(&[ty, cast_number(op)])),
            Opcode::ICmp(predicate) => (
                Compare,
                then(&[[32, 33, 36, 37, 34, 35, 40, 41, 38, 39][predicate as usize]]),
            ),
            Opcode::FCmp(predicate) => (Compare, then(&[predicate as u64])),
            Opcode::Select => (Select, vec![distances[1], distances[2], distances[0]]),
            Opcode::ExtractValue(index) => (ExtractValue, then(&[index.into()])),
            Opcode::Phi => {
                let pairs = distances
                    .iter()
                    .zip(blocks)
                    .flat_map(|(&x, block)| [signed(x as i64), block]);
                (Phi, [ty].into_iter().chain(pairs).collect())
            }
            Opcode::Alloca(align) => {
                let ([count_type, count], array) =
                    (self.typed(inst.operands[0]), self.module.inner(inst.ty));
                (
                    Alloca,
                    vec![
                        array as u64,
                        count_type,
                        count,
                        alignment(align) | HAS_ALLOCATED_TYPE,
                    ],
                )
            }
            Opcode::Element => (
                Element,
                [&[1, self.module.inner(first_type()) as u64], &distances[..]].concat(),
            ),
            Opcode::Load(align, is_volatile) => {
                (Load, then(&[ty, alignment(align), is_volatile.into()]))
            }
            Opcode::Store(align, is_volatile) => {
                (Store, then(&[alignment(align), is_volatile.into()]))
            }
            Opcode::AtomicRmw(op) => (
                AtomicRmw,
                then(&[op as u64, 0, SEQUENTIALLY_CONSISTENT, ALL_THREADS]),
            ),
            Opcode::CmpXchg => (
                CmpXchg,
                then(&[
                    0,
                    SEQUENTIALLY_CONSISTENT,
                    ALL_THREADS,
                    SEQUENTIALLY_CONSISTENT,
                    0,
                ]),
            ),
            Opcode::Call => {
                let start = [0, HAS_FUNCTION_TYPE, self.module.inner(first_type()) as u64];
                (Call, [&start, &distances[..]].concat())
            }
            Opcode::Return => (Return, vec![]),
            Opcode::Branch => (Branch, [blocks, distances].concat()),
            Opcode::Switch => {
                let cases = inst.operands.iter().zip(&blocks).skip(1);
                let cases = cases.flat_map(|(&case, &block)| [self.number(case), block]);
                (
                    Switch,
                    [first_type() as u64, distances[0], blocks[0]]
                        .into_iter()
                        .chain(cases)
                        .collect(),
                )
            }
        }
    }
}

fn binary_number(op: BinaryOp) -> u64 {
    use BinaryOp::*;
    match op {
        Add | FAdd => 0,
        Sub | FSub => 1,
        Mul | FMul => 2,
        UDiv => 3,
        SDiv | FDiv => 4,
        URem => 5,
        SRem | FRem => 6,
        Shl => 7,
        LShr => 8,
        AShr => 9,
        And => 10,
        Or => 11,
        Xor => 12,
    }
}

fn cast_number(op: CastOp) -> u64 {
    use CastOp::*;
    match op {
        Trunc => 0,
        ZExt => 1,
        SExt => 2,
        FpToUi => 3,
        FpToSi => 4,
        UiToFp => 5,
        SiToFp => 6,
        FpTrunc => 7,
        FpExt => 8,
        PtrToInt => 9,
        IntToPtr => 10,
        Bitcast => 11,
        AddrSpaceCast => 12,
    }
}
