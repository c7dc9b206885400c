"""The Python package beside NumPy, SciPy, PyTorch and JAX, with as many threads for each."""

import os

# Before any of the libraries reads them.
THREADS = os.environ.get("SHOAL_NUM_THREADS") or str(len(os.sched_getaffinity(0)))
for _prefix in ("SHOAL", "OMP", "MKL", "OPENBLAS"):
    os.environ[f"{_prefix}_NUM_THREADS"] = THREADS
os.environ.update(JAX_ENABLE_X64="1", JAX_PLATFORMS="cpu")
