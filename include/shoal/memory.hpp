#pragma once

#include <shoal/detail/access.hpp>
#include <shoal/detail/export.hpp>
#include <shoal/index.hpp>

#include <optional>

namespace shoal {

namespace runtime {
class MemoryPool;
}

/// Where memory lives, and who may touch it.
enum class MemoryKind {
  device,        ///< The device's own. Valid in its queue's order, and not for the host to touch.
  unified,       ///< Managed: the host and the device may both touch it.
  unified_host,  ///< Managed, and attached to the host at first.
  pinned,        ///< Page-locked host memory that the device can reach.
};

/// A pool's figures, in bytes as the pool rounds them.
struct PoolStats {
  Index in_use = 0;          ///< Handed out and not yet released.
  Index reserved = 0;        ///< Held from the backend: in use, or cached.
  Index peak = 0;            ///< The most that was ever in use.
  Index upstream_calls = 0;  ///< How many times the backend was asked for memory.
};

/// A handle to the cache of one kind of memory on one device. Any thread may use it.
class SHOAL_API Pool {
 public:
  /// Caps what the pool reserves; `std::nullopt` lifts the cap. Memory in use is never taken away.
  void set_limit(std::optional<AnyIndex> bytes) const;
  /// The cap, if there is one.
  [[nodiscard]] std::optional<Index> limit() const;
  /// Returns to the backend all cached memory that no queued work can still use. Does not block.
  void trim() const;
  /// The figures at this moment.
  [[nodiscard]] PoolStats stats() const;

 private:
  friend detail::Access;
  explicit Pool(runtime::MemoryPool* state) noexcept : state_(state) {}
  runtime::MemoryPool* state_;
};

}  // namespace shoal
