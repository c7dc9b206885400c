#pragma once

#include "cpu/simd/kernel_set.hpp"
#include "device/workers.hpp"
#include "ops/blas/level1.hpp"

namespace shoal::cpu {

/// Items are cut into blocks that depend on their shape alone, and a reduction adds up its blocks
/// in order. So the bits do not depend on the number of workers.
void compute(const ops::Level1& op, Isa isa, backend::Workers& workers);

}  // namespace shoal::cpu
