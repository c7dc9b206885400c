#pragma once

#include <shoal/index.hpp>

#include <algorithm>
#include <array>
#include <cstdint>
#include <utility>

/// g++ exports a variable template whatever -fvisibility says.
#define SHOAL_HIDDEN [[gnu::visibility("hidden")]]

namespace shoal::cpu {

class Lookahead;
class Streams;

/// Has the coming items fetched, in proportion to a tile that computes so many elements.
void fetch_ahead(Lookahead& ahead, Index elements);

/// Every step of the CPU backend works on a *run*: up to this many items of one shape, few enough
/// to stay in the L1 cache together. Choosing kernels and setting them up is paid once per run.
inline constexpr Index max_run = 64;

/// One matrix in each item of a run: element (i, j) of item r is
/// `items[r][offset + i * row_stride + j * col_stride]`.
template <class T>
struct Views {
  T* const* items = nullptr;
  Index offset = 0;
  Index row_stride = 0;
  Index col_stride = 0;
  bool conjugate = false;

  [[nodiscard]] T* item(Index r) const { return items[r] + offset; }

  /// The part that starts at (i, j).
  [[nodiscard]] Views from(Index i, Index j) const {
    return {items, offset + i * row_stride + j * col_stride, row_stride, col_stride, conjugate};
  }

  [[nodiscard]] Views transposed(bool conjugated = false) const {
    return {items, offset, col_stride, row_stride, conjugate != conjugated};
  }

  [[nodiscard]] Views rows_reversed(Index rows) const {
    return {items, offset + (rows - 1) * row_stride, -row_stride, col_stride, conjugate};
  }

  [[nodiscard]] Views cols_reversed(Index cols) const {
    return transposed().rows_reversed(cols).transposed();
  }
};

/// A scalar for each item of a run; with `step` 0, the same for all.
template <class T>
struct RunScalars {
  const T* values = nullptr;
  Index step = 0;

  const T& operator[](Index r) const { return values[r * step]; }
};

template <class T>
SHOAL_HIDDEN inline constexpr T zero_value{0};
template <class T>
SHOAL_HIDDEN inline constexpr T one_value{1};
template <class T>
SHOAL_HIDDEN inline constexpr RunScalars<T> zeros{&zero_value<T>};
template <class T>
SHOAL_HIDDEN inline constexpr RunScalars<T> ones{&one_value<T>};

/// Which elements of an output are written. A triangle includes the diagonal.
enum class Region : std::uint8_t { full, lower, upper };

constexpr Region transposed(Region region) {
  return region == Region::full ? region : region == Region::lower ? Region::upper : Region::lower;
}

/// The `starts` of a run in which each output has as many products.
template <Index Products>
SHOAL_HIDDEN inline constexpr auto products_each = [] {
  std::array<Index, max_run + 1> starts{};
  for (Index i = 0; i <= max_run; ++i) {
    starts[i] = i * Products;
  }
  return starts;
}();

/// For each of `count` outputs, C = beta C + alpha (the sum of A B over its products).
template <class T>
struct Multiply {
  Index m = 0;
  Index n = 0;
  Index k = 0;
  Views<T> a;  ///< By product.
  Views<T> b;
  Views<T> c;  ///< By output.
  RunScalars<T> alpha;
  RunScalars<T> beta;
  Index count = 1;
  const Index* starts =
      products_each<1>.data();  ///< Output r has products [starts[r], starts[r + 1]).
  Region region = Region::full;
  bool real_diagonal = false;
  Lookahead* ahead = nullptr;
  Streams* streams = nullptr;  ///< Only for one item, in place of `ahead`.

  /// The part that makes the `rows` x `cols` block of C at (i, j), all of it.
  [[nodiscard]] Multiply block(Index i, Index j, Index rows, Index cols) const {
    return {rows, cols,  k,      a.from(i, 0), b.from(0, j), c.from(i, j), alpha,
            beta, count, starts, Region::full, false,        ahead,        streams};
  }

  /// The part that makes the triangle of a block on the diagonal.
  [[nodiscard]] Multiply diagonal_block(Index i, Index size) const {
    Multiply part = block(i, i, size, size);
    part.region = region;
    part.real_diagonal = real_diagonal;
    return part;
  }

  /// Kernels vectorise down the columns of C. If its rows are the contiguous ones, this turns to
  /// C^T = B^T A^T, and returns true.
  bool orient() {
    if (c.col_stride != 1) {
      return false;
    }
    turn();
    return true;
  }

  void turn() {
    std::swap(m, n);
    a = std::exchange(b, a.transposed()).transposed();
    c = c.transposed();
    region = transposed(region);
  }
};

/// For each of `count` items, X = alpha L^-1 X or X = alpha L X, where L is m x m and lower.
template <class T>
struct Triangular {
  Index m = 0;
  Index n = 0;
  Views<T> l;
  Views<T> x;
  RunScalars<T> alpha;
  Index count = 1;
  bool solve = false;
  bool unit = false;
  Lookahead* ahead = nullptr;
};

}  // namespace shoal::cpu
