#pragma once

#include <cstdint>
#include <optional>
#include <string>

// A container's limits, from cgroup v1 or v2. `root` is "/", except in tests.
// Paths are strings, since libstdc++ 12's path::operator/= frees twice if an allocation fails.
namespace shoal::cgroup {

/// The tightest CPU quota of the process's group and its ancestors, rounded up to whole CPUs.
std::optional<int> cpu_limit(const std::string& root);

struct Memory {
  std::int64_t limit = 0;
  std::optional<std::int64_t> free;
};

/// The bytes that the process's groups may use, and may still take; nothing if none is limited.
std::optional<Memory> memory(const std::string& root);

}  // namespace shoal::cgroup
