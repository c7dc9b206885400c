// All kernels for one element type, SHOAL_ELEMENT, on every target. The build compiles this file
// once for each type, and Highway includes it again for each target.

#include "backend/element.hpp"
#include "cpu/kernel_set.hpp"
#include "cpu/kernels/targets.hpp"
#include "cpu/lookahead.hpp"

#include <algorithm>
#include <bit>
#include <complex>
#include <cstdlib>
#include <limits>
#include <type_traits>
#include <utility>

// clang-format off: the order matters
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cpu/kernels/kernels.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "cpu/kernels/vector-inl.hpp"
#include "cpu/kernels/multiply-inl.hpp"
#include "cpu/kernels/triangular-inl.hpp"
#include "cpu/kernels/transpose-inl.hpp"
#include "cpu/kernels/triangular_columns-inl.hpp"
#include "cpu/kernels/pack-inl.hpp"
#include "cpu/kernels/expand-inl.hpp"
#include "cpu/kernels/merge-inl.hpp"
#include "cpu/kernels/lines-inl.hpp"
#include "cpu/kernels/reduce-inl.hpp"
#include "cpu/kernels/row_dots-inl.hpp"
#include "cpu/kernels/table-inl.hpp"
// clang-format on

#if HWY_ONCE
namespace shoal::cpu {

template <>
const KernelSet<SHOAL_ELEMENT>* kernel_set<SHOAL_ELEMENT>(Isa isa) {
  SHOAL_RETURN_FOR_ISA(isa, kernels<SHOAL_ELEMENT>)
  return nullptr;
}

}  // namespace shoal::cpu
#endif
