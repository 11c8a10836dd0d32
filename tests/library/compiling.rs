//! Parsing, options, outputs and errors.

use std::sync::{Arc, Mutex};

use rcc_backend::*;

const SAMPLE: &str = include_str!("../../examples/primes.ll");

fn compile_sample(target: &Target, emit: Emit, options: &Options) -> Result<Vec<u8>> {
    Module::parse(target, Source::new("primes.ll", SAMPLE))?.compile(emit, options)
}

#[test]
fn modules_compile_side_by_side_to_the_same_bytes() {
    let triples = ["x86_64-linux-gnu", "thumbv7em-none-eabihf"];
    let object = |triple| compile_sample(&Target::new(triple)?, Emit::Object, &Options::default());
    let expected = triples.map(|triple| object(triple).unwrap());
    std::thread::scope(|scope| {
        for (triple, expected) in triples.iter().zip(&expected).cycle().take(8) {
            scope.spawn(move || assert_eq!(&object(triple).unwrap(), expected));
        }
    });
}

#[test]
fn one_step_gives_what_two_do() {
    let (target, mut options) = (Target::host(), Options::new(Level::O1));
    let in_two = compile_sample(&target, Emit::Object, &options).unwrap();
    options.threads = 3;
    let source = Source::new("primes.ll", SAMPLE);
    assert_eq!(
        compile(&target, &[source], Emit::Object, &options).unwrap(),
        in_two
    );
}

#[test]
fn the_sources_triple_counts_only_if_asked_for() {
    let source = Source::new("a.ll", "target triple = \"thumbv7m-none-eabi\"");
    let triple = |target| {
        Module::parse(&target, source)
            .unwrap()
            .target()
            .triple()
            .to_owned()
    };
    assert_eq!(triple(Target::of_source()), "thumbv7m-none-eabi");
    assert_eq!(triple(Target::host()), Target::host().triple());
}

#[test]
fn each_stage_has_its_kind_of_error() {
    let failure =
        |target: Target, options| compile_sample(&target, Emit::Object, &options).unwrap_err();
    let mut options = Options::default();
    assert_eq!(
        failure(Target::host().with_cpu("z80"), options.clone()).kind(),
        ErrorKind::Target
    );
    let riscv = Target::new("riscv64-linux-gnu").unwrap();
    assert_eq!(failure(riscv, options.clone()).kind(), ErrorKind::Target);
    options.passes = Some("sora".into());
    assert_eq!(failure(Target::host(), options).kind(), ErrorKind::Options);

    let parse = |text| Module::parse(&Target::host(), Source::new("b.ll", text)).unwrap();
    let twice = parse("@x = global i8 0").link(parse("@x = global i8 1"));
    assert_eq!(twice.unwrap_err().kind(), ErrorKind::Link);
    let module = parse("define void @f() { call void asm sideeffect \"frob\", \"\"() ret void }");
    let error = module
        .compile(Emit::Object, &Options::default())
        .unwrap_err();
    assert_eq!(
        (error.kind(), error.file(), error.symbol()),
        (ErrorKind::Compile, Some("b.ll"), Some("f"))
    );
}

#[test]
fn the_log_goes_to_the_caller() {
    let (mut options, text) = (Options::default(), Arc::new(Mutex::new(String::new())));
    let shared = Arc::clone(&text);
    options.log = Some(Log::new(move |lines| {
        shared.lock().unwrap().push_str(lines)
    }));
    options.print_after = vec!["inline".into()];
    compile_sample(&Target::host(), Emit::Object, &options).unwrap();
    assert!(text.lock().unwrap().contains("; after inline on @main"));
}

#[test]
fn the_deepest_nesting_fits_in_a_default_thread() {
    let nested =
        |depth, open: &str, core, close: &str| open.repeat(depth) + core + &close.repeat(depth);
    let mut constant = "i8 1".to_owned();
    for depth in 1..250 {
        constant = format!("{} {{ {constant} }}", nested(depth, "{", "i8", "}"));
    }
    let address = nested(
        250,
        "getelementptr (i8, ptr ",
        "@g",
        ", i64 ptrtoint (ptr @g to i64))",
    );
    let text = format!(
        "@g = global {constant}\ndefine ptr @f() {{ ret ptr {address} }}\n!a = !{{!0}}\n!0 = {}",
        nested(250, "!{", "", "}")
    );
    let work = move || {
        for emit in [Emit::Object, Emit::LlvmIr] {
            let source = Source::new("deep.ll", &text);
            compile(&Target::host(), &[source], emit, &Options::default()).unwrap();
        }
    };
    let thread = std::thread::Builder::new().stack_size(2 << 20).spawn(work);
    thread.unwrap().join().unwrap();
}
