#pragma once

#include "cpu/multiply/driver.hpp"
#include "support/math/long_sum.hpp"

#include <algorithm>

namespace shoal::cpu {

/// A window of C whose elements are sums too long for one chain of additions. The caller adds a
/// block of terms to `block()`, calls `settle()`, and so on. The bits of an element do not depend
/// on the window that it is in.
template <class T>
class LongSum {
 public:
  /// The side of the largest square window, whose two copies take up to 2 MiB.
  static constexpr Index side = sizeof(T) == 4 ? 496 : sizeof(T) == 8 ? 336 : 240;

  /// Calls `visit(piece)` for windows that cover `whole`, and that are small enough.
  template <class Visit>
  static void for_each_window(const Window& whole, const Visit& visit) {
    if (whole.empty()) {
      return;
    }
    const Index cols = whole.cols() <= side ? side : side * side / std::min(whole.rows(), side);
    const Index rows = whole.rows() <= side ? side : side * side / std::min(whole.cols(), side);
    for (Index col = whole.col; col < whole.col_end; col += cols) {
      for (Index row = whole.row; row < whole.row_end; row += rows) {
        visit(Window{row, std::min(row + rows, whole.row_end), col,
                     std::min(col + cols, whole.col_end)});
      }
    }
  }

  LongSum(Driver<T> driver, const Views<T>& c, const Window& window)
      : kernels_(driver.kernels),
        frame_(driver.scratch),
        c_(c),
        window_(window),
        by_rows_(c.col_stride == 1),
        block_(take_zeros()),
        total_(take_zeros()) {}

  /// It is indexed like C and lies in the same direction, but only the window is there.
  [[nodiscard]] Views<T> block() const {
    return (by_rows_ ? block_.transposed() : block_).from(-window_.row, -window_.col);
  }

  void settle() const {
    kernels_.lines.settle({block_.item(0), total_.item(0), window_.rows() * window_.cols()});
  }

  /// C = beta C + the blocks that were settled. For a triangle the window is on the diagonal.
  void finish(T beta, Region region = Region::full, bool real_diagonal = false) const {
    const Views<T> corner = c_.from(window_.row, window_.col);
    kernels_.merge({stored().rows(),
                    stored().cols(),
                    total_,
                    by_rows_ ? corner.transposed() : corner,
                    {&beta},
                    1,
                    by_rows_ ? transposed(region) : region,
                    real_diagonal});
  }

 private:
  [[nodiscard]] Window stored() const { return by_rows_ ? window_.transposed() : window_; }

  Views<T> take_zeros() {
    const Views<T> copy = frame_.take_matrices<T>(1, stored().rows(), stored().cols());
    std::fill_n(copy.item(0), window_.rows() * window_.cols(), T{0});
    return copy;
  }

  const KernelSet<T>& kernels_;
  Scratch::Frame frame_;
  Views<T> c_;
  Window window_;
  bool by_rows_;
  Views<T> block_;
  Views<T> total_;
};

}  // namespace shoal::cpu
