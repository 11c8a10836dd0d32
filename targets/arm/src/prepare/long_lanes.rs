//! A vector with lanes of 64 bits is kept in core registers, since nearly nothing can be done with
//! it otherwise. Where intrinsics pass such vectors about, they cross blocks as words instead.

use rcc_ir::{Builder, CastOp, Function, Module, Op, Type, Value};
use rustc_hash::FxHashMap;

use super::called;
use crate::mve::full;

const LONG: Type = Type::I64.vector(2);

pub(super) fn pass_as_words(module: &Module, function: &mut Function) {
    let is_long = |function: &Function, value: Value| function.ty(value) == LONG;
    let has_long = |inst: Value| {
        is_long(function, inst) || function.operands(inst).any(|it| is_long(function, it))
    };
    let users: Vec<Value> = function
        .all_insts()
        .filter(|&inst| has_long(inst))
        .collect();
    // Nothing can be put right after a call that may unwind.
    let is_plain = |&inst: &Value| !is_long(function, inst) || !function.op(inst).is_terminator();
    if !users
        .iter()
        .any(|&inst| called(module, function, inst).is_some())
        || !users.iter().all(is_plain)
    {
        return;
    }
    let mut words: FxHashMap<Value, Value> = FxHashMap::default();
    let phis = users
        .iter()
        .copied()
        .filter(|&inst| function.op(inst) == Op::Phi);
    for phi in phis.collect::<Vec<Value>>() {
        function.set_type(phi, full(Type::I32));
        words.insert(phi, phi);
    }
    for user in users {
        for index in 0..function.operand_count(user) {
            let value = function.operand(user, index);
            let is_local = function
                .block_of(value)
                .is_none_or(|block| function.block_of(user) == Some(block));
            let is_phi = function.op(user) == Op::Phi;
            if words.get(&value) == Some(&value)
                || is_long(function, value) && (is_phi || !is_local)
            {
                let held = *words
                    .entry(value)
                    .or_insert_with(|| as_words(function, value));
                let own = if is_phi {
                    held
                } else {
                    Builder::before(function, user).cast(CastOp::Bitcast, held, LONG)
                };
                function.set_operand(user, index, own);
            }
        }
    }
}

fn as_words(function: &mut Function, value: Value) -> Value {
    let next = function.block_of(value).and_then(|_| function.next(value));
    let place = next.unwrap_or_else(|| function.insertion_point(function.entry()));
    Builder::before(function, place).cast(CastOp::Bitcast, value, full(Type::I32))
}
