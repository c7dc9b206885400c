#pragma once

#include "ops/aliasing/extent.hpp"

#include <array>

namespace shoal::ops {

struct Intersection {
  enum class Verdict : std::uint8_t { apart, shared, unknown };

  Verdict verdict = Verdict::apart;
  std::array<Index, 2> items{};  ///< If `shared`: an item of each that has such a byte.
};

/// Whether two extents share a byte; at most one is a triangle. Blocks and tiles of one array take
/// a constant time. Strides that have nothing in common take a search, whose verdict is `unknown`
/// once it has used up a few steps for each item.
Intersection intersect(const Extent& x, const Extent& y);

}  // namespace shoal::ops
