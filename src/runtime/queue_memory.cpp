// A queue's side of memory: in whose order a block is handed out and released.

#include "runtime/queue_state.hpp"
#include "support/format.hpp"

#include <shoal/error.hpp>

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
  const QueuePlace place{main_lane_.get(), open_fork_.load(std::memory_order_relaxed)};
  BlockRef block = lend(source.allocate(bytes, place), bytes, fork_point_.get(), where);
  if (draft_ != nullptr) {
    draft_->plan.kept.push_back(share(block.get()));
  }
  return block;
}

BlockRef QueueState::allocate_unordered(Index bytes, MemoryKind kind, SourceLocation where) {
  device_.check_alive("allocate");
  return lend(pool(kind)->allocate(bytes, {}), bytes, nullptr, where);
}

void QueueState::deallocate(const void* pointer, SourceLocation where) {
  const auto claim = [&](const auto& pools) -> Block* {
    for (const auto& pool : pools) {
      if (Block* block = pool->claim_raw(pointer, MemoryPool::Match::start)) {
        return block;
      }
    }
    return nullptr;
  };
  BlockRef block(claim(pools_));
  if (!block) {
    block.reset(claim(device_.pools()));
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

void QueueState::place_fence(Fence& fence) const {
  if (generation_.load() != process_generation()) {
    fence = {};  // in this process nothing has been queued yet
    return;
  }
  fence.fork = open_fork_.load();
  fence.spans_queues = false;
  fence.others.clear();
  fence.main.move_to_end_of(main_lane_);
  if (fence.fork != 0) {
    const std::lock_guard lock(*lanes_mutex_);
    for (std::size_t lane = 1; lane < lanes_.size(); ++lane) {
      fence.others.emplace_back().move_to_end_of(lanes_[lane]);
    }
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
  if (block->released_on) {
    runtime::Fence other;
    std::exchange(block->released_on, nullptr)->place_fence(other);
    block->last_use.include(other);
  }
  block->pool->release(block);
}

}  // namespace shoal
