#include "measure/layout.hpp"

namespace shoal::measure {

Extent fit_extent(Routine routine, Form form, Extent extent) {
  if (is_rank_update(routine)) {
    extent.n = extent.m;
  } else if (has_side(routine)) {
    extent.k = form.right ? extent.n : extent.m;
  }
  return extent;
}

Layout layout_of(Routine routine, Form form, const Item& item) {
  const auto place = [&](Index offset, Index rows, Index cols, bool transposed) {
    const bool by_rows = form.row_major != transposed;
    const Index ld = (by_rows ? cols : rows) + (form.padded ? 3 : 0);
    return Placement{offset, rows, cols, ld, by_rows, transposed && is_hermitian(routine)};
  };
  const auto [m, n, k] = item.extent;
  Layout layout{.a = place(item.a, has_side(routine) ? k : m, k, form.transposed),
                .b = {},
                .c = place(item.c, m, n, false)};
  if (input_count(routine) == 2) {
    layout.b = is_rank_update(routine) ? place(item.b, m, k, form.transposed)
                                       : place(item.b, has_side(routine) ? m : k, n, false);
  }
  return layout;
}

}  // namespace shoal::measure
