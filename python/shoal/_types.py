"""What the annotations are made of."""

from collections.abc import Sequence
from typing import Any, Literal, Protocol, TypeVar


class SupportsDLPack(Protocol):
    def __dlpack_device__(self) -> Any: ...


class SupportsBuffer(Protocol):
    def __buffer__(self, flags: int, /) -> memoryview: ...


AnyArray = SupportsDLPack | SupportsBuffer
Operand = AnyArray | Sequence[AnyArray]

# The kind of array that goes in, and comes out.
A = TypeVar("A", bound=AnyArray)
T = TypeVar("T", bound=Operand)

Side = Literal["left", "right"]
Uplo = Literal["lower", "upper"]
Diag = Literal["non_unit", "unit"]
Trans = Literal["N", "T", "C"]
