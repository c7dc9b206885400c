// The kernels that give each item a lane, for every type and target.

// clang-format off: the targets are chosen before Highway is read
#include "cpu/simd/targets.hpp"
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cpu/linalg/bundle_kernels.cpp"
#include <hwy/foreach_target.h>
// clang-format on

#include "cpu/linalg/bundle_factorise-inl.hpp"
#include "cpu/linalg/bundle_solve-inl.hpp"

namespace shoal::cpu::HWY_NAMESPACE {

template <class T>
inline constexpr LaneSet<T> lane_kernels{
    full_width<detail::Real<T>>,
    {&LaneCholesky<T>::run, &LaneLu<T>::run, &LaneSolve<T, true>::run, &LaneSolve<T, false>::run},
    &swap_padded_rows<T>};

}  // namespace shoal::cpu::HWY_NAMESPACE

#if HWY_ONCE
namespace shoal::cpu {

template <class T>
const LaneSet<T>* lane_set(Isa isa) {
  SHOAL_RETURN_FOR_ISA(isa, lane_kernels<T>)
  return nullptr;
}

template const LaneSet<float>* lane_set(Isa);
template const LaneSet<double>* lane_set(Isa);
template const LaneSet<std::complex<float>>* lane_set(Isa);
template const LaneSet<std::complex<double>>* lane_set(Isa);

}  // namespace shoal::cpu
#endif
