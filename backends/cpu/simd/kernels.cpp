// All kernels for one element type, SHOAL_ELEMENT, on every target. The build compiles this file
// once for each type, and Highway includes it again for each target.

// clang-format off: the targets are chosen before Highway is read
#include "cpu/simd/targets.hpp"
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cpu/simd/kernels.cpp"
#include <hwy/foreach_target.h>
// clang-format on

#include "cpu/simd/table-inl.hpp"

#if HWY_ONCE
namespace shoal::cpu {

template <>
const KernelSet<SHOAL_ELEMENT>* kernel_set<SHOAL_ELEMENT>(Isa isa) {
  SHOAL_RETURN_FOR_ISA(isa, kernels<SHOAL_ELEMENT>)
  return nullptr;
}

}  // namespace shoal::cpu
#endif
