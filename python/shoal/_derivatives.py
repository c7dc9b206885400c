"""The derivatives of Shoal's operators.

They are made of those same operators, so they have derivatives too; where nothing asks for those,
two gradients have a fused form. The conventions are those of
`torch.linalg`: the input of `cholesky` and `eigh` varies as a Hermitian matrix, and a loss must not
depend on what is arbitrary in a decomposition, such as an eigenvector's phase.

A rule's `keep` picks its fields from the operands and the results, and the options follow those.
`backward` makes the operands' gradients of the results', and `forward` the results' tangents.
"""

from dataclasses import dataclass
from types import SimpleNamespace
from typing import Any

import torch
from torch import Tensor

from shoal._foreign import is_tracked
from shoal._operators import OPERATORS

op = SimpleNamespace()  # the differentiable functions, by name, from `_autograd`

Needs = tuple[bool, ...]
Gradients = tuple[Tensor | None, ...]


def _diagonal(a: Tensor) -> Tensor:
    return a.diagonal(0, -2, -1)


def _each(numbers: Tensor) -> Tensor:
    return numbers[..., None, None]


def _identity(a: Tensor) -> Tensor:
    return torch.eye(a.shape[-1], dtype=torch.bool, device=a.device)


def _halved_lower(a: Tensor) -> Tensor:
    """The lower triangular X, with a real diagonal, for which X + X^H has the lower part of a."""
    return torch.where(_identity(a), (a + a.conj()) / 4, a.tril())


def _over(top: Tensor, bottom: Tensor) -> Tensor:
    """0 / 0 is 0 here, so that vectors which a loss does not use add nothing to its gradient."""
    return top / torch.where((bottom == 0) & (top == 0), 1, bottom)


def _over_gaps(top: Tensor, values: Tensor) -> Tensor:
    """Element (i, j) over values[j] - values[i], and 0 on the diagonal."""
    return _over(top.masked_fill(_identity(top), 0), values[..., None, :] - values[..., None])


def _between(left: Tensor, middle: Tensor, right: Tensor) -> Tensor:
    return op.matmul(op.matmul(left, middle), right)


def _thin_gradient(u: Tensor, g: Tensor, k: int) -> Tensor:
    """Columns past the first k follow those, as a basis of their complement that does not turn."""
    if u.shape[-1] == k:
        return g
    return g[..., :k] - op.matmul(u[..., k:], op.matmul(g[..., k:].mH, u[..., :k]))


def _full_tangent(u: Tensor, du: Tensor) -> Tensor:
    k = du.shape[-1]
    if u.shape[-1] == k:
        return du
    return torch.cat([du, -op.matmul(u[..., :k], op.matmul(du.mH, u[..., k:]))], -1)


def _outside(u: Tensor, x: Tensor) -> Tensor:
    """The part of x that is orthogonal to the columns of u."""
    return x - op.matmul(u, op.matmul(u.mH, x))


@dataclass
class Matmul:
    a: Tensor
    b: Tensor

    @staticmethod
    def keep(a: Tensor, b: Tensor, _c: Tensor) -> tuple[Tensor, ...]:
        return a, b

    def backward(self, needs: Needs, g: Tensor) -> Gradients:
        return (
            op.matmul(g, self.b.mH) if needs[0] else None,
            op.matmul(self.a.mH, g) if needs[1] else None,
        )

    def forward(self, da: Tensor, db: Tensor) -> Tensor:
        return op.matmul(da, self.b) + op.matmul(self.a, db)


@dataclass
class Solve:
    a: Tensor
    x: Tensor

    @staticmethod
    def keep(a: Tensor, _b: Tensor, x: Tensor) -> tuple[Tensor, ...]:
        return a, x

    def backward(self, needs: Needs, g: Tensor) -> Gradients:
        gb = op.solve(self.a.mH, g)
        return op.matmul(-gb, self.x.mH) if needs[0] else None, gb

    def forward(self, da: Tensor, db: Tensor) -> Tensor:
        return op.solve(self.a, db - op.matmul(da, self.x))


@dataclass
class SolveTriangular(Solve):
    upper: bool
    unit: bool

    def _read(self, a: Tensor) -> Tensor:
        return a.triu(int(self.unit)) if self.upper else a.tril(-int(self.unit))

    def backward(self, needs: Needs, g: Tensor) -> Gradients:
        if needs[0] and not self.unit and not is_tracked([self.a, self.x, g]):
            return tuple(OPERATORS["_triangular_gradient"](self.a, self.x, g, self.upper))
        gb = op.solve_triangular(self.a.mH, g, not self.upper, self.unit)
        return self._read(op.matmul(-gb, self.x.mH)) if needs[0] else None, gb

    def forward(self, da: Tensor, db: Tensor) -> Tensor:
        change = db - op.matmul(self._read(da), self.x)
        return op.solve_triangular(self.a, change, self.upper, self.unit)


@dataclass
class Cholesky:
    factor: Tensor
    upper: bool

    @staticmethod
    def keep(_a: Tensor, factor: Tensor) -> tuple[Tensor, ...]:
        return (factor,)

    def _lower(self, x: Tensor) -> Tensor:
        return x.mH if self.upper else x

    def backward(self, _needs: Needs, g: Tensor) -> Gradients:
        if not is_tracked([self.factor, g]):
            return (OPERATORS["_cholesky_gradient"](self.factor, g, self.upper),)
        upper = self._lower(self.factor).mH
        half = _halved_lower(op.matmul(upper, self._lower(g))) / 2
        once = op.solve_triangular(upper, half + half.mH, True, False)
        return (op.solve_triangular(upper, once.mH, True, False),)

    def forward(self, da: Tensor) -> Tensor:
        lower = self._lower(self.factor)
        once = op.solve_triangular(lower, da, False, False)
        twice = op.solve_triangular(lower, once.mH, False, False)
        return self._lower(op.matmul(lower, _halved_lower(twice)))


@dataclass
class Inv:
    x: Tensor

    @staticmethod
    def keep(_a: Tensor, x: Tensor) -> tuple[Tensor, ...]:
        return (x,)

    def backward(self, _needs: Needs, g: Tensor) -> Gradients:
        return (-_between(self.x.mH, g, self.x.mH),)

    def forward(self, da: Tensor) -> Tensor:
        return -_between(self.x, da, self.x)


@dataclass
class Det:
    a: Tensor

    @staticmethod
    def keep(a: Tensor, _determinant: Tensor) -> tuple[Tensor, ...]:
        return (a,)

    def backward(self, _needs: Needs, g: Tensor) -> Gradients:
        return (_each(g) * op._adjugate(self.a).mH,)

    def forward(self, da: Tensor) -> Tensor:
        return (op._adjugate(self.a).mT * da).sum((-2, -1))


@dataclass
class Adjugate:
    a: Tensor
    adjugate: Tensor

    @staticmethod
    def keep(a: Tensor, adjugate: Tensor) -> tuple[Tensor, ...]:
        return a, adjugate

    def backward(self, _needs: Needs, g: Tensor) -> Gradients:
        inverse, left = op._inverse_anyway(self.a), self.adjugate.mH
        return (_each((inverse.conj() * g).sum((-2, -1))) * left - _between(left, g, inverse.mH),)

    def forward(self, da: Tensor) -> Tensor:
        inverse, change = op._inverse_anyway(self.a), op.matmul(self.adjugate, da)
        return _each(_diagonal(change).sum(-1)) * inverse - op.matmul(change, inverse)


@dataclass
class Slogdet:
    a: Tensor
    sign: Tensor

    @staticmethod
    def keep(a: Tensor, sign: Tensor, _log: Tensor) -> tuple[Tensor, ...]:
        return a, sign

    def backward(self, _needs: Needs, g_sign: Tensor, g_log: Tensor) -> Gradients:
        g = g_log + 1j * (g_sign * self.sign.conj()).imag if self.a.is_complex() else g_log
        return (_each(g) * op._inverse_anyway(self.a).mH,)

    def forward(self, da: Tensor) -> tuple[Tensor, ...]:
        change = (op._inverse_anyway(self.a).mT * da).sum((-2, -1))
        return (change - change.real) * self.sign, change.real.clone()


@dataclass
class Eigh:
    w: Tensor
    v: Tensor
    upper: bool

    @staticmethod
    def keep(_a: Tensor, w: Tensor, v: Tensor) -> tuple[Tensor, ...]:
        return w, v

    def backward(self, _needs: Needs, gw: Tensor, gv: Tensor) -> Gradients:
        turn = op.matmul(self.v.mH, gv) / 2
        return (_between(self.v, _over_gaps(turn - turn.mH, self.w) + gw.diag_embed(), self.v.mH),)

    def forward(self, da: Tensor) -> tuple[Tensor, ...]:
        change = _between(self.v.mH, da, self.v)
        return _diagonal(change).real.clone(), op.matmul(self.v, _over_gaps(change, self.w))


@dataclass
class Svd:
    full_u: Tensor
    s: Tensor
    full_vh: Tensor
    full: bool

    @staticmethod
    def keep(_a: Tensor, u: Tensor, s: Tensor, vh: Tensor) -> tuple[Tensor, ...]:
        return u, s, vh

    def _thin(self) -> tuple[Tensor, Tensor, int]:
        k = self.s.shape[-1]
        return self.full_u[..., :k], self.full_vh.mH[..., :k], k

    def _turns(self, alike: Tensor, opposed: Tensor) -> tuple[Tensor, Tensor]:
        """U and V turning alike goes with the gaps of S, and against each other with its sums."""
        sums = self.s[..., None, :] + self.s[..., None]
        return _over_gaps(alike, self.s) / 2, _over(opposed, sums) / 2

    def backward(self, _needs: Needs, gu: Tensor, gs: Tensor, gvh: Tensor) -> Gradients:
        u, v, k = self._thin()
        gu, gv = _thin_gradient(self.full_u, gu, k), _thin_gradient(self.full_vh.mH, gvh.mH, k)
        left, right = op.matmul(u.mH, gu), op.matmul(v.mH, gv)
        left, right = left - left.mH, right - right.mH
        alike, opposed = self._turns(left + right, left - right)
        ga = _between(u, alike + opposed + gs.diag_embed(), v.mH)
        if u.shape[-2] > k:
            ga = ga + op.matmul(_over(_outside(u, gu), self.s[..., None, :]), v.mH)
        if v.shape[-2] > k:
            ga = ga + op.matmul(u, _over(_outside(v, gv), self.s[..., None, :]).mH)
        return (ga,)

    def forward(self, da: Tensor) -> tuple[Tensor, ...]:
        u, v, k = self._thin()
        change = _between(u.mH, da, v)
        alike, opposed = self._turns(change + change.mH, change - change.mH)
        du, dv = op.matmul(u, alike + opposed), op.matmul(v, alike - opposed)
        if u.shape[-2] > k:
            du = du + _over(_outside(u, op.matmul(da, v)), self.s[..., None, :])
        if v.shape[-2] > k:
            dv = dv + _over(_outside(v, op.matmul(da.mH, u)), self.s[..., None, :])
        ds = _diagonal(change).real.clone()
        return _full_tangent(self.full_u, du), ds, _full_tangent(self.full_vh.mH, dv).mH.clone()


@dataclass
class Qr:
    """A wide matrix is a square one, and more columns that Q only multiplies."""

    full_q: Tensor
    full_r: Tensor
    complete: bool

    @staticmethod
    def keep(_a: Tensor, q: Tensor, r: Tensor) -> tuple[Tensor, ...]:
        return q, r

    def _thin(self) -> tuple[Tensor, Tensor, int]:
        k = min(self.full_r.shape[-2:])
        return self.full_q[..., :k], self.full_r[..., :k, :], k

    def backward(self, _needs: Needs, gq: Tensor, gr: Tensor) -> Gradients:
        q, r, k = self._thin()
        gq, gr = _thin_gradient(self.full_q, gq, k), gr[..., :k, :]
        gq = gq + _between(q, r[..., k:], gr[..., k:].mH) if r.shape[-1] > k else gq
        half = _halved_lower(op.matmul(r[..., :k], gr[..., :k].mH) - op.matmul(gq.mH, q))
        square = op._solve_triangular_anyway(
            r[..., :k], (gq + op.matmul(q, half + half.mH)).mH, True, False
        )
        return (torch.cat([square.mH, op.matmul(q, gr[..., k:])], -1),)

    def forward(self, da: Tensor) -> tuple[Tensor, ...]:
        q, r, k = self._thin()
        change = op._solve_triangular_anyway(r[..., :k].mH, da[..., :k].mH, False, False).mH
        inner = op.matmul(q.mH, change)
        dq = change - op.matmul(q, _halved_lower(inner + inner.mH).mH)
        dr = op.matmul(q.mH, da - op.matmul(dq, r)).triu()
        return _full_tangent(self.full_q, dq), torch.cat([dr, self.full_r[..., k:, :] * 0], -2)


RULES: dict[str, Any] = {
    "matmul": Matmul,
    "solve": Solve,
    "solve_triangular": SolveTriangular,
    "cholesky": Cholesky,
    "inv": Inv,
    "det": Det,
    "slogdet": Slogdet,
    "eigh": Eigh,
    "svd": Svd,
    "qr": Qr,
    "_inverse_anyway": Inv,
    "_solve_triangular_anyway": SolveTriangular,
    "_adjugate": Adjugate,
}
