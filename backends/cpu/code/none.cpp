// For processors other than x86-64.

#include "cpu/code/item_kernel.hpp"
#include "cpu/fused/generator/machine_code.hpp"

namespace shoal::cpu {

bool has_generator(Isa /*isa*/) { return false; }

std::vector<std::byte> generate(const Tape& /*tape*/, const Walk& /*walk*/, Isa /*isa*/) {
  return {};
}

std::vector<std::byte> generate(std::span<KernelOrder> /*orders*/, Index /*most_bytes*/) {
  return {};
}

}  // namespace shoal::cpu
