// Multiplies items that fit the cache, straight from their operands where the strides allow.

#include "cpu/driver.hpp"

namespace shoal::cpu {
namespace {

template <class T>
void sweep(const KernelSet<T>& kernels, const Multiply<T>& op, Index row, Index rows, Index col,
           Index cols) {
  const auto& tiles = *kernels.tiles_by_rows[rows];
  const EvenSplit split(cols, tiles.max_cols);
  if (split.longer > 0) {
    tiles.by_cols[split.size](op, {row, rows, col, split.longer});
  }
  if (split.size > 0) {
    tiles.by_cols[split.size - 1](
        op, {row, rows, col + split.start(split.longer), split.pieces - split.longer});
  }
}

// Covers the triangle of a square, one vector to a step. The ragged step is the tallest one.
template <class T>
void staircase(const KernelSet<T>& kernels, const Multiply<T>& square, bool lower) {
  for (Index rows = square.m, cols = 0; rows > 0; rows -= cols) {
    cols = ((rows - 1) & (kernels.lanes - 1)) + 1;
    const Index skipped = square.m - rows;
    sweep(kernels, square, lower ? skipped : 0, rows, lower ? skipped : rows - cols, cols);
  }
}

// Without masks a tile cannot store a triangle, so squares on the diagonal go through scratch.
template <class T>
void multiply_triangle(Driver<T> driver, const Multiply<T>& op) {
  const KernelSet<T>& kernels = driver.kernels;
  const bool lower = op.region == Region::lower;
  for_each_panel(op.m, kernels.lanes, kernels.multiply_vectors, [&](Index row, Index rows) {
    if (const Index cols = lower ? row : op.n - row - rows; cols > 0) {
      sweep(kernels, op.block(row, lower ? 0 : row + rows, rows, cols), 0, rows, 0, cols);
    }
    Multiply<T> square = op.diagonal_block(row, rows);
    if (kernels.masks) {
      staircase(kernels, square, lower);
      return;
    }
    Scratch::Frame frame(driver.scratch);
    square.c = frame.take_matrices<T>(op.count, round_up(rows, kernels.lanes), rows);
    square.beta = zeros<T>;
    staircase(kernels, square, lower);
    kernels.merge({rows, rows, square.c, op.c.from(row, row), op.beta, op.count, op.region,
                   op.real_diagonal});
  });
}

}  // namespace

template <class T>
void multiply_tiles(const KernelSet<T>& kernels, const Multiply<T>& op) {
  for_each_panel(op.m, kernels.lanes, kernels.multiply_vectors,
                 [&](Index row, Index rows) { sweep(kernels, op, row, rows, 0, op.n); });
}

template <class T>
void multiply_small(Driver<T> driver, Multiply<T> op, backend::Structure a_structure) {
  const KernelSet<T>& kernels = driver.kernels;
  Scratch::Frame frame(driver.scratch);
  const auto take_matrices = [&](Index count, Index rows, Index cols) {
    return frame.take_matrices<T>(count, round_up(rows, kernels.lanes), cols);
  };

  if (a_structure != backend::Structure::general) {
    op.a = kernels.expand(op.count, op.m, a_structure == backend::Structure::hermitian, op.a,
                          take_matrices(op.count, op.m, op.m));
  }
  op.orient();
  if (op.a.row_stride != 1 && op.m > 1) {
    const Index products = op.starts[op.count];
    Views<T> packed = take_matrices(products, op.m, op.k);
    packed.conjugate = op.a.conjugate;
    kernels.copy(products, op.m, op.k, op.a, packed);
    op.a = packed;
  }

  if (op.c.row_stride != 1 && op.m > 1) {
    Multiply<T> staged = op.block(0, 0, op.m, op.n);
    staged.c = take_matrices(op.count, op.m, op.n);
    staged.beta = zeros<T>;
    multiply_tiles(kernels, staged);
    kernels.merge({op.m, op.n, staged.c, op.c, op.beta, op.count, op.region, op.real_diagonal});
  } else if (op.region != Region::full) {
    multiply_triangle(driver, op);
  } else {
    multiply_tiles(kernels, op);
  }
}

template void multiply_small(Driver<float>, Multiply<float>, backend::Structure);
template void multiply_small(Driver<double>, Multiply<double>, backend::Structure);
template void multiply_small(Driver<Complex32>, Multiply<Complex32>, backend::Structure);
template void multiply_small(Driver<Complex64>, Multiply<Complex64>, backend::Structure);
template void multiply_tiles(const KernelSet<float>&, const Multiply<float>&);
template void multiply_tiles(const KernelSet<double>&, const Multiply<double>&);
template void multiply_tiles(const KernelSet<Complex32>&, const Multiply<Complex32>&);
template void multiply_tiles(const KernelSet<Complex64>&, const Multiply<Complex64>&);

}  // namespace shoal::cpu
