//! The vectorisers, on random loops and for imaginary processors on which vectors always pay.

use std::panic::catch_unwind;
use std::path::Path;
use std::sync::Arc;

use rcc_analysis::{AddressShape, Fusion, GenericTarget, TargetInfo, TargetInfos, VectorUnit};
use rcc_ir::{Align, Function, Module, Program, Result, Type, Value};
use rcc_llvm::print_program;
use rcc_passes::Level;
use rcc_testing::{
    Datum, Interpreter, MAX_TRIPS, Outcome, effort, random_array_loop, random_program,
};

use crate::{optimised_for, read, report};

const INPUTS: [[i32; 2]; 6] = [
    [1, 0],
    [3, 40],
    [8, 5],
    [17, 100],
    [32, 24],
    [MAX_TRIPS - 3, -62],
];
const FUEL: u64 = 100_000;
const PIPELINES: [&str; 4] = [
    "sroa,loop-rotate,loop-vectorize",
    "sroa,instcombine,simplifycfg<no-speculate-blocks>,loop-rotate,indvars,loop-vectorize",
    "sroa,instcombine,simplifycfg,loop-vectorize",
    "default<O2>",
];

/// Each bit of it gives one answer.
struct Processor(u64);

impl Processor {
    fn has(&self, bit: u32) -> bool {
        self.0 >> bit & 1 != 0
    }
}

impl TargetInfo for Processor {
    fn is_legal_address(&self, module: &Module, shape: AddressShape, ty: Type) -> bool {
        GenericTarget.is_legal_address(module, shape, ty)
    }

    fn is_legal_immediate(&self, value: i64) -> bool {
        GenericTarget.is_legal_immediate(value)
    }

    fn is_free_resize(&self, from: Type, to: Type) -> bool {
        GenericTarget.is_free_resize(from, to)
    }

    fn integer_registers(&self) -> u32 {
        GenericTarget.integer_registers()
    }

    fn vector_unit(&self) -> Option<&dyn VectorUnit> {
        Some(self)
    }
}

impl VectorUnit for Processor {
    fn register_bits(&self) -> u32 {
        if self.has(0) { 128 } else { 256 }
    }

    fn registers(&self) -> u32 {
        1000
    }

    fn cost(&self, function: &Function, inst: Value) -> u32 {
        let is_vector = |value: Value| function.ty(value).is_vector();
        (!function.operands(inst).chain([inst]).any(is_vector)).into()
    }

    fn fusion(&self, _: &Function, _: Value) -> Option<Fusion> {
        None
    }

    fn branch_penalty(&self) -> u32 {
        10
    }

    fn has_gather(&self, _: Type, _: bool) -> bool {
        self.has(1)
    }

    fn has_group(&self, _: Type, _: u32, _: u32) -> bool {
        self.has(2) || self.has(3)
    }

    fn least_align(&self, ty: Type) -> Align {
        if self.has(4) {
            Align::ONE
        } else {
            self.best_align(ty)
        }
    }

    fn best_align(&self, ty: Type) -> Align {
        Align::of((ty.bits() / 8).into())
    }

    fn max_interleave(&self) -> u32 {
        if self.has(5) { 4 } else { 1 }
    }

    fn prefers_folded_tail(&self) -> bool {
        self.has(6) && self.has(7)
    }

    fn sums_in_loop(&self) -> bool {
        self.has(8)
    }
}

fn vectorised(seed: u64, text: &str, passes: &str) -> Result<Program> {
    let answers = fastrand::Rng::with_seed(!seed).u64(..);
    let targets = TargetInfos::new(|_| Arc::new(Processor(answers)));
    optimised_for(&targets, text, passes, Level::O2)
}

fn runs(program: &Program) -> [Outcome; INPUTS.len()] {
    let main = program.module.find_global(b"main").unwrap();
    INPUTS.map(|input| {
        Interpreter::new(program).run(main, &input.map(|it| Datum::int(32, it as u64)), FUEL)
    })
}

/// Whether `passes` made vectors and had a binding run to answer to. The error names the saved input.
fn check(seed: u64, text: &str, passes: &str) -> std::result::Result<bool, String> {
    let outcome = catch_unwind(|| {
        let program = vectorised(seed, text, passes).map_err(|error| error.to_string())?;
        if !print_program(&program).contains(" <") {
            return Ok(false);
        }
        let expected = runs(&read(text));
        for ((input, expected), got) in INPUTS.iter().zip(&expected).zip(runs(&program)) {
            if !expected.allows(&got) {
                let (old, new, text) = (&expected.result, &got.result, print_program(&program));
                std::fs::write(
                    Path::new(env!("CARGO_TARGET_TMPDIR")).join(format!("vectors-{seed}.opt.ll")),
                    text,
                )
                .unwrap();
                return Err(format!(
                    "{input:?} gave {old:?}, and then {new:?} or other memory"
                ));
            }
        }
        Ok(expected.iter().any(Outcome::is_binding))
    });
    outcome
        .unwrap_or_else(|_| Err("a panic".to_owned()))
        .map_err(|fault| {
            let path = Path::new(env!("CARGO_TARGET_TMPDIR")).join(format!("vectors-{seed}.ll"));
            std::fs::write(&path, text).unwrap();
            format!("{passes} on {}: {fault}", path.display())
        })
}

/// Fails on any fault, or if fewer than one case in `rarity` was put to the test.
fn check_all(cases: u64, rarity: u64, case: impl Fn(u64) -> std::result::Result<bool, String>) {
    let mut tested = 0;
    report((0..cases).filter_map(|seed| {
        case(seed)
            .map(|was_tested| tested += u64::from(was_tested))
            .err()
    }));
    assert!(tested * rarity > cases, "only {tested} of {cases}");
}

#[test]
fn vectorised_loops_keep_their_meaning() {
    let passes = |seed: u64| PIPELINES[seed as usize % PIPELINES.len()];
    check_all(400 * effort(), 3, |seed| {
        check(seed, &random_array_loop(seed), passes(seed))
    });
}

#[test]
fn merged_accesses_keep_their_meaning() {
    let passes = "sroa,instcombine,simplifycfg,loop-rotate,indvars,loop-unroll,simplifycfg,instcombine,load-store-vectorizer";
    check_all(150 * effort(), 15, |seed| {
        check(seed, &random_array_loop(seed), passes)
    });
}

#[test]
fn vectorised_programs_keep_their_meaning() {
    let passes =
        "inline,sroa,instcombine,simplifycfg,loop-rotate,loop-vectorize,load-store-vectorizer";
    check_all(100 * effort(), 20, |seed| {
        check(seed, &random_program(seed, false), passes)
    });
}
