// Where the matrices of one item lie in their operands' arrays.
#pragma once

#include <shoal/index.hpp>

#include "measure/form.hpp"
#include "measure/operation.hpp"

namespace shoal::measure {

/// One matrix, as the routine sees it.
struct Placement {
  Index offset = 0;  ///< In elements.
  Index rows = 0;
  Index cols = 0;
  Index ld = 0;
  bool by_rows = false;    ///< Whether its rows are contiguous, and not its columns.
  bool conjugate = false;  ///< Whether the array holds the conjugates of its elements.

  [[nodiscard]] Index at(Index i, Index j) const {
    return offset + (by_rows ? i * ld + j : i + j * ld);
  }
  /// The elements that it takes up, with its padding.
  [[nodiscard]] Index footprint() const { return ld * (by_rows ? rows : cols); }
  [[nodiscard]] Placement transposed() const {
    return {offset, cols, rows, ld, !by_rows, conjugate};
  }

  /// Calls `visit(i, j)` for each element, in the order of memory.
  template <class Visit>
  void for_each(Visit visit) const {
    for (Index line = 0; line < (by_rows ? rows : cols); ++line) {
      for (Index step = 0; step < (by_rows ? cols : rows); ++step) {
        visit(by_rows ? line : step, by_rows ? step : line);
      }
    }
  }
};

struct Item {
  Extent extent;
  Index a = 0;  ///< The offset of its A, in elements.
  Index b = 0;
  Index c = 0;
};

struct Layout {
  Placement a;
  Placement b;  ///< Empty if the routine has one input.
  Placement c;
};

/// The extent with the size that the routine lacks replaced: a rank update's n is its m, and the k
/// of a routine with a side is the order of its A.
Extent fit_extent(Routine routine, Form form, Extent extent);

/// The item's extent must be fitted.
Layout layout_of(Routine routine, Form form, const Item& item);

}  // namespace shoal::measure
