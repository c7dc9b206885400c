#pragma once

#include "cpu/simd/kernel_set.hpp"
#include "device/workers.hpp"
#include "ops/linalg/lapack.hpp"

#include <string>

namespace shoal::cpu {

void compute(const ops::Lapack& op, Isa isa, backend::Workers& workers);

/// The kernels that it takes, for people to read.
std::string kernel_name(const ops::Lapack& op, Isa isa);

}  // namespace shoal::cpu
