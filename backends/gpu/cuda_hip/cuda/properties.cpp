// What follows from an NVIDIA card's generation.

#include "gpu/cuda_hip/vendor.hpp"

#include <cuda.h>

#include <algorithm>
#include <array>

namespace shoal::cuda {
namespace {

// TU116 and TU117 report 7.5 and have no tensor cores. No attribute tells, so the name has to.
bool lacks_tensor_cores(const std::string& name) {
  const std::string words = ' ' + name + ' ';
  constexpr std::array marks{" GTX 16", " MX450 ", " MX550 ", " T400 ",  " T500 ",
                             " T550 ",  " T600 ",  " T1000 ", " T1200 ", " T2000 "};
  return std::ranges::any_of(
      marks, [&](const char* mark) { return words.find(mark) != std::string::npos; });
}

// The runtime promises no rounding. This is the unit in which the driver maps memory.
std::optional<Index> granularity_of(int index) {
  CUmemAllocationProp memory{};
  memory.type = CU_MEM_ALLOCATION_TYPE_PINNED;
  memory.location = {CU_MEM_LOCATION_TYPE_DEVICE, index};
  std::size_t bytes = 0;
  auto* const ask = find_function<decltype(cuMemGetAllocationGranularity)>(
      Library::driver, "cuMemGetAllocationGranularity");
  return ask(&bytes, &memory, CU_MEM_ALLOC_GRANULARITY_MINIMUM) == CUDA_SUCCESS && bytes > 0
             ? std::optional(static_cast<Index>(bytes))
             : std::nullopt;
}

}  // namespace

void complete_info(int index, const cudaDeviceProp& card, DeviceInfo& info) {
  info.compute_capability = {card.major, card.minor};
  const int generation = info.compute_capability->number();
  info.architecture = "sm_" + std::to_string(generation);
  if (generation < SHOAL_OLDEST_ARCHITECTURE) {
    throw Unavailable(
        info.name + " is " + *info.architecture + ", but the kernels were built for sm_" +
        std::to_string(SHOAL_OLDEST_ARCHITECTURE) + " and later; see SHOAL_CUDA_ARCHITECTURES");
  }
  info.matrix_units = generation >= 70 && !(generation == 75 && lacks_tensor_cores(info.name));
  info.allocation_granularity = granularity_of(index);
}

Support support_of(int index, const DeviceInfo& info, Precision precision) {
  const int generation = info.compute_capability->number();
  const auto fast_if = [](bool fast) { return fast ? Support::accelerated : Support::runs; };
  switch (precision) {
    case Precision::fp64:
      return fast_if(attribute(index, cudaDevAttrSingleToDoublePrecisionPerfRatio).value_or(64) <=
                     4);
    case Precision::fp32: return Support::accelerated;
    case Precision::fp16:
      return fast_if(generation >= 53 && generation != 61);  // 6.1 has it, at a crawl
    case Precision::bf16: return fast_if(generation >= 80);
    case Precision::int8: return fast_if(generation >= 61);  // dp4a
    case Precision::fp8: break;
  }
  return generation >= 89 ? Support::accelerated : Support::none;
}

}  // namespace shoal::cuda
