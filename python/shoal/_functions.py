"""NumPy's functions that reduce, rearrange and make arrays, for the values of a fused function."""

from collections.abc import Callable
from typing import Any

import numpy as np

from shoal._elementwise import matmul, norm
from shoal._tape import Places, untraceable
from shoal._value import HANDLERS, Value, active_tape, floating, has_values, joined, lift

Axes = int | tuple[int, ...] | None


def _reduced_shape(a: Value, axis: Any, keepdims: Any) -> tuple[int, ...]:
    return np.shape(np.zeros(a.shape, bool).any(axis, keepdims=keepdims))


def _along(a: Value, axis: Axes, keepdims: bool, of_rows: Callable[[Value], Any]) -> Value:
    """`of_rows` makes a vector of a matrix, whose columns are to be reduced."""
    kept = _reduced_shape(a, axis, keepdims)
    axes = range(a.ndim) if axis is None else np.atleast_1d(axis) % max(a.ndim, 1)
    if len(axes) == a.ndim:
        rows = a.reshape(a.size, 1)
    else:
        rows = a.reshape(1, a.size) if len(axes) == 0 else a.T if axes[0] == 1 else a
    return lift(of_rows(rows)).reshape(kept).copy()  # type: ignore[no-any-return]


def _reduction(ufunc: np.ufunc) -> Callable[..., Value]:
    def of_rows(rows: Any) -> Any:
        if len(rows) == 0:
            return ufunc.reduce(np.zeros(rows.shape, rows.dtype))
        while len(rows) > 1:  # in halves, which takes few steps
            half = len(rows) // 2
            rows = np.concatenate([ufunc(rows[:half], rows[half : 2 * half]), rows[2 * half :]])
        return rows

    def reduce(a: Value, axis: Axes = None, *, keepdims: bool = False) -> Value:
        given = a.astype(bool) if ufunc in (np.logical_and, np.logical_or) else a
        return _along(given, axis, keepdims, of_rows)

    return reduce


def _sum(a: Value, axis: Axes = None, *, keepdims: bool = False) -> Value:
    numbers = a.astype(float) if a.kind == "bool" else a
    if axis is not None and a.ndim > np.size(axis):
        return _reduction(np.add)(numbers, axis, keepdims=keepdims)
    total = Value.of(active_tape().step("sum", 1, 1, a.node()), (), numbers.kind)
    return total.reshape(_reduced_shape(a, axis, keepdims))


def _mean(a: Value, axis: Axes = None, *, keepdims: bool = False) -> Any:
    total = _sum(a, axis, keepdims=keepdims)
    return total / (a.size // max(total.size, 1))


def _norm(x: Value, ord: Any = None, axis: Axes = None, keepdims: bool = False) -> Any:
    of_vectors = (x.ndim if axis is None else np.size(axis)) == 1
    if ord is None or ord == (2 if of_vectors else "fro"):
        if axis is None and not keepdims:
            return norm(x)
        return _along(x, axis, keepdims, lambda rows: [norm(column) for column in rows.T])
    if of_vectors and ord in (1, np.inf):
        reduce = _sum if ord == 1 else _reduction(np.maximum)
        return reduce(abs(x), axis, keepdims=keepdims)
    raise untraceable(
        f"numpy.linalg.norm with ord={ord!r} cannot be traced; write it with abs, sum, max or "
        "svdvals"
    )


def _dot(a: Any, b: Any) -> Any:
    x, y = lift(a), lift(b)
    return matmul(x, y) if x.shape and y.shape else x * y


def _cross(a: Any, b: Any) -> Any:
    x, y = lift(a), lift(b)
    if x.shape[-1:] != (3,) or y.shape[-1:] != (3,):
        raise ValueError(f"cross: the shapes are {x.shape} and {y.shape}, but must end in 3")
    ahead, behind = (..., [1, 2, 0]), (..., [2, 0, 1])
    return x[ahead] * y[behind] - x[behind] * y[ahead]


def _clip(a: Any, a_min: Any = None, a_max: Any = None, *, min: Any = None, max: Any = None) -> Any:
    low, high = min if a_min is None else a_min, max if a_max is None else a_max
    raised = lift(a).copy() if low is None else np.maximum(lift(a), low)
    return raised if high is None else np.minimum(raised, high)


def _moving(function: Callable[..., Any]) -> Callable[..., Value]:
    def move(a: Any, *args: Any, **kwargs: Any) -> Value:
        if has_values([*args, *kwargs.values()]):
            raise untraceable(
                f"only the first argument of numpy.{function.__name__} can be a value; let the "
                "function capture the others"
            )
        return lift(a).rearranged(lambda places: function(places, *args, **kwargs))

    return move


def _joining(function: Callable[..., Any]) -> Callable[..., Value]:
    def join(arrays: Any, *args: Any, **kwargs: Any) -> Value:
        parts = [lift(x) for x in arrays]
        return joined(parts, lambda places: function(places, *args, **kwargs))

    return join


def _block(arrays: Any) -> Value:
    def mapped(rule: Callable[[Any], Any], x: Any) -> Any:
        return [mapped(rule, item) for item in x] if isinstance(x, list) else rule(x)

    def arrange(places: list[Places]) -> Any:
        rest = iter(places)
        return np.block(mapped(lambda _: next(rest), arrays))

    parts: list[Value] = []
    mapped(lambda x: parts.append(lift(x)), arrays)
    return joined(parts, arrange)


def _copy(a: Any, dtype: Any = None) -> Value:
    value = lift(a)
    return Value.of(value.node(), value.shape, value.kind) if dtype is None else value.astype(dtype)


def _full_like(a: Value, fill_value: Any, dtype: Any = None, *, shape: Any = None) -> Value:
    size = a.shape if shape is None else shape
    full: Any = np.broadcast_to(lift(fill_value), size) if has_values(fill_value) else None
    return _copy(np.full(size, fill_value) if full is None else full, dtype or a.dtype)


def _filling(number: int) -> Callable[..., Value]:
    return lambda a, dtype=None, *, shape=None: _full_like(a, number, dtype, shape=shape)


def _making(function: Callable[..., Any]) -> Callable[..., Value]:
    """For a call with like=."""

    def make(*args: Any, **kwargs: Any) -> Value:
        array = function(*args, **kwargs)
        floating(kwargs.get("dtype") if function is np.full else array.dtype)
        return lift(array)

    return make


def _kron(a: Any, b: Any) -> Any:
    x, y = lift(a), lift(b)
    ones = [np.ones(each.shape, int) for each in (x, y)]
    left = x.rearranged(lambda places: np.kron(places, ones[1]))
    return left * y.rearranged(lambda places: np.kron(ones[0], places))


def _fill_diagonal(a: Value, val: Any) -> None:
    a[np.diag_indices(min(a.shape))] = val


_MOVING = """atleast_1d atleast_2d broadcast_to delete diag diagonal expand_dims flip fliplr flipud
    matrix_transpose moveaxis ravel repeat reshape roll squeeze swapaxes take tile transpose tril
    triu"""
_JOINING = "column_stack concatenate hstack stack vstack"
_MAKING = "eye full identity ones zeros"

for _names, _wrap in ((_MOVING, _moving), (_JOINING, _joining), (_MAKING, _making)):
    for _function in filter(None, (getattr(np, name, None) for name in _names.split())):
        HANDLERS[_function] = _wrap(_function)

_OTHERS: dict[object, Callable[..., Any]] = {
    np.shape: lambda a: a.shape,
    np.ndim: lambda a: a.ndim,
    np.size: lambda a, axis=None: a.size if axis is None else a.shape[axis],
    np.iscomplexobj: lambda x: x.kind == "complex",
    np.isrealobj: lambda x: x.kind != "complex",
    np.sum: _sum,
    np.mean: _mean,
    np.prod: _reduction(np.multiply),
    np.max: _reduction(np.maximum),
    np.amax: _reduction(np.maximum),
    np.min: _reduction(np.minimum),
    np.amin: _reduction(np.minimum),
    np.all: _reduction(np.logical_and),
    np.any: _reduction(np.logical_or),
    np.linalg.norm: _norm,
    np.trace: lambda a, offset=0: _sum(a.diagonal(offset)),
    np.dot: _dot,
    np.inner: lambda a, b: _dot(a, lift(b).T),
    np.vdot: lambda a, b: (lift(a).conj().ravel() * lift(b).reshape(lift(a).size)).sum(),
    np.outer: lambda a, b: matmul(lift(a).reshape(-1, 1), lift(b).reshape(1, -1)),
    np.kron: _kron,
    np.cross: _cross,
    np.clip: _clip,
    np.block: _block,
    np.fill_diagonal: _fill_diagonal,
    np.copy: _copy,
    np.array: _copy,
    np.full_like: _full_like,
    np.zeros_like: _filling(0),
    np.empty_like: _filling(0),
    np.ones_like: _filling(1),
    np.empty: _making(np.zeros),
}
HANDLERS.update(_OTHERS)

# NumPy 2 has these in numpy.linalg too.
for _name in ("cross", "diagonal", "matrix_transpose", "outer", "trace"):
    if hasattr(np.linalg, _name):
        HANDLERS[getattr(np.linalg, _name)] = HANDLERS[getattr(np, _name)]
