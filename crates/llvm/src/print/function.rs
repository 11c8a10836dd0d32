//! Prints a function's blocks, with what is noted beside each instruction.

use std::fmt::{self, Write};

use rcc_ir::*;

use super::Printer;
use super::metadata::Numbered;
use super::names::{LocalName, LocalNames, Quoted};

/// A function, and what its values and blocks are called.
pub(super) struct Scope<'f> {
    pub function: &'f Function,
    pub names: LocalNames,
}

impl Printer<'_> {
    pub(super) fn definition(&mut self, function: &Function) -> fmt::Result {
        let names = LocalNames::new(function);
        let mut scope = Scope { function, names };
        self.write_str("\ndefine")?;
        self.function_header(function.id, Some(&scope.names))?;
        self.attachments(&self.module.globals[function.id].attachments, " ")?;
        let subprogram = function.subprogram.get().map(|id| (MetadataKind::Dbg, id));
        self.attachments(subprogram.as_slice(), " ")?;
        self.write_str(" {\n")?;
        for block in function.blocks() {
            match &scope.names.blocks[block] {
                name if block != function.entry() => writeln!(self, "\n{name}:")?,
                name @ LocalName::Text(_) => writeln!(self, "{name}:")?,
                _ => {}
            }
            for inst in function.insts(block) {
                for record in function.debug_records(inst) {
                    self.debug_record(&scope, record)?;
                }
                if !is_stray_lifetime_marker(function, inst) {
                    self.instruction(&mut scope, block, inst)?;
                    self.notes(function, block, inst)?;
                }
            }
        }
        self.write_str("}\n")
    }

    fn notes(&mut self, function: &Function, block: Block, inst: Value) -> fmt::Result {
        if let Some(location) = function.location(inst).get() {
            self.write_str(", !dbg ")?;
            self.reference(Numbered::Location(function.id, location))?;
        }
        self.attachments(function.attachments(inst), ", ")?;
        let weights = function.weights(block);
        if function.op(inst).is_terminator() && weights.len() > 1 {
            self.write_str(", !prof !{!\"branch_weights\", ")?;
            self.separated(weights, |printer, weight| write!(printer, "i32 {weight}"))?;
            self.write_str("}")?;
        }
        self.write_str("\n")
    }

    fn debug_record(&mut self, scope: &Scope, record: &DebugRecord) -> fmt::Result {
        self.write_str(match record.kind {
            DebugRecordKind::Value => "    #dbg_value(",
            DebugRecordKind::Declare => "    #dbg_declare(",
            DebugRecordKind::Label => "    #dbg_label(",
        })?;
        let has_value = record.kind != DebugRecordKind::Label;
        if has_value {
            self.debug_values(scope, record)?;
        }
        self.reference(Numbered::Node(record.variable))?;
        if has_value {
            self.write_str(", !DIExpression(")?;
            self.separated(record.expression.operations(), |printer, operation| {
                printer.write_str(debug_operation_name(operation[0]).unwrap_or_default())?;
                (operation[1..].iter()).try_for_each(|operand| write!(printer, ", {operand}"))
            })?;
            self.write_str(")")?;
        }
        self.write_str(", ")?;
        self.reference(Numbered::Location(scope.function.id, record.location))?;
        self.write_str(")\n")
    }

    fn debug_values(&mut self, scope: &Scope, record: &DebugRecord) -> fmt::Result {
        if record.values.is_empty() {
            return self.write_str("!{}, ");
        }
        let is_list = record.values.len() != 1 || record.expression.has(DebugExpression::ARGUMENT);
        self.write_str(if is_list { "!DIArgList(" } else { "" })?;
        self.separated(&record.values, |printer, &value| {
            match scope.function.debug_value(value) {
                Some(value) => printer.typed_operand(scope, value),
                None => printer.typed_constant(&Constant::poison(scope.function.ty(value))),
            }
        })?;
        self.write_str(if is_list { "), " } else { ", " })
    }

    pub(super) fn typed_operand(&mut self, scope: &Scope, value: Value) -> fmt::Result {
        self.ty(scope.function.ty(value))?;
        self.write_str(" ")?;
        self.operand(scope, value)
    }

    pub(super) fn operand(&mut self, scope: &Scope, value: Value) -> fmt::Result {
        if let Some(constant) = scope.function.as_constant(value) {
            return self.constant(&constant);
        }
        match scope.function.op(value) {
            Op::Metadata(id) => self.reference(Numbered::Node(id)),
            Op::InlineAsm(id) => self.inline_asm(scope.function.asm(id)),
            _ => write!(self, "%{}", scope.names.values[value]),
        }
    }

    fn inline_asm(&mut self, asm: &InlineAsm) -> fmt::Result {
        self.write_str("asm")?;
        self.word_if(asm.side_effects, "sideeffect")?;
        self.word_if(asm.align_stack, "alignstack")?;
        self.word_if(asm.intel_dialect, "inteldialect")?;
        self.word_if(asm.can_unwind, "unwind")?;
        write!(
            self,
            " {}, {}",
            Quoted(&asm.template),
            Quoted(&asm.constraints)
        )
    }
}

/// LLVM allows lifetime markers only on an `alloca` itself.
fn is_stray_lifetime_marker(function: &Function, inst: Value) -> bool {
    use Intrinsic::{LifetimeEnd, LifetimeStart};
    matches!(
        function.op(inst),
        Op::Intrinsic(LifetimeStart | LifetimeEnd, _)
    ) && !matches!(function.op(function.operand(inst, 0)), Op::Alloca { .. })
}
