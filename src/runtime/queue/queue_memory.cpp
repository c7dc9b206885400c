// A queue's side of memory: in whose order a block is handed out and released.

#include "runtime/queue/queue_state.hpp"
#include "support/arithmetic.hpp"
#include "support/format.hpp"

#include <shoal/error.hpp>

#include <algorithm>
#include <utility>

namespace shoal {
namespace runtime {

BlockRef QueueState::lend(Block* block, Index bytes, const EventState* fork_point,
                          SourceLocation where) {
  block->queue = shared_from_this();
  block->references.store(1, std::memory_order_relaxed);
  BlockRef reference(block);
  if (Witness::needed()) [[unlikely]] {
    witness_.allocated(*block, bytes, fork_point, where);
  }
  return reference;
}

BlockRef QueueState::allocate(Index bytes, MemoryKind kind, SourceLocation where) {
  MemoryPool& source = *pool(kind);
  if (bytes == 0) {
    return nullptr;
  }
  const QueuePlace place{backlogs_[index_of(kind)], open_fork_.load(std::memory_order_relaxed)};
  BlockRef block = lend(source.allocate(bytes, place), bytes, fork_point_.get(), where);
  if (draft_ != nullptr) {
    draft_->plan.kept.push_back(share(block.get()));
  }
  return block;
}

BlockRef QueueState::allocate_unordered(Index bytes, MemoryKind kind, SourceLocation where) {
  device_.check_alive("allocate");
  return lend(pool(kind)->allocate(bytes, {backlogs_[index_of(kind)]}), bytes, nullptr, where);
}

void QueueState::deallocate(const void* pointer, SourceLocation where) {
  BlockRef block;
  const auto claim = [&](MemoryPool& pool) {
    block.reset(pool.claim_raw(pointer, MemoryPool::Match::start));
    return block != nullptr;
  };
  if (std::ranges::none_of(pools_, [&](const auto& pool) { return claim(*pool); })) {
    device_.any_pool_at(pointer, claim);
  }
  if (block && block->queue.get() != this) {
    block->released_on = shared_from_this();
  }
  if (Witness::needed()) [[unlikely]] {
    witness_.deallocating(block.get(), pointer, where);
  }
  if (!block) {
    throw InvalidArgument(
        formatted("deallocate: {} did not come from allocate() on {}, or was released already",
                  pointer, to_string(device_.id())));
  }
}

void* QueueState::workspace(Index bytes, SourceLocation where) {
  const Index lane = current_lane();
  if (lane >= std::ssize(workspaces_)) {
    workspaces_.resize(lane + 1);
  }
  auto& [block, size] = workspaces_[lane];
  if (bytes > size) {
    block = allocate(bytes, MemoryKind::device, where);
    size = bytes;
  } else if (block && draft_ != nullptr) {
    draft_->plan.kept.push_back(share(block.get()));
  }
  return block ? block->data : nullptr;
}

void QueueState::place_fence(Fence& fence) const noexcept {
  if (generation_.load() != process_generation()) {
    fence = {};  // in this process nothing has been queued yet
    return;
  }
  fence.fork = open_fork_.load();
  std::shared_ptr<ForkLog> log;
  bool marked = false;
  if (fence.fork != 0) {
    const std::lock_guard lock(*fork_mutex_);
    log = fork_log_;
    marked = log && log->place(fence, exposed_lanes_);
  }
  if (!log) {
    marked = fence.point.move_to_end_of(main_lane_);
  }
  fence.log = std::move(log);
  if (!marked) [[unlikely]] {  // then only the queue's next sync tells that the work is over
    const std::uint64_t syncs = main_lane_->syncs();
    fence.point = {main_lane_, 0, nullptr, std::max(syncs, syncs + 1)};
    fence.log.reset();
  }
}

}  // namespace runtime

void detail::release(runtime::Block* block) noexcept {
  // Only a plan can share a block, and nobody can begin to while its last owner lets go.
  if (block == nullptr || (block->references.load(std::memory_order_acquire) > 1 &&
                           block->references.fetch_sub(1, std::memory_order_acq_rel) > 1)) {
    return;
  }
  block->lease.reset();
  block->observed.reset();
  std::exchange(block->queue, nullptr)->place_fence(block->last_use);
  block->spans_queues = block->released_on != nullptr;
  if (block->spans_queues) {
    block->other_queue = address_of(block->released_on.get());
    std::exchange(block->released_on, nullptr)->place_fence(block->other_use);
  }
  block->pool->release(block);
}

}  // namespace shoal
