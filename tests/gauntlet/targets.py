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
    host_features: tuple[str, ...] = ()

    def prepare(self) -> None:
        harness.debian("clang-22", "llvm-22", *self.packages)

    def require_host(self) -> None:
        if not set(self.host_features) <= set(Path("/proc/cpuinfo").read_text().split()):
            raise harness.Skip(f"this CPU cannot run {self.name}")

    def emit_ir(self, source: Path, output: Path, *flags: str, optimised: bool = False) -> Path:
        """Textual IR at -O2: straight from the front end, or after LLVM's optimiser and vectorisers."""
        raw = [] if optimised else ["-Xclang", "-disable-llvm-passes"]
        harness.run(["clang-22", *self.clang_flags, "-O2", *raw, *flags, "-S", "-emit-llvm", source, "-o", output])
        return output

    def link(self, objects: list[Path], output: Path, *flags: str) -> Path:
        harness.run([*self.gcc, *objects, *flags, "-lm", "-o", output])
        return output


def x86(name: str, cpu: str, *host_features: str) -> Target:
    flags = ["--target=x86_64-linux-gnu", f"-march={cpu}", "-fPIE"]
    return Target(name, flags, ["gcc", "-pie"], ["gcc", "libc6-dev"], host_features)


X86_64 = x86("x86_64", "x86-64")
V3 = ("avx2", "bmi2", "fma", "f16c", "movbe")
V4 = (*V3, "avx512f", "avx512bw", "avx512cd", "avx512dq", "avx512vl")
TARGETS = {
    target.name: target for target in (X86_64, x86("x86_64-v3", "x86-64-v3", *V3), x86("x86_64-v4", "x86-64-v4", *V4))
}
