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


class LinAlgError(Error, np.linalg.LinAlgError):
    """Some matrices are singular, or not positive definite.

    `indices` has the batch index of each, and `info` is LAPACK's code for the first.
    """

    indices: list[tuple[int, ...]]
    info: int
