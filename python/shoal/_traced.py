"""Solves and decompositions, for the values of a fused function."""

from typing import Any

import numpy as np

from shoal._elementwise import matmul, norm, where
from shoal._errors import LinAlgError
from shoal._tape import Node
from shoal._value import Kind, Value, active_tape, lift, matrix_size, numeric_kind, unfusable

__all__ = ["matmul"]

_LEFT, _VALUES, _RIGHT = range(3)  # the results of a decomposition
_NOT_FINITE = "holds an infinity or a NaN, so its iteration did not converge"


def _matrix(routine: str, a: Value, *, square: bool = False) -> tuple[int, int]:
    if a.ndim != 2 or (square and a.shape[0] != a.shape[1]):
        demand = "a square matrix" if square else "a matrix"
        raise LinAlgError(f"{routine}: a has the shape {a.shape}, but must be {demand}")
    return a.shape[0], a.shape[1]


def _system(routine: str, verb: str, fault: str, a: Value, b: Value, *numbers: int) -> Value:
    n, _ = _matrix(routine, a, square=True)
    if b.shape[:1] != (n,):
        raise ValueError(
            f"{routine}: the shapes are {a.shape} and {b.shape}, but they must have as many rows"
        )
    right = b.node()
    node = active_tape().check(verb, n, right.cols, a.node(), right, numbers=numbers, fault=fault)
    return Value.of(node, b.shape, numeric_kind(a, b))


def _factor(whole: Node, which: int, shape: tuple[int, ...], kind: Kind) -> Value:
    rows, cols = matrix_size(shape)
    return Value.of(active_tape().step("factor", rows, cols, whole, numbers=[which]), shape, kind)


def mirrored(a: Value, *, upper: bool, hermitian: bool) -> Value:
    """The whole of a matrix, from one triangle."""
    verb = "hermitian" if hermitian else "symmetric"
    size = _matrix(verb, a, square=True)
    return Value.of(
        active_tape().step(verb, *size, a.node(), numbers=[upper]), size, numeric_kind(a)
    )


def require_finite(a: Value) -> None:
    fault = "must not contain infs or NaNs, since check_finite is set"
    active_tape().check("require_finite", 1, 1, a.node(), fault=fault)


def solve(a: Value, b: Value) -> Value:
    return _system("solve", "solve", "is singular", a, b)


def solve_positive(a: Value, b: Value, upper: bool) -> Value:
    lower = a.conj().T if upper else a
    return _system("solve", "solve_positive", "is not positive definite", lower, b)


def solve_triangular(a: Value, b: Value, upper: bool, unit: bool) -> Value:
    n, _ = _matrix("solve_triangular", a, square=True)
    if unit:
        a = a.copy()
        a[np.diag_indices(n)] = 1
    fault = "is singular: it has a zero on its diagonal"
    return _system("solve_triangular", "solve_triangular", fault, a, b, upper)


def cho_solve(c: Value, b: Value, upper: bool) -> Value:
    lower = c.conj().T if upper else c
    return solve_triangular(lower.conj().T, solve_triangular(lower, b, False, False), True, False)


def inv(a: Value) -> Value:
    size = _matrix("inv", a, square=True)
    node = active_tape().check("inverse", *size, a.node(), fault="is singular")
    return Value.of(node, size, numeric_kind(a))


def cholesky(a: Value, upper: bool) -> Any:
    size = _matrix("cholesky", a, square=True)
    if upper:
        return cholesky(a.conj().T, False).conj().T
    node = active_tape().check("cholesky", *size, a.node(), fault="is not positive definite")
    return Value.of(node, size, numeric_kind(a))


def det(a: Value) -> Value:
    _matrix("det", a, square=True)
    return Value.of(active_tape().step("determinant", 1, 1, a.node()), (), numeric_kind(a))


def slogdet(a: Value) -> tuple[Value, Value]:
    _matrix("slogdet", a, square=True)
    sign, log = (active_tape().step(f"{x}_of_determinant", 1, 1, a.node()) for x in ("sign", "log"))
    return Value.of(sign, (), numeric_kind(a)), Value.of(log, (), "real")


def eigh(a: Value, upper: bool) -> tuple[Value, Value]:
    n, _ = _matrix("eigh", a, square=True)
    whole = active_tape().check(
        "eigh", 1, 1, (a.conj().T if upper else a).node(), fault=_NOT_FINITE
    )
    return _factor(whole, _VALUES, (n,), "real"), _factor(whole, _LEFT, (n, n), numeric_kind(a))


def eigvalsh(a: Value, upper: bool) -> Value:
    return eigh(a, upper)[0]


def _squared(a: Value) -> Value:
    """With columns of zeros, for which the Q of a QR has the columns that complete it."""
    m, n = a.shape
    return lift(np.hstack([a, np.zeros((m, max(m - n, 0)))]))


def qr(a: Value, complete: bool) -> tuple[Value, Value]:
    m, n = _matrix("qr", a)
    if complete and m > n:
        q, r = qr(_squared(a), False)
        return q, r[:, :n]
    whole = active_tape().check("qr", 1, 1, a.node(), fault="holds an infinity or a NaN")
    k = min(m, n)
    return _factor(whole, _LEFT, (m, k), numeric_kind(a)), _factor(
        whole, _RIGHT, (k, n), numeric_kind(a)
    )


def raw_qr(a: Value) -> tuple[Value, Value]:
    """The reflections as LAPACK keeps them, with its signs."""
    k = min(_matrix("qr", a))
    h, scales = a.copy(), lift(np.zeros_like(a, shape=k))
    for j in range(k):
        head, tail = h[j, j], h[j + 1 :, j]
        is_done = (norm(tail) == 0) & (head.imag == 0)
        length = norm(h[j:, j])
        diagonal = where(is_done, head, where(head.real < 0, length, -length))
        scales[j] = where(is_done, 0, (diagonal - head) / diagonal)
        tail /= where(is_done, 1, head - diagonal)
        normal, rest = np.concatenate([[1], tail]), h[j:, j + 1 :]
        rest -= np.outer(normal, scales[j].conj() * (normal.conj() @ rest))
        h[j, j] = diagonal
    return h.T, scales


def _completed(u: Value) -> Value:
    m, k = u.shape
    return u if m == k else lift(np.hstack([u, qr(u, True)[0][:, k:]]))


def svd(a: Value, full: bool) -> tuple[Value, Value, Value]:
    m, n = _matrix("svd", a)
    k = min(m, n)
    whole = active_tape().check("svd", 1, 1, a.node(), fault=_NOT_FINITE)
    u, vh = (
        _factor(whole, _LEFT, (m, k), numeric_kind(a)),
        _factor(whole, _RIGHT, (k, n), numeric_kind(a)),
    )
    s = _factor(whole, _VALUES, (k,), "real")
    return (_completed(u), s, _completed(vh.T).T) if full else (u, s, vh)


def svdvals(a: Value) -> Value:
    return svd(a, False)[1]


def _noise(a: Value, dtype: Any) -> float:
    return float(np.finfo(dtype).eps) * max(a.shape)


def pinv(a: Value, rcond: Any, hermitian: bool) -> Any:
    """`rcond` may be None, or the name of a dtype, for the cut-offs that depend on the size."""
    _matrix("pinv", a, square=hermitian)
    if rcond is None or isinstance(rcond, str):
        rcond = _noise(a, rcond) if rcond else max(_noise(a, a.dtype), 1e-15)
    if hermitian:
        s, u = eigh(a, False)
        vh, largest = u.conj().T, abs(s).max() if s.size else 0
    else:
        u, s, vh = svd(a, False)
        largest = s[:1]
    kept = abs(s) > lift(rcond).real.reshape(()) * largest
    return where(kept, vh.conj().T / s, 0) @ u.conj().T


def lstsq(a: Value, b: Value, rcond: Any) -> tuple[Any, Any, Any, Value]:
    """It has residuals if a is tall, whatever its rank."""
    m, n = _matrix("lstsq", a)
    if b.shape[:1] != (m,):
        raise LinAlgError(
            f"lstsq: Incompatible dimensions: a has the shape {a.shape} and b {b.shape}, but they "
            "must have as many rows"
        )
    u, s, vh = svd(a, False)
    kept = s > (_noise(a, a.dtype) if rcond is None else rcond) * s[:1]
    columns = b if b.ndim == 2 else b[:, None]
    x = vh.conj().T @ where(kept[:, None], (u.conj().T @ columns) / s[:, None], 0)
    errors = columns - a @ x
    residuals = lift([norm(column) ** 2 for column in errors.T] if m > n else [])
    return x if b.ndim == 2 else x[:, 0], residuals, kept.sum(), s


def refuse(routine: str) -> None:
    raise unfusable(routine)
