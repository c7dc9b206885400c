#pragma once

#include "backend/level1.hpp"
#include "backend/workers.hpp"
#include "cpu/kernel_set.hpp"

namespace shoal::cpu {

/// Items are cut into blocks that depend on their shape alone, and a reduction adds up its blocks
/// in order. So the bits do not depend on the number of workers.
void compute(const backend::Level1& op, Isa isa, backend::Workers& workers);

}  // namespace shoal::cpu
