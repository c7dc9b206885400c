#pragma once

#include "gpu/kernels/items.hpp"
#include "gpu/kernels/pivoting.hpp"

// Cholesky and LU of up to 64 rows and columns, which start on the diagonal at step `bin.span`. It
// is for those that no lean kernel takes, and above all for complex doubles, which no tile has room
// for. NOLINTBEGIN(*-c-arrays)
namespace shoal::gpu {

/// A block has one item in its registers. Four neighbouring threads share a row, so a warp touches
/// whole sectors in either layout. LU's rows stay where they are, and are stored in their new
/// places.
template <class T>
struct FactoriseMedium {
  using R = RealOf<T>;
  static constexpr int order = geometry_of(Kernel::factorise_64).tile;
  static constexpr int threads = geometry_of(Kernel::factorise_64).threads;
  static constexpr int quad = 4;
  static constexpr int down = threads / quad;
  static constexpr int rows = order / down;
  static constexpr int cols = order / quad;
  static constexpr int registers = registers_for<T>(rows * cols, 96);

  struct Shared {
    T lines[2][order];  // a step's row of U or column of L, while the last may still be read
    int pivots[order];
    Exchange<T, threads> exchange;
  };

  /// A thread's elements. After each four steps they turn round by one column, so that the column
  /// in hand is the first.
  template <class Block>
  struct Part {
    const Block& block;
    Shared& shared;
    int row;
    int col;
    RowOrder<rows, FactoriseMedium::order> order;
    int turns = 0;
    int bad = 0;
    T a[rows][cols] = {};

    /// Calls `visit(element, i, j)`.
    template <class Visit>
    SHOAL_DEVICE void each(int n, int steps, bool lower, const Visit& visit) {
      SHOAL_DEVICE_UNROLL for (int c = 0; c < cols; ++c) {
        const int j = ((c + turns) & (cols - 1)) * quad + col;
        SHOAL_DEVICE_UNROLL for (int r = 0; r < rows; ++r) {
          if (const int i = order.position(r, steps); j < n && i >= (lower ? j : 0)) {
            visit(a[r][c], i, j);
          }
        }
      }
    }

    SHOAL_DEVICE void turn() {
      SHOAL_DEVICE_UNROLL for (auto& own : a) {
        const T first = own[0];
        SHOAL_DEVICE_UNROLL for (int c = 1; c < cols; ++c) { own[c - 1] = own[c]; }
        own[cols - 1] = first;
      }
      ++turns;
    }

    // Subtracts l `change(line)` from what lies beyond step k.
    template <class Change>
    SHOAL_DEVICE void update(int k, int n, const T (&l)[rows], const Change& change) {
      const T* const line = shared.lines[k % 2] + turns * quad + col;
      const int left = (n + quad - 1) / quad - turns;
      SHOAL_DEVICE_UNROLL for (int r = 0; r < rows; ++r) {
        if (order.remains(r)) {
          SHOAL_DEVICE_UNROLL for (int c = 0; c < cols; ++c) {
            if (c == 0 ? col > k % quad : c < left) {
              a[r][c] = multiply_add(negated(l[r]), change(line[c * quad]), a[r][c]);
            }
          }
        }
      }
    }

    SHOAL_DEVICE void cholesky_step(int k, int n) {
      T* const line = shared.lines[k % 2];
      const bool has_column = col == k % quad;
      SHOAL_DEVICE_UNROLL for (int r = 0; r < rows; ++r) {
        if (has_column) {
          line[row + r * down] = a[r][0];
        }
      }
      block.barrier();
      const Root<R> pivot = root_of_pivot(real_of(line[k]), k, bad);
      T l[rows];
      SHOAL_DEVICE_UNROLL for (int r = 0; r < rows; ++r) {
        l[r] = times(pivot.reciprocal, line[row + r * down]);
        a[r][0] =
            either(has_column, either(row + r * down == k, number<T>(pivot.root), l[r]), a[r][0]);
      }
      order.advance();
      update(k, n, l, [&](T value) { return conjugate_if(true, times(pivot.reciprocal, value)); });
    }

    SHOAL_DEVICE void lu_step(int k, int n) {
      const Team<quad, Block, Exchange<T, threads>> of_row(block, shared.exchange);
      const Team<threads, Block, Exchange<T, threads>> all(block, shared.exchange);
      T l[rows];
      SHOAL_DEVICE_UNROLL for (int r = 0; r < rows; ++r) {
        l[r] = of_row.broadcast(a[r][0], k % quad);
      }
      const auto pivot = order.choose(all, k, l);
      T* const line = shared.lines[k % 2];
      SHOAL_DEVICE_UNROLL for (int r = 0; r < rows; ++r) {
        if (pivot.slot == row + r * down) {
          SHOAL_DEVICE_UNROLL for (int c = 0; c < cols; ++c) {
            line[((c + turns) & (cols - 1)) * quad + col] = a[r][c];
          }
        }
      }
      if (block.thread() == 0) {
        shared.pivots[k] = pivot.position;
      }
      block.barrier();
      divide_by_pivot(l, line[k], k, bad);
      SHOAL_DEVICE_UNROLL for (int r = 0; r < rows; ++r) {
        a[r][0] = either(col == k % quad && order.remains(r), l[r], a[r][0]);
      }
      update(k, n, l, [](T value) { return value; });
    }
  };

  template <class Block>
  static SHOAL_DEVICE void run(const Block& block, Shared& shared, const Arguments& args,
                               Index index) {
    const Unit unit(args, index, block.thread(), threads, threads);
    const math::Layout& layout = unit.bin.shape.c;
    const auto m = static_cast<int>(unit.bin.shape.m);
    const auto n = static_cast<int>(unit.bin.shape.n);
    const auto start = static_cast<int>(unit.bin.span);
    const int steps = m < n ? m : n;
    T* const x = address<T>(args, args.c, unit.item) + unit.bin.c_offset;
    const int row = unit.member / quad;
    Part<Block> part{block, shared, row, unit.member % quad, {row, down, m}};

    part.each(n, 0, args.cholesky, [&](T& own, int i, int j) { own = x[offset_of(layout, i, j)]; });
    SHOAL_DEVICE_NO_UNROLL for (int first = 0; first < steps; first += quad, part.turn()) {
      SHOAL_DEVICE_NO_UNROLL for (int k = first; k < at_most(first + quad, steps); ++k) {
        args.cholesky ? part.cholesky_step(k, n) : part.lu_step(k, n);
      }
    }
    part.each(n, steps, args.cholesky,
              [&](T& own, int i, int j) { x[offset_of(layout, i, j)] = own; });
    if (!args.cholesky && unit.member < steps) {
      flat_address<std::int32_t>(args, args.pivots, unit.item)[start + unit.member] =
          start + shared.pivots[unit.member];
    }
    if (unit.member == 0) {
      report(args, unit.item, start, part.bad);
    }
  }
};

}  // namespace shoal::gpu
// NOLINTEND(*-c-arrays)
