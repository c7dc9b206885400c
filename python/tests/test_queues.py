import multiprocessing
import pickle
import sys
import threading
import weakref
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from support import assert_close, regular, run_script

import shoal


def test_devices():
    names = [str(device) for device in shoal.devices()]
    assert names[:2] == ["cpu:0", "reference:0"]
    device = shoal.Device("SIM:1")
    assert (device.type, device.index, repr(device)) == ("sim", 1, "shoal.Device('sim:1')")
    assert {pickle.loads(pickle.dumps(device)), device} == {shoal.Device("sim:1")}
    assert device != "sim:1"
    assert device.info()["warp_size"] == 32
    assert shoal.Device.host().info()["warp_size"] is None
    assert "plugin" in shoal.absent_backends()["metal"]


# On sim, work runs only when it is waited for.
def test_a_queued_call_returns_first_and_keeps_its_arrays():
    queue, x = shoal.Queue("sim"), np.eye(3) / 2
    alive = weakref.ref(x)
    start = queue.record()
    result = shoal.inv(shoal.to_device(x, queue=queue), queue=queue)
    done = queue.record()
    del x
    assert alive() is not None
    assert not done.ready()
    done.sync()
    assert done.ready()
    assert alive() is None
    assert shoal.elapsed(start, done) >= 0
    assert_close(result.numpy(), 2 * np.eye(3))


def test_a_queue_that_is_never_synced_lets_go_of_finished_arrays():
    queue, x = shoal.Queue("cpu"), np.eye(2)
    alive = weakref.ref(x)
    shoal.matmul(x, x, queue=queue)
    del x
    for _ in range(2000):
        shoal.matmul(np.eye(2), np.eye(2), queue=queue)
    assert alive() is None


def test_calls_on_an_array_are_ordered_across_queues():
    queues = shoal.Queue("sim"), shoal.Queue("sim"), None
    x, two = shoal.to_device([np.eye(2), 2 * np.eye(2)], "sim")
    copies = []
    for step in range(8):
        shoal.trmm(two, x, out=x, queue=queues[step % 3])
        copies.append(shoal.matmul(two, x, queue=queues[step % 2]))
    assert [copy.numpy()[0, 0] for copy in copies] == [2 ** (step + 2) for step in range(8)]


def test_an_event_orders_other_arrays():
    with shoal.Queue("sim") as first, shoal.Queue("cpu") as second:
        x = shoal.copy(shoal.to_device(np.eye(2), queue=first), out=np.zeros((2, 2)), queue=first)
        second.wait(first.record())
        y = shoal.gemm(x, x, alpha=3, queue=second)
    assert_close(y, 3 * np.eye(2))


def test_threads_share_a_queue_or_none(rng):
    a = regular(rng, (200, 4, 4))
    for queue in (None, shoal.Queue("cpu")):

        def invert(item, queue=queue):
            result = shoal.inv(item, queue=queue)
            queue and queue.sync()
            return result

        with ThreadPoolExecutor(4) as pool:
            assert_close(np.array(list(pool.map(invert, a))), np.linalg.inv(a))


def test_other_threads_run_during_work():
    a, queue = np.ones((300, 300)), shoal.Queue("reference")
    interval = sys.getswitchinterval()
    sys.setswitchinterval(1000)  # so the GIL passes only where it is released
    try:
        for work in (
            lambda: shoal.matmul(a, a),
            lambda: (shoal.matmul(a, a, queue=queue), queue.sync()),
        ):
            go, ran = threading.Lock(), []
            go.acquire()
            other = threading.Thread(target=lambda go=go, ran=ran: ran.append(go.acquire()))
            other.start()
            go.release()
            for _ in range(1000):
                ran or work()
            assert ran
            other.join()
    finally:
        sys.setswitchinterval(interval)


def test_forked_children_work_on_the_cpu(rng):
    a = regular(rng, (4, 2000, 8, 8))
    expected = shoal.inv(a)
    with multiprocessing.get_context("fork").Pool(2) as pool:
        assert_close(np.array(pool.map_async(shoal.inv, a).get(300)), expected)


def test_exit_with_work_pending_is_quiet_but_for_an_error_that_nobody_saw():
    script = """
        import numpy as np, shoal
        queue = shoal.Queue("cpu")
        kept = shoal.inv(np.tile({} * np.eye(8), (5000, 1, 1)), queue=queue)
        """
    assert run_script(script.format(1)) == ""
    assert "a[0] is singular" in run_script(script.format(0))


def test_a_thread_learns_of_its_bad_item_though_another_has_synced():
    queue = shoal.Queue("cpu")
    shoal.inv(np.zeros((2, 2)), queue=queue)
    with ThreadPoolExecutor(1) as other:
        assert isinstance(other.submit(queue.sync).exception(), shoal.LinAlgError)
        assert other.submit(queue.sync).exception() is None
    with pytest.raises(shoal.LinAlgError):
        queue.sync()
    queue.sync()


def test_queued_calls_share_their_scratch_memory():
    with shoal.Queue("sim") as queue:
        a = shoal.to_device(np.tile(np.eye(8), (100, 1, 1)), queue=queue)
        reserved = []
        for _ in range(10):
            shoal.solve(a, a, queue=queue)
            reserved.append(queue.device.memory()["reserved"])
    assert reserved[-1] == reserved[0]


def test_exit_passes_over_a_daemon_thread_in_a_call():
    script = """
        import threading, numpy as np, shoal
        busy = threading.Event()
        def work():
            while True:
                shoal.inv(np.eye(8))
                busy.set()
        threading.Thread(target=work, daemon=True).start()
        busy.wait()
        """
    assert run_script(script) == ""
