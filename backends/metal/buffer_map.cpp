#include "metal/buffer_map.hpp"

#include "support/arithmetic.hpp"

namespace shoal::metal {

void* BufferMap::insert(std::unique_ptr<Buffer> buffer, Index bytes, MemoryKind kind) {
  void* const contents = buffer->contents();
  const std::lock_guard lock(mutex_);
  entries_.emplace(address_of(contents), Entry{std::move(buffer), bytes, kind});
  return contents;
}

void BufferMap::erase(const void* contents) {
  std::unique_lock lock(mutex_);
  const auto removed = entries_.extract(address_of(contents));
  lock.unlock();  // before the buffer goes
}

std::optional<BufferMap::Found> BufferMap::find(const void* address, Index bytes) const {
  const std::lock_guard lock(mutex_);
  const auto below = entries_.lower_bound(address_of(address));
  if (below == entries_.end()) {
    return std::nullopt;
  }
  const auto& [start, entry] = *below;
  const std::uintptr_t offset = address_of(address) - start;
  if (bytes > entry.bytes || offset > static_cast<std::uintptr_t>(entry.bytes - bytes)) {
    return std::nullopt;
  }
  return Found{{entry.buffer->native(), static_cast<Index>(offset)}, entry.kind};
}

}  // namespace shoal::metal
