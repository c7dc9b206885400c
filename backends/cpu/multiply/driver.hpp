#pragma once

#include "cpu/multiply/lookahead.hpp"
#include "cpu/scratch.hpp"
#include "cpu/simd/kernel_set.hpp"
#include "cpu/simd/views.hpp"
#include "ops/blas/level3.hpp"

#include <complex>

namespace shoal::cpu {

using Complex32 = std::complex<float>;
using Complex64 = std::complex<double>;

inline bool is_small(const ops::Shape& shape, const ops::Inputs& inputs) {
  return std::max(shape.m, shape.n) <= small_size && inputs.k <= small_depth;
}

/// Whether `multiply_batch` takes a real product as dot products: that of a matrix in rows with a
/// contiguous column. One row of C is such a product turned, unless it is too short to gain by it.
inline bool goes_by_dots(const ops::Shape& shape) {
  const auto& [k, a, b] = shape.inputs;
  if (shape.a_structure != math::Structure::general ||
      shape.c_structure != math::Structure::general) {
    return false;
  }
  return shape.n == 1 ? shape.c.row_stride == 1 && a.row_stride != 1 && a.col_stride == 1 &&
                            b.row_stride == 1
                      : shape.m == 1 && k >= 16 && shape.c.col_stride == 1 && b.col_stride != 1 &&
                            b.row_stride == 1 && a.col_stride == 1;
}

/// Whether a product and its mirror have one shape and one alpha, and so are summed in registers.
template <class Strided>
bool sums_with_mirror(const Strided& a, const Strided& b, bool hermitian, bool one_real_alpha) {
  return a.row_stride == b.col_stride && a.col_stride == b.row_stride &&
         (a.conjugate != b.conjugate) == hermitian && (!hermitian || one_real_alpha);
}

/// Part `index` of an item that `count` threads share.
struct Part {
  Index index = 0;
  Index count = 1;
};

/// A rectangle of an output.
struct Window {
  Index row = 0;
  Index row_end = 0;
  Index col = 0;
  Index col_end = 0;

  [[nodiscard]] Index rows() const { return row_end - row; }
  [[nodiscard]] Index cols() const { return col_end - col; }
  [[nodiscard]] bool empty() const { return row >= row_end || col >= col_end; }
  [[nodiscard]] Window transposed() const { return {col, col_end, row, row_end}; }
};

/// The window of one part of a general m x n output.
Window rectangle_part(Index m, Index n, Part part);

/// What one thread computes with.
template <class T>
struct Driver {
  const KernelSet<T>& kernels;
  Scratch& scratch;
  bool from_memory = false;  ///< Whether the batch is too large for the caches.
};

/// A run of small items, with any strides. A symmetric or Hermitian A is given by its lower
/// triangle, and needs one product for each output.
template <class T>
void multiply_small(Driver<T> driver, const Multiply<T>& op, math::Structure a_structure = {});

/// Covers all of C with register tiles. A and C have a row stride of 1.
template <class T>
void multiply_tiles(const KernelSet<T>& kernels, const Multiply<T>& op);

/// One part of one item of any size.
template <class T>
void multiply_large(Driver<T> driver, Multiply<T> op, math::Structure a_structure = {},
                    Part part = {});

/// One window of such an item, whose C is general. Nothing of C outside the window is touched.
template <class T>
void multiply_window(Driver<T> driver, Multiply<T> op, Window window,
                     math::Structure a_structure = {});

/// `count` small general items, with the addresses of A, B and C. Returns false, having done
/// nothing, unless one kernel covers a whole item as it lies.
template <class T>
bool multiply_batch(const KernelSet<T>& kernels, const ops::Shape& shape,
                    const std::array<ItemCursor<T>, 3>& items, Index count, T alpha, T beta);

/// One item whose n is 1, at the speed of memory. Returns false, having done nothing, unless A lies
/// in contiguous columns or long contiguous rows.
template <class T>
bool multiply_vector(Driver<T> driver, Multiply<T> op);

/// A run of small items, with any strides.
template <class T>
void triangular_small(Driver<T> driver, const Triangular<T>& op);

/// One part of one item of any size.
template <class T>
void triangular_large(Driver<T> driver, Triangular<T> op, Part part);

/// Calls `panel(start, length)` for panels of at most `vectors` vectors that cover `total`
/// elements. Only the last is ragged, and it is among the longest.
template <class Panel>
void for_each_panel(Index total, Index slots, Index vectors, const Panel& panel) {
  if (total <= slots * vectors) {
    panel(Index{0}, total);
    return;
  }
  const EvenSplit split(ceil_div(total, slots), vectors);
  for (Index piece = split.pieces - 1, start = 0; piece >= 0; --piece) {
    const Index length = std::min(split.length(piece) * slots, total - start);
    panel(start, length);
    start += length;
  }
}

/// Where part `index` of `count` starts in `total` rows or columns: on a whole cache line.
inline Index part_start(Index total, Index index, Index count) {
  constexpr Index granule = 16;
  const Index granules = ceil_div(total, granule);
  return std::min(total, granule * (granules / count * index + std::min(index, granules % count)));
}

}  // namespace shoal::cpu
