#include "runtime/transfer.hpp"

#include "runtime/registry.hpp"
#include "support/arithmetic.hpp"
#include "support/format.hpp"

#include <shoal/error.hpp>

#include <algorithm>
#include <cstddef>
#include <vector>

namespace shoal::runtime {
namespace {

constexpr Index staging_bytes = Index{4} << 20;

// A null device is the host; at least one of the two is not.
void copy_through_host(const DeviceState* source, const DeviceState* destination,
                       const backend::Copy& copy) {
  if (source == nullptr || destination == nullptr) {
    (source != nullptr ? source : destination)->discrete()->transfer(copy);
    return;
  }
  std::vector<std::byte> staging(std::min(copy.bytes, staging_bytes));
  for (Index done = 0; done < copy.bytes; done += staging_bytes) {
    const Index bytes = std::min(copy.bytes - done, staging_bytes);
    source->discrete()->transfer({displaced(copy.from, done), staging.data(), bytes});
    destination->discrete()->transfer({staging.data(), displaced(copy.to, done), bytes});
  }
}

}  // namespace

void submit_copy(QueueState& queue, const backend::Copy& copy, SourceLocation where) {
  const Registry& registry = Registry::instance();
  const DeviceState* source = registry.discrete_owner(copy.from);
  const DeviceState* destination = registry.discrete_owner(copy.to);
  const auto reachable = [&](const DeviceState* owner) {
    return owner == nullptr || owner == &queue.device();
  };
  if (reachable(source) && reachable(destination)) {
    queue.submit({"copy", where, copy});
  } else {
    queue.submit(
        HostCall{detail::make_closure<>([=] { copy_through_host(source, destination, copy); })});
  }
}

void refuse_foreign(const DeviceState& device, const char* call, const void* address) {
  const DeviceState* owner = Registry::instance().discrete_owner(address);
  if (owner != nullptr && owner != &device) {
    throw InvalidArgument(formatted("{}: {} is memory of {}, but the queue is on {}", call, address,
                                    to_string(owner->id()), to_string(device.id())));
  }
}

}  // namespace shoal::runtime
