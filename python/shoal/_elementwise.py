"""NumPy's ufuncs, for the values of a fused function."""

from collections.abc import Callable
from typing import Any

import numpy as np

from shoal._tape import untraceable
from shoal._value import (
    HANDLERS,
    Kind,
    Value,
    active_tape,
    has_values,
    joined,
    lift,
    numeric_kind,
    widest,
    with_kind,
)


def pointwise(verb: str, kind: Kind, *values: Value) -> Value:
    """One step on broadcast values. The library itself repeats a single element."""
    shape = np.broadcast_shapes(*(value.shape for value in values))
    whole: list[Any] = [
        x if x.size == 1 or x.shape == shape else np.broadcast_to(x, shape) for x in values
    ]
    nodes = [lift(x).node() for x in whole]
    _, rows, cols = next((node for node in nodes if node[1:] != (1, 1)), nodes[0])
    tape = active_tape()
    if verb == "quotient":
        nodes[0] = tape.dense(nodes[0])
    elif verb == "times" and all(x.size > 1 for x in values):
        nodes = [tape.dense(node) for node in nodes]
    node = tape.step(verb, rows, cols, *nodes)
    return Value.of(with_kind(node, kind) if verb in ("times", "quotient") else node, shape, kind)


def _each(rule: Callable[[Value], Value], x: Value) -> Value:
    if x.size == 0:
        return Value.of(x.node(), x.shape, "real")
    parts = [rule(x[index]) for index in np.ndindex(x.shape)]
    return joined(parts, lambda places: np.reshape(places, x.shape))


def _real_only(name: str, *given: Any) -> list[Value]:
    values = [lift(x) for x in given]
    if widest(*values) == "complex":
        raise untraceable(
            f"{name} of a complex value cannot be traced; write it with .real, .imag and abs()"
        )
    return values


def _arithmetic(verb: str) -> Callable[..., Value]:
    def apply(*given: Any) -> Value:
        values = [lift(x) for x in given]
        if widest(*values) == "bool" and verb in ("add", "times"):
            return pointwise("max" if verb == "add" else "min", "bool", *values)
        return pointwise(verb, numeric_kind(*values), *values)

    return apply


def _of_reals(verb: str, name: str) -> Callable[..., Value]:
    def apply(*given: Any) -> Value:
        values = _real_only(name, *given)
        return pointwise(verb, widest(*values) if verb in ("min", "max") else "real", *values)

    return apply


def _compare(verb: str, a: Any, b: Any) -> Value:
    mask = pointwise(verb, "bool", *_real_only("a comparison", a, b))
    return pointwise("select", "bool", mask, lift(1), lift(0))


def _equal(a: Any, b: Any) -> Value:
    x, y = lift(a), lift(b)
    if widest(x, y) == "complex":
        return lift((x.real == y.real) & (x.imag == y.imag))
    return _compare("equal", x, y)


def _truth(x: Any) -> Value:
    value = lift(x)
    return value if value.kind == "bool" else lift(value != 0)


def _logic(ufunc: np.ufunc) -> Callable[..., Value]:
    def apply(*given: Any) -> Value:
        if widest(*map(lift, given)) != "bool":
            raise untraceable("&, |, ^ and ~ take conditions; put each comparison in parentheses")
        return lift(ufunc(*given))

    return apply


def where(condition: Any, x: Any, y: Any) -> Value:
    chosen = lift(y), lift(x)
    fails = pointwise("equal", "bool", _truth(condition), lift(0))
    return pointwise("select", widest(*chosen), fails, *chosen)


def real(val: Value) -> Value:
    return pointwise("real", "real", val).read_only() if val.kind == "complex" else val


def imag(val: Value) -> Value:
    return pointwise("imaginary", "real", val).read_only()


def norm(x: Value) -> Value:
    """Of all its elements."""
    return Value.of(active_tape().step("norm", 1, 1, x.node()), (), "real")


def _absolute(x: Value) -> Value:
    return _each(norm, x) if x.kind == "complex" else pointwise("abs", x.kind, x)


def _conjugate(x: Value) -> Value:
    tape, node = active_tape(), x.node()
    if x.kind == "complex":
        node = tape.transposed(tape.step("adjoint", node.cols, node.rows, node))
    return Value.of(node, x.shape, x.kind)


def _whole_power(x: Value, exponent: int) -> Any:
    if exponent < 2:
        return x.copy() if exponent == 1 else np.ones_like(x)
    half = _whole_power(x, exponent // 2)
    return half * half * x if exponent % 2 else half * half


def _is_whole(size: Value) -> Any:
    large = 1 / float(np.finfo(size.dtype).eps)  # from here on, every number is
    return (size >= large) | ((size + large) - large == size)


def _power(a: Any, b: Any) -> Any:
    if not has_values(b) and np.ndim(b) == 0 and np.isrealobj(b):
        if float(b).is_integer() and abs(b) <= 64:
            return _whole_power(1 / lift(a) if b < 0 else lift(a), abs(int(b)))
        if abs(b) == 0.5:
            return np.sqrt(a) if b > 0 else 1 / np.sqrt(a)
    x, y = _real_only("a power", a, b)
    size = where(abs(x) == 1, 1, np.exp(y * np.log(abs(x))))
    fractional = where(x == -np.inf, size, np.nan)
    of_negative = where(_is_whole(abs(y) / 2), size, where(_is_whole(abs(y)), -size, fractional))
    return where(y == 0, 1, where(x < 0, of_negative, size))


def _hypot(a: Any, b: Any) -> Value:
    x, y = _real_only("numpy.hypot", a, b)
    shape = np.broadcast_shapes(x.shape, y.shape)
    pairs = lift([np.broadcast_to(each, shape).ravel() for each in (x, y)])
    return lift([norm(pair) for pair in pairs.T]).reshape(shape)


def matmul(a: Any, b: Any) -> Value:
    x, y = lift(a), lift(b)
    if not x.shape or not y.shape or x.shape[-1] != y.shape[0]:
        raise ValueError(
            f"matmul: the shapes are {x.shape} and {y.shape}, but the first needs a column for "
            "each row of the second; a stack of vectors goes to a fused function as v[..., None]"
        )
    left, right = (x[None] if x.ndim == 1 else x).node(), y.node()
    node = active_tape().step("multiply", left.rows, right.cols, left, right)
    kind = numeric_kind(x, y)
    product = Value.of(with_kind(node, kind), (left.rows, right.cols), kind)
    product = product.astype(bool) if widest(x, y) == "bool" else product
    return product.reshape(x.shape[:-1] + y.shape[1:]) if 1 in (x.ndim, y.ndim) else product


HANDLERS.update(
    {
        np.add: _arithmetic("add"),
        np.subtract: _arithmetic("subtract"),
        np.multiply: _arithmetic("times"),
        np.divide: _arithmetic("quotient"),
        np.negative: _arithmetic("negate"),
        np.positive: np.copy,
        np.reciprocal: lambda x: 1 / x,
        np.square: lambda x: x * x,
        np.power: _power,
        np.matmul: matmul,
        np.conjugate: _conjugate,
        np.absolute: _absolute,
        np.hypot: _hypot,
        np.fabs: _of_reals("abs", "numpy.fabs"),
        np.sqrt: _of_reals("sqrt", "numpy.sqrt"),
        np.exp: _of_reals("exp", "numpy.exp"),
        np.log: _of_reals("log", "numpy.log"),
        np.minimum: _of_reals("min", "numpy.minimum"),
        np.maximum: _of_reals("max", "numpy.maximum"),
        np.sign: lambda x: where(x > 0, 1, where(x < 0, -1, abs(x))),
        np.less: lambda a, b: _compare("less", a, b),
        np.less_equal: lambda a, b: _compare("less_equal", a, b),
        np.greater: lambda a, b: _compare("less", b, a),
        np.greater_equal: lambda a, b: _compare("less_equal", b, a),
        np.equal: _equal,
        np.not_equal: lambda a, b: ~_equal(a, b),
        np.isnan: lambda x: x != x,
        np.isinf: lambda x: abs(x) == np.inf,
        np.isfinite: lambda x: x - x == 0,
        np.logical_not: lambda x: _equal(x, 0),
        np.logical_and: lambda a, b: _truth(a) * _truth(b),
        np.logical_or: lambda a, b: _truth(a) + _truth(b),
        np.logical_xor: lambda a, b: _truth(a) != _truth(b),
        np.invert: _logic(np.logical_not),
        np.bitwise_and: _logic(np.logical_and),
        np.bitwise_or: _logic(np.logical_or),
        np.bitwise_xor: _logic(np.logical_xor),
        np.where: where,
        np.real: real,
        np.imag: imag,
    }
)
