"""Ctrl-C ends a wait while most of the work is still pending."""

import signal
import time
from contextlib import contextmanager

import numpy as np
import pytest
from support import run_script, slow_calls

import shoal


@contextmanager
def interrupted():
    """A timer stands for the key, and strikes during the block's first wait."""
    old = signal.signal(signal.SIGALRM, signal.default_int_handler)
    try:
        with pytest.raises(KeyboardInterrupt):
            signal.setitimer(signal.ITIMER_REAL, 0.003)
            yield
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)
        signal.signal(signal.SIGALRM, old)


def test_every_wait_can_be_interrupted_and_taken_up_again():
    queue, follower = shoal.Queue("reference"), shoal.Queue("cpu")
    start = queue.record()
    total = slow_calls(queue, 100)
    done = queue.record()
    follower.wait(done)
    reader = shoal.Queue("cpu")
    copy = shoal.to_device(total, queue=reader)

    def leave_block():
        with queue:
            pass

    def interrupt_block():
        with queue:
            queue.sync()

    def queue_too_much():
        for _ in range(1000):
            shoal.matmul(np.eye(1), np.eye(1), queue=follower)

    for wait in (
        queue.sync,
        done.sync,
        follower.sync,
        follower.record().sync,
        copy.numpy,
        leave_block,
        interrupt_block,
        lambda: shoal.elapsed(start, done),
        lambda: float(total[0, 0]),
        lambda: np.asarray(total),
        lambda: np.from_dlpack(total),
        lambda: shoal.syrk(total),
        lambda: shoal.copy(np.zeros(total.shape), out=total),
        queue_too_much,
    ):
        with interrupted():
            wait()
        assert not done.ready(), wait
    queue.sync()
    assert total[0, 0].item() == copy[0, 0].item() == 100


def test_a_queue_that_is_dropped_in_an_interrupt_finishes_its_work_alone():
    queues = [shoal.Queue("reference")]
    total = slow_calls(queues[0], 40)
    with interrupted():
        queues.clear()
        time.sleep(60)
    with interrupted():  # the work is still pending
        total.numpy()
    assert total[0, 0].item() == 40


@pytest.mark.parametrize("wait", ["queue.sync()", "time.sleep(60)"])
def test_an_interrupted_program_ends_before_its_work(wait, tmp_path):
    path = tmp_path / "total"
    script = f"""
        import signal, time, numpy as np, shoal
        from support import slow_identity
        queue, a = shoal.Queue("reference"), slow_identity()
        total = np.memmap({str(path)!r}, "float64", "w+", shape=a.shape)
        for _ in range(100):
            shoal.gemm(a, a, beta=1, out=total, queue=queue)
        signal.signal(signal.SIGALRM, signal.default_int_handler)
        signal.setitimer(signal.ITIMER_REAL, 0.01)
        {wait}
        """
    assert "KeyboardInterrupt" in run_script(script, status=-signal.SIGINT)
    assert np.fromfile(path)[0] < 100
