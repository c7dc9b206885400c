#include "ops/blas/compact.hpp"

#include <algorithm>

namespace shoal::ops {

std::optional<Compact> compact(const Level3& op, const Shape& shape) {
  const auto& [k, a, b] = shape.inputs;
  if (k == 0 || std::max({shape.m, shape.n, k}) > CompactSizes::most_size) {
    return std::nullopt;
  }
  const bool reversed = math::is_triangular(shape.a_structure) && shape.c.row_stride < 0;
  const auto byte = [](Index size) { return static_cast<std::uint8_t>(size); };
  Compact made{{op.type,
                op.action,
                op.mirrored,
                shape.a_structure,
                shape.c_structure,
                reversed,
                {},
                {a.conjugate, b.conjugate}},
               {byte(shape.m), byte(shape.n), byte(k), 0, {}}};
  const Index down = reversed ? -1 : 1;
  const auto fits = [&](std::size_t i, const Layout& layout, Index rows, Index cols, Index across) {
    const Index row_stride = detail::wrapping_product(layout.row_stride, down);
    const Index col_stride = detail::wrapping_product(layout.col_stride, across);
    const bool by_rows = rows > 1 && row_stride != 1;
    const Index ld = by_rows ? row_stride : col_stride;
    made.style.by_rows[i] = by_rows;
    made.sizes.ld[i] = static_cast<std::int32_t>(ld);
    return ld >= 0 && ld <= CompactSizes::most_ld && (!by_rows || cols == 1 || col_stride == 1);
  };
  return fits(0, a, shape.m, k, down) && fits(1, b, k, shape.n, 1) &&
                 fits(2, shape.c, shape.m, shape.n, 1)
             ? std::optional(made)
             : std::nullopt;
}

}  // namespace shoal::ops
