"""Batched linear algebra on small matrices, on the CPU and on GPUs.

The functions of `numpy.linalg` and `scipy.linalg` take what their namesakes take, and PyTorch, CuPy
and Shoal arrays too. Those with the names of BLAS and LAPACK convert nothing. The last two axes are
the matrix. Leading axes are the batch, and broadcast as in NumPy. A list of arrays is a batch of
mixed sizes. `fuse` makes a function of one item into one operation.

The result is a new array of the last argument's kind, or a list if any argument is one. With
`out=` it is written there instead, and nothing else is ever overwritten. With `queue=` the call
returns at once, and the result is ready after the queue's `sync()`.

`shoal.torch` has operators for PyTorch's autograd and compiler.
"""

from shoal import (  # noqa: F401 (the extension must not have to import them)
    _array_methods,
    _foreign,
)
from shoal._arrays import copy, empty, from_dlpack, to_device, zeros
from shoal._blas import gemm, hemm, her2k, herk, symm, syr2k, syrk, trmm, trsm
from shoal._core import Array, Device, Event, Queue, absent_backends, devices, elapsed
from shoal._core import version as _version
from shoal._decompositions import eigh, eigvalsh, lstsq, pinv, qr, svd, svdvals
from shoal._errors import (
    DeviceError,
    Error,
    Hazard,
    InvalidArgument,
    LinAlgError,
    OutOfMemory,
    TraceError,
    Unavailable,
    Unsupported,
)
from shoal._factors import cho_factor, cho_solve, lu_factor, lu_solve, solve_triangular
from shoal._fuse import fuse
from shoal._lapack import getrf, getri, getrs, potrf, potri, potrs
from shoal._linalg import cholesky, det, inv, matmul, slogdet, solve

__version__ = _version

__all__ = [
    "Array", "Device", "DeviceError", "Error", "Event", "Hazard", "InvalidArgument", "LinAlgError",
    "OutOfMemory", "Queue", "TraceError", "Unavailable", "Unsupported", "absent_backends",
    "cho_factor", "cho_solve", "cholesky", "copy", "det", "devices", "eigh", "eigvalsh", "elapsed",
    "empty", "from_dlpack", "fuse", "gemm", "getrf", "getri", "getrs", "hemm", "her2k", "herk",
    "inv", "lstsq", "lu_factor", "lu_solve", "matmul", "pinv", "potrf", "potri", "potrs", "qr",
    "slogdet", "solve", "solve_triangular", "svd", "svdvals", "symm", "syr2k", "syrk", "to_device",
    "trmm", "trsm", "zeros",
]  # fmt: skip

# So that tracebacks and pickles use the public names.
for _name in __all__:
    if isinstance(globals()[_name], type):
        globals()[_name].__module__ = __name__
del _name


def __getattr__(name: str) -> object:
    if name != "torch":
        raise AttributeError(f"module 'shoal' has no attribute {name!r}")
    import shoal.torch

    return shoal.torch
