// Brings operands into the layout that the register tiles need.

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

/// `from` has a row stride of 1 and `to` a column stride of 1; neither size is below `Size`.
template <class T, int Size>
void transpose_squares(Index count, Index rows, Index cols, const Views<T>& from,
                       const Views<T>& to) {
  const Index from_cols = from.col_stride;
  const Index to_rows = to.row_stride;
  for (Index r = 0; r < count; ++r) {
    const T* source = from.item(r);
    T* target = to.item(r);
    for (Index col = 0; col < cols; col += Size) {
      const Index j = std::min(col, cols - Size);
      for (Index row = 0; row < rows; row += Size) {
        const Index i = std::min(row, rows - Size);
        Square<T, Size>::transpose(source + i + j * from_cols, from_cols, target + j + i * to_rows,
                                   to_rows);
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

  const Index side = from.row_stride == 1 && to.col_stride == 1 ? std::min(rows, cols) : 0;
  if (from.row_stride == 1 && to.row_stride == 1) {
    copy_columns(count, rows, cols, from, to);
  } else if (side >= widest_square<T>) {
    transpose_squares<T, widest_square<T>>(count, rows, cols, from, to);
  } else if (side >= block_elements<T>) {
    transpose_squares<T, block_elements<T>>(count, rows, cols, from, to);
  } else {
    copy_elements(count, rows, cols, from, to);
  }
}

/// Mirrors one matrix's lower triangle, of which it reads nothing but that triangle.
template <class T, bool Hermitian>
struct Expansion {
  static constexpr int side = std::min(widest_square<T>, 4);

  const T* from;
  Index from_rows;
  Index from_cols;
  T* to;
  Index to_rows;
  Index to_cols;

  HWY_INLINE void element(Index i, Index j) const {
    const T value = from[i * from_rows + j * from_cols];
    to[i * to_rows + j * to_cols] = value;
    to[j * to_rows + i * to_cols] = backend::conjugate_if(Hermitian, value);
  }

  HWY_INLINE void diagonal(Index i) const {
    const T value = from[i * (from_rows + from_cols)];
    to[i * (to_rows + to_cols)] = Hermitian ? T{std::real(value)} : value;
  }

  // Both matrices are contiguous in the same direction, so one stride of each is 1.
  HWY_INLINE void square(Index i, Index j) const {
    const T* source = from + i * from_rows + j * from_cols;
    const Index from_step = from_rows * from_cols;
    const Index to_step = to_rows * to_cols;
    Square<T, side>::copy(source, from_step, to + i * to_rows + j * to_cols, to_step);
    Square<T, side>::template transpose<Hermitian>(source, from_step,
                                                   to + j * to_rows + i * to_cols, to_step);
  }

  HWY_INLINE void run(Index size) const {
    const Index in_squares = from_rows == 1 || from_cols == 1 ? size - size % side : 0;
    for (Index corner = 0; corner < in_squares; corner += side) {
      SHOAL_UNROLL for (int i = 0; i < side; ++i) {
        SHOAL_UNROLL for (int j = 0; j < i; ++j) { element(corner + i, corner + j); }
        diagonal(corner + i);
      }
      for (Index i = corner + side; i < in_squares; i += side) {
        square(i, corner);
      }
    }
    for (Index i = in_squares; i < size; ++i) {
      for (Index j = 0; j < i; ++j) {
        element(i, j);
      }
      diagonal(i);
    }
  }
};

template <class T, bool Hermitian>
void expand_each(Index count, Index size, const Views<T> from, const Views<T> to) {
  for (Index r = 0; r < count; ++r) {
    Expansion<T, Hermitian>{from.item(r), from.row_stride, from.col_stride,
                            to.item(r),   to.row_stride,   to.col_stride}
        .run(size);
  }
}

template <class T>
Views<T> expand(Index count, Index size, bool hermitian, Views<T> from, Views<T> to) {
  // Rows that are contiguous are written as columns. That gives the transpose, which is the
  // matrix itself or its conjugate.
  const bool by_rows = from.col_stride == 1;
  const Views<T> written = by_rows ? to.transposed() : to;
  if (hermitian) {
    expand_each<T, detail::is_complex<T>>(count, size, from, written);
  } else {
    expand_each<T, false>(count, size, from, written);
  }
  to.conjugate = from.conjugate != (by_rows && hermitian);
  return to;
}

}  // namespace shoal::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
