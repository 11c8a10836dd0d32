"""Everyday C++ and Rust, each as one module of raw IR at -O2: compile time, and each workload's result and run time."""

import argparse
from collections.abc import Callable
from pathlib import Path

import corpus
import harness
from pipeline import Pipeline
from suites import rust, speed
from targets import TARGETS

ROUNDS = 5


def arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--rounds", type=int, default=2, help="of compiling")


def main(args: argparse.Namespace, backend: harness.Backend) -> bool:
    ours = Pipeline(backend, TARGETS["x86_64"])
    ours.target.prepare()
    harness.debian("time", "g++", "nlohmann-json3-dev", "libfmt-dev")
    if harness.selected(args, "c++"):
        module = ours.module(harness.CASES / "languages" / "workloads.cpp", "languages", "-std=c++20")
        compare(
            ours, "c++", module, args.rounds, lambda code: ours.target.link([code], code.with_suffix(""), "-lstdc++")
        )
    if harness.selected(args, "rust"):
        build = rust.cargo_build(rust.PACKAGE, "workloads", "release", emit=("llvm-bc",))
        compare(ours, "rust", build.bitcode, args.rounds, rust.link)
    return any(harness.selected(args, language) for language in ("c++", "rust"))


def compare(ours: Pipeline, language: str, module: Path, rounds: int, link: Callable[[Path], Path]) -> None:
    speedup, threads, memory = speed.row(ours, language, module, rounds)
    programs = [link(module.with_suffix(suffix)) for suffix in (".one.o", ".llvm.o")]
    runs = [[workloads(program) for program in programs] for _ in range(ROUNDS)]
    ratios = []
    for name in runs[0][0]:
        results = {side[name][1] for run in runs for side in run}
        if len(results) > 1:
            raise harness.Failure(f"{name} in {programs[0]} and {programs[1]} gives {results}")
        mine, llvm = (min(side[name][0] for side in sides) for sides in zip(*runs))
        ratios.append(mine / llvm)
        print(f"  {name:15} {mine:6.3f} s   LLVM {llvm:6.3f} s   {mine / llvm:5.2f}x")
    print(
        f"{language}: {speedup:.1f}x as fast as LLVM, {threads:.2f}x more with threads, {memory:.2f}x its memory; "
        f"run time {harness.geomean(ratios):.2f}x LLVM's (worst {max(ratios):.2f}x)"
    )


def workloads(program: Path) -> dict[str, tuple[float, str]]:
    """The seconds and the result of each."""
    rows = (line.split() for line in harness.run([program, corpus.text()]).stdout.splitlines())
    return {name: (float(seconds), result) for name, seconds, result in rows}
