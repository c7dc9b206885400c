"""Eigenvalues, the SVD, QR and least squares, with the names and the defaults of `numpy.linalg`.

Where the result is a tuple, so is `out`. SciPy's keywords serve as in `_linalg`.
"""

from typing import Any, NamedTuple

import numpy as np

from shoal import _convert, _core
from shoal._call import Call, Recipe
from shoal._core import Array, Queue
from shoal._foreign import outside_graphs
from shoal._fuse import Count
from shoal._types import ArrayLike
from shoal._value import HANDLERS, Value


class EighResult(NamedTuple):
    eigenvalues: Any
    eigenvectors: Any


class SVDResult(NamedTuple):
    U: Any
    S: Any
    Vh: Any


class QRResult(NamedTuple):
    Q: Any
    R: Any


class LstsqResult(NamedTuple):
    x: Any
    residuals: Any
    rank: Any
    s: Any


def _decompose(call: Call, *, upper: bool = False, full: bool = False, vectors: bool) -> Any:
    uplo = "upper" if upper else "lower"
    return _core.decompose(
        call.routine, *call.arrays, uplo, full, vectors, call.is_numpys, call.out, call.queue
    )


def reads_upper(routine: str, uplo: object, lower: bool | None = None) -> bool:
    if not isinstance(uplo, str) or uplo.upper() not in ("L", "U"):
        raise ValueError(f"{routine}: the UPLO argument must be 'L' or 'U'")
    if lower and uplo.upper() == "U":
        raise ValueError(f"{routine}: UPLO is 'U', but lower is set")
    return uplo.upper() == "U" if lower is None else not lower


@outside_graphs
def eigh(
    a: ArrayLike,
    UPLO: str = "L",  # noqa: N803
    *,
    lower: bool | None = None,
    overwrite_a: bool = False,
    check_finite: bool = False,
    out: Any = None,
    queue: Queue | None = None,
) -> EighResult:
    """The ascending eigenvalues and the eigenvectors of Hermitian matrices, as `numpy.linalg.eigh`.

    Only one triangle is read. An item that is not finite raises `LinAlgError`.
    """
    upper = reads_upper("eigh", UPLO, lower)
    call = Call("eigh", {"a": a}, out, queue)
    call.require_finite(check_finite)
    if call.engine:
        return EighResult(*call.engine.eigh(*call.arrays, upper))
    w, v = _decompose(call, upper=upper, vectors=True)
    return EighResult(w, call.like_input(v))


@outside_graphs
def eigvalsh(
    a: ArrayLike,
    UPLO: str = "L",  # noqa: N803
    *,
    lower: bool | None = None,
    overwrite_a: bool = False,
    check_finite: bool = False,
    out: Any = None,
    queue: Queue | None = None,
) -> Any:
    """The eigenvalues of `eigh` alone."""
    upper = reads_upper("eigvalsh", UPLO, lower)
    call = Call("eigvalsh", {"a": a}, out, queue)
    call.require_finite(check_finite)
    if call.engine:
        return call.engine.eigvalsh(*call.arrays, upper)
    return _decompose(call, upper=upper, vectors=False)


@Recipe
def _svd(engine: Any, a: Any, full: bool, vectors: bool, hermitian: bool) -> Any:
    whole = engine.mirrored(a, upper=False, hermitian=True) if hermitian else a
    return engine.svd(whole, full) if vectors else engine.svdvals(whole)


@outside_graphs
def svd(
    a: ArrayLike,
    full_matrices: bool = True,
    compute_uv: bool = True,
    hermitian: bool = False,
    *,
    overwrite_a: bool = False,
    check_finite: bool = False,
    out: Any = None,
    queue: Queue | None = None,
) -> Any:
    """`(U, S, Vh)` with a = U diag(S) Vh and a descending S, or S alone, as `numpy.linalg.svd`.

    With `hermitian`, only the lower triangle is read. An item that is not finite raises
    `LinAlgError`.
    """
    full, vectors = bool(full_matrices), bool(compute_uv)
    call = Call("svd", {"a": a}, out, queue)
    call.require_finite(check_finite)
    if call.engine or hermitian:
        result = call.apply(_svd, full, vectors, bool(hermitian), in_double=call.is_numpys)
    else:
        result = _decompose(call, full=full, vectors=vectors)
    if not vectors:
        return result
    return SVDResult(call.like_input(result[0]), result[1], call.like_input(result[2]))


@outside_graphs
def svdvals(
    a: ArrayLike,
    *,
    overwrite_a: bool = False,
    check_finite: bool = False,
    out: Any = None,
    queue: Queue | None = None,
) -> Any:
    """The singular values of `svd` alone."""
    call = Call("svdvals", {"a": a}, out, queue)
    call.require_finite(check_finite)
    return call.engine.svdvals(*call.arrays) if call.engine else _decompose(call, vectors=False)


_raw_qr = Recipe(lambda engine, a: engine.raw_qr(a))


@outside_graphs
def qr(
    a: ArrayLike,
    mode: str = "reduced",
    *,
    overwrite_a: bool = False,
    check_finite: bool = False,
    out: Any = None,
    queue: Queue | None = None,
) -> Any:
    """`(Q, R)` with a = Q R, as `numpy.linalg.qr`.

    `mode` is "reduced", "complete" for a square Q, "r" for R alone, or "raw" for LAPACK's
    `(h, tau)`. An item that is not finite gives NaN.
    """
    if mode not in ("reduced", "complete", "r", "raw"):
        raise ValueError(f"qr: mode is {mode!r}, but must be 'reduced', 'complete', 'r' or 'raw'")
    call = Call("qr", {"a": a}, out, queue)
    call.require_finite(check_finite)
    if mode == "raw":
        h, tau = call.apply(_raw_qr, in_double=call.is_numpys)
        return call.like_input(h), tau
    if call.engine:
        q, r = call.engine.qr(*call.arrays, mode == "complete")
        return r if mode == "r" else QRResult(q, r)
    result = _decompose(call, full=mode == "complete", vectors=mode != "r")
    return call.like_input(result) if mode == "r" else QRResult(*map(call.like_input, result))


def _least_squares(engine: Any, a: Any, b: Any, rcond: Any) -> Any:
    x, residuals, rank, s = engine.lstsq(a, b, rcond)
    return x, residuals, Count(rank), s


# These compute in double precision for every kind of array, since their default cut-offs need it.
_lstsq = Recipe(_least_squares)
_pinv = Recipe(lambda engine, *arguments: engine.pinv(*arguments))
_pinv_by_item = Recipe(lambda engine, rcond, a, *rest: engine.pinv(a, rcond, *rest))


def _as_for_one_matrix(x: Any, residuals: Any, rank: Any, s: Any) -> Any:
    """NumPy has no residuals for a matrix that lacks full rank."""
    return residuals[:0] if s.ndim == 1 and int(rank) < x.shape[0] else residuals


@outside_graphs
def lstsq(
    a: ArrayLike,
    b: ArrayLike,
    rcond: float | None = None,
    *,
    overwrite_a: bool = False,
    overwrite_b: bool = False,
    check_finite: bool = False,
    out: Any = None,
    queue: Queue | None = None,
) -> LstsqResult:
    """`(x, residuals, rank, s)` as from `numpy.linalg.lstsq`, and for stacks too.

    Each column of x is the shortest that minimises |a x - b|. Singular values up to `rcond` times
    the largest count as zero. In a stack, with `out=` and with `queue=`, a tall matrix has its
    residuals whatever its rank. An `a` that is not finite raises `LinAlgError`.
    """
    call = Call("lstsq", {"a": a, "b": b}, out, queue)
    call.require_finite(check_finite)
    if rcond is not None and not isinstance(rcond, Value):
        rcond = float(rcond) if 0 < rcond < 1 else 2.0**-53  # as in LAPACK
    if call.engine:
        return LstsqResult(*call.engine.lstsq(*call.arrays, rcond))
    x, residuals, rank, s = result = call.apply(_lstsq, rcond, in_double=True)
    if out is None and queue is None:
        is_listed = isinstance(x, list)
        residuals = (
            [*map(_as_for_one_matrix, *result)] if is_listed else _as_for_one_matrix(*result)
        )
    return LstsqResult(call.like_input(x), call.like_input(residuals), rank, s)


_UNSET: Any = object()


@outside_graphs
def pinv(
    a: ArrayLike,
    rcond: ArrayLike | None = None,
    hermitian: bool = False,
    *,
    rtol: ArrayLike | None = _UNSET,
    check_finite: bool = False,
    out: Any = None,
    queue: Queue | None = None,
) -> Any:
    """The pseudo-inverses, as `numpy.linalg.pinv`.

    Singular values up to `rcond`, or `rtol`, times the largest count as zero. That is a number, or
    an array with one for each item. The default is 1e-15, or max(m, n) times the epsilon of a
    double if that is more, and `rtol=None` is max(m, n) times the dtype's.
    """
    if rcond is not None and rtol is not _UNSET:
        raise ValueError("pinv: `rtol` and `rcond` can't be both set.")
    call = Call("pinv", {"a": a}, out, queue)
    call.require_finite(check_finite)
    cut: Any = rcond if rtol is _UNSET else call.dtype.name if rtol is None else rtol
    if cut is None or rtol is None or call.engine:
        recipe, rest = _pinv, [cut]
    elif isinstance(cut, int | float | np.number):
        recipe, rest = _pinv, [float(cut.real)]
    else:
        _convert.catch_up(queue)
        cuts = np.asarray(cut.numpy() if isinstance(cut, Array) else cut, call.dtype)
        placed = _convert.placed_like(cuts[..., None, None], call.arrays[0], queue)
        call.operands = {"rcond": placed, **call.operands}
        recipe, rest = _pinv_by_item, []
    return call.like_input(call.apply(recipe, *rest, bool(hermitian), in_double=True))


# NumPy's own functions, when they meet a value, come to these.
for _function in (eigh, eigvalsh, svd, svdvals, qr, lstsq, pinv):
    HANDLERS[getattr(np.linalg, _function.__name__, None)] = _function
