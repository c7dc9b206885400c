#pragma once

#include "backend/lapack.hpp"
#include "backend/workers.hpp"
#include "cpu/kernel_set.hpp"

#include <string>

namespace shoal::cpu {

void compute(const backend::Lapack& op, Isa isa, backend::Workers& workers);

/// The kernels that it takes, for people to read.
std::string route(const backend::Lapack& op, Isa isa);

}  // namespace shoal::cpu
