#pragma once

#include "blas.hpp"

#include <vector>

// The triangular solve of the doubles of cuBLAS and cuSOLVER.
namespace shoal::cuda {

// For complex numbers cuBLAS multiplies by a reciprocal, which it holds in the element type.
inline Number divided(Number x, Number diagonal, ElementType type) {
  if (!math::is_complex(type)) {
    return x.real() / diagonal.real();
  }
  const auto in = [&]<class R>(R) {
    const auto re = static_cast<R>(diagonal.real());
    const auto im = static_cast<R>(diagonal.imag());
    const R square = re * re + im * im;
    return x * Number{re / square, -im / square};
  };
  return math::is_double(type) ? in(double{}) : in(float{});
}

inline void solve(bool left, bool lower, bool unit, int m, int n, Number alpha, const Argument& a,
                  const Argument& b) {
  const int order = left ? m : n;
  a.check(order, order);
  b.check(m, n);
  const bool forwards = left == (lower == (a.op == Turn::none));
  for (int line = 0; line < (left ? n : m); ++line) {
    std::vector<Number> x(order);
    for (int step = 0; step < order; ++step) {
      const int i = forwards ? step : order - 1 - step;
      x[i] = alpha * (left ? b(i, line) : b(line, i));
      for (int p = forwards ? 0 : i + 1; p < (forwards ? i : order); ++p) {
        x[i] -= (left ? a(i, p) : a(p, i)) * x[p];
      }
      x[i] = unit ? x[i] : divided(x[i], a(i, i), a.type);
      left ? b.set(i, line, x[i]) : b.set(line, i, x[i]);
    }
  }
}

}  // namespace shoal::cuda
