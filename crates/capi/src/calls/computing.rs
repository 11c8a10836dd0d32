//! The instructions that only compute.

use rcc_backend::{BinaryOp, Cast, Comparison, Type, Value};

use crate::export::export;
use crate::handles::Contents;

export! {
    /// Constants as values, good anywhere in the function. A vector has the number in each lane.
    fn rcc_int(cx, ty: Type, number: i64) -> Value {
        cx.build(|b| b.int(ty, number))
    }

    fn rcc_float(cx, ty: Type, number: f64) -> Value {
        cx.build(|b| b.float(ty, number))
    }

    fn rcc_constant_value(cx, ty: Type, constant: Contents) -> Value {
        cx.build(|b| b.constant(ty, &constant.constant))
    }

    /// These take vectors too, and then work on each lane.
    fn rcc_binary(cx, op: BinaryOp, left: Value, right: Value) -> Value {
        cx.build(|b| b.binary(op, left, right))
    }

    fn rcc_negate(cx, value: Value) -> Value {
        cx.build(|b| b.negate(value))
    }

    fn rcc_compare(cx, test: Comparison, left: Value, right: Value) -> Value {
        cx.build(|b| b.compare(test, left, right))
    }

    fn rcc_select(cx, condition: Value, if_true: Value, if_false: Value) -> Value {
        cx.build(|b| b.select(condition, if_true, if_false))
    }

    fn rcc_cast(cx, conversion: Cast, value: Value, ty: Type) -> Value {
        cx.build(|b| b.cast(conversion, value, ty))
    }

    /// A vector with `scalar` in each lane.
    fn rcc_splat(cx, scalar: Value, lanes: u32) -> Value {
        cx.build(|b| b.splat(scalar, lanes))
    }

    fn rcc_extract_lane(cx, vector: Value, lane: Value) -> Value {
        cx.build(|b| b.extract_lane(vector, lane))
    }

    fn rcc_insert_lane(cx, vector: Value, lane: Value, scalar: Value) -> Value {
        cx.build(|b| b.insert_lane(vector, lane, scalar))
    }

    /// A vector of these lanes of two vectors, which are numbered end to end.
    fn rcc_shuffle(cx, left: Value, right: Value, lanes[count]: Vec<u32>) -> Value {
        cx.build(|b| b.shuffle(left, right, &lanes))
    }

    /// For a struct or array that is held as a value, as after a load of all of it.
    fn rcc_extract_member(cx, aggregate: Value, index: u32) -> Value {
        cx.build(|b| b.extract_member(aggregate, index))
    }

    fn rcc_insert_member(cx, aggregate: Value, index: u32, member: Value) -> Value {
        cx.build(|b| b.insert_member(aggregate, index, member))
    }
}
