"""What other libraries' arrays need beyond DLPack and the buffer protocol."""

import functools
import sys
from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from typing import Any, ParamSpec, TypeVar

import numpy as np

Allocator = Callable[[tuple[int, ...], str], object]
P = ParamSpec("P")
R = TypeVar("R")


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


def outside_graphs(function: Callable[P, R]) -> Callable[P, R]:
    """Has `torch.compile` end its graph at a call of the function, and leave its code alone."""
    modules = sys.modules
    hidden: list[Callable[P, R]] = []

    @functools.wraps(function)
    def call(*args: P.args, **kwargs: P.kwargs) -> R:
        if "torch._dynamo" not in modules:
            return function(*args, **kwargs)
        # The compiler cannot resume inside a loop, so it gives this frame up for good. Otherwise it
        # would compile it again for each function and shape, and then warn.
        while True:
            if hidden:
                return hidden[0](*args, **kwargs)
            hidden.append(modules["torch"].compiler.disable(function))

    return call


def is_tensor(x: object) -> bool:
    return type(x) is not np.ndarray and _library_of(x, "torch", "Tensor") is not None


def is_tracked(x: Any) -> bool:
    """Whether it is, or lists, a tensor that autograd or a transform such as `vmap` follows."""
    if type(x) is list:
        return any(map(is_tracked, x))
    if not is_tensor(x):
        return False
    torch = sys.modules["torch"]
    return bool(
        (x.requires_grad and torch.is_grad_enabled())
        or torch._C._functorch.is_functorch_wrapped_tensor(x)
        or torch.autograd.forward_ad.unpack_dual(x).tangent is not None
    )


def tells_dtype(x: object) -> bool:
    """Whether `dtype_of` and `cast` take it. Any other array goes to the extension as it is."""
    return isinstance(getattr(x, "dtype", None), np.dtype) or is_tensor(x)


def is_lazy(x: Any) -> bool:
    """Whether `resolved` must read it."""
    return is_tensor(x) and bool(x.is_conj() or x.is_neg())


def dtype_of(x: Any) -> np.dtype[Any]:
    """A dtype of PyTorch's that NumPy lacks counts as the least of its kind."""
    if isinstance(x.dtype, np.dtype):
        return x.dtype
    least = np.complex64 if x.dtype.is_complex else np.float16
    return np.dtype(np.sctypeDict.get(str(x.dtype).removeprefix("torch."), least))


def resolved(x: Any) -> Any:
    """A tensor whose memory holds its values, and that can be shared unless it is tracked."""
    if not is_tensor(x):
        return x
    return (x.detach() if x.requires_grad and not is_tracked(x) else x).resolve_conj().resolve_neg()


def cast(x: Any, dtype: np.dtype[Any]) -> Any:
    """A copy in that dtype, by its own library."""
    if is_tensor(x):
        return resolved(x.to(getattr(sys.modules["torch"], dtype.name)))
    return x.astype(dtype)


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
