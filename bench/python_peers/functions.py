"""Each library's plain call of each function, on the same matrices."""

from collections.abc import Callable
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
import scipy.linalg
import torch

import shoal
from python_peers.timing import Contenders, jitted

NAMES = (
    "matmul", "solve", "inv", "cholesky", "det", "slogdet", "eigh", "eigvalsh", "svd", "svdvals",
    "qr", "lstsq", "pinv", "solve_triangular", "cho_factor", "cho_solve", "lu_factor", "lu_solve",
)  # fmt: skip

_DEFINITE = ("cholesky", "eigh", "eigvalsh", "solve_triangular", "cho_factor", "cho_solve")
_WITH_B = ("matmul", "solve", "lstsq", "solve_triangular", "cho_solve", "lu_solve")


def _of_numpy(name: str, arrays: list[Any]) -> Contenders:
    tensors = [torch.from_numpy(x) for x in arrays]
    calls: Contenders = {
        "Shoal": lambda: getattr(shoal, name)(*arrays),
        "NumPy": lambda: getattr(np.linalg, name)(*arrays),
        "PyTorch": lambda: getattr(torch.linalg, name)(*tensors),
        "JAX": jitted(getattr(jnp.linalg, name), *arrays),
    }
    if name == "lstsq":  # NumPy has no stacks, and PyTorch's default gives no singular values
        del calls["NumPy"]
        calls["PyTorch"] = lambda: torch.linalg.lstsq(*tensors)
        calls["JAX"] = jitted(jax.vmap(jnp.linalg.lstsq), *arrays)
    return calls


def _of_scipy(name: str, a: Any, b: Any) -> Contenders:
    """No peer checks that its input is finite, so the first of Shoal's calls does not either."""
    factor: Any = np.linalg.cholesky(a) if name in _DEFINITE else None
    lu, piv = shoal.lu_factor(a)
    ta, tb, tlu, tpiv = map(torch.from_numpy, (a, b, lu, piv + 1))
    tfactor = None if factor is None else torch.from_numpy(factor)
    # How each library's function takes the arrays, those arrays, and PyTorch's call.
    forms: dict[str, tuple[Callable[..., Any], list[Any], Callable[[], Any]]] = {
        "solve_triangular": (
            lambda f, a, b: f(a, b, lower=True),
            [factor, b],
            lambda: torch.linalg.solve_triangular(tfactor, tb, upper=False),
        ),
        "cho_factor": (lambda f, a: f(a, lower=True), [a], lambda: [torch.linalg.cholesky(ta)]),
        "cho_solve": (
            lambda f, c, b: f((c, True), b),
            [factor, b],
            lambda: tb.cholesky_solve(tfactor),
        ),
        "lu_factor": (lambda f, a: f(a), [a], lambda: torch.linalg.lu_factor(ta)),
        "lu_solve": (
            lambda f, lu, piv, b: f((lu, piv), b),
            [lu, piv, b],
            lambda: torch.linalg.lu_solve(tlu, tpiv, tb),
        ),
    }
    form, arrays, in_torch = forms[name]

    def unchecked(module: Any) -> Callable[..., Any]:
        return lambda *given, **options: getattr(module, name)(
            *given, check_finite=False, **options
        )

    return {
        "Shoal": lambda: form(unchecked(shoal), *arrays),
        "Shoal, checking": lambda: form(getattr(shoal, name), *arrays),
        "SciPy": lambda: form(unchecked(scipy.linalg), *arrays),
        "PyTorch": in_torch,
        "JAX": jitted(jax.vmap(lambda *x: form(unchecked(jax.scipy.linalg), *x)), *arrays),
    }


def contenders(name: str, batch: tuple[int, ...], n: int, columns: int, dtype: str) -> Contenders:
    rng = np.random.default_rng(n)
    a, b = (rng.standard_normal((*batch, n, k), dtype) for k in (n, columns))  # type: ignore[call-overload]
    a = (a @ a.swapaxes(-1, -2) if name in _DEFINITE else a) + n * np.eye(n, dtype=dtype)
    if hasattr(np.linalg, name):
        return _of_numpy(name, [a, b] if name in _WITH_B else [a])
    return _of_scipy(name, a, b)


def essence(name: str) -> Callable[[Any], Any]:
    """What is not arbitrary in its result."""
    picks: dict[str, Callable[[Any], Any]] = {
        **dict.fromkeys(("eigh", "lstsq", "lu_factor"), lambda result: result[0]),
        **dict.fromkeys(("slogdet", "svd", "qr"), lambda result: result[1]),
        "cho_factor": lambda result: np.tril(result[0]),
    }
    return picks.get(name, lambda result: result)
