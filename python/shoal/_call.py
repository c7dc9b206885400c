"""What the functions with NumPy's and SciPy's names do with their arguments and results."""

import functools
import importlib
from collections.abc import Callable
from typing import Any

import numpy as np

from shoal import _convert, _foreign, _traced
from shoal._core import Queue
from shoal._fuse import Fused, with_scalars
from shoal._tape import current, untraceable
from shoal._value import Value, has_values, lift


class Recipe:
    """A function of one item, whose first parameter is an engine.

    An engine is the module of the solves and decompositions for what is no plain array: `_traced`
    for values, and `_autograd` for tensors that PyTorch tracks. Plain arrays get the recipe fused.
    """

    def __init__(self, body: Callable[..., Any]) -> None:
        self.body = body
        self.fused = Fused(functools.partial(body, _traced), builtin=True)


@Recipe
def _finite(engine: Any, a: Value, triangle: str | None) -> tuple[()]:
    if triangle is not None and a.ndim == 2 and a.shape[0] == a.shape[1]:
        lower = a.T if "upper" in triangle else a
        strict = lower[1:, :-1] if "unit" in triangle else lower
        a = engine.mirrored(strict, upper=False, hermitian=False)
    engine.require_finite(a)
    return ()


class Call:
    """The converted operands of one call. Only those named `b`, or matmul's, may be vectors."""

    def __init__(
        self,
        routine: str,
        operands: dict[str, Any],
        out: Any,
        queue: Queue | None,
        promotion: _convert.Promotion = _convert.as_in_linalg,
    ) -> None:
        self.routine, self.out, self.queue = routine, out, queue
        self.engine: Any = None
        self.operands: dict[str, Any]
        self._model: Any = None
        if current.get() is not None and has_values([*operands.values()]):
            if out is not None or queue is not None:
                raise untraceable(f"{routine} takes no out= or queue= in a fused function")
            self.engine = _traced
            self.operands = {name: lift(x) for name, x in operands.items()}
            self.dtype = self.arrays[0].dtype
        elif (dtype := _convert.ready_dtype(operands.values())) is not None:
            self.operands, self.dtype = operands, dtype
        else:
            self._take(operands, promotion)

    def _take(self, operands: dict[str, Any], promotion: _convert.Promotion) -> None:
        routine, queue = self.routine, self.queue
        self.operands = {
            name: _convert.as_operand(
                routine, name, x, queue, vectors=name == "b" or routine == "matmul"
            )
            for name, x in operands.items()
        }
        self.dtype = promotion(
            routine, {k: _convert.dtypes_in(x) for k, x in self.operands.items()}
        )
        for name, x in self.operands.items():
            self.operands[name] = _convert.converted(routine, name, x, self.dtype, queue)
            self._model = x if routine != "matmul" or _is_subclassed(x) else self._model
        if any(map(_foreign.is_tracked, self.operands.values())):
            self._track()

    def _track(self) -> None:
        if self.out is not None or self.queue is not None or list in map(type, self.arrays):
            raise ValueError(
                f"{self.routine}: a tensor that needs a gradient cannot go with out=, queue= or a "
                "list; detach() it, or call without those"
            )
        self.engine = importlib.import_module("shoal._autograd")
        self.operands = {name: self.engine.as_tensor(x) for name, x in self.operands.items()}

    @property
    def arrays(self) -> list[Any]:
        return [*self.operands.values()]

    @property
    def is_numpys(self) -> bool:
        """Whether the arrays are NumPy's, which computes in double precision whatever they hold."""
        last = self.arrays[-1]
        return isinstance(last[0] if isinstance(last, list) and last else last, np.ndarray)

    def refuse_engine(self) -> None:
        if self.engine:
            self.engine.refuse(self.routine)

    def require_finite(self, wanted: bool, triangle: str | None = None) -> None:
        """Of the first operand, only that triangle. An engine checks nothing."""
        for name, x in self.operands.items() if wanted and not self.engine else ():
            is_small = type(x) is np.ndarray and x.size < 20_000 and self.queue is None
            if not (is_small and np.isfinite(x).all()):
                _finite.fused.on_converted(self.routine, {name: x}, triangle, queue=self.queue)
            triangle = None

    def apply(self, recipe: Recipe, *rest: Any, in_double: bool = False) -> Any:
        if self.engine:
            return recipe.body(self.engine, *self.arrays, *rest)
        return recipe.fused.on_converted(
            self.routine,
            self.operands,
            *rest,
            in_double=in_double,
            out=self.out,
            queue=self.queue,
        )

    def like_input(self, result: Any) -> Any:
        """A new result as NumPy gives it: a scalar, or of the last operand's subclass."""
        if self.out is not None:
            return result
        if self.queue is None:
            result = with_scalars(result)
        if type(result) is np.ndarray and _is_subclassed(self._model):
            return self._model.__array_wrap__(result)
        return result


def _is_subclassed(x: object) -> bool:
    """A subclass that has NumPy's functions of its own, as one with units does, is not imitated."""
    return (
        type(x) is not np.ndarray
        and isinstance(x, np.ndarray)
        and type(x).__array_function__ is np.ndarray.__array_function__
    )
