"""Each function against NumPy's or SciPy's, on seeded dtypes, shapes, strides and keywords."""

import itertools
import warnings

import numpy as np
import pytest
import scipy.linalg
from support import adjoint, assert_close, random

import shoal

ROUNDS = 40
DTYPES = ("f", "d", "F", "D", ">d", "i1", "i4", "i8")
BATCHES = ((), (), (1,), (3,), (0,), (2, 3), (70,))
ORDERS = (0, 1, 2, 3, 4, 5, 9, 17, 33)


class Draw:
    """One round's arguments."""

    def __init__(self, rng):
        self.rng = rng
        self.batch, self.n, self.m = self.pick(BATCHES), self.pick(ORDERS), self.pick(ORDERS)

    def pick(self, choices):
        return choices[self.rng.integers(len(choices))]

    def flag(self):
        return self.pick((False, True))

    def strided(self, x):
        """The same elements, with their axes in any order, and gaps or reversals in some."""
        order = self.rng.permutation(x.ndim) if self.flag() else np.arange(x.ndim)
        steps = [self.pick((1, 1, 2, -1)) for _ in order]
        room = np.zeros([x.shape[i] * abs(steps[i]) for i in order], x.dtype)
        view = room.transpose(np.argsort(order))[
            (*(slice(None, None, step) for step in steps), ...)
        ]
        view[...] = x
        return view

    def array(self, *shape, diagonal=0, hermitian=False):
        dtype = np.dtype(self.pick(DTYPES))
        x = random(self.rng, shape, "D" if dtype.kind == "c" else "d")
        x = np.round(x).clip(-1, 1) if dtype.kind == "i" else x
        x = np.tril(x, -1) + adjoint(np.tril(x, -1)) if hermitian else x
        return self.strided((x + diagonal * np.eye(*shape[-2:]) if diagonal else x).astype(dtype))

    def matrices(self):
        return self.array(*self.batch, self.m, self.n)

    def regular(self, **options):
        return self.array(*self.batch, self.n, self.n, diagonal=3 * self.n + 3, **options)

    def right(self, rows):
        """A vector, a matrix or a stack that broadcasts with the batch."""
        batch = self.pick(((), self.batch, self.batch[-1:], (2, *(1,) * len(self.batch))))
        return self.array(rows) if self.flag() else self.array(*batch, rows, self.pick((0, 1, 3)))


def put(place, x):
    """Shoal's arrays hold only some dtypes, so the others are first converted as NumPy would."""
    is_held = x.dtype.char in "fdFDi" and x.dtype.isnative
    return x if place.device is None else place.put(x if is_held else x.astype("d"))


def get(place, x):
    return np.asarray(x) if place.device is None else x.numpy()


def rounds(rng):
    return (Draw(rng) for _ in range(ROUNDS))


def compare(place, ours, theirs, *arrays, **options):
    placed = [put(place, x) for x in arrays]
    before = [x.copy() for x in arrays]
    result = ours(*placed, **options)
    expected = theirs(*(get(place, x) for x in placed), **options)
    np.testing.assert_equal(arrays, before)
    if place.device is None:
        assert type(result).__name__ == type(expected).__name__
    if isinstance(expected, tuple):
        assert result._fields == expected._fields
        return [get(place, x) for x in result], [np.asarray(x) for x in expected]
    return get(place, result), np.asarray(expected)


def by_item(function, *cores):
    """SciPy refuses empty batches, and older ones all batches. So each item goes by itself."""

    def apply(*arrays, **options):
        axes = [min(core, x.ndim) for core, x in zip(cores, arrays, strict=True)]
        items = [x.shape[x.ndim - core :] for x, core in zip(arrays, axes, strict=True)]
        batch = np.broadcast_shapes(
            *(x.shape[: x.ndim - k] for x, k in zip(arrays, axes, strict=True))
        )
        whole = [np.broadcast_to(x, batch + item) for x, item in zip(arrays, items, strict=True)]
        result = np.empty(batch + items[-1], np.result_type("f", *(x.dtype for x in arrays)))
        for index in np.ndindex(batch):
            with warnings.catch_warnings():
                warnings.simplefilter("ignore", DeprecationWarning)  # of small integers
                result[index] = function(*(x[index] + 0 for x in whole), **options)
        return result

    return apply


def assert_orthonormal(columns):
    gram = adjoint(columns) @ columns
    assert_close(gram, np.broadcast_to(np.eye(gram.shape[-1], dtype=gram.dtype), gram.shape))


def assert_alike(results, expected):
    assert [(x.shape, x.dtype) for x in results] == [(x.shape, x.dtype) for x in expected]


def assert_near(product, a):
    assert_close(product, a.astype(product.dtype))


def test_matmul(place, rng):
    for draw in rounds(rng):
        a, b = draw.array(draw.n) if draw.flag() else draw.matrices(), draw.right(draw.n)
        product, expected = compare(place, shoal.matmul, np.matmul, a, b)
        if expected.dtype.kind == "i":
            assert product.dtype == (expected.dtype if place.device is None else "d")
            np.testing.assert_array_equal(product, expected)
        else:
            assert_close(product, expected)


def test_solve_and_inv(place, rng):
    for draw in rounds(rng):
        a = draw.regular()
        assert_close(*compare(place, shoal.solve, np.linalg.solve, a, draw.right(draw.n)))
        assert_close(*compare(place, shoal.inv, np.linalg.inv, a))


@pytest.mark.parametrize("assume_a", ["gen", "pos", "sym", "her", "lower triangular"])
def test_solve_with_scipys_keywords(place, rng, assume_a):
    a = random(rng, (3, 4, 4), "D") + 9 * np.eye(4)
    a[:, range(4), range(4)] = 9
    b = random(rng, (4, 2))
    for lower, transposed in itertools.product((False, True), repeat=2):
        half = np.tril(a, -1) if lower else np.triu(a, 1)
        mirror = half.swapaxes(1, 2) if assume_a == "sym" else adjoint(half)
        whole = {"gen": a, "lower triangular": np.tril(a)}.get(
            assume_a, half + mirror + 9 * np.eye(4)
        )
        options = {"assume_a": assume_a, "lower": lower, "transposed": transposed}
        x = place.call(shoal.solve, a, b, check_finite=True, overwrite_a=True, **options)
        assert_close(x, np.linalg.solve(whole.swapaxes(1, 2) if transposed else whole, b))


def test_cholesky(place, rng):
    for draw in rounds(rng):
        a = draw.regular(hermitian=True)
        assert_close(*compare(place, shoal.cholesky, np.linalg.cholesky, a, upper=draw.flag()))


def test_det_and_slogdet(place, rng):
    for draw in rounds(rng):
        a = draw.regular()[..., ::-1, :]
        for pair in zip(*compare(place, shoal.slogdet, np.linalg.slogdet, a), strict=True):
            assert_close(*pair)
        assert_close(*compare(place, shoal.det, np.linalg.det, a[..., -9:, :9]))


def test_eigh_and_eigvalsh(place, rng):
    for draw in rounds(rng):
        a, uplo = draw.array(*draw.batch, draw.n, draw.n), draw.pick("LUlu")
        (w, v), expected = compare(place, shoal.eigh, np.linalg.eigh, a, UPLO=uplo)
        assert_alike((w, v), expected)
        assert_close(w, expected[0])
        assert_orthonormal(v)
        assert_close(*((y * x[..., None, :]) @ adjoint(y) for x, y in ((w, v), expected)))
        assert_close(*compare(place, shoal.eigvalsh, np.linalg.eigvalsh, a, UPLO=uplo))


def test_svd_and_svdvals(place, rng):
    for draw in rounds(rng):
        options = {"full_matrices": draw.flag(), "hermitian": draw.pick((False, False, True))}
        a = draw.regular(hermitian=True) if options["hermitian"] else draw.matrices()
        (u, s, vh), expected = compare(place, shoal.svd, np.linalg.svd, a, **options)
        assert_alike((u, s, vh), expected)
        assert_close(s, expected[1])
        assert_orthonormal(u)
        assert_orthonormal(adjoint(vh))
        k = s.shape[-1]
        assert_near((u[..., :k] * s[..., None, :]) @ vh[..., :k, :], a)
        assert_close(*compare(place, shoal.svd, np.linalg.svd, a, compute_uv=False, **options))
        assert_close(*compare(place, shoal.svdvals, np.linalg.svdvals, a))


def test_qr(place, rng):
    for draw in rounds(rng):
        a = draw.matrices()
        (q, r), expected = compare(
            place, shoal.qr, np.linalg.qr, a, mode=draw.pick(("reduced", "complete"))
        )
        assert_alike((q, r), expected)
        assert_orthonormal(q)
        assert_near(q @ r, a)
        assert (np.triu(r) == r).all()
        a = draw.array(*draw.batch, draw.m, draw.n, diagonal=20)
        assert_close(*compare(place, shoal.qr, np.linalg.qr, a, mode="r"))
        a = a[..., :6, :5]
        for ours, theirs in zip(
            shoal.qr(put(place, a), "raw"), np.linalg.qr(a, "raw"), strict=True
        ):
            assert_close(get(place, ours), theirs)


def of_low_rank(draw):
    """With small integers, so that the rank is exact in every dtype."""
    left = draw.rng.integers(-1, 2, (*draw.batch, draw.m, 2))
    return (left @ draw.rng.integers(-1, 2, (2, draw.n))).astype(draw.pick(DTYPES))


def test_pinv(place, rng):
    for draw in rounds(rng):
        cuts = draw.rng.uniform(0.1, 0.9, draw.batch)
        for a, options in (
            (draw.array(*draw.batch, draw.m, draw.n, diagonal=20), {}),
            (draw.array(*draw.batch, draw.m, draw.n, diagonal=20), {"rtol": None}),
            (draw.regular(hermitian=True), {"hermitian": True}),
            (of_low_rank(draw), {"rcond": 1e-5}),
            (random(rng, (*draw.batch, draw.m, draw.n)), {draw.pick(("rcond", "rtol")): cuts}),
        ):
            floats = a.astype("d") if a.dtype.kind == "i" else a  # NumPy's rtol takes no integers
            inverse, expected = compare(place, shoal.pinv, np.linalg.pinv, floats, **options)
            assert_close(inverse, expected if expected.size else expected.astype(inverse.dtype))
        a = of_low_rank(draw)
        assert_near(get(place, shoal.pinv(put(place, a))), np.linalg.pinv(a.astype("D"), 1e-9).real)


def test_lstsq(place, rng):
    for draw in rounds(rng):
        a = (
            of_low_rank(draw)
            if draw.flag()
            else draw.array(*draw.batch, draw.m, draw.n, diagonal=20)
        )
        b, rcond = draw.right(draw.m), draw.pick((None, 1e-6))
        results = [get(place, x) for x in shoal.lstsq(put(place, a), put(place, b), rcond)]
        batch = results[2].shape
        assert batch == np.broadcast_shapes(a.shape[:-2], b.shape[:-2])
        a, b = np.broadcast_to(a, batch + a.shape[-2:]), np.broadcast_to(b, batch + b.shape[-2:])
        for index in itertools.islice(np.ndindex(batch), 5):
            x, residuals, rank, s = (each[index] for each in results)
            expected = np.linalg.lstsq(a[index], b[index], rcond)
            assert_close(x, expected[0])
            assert (rank, rank.dtype) == (expected[2], np.int32)
            assert_close(s, expected[3])
            if batch and draw.m > draw.n and rank < draw.n:
                errors = (b[index] - a[index] @ x).reshape(draw.m, -1 if x.size else len(residuals))
                assert_near(residuals, (abs(errors) ** 2).sum(0))
            elif draw.n > 0:
                assert_close(residuals, expected[1])


def test_solve_triangular(place, rng):
    theirs = by_item(scipy.linalg.solve_triangular, 2, 2)
    for draw in rounds(rng):
        options = {"trans": draw.pick((0, 1, 2, "N", "T", "C")), "lower": draw.flag()}
        options |= {"unit_diagonal": draw.n < 5 and draw.flag(), "check_finite": draw.flag()}
        a, b = draw.regular(), draw.right(draw.n)
        assert_close(*compare(place, shoal.solve_triangular, theirs, a, b, **options))


def test_cho_factor_and_cho_solve(place, rng):
    factor = by_item(lambda a, lower: scipy.linalg.cholesky(a, lower), 2)
    solve = by_item(lambda c, b, lower: scipy.linalg.cho_solve((c, lower), b), 2, 2)
    for draw in rounds(rng):
        a, b, lower = draw.regular(hermitian=True), draw.right(draw.n), draw.flag()
        c, expected = compare(
            place, lambda a, lower: shoal.cho_factor(a, lower)[0], factor, a, lower=lower
        )
        assert_close(c, expected)
        assert shoal.cho_factor(a, lower)[1] is lower
        assert_close(
            *compare(
                place, lambda c, b, lower: shoal.cho_solve((c, lower), b), solve, c, b, lower=lower
            )
        )


def test_lu_factor_and_lu_solve(place, rng):
    for draw in rounds(rng):
        a, b, trans = draw.regular()[..., ::-1, :], draw.right(draw.n), draw.pick((0, 1, 2))
        factors = shoal.lu_factor(put(place, a))
        lu, piv = (get(place, x) for x in factors)
        assert (piv.shape, piv.dtype) == (a.shape[:-1], np.int32)
        given = get(place, put(place, a)), get(place, put(place, b))
        assert_close(lu, by_item(lambda a: scipy.linalg.lu_factor(a)[0], 2)(given[0]))
        theirs = by_item(
            lambda a, b, t=trans: scipy.linalg.lu_solve(scipy.linalg.lu_factor(a), b, t), 2, 2
        )
        x, expected = get(place, shoal.lu_solve(factors, put(place, b), trans)), theirs(*given)
        assert x.dtype == expected.dtype
        assert_close(
            x.astype(np.result_type(lu, "F") if x.dtype.kind == "c" else lu.real.dtype),
            expected.astype(np.result_type(lu, "F") if x.dtype.kind == "c" else lu.real.dtype),
        )


def test_factors_go_to_and_from_scipy(rng):
    a, b = random(rng, (2, 4, 4)) + 9 * np.eye(4), random(rng, 4)
    a, expected = a + adjoint(a), np.linalg.solve(a + adjoint(a), b)
    for first, second in ((shoal, scipy.linalg), (scipy.linalg, shoal)):
        assert_close(second.lu_solve(first.lu_factor(a), b), expected)
        assert_close(second.cho_solve(first.cho_factor(a), b), expected)
        assert_close(second.cho_solve(first.cho_factor(a[0], True), b), expected[0])
    assert shoal.lu_solve(([[2, 0], [0, 4]], [1, 1]), [4, 8]).tolist() == [4, 1]


def test_a_singular_lu_factor_warns_and_still_gives_the_factors():
    a = np.array([np.eye(2), np.ones((2, 2))])
    with pytest.warns(scipy.linalg.LinAlgWarning, match=r"a\[1\] is singular") as caught:
        lu, _ = shoal.lu_factor(a, out=a)
    assert caught[0].filename == __file__
    assert lu[1].tolist() == [[1, 1], [1, 0]]
