"""The numbers among a fused function's arguments, and what it computes from them alone.

That is computed on the host at each call, in double precision as in Python, whatever the dtype of
the arrays. So a difference of two times keeps its digits.
"""

from typing import Any, NamedTuple

import numpy as np


class Slot(NamedTuple):
    """One of a call's numbers, with another of its type."""

    position: int
    sample: Any


class Numbers:
    """How to get all of a call's numbers from those that are arguments, which come first."""

    def __init__(self, arguments: int) -> None:
        self._arguments = arguments
        self._formulas: dict[object, tuple[int, np.ufunc, list[Any]]] = {}

    def derive(self, ufunc: np.ufunc, operands: list[Any]) -> Slot:
        """Each operand is a slot or a constant."""
        with np.errstate(all="ignore"):
            sample = ufunc(*(x.sample if isinstance(x, Slot) else x for x in operands))
        # A repr tells -0 from 0, and a slot from a constant.
        position, _, _ = self._formulas.setdefault(
            (ufunc, repr(operands)), (self._arguments + len(self._formulas), ufunc, operands)
        )
        return Slot(position, sample)

    def of(self, arguments: list[complex]) -> list[complex]:
        if not self._formulas:
            return arguments
        numbers = list(arguments)
        with np.errstate(all="ignore"):  # as in the rest of the function
            for _, ufunc, operands in self._formulas.values():
                given = (numbers[x.position] if isinstance(x, Slot) else x for x in operands)
                numbers.append(ufunc(*given))
        return [complex(number) for number in numbers]
