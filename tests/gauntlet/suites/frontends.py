"""IR from other producers, inline assembly and intrinsics: each program must print what its producer's build prints.

clang-N/      C and C++ with debug information from clang 15, 16, 19 and 22: raw and optimised, text and bitcode
zig/          Zig, which has a bitcode writer of its own
x86/          GNU inline assembly and the intrinsics headers
arm/          the same for AArch64, with NEON; every other group is x86-64
recipe/       the commands in docs/front-ends.md
ir/           hand-written IR, against LLVM's build
round-trip/   `--passes none --emit llvm-ir` must satisfy llvm-as-22, keep every definition and still run
"""

import argparse
import os
import re
import shlex
import sys
from collections import Counter
from collections.abc import Callable
from functools import partial
from pathlib import Path

import harness
from harness import compare
from pipeline import Pipeline
from suites.cxx import directive
from targets import TARGETS

CLANGS = (15, 16, 19, 22)
ZIG = "0.17.1"
RECIPES = harness.HERE.parents[1] / "docs" / "front-ends.md"
FORMS = {  # whether the producer's optimiser has run, the suffix, and the backend's flags
    "raw-text-O0": (False, ".ll", ["-O0"]),
    "raw-bitcode-O2": (False, ".bc", ["-O2"]),
    "optimised-text-O2": (True, ".ll", ["-O2", "--passes", "none"]),
    "optimised-bitcode-O2": (True, ".bc", ["-O2"]),
}
KEPT = re.compile(r"^define |^module asm |= comdat |(?:load|store) (?:atomic|volatile) |musttail ", re.M)


def clang(version: int, source: Path, suffix: str, optimised: bool = True) -> Path:
    """The source as text, bitcode or an object."""
    if not harness.host_has(directive("cpu", source)):
        raise harness.Skip("this CPU lacks the instructions")
    flags = [
        "-O2",
        "-g",
        "-w",
        "-fPIE",
        "-ffp-contract=off",
        *["-std=c++20"] * (source.suffix == ".cpp"),
        *["-Xclang", "-disable-llvm-passes"] * (not optimised),
        *directive("flags", source),
        *{".ll": ["-S", "-emit-llvm"], ".bc": ["-c", "-emit-llvm"], ".o": ["-c"]}[suffix],
    ]
    path = harness.folder("frontends", f"clang-{version}") / f"{source.stem}{'' if optimised else '-raw'}{suffix}"
    return harness.cached(path, lambda output: harness.run([f"clang-{version}", *flags, source, "-o", output]), source)


def expect(name: str, object_file: Path, native: Path, linker: tuple[object, ...] = ("g++", "-pthread")) -> None:
    programs = [scratch(name, "program"), scratch(name, "native")]
    for source, program in zip((object_file, native), programs):
        harness.run([*linker, source, "-lm", "-o", program], timeout=900)
    compare(programs[0], *(harness.run([program]).stdout for program in programs))


def scratch(name: str, file: str) -> Path:
    return harness.folder("frontends", "cases", name) / file


def check_clang(version: int, source: Path, form: str, name: str, backend: harness.Backend) -> None:
    optimised, suffix, flags = FORMS[form]
    module = clang(version, source, suffix, optimised)
    if backend.is_reference and harness.run(["llvm-as-22", "--disable-output", module], check=False).returncode:
        text, module = module, scratch(name, "module.bc")  # LLVM promises to read only old bitcode, not old text
        harness.run([f"clang-{version}", "-c", "-emit-llvm", "-Xclang", "-disable-llvm-passes", text, "-o", module])
    expect(name, backend.compile(module, scratch(name, "module.o"), *flags), clang(version, source, ".o"))


def check_ir(source: Path, level: str, name: str, backend: harness.Backend) -> None:
    native = harness.REFERENCE.compile(source, scratch(name, "native.o"), "-O0")
    expect(name, backend.compile(source, scratch(name, "module.o"), level), native, ("gcc", "-no-pie"))


def check_aarch64(source: Path, level: str, optimised: bool, _: str, backend: harness.Backend) -> None:
    ours = Pipeline(backend, TARGETS["aarch64"], level, optimised)
    modules = [ours.module(source, "frontends", "-ffp-contract=off")]
    program, reference = (side.build(modules) for side in (ours, ours.reference()))
    compare(program, ours.output(program), ours.output(reference))


def check_round_trip(version: int, source: Path, optimised: bool, name: str, backend: harness.Backend) -> None:
    module = clang(version, source, ".bc", optimised)
    text = backend.compile(module, scratch(name, "written.ll"), "--passes", "none", "--emit", "llvm-ir")
    if warning := harness.run(["llvm-as-22", text, "-o", scratch(name, "written.bc")]).stderr:
        raise harness.Failure(f"{text}: {warning[:300]}")
    before, after = (Counter(KEPT.findall(harness.run(["opt-22", "-S", path]).stdout)) for path in (module, text))
    if before - after:
        raise harness.Failure(f"{text} has lost {dict(before - after)}")
    expect(name, harness.REFERENCE.compile(text, scratch(name, "module.o"), "-O1"), clang(version, source, ".o"))


def installed_zig() -> Path:
    def install(destination: Path) -> None:
        command = [sys.executable, "-m", "pip", "install", "--no-deps", "--target", destination, f"ziglang=={ZIG}"]
        harness.run(command, timeout=1800)

    return harness.cached(harness.folder("sources") / f"ziglang-{ZIG}", install) / "ziglang" / "zig"


def check_recipe(recipe: str, name: str, backend: harness.Backend) -> None:
    if backend.is_reference:
        raise harness.Skip("the recipes are for rcc-backend")
    tools = f'rcc-backend() {{ {shlex.quote(str(backend.path))} "$@"; }}\n'
    search = [str(installed_zig().parent)] * ("zig " in recipe) + [os.environ["PATH"]]
    folder, environment = scratch(name, "hello").parent, {**os.environ, "PATH": os.pathsep.join(search)}
    result = harness.run(["bash", "-ec", tools + recipe], cwd=folder, env=environment, timeout=1800)
    compare(folder / "hello", result.stdout, "hello\n")


def check_zig(source: Path, mode: str, file: str, level: str, name: str, backend: harness.Backend) -> None:
    def build(folder: Path) -> None:
        folder.mkdir()
        harness.run(
            [
                zig,
                "build-obj",
                source,
                "-fllvm",
                "-lc",
                "-fPIC",
                *target,
                "-O",
                mode,
                "-femit-bin=native.o",
                *["-fstrip"] * (mode != "Debug"),
                "-femit-llvm-bc=module.bc",
                "-femit-llvm-ir=module.ll",
            ],
            cwd=folder,
            timeout=900,
        )

    zig = installed_zig()
    target = ["-target", "x86_64-linux-gnu", "-mcpu=baseline"]
    stamp = f"{source.stem}-{mode}-{source.stat().st_mtime_ns}"
    built = harness.cached(harness.folder("frontends", f"zig-{ZIG}") / stamp, build)
    object_file = backend.compile(built / file, scratch(name, "module.o"), level)
    expect(name, object_file, built / "native.o", (zig, "cc", "-O2", *target))


def arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--cases", type=Path, metavar="DIR", help="a folder with c/, x86/, ir/ or zig/ in it")


def main(args: argparse.Namespace, backend: harness.Backend) -> bool:
    harness.debian("llvm-22", "g++", *(f"clang-{version}" for version in CLANGS))
    os.environ["ZIG_GLOBAL_CACHE_DIR"] = os.environ["ZIG_LOCAL_CACHE_DIR"] = str(harness.folder("frontends", "zig"))
    root = (args.cases or harness.CASES / "frontends").resolve()
    portable = sorted(root.glob("c/*.c*")) + ([] if args.cases else sorted(harness.CASES.glob("cxx/language/*.cpp")))
    x86 = sorted(root.glob("x86/*.c"))
    checks: dict[str, Callable[[str, harness.Backend], None]] = {}
    for form in FORMS:
        checks |= {
            f"clang-{version}/{source.stem}-{form}": partial(check_clang, version, source, form)
            for version in CLANGS
            for source in portable
        }
        checks |= {f"x86/{source.stem}-{form}": partial(check_clang, 22, source, form) for source in x86}
    for source in portable + x86:
        checks[f"round-trip/{source.stem}-clang-15"] = partial(check_round_trip, 15, source, False)
        checks[f"round-trip/{source.stem}-clang-22"] = partial(check_round_trip, 22, source, True)
    TARGETS["aarch64"].prepare()
    for source in sorted(root.glob("arm/*.c")):
        checks |= {
            f"arm/{source.stem}-aarch64-{form}-O{level}": partial(check_aarch64, source, level, form == "optimised")
            for form, level in (("raw", "0"), ("raw", "2"), ("optimised", "2"))
        }
    for tool, recipe in re.findall(r"^## (\w+)$.*?^```sh\n(.*?)^```", RECIPES.read_text(), re.M | re.S):
        checks[f"recipe/{tool.lower()}"] = partial(check_recipe, recipe)
    for source in sorted(root.glob("ir/*.ll")):
        checks |= {f"ir/{source.stem}{level}": partial(check_ir, source, level) for level in ("-O0", "-O2")}
    for source in sorted(root.glob("zig/*.zig")):
        checks |= {
            f"zig/{source.stem}-{mode}-{form}{level}": partial(check_zig, source, mode, file, level)
            for mode, level in (("Debug", "-O0"), ("ReleaseFast", "-O2"))
            for form, file in (("text", "module.ll"), ("bitcode", "module.bc"))
        }
    return harness.judge(args, "frontends", {name: partial(checks[name], name, backend) for name in sorted(checks)})
