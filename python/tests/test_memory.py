"""What a queue keeps alive."""

import gc
import sys
import threading
import weakref

import numpy as np
import pytest
import torch
from support import run_script, slow_calls

import shoal

MIB = 2**20


def busy_queue():
    """A queue that has work for long enough to let later calls pile up."""
    gc.collect()  # or a long collection could give the queue time to catch up
    queue = shoal.Queue("reference")
    slow_calls(queue, 30)
    return queue


@pytest.mark.parametrize("kind", [np.asarray, lambda x: shoal.to_device(x, "cpu")])
def test_a_loop_that_drops_its_results_is_held_back(kind):
    host = shoal.Device.host()
    host.trim()
    before = host.memory()["reserved"]
    a, x = np.roll(np.eye(64), 1, 0), kind(np.ones((128, 64, 64)))
    with shoal.Queue(host) as queue:
        for _ in range(150):
            x = shoal.matmul(a, x, queue=queue)
    assert host.memory()["reserved"] - before < 200 * MIB
    assert (np.asarray(x) == 1).all()


# The pages of these arrays are never touched.
@pytest.mark.parametrize(
    "part_of",
    [
        lambda x: x[:2, :2],
        lambda x: x[::2047, ::1023],
        lambda x: torch.from_numpy(x)[::2047, ::1023],
    ],
)
def test_dropped_inputs_hold_it_back_too(part_of):
    alive, most = [], 0
    with busy_queue() as queue:
        for _ in range(40):
            whole = np.zeros((2048, 1024))
            alive.append(weakref.ref(whole))
            shoal.copy(part_of(whole), out=np.empty((2, 2)), queue=queue)
            most = max(most, sum(each() is not None for each in alive))
    assert most * whole.nbytes < 200 * MIB


@pytest.mark.parametrize("kind", [np.asarray, torch.from_numpy, shoal.from_dlpack])
def test_arrays_that_the_program_holds_do_not(kind):
    held = [kind(np.zeros((2048, 1024))[::2047, ::1023]) for _ in range(20)]
    with busy_queue() as queue:
        first = queue.record()
        for x in held:
            shoal.copy(x, out=np.empty((2, 2)), queue=queue)
        assert not first.ready()


@pytest.mark.skipif(sys.platform != "linux", reason="it reads /proc")
@pytest.mark.parametrize("end", ["pass", "pytest.raises(shoal.LinAlgError, queue.record().sync)"])
def test_the_errors_of_threads_that_have_ended_are_freed(end):
    # Each error lists 20,000 items in a megabyte.
    run_script(
        f"""
        import os, threading, numpy as np, pytest, shoal
        queue, singular = shoal.Queue("cpu"), np.zeros((20_000, 1, 1))
        def fail():
            shoal.inv(singular, out=singular.copy(), queue=queue)
            {end}
        def resident_after(threads):
            for _ in range(threads):
                thread = threading.Thread(target=fail)
                thread.start()
                thread.join()
                pytest.raises(shoal.LinAlgError, queue.sync)
            with open("/proc/self/statm") as pages:
                return int(pages.read().split()[1]) * os.sysconf("SC_PAGE_SIZE")
        first = resident_after(5)
        assert resident_after(25) - first < 15 * 2**20
        """
    )


def test_the_error_of_a_thread_that_has_ended_is_still_raised_once():
    queue = shoal.Queue("cpu")
    for count in (1, 2, 3):
        singular = np.zeros((count, 2, 2))
        thread = threading.Thread(target=shoal.inv, args=[singular], kwargs={"queue": queue})
        thread.start()
        thread.join()
    with pytest.raises(shoal.LinAlgError) as caught:
        queue.sync()
    assert caught.value.indices == [(0,)]
    queue.sync()
