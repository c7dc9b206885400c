"""The routines that NumPy and SciPy have, with their names and their defaults."""

from typing import Literal

from shoal import _core
from shoal._core import Queue
from shoal._types import Operand, T, Trans


def matmul(a: Operand, b: T, *, out: T | None = None, queue: Queue | None = None) -> T:
    """The products a b, as `numpy.matmul`: an `a` of one axis is a row, and such a `b` a column."""
    return _core.product("matmul", a, b, 1, 0, "N", "N", out, queue)


def solve_triangular(
    a: Operand,
    b: T,
    trans: Trans | Literal[0, 1, 2] = "N",
    lower: bool = False,
    unit_diagonal: bool = False,
    *,
    out: T | None = None,
    queue: Queue | None = None,
) -> T:
    """Solve op(a) x = b for triangular matrices, as `scipy.linalg.solve_triangular`.

    `trans` is 0 or "N", 1 or "T", 2 or "C". A `b` of one axis is a vector. A zero on a diagonal
    raises `LinAlgError`.
    """
    op = "NTC"[trans] if isinstance(trans, int) and 0 <= trans <= 2 else trans
    uplo = "lower" if lower else "upper"
    diag = "unit" if unit_diagonal else "non_unit"
    return _core.triangular("solve_triangular", a, b, "left", uplo, op, diag, 1, out, queue)


def cholesky(a: T, *, upper: bool = False, out: T | None = None, queue: Queue | None = None) -> T:
    """The factors L of a = L L^H, or U of a = U^H U, as `numpy.linalg.cholesky`.

    Only that triangle of `a` is used, and the result's other one is zero. An item that is not
    positive definite raises `LinAlgError`.
    """
    return _core.solve_at_once("cholesky", a, None, "upper" if upper else "lower", out, queue)


def solve(a: Operand, b: T, *, out: T | None = None, queue: Queue | None = None) -> T:
    """Solve a x = b, as `numpy.linalg.solve`.

    Only a `b` of one axis is a vector; pass a stack of vectors as `b[..., None]`. A singular item
    raises `LinAlgError`: one with a pivot that is zero, or is lost in the rounding error of the
    sum that made it.
    """
    return _core.solve_at_once("solve", a, b, "lower", out, queue)


def inv(a: T, *, out: T | None = None, queue: Queue | None = None) -> T:
    """The inverses, as `numpy.linalg.inv`. A singular item raises `LinAlgError`, as in `solve`."""
    return _core.solve_at_once("inv", a, None, "lower", out, queue)
