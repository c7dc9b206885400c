#pragma once

#include "cpu/simd/kernel_set.hpp"

namespace shoal::cpu {

const char* name_of(Isa isa);

/// The widest instruction set that this processor has, or the one that `SHOAL_CPU_ISA` names.
Isa choose_isa();

}  // namespace shoal::cpu
