"""Which ratios make up each mean of the page's first table."""

from dataclasses import dataclass
from statistics import geometric_mean

from . import ratios
from .cells import Runs, cells_of
from .ratios import Ratio

FASTEST = "the fastest peer"
STREAM = "a loop that touches their cache lines"


@dataclass(frozen=True)
class Mean:
    suite: str
    work: str
    baseline: str
    ratios: list[Ratio]
    is_share: bool = False  # of the baseline, and so shown as a percentage

    @property
    def value(self) -> float:
        return geometric_mean(ratio.value for ratio in self.ratios)

    @property
    def busy(self) -> bool:
        return any(ratio.busy for ratio in self.ratios)


def only(values: list[Ratio], *routines: str) -> list[Ratio]:
    return [ratio for ratio in values if ratio.routine in routines]


def without(values: list[Ratio], *routines: str) -> list[Ratio]:
    return [ratio for ratio in values if ratio.routine not in routines]


def by_routine(suite: str, where: str, speedups: list[Ratio]) -> list[Mean]:
    groups = {
        "dtrsm": only(speedups, "dtrsm"),
        "symm, hemm, trmm and the rank updates": without(
            speedups, "sgemm", "dgemm", "zgemm", "dtrsm"
        ),
        "zgemm": only(speedups, "zgemm"),
        "sgemm and dgemm": only(speedups, "sgemm", "dgemm"),
        "all routines": speedups,
    }
    return [Mean(suite, f"{where}: {name}", FASTEST, own) for name, own in groups.items()]


def means(runs: Runs) -> list[Mean]:
    """The means that these runs have figures for."""

    def speedups(suite: str) -> list[Ratio]:
        return ratios.speedups(cells_of(runs, suite))

    mixed = cells_of(runs, "mixed") + cells_of(runs, "mixed-memory")
    calls = ratios.speedups([cell for cell in mixed if not cell.is_planned])
    plans = ratios.speedups([cell for cell in mixed if cell.is_planned])
    prepared = [
        ratio
        for suite in ("mixed", "mixed-memory")
        for ratio in ratios.calls_over_prepared_peers(cells_of(runs, suite))
    ]
    memory = speedups("memory")
    two = ("dgemm", "dtrsm")
    forms = ratios.shares_of_plain(cells_of(runs, "forms"))
    single = ratios.gains_of_single(cells_of(runs, "float"))
    threads = ratios.gains_of_two_threads(cells_of(runs, "threads"))
    every = [
        *by_routine("cache", "in cache", speedups("cache")),
        *by_routine("avx2", "in cache, with AVX2", speedups("avx2")),
        Mean("sweep", "21 orders from 1 to 80", FASTEST, speedups("sweep")),
        Mean("shapes", "rectangles; padded or misaligned matrices", FASTEST, speedups("shapes")),
        Mean("gemm", "real gemm: transposed, gathered or misaligned", FASTEST, speedups("gemm")),
        Mean("mixed", "mixed sizes: dgemm, for each call", FASTEST, only(calls, "dgemm")),
        Mean("mixed", "the same calls", "peers with their kernels at hand", prepared),
        Mean("mixed", "mixed sizes: dgemm, from a plan", FASTEST, plans),
        Mean("mixed", "mixed sizes: the other routines", FASTEST, without(calls, "dgemm")),
        Mean("summed", "summed products, from a plan", FASTEST, speedups("summed")),
        Mean("large", "one matrix of order 512 to 4096", "OpenBLAS", speedups("large")),
        Mean("memory", "256 MiB: dgemm and dtrsm", STREAM, only(memory, *two), is_share=True),
        Mean("memory", "256 MiB: the others", STREAM, without(memory, *two), is_share=True),
        Mean("forms", "other layouts and options", "the plain form", forms, is_share=True),
        Mean("float", "single precision", "double precision", single),
        Mean("threads", "two threads", "one thread, pinned to a core", threads),
    ]
    return [mean for mean in every if mean.ratios]
