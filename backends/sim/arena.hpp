#pragma once

#include "support/arithmetic.hpp"
#include "support/fork.hpp"

#include <cstddef>
#include <map>

namespace shoal::sim {

/// A simulated device's own memory. The addresses that it hands out are mapped without access, so
/// the host faults on them; the bytes live in a second range, which only the device uses.
class Arena {
 public:
  /// Throws `Unavailable` if the process may not reserve the address space.
  explicit Arena(Index capacity);
  Arena(const Arena&) = delete;
  Arena& operator=(const Arena&) = delete;
  ~Arena();

  /// Null if the device is full.
  void* allocate(Index bytes);
  void deallocate(void* memory) noexcept;

  [[nodiscard]] bool owns(const void* address) const noexcept {
    return address_of(address) - address_of(visible_) < static_cast<std::uintptr_t>(span_);
  }

  /// Where the bytes behind an address are. An address outside the arena is its own.
  [[nodiscard]] void* translate(const void* address) const noexcept {
    return displaced(address, owns(address)
                                  ? static_cast<Index>(address_of(hidden_) - address_of(visible_))
                                  : 0);
  }

 private:
  void unmap() noexcept;

  const Index capacity_;
  const Index span_;
  void* const visible_;
  void* const hidden_;

  ForkSafeMutex mutex_;
  std::map<Index, Index> live_;  // offset to size
  Index used_ = 0;
  Index next_ = 0;
};

}  // namespace shoal::sim
