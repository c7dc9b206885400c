#pragma once

#include "device/backend.hpp"

#include <map>
#include <memory>
#include <mutex>

namespace shoal::gpu {

/// Room for tables: pinned memory to write them in, and as much on the device to copy them to.
struct Chunk {
  char* host = nullptr;
  char* device = nullptr;
  Index bytes = 0;
};

/// One device's chunks. A chunk comes back when its last holder lets go, and a stream holds it
/// until it has seen its work finish. So the chunks go round like a ring, none is reused early, and
/// when all are in flight the ring grows instead of waiting.
class ChunkCache {
 public:
  explicit ChunkCache(backend::Device& device) : device_(device) {}

  /// The device must be current. Throws `OutOfMemory`.
  std::shared_ptr<const Chunk> take(Index bytes);

 private:
  void give_back(const Chunk& chunk) noexcept;
  void free(const Chunk& chunk) noexcept;

  backend::Device& device_;
  std::mutex mutex_;
  std::multimap<Index, Chunk> idle_;
  Index idle_bytes_ = 0;
};

}  // namespace shoal::gpu
