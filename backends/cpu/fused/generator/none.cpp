// For processors other than x86-64.

#include "cpu/fused/generator/machine_code.hpp"

namespace shoal::cpu {

bool has_generator(Isa /*isa*/) { return false; }

MachineCode generate(const Tape& /*tape*/, Isa /*isa*/, bool /*is_double*/) { return {}; }

}  // namespace shoal::cpu
