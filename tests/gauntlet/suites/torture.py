"""GCC's c-torture/execute programs, from Debian's gcc-12-source. A test counts if LLVM passes it at -O0 and -O2."""

import argparse
import re
import tempfile
from functools import partial
from pathlib import Path

import harness
import pipeline
from pipeline import Pipeline

LANGUAGE_OPTIONS = re.compile(r"-fwrapv|-fno-strict-aliasing|-fno-strict-overflow|-fgnu89-inline|-std=\w+")


def arguments(parser: argparse.ArgumentParser) -> None:
    pipeline.arguments(parser)
    parser.add_argument(
        "--allow", type=int, default=0, metavar="N", help="pass with up to N refusals (never wrong code)"
    )


def main(args: argparse.Namespace, backend: harness.Backend) -> bool:
    ours = Pipeline.of(args, backend)
    tests = harness.cached(harness.folder("sources") / "gcc-12-torture", unpack)
    cases = {
        f"{test.parent.name}/{test.stem}": partial(check, ours, test)
        for test in sorted([*tests.glob("execute/*.c"), *tests.glob("execute/ieee/*.c")])
    }
    return harness.judge(args, f"torture {ours}", cases, allowed=args.allow)


def unpack(destination: Path) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        harness.run(["apt-get", "update"], timeout=600)
        harness.run(["apt-get", "download", "gcc-12-source"], cwd=Path(scratch), timeout=900)
        harness.run(["dpkg", "-x", next(Path(scratch).glob("*.deb")), scratch])
        destination.mkdir()
        harness.run(
            [
                "tar",
                "xJf",
                next(Path(scratch).glob("usr/src/gcc-12/gcc-12*.tar.xz")),
                "-C",
                destination,
                "--strip-components=4",
                "--wildcards",
                "*/gcc.c-torture/execute/*",
            ],
            timeout=900,
        )


def execute(side: Pipeline, test: Path, timeout: float) -> None:
    directives = " ".join(line for line in test.read_text(errors="replace").splitlines() if "dg-" in line)
    flags = ["-std=gnu89", "-Wno-everything", *LANGUAGE_OPTIONS.findall(directives)]
    side.output(side.build([side.module(test, f"torture-{test.parent.name}", *flags)]), timeout=timeout)


def check(ours: Pipeline, test: Path) -> None:
    def ask_llvm(verdict: Path) -> None:
        try:
            for level in "02":
                execute(Pipeline(harness.REFERENCE, ours.target, level), test, timeout=10)
            verdict.write_text("counts")
        except harness.Failure as failure:
            verdict.write_text(str(failure))

    verdicts = harness.folder("torture", ours.target.name, test.parent.name)
    if harness.cached(verdicts / test.stem, ask_llvm).read_text() != "counts":
        raise harness.Skip("LLVM fails")
    try:
        execute(ours, test, timeout=60)
    except harness.Failure as failure:  # a call that LLVM folds or inlines away: loud, and not wrong code
        raise (harness.Refusal(failure) if "undefined reference" in str(failure) else failure) from None
