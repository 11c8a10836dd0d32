"""Compile time and memory against opt and llc on the same text, one thread each; then with every core.

-O2 on raw IR is set against `opt -O2` and `llc -O2` together; -O0 and --input optimised run no passes,
against llc alone. The objects made with one thread and with all must be the same bytes.
"""

import argparse
from pathlib import Path

import corpus
import harness
import measure
import pipeline
from pipeline import Pipeline


def arguments(parser: argparse.ArgumentParser) -> None:
    pipeline.arguments(parser)
    parser.add_argument("--rounds", type=int, default=2)
    parser.add_argument("--min-speedup", type=float, default=0, help="bar: LLVM's CPU time over ours, one thread")
    parser.add_argument("--min-threads", type=float, default=0, help="bar: wall time on one thread over that on all")
    parser.add_argument("--max-memory", type=float, default=float("inf"), help="bar: our peak over LLVM's")


def main(args: argparse.Namespace, backend: harness.Backend) -> bool:
    ours = Pipeline.of(args, backend)
    harness.debian("time")
    rows = [
        row(ours, program.name, program.whole(ours), args.rounds)
        for program in corpus.PROGRAMS
        if program.name in corpus.LARGE and harness.selected(args, program.name)
    ]
    speedup, threads, memory = (harness.geomean(row[column] for row in rows) for column in range(3))
    print(
        f"speed {ours}: {speedup:.1f}x as fast as LLVM (bar {args.min_speedup}), {threads:.2f}x more with threads "
        f"(bar {args.min_threads}), {memory:.2f}x its memory (bar {args.max_memory})"
    )
    return bool(speedup >= args.min_speedup and threads >= args.min_threads and memory <= args.max_memory)


def row(ours: Pipeline, name: str, module: Path, rounds: int) -> tuple[float, float, float]:
    """Prints the costs, and returns the three ratios. The objects stay beside the module."""
    level = f"-O{ours.level}"
    one, many, bitcode = (module.with_suffix(suffix) for suffix in (".one.o", ".many.o", ".llvm.bc"))
    codegen_only = ours.optimised or ours.level == "0"
    command = [ours.backend.path, module, level, *(["--passes", "none"] if codegen_only else [])]
    llc = [
        "llc-22",
        "-O2" if ours.level in "sz" else level,
        "-filetype=obj",
        "-o",
        module.with_suffix(".llvm.o"),
        f"-relocation-model={'static' if ours.target.board else 'pic'}",
    ]
    llvm = [[*llc, module]] if codegen_only else [["opt-22", level, module, "-o", bitcode], [*llc, bitcode]]
    runs = [
        [
            measure.cost([*command, "--threads", "1", "-o", one]),
            measure.cost([*command, "-o", many]),
            measure.cost(*llvm),
        ]
        for _ in range(rounds)
    ]
    single, threaded, theirs = (measure.best(list(costs)) for costs in zip(*runs))
    if one.read_bytes() != many.read_bytes():
        raise harness.Failure(f"{one} and {many} differ: the output depends on the threads")
    print(
        f"{name:8} {module.stat().st_size / 1e6:5.1f} MB of IR: {single.cpu:6.2f} s {single.megabytes:4.0f} MB"
        f"   all cores {threaded.wall:6.2f} s   LLVM {theirs.cpu:6.2f} s {theirs.megabytes:4.0f} MB",
        flush=True,
    )
    return theirs.cpu / single.cpu, single.wall / threaded.wall, single.megabytes / theirs.megabytes
