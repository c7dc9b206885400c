// trsm and trmm: small items in register tiles, and large ones by halving.

#include "cpu/driver.hpp"

#include <cmath>
#include <cstring>

namespace shoal::cpu {
namespace {

// Divides instead of multiplying by reciprocals, for a diagonal that is tiny, huge, 0 or NaN.
template <class T>
void solve_by_division(const Triangular<T>& op, Index r) {
  const auto l = [&](Index i, Index j) {
    return backend::conjugate_if(op.l.conjugate, *op.l.from(i, j).item(r));
  };
  const auto x = [&](Index i, Index j) -> T& { return *op.x.from(i, j).item(r); };
  for (Index j = 0; j < op.n; ++j) {
    for (Index i = 0; i < op.m; ++i) {
      T rest = op.alpha[r] == T{1} ? x(i, j) : op.alpha[r] * x(i, j);
      for (Index p = 0; p < i; ++p) {
        rest -= l(i, p) * x(p, j);
      }
      x(i, j) = rest / l(i, i);
    }
  }
}

template <class T>
void run_tiles(const KernelSet<T>& kernels, const Triangular<T>& op, const T* reciprocals) {
  // The short tile goes on top, where there are no rows above to take in.
  const Index short_rows = op.m % triangle_tile_rows;
  const Index tiles = op.m / triangle_tile_rows;
  for_each_panel(op.n, kernels.lanes, kernels.triangular_vectors, [&](Index col, Index cols) {
    const auto& by_rows = kernels.triangular[op.solve ? 1 : 0][ceil_div(cols, kernels.lanes) - 1];
    if (op.solve && short_rows > 0) {
      by_rows[short_rows - 1](op, {0, 1, col, cols}, reciprocals);
    }
    if (tiles > 0) {
      by_rows.back()(op, {short_rows, tiles, col, cols}, reciprocals);
    }
    if (!op.solve && short_rows > 0) {
      by_rows[short_rows - 1](op, {0, 1, col, cols}, reciprocals);
    }
  });
}

// The tiles need contiguous rows of whole vectors; any other X is staged that way and back.
template <class T>
void run_staged(Driver<T> driver, const Triangular<T>& op, const T* reciprocals) {
  const KernelSet<T>& kernels = driver.kernels;
  const Index padded = round_up(op.n, kernels.lanes);
  // A ragged panel overlaps its last two vectors, so it must have two.
  if (op.x.col_stride == 1 &&
      (op.n == padded || (op.n > kernels.lanes && kernels.triangular_vectors > 1))) {
    run_tiles(kernels, op, reciprocals);
    return;
  }
  Scratch::Frame frame(driver.scratch);
  Triangular<T> staged = op;
  staged.n = padded;
  staged.x = frame.take_matrices<T>(op.count, padded, op.m).transposed();
  if (padded > op.n) {  // whatever the spare lanes held might be subnormal, and slow
    std::memset(static_cast<void*>(staged.x.item(0)), 0, op.count * op.m * padded * sizeof(T));
  }
  kernels.copy(op.count, op.m, op.n, op.x, staged.x);
  run_tiles(kernels, staged, reciprocals);
  kernels.copy(op.count, op.m, op.n, staged.x, op.x);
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
void triangular_small(Driver<T> driver, Triangular<T> op) {
  if (!op.solve || op.unit) {
    run_staged<T>(driver, op, nullptr);
    return;
  }
  Scratch::Frame frame(driver.scratch);
  const Index total = op.count * op.m;
  T* const reciprocals = frame.take<T>(total + driver.kernels.lanes);
  const Index step = op.l.row_stride + op.l.col_stride;
  for (Index r = 0; r < op.count; ++r) {
    const T* diagonal = op.l.item(r);
    for (Index i = 0; i < op.m; ++i) {
      reciprocals[r * op.m + i] = backend::conjugate_if(op.l.conjugate, diagonal[i * step]);
    }
  }
  std::fill_n(reciprocals + total, driver.kernels.lanes, T{1});
  if (driver.kernels.invert(reciprocals, total)) {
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

template void triangular_small(Driver<float>, Triangular<float>);
template void triangular_small(Driver<double>, Triangular<double>);
template void triangular_small(Driver<Complex32>, Triangular<Complex32>);
template void triangular_small(Driver<Complex64>, Triangular<Complex64>);
template void triangular_large(Driver<float>, Triangular<float>, Part);
template void triangular_large(Driver<double>, Triangular<double>, Part);
template void triangular_large(Driver<Complex32>, Triangular<Complex32>, Part);
template void triangular_large(Driver<Complex64>, Triangular<Complex64>, Part);

}  // namespace shoal::cpu
