"""Fused functions: tracing them, and calling what was traced."""

import functools
import inspect
from collections.abc import Callable, Hashable
from typing import Any, Literal, NamedTuple

import numpy as np

from shoal import _convert, _core, _foreign, _functions  # noqa: F401 (it registers its handlers)
from shoal._convert import DType
from shoal._core import Queue
from shoal._errors import TraceError
from shoal._tape import Node, Tape, current, untraceable
from shoal._types import AnyArray
from shoal._value import Kind, Value, has_values, lift, matrix_size

MOST_TRACES = 512

Shapes = tuple[tuple[int, ...], ...]


class Parameter(NamedTuple):
    """What a trace depends on of one argument, beside an array's shape."""

    keyword: str | None
    role: Literal["array", "number", "constant"]
    detail: Hashable  # the kind of an array or a number, or the constant itself


class Count(NamedTuple):
    """A result of one of the package's own functions that is an `int32`."""

    value: Value


def _output(name: str, result: Any) -> tuple[int, tuple[int, ...], str]:
    if isinstance(result, Count):
        return (result.value + 2.0**52).node().number, result.value.shape, "count"
    if result is None or isinstance(result, dict | tuple):
        raise TraceError(
            f"{name} returns {'None' if result is None else 'a ' + type(result).__name__} where "
            "a value belongs. It cannot change its arguments, so return the results, as one value "
            "or a flat tuple of them"
        )
    value = lift(result)
    if value.kind == "bool":
        raise TraceError(f"{name} returns a condition; return numpy.where(condition, 1.0, 0.0)")
    return value.node().number, value.shape, "own" if value.kind == "complex" else "real"


def _arguments(tape: Tape, parameters: tuple[Parameter, ...], shapes: Shapes) -> list[Any]:
    count = sum(parameter.role == "number" for parameter in parameters)
    arrays = iter([(Node(k, *matrix_size(shape)), shape) for k, shape in enumerate(shapes)])
    numbers = ((tape.block(Node(len(shapes), count, 1), k, 0, 1, 1), ()) for k in range(count))
    arguments: list[Any] = []
    for _, role, detail in parameters:
        kind: Kind = "complex" if detail == "complex" else "real"
        source = arrays if role == "array" else numbers
        arguments.append(detail if role == "constant" else Value.of(*next(source), kind))
    return arguments


class Fused:
    """A function of one item, and its latest traces.

    One of the package's own words its errors as that routine.
    """

    def __init__(self, function: Callable[..., Any], *, builtin: bool = False) -> None:
        self._function = function
        self._builtin = builtin
        self.trace = functools.lru_cache(MOST_TRACES)(self._trace)
        self.name: str = getattr(function, "__name__", "fuse")
        self._names = [
            name
            for name, parameter in inspect.signature(function).parameters.items()
            if parameter.kind <= inspect.Parameter.POSITIONAL_OR_KEYWORD
        ]

    def _trace(
        self, dtype: DType, parameters: tuple[Parameter, ...], shapes: Shapes
    ) -> tuple[_core.Tape, bool, type]:
        has_numbers = any(parameter.role == "number" for parameter in parameters)
        tape = Tape(dtype, len(shapes) + has_numbers, builtin=self._builtin)
        token = current.set(tape)
        try:
            given = list(zip(parameters, _arguments(tape, parameters, shapes), strict=True))
            result = self._function(
                *(x for parameter, x in given if parameter.keyword is None),
                **{parameter.keyword: x for parameter, x in given if parameter.keyword},
            )
            single = isinstance(result, Count) or not isinstance(result, tuple | list)
            outputs = [_output(self.name, each) for each in ([result] if single else result)]
        except ValueError as error:
            # NumPy rewords an error that it meets as it stores an element.
            if isinstance(error.__cause__, TraceError):
                raise error.__cause__.with_traceback(error.__traceback__) from None
            raise
        finally:
            current.reset(token)
        return _core.Tape(tape.steps, outputs, tape.complaints), single, type(result)

    def run(
        self,
        routine: str,
        parameters: tuple[Parameter, ...],
        arrays: dict[str, Any],
        numbers: list[complex],
        dtype: DType,
        *,
        in_double: bool = False,
        out: Any = None,
        info: Any = None,
        queue: Queue | None = None,
    ) -> Any:
        """On arrays that all have that dtype. `in_double` computes in double precision anyway."""
        working = np.promote_types(dtype, np.float64) if in_double else dtype
        kinds: set[type] = set()

        def trace(shapes: Shapes, item: int | None) -> tuple[_core.Tape, bool]:
            try:
                tape, single, kind = self.trace(working, parameters, shapes)
            except (ValueError, TraceError) as error:
                if item is not None and len(error.args) == 1:
                    error.args = (f"{error.args[0]} (for item {item} of the list)",)
                raise
            kinds.add(kind)
            return tape, single

        result = _core.run_fused(
            routine, [*arrays], [*arrays.values()], numbers, trace, in_double, out, info, queue
        )
        kind = kinds.pop()
        if out is None and queue is None:
            result = with_scalars(result)
        return list(result) if kind is list else getattr(kind, "_make", lambda x: x)(result)

    def builtin(
        self, routine: str, arrays: dict[str, Any], dtype: DType, *rest: Any, **options: Any
    ) -> Any:
        """On converted arrays, and then floats, which may change, and constants."""
        of_array = Parameter(None, "array", "complex" if dtype.kind == "c" else "real")
        of_number = Parameter(None, "number", "real")
        parameters = (of_array,) * len(arrays) + tuple(
            of_number if type(x) is float else Parameter(None, "constant", x) for x in rest
        )
        numbers: list[complex] = [x for x in rest if type(x) is float]
        return self.run(routine, parameters, arrays, numbers, dtype, **options)

    def call(
        self, args: tuple[Any, ...], kwargs: dict[str, Any], out: Any, info: Any, queue: Any
    ) -> Any:
        """On whatever the user has passed."""
        parameters: list[Parameter] = []
        arrays: dict[str, Any] = {}
        numbers: list[complex] = []
        dtypes: dict[str, set[DType]] = {}
        for k, (keyword, x) in enumerate([*((None, x) for x in args), *kwargs.items()]):
            name = keyword or (self._names[k] if k < len(self._names) else f"argument {k + 1}")
            if x is None or isinstance(x, bool | np.bool_ | str):
                parameters.append(Parameter(keyword, "constant", x))
            elif isinstance(x, int | float | complex | np.number):
                numbers.append(complex(x))
                is_complex = isinstance(x, complex | np.complexfloating)
                # As in NumPy, a Python number takes the precision of the arrays.
                dtypes[name] = {getattr(x, "dtype", np.dtype("F" if is_complex else "?"))}
                parameters.append(Parameter(keyword, "number", "complex" if is_complex else "real"))
            else:
                arrays[name] = _convert.as_operand(self.name, name, x, queue, vectors=True)
                dtypes[name] = _convert.dtypes_in(arrays[name])
                is_complex = any(dtype.kind == "c" for dtype in dtypes[name])
                parameters.append(Parameter(keyword, "array", "complex" if is_complex else "real"))
        if not arrays:
            raise TypeError(f"{self.name}: a fused function needs an array among its arguments")
        dtype = _convert.as_in_arithmetic(self.name, dtypes, arrays.keys())
        for name, x in arrays.items():
            if _foreign.is_tracked(x):
                raise ValueError(
                    f"{self.name}: {name} needs a gradient, which a fused function does not "
                    "give; detach() it, or use the functions of shoal.torch"
                )
            arrays[name] = _convert.converted(self.name, name, x, dtype, queue)
        return self.run(
            self.name, tuple(parameters), arrays, numbers, dtype, out=out, info=info, queue=queue
        )


def with_scalars(result: Any) -> Any:
    """NumPy's functions give a scalar for an array of no axes."""
    if type(result) is np.ndarray:
        return result if result.ndim else result[()]
    return type(result)(map(with_scalars, result)) if type(result) in (tuple, list) else result


def fuse(function: Callable[..., Any]) -> Callable[..., Any]:
    """Make a function of one item run for every item of a batch, as one operation.

    The function gets a value for each array and each number. Values have the operators, the
    indexing and the commoner functions of NumPy, and Shoal's solves and decompositions take them.
    It returns one value, or a tuple of them.

    The last two axes of an array are the item, and the others broadcast as in `matmul`. A list of
    arrays is a batch of mixed sizes. The result also takes `out=`, `queue=` and `info=`.

    The function is traced once for each combination of item shapes and dtype, and what it has
    captured is frozen then. `cache_info()` and `cache_clear()` serve the 512 latest traces.
    """
    fused = Fused(function)
    if taken := {"out", "queue", "info"} & inspect.signature(function).parameters.keys():
        raise TypeError(f"fuse: the keyword {taken.pop()}= is Shoal's; rename that parameter")

    @_foreign.outside_graphs
    @functools.wraps(function)
    def call(
        *args: Any,
        out: Any = None,
        queue: Queue | None = None,
        info: AnyArray | None = None,
        **kwargs: Any,
    ) -> Any:
        if current.get() is not None and has_values([*args, *kwargs.values()]):
            if not (out is queue is info is None):
                raise untraceable(
                    f"{fused.name} takes no out=, queue= or info= in a fused function"
                )
            return function(*(x.copy() if isinstance(x, Value) else x for x in args), **kwargs)
        return fused.call(args, kwargs, out, info, queue)

    vars(call).update(cache_info=fused.trace.cache_info, cache_clear=fused.trace.cache_clear)
    return call
