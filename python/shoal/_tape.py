"""The steps that a fused function's values record, as the library takes them."""

import inspect
from collections.abc import Iterable
from contextvars import ContextVar
from types import FrameType
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from shoal._errors import InvalidArgument, TraceError
from shoal._numbers import Numbers, Slot

MOST_STEPS = 250_000  # the library's limit

_LIBRARIES = ("shoal", "numpy", "scipy", "torch", "cupy")

current: ContextVar["Tape | None"] = ContextVar("shoal.tape", default=None)

Places = NDArray[np.intp]


class Node(NamedTuple):
    """A matrix that an argument or a step gives."""

    number: int
    rows: int
    cols: int


def users_frame() -> tuple[FrameType | None, int]:
    """The innermost outside this package and the libraries of arrays, and its `stacklevel`."""
    frame, level = inspect.currentframe(), 0
    while frame and str(frame.f_globals.get("__package__")).split(".")[0] in _LIBRARIES:
        frame, level = frame.f_back, level + 1
    return frame, level


def users_line() -> str:
    frame, _ = users_frame()
    return f"{frame.f_code.co_filename}:{frame.f_lineno}" if frame else "an unknown line"


def untraceable(problem: str) -> TraceError:
    return TraceError(f"{users_line()}: {problem}")


class Tape:
    """One call of a function's body."""

    def __init__(self, dtype: np.dtype[Any], arrays: int, numbers: int, *, builtin: bool) -> None:
        self.dtype = dtype
        self.builtin = builtin
        self.steps: list[tuple[str, tuple[int, ...], Any]] = []
        self.complaints: list[str] = []
        self.numbers = Numbers(numbers)
        self._column = Node(arrays, 0, 1)  # of the numbers, whose length is not known yet
        self._inputs = arrays + (numbers > 0)
        self._sparse: set[Node] = set()  # those that may have structural zeros
        self._known: dict[tuple[str, tuple[int, ...], object], Node] = {}

    def _add(self, step: tuple[str, tuple[int, ...], Any], rows: int, cols: int) -> Node:
        if len(self.steps) == MOST_STEPS:
            raise InvalidArgument(
                f"{users_line()}: the function has more than {MOST_STEPS} steps, which is the limit"
            )
        self.steps.append(step)
        return Node(self._inputs + len(self.steps) - 1, rows, cols)

    def step(
        self, verb: str, rows: int, cols: int, *nodes: Node, numbers: Iterable[int] = ()
    ) -> Node:
        """Its result, which is of that size. A step that was made before is not made again."""
        key = verb, tuple(node.number for node in nodes), tuple(map(int, numbers))
        if key not in self._known:
            self._known[key] = self._add(key, rows, cols)
            if verb in ("zeros", "identity") or not self._sparse.isdisjoint(nodes):
                self._sparse.add(self._known[key])
        return self._known[key]

    def check(
        self, verb: str, rows: int, cols: int, *nodes: Node, numbers: Iterable[int] = (), fault: str
    ) -> Node:
        """The same, for a step that can fail. `fault` says what is then wrong with its matrix."""
        before = len(self.steps)
        node = self.step(verb, rows, cols, *nodes, numbers=numbers)
        if len(self.steps) > before:
            self.complaints.append(
                fault if self.builtin else f"fails at {users_line()}, where the matrix {fault}"
            )
        return node

    def number(self, value: complex) -> Node:
        key = "number", (), repr(value)  # which tells -0 from 0
        if key not in self._known:
            self._known[key] = self._add(("number", (), value), 1, 1)
        return self._known[key]

    def slot(self, slot: Slot) -> Node:
        return self.step("block", 1, 1, self._column, numbers=(slot.position, 0, 1, 1))

    def dense(self, node: Node) -> Node:
        """With ordinary zeros, which give NaN over 0 and beside an infinity."""
        if node not in self._sparse:
            return node
        return self.step("add", node.rows, node.cols, node, self.number(complex(-0.0, -0.0)))

    def zeros(self, rows: int, cols: int) -> Node:
        return self.step("zeros", rows, cols, numbers=(rows, cols))

    def transposed(self, node: Node) -> Node:
        return self.step("transposed", node.cols, node.rows, node)

    def block(self, node: Node, row: int, col: int, rows: int, cols: int) -> Node:
        if (rows, cols) == (node.rows, node.cols):
            return node
        return self.step("block", rows, cols, node, numbers=(row, col, rows, cols))

    def set(self, whole: Node, row: int, col: int, part: Node) -> Node:
        if (part.rows, part.cols) == (whole.rows, whole.cols):
            return part
        return self.step("set", whole.rows, whole.cols, whole, part, numbers=(row, col))

    def constant(self, matrix: NDArray[Any]) -> Node:
        """Its zeros are structural, unless it is one number."""
        rows, cols = matrix.shape
        if matrix.size == 1:
            return self.number(complex(matrix[0, 0]))
        if matrix.size > 0 and (matrix == matrix[0, 0]).all() and matrix[0, 0] != 0:
            number = self.number(complex(matrix[0, 0]))
            return self.step("add", rows, cols, self.zeros(rows, cols), number)
        if rows == cols and (matrix == np.eye(rows)).all():
            return self.step("identity", rows, cols, numbers=(rows, cols))
        whole = self.zeros(rows, cols)
        for j in range(cols):  # by columns, since a step may cost as much as its result is large
            column = self.zeros(rows, 1)
            for i in np.flatnonzero(matrix[:, j]):
                column = self.set(column, int(i), 0, self.number(complex(matrix[i, j])))
            whole = self.set(whole, 0, j, column)
        return whole

    def gather(self, source: Node, places: Places, into: Node | None = None) -> Node:
        """A matrix whose elements are those at `places` of the source, counted row by row.

        Where a place is negative, it has the element of `into`, or else a structural zero.
        """
        rows, cols = places.shape
        if cols == 1 and 1 < rows == min(source.rows, source.cols):  # noqa: SIM102
            if (places[:, 0] == np.arange(rows) * (source.cols + 1)).all():
                return self.step("diagonal", rows, 1, source)
        down, across = np.divmod(places, max(source.cols, 1))
        wanted = places >= 0
        result = self.zeros(rows, cols) if into is None else into
        for i in range(rows):
            while wanted[i].any():
                j = int(wanted[i].argmax())
                rest = np.s_[i:, j:]
                straight = _block_at(wanted[rest], down[rest], across[rest])
                turned = _block_at(wanted[rest], across[rest], down[rest])
                turns = turned[0] * turned[1] > straight[0] * straight[1]
                height, width = turned if turns else straight
                corner = int(down[i, j]), int(across[i, j])
                if turns:
                    part = self.transposed(self.block(source, *corner, width, height))
                else:
                    part = self.block(source, *corner, height, width)
                result = self.set(result, i, j, part)
                wanted[i : i + height, j : j + width] = False
        return result


def _leading(flags: NDArray[np.bool_]) -> int:
    return len(flags) if flags.all() else int(flags.argmin())


def _block_at(wanted: NDArray[np.bool_], down: Places, across: Places) -> tuple[int, int]:
    """How far from the first element `down` counts up with the rows, and `across` with columns."""

    def fits(rows: int, cols: int) -> NDArray[np.bool_]:
        part = np.s_[:rows, :cols]
        fitting: NDArray[np.bool_] = (
            wanted[part]
            & (down[part] == down[0, 0] + np.arange(rows)[:, None])
            & (across[part] == across[0, 0] + np.arange(cols))
        )
        return fitting

    width = _leading(fits(1, wanted.shape[1])[0])
    return _leading(np.all(fits(len(wanted), width), axis=1)), width
