#pragma once

#include <shoal/index.hpp>

#include <type_traits>
#include <utility>

namespace shoal::cpu {

/// Calls `visit` with `size`, as a constant if it is that of a number. A loop that moves elements
/// with `memcpy` then compiles to plain loads and stores.
template <class Visit>
void with_element_size(Index size, const Visit& visit) {
  const bool is_constant = [&]<Index... Sizes>(std::integer_sequence<Index, Sizes...>) {
    return ((size == Sizes && (visit(std::integral_constant<Index, Sizes>()), true)) || ...);
  }(std::integer_sequence<Index, 1, 2, 4, 8, 16>());
  if (!is_constant) {
    visit(size);
  }
}

}  // namespace shoal::cpu
