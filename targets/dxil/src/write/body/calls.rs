//! Calls of DXIL's operations, and the handles that they take.

use rcc_ir::*;
use rustc_hash::FxHashSet;

use super::Translator;
use crate::intrinsics::{self, Meaning};
use crate::operations::{self, Operation, type_suffix};
use crate::resource::{Binding, Class, Kind};
use crate::shader::Model;
use crate::target::PRIVATE;
use crate::write::interface::BoundResource;
use crate::write::typed::{Attributes, ConstantData, Opcode, Operand, TypeData, TypeId};

/// The integers that are computed from an index that is marked as differing between threads.
pub(super) fn non_uniform_values(module: &Module, function: &Function) -> FxHashSet<Value> {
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

impl Translator<'_> {
    pub(super) fn call(&mut self, inst: Value, intrinsic: Intrinsic) -> Result<Option<Operand>> {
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
