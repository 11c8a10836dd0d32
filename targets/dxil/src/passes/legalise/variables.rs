//! Makes each variable an array of one scalar type, and each access to it one element at an index.
//!
//! The element is the type that all accesses have, where they agree. Otherwise it is an integer, and
//! the accesses are [fitted](fit) to that.

use indexmap::IndexMap;
use rcc_ir::*;
use rustc_hash::FxBuildHasher;

use super::fit::{self, Cells};
use crate::address::{Place, Root, access_of};
use crate::emit::Emitter;
use crate::passes::data;
use crate::shader::{has_16_bits, is_legal};
use crate::target::GROUP_SHARED;

/// A global, or an alloca with the number of its function.
type Variable = (Root, usize);

#[derive(Default)]
struct Uses {
    /// The types of the aligned accesses, and `void` for any other.
    types: Vec<Type>,
    atomic: Option<Type>,
}

pub fn run(program: &mut Program) -> Result<()> {
    let Program { module, functions } = program;
    let mut variables: IndexMap<Variable, Uses, FxBuildHasher> = IndexMap::default();
    for (number, function) in functions.iter().enumerate() {
        for (inst, place) in accesses(module, function) {
            variables
                .entry(variable(place.root, number))
                .or_default()
                .add(function, inst, &place);
        }
    }
    let mut arrays = IndexMap::<Variable, (Type, u64), FxBuildHasher>::default();
    for (&(root, number), uses) in &variables {
        let function = &mut functions[number];
        let name = module.globals[function.id].name.clone();
        let element = uses.element(has_16_bits(module));
        let length =
            retype(module, function, root, element).map_err(|error| error.in_symbol(&name))?;
        arrays.insert((root, number), (element, length));
    }
    for (number, function) in functions.iter_mut().enumerate() {
        let array = |place: &Place| arrays[&variable(place.root, number)];
        let name = &module.globals[function.id].name;
        fit_accesses(module, function, array).map_err(|error| error.in_symbol(name))?;
    }
    Ok(())
}

fn variable(root: Root, function: usize) -> Variable {
    (
        root,
        if let Root::Global(_) = root {
            0
        } else {
            function
        },
    )
}

/// The accesses of numbers in variables.
fn accesses(module: &Module, function: &Function) -> Vec<(Value, Place)> {
    let place = |inst| {
        access_of(function, inst).filter(|(_, ty)| ty.is_int() || ty.is_float())?;
        let place = Place::new(function, function.operand(inst, 0));
        place
            .root
            .variable_type(module, function)
            .map(|_| (inst, place))
    };
    function.all_insts().filter_map(place).collect()
}

impl Uses {
    fn add(&mut self, function: &Function, inst: Value, place: &Place) {
        let Some((access, ty)) = access_of(function, inst) else {
            return;
        };
        if access.is_atomic() {
            self.atomic = Some(ty);
        }
        let is_whole = is_legal(ty, true) && fit::is_aligned(function, place, access.align, ty);
        let ty = if is_whole { ty } else { Type::VOID };
        if !self.types.contains(&ty) {
            self.types.push(ty);
        }
    }

    fn element(&self, has_16_bits: bool) -> Type {
        let agreed = match self.types[..] {
            [only] => only,
            [first, second] if first.bits() == second.bits() => Type::int(first.bits()),
            _ => Type::VOID,
        };
        let agreed = is_legal(agreed, has_16_bits).then_some(agreed);
        self.atomic.or(agreed).unwrap_or(Type::I32)
    }
}

/// Returns the number of elements.
fn retype(module: &mut Module, function: &mut Function, root: Root, element: Type) -> Result<u64> {
    let size = module.types.size(element);
    let length = data::size_of(module, function, root)?.div_ceil(size).max(1);
    let array = module.types.array(element, length)?;
    match root {
        Root::Global(id) => {
            data::retype_global(module, id, array)?;
            module.globals[id].align = module.globals[id].align.max(Align::new(size));
        }
        Root::Value(alloca) => {
            if let Op::Alloca { align, .. } = function.op(alloca) {
                let (align, one) = (align.max(Align::of(size)), function.int(Type::I32, 1));
                function.set_op(
                    alloca,
                    Op::Alloca {
                        element: array,
                        align,
                    },
                );
                function.set_operand(alloca, 0, one);
            }
        }
    }
    Ok(length)
}

fn fit_accesses(
    module: &Module,
    function: &mut Function,
    array: impl Fn(&Place) -> (Type, u64),
) -> Result<()> {
    for (inst, _) in accesses(module, function) {
        let place = Place::new(function, function.operand(inst, 0));
        let promised = access_of(function, inst).map_or(Align::ONE, |(access, _)| access.align);
        let cells = Cells {
            ty: array(&place).0,
            are_contended: function.ty(function.operand(inst, 0)) == Type::pointer(GROUP_SHARED),
        };
        fit::run(module, function, inst, (&place, promised), cells)?;
    }
    for (inst, place) in accesses(module, function) {
        let (element, length) = array(&place);
        let (e, size) = (&Emitter::before(module, function, inst), element.bits() / 8);
        let index = match place.index(e, size) {
            // The validator refuses an index that is plainly out of bounds, even where it never runs.
            index if e.as_signed(index).is_some_and(|x| x as u64 >= length) => e.word(0),
            index => index,
        };
        let address = e.index(place.root.pointer(e), index, size, Flags::INBOUNDS);
        function.set_operand(inst, 0, address);
    }
    Ok(())
}
