#include "sim/checks/pattern.hpp"

#include <algorithm>
#include <cstdlib>

namespace shoal::sim {

Pattern::Pattern(Index rows, Index cols, const math::Layout& layout, Index size,
                 math::Structure structure)
    : by_rows_(detail::magnitude(layout.col_stride) == 1 &&
               detail::magnitude(layout.row_stride) != 1),
      lines_(by_rows_ ? rows : cols),
      length_(by_rows_ ? cols : rows),
      along_((by_rows_ ? layout.col_stride : layout.row_stride) * size),
      across_((by_rows_ ? layout.row_stride : layout.col_stride) * size),
      size_(size),
      full_(structure == math::Structure::general),
      below_(structure == math::Structure::unit_triangular ? 1 : 0) {
  if (rows <= below_ || cols <= 0) {
    lines_ = 0;
    return;
  }
  const auto corner = [&](Index row, Index col) {
    hull_ = sim::hull(hull_, by_rows_ ? element(row, col) : element(col, row));
  };
  corner(below_, 0);
  corner(rows - 1, 0);
  const Index last_col = (full_ ? cols : std::min(cols, rows - below_)) - 1;
  corner(rows - 1, last_col);
  corner(full_ ? 0 : last_col + below_, last_col);
  if (full_) {
    lines_ = across_ == 0 ? 1 : lines_;
    length_ = along_ == 0 ? 1 : length_;
    dense_ = std::abs(along_) <= size && std::abs(across_) <= length_ * size;
  }
}

Range Pattern::element(Index line, Index i) const {
  return Range{0, size_}.moved(line * across_ + i * along_);
}

void Pattern::for_each_run(detail::FunctionRef<Range> visit) const {
  if (dense_) {
    visit(hull_);
    return;
  }
  for (Index line = 0; line < lines_; ++line) {
    const Index begin = full_ || by_rows_ ? 0 : line + below_;
    const Index end = full_ || !by_rows_ ? length_ : std::min(length_, line + 1 - below_);
    if (begin < end && std::abs(along_) <= size_) {
      visit(sim::hull(element(line, begin), element(line, end - 1)));
      continue;
    }
    for (Index i = begin; i < end; ++i) {
      visit(element(line, i));
    }
  }
}

const Ranges& Pattern::ranges() const {
  if (ranges_.empty()) {
    // An input may overlap itself, and then have far more runs than its buffer has bytes.
    std::size_t most = std::size_t{1} << 16U;
    for_each_run([&](Range run) {
      append(ranges_, run);
      if (ranges_.size() > most) {
        normalise(ranges_);
        most = std::max(most, 2 * ranges_.size());
      }
    });
    normalise(ranges_);
  }
  return ranges_;
}

}  // namespace shoal::sim
