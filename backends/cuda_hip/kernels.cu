// The kernels' dialect, in CUDA.

#include "cuda_hip/kernels.hpp"
#include "kernels/catalogue.hpp"

namespace shoal::cuda {

struct ThreadBlock {
  __device__ int thread() const { return static_cast<int>(threadIdx.x); }
  __device__ void barrier() const { __syncthreads(); }
  __device__ bool any(bool mine) const { return __syncthreads_or(mine) != 0; }
};

template <class K>
__global__ void __launch_bounds__(K::threads, 1)
    entry(const __grid_constant__ gpu::Arguments arguments) {
  __shared__ typename K::Shared shared;
  gpu::run_blocks<K>(ThreadBlock{}, shared, arguments, blockIdx.x, gridDim.x);
}

KernelEntry kernel_entry(gpu::Kernel kernel, backend::ElementType type) {
  KernelEntry found{};
  gpu::visit_kernel(kernel, type, [&]<class K>(gpu::KernelTag<K>) {
    found = {reinterpret_cast<const void*>(&entry<K>), K::threads};
  });
  return found;
}

}  // namespace shoal::cuda
