// `shoal bench`
#pragma once

#include <shoal/device.hpp>

#include <optional>
#include <string>
#include <vector>

namespace shoal::cli {

struct BenchOptions {
  std::vector<std::string> routines{"gemm"};
  std::vector<std::string> types;
  std::vector<std::string> sizes;  ///< If empty, a range of sizes; or one wide mix.
  std::optional<Index> count;      ///< Without it, as many items as stay in cache.
  bool mixed = false;
  int rounds = 5;
};

/// Measures each routine at each size, beside the device's limit. Throws if a result is wrong.
void run_bench(const Device& device, const BenchOptions& options, bool json);

}  // namespace shoal::cli
