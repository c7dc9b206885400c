from itertools import product

import numpy as np
import pytest
import torch
from support import adjoint, assert_close, op, random, regular

import shoal

SIDES, UPLOS = ("left", "right"), ("lower", "upper")


def in_triangle(n, uplo, k=0):
    return np.tri(n, k=k, dtype=bool) if uplo == "lower" else np.tri(n, k=k, dtype=bool).T


def scalar(dtype):
    return 0.5 - 2j if dtype.kind == "c" else -1.5


def test_gemm_with_every_transposition(place, dtype, rng):
    for trans_a, trans_b in product("NTC", "NTC"):
        a, b, c = (random(rng, (3, *size), dtype) for size in ((4, 5), (5, 6), (4, 6)))
        alpha = scalar(dtype)
        result = place.call(
            shoal.gemm,
            op(a, trans_a),
            op(b, trans_b),
            alpha=alpha,
            beta=2,
            trans_a=trans_a,
            trans_b=trans_b,
            out=c,
        )
        assert_close(result, alpha * a @ b + 2 * c)


def test_an_out_is_not_read_without_a_beta(place, rng):
    a = random(rng, (3, 3))
    assert_close(place.call(shoal.gemm, a, a, out=np.full((3, 3), np.nan)), a @ a)


@pytest.mark.parametrize(("routine", "trans"), [(shoal.symm, "T"), (shoal.hemm, "C")])
def test_symm_and_hemm_read_one_triangle(place, dtype, rng, routine, trans):
    for side, uplo in product(SIDES, UPLOS):
        a = random(rng, (2, 4, 4), dtype)
        a = a + op(a, trans)
        b, c = random(rng, (2, 2, 4, 3) if side == "left" else (2, 2, 3, 4), dtype)
        stored = np.where(in_triangle(4, uplo), a, np.nan)
        result = place.call(
            routine, stored, b, side=side, uplo=uplo, alpha=scalar(dtype), beta=-1, out=c
        )
        assert_close(result, scalar(dtype) * (a @ b if side == "left" else b @ a) - c)


@pytest.mark.parametrize("name", ["syrk", "herk", "syr2k", "her2k"])
def test_a_rank_update_writes_one_triangle(place, dtype, rng, name):
    flip = "C" if name.startswith("her") else "T"
    alpha = 3 if name == "herk" else scalar(dtype)
    for uplo, trans in product(UPLOS, ("N", flip)):
        a, b = random(rng, (2, 2, 4, 3), dtype)
        c = random(rng, (2, 4, 4), dtype)
        c = c + adjoint(c)
        if name.endswith("2k"):
            half = alpha * a @ op(b, flip)
            arrays, full = (op(a, trans), op(b, trans)), half + op(half, flip)
        else:
            arrays, full = (op(a, trans),), alpha * a @ op(a, flip)
        options = {"uplo": uplo, "trans": trans, "alpha": alpha}
        routine, inside = getattr(shoal, name), in_triangle(4, uplo)
        assert_close(place.call(routine, *arrays, **options), np.where(inside, full, 0))
        assert_close(
            place.call(routine, *arrays, beta=2, out=c, **options),
            np.where(inside, full + 2 * c, c),
        )


def test_trmm_and_trsm_with_every_option(place, dtype, rng):
    for side, uplo, trans, diag in product(SIDES, UPLOS, "NTC", ("non_unit", "unit")):
        a = regular(rng, (2, 4, 4), dtype)
        b = random(rng, (2, 4, 3) if side == "left" else (2, 3, 4), dtype)
        used = in_triangle(4, uplo, -(diag == "unit"))
        triangle = op(np.where(used, a, np.eye(4, dtype=dtype)), trans)
        options = {"side": side, "uplo": uplo, "trans": trans, "diag": diag, "alpha": scalar(dtype)}
        for routine, factor in ((shoal.trmm, triangle), (shoal.trsm, np.linalg.inv(triangle))):
            expected = scalar(dtype) * (factor @ b if side == "left" else b @ factor)
            assert_close(place.call(routine, np.where(used, a, np.nan), b, **options), expected)


def test_a_thread_that_flushes_subnormals_gets_the_same_results(place):
    tiny, one = np.float32([[1e-40]]), np.float32([[1]])
    a, b = place.put(tiny), place.put(one)
    assert torch.set_flush_denormal(True)
    try:
        scaled = shoal.gemm(b, b, alpha=1e-40)
        solved = shoal.solve_triangular(a, a)
    finally:
        torch.set_flush_denormal(False)
    assert np.array_equal(place.get(scaled), tiny)
    assert np.array_equal(place.get(solved), one)
