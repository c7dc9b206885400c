"""The figures that shoal-bench-peers measured, as they are kept on disk."""

import json
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

SUITES = (
    "cache",
    "avx2",
    "memory",
    "mixed",
    "mixed-memory",
    "gemm",
    "large",
    "forms",
    "float",
    "summed",
    "threads",
    "shapes",
    "sweep",
)


@dataclass(frozen=True)
class Cell:
    """One workload. Rates are in GFLOP/s."""

    routine: str
    size: str
    gflops: float
    peers: Mapping[str, float] = field(default_factory=dict)
    form: str = "plain"
    limit: float = 1
    threads: int | None = None
    busy: bool = False

    @property
    def best_peer(self) -> str:
        return max(self.peers, key=self.peers.__getitem__)

    @property
    def speedup(self) -> float:
        return self.gflops / self.peers[self.best_peer]

    @property
    def is_planned(self) -> bool:
        return "plan" in self.form.split("+")

    @property
    def label(self) -> str:
        return self.size if self.form == "plain" else f"{self.size} {self.form}"


@dataclass(frozen=True)
class Run:
    """One suite, with what it ran on."""

    cells: list[Cell]
    facts: Mapping[str, list[str]] = field(default_factory=dict)
    options: tuple[str, ...] = ()


Runs = Mapping[str, Run]


def cells_of(runs: Runs, suite: str) -> list[Cell]:
    return runs[suite].cells if suite in runs else []


def read_cell(raw: Mapping[str, Any]) -> Cell:
    return Cell(
        routine=raw["routine"],
        size=raw["size"],
        gflops=raw["gflops"],
        peers={name: peer["gflops"] for name, peer in raw["peers"].items()},
        form=raw["form"],
        limit=raw["limit_gflops"],
        threads=raw.get("threads"),
        busy=raw["busy"],
    )


def read_runs(folder: Path) -> Runs:
    """The suites that the folder holds."""
    runs = {}
    for suite in SUITES:
        path = folder / f"{suite}.json"
        if path.exists():
            raw = json.loads(path.read_text(encoding="utf-8"))
            cells = [read_cell(cell) for cell in raw["cells"]]
            runs[suite] = Run(cells, raw["facts"], tuple(raw["options"]))
    return runs
