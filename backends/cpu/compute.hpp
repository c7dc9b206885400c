#pragma once

#include "cpu/isa.hpp"
#include "device/backend.hpp"

// Operations on host memory, with the kernels of one instruction set.
namespace shoal::cpu {

/// Prepares work that a plan will replay. Any other is prepared by the thread that runs it.
void prepare(backend::Work& work, Isa isa);

void compute(const backend::Work& work, Isa isa, backend::Workers& workers);

/// How `compute` does it, for people to read.
std::string kernel_name(const backend::Work& work, Isa isa);

}  // namespace shoal::cpu
