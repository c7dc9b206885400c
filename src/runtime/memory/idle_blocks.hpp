#pragma once

#include "runtime/memory/fence.hpp"

#include <shoal/index.hpp>

#include <array>
#include <atomic>
#include <compare>
#include <cstddef>
#include <cstdint>
#include <map>
#include <memory>

namespace shoal::runtime {

struct Block;

/// The blocks that one queue has taken from one pool and released, and that wait for its work.
/// The pool's mutex guards it.
struct Backlog {
  Index bytes = 0;
  Index blocks = 0;
  // After giving up on the queue's work, the pool lets this much pile up before it waits again.
  Index allowed_bytes = 0;
  Index allowed_blocks = 0;

  std::uint64_t filed = 0;  ///< The last release that can be found by its size.
};

/// Who asks a pool for memory.
struct QueuePlace {
  const std::shared_ptr<Backlog>& backlog;
  std::uint64_t fork = 0;  ///< Which of the queue's forks is open; 0 if none is.
};

/// The blocks of a pool that are not in use. It allocates nothing, and takes no lock.
///
/// A released block *waits* in a line with the others of its queue, whose fences pass in order, so
/// only the head of a line is ever asked. After that it is *free*, or *gone* if it is not to be
/// cached. The last few releases are kept aside until something needs the lines, since a loop
/// usually takes its temporaries straight back.
class IdleBlocks {
 public:
  struct Key {
    std::uintptr_t owner = 0;
    std::uintptr_t group = 0;
    std::uint64_t serial = 0;
    auto operator<=>(const Key&) const = default;
  };
  using Map = std::map<Key, Block*>;

  /// A map's node, made with the block so that a release needs no memory.
  class Entry {
   public:
    Entry();
    [[nodiscard]] bool filed() const noexcept { return node_.empty(); }
    [[nodiscard]] const Key& key() const noexcept { return at_->first; }
    void file(Map& map, Key key, Block& block) noexcept;
    void remove(Map& map) noexcept;

   private:
    Map::node_type node_;
    Map::iterator at_;
  };

  struct Request {
    Index least;
    Index most;
    Index most_exposed;  ///< No block is taken whose `exposed` is more.
    bool in_order;       ///< Whether the queue's order is enough to hand a block out again.
    QueuePlace place;
  };

  /// With `poisons`, AddressSanitizer is told of each block whose work is over.
  explicit IdleBlocks(bool poisons) : poisons_(poisons) {}

  void add(Block& block) noexcept;
  [[nodiscard]] Block* take(const Request& request) noexcept;
  // Unless `users_too` is set, the next two spare what a user's allocator gave.
  /// The next block that is gone, from `cursor` on.
  [[nodiscard]] Block* take_gone(Key& cursor, bool users_too) noexcept;
  /// Makes every free block gone.
  void drop_free(bool users_too) noexcept;
  /// The same for all blocks, also those that still wait.
  void evict() noexcept;

  // These end the wait of the blocks whose work is over.
  void sweep() noexcept;
  void sweep(const Backlog& backlog) noexcept;
  void sweep_line_of(const Block& block) noexcept;

  /// The head of the backlog's first line; null if nothing waits.
  [[nodiscard]] const Block* oldest(const Backlog& backlog) const noexcept;
  /// The head of the next line from `cursor` on, which then moves past that line.
  [[nodiscard]] const Block* next_head(Key& cursor) const noexcept;

  [[nodiscard]] Index waiting_bytes() const noexcept { return waiting_bytes_; }
  /// Whether a block is to go upstream but has not yet. Any thread may ask, without the lock.
  [[nodiscard]] bool has_leaving() const noexcept {
    return leaving_.load(std::memory_order_relaxed) > 0;
  }
  /// Whether a block waits for a second queue.
  [[nodiscard]] bool spans_queues() const noexcept { return spanning_ > 0; }

 private:
  void line_up(Block& block) noexcept;
  void line_up_recent() noexcept;
  Block* take_recent(const Request& request) noexcept;
  Block* take_waiting(const Request& request) noexcept;
  Block* take_free(const Request& request) noexcept;
  Block* smallest(std::uintptr_t owner, const Request& request) const noexcept;
  void file_by_size(Block& block, std::uintptr_t owner) noexcept;
  void end_wait(Block& block) noexcept;
  bool sweep_line(Key& cursor) noexcept;
  void sweep_some(const Backlog& own) noexcept;
  void mark_leaving(Block& block) noexcept;

  const bool poisons_;
  std::array<Block*, 8> recent_{};  // the latest last
  std::size_t recent_count_ = 0;
  Map lines_;  // by backlog, second queue and release
  Map sizes_;  // by who may take it, then by size, the latest release first
  std::uint64_t serial_ = 0;
  Key next_line_;
  Index waiting_bytes_ = 0;
  Index spanning_ = 0;
  std::atomic<Index> leaving_{0};
};

}  // namespace shoal::runtime
