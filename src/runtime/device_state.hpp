#pragma once

#include "backend/backend.hpp"
#include "runtime/lane.hpp"
#include "runtime/memory_pool.hpp"
#include "support/fork.hpp"

#include <array>
#include <memory>
#include <unordered_map>

namespace shoal::runtime {

inline constexpr std::array memory_kinds{MemoryKind::device, MemoryKind::unified,
                                         MemoryKind::unified_host, MemoryKind::pinned};

/// An open device: the backend's, and what the runtime keeps for it. It is never destroyed.
class DeviceState {
 public:
  DeviceState(DeviceId id, std::unique_ptr<backend::Device> device);

  [[nodiscard]] DeviceId id() const noexcept { return id_; }
  [[nodiscard]] const DeviceInfo& info() const noexcept { return info_; }
  [[nodiscard]] backend::Device& backend() const noexcept { return *device_; }
  /// Exactly one of these two is not null.
  [[nodiscard]] backend::HostDevice* host() const noexcept { return host_; }
  [[nodiscard]] backend::DiscreteDevice* discrete() const noexcept { return discrete_; }

  /// Throws `InvalidArgument` for a value that is no `MemoryKind`.
  [[nodiscard]] MemoryPool& pool(MemoryKind kind);

  /// A lane that `sync` waits for. On a discrete device it runs on `stream`, or on a new one.
  std::shared_ptr<Lane> open_lane(const void* queue,
                                  std::unique_ptr<backend::Stream> stream = nullptr);
  void close_lane(Lane& lane) noexcept;
  void sync();

 private:
  const DeviceId id_;
  const std::unique_ptr<backend::Device> device_;
  backend::HostDevice* const host_;
  backend::DiscreteDevice* const discrete_;
  const DeviceInfo info_;
  std::array<std::unique_ptr<MemoryPool>, memory_kinds.size()> pools_;

  ForkSafeMutex mutex_;
  // A forked child never closes its parent's lanes, so this also keeps those from being destroyed.
  std::unordered_map<const Lane*, std::shared_ptr<Lane>> lanes_;
};

}  // namespace shoal::runtime
