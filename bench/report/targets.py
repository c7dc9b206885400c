"""The targets for the speed of the CPU device, and whether they are met."""

from dataclasses import dataclass
from statistics import geometric_mean

from . import ratios
from .cells import Runs, cells_of
from .ratios import Ratio

CELL_FLOOR = 0.9


@dataclass(frozen=True)
class Target:
    work: str
    least: float
    ratios: list[Ratio]
    on_mean: bool = False  # else every ratio must reach it
    is_share: bool = False  # of something, and so shown as a percentage

    @property
    def lowest(self) -> Ratio:
        return min(self.ratios, key=lambda ratio: ratio.value)

    @property
    def mean(self) -> float:
        return geometric_mean(ratio.value for ratio in self.ratios)

    @property
    def short(self) -> int:
        return sum(ratio.value < self.least for ratio in self.ratios)

    @property
    def busy(self) -> bool:
        return any(ratio.busy for ratio in self.ratios)

    @property
    def verdict(self) -> str:
        if not self.ratios:
            return "not measured"
        reached = self.mean if self.on_mean else self.lowest.value
        return "met" if reached >= self.least else "MISSED"


def only(values: list[Ratio], *routines: str) -> list[Ratio]:
    return [ratio for ratio in values if ratio.routine in routines]


def without(values: list[Ratio], *routines: str) -> list[Ratio]:
    return [ratio for ratio in values if ratio.routine not in routines]


def in_cache(where: str, speedups: list[Ratio]) -> list[Target]:
    seven = without(speedups, "sgemm", "dgemm", "zgemm", "dtrsm")
    return [
        Target(f"{where}: trsm", 6, only(speedups, "dtrsm"), on_mean=True),
        Target(f"{where}: the seven others besides gemm", 3, seven, on_mean=True),
        Target(f"{where}: the mean of each of those seven", 2, ratios.routine_means(seven)),
        Target(f"{where}: real gemm", 1, only(speedups, "sgemm", "dgemm"), on_mean=True),
        Target(f"{where}: complex gemm", 2, only(speedups, "zgemm"), on_mean=True),
        Target(f"{where}: any single cell", CELL_FLOOR, speedups),
    ]


def targets(runs: Runs) -> list[Target]:
    def speedups(suite: str) -> list[Ratio]:
        return ratios.speedups(cells_of(runs, suite))

    memory = ratios.shares_of_limit(cells_of(runs, "memory"))
    planned = ratios.shares_of_uniform(cells_of(runs, "mixed"), cells_of(runs, "sweep"))
    forms = ratios.shares_of_plain(cells_of(runs, "forms"))
    single = ratios.gains_of_single(cells_of(runs, "float"))
    threads = ratios.gains_of_two_threads(cells_of(runs, "threads"))
    return [
        *in_cache("in cache", speedups("cache")),
        Target("from memory (256 MiB), against the limit", 0.8, memory, is_share=True),
        Target("mixed sizes 1 to 64: gemm", 1.3, only(speedups("mixed"), "dgemm")),
        Target("mixed sizes: the others", 3, without(speedups("mixed"), "dgemm"), on_mean=True),
        Target("mixed sizes from a plan, against uniform batches", 0.85, planned, is_share=True),
        Target("one large item, against OpenBLAS", 0.9, speedups("large")),
        Target("other forms, against the plain one", 0.7, forms, is_share=True),
        Target("float, against the flop rate of double", 1.4, single),
        Target("summed products from a plan, against LIBXSMM", 1, speedups("summed")),
        Target("two threads, against one pinned to a core", 1.8, threads),
        Target("rectangles, thin panels, padding, unaligned bases", CELL_FLOOR, speedups("shapes")),
        Target("n = 1 to 80, where the peers ran", CELL_FLOOR, speedups("sweep")),
        *in_cache("AVX2", speedups("avx2")),
    ]
