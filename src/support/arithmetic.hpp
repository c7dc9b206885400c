#pragma once

#include <shoal/index.hpp>

#include <cstddef>
#include <cstdint>

namespace shoal {

constexpr Index ceil_div(Index value, Index step) { return (value + step - 1) / step; }
constexpr Index round_up(Index value, Index step) { return ceil_div(value, step) * step; }

inline std::uintptr_t address_of(const void* pointer) noexcept {
  return reinterpret_cast<std::uintptr_t>(pointer);
}

/// `pointer + bytes`, also for a pointer that will never be followed, such as a null one.
inline void* displaced(const void* pointer, Index bytes) noexcept {
  // NOLINTNEXTLINE(performance-no-int-to-ptr)
  return reinterpret_cast<void*>(address_of(pointer) + static_cast<std::uintptr_t>(bytes));
}

}  // namespace shoal
