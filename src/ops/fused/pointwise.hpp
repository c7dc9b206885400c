#pragma once

#include "ops/batch.hpp"
#include "support/math/pointwise.hpp"

#include <array>
#include <memory>
#include <vector>

namespace shoal::ops {

/// A byte for each element of a value, column after column, which is 0 for a structural zero. Null
/// stands for a value that has none.
using Pattern = std::shared_ptr<std::vector<std::uint8_t>>;

/// One formula for each element of `count` items of one shape. No routine is lowered to it: it is a
/// step of a fused function.
struct Pointwise {
  ElementType type;
  math::Pointwise formula;
  Index count;
  std::array<Addresses, 4> addresses;  ///< Of Y, A, B and C. Those of an absent input are null.
  std::array<Pattern, 2> patterns;     ///< Of A and B.

  /// For a device that computes on the host.
  [[nodiscard]] math::PointwiseItem item(Index i) const {
    return {addresses[0][i],
            addresses[1][i],
            addresses[2][i],
            addresses[3][i],
            patterns[0] ? patterns[0]->data() : nullptr,
            patterns[1] ? patterns[1]->data() : nullptr};
  }
};

}  // namespace shoal::ops
