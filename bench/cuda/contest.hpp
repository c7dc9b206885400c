// Shoal and cuBLAS or cuSOLVER on the same data in a card's memory.
#pragma once

#include <shoal/shoal.hpp>

#include "measure/workload.hpp"

namespace shoal::bench {

struct GpuCell {
  measure::Operation operation;
  Index size = 0;
  bool mixed = false;  ///< Orders from 1 to `size`; gemm, potrf and getrf only.
  bool lone = false;   ///< One item, and not as many as fill the working set.
};

/// Seconds for the whole batch.
struct GpuTimes {
  Index items = 0;
  measure::Work work;
  double shoal = 0;
  double from_plan = 0;
  /// Its batched or grouped call. Where it has none, a loop over ten streams, timed on up to 2000
  /// items.
  double vendor = 0;
  double copy_bytes_per_second = 0;  ///< Read and written.
};

/// The bytes of all operands, which is more than any card's L2 cache.
inline constexpr Index gpu_working_set = Index{384} << 20;
inline constexpr Index gpu_lapack_working_set = Index{128} << 20;

/// Whether the vendor has a batched call for it.
inline bool is_batched(measure::Operation operation) {
  return operation.is("gemm") || operation.is("trsm") || operation.is("potrf") ||
         operation.is("getrf");
}

/// Throws `Error` if the two disagree.
GpuTimes run_contest(Queue& queue, const GpuCell& cell);

}  // namespace shoal::bench
