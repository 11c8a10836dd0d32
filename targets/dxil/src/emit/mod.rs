//! Builds the expansions that the passes put in, folding as it goes.
//!
//! Its methods take `&self`, so that a formula can be written as one nested expression. A number that
//! folds to `undef` or `poison` becomes zero, because DXIL refuses to compute with those.

mod calls;
mod folding;

use std::cell::{Ref, RefCell};

use rcc_ir::BinaryOp::*;
use rcc_ir::*;
use smallvec::SmallVec;

pub type Values = SmallVec<[Value; 4]>;

pub struct Emitter<'a> {
    pub module: &'a Module,
    builder: RefCell<Builder<'a>>,
    /// The fast-math flags that float operations get.
    flags: Flags,
}

/// A value, or a number that takes the type of the operand beside it.
pub trait Operand: Copy {
    fn value(self, e: &Emitter, ty: Type) -> Value;
}

impl Operand for Value {
    fn value(self, _: &Emitter, _: Type) -> Value {
        self
    }
}

impl Operand for i64 {
    fn value(self, e: &Emitter, ty: Type) -> Value {
        e.int(ty, self)
    }
}

impl Operand for f64 {
    fn value(self, e: &Emitter, ty: Type) -> Value {
        e.float(ty, self)
    }
}

macro_rules! binary_methods {
    ($($name:ident = $op:ident),*) => {$(
        pub fn $name(&self, left: Value, right: impl Operand) -> Value {
            self.binary($op, left, right)
        }
    )*};
}

impl<'a> Emitter<'a> {
    /// Builds before `inst`, with its fast-math flags.
    pub fn before(module: &'a Module, function: &'a mut Function, inst: Value) -> Self {
        Emitter {
            module,
            flags: function.flags(inst) & Flags::FAST,
            builder: RefCell::new(Builder::before(function, inst)),
        }
    }

    /// Builds where `builder` does.
    pub fn with(module: &'a Module, builder: &'a mut Builder) -> Self {
        let builder = Builder {
            function: &mut *builder.function,
            position: builder.position,
            location: builder.location,
        };
        Emitter {
            module,
            builder: RefCell::new(builder),
            flags: Flags::empty(),
        }
    }

    /// Nothing may be built while this is held.
    pub fn function(&self) -> Ref<'_, Function> {
        Ref::map(self.builder.borrow(), |builder| &*builder.function)
    }

    /// Runs `work` on the plain builder, which folds nothing.
    pub fn build<T>(&self, work: impl FnOnce(&mut Builder) -> T) -> T {
        work(&mut self.builder.borrow_mut())
    }

    pub fn ty(&self, value: Value) -> Type {
        self.function().ty(value)
    }

    pub fn op(&self, value: Value) -> Op {
        self.function().op(value)
    }

    pub fn operands(&self, inst: Value) -> Values {
        self.function().operands(inst).collect()
    }

    pub fn as_signed(&self, value: Value) -> Option<i64> {
        self.function().as_signed(value)
    }

    pub fn has_flags(&self, flags: Flags) -> bool {
        self.flags.contains(flags)
    }

    pub fn constant(&self, constant: Constant) -> Value {
        self.build(|builder| builder.function.constant(constant))
    }

    pub fn int(&self, ty: Type, value: i64) -> Value {
        self.build(|builder| builder.function.int(ty, value))
    }

    pub fn word(&self, value: impl Into<i64>) -> Value {
        self.int(Type::I32, value.into())
    }

    pub fn float(&self, ty: Type, value: f64) -> Value {
        self.constant(fold::float_from_f64(ty.scalar(), value).splat(ty))
    }

    pub fn zero(&self, ty: Type) -> Value {
        self.constant(Constant::zero(ty))
    }

    /// For an argument that an operation does not look at.
    pub fn unused(&self, ty: Type) -> Value {
        self.constant(Constant::undef(ty))
    }

    /// Zero in place of an undefined number.
    pub fn defined(&self, value: Value) -> Value {
        let ty = self.ty(value);
        match self.op(value) {
            Op::Undef | Op::Poison if ty.has_ints() || ty.has_floats() => self.zero(ty),
            _ => value,
        }
    }

    pub fn inst(&self, op: Op, ty: Type, operands: &[Value]) -> Value {
        self.fold(op, ty, operands).unwrap_or_else(|| {
            let is_float = match op {
                Op::Binary(_) | Op::FNeg | Op::Intrinsic(..) => ty.has_floats(),
                op => matches!(op, Op::FCmp(_)),
            };
            let flags = if is_float { self.flags } else { Flags::empty() };
            self.build(|builder| builder.flagged(op, ty, operands, flags))
        })
    }

    pub fn binary(&self, op: BinaryOp, left: Value, right: impl Operand) -> Value {
        let ty = self.ty(left);
        self.inst(Op::Binary(op), ty, &[left, right.value(self, ty)])
    }

    binary_methods!(
        add = Add,
        sub = Sub,
        mul = Mul,
        shl = Shl,
        lshr = LShr,
        ashr = AShr,
        and = And,
        or = Or,
        xor = Xor,
        fadd = FAdd,
        fsub = FSub,
        fmul = FMul,
        fdiv = FDiv
    );

    pub fn neg(&self, value: Value) -> Value {
        let ty = self.ty(value);
        if ty.has_floats() {
            self.fsub(self.float(ty, -0.0), value)
        } else {
            self.sub(self.zero(ty), value)
        }
    }

    pub fn icmp(&self, predicate: IntPredicate, left: Value, right: impl Operand) -> Value {
        self.compare(Op::ICmp(predicate), left, right)
    }

    pub fn fcmp(&self, predicate: FloatPredicate, left: Value, right: impl Operand) -> Value {
        self.compare(Op::FCmp(predicate), left, right)
    }

    fn compare(&self, op: Op, left: Value, right: impl Operand) -> Value {
        let ty = self.ty(left);
        self.inst(op, ty.with_scalar(Type::I1), &[left, right.value(self, ty)])
    }

    pub fn select(&self, condition: Value, if_true: Value, if_false: impl Operand) -> Value {
        let ty = self.ty(if_true);
        self.inst(
            Op::Select,
            ty,
            &[condition, if_true, if_false.value(self, ty)],
        )
    }

    /// `choices[index]`, for an index that is in range.
    pub fn choose(&self, index: Value, choices: &[Value]) -> Value {
        let later = choices.iter().enumerate().skip(1);
        later.fold(choices[0], |chosen, (number, &choice)| {
            self.select(
                self.icmp(IntPredicate::Eq, index, number as i64),
                choice,
                chosen,
            )
        })
    }

    /// Sets `choices[index]`.
    pub fn assign(&self, index: Value, choices: &mut [Value], value: Value) {
        for (number, old) in choices.iter_mut().enumerate() {
            *old = self.select(
                self.icmp(IntPredicate::Eq, index, number as i64),
                value,
                *old,
            );
        }
    }

    pub fn cast(&self, op: CastOp, value: Value, ty: Type) -> Value {
        self.inst(Op::Cast(op), ty, &[value])
    }

    pub fn bitcast(&self, value: Value, ty: Type) -> Value {
        self.cast(CastOp::Bitcast, value, ty)
    }

    /// Truncates or zero-extends.
    pub fn resize(&self, value: Value, ty: Type) -> Value {
        self.resize_with(CastOp::ZExt, value, ty)
    }

    pub fn resize_signed(&self, value: Value, ty: Type) -> Value {
        self.resize_with(CastOp::SExt, value, ty)
    }

    fn resize_with(&self, extension: CastOp, value: Value, ty: Type) -> Value {
        let shrinks = self.ty(value).scalar_bits() > ty.scalar_bits();
        self.cast(if shrinks { CastOp::Trunc } else { extension }, value, ty)
    }

    pub fn offset(&self, base: Value, offset: i64) -> Value {
        match offset {
            0 => base,
            _ => self.address(Op::Address { scale: 0, offset }, &[base], Flags::INBOUNDS),
        }
    }

    /// `base + index * scale`.
    pub fn index(&self, base: Value, index: Value, scale: u32, flags: Flags) -> Value {
        if let Some(index) = self.as_signed(index) {
            return self.offset(base, index.wrapping_mul(scale.into()));
        }
        let index = self.resize_signed(index, self.module.layout().index_type(self.ty(base)));
        let op = Op::Address {
            scale: scale as i32,
            offset: 0,
        };
        self.address(op, &[base, index], flags)
    }

    fn address(&self, op: Op, operands: &[Value], flags: Flags) -> Value {
        let ty = self.ty(operands[0]);
        (self.fold(op, ty, operands))
            .unwrap_or_else(|| self.build(|builder| builder.flagged(op, ty, operands, flags)))
    }

    pub fn load(&self, ty: Type, address: Value, access: Access) -> Value {
        self.inst(Op::Load(access), ty, &[address])
    }

    pub fn store(&self, address: Value, value: Value, access: Access) {
        self.inst(Op::Store(access), Type::VOID, &[address, value]);
    }

    /// A member of an aggregate, or a lane of a vector; a scalar is its own lane.
    pub fn member(&self, whole: Value, index: u32) -> Value {
        let ty = self.ty(whole);
        match self.module.types.member(ty, index.into()) {
            Some((member, _)) => self.inst(Op::ExtractValue(index), member, &[whole]),
            None if ty.is_vector() => {
                self.inst(Op::ExtractElement, ty.scalar(), &[whole, self.word(index)])
            }
            None => self.defined(whole),
        }
    }

    pub fn lanes(&self, vector: Value) -> Values {
        let count = self.ty(vector).lanes();
        (0..count).map(|lane| self.member(vector, lane)).collect()
    }

    /// The aggregate, vector or scalar of type `ty` that has these [members](Self::member).
    pub fn assemble(&self, ty: Type, members: &[Value]) -> Value {
        let start = self.constant(Constant::poison(ty));
        (0u32..)
            .zip(members)
            .fold(start, |whole, (index, &member)| {
                if ty.is_vector() {
                    self.inst(Op::InsertElement, ty, &[whole, member, self.word(index)])
                } else if self.module.types.member_count(ty).is_some() {
                    self.inst(Op::InsertValue(index), ty, &[whole, member])
                } else {
                    member
                }
            })
    }

    /// One of LLVM's intrinsics that gives the type of its first argument.
    pub fn intrinsic(&self, intrinsic: Intrinsic, arguments: &[Value]) -> Value {
        self.inst(Op::intrinsic(intrinsic), self.ty(arguments[0]), arguments)
    }
}

/// Offers each instruction in turn to `expand`, and then those that it made. A value that it returns
/// replaces the instruction; for one without a result, any value does.
pub fn rewrite(
    module: &Module,
    function: &mut Function,
    mut expand: impl FnMut(&Emitter, Value) -> Result<Option<Value>>,
) -> Result<()> {
    let mut work: Vec<Value> = function.all_insts().collect();
    while !work.is_empty() {
        let first_new = function.value_count();
        for inst in work {
            let expanded = expand(&Emitter::before(module, function, inst), inst)?;
            if let Some(new) = expanded {
                replace(function, inst, new);
            }
        }
        let new = (first_new..function.value_count()).map(Value::new);
        work = new
            .filter(|&inst| function.block_of(inst).is_some())
            .collect();
    }
    Ok(())
}

/// [`Function::replace`], which only erases an instruction without a result.
pub fn replace(function: &mut Function, inst: Value, new: Value) {
    if function.ty(inst) == Type::VOID {
        function.erase(inst);
    } else {
        function.replace(inst, new);
    }
}
