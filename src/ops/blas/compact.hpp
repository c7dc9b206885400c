#pragma once

#include "ops/blas/level3.hpp"

#include <array>
#include <cstdint>
#include <optional>

// The shape of a small level-3 item in few bytes: what a list of them shares, and what each has of
// its own. Every operand lies in contiguous columns or in contiguous rows.
namespace shoal::ops {

struct CompactSizes {
  static constexpr Index most_size = 96;
  /// With it, any two elements of an item are at most 1.5 GiB apart, which 32 bits can tell.
  static constexpr Index most_ld = (Index{1} << 20) - 1;

  std::uint8_t m;
  std::uint8_t n;
  std::uint8_t k;
  std::uint8_t tag;                ///< It is 0, and free for the use of whoever has a copy.
  std::array<std::int32_t, 3> ld;  ///< Of A, B and C.
};

struct CompactStyle {
  ElementType type = ElementType::f32;
  Level3::Action action = Level3::Action::multiply;
  bool mirrored = false;
  Structure a_structure = Structure::general;
  Structure c_structure = Structure::general;
  bool reversed = false;  ///< Whether a triangle, and the rows of C, are walked from the far end.
  std::array<bool, 3> by_rows{};
  std::array<bool, 2> conjugate{};

  friend bool operator==(const CompactStyle&, const CompactStyle&) = default;
};

struct Compact {
  CompactStyle style;
  CompactSizes sizes;
};

/// Nothing if the shape is too large, takes no product, or has other strides.
std::optional<Compact> compact(const Level3& op, const Shape& shape);

/// The reverse, but for `conjugate_scalars` and `right_side`.
inline Shape shape_of(const CompactStyle& style, const CompactSizes& sizes) {
  const Index down = style.reversed ? -1 : 1;
  const auto layout = [&](std::size_t i, Index rows, Index cols, Index across) {
    const Index ld = sizes.ld[i];
    return Layout{rows == 1 ? 0 : down * (style.by_rows[i] ? ld : 1),
                  cols == 1 ? 0 : across * (style.by_rows[i] ? 1 : ld),
                  i < 2 && style.conjugate[i]};
  };
  return {sizes.m,
          sizes.n,
          layout(2, sizes.m, sizes.n, 1),
          {sizes.k, layout(0, sizes.m, sizes.k, down), layout(1, sizes.k, sizes.n, 1)},
          style.a_structure,
          style.c_structure};
}

}  // namespace shoal::ops
