"""Shaders, from IR to a DXContainer that DXC's validator accepts and that computes the right values.

In cases/dxil:
- NAME.hlsl goes through clang, unless NAME.ll is beside it, and must fill its buffers as DXC's build of it does.
  Comments say what it needs: `// groups: 2 1 1`, `// profile: cs_6_6`, and for each register `// t3.2: f32[256]`
  (t3 in space 2), which `within 1e-3`, `unordered` and `counter 0` may follow.
- portable/NAME.ll defines `@work(ptr %in, ptr %out)`, which must write as a shader what it writes on the host.
  The last of its 16 words of input is the number of its thread.
- validated/NAME.ll is only validated.

`--backend llvm` means that DXC compiles the HLSL, because Debian's LLVM has no DirectX target.
"""

import argparse
import ctypes
import random
import re
import shutil
import struct
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import harness
import shader_formulas
import shader_tools
from harness import Backend, Failure
from shader_tools import container_hash, dxc

STAGES = {"cs": "compute", "vs": "vertex", "ps": "pixel"}
CODES = {"u16": "H", "u32": "I", "u64": "Q", "f16": "e", "f32": "f", "f64": "d"}
TOLERANCES = {"f16": 1e-2, "f32": 1e-4, "f64": 1e-12}
BUFFERS = re.compile(r"// ([tub][\d. tub]+): (\w+)\[(\d+)\](?: within (\S+))?( unordered)?(?: counter (\d+))?$", re.M)
# What portable_main.ll gives the threads of a portable case.
THREADS, INPUT_BYTES, OUTPUT_BYTES = 64, 64, 4096


def arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("-O", dest="level", default="2", choices=list("0123"))
    parser.add_argument(
        "--input",
        default="raw",
        choices=["raw", "optimised"],
        help="raw: IR straight from clang; optimised: after LLVM's optimiser, for code generation only",
    )
    parser.add_argument("--cases", type=Path, default=harness.CASES / "dxil", help="a folder of other shaders")
    parser.add_argument("--container", type=Path, help="judge this container in place of the one case's build")
    parser.add_argument("--max-ratio", type=float, default=float("inf"), help="DXIL instructions against DXC's")


def main(args: argparse.Namespace, backend: Backend) -> bool:
    shader_tools.build()
    run = Run(backend, args.level, args.input == "optimised", args.container)
    cases: dict[str, Callable[[], object]] = {
        source.stem: partial(run.beside_dxc, source.resolve()) for source in sorted(args.cases.glob("*.hlsl"))
    }
    if not backend.is_reference:
        portable = {source.stem: source.read_text() for source in sorted(args.cases.glob("portable/*.ll"))}
        portable |= shader_formulas.all_formulas()
        cases |= {name: partial(run.beside_host, name, text) for name, text in portable.items()}
        cases |= {source.stem: partial(run.alone, source) for source in sorted(args.cases.glob("validated/*.ll"))}
    passed = harness.judge(args, f"dxil {run.title}", cases)
    if not run.ratios:
        return passed
    ratio = harness.geomean(run.ratios)
    print(f"dxil {run.title}: {ratio:.2f}x DXC's instructions (bar {args.max_ratio})")
    return passed and ratio <= args.max_ratio


@dataclass(frozen=True)
class Buffer:
    """What is bound to one register. Outputs start as random as inputs, so that a stray or missing store shows."""

    register: str
    kind: str
    start: list[float]
    tolerance: float = 0
    unordered: bool = False

    @staticmethod
    def all_in(text: str) -> list["Buffer"]:
        buffers = []
        for registers, kind, count, within, unordered, counter in BUFFERS.findall(text):
            for register in registers.split():
                dice = random.Random(f"{register} {count}")
                start = [
                    dice.randrange(-127, 128, 2) / 32 if kind in TOLERANCES else dice.getrandbits(int(kind[1:]))
                    for _ in range(int(count))
                ]
                buffers.append(Buffer(register, kind, start, float(within or TOLERANCES.get(kind, 0)), bool(unordered)))
                if counter:
                    buffers.append(Buffer("c" + register[1:], "u32", [int(counter)]))
        return buffers

    @property
    def layout(self) -> struct.Struct:
        return struct.Struct(f"<{len(self.start)}{CODES[self.kind]}")

    def compare(self, ours: tuple[float, ...], theirs: tuple[float, ...]) -> None:
        pairs = zip(sorted(ours), sorted(theirs)) if self.unordered else zip(ours, theirs)
        wrong = [(at, a, b) for at, (a, b) in enumerate(pairs) if not abs(a - b) <= self.tolerance * max(1, abs(b))]
        if wrong:
            at, a, b = wrong[0]
            raise Failure(f"{self.kind} number {at} of {self.register} is {a} and should be {b}; {len(wrong)} differ")


def execute(container: Path, groups: list[str], buffers: list[Buffer]) -> list[tuple[float, ...]]:
    """The contents of every buffer after one dispatch."""
    files = [container.with_suffix(f".{buffer.register}.bin") for buffer in buffers]
    for buffer, file in zip(buffers, files):
        file.write_bytes(buffer.layout.pack(*buffer.start))
    shader_tools.dispatch(container, groups, [(it.register, it.kind, file) for it, file in zip(buffers, files)])
    return [buffer.layout.unpack(file.read_bytes()) for buffer, file in zip(buffers, files)]


class Shader:
    """One HLSL case, and the folder where its files are left for inspection."""

    def __init__(self, source: Path, work: Path) -> None:
        self.source, self.work, text = source, work, source.read_text()
        settings = dict(re.findall(r"^// (groups|profile): (.+)$", text, re.M))
        self.groups = settings.get("groups", "1 1 1").split()
        self.profile = settings.get("profile", "cs_6_5")
        self.has_16_bits = re.search(r"\b(half|u?int16_t)\d?\b", text) is not None
        self.buffers = Buffer.all_in(text)

    def module(self, level: str, optimised: bool) -> Path:
        output, written = self.work / "input.ll", self.source.with_suffix(".ll")
        if written.exists():
            return shutil.copyfile(written, output)
        stage, major, minor = self.profile.split("_")
        flags = ["-triple", f"dxilv1.{minor}-unknown-shadermodel{major}.{minor}-{STAGES[stage]}", f"-O{level}"]
        flags += ["-fnative-half-type", "-fnative-int16-type"] if self.has_16_bits else []
        flags += [] if optimised else ["-disable-llvm-passes"]
        clang = ["clang-22", "-cc1", "-x", "hlsl", "-hlsl-entry", "main", "-w", "-emit-llvm"]
        prelude = shader_tools.SOURCES / "prelude.h"
        harness.run([*clang, "-include", prelude, *flags, self.source.name, "-o", output], cwd=self.source.parent)
        return output

    def reference(self) -> Path:
        """DXC's build, with the hash that DXC may leave to a separate library."""
        output, flags = self.work / "dxc.dxbc", ["-enable-16bit-types"] if self.has_16_bits else []
        dxc("compile", self.source, output, "-T", self.profile, "-HV", "2021", "-validator-version", "1.8", *flags)
        data = output.read_bytes()
        output.write_bytes(data[:4] + container_hash(data) + data[20:])
        return output


class Run:
    """The cases at one level and kind of input."""

    def __init__(self, backend: Backend, level: str, optimised: bool, given: Path | None) -> None:
        self.backend, self.level, self.optimised, self.given = backend, level, optimised, given
        self.title = f"O{level}-{'optimised' if optimised else 'raw'}"
        self.ratios: list[float] = []

    def compile(self, module: Path, work: Path) -> Path:
        """A valid container. The text that `--emit asm` prints must assemble to as many instructions."""
        if self.given:
            validate(self.given)
            return self.given
        flags = [f"-O{self.level}", "--verify-each", *(["--passes", "none"] if self.optimised else [])]
        container = self.backend.compile(module, work / "ours.dxbc", *flags, timeout=60)
        validate(container)
        text = self.backend.compile(module, work / "ours.ll", *flags, "--emit", "asm", timeout=60)
        dxc("assemble", text, work / "assembled.dxbc")
        if len(instructions(work / "assembled.dxbc")) != len(instructions(container)):
            raise Failure(f"{text} is not the code in {container}")
        return container

    def beside_dxc(self, source: Path) -> None:
        shader = Shader(source, harness.folder("dxil", self.title, source.stem))
        module, theirs = shader.module(self.level, self.optimised), shader.reference()
        ours = theirs if self.backend.is_reference else self.compile(module, shader.work)
        for (name, found), wanted in zip(claims(ours).items(), claims(theirs).values()):
            if found != wanted:
                raise Failure(f"{name} in {ours} is {found} and should be {wanted}")
        if shader.profile.startswith("cs"):
            results = (execute(container, shader.groups, shader.buffers) for container in (ours, theirs))
            for buffer, mine, expected in zip(shader.buffers, *results):
                buffer.compare(mine, expected)
        self.ratios.append(len(instructions(ours)) / len(instructions(theirs)))

    def beside_host(self, name: str, text: str) -> None:
        work, dice = harness.folder("dxil", self.title, name), random.Random(name)
        (work / "host.ll").write_text(text)
        (work / "input.ll").write_text((shader_tools.SOURCES / "portable_main.ll").read_text() + text)
        if self.optimised:
            harness.run(["opt-22", f"-O{self.level}", "-S", work / "input.ll", "-o", work / "input.ll"])
        words: list[float] = []
        for thread in range(THREADS):
            choices = ([0, 2**32 - 1, 2**31, *[dice.getrandbits(32)] * 5] for _ in range(INPUT_BYTES // 4 - 1))
            words += [*map(dice.choice, choices), thread]
        source = Buffer("t0", "u32", words)
        target = Buffer("u0", "u32", [0x5A5A5A5A] * (THREADS * OUTPUT_BYTES // 4))
        _, ours = execute(self.compile(work / "input.ll", work), ["1", "1", "1"], [source, target])
        target.compare(ours, on_host(work / "host.ll", source, target))

    def alone(self, source: Path) -> None:
        self.compile(source, harness.folder("dxil", self.title, source.stem))


def on_host(module: Path, source: Buffer, target: Buffer) -> tuple[float, ...]:
    library = module.with_suffix(".so")
    harness.run(["clang-22", "-w", "-shared", "-fPIC", module, "-lm", "-o", library])
    work = ctypes.CDLL(str(library)).work
    inputs, outputs = (ctypes.create_string_buffer(it.layout.pack(*it.start)) for it in (source, target))
    for thread in range(THREADS):
        work(ctypes.byref(inputs, thread * INPUT_BYTES), ctypes.byref(outputs, thread * OUTPUT_BYTES))
    return target.layout.unpack_from(outputs.raw)


def validate(container: Path) -> None:
    """The validator's verdict, and then what it overlooks."""
    dxc("validate", container)
    data = container.read_bytes()
    if data[4:20] != container_hash(data):
        raise Failure(f"the hash in {container} is {data[4:20].hex()} and should be {container_hash(data).hex()}")
    for line in instructions(container):
        if set(re.findall(r"(?<![\w%@.])i(\d+)\b", line)) - {"1", "8", "16", "32", "64"}:
            raise Failure(f"{container} uses an integer width that DXIL does not have: {line}")


def claims(container: Path) -> dict[str, str | None]:
    """The stage, versions and root signature. An older validator version would switch rules off."""
    parts = shader_tools.parts(container)
    nodes = dict(re.findall(r"^(![\w.]+) = !\{(.*)\}$", dxc("disassemble", container), re.M))
    return {
        "the program header's version": parts[b"DXIL"][:4].hex(),
        "the program header's DXIL version": parts[b"DXIL"][12:16].hex(),
        "the root signature": parts.get(b"RTS0", b"").hex(),
        **{name: nodes.get(nodes.get(name, "")) for name in ("!dx.shaderModel", "!dx.valver")},
    }


def instructions(container: Path) -> list[str]:
    return re.findall(r"^  ([%a-z].*)", dxc("disassemble", container), re.M)
