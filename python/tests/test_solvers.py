import pickle
from itertools import product

import numpy as np
import pytest
import scipy.linalg
from support import assert_close, definite, op, random, regular

import shoal


@pytest.mark.parametrize("n", [0, 1, 5, 37])
def test_the_conveniences_agree_with_numpy(place, dtype, rng, n):
    a = regular(rng, (3, n, n), dtype)[:, rng.permutation(n)]
    b, h = random(rng, (3, n, 2), dtype), definite(rng, (3, n, n), dtype)
    assert_close(place.call(shoal.solve, a, b), np.linalg.solve(a, b))
    assert_close(place.call(shoal.inv, a), np.linalg.inv(a))
    assert_close(place.call(shoal.cholesky, np.where(np.tri(n), h, np.nan)), np.linalg.cholesky(h))
    assert_close(
        place.call(shoal.cholesky, h, upper=True, out=h), np.linalg.cholesky(h, upper=True)
    )


def test_solve_triangular_agrees_with_scipy(place, dtype, rng):
    a, b = regular(rng, (5, 5), dtype), random(rng, 5, dtype)
    assert_close(place.call(shoal.solve_triangular, a, b), scipy.linalg.solve_triangular(a, b))
    for trans, lower, unit in product((0, 1, 2, "N", "T", "C"), (False, True), (False, True)):
        options = {"trans": trans, "lower": lower, "unit_diagonal": unit}
        assert_close(
            place.call(shoal.solve_triangular, a, b, **options),
            scipy.linalg.solve_triangular(a, b, **options),
        )


@pytest.mark.parametrize("uplo", ["lower", "upper"])
def test_cholesky_step_by_step(place, dtype, rng, uplo):
    a, b = definite(rng, (2, 6, 6), dtype), random(rng, (2, 6, 3), dtype)
    factor = place.call(shoal.potrf, a, uplo=uplo)
    inside = np.tri(6) if uplo == "lower" else np.tri(6).T
    assert_close(factor, np.where(inside, np.linalg.cholesky(a, upper=uplo == "upper"), a))
    assert_close(place.call(shoal.potrs, factor, b, uplo=uplo), np.linalg.solve(a, b))
    assert_close(place.call(shoal.potri, factor, uplo=uplo), np.linalg.inv(a))


@pytest.mark.parametrize("shape", [(5, 5), (6, 3), (3, 6)])
def test_getrf_gives_what_scipy_gives(place, dtype, rng, shape):
    a = random(rng, shape, dtype)
    lu, pivots = map(place.get, shoal.getrf(place.put(a)))
    expected_lu, expected_pivots = scipy.linalg.lu_factor(a)
    assert_close(lu, expected_lu)
    assert pivots.dtype == np.int32
    assert pivots.tolist() == expected_pivots.tolist()


@pytest.mark.parametrize("batch", [(), (1, 1), (3,), (2, 1), (2, 3)])
def test_factors_and_pivots_broadcast_together(place, dtype, rng, batch):
    a = rng.permuted(np.broadcast_to(np.arange(5), (*batch, 5)), axis=-1)
    a = np.eye(5, dtype=dtype)[a] @ regular(rng, (*batch, 5, 5), dtype)
    b = random(rng, (2, 3, 5, 2), dtype)
    lu, pivots = map(place.get, shoal.getrf(place.put(a)))
    for trans in "NTC":
        assert_close(
            place.call(shoal.getrs, lu, pivots, b, trans=trans), np.linalg.solve(op(a, trans), b)
        )
    assert_close(place.call(shoal.getri, lu, pivots), np.linalg.inv(a))
    assert_close(place.call(shoal.solve, a, b), np.linalg.solve(a, b))


def test_sliced_factors_keep_their_pivots(place, rng):
    a, b = random(rng, (6, 3, 3)), random(rng, (3, 1))
    lu, pivots = shoal.getrf(place.put(a))
    x = place.get(shoal.getrs(lu[::-2], pivots[::-2], place.put(b)))
    np.testing.assert_allclose(a[::-2] @ x, np.broadcast_to(b, x.shape))


BAD_CALLS = {
    "solve": lambda a, out, **k: shoal.solve(a, out, out=out, **k),
    "solve_triangular": lambda a, out, **k: shoal.solve_triangular(a, out, out=out, **k),
    "inv": lambda a, out, **k: shoal.inv(a, out=out, **k),
    "cholesky": lambda a, out, **k: shoal.cholesky(a, out=out, **k),
    "potrf": lambda a, out, **k: shoal.potrf(a, out=out, **k),
    "getrf": lambda a, out, **k: shoal.getrf(a, out=out, **k),
}


def with_bad_items():
    a = np.tile(np.eye(3), (2, 4, 1, 1))
    a[0, 3, 1, 1] = a[1, 2, 0, 0] = 0
    return a


@pytest.mark.parametrize("name", BAD_CALLS)
def test_a_bad_item_is_named_and_out_is_untouched(place, name):
    out = place.put(np.full((2, 4, 3, 3), 7.0))
    with pytest.raises(
        np.linalg.LinAlgError, match=rf"^{name}: a\[0, 3\] is .* first of 2"
    ) as caught:
        BAD_CALLS[name](place.put(with_bad_items()), out)
    error = pickle.loads(pickle.dumps(caught.value))
    assert (type(error), error.indices, error.info) == (shoal.LinAlgError, [(0, 3), (1, 2)], 2)
    assert (place.get(out) == 7).all()


@pytest.mark.parametrize("name", BAD_CALLS)
def test_on_a_queue_the_next_sync_names_a_bad_item_once(place, name):
    queue = shoal.Queue(place.device or "cpu")
    out = place.put(np.tile(np.eye(3), (2, 4, 1, 1)))
    before = queue.record()
    BAD_CALLS[name](place.put(with_bad_items()), out, queue=queue)
    after = queue.record()
    for sync in (after.sync, queue.sync):
        before.sync()
        with pytest.raises(shoal.LinAlgError, match=r"a\[0, 3\]"):
            sync()
    queue.sync()
    assert (place.get(out)[1, 3] == np.eye(3)).all()


def test_a_bad_item_of_a_list_and_a_lone_one_are_named(place):
    with pytest.raises(shoal.LinAlgError, match=r"a\[1\] is singular: element 2 "):
        shoal.solve_triangular(
            place.put([np.eye(3), np.diag([1.0, 0])]), place.put([np.ones(3), np.ones(2)])
        )
    with pytest.raises(shoal.LinAlgError, match=r"cholesky: a is not positive definite"):
        shoal.cholesky(place.put(np.full((2, 2), np.nan)))


@pytest.mark.parametrize("routine", [shoal.potrf, shoal.getrf])
def test_info_takes_the_codes_in_place_of_an_error(place, routine):
    info = place.put(np.full((2, 4), -1, np.int32))
    routine(place.put(with_bad_items()), info=info)
    assert place.get(info).tolist() == [[0, 0, 0, 2], [0, 0, 1, 0]]


def test_a_list_has_a_list_of_pivots(place, rng):
    a = [random(rng, (n, n)) for n in (3, 0, 5, 2)]
    b = [random(rng, len(item)) for item in a]
    lu, pivots = shoal.getrf(place.put(a))
    assert place.get(pivots[2]).tolist() == scipy.linalg.lu_factor(a[2])[1].tolist()
    x = place.get(shoal.getrs(lu[::-1], pivots[::-1], place.put(b[::-1])))[::-1]
    for matrix, solution, expected in zip(a, x, b, strict=True):
        np.testing.assert_allclose(matrix @ solution, expected)


@pytest.mark.parametrize("name", BAD_CALLS)
def test_an_empty_list_works_in_place(name):
    assert BAD_CALLS[name]([], []) in ([], ([], []))


def test_reading_a_queued_result_names_its_bad_item():
    queue = shoal.Queue("reference")
    inverse = shoal.inv(shoal.to_device(with_bad_items(), queue=queue), queue=queue)
    square = shoal.matmul(inverse, inverse, queue=queue)
    for read in (shoal.Array.numpy, np.asarray, np.from_dlpack, shoal.syrk):
        with pytest.raises(shoal.LinAlgError, match=r"inv: a\[0, 3\]"):
            read(square)
    with pytest.raises(shoal.LinAlgError):
        queue.sync()
    assert (square.numpy()[0, 0] == np.eye(3)).all()


@pytest.mark.parametrize("batch", [(5003,), (71, 70)])
def test_a_batch_beyond_the_cache_gives_what_a_queued_call_gives(rng, batch):
    a = definite(rng, (*batch, 16, 16))[::-1]
    b = random(rng, a.shape)
    calls = [(shoal.cholesky, a), (shoal.getrf, b)]
    calls += [(shoal.solve_triangular, a, right) for right in (b, b[:1], b.flat[:16])]
    with shoal.Queue("cpu") as queue:
        expected = [routine(*arrays, queue=queue) for routine, *arrays in calls]
    np.testing.assert_equal([routine(*arrays) for routine, *arrays in calls], expected)
    a[-1] = 0
    for routine, *arrays in (calls[0], calls[2]):
        with pytest.raises(shoal.LinAlgError) as caught:
            routine(*arrays)
        assert {index[0] for index in caught.value.indices} == {batch[0] - 1}
