"""SQLite, Lua, zlib, bzip2, LZ4 and Zstandard: right output, and run time against LLVM's build."""

import argparse
import time
from functools import partial
from pathlib import Path

import corpus
import harness
import pipeline
from pipeline import Pipeline

ROUNDS = 7


def arguments(parser: argparse.ArgumentParser) -> None:
    pipeline.arguments(parser)
    parser.add_argument("--max-ratio", type=float, help="also time the programs; the geomean of ours/LLVM's must hold")


def main(args: argparse.Namespace, backend: harness.Backend) -> bool:
    ours = Pipeline.of(args, backend)
    theirs = ours.reference()
    if ours.target.board:
        raise harness.Failure("these programs need an operating system: see the size, torture and cmsis suites")
    text = str(corpus.text())
    built: dict[str, tuple[Path, Path]] = {}

    def check(program: corpus.Program) -> None:
        modules = program.modules(ours)
        pair = ours.build(modules), theirs.build(modules)
        got, expected = (ours.output(binary, text, "2", timeout=300) for binary in pair)
        if got != expected:
            raise harness.Failure(f"{pair[0]} printed\n{got}instead of\n{expected}")
        built[program.name] = pair

    def seconds(binary: Path) -> float:
        start = time.perf_counter()
        ours.output(binary, text, "10", timeout=300)
        return time.perf_counter() - start

    passed = harness.judge(args, f"programs {ours}", {p.name: partial(check, p) for p in corpus.PROGRAMS})
    if not passed or args.max_ratio is None:
        return passed
    ratios = []
    for name, pair in sorted(built.items()):
        rounds = [[seconds(binary) for binary in pair] for _ in range(ROUNDS)]
        mine, llvm = (min(times) for times in zip(*rounds))
        ratios.append(mine / llvm)
        print(f"{name:8} {mine:6.3f} s   LLVM {llvm:6.3f} s   {mine / llvm:5.2f}x")
    ratio = harness.geomean(ratios)
    print(f"programs {ours}: run time {ratio:.2f}x LLVM's (bar {args.max_ratio}, worst {max(ratios):.2f}x)")
    return bool(ratio <= args.max_ratio)
