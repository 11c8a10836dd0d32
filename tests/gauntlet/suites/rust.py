"""Real Rust on x86-64: each program, with its crates and std, as one module; it must print what rustc's build prints.

Cases are PROGRAM/VARIANT. The variants are what `cargo build` hands over (dev), what `cargo build --release` hands
over before any LLVM pass (release, as bitcode and as text), and that module after LLVM's optimiser (optimised).
Programs that need only std also come as one crate, to be linked with the std that LLVM compiled (crate).
With --self-host the module is the project in the current directory, and the binary made from it must write the
same bytes as the one that made it.
"""

import argparse
import json
import os
import re
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import harness
from harness import compare

PACKAGE = harness.CASES / "rust"
TRIPLE = "x86_64-unknown-linux-gnu"
ONE_CRATE = ["rustc", "--edition=2024", "-Cprefer-dynamic", "-Cno-prepopulate-passes", "-Ccodegen-units=1"]
VARIANTS = {
    "dev-bitcode-O0": ("dev", ".bc", ["-O0"]),
    "release-text-O0": ("release", ".ll", ["-O0"]),
    "release-bitcode-O2": ("release", ".bc", ["-O2"]),
    "optimised-text-O2": ("release", ".optimised.ll", ["-O2", "--passes", "none"]),
}


@dataclass(frozen=True)
class Build:
    native: Path  # the program as rustc finished it
    bitcode: Path

    def module(self, suffix: str) -> Path:
        path = self.bitcode.with_suffix(suffix)
        if suffix == ".optimised.ll":
            optimise = partial(harness.REFERENCE.compile, self.bitcode)
            harness.cached(path, lambda output: optimise(output, "-O2", "--emit", "llvm-ir"), self.bitcode)
        return path


def cargo_build(root: Path, binary: str, profile: str, emit: tuple[str, ...] = ("llvm-bc", "llvm-ir")) -> Build:
    """Fat LTO gathers every crate and std in one module; no-prepopulate-passes keeps LLVM from touching it."""
    metadata = json.loads(harness.run(["cargo", "metadata", "--no-deps", "--format-version=1"], cwd=root).stdout)
    owners = [
        package["name"]
        for package in metadata["packages"]
        if any(target["name"] == binary and "bin" in target["kind"] for target in package["targets"])
    ]
    if not owners:
        raise harness.Failure(f"no binary named {binary} in {root}")
    cache = harness.folder("rust", owners[0])
    setting = f"CARGO_PROFILE_{profile.upper()}"
    environment = {
        **os.environ,
        "CARGO_TARGET_DIR": str(cache),
        "CARGO_INCREMENTAL": "0",
        f"{setting}_LTO": "fat",
        f"{setting}_CODEGEN_UNITS": "1",
        "RUSTFLAGS": "-C no-prepopulate-passes",
    }
    stem = cache / f"{binary}-{profile}"
    outputs = ",".join(f"{kind}={stem}.{'bc' if kind == 'llvm-bc' else 'll'}" for kind in emit)
    harness.run(
        [
            "cargo",
            "rustc",
            "--locked",
            "--target",
            TRIPLE,
            "--profile",
            profile,
            "-p",
            owners[0],
            "--bin",
            binary,
            "--",
            f"--emit={outputs}",
        ],
        cwd=root,
        env=environment,
        timeout=3000,
    )
    return Build(cache / TRIPLE / ("debug" if profile == "dev" else profile) / binary, Path(f"{stem}.bc"))


def link(object_file: Path, with_std: bool = False) -> Path:
    """compiler_builtins is the one crate that LTO leaves out."""
    libraries = Path(harness.run(["rustc", "--print", "target-libdir"]).stdout.strip())
    std = [*libraries.glob("libstd-*.so"), f"-Wl,-rpath,{libraries}"] * with_std
    program = object_file.with_suffix("")
    harness.run(["cc", "-pie", object_file, *std, *libraries.glob("libcompiler_builtins-*.rlib"), "-lm", "-o", program])
    return program


def check_program(
    backend: harness.Backend, package: Path, name: str, profile: str, suffix: str, flags: list[str]
) -> None:
    build = cargo_build(package, name, profile)
    with tempfile.TemporaryDirectory() as scratch:
        program = link(backend.compile(build.module(suffix), Path(scratch, f"{name}.o"), *flags, timeout=1800))
        compare(build.module(suffix), *(harness.run([path]).stdout for path in (program, build.native)))


def check_crate(backend: harness.Backend, source: Path, level: str) -> None:
    """Calls cross into the installed std, so the unwritten parts of LLVM's calling convention must be matched."""

    def build(native: Path) -> None:
        harness.run(
            [*ONE_CRATE, f"-Copt-level={level}", "-Crpath", f"--emit=link={native},llvm-bc={stem}.bc", source],
            cwd=stem.parent,
            timeout=600,
        )

    stem = harness.folder("rust", f"crate-O{level}") / source.stem
    native = harness.cached(stem.with_suffix(".native"), build, source)
    program = link(backend.compile(stem.with_suffix(".bc"), stem.with_suffix(".o"), f"-O{level}"), with_std=True)
    compare(program, *(harness.run([path]).stdout for path in (program, native)))


def self_host(args: argparse.Namespace, backend: harness.Backend) -> bool:
    project = cargo_build(Path.cwd(), "rcc-backend", "release", emit=("llvm-bc",))
    first = harness.Backend(str(project.native)) if backend.is_reference else backend
    small = cargo_build(PACKAGE, "small", "release")
    with tempfile.TemporaryDirectory() as scratch:
        own_object = backend.compile(project.bitcode, Path(scratch, "second-stage.o"), "-O2", timeout=3000)
        second = harness.Backend(str(link(own_object)))

        def agree(module: Path, level: str) -> None:
            objects = [
                stage.compile(module, Path(scratch, f"{number}{level}-{module.name}.o"), level, timeout=3000)
                for number, stage in enumerate((first, second))
            ]
            if objects[0].read_bytes() != objects[1].read_bytes():
                raise harness.Failure(f"the two stages write different objects for {module}")

        return harness.judge(
            args,
            "rust self-host",
            {
                "small-text-O0": partial(agree, small.module(".ll"), "-O0"),
                "small-bitcode-O2": partial(agree, small.bitcode, "-O2"),
                "itself-O2": partial(agree, project.bitcode, "-O2"),
            },
        )


def arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--self-host", action="store_true", help="compile the project in the current directory")
    parser.add_argument("--cases", type=Path, default=PACKAGE, metavar="DIR", help="a package with src/bin/*.rs")


def main(args: argparse.Namespace, backend: harness.Backend) -> bool:
    harness.debian("llvm-22", "gcc", "libc6-dev")
    if args.self_host:
        return self_host(args, backend)
    package = args.cases.resolve()
    cases: dict[str, Callable[[], object]] = {}
    for source in sorted(package.glob("src/bin/*.rs")):
        cases |= {
            f"{source.stem}/{variant}": partial(check_program, backend, package, source.stem, *recipe)
            for variant, recipe in VARIANTS.items()
        }
        if not re.search(r"^use (?!std::)", source.read_text(), re.M):
            cases |= {f"{source.stem}/crate-O{level}": partial(check_crate, backend, source, level) for level in "02"}
    return harness.judge(args, "rust", cases)
