#pragma once

#include "support/fork.hpp"

#include <shoal/index.hpp>

#include <map>
#include <memory>
#include <optional>

namespace shoal::runtime {

struct Block;
class MemoryPool;

/// The pools that one device's queues have to themselves, and which of them holds an address.
/// Only `add` can fail, and no lock is held while a visitor runs.
class PoolDirectory {
 public:
  void add(const std::shared_ptr<MemoryPool>& pool);
  void remove(const MemoryPool& pool) noexcept;
  [[nodiscard]] bool empty() noexcept { return after(nullptr) == nullptr; }

  /// A block of one of those pools has got its memory, or is about to lose it.
  void list(Block& block) noexcept;
  void unlist(Block& block) noexcept;

  /// Whether `test` is true of any pool. It stops at the first.
  template <class Test>
  bool any_of(const Test& test) {
    for (auto pool = after(nullptr); pool; pool = after(pool.get())) {
      if (test(*pool)) {
        return true;
      }
    }
    return false;
  }

  /// The same, among the pools that may hold the address.
  template <class Test>
  bool any_at(const void* address, const Test& test) {
    const auto holder = holder_of(address);
    return holder ? *holder && test(**holder) : any_of(test);
  }

 private:
  struct Span {
    const void* end;
    std::weak_ptr<MemoryPool> pool;
  };

  std::shared_ptr<MemoryPool> after(const MemoryPool* pool) noexcept;
  /// Null if no pool holds it, and nothing if that is not known.
  std::optional<std::shared_ptr<MemoryPool>> holder_of(const void* address) noexcept;

  ForkSafeMutex mutex_;
  std::map<const MemoryPool*, std::weak_ptr<MemoryPool>> pools_;
  std::map<const void*, Span> spans_;  // disjoint
  // Blocks that lie in another, as when one queue's allocator takes from another queue's pool, and
  // those that there was no memory to list.
  Index unlisted_ = 0;
};

}  // namespace shoal::runtime
