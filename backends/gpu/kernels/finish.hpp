#pragma once

#include "gpu/kernels/items.hpp"
#include "support/math/pivots.hpp"

// What may follow a factorisation or a solve: a look at the pivots, and the mirror of an inverse.
// NOLINTBEGIN(*-c-arrays)
namespace shoal::gpu {

/// A team sets one item's `info` to the position from 1 of the first pivot in A that is 0, or to 0.
/// There are `shape.inputs.k` pivots.
template <class T>
struct FindPivot {
  using R = RealOf<T>;
  static constexpr int threads = geometry_of(Kernel::find_pivot).threads;

  struct Shared {
    int found[threads];
  };

  template <class Block>
  static SHOAL_DEVICE void run(const Block& block, Shared& shared, const Arguments& args,
                               Index index) {
    const Unit unit(args, index, block.thread(), threads, args.team);
    const math::FactorSizes<R, is_complex<T> ? 2 : 1> factors{address<R>(args, args.a, unit.item),
                                                              unit.bin.shape.inputs.a};
    const Index pivots = unit.exists ? unit.bin.shape.inputs.k : 0;
    int first = 0;
    for (Index k = unit.member; first == 0 && k < pivots; k += args.team) {
      if (args.finds_lost_pivots ? math::is_lost_pivot(factors, k) : factors.at(k, k) == 0) {
        first = static_cast<int>(k + 1);
      }
    }
    shared.found[block.thread()] = first;
    block.barrier();
    if (unit.exists && unit.member == 0) {
      for (int member = 1; member < args.team; ++member) {
        const int other = shared.found[block.thread() + member];
        first = first == 0 || (other != 0 && other < first) ? other : first;
      }
      *address<std::int32_t>(args, args.info, unit.item) = first;
    }
  }
};

/// Makes C Hermitian, from its lower triangle. Each thread has one element.
template <class T>
struct Mirror {
  static constexpr int threads = geometry_of(Kernel::mirror).threads;

  struct Shared {};

  template <class Block>
  static SHOAL_DEVICE void run(const Block& block, Shared& /*shared*/, const Arguments& args,
                               Index index) {
    const Unit unit(args, index, block.thread(), threads, args.team);
    const Shape& shape = unit.bin.shape;
    const Division at = divide(unit.part * args.team + unit.member, shape.m);
    const Index i = at.remainder;
    const Index j = at.quotient;
    if (unit.exists && i >= j) {
      T* const x = address<T>(args, args.c, unit.item);
      const T value = x[offset_of(shape.c, i, j)];
      x[offset_of(shape.c, j, i)] = i == j ? number<T>(real_of(value)) : conjugate_if(true, value);
    }
  }
};

}  // namespace shoal::gpu
// NOLINTEND(*-c-arrays)
