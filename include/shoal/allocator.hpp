#pragma once

#include <shoal/detail/export.hpp>
#include <shoal/index.hpp>
#include <shoal/memory_kind.hpp>

namespace shoal {

/// Where a pool gets its memory. Derive from it to put an allocator of your own under a device
/// (`Pool::set_allocator`) or under one queue. Any thread may call it, with the device current.
class SHOAL_API Allocator {
 public:
  Allocator() = default;
  Allocator(const Allocator&) = delete;
  Allocator& operator=(const Allocator&) = delete;
  virtual ~Allocator();

  /// Memory that any queue may use at once, best aligned to 256 bytes. If there is not enough, it
  /// returns null, or throws `OutOfMemory` or `std::bad_alloc`.
  [[nodiscard]] virtual void* allocate(Index bytes, MemoryKind kind) = 0;
  /// Takes back what `allocate` gave for these arguments. No queued work uses it any more.
  virtual void deallocate(void* memory, Index bytes, MemoryKind kind) noexcept = 0;
};

}  // namespace shoal
