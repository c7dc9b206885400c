"""The operators `torch.ops.shoal.*`: what they compute, their shapes, and how `vmap` batches them.

They take matrices and stacks of one dtype. `_autograd` adds their derivatives.
"""

import functools
from collections.abc import Callable
from typing import Any

import torch
from torch import Tensor

from shoal import _core, _errors, _lapack, _linalg

OPERATORS: dict[str, Any] = {}


class LinAlgError(_errors.LinAlgError, torch.linalg.LinAlgError):  # type: ignore[misc]
    """Both Shoal's error for bad items and PyTorch's."""

    __module__ = "shoal.torch"


def _batched(operator: Any, _info: object, axes: tuple[int | None, ...], *args: Any) -> Any:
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


def _define(name: str, schema: str, compute: Callable[..., Any], fake: Callable[..., Any]) -> None:
    def run(*args: Any) -> Any:
        try:
            return compute(*(x.detach() if isinstance(x, Tensor) else x for x in args))
        except _errors.LinAlgError as error:
            both = LinAlgError(*error.args)
            both.indices, both.info = error.indices, error.info
            raise both from None

    operator = torch.library.custom_op(f"shoal::{name}", run, mutates_args=(), schema=schema)
    operator.register_fake(fake)
    operator.register_vmap(functools.partial(_batched, operator))
    OPERATORS[name] = operator


def _uplo(upper: bool) -> str:
    return "upper" if upper else "lower"


def _decompose(routine: str, a: Tensor, uplo: str, full: bool) -> Any:
    return _core.decompose(routine, a, uplo, full, True, False, None, None)


def _matrices(routine: str, *operands: Tensor) -> tuple[Tensor, ...]:
    if min(x.ndim for x in operands) < 2:
        raise ValueError(f"the operator {routine} takes no vector; shoal.torch.{routine} does")
    return operands


def _like(a: Tensor, *item: int, real: bool = False) -> Tensor:
    return a.new_empty((*a.shape[:-2], *item), dtype=a.dtype.to_real() if real else a.dtype)


def _same(a: Tensor, *_options: bool) -> Tensor:
    return a.new_empty(a.shape)


def _product(a: Tensor, b: Tensor, *_options: bool) -> Tensor:
    return a.new_empty((*torch.broadcast_shapes(a.shape[:-2], b.shape[:-2]), a.shape[-2], b.shape[-1]))


def _order(a: Tensor) -> Any:
    return torch.sym_min(a.shape[-2], a.shape[-1])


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


_define(
    "matmul",
    "(Tensor a, Tensor b) -> Tensor",
    lambda a, b: _core.product("matmul", *_matrices("matmul", a, b), 1, 0, "N", "N", None, None),
    _product,
)
_define(
    "solve",
    "(Tensor a, Tensor b) -> Tensor",
    lambda a, b: _core.solve_at_once("solve", a, *_matrices("solve", b), "lower", None, None),
    _product,
)
_define(
    "solve_triangular",
    "(Tensor a, Tensor b, bool upper=False, bool unitriangular=False) -> Tensor",
    lambda a, b, upper=False, unit=False: _core.triangular(
        "solve_triangular",
        *_matrices("solve_triangular", a, b),
        *("left", _uplo(upper), "N", "unit" if unit else "non_unit", 1, None, None),
    ),
    _product,
)
_define(
    "cholesky",
    "(Tensor a, bool upper=False) -> Tensor",
    lambda a, upper=False: _core.solve_at_once("cholesky", a, None, _uplo(upper), None, None),
    _same,
)
_define(
    "inv",
    "(Tensor a) -> Tensor",
    lambda a: _core.solve_at_once("inv", a, None, "lower", None, None),
    _same,
)
_define("det", "(Tensor a) -> Tensor", _linalg.det, _like)
_define(
    "slogdet",
    "(Tensor a) -> (Tensor, Tensor)",
    lambda a: tuple(_linalg.slogdet(a)),
    lambda a: (_like(a), _like(a, real=True)),
)
_define(
    "eigh",
    "(Tensor a, bool upper=False) -> (Tensor, Tensor)",
    lambda a, upper=False: _decompose("eigh", a, _uplo(upper), False),
    lambda a, upper=False: (_like(a, a.shape[-1], real=True), _same(a)),
)
_define(
    "svd",
    "(Tensor a, bool full_matrices=True) -> (Tensor, Tensor, Tensor)",
    lambda a, full=True: _decompose("svd", a, "lower", full),
    _svd_shapes,
)
_define(
    "qr",
    "(Tensor a, bool complete=False) -> (Tensor, Tensor)",
    lambda a, complete=False: _decompose("qr", a, "lower", complete),
    _qr_shapes,
)
# These two serve the derivatives of determinants, for which a singular item is no error.
_define("_inverse_anyway", "(Tensor a) -> Tensor", _inverse_anyway, _same)
_define("_adjugate", "(Tensor a) -> Tensor", _adjugate, _same)
