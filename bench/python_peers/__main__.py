"""Shoal beside NumPy, SciPy, PyTorch and JAX. Times are in microseconds."""

import argparse

import jax
import numpy as np
import scipy
import torch

import shoal
from python_peers import THREADS, functions, jobs
from python_peers.timing import measure, show, show_mean


def small(options: argparse.Namespace) -> None:
    for name in ("matmul", "solve"):
        for batch in ((), (10,), (100,), (1000,)):
            calls = functions.contenders(name, batch, 4, 4, options.dtype)
            pair = {library: calls[library] for library in ("Shoal", "NumPy")}
            show(f"{name} of {batch[0] if batch else 'one'}", measure(pair, 3 * options.rounds))


def _sweep(options: argparse.Namespace, names: list[str], sizes: list[int], count: int) -> None:
    everything = []
    for name in names:
        ratios = []
        for n in sizes:
            # Large items are fewer, which keeps the slowest peer under a second.
            batch = (min(count, 2_000_000 // n**2) if n > 8 else count,)
            calls = functions.contenders(name, batch, n, options.columns or n, options.dtype)
            seconds = measure(calls, options.rounds, functions.essence(name))
            ratios.append(show(f"{name} {n}", seconds))
        show_mean(name, ratios)
        everything += ratios
    show_mean("all", everything)


def spectra(options: argparse.Namespace) -> None:
    _sweep(options, ["eigh", "svd"], options.sizes or [3, 4, 5, 6, 7, 8], options.count or 100_000)


def others(options: argparse.Namespace) -> None:
    names = options.functions or [x for x in functions.NAMES if x not in ("eigh", "svd")]
    _sweep(options, names, options.sizes or [3, 6, 13, 32], options.count or 10_000)


def kalman(options: argparse.Namespace) -> None:
    for count in [options.count] if options.count else (10_000, 100_000, 750_000):
        seconds = measure(jobs.kalman(count), options.rounds, lambda result: result[1])
        seconds["Shoal from C++"] = in_cpp = jobs.kalman_in_cpp(options.jobs_program, count)
        show(f"{count} filters", seconds)
        ways = "Shoal", "Shoal, in place", "Shoal, as C++"
        print("    of the speed from C++:", ", ".join(f"{in_cpp / seconds[x]:.0%}" for x in ways))


def likelihood(options: argparse.Namespace) -> None:
    cells = {
        n: jobs.likelihood(options.count or 10_000, n) for n in options.sizes or (3, 6, 13, 32)
    }
    seconds = ((n, measure(x, options.rounds, lambda result: result[0])) for n, x in cells.items())
    show_mean("all", [show(f"order {n}", each) for n, each in seconds])


PARTS = {part.__name__: part for part in (small, spectra, others, kalman, likelihood)}

parser = argparse.ArgumentParser(prog="./dev bench python", description=__doc__)
parser.add_argument("--parts", nargs="+", choices=PARTS, default=PARTS)
parser.add_argument("--functions", nargs="+", choices=functions.NAMES, help="for the part others")
parser.add_argument("--sizes", nargs="+", type=int)
parser.add_argument("--columns", type=int, help="of b, in place of n")
parser.add_argument("--count", type=int)
parser.add_argument(
    "--dtype", choices=("float64", "float32"), default="float64", help="of functions"
)
parser.add_argument("--rounds", type=int, default=3)
parser.add_argument("--jobs-program", required=True, help=argparse.SUPPRESS)
arguments = parser.parse_args()

print(f"{shoal.Device.host().description}; {THREADS} threads each; {arguments.dtype}")
print(", ".join(f"{module.__name__} {module.__version__}" for module in (np, scipy, torch, jax)))
for chosen in arguments.parts:
    print(f"\n{chosen}: the speed-up over the fastest peer, and microseconds")
    PARTS[chosen](arguments)
