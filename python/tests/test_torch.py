"""The operators for PyTorch, and the plain functions under its transforms."""

import functools

import numpy as np
import pytest
import torch
from support import random, run_script

import shoal
import shoal.torch

pytestmark = pytest.mark.filterwarnings("ignore::DeprecationWarning:torch")

SQUARE, TALL, WIDE = (2, 3, 3), (2, 4, 2), (2, 2, 4)


def tensors(dtype, *shapes):
    rng = np.random.default_rng(5)
    arrays = (random(rng, x, dtype) + (3 * np.eye(*x[-2:]) if len(x) > 1 else 0) for x in shapes)
    return [torch.tensor(x.astype(dtype), requires_grad=True) for x in arrays]


def spectral(linalg, a):
    w, v = linalg.eigh(a + a.mH, "U")
    return w, v.abs() ** 2


def singular(linalg, a, full):
    """The vectors' products depend on no phase, and on no basis of a null space."""
    u, s, vh = linalg.svd(a, full)
    k = s.shape[-1]
    return s, u[..., :k] @ vh[..., :k, :], u[..., :k].abs() ** 2, *complements(u, vh.mH, k=k)


def complete(linalg, a):
    q, r = linalg.qr(a, "complete")
    return q[..., : a.shape[-1]], r, *complements(q, k=a.shape[-1])


def complements(*bases, k):
    return [u[..., k:] @ u[..., k:].mH for u in bases if u.shape[-1] > k]


def triangular(**options):
    return lambda linalg, a, b: linalg.solve_triangular(a, b, **options)


# A function of `torch.linalg` or `shoal.torch`, and the shapes of its tensors.
CASES = {
    "matmul": (lambda linalg, a, b: linalg.matmul(a, b), (2, 1, 2, 3), (2, 3, 2)),
    "matmul of vectors": (
        lambda linalg, a, v: linalg.matmul(v, linalg.matmul(a, v).mT),
        (3, 3, 3),
        (3,),
    ),
    "solve": (lambda linalg, a, b: linalg.solve(a, b), (3, 3), (2, 3, 2)),
    "solve for vectors": (lambda linalg, a, b: linalg.solve(a, b), SQUARE, (2, 3)),
    "solve from the right": (lambda linalg, a, b: linalg.solve(a, b, left=False), SQUARE, (1, 3)),
    "lower": (triangular(upper=False), SQUARE, (3, 2)),
    "upper": (triangular(upper=True, left=False, unitriangular=True), SQUARE, (2, 1, 3)),
    "cholesky": (lambda linalg, a: linalg.cholesky(a @ a.mH), SQUARE),
    "upper cholesky": (lambda linalg, a: linalg.cholesky(a @ a.mH, upper=True), SQUARE),
    "inv": (lambda linalg, a: linalg.inv(a), SQUARE),
    "det": (lambda linalg, a: linalg.det(a), SQUARE),
    "slogdet": (lambda linalg, a: tuple(linalg.slogdet(a)), SQUARE),
    "eigh": (spectral, SQUARE),
    **{f"svd {x}": (functools.partial(singular, full=False), x) for x in (SQUARE, TALL, WIDE)},
    **{f"full svd {x}": (functools.partial(singular, full=True), x) for x in (TALL, WIDE)},
    **{f"qr {x}": (lambda linalg, a: tuple(linalg.qr(a)), x) for x in (SQUARE, TALL, WIDE)},
    "complete qr": (complete, TALL),
}


@pytest.fixture(params=CASES)
def case(request):
    function, *shapes = CASES[request.param]
    return (
        functools.partial(function, shoal.torch),
        functools.partial(function, torch.linalg),
        shapes,
    )


def loss_of(function):
    def loss(*arrays):
        results = function(*arrays)
        return sum(
            (x - 1).abs().square().sum()
            for x in (results if isinstance(results, tuple) else [results])
        )

    return loss


@pytest.mark.parametrize("dtype", ["d", "D"])
def test_results_are_pytorchs_and_derivatives_pass_gradcheck(case, dtype):
    ours, theirs, shapes = case
    arrays = tensors(dtype, *shapes)
    torch.testing.assert_close(ours(*arrays), theirs(*arrays))
    torch.manual_seed(0)
    assert torch.autograd.gradcheck(ours, arrays, check_forward_ad=True, fast_mode=True)
    assert torch.autograd.gradgradcheck(ours, arrays, fast_mode=True)


def test_vmap_batches_any_axis_of_any_argument_and_gradients_too(case):
    ours, _, shapes = case
    first, *rest = (x.detach() for x in tensors("d", *shapes))
    stack = torch.stack([first, 2 * first, first + 0.25], -1)
    for function in (ours, torch.func.grad(loss_of(ours))):
        mapped = torch.vmap(function, (-1, *(None for _ in rest)))(stack, *rest)
        items = [function(x, *rest) for x in stack.unbind(-1)]
        is_tuple = isinstance(mapped, tuple)
        expected = (
            tuple(map(torch.stack, zip(*items, strict=True))) if is_tuple else torch.stack(items)
        )
        torch.testing.assert_close(mapped, expected)


OPERATORS = {
    "matmul": (TALL, (2, 3)), "solve": (SQUARE, (3, 2)), "solve_triangular": (SQUARE, SQUARE),
    "cholesky": (SQUARE,), "inv": (SQUARE,), "det": (SQUARE,), "slogdet": (SQUARE,),
    "eigh": (SQUARE,), "svd": (TALL,), "qr": (WIDE,),
}  # fmt: skip


@pytest.mark.parametrize("name", OPERATORS)
@pytest.mark.parametrize("dtype", ["d", "F"])
def test_operators_pass_opcheck(name, dtype):
    arrays = tensors(dtype, *OPERATORS[name])
    if name == "cholesky":
        arrays = [(arrays[0] @ arrays[0].mH).detach().requires_grad_()]
    torch.library.opcheck(getattr(torch.ops.shoal, name), arrays)


def everything(linalg, a, b):
    factor = linalg.cholesky(a @ a.mH)
    solved = linalg.solve_triangular(factor, linalg.solve(a, b), upper=False)
    parts = linalg.matmul(linalg.inv(a), solved), linalg.det(a), linalg.slogdet(a)[1]
    more = linalg.eigh(a + a.mH)[0], linalg.svd(b)[1], linalg.qr(b)[1]
    return sum(x.square().sum() for x in (*parts, *more))


def test_compile_makes_one_graph_of_them_for_any_batch():
    compiled = torch.compile(everything, fullgraph=True, dynamic=True, backend="aot_eager")
    for count in (5, 7):
        arrays = tensors("d", (count, 3, 3), (count, 3, 2))
        ours, theirs = compiled(shoal.torch, *arrays), everything(torch.linalg, *arrays)
        torch.testing.assert_close(ours, theirs)
        torch.testing.assert_close(*(torch.autograd.grad(x, arrays) for x in (ours, theirs)))


@pytest.mark.parametrize("compiles", [False, True])
@pytest.mark.parametrize("dtype", [torch.float64, torch.complex64])
def test_a_loss_of_the_values_has_a_finite_gradient_where_they_repeat(compiles, dtype):
    def loss(a):
        return sum(x.square().sum() for x in (shoal.torch.eigh(a)[0], shoal.torch.svd(a[:, :2])[1]))

    a = torch.stack([torch.eye(3), torch.zeros(3, 3)]).to(dtype).requires_grad_()
    (gradient,) = torch.autograd.grad(
        (torch.compile(loss, backend="aot_eager") if compiles else loss)(a), a
    )
    torch.testing.assert_close(gradient, a * torch.tensor([4, 4, 2])[:, None])


def test_singular_items_have_the_gradient_of_det_and_spoil_no_other_of_slogdet():
    a = (
        torch.tensor([[[1, 2], [2, 4]], [[0, 0], [0, 0]], [[1, 2], [3, 4]]])
        .double()
        .requires_grad_()
    )
    (gradient,) = torch.autograd.grad(shoal.torch.det(a).sum(), a)
    torch.testing.assert_close(gradient, a.flip(1, 2) * torch.tensor([[1, -1], [-1, 1]]))
    (gradient,) = torch.autograd.grad(shoal.torch.slogdet(a)[1].sum(), a)
    assert not gradient[:2].isfinite().any()
    torch.testing.assert_close(gradient[2], a[2].inverse().mT)


def test_a_rank_deficient_item_spoils_no_other_gradient_of_qr():
    a = torch.stack([torch.zeros(2, 2), torch.eye(2) + 1]).requires_grad_()
    ours, theirs = (
        torch.autograd.grad(x.qr(a)[0].sum(), a)[0] for x in (shoal.torch, torch.linalg)
    )
    torch.testing.assert_close(ours[1], theirs[1])


@pytest.mark.filterwarnings("ignore:.*torch.jit")
def test_transforms_nest_and_compile():
    (a,) = (x.detach() for x in tensors("d", (3, 3)))

    def results(linalg, compiled):
        def loss(x):
            return linalg.inv(x).square().sum() + linalg.det(x)

        return (
            # PyTorch's own det is wrong under two forward modes.
            torch.func.jacfwd(
                (torch.func.jacrev if linalg is torch.linalg else torch.func.jacfwd)(loss)
            )(a),
            torch.func.hessian(loss)(a),
            compiled(lambda x: torch.func.jvp(loss, (x,), (x + 1,))[1])(a),
            compiled(torch.vmap(torch.func.grad(loss)))(torch.stack([a, a.mT])),
        )

    compiled = functools.partial(torch.compile, backend="aot_eager", fullgraph=True)
    torch.testing.assert_close(results(shoal.torch, compiled), results(torch.linalg, lambda f: f))


def test_a_bad_item_raises_both_libraries_error():
    with pytest.raises(torch.linalg.LinAlgError, match=r"a\[1\] is singular") as caught:
        shoal.torch.inv(torch.stack([torch.eye(2), torch.zeros(2, 2)]))
    assert isinstance(caught.value, shoal.LinAlgError)
    assert caught.value.indices == [(1,)]


PLAIN = {
    "matmul": lambda a, b: shoal.matmul(a, b.float()),
    "solve": lambda a, b: shoal.solve(a, b[0]),
    "beside NumPy": lambda a, b: shoal.solve(np.eye(3)[::-1], a) + shoal.matmul([1, 2, 3], b),
    "positive": lambda a, b: shoal.solve(a @ a.mT, b, assume_a="pos"),
    "symmetric": lambda a, b: shoal.solve(a, b, assume_a="sym", transposed=True),
    "triangular": lambda a, b: shoal.solve_triangular(a, b, "T", True),
    "cho_solve": lambda a, b: shoal.cho_solve(shoal.cho_factor(a @ a.mT), b[0]),
    "cholesky": lambda a, b: shoal.cholesky(shoal.inv(a @ a.mT), upper=True),
    "determinants": lambda a, b: shoal.det(a) + shoal.slogdet(b).logabsdet,
    "values": lambda a, b: (
        shoal.eigvalsh(a + a.mT) + shoal.svdvals(a) + shoal.svd(b, hermitian=True).S
    ),
    "vectors": lambda a, b: shoal.eigh(a + a.mT)[1].square() + shoal.qr(b).Q + shoal.qr(a, "r"),
}


@pytest.mark.parametrize("name", PLAIN)
def test_the_plain_functions_follow_a_tensor_that_pytorch_tracks(name):
    function, arrays = PLAIN[name], tensors("d", (3, 3), (3, 3))
    plain = [x.detach() for x in arrays]
    torch.testing.assert_close(function(*arrays), function(*plain))
    torch.testing.assert_close(torch.vmap(function)(*(x[None] for x in plain))[0], function(*plain))
    wanted = arrays[:1] if name == "matmul" else arrays
    assert torch.autograd.gradcheck(
        lambda *x: function(*x, *plain[len(x) :]), wanted, check_forward_ad=True, fast_mode=True
    )


@pytest.mark.filterwarnings("ignore:The .grad attribute")  # PyTorch's own, at every break
def test_the_plain_functions_break_the_graph():
    fused = shoal.fuse(lambda a, by: a @ a * by)

    def model(a):
        x = shoal.solve(a + 1, a.cos()).sin()
        x = shoal.gemm(x.detach(), fused(a.detach(), 2), alpha=2) + x
        on_device = shoal.to_device(x.detach(), "sim")
        return (
            x + shoal.eigh(x + x.mT).eigenvalues + torch.from_numpy((on_device @ on_device).numpy())
        )

    (a,) = tensors("d", (3, 3))
    compiled = torch.compile(model, backend="aot_eager")
    torch.testing.assert_close(compiled(a.detach()), model(a.detach()))
    torch.testing.assert_close(*(torch.autograd.grad(f(a).sum(), a) for f in (compiled, model)))
    with_numpy = torch.compile(lambda x: shoal.inv(x * 2) + 1, backend="eager")
    assert with_numpy(np.eye(2)).tolist() == [[1.5, 1], [1, 1.5]]


def test_pytorch_is_imported_only_on_demand():
    run_script(
        """
        import sys, shoal
        shoal.pinv([[1, 2]]), shoal.lu_factor([[1]])
        assert not {"torch", "scipy"} & sys.modules.keys()
        assert shoal.torch.inv and "torch" in sys.modules
        """
    )
