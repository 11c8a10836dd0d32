"""The targets: how to get IR for each from C, and link its objects."""

from dataclasses import dataclass
from pathlib import Path

import harness


@dataclass(frozen=True)
class Target:
    name: str
    clang_flags: list[str]
    gcc: list[str]
    packages: list[str]

    def prepare(self) -> None:
        harness.debian("clang-22", "llvm-22", *self.packages)

    def emit_ir(self, source: Path, output: Path, *flags: str, optimised: bool = False) -> Path:
        """Textual IR at -O2: straight from the front end, or after LLVM's optimiser and vectorisers."""
        raw = [] if optimised else ["-Xclang", "-disable-llvm-passes"]
        harness.run(["clang-22", *self.clang_flags, "-O2", *raw, *flags, "-S", "-emit-llvm", source, "-o", output])
        return output

    def link(self, objects: list[Path], output: Path, *flags: str) -> Path:
        harness.run([*self.gcc, *objects, *flags, "-lm", "-o", output])
        return output


X86_64 = Target(
    "x86_64", ["--target=x86_64-linux-gnu", "-march=x86-64", "-fPIE"], ["gcc", "-pie"], ["gcc", "libc6-dev"]
)
