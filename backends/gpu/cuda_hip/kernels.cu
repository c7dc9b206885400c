// The kernels' dialect, in CUDA and HIP.

#ifdef __HIP__
#include <hip/hip_runtime.h>
#define __grid_constant__
#endif

#include "gpu/cuda_hip/kernels.hpp"
#include "gpu/cuda_hip/thread_block.hpp"
#include "gpu/kernels/catalogue.hpp"

namespace shoal::cuda_hip {

// HIP has no `__grid_constant__`, and each thread would copy the parameter to its scratch memory.
SHOAL_DEVICE const gpu::Arguments& in_place([[maybe_unused]] const gpu::Arguments& parameter) {
#ifdef __HIP_DEVICE_COMPILE__
  return *(const gpu::Arguments*)__builtin_amdgcn_kernarg_segment_ptr();
#else
  return parameter;
#endif
}

// The blocks that must fit a multiprocessor: as many as the kernel's registers allow, but no more
// than the largest shared memory has room for, nor than the 16 blocks and 1,024 threads that all
// cards allow. To HIP the number would mean something else.
template <class K>
constexpr int least_blocks() {
#ifndef __HIP__
  if constexpr (requires { K::registers; }) {
    // Each quarter of it has 512 registers for each of a warp's threads.
    constexpr int by_registers = 512 / std::max(K::registers, 64) * 4 * 32 / K::threads;
    constexpr int by_memory = (228 << 10) / (sizeof(typename K::Shared) + 1024);
    return std::clamp(std::min(by_registers, by_memory), 1, 16);
  }
#endif
  return 1;
}

template <class K>
inline constexpr int least_blocks_of = least_blocks<K>();

template <class K>
__global__ void __launch_bounds__(K::threads, least_blocks_of<K>)
    entry(const __grid_constant__ gpu::Arguments arguments) {
  __shared__ typename K::Shared shared;
  gpu::run_blocks<K>(ThreadBlock{}, shared, in_place(arguments), blockIdx.x, gridDim.x);
}

KernelEntry kernel_entry(gpu::Kernel kernel, math::ElementType type) {
  KernelEntry found{};
  gpu::visit_kernel(kernel, type, [&]<class K>(gpu::KernelTag<K>) {
    found = {reinterpret_cast<const void*>(&entry<K>), K::threads};
  });
  return found;
}

}  // namespace shoal::cuda_hip

#ifdef __HIP__
// See hip/kernel_library.cpp.
extern "C" __attribute__((visibility("default"))) void shoal_plugin_kernel(
    shoal::gpu::Kernel kernel, shoal::math::ElementType type, shoal::cuda_hip::KernelEntry* entry) {
  *entry = shoal::cuda_hip::kernel_entry(kernel, type);
}
#endif
