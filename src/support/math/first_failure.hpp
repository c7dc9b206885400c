#pragma once

#include <shoal/detail/narrow.hpp>
#include <shoal/index.hpp>

#include <cstdint>

namespace shoal::math {

/// An item that has failed, and its code, as one word that orders failures by item.
struct FirstFailure {
  static constexpr std::uint64_t none = UINT64_MAX;
  static constexpr unsigned code_bits = 20;

  static SHOAL_HOST_DEVICE std::uint64_t of(Index item, std::int32_t code) {
    return static_cast<std::uint64_t>(item) << code_bits | static_cast<std::uint64_t>(code);
  }
};

}  // namespace shoal::math
