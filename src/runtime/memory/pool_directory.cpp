#include "runtime/memory/pool_directory.hpp"

#include "runtime/memory/memory_pool.hpp"
#include "support/arithmetic.hpp"

#include <iterator>
#include <new>
#include <utility>

namespace shoal::runtime {

void PoolDirectory::add(const std::shared_ptr<MemoryPool>& pool) {
  const std::lock_guard lock(mutex_);
  pools_.emplace(pool.get(), pool);
}

void PoolDirectory::remove(const MemoryPool& pool) noexcept {
  const std::lock_guard lock(mutex_);
  pools_.erase(&pool);
}

void PoolDirectory::list(Block& block) noexcept {
  const void* const end = displaced(block.data, block.bytes);
  const std::lock_guard lock(mutex_);
  const auto above = spans_.lower_bound(end);
  try {
    if (above == spans_.begin() || std::prev(above)->second.end <= block.data) {
      spans_.emplace_hint(above, block.data, Span{end, block.pool});
      block.listed = true;
      return;
    }
  } catch (const std::bad_alloc&) {  // lookups then ask every pool
  }
  ++unlisted_;
}

void PoolDirectory::unlist(Block& block) noexcept {
  const std::lock_guard lock(mutex_);
  if (std::exchange(block.listed, false)) {
    spans_.erase(block.data);
  } else {
    --unlisted_;
  }
}

std::shared_ptr<MemoryPool> PoolDirectory::after(const MemoryPool* pool) noexcept {
  const std::lock_guard lock(mutex_);
  for (auto next = pools_.upper_bound(pool); next != pools_.end(); ++next) {
    if (auto live = next->second.lock()) {
      return live;
    }
  }
  return nullptr;
}

std::optional<std::shared_ptr<MemoryPool>> PoolDirectory::holder_of(const void* address) noexcept {
  const std::lock_guard lock(mutex_);
  if (unlisted_ > 0) {
    return std::nullopt;
  }
  const auto above = spans_.upper_bound(address);
  return above != spans_.begin() && address < std::prev(above)->second.end
             ? std::prev(above)->second.pool.lock()
             : std::shared_ptr<MemoryPool>();
}

}  // namespace shoal::runtime
