#pragma once

#include "gpu/kernels/products.hpp"

#include <algorithm>

// gemm, symm, hemm and the rank updates.
// NOLINTBEGIN(*-c-arrays)
namespace shoal::gpu {

/// A team computes one square tile of C in registers, from slabs of A and B that pass through
/// shared memory. The teams of a block may have different items, shapes and numbers of products.
template <class T, Kernel Which>
struct MultiplyTiles {
  static constexpr Geometry geometry = geometry_of(Which);
  static constexpr int threads = geometry.threads;
  static constexpr int team = geometry.team;
  static constexpr int tile = geometry.tile;
  static constexpr int side = team == 16 ? 4 : team == 64 ? 8 : 16;  ///< Of a team, in threads.
  static constexpr int each = tile / side;
  /// Adding in blocks takes so many registers that only the kernels for long sums do it.
  static constexpr bool in_blocks =
      Which == Kernel::multiply_long_16 || Which == Kernel::multiply_long_64;

  /// As deep as 32 KiB allow.
  static constexpr int depth =
      std::min({tile, 16, static_cast<int>(16384 / (threads / team * tile * sizeof(T)))});
  /// Two blocks fit a multiprocessor where that spills nothing.
  static constexpr int registers = in_blocks || is_complex<T> || each * sizeof(T) > 16 ? 255 : 128;

  using Slab = Share<tile, depth, team>;

  struct Shared {
    T slabs[threads / team][2][depth][tile + 1];  // the odd length spreads a column over the banks
  };

  template <class Block>
  static SHOAL_DEVICE void run(const Block& block, Shared& shared, const Arguments& args,
                               Index index) {
    const Unit unit(args, index, block.thread(), threads, team);
    const Shape& shape = unit.bin.shape;
    const Division place = divide(unit.part, unit.bin.span);
    const Index row = place.remainder * tile;
    const Index col = place.quotient * tile;
    const bool wanted =
        unit.exists && (row >= col || shape.c_structure == math::Structure::general);
    const int i = lies_in_rows(shape.c) ? unit.member / side : unit.member % side;
    const int j = lies_in_rows(shape.c) ? unit.member % side : unit.member / side;
    auto& slabs = shared.slabs[unit.team];

    T sums[each][each] = {};
    Terms<T> terms(args, unit, wanted);
    int chain = 0;       // the terms in the sums
    bool begun = false;  // whether C holds earlier terms
    for (Index done = 0; block.any(terms.k > 0);) {
      const int left = at_most(terms.k - done, depth);
      const Slab of_a(opaque(unit.member), terms.left.layout);
      const Slab of_b(opaque(unit.member), terms.right.layout);
      T a[Slab::steps];
      T b[Slab::steps];
      fetch(of_a, terms.left, row, at_most(shape.m - row, tile), done, left, shape.a_structure, a);
      fetch(of_b, terms.right, col, at_most(shape.n - col, tile), done, left,
            math::Structure::general, b);
      of_a.each([&](int step, int r, int p) { slabs[0][p][r] = a[step]; });
      of_b.each([&](int step, int r, int p) { slabs[1][p][r] = scaled(terms.alpha, b[step]); });
      block.barrier();

      for (int p = 0; p < left; ++p) {
        SHOAL_DEVICE_UNROLL for (int c = 0; c < each; ++c) {
          SHOAL_DEVICE_UNROLL for (int r = 0; r < each; ++r) {
            sums[c][r] =
                multiply_add(slabs[0][p][i + r * side], slabs[1][p][j + c * side], sums[c][r]);
          }
        }
      }
      done += left;
      if (done == terms.k) {
        done = 0;
        terms.advance(args, shape);
      }

      // The total of a long sum is kept in C, since a second tile would not fit the registers.
      chain += in_blocks ? left : 0;
      if (in_blocks && chain >= math::short_sum && terms.k > 0) {
        const Output<T> output(args, unit, true, begun);
        SHOAL_DEVICE_UNROLL for (int c = 0; c < each; ++c) {
          SHOAL_DEVICE_UNROLL for (int r = 0; r < each; ++r) {
            output.settle_into(row + opaque(i) + r * side, col + opaque(j) + c * side, sums[c][r]);
          }
        }
        chain = 0;
        begun = true;
      }
    }

    if (wanted) {
      const Output<T> output(args, unit, terms.any, begun);
      SHOAL_DEVICE_UNROLL for (int c = 0; c < each; ++c) {
        SHOAL_DEVICE_UNROLL for (int r = 0; r < each; ++r) {
          sums[c][r] = output.updated(row + i + r * side, col + j + c * side, sums[c][r]);
        }
      }
      SHOAL_DEVICE_UNROLL for (int c = 0; c < each; ++c) {
        SHOAL_DEVICE_UNROLL for (int r = 0; r < each; ++r) {
          output.store(row + i + r * side, col + j + c * side, sums[c][r]);
        }
      }
    }
  }

  // Into registers first: the compiler cannot tell that a store to shared memory changes no
  // operand.
  static SHOAL_DEVICE void fetch(const Slab& slab, const Panel<T>& panel, Index first, int rows,
                                 Index done, int left, math::Structure structure, T* values) {
    if (structure != math::Structure::general) {
      slab.each([&](int step, int r, int p) {
        values[step] = r < rows && p < left ? panel.at(first + r, done + p, structure) : T{};
      });
      return;
    }
    slab.each(panel.data + offset_of(panel.layout, first, done), panel.layout,
              [&](int step, int r, int p, const T* element) {
                values[step] =
                    conjugate_if(panel.layout.conjugate, r < rows && p < left ? *element : T{});
              });
  }
};

/// A matrix times a column. No element of A is used twice, so it goes straight to registers. A team
/// takes `span` rows, and the threads that share a row each take a part of the depth.
template <class T>
struct MultiplyColumn {
  static constexpr int threads = geometry_of(Kernel::multiply_column).threads;

  struct Shared {
    T sums[threads];
  };

  template <class Block>
  static SHOAL_DEVICE void run(const Block& block, Shared& shared, const Arguments& args,
                               Index index) {
    const Unit unit(args, index, block.thread(), threads, args.team);
    const Shape& shape = unit.bin.shape;
    const int rows = static_cast<int>(unit.bin.span);
    const int ways = args.team / rows;
    const bool by_rows = lies_in_rows(shape.inputs.a);
    const int way = by_rows ? unit.member % ways : unit.member / rows;
    const Index row = unit.part * rows + (by_rows ? unit.member / ways : unit.member % rows);
    const bool wanted = unit.exists && row < shape.m;

    T total{};
    T rest{};
    Index blocks = 0;
    Terms<T> terms(args, unit, wanted);
    for (; terms.k > 0; terms.advance(args, shape)) {
      for (Index p = way; p < terms.k; ++blocks) {
        const Index most = math::sum_block * ways;
        const Index end = terms.k - p < most ? terms.k : p + most;
        T sum{};
        for (; p < end; p += ways) {
          sum = multiply_add(terms.left.at(row, p, shape.a_structure),
                             terms.right.at(0, p, math::Structure::general), sum);
        }
        rest = plus(rest, scaled(terms.alpha, sum));
        settle(total, rest);
      }
    }
    shared.sums[block.thread()] = total;
    block.barrier();
    if (wanted && way == 0) {
      for (int other = 1; other < ways; ++other) {
        const T share = shared.sums[block.thread() + other * (by_rows ? 1 : rows)];
        if (blocks > 1) {
          rest = plus(rest, share);
          settle(total, rest);
        } else {  // a short sum is not kept waiting
          total = plus(total, share);
        }
      }
      const Output<T> output(args, unit, terms.any);
      output.store(row, 0, output.updated(row, 0, total));
    }
  }
};

}  // namespace shoal::gpu
// NOLINTEND(*-c-arrays)
