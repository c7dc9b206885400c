#pragma once

#include "runtime/memory/memory_pool.hpp"

#include <shoal/buffer.hpp>

#include <memory>

namespace shoal::runtime {

struct ReleaseBlock {
  void operator()(Block* block) const noexcept { detail::release(block); }
};

/// One reference to a block. The last to go releases it, in the order of its queue.
using BlockRef = std::unique_ptr<Block, ReleaseBlock>;

inline BlockRef share(Block* block) noexcept {
  block->references.fetch_add(1, std::memory_order_relaxed);
  return BlockRef(block);
}

}  // namespace shoal::runtime
