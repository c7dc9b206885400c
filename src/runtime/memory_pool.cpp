#include "runtime/memory_pool.hpp"

#include "runtime/device_state.hpp"
#include "runtime/own_queue.hpp"
#include "support/arithmetic.hpp"
#include "support/format.hpp"
#include "support/text.hpp"

#include <shoal/error.hpp>
#include <shoal/queue.hpp>

#include <algorithm>
#include <bit>
#include <utility>

namespace shoal::runtime {
namespace {

constexpr Index mebibyte = Index{1} << 20;
constexpr Index alignment = detail::allocation_alignment;

// How long a failing allocation waits for a queue that stands behind a host function.
// That function may be waiting for the very thread that allocates.
constexpr std::chrono::milliseconds last_patience{2000};

// A stream's progress is known only once somebody waits for it. A program that never does is made
// to, each time that this many more blocks have piled up.
constexpr std::size_t pile = 1024;

}  // namespace

// Eight sizes to each doubling waste an eighth at most, and never more than 2 MiB.
Index MemoryPool::size_class(Index bytes) {
  const auto step = static_cast<Index>(std::bit_floor(static_cast<std::uint64_t>(bytes)) / 8);
  const Index mask = std::clamp(step, alignment, 2 * mebibyte) - 1;
  return (bytes + mask) & ~mask;
}

Block* MemoryPool::allocate(Index bytes, QueuePlace place) {
  if (bytes > largest_request) {
    refuse(bytes);
  }
  Block* block = reuse(round_up(bytes, alignment), size_class(bytes), place);
  block = block != nullptr ? block : find_room(bytes, place);
  block->requested.store(bytes, std::memory_order_relaxed);
  return block;
}

Block* MemoryPool::find_room(Index bytes, QueuePlace place) {
  const Index least = round_up(bytes, alignment);
  const Index most = size_class(bytes);
  std::unique_lock lock(mutex_);
  const Index wanted = caching_ ? most : least;
  const bool hopeless = least > limit_.value_or(largest_request);
  // A host rarely refuses memory, so a program whose sizes keep changing needs a bound of its own.
  const bool bloated = stats_.reserved - stats_.in_use > std::max(stats_.peak, 256 * mebibyte);
  const auto same_size = cached_.find(most);
  const std::size_t waiting =
      leaving_.size() + (same_size != cached_.end() ? same_size->second.size() : 0);
  lock.unlock();

  if (hopeless) {
    refuse(bytes);
  }
  if (device_.discrete() != nullptr && waiting > 0 && waiting % pile == 0 &&
      reclaim(std::chrono::milliseconds{1})) {
    if (Block* block = reuse(least, most, place)) {
      return block;
    }
  }
  give_back(bloated);
  if (Block* block = grow(wanted)) {
    return block;
  }
  // The device's other pools may hold the very memory that this one lacks.
  const auto pools = device_.pools();
  for (bool more = true;;) {
    if (Block* block = reuse(least, most, place)) {
      return block;
    }
    trim();
    Block* block = grow(least);
    const bool at_limit = least > limit().value_or(largest_request) - stats().reserved;
    if (block == nullptr && !at_limit) {
      std::ranges::for_each(pools, &MemoryPool::trim);
      block = grow(least);
    }
    if (block != nullptr) {
      return block;
    }
    if (!more) {
      refuse(bytes);
    }
    more = std::ranges::any_of(pools, [&](const auto& pool) {
      return (pool.get() == this || !at_limit) && pool->reclaim(last_patience);
    });
  }
}

Block* MemoryPool::reuse(Index least, Index most, QueuePlace place) {
  // The other kinds may be touched by the host at once, so a queue's order is not enough.
  const auto usable = [&](const Block* block) {
    return (kind_ == MemoryKind::device && block->last_use.precedes(place)) ||
           block->last_use.passed();
  };
  Block* block = nullptr;
  {
    const std::lock_guard lock(mutex_);
    for (auto size = cached_.lower_bound(least);; ++size) {
      if (size == cached_.end() || size->first > most) {
        return nullptr;
      }
      Blocks& blocks = size->second;
      if (const auto found = std::find_if(blocks.rbegin(), blocks.rend(), usable);
          found != blocks.rend()) {
        block = *found;
        blocks.erase(std::next(found).base());
        break;
      }
    }
    block->in_use = true;
    note_in_use(block->bytes);
  }
  if (void* fresh = block->source ? block->data : device_.backend().renew(block->data);
      fresh != block->data) {
    const std::lock_guard lock(mutex_);
    auto node = blocks_.extract(block->data);
    node.key() = block->data = fresh;
    blocks_.insert(std::move(node));
  }
  return block;
}

// Asks upstream, outside the lock. The bytes are booked first, so that the limit holds.
Block* MemoryPool::grow(Index bytes) {
  auto block = std::make_unique<Block>();
  {
    const std::lock_guard lock(mutex_);
    if (bytes > limit_.value_or(largest_request) - stats_.reserved) {
      return nullptr;
    }
    stats_.reserved += bytes;
    ++stats_.upstream_calls;
    block->source = allocator_;
  }
  const auto unbook = [&] {
    const std::lock_guard lock(mutex_);
    stats_.reserved -= bytes;
  };
  try {
    block->data = device_.allocate(block->source.get(), bytes, kind_);
  } catch (...) {
    unbook();
    throw;
  }
  if (block->data == nullptr) {
    unbook();
    return nullptr;
  }
  block->pool = shared_from_this();
  block->bytes = bytes;
  const std::lock_guard lock(mutex_);
  note_in_use(bytes);
  const void* key = block->data;
  return blocks_.emplace(key, std::move(block)).first->second.get();
}

bool MemoryPool::reclaim(std::chrono::milliseconds patience) {
  std::vector<Fence> fences;
  {
    const std::lock_guard lock(mutex_);
    const auto add = [&](const Block* block) { fences.push_back(block->last_use); };
    std::ranges::for_each(leaving_, add);
    for (const auto& [bytes, blocks] : cached_) {
      std::ranges::for_each(blocks, add);
    }
  }
  std::vector<const Lane*> stuck;
  const auto wait = [&](const Fence::Point& point) {
    if (point.passed()) {
      return true;
    }
    if (InsideQueue::forbids(point.lane->owner()) ||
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

void MemoryPool::release(Block* block) noexcept {
  std::unique_lock lock(mutex_);
  block->in_use = false;
  if (block->life) {
    std::exchange(block->life, nullptr)->over.store(true, std::memory_order_relaxed);
  }
  stats_.in_use -= block->bytes;
  if (caching_ && block->source == allocator_) {
    cached_[block->bytes].push_back(block);
    return;
  }
  const auto alive = block->pool;  // once the lock is gone, the block may be too
  leaving_.push_back(block);
  lock.unlock();
  collect();
}

Block* MemoryPool::block_at(const void* address) {
  const auto above = blocks_.upper_bound(address);
  if (above == blocks_.begin()) {
    return nullptr;
  }
  Block* block = std::prev(above)->second.get();
  return address < displaced(block->data, block->bytes) ? block : nullptr;
}

Block* MemoryPool::claim_raw(const void* address, Match match) {
  const std::lock_guard lock(mutex_);
  Block* block = block_at(address);
  if (block == nullptr || (match == Match::start && block->data != address) ||
      !block->raw.load(std::memory_order_acquire)) {
    return nullptr;
  }
  block->raw.store(false, std::memory_order_relaxed);
  return block;
}

std::optional<bool> MemoryPool::in_use_at(const void* address) {
  const std::lock_guard lock(mutex_);
  const Block* block = block_at(address);
  return block != nullptr ? std::optional(block->in_use) : std::nullopt;
}

std::optional<Index> MemoryPool::requested_at(const void* address) {
  const std::lock_guard lock(mutex_);
  const Block* block = block_at(address);
  return block != nullptr && block->in_use && block->data == address && !block->source
             ? std::optional(block->requested.load(std::memory_order_relaxed))
             : std::nullopt;
}

MemoryPool::Holding MemoryPool::holding(const void* address) {
  const auto end_of = [](const Block& block) { return address_of(block.data) + block.bytes; };
  const std::lock_guard lock(mutex_);
  if (Block* block = block_at(address)) {
    if (block->in_use && !block->life) {
      block->life = std::make_shared<Life>();
    }
    return {address_of(block->data), end_of(*block), true,
            block->requested.load(std::memory_order_relaxed), block->life};
  }
  Holding gap;
  const auto above = blocks_.upper_bound(address);
  gap.begin = above != blocks_.begin() ? end_of(*std::prev(above)->second) : gap.begin;
  gap.end = above != blocks_.end() ? address_of(above->first) : gap.end;
  return gap;
}

void MemoryPool::trim() { give_back(true); }
void MemoryPool::collect() noexcept { give_back(false); }

void MemoryPool::give_back(bool cached_too) noexcept {
  std::vector<std::unique_ptr<Block>> unused;
  const auto take = [&](const Block* block) {
    if (!block->last_use.passed()) {
      return false;
    }
    stats_.reserved -= block->bytes;
    unused.push_back(std::move(blocks_.extract(block->data).mapped()));
    return true;
  };
  {
    const std::lock_guard lock(mutex_);
    std::erase_if(leaving_, take);
    if (!leaving_.empty()) {
      device_.collect_later();
    }
    if (cached_too) {
      for (auto& [bytes, blocks] : cached_) {
        std::erase_if(blocks, take);
      }
      std::erase_if(cached_, [](const auto& size) { return size.second.empty(); });
    }
  }
  for (const auto& block : unused) {
    device_.deallocate(block->source.get(), block->data, block->bytes, kind_);
  }
}

void MemoryPool::evict_cache() {
  for (const auto& [bytes, blocks] : cached_) {
    leaving_.insert(leaving_.end(), blocks.begin(), blocks.end());
  }
  cached_.clear();
}

void MemoryPool::set_caching(bool caching) {
  if (const std::lock_guard lock(mutex_); std::exchange(caching_, caching) && !caching) {
    evict_cache();
  }
  collect();
}

void MemoryPool::set_allocator(std::shared_ptr<Allocator> allocator) {
  if (const std::lock_guard lock(mutex_); allocator != allocator_) {
    allocator_.swap(allocator);
    evict_cache();
  }
  collect();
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

std::vector<Index> MemoryPool::cached_sizes() {
  std::vector<Index> sizes;
  const std::lock_guard lock(mutex_);
  for (const auto& [address, block] : blocks_) {
    if (!block->in_use) {
      sizes.push_back(block->bytes);
    }
  }
  return sizes;
}

void MemoryPool::refuse(Index bytes) {
  const PoolStats now = stats();
  const auto cap = limit();
  throw OutOfMemory(
      formatted("{} is out of {} memory: asked for {}; in use {}; reserved {}; limit {}",
                to_string(device_.id()), to_string(kind_), byte_count(bytes),
                byte_count(now.in_use), byte_count(now.reserved), cap ? byte_count(*cap) : "none"));
}

}  // namespace shoal::runtime
