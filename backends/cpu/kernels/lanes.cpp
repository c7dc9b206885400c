// The kernels that give each item a lane, for every type and target.

#include "backend/pivots.hpp"
#include "cpu/kernels/targets.hpp"
#include "cpu/lane_set.hpp"

#include <algorithm>
#include <complex>
#include <limits>

// clang-format off: the order matters
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cpu/kernels/lanes.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "cpu/kernels/vector-inl.hpp"
#include "cpu/kernels/transpose-inl.hpp"
#include "cpu/kernels/lane_number-inl.hpp"
#include "cpu/kernels/lane_grid-inl.hpp"
#include "cpu/kernels/lane_factor-inl.hpp"
#include "cpu/kernels/column_solve-inl.hpp"
#include "cpu/kernels/lane_solve-inl.hpp"
// clang-format on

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
