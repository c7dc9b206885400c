#pragma once

#include "gpu/kernels/arguments.hpp"

// The kernels are written once, for nvcc, hipcc, a SYCL compiler and the host. Each is a class with
//
//     static constexpr int threads;       in a block
//     static constexpr int registers;     if it has one: the most that a thread should have on CUDA
//     static constexpr bool goes_round;   if false, the grid has a block for each index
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
//     unsigned shuffle(unsigned, int from, int width) const;
//                                         the word of thread `from` of this one's `width` in a row
//     unsigned shuffle_xor(unsigned, int distance) const;
//     bool any_in_sub_group(bool) const;  like the shuffles, it orders no memory
//     int largest_of_32(int) const;       only if a sub-group is 32 and has an instruction for it
//
//     bool can_fetch() const;             whether it has the next two
//     void fetch(R* shared, const R* global) const;
//                                         starts to copy one real number
//     void await_fetches() const;         ends this thread's copies; others see them after a
//     barrier
//
//     T read_part(const T* shared, int first, int end) const;
//                                         reads all of it, but only the bytes [first, end) need
//                                         ever have been written, and the others are unspecified
//
// All threads of a block reach each barrier together, and all threads of a sub-group each of its
// barriers and shuffles. Kernels use sub-groups only through team.hpp, so their size does not
// matter.

#if defined(__CUDACC__) || defined(__HIP__)
#define SHOAL_DEVICE __attribute__((device, always_inline)) inline
#elif defined(__SYCL_DEVICE_ONLY__)
#define SHOAL_DEVICE __attribute__((always_inline)) inline
#else
#define SHOAL_DEVICE inline
#endif

// An array stays in registers only if every loop over it is unrolled. With a plain `unroll`, clang
// would unroll an inner loop in part before an outer one has made its count known.
#if defined(__NVCC__)
#define SHOAL_DEVICE_UNROLL _Pragma("unroll")
#define SHOAL_DEVICE_NO_UNROLL _Pragma("unroll 1")
#elif defined(__SYCL_DEVICE_ONLY__) && SHOAL_SYCL_FOR_CPU
#define SHOAL_DEVICE_UNROLL _Pragma("unroll 1")
#define SHOAL_DEVICE_NO_UNROLL _Pragma("unroll 1")
#elif defined(__HIP_DEVICE_COMPILE__) || defined(__SYCL_DEVICE_ONLY__)
#define SHOAL_DEVICE_UNROLL _Pragma("clang loop unroll(full)")
#define SHOAL_DEVICE_NO_UNROLL _Pragma("unroll 1")
#else
#define SHOAL_DEVICE_UNROLL
#define SHOAL_DEVICE_NO_UNROLL
#endif

namespace shoal::gpu {

/// The same address, which the compiler then knows not to be one of shared or private memory.
template <class T>
SHOAL_DEVICE T* in_global_memory(T* address) {
#if defined(__NVCC__) && defined(__CUDA_ARCH__)
  address = static_cast<T*>(__cvta_global_to_generic(reinterpret_cast<std::size_t>(address)));
#elif defined(__HIP_DEVICE_COMPILE__)
  __builtin_assume(!__builtin_amdgcn_is_shared(address) & !__builtin_amdgcn_is_private(address));
#endif
  return address;
}

/// The address that lies `count` times `bytes` further on.
template <class T>
SHOAL_DEVICE T* advanced(T* address, int count, int bytes) {
#if defined(__NVCC__) && defined(__CUDA_ARCH__)
  // This form becomes one instruction. Of `mad.wide`, or of plain C++, ptxas makes two or three.
  asm("{ .reg .b32 low, high; mov.b64 {low, high}, %0; mad.lo.cc.s32 low, %1, %2, low;"
      "madc.hi.s32 high, %1, %2, high; mov.b64 %0, {low, high}; }"
      : "+l"(address)
      : "r"(count), "r"(bytes));
  return in_global_memory(address);
#else
  return reinterpret_cast<T*>(reinterpret_cast<char*>(address) + Index{count} * bytes);
#endif
}

/// The same number. Within a loop, it keeps nvcc from preparing what depends on it ahead of the
/// loop. That takes registers, and for a short loop more instructions than it saves.
SHOAL_DEVICE int opaque(int value) {
#if defined(__NVCC__) && defined(__CUDA_ARCH__)
  asm("" : "+r"(value));
#endif
  return value;
}

/// A value that all threads of a sub-group have. A compiler that is told so makes cheaper branches
/// on it. All of them must call it together.
SHOAL_DEVICE int uniform(int value) {
#if defined(__NVCC__) && defined(__CUDA_ARCH__)
  value = __shfl_sync(~0U, value, 0);
#elif defined(__HIP_DEVICE_COMPILE__)
  value = __builtin_amdgcn_readfirstlane(value);
#endif
  return value;
}

/// `?:` on structs would choose between their addresses, and so keep them out of registers.
template <class T>
SHOAL_DEVICE T either(bool first, T one, T other) {
  if (first) {
    return one;
  }
  return other;
}

/// -value. Intel's runtime for CPUs takes a negation that outlives a barrier to be the same in all
/// threads, so there it is a product, with a factor that no compiler can see.
template <class R>
SHOAL_DEVICE R minus(R value) {
#if defined(__SYCL_DEVICE_ONLY__) && SHOAL_SYCL_FOR_CPU
  const volatile R factor = -1;
  return factor * value;
#else
  return -value;
#endif
}

/// Whether a kernel may choose at run time between a pointer to its arguments and another. SYCL's
/// compilers would then copy all the arguments to each thread's private memory.
#ifdef __SYCL_DEVICE_ONLY__
inline constexpr bool points_to_arguments = false;
#else
inline constexpr bool points_to_arguments = true;
#endif

/// For a backend's `Block` that has no fetches, and to which one read is like another.
struct PlainMemory {
  static SHOAL_DEVICE bool can_fetch() { return false; }
  static SHOAL_DEVICE void fetch(void* /*shared*/, const void* /*global*/) {}
  static SHOAL_DEVICE void await_fetches() {}

  template <class T>
  static SHOAL_DEVICE T read_part(const T* shared, int /*first*/, int /*end*/) {
    return *shared;
  }
};

/// The registers for so many numbers of type T, and some more.
template <class T>
constexpr int registers_for(int numbers, int more) {
  return numbers * static_cast<int>(sizeof(T) / 4) + more + (sizeof(T) > 8 ? 32 : 0);
}

template <class K>
inline constexpr bool goes_round = !requires { requires !K::goes_round; };

/// What a backend's entry point calls, in block `index` of `grid`.
template <class K, class Block>
SHOAL_DEVICE void run_blocks(const Block& block, typename K::Shared& shared, const Arguments& args,
                             Index index, [[maybe_unused]] Index grid) {
  if constexpr (goes_round<K>) {
    for (; index < args.blocks; index += grid) {
      K::run(block, shared, args, index);
      if (index + grid < args.blocks) {
        block.barrier();
      }
    }
  } else {
    K::run(block, shared, args, index);
  }
}

/// The largest grid. HIP needs its threads to number below 2^32, and SYCL below 2^31.
inline constexpr Index most_blocks = Index{1} << 22;

}  // namespace shoal::gpu
