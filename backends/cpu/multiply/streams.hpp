#pragma once

#include "cpu/simd/kernel_set.hpp"

#include <algorithm>
#include <array>

namespace shoal::cpu {

/// Fetches ahead of a list whose As follow each other in memory, and so do its Bs and its Cs. Items
/// of mixed sizes are too short for `Lookahead`, whose requests come between tiles, and so in
/// bursts that stall. Here a kernel makes one request with each step of its sums.
class Streams {
 public:
  /// Says that the item at these addresses is about to be computed.
  void reach(const void* a, const void* b, const void* c) {
    const std::array now{address_of(a), address_of(b), address_of(c)};
    for (std::size_t i = 0; i < now.size(); ++i) {
      goals_[i] = now[i] + lead_bytes;
      next_[i] = next_[i] < now[i] || next_[i] > goals_[i] ? now[i] : next_[i];
    }
  }

  /// Has a kernel fetch for the operand that lags most.
  template <class T>
  void assign(TileBatch<T>& batch) {
    const auto lag = [&](std::size_t i) { return static_cast<Index>(goals_[i] - next_[i]); };
    const std::size_t i = std::ranges::max({0U, 1U, 2U}, {}, lag);
    const Index steps = (batch.wide + batch.narrow) * batch.k;
    batch.fetch = displaced(nullptr, static_cast<Index>(next_[i]));
    batch.fetch_step = std::min<Index>(64, lag(i) / steps);
    next_[i] += batch.fetch_step * steps;
  }

 private:
  static constexpr Index lead_bytes = Index{48} << 10;  // more than an item, and little of an L2

  std::array<std::uintptr_t, 3> next_{};
  std::array<std::uintptr_t, 3> goals_{};
};

}  // namespace shoal::cpu
