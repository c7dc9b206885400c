"""What the body of a fused function computes with."""

import inspect
import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any, Literal, NoReturn

import numpy as np
from numpy.lib.mixins import NDArrayOperatorsMixin
from numpy.typing import NDArray

from shoal._errors import TraceError
from shoal._numbers import Slot
from shoal._tape import Node, Places, Tape, current, untraceable

# In the order of promotion. A truth value is held as 0 or 1, and beside complex numbers a real one
# has an imaginary part of 0.
Kind = Literal["bool", "real", "complex"]
KINDS: tuple[Kind, ...] = ("bool", "real", "complex")

# What NumPy's ufuncs and functions do with values. _elementwise.py and _functions.py fill it in.
HANDLERS: dict[object, Callable[..., Any]] = {}

_NO_NUMBERS = "a value has no numbers while its function is traced"


@dataclass
class Cell:
    """A matrix that a value shares with its views, and that an assignment replaces."""

    tape: Tape
    node: Node
    kind: Kind
    slot: Slot | None = None  # if it depends only on the numbers among the arguments


def active_tape() -> Tape:
    tape = current.get()
    if tape is None:
        raise untraceable("a value is used after its fused function has returned; return it")
    return tape


def widest(*values: "Value") -> Kind:
    return max((value.kind for value in values), key=KINDS.index)


def numeric_kind(*values: "Value") -> Kind:
    """Of arithmetic on them, in which a truth value counts as a number."""
    return "complex" if widest(*values) == "complex" else "real"


def with_kind(node: Node, kind: Kind) -> Node:
    """Beside complex numbers, a real one must not keep what an infinity does to its other part."""
    tape = active_tape()
    is_plain = kind == "complex" or tape.dtype.kind != "c"
    return node if is_plain else tape.step("real", node.rows, node.cols, node)


def floating(dtype: Any) -> np.dtype[Any]:
    if np.dtype(dtype).kind in "iu":
        raise untraceable("a value cannot hold integers; write a floating dtype, or none")
    return np.dtype(dtype)  # type: ignore[no-any-return]


def matrix_size(shape: tuple[int, ...]) -> tuple[int, int]:
    """A vector is held as a column."""
    if len(shape) > 2:
        raise untraceable(
            f"a value of the shape {shape} has more than two axes; write the function for one "
            "item, and put the batch in the leading axes of its arguments"
        )
    rows, cols, *_ = *shape, 1, 1
    return rows, cols


def _method(function: Callable[..., Any]) -> Any:
    def call(self: "Value", *args: Any, **kwargs: Any) -> Any:
        return function(self, *args, **kwargs)

    return call


def _in_place(ufunc: np.ufunc) -> Any:
    def update(self: "Value", other: Any) -> Any:
        # A value of no axes is a number, which `+=` replaces and does not change.
        return ufunc(self, other, out=self) if self.shape else ufunc(self, other)

    return update


class Value(NDArrayOperatorsMixin):
    """A number, a vector or a matrix of one item, in a function that `fuse` is tracing.

    It has a shape but no numbers. Its operators, its indexing and its views are those of NumPy.
    """

    def __init__(self, cell: Cell, shape: tuple[int, ...], places: Places | None = None) -> None:
        self._cell = cell
        self._shape = shape
        self._own_places = places

    @staticmethod
    def of(node: Node, shape: tuple[int, ...], kind: Kind) -> "Value":
        return Value(Cell(active_tape(), node, kind), shape)

    @staticmethod
    def of_number(slot: Slot) -> "Value":
        tape, kind = active_tape(), kind_of(np.asarray(slot.sample).dtype)
        return Value(Cell(tape, with_kind(tape.slot(slot), kind), kind, slot), ())

    def read_only(self) -> "Value":
        return self.rearranged(lambda places: np.broadcast_to(places, places.shape))

    @property
    def shape(self) -> tuple[int, ...]:
        return self._shape

    @property
    def ndim(self) -> int:
        return len(self._shape)

    @property
    def size(self) -> int:
        return math.prod(self._shape)

    @property
    def kind(self) -> Kind:
        return self._cell.kind

    @property
    def dtype(self) -> np.dtype[Any]:
        own = self._cell.tape.dtype
        dtypes = {"bool": np.dtype(bool), "real": np.finfo(own).dtype, "complex": own}
        return dtypes[self.kind]

    def _tape(self) -> Tape:
        if self._cell.tape is not active_tape():
            raise untraceable("a value comes from another trace; pass it as an argument")
        return self._cell.tape

    def _slot(self) -> Slot | None:
        self._tape()
        return None if self.shape else self._cell.slot

    def _places(self) -> Places:
        """Where its elements are in the cell's matrix."""
        whole = self._own_places is None
        return np.arange(self.size).reshape(self.shape) if whole else np.asarray(self._own_places)

    def node(self) -> Node:
        """Its elements as they are now."""
        tape = self._tape()
        if self._own_places is None:
            return self._cell.node
        return tape.gather(self._cell.node, self._own_places.reshape(matrix_size(self.shape)))

    def rearranged(self, rule: Callable[[Places], Any]) -> "Value":
        """What `rule` would make of its elements, if it only moves them and adds zeros.

        It is a view if NumPy's result is one.
        """
        tape, own = self._tape(), self._places()
        places = np.asarray(rule(own))
        size = matrix_size(places.shape)
        if np.may_share_memory(places, own):
            return Value(self._cell, places.shape, places)
        # Counted from 1, the zeros that it adds become the negative places of `gather`.
        sources = np.reshape(rule(own + 1), size) - 1
        return Value.of(tape.gather(self._cell.node, sources), places.shape, self.kind)

    def __getitem__(self, key: Any) -> "Value":
        return self.rearranged(lambda places: places[_static(key)])

    def __setitem__(self, key: Any, given: Any) -> None:
        new, cell = lift(given), self._cell
        if isinstance(key, Value) and key.kind == "bool" and key.shape == self.shape:  # noqa: SIM102
            if new.size == 1:
                key, new = ..., HANDLERS[np.where](key, new, self)
        if KINDS.index(new.kind) > KINDS.index(self.kind):
            raise untraceable(
                f"a {new.kind} value is assigned to a part of a {self.kind} one; make that with "
                "numpy.zeros(shape, dtype, like=x), in the dtype of what it will hold"
            )
        own = self._places()
        if not own.flags.writeable:
            raise ValueError("assignment destination is read-only")
        chosen = np.full(self.shape, -1)
        chosen[_static(key)] = np.arange(new.size).reshape(new.shape)
        sources = np.full(cell.node.rows * cell.node.cols, -1)
        sources[own[chosen >= 0]] = chosen[chosen >= 0]
        cell.slot = None
        cell.node = self._tape().gather(
            new.node(), sources.reshape(cell.node.rows, cell.node.cols), cell.node
        )

    def __len__(self) -> int:
        if not self.shape:
            raise TypeError("len() of a value of no axes")
        return self.shape[0]

    def __iter__(self) -> Iterator["Value"]:
        return (self[i] for i in range(len(self)))

    def __getattr__(self, name: str) -> NoReturn:
        raise AttributeError(
            f"a value has no attribute {name!r}; write it with the operators, numpy.where, sqrt, "
            "exp, log, sum and Shoal's functions"
        )

    def __repr__(self) -> str:
        return f"<traced value of {self.shape} {self.dtype}>"

    __iadd__ = _in_place(np.add)
    __isub__ = _in_place(np.subtract)
    __imul__ = _in_place(np.multiply)
    __itruediv__ = _in_place(np.divide)
    __imatmul__ = _in_place(np.matmul)
    __ipow__ = _in_place(np.power)
    __iand__ = _in_place(np.bitwise_and)
    __ior__ = _in_place(np.bitwise_or)
    __ixor__ = _in_place(np.bitwise_xor)

    T = property(np.transpose)
    mT = property(_method(lambda self: np.swapaxes(self, -1, -2)))  # noqa: N815
    real = property(np.real)
    imag = property(np.imag)
    all = _method(np.all)
    any = _method(np.any)
    clip = _method(np.clip)
    conj = conjugate = _method(np.conjugate)
    copy = __copy__ = _method(np.copy)
    diagonal = _method(np.diagonal)
    dot = _method(np.dot)
    flatten = _method(lambda self: np.ravel(self).copy())
    max = _method(np.max)
    mean = _method(np.mean)
    min = _method(np.min)
    prod = _method(np.prod)
    ravel = _method(np.ravel)
    squeeze = _method(np.squeeze)
    sum = _method(np.sum)
    swapaxes = _method(np.swapaxes)
    trace = _method(np.trace)

    def reshape(self, *shape: Any, order: Any = "C") -> "Value":
        return self.rearranged(lambda places: places.reshape(*shape, order=order))

    def transpose(self, *axes: Any) -> "Value":
        return self.rearranged(lambda places: places.transpose(*axes))

    def astype(self, dtype: Any) -> "Value":
        """A copy, as a truth value, a real or a complex number. The precision stays."""
        kind = kind_of(floating(dtype))
        narrowed = self != 0 if kind == "bool" else self.real if kind == "real" else self
        return Value.of(narrowed.node(), self.shape, kind)

    def __array_ufunc__(
        self, ufunc: np.ufunc, method: str, *inputs: Any, out: Any = None, **options: Any
    ) -> Any:
        name = ufunc.__name__ if method == "__call__" else f"{ufunc.__name__}.{method}"
        operands = [x._slot() if isinstance(x, Value) else x for x in inputs]
        is_plain = (
            method == "__call__" and ufunc.nout == 1 and not (ufunc.signature or options or out)
        )
        if is_plain and all(isinstance(x, Slot | int | float | complex) for x in operands):
            return Value.of_number(active_tape().numbers.derive(ufunc, operands))
        if method != "__call__" or ufunc not in HANDLERS or options:
            raise _unknown(f"numpy.{name}" + "".join(f" with {option}=" for option in options))
        result = HANDLERS[ufunc](*inputs)
        if out is None:
            return result
        if not isinstance(out[0], Value):
            raise untraceable("an array cannot hold a value; in place of m += v, write m = m + v")
        if np.broadcast_shapes(out[0].shape, result.shape) != out[0].shape:
            raise ValueError(f"the shape {result.shape} does not fit the output's, {out[0].shape}")
        out[0][...] = result
        return out[0]

    def __array_function__(
        self, function: Callable[..., Any], _types: object, args: Any, kwargs: Any
    ) -> Any:
        name = f"{function.__module__}.{function.__name__}"
        if function not in HANDLERS:
            raise _unknown(name)
        try:
            inspect.signature(HANDLERS[function]).bind(*args, **kwargs)
        except TypeError as error:
            raise untraceable(f"{name} of a value: {error}; write it without that") from None
        return HANDLERS[function](*args, **kwargs)

    @classmethod
    def __torch_function__(cls, function: Any, *_rest: object, **_more: object) -> NoReturn:
        raise untraceable(
            f"PyTorch's {function.__name__} cannot be traced; write the body with the operators "
            "and with NumPy's functions, whatever the arrays that it is called on"
        )

    # A number stays whole in an array of objects, so numpy.array([[1, dt], [0, 1]]) works.
    def __array__(self, dtype: Any = None, copy: object = None) -> NDArray[Any]:
        if self.shape or dtype not in (None, object):
            raise untraceable(
                f"{_NO_NUMBERS}, so it cannot become an array. Use the value itself, join values "
                "with numpy.stack or numpy.block, and in place of another library's function "
                "write Shoal's or NumPy's"
            )
        held = np.empty((), object)
        held[()] = self
        return held

    def __dlpack__(self, **_options: object) -> NoReturn:
        raise unfusable("a function with a name of BLAS or LAPACK, or of another library,")

    __dlpack_device__ = __dlpack__

    def __bool__(self) -> NoReturn:
        raise untraceable(
            f"{_NO_NUMBERS}, so `if`, `while`, `and`, `or`, `min` and `max` cannot test it. Write "
            "numpy.where(condition, x, y), with &, | and ~, or numpy.minimum and numpy.maximum"
        )

    def __index__(self) -> NoReturn:
        raise untraceable(
            f"{_NO_NUMBERS}, so it cannot be a count or an index. Take a size from .shape, or let "
            "the function capture the integer instead of getting it as an argument"
        )

    def __float__(self) -> NoReturn:
        raise untraceable(
            f"{_NO_NUMBERS}, so it cannot become a Python number. Write numpy.sqrt(x) in place of "
            "math.sqrt(x), and to fill in an array make it with numpy.zeros(shape, like=x)"
        )

    __int__ = __complex__ = item = tolist = __float__


def unfusable(routine: str) -> TraceError:
    return untraceable(
        f"{routine} cannot be traced. Write the operator @, shoal.solve, shoal.cholesky or "
        "shoal.solve_triangular; solves with one matrix share its factorisation"
    )


def _unknown(name: str) -> TraceError:
    return untraceable(
        f"{name} cannot be traced. Compute it outside the fused function and pass the result in, "
        "or write it with the operators, numpy.where, sqrt, exp, log, sum and Shoal's functions"
    )


def _static(key: Any) -> Any:
    for index in key if isinstance(key, tuple) else (key,):
        if isinstance(index, Value):
            raise untraceable(
                f"{_NO_NUMBERS}, so it cannot be an index. Write numpy.where(condition, x, y) to "
                "choose elements, or let the function capture an integer"
            )
    return key


def kind_of(dtype: np.dtype[Any]) -> Kind:
    if dtype.kind not in "biufc":
        raise untraceable(f"a fused function computes with numbers, and not with {dtype}")
    if dtype.kind == "c" and active_tape().dtype.kind != "c":
        raise untraceable(
            "the function needs complex numbers, but all its arguments are real; pass one of "
            "them as a complex array or number"
        )
    return "bool" if dtype.kind == "b" else "complex" if dtype.kind == "c" else "real"


def joined(parts: list[Value], rule: Callable[[list[Places]], Any]) -> Value:
    """What `rule` would make of the elements of several values, if it only moves them."""
    tape, starts = active_tape(), np.cumsum([0, *(part.size for part in parts)])
    places = rule(
        [np.arange(part.size).reshape(part.shape) + starts[k] for k, part in enumerate(parts)]
    )
    grid = places.reshape(matrix_size(places.shape))
    node = tape.zeros(*grid.shape)
    for k, part in enumerate(parts):
        node = tape.gather(part.node(), np.where(grid < starts[k + 1], grid - starts[k], -1), node)
    return Value.of(node, places.shape, widest(*parts))


def lift(x: Any) -> Value:
    """A value, or a number, an array or a nested list as one."""
    if isinstance(x, Value):
        return x
    if isinstance(x, np.ndarray) and x.dtype == object:
        return lift(x.tolist())
    if isinstance(x, list | tuple) and has_values(x):
        return joined([lift(item) for item in x], np.stack)
    if np.ma.is_masked(x):
        raise untraceable("an array has masked elements; filled() gives one without a mask")
    array = np.asarray(x)
    kind = kind_of(array.dtype)
    node = active_tape().constant(array.reshape(matrix_size(array.shape)))
    return Value.of(node, array.shape, kind)


def has_values(x: object) -> bool:
    """Whether it is a value, or a list or an array of objects that holds one."""
    if isinstance(x, np.ndarray):
        return x.dtype == object and any(map(has_values, x.flat))
    return isinstance(x, Value) or (isinstance(x, list | tuple) and any(map(has_values, x)))
