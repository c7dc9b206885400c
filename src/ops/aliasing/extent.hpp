#pragma once

#include "ops/lowering/operand.hpp"

#include <algorithm>
#include <cstdint>
#include <span>

// Where in memory a view lies.
namespace shoal::ops {

/// A range of addresses. The default one is empty, and grows by `include`.
struct Bytes {
  std::uintptr_t begin = UINTPTR_MAX;
  std::uintptr_t end = 0;

  [[nodiscard]] bool meets(Bytes other) const { return begin < other.end && other.begin < end; }
  [[nodiscard]] bool contains(Bytes other) const {
    return begin <= other.begin && other.end <= end;
  }
  void include(Bytes other) {
    begin = std::min(begin, other.begin);
    end = std::max(end, other.end);
  }
  /// Makes room for `count` copies of itself, `stride` elements of `size` bytes apart.
  void repeat(Index stride, Index count, Index size) {
    const Index span = detail::wrapping_product(detail::wrapping_product(stride, count - 1), size);
    begin += static_cast<std::uintptr_t>(std::min<Index>(span, 0));
    end += static_cast<std::uintptr_t>(std::max<Index>(span, 0));
  }
};

/// From the first byte of a view that is not empty to its last.
inline Bytes hull_of(const View& view, Index size) {
  Bytes hull{address_of(view.data), address_of(view.data) + size};
  hull.repeat(view.row_stride, view.rows, size);
  hull.repeat(view.col_stride, view.cols, size);
  return hull;
}

/// Which elements of a view a call uses. The last two are triangles without their diagonal.
enum class Part : std::uint8_t { none, all, lower, upper, below, above };

constexpr bool has_diagonal(Part part) { return part != Part::below && part != Part::above; }
constexpr bool is_lower(Part part) { return part == Part::lower || part == Part::below; }

/// A view that is not empty, or a strided batch of such. Its extent is known to fit an `Index`.
struct Extent {
  View view;
  Index size = 1;  ///< Of an element, in bytes.
  Part part = Part::all;
  std::span<const Repeat> levels = {};

  [[nodiscard]] Bytes hull() const {
    Bytes all = hull_of(view, size);
    for (const Repeat& level : levels) {
      all.repeat(level.stride, level.count, size);
    }
    return all;
  }

  /// The same rectangle of each item.
  [[nodiscard]] Extent block(Index row, Index col, Index rows, Index cols, Part used) const {
    View inner = view;
    inner.data = displaced(view.data, (row * view.row_stride + col * view.col_stride) * size);
    inner.rows = rows;
    inner.cols = cols;
    return {inner, size, used, levels};
  }
};

}  // namespace shoal::ops
