"""The methods of `shoal.Array` that are made of the package's functions."""

import math
import operator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from shoal import _convert, _core, _foreign
from shoal._core import Array
from shoal._errors import Error
from shoal._linalg import matmul as multiply

__all__ = ["assign", "describe", "multiply", "reshape"]


def assign(view: Array, value: Any) -> None:
    """Converts as NumPy's assignment does, but keeps no fraction or imaginary part back."""
    given = _convert.as_array("assignment", "the value", value)
    given = given if _foreign.tells_dtype(given) else _core.share_array(given)
    (dtype,) = _convert.dtypes_in(given)
    if not np.can_cast(dtype, view.dtype, "same_kind"):
        raise TypeError(f"assignment: the value is {dtype}, but the array is {view.dtype}")
    if view.dtype.kind == "i" and dtype != view.dtype:
        numbers = np.asarray(given).tolist()  # of Python's integers NumPy checks the range
        given = np.array(numbers, view.dtype).reshape(given.shape)
    while given.ndim > view.ndim and given.shape[0] == 1:
        given = given[0, ...]
    given = _convert.converted("assignment", "the value", given, view.dtype, None)
    _core.copy_into(given, view, None)


def reshape(array: Array, given: tuple[Any, ...]) -> Array:
    sizes = given[0] if len(given) == 1 and np.iterable(given[0]) else given
    shape = [operator.index(size) for size in sizes]
    if shape.count(-1) == 1 and (known := -math.prod(shape)) > 0 and array.size % known == 0:
        shape[shape.index(-1)] = array.size // known
    view = _core.reshaped_view(array, shape)
    return view if view is not None else _core.to_device(array, array.device, None).reshape(shape)


def _edges(array: Array, count: int, axis: int = 0) -> NDArray[Any]:
    """A long axis keeps `count` entries at each end, and one for NumPy to leave out."""
    if axis == array.ndim:
        return array.numpy()
    if array.shape[axis] <= 2 * count + 1:
        return _edges(array, count, axis + 1)
    before = (slice(None),) * axis
    ends = slice(count + 1), slice(array.shape[axis] - count, None)
    return np.concatenate([_edges(array[(*before, end)], count, axis + 1) for end in ends], axis)


def describe(array: Array) -> str:
    """As NumPy prints an array. Only the elements that it shows are fetched."""
    options, head = np.get_printoptions(), "shoal.Array("
    is_long = array.size > options["threshold"]
    try:
        shown = _edges(array, options["edgeitems"]) if is_long else array.numpy()
        text = np.array2string(shown, separator=", ", prefix=head, threshold=0 if is_long else None)
    except Error as error:
        text = f"<{type(error).__name__}>"
    return f"{head}{text}, shape={array.shape}, dtype={array.dtype}, device='{array.device}')"
