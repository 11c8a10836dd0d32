//! What the fuzz targets that compile share.

use rcc_backend::{Emit, Level, Options, Source, Target};

/// A triple and a processor for each instruction set and object format.
const TARGETS: [(&str, &str); 8] = [
    ("x86_64-linux-gnu", "x86-64"),
    ("x86_64-linux-gnu", "x86-64-v4"),
    ("x86_64-pc-windows-gnu", "x86-64-v3"),
    ("aarch64-linux-gnu", "generic"),
    ("arm64-apple-macosx", "apple-m1"),
    ("thumbv7a-linux-gnueabihf", "cortex-a9"),
    ("thumbv7m-none-eabi", "cortex-m3"),
    ("thumbv8.1m.main-none-eabihf", "cortex-m55"),
];

/// Compiles `text` for the target, at the level and to the output that the bits of `choice` pick.
/// It may be refused, but not for a fault of the compiler's own.
pub fn compile(choice: u8, text: &[u8]) {
    let (triple, cpu) = TARGETS[usize::from(choice) % TARGETS.len()];
    let target = Target::new(triple)
        .expect("the triple is known")
        .with_cpu(cpu);
    let mut options =
        Options::new([Level::O0, Level::O2, Level::Os, Level::O3][usize::from(choice >> 3 & 3)]);
    options.verify_each = true;
    let emit = if choice >> 5 == 7 {
        Emit::Assembly
    } else {
        Emit::Object
    };
    if let Err(error) =
        rcc_backend::compile(&target, &[Source::new("input.ll", text)], emit, &options)
    {
        assert!(
            error.kind() != rcc_backend::ErrorKind::Internal,
            "{triple} {options:?}: {error}"
        );
    }
}
