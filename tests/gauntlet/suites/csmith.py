"""Random C programs from Csmith: the checksum must equal that of LLVM's -O0 build."""

import argparse
from functools import partial
from pathlib import Path

import harness
import pipeline
from pipeline import Pipeline


def arguments(parser: argparse.ArgumentParser) -> None:
    pipeline.arguments(parser)
    parser.add_argument("--seeds", type=harness.seeds, default="0:300", metavar="FIRST:END")


def main(args: argparse.Namespace, backend: harness.Backend) -> bool:
    ours = Pipeline.of(args, backend)
    harness.debian("csmith", "libcsmith-dev")
    return harness.judge(args, f"csmith {ours}", {f"seed-{n}": partial(check, ours, n) for n in args.seeds})


def check(ours: Pipeline, seed: int) -> None:
    sources = harness.folder("sources", "csmith")

    def generate(output: Path) -> None:
        output.write_text(harness.run(["csmith", "--seed", seed, "--no-argc"], cwd=sources).stdout)

    def checksum(side: Pipeline, timeout: float) -> str:
        source = harness.cached(sources / f"seed-{seed}.c", generate)
        module = side.module(source, "csmith", "-Wno-everything", "-I/usr/include/csmith")
        return side.output(side.build([module]), timeout=timeout)

    def ask_llvm(answer: Path) -> None:
        try:
            answer.write_text(checksum(Pipeline(harness.REFERENCE, ours.target, "0"), timeout=2))
        except harness.Failure:
            answer.write_text("")  # some generated programs never end

    expected = harness.cached(harness.folder("csmith", ours.target.name) / str(seed), ask_llvm).read_text()
    if not expected:
        raise harness.Skip("LLVM's build gives no checksum in time")
    if (got := checksum(ours, timeout=30)) != expected:
        raise harness.Failure(f"{got.strip()} instead of {expected.strip()}: {sources}/seed-{seed}.c")
