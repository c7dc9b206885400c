"""What other libraries' arrays need beyond DLPack and the buffer protocol."""

import sys
from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from typing import Any

import numpy as np

Allocator = Callable[[tuple[int, ...], str], object]


def _library_of(x: object, name: str, kind: str) -> Any:
    """That module, if `x` is its array. Another thread may be halfway through importing it."""
    module = sys.modules.get(name)
    return module if isinstance(x, getattr(module, kind, ())) else None


def _on_its_device(x: Any) -> AbstractContextManager[object]:
    torch = _library_of(x, "torch", "Tensor")
    scope: AbstractContextManager[object] = nullcontext()
    if torch and x.is_cuda:
        scope = torch.cuda.device(x.device)
    elif _library_of(x, "cupy", "ndarray"):
        scope = x.device
    return scope


def hides_elements(x: Any) -> bool:
    """Whether its `mask` is one of NumPy's kind, and covers anything."""
    return isinstance(x.mask, np.ndarray | np.bool_) and bool(x.mask.any())


def capsule(x: Any, stream: int | None, writes: bool) -> object:
    """Its DLPack capsule. Both libraries order `stream` behind their current device's work."""
    torch = _library_of(x, "torch", "Tensor")
    # With an alias in the capsule, the references to a tensor tell whether the program holds it.
    shared = x.detach() if torch and not x.requires_grad else x
    with _on_its_device(x):
        try:
            result = shared.__dlpack__(stream=stream, max_version=(1, 0), copy=False)
        except TypeError:  # a producer from before DLPack 1.0
            result = shared.__dlpack__(stream=stream)
    if torch and writes and not x.is_inference():
        torch.autograd.graph.increment_version(x)  # a backward pass that saved it then fails
    return result


def allocator(model: Any) -> Allocator | None:
    """What makes an array like `model`, from a shape and a dtype's name; None if Shoal does.

    A result that its own library allocates is covered by that library's stream rules.
    """
    if torch := _library_of(model, "torch", "Tensor"):
        return lambda shape, dtype: model.new_empty(shape, dtype=getattr(torch, dtype))

    if cupy := _library_of(model, "cupy", "ndarray"):

        def allocate(shape: tuple[int, ...], dtype: str) -> object:
            with model.device:
                return cupy.empty(shape, dtype)

        return allocate
    return None
