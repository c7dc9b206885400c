import functools
import os
import subprocess
import sys
import textwrap
import time
import timeit
from pathlib import Path

import numpy as np

import shoal


class Place:
    """Where a test's arrays are: NumPy's own, or on one of Shoal's devices."""

    def __init__(self, name):
        self.device = None if name == "numpy" else shoal.Device(name)

    def put(self, x):
        return x if self.device is None else shoal.to_device(x, self.device)

    def get(self, x):
        if isinstance(x, list):
            return [self.get(item) for item in x]
        x = np.asarray(x) if isinstance(x, np.generic) else x
        assert type(x) is (np.ndarray if self.device is None else shoal.Array)
        return x if self.device is None else x.numpy()

    def call(self, routine, *arrays, out=None, **options):
        """The result, after a check that no input has changed."""
        before = [
            np.copy(x) if isinstance(x, np.ndarray) else [np.copy(i) for i in x] for x in arrays
        ]
        placed = [self.put(x) for x in arrays]
        out = None if out is None else self.put(out.copy())
        result = routine(*placed, out=out, **options)
        assert out is None or result is out
        np.testing.assert_equal([self.get(x) for x in placed], before)
        return self.get(result)


def random(rng, shape, dtype="float64"):
    x = rng.standard_normal(shape)
    return np.asarray(
        x + 1j * rng.standard_normal(shape) if np.dtype(dtype).kind == "c" else x, dtype
    )


def adjoint(x):
    return x.conj().swapaxes(-1, -2)


def regular(rng, shape, dtype="float64"):
    """Well-conditioned matrices, as are their triangles."""
    return random(rng, shape, dtype) / (2 * shape[-1] or 1) + 2 * np.eye(shape[-1], dtype=dtype)


def definite(rng, shape, dtype="float64"):
    x = regular(rng, shape, dtype)
    return x @ adjoint(x)


def op(x, trans):
    return {"N": x, "T": x.swapaxes(-1, -2), "C": adjoint(x)}[trans]


def assert_close(actual, expected):
    assert (actual.shape, actual.dtype) == (expected.shape, expected.dtype)
    tolerance = 100 * np.finfo(expected.dtype).eps * np.abs(np.nan_to_num(expected)).max(initial=1)
    np.testing.assert_allclose(actual, expected, rtol=0, atol=tolerance)


@functools.cache
def slow_identity():
    """A matrix that the reference device takes at least 10 ms to square."""
    a = shoal.to_device(np.eye(16), "reference")
    square = timeit.Timer(lambda: shoal.gemm(a, a), timer=time.process_time)
    while min(square.repeat(repeat=2, number=1)) < 0.01:
        a = shoal.to_device(np.eye(len(a) * 5 // 4), "reference")
    return a


def slow_calls(queue, count):
    """Keeps a queue busy, with calls that each add the identity to the result."""
    identity = slow_identity()
    total = shoal.zeros(identity.shape, device=queue.device)
    for _ in range(count):
        shoal.gemm(identity, identity, beta=1, out=total, queue=queue)
    return total


def run_script(source, status=0, **variables):
    """Runs it in a process of its own, which must end with that status, and gives its stderr."""
    paths = os.pathsep.join(os.path.abspath(path) for path in sys.path if path)  # noqa: PTH100
    done = subprocess.run(
        [sys.executable, "-B", "-c", textwrap.dedent(source)],
        env=os.environ | {"PYTHONPATH": paths} | variables,
        capture_output=True,
        text=True,
        timeout=300,
        cwd=Path(__file__).parent,
        check=False,
    )
    assert done.returncode == status, done.stdout + done.stderr
    return done.stderr
