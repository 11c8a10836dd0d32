"""Small programs in the shapes that other back ends have miscompiled. Each must exit with 0."""

import argparse
import re
from functools import partial
from pathlib import Path

import harness
import pipeline
from pipeline import Pipeline


def arguments(parser: argparse.ArgumentParser) -> None:
    pipeline.arguments(parser)
    parser.add_argument("--cases", type=Path, default=harness.CASES / "regressions", metavar="DIR")


def main(args: argparse.Namespace, backend: harness.Backend) -> bool:
    ours = Pipeline.of(args, backend)
    sources = sorted(path for path in args.cases.iterdir() if path.suffix in (".c", ".ll"))
    return harness.judge(args, f"regressions {ours}", {s.stem: partial(check, ours, s) for s in sources})


def check(ours: Pipeline, source: Path) -> None:
    if source.suffix == ".c":
        module = ours.module(source, "regressions")
    elif ours.target.name.startswith("x86_64"):
        cpu = f' "target-cpu"="{ours.target.name.replace("_", "-")}" {{'
        module = harness.folder("ir", ours.input_name, "regressions") / source.name
        module.write_text(re.sub(r"^(define .*) \{$", rf"\1{cpu}", source.read_text(), flags=re.MULTILINE))
    else:
        raise harness.Skip("the IR is for x86-64")
    ours.output(ours.build([module], *(["-no-pie"] if source.suffix == ".ll" else [])))
