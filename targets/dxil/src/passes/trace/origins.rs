//! Finds the variables and bindings that each pointer and handle may come from.
//!
//! Facts flow forwards until nothing changes. Memory is not told apart: a load may give anything of
//! its type that is stored anywhere.

use indexmap::IndexSet;
use rcc_ir::*;
use rustc_hash::{FxBuildHasher, FxHashMap};
use smallvec::SmallVec;

use super::tokens;
use crate::address::Root;
use crate::emit::Emitter;
use crate::intrinsics::{self, Meaning};
use crate::resource::{Binding, Class, Resource, is_handle};
use crate::target::{CONSTANT_BUFFER, PRIVATE};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Origin {
    Variable(Root),
    Resource(Binding),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Facts {
    /// Their numbers, which start at 1, in order.
    pub origins: SmallVec<[u32; 2]>,
    /// What its offset is sure to be a multiple of.
    pub granule: Align,
    pub is_in_bounds: bool,
    /// Whether it is a plain chain of offsets from its one origin.
    pub is_direct: bool,
    /// Or else a handle.
    pub is_pointer: bool,
}

impl Facts {
    fn nothing(ty: Type) -> Facts {
        Facts {
            origins: SmallVec::new(),
            granule: Align::of(16),
            is_in_bounds: true,
            is_direct: false,
            is_pointer: ty.is_pointer(),
        }
    }

    fn add(&mut self, other: &Facts) {
        self.origins.extend_from_slice(&other.origins);
        self.origins.sort_unstable();
        self.origins.dedup();
        self.granule = self.granule.min(other.granule);
        self.is_in_bounds &= other.is_in_bounds;
    }
}

/// How an instruction makes a pointer or handle.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Step {
    Variable,
    Binding,
    Element,
    Offset { scale: i32, offset: i64 },
    Same,
    Phi,
    Select,
    Load,
    Unknown,
}

impl Step {
    pub fn of(module: &Module, function: &Function, inst: Value) -> Step {
        match (
            function.op(inst),
            intrinsics::meaning(module, function, inst),
        ) {
            (_, Some(Meaning::Binding | Meaning::ImplicitBinding)) => Step::Binding,
            (_, Some(Meaning::Pointer)) => Step::Element,
            (Op::Alloca { .. }, _) => Step::Variable,
            (Op::Address { scale, offset }, _) => Step::Offset { scale, offset },
            (Op::Freeze | Op::Cast(CastOp::AddrSpaceCast | CastOp::Bitcast), _) => Step::Same,
            (Op::Phi, _) => Step::Phi,
            (Op::Select, _) => Step::Select,
            (Op::Load(_), _) => Step::Load,
            _ => Step::Unknown,
        }
    }
}

#[derive(Default)]
pub struct Origins {
    origins: IndexSet<Origin, FxBuildHasher>,
    /// A call that makes a handle for each binding.
    makers: FxHashMap<Binding, Value>,
    facts: FxHashMap<Value, Facts>,
    stored: FxHashMap<Type, Facts>,
}

impl Origins {
    /// `insts` are in reverse postorder.
    pub fn new(module: &Module, function: &Function, insts: &[Value]) -> Result<Origins> {
        let is_traced = |value: Value| {
            function.ty(value).is_pointer() || is_handle(&module.types, function.ty(value))
        };
        let mut this = Origins::default();
        for initialiser in module
            .globals
            .values()
            .filter_map(Global::defining_constant)
        {
            for (ty, id, offset) in tokens::addresses_in(initialiser) {
                let facts = this.of_origin(Origin::Variable(Root::Global(id)), ty, offset);
                tokens::check(module, function, &this, &facts)?;
                this.store(ty, &facts);
            }
        }
        let mut flows = Vec::new();
        for &inst in insts {
            for value in function
                .operands(inst)
                .chain([inst])
                .filter(|&x| is_traced(x))
            {
                if !this.facts.contains_key(&value) {
                    let facts = this.start(module, function, value)?;
                    this.facts.insert(value, facts);
                }
            }
            let is_store = matches!(function.op(inst), Op::Store(_));
            if is_traced(if is_store {
                function.operand(inst, 1)
            } else {
                inst
            }) {
                flows.push((inst, Step::of(module, function, inst)));
            }
        }
        while (flows.iter()).fold(false, |any, &(inst, step)| {
            this.flow(function, inst, step) | any
        }) {}
        Ok(this)
    }

    fn of_origin(&mut self, origin: Origin, ty: Type, offset: i64) -> Facts {
        let mut facts = Facts::nothing(ty);
        facts
            .origins
            .push(self.origins.insert_full(origin).0 as u32 + 1);
        facts.granule = facts.granule.at_offset(offset as u64);
        facts.is_direct = true;
        facts
    }

    /// What is known of a value before anything has flowed into it.
    fn start(&mut self, module: &Module, function: &Function, value: Value) -> Result<Facts> {
        let (op, ty) = (function.op(value), function.ty(value));
        if let Some(binding) = Binding::of(module, function, value)? {
            self.makers.entry(binding).or_insert(value);
            return Ok(self.of_origin(Origin::Resource(binding), ty, 0));
        }
        Ok(match (op, Step::of(module, function, value)) {
            (Op::Global { id, offset }, _) => {
                self.of_origin(Origin::Variable(Root::Global(id)), ty, offset)
            }
            (_, Step::Variable) => self.of_origin(Origin::Variable(Root::Value(value)), ty, 0),
            (Op::Zero | Op::Undef | Op::Poison, _) => Facts::nothing(ty),
            (_, Step::Unknown) if ty.is_pointer() => {
                return Err(uninferable(format_args!(
                    "it comes from '{}'",
                    op.keyword()
                )));
            }
            (_, Step::Unknown) => {
                return Err(Error::new("a handle cannot be traced to its binding"));
            }
            _ => Facts::nothing(ty),
        })
    }

    /// Returns whether that added anything.
    fn store(&mut self, ty: Type, facts: &Facts) -> bool {
        let stored = self.stored.entry(ty).or_insert_with(|| Facts::nothing(ty));
        let before = stored.clone();
        stored.add(facts);
        *stored != before
    }

    /// Returns whether anything changed.
    fn flow(&mut self, function: &Function, inst: Value, step: Step) -> bool {
        if let Op::Store(_) = function.op(inst) {
            let value = function.operand(inst, 1);
            return self.store(function.ty(value), &self.facts[&value].clone());
        }
        let mut facts = self.facts[&inst].clone();
        let mut sources = function.operands(inst).filter_map(|x| self.facts.get(&x));
        match step {
            Step::Variable | Step::Binding | Step::Unknown => return false,
            Step::Load => (self.stored.get(&function.ty(inst)).iter()).for_each(|x| facts.add(x)),
            Step::Phi | Step::Select | Step::Same => sources.by_ref().for_each(|x| facts.add(x)),
            Step::Element | Step::Offset { .. } => {
                let base = &self.facts[&function.operand(inst, 0)];
                facts.add(base);
                facts.is_direct = base.is_direct;
            }
        }
        drop(sources);
        if let Step::Offset { scale, offset } = step {
            facts.granule = facts
                .granule
                .at_offset(offset as u64)
                .at_offset(scale as u64);
            facts.is_in_bounds &= scale == 0 || function.flags(inst).contains(Flags::INBOUNDS);
        }
        self.facts.insert(inst, facts.clone()) != Some(facts)
    }

    /// `None` for what is neither a pointer nor a handle, and for what has been made since.
    pub fn facts(&self, value: Value) -> Option<&Facts> {
        self.facts.get(&value)
    }

    pub fn origin(&self, number: u32) -> Origin {
        self.origins[number as usize - 1]
    }

    pub fn number(&self, origin: Origin) -> u32 {
        self.origins
            .get_index_of(&origin)
            .map_or(0, |index| index as u32 + 1)
    }

    /// Fails unless `value` refers to something, in one address space.
    pub fn check_use(&self, module: &Module, function: &Function, value: Value) -> Result<()> {
        let origins = self.facts[&value].origins.iter();
        let spaces = origins.map(|&number| match self.origin(number) {
            Origin::Variable(Root::Global(id)) => Ok(module.globals[id].address_space),
            Origin::Variable(Root::Value(_)) => Ok(PRIVATE),
            Origin::Resource(binding) => Ok(address_space(&Resource::new(
                &module.types,
                binding.handle,
            )?)),
        });
        let spaces: Vec<u32> = spaces.collect::<Result<_>>()?;
        let Some(first) = spaces.first() else {
            return Err(match function.ty(value).is_pointer() {
                true => uninferable("it points into no variable or bound resource"),
                false => Error::new("a handle is used that is never given a binding"),
            });
        };
        match spaces.iter().find(|&space| space != first) {
            Some(other) => Err(uninferable(format_args!("it may be {first} or {other}"))),
            None => Ok(()),
        }
    }

    /// A handle for this slot of a binding. A choice may differ between threads, and says so.
    pub fn handle(&self, e: &Emitter, binding: Binding, slot: Value) -> Result<Value> {
        let maker = self.makers[&binding];
        let mut arguments = e.operands(maker);
        arguments[Binding::SLOT] = match e.as_signed(slot) {
            _ if binding.count == 1 => e.word(0),
            Some(_) => slot,
            None => e.dx("resource.nonuniformindex", Type::I32, &[slot])?,
        };
        if !matches!(e.op(arguments[4]), Op::Global { .. }) {
            arguments[4] = e.zero(e.ty(arguments[4]));
        }
        Ok(e.inst(e.op(maker), binding.handle, &arguments))
    }
}

/// The address of a resource's element.
pub fn element(e: &Emitter, handle: Value, coordinates: &[Value]) -> Result<Value> {
    let resource = Resource::new(&e.module.types, e.ty(handle))?;
    let index = match resource.kind.coordinates().min(3) {
        1 => coordinates[0],
        count => e.assemble(Type::I32.vector(count), &coordinates[..count as usize]),
    };
    e.dx(
        "resource.getpointer",
        Type::pointer(address_space(&resource)),
        &[handle, index],
    )
}

fn address_space(resource: &Resource) -> u32 {
    if resource.class == Class::Constants {
        CONSTANT_BUFFER
    } else {
        PRIVATE
    }
}

pub fn uninferable(cause: impl std::fmt::Display) -> Error {
    Error::new(format!(
        "the address space of a pointer cannot be inferred: {cause}"
    ))
}
