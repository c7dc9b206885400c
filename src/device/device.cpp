#include "device/backend.hpp"

#include "support/host/platform.hpp"
#include "support/host/topology.hpp"

namespace shoal::backend {

DeviceInfo HostDevice::info() const {
  DeviceInfo info;
  info.name = platform::cpu_name();
  info.architecture = platform::cpu_architecture();
  info.multiprocessors = topology::usable_cores();
  info.matrix_units = platform::cpu_features().matrix_units;
  info.allocation_granularity = static_cast<Index>(platform::page_size());
  return info;
}

MemoryInfo HostDevice::memory() const { return platform::memory(); }

// The host is the device, so all kinds of memory are one.
void* HostDevice::allocate(Index bytes, MemoryKind /*kind*/) {
  return platform::allocate_host(bytes);
}

void HostDevice::deallocate(void* memory, Index bytes, MemoryKind /*kind*/) noexcept {
  platform::free_host(memory, bytes);
}

}  // namespace shoal::backend
