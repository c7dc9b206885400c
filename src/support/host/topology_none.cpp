// The topology in a build without hwloc.

#include "support/host/topology.hpp"

namespace shoal::topology {

void unload() {}
std::optional<int> usable_cores() { return std::nullopt; }
Locality of_host() { return {}; }
Locality of_pci_device(const std::string& /*bus_id*/) { return {}; }
bool bind_thread(const std::vector<int>& /*cpus*/) { return false; }
std::shared_ptr<void> prefer_node(int /*numa_node*/) { return nullptr; }

}  // namespace shoal::topology
