"""The options that the C suites share: which target and level, and which half of the backend is on trial."""

import argparse
from dataclasses import dataclass
from pathlib import Path

import harness
from targets import TARGETS, Target


def arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--target", default="x86_64", choices=TARGETS)
    parser.add_argument("-O", dest="level", default="2", choices=list("0123sz"))
    parser.add_argument(
        "--input",
        default="raw",
        choices=["raw", "optimised"],
        help="raw: IR straight from clang; optimised: after LLVM's optimiser, for code generation only",
    )
    parser.add_argument("--optimiser-only", action="store_true", help="let llc generate the code from the backend's IR")


@dataclass(frozen=True)
class Pipeline:
    backend: harness.Backend
    target: Target
    level: str = "2"
    optimised: bool = False
    optimiser_only: bool = False

    @staticmethod
    def of(args: argparse.Namespace, backend: harness.Backend) -> "Pipeline":
        TARGETS[args.target].prepare()
        return Pipeline(backend, TARGETS[args.target], args.level, args.input == "optimised", args.optimiser_only)

    @property
    def input_name(self) -> str:
        return f"{self.target.name}-O{self.level}-{'optimised' if self.optimised else 'raw'}"

    def __str__(self) -> str:
        return self.input_name + ("-optimiser-only" if self.optimiser_only else "")

    def reference(self) -> "Pipeline":
        return Pipeline(harness.REFERENCE, self.target, self.level, self.optimised)

    def module(self, source: Path, group: str, *flags: str) -> Path:
        """The IR of one C file, made once."""

        def emit(output: Path) -> None:
            self.target.emit_ir(source, output, f"-O{self.level}", "-w", *flags, optimised=self.optimised)

        return harness.cached(harness.folder("ir", self.input_name, group) / f"{source.stem}.ll", emit, source)

    def compile(self, module: Path) -> Path:
        """The module's object. LLVM's is made once; the backend's every time."""
        level = f"-O{self.level}"
        flags = [level, *(["--passes", "none"] if self.optimised else [])]
        if self.backend is harness.REFERENCE:
            return harness.cached(
                module.with_suffix(".llvm.o"), lambda out: self.backend.compile(module, out, *flags), module
            )
        if self.optimiser_only:
            middle = self.backend.compile(module, module.with_suffix(".middle"), level, "--emit", "llvm-ir")
            return harness.REFERENCE.compile(middle, module.with_suffix(".o"), level, "--passes", "none")
        return self.backend.compile(module, module.with_suffix(".o"), *flags)

    def build(self, modules: list[Path], *link_flags: str | Path) -> Path:
        """A program beside the first module."""
        suffix = ".llvm.elf" if self.backend is harness.REFERENCE else ".elf"
        objects = [self.compile(module) for module in modules]
        return self.target.link(objects, modules[0].with_suffix(suffix), *link_flags)

    def output(self, program: Path, *args: str, timeout: float = 60) -> str:
        result = self.target.execute(program, *args, timeout=timeout)
        if result.returncode:
            raise harness.Failure(f"{program} ended with {result.returncode} {(result.stdout + result.stderr)[-200:]}")
        return result.stdout
