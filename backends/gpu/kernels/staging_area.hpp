#pragma once

#include <shoal/index.hpp>

#include <cstdint>

// NOLINTBEGIN(*-c-arrays)
namespace shoal::gpu {

/// The device memory in which one slice of a batch is laid out for a vendor's batched LAPACK.
struct StagingArea {
  static constexpr Index most_items = Index{1} << 16;
  static constexpr Index data_bytes = Index{64} << 20;

  void* matrices[most_items];  ///< The library's list of A.
  void* sides[most_items];     ///< Its list of B, in a solve.
  std::int32_t info[most_items];
  /// Item after item: for Cholesky a column-major copy of A, and for LU the pivots, counted from 1.
  char data[data_bytes];
};

}  // namespace shoal::gpu
// NOLINTEND(*-c-arrays)
