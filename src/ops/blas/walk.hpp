#pragma once

#include "ops/blas/level1.hpp"

#include <algorithm>
#include <array>
#include <cstdlib>

namespace shoal::ops {

/// The order in which level 1 visits the elements of two operands together.
class Walk {
 public:
  /// Adds a dimension outside those so far, of which there may be three.
  void add(Index count, Index x_stride, Index y_stride) {
    if (count > 1) {
      axes_[size_++] = {count, x_stride, y_stride};
    }
  }

  /// Goes forwards through Y, smallest stride first; where Y has no say, X decides.
  void reorder() {
    for (int i = 0; i < size_; ++i) {
      if (Axis& axis = axes_[i]; (axis.y != 0 ? axis.y : axis.x) < 0) {
        x_offset_ += (axis.count - 1) * std::exchange(axis.x, -axis.x);
        y_offset_ += (axis.count - 1) * std::exchange(axis.y, -axis.y);
      }
      for (int j = i; j > 0 && axes_[j].pace() < axes_[j - 1].pace(); --j) {
        std::swap(axes_[j], axes_[j - 1]);
      }
    }
  }

  /// Joins each dimension that merely continues the one before it. The order stays as it is.
  void join() {
    int kept = std::min(size_, 1);
    for (int i = 1; i < size_; ++i) {
      Axis& inner = axes_[kept - 1];
      if (axes_[i].x == detail::wrapping_product(inner.x, inner.count) &&
          axes_[i].y == detail::wrapping_product(inner.y, inner.count)) {
        inner.count *= axes_[i].count;
      } else {
        axes_[kept++] = axes_[i];
      }
    }
    std::fill(axes_.begin() + kept, axes_.end(), Axis{});
    size_ = kept;
  }

  [[nodiscard]] bool is_matrix() const { return size_ <= 2; }

  /// Sets the sizes and strides, if `is_matrix`.
  void describe(PairShape& shape) const {
    shape.m = axes_[0].count;
    shape.n = axes_[1].count;
    shape.x = {axes_[0].x, axes_[1].x, shape.x.conjugate};
    shape.y = {axes_[0].y, axes_[1].y, shape.y.conjugate};
  }

  /// From the caller's first element to the walk's, in elements.
  [[nodiscard]] Index x_offset() const { return x_offset_; }
  [[nodiscard]] Index y_offset() const { return y_offset_; }

 private:
  struct Axis {
    Index count = 1;
    Index x = 0;
    Index y = 0;

    [[nodiscard]] std::uint64_t pace() const {
      return detail::magnitude(y != 0 ? y : x) - 1;  // a dimension that only repeats comes last
    }
  };

  std::array<Axis, 3> axes_;
  int size_ = 0;
  Index x_offset_ = 0;
  Index y_offset_ = 0;
};

}  // namespace shoal::ops
