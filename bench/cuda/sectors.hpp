// A card moves memory in sectors of 32 bytes, so no kernel can move less than those that hold the
// elements it needs.
#pragma once

#include <span>

#include "cuda/cell.hpp"

namespace shoal::bench {

inline constexpr Index sector_bytes = 32;

/// The sectors that hold needed elements of the items, which follow each other from the start of a
/// sector on. One that two items share counts once.
Index sectors_of(std::span<const Use> items, Index element_bytes);

/// The bytes of the sectors that one tile needs. Those that are read and written count twice.
Index floor_bytes_of_tile(const Cell& cell);

}  // namespace shoal::bench
