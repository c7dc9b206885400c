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

// Tiles cannot store a triangle, so each panel's square on the diagonal goes through scratch.
template <class T>
void multiply_triangle(Driver<T> driver, const Multiply<T>& op) {
  const KernelSet<T>& kernels = driver.kernels;
  const Index lanes = kernels.lanes;
  const Index side = std::min(op.m, lanes * kernels.multiply_vectors);
  const bool lower = op.region == Region::lower;
  Scratch::Frame frame(driver.scratch);
  const Views<T> squares = frame.take_matrices<T>(op.count, round_up(side, lanes), side);

  for_each_panel(op.m, lanes, kernels.multiply_vectors, [&](Index row, Index rows) {
    sweep(kernels, op, row, rows, lower ? 0 : row + rows, lower ? row : op.n - row - rows);

    Multiply<T> square = op.block(row, row, rows, rows);
    square.c = squares;
    square.beta = zeros<T>;
    // A staircase, one vector to a step; a ragged rest joins the step before it.
    for (Index col = 0, cols = 0; col < rows; col += cols) {
      cols = rows - col < 2 * lanes ? rows - col : lanes;
      sweep(kernels, square, lower ? col : 0, lower ? rows - col : col + cols, col, cols);
    }
    kernels.merge(
        {rows, rows, squares, op.c.from(row, row), op.beta, op.count, op.region, op.real_diagonal});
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
    Multiply<T> staged = op;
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
template void multiply_small(Driver<c32>, Multiply<c32>, backend::Structure);
template void multiply_small(Driver<c64>, Multiply<c64>, backend::Structure);
template void multiply_tiles(const KernelSet<float>&, const Multiply<float>&);
template void multiply_tiles(const KernelSet<double>&, const Multiply<double>&);
template void multiply_tiles(const KernelSet<c32>&, const Multiply<c32>&);
template void multiply_tiles(const KernelSet<c64>&, const Multiply<c64>&);

}  // namespace shoal::cpu
