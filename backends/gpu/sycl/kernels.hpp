#pragma once

#include "gpu/kernels/arguments.hpp"

#include <sycl/sycl.hpp>

namespace shoal::sycl_backend {

/// The kernels are compiled in two forms. That for a CPU has no unrolled loops and no sub-groups,
/// with which its runtime would take up to half a minute to compile one kernel.
enum class Form : std::uint8_t { gpu, cpu };

/// The one function that needs a SYCL compiler.
template <Form Which>
void start_kernel(sycl::queue& queue, const gpu::Launch& launch);

}  // namespace shoal::sycl_backend
