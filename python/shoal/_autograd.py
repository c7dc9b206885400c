"""Shoal's operators as differentiable functions of tensors, in reverse and in forward mode."""

from collections.abc import Callable
from typing import Any, NoReturn

import torch
from torch import Tensor
from torch.autograd import forward_ad

from shoal import _derivatives
from shoal._derivatives import op
from shoal._operators import OPERATORS, batched


def _differentiable(name: str, rule: Any) -> Callable[..., Any]:
    operator = OPERATORS[name]

    def save(ctx: Any, inputs: tuple[Any, ...], output: Any) -> None:
        operands = [x for x in inputs if isinstance(x, Tensor)]
        kept = rule.keep(*operands, *(output if isinstance(output, tuple) else [output]))
        ctx.options, ctx.shapes = inputs[len(operands) :], [x.shape for x in operands]
        ctx.save_for_backward(*kept)
        ctx.save_for_forward(*kept)

    def backward(ctx: Any, *gradients: Tensor) -> tuple[Tensor | None, ...]:
        found = rule(*ctx.saved_tensors, *ctx.options).backward(ctx.needs_input_grad, *gradients)
        pairs = zip(found, ctx.shapes, strict=True)
        summed = [None if x is None else x.sum_to_size(shape) for x, shape in pairs]
        return (*summed, *(None for _ in ctx.options))

    # PyTorch turns forward mode off in here, which would give an outer one zeros.
    def jvp(ctx: Any, *tangents: Any) -> Any:
        with forward_ad._set_fwd_grad_enabled(True):
            kept = [forward_ad.unpack_dual(x, level=0).primal for x in ctx.saved_tensors]
            return rule(*kept, *ctx.options).forward(*tangents[: len(ctx.shapes)])

    # An operator's own derivative serves neither torch.func nor forward mode, so a Function goes
    # around it. The compiler's front end cannot read one that has a forward mode; its back end can.
    operator.register_autograd(backward, setup_context=save)
    members: dict[str, Any] = {
        "vmap": staticmethod(lambda *args: batched(call, *args)),
        "forward": staticmethod(lambda *args: operator(*args)),
        "setup_context": staticmethod(save),
        "backward": staticmethod(backward),
        "jvp": staticmethod(jvp),
    }
    function: Any = type(f"Shoal{rule.__name__}", (torch.autograd.Function,), members)

    def call(*args: Any) -> Any:
        return function.apply(*args)

    torch.compiler.allow_in_graph(call)
    return call


for _name, _rule in _derivatives.RULES.items():
    setattr(op, _name, _differentiable(_name, _rule))

# The rest is the engine for tracked tensors, as `_traced` is for values.

cholesky, inv, det, slogdet = op.cholesky, op.inv, op.det, op.slogdet
eigh, svd, qr = op.eigh, op.svd, op.qr


def as_tensor(x: Any) -> Tensor:
    if isinstance(x, Tensor):
        return x
    return torch.tensor(x.copy()) if hasattr(x, "flags") else torch.from_dlpack(x)


def _on_columns(function: Callable[..., Any], a: Tensor, b: Tensor, *options: bool) -> Tensor:
    return function(a, b[:, None], *options)[..., 0] if b.ndim == 1 else function(a, b, *options)


def matmul(a: Tensor, b: Tensor) -> Tensor:
    if a.ndim == 1:
        return _on_columns(op.matmul, a[None], b).squeeze(-1 if b.ndim == 1 else -2)
    return _on_columns(op.matmul, a, b)


def solve(a: Tensor, b: Tensor) -> Tensor:
    return _on_columns(op.solve, a, b)


def solve_triangular(a: Tensor, b: Tensor, upper: bool, unit: bool) -> Tensor:
    return _on_columns(op.solve_triangular, a, b, bool(upper), bool(unit))


def cho_solve(c: Tensor, b: Tensor, upper: bool) -> Tensor:
    lower = c.mH if upper else c

    def both(_: Tensor, columns: Tensor) -> Tensor:
        return solve_triangular(
            lower.mH, solve_triangular(lower, columns, False, False), True, False
        )

    return _on_columns(both, c, b)


def solve_positive(a: Tensor, b: Tensor, upper: bool) -> Tensor:
    return cho_solve(cholesky(a, upper), b, upper)


def mirrored(a: Tensor, *, upper: bool, hermitian: bool) -> Tensor:
    beside = a.triu(1) if upper else a.tril(-1)
    diagonal = a.diagonal(0, -2, -1)
    if hermitian:
        return beside + beside.mH + diagonal.real.diag_embed()
    return beside + beside.mT + diagonal.diag_embed()


def eigvalsh(a: Tensor, upper: bool) -> Tensor:
    return eigh(a, upper)[0]


def svdvals(a: Tensor) -> Tensor:
    return svd(a, False)[1]


def refuse(routine: str) -> NoReturn:
    raise ValueError(
        f"{routine} gives no gradient, but a tensor needs one; detach() it, or write the step with "
        "solve, svd or qr"
    )


def raw_qr(_a: Tensor) -> NoReturn:
    refuse("qr in the mode 'raw'")


def lstsq(*_arguments: object) -> NoReturn:
    refuse("lstsq")


def pinv(*_arguments: object) -> NoReturn:
    refuse("pinv")
