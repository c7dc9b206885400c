"""Cholesky and LU, step by step."""

from typing import Any

from shoal import _core
from shoal._core import Queue
from shoal._foreign import outside_graphs
from shoal._types import AnyArray, Operand, T, Trans, Uplo


@outside_graphs
def potrf(
    a: T,
    *,
    uplo: Uplo = "lower",
    out: T | None = None,
    info: AnyArray | None = None,
    queue: Queue | None = None,
) -> T:
    """Factor each Hermitian positive definite matrix, as L L^H or U^H U.

    The result is `a` with the factor in the triangle `uplo`; `out=a` works in place. An item that
    is not positive definite raises `LinAlgError`, unless `info` is given: an int32 array of the
    batch's shape, which gets 0 or the order of the first leading minor that is not.
    """
    return _core.factorise_cholesky(a, uplo, out, info, queue)


@outside_graphs
def potrs(
    factor: Operand,
    b: T,
    *,
    uplo: Uplo = "lower",
    out: T | None = None,
    info: AnyArray | None = None,
    queue: Queue | None = None,
) -> T:
    """Solve a x = b, with the `factor` of a from `potrf` or `cholesky`.

    A zero on a factor's diagonal raises `LinAlgError`, unless `info` is given: an int32 array of
    the shape of the result's batch, which gets 0 or the position, from 1, of the first such zero.
    """
    return _core.use_cholesky("potrs", factor, b, uplo, out, info, queue)


@outside_graphs
def potri(
    factor: T,
    *,
    uplo: Uplo = "lower",
    out: T | None = None,
    info: AnyArray | None = None,
    queue: Queue | None = None,
) -> T:
    """The whole inverse of a, from its `factor`. It equals its adjoint exactly.

    A zero on a factor's diagonal raises `LinAlgError`, unless `info` is given, as in `potrs`.
    """
    return _core.use_cholesky("potri", factor, None, uplo, out, info, queue)


@outside_graphs
def getrf(
    a: T, *, out: T | None = None, info: AnyArray | None = None, queue: Queue | None = None
) -> tuple[T, Any]:
    """Factor each matrix as P L U, with partial pivoting, and return `(lu, pivots)`.

    Step k swapped row k with row `pivots[..., k]`, counted from 0 as in SciPy. A list gives a
    list of vectors. `out=a` works in place. A singular item raises
    `LinAlgError`, unless `info` is given: an int32 array of the batch's shape, which gets 0 or the
    position, from 1, of the first zero on the diagonal of U.
    """
    return _core.factorise_general("getrf", a, out, info, queue)


@outside_graphs
def getrs(
    lu: Operand,
    pivots: Operand,
    b: T,
    *,
    trans: Trans = "N",
    out: T | None = None,
    info: AnyArray | None = None,
    queue: Queue | None = None,
) -> T:
    """Solve op(a) x = b, with what `getrf` made of a. `trans` is "N", "T" or "C".

    A zero on the diagonal of U raises `LinAlgError`, unless `info` is given: an int32 array of
    the shape of the result's batch, which gets 0 or the position, from 1, of the first such zero.
    """
    return _core.use_lu("getrs", lu, pivots, b, trans, out, info, queue)


@outside_graphs
def getri(
    lu: T,
    pivots: Operand,
    *,
    out: T | None = None,
    info: AnyArray | None = None,
    queue: Queue | None = None,
) -> T:
    """The inverse of a, from what `getrf` made of it.

    A zero on the diagonal of U raises `LinAlgError`, unless `info` is given, as in `getrs`.
    """
    return _core.use_lu("getri", lu, pivots, None, "N", out, info, queue)
