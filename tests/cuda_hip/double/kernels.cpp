// The library's kernels, compiled for the race detector.

#include "gpu/cuda_hip/kernels.hpp"

#include "detector/fiber_block.hpp"
#include "gpu/kernels/catalogue.hpp"

namespace shoal::cuda_hip {

KernelEntry kernel_entry(gpu::Kernel kernel, math::ElementType type) {
  KernelEntry found{};
  gpu::visit_kernel(kernel, type, [&]<class K>(gpu::KernelTag<K>) {
    found = {&gpu_double::code_of<K>, K::threads};
  });
  return found;
}

}  // namespace shoal::cuda_hip
