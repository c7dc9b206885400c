#pragma once

#include "gpu/kernels/lean/worker.hpp"

// gemm, symm, hemm and the rank updates.
// NOLINTBEGIN(*-c-arrays)
namespace shoal::gpu::lean {

/// C goes straight to registers and back, so here a team does not split up: each thread has the
/// same elements of all its team's items. Those are every `down`th row of `width` columns.
template <class T, int Order>
struct Multiply : Class<T, Job::multiply, Order> {
  using Base = Class<T, Job::multiply, Order>;
  using Base::items;
  using Base::stride;

  static constexpr int down = std::min(Order, 8);
  static constexpr int rows = Order / down;
  static constexpr int width = Order / (Base::team_size / down);
  static constexpr int pack = width % Base::pack == 0 ? Base::pack : Base::pack / 2;
  static constexpr int registers =
      registers_for<T>(items * rows * width + rows + width, is_complex<T> ? 72 : 56);

  struct Room {
    T tiles[2 * Order * stride];  // A, and the transpose of B
  };
  using Shared = typename Base::template Rooms<Room>;

  using Sums = T[items][rows][width];

  /// A thread's elements of one item.
  struct Patch {
    int row;
    int col;
    unsigned held[rows];  // a bit for each column in C, from bit 1, where testing is cheapest

    SHOAL_DEVICE Patch(int member, int m, const Output& output)
        : row(member % down), col(member / down * width) {
      SHOAL_DEVICE_UNROLL for (int r = 0; r < rows; ++r) {
        const int i = row + r * down;
        const unsigned beyond = ~1U << i;
        const unsigned all = (output.lower & ~beyond) | (output.upper & (~0U << i));
        held[r] = i < m ? all >> col << 1 : 0;
      }
    }

    /// Calls `visit(r, c, element)` for those that belong to C, if it is `wanted`.
    template <class Visit>
    SHOAL_DEVICE void each(T* data, int step, bool wanted, const Visit& visit) const {
      if (!wanted) {
        return;
      }
      data = width == Order ? in_global_memory(data + row) : advanced(data + row, col, step);
      SHOAL_DEVICE_UNROLL for (int c = 0; c < width; ++c) {
        T* const column = c == 0 ? data : advanced(data, c, step);
        SHOAL_DEVICE_UNROLL for (int r = 0; r < rows; ++r) {
          if ((held[r] & 2U << c) != 0) {
            visit(r, c, column[r * down]);
          }
        }
      }
    }
  };

  template <class Block>
  static SHOAL_DEVICE void run(const Block& block, Shared& shared, const Arguments& args,
                               Index index) {
    Worker<Multiply, Block> worker(block, shared, args, index);
    const T own_alpha = worker.scalar_of(args.alpha);
    worker.set_reads(!equals(own_alpha, 0));
    fetch(worker, worker.get(&Bin::a), args.a);
    if (worker.is_idle()) {
      return;
    }
    const Sizes sizes = worker.sizes();

    const Output output = worker.get(&Bin::output);
    const T own_beta = worker.scalar_of(args.beta);
    const auto outputs = worker.addresses(args.c, output.origin);
    const Patch patch(worker.team.member(), worker.holds ? sizes.m : 0, output);
    Sums sums = {};
    T alphas[items];
    T betas[items];
    SHOAL_DEVICE_UNROLL for (int g = 0; g < items; ++g) {
      alphas[g] = worker.from_crew(g, own_alpha);
      betas[g] = worker.from_crew(g, own_beta);
    }
    const auto is_touched = [&](int g) { return !equals(alphas[g], 0) || !equals(betas[g], 1); };
    // All are read before any is written, since an item may be there twice.
    SHOAL_DEVICE_UNROLL for (int g = 0; g < items; ++g) {
      patch.each(outputs.of[g], output.stride, is_touched(g) && !equals(betas[g], 0),
                 [&](int r, int c, const T& element) { sums[g][r][c] = element; });
    }
    // Right before the wait, ptxas would put the loads of C behind it.
    if (const Walk walk = worker.get(&Bin::b); uniform(walk.lines) > 0) {
      fetch(worker, walk, args.b);
    }
    if (args.has_symmetric_input) {
      fetch(worker, worker.get(&Bin::c), args.a);
    }
    worker.await_fetches();
    worker.team.sync();

    const bool hermitian = is_complex<T> && sizes.has(Sizes::hermitian);
    each_sum(patch, sums, hermitian, [&](int g, T sum) { return scaled(betas[g], sum); });
    // A rank-2k update adds the transpose or the adjoint of its first product too.
    SHOAL_DEVICE_NO_UNROLL for (int pass = 0, left = output.left;; ++pass) {
      const int right = output.left + output.right - left;
      add_products(worker, patch, sizes, alphas, left, right, sums);
      if (hermitian && args.mirrored) {
        each_sum(patch, sums, false, [](int /*g*/, T sum) { return conjugate_if(true, sum); });
      }
      if (!args.mirrored || pass == 1) {
        break;
      }
      left = right;
    }
    each_sum(patch, sums, hermitian, [](int /*g*/, T sum) { return sum; });
    SHOAL_DEVICE_UNROLL for (int g = 0; g < items; ++g) {
      patch.each(outputs.of[g], output.stride, is_touched(g),
                 [&](int r, int c, T& element) { element = sums[g][r][c]; });
    }
  }

  template <class Worker>
  static SHOAL_DEVICE void fetch(const Worker& worker, const Walk& walk, const Items& operand) {
    worker.fetch(walk, worker.starts(operand, walk));
    if (is_complex<T> && (walk.conjugate || walk.real_diagonal)) {
      worker.await_fetches();
      worker.conjugate(walk);
    }
  }

  template <class Change>
  static SHOAL_DEVICE void each_sum(const Patch& patch, Sums& sums, bool real_diagonal,
                                    const Change& change) {
    SHOAL_DEVICE_UNROLL for (int g = 0; g < items; ++g) {
      SHOAL_DEVICE_UNROLL for (int r = 0; r < rows; ++r) {
        SHOAL_DEVICE_UNROLL for (int c = 0; c < width; ++c) {
          T& sum = sums[g][r][c];
          const bool is_real = real_diagonal && patch.row + r * down == patch.col + c;
          sum = change(g, is_real ? number<T>(real_of(sum)) : sum);
        }
      }
    }
  }

  /// Of the tiles that start at `left` and `right`.
  template <class Worker>
  static SHOAL_DEVICE void add_products(const Worker& worker, const Patch& patch,
                                        const Sizes& sizes, const T (&alphas)[items], int left,
                                        int right, Sums& sums) {
    const int wanted_rows = worker.holds ? sizes.m - patch.row : 0;
    const int wanted_cols = worker.holds ? sizes.n - patch.col : 0;
    const T* of_rows = worker.room(0).tiles + (left + patch.row);
    const T* of_cols = worker.room(0).tiles + (right + patch.col);
    const auto add_term = [&](int g, int p) {
      T a[rows];
      SHOAL_DEVICE_UNROLL for (int r = 0; r < rows; ++r) {
        const T* const at = worker.of_item(of_rows, g) + (p * stride + r * down);
        a[r] = scaled(alphas[g], worker.read(at, r * down < wanted_rows));
      }
      SHOAL_DEVICE_UNROLL for (int c = 0; c < width; c += pack) {
        const T* const at = worker.of_item(of_cols, g) + (p * stride + c);
        const auto b = worker.template read_pack<pack>(at, 0, wanted_cols - c);
        SHOAL_DEVICE_UNROLL for (int e = 0; e < pack; ++e) {
          SHOAL_DEVICE_UNROLL for (int r = 0; r < rows; ++r) {
            sums[g][r][c + e] = multiply_add(a[r], b.at[e], sums[g][r][c + e]);
          }
        }
      }
    };
    const auto add_terms = [&](int count) {
      SHOAL_DEVICE_UNROLL for (int p = 0; p < count; ++p) {
        SHOAL_DEVICE_UNROLL for (int g = 0; g < items; ++g) { add_term(g, p); }
      }
      of_rows += count * stride;
      of_cols += count * stride;
    };
    constexpr int depth = sizeof(T) == 4 && items == 1 ? 8 : 1;  // where instructions are scarce
    int rest = sizes.k;
    SHOAL_DEVICE_NO_UNROLL for (; depth > 1 && rest >= depth; rest -= depth) { add_terms(depth); }
    SHOAL_DEVICE_NO_UNROLL for (; rest > 0; --rest) { add_terms(1); }
  }
};

}  // namespace shoal::gpu::lean
// NOLINTEND(*-c-arrays)
