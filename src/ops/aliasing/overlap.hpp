#pragma once

#include "ops/lowering/operand.hpp"

#include <optional>
#include <span>
#include <utility>

// Exact tests for outputs that share elements. Their extents are known to fit an Index.
namespace shoal::ops {

bool overlaps_itself(const View& view);

/// Two items of a strided batch that share an element, if there are any. It costs O(1) if the
/// strides nest, and otherwise O(1) per item.
std::optional<std::pair<Index, Index>> find_collision(const View& view,
                                                      std::span<const Repeat> levels);

}  // namespace shoal::ops
