#pragma once

#include <shoal/detail/export.hpp>
#include <shoal/index.hpp>

#include <type_traits>

namespace shoal {

namespace detail {
[[noreturn]] SHOAL_API void refuse_block(Index rows, Index cols, Index row, Index col,
                                         Index block_rows, Index block_cols);
}

/// A view whose element (i, j) is `data[i * row_stride + j * col_stride]`. Strides may be
/// negative, and zero for inputs. The routine that is given a view checks it.
template <class T>
struct Matrix {
  T* data = nullptr;       ///< Element (0, 0).
  Index rows = 0;          ///< The number of rows.
  Index cols = 0;          ///< The number of columns.
  Index row_stride = 0;    ///< From one row to the next.
  Index col_stride = 0;    ///< From one column to the next.
  bool conjugate = false;  ///< Whether memory holds the conjugates of the elements.
  /// Set by `col_major` and `row_major` if their leading dimension was too small. Routines refuse
  /// such a view; an input that overlaps itself on purpose is made from its strides.
  bool short_ld = false;

  /// An empty matrix.
  constexpr Matrix() noexcept = default;

  /// A view with any strides.
  constexpr Matrix(T* first, AnyIndex row_count, AnyIndex col_count, AnyIndex row_step,
                   AnyIndex col_step, bool conjugated = false) noexcept
      : data(first),
        rows(row_count),
        cols(col_count),
        row_stride(row_step),
        col_stride(col_step),
        conjugate(conjugated) {}

  /// A mutable view serves as a const one.
  template <class U>
    requires(std::is_same_v<const U, T> && !std::is_const_v<U>)
  constexpr Matrix(const Matrix<U>& other) noexcept
      : Matrix(other.data, other.rows, other.cols, other.row_stride, other.col_stride,
               other.conjugate) {
    short_ld = other.short_ld;
  }

  /// The part that starts at (`row`, `col`). Throws `InvalidArgument` unless it lies inside.
  [[nodiscard]] constexpr Matrix block(AnyIndex row, AnyIndex col, AnyIndex block_rows,
                                       AnyIndex block_cols) const {
    if (row < 0 || col < 0 || block_rows < 0 || block_cols < 0 || row > rows || col > cols ||
        block_rows > rows - row || block_cols > cols - col) {
      detail::refuse_block(rows, cols, row, col, block_rows, block_cols);
    }
    Matrix part = *this;
    part.rows = block_rows;
    part.cols = block_cols;
    if (data != nullptr && part.rows > 0 && part.cols > 0) {
      part.data += detail::wrapping_product(row, row_stride);
      part.data += detail::wrapping_product(col, col_stride);
    }
    return part;
  }
};

namespace detail {

template <class View>
constexpr View flipped(View view, bool transpose, bool conjugate) noexcept {
  View result = view;
  if (transpose) {
    result.rows = view.cols;
    result.cols = view.rows;
    result.row_stride = view.col_stride;
    result.col_stride = view.row_stride;
  }
  result.conjugate = view.conjugate != conjugate;
  return result;
}

}  // namespace detail

/// The same memory with rows and columns exchanged.
template <class T>
constexpr Matrix<T> transposed(const Matrix<T>& matrix) noexcept {
  return detail::flipped(matrix, true, false);
}

/// The same memory, transposed and conjugated.
template <class T>
constexpr Matrix<T> adjoint(const Matrix<T>& matrix) noexcept {
  return detail::flipped(matrix, true, true);
}

/// Contiguous columns that start `ld` elements apart.
template <class T>
constexpr Matrix<T> col_major(T* data, AnyIndex rows, AnyIndex cols, AnyIndex ld) noexcept {
  Matrix<T> matrix{data, rows, cols, 1, ld};
  matrix.short_ld = rows > 0 && cols > 0 && detail::magnitude(ld) < detail::magnitude(rows);
  return matrix;
}

/// Contiguous columns with no gap between them.
template <class T>
constexpr Matrix<T> col_major(T* data, AnyIndex rows, AnyIndex cols) noexcept {
  return col_major(data, rows, cols, rows);
}

/// Contiguous rows that start `ld` elements apart.
template <class T>
constexpr Matrix<T> row_major(T* data, AnyIndex rows, AnyIndex cols, AnyIndex ld) noexcept {
  return transposed(col_major(data, cols, rows, ld));  // NOLINT(*-suspicious-call-argument)
}

/// Contiguous rows with no gap between them.
template <class T>
constexpr Matrix<T> row_major(T* data, AnyIndex rows, AnyIndex cols) noexcept {
  return row_major(data, rows, cols, cols);
}

/// A vector, as a matrix of one column. `data` is its first element, whatever the stride's sign.
template <class T>
constexpr Matrix<T> column(T* data, AnyIndex size, AnyIndex stride = 1) noexcept {
  return {data, size, 1, stride, detail::wrapping_product(size, stride)};
}

}  // namespace shoal
