#pragma once

#include "mpi/failure.hpp"

#include <span>

namespace shoal::detail::mpi {

/// What every rank must have passed to a collective.
struct Signature {
  const char* call;
  std::span<const Index> counts = {};
  Index element = 0;
  int root = nobody;
  /// For a reduction: its type, its operation and the type that travels.
  std::array<int, 3> reduction = {};
};

/// Every collective starts with this one small reduction, so ranks that are in different calls
/// still meet in it. It throws on all if one has failed or their signatures differ, and else
/// returns the least of their `chunk`s.
Index agree(const Transport& ranks, const Signature& signature, const Attempts& own,
            Index chunk = 0);

}  // namespace shoal::detail::mpi
