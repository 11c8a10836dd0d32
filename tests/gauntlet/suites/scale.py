"""Shapes that generated code takes, at size N and 10 N: the right result, in time and memory that grow linearly.

LLVM need not be linear on these, so `--backend llvm` proves only the results.
"""

import argparse
from collections.abc import Callable
from functools import partial
from pathlib import Path

import harness
import measure
import pipeline
from pipeline import Pipeline

NOISE_SECONDS = 0.05
NOISE_MEGABYTES = 20


def each(count: int, line: Callable[[int], str]) -> str:
    return "\n".join(map(line, range(count)))


def function(body: str, before: str = "") -> str:
    return f"{before}\nunsigned work(unsigned x, unsigned *m) {{\n{body}\nreturn x; }}"


SHAPES: dict[str, tuple[int, Callable[[int], str]]] = {
    "one-block": (3000, lambda n: function(each(n, lambda i: f"x = x * {2 * i + 3} + m[{i % 61}]; m[{i % 53}] ^= x;"))),
    "if-chain": (1500, lambda n: function(each(n, lambda i: f"if (m[{i % 64}] & {1 << i % 7}) x += m[x & 63]++;"))),
    "interpreter": (
        500,
        lambda n: function(
            f"unsigned a = 1, b = 2, c = 3; for (int i = 0; i < 99; i++) switch ((x + m[i & 63]) % {n}) {{"
            + each(n, lambda i: f"case {i}: {'abc'[i % 3]} += x * {i + 2}; x ^= {'abc'[i % 2]}; break;")
            + "} x += a + c;"
        ),
    ),
    "many-locals": (
        500,
        lambda n: function(
            each(n, lambda i: f"unsigned v{i} = m[{i % 64}] + {i}; if (x & {i}) v{i} *= x;")
            + each(n, lambda i: f"x = x * 3 + v{i};")
        ),
    ),
    "many-loops": (
        300,
        lambda n: function(
            each(n, lambda i: f"for (unsigned i = 0; i < (x & 31); i++) m[i] += m[i + {i % 31 + 1}];x += m[{i % 64}];")
        ),
    ),
    "shared-exit": (
        500,
        lambda n: function(
            f"switch (x % {n}) {{"
            + each(n, lambda i: f"case {i}: for (unsigned i = 0; i < (m[0] & 31); i++) x += m[i] ^ {i}; break;")
            + "}"
        ),
    ),
    "many-functions": (
        1500,
        lambda n: function(
            f"for (int i = 0; i < {n}; i++) x = table[i](x);",
            each(n, lambda i: f"static unsigned f{i}(unsigned x) {{ return x > {i} ? x * {i + 1} : x + 7; }}")
            + "unsigned (*table[])(unsigned) = {"
            + each(n, lambda i: f"f{i},")
            + "};",
        ),
    ),
    "call-chain": (
        500,
        lambda n: function(
            f"x = f{n}(x);",
            "static unsigned f0(unsigned x) { return x; }"
            + each(n, lambda i: f"static unsigned f{i + 1}(unsigned x) {{ return f{i}(x ^ x >> 3) * {2 * i + 1}; }}"),
        ),
    ),
    "large-table": (
        100_000,
        lambda n: function(
            f"x += table[x % {n}];", "unsigned table[] = {" + each(n, lambda i: f"{i * 2654435761 % 2**32}u,") + "};"
        ),
    ),
}
MAIN = """
int printf(const char *, ...);
int main(void) {
  unsigned m[64];
  for (unsigned i = 0; i < 64; i++) m[i] = i * 2654435761u >> 7;
  printf("%u\\n", work(m[9], m));
  return 0;
}
"""


def arguments(parser: argparse.ArgumentParser) -> None:
    pipeline.arguments(parser)
    parser.add_argument("--max-growth", type=float, default=15, help="bar: time or memory at 10 N over that at N")


def main(args: argparse.Namespace, backend: harness.Backend) -> bool:
    ours = Pipeline.of(args, backend)
    harness.debian("time")
    return harness.judge(
        args, f"scale {ours}", {name: partial(check, ours, name, args.max_growth) for name in SHAPES}, jobs=1
    )


def check(ours: Pipeline, name: str, max_growth: float) -> None:
    usual, _ = SHAPES[name]
    small, large = (compile_and_run(ours, name, size) for size in (usual, 10 * usual))
    time = large.cpu / max(small.cpu, NOISE_SECONDS)
    memory = large.megabytes / max(small.megabytes, NOISE_MEGABYTES)
    print(f"{name:15} {large.cpu:6.2f} s ({time:4.1f}x)  {large.megabytes:5.0f} MB ({memory:4.1f}x)", flush=True)
    if max(time, memory) > max_growth:
        raise harness.Failure(f"ten times the input costs {max(time, memory):.0f} times as much")


def compile_and_run(ours: Pipeline, name: str, size: int) -> measure.Cost:
    source = harness.cached(
        harness.folder("sources", "scale") / f"{name}-{size}.c",
        lambda output: output.write_text(SHAPES[name][1](size) + MAIN),
        Path(__file__),
    )
    module = ours.module(source, "scale")
    code = module.with_suffix(".o")
    cost = measure.cost([ours.backend.path, module, f"-O{ours.level}", "--threads", "1", "-o", code], timeout=60)
    plain = Pipeline(harness.REFERENCE, ours.target, "0")
    expected = plain.output(plain.build([plain.module(source, "scale")]))
    if (got := ours.output(ours.target.link([code], module.with_suffix(".elf")))) != expected:
        raise harness.Failure(f"{module} printed {got.strip()} instead of {expected.strip()}")
    return cost
