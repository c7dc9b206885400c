"""What test_gpus.py runs in a process whose SHOAL_DEVICE is a GPU backend."""

import multiprocessing
import os

import numpy as np
import pytest
from support import Place, assert_close, definite, random

import shoal


class Producer:
    """Another library's array on the GPU, which notes the streams that it is given."""

    def __init__(self, x):
        self.x, self.streams = shoal.to_device(x), []

    def __dlpack_device__(self):
        return self.x.__dlpack_device__()

    def __dlpack__(self, stream, **options):
        self.streams.append(stream)
        return self.x.__dlpack__(stream=stream, **options)


def routines():
    place, rng = Place(os.environ["SHOAL_DEVICE"]), np.random.default_rng(1)
    a, b = definite(rng, (3, 5, 5)), random(rng, (2, 1, 5, 2))
    assert_close(place.call(shoal.matmul, a, b), a @ b)
    assert_close(place.call(shoal.solve, a, b), np.linalg.solve(a, b))
    assert_close(place.call(shoal.solve_triangular, a, b), np.linalg.solve(np.triu(a), b))
    assert_close(place.call(shoal.cholesky, [a[0], a[1, :2, :2]])[0], np.linalg.cholesky(a[0]))
    with pytest.raises(shoal.LinAlgError, match=r"a\[0\]"):
        place.call(shoal.inv, 0 * a)
    fused = shoal.fuse(lambda a, b, by: shoal.solve(a, b) / b * by)
    assert_close(
        place.get(fused(place.put(a + 0j), place.put(b + 9), 2)),
        np.linalg.solve(a + 0j, b + 9) / (b + 9) * 2,
    )
    assert_close(place.call(shoal.eigvalsh, a), np.linalg.eigvalsh(a))
    x, _, rank, _ = map(place.get, shoal.lstsq(place.put(a), place.put(b)))
    assert_close(x, np.linalg.solve(a, b))
    assert (rank == 5).all()
    records = np.zeros((2, *a.shape), "d,f")["f0"]
    records[0] = a
    with shoal.Queue(place.device) as queue:
        shoal.copy(shoal.to_device(records[0], queue=queue), out=records[1], queue=queue)
    assert (records == a).all()


def streams(dlpack_type, default_stream, no_stream):
    queue, producer = shoal.Queue(shoal.Device.best()), Producer(np.eye(2) / 2)
    assert producer.__dlpack_device__() == (dlpack_type, 0)
    result = shoal.inv(producer, queue=queue)
    assert producer.streams == [queue.stream]

    # The double runs work only when it is waited for.
    done = queue.record()
    shoal.inv(producer, out=result, queue=queue)
    for stream in (-1, queue.stream):
        result.__dlpack__(stream=stream)
    assert not done.ready()
    result.__dlpack__(stream=None)
    assert done.ready()
    assert_close(result.numpy(), 2 * np.eye(2))
    with pytest.raises(ValueError, match="no stream"):
        result.__dlpack__(stream=no_stream)
    assert result.__dlpack__(stream=queue.stream, dl_device=(1, 0), max_version=(1, 0))

    with shoal.Queue(queue.device, stream=0) as adopted:
        shoal.inv(producer, queue=adopted)
    assert producer.streams[-1] == default_stream
    with shoal.Queue(f"{queue.device.type}:1") as other:
        assert_close(shoal.to_device(producer, queue=other).numpy(), np.eye(2) / 2)
        with pytest.raises(ValueError, match=r"a is on \w+:0, but the queue is on \w+:1"):
            shoal.inv(producer, queue=other)

    # Each device has a default stream of its own.
    with shoal.Queue(other.device, stream=0) as other:
        zeros, done = shoal.zeros((2, 2), queue=other), other.record()
        shoal.copy(zeros, out=result, queue=other)
        result.__dlpack__(stream=default_stream)
        assert done.ready()


def in_child(x):
    with pytest.raises(shoal.Unavailable, match="spawn"):
        shoal.inv(x)
    with pytest.raises(shoal.Unavailable, match="spawn"):
        shoal.Queue(shoal.Device.best())
    assert shoal.inv(np.eye(2) / 2)[0, 0] == 2


def fork():
    child = multiprocessing.get_context("fork").Process(
        target=in_child, args=[shoal.to_device(np.eye(2))]
    )
    child.start()
    child.join()
    assert child.exitcode == 0
