// Multiplies items that fit the cache, straight from their operands where the strides allow.

#include "cpu/multiply/driver.hpp"
#include "cpu/multiply/streams.hpp"

namespace shoal::cpu {
namespace {

template <class T>
void sweep(const KernelSet<T>& kernels, const Multiply<T>& op, Index row, Index rows, Index col,
           Index cols) {
  if (cols == 0) {
    return;
  }
  const auto& tiles = *kernels.tiles_by_rows[rows];
  const EvenSplit split(cols, tiles.max_cols);
  if (op.region == Region::full && op.starts == products_each<1>.data() && op.alpha.step == 0 &&
      op.beta.step == 0 && op.ahead == nullptr && op.k <= small_size) {
    TileBatch<T> batch{rows,
                       op.k,
                       ItemCursor<T>(op.a.from(row, 0)),
                       ItemCursor<T>(op.b.from(0, col)),
                       ItemCursor<T>(op.c.from(row, col)),
                       op.a.col_stride,
                       {op.b.row_stride, op.b.col_stride, op.b.conjugate},
                       op.c.col_stride,
                       op.a.conjugate,
                       op.alpha[0],
                       op.beta[0],
                       op.count};
    if (const auto kernel = tiles.batch_for(split, batch)) {
      if (op.streams != nullptr && split.pieces > 1) {
        op.streams->assign(batch);
      }
      kernel(batch);
      return;
    }
  }
  const auto run = [&](Index first, Index width, Index count) {
    if (op.ahead == nullptr) {
      tiles.by_cols[width - 1](op, {row, rows, first, count});
      return;
    }
    for (Index tile = 0; tile < count; ++tile) {
      op.ahead->advance(op.starts[op.count] * rows * width);
      tiles.by_cols[width - 1](op, {row, rows, first + tile * width, 1});
    }
  };
  if (split.longer > 0) {
    run(col, split.size + 1, split.longer);
  }
  run(col + split.start(split.longer), split.size, split.pieces - split.longer);
}

// Covers the triangle of a square, one vector to a step. The ragged step is the tallest one.
template <class T>
void staircase(const KernelSet<T>& kernels, const Multiply<T>& square, bool lower) {
  for (Index rows = square.m, cols = 0; rows > 0; rows -= cols) {
    cols = ((rows - 1) & (kernels.slots - 1)) + 1;
    const Index skipped = square.m - rows;
    sweep(kernels, square, lower ? skipped : 0, rows, lower ? skipped : rows - cols, cols);
  }
}

// Without masks a tile cannot store a triangle, so squares on the diagonal go through scratch.
template <class T>
void multiply_triangle(Driver<T> driver, const Multiply<T>& op) {
  const KernelSet<T>& kernels = driver.kernels;
  const bool lower = op.region == Region::lower;
  if (kernels.masks && op.m <= Index{kernels.slots} * kernels.multiply_vectors) {
    staircase(kernels, op, lower);
    return;
  }
  for_each_panel(op.m, kernels.slots, kernels.multiply_vectors, [&](Index row, Index rows) {
    if (const Index cols = lower ? row : op.n - row - rows; cols > 0) {
      sweep(kernels, op.block(row, lower ? 0 : row + rows, rows, cols), 0, rows, 0, cols);
    }
    Multiply<T> square = op.diagonal_block(row, rows);
    if (kernels.masks) {
      staircase(kernels, square, lower);
      return;
    }
    Scratch::Frame frame(driver.scratch);
    square.c = frame.take_matrices<T>(op.count, kernels.padded(rows), rows);
    square.beta = zeros<T>;
    staircase(kernels, square, lower);
    kernels.merge({rows, rows, square.c, op.c.from(row, row), op.beta, op.count, op.region,
                   op.real_diagonal});
  });
}

}  // namespace

template <class T>
bool multiply_batch(const KernelSet<T>& kernels, const ops::Shape& shape,
                    const std::array<ItemCursor<T>, 3>& items, Index count, T alpha, T beta) {
  const bool turned = shape.c.row_stride != 1 && shape.n > 1;
  const auto oriented = [turned](math::Layout layout) {
    return turned ? math::Layout{layout.col_stride, layout.row_stride, layout.conjugate} : layout;
  };
  const math::Layout a = oriented(turned ? shape.inputs.b : shape.inputs.a);
  const math::Layout b = oriented(turned ? shape.inputs.a : shape.inputs.b);
  const math::Layout c = oriented(shape.c);
  const auto [m, n] = turned ? std::pair(shape.n, shape.m) : std::pair(shape.m, shape.n);
  const Index k = shape.inputs.k;
  if (c.row_stride != 1) {
    return false;
  }
  TileBatch<T> batch{m,
                     k,
                     items[turned ? 1 : 0],
                     items[turned ? 0 : 1],
                     items[2],
                     a.row_stride == 1 ? a.col_stride : a.row_stride,
                     b,
                     c.col_stride,
                     a.conjugate,
                     alpha,
                     beta,
                     count};
  typename KernelSet<T>::BatchKernel kernel = nullptr;
  if (a.row_stride == 1 && m <= Index{kernels.slots} * kernels.multiply_vectors) {
    const auto& tiles = *kernels.tiles_by_rows[m];
    kernel = tiles.batch_for(EvenSplit(n, tiles.max_cols), batch);
  } else if (goes_by_dots(shape)) {
    kernel = kernels.row_dots[std::min<Index>({m, k, 8})];
  }
  if (kernel == nullptr) {
    return false;
  }
  kernel(batch);
  return true;
}

template <class T>
void multiply_tiles(const KernelSet<T>& kernels, const Multiply<T>& op) {
  for_each_panel(op.m, kernels.slots, kernels.multiply_vectors,
                 [&](Index row, Index rows) { sweep(kernels, op, row, rows, 0, op.n); });
}

// Only what needs staging copies the description, which would show on a run of a microsecond.
template <class T>
void multiply_small(Driver<T> driver, const Multiply<T>& op, math::Structure a_structure) {
  const KernelSet<T>& kernels = driver.kernels;
  Scratch::Frame frame(driver.scratch);
  const auto take_matrices = [&](Index count, Index rows, Index cols) {
    return frame.take_matrices<T>(count, kernels.padded(rows), cols);
  };

  if (a_structure != math::Structure::general) {
    Multiply<T> general = op;
    general.a = kernels.expand(op.count, op.m, a_structure == math::Structure::hermitian, op.a,
                               take_matrices(op.count, op.m, op.m));
    multiply_small(driver, general);
  } else if (op.c.col_stride == 1 && op.c.row_stride != 1) {
    Multiply<T> turned = op;
    turned.turn();
    multiply_small(driver, turned);
  } else if (op.a.row_stride != 1 && op.m > 1) {
    const Index products = op.starts[op.count];
    Multiply<T> packed = op;
    packed.a = take_matrices(products, op.m, op.k);
    packed.a.conjugate = op.a.conjugate;
    kernels.copy(products, op.m, op.k, op.a, packed.a);
    multiply_small(driver, packed);
  } else if (op.c.row_stride != 1 && op.m > 1) {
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

template void multiply_small(Driver<float>, const Multiply<float>&, math::Structure);
template bool multiply_batch(const KernelSet<float>&, const ops::Shape&,
                             const std::array<ItemCursor<float>, 3>&, Index, float, float);
template void multiply_small(Driver<double>, const Multiply<double>&, math::Structure);
template bool multiply_batch(const KernelSet<double>&, const ops::Shape&,
                             const std::array<ItemCursor<double>, 3>&, Index, double, double);
template void multiply_small(Driver<Complex32>, const Multiply<Complex32>&, math::Structure);
template bool multiply_batch(const KernelSet<Complex32>&, const ops::Shape&,
                             const std::array<ItemCursor<Complex32>, 3>&, Index, Complex32,
                             Complex32);
template void multiply_small(Driver<Complex64>, const Multiply<Complex64>&, math::Structure);
template bool multiply_batch(const KernelSet<Complex64>&, const ops::Shape&,
                             const std::array<ItemCursor<Complex64>, 3>&, Index, Complex64,
                             Complex64);
template void multiply_tiles(const KernelSet<float>&, const Multiply<float>&);
template void multiply_tiles(const KernelSet<double>&, const Multiply<double>&);
template void multiply_tiles(const KernelSet<Complex32>&, const Multiply<Complex32>&);
template void multiply_tiles(const KernelSet<Complex64>&, const Multiply<Complex64>&);

}  // namespace shoal::cpu
