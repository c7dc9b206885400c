#pragma once

#include "cpu/simd/kernel_set.hpp"
#include "device/workers.hpp"
#include "ops/operation.hpp"

namespace shoal::cpu {

/// Does an operation on host memory with the kernels of one instruction set. Its bits do not
/// depend on the number of workers.
void compute(const ops::Operation& operation, Isa isa, backend::Workers& workers);

/// How `compute` does a BLAS call, a copy or a fill, for people to read.
std::string kernel_name(const ops::Operation& operation, Isa isa);

}  // namespace shoal::cpu
