"""Draws the plots. Nothing else needs matplotlib."""

import io
import re
from pathlib import Path

import matplotlib
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from . import page
from .cells import Cell, Runs, cells_of
from .ratios import grouped, routine_means, speedups

# Okabe and Ito's colours, which stay apart for colour-blind readers.
SHOAL = "#0072b2"
LOSS = "#d55e00"
PEERS = {
    "LIBXSMM": ("#d55e00", "D"),
    "OpenBLAS": ("#009e73", "s"),
    "MKL": ("#e69f00", "^"),
    "BLAS++": ("#cc79a7", "v"),
}


def start(title: str, height: float) -> tuple[Figure, Axes]:
    figure = Figure(figsize=(7, height), facecolor="white", constrained_layout=True)
    axes = figure.add_subplot()
    axes.set_title(title, loc="left")
    axes.spines[["top", "right"]].set_visible(False)
    axes.set_axisbelow(True)
    return figure, axes


def save(figure: Figure, path: Path) -> None:
    svg = io.StringIO()
    # Text stays text, and the same figures give the same file.
    with matplotlib.rc_context({"svg.fonttype": "none", "svg.hashsalt": "shoal"}):
        figure.savefig(svg, format="svg", metadata={"Date": None, "Creator": None})
    text = re.sub(r"(\d\.\d\d)\d+", r"\1", svg.getvalue())
    text = re.sub(r"'DejaVu Sans'[^;\"]*", "sans-serif", text)
    path.write_text(re.sub(r"\s*\n\s*", "\n", text), encoding="utf-8")


def sweep_plot(routine: str, cells: list[Cell]) -> Figure:
    figure, axes = start(f"{routine}, 1 MiB of n by n matrices", 3.2)
    sizes = [int(cell.size) for cell in cells]
    axes.plot(sizes, [c.limit for c in cells], "--", color="grey", linewidth=1, label="limit")
    axes.plot(sizes, [c.gflops for c in cells], color=SHOAL, linewidth=2, label="Shoal", zorder=3)
    for peer, (colour, marker) in PEERS.items():
        if points := [(int(c.size), c.peers[peer]) for c in cells if peer in c.peers]:
            xs, ys = zip(*points, strict=True)
            axes.plot(xs, ys, color=colour, marker=marker, markersize=3, linewidth=1, label=peer)
    if busy := [(int(c.size), c.gflops) for c in cells if c.busy]:
        xs, ys = zip(*busy, strict=True)
        axes.plot(xs, ys, "kx", markersize=4, label="machine busy", zorder=4)
    axes.set(xlabel="n", ylabel="GFLOP/s", xlim=(0, max(sizes) + 1), ylim=(0, None))
    axes.grid(color="#e5e5e5")
    axes.legend(loc="upper left", bbox_to_anchor=(1, 1), frameon=False)
    return figure


def headline_plot(cells: list[Cell]) -> Figure:
    each = speedups(cells)
    means = sorted(routine_means(each), key=lambda mean: mean.value)
    peers = [peer for peer in PEERS if any(peer in cell.peers for cell in cells)]
    figure, axes = start(f"Speed-up over the fastest of {', '.join(peers)}", 3.8)
    for row, mean in enumerate(means):
        colour = SHOAL if mean.value >= 1 else LOSS
        axes.barh(row, mean.value - 1, left=1, height=0.6, color=colour, alpha=0.45)
    rows = {mean.routine: row for row, mean in enumerate(means)}
    for busy, style in ((False, "k."), (True, "kx")):
        own = [ratio for ratio in each if ratio.busy == busy]
        axes.plot([r.value for r in own], [rows[r.routine] for r in own], style, markersize=4)
    axes.axvline(1, color="black", linewidth=1)
    axes.set_yticks(range(len(means)), [f"{m.routine}  {page.figure(m.value)}" for m in means])

    axes.set_xscale("log")
    low, high = axes.get_xlim()
    ticks = [t for t in (0.1, 0.25, 0.5, 1, 2, 3, 5, 10, 20, 50) if low <= t <= high]
    axes.set_xticks(ticks, [f"{tick:g}x" for tick in ticks])
    axes.minorticks_off()
    axes.grid(axis="x", color="#e5e5e5")
    sizes = [int(cell.size) for cell in cells]
    axes.set_xlabel(
        f"in cache; dots: n = {min(sizes)} to {max(sizes)}; bars: geometric mean"
        + ("; x: machine busy" if any(ratio.busy for ratio in each) else "")
    )
    return figure


def jobs_plot(rows: dict[str, dict[str, float]]) -> Figure:
    figure, axes = start("Whole jobs: speed-up over the same job in Eigen", 4.2)
    for kind, shift, colour in (("double", -0.2, SHOAL), ("float", 0.2, "#56b4e9")):
        values = [row[kind] for row in rows.values()]
        places = [place + shift for place in range(len(values))]
        bars = axes.barh(places, values, height=0.38, color=colour, label=kind)
        axes.bar_label(bars, [page.figure(value) for value in values], padding=3, fontsize=8)
    axes.axvline(1, color="black", linewidth=1)
    axes.set_yticks(range(len(rows)), list(rows))
    axes.invert_yaxis()
    axes.margins(x=0.1)
    axes.set_xlabel("from memory; the line is Eigen")
    axes.legend(loc="lower right", frameon=False)
    return figure


def draw(runs: Runs, folder: Path) -> list[str]:
    """Returns the routines that got a plot of their own."""
    folder.mkdir(parents=True, exist_ok=True)
    if speedups(cache := cells_of(runs, "cache")):
        save(headline_plot(cache), folder / "headline.svg")
    sweeps = grouped((cell.routine, cell) for cell in cells_of(runs, "sweep"))
    for routine, cells in sweeps.items():
        save(sweep_plot(routine, cells), folder / f"{routine}.svg")
    return list(sweeps)
