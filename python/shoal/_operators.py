"""The operators `torch.ops.shoal.*`: what they compute, their shapes, and how `vmap` batches them.

They take matrices and stacks of one dtype. `_autograd` adds their derivatives.
"""

import functools
from collections.abc import Callable
from typing import Any

import numpy as np
import torch
from torch import Tensor

from shoal import _blas, _core, _errors, _factors, _lapack, _linalg
from shoal._call import Recipe

OPERATORS: dict[str, Any] = {}

_FLOATS = torch.float32, torch.float64, torch.complex64, torch.complex128


class LinAlgError(_errors.LinAlgError, torch.linalg.LinAlgError):  # type: ignore[misc]
    """Both Shoal's error for bad items and PyTorch's."""

    __module__ = "shoal.torch"


def batched(operator: Any, _info: object, axes: tuple[int | None, ...], *args: Any) -> Any:
    """The mapped axis goes first, in front of as many axes as the largest operand has."""
    pairs = list(zip(args, axes, strict=True))
    rank = max(x.ndim - (axis is not None) for x, axis in pairs if isinstance(x, Tensor))
    if min(x.ndim - (axis is not None) for x, axis in pairs if isinstance(x, Tensor)) < 2:
        raise LinAlgError("vmap: each item must be a matrix or a stack of matrices")
    moved = [
        x if axis is None else x.movedim(axis, 0)[(slice(None), *(None,) * (rank + 1 - x.ndim))]
        for x, axis in pairs
    ]
    result = operator(*moved)
    return result, (0,) * len(result) if isinstance(result, tuple) else 0


def _pooled(compute: Callable[..., Any]) -> Callable[..., Any]:
    """On the host its results come from Shoal's pool. A large one of PyTorch's has new pages every
    time, whose faults take longer than the arithmetic."""

    def run(*args: Any) -> Any:
        if not all(x.is_cpu for x in args if isinstance(x, Tensor)):
            return compute(*args)
        result = compute(*(_core.share_array(x) if isinstance(x, Tensor) else x for x in args))
        is_tuple = isinstance(result, tuple)
        return tuple(map(torch.from_dlpack, result)) if is_tuple else torch.from_dlpack(result)

    return run


def _define(name: str, schema: str, compute: Callable[..., Any], fake: Callable[..., Any]) -> None:
    def run(*args: Any) -> Any:
        for x in args:
            if isinstance(x, Tensor) and x.dtype not in _FLOATS:
                raise TypeError(
                    f"{name}: a tensor is {x.dtype}, but must be float32, float64, complex64 or "
                    "complex128"
                )
        try:
            return compute(*(x.detach() if isinstance(x, Tensor) else x for x in args))
        except _errors.LinAlgError as error:
            both = LinAlgError(*error.args)
            both.indices, both.info = error.indices, error.info
            raise both from None

    operator = torch.library.custom_op(f"shoal::{name}", run, mutates_args=(), schema=schema)
    operator.register_fake(fake)
    operator.register_vmap(functools.partial(batched, operator))
    OPERATORS[name] = operator


def _uplo(upper: bool) -> str:
    return "upper" if upper else "lower"


def _decompose(routine: str, a: Tensor, uplo: str, full: bool) -> Any:
    return _core.decompose(routine, a, uplo, full, True, False, None, None)


def _matrices(a: Any, b: Any) -> Any:
    """Gives `b`."""
    if min(a.ndim, b.ndim) < 2 or a.dtype != b.dtype:
        raise ValueError(
            f"the operands are {a.dtype} of {tuple(a.shape)} and {b.dtype} of {tuple(b.shape)}, "
            "but must be matrices of one dtype"
        )
    return b


def _like(a: Tensor, *item: int, real: bool = False) -> Tensor:
    return a.new_empty((*a.shape[:-2], *item), dtype=a.dtype.to_real() if real else a.dtype)


def _same(a: Tensor, *_options: bool) -> Tensor:
    return a.new_empty(a.shape)


def _product(a: Tensor, b: Tensor, *_options: bool) -> Tensor:
    return a.new_empty(
        (*torch.broadcast_shapes(a.shape[:-2], b.shape[:-2]), a.shape[-2], b.shape[-1])
    )


def _order(a: Tensor) -> Any:
    return torch.sym_min(a.shape[-2], a.shape[-1])


def _slogdet_shapes(a: Tensor) -> tuple[Tensor, ...]:
    return _like(a), _like(a, real=True)


def _eigh_shapes(a: Tensor, upper: bool = False) -> tuple[Tensor, ...]:
    return _like(a, a.shape[-1], real=True), _same(a)


def _svd_shapes(a: Tensor, full_matrices: bool = True) -> tuple[Tensor, ...]:
    m, n, k = a.shape[-2], a.shape[-1], _order(a)
    u, vh = _like(a, m, m if full_matrices else k), _like(a, n if full_matrices else k, n)
    return u, _like(a, k, real=True), vh


def _qr_shapes(a: Tensor, complete: bool = False) -> tuple[Tensor, ...]:
    k = a.shape[-2] if complete else _order(a)
    return _like(a, a.shape[-2], k), _like(a, k, a.shape[-1])


def _inverse_anyway(a: Tensor) -> Tensor:
    """That of a singular item is not finite."""
    info = a.new_empty(a.shape[:-2], dtype=torch.int32)
    lu, pivots = _lapack.getrf(a, info=info)
    return _lapack.getri(lu, pivots, info=info).masked_fill_(info[..., None, None] != 0, torch.nan)


def _adjugate(a: Tensor) -> Tensor:
    """det(a) a^-1, which singular items have too: for those it comes from their SVD."""
    determinants = _linalg.det(a)
    adjugate = _inverse_anyway(a).mul_(determinants[..., None, None])
    lost = (determinants == 0) | ~adjugate.sum((-2, -1)).isfinite()
    if lost.any():
        lost &= a.isfinite().all(-1).all(-1)
        u, s, vh = _decompose("svd", a[lost], "lower", False)
        itself = torch.eye(a.shape[-1], dtype=torch.bool, device=a.device)
        others = torch.where(itself, 1, s[..., None]).prod(-2, keepdim=True)
        phases = _linalg.det(u) * _linalg.det(vh)
        adjugate[lost] = phases[..., None, None] * (vh.mH * others) @ u.mH
    return adjugate


def _matmul(a: Any, b: Any) -> Any:
    return _core.product("matmul", a, _matrices(a, b), 1, 0, "N", "N", None, None)


def _solve(a: Any, b: Any) -> Any:
    return _core.solve_at_once("solve", a, _matrices(a, b), "lower", None, None)


def _solve_triangular(a: Any, b: Any, upper: bool = False, unit: bool = False) -> Any:
    return _factors.solve_triangular(a, _matrices(a, b), 0, not upper, unit, check_finite=False)


def _cholesky(a: Any, upper: bool = False) -> Any:
    return _core.solve_at_once("cholesky", a, None, _uplo(upper), None, None)


def _inv(a: Any) -> Any:
    return _core.solve_at_once("inv", a, None, "lower", None, None)


def _eigh(a: Any, upper: bool = False) -> Any:
    return _decompose("eigh", a, _uplo(upper), False)


def _svd(a: Any, full: bool = True) -> Any:
    return _decompose("svd", a, "lower", full)


def _qr(a: Any, complete: bool = False) -> Any:
    return _decompose("qr", a, "lower", complete)


# Each takes "Tensor a", and what follows it here.
for _name, _rest, _compute, _fake in (
    ("matmul", ", Tensor b) -> Tensor", _matmul, _product),
    ("solve", ", Tensor b) -> Tensor", _solve, _product),
    (
        "solve_triangular",
        ", Tensor b, bool upper=False, bool unitriangular=False) -> Tensor",
        _solve_triangular,
        _product,
    ),
    ("cholesky", ", bool upper=False) -> Tensor", _cholesky, _same),
    ("inv", ") -> Tensor", _inv, _same),
    ("det", ") -> Tensor", _linalg.det, _like),
    ("slogdet", ") -> (Tensor, Tensor)", _linalg.slogdet, _slogdet_shapes),
    ("eigh", ", bool upper=False) -> (Tensor, Tensor)", _eigh, _eigh_shapes),
    ("svd", ", bool full_matrices=True) -> (Tensor, Tensor, Tensor)", _svd, _svd_shapes),
    ("qr", ", bool complete=False) -> (Tensor, Tensor)", _qr, _qr_shapes),
):
    _define(_name, f"(Tensor a{_rest}", _pooled(_compute), _fake)

# These three serve the derivatives of `qr` and of determinants, where a singular item is no error.
_define(
    "_solve_triangular_anyway",
    "(Tensor a, Tensor b, bool upper, bool unitriangular) -> Tensor",
    lambda a, b, upper, unit: _blas.trsm(
        a, b, uplo="U" if upper else "L", diag="U" if unit else "N"
    ),
    _product,
)
_define("_inverse_anyway", "(Tensor a) -> Tensor", _inverse_anyway, _same)
_define("_adjugate", "(Tensor a) -> Tensor", _adjugate, _same)


# The next two are gradients as fused functions. They have no derivatives of their own.


def _cholesky_gradient(engine: Any, factor: Any, g: Any, upper: bool) -> Any:
    adjoint, g = (factor, g.conj().T) if upper else (factor.conj().T, g)
    middle = engine.mirrored(adjoint @ g, upper=False, hermitian=True) / 2
    once = engine.solve_triangular(adjoint, middle, True, False)
    twice = engine.solve_triangular(adjoint, once.conj().T, True, False)
    return engine.mirrored(twice, upper=False, hermitian=True)


def _triangular_gradient(engine: Any, a: Any, x: Any, g: Any, upper: bool) -> Any:
    gb = engine.solve_triangular(a.conj().T, g, not upper, False)
    return (np.triu if upper else np.tril)(-gb @ x.conj().T), gb


def _fused(body: Callable[..., Any]) -> Callable[..., Any]:
    fused = Recipe(body).fused

    def compute(*args: Any) -> Any:
        *operands, upper = args
        named = {f"operand {k}": x for k, x in enumerate(operands)}
        return fused.on_converted("backward", named, upper)

    return _pooled(compute)


_define(
    "_cholesky_gradient",
    "(Tensor factor, Tensor g, bool upper) -> Tensor",
    _fused(_cholesky_gradient),
    lambda factor, _g, _upper: _same(factor),
)
_define(
    "_triangular_gradient",
    "(Tensor a, Tensor x, Tensor g, bool upper) -> (Tensor, Tensor)",
    _fused(_triangular_gradient),
    lambda a, x, _g, _upper: (_like(x, *a.shape[-2:]), _same(x)),
)
