//! The flags of a `clang -cc1` job that speak to the back end.
//!
//! Most flags leave their mark in the IR, where they are honoured or refused like any other IR. These
//! leave none, or one that names no flag.

use std::ffi::OsStr;

use rcc_backend::{FloatAbi, Level, Options, RelocationModel, Target};

use crate::job::Job;
use crate::shared::Failure;

/// How a flag starts in a job, and what users write to get it.
#[rustfmt::skip]
const REFUSED: &[(&str, &str)] = &[
    // Instrumentation, which LLVM's passes add.
    ("-coverage-data-file", "--coverage"),
    ("-coverage-notes-file", "--coverage"),
    ("-fprofile-arcs", "--coverage"),
    ("-ftest-coverage", "--coverage"),
    ("-fprofile-instrument=clang", "-fprofile-instr-generate"),
    ("-fprofile-instrument=csllvm", "-fcs-profile-generate"),
    ("-fprofile-instrument=llvm", "-fprofile-generate"),
    ("-fprofile-instrument=sample", "-fprofile-generate-cold-function-coverage"),
    ("-fsanitize-coverage", "-fsanitize-coverage"),
    ("-fexperimental-sanitize-metadata", "-fexperimental-sanitize-metadata"),
    ("-finstrument-function", "-finstrument-functions"),
    ("-fmemory-profile=", "-fmemory-profile"),
    ("-fpass-plugin", "-fpass-plugin"),
    ("-fpseudo-probe-for-profiling", "-fpseudo-probe-for-profiling"),
    ("-fthinlto-index", "-fthinlto-index"),
    ("-fxray-instrument", "-fxray-instrument"),
    ("-pg", "-pg"),
    // Other conventions.
    ("--defsym", "-Wa,--defsym"),
    ("-exception-model=sjlj", "-fsjlj-exceptions"),
    ("-femulated-tls", "-femulated-tls"),
    ("-fno-zero-initialized-in-bss", "-fno-zero-initialized-in-bss"),
    ("-fropi", "-fropi"),
    ("-frwpi", "-frwpi"),
    ("-fseparate-named-sections", "-fseparate-named-sections"),
    ("-ftrap-function", "-ftrap-function"),
    ("-mno-tls-direct-seg-refs", "-mno-tls-direct-seg-refs"),
    ("-mtls-size", "-mtls-size"),
    // Further files and sections, which some later step would miss.
    ("-fbasic-block-address-map", "-fbasic-block-address-map"),
    ("-fbasic-block-sections", "-fbasic-block-sections"),
    ("-fembed-bitcode=all", "-fembed-bitcode"),
    ("-fembed-bitcode=bitcode", "-fembed-bitcode"),
    ("-fexperimental-call-graph-section", "-fexperimental-call-graph-section"),
    ("-fstack-size-section", "-fstack-size-section"),
    ("-opt-record-file", "-fsave-optimization-record"),
    ("-split-dwarf-file", "-gsplit-dwarf"),
    ("-stack-usage-file", "-fstack-usage"),
];

/// How the names start of the sanitisers that LLVM's passes carry out. Clang adds the checks of the
/// others itself.
#[rustfmt::skip]
const REFUSED_SANITISERS: &[&str] = &[
    "address", "alloc-token", "cfi", "dataflow", "fuzzer", "hwaddress", "kcfi", "kernel-",
    "local-bounds", "memory", "memtag", "numerical", "realtime", "safe-stack", "shadow-call-stack",
    "thread", "type",
];

/// The options of LLVM that clang's driver passes on for flags of its own, and that change no
/// program's meaning.
#[rustfmt::skip]
const LLVM_HINTS: &[&str] = &[
    "-aarch64-enable-global-merge", "-arm-global-merge", "-arm-implicit-it", "-arm-restrict-it",
    "-enable-machine-outliner", "-generate-arange-section", "-generate-type-units",
    "-treat-scalable-fixed-error-as-warning", "-x86-align-branch", "-x86-asm-syntax",
    "-x86-branches-within-32B-boundaries", "-x86-pad-max-prefix-size",
];

/// Refuses what would otherwise be ignored.
pub fn check(job: &Job) -> Result<(), Failure> {
    let refused = refused_flag(job)
        .or_else(|| refused_sanitiser(job))
        .or_else(|| refused_llvm_option(job));
    match refused {
        Some(flag) => Err(Failure::new(format_args!("{flag} is not supported"))),
        None => Ok(()),
    }
}

fn refused_flag(job: &Job) -> Option<String> {
    let is_given = |start: &str| job.words().any(|word| word.starts_with(start));
    let listed = REFUSED.iter().find(|(start, _)| is_given(start));
    let triple = text(job, "-triple");
    let is_elf = !["-windows", "-apple"]
        .iter()
        .any(|part| triple.contains(part));
    let flag = match listed {
        Some((_, flag)) => flag,
        None if job.has("-fmemory-profile") => "-fmemory-profile",
        None if job.has("-fno-use-init-array") && is_elf => "-fno-use-init-array",
        None if job.has("-x86-asm-syntax=intel") && job.has("-S") => "-masm=intel with -S",
        None => {
            let abi = text(job, "-target-abi");
            let is_refused = ["apcs-gnu", "aapcs16", "aapcs-soft"].contains(&abi);
            return is_refused.then(|| format!("-mabi={abi}"));
        }
    };
    Some(flag.to_owned())
}

fn refused_sanitiser(job: &Job) -> Option<String> {
    let lists = job
        .words()
        .filter_map(|word| word.strip_prefix("-fsanitize="));
    let mut names = lists.flat_map(|list| list.split(','));
    let name = names.find(|name| starts_with_any(name, REFUSED_SANITISERS))?;
    Some(format!("-fsanitize={name}"))
}

fn refused_llvm_option(job: &Job) -> Option<String> {
    let mut options = job.values("-mllvm").map(OsStr::to_string_lossy);
    let option = options.find(|option| !starts_with_any(option, LLVM_HINTS))?;
    Some(format!("-mllvm {option}"))
}

fn starts_with_any(word: &str, starts: &[&str]) -> bool {
    starts.iter().any(|start| word.starts_with(start))
}

/// The last value of `flag`, or nothing.
fn text<'a>(job: &'a Job, flag: &str) -> &'a str {
    job.value(flag).and_then(OsStr::to_str).unwrap_or_default()
}

pub fn target(job: &Job) -> Target {
    let mut target = Target::of_source();
    if let Some(cpu) = job.value("-target-cpu") {
        target = target.with_cpu(&cpu.to_string_lossy());
    }
    // Clang gives each function its features, which the target's would override. But IR from elsewhere
    // may state none, and an Arm object records them even if it has no function.
    let triple = text(job, "-triple");
    let is_arm = starts_with_any(triple, &["armv", "thumb"]);
    if is_arm || text(job, "-x") == "ir" {
        // The convention is the float ABI's to choose.
        let features = job.values("-target-feature").filter_map(OsStr::to_str);
        let features = features.filter(|&feature| feature != "+soft-float-abi");
        target = features.fold(target, Target::with_features);
    }
    match text(job, "-mfloat-abi") {
        "soft" if is_arm => target.with_float_abi(FloatAbi::Soft),
        "hard" if is_arm => target.with_float_abi(FloatAbi::Hard),
        _ => target,
    }
}

pub fn options(job: &Job) -> Options {
    let level = job.words().rev().find_map(level);
    let mut options = Options::new(level.unwrap_or(Level::O0));
    options.threads = std::thread::available_parallelism().map_or(1, usize::from);
    options.function_sections = job.has("-ffunction-sections");
    options.data_sections = job.has("-fdata-sections");
    options.relocation_model = Some(match text(job, "-mrelocation-model") {
        "static" => RelocationModel::Static,
        _ => RelocationModel::Pic,
    });
    options
}

fn level(word: &str) -> Option<Level> {
    Some(match word.strip_prefix("-O")? {
        "" | "g" => Level::O1,
        "s" => Level::Os,
        "z" => Level::Oz,
        "fast" => Level::O3,
        number => match number.parse::<u32>().ok()? {
            0 => Level::O0,
            1 => Level::O1,
            2 => Level::O2,
            _ => Level::O3,
        },
    })
}
