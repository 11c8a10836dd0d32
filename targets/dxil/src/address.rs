//! An address as an object and a sum of bytes, from which DXIL's indexes are made.

use rcc_ir::*;
use smallvec::SmallVec;

use crate::emit::Emitter;

/// What a chain of offsets starts from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Root {
    Global(GlobalId),
    Value(Value),
}

impl Root {
    pub fn pointer(self, e: &Emitter) -> Value {
        match self {
            Root::Global(id) => {
                e.constant(Constant::global(e.module.globals[id].pointer_type(), id, 0))
            }
            Root::Value(value) => value,
        }
    }

    /// The declared type, if this is a variable.
    pub fn variable_type(self, module: &Module, function: &Function) -> Option<Type> {
        match self {
            Root::Global(id) => match module.globals[id].kind {
                GlobalKind::Variable { ty, .. } => Some(ty),
                _ => None,
            },
            Root::Value(value) => match function.op(value) {
                Op::Alloca { element, .. } => Some(element),
                _ => None,
            },
        }
    }
}

pub type Terms = SmallVec<[(Value, i64); 2]>;

/// `root`, plus each term's value times its scale, plus `constant` bytes.
#[derive(Clone, Debug)]
pub struct Place {
    pub root: Root,
    pub terms: Terms,
    pub constant: i64,
    /// Whether a term may be right only after it has wrapped round.
    may_wrap: bool,
}

impl Place {
    pub fn new(function: &Function, mut pointer: Value) -> Place {
        let mut place = Place {
            root: Root::Value(pointer),
            terms: Terms::new(),
            constant: 0,
            may_wrap: false,
        };
        while let Op::Address { scale, offset } = function.op(pointer) {
            place.constant = place.constant.wrapping_add(offset);
            if scale != 0 {
                place.add(function, function.operand(pointer, 1), scale.into());
                place.may_wrap |= !function.flags(pointer).contains(Flags::INBOUNDS)
                    && !is_small(function, function.operand(pointer, 1));
            }
            pointer = function.operand(pointer, 0);
        }
        place.terms.reverse();
        place.root = match function.op(pointer) {
            Op::Global { id, offset } => {
                place.constant = place.constant.wrapping_add(offset);
                Root::Global(id)
            }
            _ => Root::Value(pointer),
        };
        place.plus(0)
    }

    fn add(&mut self, function: &Function, index: Value, scale: i64) {
        let (variable, constant) = match function.op(index) {
            Op::Int(_) => (None, function.as_signed(index)),
            // Neighbours in a byte-address buffer then differ only in their constants.
            Op::Binary(BinaryOp::Add) if scale == 1 => {
                let [left, right] = function.leading_operands(index);
                let constant = function.as_signed(right);
                (Some(constant.map_or(index, |_| left)), constant)
            }
            _ => (Some(index), None),
        };
        self.terms.extend(variable.map(|value| (value, scale)));
        self.constant = (self.constant).wrapping_add(constant.unwrap_or(0).wrapping_mul(scale));
    }

    /// The place `bytes` further on.
    pub fn plus(&self, bytes: i64) -> Place {
        Place {
            constant: (self.constant.wrapping_add(bytes) as i32).into(),
            ..self.clone()
        }
    }

    /// What the sum of the terms is sure to be a multiple of.
    fn term_alignment(&self, function: &Function) -> Align {
        let zeros = |&(value, scale): &(Value, i64)| {
            scale.trailing_zeros() + trailing_zeros(function, value)
        };
        let least = self.terms.iter().map(zeros).min();
        Align::of(1 << least.unwrap_or(u32::MAX).min(16))
    }

    /// The alignment of the offset: what can be seen of it, or else what the access promises.
    pub fn alignment(&self, function: &Function, promised: Align) -> Align {
        let of_terms = self.term_alignment(function);
        let seen = of_terms.at_offset(self.constant as u64);
        if of_terms < promised { promised } else { seen }
    }

    /// The offset modulo `size`, if that is known.
    pub fn remainder(&self, function: &Function, promised: Align, size: u32) -> Option<u32> {
        if self.term_alignment(function).bytes() >= size.into() {
            return Some(self.constant.rem_euclid(size.into()) as u32);
        }
        (promised.bytes() >= size.into()).then_some(0)
    }

    /// The offset in whole units, as an `i32`. A unit is a power of two of bytes.
    pub fn index(&self, e: &Emitter, unit: u32) -> Value {
        let (shift, unit) = (unit.trailing_zeros(), i64::from(unit));
        if self.terms.iter().any(|term| term.1 % unit != 0) {
            return e.lshr(self.index(e, 1), i64::from(shift));
        }
        let sum = self.terms.iter().fold(e.word(0), |sum, &(value, scale)| {
            let value = e.function().resolve(value);
            let value = e.resize_signed(e.defined(value), Type::I32);
            e.add(sum, e.mul(value, scale / unit))
        });
        let index = e.add(sum, self.constant >> shift);
        if self.may_wrap {
            return e.and(index, i64::from(u32::MAX >> shift));
        }
        index
    }
}

/// Whether an index is plainly too small to wrap round when it is scaled.
fn is_small(function: &Function, index: Value) -> bool {
    matches!(
        function.op(index),
        Op::Binary(BinaryOp::And | BinaryOp::URem)
    ) && (function.as_unsigned(function.operand(index, 1))).is_some_and(|limit| limit <= 256)
}

/// How many of the lowest bits of `value` are plainly zero.
pub fn trailing_zeros(function: &Function, value: Value) -> u32 {
    fn search(function: &Function, value: Value, depth: u32) -> u32 {
        use BinaryOp::*;
        let of = |index| search(function, function.operand(value, index), depth - 1);
        let zeros = match function.op(value) {
            Op::Int(bits) => bits.trailing_zeros(),
            _ if depth == 0 => 0,
            Op::Binary(Shl) => {
                let count = function.as_unsigned(function.operand(value, 1));
                of(0) + count.unwrap_or(0).min(32) as u32
            }
            Op::Binary(Mul) => of(0) + of(1),
            Op::Binary(And) => of(0).max(of(1)),
            Op::Binary(Add | Sub | Or | Xor) => of(0).min(of(1)),
            Op::Cast(CastOp::ZExt | CastOp::SExt | CastOp::Trunc) => of(0),
            Op::Select => of(1).min(of(2)),
            _ => 0,
        };
        zeros.min(32)
    }
    search(function, function.resolve(value), 4)
}

/// How a load, store or atomic operation accesses its first operand, and with what type.
pub fn access_of(function: &Function, inst: Value) -> Option<(Access, Type)> {
    match function.op(inst) {
        Op::Load(access) => Some((access, function.ty(inst))),
        Op::Store(access) | Op::AtomicRmw(_, access) | Op::CmpXchg { access, .. } => {
            Some((access, function.ty(function.operand(inst, 1))))
        }
        _ => None,
    }
}
