#pragma once

#include <cstdint>
#include <new>

// How code that knows nothing of pools gets at the host memory that they have cached.
namespace shoal::host_cache {

enum class Reach : std::uint8_t {
  /// All that the host backs, pinned memory included. It calls drivers and the user's allocators,
  /// so the caller must hold no lock.
  all,
  /// Only what the host devices' shared pools have from the system. Any lock may be held.
  plain
};

/// Returns whether any memory went back.
using Trimmer = bool (*)(Reach) noexcept;

void set_trimmer(Trimmer trimmer) noexcept;

/// Gives back cached memory that no queued work can still use. Returns whether there was any.
bool trim(Reach reach) noexcept;

/// Calls `allocate`, and once more after a trim if it throws `std::bad_alloc`.
template <class Allocate>
auto making_room(Reach reach, const Allocate& allocate) {
  try {
    return allocate();
  } catch (const std::bad_alloc&) {
    trim(reach);  // if it finds nothing, another thread may just have trimmed
  }
  return allocate();
}

}  // namespace shoal::host_cache
