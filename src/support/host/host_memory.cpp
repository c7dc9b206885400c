#include "support/host/host_memory.hpp"

#include "support/host/cgroup.hpp"
#include "support/text.hpp"

#include <algorithm>

namespace shoal {

MemoryInfo host_memory(const std::string& root) {
  const auto bytes = [&](std::string_view key) {
    const auto kibibytes = keyed_number(root + "/proc/meminfo", key);
    return kibibytes ? std::optional<Index>(*kibibytes * 1024) : std::nullopt;
  };
  MemoryInfo memory{bytes("MemAvailable:"), bytes("MemTotal:"), bytes("SwapFree:") > 0};
  // Version 1 of cgroups spells "no limit" as a huge number.
  if (const auto group = cgroup::memory(root); group && memory.total > group->limit) {
    memory.total = group->limit;
    memory.free = std::min(memory.free, group->free);  // unknown if either is
    memory.oversubscribes = false;                     // a container is killed at its limit
  }
  return memory;
}

}  // namespace shoal
