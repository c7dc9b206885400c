#pragma once

#include <shoal/detail/export.hpp>
#include <shoal/device.hpp>

#include <cstdint>

namespace shoal {

/// Makes a device the calling thread's current one while it lives, for the caller's own vendor
/// calls. On a backend that has no current device it does nothing.
class SHOAL_API DeviceGuard {
 public:
  /// Makes `device` current.
  explicit DeviceGuard(Device device);
  DeviceGuard(const DeviceGuard&) = delete;
  DeviceGuard& operator=(const DeviceGuard&) = delete;
  /// Puts back what was current before.
  ~DeviceGuard();

 private:
  Device device_;
  std::intptr_t previous_;
};

}  // namespace shoal
