#pragma once

#include "gpu/kernels/items.hpp"
#include "gpu/kernels/staging_area.hpp"

// What comes before and after a call of a vendor's batched LAPACK, so that it keeps Shoal's
// contract. The staging area is at `args.b.base`, and its items are those of the bin. A has the
// layout `shape.inputs.a` and the order `shape.m`, and a solve's B is at `args.c`.
namespace shoal::gpu {

/// One thread's share of an item and of its place in the staging area.
template <class T>
struct StagedItem {
  Unit unit;
  StagingArea* area;
  Index slot;
  Index order;
  T* a;

  SHOAL_DEVICE StagedItem(const Arguments& args, Index block, int thread, int threads)
      : unit(args, block, thread, threads, args.team),
        area(reinterpret_cast<StagingArea*>(args.b.base)),
        slot(unit.item - unit.bin.first),
        order(unit.bin.shape.m),
        a(address<T>(args, args.a, unit.item)) {}

  [[nodiscard]] SHOAL_DEVICE const math::Layout& layout() const { return unit.bin.shape.inputs.a; }
  /// True for one thread of each item.
  [[nodiscard]] SHOAL_DEVICE bool leads() const {
    return unit.exists && unit.part == 0 && unit.member == 0;
  }
  [[nodiscard]] SHOAL_DEVICE T* copy() const {
    return reinterpret_cast<T*>(area->data) + slot * order * order;
  }
  [[nodiscard]] SHOAL_DEVICE std::int32_t* pivots() const {
    return reinterpret_cast<std::int32_t*>(area->data) + slot * order;
  }

  /// Calls `visit(k)` for this thread's numbers below `end`.
  template <class Visit>
  SHOAL_DEVICE void each(const Arguments& args, Index end, const Visit& visit) const {
    for (Index k = unit.part * args.team + unit.member; unit.exists && k < end;
         k += unit.bin.parts * args.team) {
      visit(k);
    }
  }

  /// Calls `visit(i, j, element of A, element of the copy)` for this thread's elements.
  template <class Visit>
  SHOAL_DEVICE void each_element(const Arguments& args, const Visit& visit) const {
    each(args, order * order, [&](Index k) {
      const Position at = position_in(order, order, layout(), k);
      visit(at.i, at.j, a + offset_of(layout(), at.i, at.j), copy() + at.i + at.j * order);
    });
  }
};

/// Lists the items. Cholesky's triangle is copied, since the library overwrites the other one. The
/// pivots of a solve are counted from 1, and one that is not a row swaps nothing.
template <class T>
struct StageIn {
  static constexpr int threads = geometry_of(Kernel::stage_in).threads;

  struct Shared {};

  template <class Block>
  static SHOAL_DEVICE void run(const Block& block, Shared& /*shared*/, const Arguments& args,
                               Index index) {
    const StagedItem<T> item(args, index, block.thread(), threads);
    if (item.leads()) {
      item.area->matrices[item.slot] = args.cholesky ? item.copy() : item.a;
      item.area->sides[item.slot] = address<T>(args, args.c, item.unit.item);
    }
    if (args.cholesky) {
      item.each_element(args, [&](Index i, Index j, const T* own, T* copy) {
        *copy = i > j    ? conjugate_if(item.layout().conjugate, *own)
                : i == j ? number<T>(real_of(*own))
                         : number<T>(0);
      });
    } else if (args.solves) {
      const auto* const pivots = address<std::int32_t>(args, args.pivots, item.unit.item);
      item.each(args, item.order, [&](Index k) {
        const Index row = pivots[k];
        item.pivots()[k] = static_cast<std::int32_t>((row >= 0 && row < item.order ? row : k) + 1);
      });
    }
  }
};

/// Brings back Cholesky's triangle or LU's pivots, and sets `info`. No library documents its pivots
/// or its `info` for an item with a NaN, so both are checked here.
template <class T>
struct StageOut {
  static constexpr int threads = geometry_of(Kernel::stage_out).threads;

  struct Shared {};

  template <class Block>
  static SHOAL_DEVICE void run(const Block& block, Shared& /*shared*/, const Arguments& args,
                               Index index) {
    const StagedItem<T> item(args, index, block.thread(), threads);
    if (!args.solves && args.cholesky) {
      item.each_element(args, [](Index i, Index j, T* own, const T* copy) {
        if (i >= j) {
          *own = *copy;
        }
      });
    } else if (!args.solves) {
      auto* const pivots = address<std::int32_t>(args, args.pivots, item.unit.item);
      item.each(args, item.order, [&](Index k) {
        const Index row = Index{item.pivots()[k]} - 1;
        pivots[k] = static_cast<std::int32_t>(row >= k && row < item.order ? row : k);
      });
    }
    if (item.leads()) {
      *address<std::int32_t>(args, args.info, item.unit.item) = static_cast<std::int32_t>(
          !args.solves && args.cholesky ? first_bad_minor(item) : first_zero(item));
    }
  }

  static SHOAL_DEVICE Index first_bad_minor(const StagedItem<T>& item) {
    Index first = item.area->info[item.slot];
    for (Index k = first > 0 ? first - 1 : item.order; k > 0; --k) {
      first = real_of(item.copy()[(k - 1) * (item.order + 1)]) > 0 ? first : k;
    }
    return first;
  }

  static SHOAL_DEVICE Index first_zero(const StagedItem<T>& item) {
    Index first = 0;
    for (Index k = item.order; k > 0; --k) {
      first = equals(item.a[offset_of(item.layout(), k - 1, k - 1)], 0) ? k : first;
    }
    return first;
  }
};

}  // namespace shoal::gpu
