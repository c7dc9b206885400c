#pragma once

#include "support/math/layout.hpp"

#include <shoal/detail/narrow.hpp>

#include <cmath>
#include <limits>

// When a pivot counts as zero. GPU kernels call this too.
namespace shoal::math {

/// Pivot k is *lost* if it is smaller than this times the sum of the sizes of the products that
/// were subtracted from it: then it is no more than their rounding error. That error grows with k,
/// and in double precision the ratio follows it. In single precision that would refuse sound
/// matrices.
template <class R>
SHOAL_HOST_DEVICE R lost_pivot_ratio(Index k) {
  constexpr R least = 16 * std::numeric_limits<R>::epsilon();
  return sizeof(R) >= 8 && k > 32 ? least / 32 * static_cast<R>(k) : least;
}

/// The finished factors of one matrix, as real numbers, `Parts` to an element.
template <class R, int Parts>
struct FactorSizes {
  const R* parts;
  Layout layout;

  /// |re| + |im| of an element times `scale`.
  [[nodiscard]] SHOAL_HOST_DEVICE R at(Index i, Index j, R scale = 1) const {
    const R* const element = parts + (i * layout.row_stride + j * layout.col_stride) * Parts;
    return Parts == 1 ? std::fabs(element[0] * scale)
                      : std::fabs(element[0] * scale) + std::fabs(element[Parts - 1] * scale);
  }

  /// The sum of |l_kj| |u_jk| that step k has subtracted from its pivot, times `scale`.
  [[nodiscard]] SHOAL_HOST_DEVICE R subtracted(Index k, R scale) const {
    R even = 0;
    R odd = k % 2 == 1 ? at(k, k - 1) * at(k - 1, k, scale) : 0;
    for (Index j = 0; j + 1 < k; j += 2) {
      even += at(k, j) * at(j, k, scale);
      odd += at(k, j + 1) * at(j + 1, k, scale);
    }
    return even + odd;
  }
};

/// Whether pivot k of an LU factorisation is 0 or lost. Scaling a row or a column does not change
/// the answer. A pivot that an infinity or a NaN has gone into is not lost.
template <class R, int Parts>
SHOAL_HOST_DEVICE bool is_lost_pivot(const FactorSizes<R, Parts>& factors, Index k) {
  const R ratio = lost_pivot_ratio<R>(k);
  const R pivot = factors.at(k, k);
  if (pivot == 0) {
    return true;
  }
  // The pivot is scaled up, since the sum would underflow on its way down. Only a sum that has
  // overflowed is made again from smaller terms.
  if (const R sum = factors.subtracted(k, 1); std::isfinite(sum)) {
    return pivot / ratio < sum;
  }
  const R bound = factors.subtracted(k, ratio);
  return pivot < bound && std::isfinite(bound);
}

}  // namespace shoal::math
