"""Makes what NumPy and SciPy accept into arrays of one dtype, which the extension demands."""

from collections.abc import Callable, Iterable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from shoal import _core, _foreign
from shoal._core import Array, Queue

DType = np.dtype[Any]
Promotion = Callable[[str, dict[str, set[DType]]], DType]

FLOATS = frozenset(map(np.dtype, "fdFD"))
_FLOAT32, _FLOAT64 = np.dtype("f"), np.dtype("d")


def is_array(x: object) -> bool:
    """Whether it has DLPack or the buffer protocol, and an axis."""
    if isinstance(x, int | float | complex | list | tuple):
        return False
    if hasattr(x, "__dlpack__"):
        return getattr(x, "ndim", None) != 0
    try:
        return memoryview(x).ndim > 0  # type: ignore[arg-type]
    except TypeError:
        return False


def is_batch(x: object) -> bool:
    """Whether it is a list of arrays, and not a nested list of numbers."""
    return isinstance(x, list | tuple) and (not x or any(map(is_array, x)))


def ready_dtype(operands: Iterable[Any]) -> DType | None:
    """The dtype of plain NumPy arrays that need no conversion; None for anything else."""
    dtypes = {x.dtype if type(x) is np.ndarray else None for x in operands}
    return dtypes.pop() if len(dtypes) == 1 and dtypes <= FLOATS else None


def catch_up(queue: Queue | None) -> None:
    """Before the host reads an array that a pending call may be writing."""
    if isinstance(queue, Queue):
        queue.record().sync()


def as_array(routine: str, name: str, x: Any) -> Any:
    if hasattr(x, "__dlpack__"):
        return x
    try:
        array = np.asanyarray(x)
    except ValueError as error:
        raise ValueError(f"{routine}: {name} is no array: {error}") from None
    if array.dtype.kind not in "biufc":
        raise TypeError(
            f"{routine}: {name} is of type {type(x).__name__}, but must be an array or a nested "
            "list of numbers"
        )
    return array


def _nests_arrays(x: object, depth: int = 0) -> bool:
    """Whether it has arrays that are no items of a batch, which NumPy would read."""
    if isinstance(x, list | tuple):
        return depth < 64 and any(_nests_arrays(item, depth + 1) for item in x)
    return hasattr(x, "__dlpack__") and (depth > 1 or (depth == 1 and not is_array(x)))


def as_operand(routine: str, name: str, x: Any, queue: Queue | None, *, vectors: bool) -> Any:
    """An array, or a list of arrays if `x` is a batch of mixed sizes.

    A list of arrays that could not be items is one array, as it is to NumPy.
    """
    if type(x) is np.ndarray:
        return x
    if queue is not None and _nests_arrays(x):
        catch_up(queue)
    if not is_batch(x):
        return as_array(routine, name, x)
    items = [as_array(routine, f"{name}[{i}]", item) for i, item in enumerate(x)]
    is_stack = all(type(item) is np.ndarray and item.shape == items[0].shape for item in items)
    if not (items and is_stack) or items[0].ndim == 2 or (items[0].ndim == 1 and vectors):
        return items
    catch_up(queue)
    return np.stack(items)


def dtypes_in(x: Any) -> set[DType]:
    items = x if isinstance(x, list) else [x]
    return {_foreign.dtype_of(item) for item in items if _foreign.tells_dtype(item)}


def _worded(dtype: DType) -> str:
    return "a dtype of less than single precision" if dtype == np.float16 else f"the dtype {dtype}"


def _joint(routine: str, given: dict[str, set[DType]], rule: Callable[[DType], DType]) -> DType:
    for name, dtypes in given.items():
        for dtype in dtypes:
            if dtype.kind not in "biufc" or rule(dtype).newbyteorder("=") not in FLOATS:
                raise TypeError(
                    f"{routine}: {name} has {_worded(dtype)}, which is unsupported in linalg; "
                    "convert it to float32, float64, complex64 or complex128"
                )
    return _result_type(rule(dtype) for dtypes in given.values() for dtype in dtypes)


def _result_type(dtypes: Iterable[DType]) -> DType:
    return np.result_type(*(set(dtypes) or {_FLOAT64})).newbyteorder("=")


def as_in_linalg(routine: str, given: dict[str, set[DType]]) -> DType:
    """`numpy.linalg` takes every integer for a double."""
    return _joint(routine, given, lambda dtype: dtype if dtype.kind in "fc" else _FLOAT64)


def as_in_scipy(routine: str, given: dict[str, set[DType]]) -> DType:
    """SciPy takes the least floating type that holds them all."""
    return _joint(routine, given, lambda dtype: np.promote_types(dtype, _FLOAT32))


def as_in_arithmetic(routine: str, given: dict[str, set[DType]], arrays: Iterable[str]) -> DType:
    """As NumPy's operators, but in double precision if no array is of a floating type."""
    joint = as_in_scipy(routine, given)
    has_floats = any(dtype.kind in "fc" for name in arrays for dtype in given[name])
    return joint if has_floats else np.promote_types(joint, _FLOAT64)


def as_in_matmul(_routine: str, given: dict[str, set[DType]]) -> DType:
    """It may be a type that Shoal does not compute in."""
    return _result_type(dtype for dtypes in given.values() for dtype in dtypes)


def placed_like(array: NDArray[Any], model: Any, queue: Queue | None) -> Any:
    """A host array, or a copy of it on the device of an operand."""
    first = model[0] if isinstance(model, list) and model else model
    if isinstance(first, np.ndarray | list):
        return array
    return _core.to_device(array, _core.share_array(first).device, queue)


def converted(routine: str, name: str, x: Any, dtype: DType, queue: Queue | None) -> Any:
    """An operand in that dtype, of the same kind and on the same device."""
    if isinstance(x, list):
        return [converted(routine, name, item, dtype, queue) for item in x]
    own = _foreign.dtype_of(x) if _foreign.tells_dtype(x) else dtype
    if own == np.int32 or _foreign.is_lazy(x):  # Shoal writes no other dtype but the floating ones
        catch_up(queue)
    if own == dtype:
        return _foreign.resolved(x)
    if own in FLOATS and dtype in FLOATS and (queue is not None or isinstance(x, Array)):
        return _core.converted(routine, name, _foreign.resolved(x), dtype.name, queue)
    if isinstance(x, Array):
        return _core.to_device(x.numpy().astype(dtype), x.device, None)
    return _foreign.cast(x, dtype)
