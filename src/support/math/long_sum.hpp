#pragma once

#include <shoal/detail/narrow.hpp>
#include <shoal/index.hpp>

#include <cmath>

// One chain of additions loses more with each term, and in the end stops growing: 2^24 + 1 is 2^24
// in float. So every backend adds a long sum in blocks, and joins those without loss. GPU kernels
// call this too.
namespace shoal::math {

/// A sum of no more terms than this may be one chain.
inline constexpr Index short_sum = 1024;
/// The terms in a block of a longer one, where joining blocks costs little.
inline constexpr Index sum_block = 256;

/// Adds `block` to `total`, and leaves in it what rounding has kept out, for the next block to
/// start from. That is Kahan's summation, whose error does not grow with the number of blocks.
template <class R>
SHOAL_HOST_DEVICE void settle(R& total, R& block) {
  const R before = total;
  total += block;
  block -= total - before;
  block = std::isfinite(block) ? block : 0;  // an infinite total must not turn into NaN
}

}  // namespace shoal::math
