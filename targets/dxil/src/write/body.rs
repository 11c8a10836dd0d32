//! Translates the entry and its variables into the typed module, and refuses whatever legalisation
//! could not remove.

use rcc_analysis::Loops;
use rcc_ir::*;
use rustc_hash::{FxHashMap, FxHashSet};

use super::Interface;
use super::interface::BoundResource;
use super::typed::{self, Attributes, ConstantData, Inst, Opcode, Operand, TypeData, TypeId};
use crate::address::access_of;
use crate::intrinsics::{self, Meaning};
use crate::operations::{self, Operation, type_suffix};
use crate::resource::{Binding, Class, Kind};
use crate::shader::{Model, Stage, is_legal};
use crate::target::{GROUP_SHARED, PRIVATE};

const MAX_SHARED_BYTES: u64 = 32768;
const NATIVE_LAYOUT: &str =
    "e-m:e-p:32:32-i1:32-i8:8-i16:16-i32:32-i64:64-f16:16-f32:32-f64:64-n8:16:32:64";
const PADDED_LAYOUT: &str =
    "e-m:e-p:32:32-i1:32-i8:32-i16:32-i32:32-i64:64-f16:32-f32:32-f64:64-n8:16:32:64";

pub fn translate(
    module: &Module,
    function: &Function,
    interface: &Interface,
) -> Result<typed::Module> {
    check_loops(function)?;
    let order = reverse_postorder(function);
    let mut translator = Translator {
        module,
        function,
        interface,
        out: typed::Module::default(),
        blocks: order.iter().copied().zip(0..).collect(),
        values: FxHashMap::default(),
        variables: FxHashMap::default(),
        first_elements: FxHashMap::default(),
        non_uniform: non_uniform_values(module, function),
        shared_bytes: 0,
    };
    let out = &mut translator.out;
    out.layout = if interface.has_16_bits {
        NATIVE_LAYOUT
    } else {
        PADDED_LAYOUT
    };
    let void = out.scalar(Type::VOID);
    out.declare(&interface.name, vec![void], None);
    let insts = || order.iter().flat_map(|&block| function.insts(block));
    let is_alloca = |inst: &Value| matches!(function.op(*inst), Op::Alloca { .. });
    translator.add(insts().filter(is_alloca))?;
    translator.point_at_first_elements();
    translator.add(insts().filter(|inst| !is_alloca(inst)))?;
    for phi in insts().filter(|&inst| function.op(inst) == Op::Phi) {
        if let Operand::Inst(index) = translator.values[&phi] {
            translator.out.insts[index].operands = translator.operands(phi)?;
        }
    }
    Ok(translator.out)
}

fn check_loops(function: &Function) -> Result<()> {
    let loops = Loops::new(function, &Dominators::new(function));
    match loops
        .all()
        .all(|id| loops.exits(function, id).next().is_some())
    {
        true => Ok(()),
        false => Err(Error::new("DXIL cannot express a loop that never ends")),
    }
}

/// The integers that are computed from an index that is marked as differing between threads.
fn non_uniform_values(module: &Module, function: &Function) -> FxHashSet<Value> {
    let is_mark = |&inst: &Value| {
        intrinsics::meaning(module, function, inst) == Some(Meaning::NonUniformIndex)
    };
    let mut work: Vec<Value> = function.all_insts().filter(is_mark).collect();
    let (users, mut found) = (Users::new(function), FxHashSet::default());
    while let Some(value) = work.pop() {
        if found.insert(value) {
            work.extend(
                users
                    .of(function, value)
                    .filter(|&user| function.ty(user).is_int()),
            );
        }
    }
    found
}

struct Translator<'a> {
    module: &'a Module,
    function: &'a Function,
    interface: &'a Interface,
    out: typed::Module,
    blocks: FxHashMap<Block, usize>,
    values: FxHashMap<Value, Operand>,
    variables: FxHashMap<GlobalId, usize>,
    first_elements: FxHashMap<Value, Operand>,
    non_uniform: FxHashSet<Value>,
    shared_bytes: u64,
}

impl Translator<'_> {
    fn scalar(&mut self, ty: Type) -> Result<TypeId> {
        if ty == Type::VOID || is_legal(ty, self.interface.has_16_bits) {
            return Ok(self.out.scalar(ty));
        }
        let ty = self.module.types.display(ty);
        Err(Error::new(format!(
            "DXIL cannot express this use of the type {ty}"
        )))
    }

    /// A variable's type, which legalisation has made an array of scalars.
    fn array(&mut self, ty: Type) -> Result<TypeId> {
        let Some(&Composite::Array { element, length }) = self.module.types.composite(ty) else {
            return self.scalar(ty);
        };
        let element = self.scalar(element)?;
        Ok(self.out.ty(TypeData::Array(element, length)))
    }

    fn number(&mut self, ty: Type, bits: impl Into<u64>) -> Operand {
        Operand::Constant(self.out.number(ty, bits.into()))
    }

    fn variable(&mut self, id: GlobalId) -> Result<usize> {
        if let Some(&known) = self.variables.get(&id) {
            return Ok(known);
        }
        let global = &self.module.globals[id];
        let refuse =
            |fault: &str| Error::new(format!("DXIL cannot express @{}: {fault}", global.name));
        let GlobalKind::Variable {
            ty,
            ref initializer,
            constant,
            ..
        } = global.kind
        else {
            return Err(refuse("it is used as data, and is no variable"));
        };
        let array = self.array(ty)?;
        let data = initializer
            .as_ref()
            .map(|initialiser| self.initialiser(initialiser));
        let (address_space, data) = match (global.address_space, data) {
            (_, Some(data)) if constant => (PRIVATE, data),
            (PRIVATE, Some(data)) => (PRIVATE, data),
            // Clang gives group-shared memory zeros that the source never asked for.
            (GROUP_SHARED, None | Some(ConstantData::Zero | ConstantData::Undef)) => {
                self.reserve_shared(self.module.types.size(ty))?;
                (GROUP_SHARED, ConstantData::Undef)
            }
            (GROUP_SHARED, _) => return Err(refuse("group-shared memory has no initial value")),
            (_, None) => return Err(refuse("it has no definition, and is in no constant buffer")),
            _ => {
                return Err(refuse(
                    "a variable is in address space 0, or 3 if a group shares it",
                ));
            }
        };
        let variable = typed::Variable {
            name: match global.name.is_empty() || global.name.starts_with(b"dx.") {
                true => format!("variable.{}", id.index()).into(),
                false => global.name.clone(),
            },
            ty: array,
            pointer: self.out.ty(TypeData::Pointer(array, address_space)),
            address_space,
            is_constant: constant && address_space == PRIVATE,
            initialiser: self.out.constant(array, data),
            align: self.module.types.align(ty),
        };
        self.variables.insert(id, self.out.variables.len());
        self.out.variables.push(variable);
        Ok(self.out.variables.len() - 1)
    }

    fn initialiser(&self, constant: &Constant) -> ConstantData {
        if constant.is_undefined() || constant.is_zero() {
            return ConstantData::Zero;
        }
        let elements = (0..).map_while(|index| constant.member(&self.module.types, index));
        ConstantData::Array(
            elements
                .map(|x| x.as_bits().map_or(0, |bits| bits.word(0)))
                .collect(),
        )
    }

    fn reserve_shared(&mut self, bytes: u64) -> Result<()> {
        self.shared_bytes += bytes;
        if self.interface.shader.stage != Stage::Compute {
            return Err(Error::new("only a compute shader has group-shared memory"));
        }
        if self.shared_bytes > MAX_SHARED_BYTES {
            return Err(Error::new(
                "group-shared memory is over Direct3D's limit of 32,768 bytes",
            ));
        }
        Ok(())
    }

    fn operand(&mut self, value: Value) -> Result<Operand> {
        if let Some(&known) = self.values.get(&value) {
            return Ok(known);
        }
        let (op, ty) = (self.function.op(value), self.function.ty(value));
        if let Op::Global { id, offset: 0 } = op {
            return self.variable(id).map(Operand::Variable);
        }
        // Operations take bytes as constant arguments.
        let id = if ty == Type::I8 {
            self.out.scalar(ty)
        } else {
            self.scalar(ty)?
        };
        let constant = self.function.as_constant(value);
        let bits = constant.as_ref().and_then(Constant::as_bits);
        let data = bits.map_or(ConstantData::Undef, |bits| ConstantData::Bits(bits.word(0)));
        Ok(Operand::Constant(self.out.constant(id, data)))
    }

    fn operands(&mut self, inst: Value) -> Result<Vec<Operand>> {
        let function = self.function;
        function.operands(inst).map(|x| self.operand(x)).collect()
    }

    /// The address of the element that an access names. A variable alone stands for its first.
    fn element(&mut self, address: Value) -> Result<Operand> {
        match self.function.op(address) {
            Op::Global { id, offset } => {
                let variable = self.variable(id)?;
                let pointer = self.element_pointer(Operand::Variable(variable));
                let size = self.out.as_scalar(self.out.inner(pointer)).bits() / 8;
                let index = self
                    .out
                    .number(Type::I32, offset as u64 / u64::from(size.max(1)));
                let element =
                    ConstantData::Element(variable, [self.out.number(Type::I32, 0), index]);
                Ok(Operand::Constant(self.out.constant(pointer, element)))
            }
            Op::Alloca { .. } => Ok(self.first_elements[&address]),
            _ => self.operand(address),
        }
    }

    fn element_pointer(&mut self, array: Operand) -> TypeId {
        let ty = self.out.type_of(array);
        let space = if let TypeData::Pointer(_, space) = self.out.types[ty] {
            space
        } else {
            PRIVATE
        };
        self.out
            .ty(TypeData::Pointer(self.out.inner(self.out.inner(ty)), space))
    }

    fn index(&mut self, array: Operand, index: Operand) -> Operand {
        let (ty, zero) = (self.element_pointer(array), self.number(Type::I32, 0u32));
        self.push(Opcode::Element, ty, vec![array, zero, index])
    }

    fn alloca(&mut self, inst: Value, ty: Type) -> Result<Operand> {
        let (opcode, array) = (Opcode::Alloca(self.module.types.align(ty)), self.array(ty)?);
        let (pointer, count) = (
            self.out.ty(TypeData::Pointer(array, PRIVATE)),
            self.operands(inst)?,
        );
        Ok(self.push(opcode, pointer, count))
    }

    /// Gives the allocas that are accessed as they are the address of their first element.
    fn point_at_first_elements(&mut self) {
        let function = self.function;
        for inst in function
            .all_insts()
            .filter(|&x| access_of(function, x).is_some())
        {
            let address = function.operand(inst, 0);
            if matches!(function.op(address), Op::Alloca { .. })
                && !self.first_elements.contains_key(&address)
            {
                let zero = self.number(Type::I32, 0u32);
                let first = self.index(self.values[&address], zero);
                self.first_elements.insert(address, first);
            }
        }
    }

    fn address(&mut self, inst: Value, offset: i64) -> Result<Operand> {
        let operands = self.operands(inst)?;
        let pointer = self.element_pointer(operands[0]);
        let size = self.out.as_scalar(self.out.inner(pointer)).bits() / 8;
        let constant = self.number(Type::I32, offset as u64 / u64::from(size.max(1)));
        Ok(self.index(operands[0], operands.get(1).copied().unwrap_or(constant)))
    }

    fn push(&mut self, opcode: Opcode, ty: TypeId, operands: Vec<Operand>) -> Operand {
        let (blocks, is_fast) = (Vec::new(), false);
        self.out.insts.push(Inst {
            opcode,
            ty,
            operands,
            blocks,
            is_fast,
        });
        Operand::Inst(self.out.insts.len() - 1)
    }

    fn add(&mut self, insts: impl Iterator<Item = Value>) -> Result<()> {
        for inst in insts {
            let result = self.inst(inst)?;
            self.values.extend(result.map(|operand| (inst, operand)));
        }
        Ok(())
    }

    /// `None` if it leaves no value behind.
    fn inst(&mut self, inst: Value) -> Result<Option<Operand>> {
        let (function, op) = (self.function, self.function.op(inst));
        let ty = function.ty(inst);
        let align = |ty: Type| self.module.types.align(ty);
        let opcode = match op {
            Op::Intrinsic(intrinsic, _) => return self.call(inst, intrinsic),
            Op::Address { offset, .. } => return self.address(inst, offset).map(Some),
            Op::Alloca { element, .. } => return self.alloca(inst, element).map(Some),
            Op::Binary(op) => Opcode::Binary(op),
            Op::Cast(op) => Opcode::Cast(op),
            Op::ICmp(predicate) => Opcode::ICmp(predicate),
            Op::FCmp(predicate) => Opcode::FCmp(predicate),
            Op::Select => Opcode::Select,
            Op::ExtractValue(index) => Opcode::ExtractValue(index),
            Op::Phi => Opcode::Phi,
            Op::Load(access) => Opcode::Load(align(ty), access.volatile),
            Op::Store(access) => Opcode::Store(
                align(function.ty(function.operand(inst, 1))),
                access.volatile,
            ),
            Op::AtomicRmw(op, _) => Opcode::AtomicRmw(op),
            Op::CmpXchg { .. } => Opcode::CmpXchg,
            Op::Return => Opcode::Return,
            Op::Jump | Op::Branch => Opcode::Branch,
            Op::Switch => Opcode::Switch,
            _ => {
                return Err(Error::new(format!(
                    "DXIL cannot express this '{}'",
                    op.keyword()
                )));
            }
        };
        self.plain(inst, opcode).map(Some)
    }

    /// An instruction that keeps its operands.
    fn plain(&mut self, inst: Value, opcode: Opcode) -> Result<Operand> {
        let function = self.function;
        let ty = match opcode {
            Opcode::CmpXchg => self
                .out
                .structure("", &[function.ty(function.operand(inst, 1)), Type::I1]),
            _ => self.scalar(function.ty(inst))?,
        };
        let is_access = access_of(function, inst).is_some();
        let mut operands = Vec::new();
        for (index, operand) in function.operands(inst).enumerate() {
            match opcode {
                Opcode::Phi => {}
                _ if is_access && index == 0 => operands.push(self.element(operand)?),
                _ => operands.push(self.operand(operand)?),
            }
        }
        let block = function.block_of(inst).unwrap_or_default();
        let edges = match opcode {
            Opcode::Phi => function.predecessors(block),
            Opcode::Branch | Opcode::Switch => function.successors(block),
            _ => &[],
        };
        let blocks = edges.iter().map(|edge| self.blocks[&edge.block]).collect();
        let takes_flags = matches!(opcode, Opcode::Binary(_) | Opcode::FCmp(_));
        let is_fast = takes_flags && function.flags(inst).contains(Flags::FAST);
        self.out.insts.push(Inst {
            opcode,
            ty,
            operands,
            blocks,
            is_fast,
        });
        Ok(Operand::Inst(self.out.insts.len() - 1))
    }

    fn call(&mut self, inst: Value, intrinsic: Intrinsic) -> Result<Option<Operand>> {
        let (module, function) = (self.module, self.function);
        if let Some((operation, overload)) = Operation::of(module, function, inst) {
            let (ty, arguments) = (
                self.result_type(operation, function.ty(inst))?,
                self.operands(inst)?,
            );
            return Ok(Some(self.operation(operation, overload, ty, arguments)));
        }
        match intrinsics::meaning(module, function, inst) {
            Some(Meaning::Binding) => Ok(None),
            Some(Meaning::NonUniformIndex) => self.operand(function.operand(inst, 0)).map(Some),
            Some(Meaning::CastHandle) => self.handle(inst).map(Some),
            _ => Err(intrinsics::unsupported(module, intrinsic)),
        }
    }

    /// The structures that operations give have fixed names.
    fn result_type(&mut self, operation: Operation, ty: Type) -> Result<TypeId> {
        let fields: Vec<Type> = self
            .module
            .types
            .members(ty)
            .map(|member| member.0)
            .collect();
        let Some(suffix) = fields.first().map(|&first| type_suffix(first)) else {
            return self.scalar(ty);
        };
        let name = match operation {
            Operation::SplitDouble => "splitdouble".to_owned(),
            Operation::WaveActiveBallot => "fouri32".to_owned(),
            Operation::GetDimensions => "Dimensions".to_owned(),
            Operation::CBufferLoadLegacy if fields.len() == 8 => format!("CBufRet.{suffix}.8"),
            Operation::CBufferLoadLegacy => format!("CBufRet.{suffix}"),
            _ => format!("ResRet.{suffix}"),
        };
        Ok(self.out.structure(&format!("dx.types.{name}"), &fields))
    }

    fn operation(
        &mut self,
        operation: Operation,
        overload: Type,
        ty: TypeId,
        mut arguments: Vec<Operand>,
    ) -> Operand {
        let row = operation.row();
        let mut name = format!("{}{}", operations::PREFIX, row.class);
        if overload != Type::VOID {
            name += &format!(".{}", type_suffix(overload));
        }
        arguments.insert(0, self.number(Type::I32, row.number));
        let types = [ty]
            .into_iter()
            .chain(arguments.iter().map(|&x| self.out.type_of(x)))
            .collect();
        let callee = self
            .out
            .declare(name.as_bytes(), types, Some(Attributes::of(row.nature)));
        arguments.insert(0, callee);
        self.push(Opcode::Call, ty, arguments)
    }

    /// DXIL names a register of the space, where the IR has an index into the range.
    fn register(&mut self, slot: Value, first: u32) -> Result<Operand> {
        if let Some(slot) = self.function.as_unsigned(slot) {
            return Ok(self.number(Type::I32, slot + u64::from(first)));
        }
        let operands = vec![self.operand(slot)?, self.number(Type::I32, first)];
        let word = self.out.scalar(Type::I32);
        Ok(if first == 0 {
            operands[0]
        } else {
            self.push(Opcode::Binary(BinaryOp::Add), word, operands)
        })
    }

    fn record(&mut self, name: &str, fields: &[(Type, u32)]) -> Operand {
        let types: Vec<Type> = fields.iter().map(|field| field.0).collect();
        let ty = self.out.structure(name, &types);
        let members = fields
            .iter()
            .map(|&(ty, bits)| self.out.number(ty, bits.into()))
            .collect();
        Operand::Constant(self.out.constant(ty, ConstantData::Struct(members)))
    }

    fn handle(&mut self, cast: Value) -> Result<Operand> {
        let bound = self.interface.resource(self.function, cast)?;
        let (binding, class) = (bound.binding, bound.resource.class as u32);
        let slot = self
            .function
            .operand(self.function.operand(cast, 0), Binding::SLOT);
        if self
            .function
            .as_unsigned(slot)
            .is_some_and(|slot| slot >= binding.count.into())
        {
            return Err(Error::new(format!(
                "an index into the resources '{}' is out of range",
                bound.name
            )));
        }
        let register = match binding.count {
            1 => self.number(Type::I32, binding.first),
            _ => self.register(slot, binding.first)?,
        };
        let varies = self.number(Type::I1, self.non_uniform.contains(&slot));
        let byte = self.out.scalar(Type::I8);
        let bytes = self.out.ty(TypeData::Pointer(byte, PRIVATE));
        let ty = self
            .out
            .ty(TypeData::Struct("dx.types.Handle".into(), vec![bytes]));
        if self.interface.shader.model < Model::ANNOTATED_HANDLES {
            let arguments = vec![
                self.number(Type::I8, class),
                self.number(Type::I32, bound.id),
                register,
                varies,
            ];
            return Ok(self.operation(Operation::CreateHandle, Type::VOID, ty, arguments));
        }
        let [first, last, space] =
            [binding.first, binding.last(), binding.space].map(|x| (Type::I32, x));
        let range = self.record("dx.types.ResBind", &[first, last, space, (Type::I8, class)]);
        let plain = self.operation(
            Operation::CreateHandleFromBinding,
            Type::VOID,
            ty,
            vec![range, register, varies],
        );
        let properties = self.record(
            "dx.types.ResourceProperties",
            &properties(bound).map(|x| (Type::I32, x)),
        );
        Ok(self.operation(
            Operation::AnnotateHandle,
            Type::VOID,
            ty,
            vec![plain, properties],
        ))
    }
}

/// The two words with which a handle is annotated.
fn properties(bound: &BoundResource) -> [u32; 2] {
    let resource = &bound.resource;
    let basics = resource.kind as u32
        | u32::from(resource.class == Class::Writable) << 12
        | u32::from(resource.is_ordered) << 13
        | u32::from(resource.compares || bound.counter.is_some()) << 15;
    let details = match resource.kind {
        Kind::Structured | Kind::Constants => resource.stride,
        Kind::Bytes | Kind::Sampler => 0,
        _ => {
            u32::from(resource.component_number())
                | resource.components().1 << 8
                | resource.samples << 16
        }
    };
    [basics, details]
}
