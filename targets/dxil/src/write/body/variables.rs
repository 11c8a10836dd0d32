//! Variables, and the typed pointers to their elements.

use rcc_ir::*;

use super::Translator;
use crate::address::access_of;
use crate::shader::Stage;
use crate::target::{GROUP_SHARED, PRIVATE};
use crate::write::typed::{self, ConstantData, Opcode, Operand, TypeData, TypeId};

const MAX_SHARED_BYTES: u64 = 32768;

impl Translator<'_> {
    /// A variable's type, which legalisation has made an array of scalars.
    fn array(&mut self, ty: Type) -> Result<TypeId> {
        let Some(&Composite::Array { element, length }) = self.module.types.composite(ty) else {
            return self.scalar(ty);
        };
        let element = self.scalar(element)?;
        Ok(self.out.ty(TypeData::Array(element, length)))
    }

    pub(super) fn variable(&mut self, id: GlobalId) -> Result<usize> {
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

    /// The address of the element that an access names. A variable alone stands for its first.
    pub(super) fn element(&mut self, address: Value) -> Result<Operand> {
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

    pub(super) fn alloca(&mut self, inst: Value, ty: Type) -> Result<Operand> {
        let (opcode, array) = (Opcode::Alloca(self.module.types.align(ty)), self.array(ty)?);
        let (pointer, count) = (
            self.out.ty(TypeData::Pointer(array, PRIVATE)),
            self.operands(inst)?,
        );
        Ok(self.push(opcode, pointer, count))
    }

    /// Gives the allocas that are accessed as they are the address of their first element.
    pub(super) fn point_at_first_elements(&mut self) {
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

    pub(super) fn address(&mut self, inst: Value, offset: i64) -> Result<Operand> {
        let operands = self.operands(inst)?;
        let pointer = self.element_pointer(operands[0]);
        let size = self.out.as_scalar(self.out.inner(pointer)).bits() / 8;
        let constant = self.number(Type::I32, offset as u64 / u64::from(size.max(1)));
        Ok(self.index(operands[0], operands.get(1).copied().unwrap_or(constant)))
    }
}
