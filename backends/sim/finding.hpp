#pragma once

#include "backend/element.hpp"
#include "sim/footprint.hpp"
#include "sim/order.hpp"

#include <functional>
#include <memory>
#include <string>

namespace shoal::sim {

/// A mistake that is thrown later than it was found, unless it turns out to be none.
struct Finding {
  std::function<std::string()> report;
  /// It is none if a host function has waited for this work by then.
  std::shared_ptr<const Track> track = nullptr;
  Tick tick = 0;
  /// It is none if this holds 0.
  IndirectScalar scalar = {};
  bool thrown = false;

  /// The scalar's memory must be open.
  [[nodiscard]] bool stands() const {
    return !thrown && !(track && track->synced_by_function >= tick) &&
           !(scalar.address != nullptr && backend::load_number(scalar.address, scalar.type) == 0.0);
  }
};

}  // namespace shoal::sim
