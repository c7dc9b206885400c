#pragma once

#include "gpu/kernels/items.hpp"

// The panels of Cholesky and LU, and row swaps.
// NOLINTBEGIN(*-c-arrays)
namespace shoal::gpu {

/// A team factorises one panel, which starts on the diagonal at step `bin.span`; a small item is
/// one panel. Each thread owns every `team`th row. It works in shared memory unless it is tall.
template <class T, Kernel Which>
struct FactorisePanel {
  using R = RealOf<T>;
  using Size = math::Magnitude<R>;
  static constexpr int threads = geometry_of(Which).threads;
  static constexpr int team = geometry_of(Which).team;
  static constexpr bool staged = Which != Kernel::factorise_tall;
  static constexpr int side = staged ? team : 1;

  struct Room {
    T panel[side * (side + 1)];  // by column; the odd length spreads a row over the banks
    Size sizes[team];            // each thread's candidate for the pivot
    int rows[team];
  };
  struct Shared {
    Room teams[threads / team];
  };

  struct Work {
    T* data;
    math::Layout layout;
    int m;
    int n;
    int member;

    [[nodiscard]] SHOAL_DEVICE T& at(int i, int j) const {
      return staged ? data[i + j * (side + 1)] : data[offset_of(layout, i, j)];
    }

    /// Calls `visit(i)` for this thread's rows from `first` on.
    template <class Visit>
    SHOAL_DEVICE void each_row(int first, const Visit& visit) const {
      for (std::conditional_t<staged, int, Index> i = member; i < m; i += team) {
        if (i >= first) {
          visit(static_cast<int>(i));
        }
      }
    }
  };

  template <class Block>
  static SHOAL_DEVICE void run(const Block& block, Shared& shared, const Arguments& args,
                               Index index) {
    const Unit unit(args, index, block.thread(), threads, team);
    const Shape& shape = unit.bin.shape;
    Room& room = shared.teams[unit.team];
    T* const x = address<T>(args, args.c, unit.item) + unit.bin.c_offset;
    const Work work{staged ? room.panel : x, shape.c, unit.exists ? static_cast<int>(shape.m) : 0,
                    static_cast<int>(shape.n), unit.member};
    const int start = static_cast<int>(unit.bin.span);

    transfer<true>(work, x, args.cholesky);
    const int bad = args.cholesky ? cholesky(block, work)
                                  : lu(block, work, room, start,
                                       address<std::int32_t>(args, args.pivots, unit.item));
    transfer<false>(work, x, args.cholesky);
    if (unit.exists && unit.member == 0) {
      std::int32_t& info = *address<std::int32_t>(args, args.info, unit.item);
      if (start == 0 || info == 0) {
        info = bad == 0 ? 0 : start + bad;
      }
    }
  }

  template <bool In>
  static SHOAL_DEVICE void transfer([[maybe_unused]] const Work& work, [[maybe_unused]] T* x,
                                    [[maybe_unused]] bool lower) {
    if constexpr (staged) {
      const bool by_rows = lies_in_rows(work.layout);
      for (int line = 0; line < (by_rows ? work.m : work.n); ++line) {
        const int i = by_rows ? line : work.member;
        const int j = by_rows ? work.member : line;
        if (i < work.m && j < work.n && (i >= j || !lower)) {
          T& own = x[offset_of(work.layout, i, j)];
          (In ? work.at(i, j) : own) = In ? own : work.at(i, j);
        }
      }
    }
  }

  // Both return the position of the first bad pivot from 1, or 0. They begin and end with a
  // barrier.
  template <class Block>
  static SHOAL_DEVICE int cholesky(const Block& block, const Work& work) {
    int bad = 0;
    for (int k = 0; block.any(k < work.m); ++k) {
      const R square = k < work.m ? real_of(work.at(k, k)) : 1;
      const R root = std::sqrt(square);
      bad = bad == 0 && !(square > 0) ? k + 1 : bad;
      work.each_row(k + 1, [&](int i) {
        work.at(i, k) = number<T>(real_of(work.at(i, k)) / root, imag_of(work.at(i, k)) / root);
      });
      block.barrier();
      work.each_row(k, [&](int i) {
        const T multiplier = negated(work.at(i, k));
        for (int j = k + 1; j <= i; ++j) {
          work.at(i, j) =
              multiply_add(multiplier, conjugate_if(true, work.at(j, k)), work.at(i, j));
        }
        if (i == k) {
          work.at(k, k) = number<T>(root);
        }
      });
    }
    return bad;
  }

  template <class Block>
  static SHOAL_DEVICE int lu(const Block& block, const Work& work, Room& room, int start,
                             std::int32_t* pivots) {
    const int steps = work.m < work.n ? work.m : work.n;
    int bad = 0;
    block.barrier();
    for (int k = 0;; ++k) {
      if (k < steps) {
        nominate(work, k, room);
      }
      if (!block.any(k < steps)) {
        return bad;
      }
      if (k < steps) {
        const int best = elect(work, k, room);
        for (int j = work.member; best != k && j < work.n; j += team) {
          const T other = work.at(best, j);
          work.at(best, j) = work.at(k, j);
          work.at(k, j) = other;
        }
        if (work.member == 0) {
          pivots[start + k] = start + best;
        }
      }
      block.barrier();
      if (k < steps && equals(work.at(k, k), 0)) {
        bad = bad == 0 ? k + 1 : bad;
      } else if (k < steps) {
        work.each_row(k + 1, [&](int i) {
          const T multiplier = work.at(i, k) = divided(work.at(i, k), work.at(k, k));
          for (int j = k + 1; j < work.n; ++j) {
            work.at(i, j) = multiply_add(negated(multiplier), work.at(k, j), work.at(i, j));
          }
        });
      }
    }
  }

  // A NaN is larger than nothing, so a column of them keeps its row.
  static SHOAL_DEVICE void nominate(const Work& work, int k, Room& room) {
    Size largest{-1, 0};
    int best = k;
    work.each_row(k, [&](int i) {
      if (const Size size = magnitude_of(work.at(i, k)); size > largest) {
        largest = size;
        best = i;
      }
    });
    room.sizes[work.member] = largest;
    room.rows[work.member] = best;
  }

  static SHOAL_DEVICE int elect(const Work& work, int k, const Room& room) {
    Size largest{0, 0};
    int best = k;
    for (int member = staged ? k : 0; member < at_most(work.m, team); ++member) {
      const int row = staged ? member : room.rows[member];
      if (room.sizes[member] > largest || (room.sizes[member] == largest && row < best)) {
        largest = room.sizes[member];
        best = row;
      }
    }
    return best;
  }
};

/// Each thread takes one column through the swaps of `shape.inputs.k` steps from `bin.span` on.
template <class T>
struct SwapRows {
  static constexpr int threads = geometry_of(Kernel::swap_rows).threads;

  struct Shared {};

  template <class Block>
  static SHOAL_DEVICE void run(const Block& block, Shared& /*shared*/, const Arguments& args,
                               Index index) {
    const Unit unit(args, index, block.thread(), threads, args.team);
    const Shape& shape = unit.bin.shape;
    const Index col = unit.part * args.team + unit.member;
    if (!unit.exists || col >= shape.n) {
      return;
    }
    T* const column =
        address<T>(args, args.c, unit.item) + unit.bin.c_offset + col * shape.c.col_stride;
    for (Index i = 0; args.sets_identity && i < shape.m; ++i) {
      column[i * shape.c.row_stride] = number<T>(i == col ? 1 : 0);
    }
    const auto* const pivots = address<std::int32_t>(args, args.pivots, unit.item);
    for (Index done = 0; done < shape.inputs.k; ++done) {
      const Index k = unit.bin.span + (args.backwards ? shape.inputs.k - 1 - done : done);
      if (const Index other = pivots[k]; other != k && other >= 0 && other < shape.m) {
        const T value = column[other * shape.c.row_stride];
        column[other * shape.c.row_stride] = column[k * shape.c.row_stride];
        column[k * shape.c.row_stride] = value;
      }
    }
  }
};

}  // namespace shoal::gpu
// NOLINTEND(*-c-arrays)
