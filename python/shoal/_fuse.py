"""Fused functions: tracing them, and calling what was traced."""

import functools
import inspect
import itertools
from collections.abc import Callable
from typing import Any, Literal, NamedTuple

import numpy as np

from shoal import _convert, _core, _foreign, _functions  # noqa: F401 (it registers its handlers)
from shoal._convert import DType
from shoal._core import Queue
from shoal._errors import TraceError
from shoal._numbers import Numbers, Slot
from shoal._tape import Node, Tape, current, untraceable
from shoal._types import AnyArray
from shoal._value import Kind, Value, has_values, lift, matrix_size, with_kind

MOST_TRACES = 512

Shapes = tuple[tuple[int, ...], ...]


class Parameter(NamedTuple):
    """What a trace depends on of one argument, beside an array's shape."""

    keyword: str | None
    role: Literal["array", "number", "constant"]
    detail: Any  # the constant, or a kind; None for an array of the function's own kind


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


class Trace(NamedTuple):
    tape: _core.Tape
    is_single: bool
    form: type  # of what the function returns
    numbers: Numbers


def _arguments(tape: Tape, parameters: tuple[Parameter, ...], shapes: Shapes) -> list[Any]:
    arrays, positions = enumerate(shapes), itertools.count()
    arguments: list[Any] = []
    for _, role, detail in parameters:
        if role == "array":
            k, shape = next(arrays)
            kind: Kind = detail or ("complex" if tape.dtype.kind == "c" else "real")
            arguments.append(Value.of(with_kind(Node(k, *matrix_size(shape)), kind), shape, kind))
        elif role == "number":
            arguments.append(
                Value.of_number(Slot(next(positions), 1j if detail == "complex" else 1.0))
            )
        else:
            arguments.append(detail)
    return arguments


def _narrower_kind(given: set[DType], joint: DType) -> Kind | None:
    kinds = {dtype.kind for dtype in given}
    if kinds == {"b"}:
        return "bool"
    return "real" if joint.kind == "c" and kinds and "c" not in kinds else None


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

    def _trace(self, dtype: str, parameters: tuple[Parameter, ...], shapes: Shapes) -> Trace:
        numbers = sum(parameter.role == "number" for parameter in parameters)
        tape = Tape(np.dtype(dtype), len(shapes), numbers, builtin=self._builtin)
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
        except TypeError as error:
            if "dtype('O')" not in str(error) and "loop of ufunc" not in str(error):
                raise
            raise TraceError(
                f"{self.name} gives NumPy an array of objects; in place of numpy.array(values), "
                "write numpy.array(values, like=x), where x is any value"
            ).with_traceback(error.__traceback__) from None
        finally:
            current.reset(token)
        recorded = _core.Tape(tape.steps, outputs, tape.complaints)
        return Trace(recorded, single, type(result), tape.numbers)

    def run(
        self,
        routine: str,
        parameters: tuple[Parameter, ...],
        arrays: dict[str, Any],
        numbers: list[complex],
        *,
        in_double: bool = False,
        out: Any = None,
        info: Any = None,
        queue: Queue | None = None,
    ) -> Any:
        """On arrays of one dtype. With `in_double` it computes in double precision anyway."""
        forms: set[type] = set()

        def tracer(dtype: str, shapes: Shapes, item: int | None) -> Any:
            try:
                trace = self.trace(dtype, parameters, shapes)
            except (ValueError, TraceError) as error:
                if item is not None and len(error.args) == 1:
                    error.args = (f"{error.args[0]} (for item {item} of the list)",)
                raise
            forms.add(trace.form)
            return trace.tape, trace.is_single, trace.numbers.of(numbers)

        result = _core.run_fused(
            routine, [*arrays], [*arrays.values()], tracer, in_double, out, info, queue
        )
        if out is None and queue is None:
            result = with_scalars(result)
        form = forms.pop()
        return list(result) if form is list else getattr(form, "_make", lambda x: x)(result)

    def on_converted(self, routine: str, arrays: dict[str, Any], *rest: Any, **options: Any) -> Any:
        """On converted arrays, and then floats, which may change, and constants."""
        of_array, of_number = Parameter(None, "array", None), Parameter(None, "number", "real")
        parameters = (of_array,) * len(arrays) + tuple(
            of_number if type(x) is float else Parameter(None, "constant", x) for x in rest
        )
        numbers: list[complex] = [x for x in rest if type(x) is float]
        return self.run(routine, parameters, arrays, numbers, **options)

    def call(
        self, args: tuple[Any, ...], kwargs: dict[str, Any], out: Any, info: Any, queue: Any
    ) -> Any:
        """On whatever the user has passed."""
        if not kwargs and len(args) <= len(self._names) and _convert.ready_dtype(args) is not None:
            named = dict(zip(self._names, args, strict=False))
            return self.on_converted(self.name, named, out=out, info=info, queue=queue)
        parameters: dict[str, Parameter] = {}
        arrays: dict[str, Any] = {}
        numbers: list[complex] = []
        dtypes: dict[str, set[DType]] = {}
        for k, (keyword, x) in enumerate([*((None, x) for x in args), *kwargs.items()]):
            name = keyword or (self._names[k] if k < len(self._names) else f"argument {k + 1}")
            if name in parameters:
                raise TypeError(f"{self.name} got two values for the argument {name!r}")
            if x is None or isinstance(x, bool | np.bool_ | str):
                parameters[name] = Parameter(keyword, "constant", x)
            elif isinstance(x, int | float | complex | np.number):
                is_complex = isinstance(x, complex | np.complexfloating)
                numbers.append(complex(x) if is_complex else float(x.real))
                # As in NumPy, a Python number takes the precision of the arrays.
                dtypes[name] = {getattr(x, "dtype", np.dtype("F" if is_complex else "?"))}
                parameters[name] = Parameter(keyword, "number", "complex" if is_complex else "real")
            else:
                arrays[name] = _convert.as_operand(self.name, name, x, queue, vectors=True)
                dtypes[name] = _convert.dtypes_in(arrays[name])
                parameters[name] = Parameter(keyword, "array", None)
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
            parameters[name] = parameters[name]._replace(detail=_narrower_kind(dtypes[name], dtype))
        return self.run(
            self.name, tuple(parameters.values()), arrays, numbers, out=out, info=info, queue=queue
        )


def with_scalars(result: Any) -> Any:
    """NumPy's functions give a scalar for an array of no axes."""
    if type(result) is np.ndarray:
        return result if result.ndim else result[()]
    return type(result)(map(with_scalars, result)) if type(result) in (tuple, list) else result


def _own(x: Any) -> Any:
    """A fused function changes no argument, whoever calls it."""
    return x.copy() if isinstance(x, Value) and x.shape else x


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
            if any(option is not None for option in (out, queue, info)):
                raise untraceable(
                    f"{fused.name} takes no out=, queue= or info= in a fused function"
                )
            return function(*map(_own, args), **{name: _own(x) for name, x in kwargs.items()})
        return fused.call(args, kwargs, out, info, queue)

    vars(call).update(cache_info=fused.trace.cache_info, cache_clear=fused.trace.cache_clear)
    return call
