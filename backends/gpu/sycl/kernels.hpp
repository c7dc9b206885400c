#pragma once

#include "gpu/kernels/arguments.hpp"

#include <sycl/sycl.hpp>

namespace shoal::sycl_backend {

/// The one function that needs a SYCL compiler.
void start_kernel(sycl::queue& queue, const gpu::Launch& launch);

}  // namespace shoal::sycl_backend
