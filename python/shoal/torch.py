"""Shoal for PyTorch: functions with the signatures of `torch.linalg`, over registered operators.

Gradients of any order, forward mode, `torch.func` and `torch.compile` work through them. Importing
this module imports PyTorch, and registers `torch.ops.shoal`.
"""

import torch
from torch import Tensor

from shoal import _autograd
from shoal._decompositions import EighResult, QRResult, SVDResult, reads_upper
from shoal._linalg import SlogdetResult
from shoal._operators import LinAlgError

__all__ = [
    "LinAlgError", "cholesky", "det", "eigh", "eigvalsh", "inv", "matmul", "qr", "slogdet", "solve",
    "solve_triangular", "svd", "svdvals",
]  # fmt: skip


def _promoted(a: Tensor, b: Tensor) -> tuple[Tensor, Tensor]:
    dtype = torch.promote_types(a.dtype, b.dtype)
    return a.to(dtype), b.to(dtype)


def matmul(a: Tensor, b: Tensor) -> Tensor:
    """The products a b: an `a` of one axis is a row, and such a `b` a column."""
    return _autograd.matmul(*_promoted(a, b))


def solve(a: Tensor, b: Tensor, *, left: bool = True) -> Tensor:
    """Solve a x = b, or x a = b. A `b` of one axis, or of the shape `a.shape[:-1]`, is vectors."""
    a, b = _promoted(a, b)
    if not left:
        return _autograd.solve(a.mT, b.mT).mT
    if b.ndim == a.ndim - 1 and b.shape == a.shape[:-1]:
        return _autograd.solve(a, b[..., None])[..., 0]
    return _autograd.solve(a, b)


def solve_triangular(
    a: Tensor, b: Tensor, *, upper: bool, left: bool = True, unitriangular: bool = False
) -> Tensor:
    """Solve a x = b, or x a = b, from one triangle of `a`. A zero on a diagonal is an error."""
    a, b = _promoted(a, b)
    if not left:
        return _autograd.solve_triangular(a.mT, b.mT, not upper, unitriangular).mT
    return _autograd.solve_triangular(a, b, upper, unitriangular)


def cholesky(a: Tensor, *, upper: bool = False) -> Tensor:
    """The factors L of a = L L^H, or U of a = U^H U."""
    return _autograd.cholesky(a, upper)


def inv(a: Tensor) -> Tensor:
    """The inverses."""
    return _autograd.inv(a)


def det(a: Tensor) -> Tensor:
    """The determinants. A singular matrix has a gradient too."""
    return _autograd.det(a)


def slogdet(a: Tensor) -> SlogdetResult:
    """The determinants' signs, and the logs of their sizes."""
    return SlogdetResult(*_autograd.slogdet(a))


def eigh(a: Tensor, UPLO: str = "L") -> EighResult:  # noqa: N803
    """The ascending eigenvalues and the eigenvectors of Hermitian matrices."""
    return EighResult(*_autograd.eigh(a, reads_upper("eigh", UPLO)))


def eigvalsh(a: Tensor, UPLO: str = "L") -> Tensor:  # noqa: N803
    """The eigenvalues of `eigh`."""
    return _autograd.eigvalsh(a, reads_upper("eigvalsh", UPLO))


def svd(a: Tensor, full_matrices: bool = True) -> SVDResult:
    """`(U, S, Vh)` with a = U diag(S) Vh and a descending S."""
    return SVDResult(*_autograd.svd(a, full_matrices))


def svdvals(a: Tensor) -> Tensor:
    """The singular values of `svd`."""
    return _autograd.svdvals(a)


def qr(a: Tensor, mode: str = "reduced") -> QRResult:
    """`(Q, R)` with a = Q R. `mode` is "reduced", "complete", or "r", for which Q is empty."""
    if mode not in ("reduced", "complete", "r"):
        raise ValueError(f"qr: mode is {mode!r}, but must be 'reduced', 'complete' or 'r'")
    q, r = _autograd.qr(a, mode == "complete")
    return QRResult(q.new_empty(0) if mode == "r" else q, r)
