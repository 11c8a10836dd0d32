//! `dxil-legalize`: removes the instructions, types and accesses that DXIL lacks.

mod atomics;
mod control;
pub mod copies;
pub mod fit;
mod floats;
mod integers;
mod narrow;
mod variables;
mod wide;

use rcc_ir::*;

use super::{each, scalarise, tidy};
use crate::emit;
use crate::shader::has_16_bits;

pub fn run(program: &mut Program) -> Result<()> {
    each(program, |module, function| {
        accesses(module, function)?;
        control::run(module, function)?;
        emit::rewrite(module, function, |e, inst| match e.op(inst) {
            // Every value in DXIL is frozen, once `undef` has become zero.
            Op::Freeze => Ok(Some(e.defined(e.operands(inst)[0]))),
            _ => {
                floats::expand(e, inst)?.map_or_else(|| integers::expand(e, inst), |x| Ok(Some(x)))
            }
        })?;
        tidy::run(module, function)
    })?;
    variables::run(program)?;
    each(program, |module, function| {
        wide::run(module, function)?;
        narrow::run(module, function, has_16_bits(module))?;
        tidy::run(module, function)
    })
}

/// Leaves only loads and stores of scalars, and the atomic operations that DXIL has.
pub fn accesses(module: &Module, function: &mut Function) -> Result<()> {
    tidy::drop_hints(function);
    copies::run(module, function)?;
    atomics::run(module, function)?;
    scalarise::run(module, function)?;
    tidy::run(module, function)
}
