#pragma once

#include "device/backend.hpp"
#include "runtime/memory/pool_directory.hpp"
#include "runtime/queue/lane.hpp"
#include "support/fork.hpp"

#include <shoal/allocator.hpp>

#include <algorithm>
#include <array>
#include <atomic>
#include <memory>
#include <optional>
#include <unordered_map>

namespace shoal::runtime {

class MemoryPool;

inline constexpr std::array memory_kinds{MemoryKind::device, MemoryKind::unified,
                                         MemoryKind::unified_host, MemoryKind::pinned};

/// Throws `InvalidArgument` for a value that is no `MemoryKind`.
std::size_t index_of(MemoryKind kind);

/// One pool for each kind.
using PoolSet = std::array<std::shared_ptr<MemoryPool>, memory_kinds.size()>;

enum class Verdict : std::uint8_t { none, passed, failed };

/// An open device: the backend's, and what the runtime keeps for it. It is never destroyed.
class DeviceState {
 public:
  DeviceState(DeviceId id, backend::Device& device);

  [[nodiscard]] DeviceId id() const noexcept { return id_; }
  [[nodiscard]] const DeviceInfo& info();
  [[nodiscard]] const Locality& locality();
  [[nodiscard]] backend::Device& backend() const noexcept { return *device_; }
  /// Exactly one of these two is not null.
  [[nodiscard]] backend::HostDevice* host() const noexcept { return host_; }
  [[nodiscard]] backend::DiscreteDevice* discrete() const noexcept { return discrete_; }

  /// Throws `DeviceError` if the device is lost.
  void check_alive(const char* call) const {
    if (device_->fault() != nullptr) [[unlikely]] {
      raise_fault(call);
    }
  }

  [[nodiscard]] const PoolSet& shared_pools() const noexcept { return shared_pools_; }
  /// Pools for a queue with an allocator of its own.
  PoolSet make_pools(const std::shared_ptr<Allocator>& allocator);
  [[nodiscard]] PoolDirectory& own_pools() noexcept { return own_pools_; }

  /// Whether `test` is true of a shared pool or of a queue's. It stops at the first.
  template <class Test>
  bool any_pool(const Test& test) {
    return any_shared_pool(test) || own_pools_.any_of(test);
  }
  /// The same, but it skips pools that are known not to hold the address.
  template <class Test>
  bool any_pool_at(const void* address, const Test& test) {
    return any_shared_pool(test) || own_pools_.any_at(address, test);
  }
  void for_each_pool(detail::FunctionRef<MemoryPool&> visit) {
    any_pool([&](MemoryPool& pool) { return visit(pool), false; });
  }
  void trim_pools() noexcept;

  /// Memory from `source`, or from the backend if that is null; null if there is not enough.
  void* allocate(Allocator* source, Index bytes, MemoryKind kind);
  void deallocate(Allocator* source, void* memory, Index bytes, MemoryKind kind) noexcept;

  /// A pool has memory to give back once some work is over, which may be any queue's.
  void collect_later() noexcept { collection_due_.store(true); }
  /// Gives back what can be, if there is any.
  void collect() noexcept {
    if (collection_due_.load(std::memory_order_relaxed)) [[unlikely]] {
      collect_now();
    }
  }

  /// A lane that `sync` waits for. On a discrete device it runs on `adopted`, or on a new stream.
  std::shared_ptr<Lane> open_lane(const void* queue,
                                  std::unique_ptr<backend::Stream> adopted = nullptr);
  void close_lane(Lane& lane) noexcept;
  void sync();

  std::atomic<Verdict> self_test{Verdict::none};

 private:
  [[noreturn]] void raise_fault(const char* call) const;
  void collect_now() noexcept;
  template <class Test>
  bool any_shared_pool(const Test& test) {
    return std::ranges::any_of(shared_pools_, [&](const auto& pool) { return test(*pool); });
  }

  const DeviceId id_;
  backend::Device* const device_;
  backend::HostDevice* const host_;
  backend::DiscreteDevice* const discrete_;
  // They read the topology, which a program that never asks is spared.
  Lazy<DeviceInfo> info_;
  Lazy<Locality> locality_;
  std::atomic<bool> collection_due_{false};

  ForkSafeMutex mutex_;
  // A forked child never closes its parent's lanes, so this also keeps those from being destroyed.
  std::unordered_map<const Lane*, std::shared_ptr<Lane>> lanes_;
  PoolDirectory own_pools_;
  PoolSet shared_pools_;
};

}  // namespace shoal::runtime
