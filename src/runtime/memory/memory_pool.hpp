#pragma once

#include "device/monitor.hpp"
#include "runtime/memory/fence.hpp"
#include "runtime/memory/idle_blocks.hpp"
#include "runtime/trace/observers.hpp"
#include "support/fork.hpp"

#include <shoal/allocator.hpp>
#include <shoal/pool.hpp>

#include <atomic>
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
  bool in_use = true;   ///< Guarded by the pool's mutex.
  bool listed = false;  ///< Whether the device's `PoolDirectory` has its address.
  Index exposed = 0;    ///< Under AddressSanitizer, the bytes at its start that are not poisoned.
  std::shared_ptr<Backlog> backlog;  ///< Of the queue that took it last.

  // While it is in use:
  std::atomic<Index> requested{0};          ///< The bytes that the user asked for.
  std::shared_ptr<QueueState> queue;        ///< In whose order it will be released.
  std::shared_ptr<QueueState> released_on;  ///< Also this one's, if it was deallocated there.
  std::atomic<int> references{0};           ///< The user's, and one for each plan that keeps it.
  std::atomic<bool> raw{false};             ///< Whether `deallocate` may release it.
  std::unique_ptr<backend::Lease> lease;
  std::unique_ptr<ObservedAllocation> observed;
  std::shared_ptr<Life> life;  ///< Null until a plan asks. Guarded by the pool's mutex.

  // While it is idle:
  Fence last_use;
  bool spans_queues = false;  ///< Whether it was deallocated on another queue than its own.
  Fence other_use;            ///< On that queue, which `other_queue` identifies.
  std::uintptr_t other_queue = 0;
  bool leaving = false;  ///< Whether it goes upstream once its last use is over.
  IdleBlocks::Entry in_line;
  IdleBlocks::Entry by_size;
};

/// Caches one kind of one device's memory. A released block can be handed out again at once in the
/// order of the queue that released it, and to anyone once that queue has passed the release.
/// Its blocks keep it alive.
class MemoryPool : public std::enable_shared_from_this<MemoryPool> {
 public:
  /// Unless it is `shared`, the caller adds it to the device's directory.
  MemoryPool(DeviceState& device, MemoryKind kind, std::shared_ptr<Allocator> allocator,
             bool shared);
  MemoryPool(const MemoryPool&) = delete;
  MemoryPool& operator=(const MemoryPool&) = delete;
  ~MemoryPool();

  /// What it asks upstream for, when it has room to spare.
  static Index size_class(Index bytes);
  static constexpr Index largest_request = Index{1} << 62;

  [[nodiscard]] MemoryKind kind() const noexcept { return kind_; }

  /// Waits while too much that the queue has released is still behind its work. Throws
  /// `OutOfMemory`, after taking back all that queues have released.
  Block* allocate(Index bytes, const QueuePlace& place);
  /// Its fences are set. It needs no memory.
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

  /// Returns upstream all that no queued work can still use, and says whether there was any.
  bool trim() noexcept;
  /// The same for what came from the backend, unless the pool's lock stays taken. It is for a host
  /// device's shared pool, and a caller that may hold any lock.
  bool try_trim() noexcept;
  /// The same, for the blocks that are not to be cached alone: one queue's, or all if it is null.
  void collect(const Backlog* backlog = nullptr) noexcept {
    if (idle_.has_leaving()) [[unlikely]] {
      collect_now(backlog);
    }
  }
  /// Tells AddressSanitizer of the released blocks whose work is over.
  void poison_released() noexcept;

 private:
  using Lock = std::unique_lock<ForkSafeMutex>;
  using BlockMap = std::map<const void*, std::unique_ptr<Block>>;
  /// The lanes that one allocation has given up on.
  using StuckLanes = std::vector<const Lane*>;

  // Memory that the pool has to find is dealt with in memory_pressure.cpp.
  Block* find_room(Index bytes, const QueuePlace& place);
  Block* hold_back(Index bytes, const QueuePlace& place);
  Block* take_back_all(Index bytes, const QueuePlace& place);
  bool reclaim(StuckLanes& stuck);
  [[noreturn]] void refuse(Index bytes);

  Block* reuse(Index bytes, const QueuePlace& place, bool last_resort = false);
  void* renewed(Block& block);
  Block* grow(Index bytes);
  Block* block_at(const void* address);
  void collect_now(const Backlog* backlog) noexcept;
  bool give_back(Lock lock, bool users_too = true) noexcept;
  void note_in_use(Index bytes);

  DeviceState& device_;
  const MemoryKind kind_;
  const bool shared_;
  const bool poisons_;

  ForkSafeMutex mutex_;
  BlockMap blocks_;
  IdleBlocks idle_{poisons_};
  std::shared_ptr<Allocator> allocator_;
  bool caching_ = true;
  std::optional<Index> limit_;
  PoolStats stats_;
};

}  // namespace shoal::runtime
