from itertools import product

import numpy as np
import pytest
import scipy.linalg
from support import adjoint, definite, random, run_script

import shoal


def refused(routine, *arrays, **options):
    """The indices of the items that it calls singular."""
    try:
        routine(*arrays, **options)
        if "queue" in options:
            options["queue"].sync()
    except shoal.LinAlgError as error:
        return error.indices
    return []


def test_exactly_the_singular_matrices_of_digits_are_refused(place, dtype):
    a = np.array(list(product(range(1, 10), repeat=4))).reshape(-1, 2, 2)
    singular = [(i,) for i in np.flatnonzero(a[:, 0, 0] * a[:, 1, 1] == a[:, 0, 1] * a[:, 1, 0])]
    assert len(singular) == 209
    a, b = place.put(a.astype(dtype)), place.put(np.ones(2, dtype))
    assert refused(shoal.inv, a) == singular
    assert refused(shoal.solve, a, b, queue=shoal.Queue(place.device or "cpu")) == singular


@pytest.mark.parametrize("n", [3, 8, 33])
def test_most_matrices_with_a_repeated_row_are_refused(place, dtype, rng, n):
    a = rng.integers(-99, 100, (100, n, n)).astype(dtype)
    assert refused(shoal.inv, place.put(a)) == []
    a[:, -1] = 3 * a[:, 0]
    assert len(refused(shoal.inv, place.put(a))) >= 85


def test_a_lost_pivot_is_named_in_a_list_but_is_no_error_for_getrf(place):
    nearly = np.array([[1, 1], [1, 1 + 2.0**-52]])
    with pytest.raises(shoal.LinAlgError, match=r"inv: a\[1\] is singular: step 3 .* first of 2"):
        shoal.inv(place.put([np.eye(4), np.arange(1.0, 10).reshape(3, 3), nearly]))
    assert refused(shoal.getrf, place.put(nearly)) == []


def test_ill_conditioned_badly_scaled_and_nan_matrices_are_not_refused(place, rng):
    scaled = random(rng, (6, 6)) * np.logspace(-140, 140, 6) * np.logspace(140, -140, 6)[:, None]
    matrices = [scipy.linalg.hilbert(n) for n in range(1, 14)]
    matrices += [scaled, np.full((3, 3), np.nan), np.array([[1, np.inf], [1, 1]])]
    assert refused(shoal.inv, place.put(matrices)) == []


FACTOR_USES = {
    "potri": lambda f, _p, _b, **k: shoal.potri(f, **k),
    "potrs": lambda f, _p, b, **k: shoal.potrs(f, b, **k),
    "getri": lambda f, p, _b, **k: shoal.getri(f, p, **k),
    "getrs": shoal.getrs,
}


def singular_factors(place):
    factors = np.array([[[2.0, 0], [1, 1]], [[2, 0], [1, 0]], [[1, 0], [0, 1]]])
    pivots = np.tile(np.arange(2, dtype=np.int32), (3, 1))
    return place.put(factors), place.put(pivots), place.put(np.ones((3, 2, 2)))


@pytest.mark.parametrize("name", FACTOR_USES)
def test_a_singular_factor_is_named(place, name):
    use, arrays = FACTOR_USES[name], singular_factors(place)
    out = place.put(np.full((3, 2, 2), 7.0))
    for options in ({}, {"out": out}):
        with pytest.raises(shoal.LinAlgError, match=rf"^{name}: \w+\[1\] is singular: element 2 "):
            use(*arrays, **options)
    assert (place.get(out) == 7).all()
    assert refused(use, *arrays, queue=shoal.Queue(place.device or "cpu")) == [(1,)]


@pytest.mark.parametrize("name", FACTOR_USES)
def test_info_takes_the_codes_of_singular_factors(place, name):
    info = place.put(np.full(3, -1, np.int32))
    FACTOR_USES[name](*singular_factors(place), info=info)
    assert place.get(info).tolist() == [0, 2, 0]


def test_a_shared_singular_factor_is_named_once(place):
    factors, pivots, b = singular_factors(place)
    assert refused(shoal.getrs, factors[1], pivots[1], b) == [()]


def test_getrs_checks_its_pivots_beside_its_factors(place):
    factors, pivots, b = singular_factors(place)
    with pytest.raises(ValueError, match="pivots has a 2"):
        shoal.getrs(factors[0], place.put(np.array([1, 2], np.int32)), b)
    with pytest.raises(ValueError, match="within the memory of pivots"):
        shoal.getrs(factors[0], pivots[0], b[:2], info=pivots[0])


@pytest.mark.parametrize("n", [2, 9, 100])
def test_the_inverse_from_cholesky_equals_its_adjoint(place, dtype, rng, n):
    x = place.get(shoal.potri(shoal.potrf(place.put(definite(rng, (3, n, n), dtype)))))
    assert (x == adjoint(x)).all()


def test_the_solvers_run_on_the_smallest_stack_that_python_allows():
    run_script("""
        import os, threading
        import numpy as np
        import shoal

        matrices = [np.eye(n, dtype=t) + 1 for n in (3, 97, 300) for t in "fD"]
        done = []

        def work():
            for a in matrices:
                done.append([shoal.inv(a), shoal.potri(shoal.cholesky(a)), shoal.solve(a, a.T)])

        threading.stack_size(max(32768, os.sysconf("SC_THREAD_STACK_MIN")))
        thread = threading.Thread(target=work)
        thread.start()
        thread.join()
        assert len(done) == len(matrices)
    """)
