"""Two whole jobs: a Kalman step as a fused function, and a log-likelihood with its gradient."""

import functools
import json
import math
import subprocess
import tempfile
from pathlib import Path
from typing import Any

import jax.numpy as jnp
import numpy as np
import torch

import shoal
import shoal.torch
from python_peers.timing import Contenders, jitted


def _step(solve: Any, x: Any, p: Any, z: Any, f: Any, q: Any, h: Any, r: Any) -> Any:
    x = f @ x
    p = f @ p @ f.mT + q
    w = h @ p
    gain = solve(w @ h.mT + r, w).mT
    return x + gain @ (z - h @ x), p - gain @ w


def _definite(rng: np.random.Generator, *shape: int) -> Any:
    a = rng.standard_normal(shape)
    return a @ a.mT / shape[-1] + np.eye(shape[-1])


def kalman(count: int, n: int = 6, m: int = 3) -> Contenders:
    """ "Shoal" is the step as NumPy has it. "Shoal, as C++" does just what the C++ job does."""
    rng = np.random.default_rng(0)
    x, z = (rng.standard_normal((count, k, 1)) for k in (n, m))
    f, h = 0.7 * np.eye(n) + rng.uniform(-0.2, 0.2, (n, n)) / n, rng.uniform(-1, 1, (m, n))
    arrays = x, _definite(rng, count, n, n), z, f, _definite(rng, n, n), h, _definite(rng, m, m)
    fused = shoal.fuse(functools.partial(_step, shoal.solve))
    positive = shoal.fuse(
        functools.partial(_step, functools.partial(shoal.solve, assume_a="pos", lower=True))
    )
    state, other = ([x.copy() for x in arrays[:2]] for _ in range(2))
    info = np.empty(count, np.int32)
    return {
        "Shoal": lambda: fused(*arrays),
        "Shoal, in place": lambda: fused(*other, *arrays[2:], out=other),
        "Shoal, as C++": lambda: positive(*state, *arrays[2:], out=state, info=info),
        "NumPy": lambda: _step(np.linalg.solve, *arrays),
        "JAX": jitted(functools.partial(_step, jnp.linalg.solve), *arrays),
    }


def kalman_in_cpp(program: str, count: int) -> float:
    """The seconds of a step from the plan of `./dev bench jobs`, on about as many filters."""
    mebibytes = max(round(count * 45 * 8 / 2**20), 1)
    with tempfile.TemporaryDirectory() as folder:
        figures = Path(folder) / "kalman.json"
        options = "--only", "Kalman 6/3, both", "--mebibytes", str(mebibytes), "--json", figures
        subprocess.run([program, *options], check=True, stdout=subprocess.DEVNULL)
        jobs = json.loads(figures.read_text())["cells"]
    return float(next(job["item_ns"] for job in jobs if job["type"] == "double")) * 1e-9 * count


def likelihood(count: int, n: int) -> Contenders:
    """The gradient of a sum of Gaussian log-densities, by each covariance matrix and each point."""
    rng = np.random.default_rng(n)
    covariances = torch.tensor(_definite(rng, count, n, n), requires_grad=True)
    points = torch.tensor(rng.standard_normal((count, n, 1)), requires_grad=True)

    def gradient(linalg: Any) -> Any:
        factor = linalg.cholesky(covariances)
        y = linalg.solve_triangular(factor, points, upper=False)
        logs = factor.diagonal(0, -2, -1).log().sum()
        total = -0.5 * (y.square().sum() + count * n * math.log(2 * math.pi)) - logs
        return torch.autograd.grad(total, (covariances, points))

    return {"Shoal": lambda: gradient(shoal.torch), "PyTorch": lambda: gradient(torch.linalg)}
