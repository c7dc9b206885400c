// Precision casts, as plain loops that the compiler vectorises for each target. Highway's own casts
// to 16 bits truncate on some targets.

#include "cpu/simd/kernel_set.hpp"
#include "cpu/simd/targets.hpp"

// clang-format off: the order matters
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cpu/simd/convert_kernels.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>
// clang-format on

HWY_BEFORE_NAMESPACE();
namespace shoal::cpu::HWY_NAMESPACE {

template <class From, class To>
void convert(Index m, Index n, const void* x, math::Layout from, void* y, math::Layout to) {
  for (Index j = 0; j < n; ++j) {
    const From* HWY_RESTRICT source = static_cast<const From*>(x) + j * from.col_stride;
    To* HWY_RESTRICT target = static_cast<To*>(y) + j * to.col_stride;
    if (from.row_stride == 1 && to.row_stride == 1 && !from.conjugate) {
      for (Index i = 0; i < m; ++i) {
        target[i] = static_cast<To>(source[i]);
      }
    } else {
      for (Index i = m - 1; i >= 0; --i) {
        target[i * to.row_stride] =
            static_cast<To>(math::conjugate_if(from.conjugate, source[i * from.row_stride]));
      }
    }
  }
}

}  // namespace shoal::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace shoal::cpu {

ConvertKernel convert_kernel(Isa isa, math::ElementType from, math::ElementType to) {
  return math::visit_stored(from, [&]<class From>(From) {
    return math::visit_stored(to, [&]<class To>(To) -> ConvertKernel {
      if constexpr (detail::Converts<From, To>) {
        SHOAL_RETURN_FOR_ISA(isa, convert<From, To>)
      }
      return nullptr;
    });
  });
}

}  // namespace shoal::cpu
#endif
