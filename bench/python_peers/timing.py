"""Timing contenders that take turns, and printing them."""

import statistics
import time
from collections.abc import Callable, Iterable
from typing import Any

import jax
import numpy as np

Contenders = dict[str, Callable[[], Any]]


def jitted(function: Callable[..., Any], *arrays: Any) -> Callable[[], Any]:
    """JAX has its own copies of the arrays, and compiles before it is timed."""
    compiled, placed = jax.jit(function), [jax.device_put(x) for x in arrays]
    return lambda: jax.block_until_ready(compiled(*placed))


def _sample(call: Callable[[], Any]) -> float:
    """The seconds of one call, over at least 20 ms of them."""
    time.sleep(0.25)  # for the last contender's threads to stop spinning
    start, calls, step = time.perf_counter(), 0, 1
    while (elapsed := time.perf_counter() - start) < 0.02 or calls == 0:
        for _ in range(step):
            call()
        calls += step
        step += step if elapsed < 0.002 and calls > 1 else 0
    return elapsed / calls


def measure(
    calls: Contenders, rounds: int, essence: Callable[[Any], Any] = lambda result: result
) -> dict[str, float]:
    """The median seconds of each. What `essence` makes of their results must agree.

    One that takes over three times as long as the fastest peer has only its first round.
    """
    first, *others = (np.asarray(essence(call())) for call in calls.values())
    for name, result in zip([*calls][1:], others, strict=True):
        if not np.linalg.norm(result - first) <= np.finfo(first.dtype).eps ** 0.5 * np.linalg.norm(
            first
        ):
            raise SystemExit(f"{name} and Shoal disagree")
    samples = {name: [_sample(call)] for name, call in calls.items()}
    limit = 3 * min(each[0] for name, each in samples.items() if not name.startswith("Shoal"))
    for _ in range(rounds - 1):
        for name, each in samples.items():
            if each[0] < limit or name.startswith("Shoal"):
                each.append(_sample(calls[name]))
    return {name: statistics.median(each) for name, each in samples.items()}


def show(label: str, seconds: dict[str, float]) -> float:
    """Prints a row of microseconds, and gives the speed-up of "Shoal" over the fastest peer."""
    ratio = min(x for name, x in seconds.items() if not name.startswith("Shoal")) / seconds["Shoal"]
    cells = "  ".join(f"{name} {x * 1e6:,.{2 if x < 1e-4 else 0}f}" for name, x in seconds.items())
    print(f"  {label:24}{ratio:7.2f}x   {cells}", flush=True)
    return ratio


def show_mean(label: str, ratios: Iterable[float]) -> None:
    print(f"{label}: geometric mean {statistics.geometric_mean(ratios):.2f}x", flush=True)
