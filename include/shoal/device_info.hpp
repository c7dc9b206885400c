#pragma once

#include <shoal/index.hpp>

#include <optional>
#include <string>

namespace shoal {

/// What a device says of itself. What it cannot report is `std::nullopt`, never 0 or a guess.
struct DeviceInfo {
  std::string name;                         ///< The product's name.
  std::optional<std::string> architecture;  ///< Such as "x86-64" or "sm_90".
  /// The kernels that run BLAS: on `cpu` and `sim`, "avx512", "avx2", "neon" or "baseline".
  std::string kernels;
  /// How many host threads compute for this device at once, if it computes on the host.
  std::optional<int> threads;
};

}  // namespace shoal
