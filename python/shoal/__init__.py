"""Batched linear algebra on small matrices, on the CPU and on GPUs.

Every routine takes NumPy, PyTorch, CuPy or Shoal arrays, without a copy and with any strides.
The last two axes are the matrix. Leading axes are the batch, and broadcast as in NumPy. A list
of matrices is a batch of mixed sizes.

The result is a new array of the last argument's kind, or a list if any argument is one. With
`out=` it is written there instead, and nothing else is ever overwritten. With `queue=` the call
returns at once, and the result is ready after the queue's `sync()`.
"""

from shoal import _foreign  # noqa: F401 (the extension calls it, and must not have to import it)
from shoal._arrays import copy, empty, from_dlpack, to_device, zeros
from shoal._blas import gemm, hemm, her2k, herk, symm, syr2k, syrk, trmm, trsm
from shoal._core import Array, Device, Event, Queue, absent_backends, devices, elapsed
from shoal._core import version as _version
from shoal._errors import (
    DeviceError,
    Error,
    Hazard,
    InvalidArgument,
    LinAlgError,
    OutOfMemory,
    Unavailable,
    Unsupported,
)
from shoal._lapack import getrf, getri, getrs, potrf, potri, potrs
from shoal._linalg import cholesky, inv, matmul, solve, solve_triangular

__version__ = _version

__all__ = [
    "Array", "Device", "DeviceError", "Error", "Event", "Hazard", "InvalidArgument", "LinAlgError",
    "OutOfMemory", "Queue", "Unavailable", "Unsupported", "absent_backends", "cholesky", "copy",
    "devices", "elapsed", "empty", "from_dlpack", "gemm", "getrf", "getri", "getrs", "hemm",
    "her2k", "herk", "inv", "matmul", "potrf", "potri", "potrs", "solve", "solve_triangular",
    "symm", "syr2k", "syrk", "to_device", "trmm", "trsm", "zeros",
]  # fmt: skip

# So that tracebacks and pickles use the public names.
for _name in __all__:
    if isinstance(globals()[_name], type):
        globals()[_name].__module__ = __name__
del _name
