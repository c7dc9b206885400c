#pragma once

#include "gpu/kernels/items.hpp"
#include "gpu/kernels/pivoting.hpp"

// The tall panels of LU, and row swaps.
// NOLINTBEGIN(*-c-arrays)
namespace shoal::gpu {

/// A block factorises one panel where it lies. It starts on the diagonal at step `bin.span`, and
/// has more rows than columns. Each thread owns every `threads`th row.
template <class T>
struct FactorisePanel {
  static constexpr int threads = geometry_of(Kernel::factorise_tall).threads;

  using Shared = Exchange<T, threads>;

  template <class Block>
  static SHOAL_DEVICE void run(const Block& block, Shared& shared, const Arguments& args,
                               Index index) {
    const Unit unit(args, index, block.thread(), threads, threads);
    const Team<threads, Block, Shared> team(block, shared);
    const Shape& shape = unit.bin.shape;
    T* const x = address<T>(args, args.c, unit.item) + unit.bin.c_offset;
    const auto at = [&](Index i, int j) -> T& { return x[offset_of(shape.c, i, j)]; };
    const auto n = static_cast<int>(shape.n);
    const auto start = static_cast<int>(unit.bin.span);
    const auto first_from = [&](int k) -> Index {
      return unit.member < k ? unit.member + threads : unit.member;
    };

    int bad = 0;
    for (int k = 0; k < n; ++k) {
      Candidate<SizeOf<T>> own[1] = {{size_of_candidate(T{}, false), 0}};
      for (Index i = first_from(k); i < shape.m; i += threads) {
        if (const auto size = size_of_candidate(at(i, k), true); size > own[0].size) {
          own[0] = {size, static_cast<int>(i)};
        }
      }
      const int best = team.arg_max(own);
      block.barrier();
      if (unit.member < n && best != k) {
        const T other = at(best, unit.member);
        at(best, unit.member) = at(k, unit.member);
        at(k, unit.member) = other;
      }
      if (unit.member == 0) {
        flat_address<std::int32_t>(args, args.pivots, unit.item)[start + k] = start + best;
      }
      block.barrier();
      const T pivot = at(k, k);
      bad = bad == 0 && equals(pivot, 0) ? k + 1 : bad;
      for (Index i = first_from(k + 1); i < shape.m && !equals(pivot, 0); i += threads) {
        const T multiplier = at(i, k) = divided(at(i, k), pivot);
        for (int j = k + 1; j < n; ++j) {
          at(i, j) = multiply_add(negated(multiplier), at(k, j), at(i, j));
        }
      }
    }
    if (unit.member == 0) {
      report(args, unit.item, start, bad);
    }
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
