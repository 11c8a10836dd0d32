"""Each way to install gives a working product, and real projects' own builds and tests pass with CC=rcc-cc.

The `install/` cases build the project's last commit, or its files, in the release profile. The others use the rcc-cc and
rcc-c++ beside the backend, or clang-22 with `--backend llvm`, and their objects must name rcc-backend in `.comment`.
"""

import argparse
import os
import shutil
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import corpus
import harness

PROJECT = harness.HERE.parent.parent
HOUR = 3600
CMAKE = "cmake -B out -G Ninja -DCMAKE_BUILD_TYPE=RelWithDebInfo"


@dataclass(frozen=True)
class Build:
    """A project in a published crate, the shell commands that build and test it, and one of its objects."""

    crate: tuple[str, str]
    root: str
    script: str
    product: str


def crate_of(name: str) -> tuple[str, str]:
    return next(program.crate for program in corpus.PROGRAMS if program.name == name)


BUILDS = {
    "make/bzip2": Build(crate_of("bzip2"), "bzip2-1.0.8", 'make CC="$CC" test', "blocksort.o"),
    "cmake/lz4": Build(
        crate_of("lz4"),
        "liblz4",
        f'{CMAKE} build/cmake && ninja -C out && out/lz4 -9 -c "$TEXT" | out/lz4 -d | cmp - "$TEXT"',
        "lz4hc.c.o",
    ),
    # It picks SSE, AVX2, AVX-512 and CLMUL code at run time.
    "cmake/zlib-ng": Build(
        crate_of("zlib"),
        "src/zlib-ng",
        f"{CMAKE} -DZLIB_COMPAT=ON -DZLIB_ENABLE_TESTS=OFF -DBUILD_TESTING=OFF -DBUILD_SHARED_LIBS=OFF && ninja -C out"
        ' && $CC -Iout "$CASES/programs/zlib.c" out/libz.a -o driver && ./driver "$TEXT" 2',
        "adler32_avx2.c.o",
    ),
    "cmake/oniguruma": Build(
        ("onig_sys", "69.9.3"),
        "oniguruma",
        f"{CMAKE} && ninja -C out && for name in utf8 syntax options back; do out/test/test_$name; done",
        "regexec.c.o",
    ),
    # Its benchmark against SQLite lacks a header, and db_test takes minutes.
    "cmake/leveldb": Build(
        ("leveldb-sys", "2.0.9"),
        "deps/leveldb-1.22",
        f"{CMAKE} -DLEVELDB_BUILD_BENCHMARKS=OFF && ninja -C out && ctest --test-dir out -E ^db_test",
        "db_impl.cc.o",
    ),
    "autoconf/libsodium": Build(
        ("libsodium-sys", "0.2.7"), "libsodium", "./configure --disable-static && make check", "libsodium_la-core.o"
    ),
}


def expect(holds: bool, otherwise: str) -> None:
    if not holds:
        raise harness.Failure(otherwise)


def shell(script: str, folder: Path, **variables: object) -> str:
    environment = os.environ | {name: str(value) for name, value in variables.items()}
    return harness.run(["bash", "-eo", "pipefail", "-c", script], cwd=folder, env=environment, timeout=HOUR).stdout


def build(project: Build, backend: harness.Backend, scratch: Path) -> None:
    copy = shutil.copytree(harness.crate(*project.crate) / project.root, scratch / "project")
    ours = (backend.path.with_name("rcc-cc"), backend.path.with_name("rcc-cxx"))
    cc, cxx = ("clang-22", "clang++-22") if backend.is_reference else ours
    shell(project.script, copy, CC=cc, CXX=cxx, TEXT=corpus.text(), CASES=harness.CASES, MAKEFLAGS="-j2")
    comment = harness.run(["llvm-readelf-22", "-p", ".comment", next(copy.rglob(project.product))]).stdout
    expect(backend.is_reference or "rcc-backend" in comment, f"{project.product} was not made by rcc-backend")


def try_commands(prefix: Path, scratch: Path) -> None:
    (scratch / "hello.cpp").write_text('#include <iostream>\nint main() { std::cout << "hello\\n"; }\n')
    script = """rcc-backend "$SAMPLE" -o sample.o; rcc-cc -no-pie sample.o -o sample; ./sample
                rcc-cxx -O2 hello.cpp -o hello; ./hello"""
    path = f"{prefix / 'bin'}:/usr/bin:/bin"
    printed = shell(script, scratch, PATH=path, SAMPLE=harness.CASES / "input/sample.ll")
    expect(printed == "28 2.5\nhello\n", f"the installed commands' programs printed {printed!r}")


def from_git(scratch: Path) -> None:
    shell('cargo install --locked --git "$URL" rcc-backend --root .', scratch, URL=PROJECT.as_uri())
    try_commands(scratch, scratch)


def from_packages(scratch: Path) -> None:
    """The unpacked crates stand in for a registry."""
    shell('cargo package --workspace --locked --no-verify --allow-dirty --target-dir "$OUT"', PROJECT, OUT=scratch)
    shell('for archive in package/*.crate; do tar xf "$archive"; done', scratch)
    crates = {path.name.rpartition("-")[0]: path for path in scratch.glob("rcc-*")}
    patches = [f'{name} = {{ path = "{path}" }}' for name, path in crates.items()]
    (scratch / "patches.toml").write_text("\n".join(["[patch.crates-io]", *patches]))
    shell('cargo install --config patches.toml --path "$CRATE" --root .', scratch, CRATE=crates["rcc-backend"])
    try_commands(scratch, scratch)


def from_archive(scratch: Path) -> None:
    archive = shell("scripts/dist", PROJECT).strip()
    harness.run(["tar", "xf", archive, "--strip-components=1"], cwd=scratch)
    try_commands(scratch, scratch)
    script = """gcc share/doc/rcc-backend/examples/embedding/power.c $(pkg-config --cflags --libs rcc-backend) -o power
                LD_LIBRARY_PATH=lib ./power"""
    expect("1024" in shell(script, scratch, PKG_CONFIG_PATH="lib/pkgconfig"), "the C example went wrong")
    for name, text in {"rcc-backend": "--passes", "rcc-c++": "RCC_CLANG"}.items():
        expect(text in shell(f"man -M share/man {name}", scratch), f"the manual of {name} lacks {text}")


INSTALLS = {"install/git": from_git, "install/packages": from_packages, "install/archive": from_archive}


def in_scratch(case: Callable[[Path], None]) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        case(Path(scratch))


def arguments(parser: argparse.ArgumentParser) -> None:
    pass


def main(args: argparse.Namespace, backend: harness.Backend) -> bool:
    harness.debian("clang-22", "llvm-22", "g++", "libc6-dev", "make", "cmake", "ninja-build", "pkg-config", "man-db")
    cases: dict[str, Callable[[Path], None]] = {} if backend.is_reference else dict(INSTALLS)
    cases |= {name: partial(build, project, backend) for name, project in BUILDS.items()}
    return harness.judge(args, "adoption", {name: partial(in_scratch, case) for name, case in cases.items()}, jobs=1)
