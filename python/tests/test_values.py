"""A body gives on values what it gives on NumPy's arrays, item by item."""

import numpy as np
import pytest
from support import assert_close, random, regular, run_script

import shoal

CONSTANT = np.arange(12.0).reshape(4, 3) % 5


def assignments(a, t, v):
    m = np.zeros((4, 4), a.dtype, like=a)
    m[0, 1], m[1][2] = v[0], 2
    m[2:, :3] += t[:2]
    m[::-1, 3] = v
    m[[0, 1], [0, 1]] = v[2:]
    row, copy, element = m[1], m[[1]], m[1, 1]
    row *= 3
    element += 1
    m.T[0] -= v
    m[1:] = m[:-1]
    m @= a
    np.fill_diagonal(m, v)
    return m, row, copy, element


def masks(a, t, v):
    t = t.copy()
    t[t.real < 0] = 0
    return t, np.where(np.eye(4) > 0, a, v)


def factors(a, t, v):
    w, vectors = np.linalg.eigh(a, "U")
    u, s, vh = np.linalg.svd(t)
    q, r = np.linalg.qr(t, "complete")
    rest = u[:, 3:] @ u[:, 3:].conj().T, q[:, 3:] @ q[:, 3:].conj().T
    return w, (vectors * w) @ vectors.conj().T, s, (u[:, :3] * s) @ vh, q @ r, *rest


def with_scipys_names(a, t, v):
    factor = shoal.cho_factor(a @ a.conj().T)
    return shoal.cho_solve(factor, v), shoal.solve_triangular(a, t, "C", True, True)


# Of a square a, a tall t and a vector v.
ANY = {
    "arithmetic": lambda a, t, v: (a * a - v, 2 / a + v[:, None], -t / t[0], +v, a / 3, 1 - t),
    "powers": lambda a, t, v: (a**2, v**0, t**5, (a + 3) ** -2, np.square(v)),
    "products": lambda a, t, v: (a @ t, v @ t, a @ v, v @ v, t[:, :0] @ t[:0], t[:1, :1] @ t[:1]),
    "dots": lambda a, t, v: (a.dot(v), np.vdot(v, a[0]), np.outer(v, t[0]), np.cross(t, v[:3])),
    "more products": lambda a, t, v: (np.inner(t.T, a), np.kron(t[:2], v), np.linalg.trace(a)),
    "constants": lambda a, t, v: (a @ CONSTANT, CONSTANT * t, [1, 0, 2, 0] @ a, a + np.eye(4)),
    "slices": lambda a, t, v: (a[1], a[:, -1], a[1:3, ::-2], t[-1, -1], v[None], t[..., 1], t[4:]),
    "lists of indices": lambda a, t, v: (a[[3, 0]], a[[0, 1], [2, 2]], t[CONSTANT > 2], v[[1, 1]]),
    "turns": lambda a, t, v: (t.T, t.mT.conj(), t.reshape(2, 6), t.T.ravel(), np.roll(t, 1, 0)),
    "triangles": lambda a, t, v: (
        np.tril(t),
        np.triu(a, 1),
        np.diag(v),
        t.diagonal(),
        np.diag(t, -1),
    ),
    "joins": lambda a, t, v: (
        np.hstack([a, t]),
        np.stack([v, a[0]], 1),
        np.block([[t, v[:, None]], [v]]),
    ),
    "nests": lambda a, t, v: (np.array([[1, v[0]], [v[1], 0]]) @ t[:2], [v[2], 1, 0] * t),
    "makers": lambda a, t, v: (np.zeros_like(t), np.ones_like(v), np.full_like(a, v[0])),
    "sums": lambda a, t, v: (t.sum(), t.sum(0), t.sum(-1, keepdims=True), t.mean(1), t.trace()),
    "empty sums": lambda a, t, v: (t[:0].sum(), t[:0].sum(0), t[:0].prod(0), t.prod(), t.prod(1)),
    "norms": lambda a, t, v: (np.linalg.norm(t), np.linalg.norm(t, axis=1), np.linalg.norm(v, 1)),
    "parts": lambda a, t, v: (t.real, t.imag, abs(t), np.sqrt(abs(v)), np.where(v == v[1], v, 0)),
    "solves": lambda a, t, v: (np.linalg.solve(a, v), shoal.solve(a, t), np.linalg.inv(a)),
    "determinants": lambda a, t, v: (np.linalg.det(a), *np.linalg.slogdet(a[::-1])),
    "cholesky": lambda a, t, v: [
        np.linalg.cholesky(a @ a.conj().T, upper=x) for x in (False, True)
    ],
    "least squares": lambda a, t, v: (np.linalg.pinv(a[:3]), *np.linalg.lstsq(a[:, :3], v)[:2]),
    **{body.__name__: body for body in (assignments, masks, factors, with_scipys_names)},
}
REAL = {
    "functions": lambda a, t, v: (np.exp(t), np.log(abs(t)), np.sign(t), np.hypot(a, v)),
    "fractional powers": lambda a, t, v: (abs(t) ** 1.5, abs(v) ** 0.5, 2**v, t ** (v[0] * 0 + 3)),
    "extremes": lambda a, t, v: (t.max(), t.min(0), np.maximum(a, v), t.clip(-0.5, v[0] ** 2)),
    "choices": lambda a, t, v: (np.where((a > v) & ~(a >= 1) | (v <= -1), a, 0.5), (t != 0) * t),
    "counts": lambda a, t, v: (
        (t > 0).sum() * v,
        np.where((t < 1).all(1), v, 0),
        (t > 2).any() * v,
    ),
    "not finite": lambda a, t, v: [
        np.where(test(np.stack([v, v / 0, v * np.nan])), v, 0)
        for test in (np.isnan, np.isinf, np.isfinite)
    ],
}


def check(body, dtype, put=np.asarray, get=np.asarray):
    rng = np.random.default_rng(3)
    a, t = regular(rng, (20, 4, 4), dtype), random(rng, (20, 4, 3), dtype)
    v = random(rng, (20, 4, 1), dtype)
    results = shoal.fuse(lambda a, t, v: body(a, t, v[:, 0]))(put(a), put(t), put(v))
    with np.errstate(all="ignore"):
        items = [body(*item) for item in zip(a, t, v[..., 0], strict=True)]
    for result, expected in zip(results, map(np.array, zip(*items, strict=True)), strict=True):
        # A captured constant takes the precision of the arguments.
        assert_close(
            get(result), expected.astype(dtype if expected.dtype.kind == "c" else a.real.dtype)
        )


@pytest.mark.parametrize("name", ANY)
def test_in_every_dtype(place, dtype, name):
    check(ANY[name], dtype, place.put, place.get)


@pytest.mark.parametrize("name", REAL)
@pytest.mark.parametrize("real", ["f", "d"])
def test_in_real_dtypes(place, real, name):
    check(REAL[name], real, place.put, place.get)


@pytest.mark.parametrize("way", ["code", "lanes", "steps"])
def test_in_each_way_of_the_cpu(way):
    script = """
        from test_values import ANY, REAL, check
        for body in ANY.values():
            check(body, "d"), check(body, "F")
        for body in REAL.values():
            check(body, "d"), check(body, "f")
    """
    run_script(script, SHOAL_FUSE=way)


@pytest.mark.parametrize("order", [3, 60])
@pytest.mark.parametrize("other", [0, 1j])
def test_infinities_and_nans_go_through_elements_as_in_numpy(order, other):
    def body(a, z):
        parts = (a + z).real, (a + z).imag, 1 / a * 2, np.where(1 / a > 1, 1, 0) + a * 0
        return *parts, np.triu(a) / np.triu(a), np.eye(order) * a

    a = np.resize([0, np.inf, np.nan, 2, -np.inf], (30, order, order))
    with np.errstate(all="ignore"):
        np.testing.assert_equal(shoal.fuse(body)(a, other), body(a, other))


def test_powers_at_the_edges():
    edges = np.array([-np.inf, -3, -2, -1, -0.5, 0, 0.5, 1, 2, 3, 2.0**53, np.inf, np.nan])
    with np.errstate(all="ignore"):
        expected = edges[:, None] ** edges
    result = shoal.fuse(lambda x: x[:, None] ** x)(edges)
    np.testing.assert_allclose(result, expected, rtol=1e-14)


def test_seeded_indices_read_and_write_as_numpys_do(rng):
    def index(size):
        start, stop = rng.integers(-size, size + 1, 2)
        choices = int(start) % size, slice(start, stop, rng.choice([1, 1, 2, -1])), slice(None)
        return (*choices, rng.permutation(size)[:3])[rng.integers(4)]

    def body(a, keys):
        a = a.copy()
        for turned, key in keys:
            view = a.T if turned else a
            view[key] = 2 * a[key] + a[0, 1]
        return a

    a = random(rng, (9, 5, 5))
    for _ in range(40):
        keys = [(rng.random() < 0.3, (index(5), index(5))) for _ in range(4)]
        result = shoal.fuse(lambda a, keys=keys: body(a, keys))(a)
        assert_close(result, np.array([body(item, keys) for item in a]))
