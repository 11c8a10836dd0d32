//! `dxil-prepare`: leaves only the constants, flags, attributes and metadata that LLVM 3.7 and DXIL
//! have. Pointers get their types when the shader is [written](crate::write).

use std::sync::Arc;

use rcc_ir::*;

use super::each;
use crate::emit::Emitter;
use crate::operations::{Nature, Operation};

pub fn run(program: &mut Program) -> Result<()> {
    each(program, |module, function| {
        for inst in function.all_insts().collect::<Vec<Value>>() {
            define_operands(module, function, inst);
            function.set_attachments(inst, Attachments::new());
            function.set_flags(inst, old_flags(function.flags(inst)));
        }
        for block in function.blocks().collect::<Vec<Block>>() {
            function.set_weights(block, &[]);
        }
        Ok(())
    })?;
    let module = &mut program.module;
    for global in module.globals.values_mut() {
        if let GlobalKind::Function { signature, .. } = &mut global.kind {
            strip_attributes(&mut Arc::make_mut(signature).attributes);
        }
    }
    // The writer reads these, and the flags, and makes DXIL's own metadata from them.
    (module.named_metadata)
        .retain(|list| list.0.starts_with(b"dx.") || list.0 == "llvm.module.flags");
    Ok(())
}

/// DXIL has one fast-math flag. Promises about wrapping go, since no `freeze` guards them any more.
fn old_flags(flags: Flags) -> Flags {
    if flags.contains(Flags::FAST - Flags::CONTRACT) {
        Flags::FAST
    } else {
        flags & Flags::INBOUNDS
    }
}

/// `undef` is allowed only as an argument that an operation on a resource or input does not use.
fn define_operands(module: &Module, function: &mut Function, inst: Value) {
    let has_unused_arguments =
        Operation::of(module, function, inst).is_some_and(|(operation, _)| {
            use Nature::*;
            operation == Operation::LoadInput
                || operation != Operation::Discard
                    && matches!(operation.row().nature, Constant | Read | Write | Sample)
        });
    for index in (0..function.operand_count(inst)).filter(|_| !has_unused_arguments) {
        let operand = function.operand(inst, index);
        let defined = Emitter::before(module, function, inst).defined(operand);
        function.set_operand(inst, index, defined);
    }
}

/// The entry's `hlsl.*` attributes stay for the writer, which turns them into metadata.
fn strip_attributes(attributes: &mut FunctionAttributes) {
    let strings = attributes.strings.iter().flat_map(|strings| strings.iter());
    let kept: Arc<[_]> = strings
        .filter(|entry| entry.0.starts_with(b"hlsl."))
        .cloned()
        .collect();
    *attributes = FunctionAttributes {
        flags: attributes.flags & FunctionFlags::NOUNWIND,
        strings: (!kept.is_empty()).then_some(kept),
        ..FunctionAttributes::default()
    };
}
