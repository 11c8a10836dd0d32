gauntlet := "tests/gauntlet/gauntlet.py"

# Run all the tests.
test *arguments:
    scripts/test {{ arguments }}

# Check the format, lints and types of all code.
lint:
    scripts/lint

# Time the builder and the JIT beside Cranelift.
bench-jit:
    cargo run --release --manifest-path bench/Cargo.toml

# That, then compile time, memory, run time and code size beside LLVM 22. The last needs AVX-512.
bench: bench-jit release
    {{ gauntlet }} speed -O0
    {{ gauntlet }} speed --input optimised
    {{ gauntlet }} speed > target/speed.txt && cat target/speed.txt
    tests/gauntlet/chart.py < target/speed.txt > docs/compile-time.svg
    {{ gauntlet }} programs --input optimised --max-ratio inf
    {{ gauntlet }} programs --max-ratio inf
    {{ gauntlet }} programs --optimiser-only --max-ratio inf
    {{ gauntlet }} programs --target x86_64-v3 --max-ratio inf
    {{ gauntlet }} languages
    {{ gauntlet }} size -Os
    {{ gauntlet }} scale
    {{ gauntlet }} scale -O0
    {{ gauntlet }} loops --max-ratio inf
    {{ gauntlet }} loops --target x86_64-v3 --max-ratio inf
    {{ gauntlet }} speed --target armv7
    {{ gauntlet }} speed --target aarch64
    {{ gauntlet }} size --target aarch64 -Os
    {{ gauntlet }} size --target cortex-m4 -Os
    {{ gauntlet }} cmsis --target cortex-m4 --max-ratio inf
    {{ gauntlet }} cmsis --max-ratio inf
    {{ gauntlet }} loops --target cortex-m55 --max-ratio inf
    {{ gauntlet }} dxil
    {{ gauntlet }} loops --target x86_64-v4 --max-ratio inf

# Run the acceptance suites against their bars.
bars: release
    {{ gauntlet }} bars x86-64 optimiser arm vectors dxil frontends platforms embedding headline

# Pack the commands, the C libraries, their header and the manual pages into target/dist.
dist profile="release":
    scripts/dist {{ profile }}

# Fuzz `read`, `bitcode`, `assembler`, `compile` or `differential`. Needs cargo-fuzz and a nightly compiler.
fuzz target seconds="60":
    scripts/fuzz {{ target }} {{ seconds }}

[private]
release:
    cargo build --release --bins
