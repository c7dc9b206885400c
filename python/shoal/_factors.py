"""Triangular solves, and factors that serve many solves, as `scipy.linalg` has them.

`check_finite` raises `ValueError` for an infinity or a NaN, and costs a pass over the arrays.
`overwrite_a` and `overwrite_b` only permit, and Shoal overwrites nothing but `out`.
"""

import contextlib
import sys
import warnings
from typing import Any, Literal

import numpy as np

from shoal import _convert, _core, _foreign
from shoal._call import Call, Recipe
from shoal._convert import as_in_scipy
from shoal._core import Queue
from shoal._errors import LinAlgError
from shoal._foreign import outside_graphs
from shoal._tape import users_frame
from shoal._types import ArrayLike, Trans

Transposition = Trans | Literal[0, 1, 2]

_LETTERS: dict[object, str] = {key: op for i, op in enumerate("NTC") for key in (i, op, op.lower())}


def _letter(routine: str, trans: Transposition) -> str:
    if trans not in _LETTERS:
        raise ValueError(f"{routine}: trans is {trans!r}, but must be 0, 1, 2, 'N', 'T' or 'C'")
    return _LETTERS[trans]


def _in_one_pass(call: Call, recipe: Recipe, *options: Any) -> Any:
    """The solve of two stacks as a fused function, which is faster than the library's routine.

    It gives None for other operands and for whatever is wrong, which that routine then words.
    """
    are_stacks = all(getattr(x, "ndim", 0) > 2 and 0 not in x.shape for x in call.arrays)
    if are_stacks and call.queue is None:
        with contextlib.suppress(ValueError):
            return call.apply(recipe, *options)
    return None


_cho_solve = Recipe(lambda engine, c, b, upper: engine.cho_solve(c, b, upper))


@Recipe
def _triangular(engine: Any, a: Any, b: Any, op: str, lower: bool, unit: bool, checks: bool) -> Any:
    turned = a if op == "N" or a.ndim < 2 else a.mT if op == "T" else a.mT.conj()
    x = engine.solve_triangular(turned, b, lower != (op == "N"), unit)
    if checks:  # whatever is not finite is on the diagonal, which the solve checks, or reaches x
        engine.require_finite(x)
    return x


@outside_graphs
def solve_triangular(
    a: ArrayLike,
    b: ArrayLike,
    trans: Transposition = 0,
    lower: bool = False,
    unit_diagonal: bool = False,
    overwrite_b: bool = False,
    check_finite: bool = True,
    *,
    out: Any = None,
    queue: Queue | None = None,
) -> Any:
    """Solve op(a) x = b for triangular matrices, as `scipy.linalg.solve_triangular`.

    `trans` is 0 or "N", 1 or "T", 2 or "C". A `b` of one axis is a vector. A zero on a diagonal
    raises `LinAlgError`. What lies outside the triangle is neither read nor checked.
    """
    op = _letter("solve_triangular", trans)
    uplo, diag = "lower" if lower else "upper", "unit" if unit_diagonal else "non_unit"
    call = Call("solve_triangular", {"a": a, "b": b}, out, queue, as_in_scipy)
    options = op, bool(lower), bool(unit_diagonal)
    if call.engine:
        return call.apply(_triangular, *options, False)
    x = None if unit_diagonal else _in_one_pass(call, _triangular, *options, bool(check_finite))
    if x is not None:
        return x
    call.require_finite(check_finite, f"unit {uplo}" if unit_diagonal else uplo)
    return _core.triangular("solve_triangular", *call.arrays, "left", uplo, op, diag, 1, out, queue)


@outside_graphs
def cho_factor(
    a: ArrayLike,
    lower: bool = False,
    overwrite_a: bool = False,
    check_finite: bool = True,
    *,
    out: Any = None,
    queue: Queue | None = None,
) -> tuple[Any, bool]:
    """`(c, lower)` for `cho_solve`, as from `scipy.linalg.cho_factor`.

    c has the Cholesky factor in that triangle, and zeros in the other. An item that is not positive
    definite raises `LinAlgError`.
    """
    call = Call("cho_factor", {"a": a}, out, queue, as_in_scipy)
    call.require_finite(check_finite)
    if call.engine:
        return call.engine.cholesky(*call.arrays, not lower), bool(lower)
    uplo = "lower" if lower else "upper"
    return _core.solve_at_once("cho_factor", *call.arrays, None, uplo, out, queue), bool(lower)


@outside_graphs
def cho_solve(
    c_and_lower: tuple[ArrayLike, Any],
    b: ArrayLike,
    overwrite_b: bool = False,
    check_finite: bool = True,
    *,
    out: Any = None,
    queue: Queue | None = None,
) -> Any:
    """Solve a x = b with what `cho_factor` made of a, as `scipy.linalg.cho_solve`.

    A zero on a factor's diagonal raises `LinAlgError`.
    """
    c, flags = c_and_lower
    lower = flags if isinstance(flags, bool) else bool(np.any(flags))  # SciPy has one for each item
    if lower and flags is not True and not np.all(flags):
        raise ValueError("cho_solve: lower must be the same for all items")
    call = Call("cho_solve", {"c": c, "b": b}, out, queue, as_in_scipy)
    call.require_finite(check_finite)
    if call.engine:
        return call.apply(_cho_solve, not lower)
    if (x := _in_one_pass(call, _cho_solve, not lower)) is not None:
        return x
    uplo = "lower" if lower else "upper"
    return _core.use_cholesky("cho_solve", *call.arrays, uplo, out, None, queue)


@outside_graphs
def lu_factor(
    a: ArrayLike,
    overwrite_a: bool = False,
    check_finite: bool = True,
    *,
    out: Any = None,
    queue: Queue | None = None,
) -> tuple[Any, Any]:
    """`(lu, piv)` for `lu_solve`, as from `scipy.linalg.lu_factor`. `out` takes lu.

    Step k swapped row k with row `piv[..., k]`. An exactly singular item gives a `LinAlgWarning`,
    except with `queue=`.
    """
    call = Call("lu_factor", {"a": a}, out, queue, as_in_scipy)
    call.refuse_engine()
    call.require_finite(check_finite)
    if queue is None:
        try:
            return _core.factorise_general("lu_factor", *call.arrays, out, None, None)
        except LinAlgError as error:
            # Only a program that has SciPy can ask for its class, which is a RuntimeWarning.
            category = getattr(sys.modules.get("scipy.linalg"), "LinAlgWarning", RuntimeWarning)
            warnings.warn(f"{error}. Singular matrix.", category, stacklevel=users_frame()[1])
    return _core.factorise_general("lu_factor", *call.arrays, out, ..., queue)


def _pivots(piv: Any, batch: tuple[int, ...], queue: Queue | None) -> Any:
    """As `int32`, and for that whole batch."""
    if _convert.is_batch(piv):
        _convert.catch_up(queue)
    pivots = piv if _convert.is_array(piv) else np.array(piv)
    dtype = _foreign.dtype_of(pivots) if _foreign.tells_dtype(pivots) else np.dtype(np.int32)
    if dtype.kind not in "iu" and 0 not in pivots.shape:
        raise TypeError(f"lu_solve: piv has the dtype {dtype}, but must hold integers")
    if dtype != np.int32:  # one that is out of range stays so
        pivots = _foreign.cast(pivots, np.dtype(np.int64)).clip(-1, 2**31 - 1)
        pivots = _foreign.cast(pivots, np.dtype(np.int32))
    if type(pivots) is np.ndarray and pivots.ndim == 1:
        return np.broadcast_to(pivots, batch + pivots.shape)
    return pivots


@outside_graphs
def lu_solve(
    lu_and_piv: tuple[ArrayLike, Any],
    b: ArrayLike,
    trans: Transposition = 0,
    overwrite_b: bool = False,
    check_finite: bool = True,
    *,
    out: Any = None,
    queue: Queue | None = None,
) -> Any:
    """Solve op(a) x = b with what `lu_factor` made of a, as `scipy.linalg.lu_solve`.

    `check_finite` looks at `b` alone. A zero on the diagonal of U raises `LinAlgError`.
    """
    op = _letter("lu_solve", trans)
    lu, piv = lu_and_piv
    call = Call("lu_solve", {"lu": lu, "b": b}, out, queue, as_in_scipy)
    call.refuse_engine()
    factors = call.operands.pop("lu")
    call.require_finite(check_finite)
    if isinstance(factors, list):
        pivots = [_pivots(each, (), queue) for each in piv]
    else:
        pivots = _pivots(piv, tuple(getattr(factors, "shape", ()))[:-2], queue)
    return _core.use_lu("lu_solve", factors, pivots, *call.arrays, op, out, None, queue)
