//! What this crate's tests share: random numbers, and LLVM's assembler.

use std::path::Path;
use std::process::Command;

pub struct Random(u64);

impl Random {
    pub fn new(seed: u64) -> Self {
        Random(seed)
    }

    pub fn below(&mut self, limit: u32) -> u32 {
        self.0 = self
            .0
            .wrapping_mul(6364136223846793005)
            .wrapping_add(1442695040888963407);
        (((self.0 >> 32) * u64::from(limit)) >> 32) as u32
    }

    pub fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.below(choices.len() as u32) as usize]
    }
}

/// Runs a command, whose words hold no spaces, and returns what it prints.
pub fn run(folder: &Path, line: &str) -> String {
    let mut words = line.split(' ');
    let output = Command::new(words.next().unwrap())
        .args(words)
        .current_dir(folder)
        .output();
    let output =
        output.unwrap_or_else(|error| panic!("{line}: {error}; run scripts/install-packages"));
    assert!(
        output.status.success(),
        "{line}: {}",
        String::from_utf8_lossy(&output.stderr)
    );
    String::from_utf8(output.stdout).unwrap()
}

/// The contents of `.text`.
pub fn assemble(source: &str) -> Vec<u8> {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("a.s"), source).unwrap();
    run(
        folder.path(),
        "llvm-mc-22 -triple=thumbv7-none-eabi -filetype=obj a.s -o a.o",
    );
    run(
        folder.path(),
        "llvm-objcopy-22 -O binary -j .text a.o a.bin",
    );
    std::fs::read(folder.path().join("a.bin")).unwrap()
}
