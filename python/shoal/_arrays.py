"""Making and moving arrays."""

import operator
from collections.abc import Iterable, Sequence
from typing import SupportsIndex, overload

import numpy as np
from numpy.typing import DTypeLike

from shoal import _core
from shoal._core import Array, Device, Queue
from shoal._foreign import outside_graphs
from shoal._types import A, AnyArray

Shape = SupportsIndex | Iterable[SupportsIndex]


def _sizes(shape: Shape) -> list[int]:
    return [operator.index(size) for size in (shape if isinstance(shape, Iterable) else [shape])]


@outside_graphs
def empty(
    shape: Shape,
    dtype: DTypeLike = "float64",
    *,
    device: Device | str | None = None,
    queue: Queue | None = None,
) -> Array:
    """A new array whose elements are not set.

    It is on `device`, else on the queue's, else on `Device.best()`.
    """
    return _core.make_array("empty", _sizes(shape), str(np.dtype(dtype)), device, queue)


@outside_graphs
def zeros(
    shape: Shape,
    dtype: DTypeLike = "float64",
    *,
    device: Device | str | None = None,
    queue: Queue | None = None,
) -> Array:
    """A new array of zeros, placed as `empty` places it."""
    return _core.make_array("zeros", _sizes(shape), str(np.dtype(dtype)), device, queue)


@overload
def to_device(
    x: AnyArray, device: Device | str | None = None, *, queue: Queue | None = None
) -> Array: ...
@overload
def to_device(
    x: Sequence[AnyArray], device: Device | str | None = None, *, queue: Queue | None = None
) -> list[Array]: ...
@outside_graphs
def to_device(
    x: AnyArray | Sequence[AnyArray],
    device: Device | str | None = None,
    *,
    queue: Queue | None = None,
) -> Array | list[Array]:
    """A copy of an array, or of each in a list, placed as `empty` places it."""
    if isinstance(x, list | tuple):
        return [_core.to_device(item, device, queue) for item in x]
    return _core.to_device(x, device, queue)


@outside_graphs
def copy(x: AnyArray, *, out: A, queue: Queue | None = None) -> A:
    """Copy `x` into `out`, to whose shape it broadcasts. They may be on any two devices."""
    _core.copy_into(x, out, queue)
    return out


@outside_graphs
def from_dlpack(x: AnyArray) -> Array:
    """An `Array` over the memory of `x`, which has DLPack or the buffer protocol."""
    return _core.share_array(x)
