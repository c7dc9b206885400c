#pragma once

#include "gpu/kernels/items.hpp"
#include "support/math/first_failure.hpp"
#include "support/math/pointwise.hpp"

// What fused functions need beside BLAS and the factorisations.
// NOLINTBEGIN(*-c-arrays)
namespace shoal::gpu {

/// Each thread evaluates a formula for one element.
template <class T>
struct Pointwise {
  static constexpr int threads = geometry_of(Kernel::pointwise).threads;

  struct Shared {};

  template <class Block>
  static SHOAL_DEVICE void run(const Block& block, Shared& /*shared*/, const Arguments& args,
                               Index index) {
    const Unit unit(args, index, block.thread(), threads, args.team);
    const math::Pointwise& op = *table<math::Pointwise>(args, args.formula);
    const Position at = position_in(op.m, op.n, op.y, unit.part * args.team + unit.member);
    if (!unit.exists || at.j >= op.n || at.i >= op.m || at.i < op.first_row(at.j)) {
      return;
    }
    const auto pattern = [&](Index offset) {
      return offset == no_table ? nullptr : table<std::uint8_t>(args, offset);
    };
    const math::PointwiseItem item{address<char>(args, args.c, unit.item),
                                   address<char>(args, args.a, unit.item),
                                   address<char>(args, args.b, unit.item),
                                   address<char>(args, args.pivots, unit.item),
                                   pattern(args.a_pattern),
                                   pattern(args.b_pattern)};
    math::Evaluator<RealOf<T>, is_complex<T> ? 2 : 1>(op, item).run(op.formula, at.i, at.j);
  }
};

/// One block finds the first of `only_bin.span` items whose `info` is not 0, and lowers the word at
/// C to that. Launches of one stream follow each other, so it needs no atomic.
struct FindFailure {
  static constexpr int threads = geometry_of(Kernel::find_failure).threads;

  struct Shared {
    std::uint64_t found[threads];
  };

  template <class Block>
  static SHOAL_DEVICE void run(const Block& block, Shared& shared, const Arguments& args,
                               Index /*index*/) {
    std::uint64_t first = math::FirstFailure::none;
    for (Index i = block.thread(); i < args.only_bin.span; i += threads) {
      const std::int32_t code = *address<std::int32_t>(args, args.info, i);
      if (code != 0 && first == math::FirstFailure::none) {
        first =
            math::FirstFailure::of(args.numbers == no_table ? args.only_bin.first + i
                                                            : table<Index>(args, args.numbers)[i],
                                   code);
      }
    }
    shared.found[block.thread()] = first;
    if (block.any(first != math::FirstFailure::none) && block.thread() == 0) {
      std::uint64_t& word = *address<std::uint64_t>(args, args.c, 0);
      first = word;
      for (const std::uint64_t other : shared.found) {
        first = other < first ? other : first;
      }
      word = first;
    }
  }
};

}  // namespace shoal::gpu
// NOLINTEND(*-c-arrays)
