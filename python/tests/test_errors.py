import numpy as np
import pytest
import torch
from numpy.lib.stride_tricks import as_strided
from support import run_script

import shoal

A = np.tile(np.eye(3), (2, 1, 1))
PIVOTS = np.zeros((2, 3), np.int32)
LONG = PIVOTS.astype(np.int64)
MASKED = np.ma.masked_equal(A, 0)
TRACKED = torch.eye(3, requires_grad=True)


def read_only(x):
    view = x.view()
    view.flags.writeable = False
    return view


REFUSED = [
    (TypeError, "gemm: a has the dtype int64", lambda o: shoal.gemm(A.astype(int), A, out=o)),
    (TypeError, "a has the dtype int32", lambda o: shoal.potrf(A.astype("int32"), out=o)),
    (TypeError, "a has the dtype >f8", lambda o: shoal.potrf(A.astype(">f8"), out=o)),
    (TypeError, "dtype torch.bfloat16", lambda o: shoal.potrf(torch.eye(3).bfloat16(), out=o)),
    (TypeError, "b is float32, but a is float64", lambda o: shoal.trsm(A, A.astype("f"), out=o)),
    (TypeError, "a[1] is float32, but a[0]", lambda o: shoal.potrf([A[0], A[1].astype("f")])),
    (TypeError, "a[0] is of type list", lambda o: shoal.potrf(A.tolist(), out=o)),
    (
        TypeError,
        "single precision, which is unsupported",
        lambda o: shoal.inv(A.astype("half"), out=o),
    ),
    (TypeError, "which is unsupported in", lambda o: shoal.inv(torch.eye(3).bfloat16())),
    (TypeError, "unsupported in linalg", lambda o: shoal.cho_factor(A.astype("g"), out=o)),
    (TypeError, "a has the dtype object", lambda o: shoal.inv(A.astype(object), out=o)),
    (TypeError, "but the result is float32", lambda o: shoal.inv(A.astype("f"), out=o)),
    (TypeError, "but the result is int64", lambda o: shoal.matmul(*[A.astype(int)] * 2, out=o)),
    (TypeError, "out[0] is float32", lambda o: shoal.eigh(A, out=(PIVOTS.astype("f"), o))),
    (TypeError, "out must be a tuple of 2", lambda o: shoal.qr(A, out=o)),
    (TypeError, "a has masked elements", lambda o: shoal.inv(MASKED.astype(int), out=o)),
    (TypeError, "b has masked elements", lambda o: shoal.matmul(LONG, MASKED.astype(int))),
    (TypeError, "piv has the dtype float64", lambda o: shoal.lu_solve((A, A[:, 0]), A, out=o)),
    (ValueError, "pivots has a 2147483647", lambda o: shoal.lu_solve((A, LONG + 2**32), A, out=o)),
    (ValueError, "a is no array", lambda o: shoal.inv([[1, 2], [3]], out=o)),
    (ValueError, "overlaps an earlier entry", lambda o: shoal.qr(A, out=(o, o))),
    (ValueError, "UPLO argument", lambda o: shoal.eigh(A, "lower")),
    (ValueError, "mode is 'full'", lambda o: shoal.qr(A, "full")),
    (ValueError, "assume_a is 'banded'", lambda o: shoal.solve(A, A, assume_a="banded", out=o)),
    (ValueError, "can't be both set", lambda o: shoal.pinv(A, 0.1, rtol=0.1, out=o)),
    (ValueError, "same for all items", lambda o: shoal.cho_solve((A, [True, False]), A, out=o)),
    (ValueError, "cannot go with out=", lambda o: shoal.inv(TRACKED, out=o)),
    (ValueError, "pinv gives no gradient", lambda o: shoal.pinv(TRACKED)),
    (np.linalg.LinAlgError, "which is not square", lambda o: shoal.eigh(A[..., :2])),
    (np.linalg.LinAlgError, "must be a square matrix", lambda o: shoal.det(A[..., :2])),
    (np.linalg.LinAlgError, "a has the shape ()", lambda o: shoal.svd(1.0)),
    (np.linalg.LinAlgError, "Incompatible dimensions", lambda o: shoal.lstsq(A, A[:, :2])),
    (TypeError, "b is of type NoneType", lambda o: shoal.solve(A, None, out=o)),
    (TypeError, "alpha is complex", lambda o: shoal.trsm(A, A, alpha=1j, out=o)),
    (TypeError, "alpha is of type str", lambda o: shoal.gemm(A, A, alpha="2", out=o)),
    (TypeError, "alpha must be real", lambda o: shoal.herk(A + 0j, alpha=1j)),
    (TypeError, "queue is of type str", lambda o: shoal.inv(A, out=o, queue="cpu")),
    (TypeError, "out must be a list", lambda o: shoal.inv([*A], out=o)),
    (TypeError, "pivots is float64", lambda o: shoal.getri(A, A[:, 0], out=o)),
    (TypeError, "out is float64, but x is float32", lambda o: shoal.copy(A.astype("f"), out=o)),
    (TypeError, "the dtype int64", lambda o: shoal.zeros(3, int)),
    (TypeError, "device is of type int", lambda o: shoal.Queue(0)),
    (ValueError, "a has the shape (3,)", lambda o: shoal.inv(A[0, 0], out=o)),
    (ValueError, "a[0] has the shape (2, 3, 3)", lambda o: shoal.potrf([A], out=[o])),
    (ValueError, "of 3x2, which is not square", lambda o: shoal.solve(A[..., :2], A, out=o)),
    (ValueError, "a is 2x2 and b has matrices of 3x3", lambda o: shoal.trsm(np.eye(2), A, out=o)),
    (ValueError, "a[1] is 3x2 and b is 3x3", lambda o: shoal.matmul([A[0], A[0, :, :2]], A[0])),
    (
        ValueError,
        "batch of (2,) and b has a batch of (3,)",
        lambda o: shoal.solve(A, np.ones((3, 3, 3))),
    ),
    (ValueError, "a is a list of 1 and b", lambda o: shoal.matmul([A[0]], A)),
    (
        ValueError,
        "out has the shape (2, 3, 3), but the result (3, 3)",
        lambda o: shoal.inv(A[0], out=o),
    ),
    (ValueError, "out is a list of 2", lambda o: shoal.inv([A[0]], out=[*o])),
    (ValueError, "pivots has the shape (3,)", lambda o: shoal.getrs(A, PIVOTS[0], A, out=o)),
    (
        ValueError,
        "pivots has a 3 for a matrix of 3",
        lambda o: shoal.getrs(A, PIVOTS + 3, A, out=o),
    ),
    (ValueError, "pivots has a -1", lambda o: shoal.getri([*A], [*PIVOTS - 1], out=[*o])),
    (TypeError, "pivots must be a list of 2", lambda o: shoal.getri([*A], PIVOTS, out=[*o])),
    (TypeError, "no comparison", lambda o: shoal.zeros(()) != 0),
    (TypeError, "no truth value", lambda o: bool(shoal.zeros(2))),
    (TypeError, "(0,) has no single value", lambda o: float(shoal.zeros(0))),
    (TypeError, "a has masked elements", lambda o: shoal.matmul(MASKED, A, out=o)),
    (TypeError, "b[1] has masked", lambda o: shoal.solve(A, [A[0], MASKED[1]], out=[*o])),
    (TypeError, "out has masked", lambda o: shoal.inv(A, out=np.ma.array(o, mask=A))),
    (TypeError, "x has masked", lambda o: shoal.copy(MASKED, out=o)),
    (TypeError, "to_device: x has masked", lambda o: shoal.to_device(np.ma.masked)),
    (TypeError, "from_dlpack: x has masked", lambda o: shoal.from_dlpack(MASKED)),
    (TypeError, "pivots has masked", lambda o: shoal.getri(A, np.ma.masked_equal(PIVOTS, 0))),
    (TypeError, "alpha has masked", lambda o: shoal.gemm(A, A, alpha=np.ma.array(2.0, mask=True))),
    (TypeError, "no memory of its own", lambda o: shoal.inv(torch._efficientzerotensor((2, 2)))),
    (TypeError, "pivots has the dtype int64, but must be int32", lambda o: shoal.getri(A, LONG)),
    (
        TypeError,
        "pivots[0] has the dtype int64, but must be int32",
        lambda o: shoal.getri([*A], [*LONG]),
    ),
    (
        TypeError,
        "torch.int64, but must be int32",
        lambda o: shoal.potrf(A, info=torch.tensor([0, 0])),
    ),
    (TypeError, "complex128 or int32", lambda o: shoal.to_device(LONG)),
    (ValueError, "65 axes", lambda o: shoal.zeros((1,) * 64)[None]),
    (ValueError, "info has the shape (2, 3)", lambda o: shoal.potrf(A, info=PIVOTS, out=o)),
    (ValueError, "info lies within", lambda o: shoal.potrf(A, info=o.view("i")[1, 1, :2], out=o)),
    (ValueError, "info lies within", lambda o: shoal.getrf(o, info=o.view("i")[1, 1, :2])),
    (ValueError, "out is read-only", lambda o: shoal.inv(A, out=read_only(o))),
    (ValueError, "out is read-only", lambda o: shoal.inv(A, out=shoal.from_dlpack(read_only(o)))),
    (ValueError, "out[0] overlaps out[1]", lambda o: shoal.inv([*A], out=[o[0], o[0].T])),
    (ValueError, "overlap", lambda o: shoal.solve(A, A, out=as_strided(o, A.shape, (72, 8, 8)))),
    (ValueError, "uplo is 'R', but must be one of", lambda o: shoal.potrf(A, uplo="R", out=o)),
    (ValueError, "trans is 3", lambda o: shoal.solve_triangular(A, A, 3, out=o)),
    (ValueError, "trans must be 'N' or 'C'", lambda o: shoal.herk(A + 0j, trans="T")),
    (ValueError, "there must be an out=", lambda o: shoal.gemm(A, A, beta=1)),
    (
        ValueError,
        "b is on sim:0, but a is on cpu:0",
        lambda o: shoal.solve(A, shoal.to_device(A, "sim"), out=o),
    ),
    (
        ValueError,
        "but the queue is on sim:0",
        lambda o: shoal.inv(A, out=o, queue=shoal.Queue("sim")),
    ),
    (
        ValueError,
        "device is sim:1",
        lambda o: shoal.zeros(1, device="sim:1", queue=shoal.Queue("sim")),
    ),
    (ValueError, "cannot share it", lambda o: shoal.from_dlpack(np.zeros((3, 3), "d,f")["f0"])),
    (ValueError, "out[0] overlaps out[1]", lambda o: shoal.matmul([*A], A, out=[o[1], o[1]])),
    (
        ValueError,
        "out[0] overlaps out[1]",
        lambda o: shoal.syrk([*A], out=[o[0], o.reshape(6, 3)[2:5]]),
    ),
    (
        ValueError,
        "out overlaps itself",
        lambda o: shoal.inv(A, out=as_strided(o, A.shape, (64, 24, 8))),
    ),
    (
        ValueError,
        "info overlaps itself",
        lambda o: shoal.potrf(A, info=as_strided(PIVOTS, (2,), (0,))),
    ),
    (ValueError, "info lies within", lambda o: shoal.getrf(o, info=o.view("i")[:, 0, 0])),
    (ValueError, "gradient", lambda o: shoal.potrf(TRACKED)),
    (ValueError, "conjugate", lambda o: shoal.potrf((torch.eye(3) * 1j).conj())),
    (ValueError, "resolve_neg", lambda o: shoal.potrf((torch.eye(3) * 1j).conj().imag)),
    (ValueError, "negative size", lambda o: shoal.empty((2, -1))),
    (ValueError, "too large", lambda o: shoal.empty((2**40, 0, 2**40))),
    (ValueError, "abacus", lambda o: shoal.Device("abacus")),
    (ValueError, "stream= is for CUDA", lambda o: shoal.Queue("cpu", stream=7)),
    (MemoryError, "out of device memory", lambda o: shoal.empty(2**45, device="sim")),
    (shoal.Unavailable, "cannot open sim:9", lambda o: shoal.Device("sim:9")),
]


@pytest.mark.parametrize(("kind", "text", "call"), REFUSED, ids=[case[1] for case in REFUSED])
def test_bad_input_is_named_and_nothing_is_written(kind, text, call):
    out = np.full(A.shape, 7.0)
    with pytest.raises(kind) as caught:
        call(out)
    assert text in str(caught.value)
    assert (out == 7).all()


def test_a_masked_array_that_hides_nothing_is_an_array():
    assert (shoal.inv(np.ma.masked_invalid(A)) == A).all()


def test_a_failure_that_only_a_wait_of_the_package_has_met_is_printed():
    script = """
        import contextlib, shoal
        queue = shoal.Queue("sim")
        x = shoal.syrk(shoal.zeros((2, 2), queue=queue), queue=queue)
        with contextlib.suppress(shoal.DeviceError):
            {}
        """
    for wait in ("pass", "queue.sync()", "queue.record().sync()", "x.numpy()"):
        log = run_script(script.format(wait), SHOAL_SIM="fail_operation=2")
        assert log.count("no sync() saw it") == (wait == "pass"), wait


def test_sim_reports_arithmetic_on_what_was_never_written():
    with pytest.raises(shoal.Hazard, match="uninitialised"):
        shoal.syrk(shoal.empty((3, 3), device="sim"))


def test_a_device_without_fp64_leaves_out_untouched():
    run_script(
        """
        import numpy as np, pytest, shoal
        a, out = shoal.to_device([np.eye(2), np.full((2, 2), 7.0)], "sim")
        with pytest.raises(shoal.Unsupported, match="sim:0"):
            shoal.trsm(a, a, out=out)
        assert (out.numpy() == 7).all()
        """,
        SHOAL_SIM="fp64=off",
    )


def test_a_failure_of_the_device_is_raised_and_then_it_works_again():
    run_script(
        """
        import pytest, shoal
        queue = shoal.Queue("sim")
        shoal.inv(shoal.zeros((2, 2), queue=queue), queue=queue)
        with pytest.raises(shoal.DeviceError):
            queue.sync()
        assert not shoal.zeros(2, queue=queue).numpy().any()
        queue.sync()
        """,
        SHOAL_SIM="fail_operation=2",
    )
