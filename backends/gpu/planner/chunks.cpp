#include "gpu/planner/chunks.hpp"

#include <algorithm>
#include <bit>

namespace shoal::gpu {

std::shared_ptr<const Chunk> ChunkCache::take(Index bytes) {
  Chunk chunk{nullptr, nullptr,
              static_cast<Index>(std::bit_ceil(std::max<std::uint64_t>(bytes, 4096)))};
  if (const std::lock_guard lock(mutex_); idle_.contains(chunk.bytes)) {
    chunk = idle_.extract(chunk.bytes).mapped();
    idle_bytes_ -= chunk.bytes;
  }
  if (chunk.host == nullptr) {
    chunk.host = static_cast<char*>(device_.allocate_own(chunk.bytes, MemoryKind::pinned));
    chunk.device = static_cast<char*>(device_.allocate_own(chunk.bytes, MemoryKind::device));
  }
  if (chunk.host == nullptr || chunk.device == nullptr) {
    free(chunk);
    throw OutOfMemory("the device has no memory for the " + std::to_string(bytes) +
                      " bytes of this batch's descriptors");
  }
  return {new Chunk(chunk), [this](const Chunk* used) {
            give_back(*used);
            delete used;
          }};
}

// Freeing may wait for the whole device, so it is only for the large chunks of unusual batches.
void ChunkCache::give_back(const Chunk& chunk) noexcept {
  constexpr Index always_kept = Index{1} << 20;
  constexpr Index most_idle = Index{128} << 20;
  if (const std::lock_guard lock(mutex_);
      chunk.bytes <= always_kept || idle_bytes_ + chunk.bytes <= most_idle) {
    try {
      idle_.emplace(chunk.bytes, chunk);
      idle_bytes_ += chunk.bytes;
      return;
    } catch (const std::bad_alloc&) {
      // A release must not fail, so the chunk is freed.
    }
  }
  free(chunk);
}

void ChunkCache::free(const Chunk& chunk) noexcept {
  if (chunk.host != nullptr) {
    device_.deallocate(chunk.host, chunk.bytes, MemoryKind::pinned);
  }
  if (chunk.device != nullptr) {
    device_.deallocate(chunk.device, chunk.bytes, MemoryKind::device);
  }
}

}  // namespace shoal::gpu
