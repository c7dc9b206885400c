"""PyTorch, CuPy and NumPy behind one interface, so that test_frameworks.py can use any of them.

Each class works in its library's current stream. `xp` is the library, whose `matmul`, `linalg` and
`from_dlpack` all three spell alike.
"""

import contextlib

import numpy as np

# About half a second of a card's clock.
DELAY_CYCLES = 1_000_000_000


class MissingError(Exception):
    """The library is installed, but cannot use a card."""


class NumPy:
    device = "cpu"
    xp = np

    def put(self, x):
        return self.xp.array(x)

    def get(self, x):
        return np.array(x)

    def address(self, x):
        return x.ctypes.data

    def new_stream(self):
        """A context in which a new stream is current. It gives the stream's handle, if any."""
        return contextlib.nullcontext()

    def delay(self):
        """Holds up the current stream, and returns at once."""

    def finish(self):
        """Waits for all streams."""


class TorchOnHost(NumPy):
    def __init__(self):
        import torch

        self.xp = torch

    def put(self, x):
        return self.xp.tensor(x, device=self.device)

    def get(self, x):
        return x.cpu().resolve_conj().numpy().copy()

    def address(self, x):
        return x.data_ptr()


class Torch(TorchOnHost):
    device = "cuda:0"

    def __init__(self):
        super().__init__()
        if not self.xp.backends.cuda.is_built():
            raise MissingError(f"PyTorch {self.xp.__version__} was built without CUDA")

    @contextlib.contextmanager
    def new_stream(self):
        stream = self.xp.cuda.Stream()
        with self.xp.cuda.stream(stream):
            yield stream.cuda_stream

    def delay(self):
        self.xp.cuda._sleep(DELAY_CYCLES)

    def finish(self):
        self.xp.cuda.synchronize()


class CuPy(NumPy):
    device = "cuda:0"

    def __init__(self):
        import cupy

        self.xp = cupy
        self.streams = []  # a stream must outlive each queue that adopts it
        self.spin = cupy.RawKernel(
            """extern "C" __global__ void spin(long long cycles) {
              for (const long long start = clock64(); clock64() - start < cycles;) {}
            }""",
            "spin",
        )

    def get(self, x):
        return x.get()

    def address(self, x):
        return x.data.ptr

    @contextlib.contextmanager
    def new_stream(self):
        self.streams.append(self.xp.cuda.Stream(non_blocking=True))
        with self.streams[-1] as stream:
            yield stream.ptr

    def delay(self):
        self.spin((1,), (1,), (np.int64(DELAY_CYCLES),))

    def finish(self):
        self.xp.cuda.Device().synchronize()
