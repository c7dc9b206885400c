#pragma once

#include "api/mpi/failure.hpp"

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

/// How a rank would do a collective. Agreed on, it has the least window, and each flag that any
/// rank has.
struct Terms {
  Index window = 0;
  bool in_place = false;
  bool apart = false;
  bool on_device = false;
  bool on_host = false;
};

/// Every collective starts with this one small reduction, so ranks that are in different calls
/// still meet in it. It throws on all if one has failed or their signatures differ.
Terms agree(const Transport& ranks, const Signature& signature, const Attempts& own,
            Terms terms = {});

}  // namespace shoal::detail::mpi
