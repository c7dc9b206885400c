"""The ratios that the page shows, each between two measured rates or times."""

from collections.abc import Iterable
from dataclasses import dataclass
from statistics import geometric_mean, median
from typing import TypeVar

from .cells import Cell

Key = TypeVar("Key")
Value = TypeVar("Value")


@dataclass(frozen=True)
class Ratio:
    routine: str
    label: str
    value: float
    busy: bool = False  # whether any cell behind it was measured on a busy machine


def grouped(pairs: Iterable[tuple[Key, Value]]) -> dict[Key, list[Value]]:
    groups: dict[Key, list[Value]] = {}
    for key, value in pairs:
        groups.setdefault(key, []).append(value)
    return groups


def speedups(cells: list[Cell]) -> list[Ratio]:
    """Against the best peer of each cell that has one."""
    return [Ratio(c.routine, c.label, c.speedup, c.busy) for c in cells if c.peers]


def routine_means(ratios: list[Ratio]) -> list[Ratio]:
    return [
        Ratio(routine, "", geometric_mean(r.value for r in own), any(r.busy for r in own))
        for routine, own in grouped((r.routine, r) for r in ratios).items()
    ]


def rate_ratio(cell: Cell, base: Cell) -> Ratio:
    return Ratio(cell.routine, cell.label, cell.gflops / base.gflops, cell.busy or base.busy)


def shares_of_plain(cells: list[Cell]) -> list[Ratio]:
    plain = {(c.routine, c.size): c for c in cells if c.form == "plain"}
    return [rate_ratio(c, plain[c.routine, c.size]) for c in cells if c.form != "plain"]


def gains_of_single(cells: list[Cell]) -> list[Ratio]:
    """Single against double precision, under the name of the latter."""
    by_name = {(c.routine, c.size): c for c in cells}
    ratios = []
    for double in cells:
        if letter := {"d": "s", "z": "c"}.get(double.routine[0]):
            gain = rate_ratio(by_name[letter + double.routine[1:], double.size], double)
            ratios.append(Ratio(double.routine, gain.label, gain.value, gain.busy))
    return ratios


def gains_of_two_threads(cells: list[Cell]) -> list[Ratio]:
    ratios = []
    for (routine, size), turns in grouped(((c.routine, c.size), c) for c in cells).items():
        one, two = (median(c.gflops for c in turns if c.threads == n) for n in (1, 2))
        ratios.append(Ratio(routine, size, two / one, any(c.busy for c in turns)))
    return ratios


def calls_over_prepared_peers(cells: list[Cell]) -> list[Ratio]:
    """Each call that also ran from a plan, against the plan's peers, whose kernels are at hand."""
    calls = {(c.routine, c.size): c for c in cells if not c.is_planned}
    ratios = []
    for plan in cells:
        if plan.is_planned:
            call = calls[plan.routine, plan.size]
            value = call.gflops / plan.peers[plan.best_peer]
            ratios.append(Ratio(call.routine, call.label, value, call.busy or plan.busy))
    return ratios
