#pragma once

#include "ops/blas/level3.hpp"

#include <algorithm>
#include <array>

namespace shoal::cpu {

/// Writes zeros to the outputs [begin, end) of one bin: to all of each, or to its lower triangle.
template <class T>
void clear(const ops::Addresses& outputs, const ops::Shape& shape, Index begin, Index end) {
  const bool whole = shape.c_structure == math::Structure::general;
  const math::Layout& c = shape.c;

  // Short lines cost more to start than to write, so a small item goes by a list of its elements.
  constexpr Index most_listed = 144;
  if (shape.m * shape.n <= most_listed) {
    std::array<Index, most_listed> offsets{};
    Index count = 0;
    for (Index j = 0; j < shape.n; ++j) {
      for (Index i = whole ? 0 : j; i < shape.m; ++i) {
        offsets[count++] = i * c.row_stride + j * c.col_stride;
      }
    }
    for (Index output = begin; output < end; ++output) {
      T* const item = static_cast<T*>(outputs[output]);
      for (Index k = 0; k < count; ++k) {
        item[offsets[k]] = T{0};
      }
    }
    return;
  }

  const auto clear_line = [](T* first, Index length, Index stride) {
    if (stride == 1) {
      std::fill_n(first, length, T{0});
      return;
    }
    for (Index k = 0; k < length; ++k) {
      first[k * stride] = T{0};
    }
  };
  for (Index output = begin; output < end; ++output) {
    T* const item = static_cast<T*>(outputs[output]);
    if (c.col_stride == 1) {
      for (Index i = 0; i < shape.m; ++i) {
        clear_line(item + i * c.row_stride, whole ? shape.n : i + 1, 1);
      }
      continue;
    }
    for (Index j = 0; j < shape.n; ++j) {
      const Index i = whole ? 0 : j;
      clear_line(item + i * c.row_stride + j * c.col_stride, shape.m - i, c.row_stride);
    }
  }
}

}  // namespace shoal::cpu
