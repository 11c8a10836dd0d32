//! The last changes to the IR: whatever needs new blocks or a view of the whole function, which the
//! DAG of one block cannot have.

mod atomics;
mod demote;
mod long_arithmetic;
mod loops;

use rcc_ir::{Function, FunctionFlags, Intrinsic, Op, Type, Value};
use rcc_passes::Context;

use crate::Settings;
use crate::target::Lowering;

/// What one walk over a function finds for the rewrites to do.
#[derive(Default)]
struct Findings {
    has_hints: bool,
    returns_twice: bool,
    atomics: Vec<Value>,
    long_arithmetic: Vec<Value>,
}

impl Findings {
    fn new(function: &Function, context: &Context) -> Self {
        use Intrinsic::*;
        let mut findings = Findings::default();
        let register_bits = context.module.layout().scalar_bits(Type::PTR);
        for inst in function.all_insts() {
            match function.op(inst) {
                Op::Intrinsic(Expect | ExpectWithProbability | ObjectSize | IsConstant, _) => {
                    findings.has_hints = true
                }
                Op::Call(..) => {
                    findings.returns_twice |= function
                        .call_flags(context.module, inst)
                        .contains(FunctionFlags::RETURNS_TWICE)
                }
                Op::Load(access) | Op::Store(access) | Op::AtomicRmw(_, access)
                    if access.is_atomic() =>
                {
                    findings.atomics.push(inst)
                }
                _ if long_arithmetic::needs_loop(function, inst, register_bits) => {
                    findings.long_arithmetic.push(inst)
                }
                _ => {}
            }
        }
        findings
    }
}

pub(crate) fn prepare(
    function: &mut Function,
    context: &mut Context,
    target: &dyn Lowering,
    settings: Settings,
) {
    let findings = Findings::new(function, context);
    for &inst in &findings.atomics {
        atomics::expand(context.module, function, target, inst);
    }
    for &inst in &findings.long_arithmetic {
        long_arithmetic::expand(function, inst);
    }
    if findings.has_hints {
        rcc_passes::lower_expect(function);
        rcc_passes::lower_constant_intrinsics(context.module, function);
    }
    if settings.optimise {
        function.remove_unreachable_blocks();
        rcc_passes::reduce_strength(function, context);
        rcc_passes::codegen_prepare(function, context);
        demote::limit_live_ranges(function, context);
    }
    if findings.returns_twice {
        function.remove_unreachable_blocks();
        demote::protect_from_second_returns(function, context);
    }
}
