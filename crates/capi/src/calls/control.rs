//! A function's start and end, its variables, blocks and calls.

use rcc_backend::{Block, Signature, Symbol, Type, Value, Variable};

use crate::error::Error;
use crate::export::export;

export! {
    /// Opens the body of a declared function, in its entry block. Instructions go to the end of the
    /// current block. Types, symbols and constants can still be made.
    fn rcc_begin_function(cx, function: Symbol) {
        cx.begin_function(function)
    }

    /// Checks the function as a whole, and adds it to the module. It is closed even if the check fails.
    fn rcc_finish_function(cx) {
        cx.end_function(|b| b.finish())
    }

    /// Closes the function, and leaves it undefined.
    fn rcc_abandon_function(cx) {
        cx.end_function(|_| Ok(()))
    }

    /// Where the next instructions come from, for debuggers and errors. Both numbers count from 1.
    fn rcc_set_location(cx, file: &str, line: u32, column: u32) {
        cx.build(|b| b.set_location(file, line, column))
    }

    /// A parameter, counted from 0.
    fn rcc_param(cx, index: u32) -> Value {
        cx.build(|b| b.param(index as usize))
    }

    fn rcc_type_of(cx, value: Value) -> Type {
        cx.build(|b| b.type_of(value))
    }

    /// A value never changes, and is good only where every path has passed its instruction. A variable
    /// can be set and read anywhere. It starts as zero, and has no address.
    fn rcc_make_variable(cx, ty: Type) -> Variable {
        cx.build(|b| b.variable(ty))
    }

    fn rcc_get(cx, variable: Variable) -> Value {
        cx.build(|b| b.get(variable))
    }

    fn rcc_set(cx, variable: Variable, value: Value) {
        cx.build(|b| b.set(variable, value))
    }

    /// An empty block. Blocks may be filled in any order, and each ends with one terminator.
    fn rcc_make_block(cx) -> Block {
        cx.build(|b| Ok(b.block()))
    }

    fn rcc_switch_to(cx, block: Block) {
        cx.build(|b| b.switch_to(block))
    }

    fn rcc_current_block(cx) -> Block {
        cx.build(|b| Ok(b.current_block()))
    }

    /// Whether the current block has its terminator.
    fn rcc_is_terminated(cx) -> bool {
        cx.build(|b| Ok(b.is_terminated()))
    }

    /// The terminators. Nothing can go to the entry block.
    fn rcc_jump(cx, destination: Block) {
        cx.build(|b| b.jump(destination))
    }

    fn rcc_branch(cx, condition: Value, if_true: Block, if_false: Block) {
        cx.build(|b| b.branch(condition, if_true, if_false))
    }

    /// Goes to the block of the number that equals `value`. The two counts must be equal.
    fn rcc_switch(
        cx,
        value: Value,
        numbers[number_count]: Vec<i64>,
        blocks[block_count]: Vec<Block>,
        otherwise: Block,
    ) {
        if number_count != block_count {
            let message = format_args!("{number_count} numbers have {block_count} blocks");
            return Err(Error::invalid(message));
        }
        let cases: Vec<_> = numbers.into_iter().zip(blocks).collect();
        cx.build(|b| b.switch(value, &cases, otherwise))
    }

    fn rcc_ret(cx, value: Value) {
        cx.build(|b| b.ret(value))
    }

    fn rcc_ret_void(cx) {
        cx.build(|b| b.ret_void())
    }

    fn rcc_unreachable(cx) {
        cx.build(|b| b.unreachable())
    }

    /// A call gives a handle even if the function has no result.
    fn rcc_call(cx, callee: Symbol, arguments[count]: Vec<Value>) -> Value {
        cx.build(|b| b.call(callee, &arguments))
    }

    fn rcc_call_indirect(cx, callee: Value, signature: Signature, arguments[count]: Vec<Value>) -> Value {
        cx.build(|b| b.call_indirect(callee, &signature, &arguments))
    }

    /// Calls an intrinsic of LLVM 22. Its name leaves out overloaded types, as in "llvm.sqrt".
    fn rcc_intrinsic(cx, name: &str, result: Type, arguments[count]: Vec<Value>) -> Value {
        cx.build(|b| b.intrinsic(name, result, &arguments))
    }

    /// The address of a new va_list, which needs no va_end.
    fn rcc_va_start(cx) -> Value {
        cx.build(|b| b.va_start())
    }

    /// The next variadic argument. It may go on in a new current block.
    fn rcc_va_arg(cx, list: Value, ty: Type) -> Value {
        cx.build(|b| b.va_arg(list, ty))
    }
}
