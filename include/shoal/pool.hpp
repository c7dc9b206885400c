#pragma once

#include <shoal/allocator.hpp>
#include <shoal/detail/access.hpp>
#include <shoal/detail/export.hpp>
#include <shoal/index.hpp>

#include <memory>
#include <optional>

namespace shoal {

namespace runtime {
class MemoryPool;
}

/// A pool's figures, in bytes as the pool rounds them.
struct PoolStats {
  Index in_use = 0;          ///< Handed out and not yet released.
  Index reserved = 0;        ///< Held from the allocator: in use, or cached.
  Index peak = 0;            ///< The most that was ever in use.
  Index upstream_calls = 0;  ///< How many times the allocator was asked for memory.
};

/// A handle to the cache of one kind of memory on one device. Any thread may use it.
class SHOAL_API Pool {
 public:
  /// Caps what the pool reserves; `std::nullopt` lifts the cap. Memory in use is never taken away.
  void set_limit(std::optional<AnyIndex> bytes) const;
  /// The cap, if there is one.
  [[nodiscard]] std::optional<Index> limit() const;
  /// Returns to the allocator all cached memory that no queued work can still use. Does not block.
  void trim() const;
  /// The figures at this moment.
  [[nodiscard]] PoolStats stats() const;

  /// Turns the cache off, or on again. Without it every allocation goes to the allocator, and goes
  /// back once the work before its release is over, at the latest in its queue's next `sync()`.
  void set_caching(bool caching) const;
  /// Takes new memory from `allocator`; null stands for the device's own. Memory that is in use or
  /// cached goes back to where it came from.
  void set_allocator(std::shared_ptr<Allocator> allocator) const;

  /// Another handle to the same pool. There is no move, so that none is ever left without one.
  Pool(const Pool&) noexcept = default;
  /// Becomes a handle to the other's pool.
  Pool& operator=(const Pool&) noexcept = default;
  ~Pool() = default;

 private:
  friend detail::Access;
  explicit Pool(std::shared_ptr<runtime::MemoryPool> state) noexcept : state_(std::move(state)) {}
  std::shared_ptr<runtime::MemoryPool> state_;
};

}  // namespace shoal
