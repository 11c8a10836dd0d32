"""Objects that real linkers, assemblers and loaders accept; each program must print what LLVM's build prints.

bfd/, gold/, lld/   a program and a library, linked in five ways
features/           ifuncs, sections, stack protection, large frames, unwind tables
gas/, llvm-mc/      `--emit asm` through an assembler
flags/              --function-sections and --data-sections, which IR cannot express
windows/, macos/    COFF, linked by MinGW and run by Wine; Mach-O, linked by ld64.lld and inspected (with x86_64 only)
"""

import argparse
import re
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

import harness
import pipeline
from harness import compare
from pipeline import Pipeline
from suites.cxx import COMPILERS, directive
from targets import WINDOWS, Target

SOURCES = harness.CASES / "linking"
CXX = harness.CASES / "cxx"
STRICT = ["-Wl,--fatal-warnings", "-B/usr/lib/llvm-22/bin", "-pthread"]
MODES = {  # how the program is compiled, how the library is, and how they are linked
    "static": ("-fno-pic", "-fno-pic", ["-no-pie", "-static"]),
    "no-pie": ("-fno-pic", "-fPIC", ["-no-pie"]),
    "pie": ("-fPIE", "-fPIE", ["-pie", "-Wl,-z,text,-z,now"]),
    "shared": ("-fPIE", "-fPIC", ["-pie", "-Wl,-z,text"]),
    "shared-no-pie": ("-fno-pic", "-fPIC", ["-no-pie"]),
}
PORTABLE = {
    "exceptions": [CXX / "language/exceptions.cpp"],
    "classes": [CXX / "language/classes.cpp"],
    "templates": sorted(CXX.glob("modules/templates/*.cpp")),
}


@dataclass(frozen=True)
class Case:
    """One case's folder, and either the backend or LLVM."""

    name: str
    side: Pipeline

    def path(self, name: str) -> Path:
        return harness.folder("linking", str(self.side), self.name, self.side.backend.path.name) / name

    def module(self, source: Path, *flags: str) -> Path:
        language = ["-std=c++20", "-ffp-contract=off"] if source.suffix == ".cpp" else []
        group = f"linking/{self.name}"
        return self.side.module(source, group, *language, *flags, *directive("flags", source))

    def object(self, source: Path, *flags: str) -> Path:
        return self.side.compile(self.module(source, *flags))

    def direct(self, source: Path, suffix: str, *flags: str) -> Path:
        """The backend's output with flags of the case's own."""
        passes = ["--passes", "none"] * self.side.optimised
        return self.side.backend.compile(
            self.module(source), self.path(source.stem + suffix), f"-O{self.side.level}", *passes, *flags
        )

    def link(self, objects: list[Path], *flags: str, name: str = "program") -> Path:
        program = self.side.target.link(objects, self.path(name), *STRICT, *flags)
        if not re.search(r"GNU_STACK.* RW ", harness.run(["llvm-readelf-22", "-l", program]).stdout):
            raise harness.Failure(f"{program} has an executable stack")
        return program


def expect_symbols(binary: Path, wanted: list[str], *flags: str) -> None:
    """Each is NAME=LETTER as nm prints it, or NAME=- for one that must be absent."""
    lines = harness.run(["llvm-nm-22", "--format=posix", *flags, binary]).stdout.splitlines()
    found = dict(line.split()[:2] for line in lines if line.strip())
    for name, letter in (item.split("=") for item in wanted):
        if found.get(name, "-") != letter:
            raise harness.Failure(f"{name} is '{found.get(name, '-')}' instead of '{letter}' in {binary}")


def expect_words(binary: Path, words: list[str], *tool: str) -> None:
    text = harness.run([*tool, binary]).stdout
    if missing := [word for word in words if word not in text]:
        raise harness.Failure(f"no {', '.join(missing)} in `{' '.join(tool)} {binary}`")


def two_halves(program: str, linker: str, mode: str, case: Case) -> Path:
    main_flag, library_flag, flags = MODES[mode]
    library = case.object(SOURCES / program / "library.c", library_flag)
    if mode.startswith("shared"):
        library = case.link([library], f"-fuse-ld={linker}", "-shared", "-Wl,-z,text", name="library.so")
        if program == "symbols":
            expect_symbols(
                library,
                [
                    "hidden_value=-",
                    "hidden_function=-",
                    "implementation=-",
                    "protected_function=T",
                    "second_name=W",
                    "zeroed=B",
                ],
                "--dynamic",
            )
    return case.link([case.object(SOURCES / program / "main.c", main_flag), library], f"-fuse-ld={linker}", *flags)


def with_linker(sources: list[Path], linker: str, case: Case) -> Path:
    return case.link([case.object(source) for source in sources], f"-fuse-ld={linker}", "-Wl,--gc-sections", "-lstdc++")


def feature(source: Path, case: Case) -> Path:
    object_file = case.object(source)
    expect_words(object_file, directive("object", source), "llvm-readelf-22", "--all")
    program = case.link([object_file], *directive("link", source))
    expect_symbols(program, directive("symbols", source))
    return program


def assembled(sources: list[Path], assembler: str, case: Case) -> Path:
    target, objects = case.side.target, []
    for source in sources:
        text = case.direct(source, ".s", "--emit", "asm")
        triple = target.clang_flags[0].removeprefix("--target=")
        command = [*target.gcc, "-c"] if assembler == "gas" else ["llvm-mc-22", "-filetype=obj", f"-triple={triple}"]
        objects.append(text.with_suffix(".o"))
        harness.run([*command, text, "-o", objects[-1]])
    return case.link(objects, "-lstdc++")


def own_sections(case: Case) -> Path:
    source = SOURCES / "unused.c"
    program = case.link([case.direct(source, ".o", "--function-sections", "--data-sections")], "-Wl,--gc-sections")
    expect_symbols(program, directive("symbols", source))
    return program


def check(name: str, ours: Pipeline, build: Callable[[Case], Path]) -> None:
    program, reference = (build(Case(name, side)) for side in (ours, ours.reference()))
    compare(program, ours.output(program), ours.output(reference))


def for_windows(sources: list[Path], case: Case) -> Path:
    return WINDOWS.link([case.object(source) for source in sources], case.path("program.exe"))


def check_macos(name: str, ours: Pipeline, arch: str) -> None:
    case = Case(name, replace(ours, target=Target(f"macos-{arch}", [f"--target={arch}-apple-macosx13.0"], [], [])))
    object_file, program = case.object(SOURCES / "foreign/darwin.cpp"), case.path("program")
    expect_words(object_file, ["SUBSECTIONS_VIA_SYMBOLS", "LC_BUILD_VERSION"], "llvm-objdump-22", "--macho", "-p")
    harness.run(
        [
            "ld64.lld-22",
            "-arch",
            arch,
            "-platform_version",
            "macos",
            "13.0",
            "13.0",
            "-fatal_warnings",
            "-undefined",
            "dynamic_lookup",
            "-dead_strip",
            object_file,
            "-o",
            program,
        ]
    )
    expect_symbols(program, ["_main=T", "_printf=U", "_unused_function=-", "__Z15hidden_functioni=t", "_table=D"])
    expect_words(
        program,
        ["__thread_vars", "__gcc_except_tab", "__unwind_info", "__init_offsets"],
        "llvm-objdump-22",
        "--section-headers",
    )
    expect_words(program, ["personality[1]", "LSDA offset"], "llvm-objdump-22", "--unwind-info")


def arguments(parser: argparse.ArgumentParser) -> None:
    pipeline.arguments(parser)


def main(args: argparse.Namespace, backend: harness.Backend) -> bool:
    ours = Pipeline.of(args, backend)
    if ours.target.board or ours.target is WINDOWS:
        raise harness.Failure("these programs are for Linux; those for Windows and macOS run with x86_64")
    harness.debian("lld-22", COMPILERS.get(args.target, "g++"))
    builds: dict[str, Callable[[Case], Path]] = {"flags/own-sections": own_sections}
    for linker in ("bfd", "gold", "lld"):
        builds |= {
            f"{linker}/{program}-{mode}": partial(two_halves, program, linker, mode)
            for program in ("symbols", "tls")
            for mode in MODES
        }
        builds[f"{linker}/templates"] = partial(with_linker, PORTABLE["templates"], linker)
    for source in sorted(SOURCES.glob("features/*.c")):
        if args.target.split("-")[0] in (directive("targets", source) or [args.target.split("-")[0]]):
            builds[f"features/{source.stem}"] = partial(feature, source)
    programs = PORTABLE | {name: sorted(SOURCES.glob(f"{name}/*.c")) for name in ("symbols", "tls")}
    builds |= {
        f"{assembler}/{name}": partial(assembled, sources, assembler)
        for assembler in ("gas", "llvm-mc")
        for name, sources in programs.items()
    }
    cases: dict[str, Callable[[], None]] = {name: partial(check, name, ours, build) for name, build in builds.items()}
    if args.target == "x86_64":
        for name, sources in (PORTABLE | {"win64": [SOURCES / "foreign/win64.c"]}).items():
            name = f"windows/{name}"
            cases[name] = partial(check, name, replace(ours, target=WINDOWS), partial(for_windows, sources))
        cases |= {f"macos/{arch}": partial(check_macos, f"macos/{arch}", ours, arch) for arch in ("arm64", "x86_64")}
    if any(name.startswith("windows/") and harness.selected(args, name) for name in cases):
        WINDOWS.prepare()
    return harness.judge(args, f"linking {ours}", cases)
