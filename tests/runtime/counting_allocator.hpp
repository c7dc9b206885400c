#pragma once

#include "runtime/harness.hpp"

#include <atomic>
#include <map>
#include <mutex>

namespace shoal::test {

/// Wraps a device's own allocator, and holds the pool to the contract.
class CountingAllocator : public Allocator {
 public:
  explicit CountingAllocator(Device device) : device_(device) {}

  void* allocate(Index bytes, MemoryKind kind) override {
    EXPECT_TRUE(device_.is_current());
    ++calls;
    if (before_allocation) {
      before_allocation(bytes);
    }
    void* memory = upstream_->allocate(bytes, kind);
    const std::lock_guard lock{mutex_};
    live_[memory] = {bytes, kind};
    return memory;
  }

  void deallocate(void* memory, Index bytes, MemoryKind kind) noexcept override {
    EXPECT_TRUE(device_.is_current());
    {
      const std::lock_guard lock{mutex_};
      EXPECT_TRUE(live_[memory] == std::pair(bytes, kind));
      live_.erase(memory);
    }
    upstream_->deallocate(memory, bytes, kind);
  }

  std::size_t live() {
    const std::lock_guard lock{mutex_};
    return live_.size();
  }

  std::atomic<int> calls{0};
  std::function<void(Index bytes)> before_allocation;

 private:
  Device device_;
  std::shared_ptr<Allocator> upstream_ = device_.allocator();
  std::mutex mutex_;
  std::map<void*, std::pair<Index, MemoryKind>> live_;
};

}  // namespace shoal::test
