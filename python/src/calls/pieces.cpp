#include "calls/pieces.hpp"

#include <algorithm>

namespace shoal::python {

Stack Piece::of(const Stack& stack) const {
  Stack piece = stack;
  if (length > 0 && !stack.batch.empty()) {
    piece.batch[0] = length;
    piece.items[0].data += begin * stack.steps[0] * traits(stack.dtype).size;
  }
  return piece;
}

// A queued call stays whole, since too many steps would block the caller.
std::vector<Piece> pieces_of(const Job& job, const Stack& stack, bool may_cut) {
  if (!may_cut || !job.waits() || stack.listed || stack.count() <= 1 || stack.is_empty() ||
      job.device() != DeviceId::cpu()) {
    return {Piece{}};
  }
  constexpr Index bytes_a_thread = Index{512} << 10;
  constexpr Index fewest_a_thread = 64;  // to fill the kernels' lanes
  const Item& item = stack.items[0];
  const Index bytes = item.rows * item.cols * traits(stack.dtype).size;
  const Index items =
      Device::host().info().threads.value_or(1) * std::max(bytes_a_thread / bytes, fewest_a_thread);
  const Index entries = stack.batch[0];
  const Index items_an_entry = stack.count() / entries;
  const Index length = std::max<Index>(items / items_an_entry, 1);
  std::vector<Piece> pieces;
  for (Index begin = 0; begin < entries; begin += length) {
    pieces.push_back({begin, std::min(length, entries - begin), begin * items_an_entry});
  }
  return pieces;
}

}  // namespace shoal::python
