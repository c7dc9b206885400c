#pragma once

#include <shoal/index.hpp>

#include <cstdint>

namespace shoal::math {

/// How a matrix lies in memory. The stride of a dimension of size 1 is 0.
struct Layout {
  Index row_stride = 0;
  Index col_stride = 0;
  bool conjugate = false;  ///< Never set for a real type.

  friend bool operator==(const Layout&, const Layout&) = default;
};

/// Of all but `general`, only the lower triangle is in memory.
enum class Structure : std::uint8_t { general, symmetric, hermitian, triangular, unit_triangular };

constexpr bool is_triangular(Structure structure) {
  return structure == Structure::triangular || structure == Structure::unit_triangular;
}

}  // namespace shoal::math
