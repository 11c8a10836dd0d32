"""Arm's CMSIS-DSP library on Cortex-M: the same results as LLVM's build, and executed instructions against it.

On cortex-m55 the library is written in Helium intrinsics; on cortex-m4 in scalar C and the packed DSP instructions.
The backend compiles the library; LLVM always compiles the drivers in cases/cmsis.
"""

import argparse
import functools
import hashlib
import re
import sys
import tempfile
from pathlib import Path

import harness
import pipeline
from harness import compare
from pipeline import Pipeline
from suites.loops import driver, report

VERSION, SHA256 = "1.10.3", "307d32298faa7c58db912851027fce35f886fec7eb1a27c4b309ce1a97f47519"
SUPPORT = harness.CASES / "cmsis"
KERNEL = re.compile(r"((?:^// needs:.*\n)+)int (\w+)\(void\)", re.MULTILINE)


def arguments(parser: argparse.ArgumentParser) -> None:
    pipeline.arguments(parser)
    parser.set_defaults(target="cortex-m55")
    parser.add_argument("--max-ratio", type=float, help="bar: the geomean of our executed instructions over LLVM's")
    parser.add_argument("--cases", type=Path, default=SUPPORT, metavar="DIR", help="take the kernels from DIR/*.c")
    parser.add_argument("--library", action="store_true", help="instead, compile and link all of CMSIS-DSP")


def main(args: argparse.Namespace, backend: harness.Backend) -> bool:
    ours = Pipeline.of(args, backend)
    if not ours.target.board:
        raise harness.Failure("this suite is for the Cortex-M targets")
    root = harness.cached(harness.folder("sources") / f"cmsisdsp-{VERSION}", download)
    # Without contraction every float result is fixed by the IR, whatever the backend would like to fuse.
    flags = [
        f"-I{root}/Include",
        f"-I{root}/PrivateInclude",
        f"-I{SUPPORT}",
        "-DARM_MATH_LOOPUNROLL",
        "-ffp-contract=off",
    ]
    if args.library:
        return whole_library(args, ours, root, flags)
    sources = {path.stem: path for path in root.glob("Source/*/arm_*.c")}
    counts: dict[str, tuple[int, ...]] = {}

    @functools.cache
    def library(stem: str) -> list[Path]:
        module = ours.module(sources[f"arm_{stem}"], "cmsis", *flags)
        return [side.compile(module) for side in (ours, ours.reference())]

    def check(source: Path, name: str, needs: list[str]) -> None:
        work = driver(ours.target, source, *flags, "-ffunction-sections")
        pair = [
            ours.target.link(
                [work, *objects], objects[0].with_name(name + suffix), f"-Wl,--gc-sections,--defsym=main={name}"
            )
            for objects, suffix in zip(zip(*map(library, needs)), (".elf", ".llvm.elf"))
        ]
        results, _, executed = zip(*(ours.output(program).rstrip().rpartition("\n") for program in pair))
        compare(pair[0], *results)
        counts[name] = tuple(map(int, executed))

    cases = {
        name: functools.partial(check, source, name, needs.replace("// needs:", "").split())
        for source in sorted(args.cases.resolve().glob("*.c"))
        for needs, name in KERNEL.findall(source.read_text())
    }
    passed = harness.judge(args, f"cmsis {ours}", cases, jobs=1)  # one at a time, as kernels share objects
    return passed and (args.max_ratio is None or report(f"cmsis {ours}", counts, "instructions", args.max_ratio))


def download(destination: Path) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        harness.run(
            [
                sys.executable,
                "-m",
                "pip",
                "download",
                "--no-deps",
                "--no-binary",
                "cmsisdsp",
                "-d",
                scratch,
                f"cmsisdsp=={VERSION}",
            ],
            timeout=900,
        )
        archive = next(Path(scratch).glob("*.tar.gz"))
        if hashlib.sha256(archive.read_bytes()).hexdigest() != SHA256:
            raise harness.Failure(f"{archive.name} is not the expected file")
        destination.mkdir()
        harness.run(["tar", "xzf", archive, "--strip-components=1", "--no-same-owner", "-C", destination])


def whole_library(args: argparse.Namespace, ours: Pipeline, root: Path, flags: list[str]) -> bool:
    """Each folder of the library as one module. Nothing is run, but it must link and define what LLVM's does."""

    def check(source: Path) -> None:
        module = ours.module(source, "cmsis-library", *flags)
        mine, llvm = (side.compile(module) for side in (ours, ours.reference()))
        compare(mine, *(harness.run(["llvm-nm-22", "-gjU", path]).stdout for path in (mine, llvm)))
        ours.target.link([mine], module.with_suffix(".elf"), "-Wl,--unresolved-symbols=ignore-all")

    sources = [path for path in sorted(root.glob("Source/*/*.c")) if path.stem.removesuffix("F16") == path.parent.name]
    return harness.judge(args, f"cmsis library {ours}", {path.stem: functools.partial(check, path) for path in sources})
