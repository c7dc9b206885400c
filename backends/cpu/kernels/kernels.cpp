// All kernels for one element type, SHOAL_ELEMENT, on every target. The build compiles this file
// once for each type, and Highway includes it again for each target.

#include "backend/element.hpp"
#include "cpu/kernel_set.hpp"
#include "cpu/kernels/targets.hpp"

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
#include "cpu/kernels/pack-inl.hpp"
#include "cpu/kernels/merge-inl.hpp"
#include "cpu/kernels/table-inl.hpp"
// clang-format on

#if HWY_ONCE
namespace shoal::cpu {

template <>
const KernelSet<SHOAL_ELEMENT>* kernel_set<SHOAL_ELEMENT>(Isa isa) {
  switch (isa) {
    case Isa::baseline: return &N_EMU128::kernels<SHOAL_ELEMENT>;
#if HWY_TARGETS & SHOAL_HWY_NEON
    case Isa::neon: return &SHOAL_HWY_NEON_NAMESPACE::kernels<SHOAL_ELEMENT>;
#endif
#if HWY_TARGETS & HWY_AVX2
    case Isa::avx2: return &N_AVX2::kernels<SHOAL_ELEMENT>;
#endif
#if HWY_TARGETS & HWY_AVX3
    case Isa::avx512: return &N_AVX3::kernels<SHOAL_ELEMENT>;
#endif
    default: return nullptr;
  }
}

}  // namespace shoal::cpu
#endif
