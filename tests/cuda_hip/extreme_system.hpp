#pragma once

#include <shoal/index.hpp>

#include <algorithm>
#include <complex>
#include <limits>
#include <vector>

namespace shoal::test {

/// A diagonal matrix whose entries are in turn subnormal, huge and 1, with `count` pairs of
/// right-hand sides whose solutions are all ones. Neither extreme has a reciprocal that is normal.
template <class T>
struct ExtremeSystem {
  using Real = decltype(std::real(T{}));
  using Limits = std::numeric_limits<Real>;

  ExtremeSystem(Index n, Index count) : a(n * n), b(2 * n * count) {
    for (Index i = 0; i < n; ++i) {
      const Real size = i % 3 == 0 ? Limits::min() / 64 : i % 3 == 1 ? Limits::max() / 2 : 1;
      T& diagonal = a[i * (n + 1)] = size;
      if constexpr (!std::is_same_v<T, Real>) {
        diagonal.imag(size);
      }
      for (Index column = 0; column < 2 * count; ++column) {
        b[i + column * n] = diagonal;
      }
    }
  }

  static Index wrong_in(const std::vector<T>& x) {
    return std::ranges::count_if(
        x, [](T value) { return !(std::abs(value - T{1}) <= 8 * Limits::epsilon()); });
  }

  std::vector<T> a;
  std::vector<T> b;
};

}  // namespace shoal::test
