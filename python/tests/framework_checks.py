"""Shoal with another library's arrays; `framework_checks.py NAME` takes a class of frameworks.py.

The GPU bundle runs it for Torch and CuPy, and test_frameworks.py for those on the host, which have
no streams. It needs no pytest. The status is 77 if the library is missing.
"""

import itertools
import sys
import unittest

import frameworks
import numpy as np
from support import assert_close, definite, random, regular

import shoal

DTYPES = ("float32", "float64", "complex64", "complex128")
ITEMS = 67
SKIPPED = 77


class Checks(unittest.TestCase):
    library = None
    orders = (*range(1, 34), 48, 64, 65, 100)

    def setUp(self):
        self.rng, self.xp = np.random.default_rng(7), self.library.xp
        self.put, self.get = self.library.put, self.library.get
        self.device = shoal.Device(self.library.device)

    def pivoted(self, shape, dtype="float64"):
        """Well-conditioned matrices, each with its rows in an order of its own."""
        order = self.rng.random(shape[:-1]).argsort()
        return np.take_along_axis(regular(self.rng, shape, dtype), order[..., None], axis=-2)

    def compare(self, ours, theirs, *arrays):
        before = [self.get(x) for x in arrays]
        result = ours(*arrays)
        self.assertIs(type(result), type(arrays[-1]))
        self.assertEqual(result.__dlpack_device__(), arrays[-1].__dlpack_device__())
        assert_close(self.get(result), self.get(theirs(*arrays)))
        np.testing.assert_equal([self.get(x) for x in arrays], before)

    def compare_all(self, items, n, dtype, view=lambda x: x):
        a = view(self.put(self.pivoted((items, n, n), dtype)))
        for columns in (1, 3, n):
            b = self.put(random(self.rng, (len(a), n, columns), dtype))
            self.compare(shoal.matmul, self.xp.matmul, a, b)
            self.compare(shoal.solve, self.xp.linalg.solve, a, b)
        self.compare(shoal.inv, self.xp.linalg.inv, a)
        positive = view(self.put(definite(self.rng, (items, n, n), dtype)))
        self.compare(shoal.cholesky, self.xp.linalg.cholesky, positive)

    def test_row_major_batches_give_the_librarys_results(self):
        for n, dtype in itertools.product(self.orders, DTYPES):
            with self.subTest(n=n, dtype=dtype):
                self.compare_all(ITEMS, n, dtype)

    def test_a_batch_may_have_more_than_65535_items(self):
        self.compare_all(70_001, 3, "float64")

    def test_views_are_read_by_their_strides(self):
        views = {"transposed": lambda x: x.swapaxes(1, 2), "every other": lambda x: x[1::2]}
        for n, name in itertools.product((3, 16, 21, 40), views):
            with self.subTest(n=n, view=name):
                self.compare_all(ITEMS, n, "float64", views[name])

    def test_a_list_is_a_batch_of_mixed_sizes(self):
        blocks = [self.put(self.pivoted((n, n))) for n in self.orders]
        for block, inverse in zip(blocks, shoal.inv(blocks), strict=True):
            assert_close(self.get(inverse), self.get(self.xp.linalg.inv(block)))

    def test_out_may_be_a_window_and_nothing_around_it_changes(self):
        a, expected = self.pivoted((ITEMS, 5, 5)), np.full((ITEMS, 8, 9), 7.0)
        whole = self.put(expected)
        window = whole[:, 1:6, 3:8]
        self.assertIs(shoal.inv(self.put(a), out=window), window)
        expected[:, 1:6, 3:8] = np.linalg.inv(a)
        assert_close(self.get(whole), expected)

    def test_a_singular_item_is_named(self):
        a = self.pivoted((ITEMS, 6, 6))
        a[41] = 0
        with self.assertRaises(shoal.LinAlgError) as caught:
            shoal.inv(self.put(a))
        self.assertEqual(caught.exception.indices, [(41,)])

    def test_dlpack_shares_the_librarys_memory_in_both_directions(self):
        values = random(self.rng, (ITEMS, 4, 3))
        theirs = self.put(values)
        ours = shoal.from_dlpack(theirs)
        self.assertEqual(ours.device, self.device)
        assert_close(ours.numpy(), values)
        back = self.xp.from_dlpack(ours.mT)
        self.assertEqual(self.library.address(back), self.library.address(theirs))
        assert_close(self.get(back), values.swapaxes(1, 2))

    def test_an_exported_array_outlives_shoals_reference(self):
        values = random(self.rng, (ITEMS, 4, 4))
        theirs = self.xp.from_dlpack(shoal.to_device(values, self.device))
        shoal.zeros(values.shape, device=self.device).numpy()  # which would reuse freed memory
        assert_close(self.get(theirs), values)

    def late_inputs(self):
        """Gives a stream, an input that it will write only after a delay, and that input's values.

        A library may wait for the whole card when it first loads a kernel, which hides a race. So
        there are several rounds.
        """
        for _ in range(3):
            values = random(self.rng, (ITEMS, 8, 8))
            with self.library.new_stream() as stream:
                source, late = self.put(values), self.put(np.zeros_like(values))
                self.library.finish()
                self.library.delay()
                late[...] = source
                yield stream, late, values
                self.library.finish()

    def test_a_call_comes_after_the_work_in_the_current_stream(self):
        for _, a, values in self.late_inputs():
            assert_close(self.get(shoal.matmul(a, a)), values @ values)

    def test_a_queue_of_shoals_own_comes_after_the_work_in_the_current_stream(self):
        queue = shoal.Queue(self.device)
        for _, a, values in self.late_inputs():
            square = shoal.matmul(a, a, queue=queue)
            queue.sync()
            assert_close(self.get(square), values @ values)

    def test_a_queue_in_the_librarys_stream_needs_no_sync(self):
        was_pending = False
        for stream, a, values in self.late_inputs():
            with shoal.Queue(self.device, stream=stream) as queue:
                square = shoal.matmul(a, a, queue=queue)
                was_pending |= not queue.record().ready()
                if stream is None:
                    queue.sync()
                assert_close(self.get(square + square), 2 * values @ values)
        self.assertTrue(was_pending or stream is None, "each call waited for the stream")

    def test_an_export_to_another_stream_comes_after_shoals_work(self):
        queue = shoal.Queue(self.device)
        ours = shoal.zeros((ITEMS, 8, 8), device=self.device)
        for _, a, values in self.late_inputs():
            shoal.matmul(a, a, out=ours, queue=queue)
            with self.library.new_stream():
                assert_close(self.get(self.xp.from_dlpack(ours)), values @ values)
            queue.sync()


def main(name):
    try:
        Checks.library = getattr(frameworks, name)()
    except (ModuleNotFoundError, frameworks.MissingError) as error:
        # A library that lacks a part of its own is broken, not missing.
        if getattr(error, "name", None) not in (None, "torch", "cupy"):
            raise
        print(error)
        sys.exit(SKIPPED)
    library = Checks.library.xp
    print(f"note: {library.__name__} {library.__version__} on {Checks.library.device}", flush=True)
    unittest.main(argv=[name], verbosity=2)


if __name__ == "__main__":
    main(sys.argv[1])
