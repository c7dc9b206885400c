"""What the annotations are made of."""

from collections.abc import Sequence
from typing import Any, Literal, Protocol, TypeVar

import numpy.typing


class SupportsDLPack(Protocol):
    def __dlpack_device__(self) -> Any: ...


class SupportsBuffer(Protocol):
    def __buffer__(self, flags: int, /) -> memoryview: ...


AnyArray = SupportsDLPack | SupportsBuffer
Operand = AnyArray | Sequence[AnyArray]
# Also nested lists, and the values of a fused function.
ArrayLike = Operand | numpy.typing.ArrayLike

# The kind of array that goes in, and comes out.
A = TypeVar("A", bound=AnyArray)
T = TypeVar("T", bound=Operand)

Side = Literal["left", "right", "L", "R", "l", "r"]
Uplo = Literal["lower", "upper", "L", "U", "l", "u"]
Diag = Literal["non_unit", "unit", "N", "U", "n", "u"]
Trans = Literal["N", "T", "C", "n", "t", "c"]
