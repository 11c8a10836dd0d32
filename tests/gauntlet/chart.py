#!/usr/bin/env python3
"""Draws the README's chart: reads what `gauntlet.py speed` prints, and writes SVG."""

import re
import sys
from collections.abc import Iterator

ROW = re.compile(r"^(\S+) .* MB of IR: +([\d.]+) s .* LLVM +([\d.]+) s", re.MULTILINE)
SERIES = [("rcc-backend", "#d9602b"), ("opt + llc", "#8a94a0")]
WIDTH, LEFT, TOP, LONGEST, BAR, GROUP = 680, 80, 44, 430, 20, 56


def text(x: float, y: float, words: str, more: str = "") -> str:
    return f'<text x="{x:.0f}" y="{y:.0f}"{more}>{words}</text>'


def group(top: int, name: str, times: list[float], scale: float) -> Iterator[str]:
    yield text(LEFT - 10, top + BAR + 5, name, ' text-anchor="end"')
    for index, ((label, colour), seconds) in enumerate(zip(SERIES, times)):
        y, length = top + index * (BAR + 2), seconds * scale
        yield f'<rect x="{LEFT}" y="{y}" width="{length:.1f}" height="{BAR}" fill="{colour}"/>'
        yield text(LEFT + length + 8, y + 15, f"{seconds:.2f} s, {label}")


def chart(rows: dict[str, list[float]]) -> Iterator[str]:
    scale = LONGEST / max(max(times) for times in rows.values())
    size = f'width="{WIDTH}" height="{TOP + GROUP * len(rows)}"'
    yield f'<svg xmlns="http://www.w3.org/2000/svg" {size} font-family="sans-serif" font-size="14">'
    yield f'<rect {size} fill="white"/>'
    yield text(LEFT, 26, "From raw IR to an object at -O2: CPU time on one thread", ' font-weight="bold"')
    for index, (name, times) in enumerate(rows.items()):
        yield from group(TOP + GROUP * index, name, times, scale)
    yield "</svg>"


if __name__ == "__main__":
    measured = {name: [float(ours), float(llvm)] for name, ours, llvm in ROW.findall(sys.stdin.read())}
    if not measured:
        sys.exit("chart.py: the input holds no rows of `gauntlet.py speed`")
    print("\n".join(chart(measured)))
