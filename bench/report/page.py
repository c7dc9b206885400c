"""The generated part of the page of figures."""

import math
import re
from collections.abc import Iterable, Sequence

from . import ratios
from .cells import Cell, Runs, cells_of
from .ratios import Ratio, grouped
from .summary import means

BUSY_NOTE = "† marks a figure that is in doubt: the machine was busy."

FORM_COLUMNS = """\
- `float` is the speed-up of single over double precision, and `threads` of two threads over one.
- The other columns give the speed of that form as a share of the plain form's.

Each figure is the lowest among the sizes that were measured."""


def figure(value: float, *, is_share: bool = False, busy: bool = False) -> str:
    """Rounded down, so that a narrow loss never reads as a tie."""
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


def without_folders(text: str) -> str:
    return re.sub(r"(?<!\S)/\S*/", "", text)


def facts(runs: Runs) -> str:
    fullest = max(runs.values(), key=lambda run: len(run.facts))
    lines = [
        f"- {subject}: " + without_folders("; ".join(texts))
        for subject, texts in fullest.facts.items()
    ]
    for options, suites in grouped((run.options, suite) for suite, run in runs.items()).items():
        if options:
            lines.append(f"- **Measured with `{' '.join(options)}`**: {', '.join(suites)}")
    return "\n".join(lines)


def summary_table(runs: Runs) -> str:
    rows = [
        [m.suite, m.work, m.baseline, figure(m.value, is_share=m.is_share, busy=m.busy)]
        for m in means(runs)
    ]
    return table(["suite", "work", "compared with", "mean"], rows, "---") if rows else ""


def cache_table(cells: list[Cell]) -> str:
    rates = [
        (c.routine, f"n = {c.size}", f"{c.gflops:.0f} / {figure(c.speedup, busy=c.busy)}")
        for c in cells
        if c.peers
    ]
    return pivot(rates + entries(ratios.routine_means(ratios.speedups(cells)), "mean"))


def size_table(runs: Runs) -> str:
    memory = ratios.speedups(cells_of(runs, "memory"))
    large = ratios.speedups(cells_of(runs, "large"))
    return pivot(entries(memory, "n = {}", is_share=True) + entries(large, "n = {}"))


def mixed_table(runs: Runs) -> str:
    return pivot(
        (
            cell.routine + (", from a plan" if cell.is_planned else ""),
            column.format(cell.size.replace("-", " to ")),
            figure(cell.speedup, busy=cell.busy),
        )
        for suite, column in (("mixed", "{}"), ("mixed-memory", "{}, from memory"))
        for cell in cells_of(runs, suite)
    )


def form_table(runs: Runs) -> str:
    def lowest(values: list[Ratio]) -> list[Ratio]:
        """Over the sizes, labelled by what follows the size."""
        groups = grouped(((r.routine, r.label.partition(" ")[2]), r) for r in values)
        return [
            Ratio(routine, form, min(r.value for r in own), any(r.busy for r in own))
            for (routine, form), own in groups.items()
        ]

    return pivot(
        entries(lowest(ratios.gains_of_single(cells_of(runs, "float"))), "float")
        + entries(lowest(ratios.gains_of_two_threads(cells_of(runs, "threads"))), "threads")
        + entries(lowest(ratios.shares_of_plain(cells_of(runs, "forms"))), "{}", is_share=True)
    )


def losses(runs: Runs) -> str:
    contested = [
        (suite, cell)
        for suite, run in runs.items()
        for cell in run.cells
        if cell.peers and "stream" not in cell.peers  # which computes nothing
    ]
    lost = [((suite, c.routine, c.best_peer), c) for suite, c in contested if c.speedup < 1]
    rows = [
        [*key, ", ".join(f"{c.label}: {figure(c.speedup, busy=c.busy)}" for c in cells)]
        for key, cells in grouped(lost).items()
    ]
    count = f"A peer is faster in {len(lost)} of the {len(contested)} cells in which peers ran."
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
            "Summary",
            "Shoal's speed as a multiple or a share of what it is compared with, so more is better."
            + (f"\n{BUSY_NOTE}" if any_busy else ""),
            summary_table(runs),
        ),
        *section(
            "In cache",
            "Shoal's GFLOP/s / its speed-up over the fastest peer, on 1 MiB of n by n matrices.",
            cache_table(cells_of(runs, "cache")),
        ),
        *section(
            "From memory, and one large item",
            "A percentage is the speed on 256 MiB of small matrices, as a share of that of a loop\n"
            "which only touches the same cache lines.\n"
            "A multiple is the speed-up over OpenBLAS, on one large matrix.",
            size_table(runs),
        ),
        *section(
            "Mixed sizes",
            "The speed-up over the fastest peer, on a list whose items each draw m, n and k from\n"
            "a range. It fills 1 MiB, or 128 MiB to come from memory.",
            mixed_table(runs),
        ),
        *section("Float, threads and forms", FORM_COLUMNS, form_table(runs)),
        "### Cells that lose",
        losses(runs),
        *section(
            "Every size from 1 to 80",
            "Each batch fills 1 MiB. The samples are shorter than in the tables above.",
            "\n".join(f"![GFLOP/s of {name} against n](plots/{name}.svg)" for name in plotted),
        ),
    ]
    return "\n\n".join(parts)


def markers(command: str = "./dev bench report") -> tuple[str, str]:
    return f"<!-- begin: written by {command} -->", f"<!-- end: written by {command} -->"


def splice(page: str, text: str, command: str = "./dev bench report") -> str:
    """The page with the text between a command's markers, which go at its end if it has none."""
    first, last = markers(command)
    block = f"{first}\n\n{text}\n\n{last}"
    if first not in page and last not in page:
        return f"{page}\n{block}\n"
    before, begin, rest = page.partition(first)
    _, end, after = rest.partition(last)
    if not (begin and end):
        raise ValueError(f"the page must have {first} and then {last}")
    return before + block + after
