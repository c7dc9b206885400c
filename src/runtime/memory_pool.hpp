#pragma once

#include "backend/backend.hpp"
#include "runtime/fence.hpp"
#include "support/fork.hpp"

#include <shoal/device_id.hpp>
#include <shoal/memory.hpp>

#include <atomic>
#include <map>
#include <memory>
#include <optional>
#include <vector>

namespace shoal::runtime {

class MemoryPool;
class QueueState;

/// One allocation from the backend, either in use or cached.
struct Block {
  MemoryPool* pool = nullptr;
  void* data = nullptr;
  Index bytes = 0;

  // While it is in use:
  std::shared_ptr<QueueState> queue;        ///< In whose order it will be released.
  std::shared_ptr<QueueState> released_on;  ///< Also this one's, if it was deallocated there.
  std::atomic<int> references{0};           ///< The user's, and one for each plan that keeps it.
  std::atomic<bool> raw{false};             ///< Whether `Queue::deallocate` may release it.

  // While it is cached:
  Fence last_use;
};

/// Caches one kind of one device's memory. A released block can be handed out again at once in the
/// order of the queue that released it, and to anyone once that queue has passed the release.
class MemoryPool {
 public:
  MemoryPool(backend::Device& device, DeviceId id, MemoryKind kind)
      : device_(device), id_(id), kind_(kind) {}

  /// Throws `OutOfMemory`, after taking back all that queues have released.
  Block* allocate(Index bytes, QueuePlace place);
  void release(Block* block, Fence last_use) noexcept;

  /// The block that starts at `data`, if `deallocate` may release it; nobody else then may.
  Block* claim_raw(const void* data);

  void set_limit(std::optional<Index> bytes);
  [[nodiscard]] std::optional<Index> limit();
  [[nodiscard]] PoolStats stats();
  void trim();

 private:
  Block* reuse(Index least, Index most, QueuePlace place);
  Block* grow(Index bytes);
  bool reclaim();
  void note_in_use(Index bytes);
  [[noreturn]] void refuse(Index bytes);

  backend::Device& device_;
  const DeviceId id_;
  const MemoryKind kind_;

  ForkSafeMutex mutex_;
  std::map<const void*, std::unique_ptr<Block>> blocks_;
  std::map<Index, std::vector<Block*>> cached_;  // by size, the latest release last
  std::optional<Index> limit_;
  PoolStats stats_;
};

const char* name_of(MemoryKind kind);

}  // namespace shoal::runtime
