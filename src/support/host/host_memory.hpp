#pragma once

#include <shoal/device_info.hpp>

#include <string>

namespace shoal {

/// The host's memory within the process's cgroups, from the system's files under `root`.
MemoryInfo host_memory(const std::string& root);

}  // namespace shoal
