#pragma once

#include "backend/monitor.hpp"
#include "runtime/fence.hpp"
#include "runtime/observers.hpp"
#include "support/fork.hpp"

#include <shoal/allocator.hpp>
#include <shoal/pool.hpp>

#include <atomic>
#include <chrono>
#include <map>
#include <memory>
#include <optional>
#include <vector>

namespace shoal::runtime {

class DeviceState;
class MemoryPool;
class QueueState;

/// Tells those who do not own an allocation whether it has been released.
struct Life {
  std::atomic<bool> over{false};
};

/// One allocation from upstream, either in use or waiting.
struct Block {
  std::shared_ptr<MemoryPool> pool;
  std::shared_ptr<Allocator> source;  ///< Null for the backend.
  void* data = nullptr;
  Index bytes = 0;
  bool in_use = true;  ///< Guarded by the pool's mutex.

  // While it is in use:
  std::atomic<Index> requested{0};          ///< The bytes that the user asked for.
  std::shared_ptr<QueueState> queue;        ///< In whose order it will be released.
  std::shared_ptr<QueueState> released_on;  ///< Also this one's, if it was deallocated there.
  std::atomic<int> references{0};           ///< The user's, and one for each plan that keeps it.
  std::atomic<bool> raw{false};             ///< Whether `deallocate` may release it.
  std::unique_ptr<backend::Lease> lease;
  std::unique_ptr<ObservedAllocation> observed;
  std::shared_ptr<Life> life;  ///< Null until a plan asks. Guarded by the pool's mutex.

  // While it waits:
  Fence last_use;
};

/// Caches one kind of one device's memory. A released block can be handed out again at once in the
/// order of the queue that released it, and to anyone once that queue has passed the release.
/// Its blocks keep it alive.
class MemoryPool : public std::enable_shared_from_this<MemoryPool> {
 public:
  MemoryPool(DeviceState& device, MemoryKind kind, std::shared_ptr<Allocator> allocator)
      : device_(device), kind_(kind), allocator_(std::move(allocator)) {}

  /// What it asks upstream for, when it has room to spare.
  static Index size_class(Index bytes);
  static constexpr Index largest_request = Index{1} << 62;

  [[nodiscard]] MemoryKind kind() const noexcept { return kind_; }

  /// Throws `OutOfMemory`, after taking back all that queues have released.
  Block* allocate(Index bytes, QueuePlace place);
  /// Its `last_use` is set.
  void release(Block* block) noexcept;

  enum class Match : std::uint8_t { start, anywhere };
  /// The block at `address`, if `deallocate` may release it; nobody else then may.
  Block* claim_raw(const void* address, Match match);
  /// Whether the address is in a block of this pool that is in use; nothing if it is in none.
  [[nodiscard]] std::optional<bool> in_use_at(const void* address);
  /// The size that was asked for, of the block in use that starts there. Nothing for one from a
  /// user's allocator, which may be a part of something larger.
  [[nodiscard]] std::optional<Index> requested_at(const void* address);

  /// The block that holds an address, or else the gap between blocks that does.
  struct Holding {
    std::uintptr_t begin = 0;
    std::uintptr_t end = UINTPTR_MAX;
    bool is_block = false;
    Index requested = 0;
    std::shared_ptr<const Life> life;  ///< Null unless it is a block in use.
  };
  [[nodiscard]] Holding holding(const void* address);

  void set_limit(std::optional<Index> bytes);
  void set_caching(bool caching);
  void set_allocator(std::shared_ptr<Allocator> allocator);
  [[nodiscard]] std::optional<Index> limit();
  [[nodiscard]] PoolStats stats();
  /// Of the blocks that it holds and has not handed out.
  [[nodiscard]] std::vector<Index> cached_sizes();

  /// Returns upstream all that no queued work can still use.
  void trim();
  /// The same, for the blocks that are not to be cached alone.
  void collect() noexcept;
  /// Waits until one more waiting block is free. Returns false if none can be expected to be: it
  /// gives up on a queue that stands for `patience` behind a host function.
  bool reclaim(std::chrono::milliseconds patience);

 private:
  using Blocks = std::vector<Block*>;

  Block* reuse(Index least, Index most, QueuePlace place);
  Block* find_room(Index bytes, QueuePlace place);
  Block* grow(Index bytes);
  Block* block_at(const void* address);
  void evict_cache();
  void give_back(bool cached_too) noexcept;
  void note_in_use(Index bytes);
  [[noreturn]] void refuse(Index bytes);

  DeviceState& device_;
  const MemoryKind kind_;

  ForkSafeMutex mutex_;
  std::map<const void*, std::unique_ptr<Block>> blocks_;
  std::map<Index, Blocks> cached_;  // by size, the latest release last
  Blocks leaving_;                  // to go upstream once their last use is over
  std::shared_ptr<Allocator> allocator_;
  bool caching_ = true;
  std::optional<Index> limit_;
  PoolStats stats_;
};

}  // namespace shoal::runtime
