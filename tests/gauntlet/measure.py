"""The cost of a command as the operating system accounts it."""

from collections.abc import Sequence
from dataclasses import dataclass

import harness


@dataclass(frozen=True)
class Cost:
    cpu: float
    wall: float
    megabytes: float


def cost(*commands: Sequence[object], timeout: float = 900) -> Cost:
    """Of the commands run in turn: their times summed, and the largest one's memory."""
    rows = []
    for command in commands:
        report = harness.run(["/usr/bin/time", "-f", "%U %S %e %M", *command], timeout=timeout).stderr
        rows.append([float(word) for word in report.splitlines()[-1].split()])
    user, system, wall, kilobytes = zip(*rows)
    tick = 0.01  # the clock's resolution; keeps ratios finite
    return Cost(max(sum(user) + sum(system), tick), max(sum(wall), tick), max(kilobytes) / 1024)


def best(costs: list[Cost]) -> Cost:
    return Cost(min(c.cpu for c in costs), min(c.wall for c in costs), min(c.megabytes for c in costs))
