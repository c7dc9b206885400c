#include "runtime/devices/device_state.hpp"

#include "runtime/devices/registry.hpp"
#include "runtime/memory/memory_pool.hpp"
#include "runtime/queue/own_queue.hpp"
#include "support/format.hpp"
#include "support/host/topology.hpp"

#include <shoal/error.hpp>

#include <new>
#include <vector>

namespace shoal::runtime {

std::size_t index_of(MemoryKind kind) {
  const auto index = static_cast<std::size_t>(kind);
  if (index >= memory_kinds.size()) {
    throw InvalidArgument(
        formatted("the memory kind is {}, not device, unified, unified_host or pinned",
                  static_cast<int>(kind)));
  }
  return index;
}

DeviceState::DeviceState(DeviceId id, backend::Device& device)
    : id_(id), device_(&device), host_(device_->as_host()), discrete_(device_->as_discrete()) {
  for (const MemoryKind kind : memory_kinds) {
    shared_pools_[index_of(kind)] = std::make_shared<MemoryPool>(*this, kind, nullptr, true);
  }
  device.trim_pools = [this] { trim_pools(); };
}

const DeviceInfo& DeviceState::info() {
  return info_.get([&] { return device_->info(); });
}

const Locality& DeviceState::locality() {
  return locality_.get([&] {
    if (host_ != nullptr) {
      return topology::of_host();
    }
    const auto& bus_id = info().pci_bus_id;
    return bus_id ? topology::of_pci_device(*bus_id) : Locality{};
  });
}

void DeviceState::raise_fault(const char* call) const {
  device_->loss_seen.store(true);
  throw DeviceError(formatted("{}: {} is lost: {}", call, to_string(id_), *device_->fault()));
}

PoolSet DeviceState::make_pools(const std::shared_ptr<Allocator>& allocator) {
  PoolSet made;
  for (const MemoryKind kind : memory_kinds) {
    own_pools_.add(made[index_of(kind)] =
                       std::make_shared<MemoryPool>(*this, kind, allocator, false));
  }
  return made;
}

void DeviceState::trim_pools() noexcept {
  for_each_pool([](MemoryPool& pool) { pool.trim(); });
}

void* DeviceState::allocate(Allocator* source, Index bytes, MemoryKind kind) {
  const backend::Current current(*device_);
  // Pinned pages cannot move, so they have to be placed as they are made.
  std::shared_ptr<void> placement;
  if (kind == MemoryKind::pinned && discrete_ != nullptr) {
    if (const auto node = locality().numa_node) {
      placement = topology::prefer_node(*node);
    }
  }
  try {
    return source != nullptr ? source->allocate(bytes, kind) : device_->allocate(bytes, kind);
  } catch (const OutOfMemory&) {
    return nullptr;
  } catch (const std::bad_alloc&) {
    return nullptr;
  }
}

void DeviceState::deallocate(Allocator* source, void* memory, Index bytes,
                             MemoryKind kind) noexcept {
  if (auto* monitor = backend::Monitor::installed(); monitor != nullptr && source != nullptr) {
    monitor->returned(memory);
  }
  const auto release = [&]() noexcept {
    source != nullptr ? source->deallocate(memory, bytes, kind)
                      : device_->deallocate(memory, bytes, kind);
  };
  try {
    const backend::Current current(*device_);
    release();
  } catch (const std::exception&) {  // the device is lost, or the process is ending
    release();
  }
}

void DeviceState::collect_now() noexcept {
  collection_due_.store(false);
  for_each_pool([](MemoryPool& pool) { pool.collect(); });
}

std::shared_ptr<Lane> DeviceState::open_lane(const void* queue,
                                             std::unique_ptr<backend::Stream> adopted) {
  const bool exposed = adopted != nullptr;
  auto lane = host_ != nullptr
                  ? std::make_shared<Lane>(queue, *host_)
                  : std::make_shared<Lane>(queue, *discrete_,
                                           exposed ? std::move(adopted) : discrete_->make_stream());
  if (exposed) {
    lane->expose();
  }
  const std::lock_guard lock(mutex_);
  lanes_.emplace(lane.get(), lane);
  return lane;
}

void DeviceState::close_lane(Lane& lane) noexcept {
  lane.close();
  const std::lock_guard lock(mutex_);
  lanes_.erase(&lane);
}

void DeviceState::sync() {
  // Taken first, so that it covers no more than the points do.
  backend::Monitor* monitor = backend::Monitor::installed();
  const auto stamp = monitor != nullptr ? monitor->record(id_) : nullptr;
  std::vector<Fence::Point> points;
  {
    const std::lock_guard lock(mutex_);
    for (const auto& [key, lane] : lanes_) {
      if (!lane->orphaned()) {
        InsideQueue::refuse(lane->owner(), "Device::sync");
        points.push_back({lane, lane->position()});
      }
    }
  }
  for (const auto& point : points) {
    point.lane->wait_for(point.position);
  }
  if (stamp) {
    stamp->awaited();
  }
  poison_released();
  collect_now();
  check_alive("Device::sync");
}

}  // namespace shoal::runtime
