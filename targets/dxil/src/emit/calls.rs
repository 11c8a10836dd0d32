//! Calls of this target's intrinsics and of DXIL's operations, under names that tell their types.

use rcc_ir::*;

use super::Emitter;
use crate::operations::{self, Operation, type_suffix};
use crate::{intrinsics, resource};

impl Emitter<'_> {
    /// A call of `llvm.dx.{name}`, which is in the table of intrinsics.
    pub fn dx(&self, name: &str, ty: Type, arguments: &[Value]) -> Result<Value> {
        let row = intrinsics::find(name).expect("the passes call known intrinsics");
        let mut name = format!("dx.{name}");
        let is_overloaded = |letter: char| !"vbcihf".contains(letter);
        let types = std::iter::once(ty).chain(arguments.iter().map(|&x| self.ty(x)));
        let letters = row.1.chars().filter(|&letter| letter != ':');
        let mut overloads: Vec<Type> = (letters.zip(types))
            .filter_map(|(letter, ty)| is_overloaded(letter).then_some(ty))
            .collect();
        overloads.dedup();
        overloads
            .into_iter()
            .for_each(|ty| mangle(&self.module.types, ty, &mut name));
        self.call(&name, row.2.effects(), ty, arguments)
    }

    /// One of DXIL's operations. The overload is ignored if it has none.
    pub fn operation(
        &self,
        operation: Operation,
        overload: Type,
        ty: Type,
        arguments: &[Value],
    ) -> Result<Value> {
        let row = operation.row();
        let mut name = format!("{}{}", operations::PREFIX, row.name);
        if row.overloads.contains(&overload) {
            name += &format!(".{}", type_suffix(overload));
        } else if !row.overloads.is_empty() {
            return Err(Error::new(format!(
                "DXIL's operation {} does not take the type {overload}",
                row.name
            )));
        }
        self.call(&name, operation.effects(), ty, arguments)
    }

    /// A handle in the form that operations take.
    pub fn untyped(&self, handle: Value) -> Result<Value> {
        let ty = resource::untyped_handle(&self.module.types)?;
        self.dx("resource.casthandle", ty, &[handle])
    }

    fn call(&self, name: &str, effects: Effects, ty: Type, arguments: &[Value]) -> Result<Value> {
        let mut intrinsic = self.module.target_intrinsics.get(name, effects)?;
        if let Intrinsic::Target(own) = &mut intrinsic {
            own.effects = effects;
        }
        Ok(self.inst(Op::intrinsic(intrinsic), ty, arguments))
    }
}

/// Adds a dot and a spelling of `ty` to the name of an intrinsic. It only has to tell types apart.
fn mangle(types: &Types, ty: Type, name: &mut String) {
    let (word, parts) = match types.composite(ty) {
        Some(Composite::Extension {
            name,
            types,
            integers,
        }) => {
            let numbers = integers.iter().map(|number| format!("_{number}"));
            (
                format!("t{name}{}", numbers.collect::<String>()),
                &types[..],
            )
        }
        Some(
            Composite::Struct {
                name: Some(name), ..
            }
            | Composite::Opaque { name },
        ) => (format!("s_{name}"), &[][..]),
        Some(Composite::Struct { fields, .. }) => (format!("sl_{}", fields.len()), &fields[..]),
        Some(Composite::Array { element, length }) => {
            (format!("a{length}"), std::slice::from_ref(element))
        }
        None if ty.is_vector() => (
            format!("v{}{}", ty.lanes(), type_suffix(ty.scalar())),
            &[][..],
        ),
        None => {
            let pointer = ty.address_space().map(|space| format!("p{space}"));
            (pointer.unwrap_or_else(|| type_suffix(ty)), &[][..])
        }
    };
    *name += &format!(".{word}");
    parts.iter().for_each(|&part| mangle(types, part, name));
}
