#include "runtime/transfer.hpp"

#include "runtime/registry.hpp"
#include "support/arithmetic.hpp"
#include "support/format.hpp"

#include <shoal/error.hpp>

#include <algorithm>
#include <cstddef>
#include <vector>

namespace shoal::runtime {

backend::Copy route_copy(const DeviceState& device, const void* from, void* to, Index bytes) {
  const auto owner = [](const void* address) {
    const DeviceState* found = Registry::instance().discrete_owner(address);
    return found != nullptr ? found->discrete() : nullptr;
  };
  const backend::DiscreteDevice* own = device.discrete();
  const auto reachable = [&](const backend::DiscreteDevice* end) {
    return end == nullptr || end == own || (own != nullptr && own->reaches(*end));
  };
  backend::Copy copy{from, to, bytes, owner(from), owner(to)};
  copy.staged = !reachable(copy.source) || !reachable(copy.destination);
  return copy;
}

void copy_through_host(const backend::Copy& copy) {
  const auto transfer = [](backend::DiscreteDevice& device, const backend::Copy& part) {
    if (const std::string* fault = device.fault()) {
      throw DeviceError("copy: the device at one end is lost: " + *fault);
    }
    const backend::Current current(device);
    device.transfer(part);
  };
  if (copy.source == nullptr || copy.destination == nullptr) {
    transfer(*(copy.source != nullptr ? copy.source : copy.destination), copy);
    return;
  }
  constexpr Index staging_bytes = Index{4} << 20;
  std::vector<std::byte> staging(std::min(copy.bytes, staging_bytes));
  for (Index done = 0; done < copy.bytes; done += staging_bytes) {
    const Index bytes = std::min(copy.bytes - done, staging_bytes);
    transfer(*copy.source, {displaced(copy.from, done), staging.data(), bytes, copy.source});
    transfer(*copy.destination,
             {staging.data(), displaced(copy.to, done), bytes, nullptr, copy.destination});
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
