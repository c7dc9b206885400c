#pragma once

#include "ops/linalg/lapack.hpp"
#include "support/math/pivots.hpp"

#include <cstdint>
#include <limits>

// The `info` that comes from a look at finished factors, for the backends that compute on the host.
namespace shoal::ops {

/// Of an LU factorisation that `finds_lost_pivots`. A `bound` on the sizes in U spares most of the
/// sums, since no multiplier has a size over 2.
template <class T>
std::int32_t first_lost_pivot(
    const void* factors, const System& system,
    detail::Real<T> bound = std::numeric_limits<detail::Real<T>>::infinity()) {
  using R = detail::Real<T>;
  const math::FactorSizes<R, detail::is_complex<T> ? 2 : 1> sizes{static_cast<const R*>(factors),
                                                                  system.x};
  for (Index k = 0; k < system.steps; ++k) {
    const bool clear =
        sizes.at(k, k) / math::lost_pivot_ratio<R>(k) > 4 * static_cast<R>(k) * bound;
    if (!clear && math::is_lost_pivot(sizes, k)) {
      return static_cast<std::int32_t>(k + 1);
    }
  }
  return 0;
}

/// Of a solve that `finds_zeros`.
template <class T>
std::int32_t first_zero_pivot(const void* factors, const System& system) {
  const Index stride = system.factors.row_stride + system.factors.col_stride;
  for (Index k = 0; k < system.m; ++k) {
    if (static_cast<const T*>(factors)[k * stride] == T{0}) {
      return static_cast<std::int32_t>(k + 1);
    }
  }
  return 0;
}

}  // namespace shoal::ops
