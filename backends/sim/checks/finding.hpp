#pragma once

#include "sim/order/order.hpp"

#include <functional>
#include <memory>
#include <string>

namespace shoal::sim {

/// A mistake that is thrown later than it was found, unless it turns out to be none.
struct Finding {
  std::function<std::string()> report;
  /// Whether it is none after all. It is asked under the ledger's lock, with the memory open.
  std::function<bool()> dismissed;
  bool thrown = false;

  [[nodiscard]] bool stands() const { return !thrown && !(dismissed && dismissed()); }
};

/// Dismisses a finding once a host function has waited for an operation.
inline auto awaited_by_function(std::shared_ptr<const Track> track, Tick tick) {
  return [track = std::move(track), tick] { return track->synced_by_function >= tick; };
}

}  // namespace shoal::sim
