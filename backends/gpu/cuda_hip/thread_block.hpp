#pragma once

#include "gpu/kernels/dialect.hpp"

namespace shoal::cuda_hip {

/// The dialect's `Block`. The vendor's built-in names must be declared before this header.
struct ThreadBlock {
  [[nodiscard]] SHOAL_DEVICE int thread() const { return static_cast<int>(threadIdx.x); }
  SHOAL_DEVICE void barrier() const { __syncthreads(); }
  SHOAL_DEVICE bool any(bool mine) const {
#ifndef __NVCC__
    barrier();  // HIP's vote has no fence in a block of one wave
#endif
    return __syncthreads_or(mine) != 0;
  }
};

}  // namespace shoal::cuda_hip
