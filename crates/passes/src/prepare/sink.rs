//! Copies an address, comparison, free cast or bit-field shift into each block that uses it, where
//! the user's instruction can absorb it. A copy costs nothing there, and the original needs no
//! register.

use rcc_analysis::{AddressShape, Loops};
use rcc_ir::{
    BinaryOp, Block, CastOp, Function, FunctionFlags, Intrinsic, Op, SecondaryMap, Type, Value,
};
use smallvec::SmallVec;

use crate::Context;

/// How many operations deep a copy goes.
const MOST_DEPTH: u32 = 4;

/// What a user does with an operand.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Use {
    /// Accesses memory there, with or without room for an index in its address mode.
    Address {
        may_index: bool,
    },
    Condition,
    ComparedWithZero,
    /// Keeps only its low bits.
    Field,
    Factor,
    Other,
}

/// What is known of all the uses of an address.
#[derive(Clone, Copy, Default)]
struct Needs {
    /// Some use is no access, so the address is needed in a register.
    register: bool,
    /// It reaches a phi, so that register is needed whatever is copied.
    phi: bool,
}

struct Sinker<'a> {
    function: &'a mut Function,
    context: &'a Context<'a>,
    loops: &'a Loops,
    needs: SecondaryMap<Value, Needs>,
    /// The latest copy of each value.
    copies: SecondaryMap<Value, Value>,
    originals: Vec<Value>,
}

pub fn sink_foldable_operands(function: &mut Function, context: &Context, loops: &Loops) {
    let mut sinker = Sinker {
        function,
        context,
        loops,
        needs: SecondaryMap::new(),
        copies: SecondaryMap::new(),
        originals: Vec::new(),
    };
    sinker.find_needs();
    for &block in loops.order() {
        let mut next = Some(sinker.function.insertion_point(block));
        while let Some(user) = next {
            next = sinker.function.next(user);
            for index in 0..sinker.function.operand_count(user) {
                let usage = sinker.usage(user, index);
                sinker.sink(block, user, index, usage, MOST_DEPTH);
            }
        }
    }
    for original in std::mem::take(&mut sinker.originals) {
        sinker.function.erase_if_dead(context.module, original);
    }
}

impl Sinker<'_> {
    fn find_needs(&mut self) {
        for &block in self.loops.order().iter().rev() {
            for user in self.function.insts_backwards(block) {
                let op = self.function.op(user);
                for (index, operand) in self.function.operands(user).enumerate() {
                    if !matches!(self.function.op(operand), Op::Address { .. }) {
                        continue;
                    }
                    let is_absorbed = match op {
                        Op::Address { scale: 0, .. } => !self.needs[user].register,
                        _ => matches!(self.usage(user, index), Use::Address { .. }),
                    };
                    self.needs[operand].register |= !is_absorbed;
                    self.needs[operand].phi |= op == Op::Phi;
                }
            }
        }
    }

    fn usage(&self, user: Value, index: usize) -> Use {
        let function = &*self.function;
        let is_zero = |value: Value| function.as_unsigned(value) == Some(0);
        match (function.op(user), index) {
            (Op::Load(_) | Op::Store(_) | Op::AtomicRmw(..) | Op::CmpXchg { .. }, 0) => {
                Use::Address { may_index: true }
            }
            (Op::Intrinsic(Intrinsic::MaskedLoad, _), 0)
            | (Op::Intrinsic(Intrinsic::MaskedStore, _), 1) => Use::Address { may_index: true },
            (Op::Branch | Op::Select, 0) => Use::Condition,
            (Op::ICmp(predicate), 0)
                if predicate.is_equality() && is_zero(function.operand(user, 1)) =>
            {
                Use::ComparedWithZero
            }
            (Op::Cast(CastOp::Trunc), _) => Use::Field,
            (Op::Binary(BinaryOp::Mul), _) => Use::Factor,
            (Op::Binary(BinaryOp::And), 0)
                if function
                    .as_unsigned(function.operand(user, 1))
                    .is_some_and(|mask| mask & mask.wrapping_add(1) == 0) =>
            {
                Use::Field
            }
            (Op::Call(signature, _), 1..) => {
                let is_memory_operand = function.signature(signature).params[index - 1]
                    .flags
                    .contains(rcc_ir::ParamFlags::ELEMENTTYPE);
                let is_cold = || {
                    function
                        .call_flags(self.context.module, user)
                        .contains(FunctionFlags::COLD)
                };
                if is_memory_operand || is_cold() {
                    Use::Address { may_index: true }
                } else {
                    Use::Other
                }
            }
            _ => Use::Other,
        }
    }

    /// Gives `user` a copy of its operand if that pays, and does the same for the copy's operands.
    fn sink(&mut self, block: Block, user: Value, index: usize, usage: Use, depth: u32) {
        let mut value = self.function.operand(user, index);
        let Some(home) = self.function.block_of(value).filter(|_| depth > 0) else {
            return;
        };
        let Some(inner) = self.usage_of_operands(
            value,
            usage,
            self.loops.depth(block) > self.loops.depth(home),
        ) else {
            return;
        };
        if home != block {
            if self.copies[value]
                .get()
                .is_none_or(|copy| self.function.block_of(copy) != Some(block))
                || depth < MOST_DEPTH
            {
                let operands: SmallVec<[Value; 3]> = self.function.operands(value).collect();
                let copy = self.function.copy_inst(value, &operands);
                self.function.insert_before(copy, user);
                self.needs[copy] = self.needs[value];
                self.originals.push(value);
                self.copies[value] = copy;
            }
            value = self.copies[value];
            self.function.set_operand(user, index, value);
        }
        self.sink(block, value, 0, inner, depth - 1);
    }

    /// If `value` is worth copying for this use, what it does with its own first operand.
    fn usage_of_operands(&self, value: Value, usage: Use, enters_loop: bool) -> Option<Use> {
        let (function, target) = (&*self.function, self.context.target);
        let has_constant = || function.op(function.operand(value, 1)).is_constant();
        let ty = function.ty(value);
        match (function.op(value), usage) {
            _ if ty.is_vector() => None,
            (Op::Address { scale, offset }, _) => {
                self.address_usage(value, (scale, offset), usage, enters_loop)
            }
            // Within a loop, one flag is cheaper to keep than two operands.
            (Op::ICmp(_) | Op::FCmp(_), Use::Condition) if !enters_loop || has_constant() => {
                Some(self.usage(value, 0))
            }
            (Op::Freeze, Use::Condition) if function.use_count(value) == 1 => Some(usage),
            (Op::Cast(CastOp::Trunc), Use::Condition) => Some(Use::Other),
            (Op::Binary(BinaryOp::And), Use::ComparedWithZero) if has_constant() => {
                Some(Use::Other)
            }
            (Op::Binary(BinaryOp::LShr | BinaryOp::AShr), Use::Field)
                if has_constant() && target.has_bit_field_extract() =>
            {
                Some(Use::Other)
            }
            (Op::Cast(CastOp::SExt | CastOp::ZExt), Use::Factor)
                if target.has_widening_multiply(function.ty(function.operand(value, 0)), ty) =>
            {
                Some(Use::Other)
            }
            // The upper registers are then known to hold zeros.
            (Op::Cast(CastOp::ZExt), _) if self.adds_whole_registers(value) => Some(Use::Other),
            (Op::Cast(CastOp::Trunc), _)
                if target.is_free_resize(function.ty(function.operand(value, 0)), ty) =>
            {
                Some(Use::Field)
            }
            _ => None,
        }
    }

    fn adds_whole_registers(&self, extension: Value) -> bool {
        let word = self.context.module.layout().int_type(Type::PTR);
        self.function.ty(self.function.operand(extension, 0)) == word
    }

    fn address_usage(
        &self,
        address: Value,
        (scale, offset): (i32, i64),
        usage: Use,
        enters_loop: bool,
    ) -> Option<Use> {
        let needs = self.needs[address];
        let shape = AddressShape {
            global: None,
            has_base: true,
            scale: scale.into(),
            offset,
        };
        let is_in_frame = self
            .function
            .is_static_alloca(self.function.operand(address, 0));
        let pays = match (usage, scale) {
            (_, 0) if is_in_frame => true,
            (Use::Address { .. }, 0) => !needs.phi,
            (_, 0) => !needs.phi && !enters_loop,
            (Use::Address { may_index }, _) => {
                may_index && !needs.register && (!enters_loop || is_in_frame)
            }
            _ => false,
        };
        let inner = if scale == 0 {
            usage
        } else {
            Use::Address { may_index: false }
        };
        (pays
            && self
                .context
                .target
                .is_legal_address(self.context.module, shape, Type::I8))
        .then_some(inner)
    }
}
