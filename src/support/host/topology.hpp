#pragma once

#include <shoal/device_info.hpp>

#include <memory>
#include <optional>
#include <string>
#include <vector>

// The machine's cores, NUMA nodes and PCI devices, read once on first use. In a build without
// hwloc all of it is unknown.
namespace shoal::topology {

/// Lets go of hwloc's plugins, and of the libraries that those have loaded, until the next
/// question.
void unload();

/// The cores that have a CPU in the process's affinity mask.
std::optional<int> usable_cores();

/// The CPUs of the process's affinity mask, and their node if they have one in common.
Locality of_host();
/// What is closest to the PCI device with an id such as "0000:83:00.0".
Locality of_pci_device(const std::string& bus_id);

bool bind_thread(const std::vector<int>& cpus);

/// While the result lives, pages that this thread touches first come from the node, as long as it
/// has any. Null if that cannot be arranged.
std::shared_ptr<void> prefer_node(int numa_node);

}  // namespace shoal::topology
