"""Shoal beside NumPy, SciPy and PyTorch: 10,000 matrices, each with n right-hand sides."""

import argparse
import os
import statistics
import time
from collections.abc import Callable
from typing import Any

# Before any of the libraries reads them.
THREADS = os.environ.get("SHOAL_NUM_THREADS") or str(len(os.sched_getaffinity(0)))
for prefix in ("SHOAL", "OMP", "MKL", "OPENBLAS"):
    os.environ[f"{prefix}_NUM_THREADS"] = THREADS

import numpy as np  # noqa: E402
import scipy.linalg  # noqa: E402
import torch  # noqa: E402

import shoal  # noqa: E402

Contenders = dict[str, Callable[[], Any]]

ROUTINES = ("solve_triangular", "cholesky", "solve", "matmul")
LIBRARIES = ("Shoal", "NumPy", "SciPy", "PyTorch")


def contenders(routine: str, count: int, n: int, columns: int) -> Contenders:
    """Each library's plain call on the same memory. SciPy is spared its checks."""
    rng = np.random.default_rng(n)
    a = rng.standard_normal((count, n, n))
    b = rng.standard_normal((count, n, columns))
    if routine in ("cholesky", "solve_triangular"):
        a = a @ a.swapaxes(1, 2) + n * np.eye(n)
    if routine == "solve_triangular":
        a = np.tril(a)
    ta, tb = torch.from_numpy(a), torch.from_numpy(b)
    calls: dict[str, Contenders] = {
        "solve_triangular": {
            "Shoal": lambda: shoal.solve_triangular(a, b, lower=True),
            "NumPy": lambda: np.linalg.solve(a, b),  # it has no other
            "SciPy": lambda: scipy.linalg.solve(
                a, b, assume_a="lower triangular", check_finite=False
            ),
            "PyTorch": lambda: torch.linalg.solve_triangular(ta, tb, upper=False),
        },
        "cholesky": {
            "Shoal": lambda: shoal.cholesky(a),
            "NumPy": lambda: np.linalg.cholesky(a),
            "SciPy": lambda: scipy.linalg.cholesky(a, lower=True, check_finite=False),
            "PyTorch": lambda: torch.linalg.cholesky(ta),
        },
        "solve": {
            "Shoal": lambda: shoal.solve(a, b),
            "NumPy": lambda: np.linalg.solve(a, b),
            "SciPy": lambda: scipy.linalg.solve(a, b, assume_a="general", check_finite=False),
            "PyTorch": lambda: torch.linalg.solve(ta, tb),
        },
        "matmul": {
            "Shoal": lambda: shoal.matmul(a, b),
            "NumPy": lambda: np.matmul(a, b),
            "PyTorch": lambda: torch.matmul(ta, tb),
        },
    }
    return calls[routine]


def sample(call: Callable[[], Any]) -> float:
    """The seconds of one call, over at least 20 ms of them."""
    time.sleep(0.25)  # for the last contender's threads to stop spinning
    start, calls = time.perf_counter(), 0
    while (elapsed := time.perf_counter() - start) < 0.02 or calls == 0:
        call()
        calls += 1
    return elapsed / calls


def measure(calls: Contenders, rounds: int) -> dict[str, float]:
    """The median of each, in rounds in which they take turns."""
    expected = calls["NumPy"]()
    for name, call in calls.items():
        if np.linalg.norm(np.asarray(call()) - expected) > 1e-6 * np.linalg.norm(expected):
            raise SystemExit(f"{name} and NumPy disagree")
    samples = [{name: sample(call) for name, call in calls.items()} for _ in range(rounds)]
    return {name: statistics.median(each[name] for each in samples) for name in calls}


def main() -> None:
    parser = argparse.ArgumentParser(prog="./dev bench python", description=__doc__)
    parser.add_argument("--routines", nargs="+", choices=ROUTINES, default=ROUTINES)
    parser.add_argument("--sizes", nargs="+", type=int, default=[4, 8, 13, 16, 24, 32])
    parser.add_argument("--columns", type=int, help="of b, in place of n")
    parser.add_argument("--count", type=int, default=10_000)
    parser.add_argument("--rounds", type=int, default=5)
    options = parser.parse_args()

    print(f"{shoal.Device.host().description}; {THREADS} threads each; float64; milliseconds")
    print(f"NumPy {np.__version__}, SciPy {scipy.__version__}, PyTorch {torch.__version__}")
    for routine in options.routines:
        print(f"\n{routine:18}" + "".join(f"{name:>10}" for name in (*LIBRARIES, "speed-up")))
        ratios = []
        for n in options.sizes:
            seconds = measure(
                contenders(routine, options.count, n, options.columns or n), options.rounds
            )
            ratios.append(
                min(seconds[name] for name in seconds if name != "Shoal") / seconds["Shoal"]
            )
            cells = (
                f"{seconds[name] * 1e3:10.2f}" if name in seconds else " " * 10
                for name in LIBRARIES
            )
            print(f"  n = {n:<12}{''.join(cells)}{ratios[-1]:9.2f}x", flush=True)
        print(f"  geometric mean {statistics.geometric_mean(ratios):.2f}x")


if __name__ == "__main__":
    main()
