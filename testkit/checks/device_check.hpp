#pragma once

#include <shoal/device.hpp>

#include "testkit/judge.hpp"

#include <functional>
#include <string>
#include <vector>

namespace shoal::testkit {

/// One step of validating a device end to end.
struct DeviceCheck {
  std::string group;
  std::string name;
  std::function<Failure(const Device&)> body;

  /// Runs the body; whatever it throws is its failure.
  [[nodiscard]] Failure run(const Device& device) const;
};

/// Each memory kind, and copies between all kinds.
std::vector<DeviceCheck> memory_checks();
/// Submission order, events, forks, host functions, plans and failures.
std::vector<DeviceCheck> ordering_checks();
/// Every routine in every type, against the oracle.
std::vector<DeviceCheck> routine_checks();

/// All of those, group by group. Together they take a few seconds.
std::vector<DeviceCheck> device_checks();

}  // namespace shoal::testkit
