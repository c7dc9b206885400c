"""The nine level-3 routines of the BLAS.

`trans` is "N" for a matrix as it is, "T" for its transpose and "C" for its conjugate transpose.
`uplo` names a triangle of the array as it is passed.
"""

from shoal import _core
from shoal._core import Queue
from shoal._foreign import outside_graphs
from shoal._types import Diag, Operand, Side, T, Trans, Uplo


@outside_graphs
def gemm(
    a: Operand,
    b: T,
    *,
    alpha: complex = 1,
    beta: complex = 0,
    trans_a: Trans = "N",
    trans_b: Trans = "N",
    out: T | None = None,
    queue: Queue | None = None,
) -> T:
    """alpha op(a) op(b) + beta out.

    `trans_a` and `trans_b` are "N", "T" (transposed) or "C" (transposed and conjugated). With a
    `beta` of 0, `out` is not read.
    """
    return _core.product("gemm", a, b, alpha, beta, trans_a, trans_b, out, queue)


@outside_graphs
def symm(
    a: Operand,
    b: T,
    *,
    side: Side = "left",
    uplo: Uplo = "lower",
    alpha: complex = 1,
    beta: complex = 0,
    out: T | None = None,
    queue: Queue | None = None,
) -> T:
    """alpha a b + beta out, or alpha b a + beta out on the right side, for a symmetric `a`.

    Only the triangle `uplo` of `a` is read.
    """
    return _core.symmetric_product("symm", a, b, side, uplo, alpha, beta, out, queue)


@outside_graphs
def hemm(
    a: Operand,
    b: T,
    *,
    side: Side = "left",
    uplo: Uplo = "lower",
    alpha: complex = 1,
    beta: complex = 0,
    out: T | None = None,
    queue: Queue | None = None,
) -> T:
    """As `symm`, for a Hermitian `a`. The imaginary part of its diagonal is not read."""
    return _core.symmetric_product("hemm", a, b, side, uplo, alpha, beta, out, queue)


@outside_graphs
def syrk(
    a: T,
    *,
    uplo: Uplo = "lower",
    trans: Trans = "N",
    alpha: complex = 1,
    beta: complex = 0,
    out: T | None = None,
    queue: Queue | None = None,
) -> T:
    """One triangle of alpha a a^T + beta out; with `trans="T"`, of alpha a^T a + beta out.

    The other triangle of `out` is left as it is, and that of a new array is zero.
    """
    return _core.rank_update("syrk", a, None, uplo, trans, alpha, beta, out, queue)


@outside_graphs
def herk(
    a: T,
    *,
    uplo: Uplo = "lower",
    trans: Trans = "N",
    alpha: float = 1,
    beta: float = 0,
    out: T | None = None,
    queue: Queue | None = None,
) -> T:
    """As `syrk`, with a a^H; with `trans="C"`, a^H a. `alpha` and `beta` are real."""
    return _core.rank_update("herk", a, None, uplo, trans, alpha, beta, out, queue)


@outside_graphs
def syr2k(
    a: Operand,
    b: T,
    *,
    uplo: Uplo = "lower",
    trans: Trans = "N",
    alpha: complex = 1,
    beta: complex = 0,
    out: T | None = None,
    queue: Queue | None = None,
) -> T:
    """As `syrk`, with alpha (a b^T + b a^T); with `trans="T"`, alpha (a^T b + b^T a)."""
    return _core.rank_update("syr2k", a, b, uplo, trans, alpha, beta, out, queue)


@outside_graphs
def her2k(
    a: Operand,
    b: T,
    *,
    uplo: Uplo = "lower",
    trans: Trans = "N",
    alpha: complex = 1,
    beta: float = 0,
    out: T | None = None,
    queue: Queue | None = None,
) -> T:
    """As `syrk`, with alpha a b^H + conj(alpha) b a^H, and a real `beta`.

    With `trans="C"` it is alpha a^H b + conj(alpha) b^H a.
    """
    return _core.rank_update("her2k", a, b, uplo, trans, alpha, beta, out, queue)


@outside_graphs
def trmm(
    a: Operand,
    b: T,
    *,
    side: Side = "left",
    uplo: Uplo = "lower",
    trans: Trans = "N",
    diag: Diag = "non_unit",
    alpha: complex = 1,
    out: T | None = None,
    queue: Queue | None = None,
) -> T:
    """alpha op(a) b, or alpha b op(a) on the right side, for a triangular `a`.

    Only the triangle `uplo` of `a` is read, and with `diag="unit"` not its diagonal. `out=b` works
    in place.
    """
    return _core.triangular("trmm", a, b, side, uplo, trans, diag, alpha, out, queue)


@outside_graphs
def trsm(
    a: Operand,
    b: T,
    *,
    side: Side = "left",
    uplo: Uplo = "lower",
    trans: Trans = "N",
    diag: Diag = "non_unit",
    alpha: complex = 1,
    out: T | None = None,
    queue: Queue | None = None,
) -> T:
    """As `trmm`, with the inverse of op(a).

    A zero on the diagonal gives infinities or NaN in that item; `solve_triangular` raises instead.
    """
    return _core.triangular("trsm", a, b, side, uplo, trans, diag, alpha, out, queue)
