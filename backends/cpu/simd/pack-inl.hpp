// Brings operands into the layout that the register tiles need.

#if defined(SHOAL_CPU_PACK_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef SHOAL_CPU_PACK_INL
#undef SHOAL_CPU_PACK_INL
#else
#define SHOAL_CPU_PACK_INL
#endif

#include "cpu/simd/transpose-inl.hpp"

#include <algorithm>
#include <cstdlib>
#include <utility>

HWY_BEFORE_NAMESPACE();
namespace shoal::cpu::HWY_NAMESPACE {

/// Both have a row stride of 1. It uses the widest vector that a column fills.
template <class T, int Width = full_width<T>>
void copy_columns(Index count, Index rows, Index cols, const Views<T>& from, const Views<T>& to) {
  using Vec = Vector<T, Width>;
  if constexpr (Width > 1) {
    if (rows < Width) {
      copy_columns<T, Width / 2>(count, rows, cols, from, to);
      return;
    }
  }
  const Index from_cols = from.col_stride;
  const Index to_cols = to.col_stride;
  const Index last = rows - Width;
  for (Index r = 0; r < count; ++r) {
    const T* source = from.item(r);
    T* target = to.item(r);
    for (Index j = 0; j < cols; ++j) {
      for (Index i = 0; i < last; i += Width) {
        Vec::store(Vec::load(source + j * from_cols + i), target + j * to_cols + i);
      }
      Vec::store(Vec::load(source + j * from_cols + last), target + j * to_cols + last);
    }
  }
}

/// `from` has a row stride of 1 and `to` a column stride of 1. It uses the largest square that
/// fits.
template <class T, int Size = full_width<T>>
void transpose_squares(Index count, Index rows, Index cols, const Views<T>& from,
                       const Views<T>& to) {
  if constexpr (Size > 1) {
    if (std::min(rows, cols) < Size) {
      transpose_squares<T, Size / 2>(count, rows, cols, from, to);
      return;
    }
  }
  const Index from_cols = from.col_stride;
  const Index to_rows = to.row_stride;
  for (Index r = 0; r < count; ++r) {
    const T* source = from.item(r);
    T* target = to.item(r);
    for (Index col = 0; col < cols; col += Size) {
      const Index j = std::min(col, cols - Size);
      for (Index row = 0; row < rows; row += Size) {
        const Index i = std::min(row, rows - Size);
        typename Square<T, Size>::Lines lines;
        Square<T, Size>::load(source + i + j * from_cols, from_cols, lines);
        Square<T, Size>::transpose(lines);
        Square<T, Size>::store(lines, target + j + i * to_rows, to_rows);
      }
    }
  }
}

template <class T>
void copy_elements(Index count, Index rows, Index cols, const Views<T> from, const Views<T> to) {
  for (Index r = 0; r < count; ++r) {
    const T* source = from.item(r);
    T* target = to.item(r);
    for (Index j = 0; j < cols; ++j) {
      for (Index i = 0; i < rows; ++i) {
        target[i * to.row_stride + j * to.col_stride] =
            source[i * from.row_stride + j * from.col_stride];
      }
    }
  }
}

template <class T>
void copy(Index count, Index rows, Index cols, Views<T> from, Views<T> to) {
  // The order of a copy is free: turn it so that unit strides come first and are positive.
  if (std::abs(from.row_stride) != 1 && std::abs(from.col_stride) == 1) {
    std::swap(rows, cols);
    from = from.transposed();
    to = to.transposed();
  }
  if (from.row_stride == -1) {
    from = from.rows_reversed(rows);
    to = to.rows_reversed(rows);
  }
  if (to.col_stride == -1) {
    from = from.cols_reversed(cols);
    to = to.cols_reversed(cols);
  }

  if (from.row_stride == 1 && to.row_stride == 1) {
    copy_columns(count, rows, cols, from, to);
  } else if (from.row_stride == 1 && to.col_stride == 1) {
    transpose_squares(count, rows, cols, from, to);
  } else {
    copy_elements(count, rows, cols, from, to);
  }
}

}  // namespace shoal::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
