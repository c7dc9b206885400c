#pragma once

#include "ops/blas/compact.hpp"

#include <memory>
#include <vector>

namespace shoal::ops {

/// A level-3 batch of small items of mixed sizes, in the caller's order, which is mostly the order
/// of memory. With few items to a shape, sorting them costs more than it saves. Only a device that
/// asks for this form gets it. It means what a `Level3` does, with an alpha that is not 0.
struct Level3List {
  struct Item {
    void* a;
    void* b;
    void* c;
    CompactSizes sizes;  ///< With an m of 0, there is nothing to do.
  };

  /// The items from the last stretch's end up to `end`: few enough to be taken as equally costly.
  struct Stretch {
    Index end = 0;
    Cost cost;
  };

  CompactStyle style;
  bool right_side = false;  ///< As in a `Shape`.
  Number alpha;             ///< These two are conjugated already, if they have to be.
  Number beta;
  Index items = 0;
  Index largest = 0;                 ///< No size is above it.
  std::shared_ptr<const Item> list;  ///< The first of them.
  std::vector<Stretch> stretches;
  static constexpr bool is_regular = false;

  [[nodiscard]] const Item& operator[](Index i) const { return list.get()[i]; }

  /// To a reader of a `Family`, each item that is not empty is a bin.
  [[nodiscard]] std::vector<Index> bins() const;
  [[nodiscard]] Nature nature() const { return {OperationKind::blas, true, style.type}; }
  void accesses(Index item, VisitAccess visit) const;
  [[nodiscard]] Cost cost(Index item) const;
  void sizes(Index item, VisitSize visit) const;
};

}  // namespace shoal::ops
