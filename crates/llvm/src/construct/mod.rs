//! What the readers of text and bitcode share: how LLVM's instructions become the IR's, how older
//! releases are brought up to date, and which attributes are kept, dropped or refused.
//!
//! Errors here have no place. Each reader adds its own.

mod addresses;
pub mod attributes;
mod calls;
pub mod constants;
mod control;
pub mod indexes;
mod intrinsics;

use std::sync::Arc;

use rcc_ir::*;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

pub use addresses::Index;
pub use calls::Callee;
pub use control::branch_weights;
pub use intrinsics::{Meaning, declare_intrinsic, is_intrinsic};

use crate::meaningful_flags;

/// An empty module. `own` is the triple that it states, and `wanted` the one that replaces that.
pub fn empty_module<E>(
    wanted: Option<&Triple>,
    own: Option<Result<Triple, E>>,
    layout: Option<Result<DataLayout, E>>,
) -> Result<Module, E> {
    // A layout that was written for another architecture says nothing of this one.
    let is_own = |triple: &Triple| match &own {
        Some(Ok(own)) => own.architecture() == triple.architecture(),
        own => own.is_none(),
    };
    let layout = layout.filter(|_| wanted.is_none_or(is_own));
    let triple = match wanted {
        Some(triple) => triple.clone(),
        None => own.unwrap_or_else(|| Ok(Triple::host()))?,
    };
    let layout = layout.unwrap_or_else(|| Ok(triple.default_layout()))?;
    Ok(Module::new(triple, layout))
}

pub fn vector_type(element: Type, lanes: u64) -> Result<Type> {
    let limit = Type::MAX_LANES;
    if !(1..=limit.into()).contains(&lanes) {
        let message = format!("a vector must have from 1 to the limit of {limit} lanes");
        return Err(Error::new(message));
    }
    if !element.is_primitive() || element.is_vector() {
        return Err(Error::new(
            "a vector can only hold integers, floats or pointers",
        ));
    }
    Ok(element.vector(lanes as u32))
}

/// Memory that one thread keeps from one body to the next, for one module.
#[derive(Default)]
pub struct Memory {
    /// The operands of the call being read, without its callee.
    pub arguments: Vec<Value>,
    pub params: Vec<Param>,
    bodies_begun: usize,
    /// The functions whose declarations have been found to say nothing of how arguments are passed.
    has_plain_abi: SecondaryMap<GlobalId, bool>,
    signatures: FxHashMap<Arc<Signature>, calls::KnownSignature>,
    /// For each block, the last phi that named it, with the value, and how many more times the phi
    /// named it than it has edges to the phi.
    named: SecondaryMap<Block, (Value, Value, u32)>,
}

/// A function body in the making.
pub struct Construction<'a> {
    pub module: &'a Module,
    pub memory: &'a mut Memory,
    pub function: Function,
    /// Where instructions are appended.
    pub block: Block,
}

impl<'a> Construction<'a> {
    /// Makes room for this many values and blocks.
    pub fn new(
        module: &'a Module,
        id: GlobalId,
        (values, blocks): (usize, usize),
        memory: &'a mut Memory,
    ) -> Self {
        let signature = module.globals[id].signature();
        let signature = signature.expect("a body belongs to a function");
        let function = Function::with_capacity(id, signature, values, blocks);
        memory.bodies_begun += 1;
        memory.named.clear();
        Construction {
            module,
            memory,
            block: function.entry(),
            function,
        }
    }

    #[inline]
    pub fn emit(&mut self, op: Op, ty: Type, operands: &[Value]) -> Value {
        self.function.create_last(self.block, op, ty, operands)
    }

    #[inline]
    pub fn emit_flagged(&mut self, op: Op, ty: Type, operands: &[Value], flags: Flags) -> Value {
        let inst = self.emit(op, ty, operands);
        if !flags.is_empty() {
            self.function
                .set_flags(inst, flags & meaningful_flags(op, ty));
        }
        inst
    }

    /// The first instruction after `previous`, where `None` is the start of the block.
    #[inline]
    pub fn first_after(&self, previous: Option<Value>) -> Option<Value> {
        match previous {
            Some(previous) => self.function.next(previous),
            None => self.function.first(self.block),
        }
    }

    /// Gives a location to `first` and what follows it: all that one of LLVM's instructions became.
    #[inline]
    pub fn locate(&mut self, first: Option<Value>, location: LocationId) {
        let mut next = first;
        while let Some(inst) = next {
            self.function.set_location(inst, location);
            next = self.function.next(inst);
        }
    }

    /// Whether an instruction that changes nothing may simply stand for `value`. If that is not
    /// yet defined, it could be the instruction itself.
    fn can_stand_for(&self, value: Value) -> bool {
        self.function.op(value) != Op::Placeholder
    }

    /// Replaces a placeholder with its value.
    pub fn fulfil(&mut self, placeholder: Value, value: Value) -> Result<(), String> {
        let (used, defined) = (self.function.ty(placeholder), self.function.ty(value));
        if used != defined {
            let types = &self.module.types;
            let (used, defined) = (types.display(used), types.display(defined));
            return Err(format!("has the type {defined}, but was used as {used}"));
        }
        self.function.replace(placeholder, value);
        Ok(())
    }

    #[inline]
    pub fn emit_cast(&mut self, op: CastOp, value: Value, ty: Type, flags: Flags) -> Value {
        // Such casts are what is left of those between typed pointers.
        if op == CastOp::Bitcast && ty == self.function.ty(value) && self.can_stand_for(value) {
            return value;
        }
        self.emit_flagged(Op::Cast(op), ty, &[value], flags)
    }

    pub fn emit_shuffle(&mut self, operands: [Value; 2], mask: &Constant) -> Result<Value> {
        let vector = self.function.ty(operands[0]);
        let lane = |index: u32| match mask.member(&self.module.types, index.into())? {
            lane if lane.is_undefined() => Some(-1),
            lane => i32::try_from(lane.as_bits()?.word(0)).ok(),
        };
        let lanes: Option<Vec<i32>> = (0..mask.ty.lanes()).map(lane).collect();
        let is_valid = vector.is_vector() && mask.ty.is_vector() && mask.ty.scalar() == Type::I32;
        let invalid = || Error::new("shufflevector needs two vectors and a mask of i32 lanes");
        let lanes = lanes.filter(|_| is_valid).ok_or_else(invalid)?;
        let op = Op::Shuffle(self.function.add_mask(&lanes));
        Ok(self.emit(op, vector.vector(mask.ty.lanes()), &operands))
    }

    fn extract_member(&mut self, aggregate: Value, index: u32) -> Result<Value> {
        let (types, ty) = (&self.module.types, self.function.ty(aggregate));
        let Some((member, _)) = types.member(ty, index.into()) else {
            let ty = types.display(ty);
            return Err(Error::new(format!("{ty} has no member {index}")));
        };
        Ok(self.emit(Op::ExtractValue(index), member, &[aggregate]))
    }

    pub fn emit_extract_value(&mut self, aggregate: Value, path: &[u32]) -> Result<Value> {
        (path.iter()).try_fold(aggregate, |outer, &index| self.extract_member(outer, index))
    }

    /// `path` is not empty.
    pub fn emit_insert_value(&mut self, operands: [Value; 2], path: &[u32]) -> Result<Value> {
        let [mut outer, mut value] = operands;
        let mut levels: SmallVec<[Value; 4]> = smallvec::smallvec![outer];
        for &index in &path[..path.len() - 1] {
            outer = self.extract_member(outer, index)?;
            levels.push(outer);
        }
        for (&outer, &index) in levels.iter().zip(path).rev() {
            let ty = self.function.ty(outer);
            value = self.emit(Op::InsertValue(index), ty, &[outer, value]);
        }
        Ok(value)
    }

    /// The operands are the address, the expected value and the new one.
    pub fn emit_compare_exchange(&mut self, op: Op, operands: [Value; 3]) -> Result<Value> {
        let fields = [self.function.ty(operands[2]), Type::I1];
        Ok(self.emit(op, self.module.types.tuple(&fields)?, &operands))
    }
}
