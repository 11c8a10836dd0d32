"""Explicit vector code: the same results as LLVM's build, from the target's own vector instructions.

Cases are FAMILY-SEED, generated IR over legal and illegal vector types (vector_cases.py), and on cortex-m55
also helium/KERNEL, C with the arm_mve.h intrinsics. Masked-off lanes point at inaccessible memory. Wherever a case
names an instruction and LLVM's object has it, the backend's must have it too, so a scalar fallback fails.
"""

import argparse
import functools
import random
import re
import threading
from collections.abc import Callable, Iterator
from pathlib import Path

import harness
import pipeline
import vector_cases
from pipeline import Pipeline
from suites import loops
from targets import TARGETS, Target

WIDTHS = {"x86_64-v3": 256, "x86_64-v4": 512}
_WRITING = threading.Lock()  # held while writing the source that all cases share


def arguments(parser: argparse.ArgumentParser) -> None:
    pipeline.arguments(parser)
    parser.add_argument("--seeds", type=harness.seeds, default="0:3", metavar="FIRST:END")
    parser.add_argument("--allow-scalar", action="store_true", help="judge the results alone, not the instructions")


def main(args: argparse.Namespace, backend: harness.Backend) -> bool:
    ours = Pipeline.of(args, backend)

    def check_instructions(module: Path, uses: list[tuple[str, str]]) -> None:
        if args.allow_scalar or not uses:
            return
        mine, llvm = (disassembly(ours.target, module.with_suffix(suffix)) for suffix in (".o", ".llvm.o"))
        missing = [
            f"\n  {name} has no /{pattern}/"
            for name, pattern in uses
            if re.search(pattern, llvm[name]) and not re.search(pattern, mine.get(name, ""))
        ]
        if missing:
            raise harness.Failure(f"{module.with_suffix('.o')}{''.join(missing)}")

    def check_family(family: Callable[[random.Random, int], Iterator[vector_cases.Function]], seed: int) -> None:
        name = f"{family.__name__}-{seed}"
        functions = list(family(random.Random(name), WIDTHS.get(ours.target.name, 128)))
        module, got = hashes(ours, name, functions)
        _, expected = hashes(ours.reference(), name, functions)
        if got != expected:  # LLVM itself gets a few functions wrong; then its plainest build has the right answer
            _, plain = hashes(Pipeline(harness.REFERENCE, TARGETS["x86_64"], "0"), name, functions)
            expected = [second if second in got else first for first, second in zip(expected, plain)]
        harness.compare(module, "\n".join(got), "\n".join(expected))
        check_instructions(
            module,
            [
                (f.name, pattern)
                for f in functions
                for targets, pattern in f.uses.items()
                if targets in ours.target.name
            ],
        )

    def check_kernel(kernel: loops.Kernel) -> None:
        kernel.check(ours, "helium")
        check_instructions(kernel.module(ours, "helium"), [(kernel.name, pattern) for pattern in kernel.uses])

    cases: dict[str, Callable[[], None]] = {
        f"{family.__name__}-{seed}": functools.partial(check_family, family, seed)
        for seed in args.seeds
        for family in vector_cases.FAMILIES
    }
    if ours.target.name == "cortex-m55":
        cases |= {
            f"helium/{kernel.name}": functools.partial(check_kernel, kernel)
            for kernel in loops.kernels(loops.SUPPORT / "helium")
        }
    return harness.judge(args, f"vectors {ours}", cases)


def hashes(side: Pipeline, name: str, functions: list[vector_cases.Function]) -> tuple[Path, list[str]]:
    """The functions' module, and the line that the driver prints for each of them."""
    frame = surroundings(side.target)
    module = prepared(side, name, frame + vector_cases.module(functions))
    others = [loops.driver(side.target, loops.SUPPORT / "ir_driver.c")]
    if partner := "\n".join(f.partner for f in functions if f.partner):
        others.append(side.reference().compile(prepared(side, f"{name}-partner", frame + partner)))
    return module, side.output(side.build([module], *others)).splitlines()


def surroundings(target: Target) -> str:
    """The triple, data layout, module flags and attributes #0 that clang gives this target, at full vector width."""
    with _WRITING:
        source = loops.written(harness.folder("sources", "vectors") / "empty.c", "void empty(void) {}\n")
        module = harness.cached(source.with_name(f"{target.name}.ll"), lambda output: target.emit_ir(source, output))
    lines = re.findall(r"^(?:target|attributes|!).*\n", module.read_text(), re.MULTILINE)
    return "".join(lines).replace('"min-legal-vector-width"="0"', "")


def prepared(side: Pipeline, name: str, text: str) -> Path:
    """Generated text as LLVM itself prints it, with the intrinsics declared; for --input optimised, optimised."""
    source = loops.written(harness.folder("sources", "vectors", side.target.name) / f"{name}.ll", text)
    flags = [f"-O{side.level}", "--emit", "llvm-ir", *([] if side.optimised else ["--passes", "none"])]
    return harness.cached(
        harness.folder("ir", side.input_name, "vectors") / source.name,
        lambda output: harness.REFERENCE.compile(source, output, *flags),
        source,
    )


def disassembly(target: Target, object_file: Path) -> dict[str, str]:
    """Each function's instructions, one to a line, with single spaces."""
    cpu = ["--triple=thumbv8.1m.main", "--mcpu=cortex-m55"] if target.board else []
    text = harness.run(["llvm-objdump-22", "-d", "--no-show-raw-insn", "--no-leading-addr", *cpu, object_file]).stdout
    parts = re.split(r"^<([A-Za-z_]\w*)>:$", text, flags=re.MULTILINE)
    return {
        name: "".join(" ".join(line.split()) + "\n" for line in code.splitlines())
        for name, code in zip(parts[1::2], parts[2::2])
    }
