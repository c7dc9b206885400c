"""Strides, broadcasting, lists and overlap."""

import numpy as np
import pytest
from support import assert_close, definite, random, regular

import shoal


def scattered(rng, x):
    """The same values with random strides: permuted, spread out and reversed."""
    order = rng.permutation(x.ndim)
    room = np.full([2 * x.shape[axis] for axis in order], np.nan, x.dtype)
    steps = rng.choice([-2, -1, 1, 2], x.ndim)
    view = room[(*(slice(None, None, step) for step in steps), ...)].transpose(np.argsort(order))
    view = view[(*(slice(size) for size in x.shape), ...)]
    view[...] = x
    return view


def part_of(rng, batch):
    return [size if rng.random() < 0.7 else 1 for size in batch[rng.integers(len(batch) + 1) :]]


def test_random_strides_and_batches_agree_with_numpy(dtype, rng):
    for _ in range(150):
        batch = list(rng.choice(4, rng.integers(4), p=[0.04, 0.16, 0.4, 0.4]))
        n, k = rng.integers(7, size=2).tolist()
        a = definite(rng, (*part_of(rng, batch), n, n), dtype)
        b = random(rng, (n,) if rng.random() < 0.2 else (*part_of(rng, batch), n, k), dtype)
        for routine, arrays, expected in (
            (shoal.matmul, (a, b), a @ b),
            (shoal.solve, (a, b), np.linalg.solve(a, b)),
            (shoal.solve_triangular, (a, b), np.linalg.solve(np.triu(a), b)),
            (shoal.cholesky, (a,), np.linalg.cholesky(a)),
            (shoal.inv, (a,), np.linalg.inv(a)),
        ):
            out = scattered(rng, np.zeros_like(expected)) if rng.random() < 0.5 else None
            assert_close(routine(*(scattered(rng, x) for x in arrays), out=out), expected)


@pytest.mark.parametrize(("left", "right"), [((4,), (4,)), ((4,), (2, 4, 3)), ((2, 3, 4), (4,))])
def test_matmul_takes_vectors_as_numpy_does(place, rng, left, right):
    a, b = random(rng, left), random(rng, right)
    assert_close(place.call(shoal.matmul, a, b), np.asarray(a @ b))


def test_more_axes_than_a_strided_batch_has_levels(rng):
    a = scattered(rng, regular(rng, (2,) * 12))[..., ::-1, ::-1].transpose(
        *range(9, -1, -1), 10, 11
    )
    assert_close(shoal.inv(a), np.linalg.inv(a))


def test_a_list_is_a_mixed_batch(place, dtype, rng):
    sizes = [3, 1, 0, 17, 3, 40]
    a = [definite(rng, (n, n), dtype) for n in sizes]
    b = [random(rng, (n, i) if i % 2 else n, dtype) for i, n in enumerate(sizes)]
    lu, pivots = map(place.get, shoal.getrf(place.put(a)))
    for results, expected in (
        (place.call(shoal.matmul, a, b), map(np.matmul, a, b)),
        (place.call(shoal.solve, a, b), map(np.linalg.solve, a, b)),
        (place.call(shoal.getrs, lu, pivots, b), map(np.linalg.solve, a, b)),
        (place.call(shoal.cholesky, a), map(np.linalg.cholesky, a)),
        (place.call(shoal.inv, a, out=a.copy() if place.device else None), map(np.linalg.inv, a)),
    ):
        for result, wanted in zip(results, expected, strict=True):
            assert_close(result, wanted)


@pytest.mark.parametrize("batch", [(), (1,), (3,)])
def test_a_list_beside_an_array(place, rng, batch):
    a, b = random(rng, (*batch, 4, 4)), [random(rng, (4, k)) for k in (1, 2, 3)]
    for matrix, x, wanted in zip(
        np.broadcast_to(a, (3, 4, 4)), place.call(shoal.solve, a, b), b, strict=True
    ):
        np.testing.assert_allclose(matrix @ x, wanted)


def test_vectors_that_could_be_the_rows_of_a_matrix_are_refused(rng):
    a, rows = regular(rng, (2, 2)), [*random(rng, (2, 2))]
    for call in (
        *(lambda f=f: f(a, rows) for f in (shoal.matmul, shoal.solve, shoal.symm, shoal.trsm)),
        lambda: shoal.getrs(*shoal.getrf(a), tuple(rows)),
        lambda: shoal.potrs(a, rows + rows),
        lambda: shoal.matmul(a[0], rows),
        lambda: shoal.matmul(rows, rows),
        lambda: shoal.solve(np.array([a, a]), rows),
    ):
        with pytest.raises(ValueError, match=r"numpy.stack\(b\).*\[v\[:, None\] for v in b\]"):
            call()
    for call in (
        lambda: shoal.matmul(rows, a),
        lambda: shoal.gemm(a, rows, trans_b="T"),
        lambda: shoal.trmm(a, rows, side="right"),
    ):
        with pytest.raises(ValueError, match=r"v\[None, :\]"):
            call()
    for matrices, vectors in (([a, a], rows), (np.array([a] * 4), rows + rows)):
        assert_close(shoal.matmul(matrices, vectors)[1], a @ rows[1])


# Anything that these did for each item would run out of time or of memory.
@pytest.mark.parametrize("batch", [(10**12,), (10**6, 10**6)])
def test_a_huge_batch_of_nothing_costs_nothing(place, batch):
    nothing, no_columns = place.put(np.empty((*batch, 0, 0))), place.put(np.empty((*batch, 2, 0)))
    lu, pivots = shoal.getrf(nothing)
    for routine in (shoal.syrk, shoal.cholesky, shoal.potri, shoal.inv):
        assert routine(nothing).shape == routine(nothing, out=lu).shape == nothing.shape
    assert shoal.getri(lu, pivots).shape == shoal.getrs(lu, pivots, nothing).shape == lu.shape
    some = place.put(np.eye(2) if len(batch) == 1 else np.broadcast_to(np.eye(2), (1, 1, 2, 2)))
    for name in ("matmul", "symm", "trmm", "trsm", "solve_triangular", "solve", "potrs"):
        assert getattr(shoal, name)(nothing, nothing).shape == nothing.shape
        assert getattr(shoal, name)(some, no_columns).shape == no_columns.shape
    two = place.put(np.tile(np.eye(2), (2, *(1 for _ in batch), 1, 1)))
    assert place.get(shoal.solve(two, no_columns)).shape == (2, *no_columns.shape)


def test_an_empty_list():
    assert (
        shoal.solve([], [])
        == shoal.matmul([], np.ones((2, 2), "complex64"))
        == shoal.matmul(np.ones((2, 2), "float32"), [])
        == []
    )
    assert shoal.cholesky([]) == []


def test_out_may_be_any_input_or_overlap_one(place, rng):
    values = definite(rng, (4, 3, 3))
    for routine, peer in (
        (shoal.matmul, np.matmul),
        (shoal.solve, np.linalg.solve),
        (shoal.solve_triangular, lambda a, b: np.linalg.solve(np.triu(a), b)),
    ):
        for view in (lambda x: x[:2], lambda x: x[2:], lambda x: x[1:3], lambda x: x[2:].mT):
            x = place.put(values.copy())
            assert_close(
                place.get(routine(x[:2], x[2:], out=view(x))), peer(values[:2], values[2:])
            )
    for routine, peer in ((shoal.inv, np.linalg.inv), (shoal.cholesky, np.linalg.cholesky)):
        for queue in (None, shoal.Queue(place.device or "cpu")):
            for view in (lambda x: x, lambda x: x[::-1]):
                x = place.put(values.copy())
                result = routine(x, out=view(x), queue=queue)
                queue and queue.sync()
                assert_close(place.get(result), peer(values))


@pytest.mark.parametrize("queued", [False, True])
def test_every_routine_copies_an_input_that_out_would_overwrite(place, queued, rng):
    values = definite(rng, (2, 20, 20))
    queue = shoal.Queue(place.device or "cpu") if queued else None
    for names, count in (
        (("matmul", "symm", "syr2k", "trmm", "trsm", "solve", "potrs"), 2),
        (("syrk", "potrf", "potri", "inv", "copy"), 1),
    ):
        for name in names:
            routine = getattr(shoal, name)
            for form in (lambda x: x, lambda x: x[0], *([list] if name != "copy" else [])):
                for view in (lambda x: x, lambda x: x.mT, lambda x: x[::-1]):
                    apart, x = view(values).copy(), place.put(values.copy())
                    routine(*[form(values)] * count, out=form(apart))
                    routine(*[form(x)] * count, out=form(view(x)), queue=queue)
                    queue and queue.sync()
                    assert_close(view(place.get(x)), apart)


def test_out_may_hold_the_pivots(rng):
    a, b = random(rng, (2, 4, 4)), random(rng, (2, 4, 4))
    lu, pivots = shoal.getrf(a)
    for routine, rest, expected in (
        (shoal.getrs, [b], np.linalg.solve(a, b)),
        (shoal.getri, [], np.linalg.inv(a)),
    ):
        out = np.empty_like(b)
        inside = out.view(np.int32).reshape(-1)[:8].reshape(2, 4)
        inside[...] = pivots
        assert_close(routine(lu, inside, *rest, out=out), expected)


def test_a_solve_in_place_takes_no_memory(rng):
    a, b = regular(rng, (100, 8, 8)), random(rng, (100, 8, 8))
    shoal.Device.host().trim()
    before = shoal.Device.host().memory()["reserved"]
    shoal.trsm(a, b, out=b)
    assert shoal.Device.host().memory()["reserved"] == before
    shoal.trsm(a, b, out=a)
    assert shoal.Device.host().memory()["reserved"] > before


def test_the_tiles_of_one_matrix_are_a_legal_out(place):
    whole = place.put(np.zeros((2, 4)))
    shoal.inv(place.put([np.eye(2), np.eye(2) / 2]), out=[whole[:, :2], whole[:, 2:]])
    assert place.get(whole).tolist() == [[1, 0, 2, 0], [0, 1, 0, 2]]
