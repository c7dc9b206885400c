#include "cuda/sectors.hpp"

#include <algorithm>

namespace shoal::bench {

Index sectors_of(std::span<const Use> items, Index element_bytes) {
  Index sectors = 0;
  Index counted_until = 0;  // the lines come in the order of memory
  Index start = 0;
  for (const Use& item : items) {
    const Index length = item.row_major ? item.cols : item.rows;
    for (Index line = 0; line < (item.row_major ? item.rows : item.cols); ++line, start += length) {
      const Index from = item.lower && !item.row_major ? line : 0;
      const Index to = item.lower && item.row_major ? line + 1 : length;
      const Index first = std::max((start + from) * element_bytes / sector_bytes, counted_until);
      counted_until = ((start + to) * element_bytes + sector_bytes - 1) / sector_bytes;
      sectors += counted_until - first;
    }
  }
  return sectors;
}

Index floor_bytes_of_tile(const Cell& cell) {
  const std::vector<Index> orders = tile_orders(cell);
  Index sectors = 0;
  for (const Operand operand :
       {Operand::a, Operand::b, Operand::c, Operand::pivots, Operand::info}) {
    std::vector<Use> items(orders.size());
    std::ranges::transform(orders, items.begin(),
                           [&](Index n) { return use_of(cell, operand, n); });
    const bool holds_integers = operand == Operand::pivots || operand == Operand::info;
    sectors += items.front().passes *
               sectors_of(items, holds_integers ? Index{sizeof(std::int32_t)} : size_of(cell.type));
  }
  return sectors * sector_bytes;
}

}  // namespace shoal::bench
