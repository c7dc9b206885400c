// Random bodies of fused functions. One runs on `Value`s and on the oracle's matrices alike, and
// its steps depend only on a seed and on the shapes.
#pragma once

#include <shoal/arguments.hpp>

#include "testkit/random.hpp"

#include <algorithm>
#include <cmath>
#include <complex>
#include <span>
#include <vector>

namespace shoal::testkit {

/// Its values stay near 1 and its systems well conditioned, so rounding errors stay small.
template <class M, bool Complex>
class RandomProgram {
 public:
  RandomProgram(std::uint64_t seed, std::span<const M> operands)
      : random_(seed), operands_(operands), values_(operands.begin(), operands.end()) {
    for (Index steps = random_.between(1, 8); steps > 0; --steps) {
      values_.push_back(step());
    }
  }

  /// A value of that shape, from one of the later ones.
  M result(const M& like) { return fitted(recent(), like.rows(), like.cols()); }

  /// If it is not positive in an item, a Cholesky factorisation of it fails there.
  static M deciding_number(const M& s) { return hermitian(Uplo::lower, s(0, 0)); }

 private:
  M recent() { return values_[values_.size() - 1 - random_.between(0, 2)]; }
  M any() { return random_.one_in(2) ? recent() : random_.pick(values_); }
  M any_like(const M& a) { return fitted(any(), a.rows(), a.cols()); }
  Uplo any_uplo() { return random_.pick({Uplo::lower, Uplo::upper}); }
  Index any_size() { return any().cols(); }

  M any_number() {
    const double real = random_.pick({1.0, -1.0, 0.5, random_.number()});
    if constexpr (Complex) {
      return M(std::complex<double>(real, random_.pick({0.0, random_.number()})));
    } else {
      return M(real);
    }
  }

  // It is cut where it is too large, and has structural zeros where it is too small.
  M fitted(const M& a, Index rows, Index cols) {
    const Index height = std::min(rows, a.rows());
    const Index width = std::min(cols, a.cols());
    const Index row = random_.between(0, a.rows() - height);
    M part = a.block(row, random_.between(0, a.cols() - width), height, width);
    if (height == rows && width == cols) {
      return part;
    }
    M whole = M::zeros(rows, cols);
    const Index down = random_.between(0, rows - height);
    whole.set(down, random_.between(0, cols - width), part);
    return whole;
  }

  static M scale_for(Index terms) { return M(1 / std::sqrt(static_cast<double>(terms + 1))); }

  // Of order n, with a norm under 1/2.
  M small(Index n) {
    const M a = fitted(any(), n, n);
    return a / (2 * norm(a) + 1);
  }

  M positive(Index n) {
    const M a = small(n);
    return random_.one_in(2) ? a * adjoint(a) + M::identity(n)
                             : M::identity(n) + a + adjoint(a) * 0.5;
  }

  // Its large elements are on a shifted diagonal, so that rows must be swapped.
  M regular(Index n) {
    const Index shift = random_.between(0, n);
    M turn = M::zeros(n, n);
    turn.set(0, n - shift, M::identity(shift));
    turn.set(shift, 0, M::identity(n - shift));
    return turn + small(n);
  }

  M step() {
    M a = any();
    switch (random_.between(0, Complex ? 4 : 5)) {
      case 0: return rearranged(a);
      case 1: return combined(a);
      case 2: return multiplied(a);
      case 3: return random_.one_in(3) ? reduced(a) : multiplied(a);
      case 4: return solved(a);
      default: break;
    }
    if constexpr (Complex) {
      return a;
    } else {
      return of_reals(a);
    }
  }

  M rearranged(M a) {
    const Index n = a.rows();
    const Uplo uplo = any_uplo();
    switch (random_.between(0, 5)) {
      case 0: return transposed(a);
      case 1: return adjoint(a);
      case 2: return symmetric(uplo, multiplied(fitted(a, n, n), n));
      case 3: return hermitian(uplo, multiplied(fitted(a, n, n), n));
      case 4: return diagonal(a);
      default: break;
    }
    for (Index parts = random_.between(1, 3); parts > 0; --parts) {
      const Index row = random_.between(0, n);
      const Index col = random_.between(0, a.cols());
      const Index rows = random_.between(0, n - row);
      const Index cols = random_.between(0, a.cols() - col);
      const M part = random_.one_in(4) ? a : any();
      a.set(row, col, fitted(part, rows, cols));
    }
    return a;
  }

  M combined(const M& a) {
    const M b = random_.one_in(3)   ? any_number()
                : random_.one_in(4) ? fitted(any(), 1, 1)
                                    : any_like(a);
    switch (random_.between(0, 5)) {
      case 0: return (a + b) * 0.7;
      case 1: return 0.7 * (b - a);
      case 2: return -a;
      case 3: return times(a, b);
      case 4: return a / any_number();
      default: return a / (fitted(recent(), 1, 1) / (norm(values_.back()) + norm(a) + 4) * 0.1 + 2);
    }
  }

  M multiplied(const M& a, Index cols = -1) {
    cols = cols < 0 ? any_size() : cols;
    const M given = random_.one_in(8) ? M::identity(a.cols()) : any();
    const M b = fitted(given, a.cols(), cols) * scale_for(a.cols());
    if (random_.one_in(2)) {
      return a * b;
    }
    const M c = fitted(any(), a.rows(), cols);
    return random_.one_in(2) ? c - a * b : a * b + c;
  }

  M reduced(const M& a) {
    const M scale = scale_for(a.rows() * a.cols());
    switch (random_.between(0, 3)) {
      case 0: return sum(a) * scale * scale_for(a.rows());
      case 1: return trace(fitted(a, a.rows(), a.rows())) * scale_for(a.rows());
      case 2: return norm(a) * scale;
      default: return dot(a, any_like(a)) * scale * scale_for(a.rows());
    }
  }

  M solved(const M& b) {
    const Index n = b.rows();
    const Uplo uplo = any_uplo();
    switch (random_.between(0, 6)) {
      case 0: return cholesky(positive(n));
      case 1: return solve_positive(positive(n), b);
      case 2: return solve_triangular(uplo, small(n) - M::identity(n), b);
      case 3: {
        const M l = cholesky(positive(n));
        return solve_triangular(uplo, uplo == Uplo::lower ? l : adjoint(l), b);
      }
      case 4: return solve(regular(n), b);
      case 5: return determinant(regular(n));
      default: break;
    }
    const M a = regular(n);
    return inverse(a) * determinant(a);
  }

  // A comparison is of operands, which have no rounding error.
  M of_reals(const M& a) {
    const M b = random_.one_in(3) ? any_number() : any_like(a);
    const M x = fitted(random_.pick(operands_), a.rows(), a.cols());
    const M y = random_.one_in(3) ? M(0.75) : fitted(random_.pick(operands_), a.rows(), a.cols());
    switch (random_.between(0, 7)) {
      case 0: return sqrt(abs(a) + 1);
      case 1: return exp(-abs(a));
      case 2: return log(times(a, a) + 1);
      case 3: return min(a, b);
      case 4: return max(b, a);
      case 5: return select(x < y, a, b);
      case 6: return select(x >= y, b, a);
      default: return select(x != y, a, b);
    }
  }

  Random random_;
  std::span<const M> operands_;
  std::vector<M> values_;
};

}  // namespace shoal::testkit
