//! Passes that print what the loop analyses know, and change nothing.

use rcc_analysis::{
    Describer, Descriptor, Induction, Loop, Narrowing, Place, Reduction, ReductionKind,
    ScalarEvolution, block_name, value_name,
};
use rcc_ir::*;

use super::Forest;
use crate::Context;

/// Logs the lines that `describe` gives for each loop, under the function's name.
fn print_loops(
    function: &mut Function,
    cx: &mut Context,
    describe: fn(&mut ScalarEvolution, Loop) -> Vec<String>,
) {
    let Some(forest) = Forest::new(function, cx) else {
        return;
    };
    cx.log += &format!("Function @{}:\n", cx.module.globals[function.id].name);
    let mut evolution = forest.evolution(cx.module, function);
    for id in forest.loops.all().rev() {
        for line in describe(&mut evolution, id) {
            let header = block_name(evolution.function, forest.loops.header(id));
            cx.log += &format!("Loop {header}: {line}\n");
        }
    }
}

/// The instructions of a loop, without those of the loops within.
fn own_insts(evolution: &ScalarEvolution, id: Loop) -> Vec<Value> {
    let blocks = evolution
        .loops
        .blocks(id)
        .iter()
        .filter(|&&block| evolution.loops.loop_of(block) == Some(id));
    blocks
        .flat_map(|&block| evolution.function.insts(block))
        .collect()
}

/// `print<scalar-evolution>`: each loop's counts, and its recurrences with their bounds and exit values.
pub fn print_scalar_evolution(function: &mut Function, cx: &mut Context) {
    print_loops(function, cx, |evolution, id| {
        let counts = evolution.counts(id);
        let several = if counts.exits.len() > 1 {
            "<multiple exits> "
        } else {
            ""
        };
        let mut lines = vec![match counts.exact {
            Some(count) => format!(
                "{several}backedge-taken count is {}",
                evolution.display(count)
            ),
            None => format!("{several}Unpredictable backedge-taken count."),
        }];
        lines.extend(
            counts
                .max
                .map(|max| format!("constant max backedge-taken count is {max}")),
        );
        lines.extend(
            own_insts(evolution, id)
                .into_iter()
                .filter_map(|inst| describe_value(evolution, id, inst)),
        );
        lines
    });
}

fn describe_value(evolution: &mut ScalarEvolution, id: Loop, inst: Value) -> Option<String> {
    let scev = evolution
        .of(inst)
        .filter(|&scev| evolution.as_recurrence(scev).is_some())?;
    let (flags, range, last) = (
        evolution.wrap_flags(inst, false),
        evolution.range(scev),
        evolution.exit_value(inst, id),
    );
    let mut line = format!(
        "{} = {}",
        value_name(evolution.function, inst),
        evolution.display(scev)
    );
    for (name, _) in flags.iter_names() {
        line += &format!("<{}>", name.to_lowercase());
    }
    line += &format!(" in [{}, {}]", range.smin, range.smax);
    line.extend(last.map(|last| format!(", exits as {}", evolution.display(last))));
    Some(line)
}

/// `print<delinearization>`: the subscripts of each access to an array of several dimensions.
pub fn print_delinearisation(function: &mut Function, cx: &mut Context) {
    print_loops(function, cx, |evolution, id| {
        let insts = own_insts(evolution, id).into_iter();
        insts
            .filter_map(|inst| describe_access(evolution, id, inst))
            .collect()
    });
}

fn describe_access(evolution: &mut ScalarEvolution, id: Loop, inst: Value) -> Option<String> {
    let size = Place::of_access(evolution.module, evolution.function, inst)?.size?;
    let address = evolution.function.operand(inst, 0);
    let outermost = std::iter::successors(Some(id), |&id| evolution.loops.parent(id)).last()?;
    let base = evolution.base_pointer(address, outermost)?;
    let (start, place) = (evolution.of(base)?, evolution.of(address)?);
    let offset = evolution.subtract(place, start);
    let access = evolution.delinearise(offset, size)?;
    let list = |parts: &[_]| {
        parts
            .iter()
            .map(|&part| format!("[{}]", evolution.display(part)))
            .collect::<String>()
    };
    let (address, base) = (
        value_name(evolution.function, address),
        value_name(evolution.function, base),
    );
    Some(format!(
        "{address} is {base}{} in an array []{}",
        list(&access.subscripts),
        list(&access.sizes)
    ))
}

/// `print<iv-descriptors>`: what each phi of a loop's header is.
pub fn print_descriptors(function: &mut Function, cx: &mut Context) {
    print_loops(function, cx, |evolution, id| {
        let phis: Vec<Value> = evolution
            .function
            .phis(evolution.loops.header(id))
            .collect();
        let mut describer = Describer::new(evolution, id);
        let found: Vec<_> = phis
            .iter()
            .map(|&phi| describer.as_mut()?.describe(phi))
            .collect();
        let function = &*evolution.function;
        let line = |(&phi, descriptor)| {
            let text = match descriptor {
                Some(Descriptor::Induction(induction)) => induction_text(evolution, induction),
                Some(Descriptor::Reduction(reduction)) => reduction_text(function, &reduction),
                Some(Descriptor::Recurrence(it)) => {
                    let previous = value_name(function, it.previous);
                    format!(
                        "a first-order recurrence of {previous}, sinking [{}]",
                        names(function, &it.to_sink)
                    )
                }
                None => "unknown".to_owned(),
            };
            format!("{} is {text}", value_name(function, phi))
        };
        phis.iter().zip(found).map(line).collect()
    });
}

fn names(function: &Function, values: &[Value]) -> String {
    let names: Vec<String> = values
        .iter()
        .map(|&value| value_name(function, value).to_string())
        .collect();
    names.join(", ")
}

fn narrowing_text(narrow: Option<Narrowing>) -> String {
    let text = |it: Narrowing| {
        format!(
            ", in {} i{}",
            if it.signed { "signed" } else { "unsigned" },
            it.bits
        )
    };
    narrow.map(text).unwrap_or_default()
}

fn induction_text(evolution: &ScalarEvolution, induction: Induction) -> String {
    match induction {
        Induction::Integer { step, narrow } => {
            format!(
                "an integer induction with step {}{}",
                evolution.display(step),
                narrowing_text(narrow)
            )
        }
        Induction::Pointer { step } => {
            format!("a pointer induction with step {}", evolution.display(step))
        }
        Induction::Float {
            op,
            step,
            may_reassociate,
        } => {
            let (step, order) = (
                value_name(evolution.function, step),
                if may_reassociate { "" } else { ", ordered" },
            );
            format!(
                "a floating-point induction by {} of {step}{order}",
                op.keyword()
            )
        }
    }
}

fn reduction_text(function: &Function, reduction: &Reduction) -> String {
    let kind = match reduction.kind {
        ReductionKind::Binary(op) => op.keyword().to_owned(),
        ReductionKind::Extremum(intrinsic) => intrinsic.info().name.to_owned(),
        ReductionKind::AnyOf(value) => format!("any-of {}", value_name(function, value)),
        ReductionKind::FindLast(value) => format!("find-last {}", value_name(function, value)),
    };
    format!(
        "a reduction by {kind} through [{}]{}{}{}{}",
        names(function, &reduction.chain),
        if reduction.is_conditional {
            ", conditional"
        } else {
            ""
        },
        if reduction.is_ordered {
            ", ordered"
        } else {
            ""
        },
        narrowing_text(reduction.narrow),
        if reduction.store.is_some() {
            ", stored"
        } else {
            ""
        },
    )
}
