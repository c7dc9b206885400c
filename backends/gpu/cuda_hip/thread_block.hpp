#pragma once

#include "gpu/kernels/dialect.hpp"

namespace shoal::cuda_hip {

/// The dialect's `Block`. The vendor's built-in names must be declared before this header.
struct ThreadBlock : gpu::PlainMemory {
  [[nodiscard]] SHOAL_DEVICE int thread() const { return static_cast<int>(threadIdx.x); }
  SHOAL_DEVICE void barrier() const { __syncthreads(); }
  SHOAL_DEVICE bool any(bool mine) const {
#ifndef __NVCC__
    barrier();  // HIP's vote has no fence in a block of one wave
#endif
    return __syncthreads_or(mine) != 0;
  }

#if defined(__NVCC__)
  static SHOAL_DEVICE int sub_group() { return 32; }
  static SHOAL_DEVICE void sub_group_barrier() { __syncwarp(); }
  static SHOAL_DEVICE unsigned shuffle(unsigned word, int from, int width) {
    return __shfl_sync(~0U, word, from, width);
  }
  static SHOAL_DEVICE unsigned shuffle_xor(unsigned word, int distance) {
    return __shfl_xor_sync(~0U, word, distance);
  }
  static SHOAL_DEVICE bool any_in_sub_group(bool mine) { return __any_sync(~0U, mine) != 0; }
#elif defined(__HIP__)
  static SHOAL_DEVICE int sub_group() { return warpSize; }
  // A wave runs in step, so only the compiler has to keep the order.
  static SHOAL_DEVICE void sub_group_barrier() {
    __builtin_amdgcn_fence(__ATOMIC_RELEASE, "wavefront");
    __builtin_amdgcn_wave_barrier();
    __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "wavefront");
  }
  static SHOAL_DEVICE unsigned shuffle(unsigned word, int from, int width) {
    return __shfl(word, from, width);
  }
  static SHOAL_DEVICE unsigned shuffle_xor(unsigned word, int distance) {
    return __shfl_xor(word, distance);
  }
  static SHOAL_DEVICE bool any_in_sub_group(bool mine) { return __any(mine) != 0; }
#endif

#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 800
  static SHOAL_DEVICE int largest_of_32(int own) { return __reduce_max_sync(~0U, own); }

  static SHOAL_DEVICE bool can_fetch() { return true; }
  template <class R>
  static SHOAL_DEVICE void fetch(R* shared, const R* global) {
    asm volatile("cp.async.ca.shared.global [%0], [%1], %2;"
                 :
                 : "r"(static_cast<unsigned>(__cvta_generic_to_shared(shared))),
                   "l"(__cvta_generic_to_global(global)), "n"(sizeof(R))
                 : "memory");
  }
  static SHOAL_DEVICE void await_fetches() { asm volatile("cp.async.wait_all;" ::: "memory"); }
#endif
};

}  // namespace shoal::cuda_hip
