"""The generated part of the page of figures."""

import math
import re
from collections.abc import Iterable, Sequence

from . import ratios
from .cells import Cell, Runs, cells_of
from .ratios import Ratio, grouped
from .targets import Target, targets

BEGIN = "<!-- begin: written by ./dev bench report -->"
END = "<!-- end: written by ./dev bench report -->"


def figure(value: float, *, is_share: bool = False, busy: bool = False) -> str:
    """Rounded down, so that a near miss never reads as the target."""
    hundredths = math.floor(value * 100 + 1e-9)
    return (f"{hundredths}%" if is_share else f"{hundredths / 100:.2f}x") + ("†" if busy else "")


def table(head: Sequence[str], rows: Iterable[Sequence[str]], rule: str = "---:") -> str:
    lines = [head, ["---"] + [rule] * (len(head) - 1), *rows]
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)


def pivot(entries: Iterable[tuple[str, str, str]]) -> str:
    """A table from (routine, column, text)."""
    texts = {(routine, column): text for routine, column, text in entries}
    routines = dict.fromkeys(routine for routine, _ in texts)
    columns = dict.fromkeys(column for _, column in texts)
    rows = [[name, *(texts.get((name, column), "") for column in columns)] for name in routines]
    return table(["routine", *columns], rows) if rows else ""


def entries(
    values: list[Ratio], column: str, *, is_share: bool = False
) -> list[tuple[str, str, str]]:
    return [
        (r.routine, column.format(r.label), figure(r.value, is_share=is_share, busy=r.busy))
        for r in values
    ]


def facts(runs: Runs) -> str:
    fullest = max(runs.values(), key=lambda run: len(run.facts))
    lines = [
        f"- {subject}: " + re.sub(r"(?<!\S)/\S*/", "", "; ".join(texts))
        for subject, texts in fullest.facts.items()
    ]
    occasions = grouped(((run.stamp, run.options), suite) for suite, run in runs.items())
    for (stamp, options), suites in occasions.items():
        which = f" ({', '.join(suites)})" if len(occasions) > 1 else ""
        changed = f", **with `{' '.join(options)}`**" if options else ""
        lines.append(f"- Measured on {stamp}{which}{changed}")
    return "\n".join(lines)


def target_row(target: Target) -> list[str]:
    def shown(value: float) -> str:
        return figure(value, is_share=target.is_share)

    goal = f"{target.least:.0%}" if target.is_share else f"{target.least:g}x"
    if not target.ratios:
        measured = ""
    elif target.on_mean or len(target.ratios) == 1:
        measured = shown(target.mean)
    else:
        lowest = target.lowest
        where = f"{lowest.routine} {lowest.label}".strip()
        measured = f"lowest {shown(lowest.value)} ({where}), mean {shown(target.mean)}"
        if target.short:
            measured += f"; {target.short} of {len(target.ratios)} fall short"
    verdict = target.verdict + ("†" if target.busy else "")
    return [target.work, goal + (", mean" if target.on_mean else ""), measured, verdict]


def target_table(runs: Runs) -> str:
    return table(["work", "target", "measured", "verdict"], map(target_row, targets(runs)), "---")


def cache_table(cells: list[Cell]) -> str:
    rates = [
        (c.routine, f"n = {c.size}", f"{c.gflops:.0f} / {figure(c.speedup, busy=c.busy)}")
        for c in cells
        if c.peers
    ]
    return pivot(rates + entries(ratios.routine_means(ratios.speedups(cells)), "mean"))


def size_table(runs: Runs) -> str:
    memory = ratios.shares_of_limit(cells_of(runs, "memory"))
    large = ratios.speedups(cells_of(runs, "large"))
    return pivot(entries(memory, "n = {}", is_share=True) + entries(large, "n = {}"))


def form_table(runs: Runs) -> str:
    def lowest(values: list[Ratio]) -> list[Ratio]:
        """Over the sizes, labelled by what follows the size."""
        groups = grouped(((r.routine, r.label.partition(" ")[2]), r) for r in values)
        return [
            Ratio(routine, form, min(r.value for r in own), any(r.busy for r in own))
            for (routine, form), own in groups.items()
        ]

    mixed = cells_of(runs, "mixed")
    return pivot(
        entries(ratios.speedups(mixed), "mixed")
        + entries(ratios.shares_of_uniform(mixed, cells_of(runs, "sweep")), "plan", is_share=True)
        + entries(lowest(ratios.gains_of_single(cells_of(runs, "float"))), "float")
        + entries(lowest(ratios.gains_of_two_threads(cells_of(runs, "threads"))), "threads")
        + entries(lowest(ratios.shares_of_plain(cells_of(runs, "forms"))), "{}", is_share=True)
    )


def losses(runs: Runs) -> str:
    contested = [(suite, cell) for suite, run in runs.items() for cell in run.cells if cell.peers]
    lost = [((suite, c.routine, c.best_peer), c) for suite, c in contested if c.speedup < 1]
    rows = [
        [*key, ", ".join(f"{c.label}: {figure(c.speedup, busy=c.busy)}" for c in cells)]
        for key, cells in grouped(lost).items()
    ]
    count = f"Shoal is slower than a peer in {len(lost)} of the {len(contested)} cells with one."
    head = ["suite", "routine", "faster peer", "size: Shoal's speed-up"]
    return f"{count}\n\n{table(head, rows, '---')}" if rows else count


def render(runs: Runs, plotted: Sequence[str]) -> str:
    """The text between the markers, with the plots of these routines."""

    def section(title: str, lead: str, body: str) -> list[str]:
        return [f"### {title}", lead, body] if body else []

    any_busy = any(cell.busy for run in runs.values() for cell in run.cells)
    parts = [
        facts(runs),
        *section(
            "Targets",
            "A speed-up is over the fastest peer in each cell. Means are geometric."
            + (" † marks a figure that\nis in doubt: the machine was busy." if any_busy else ""),
            target_table(runs),
        ),
        *section(
            "In cache",
            "Shoal's GFLOP/s and its speed-up, on 1 MiB of square matrices.",
            cache_table(cells_of(runs, "cache")),
        ),
        *section(
            "From memory, and one large item",
            "The share of the limit on 256 MiB of small matrices; the speed-up on one large one.",
            size_table(runs),
        ),
        *section(
            "Mixed sizes, float, threads and forms",
            "Each ratio is that of its target above, at the size where it is lowest.",
            form_table(runs),
        ),
        "### Cells that lose",
        losses(runs),
        *section(
            "Every size from 1 to 80",
            "On 1 MiB, with shorter samples. The limit is the lower of peak and bandwidth.",
            "\n".join(f"![GFLOP/s of {name} against n](plots/{name}.svg)" for name in plotted),
        ),
    ]
    return "\n\n".join(parts)


def splice(page: str, text: str) -> str:
    """The page with the text between its markers, which go at its end if it has none."""
    block = f"{BEGIN}\n\n{text}\n\n{END}"
    if BEGIN not in page and END not in page:
        return f"{page}\n{block}\n"
    before, begin, rest = page.partition(BEGIN)
    _, end, after = rest.partition(END)
    if not (begin and end):
        raise ValueError(f"the page must have {BEGIN} and then {END}")
    return before + block + after
