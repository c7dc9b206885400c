// What a device says about memory: how much there is, whose it is, and who may touch it.

#include "runtime/devices/registry.hpp"
#include "runtime/memory/memory_pool.hpp"
#include "support/arithmetic.hpp"
#include "support/format.hpp"

#include <shoal/device.hpp>
#include <shoal/error.hpp>

#include <algorithm>
#include <limits>

namespace shoal {
namespace {

using detail::Access;
using runtime::DeviceState;
using runtime::MemoryPool;

class BackendAllocator final : public Allocator {
 public:
  explicit BackendAllocator(DeviceState& device) : device_(device) {}

  void* allocate(Index bytes, MemoryKind kind) override {
    device_.check_alive("allocate");
    if (bytes < 0) {
      throw InvalidArgument(formatted("allocate: the count is negative, {}", bytes));
    }
    runtime::index_of(kind);
    void* memory = bytes == 0 || bytes > MemoryPool::largest_request
                       ? nullptr
                       : device_.allocate(nullptr, bytes, kind);
    if (auto* monitor = backend::Monitor::installed(); monitor != nullptr && memory != nullptr) {
      monitor->allocated_raw({device_.id(), kind, memory, bytes, 0, {}});
    }
    return memory;
  }

  void deallocate(void* memory, Index bytes, MemoryKind kind) noexcept override {
    if (memory == nullptr) {
      return;
    }
    if (auto* monitor = backend::Monitor::installed()) {
      monitor->released_raw(memory);
    }
    device_.deallocate(nullptr, memory, bytes, kind);
  }

 private:
  DeviceState& device_;
};

Index rounded_sum(std::span<const Index> sizes, Index granularity) {
  constexpr Index mebibyte = Index{1} << 20;
  constexpr Index endless = std::numeric_limits<Index>::max();
  Index sum = 0;
  for (std::size_t i = 0; i < sizes.size(); ++i) {
    if (sizes[i] < 0) {
      throw InvalidArgument(formatted("estimate_fit: size {} is negative, {}", i, sizes[i]));
    }
    const Index bytes =
        sizes[i] > MemoryPool::largest_request
            ? endless
            : round_up(MemoryPool::size_class(sizes[i]), sizes[i] > mebibyte ? granularity : 1);
    sum = bytes > endless - sum ? endless : sum + bytes;
  }
  return sum;
}

}  // namespace

Pool Device::pool(MemoryKind kind) const {
  return Access::make<Pool>(state_->shared_pools()[runtime::index_of(kind)]);
}

std::shared_ptr<Allocator> Device::allocator() const {
  return std::make_shared<BackendAllocator>(*state_);
}

MemoryInfo Device::memory() const {
  state_->check_alive("memory");
  const backend::Current current(state_->backend());
  return state_->backend().memory();
}

FitEstimate Device::estimate_fit_of(std::span<const Index> sizes) const {
  FitEstimate estimate;
  const Index granularity = info().allocation_granularity.value_or(1);
  estimate.needed = rounded_sum(sizes, granularity);

  const MemoryInfo now = memory();
  const PoolStats stats = pool().stats();
  const auto limit = pool().limit();
  const Index allowed =
      limit ? std::max<Index>(*limit - stats.in_use, 0) : MemoryPool::largest_request;
  if (now.free) {
    const auto cached =
        state_->shared_pools()[runtime::index_of(MemoryKind::device)]->cached_sizes();
    estimate.available = std::min(*now.free + rounded_sum(cached, granularity), allowed);
  }

  const auto most = estimate.available ? estimate.available : now.total;
  if (estimate.needed > allowed) {
    estimate.fit = Fit::no;
  } else if (most && estimate.needed > *most) {
    estimate.fit = now.oversubscribes ? Fit::oversubscribed : Fit::no;
  } else if (estimate.available || estimate.needed == 0) {
    estimate.fit = Fit::yes;
  }
  return estimate;
}

bool Device::can_access(const void* address) const {
  if (const auto owner = owner_of(address)) {
    return can_access(owner->device, owner->kind);
  }
  return state_->host() != nullptr && address != nullptr &&
         runtime::Registry::instance().discrete_owner(address) == nullptr;
}

// A host device's memory is pageable, whatever its kind.
bool Device::can_access(Device owner, MemoryKind kind) const {
  const bool shared_with_host =
      runtime::memory_kinds[runtime::index_of(kind)] != MemoryKind::device;
  if (state_->host() != nullptr) {
    return shared_with_host || owner.state_->host() != nullptr;
  }
  return owner == *this || (shared_with_host && owner.id().type == id().type);
}

std::optional<MemoryOwner> owner_of(const void* address) {
  const auto devices = runtime::Registry::instance().open_devices();
  bool released = false;
  for (DeviceState* device : devices) {
    MemoryKind kind{};
    if (device->any_pool_at(address, [&](MemoryPool& pool) {
          const auto in_use = pool.in_use_at(address);
          released |= in_use.has_value();
          kind = pool.kind();
          return in_use.value_or(false);
        })) {
      return MemoryOwner{Access::make<Device>(device), kind};
    }
  }
  for (DeviceState* device : devices) {
    if (!released && device->discrete() != nullptr) {
      if (const auto kind = device->discrete()->foreign_kind(address)) {
        return MemoryOwner{Access::make<Device>(device), *kind};
      }
    }
  }
  return std::nullopt;
}

}  // namespace shoal
