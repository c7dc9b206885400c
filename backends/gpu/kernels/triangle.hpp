#pragma once

#include "gpu/kernels/items.hpp"

#include <algorithm>

// trsm and trmm. The planner cuts a large triangle into blocks, so no sum is long.
// NOLINTBEGIN(*-c-arrays)
namespace shoal::gpu {

/// Columns of X are independent, so each thread owns one, and a team takes its columns through all
/// the rows, `rows` at a time. Each *step* brings one block of L and one of X into shared memory.
/// The triangle is followed exactly, so no padding zero meets an infinity, and it truly divides.
template <class T, Kernel Which>
struct TriangleColumns {
  static constexpr Geometry geometry = geometry_of(Which);
  static constexpr int threads = geometry.threads;
  static constexpr int team = geometry.team;
  static constexpr int rows = std::min(team, sizeof(T) > 8 ? 8 : 16);  // as registers allow

  struct Blocks {
    T l[rows][rows + 1];  // by column; the odd lengths spread a line over the banks
    T x[rows][team + 1];
  };
  struct Shared {
    Blocks teams[threads / team];
  };

  template <class Block>
  static SHOAL_DEVICE void run(const Block& block, Shared& shared, const Arguments& args,
                               Index index) {
    const Unit unit(args, index, block.thread(), threads, team);
    const Shape& shape = unit.bin.shape;
    const T alpha = scalar<T>(args, args.alpha, unit.item, shape.conjugate_scalars);
    const bool reads = !equals(alpha, 0) && shape.inputs.k > 0;
    const bool unit_diagonal = shape.a_structure == math::Structure::unit_triangular;
    const T* const l = address<T>(args, args.a, unit.item) + unit.bin.a_offset;
    T* const x = address<T>(args, args.c, unit.item) + unit.bin.c_offset +
                 unit.part * team * shape.c.col_stride;
    const int cols = at_most(shape.n - unit.part * team, team);
    Blocks& blocks = shared.teams[unit.team];

    // Solving needs the rows above done, and multiplying needs them untouched.
    Index top = args.solves ? 0 : (shape.m - 1) / rows * rows;
    Index done = 0;
    T sums[rows] = {};
    for (bool busy = unit.exists; block.any(busy);) {
      done = reads ? done : top;
      const bool on_diagonal = done == top;
      const int height = busy ? at_most(shape.m - top, rows) : 0;
      if (busy && reads) {
        const int skipped = !on_diagonal ? -rows : unit_diagonal ? 1 : 0;
        load(unit.member, l + offset_of(shape.inputs.a, top, done), shape.inputs.a, height, skipped,
             x + done * shape.c.row_stride, shape.c, on_diagonal ? height : rows, cols, blocks);
      }
      block.barrier();

      if (busy && !on_diagonal) {
        for (int p = 0; p < rows; ++p) {
          take_in(blocks, p, 0, blocks.x[p][unit.member], sums);
        }
      } else if (busy) {
        SHOAL_DEVICE_UNROLL for (int p = 0; p < rows; ++p) {
          T& element = blocks.x[p][unit.member];
          if (p < height && unit.member < cols && reads) {
            element = args.solves ? solve_row(blocks, p, element, alpha, unit_diagonal, sums)
                                  : multiply_row(blocks, p, element, alpha, unit_diagonal, sums);
          } else {
            element = T{};
          }
        }
        SHOAL_DEVICE_UNROLL for (T& sum : sums) { sum = T{}; }
      }
      block.barrier();

      done += rows;
      if (busy && on_diagonal) {
        Share<rows, team, team>(unit.member, shape.c)
            .each(x + top * shape.c.row_stride, shape.c,
                  [&](int /*step*/, int i, int j, T* element) {
                    if (i < height && j < cols) {
                      *element = blocks.x[i][j];
                    }
                  });
        top += args.solves ? rows : -rows;
        done = 0;
        busy = top >= 0 && top < shape.m;
      }
    }
  }

  // Of L it reads the elements with i - j >= skipped.
  static SHOAL_DEVICE void load(int member, const T* l, const math::Layout& l_layout, int height,
                                int skipped, const T* x, const math::Layout& x_layout, int depth,
                                int cols, Blocks& blocks) {
    const Share<rows, rows, team> of_l(member, l_layout);
    const Share<rows, team, team> of_x(member, x_layout);
    T values[rows];
    of_l.each(l, l_layout, [&](int step, int i, int j, const T* element) {
      values[step] = i < height && i - j >= skipped ? *element : T{};
    });
    of_l.each([&](int step, int i, int j) {
      blocks.l[j][i] = conjugate_if(l_layout.conjugate, values[step]);
    });
    of_x.each(x, x_layout, [&](int step, int i, int j, const T* element) {
      values[step] = i < depth && j < cols ? *element : T{};
    });
    of_x.each([&](int step, int i, int j) { blocks.x[i][j] = values[step]; });
  }

  // Adds column p of L, times `value`, to the sums from `first` on.
  static SHOAL_DEVICE void take_in(const Blocks& blocks, int p, int first, T value,
                                   T (&sums)[rows]) {
    SHOAL_DEVICE_UNROLL for (int i = 0; i < rows; ++i) {
      if (i >= first) {
        sums[i] = multiply_add(blocks.l[p][i], value, sums[i]);
      }
    }
  }

  static SHOAL_DEVICE T solve_row(const Blocks& blocks, int p, T given, T alpha, bool unit_diagonal,
                                  T (&sums)[rows]) {
    const T rest = plus(scaled(alpha, given), negated(sums[p]));
    const T solved = unit_diagonal ? rest : divided(rest, blocks.l[p][p]);
    take_in(blocks, p, p + 1, solved, sums);
    return solved;
  }

  static SHOAL_DEVICE T multiply_row(const Blocks& blocks, int p, T given, T alpha,
                                     bool unit_diagonal, T (&sums)[rows]) {
    take_in(blocks, p, p + 1, given, sums);
    return scaled(alpha, plus(sums[p], unit_diagonal ? given : scaled(blocks.l[p][p], given)));
  }
};

}  // namespace shoal::gpu
// NOLINTEND(*-c-arrays)
