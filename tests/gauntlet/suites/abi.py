"""Random C signatures (structs, unions, floats, variadics) called across the backend's code and LLVM's, both ways."""

import argparse
import random
from functools import partial
from pathlib import Path

import harness
import pipeline
from pipeline import Pipeline

SCALARS = [
    "signed char",
    "unsigned char",
    "short",
    "unsigned short",
    "int",
    "unsigned",
    "long long",
    "_Bool",
    "float",
    "float",
    "double",
    "double",
    "long double",
    "__int128",
]
UNPROMOTED = {"int", "unsigned", "long long", "double", "long double", "__int128"}
FUNCTIONS = 40


def arguments(parser: argparse.ArgumentParser) -> None:
    pipeline.arguments(parser)
    parser.add_argument("--seeds", type=harness.seeds, default="0:25", metavar="FIRST:END")


def main(args: argparse.Namespace, backend: harness.Backend) -> bool:
    ours = Pipeline.of(args, backend)
    return harness.judge(args, f"abi {ours}", {f"seed-{n}": partial(check, ours, n) for n in args.seeds})


def check(ours: Pipeline, seed: int) -> None:
    folder = harness.folder("sources", "abi", ours.target.name)
    sides = Generator(seed).sources()
    caller, callee = (
        ours.module(
            harness.cached(folder / f"{role}-{seed}.c", partial(Path.write_text, data=code), Path(__file__)), "abi"
        )
        for role, code in zip(("caller", "callee"), sides)
    )
    for mine, other in ((caller, callee), (callee, caller)):
        ours.output(ours.target.link([ours.compile(mine), ours.reference().compile(other)], mine.with_suffix(".elf")))


class Generator:
    def __init__(self, seed: int) -> None:
        self.random = random.Random(seed)
        self.leaves = {name: [("", name)] for name in SCALARS}  # type -> its (member path, scalar type) pairs
        self.header = [
            "#include <stdarg.h>",
            "#include <stdio.h>",
            "#include <stdlib.h>",
            '#define CHECK(c) if (!(c)) { printf("%s: %s\\n", __func__, #c); exit(1); }',
        ]
        for index in range(14):
            self.aggregate(index)

    def aggregate(self, index: int) -> None:
        pick = self.random
        kind = pick.choice(["struct"] * 6 + ["union"])
        small = [name for name, leaves in self.leaves.items() if len(leaves) < 5]
        pool = pick.choice([["float"], ["double"], ["signed char", "short"], ["float", "int"], small, small])
        members = [(pick.choice(pool), pick.choice([0, 0, 0, 0, 2, 3])) for _ in range(pick.randint(1, 4))]
        body = "".join(f" {type_} m{i}{f'[{count}]' if count else ''};" for i, (type_, count) in enumerate(members))
        attribute = pick.choice([""] * 8 + ["__attribute__((packed))", "__attribute__((aligned(16)))"])
        self.header.append(f"{kind} {attribute} T{index} {{{body} }};")
        self.leaves[f"{kind} T{index}"] = [
            (f".m{i}{subscript}{path}", scalar)
            for i, (type_, count) in enumerate(members[:1] if kind == "union" else members)
            for subscript in ([f"[{k}]" for k in range(count)] or [""])
            for path, scalar in self.leaves[type_]
        ]

    def literal(self, scalar: str) -> str:
        if "float" in scalar or "double" in scalar:
            return f"{self.random.randint(-40000, 40000) / 8}"
        if scalar == "_Bool":
            return str(self.random.getrandbits(1))
        high = f"(unsigned __int128){self.random.getrandbits(64)}ULL << 64 | " if scalar == "__int128" else ""
        return f"({scalar})({high}{self.random.getrandbits(64)}ULL)"

    def value(self, name: str, type_: str) -> tuple[str, str]:
        """Statements that give a variable a value, and statements that check it."""
        parts = [(name + path, self.literal(scalar)) for path, scalar in self.leaves[type_]]
        return (
            f"{type_} {name};" + "".join(f" {place} = {literal};" for place, literal in parts),
            "".join(f" CHECK({place} == {literal})" for place, literal in parts),
        )

    def sources(self) -> tuple[str, str]:
        pick, types = self.random, list(self.leaves)
        passable = [name for name in types if name in UNPROMOTED or name not in SCALARS]
        callers, callees = [], []
        for index in range(FUNCTIONS):
            pool = pick.choice([types, types, SCALARS, ["float", "double"]])
            fixed = [pick.choice(pool) for _ in range(pick.randint(0, 20))]
            extra = [pick.choice(passable) for _ in range(pick.randint(1, 12))] if pick.random() < 0.3 else []
            fixed += ["int"] * bool(extra)
            result = pick.choice(types)
            sets, checks = zip(*(self.value(f"a{i}", t) for i, t in enumerate(fixed + extra)), self.value("r", result))
            parameters = [f"{t} a{i}" for i, t in enumerate(fixed)] + ["..."] * bool(extra)
            signature = f"{result} f{index}({', '.join(parameters) or 'void'})"
            reads = "".join(f" {t} a{i} = va_arg(list, {t});" for i, t in enumerate(extra, len(fixed)))
            reads = f"va_list list; va_start(list, a{len(fixed) - 1});{reads} va_end(list);" if extra else ""
            callees.append(f"{signature} {{ {reads}{''.join(checks[:-1])} {sets[-1]} return r; }}")
            call = f"f{index}({', '.join(f'a{i}' for i in range(len(fixed + extra)))})"
            callers.append(
                f"{signature};\nvoid c{index}(void) {{ {''.join(sets[:-1])} {result} r = {call};{checks[-1]} }}"
            )
        callers.append(f"int main(void) {{ {''.join(f'c{i}(); ' for i in range(FUNCTIONS))}return 0; }}")
        return "\n".join([*self.header, *callers, ""]), "\n".join([*self.header, *callees, ""])
