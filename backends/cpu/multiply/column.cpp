// A matrix times a column. Each element of A is used once, so nothing is packed, and A is
// read in the direction in which it lies.

#include "cpu/multiply/driver.hpp"
#include "support/math/long_sum.hpp"

#include <cstdlib>

namespace shoal::cpu {
namespace {

// The processor's own prefetcher loses track of short lines that are read side by side. So ask for
// the lines [first, first + count) of `total`, moved 8 KiB ahead.
template <class T>
void prefetch_short_lines(const T* start, Index length, Index step, Index first, Index count,
                          Index total) {
  const Index bytes = length * Index{sizeof(T)};
  if (bytes <= 2048) {
    first += 8192 / bytes;
    for (Index line = first; line < std::min(first + count, total); ++line) {
      for (Index offset = 0; offset < bytes; offset += 64) {
        __builtin_prefetch(displaced(start + line * step, offset));
      }
    }
  }
}

// A few columns at a time are streamed past a piece of y that stays in the cache.
template <class T>
void stream_columns(Driver<T> driver, const Multiply<T>& op) {
  constexpr Index most_rows = (Index{64} << 10) / sizeof(T);
  const KernelSet<T>& kernels = driver.kernels;
  Scratch::Frame frame(driver.scratch);
  const bool in_place = op.c.row_stride == 1;
  const Views<T> packed = frame.take_matrices<T>(1, in_place ? 0 : std::min(op.m, most_rows), 1);
  const auto multiplier = [&](Index j) {
    return math::scaled(op.alpha[0], math::conjugate_if(op.b.conjugate, *op.b.from(j, 0).item(0)));
  };

  for (Index row = 0; row < op.m; row += most_rows) {
    const Index rows = std::min(most_rows, op.m - row);
    const Views<T> piece = op.c.from(row, 0);
    T* const y = (in_place ? piece : packed).item(0);
    const auto column = [&](Index j) {
      return Line<T>{op.a.from(row, j).item(0), y, rows, op.a.conjugate};
    };
    if (op.beta[0] == T{0}) {
      std::fill_n(y, rows, T{0});
    } else {
      if (!in_place) {
        kernels.copy(1, rows, 1, piece, packed);
      }
      kernels.lines.scale(column(0), op.beta[0]);
    }
    Index j = 0;
    for (std::array<T, added_lines<T>> multipliers; j + added_lines<T> <= op.k;
         j += added_lines<T>) {
      for (int i = 0; i < added_lines<T>; ++i) {
        multipliers[i] = multiplier(j + i);
      }
      prefetch_short_lines(column(0).x, rows, op.a.col_stride, j, added_lines<T>, op.k);
      kernels.lines.add_several(column(j), op.a.col_stride, multipliers);
    }
    for (; j < op.k; ++j) {
      kernels.lines.add(column(j), multiplier(j));
    }
    if (!in_place) {
      kernels.copy(1, rows, 1, packed, piece);
    }
  }
}

// Each element of y is a dot product.
template <class T>
void stream_rows(Driver<T> driver, const Multiply<T>& op) {
  const KernelSet<T>& kernels = driver.kernels;
  // Each slot's chain of additions stays short, and that much of x stays in L2.
  const Index most_depth = math::short_sum * kernels.slots;
  Scratch::Frame frame(driver.scratch);
  const Views<T> packed =
      frame.take_matrices<T>(1, op.b.row_stride == 1 ? 0 : std::min(op.k, most_depth), 1);
  for (Index depth = 0; depth < op.k; depth += most_depth) {
    const Index length = std::min(most_depth, op.k - depth);
    Views<T> x = op.b.from(depth, 0);
    if (x.row_stride != 1) {
      kernels.copy(1, length, 1, std::exchange(x, packed), packed);
    }
    const T beta = depth == 0 ? op.beta[0] : T{1};
    for (Index row = 0, rows = 0; row < op.m; row += rows) {
      rows = op.m - row >= dot_rows ? dot_rows : 1;
      prefetch_short_lines(op.a.from(0, depth).item(0), length, op.a.row_stride, row, rows, op.m);
      std::array<T, dot_rows> sums;
      (rows == 1 ? kernels.lines.last_dots : kernels.lines.dots)(
          {op.a.from(row, depth).item(0), x.item(0), length, op.a.conjugate}, op.a.row_stride,
          op.b.conjugate, sums.data());
      for (Index i = 0; i < rows; ++i) {
        T& y = *op.c.from(row + i, 0).item(0);
        const T term = math::scaled(op.alpha[0], sums[i]);
        y = beta == T{0} ? term : term + math::scaled(beta, y);
      }
    }
  }
}

}  // namespace

template <class T>
bool multiply_vector(Driver<T> driver, Multiply<T> op) {
  constexpr Index least_depth = 32;  // shorter rows are better transposed and given to the tiles
  if (std::abs(op.a.row_stride) == 1) {
    if (op.a.row_stride < 0) {
      op.a = op.a.rows_reversed(op.m);
      op.c = op.c.rows_reversed(op.m);
    }
    stream_columns(driver, op);
    return true;
  }
  if (std::abs(op.a.col_stride) == 1 && op.k >= least_depth) {
    if (op.a.col_stride < 0) {
      op.a = op.a.cols_reversed(op.k);
      op.b = op.b.rows_reversed(op.k);
    }
    stream_rows(driver, op);
    return true;
  }
  return false;
}

template bool multiply_vector(Driver<float>, Multiply<float>);
template bool multiply_vector(Driver<double>, Multiply<double>);
template bool multiply_vector(Driver<Complex32>, Multiply<Complex32>);
template bool multiply_vector(Driver<Complex64>, Multiply<Complex64>);

}  // namespace shoal::cpu
