#include "runtime/device_state.hpp"

#include "support/format.hpp"

#include <shoal/error.hpp>

#include <vector>

namespace shoal::runtime {

DeviceState::DeviceState(DeviceId id, std::unique_ptr<backend::Device> device)
    : id_(id),
      device_(std::move(device)),
      host_(dynamic_cast<backend::HostDevice*>(device_.get())),
      discrete_(dynamic_cast<backend::DiscreteDevice*>(device_.get())),
      info_(device_->info()) {
  for (const MemoryKind kind : memory_kinds) {
    pools_[static_cast<std::size_t>(kind)] = std::make_unique<MemoryPool>(*device_, id, kind);
  }
}

MemoryPool& DeviceState::pool(MemoryKind kind) {
  const auto index = static_cast<std::size_t>(kind);
  if (index >= pools_.size()) {
    throw InvalidArgument(
        formatted("the memory kind is {}, not device, unified, unified_host or pinned",
                  static_cast<int>(kind)));
  }
  return *pools_[index];
}

std::shared_ptr<Lane> DeviceState::open_lane(const void* queue,
                                             std::unique_ptr<backend::Stream> stream) {
  auto lane = host_ != nullptr ? std::make_shared<Lane>(queue, *host_)
                               : std::make_shared<Lane>(
                                     queue, stream ? std::move(stream) : discrete_->make_stream());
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
  std::vector<Fence::Point> points;
  {
    const std::lock_guard lock(mutex_);
    for (const auto& [key, lane] : lanes_) {
      if (!lane->orphaned()) {
        Lane::refuse_own_queue(lane->owner(), "Device::sync");
        points.push_back({lane, lane->position()});
      }
    }
  }
  for (const auto& [lane, position] : points) {
    lane->wait_for(position);
  }
}

}  // namespace shoal::runtime
