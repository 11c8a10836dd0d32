//! The last changes to the IR: whatever needs new blocks or a view of the whole function, which the
//! DAG of one block cannot have.

mod atomics;
mod demote;

use std::sync::Arc;

use rcc_ir::{
    Block, Function, FunctionFlags, InlineAsm, Intrinsic, Op, Signature, TailCall, Type, Value,
};
use rcc_passes::expand::long_arithmetic;
use rcc_passes::{Context, Level};

use crate::Settings;
use crate::target::Lowering;

/// What one walk over a function finds for the rewrites to do.
#[derive(Default)]
struct Findings {
    has_hints: bool,
    returns_twice: bool,
    atomics: Vec<Value>,
    jumps: Vec<Value>,
    /// The block of each `invoke` of inline assembly that cannot unwind.
    needless_invokes: Vec<Block>,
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
                Op::Invoke(_)
                    if matches!(function.op(function.operand(inst, 0)), Op::InlineAsm(_))
                        && !function.may_unwind(context.module, inst) =>
                {
                    findings.needless_invokes.extend(function.block_of(inst))
                }
                Op::Call(..) | Op::Invoke(_) => {
                    findings.returns_twice |= function.returns_twice(context.module, inst)
                }
                Op::Intrinsic(SetJump | LongJump, _) => findings.jumps.push(inst),
                Op::Load(access) | Op::Store(access) | Op::AtomicRmw(_, access)
                    if access.is_atomic() =>
                {
                    findings.atomics.push(inst)
                }
                Op::Load(_) | Op::Store(_) | Op::Address { .. } => {}
                _ if long_arithmetic::needs_loop(function, inst, register_bits) => {
                    findings.long_arithmetic.push(inst)
                }
                _ => {}
            }
        }
        findings
    }
}

/// Turns `llvm.eh.sjlj.setjmp` or `longjmp` into the target's inline assembly.
fn assemble_jump(function: &mut Function, target: &dyn Lowering, inst: Value) {
    let sets = matches!(function.op(inst), Op::Intrinsic(Intrinsic::SetJump, _));
    let [template, constraints] = target.jump_assembly(sets).map(Into::into);
    let asm = function.inline_asm(Arc::new(InlineAsm {
        template,
        constraints,
        side_effects: true,
        // It keeps the locals out of the red zone.
        align_stack: sets,
        ..InlineAsm::default()
    }));
    let mut signature = Signature::new(function.ty(inst), &[Type::PTR]);
    (signature.attributes.flags).set(FunctionFlags::RETURNS_TWICE, sets);
    let (signature, buffer) = (
        function.add_signature(Arc::new(signature)),
        function.operand(inst, 0),
    );
    function.set_op(inst, Op::Call(signature, TailCall::No));
    function.set_operands(inst, &[asm, buffer]);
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
    for &inst in &findings.jumps {
        assemble_jump(function, target, inst);
    }
    for &block in &findings.needless_invokes {
        function.drop_unwind_edge(block);
    }
    if !findings.needless_invokes.is_empty() {
        function.remove_unreachable_blocks();
    }
    if findings.has_hints {
        rcc_passes::lower_expect(function);
        rcc_passes::lower_constant_intrinsics(context.module, function);
    }
    if settings.optimise {
        function.remove_unreachable_blocks();
        target.prepare(function, context);
        if context.level != Level::O1 {
            rcc_passes::reduce_strength(function, context);
        }
        rcc_passes::codegen_prepare(function, context);
        demote::limit_live_ranges(function, context);
    }
    if findings.returns_twice || !findings.jumps.is_empty() {
        function.remove_unreachable_blocks();
        demote::protect_from_second_returns(function, context);
    }
}
