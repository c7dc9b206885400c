#pragma once

#include <shoal/device_info.hpp>
#include <shoal/index.hpp>

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace shoal::sim {

inline constexpr int max_devices = 64;

/// What SHOAL_SIM says.
struct Settings {
  int devices = 2;
  Index memory = Index{8} << 30;
  bool fp64 = true;
  int warp = 32;
  std::optional<ComputeCapability> capability;
  std::vector<std::string> pci;  ///< By device.
  bool peer = false;
  bool reports_free = true;
  Index seed = 0;
  // Counted from 1 over all devices; 0 for never.
  Index fail_allocation = 0;
  Index fail_operation = 0;
  Index lose_device = 0;
};

/// Throws `InvalidArgument`, with what is accepted.
Settings parse_settings(std::string_view text);

}  // namespace shoal::sim
