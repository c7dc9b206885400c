// What a pool does when its cache has no block to give: it holds the producer back, grows, and
// takes back all that it can before it refuses.

#include "runtime/devices/device_state.hpp"
#include "runtime/memory/memory_pool.hpp"
#include "support/arithmetic.hpp"
#include "support/format.hpp"
#include "support/host/host_cache.hpp"
#include "support/text.hpp"

#include <shoal/error.hpp>
#include <shoal/queue.hpp>

#include <algorithm>
#include <chrono>
#include <new>

namespace shoal::runtime {
namespace {

// A pool may keep this much beside what is in use, or its peak if that is more. A host rarely
// refuses memory, so the pool needs a bound of its own.
constexpr Index idle_bytes = Index{256} << 20;
// Past that bound, a queue that has released less than this is not the cause, and goes on.
constexpr Index negligible_bytes = Index{1} << 20;
// A stream's progress is known only once somebody waits for it. A program that never does is made
// to, each time that this many blocks have piled up.
constexpr Index pile = 1024;

// The user's code may be waiting for the very thread that allocates, so no wait behind it is
// endless. An allocation that would otherwise fail takes a body for slow rather than blocked.
constexpr Patience for_bytes{std::chrono::seconds(2), true};
constexpr Patience for_pile{std::chrono::milliseconds(1), true};
constexpr Patience before_refusing{std::chrono::seconds(2), false};

std::optional<Fence::Point> obstacle_of(const Block& block) {
  auto point = block.last_use.obstacle();
  return point || !block.spans_queues ? point : block.other_use.obstacle();
}

}  // namespace

Block* MemoryPool::find_room(Index bytes, const QueuePlace& place) try {
  const Index least = round_up(bytes, detail::allocation_alignment);
  if (least > limit().value_or(largest_request)) {
    refuse(bytes);
  }
  if (Block* block = hold_back(bytes, place)) {
    return block;
  }
  Lock lock(mutex_);
  const Index wanted = caching_ ? size_class(bytes) : least;
  if (stats_.reserved - stats_.in_use > std::max(stats_.peak, idle_bytes)) {
    idle_.drop_free(true);
  }
  give_back(std::move(lock));
  Block* block = grow(wanted);
  return block != nullptr ? block : take_back_all(bytes, place);
} catch (const std::bad_alloc&) {
  refuse(bytes);
}

// Returns a block if the wait has made one free. A queue waits only for its own releases: it is
// the only one that can add to them.
Block* MemoryPool::hold_back(Index bytes, const QueuePlace& place) {
  Backlog& backlog = *place.backlog;
  for (;;) {
    Lock lock(mutex_);
    const Index bound = std::max(stats_.peak, idle_bytes);
    const bool heavy = idle_.waiting_bytes() > bound &&
                       backlog.bytes > std::max(backlog.allowed_bytes, negligible_bytes);
    const bool many =
        device_.discrete() != nullptr && backlog.blocks >= backlog.allowed_blocks + pile;
    if (!heavy && !many) {
      return nullptr;
    }
    const auto obstacle = obstacle_of(*idle_.oldest(backlog));
    lock.unlock();
    const bool passed = !obstacle || obstacle->wait(heavy ? for_bytes : for_pile);
    lock.lock();
    if (!passed) {
      // The allowance doubles, so a queue that stays blocked costs few waits.
      backlog.allowed_bytes =
          heavy ? backlog.bytes + std::max(backlog.bytes, bound) : backlog.allowed_bytes;
      backlog.allowed_blocks = backlog.blocks;
      return nullptr;
    }
    idle_.sweep(backlog);
    lock.unlock();
    if (Block* block = reuse(bytes, place)) {
      return block;
    }
  }
}

// Other pools may hold the very memory that this one lacks, unless it lacks only room under its
// limit.
Block* MemoryPool::take_back_all(Index bytes, const QueuePlace& place) {
  const Index least = round_up(bytes, detail::allocation_alignment);
  const bool in_host_memory = device_.host() != nullptr || kind_ != MemoryKind::device;
  StuckLanes stuck;
  for (bool more = true;;) {
    if (Block* block = reuse(bytes, place, true)) {
      return block;
    }
    trim();
    Block* block = grow(least);
    const bool at_limit = least > limit().value_or(largest_request) - stats().reserved;
    if (block == nullptr && !at_limit) {
      device_.trim_pools();
      block = grow(least);
    }
    if (block == nullptr && !at_limit && in_host_memory &&
        host_cache::trim(host_cache::Reach::all)) {
      block = grow(least);
    }
    if (block != nullptr) {
      return block;
    }
    if (!more) {
      refuse(bytes);
    }
    more = reclaim(stuck) || (!at_limit && device_.any_pool([&](MemoryPool& pool) {
             return &pool != this && pool.reclaim(stuck);
           }));
  }
}

// Waits for some of the work that holds up a released block. Returns false if none can be expected
// to end.
bool MemoryPool::reclaim(StuckLanes& stuck) {
  for (IdleBlocks::Key cursor;;) {
    Lock lock(mutex_);
    const Block* head = idle_.next_head(cursor);
    if (head == nullptr) {
      return false;
    }
    const auto obstacle = obstacle_of(*head);
    lock.unlock();
    if (!obstacle) {
      return true;
    }
    if (std::ranges::count(stuck, obstacle->lane.get()) == 0) {
      if (obstacle->wait(before_refusing)) {
        return true;
      }
      stuck.push_back(obstacle->lane.get());
    }
  }
}

void MemoryPool::refuse(Index bytes) {
  const PoolStats now = stats();
  const auto cap = limit();
  try {
    throw OutOfMemory(formatted(
        "{} is out of {} memory: asked for {}; in use {}; reserved {}; limit {}",
        to_string(device_.id()), to_string(kind_), byte_count(bytes), byte_count(now.in_use),
        byte_count(now.reserved), cap ? byte_count(*cap) : "none"));
  } catch (const std::bad_alloc&) {
    raise_out_of_host_memory();
  }
}

}  // namespace shoal::runtime
