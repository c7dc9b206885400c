#pragma once

#include "gpu/kernels/arguments.hpp"

namespace shoal::cuda_hip {

struct KernelEntry {
  const void* function;  ///< For `cudaLaunchKernel`; its one parameter is `gpu::Arguments`.
  int threads;
};

/// The one function that needs the vendor's compiler.
KernelEntry kernel_entry(gpu::Kernel kernel, math::ElementType type);

}  // namespace shoal::cuda_hip
