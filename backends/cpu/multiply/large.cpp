// Multiplies one item of any size, in blocks for the caches.

#include "cpu/multiply/driver.hpp"
#include "cpu/multiply/long_sum.hpp"

#include <cmath>

namespace shoal::cpu {
namespace {

using math::Structure;

// A block of A stays in L2 while slivers of B pass through L1, and a block of B stays in L3.
constexpr Index a_block_bytes = Index{192} << 10;
constexpr Index b_block_bytes = Index{2} << 20;
// With fewer rows or columns than this, an operand is used too few times to repay its packing.
constexpr Index thin = 24;
// A tile sums a slab in registers and adds that to C, so up to this depth both chains are short.
constexpr Index deepest_in_slabs = small_depth * math::sum_block;

// C += A B for one block of A and one of B, which is packed already.
template <class T>
void multiply_block(Driver<T> driver, const Multiply<T>& op) {
  const KernelSet<T>& kernels = driver.kernels;
  const Index height = Index{kernels.slots} * kernels.multiply_vectors;
  const Index width = kernels.tiles_by_rows[height]->max_cols;
  const Index whole = op.m / height;
  const Index rest = op.m % height;
  Scratch::Frame frame(driver.scratch);

  // The block's panels are the items of a run.
  T** const a = frame.take<T*>(3 * (whole + 1));
  T** const b = a + whole + 1;
  T** const c = b + whole + 1;
  for (Index panel = 0; panel < ceil_div(op.m, height); ++panel) {
    a[panel] = op.a.from(panel * height, 0).item(0);
    b[panel] = op.b.item(0);
    c[panel] = op.c.from(panel * height, 0).item(0);
  }
  Multiply<T> run = op;
  run.a = frame.take_matrices<T>(whole + 1, height, op.k);
  run.a.conjugate = op.a.conjugate;
  run.b = {b, 0, op.b.row_stride, op.b.col_stride, op.b.conjugate};
  run.c = {c, 0, 1, op.c.col_stride};
  run.count = whole;
  Views<T> unpacked{a, 0, op.a.row_stride, op.a.col_stride};

  kernels.copy(whole, height, op.k, unpacked, run.a);
  for (Index col = 0; whole > 0 && col < op.n; col += width) {
    multiply_tiles(kernels, run.block(0, col, height, std::min(width, op.n - col)));
  }
  if (rest > 0) {
    unpacked.items += whole;
    run.c.items += whole;
    run.count = 1;
    kernels.copy(1, rest, op.k, unpacked, run.a);
    multiply_tiles(kernels, run.block(0, 0, rest, op.n));
  }
}

// All of a rectangle of C, for a k of at most `small_depth`.
template <class T>
void multiply_rectangle(Driver<T> driver, const Multiply<T>& op) {
  if (op.m == 0 || op.n == 0) {
    return;
  }
  if (std::min(op.m, op.n) < thin || std::max(op.m, op.n) <= small_size || op.c.row_stride != 1) {
    for (Index col = 0; col < op.n; col += small_size) {
      for (Index row = 0; row < op.m; row += small_size) {
        multiply_small(driver, op.block(row, col, std::min(small_size, op.m - row),
                                        std::min(small_size, op.n - col)));
      }
    }
    return;
  }

  constexpr Index size = sizeof(T);
  const Index height = Index{driver.kernels.slots} * driver.kernels.multiply_vectors;
  const Index block_rows =
      height * std::clamp<Index>(a_block_bytes / (op.k * size * height), 1, max_run);
  // An odd number of cache lines keeps the columns of a sliver out of each other's cache sets.
  const Index b_ld = (ceil_div(op.k * size, 64) | 1) * 64 / size;
  const EvenSplit cols(op.n, b_block_bytes / (b_ld * size));
  Scratch::Frame frame(driver.scratch);
  Views<T> packed = frame.take_matrices<T>(1, b_ld, cols.length(0));
  packed.conjugate = op.b.conjugate;
  for (Index j = 0; j < cols.pieces; ++j) {
    driver.kernels.copy(1, op.k, cols.length(j), op.b.from(0, cols.start(j)), packed);
    for (Index row = 0; row < op.m; row += block_rows) {
      Multiply<T> block =
          op.block(row, cols.start(j), std::min(block_rows, op.m - row), cols.length(j));
      block.b = packed;
      multiply_block(driver, block);
    }
  }
}

// The rows [begin, end) of an upper triangle, or those columns of a lower one.
template <class T>
void multiply_strip(Driver<T> driver, const Multiply<T>& op, Index begin, Index end) {
  const Index size = end - begin;
  if (size <= small_size) {
    multiply_small(driver, op.diagonal_block(begin, size));
  } else {
    const Multiply<T> square = op.diagonal_block(begin, size);
    const Index half = part_start(size, 1, 2);
    multiply_strip(driver, square, 0, half);
    multiply_strip(driver, square, half, size);
  }
  multiply_rectangle(driver, op.region == Region::lower ? op.block(end, begin, op.m - end, size)
                                                        : op.block(begin, end, size, op.n - end));
}

// Strips of equal area.
Window triangle_part(Index size, Part part) {
  const auto start = [&](Index index) {
    const double left = std::sqrt(1 - static_cast<double>(index) / static_cast<double>(part.count));
    return std::min(size,
                    round_up(size - static_cast<Index>(left * static_cast<double>(size)), 16));
  };
  const Index begin = part.index == 0 ? 0 : start(part.index);
  return {begin, start(part.index + 1), begin, start(part.index + 1)};
}

template <class T>
Multiply<T> within(const Multiply<T>& op, const Window& block) {
  return op.block(block.row, block.col, block.rows(), block.cols());
}

template <class T>
void multiply_in(Driver<T> driver, const Multiply<T>& op, const Window& block) {
  if (!block.empty()) {
    Multiply<T> part = within(op, block);
    if (op.n > 1 || !multiply_vector(driver, part)) {
      part.orient();
      multiply_rectangle(driver, part);
    }
  }
}

// The columns [depth, depth + slab.k) of a symmetric A are three general matrices: the stored
// part below the diagonal, the mirror of a stored part above it, and a square between the two.
template <class T>
void multiply_symmetric(Driver<T> driver, Multiply<T> slab, const Views<T>& a, bool hermitian,
                        Index depth, const Window& block) {
  const auto rows = [&](Index begin, Index end) {
    return Window{std::max(begin, block.row), std::min(end, block.row_end), block.col,
                  block.col_end};
  };
  multiply_in(driver, slab, rows(depth + slab.k, slab.m));

  slab.a = a.transposed(hermitian).from(0, depth);
  multiply_in(driver, slab, rows(0, depth));

  if (const Window middle = rows(depth, depth + slab.k); middle.row < middle.row_end) {
    Scratch::Frame frame(driver.scratch);
    const Views<T> square = frame.take_matrices<T>(1, round_up(slab.k, 16) + 16, slab.k);
    slab.a =
        driver.kernels.expand(1, slab.k, hermitian, a.from(depth, depth), square).from(-depth, 0);
    multiply_in(driver, slab, middle);
  }
}

// The terms [first, first + count) of each sum.
template <class T>
Multiply<T> terms_of(Multiply<T> op, Index first, Index count) {
  op.k = count;
  op.a = op.a.from(0, first);
  op.b = op.b.from(first, 0);
  return op;
}

// Calls `multiply(slab, depth)` for slabs that cover the terms [first, first + count). They depend
// on those numbers alone, so the bits do not depend on the parts.
template <class T, class MultiplySlab>
void for_each_slab(const Multiply<T>& op, Index first, Index count, const MultiplySlab& multiply) {
  const EvenSplit slabs(count, small_depth);
  for (Index s = 0; s < slabs.pieces; ++s) {
    Multiply<T> slab = terms_of(op, first + slabs.start(s), slabs.length(s));
    slab.beta = s == 0 ? op.beta : ones<T>;
    multiply(slab, first + slabs.start(s));
  }
}

// The terms [first, first + count) in one window of a general C.
template <class T>
void multiply_terms(Driver<T> driver, const Multiply<T>& op, Structure a_structure,
                    const Window& window, Index first, Index count) {
  if (a_structure == Structure::general && op.n == 1 &&
      multiply_vector(driver, terms_of(within(op, window), first, count))) {
    return;
  }
  for_each_slab(op, first, count, [&](const Multiply<T>& slab, Index depth) {
    a_structure == Structure::general
        ? multiply_in(driver, slab, window)
        : multiply_symmetric(driver, slab, op.a, a_structure == Structure::hermitian, depth,
                             window);
  });
}

// Computes a window of long sums. `add(into, first, count)` adds those terms to the C of `into`.
template <class T, class Add>
void multiply_in_blocks(Driver<T> driver, const Multiply<T>& op, const Window& window,
                        Index block_terms, const Add& add) {
  const LongSum<T> sum(driver, op.c, window);
  Multiply<T> into = op;
  into.c = sum.block();
  into.beta = ones<T>;
  for (Index first = 0; first < op.k; first += block_terms) {
    add(into, first, std::min(block_terms, op.k - first));
    sum.settle();
  }
  sum.finish(op.beta[0], op.region, op.real_diagonal);
}

// As `multiply_strip`, for long sums: squares on the diagonal, and the rectangle beside each.
template <class T>
[[gnu::noinline]] void multiply_long_strip(Driver<T> driver, const Multiply<T>& op, Index begin,
                                           Index end) {
  const auto multiply = [&](const Multiply<T>& piece) {
    multiply_in_blocks(driver, piece, {0, piece.m, 0, piece.n}, deepest_in_slabs,
                       [&](const Multiply<T>& into, Index first, Index count) {
                         for_each_slab(into, first, count, [&](const Multiply<T>& slab, Index) {
                           slab.region == Region::full ? multiply_rectangle(driver, slab)
                                                       : multiply_strip(driver, slab, 0, slab.m);
                         });
                       });
  };
  for (Index start = begin, stop = 0; start < end; start = stop) {
    stop = std::min(start + LongSum<T>::side, end);
    multiply(op.diagonal_block(start, stop - start));
    const Window below{stop, op.m, start, stop};
    LongSum<T>::for_each_window(op.region == Region::lower ? below : below.transposed(),
                                [&](const Window& window) { multiply(within(op, window)); });
  }
}

}  // namespace

// The grid whose blocks have the least to pack.
Window rectangle_part(Index m, Index n, Part part) {
  Index down = 1;
  const auto edges = [&](Index rows) { return m / rows + n / (part.count / rows); };
  for (Index rows = 2; rows <= part.count; ++rows) {
    if (part.count % rows == 0 && edges(rows) < edges(down)) {
      down = rows;
    }
  }
  const Index across = part.count / down;
  const Index i = part.index % down;
  const Index j = part.index / down;
  return {part_start(m, i, down), part_start(m, i + 1, down), part_start(n, j, across),
          part_start(n, j + 1, across)};
}

template <class T>
void multiply_window(Driver<T> driver, Multiply<T> op, Window window, Structure a_structure) {
  if (window.empty()) {
    return;
  }
  if (a_structure == Structure::general && op.m == 1 &&
      (op.n > 1 || std::abs(op.a.col_stride) != 1)) {
    op.turn();
    window = window.transposed();
  }
  // Columns of A that stream past a column of C are added to it one by one, and not in slabs.
  const bool one_by_one =
      op.n == 1 && (a_structure != Structure::general || std::abs(op.a.row_stride) == 1);
  if (op.k <= (one_by_one ? math::short_sum : deepest_in_slabs)) {
    multiply_terms(driver, op, a_structure, window, 0, op.k);
    return;
  }
  LongSum<T>::for_each_window(window, [&](const Window& piece) {
    multiply_in_blocks(driver, op, piece, one_by_one ? math::sum_block : deepest_in_slabs,
                       [&](const Multiply<T>& into, Index first, Index count) {
                         multiply_terms(driver, into, a_structure, piece, first, count);
                       });
  });
}

template <class T>
void multiply_large(Driver<T> driver, Multiply<T> op, Structure a_structure, Part part) {
  if (op.region == Region::full) {
    multiply_window(driver, op, rectangle_part(op.m, op.n, part), a_structure);
    return;
  }
  op.orient();
  const Window strip = triangle_part(op.m, part);
  if (op.k > deepest_in_slabs) {
    multiply_long_strip(driver, op, strip.row, strip.row_end);
  } else if (!strip.empty()) {
    for_each_slab(op, 0, op.k, [&](const Multiply<T>& slab, Index /*depth*/) {
      multiply_strip(driver, slab, strip.row, strip.row_end);
    });
  }
}

template void multiply_window(Driver<float>, Multiply<float>, Window, Structure);
template void multiply_window(Driver<double>, Multiply<double>, Window, Structure);
template void multiply_window(Driver<Complex32>, Multiply<Complex32>, Window, Structure);
template void multiply_window(Driver<Complex64>, Multiply<Complex64>, Window, Structure);
template void multiply_large(Driver<float>, Multiply<float>, Structure, Part);
template void multiply_large(Driver<double>, Multiply<double>, Structure, Part);
template void multiply_large(Driver<Complex32>, Multiply<Complex32>, Structure, Part);
template void multiply_large(Driver<Complex64>, Multiply<Complex64>, Structure, Part);

}  // namespace shoal::cpu
