// trsm and trmm: small items in register tiles, and large ones by halving.

#include "cpu/multiply/driver.hpp"
#include "support/math/complex_range.hpp"

#include <bit>
#include <cmath>
#include <cstdlib>

namespace shoal::cpu {
namespace {

// Divides instead of multiplying by reciprocals, for a diagonal that is tiny, huge, 0 or NaN.
template <class T>
void solve_by_division(const Triangular<T>& op, Index r) {
  const auto l = [&](Index i, Index j) {
    return math::conjugate_if(op.l.conjugate, *op.l.from(i, j).item(r));
  };
  const auto x = [&](Index i, Index j) -> T& { return *op.x.from(i, j).item(r); };
  for (Index j = 0; j < op.n; ++j) {
    for (Index i = 0; i < op.m; ++i) {
      T rest = op.alpha[r] == T{1} ? x(i, j) : op.alpha[r] * x(i, j);
      for (Index p = 0; p < i; ++p) {
        rest -= l(i, p) * x(p, j);
      }
      x(i, j) = math::divided(rest, l(i, i));
    }
  }
}

template <class T>
void run_by_rows(const KernelSet<T>& kernels, const Triangular<T>& op, const T* reciprocals) {
  for_each_panel(op.n, kernels.slots, kernels.triangular_vectors, [&](Index col, Index cols) {
    const auto& tiles = *kernels.triangular_by_cols[cols];
    const auto& by_rows = op.solve ? tiles.solve : tiles.multiply;
    const auto run = [&](Index row, Index rows, Index count) {
      if (op.ahead == nullptr) {
        by_rows[rows - 1](op, {row, count, col, cols}, reciprocals);
        return;
      }
      for (Index i = 0; i < count; ++i) {
        op.ahead->advance(op.count * rows * cols);
        by_rows[rows - 1](op, {row + (op.solve ? i : count - 1 - i) * rows, 1, col, cols},
                          reciprocals);
      }
    };
    // The short tile goes on top, where there are no rows above to take in.
    const Index short_rows = op.m & (tiles.max_rows - 1);
    if (op.solve && short_rows > 0) {
      run(0, short_rows, 1);
    }
    if (op.m > short_rows) {
      run(short_rows, tiles.max_rows,
          op.m >> std::countr_zero(static_cast<unsigned>(tiles.max_rows)));
    }
    if (!op.solve && short_rows > 0) {
      run(0, short_rows, 1);
    }
  });
}

template <class T>
void run_by_columns(Driver<T> driver, const Triangular<T>& op, const T* reciprocals) {
  const KernelSet<T>& kernels = driver.kernels;
  const Index tallest = kernels.masks
                            ? kernels.padded(op.m)
                            : static_cast<Index>(std::bit_floor(static_cast<std::uint64_t>(op.m)));
  const Index side = std::min({Index{kernels.slots}, kernels.padded(op.n), tallest});
  const auto& panels = *kernels.triangular_by_side[side];
  const int shift = std::countr_zero(static_cast<std::uint64_t>(side));
  Scratch::Frame frame(driver.scratch);
  const Index stored = std::max<Index>(side, 16 / sizeof(T));  // no vector is shorter in memory
  T* const room =
      frame.take<T>(op.m * stored * std::min<Index>(panels.max_squares, ((op.n - 1) >> shift) + 1));
  for_each_panel(op.n, side, panels.max_squares, [&](Index col, Index cols) {
    (op.solve ? panels.solve : panels.multiply)[(cols - 1) >> shift](op, col, cols, reciprocals,
                                                                     room);
  });
}

// An X that has no contiguous lines is copied into rows and back.
template <class T>
void run_staged(Driver<T> driver, const Triangular<T>& op, const T* reciprocals) {
  const KernelSet<T>& kernels = driver.kernels;
  if (op.x.col_stride == 1 || op.x.col_stride == 0) {
    run_by_rows(kernels, op, reciprocals);
  } else if (std::abs(op.x.row_stride) <= 1) {
    run_by_columns(driver, op, reciprocals);
  } else {
    Scratch::Frame frame(driver.scratch);
    Triangular<T> staged = op;
    staged.x = frame.take_matrices<T>(op.count, kernels.padded(op.n), op.m).transposed();
    kernels.copy(op.count, op.m, op.n, op.x, staged.x);
    run_by_rows(kernels, staged, reciprocals);
    kernels.copy(op.count, op.m, op.n, staged.x, op.x);
  }
}

// B = beta B + alpha L21 X1, where X1 is the first `top` rows of X and B is the others.
template <class T>
void update_lower_rows(Driver<T> driver, const Triangular<T>& op, Index top, T alpha, T beta) {
  Multiply<T> update{op.m - top,        op.n,     top,    op.l.from(top, 0), op.x,
                     op.x.from(top, 0), {&alpha}, {&beta}};
  if (op.x.row_stride < 0) {  // an upper triangle: a product has no direction, so walk it forwards
    update.a = update.a.rows_reversed(update.m).cols_reversed(top);
    update.b = update.b.rows_reversed(top);
    update.c = update.c.rows_reversed(update.m);
  }
  multiply_large(driver, update);
}

template <class T>
void halve(Driver<T> driver, const Triangular<T>& op) {
  if (op.m <= small_size) {
    for (Index col = 0; col < op.n; col += small_size) {
      Triangular<T> columns = op;
      columns.n = std::min(small_size, op.n - col);
      columns.x = op.x.from(0, col);
      triangular_small(driver, columns);
    }
    return;
  }
  Triangular<T> upper = op;
  Triangular<T> lower = op;
  upper.m = part_start(op.m, 1, 2);
  lower.m = op.m - upper.m;
  lower.l = op.l.from(upper.m, upper.m);
  lower.x = op.x.from(upper.m, 0);
  if (op.solve) {
    halve(driver, upper);
    update_lower_rows(driver, op, upper.m, T{-1}, op.alpha[0]);
    lower.alpha = ones<T>;
    halve(driver, lower);
  } else {
    halve(driver, lower);
    update_lower_rows(driver, op, upper.m, op.alpha[0], T{1});
    halve(driver, upper);
  }
}

}  // namespace

template <class T>
void triangular_small(Driver<T> driver, const Triangular<T>& op) {
  if (!op.solve || op.unit) {
    run_staged<T>(driver, op, nullptr);
    return;
  }
  Scratch::Frame frame(driver.scratch);
  T* const reciprocals = frame.take<T>(op.count * op.m + driver.kernels.slots);
  if (driver.kernels.invert_diagonals(op, reciprocals)) {
    run_staged(driver, op, reciprocals);
    return;
  }

  for (Index r = 0; r < op.count; ++r) {
    const T* own = reciprocals + r * op.m;
    if (std::any_of(own, own + op.m, [](T value) { return std::isnan(std::real(value)); })) {
      solve_by_division(op, r);
    } else {
      Triangular<T> item = op;
      item.l.items += r;
      item.x.items += r;
      item.alpha = {&op.alpha[r]};
      item.count = 1;
      run_staged(driver, item, own);
    }
  }
}

// Columns of X are independent, so threads share an item by columns. No part is left with a single
// column of several, which would take the path for vectors and get other bits.
template <class T>
void triangular_large(Driver<T> driver, Triangular<T> op, Part part) {
  const auto start = [&](Index index) {
    const Index column = part_start(op.n, index, part.count);
    return column > 0 && column == op.n - 1 ? op.n : column;
  };
  const Index begin = start(part.index);
  op.n = start(part.index + 1) - begin;
  op.x = op.x.from(0, begin);
  if (op.n > 0) {
    halve(driver, op);
  }
}

template void triangular_small(Driver<float>, const Triangular<float>&);
template void triangular_small(Driver<double>, const Triangular<double>&);
template void triangular_small(Driver<Complex32>, const Triangular<Complex32>&);
template void triangular_small(Driver<Complex64>, const Triangular<Complex64>&);
template void triangular_large(Driver<float>, Triangular<float>, Part);
template void triangular_large(Driver<double>, Triangular<double>, Part);
template void triangular_large(Driver<Complex32>, Triangular<Complex32>, Part);
template void triangular_large(Driver<Complex64>, Triangular<Complex64>, Part);

}  // namespace shoal::cpu
