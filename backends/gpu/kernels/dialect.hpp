#pragma once

#include "gpu/kernels/arguments.hpp"

// The kernels are written once, for nvcc, hipcc, a SYCL compiler and the host. Each is a class with
//
//     static constexpr int threads;       in a block
//     struct Shared;                      the block's shared memory
//     static void run(const Block&, Shared&, const Arguments&, Index index);
//
// and a backend supplies the `Block`:
//
//     int thread() const;                 from 0
//     void barrier() const;               orders shared and global memory within the block
//     bool any(bool) const;               a barrier that also tells whether any thread said true
//
// All threads of a block reach each barrier together. No kernel knows of warps or sub-groups, so
// their size does not matter.

#if defined(__CUDACC__) || defined(__HIP__)
#define SHOAL_DEVICE __attribute__((device, always_inline)) inline
#define SHOAL_DEVICE_UNROLL _Pragma("unroll")
#define SHOAL_DEVICE_NO_UNROLL _Pragma("unroll 1")
#elif defined(__SYCL_DEVICE_ONLY__)
#define SHOAL_DEVICE __attribute__((always_inline)) inline
#define SHOAL_DEVICE_UNROLL _Pragma("unroll")
#define SHOAL_DEVICE_NO_UNROLL _Pragma("unroll 1")
#else
#define SHOAL_DEVICE inline
#define SHOAL_DEVICE_UNROLL
#define SHOAL_DEVICE_NO_UNROLL
#endif

namespace shoal::gpu {

/// What a backend's entry point calls, in block `index` of `grid`.
template <class K, class Block>
SHOAL_DEVICE void run_blocks(const Block& block, typename K::Shared& shared, const Arguments& args,
                             Index index, Index grid) {
  for (; index < args.blocks; index += grid) {
    K::run(block, shared, args, index);
    if (index + grid < args.blocks) {
      block.barrier();
    }
  }
}

/// The largest grid. HIP needs its threads to number below 2^32, and SYCL below 2^31.
inline constexpr Index most_blocks = Index{1} << 22;

}  // namespace shoal::gpu
