// The public face of pools and of the std::pmr resource.

#include "runtime/memory/memory_pool.hpp"
#include "runtime/queue/queue_state.hpp"
#include "support/arithmetic.hpp"
#include "support/format.hpp"

#include <shoal/error.hpp>
#include <shoal/memory_resource.hpp>
#include <shoal/pool.hpp>

#include <algorithm>

namespace shoal {

std::string to_string(MemoryKind kind) {
  switch (kind) {
    case MemoryKind::device: return "device";
    case MemoryKind::unified: return "unified";
    case MemoryKind::unified_host: return "unified_host";
    case MemoryKind::pinned: return "pinned";
  }
  return formatted("MemoryKind({})", static_cast<int>(kind));
}

Allocator::~Allocator() = default;

void Pool::set_limit(std::optional<AnyIndex> bytes) const {
  state_->set_limit(bytes ? std::optional<Index>(Index{*bytes}) : std::nullopt);
}

std::optional<Index> Pool::limit() const { return state_->limit(); }
void Pool::trim() const { state_->trim(); }
PoolStats Pool::stats() const { return state_->stats(); }
void Pool::set_caching(bool caching) const { state_->set_caching(caching); }

void Pool::set_allocator(std::shared_ptr<Allocator> allocator) const {
  state_->set_allocator(std::move(allocator));
}

MemoryResource::MemoryResource(Queue& queue, MemoryKind kind, SourceLocation where)
    : queue_(runtime::QueueState::enter(queue, "MemoryResource").shared_from_this()),
      kind_(kind),
      where_(where) {
  if (queue_->pool(kind)->kind() == MemoryKind::device) {
    throw InvalidArgument(
        "MemoryResource: the host cannot touch device memory; ask for pinned, unified or "
        "unified_host");
  }
}

void* MemoryResource::do_allocate(std::size_t bytes, std::size_t alignment) {
  constexpr auto too_many = static_cast<std::size_t>(runtime::MemoryPool::largest_request) + 1;
  const auto take = [&](std::size_t slack) {
    const std::size_t size =
        std::clamp<std::size_t>(bytes, 1, too_many) + std::min(slack, too_many / 2);
    return queue_->allocate_unordered(static_cast<Index>(size), kind_, where_);
  };
  const auto misalignment = [&](const runtime::BlockRef& block) {
    return static_cast<Index>(-address_of(block->data) & (alignment - 1));
  };
  const bool roomy = alignment > detail::allocation_alignment;
  runtime::BlockRef block = take(roomy ? alignment - 1 : 0);
  if (!roomy && misalignment(block) != 0) {  // from an allocator of the user's
    block = take(alignment - 1);
  }
  block->raw.store(true, std::memory_order_release);
  const Index offset = misalignment(block);
  return displaced(block.release()->data, offset);
}

void MemoryResource::do_deallocate(void* memory, std::size_t /*bytes*/, std::size_t /*alignment*/) {
  detail::release(queue_->pool(kind_)->claim_raw(memory, runtime::MemoryPool::Match::anywhere));
}

bool MemoryResource::do_is_equal(const memory_resource& other) const noexcept {
  const auto* twin = dynamic_cast<const MemoryResource*>(&other);
  return twin != nullptr && twin->queue_ == queue_ && twin->kind_ == kind_;
}

}  // namespace shoal
