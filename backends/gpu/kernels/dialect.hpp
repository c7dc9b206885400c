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
//     int sub_group() const;              8, 16, 32 or 64 threads in a row; 1 without shuffles
//     void sub_group_barrier() const;     orders memory within the sub-group
//     unsigned shuffle(unsigned, int lane) const;
//                                         the word of thread `lane` modulo `sub_group()` of the
//                                         sub-group; it orders no memory
//
//     bool can_fetch() const;             whether it has the next two
//     void fetch(R* shared, const R* global) const;
//                                         starts to copy one real number
//     void await_fetches() const;         ends this thread's copies; others see them after a barrier
//
//     T read_part(const T* shared, int first, int end) const;
//                                         reads all of it, but only the bytes [first, end) need
//                                         ever have been written, and the others are unspecified
//
// All threads of a block reach each barrier together, and all threads of a sub-group each of its
// barriers and shuffles. Kernels use sub-groups only through team.hpp, so their size does not matter.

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
