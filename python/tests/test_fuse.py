"""Fused functions: their calls, their traces and their errors. test_values.py has their bodies."""

import collections
import concurrent.futures
import math

import numpy as np
import pytest
import scipy.linalg
import torch
from support import assert_close, definite, random

import shoal


def kalman(x, p, z, f, q, h, r):
    x = f @ x
    p = f @ p @ f.mT + q
    w = h @ p
    gain = shoal.solve(w @ h.mT + r, w).mT
    return x + gain @ (z - h @ x), p - gain @ w


def filters(rng, batch, n, m, dtype="float64"):
    return (
        *(random(rng, (*batch, n, 1), dtype), definite(rng, (*batch, n, n), dtype)),
        *(
            random(rng, (*batch[-1:], m, 1), dtype),
            np.eye(n, dtype=dtype) + np.eye(n, k=1, dtype=dtype),
        ),
        *(definite(rng, (n, n), dtype), np.eye(m, n, dtype=dtype), definite(rng, (m, m), dtype)),
    )


@pytest.mark.parametrize(("batch", "n"), [((), 6), ((0,), 6), ((2, 150), 6), ((3,), 50)])
def test_a_kalman_step_broadcasts_and_matches_the_unfused_one(place, dtype, rng, batch, n):
    arrays = filters(rng, batch, n, 3, dtype)
    results = shoal.fuse(kalman)(*map(place.put, arrays))
    for result, expected in zip(results, kalman(*arrays), strict=True):
        assert_close(place.get(result), expected)


def test_it_works_in_place_and_in_a_queue(place, rng):
    arrays, step = filters(rng, (40,), 4, 2), shoal.fuse(kalman)
    state = place.put(np.concatenate(arrays[:2], -1))
    x, p, rest = state[..., :1], state[..., 1:], [place.put(each) for each in arrays[2:]]
    step(x, p, *rest, out=(x, p))
    with shoal.Queue(place.device or "cpu") as queue:
        assert step(x, p, *rest, out=(x, p), queue=queue)[1] is p
    expected = kalman(*kalman(*arrays), *arrays[2:])
    assert_close(place.get(state), np.concatenate(expected, -1))


def test_an_out_may_overlap_any_input(place, rng):
    values = random(rng, (50, 2, 2))
    a = place.put(values.copy())
    shoal.fuse(lambda x, first: x @ first)(a[::-1], a[0], out=a)
    assert_close(place.get(a), values[::-1] @ values[0])


def test_lists_have_mixed_sizes_and_one_trace_for_each(place, rng):
    sizes = [3, 1, 0, 3, 12, 1]
    a, v = [definite(rng, (n, n)) for n in sizes], [random(rng, n) for n in sizes]
    scales = random(rng, (6, 1, 1))
    function = shoal.fuse(lambda a, v, scale: (shoal.solve(a, v) * scale[0], np.trace(a)))
    x, traces = function(place.put(a), place.put(v), place.put(scales))
    for i, item in enumerate(place.get(x)):
        assert_close(item, np.linalg.solve(a[i], v[i]) * scales[i, 0])
        assert float(traces[i]) == pytest.approx(np.trace(a[i]))
    function(a[0], v[0], scales[0])
    assert function.cache_info().misses == 4


def test_numbers_change_without_a_new_trace_and_other_arguments_with_one(place):
    traces = []

    @shoal.fuse
    def scaled(a, by, *, shift=0, negated=False):
        traces.append(negated)
        return (-a if negated else a) * by + shift

    a = place.put(np.ones((2, 1, 1), "f"))
    for by in (2, 0.5, 0, np.float32(3)):
        assert place.get(scaled(a, by, shift=by)).tolist() == [[[2 * by]]] * 2
    assert place.get(scaled(a, 2.0, negated=True)).tolist() == [[[-2]]] * 2
    assert traces == [False, True]
    for by, dtype in ((0.1, "f"), (1j, "F"), (np.float64(0.1), "d")):
        assert_close(place.get(scaled(a, by)), np.full((2, 1, 1), by, dtype))


def test_numbers_meet_each_other_in_double_precision_and_in_any_ufunc(place):
    function = shoal.fuse(lambda x, start, end: x * (end - start) / len(x) + np.sin(end - start))
    blocks = place.put([np.ones((n, 1), "f") for n in (1, 2, 4)])
    for step in (1, 2):
        for x in place.get(function(blocks, 1.7e9, 1.7e9 + step)):
            assert_close(x, np.full_like(x, step / len(x) + math.sin(step)))


def test_an_array_of_truth_values_is_a_condition():
    mask = np.array([[True, False]])
    assert shoal.fuse(lambda a, mask: np.where(~mask, a, 0))([[1, 2]], mask).tolist() == [[0, 2]]


def test_the_cache_of_traces_is_bounded():
    function = shoal.fuse(lambda a: a + 1)
    for n in range(600):
        function(np.ones(n))
    assert function.cache_info().currsize == 512
    function.cache_clear()
    assert function.cache_info().currsize == 0


def test_arguments_are_converted_and_results_keep_their_form():
    pair = collections.namedtuple("Pair", "total identity")
    total, identity = result = shoal.fuse(lambda a: pair(a.sum(), np.eye(2)))([[1, 2], [3, 4]])
    assert (type(result), type(total), total, identity.tolist()) == (
        pair,
        np.float64,
        10,
        [[1, 0], [0, 1]],
    )
    assert type(shoal.fuse(lambda a: [a])(np.ones(2))) is list
    w = shoal.fuse(lambda a, b: shoal.eigvalsh(a) * np.sqrt(b))(
        torch.eye(2) + 0j, torch.tensor([4, 9])
    )
    assert (w.dtype, w.tolist()) == (torch.float64, [2, 3])


def test_a_fused_function_may_call_another_and_changes_no_argument():
    @shoal.fuse
    def doubled(a):
        a *= 2
        return a

    a = np.ones((2, 2))
    assert (shoal.fuse(lambda a: doubled(a=a) + a)(a) == 3).all()
    assert (doubled(a) == 2).all()
    assert (a == 1).all()


def test_threads_trace_side_by_side():
    function = shoal.fuse(lambda a: sum(a[i] * i for i in range(len(a))))
    with concurrent.futures.ThreadPoolExecutor(4) as pool:
        totals = pool.map(lambda n: function(np.ones(n)), range(1, 60))
    assert [*totals] == [n * (n - 1) // 2 for n in range(1, 60)]


def test_a_bad_item_is_named_with_the_line_and_out_is_untouched(place, rng):
    def body(a):
        return shoal.inv(a), shoal.cholesky(a)

    values = definite(rng, (40, 3, 3))
    values[7], values[9] = -values[7], 0
    a, outs = place.put(values), tuple(place.put(np.full_like(values, 7)) for _ in "ab")
    line = body.__code__.co_firstlineno + 1
    with pytest.raises(
        shoal.LinAlgError, match=rf"a\[7\] fails at .*:{line}, .* definite"
    ) as caught:
        shoal.fuse(body)(a, out=outs)
    assert caught.value.indices == [(7,), (9,)]
    assert all((place.get(out) == 7).all() for out in outs)

    info = place.put(np.full(40, -1, "i"))
    inverses = place.get(shoal.fuse(body)(a, info=info)[0])
    assert {i: code for i, code in enumerate(place.get(info)) if code} == {7: 2, 9: 1}
    assert np.isnan(inverses[[7, 9]]).all()
    assert_close(inverses[:7], np.linalg.inv(values[:7]))

    queue = shoal.Queue(place.device or "cpu")
    shoal.fuse(body)(a, queue=queue)
    with pytest.raises(shoal.LinAlgError, match=r"a\[7\]"):
        queue.sync()


def store(a):
    np.zeros(2)[0] = a[0, 0]


def add_to_array(a):
    np.zeros((2, 2)).__iadd__(a)


UNTRACEABLE = [
    ("numpy.where", lambda a: a if a[0, 0] > 0 else -a),
    ("numpy.maximum", lambda a: max(a[0, 0], 1)),
    ("numpy.sqrt", lambda a: math.sqrt(a[0, 0])),
    ("numpy.sqrt", lambda a: a[0, 0].item()),
    (".shape", lambda a: range(a[0, 0])),
    ("numpy.where", lambda a: a[a > 0]),
    ("numpy.sin cannot be traced", lambda a: np.sin(a)),
    ("numpy.linalg.eig cannot be traced", lambda a: np.linalg.eig(a)),
    ("numpy.stack", lambda a: np.asarray(a)),
    ("write Shoal's", lambda a: scipy.linalg.expm(a)),
    ("NumPy's functions", lambda a: torch.sqrt(a)),
    ("shoal.solve", lambda a: shoal.lu_factor(a)),
    ("the operator @", lambda a: shoal.gemm(a, a)),
    ("leading axes", lambda a: a[None]),
    ("as a complex array", lambda a: a * 1j),
    ("without that", lambda a: a.sum(dtype="f")),
    ("takes no out=", lambda a: shoal.inv(a, out=a)),
    ("cannot hold integers", lambda a: a.astype(int)),
    ("cannot hold integers", lambda a: np.zeros(2, int, like=a)),
    ("like=x", store),
    ("m = m + v", add_to_array),
]


@pytest.mark.parametrize(("advice", "body"), UNTRACEABLE, ids=[case[0] for case in UNTRACEABLE])
def test_what_cannot_be_traced_says_what_to_write_at_the_users_line(advice, body):
    with pytest.raises(shoal.TraceError) as caught:
        shoal.fuse(body)(np.eye(2))
    line = body.__code__.co_firstlineno + (body.__name__ != "<lambda>")
    assert str(caught.value).startswith(f"{__file__}:{line}: ")
    assert advice in str(caught.value)


def test_a_value_serves_only_its_own_trace():
    kept = []
    shoal.fuse(lambda a: kept.append(a) or a)(np.eye(2))
    with pytest.raises(shoal.TraceError, match="after its fused function has returned"):
        kept[0] + 1
    with pytest.raises(shoal.TraceError, match="another trace"):
        shoal.fuse(lambda a: a + kept[0])(np.eye(2))


A = np.ones((3, 2, 2))
REFUSED = [
    (shoal.TraceError, "returns None", lambda a: None, [A], {}),
    (shoal.TraceError, "returns a condition", lambda a: a > 0, [A], {}),
    (shoal.TraceError, "like=x", lambda a: np.linalg.inv(np.array([[a[0, 0]]])), [A], {}),
    (ValueError, "read-only", lambda a: a.imag.__setitem__(0, 1), [A + 0j], {}),
    (TypeError, "needs an array", lambda a: a, [1.0], {}),
    (TypeError, "a is of type dict", lambda a: a, [{}], {}),
    (TypeError, "a has masked", lambda a: a, [np.ma.masked_equal(A, 1)], {}),
    (TypeError, "must be a tuple of 2", lambda a: (a, a), [A], {"out": A}),
    (TypeError, "never converted", lambda a: a, [A], {"out": A.astype("f")}),
    (ValueError, "overlaps an earlier", lambda a: (a, a), [A], {"out": (A, A[::-1])}),
    (ValueError, "a has a batch of (3,) and b is a list of 2", lambda a, b: a, [A, [*A[:2]]], {}),
    (ValueError, "(2, 2) and (3, 3)", lambda a, b: a @ b, [A, np.eye(3)], {}),
    (ValueError, "for item 1 of the list", lambda a: shoal.inv(a), [[A[0], A[0, :1]]], {}),
    (ValueError, "as many axes as a[0]", lambda a: a, [[A[0], A[0, 0]]], {}),
    (ValueError, "numpy.stack(b)", lambda a, b: a @ b, [A[0], [*A[0]]], {}),
    (ValueError, "more results for some", lambda a: tuple(a), [[A[0], A[0, :1]]], {}),
    (ValueError, "needs a gradient", lambda a: a, [torch.eye(2, requires_grad=True)], {}),
    (ValueError, "the limit is 64", lambda *a: a[0], [A] * 64, {}),
]


@pytest.mark.parametrize(
    ("kind", "text", "body", "arrays", "options"), REFUSED, ids=[x[1] for x in REFUSED]
)
def test_bad_calls_are_refused(kind, text, body, arrays, options):
    with pytest.raises(kind) as caught:
        shoal.fuse(body)(*arrays, **options)
    assert text in str(caught.value)
    assert (A == 1).all()
