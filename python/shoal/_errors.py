"""The exceptions. A wrong dtype, shape or device is a plain TypeError or ValueError."""

import numpy as np


class Error(Exception):
    """The base of Shoal's own exceptions."""


class InvalidArgument(Error, ValueError):
    """The call is wrong on any device."""


class Unavailable(Error):
    """The device or backend is not on this machine, or cannot be used in this process."""


class Unsupported(Error):
    """The call is valid, but this device cannot do it."""


class OutOfMemory(Error, MemoryError):
    """An allocation failed. The device goes on working."""


class DeviceError(Error):
    """The device or its driver failed."""


class Hazard(Error):
    """The `sim` device found a mistake that a real GPU would punish."""


class TraceError(Error, TypeError):
    """A fused function does something that cannot be traced."""


class LinAlgError(Error, np.linalg.LinAlgError):
    """Some matrices are singular, not positive definite or not finite, or one is not square.

    `indices` has the batch index of each bad item, and `info` is the code of the first. For a wrong
    shape they are empty and 0.
    """

    def __init__(self, *args: object) -> None:
        super().__init__(*args)
        self.indices: list[tuple[int, ...]] = []
        self.info = 0
