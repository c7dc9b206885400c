#include "runtime/memory_pool.hpp"

#include "support/arithmetic.hpp"
#include "support/format.hpp"
#include "support/text.hpp"

#include <shoal/error.hpp>
#include <shoal/queue.hpp>

#include <algorithm>
#include <bit>
#include <chrono>
#include <utility>

namespace shoal {
namespace runtime {
namespace {

constexpr Index mebibyte = Index{1} << 20;
constexpr Index alignment = detail::allocation_alignment;
constexpr Index largest_request = Index{1} << 62;

// How long a failing allocation waits for a queue that stands at a host function or an event.
// That queue may be waiting for the very thread that allocates.
constexpr std::chrono::milliseconds patience{2000};

// Eight sizes to each doubling waste an eighth at most, and never more than 2 MiB.
Index size_class(Index bytes) {
  const auto step = static_cast<Index>(std::bit_floor(static_cast<std::uint64_t>(bytes)) / 8);
  return round_up(bytes, std::clamp(step, alignment, 2 * mebibyte));
}

}  // namespace

const char* name_of(MemoryKind kind) {
  switch (kind) {
    case MemoryKind::device: return "device";
    case MemoryKind::unified: return "unified";
    case MemoryKind::unified_host: return "unified_host";
    case MemoryKind::pinned: break;
  }
  return "pinned";
}

Block* MemoryPool::allocate(Index bytes, QueuePlace place) {
  if (bytes > largest_request) {
    refuse(bytes);
  }
  const Index least = round_up(bytes, alignment);
  const Index rounded = size_class(bytes);
  if (Block* block = reuse(least, rounded, place)) {
    return block;
  }

  // A host rarely refuses memory, so a program whose sizes keep changing needs a bound of its own.
  const PoolStats now = stats();
  if (now.reserved - now.in_use > std::max(now.peak, 256 * mebibyte)) {
    trim();
  }
  if (Block* block = grow(rounded)) {
    return block;
  }
  if (const auto cap = limit(); cap && least > *cap) {
    refuse(bytes);
  }
  for (bool more = true;; more = reclaim()) {
    if (Block* block = reuse(least, rounded, place)) {
      return block;
    }
    trim();
    if (Block* block = grow(least)) {
      return block;
    }
    if (!more) {
      refuse(bytes);
    }
  }
}

Block* MemoryPool::reuse(Index least, Index most, QueuePlace place) {
  // The other kinds may be touched by the host at once, so a queue's order is not enough.
  const auto usable = [&](const Block* block) {
    return (kind_ == MemoryKind::device && block->last_use.precedes(place)) ||
           block->last_use.passed();
  };
  Fence passed;  // dropped outside the lock: it may hold the last reference to a lane
  const std::lock_guard lock(mutex_);
  for (auto size = cached_.lower_bound(least); size != cached_.end() && size->first <= most;
       ++size) {
    std::vector<Block*>& blocks = size->second;
    if (const auto found = std::find_if(blocks.rbegin(), blocks.rend(), usable);
        found != blocks.rend()) {
      Block* block = *found;
      blocks.erase(std::next(found).base());
      passed = std::move(block->last_use);
      note_in_use(block->bytes);
      return block;
    }
  }
  return nullptr;
}

// Asks the backend, outside the lock. The bytes are booked first, so that the limit holds.
Block* MemoryPool::grow(Index bytes) {
  auto block = std::make_unique<Block>();
  {
    const std::lock_guard lock(mutex_);
    if (bytes > limit_.value_or(largest_request) - stats_.reserved) {
      return nullptr;
    }
    stats_.reserved += bytes;
    ++stats_.upstream_calls;
  }
  const auto unbook = [&] {
    const std::lock_guard lock(mutex_);
    stats_.reserved -= bytes;
  };
  try {
    block->data = device_.allocate(bytes, kind_);
  } catch (...) {
    unbook();
    throw;
  }
  if (block->data == nullptr) {
    unbook();
    return nullptr;
  }
  block->pool = this;
  block->bytes = bytes;
  const std::lock_guard lock(mutex_);
  note_in_use(bytes);
  const void* key = block->data;
  return blocks_.emplace(key, std::move(block)).first->second.get();
}

// Waits until one more cached block is free. Returns false if none can be expected to be.
bool MemoryPool::reclaim() {
  std::vector<Fence> fences;
  {
    const std::lock_guard lock(mutex_);
    for (const auto& [bytes, blocks] : cached_) {
      for (const Block* block : blocks) {
        fences.push_back(block->last_use);
      }
    }
  }
  std::vector<const Lane*> stuck;
  const auto wait = [&](const Fence::Point& point) {
    if (point.passed()) {
      return true;
    }
    if (point.lane->owner() == Lane::calling_queue() ||
        std::ranges::count(stuck, point.lane.get()) > 0) {
      return false;
    }
    if (!point.lane->wait_for(point.position, patience)) {
      stuck.push_back(point.lane.get());
      return false;
    }
    return true;
  };
  return std::ranges::any_of(fences, [&](const Fence& fence) {
    return wait(fence.main) && std::ranges::all_of(fence.others, wait);
  });
}

void MemoryPool::note_in_use(Index bytes) {
  stats_.in_use += bytes;
  stats_.peak = std::max(stats_.peak, stats_.in_use);
}

void MemoryPool::release(Block* block, Fence last_use) noexcept {
  block->last_use = std::move(last_use);
  const std::lock_guard lock(mutex_);
  stats_.in_use -= block->bytes;
  cached_[block->bytes].push_back(block);
}

Block* MemoryPool::claim_raw(const void* data) {
  const std::lock_guard lock(mutex_);
  const auto found = blocks_.find(data);
  return found != blocks_.end() && found->second->raw.exchange(false) ? found->second.get()
                                                                      : nullptr;
}

void MemoryPool::trim() {
  std::vector<std::unique_ptr<Block>> unused;
  {
    const std::lock_guard lock(mutex_);
    for (auto& [bytes, blocks] : cached_) {
      std::erase_if(blocks, [&](const Block* block) {
        if (!block->last_use.passed()) {
          return false;
        }
        stats_.reserved -= block->bytes;
        unused.push_back(std::move(blocks_.extract(block->data).mapped()));
        return true;
      });
    }
    std::erase_if(cached_, [](const auto& size) { return size.second.empty(); });
  }
  for (const auto& block : unused) {
    device_.deallocate(block->data, block->bytes, kind_);
  }
}

void MemoryPool::set_limit(std::optional<Index> bytes) {
  if (bytes && *bytes < 0) {
    throw InvalidArgument(formatted("set_limit: the limit is negative, {} bytes", *bytes));
  }
  std::unique_lock lock(mutex_);
  limit_ = bytes;
  if (bytes && stats_.reserved > *bytes) {
    lock.unlock();
    trim();
  }
}

std::optional<Index> MemoryPool::limit() {
  const std::lock_guard lock(mutex_);
  return limit_;
}

PoolStats MemoryPool::stats() {
  const std::lock_guard lock(mutex_);
  return stats_;
}

void MemoryPool::refuse(Index bytes) {
  const PoolStats now = stats();
  const auto cap = limit();
  throw OutOfMemory(
      formatted("{} is out of {} memory: asked for {}; in use {}; reserved {}; limit {}",
                to_string(id_), name_of(kind_), byte_count(bytes), byte_count(now.in_use),
                byte_count(now.reserved), cap ? byte_count(*cap) : "none"));
}

}  // namespace runtime

void Pool::set_limit(std::optional<AnyIndex> bytes) const {
  state_->set_limit(bytes ? std::optional<Index>(Index{*bytes}) : std::nullopt);
}

std::optional<Index> Pool::limit() const { return state_->limit(); }
void Pool::trim() const { state_->trim(); }
PoolStats Pool::stats() const { return state_->stats(); }

}  // namespace shoal
