#pragma once

#include <shoal/device_info.hpp>

#include <filesystem>

namespace shoal {

/// The host's memory within the process's cgroups, from the system's files under `root`.
MemoryInfo host_memory(const std::filesystem::path& root);

}  // namespace shoal
