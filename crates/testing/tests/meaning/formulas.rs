//! The simplifier's rules, on every input of small expressions.

use rcc_llvm::print_function;
use rcc_passes::Level;
use rcc_testing::{Datum, Formula, Interpreter, all_pairs, effort, random_formula};

use crate::{optimised, read, report};

const PASSES: &str = "instcombine,reassociate,aggressive-instcombine,instcombine";
const FUEL: u64 = 1000;

/// Describes each formula that the passes change for the worse.
fn failures(
    mut formulas: impl Iterator<Item = Formula>,
    bits: u32,
) -> impl Iterator<Item = String> {
    let batches = std::iter::from_fn(move || {
        let numbered = formulas.by_ref().take(1000).enumerate();
        let text: String = numbered
            .map(|(index, x)| x.define(&format!("f{index}"), bits))
            .collect();
        (!text.is_empty()).then_some(text)
    });
    batches.flat_map(move |text| check_batch(&text, bits))
}

fn check_batch(text: &str, bits: u32) -> Vec<String> {
    let (before, after) = (read(text), optimised(text, PASSES, Level::O2).unwrap());
    let (mut original, mut translation) = (Interpreter::new(&before), Interpreter::new(&after));
    let values = (0..1 << bits).map(|value| Datum::int(bits, value));
    let inputs: Vec<Datum> = values.chain([Datum::Poison]).collect();
    let mut failures = Vec::new();
    for (old, new) in before.functions.iter().zip(&after.functions) {
        let (old_text, new_text) = (
            print_function(&before.module, old),
            print_function(&after.module, new),
        );
        if old_text == new_text {
            continue;
        }
        let uses_y = old.arguments().last().is_some_and(|y| old.use_count(y) > 0);
        let ys = if uses_y { &inputs[..] } else { &inputs[..1] };
        let mut pairs = inputs
            .iter()
            .flat_map(|x| ys.iter().map(move |y| [x.clone(), y.clone()]));
        failures.extend(pairs.find_map(|arguments| {
            let expected = original.run(old.id, &arguments, FUEL);
            let got = translation.run(new.id, &arguments, FUEL);
            (!expected.allows(&got)).then(|| {
                format!(
                    "{arguments:?} gave {:?}, and then {:?}:{old_text}{new_text}",
                    expected.result, got.result
                )
            })
        }));
    }
    failures
}

#[test]
fn every_pair_of_operations_keeps_its_meaning() {
    let widest = if effort() > 1 { 4 } else { 3 };
    report((1..=widest).flat_map(|bits| failures(all_pairs(bits), bits)));
}

#[test]
fn deeper_formulas_keep_their_meaning() {
    let formulas = |bits| (0..40_000 * effort()).map(move |seed| random_formula(seed, bits));
    report((1..=4).flat_map(|bits| failures(formulas(bits), bits)));
}
