#include "backend/backend.hpp"

#include "support/platform.hpp"

namespace shoal::backend {

// The host is the device, so all kinds of memory are one.
void* HostDevice::allocate(Index bytes, MemoryKind /*kind*/) {
  return platform::allocate_host(bytes);
}

void HostDevice::deallocate(void* memory, Index bytes, MemoryKind /*kind*/) noexcept {
  platform::free_host(memory, bytes);
}

}  // namespace shoal::backend
