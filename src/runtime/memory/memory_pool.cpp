#include "runtime/memory/memory_pool.hpp"

#include "runtime/devices/device_state.hpp"
#include "support/arithmetic.hpp"
#include "support/asan.hpp"
#include "support/format.hpp"

#include <shoal/error.hpp>
#include <shoal/queue.hpp>

#include <algorithm>
#include <bit>
#include <thread>
#include <utility>

namespace shoal::runtime {
namespace {

constexpr Index mebibyte = Index{1} << 20;
constexpr Index alignment = detail::allocation_alignment;

}  // namespace

MemoryPool::MemoryPool(DeviceState& device, MemoryKind kind, std::shared_ptr<Allocator> allocator,
                       bool shared)
    : device_(device),
      kind_(kind),
      shared_(shared),
      poisons_(asan::active() && device.host() != nullptr),
      allocator_(std::move(allocator)) {}

MemoryPool::~MemoryPool() {
  if (!shared_) {
    device_.own_pools().remove(*this);
  }
}

// Eight sizes to each doubling waste an eighth at most, and never more than 2 MiB.
Index MemoryPool::size_class(Index bytes) {
  const auto step = static_cast<Index>(std::bit_floor(static_cast<std::uint64_t>(bytes)) / 8);
  const Index mask = std::clamp(step, alignment, 2 * mebibyte) - 1;
  return (bytes + mask) & ~mask;
}

Block* MemoryPool::allocate(Index bytes, const QueuePlace& place) {
  if (bytes > largest_request) {
    refuse(bytes);
  }
  Block* block = reuse(bytes, place);
  block = block != nullptr ? block : find_room(bytes, place);
  block->requested.store(bytes, std::memory_order_relaxed);
  block->backlog = place.backlog;  // free if it is the same again
  if (poisons_) [[unlikely]] {
    block->exposed = std::max(block->exposed, bytes);
    asan::unpoison(block->data, block->exposed);
  }
  return block;
}

// The host may touch the other kinds at once, so a queue's order is enough only for device memory.
// Pending work keeps all of a block exposed that it had, which would hide a smaller buffer's
// overrun.
Block* MemoryPool::reuse(Index bytes, const QueuePlace& place, bool last_resort) {
  const IdleBlocks::Request request{round_up(bytes, alignment), size_class(bytes),
                                    last_resort ? largest_request : bytes,
                                    kind_ == MemoryKind::device, place};
  Lock lock(mutex_);
  Block* block = idle_.take(request);
  if (block == nullptr) {
    return nullptr;
  }
  block->in_use = true;
  note_in_use(block->bytes);
  lock.unlock();
  if (void* fresh = block->source ? block->data : renewed(*block); fresh != block->data) {
    if (!shared_) {
      device_.own_pools().unlist(*block);
    }
    lock.lock();
    auto node = blocks_.extract(block->data);
    void* const old = std::exchange(block->data, fresh);
    node.key() = fresh;
    blocks_.insert(std::move(node));
    lock.unlock();
    if (!shared_) {
      device_.own_pools().list(*block);
    }
    if (poisons_) {
      asan::unpoison(old, block->bytes);
      device_.backend().deallocate(old, block->bytes, kind_);
    }
  }
  return block;
}

// Under AddressSanitizer a block that no work uses gets other memory, so that a pointer to its last
// buffer stays invalid.
void* MemoryPool::renewed(Block& block) {
  if (!poisons_) {
    return device_.backend().renew(block.data);
  }
  void* fresh = block.exposed == 0 ? device_.backend().allocate(block.bytes, kind_) : nullptr;
  if (fresh == nullptr) {
    return block.data;
  }
  asan::poison(fresh, block.bytes);
  return fresh;
}

// Asks upstream, outside the lock. The bytes are booked first, so that the limit holds, and all
// records are made first, so that nothing can fail once the memory is there.
Block* MemoryPool::grow(Index bytes) {
  BlockMap maker;
  auto node = maker.extract(maker.emplace(nullptr, std::make_unique<Block>()).first);
  Block* const block = node.mapped().get();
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
  if (poisons_) {
    asan::poison(block->data, bytes);
  }
  if (!shared_) {
    device_.own_pools().list(*block);
  }
  node.key() = block->data;
  const std::lock_guard lock(mutex_);
  note_in_use(bytes);
  blocks_.insert(std::move(node));
  return block;
}

void MemoryPool::note_in_use(Index bytes) {
  stats_.in_use += bytes;
  stats_.peak = std::max(stats_.peak, stats_.in_use);
}

void MemoryPool::release(Block* block) noexcept {
  Lock lock(mutex_);
  block->in_use = false;
  if (block->life) {
    std::exchange(block->life, nullptr)->over.store(true, std::memory_order_relaxed);
  }
  stats_.in_use -= block->bytes;
  block->leaving = !caching_ || block->source != allocator_;
  idle_.add(*block);
  if (block->leaving || poisons_) {
    const auto alive = block->pool;  // once the lock is gone, the block may be too
    idle_.sweep_line_of(*block);
    give_back(std::move(lock));
  }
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

bool MemoryPool::trim() noexcept {
  Lock lock(mutex_);
  idle_.sweep();
  idle_.drop_free(true);
  return give_back(std::move(lock));
}

// The lock may be this very thread's, or fork() may hold it and wait for one that this thread has.
bool MemoryPool::try_trim() noexcept {
  Lock lock(mutex_, std::defer_lock);
  for (int attempt = 0; !lock.try_lock(); ++attempt) {
    if (attempt == 1000) {
      return false;
    }
    std::this_thread::sleep_for(std::chrono::microseconds(10));
  }
  idle_.sweep();
  idle_.drop_free(false);
  return give_back(std::move(lock), false);
}

void MemoryPool::collect_now(const Backlog* backlog) noexcept {
  Lock lock(mutex_);
  backlog != nullptr ? idle_.sweep(*backlog) : idle_.sweep();
  give_back(std::move(lock));
}

void MemoryPool::poison_released() noexcept {
  const std::lock_guard lock(mutex_);
  idle_.sweep();
}

// Unlocks, and returns upstream the blocks that are gone.
bool MemoryPool::give_back(Lock lock, bool users_too) noexcept {
  BlockMap gone;
  for (IdleBlocks::Key cursor; const Block* block = idle_.take_gone(cursor, users_too);) {
    stats_.reserved -= block->bytes;
    gone.insert(blocks_.extract(block->data));
  }
  // A queue's sync asks only its own pools, and the second queue of a block may have others.
  if (idle_.has_leaving() && idle_.spans_queues()) {
    device_.collect_later();
  }
  lock.unlock();
  for (const auto& [address, block] : gone) {
    if (!shared_) {
      device_.own_pools().unlist(*block);
    }
    if (poisons_) {
      asan::unpoison(block->data, block->bytes);
    }
    device_.deallocate(block->source.get(), block->data, block->bytes, kind_);
  }
  return !gone.empty();
}

void MemoryPool::set_caching(bool caching) {
  if (const std::lock_guard lock(mutex_); std::exchange(caching_, caching) && !caching) {
    idle_.evict();
  }
  collect();
}

void MemoryPool::set_allocator(std::shared_ptr<Allocator> allocator) {
  if (const std::lock_guard lock(mutex_); allocator != allocator_) {
    allocator_.swap(allocator);
    idle_.evict();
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

}  // namespace shoal::runtime
