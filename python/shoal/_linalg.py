"""Products, solves and determinants, with the names and the defaults of `numpy.linalg`.

SciPy's keywords serve too where they do not conflict. `overwrite_a` and `overwrite_b` only permit,
and Shoal overwrites nothing but `out`.
"""

from typing import Any, NamedTuple

import numpy as np

from shoal import _convert, _core, _foreign
from shoal._call import Call, Recipe
from shoal._core import Array, Queue
from shoal._foreign import outside_graphs
from shoal._types import ArrayLike
from shoal._value import HANDLERS


class SlogdetResult(NamedTuple):
    sign: Any
    logabsdet: Any


def _own_product(call: Call) -> Any:
    """For a dtype that Shoal does not compute in. Only the arrays' own library keeps it exact."""
    for name, x in call.operands.items():
        if np.ma.is_masked(x):
            raise TypeError(f"matmul: {name} has masked elements; filled() gives an array without")
    _convert.catch_up(call.queue)
    product = call.arrays[0] @ call.arrays[1]
    if call.out is None:
        return product
    if _foreign.dtype_of(call.out) != call.dtype:
        raise TypeError(
            f"matmul: out is {call.out.dtype}, but the result is {call.dtype}; an out is never "
            "converted"
        )
    if tuple(call.out.shape) != np.shape(product):
        raise ValueError(
            f"matmul: out has the shape {call.out.shape}, but the result {np.shape(product)}"
        )
    call.out[...] = product
    return call.out


@outside_graphs
def matmul(a: ArrayLike, b: ArrayLike, out: Any = None, *, queue: Queue | None = None) -> Any:
    """The products a b, as `numpy.matmul`: an `a` of one axis is a row, and such a `b` a column."""
    if out is None and queue is None and (product := _core.short_matmul(a, b)) is not None:
        return product
    # Lists and Shoal's arrays have no library of their own to multiply integers.
    is_shoals = any(isinstance(x, Array) or _convert.is_batch(x) for x in (a, b))
    promotion = _convert.as_in_linalg if is_shoals else _convert.as_in_matmul
    call = Call("matmul", {"a": a, "b": b}, out, queue, promotion)
    if call.engine:
        return call.engine.matmul(*call.arrays)
    if call.dtype not in _convert.FLOATS:
        return _own_product(call)
    return call.like_input(_core.product("matmul", *call.arrays, 1, 0, "N", "N", out, queue))


_STRUCTURES = {
    None: "general", "gen": "general", "general": "general",
    "sym": "symmetric", "symmetric": "symmetric",
    "her": "hermitian", "hermitian": "hermitian",
    "pos": "positive", "positive definite": "positive",
    "lower triangular": "lower", "upper triangular": "upper",
}  # fmt: skip


@Recipe
def _solve(engine: Any, a: Any, b: Any, structure: str, upper: bool, transposed: bool) -> Any:
    if structure in ("lower", "upper"):
        upper = structure == "upper"
    if transposed and a.ndim > 1:
        a, upper = a.mT, not upper
    if structure in ("lower", "upper"):
        return engine.solve_triangular(a, b, upper, False)
    if structure == "positive":
        return engine.solve_positive(a, b, upper)
    if structure != "general":
        a = engine.mirrored(a, upper=upper, hermitian=structure == "hermitian")
    return engine.solve(a, b)


@outside_graphs
def solve(
    a: ArrayLike,
    b: ArrayLike,
    *,
    assume_a: str | None = None,
    lower: bool = False,
    transposed: bool = False,
    overwrite_a: bool = False,
    overwrite_b: bool = False,
    check_finite: bool = False,
    out: Any = None,
    queue: Queue | None = None,
) -> Any:
    """Solve a x = b, as `numpy.linalg.solve`.

    Only a `b` of one axis is a vector; pass a stack of vectors as `b[..., None]`. A singular item
    raises `LinAlgError`: one with a pivot that is zero, or is lost in the rounding error of the
    sum that made it.

    As in SciPy, `assume_a` may be "pos", "sym" or "her", which read the upper triangle unless
    `lower` is set, or "lower triangular" or "upper triangular". `transposed` solves a^T x = b.
    """
    is_plain = assume_a is None and not (transposed or check_finite)
    if is_plain and out is None and queue is None and (x := _core.short_solve(a, b)) is not None:
        return x
    if assume_a not in _STRUCTURES:
        known = ", ".join(map(repr, _STRUCTURES))
        raise ValueError(f"solve: assume_a is {assume_a!r}, but must be one of {known}")
    call = Call("solve", {"a": a, "b": b}, out, queue)
    call.require_finite(check_finite)
    if call.engine or transposed or _STRUCTURES[assume_a] != "general":
        return call.like_input(
            call.apply(_solve, _STRUCTURES[assume_a], not lower, bool(transposed))
        )
    return call.like_input(_core.solve_at_once("solve", *call.arrays, "lower", out, queue))


@outside_graphs
def inv(
    a: ArrayLike,
    *,
    overwrite_a: bool = False,
    check_finite: bool = False,
    out: Any = None,
    queue: Queue | None = None,
) -> Any:
    """The inverses, as `numpy.linalg.inv`. A singular item raises `LinAlgError`, as in `solve`."""
    if out is None and queue is None and not check_finite and (x := _core.short_inv(a)) is not None:
        return x
    call = Call("inv", {"a": a}, out, queue)
    call.require_finite(check_finite)
    if call.engine:
        return call.engine.inv(*call.arrays)
    return call.like_input(_core.solve_at_once("inv", *call.arrays, None, "lower", out, queue))


@outside_graphs
def cholesky(
    a: ArrayLike,
    *,
    upper: bool = False,
    lower: bool | None = None,
    overwrite_a: bool = False,
    check_finite: bool = False,
    out: Any = None,
    queue: Queue | None = None,
) -> Any:
    """The factors L of a = L L^H, or U of a = U^H U, as `numpy.linalg.cholesky`.

    Only that triangle of `a` is used, and the result's other one is zero. SciPy's `lower=False`
    means `upper=True`. An item that is not positive definite raises `LinAlgError`.
    """
    if upper and lower:
        raise ValueError("cholesky: upper and lower are both set")
    upper = bool(upper if lower is None else not lower)
    is_plain = out is None and queue is None and not check_finite
    if is_plain and (x := _core.short_cholesky(a, upper)) is not None:
        return x
    call = Call("cholesky", {"a": a}, out, queue)
    call.require_finite(check_finite)
    if call.engine:
        return call.engine.cholesky(*call.arrays, upper)
    uplo = "upper" if upper else "lower"
    return call.like_input(_core.solve_at_once("cholesky", *call.arrays, None, uplo, out, queue))


_det = Recipe(lambda engine, a: engine.det(a))
_slogdet = Recipe(lambda engine, a: engine.slogdet(a))


@outside_graphs
def det(
    a: ArrayLike,
    *,
    overwrite_a: bool = False,
    check_finite: bool = False,
    out: Any = None,
    queue: Queue | None = None,
) -> Any:
    """The determinants, as `numpy.linalg.det`. A singular item is no error."""
    if out is None and queue is None and not check_finite and (x := _core.short_det(a)) is not None:
        return x
    call = Call("det", {"a": a}, out, queue)
    call.require_finite(check_finite)
    return call.apply(_det, in_double=call.is_numpys)


@outside_graphs
def slogdet(a: ArrayLike, *, out: Any = None, queue: Queue | None = None) -> SlogdetResult:
    """The determinants' signs and the logs of their sizes, as `numpy.linalg.slogdet`."""
    call = Call("slogdet", {"a": a}, out, queue)
    return SlogdetResult(*call.apply(_slogdet, in_double=call.is_numpys))


# NumPy's own functions, when they meet a value, come to these.
for _function in (matmul, solve, inv, cholesky, det, slogdet):
    HANDLERS[getattr(np.linalg, _function.__name__, None)] = _function
