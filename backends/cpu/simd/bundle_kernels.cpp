// The kernels that give each item a slot, for every type and target.

// clang-format off: the targets are chosen before Highway is read
#include "cpu/simd/targets.hpp"
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cpu/simd/bundle_kernels.cpp"
#include <hwy/foreach_target.h>
// clang-format on

#include "cpu/linalg/bundle_factorise-inl.hpp"
#include "cpu/linalg/bundle_solve-inl.hpp"
#include "cpu/linalg/column_solve-inl.hpp"

namespace shoal::cpu::HWY_NAMESPACE {

template <class T>
inline constexpr BundleSet<T> bundle_kernels{
    full_width<detail::Real<T>>, &BundleCholesky<T>::run,     &BundleLu<T>::run,
    &BundleSolve<T, true>::run,  &BundleSolve<T, false>::run, column_solver<T>(),
    &swap_padded_rows<T>};

}  // namespace shoal::cpu::HWY_NAMESPACE

#if HWY_ONCE
namespace shoal::cpu {

template <class T>
const BundleSet<T>* bundle_set(Isa isa) {
  SHOAL_RETURN_FOR_ISA(isa, bundle_kernels<T>)
  return nullptr;
}

template const BundleSet<float>* bundle_set(Isa);
template const BundleSet<double>* bundle_set(Isa);
template const BundleSet<std::complex<float>>* bundle_set(Isa);
template const BundleSet<std::complex<double>>* bundle_set(Isa);

}  // namespace shoal::cpu
#endif
