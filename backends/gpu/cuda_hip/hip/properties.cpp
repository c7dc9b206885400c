// What follows from an AMD card's generation.

#include "gpu/cuda_hip/hip/properties.hpp"

#include "gpu/cuda_hip/vendor.hpp"

#include <algorithm>
#include <cstdlib>
#include <sstream>

namespace shoal::hip {
namespace {

// A target that was built with a setting serves only a card that has it.
bool has_kernels(const std::string& card) {
  std::istringstream built(SHOAL_HIP_TARGETS);
  for (std::string target; built >> target;) {
    std::istringstream parts(target);
    bool serves = true;
    for (std::string part; std::getline(parts, part, ':');) {
      serves &= (':' + card + ':').find(':' + part + ':') != std::string::npos;
    }
    if (serves) {
      return true;
    }
  }
  return false;
}

/// gfx90a is 0x90a.
struct Generation {
  explicit Generation(const DeviceInfo& info)
      : number(std::strtol(info.architecture->c_str() + 3, nullptr, 16)) {}

  [[nodiscard]] bool is_cdna() const {
    return number == 0x908 || number == 0x90a || is_cdna3_or_later();
  }
  [[nodiscard]] bool is_cdna3_or_later() const { return number >= 0x940 && number < 0x1000; }
  [[nodiscard]] bool has_matrix_units() const { return is_cdna() || number >= 0x1100; }

  long number;
};

}  // namespace

std::vector<std::string> targets_of_cards() {
  int count = 0;
  std::vector<std::string> targets(cudaGetDeviceCount(&count) == hipSuccess ? count : 0);
  for (int index = 0; index < std::ssize(targets); ++index) {
    hipDeviceProp_t card{};
    targets[index] =
        cudaGetDeviceProperties(&card, index) == hipSuccess ? card.gcnArchName : "unknown";
  }
  return targets;
}

void require_kernels_for_all() {
  const std::vector<std::string> targets = targets_of_cards();
  if (const auto odd = std::ranges::find_if_not(targets, has_kernels); odd != targets.end()) {
    throw Unavailable("card " + std::to_string(odd - targets.begin()) + " is " + *odd +
                      ", but the kernels were built for " SHOAL_HIP_TARGETS
                      "; add it to SHOAL_HIP_ARCHITECTURES, or hide it with HIP_VISIBLE_DEVICES");
  }
}

// HIP's compute capability is only an approximation of NVIDIA's, so there is none.
void complete_info(int index, const cudaDeviceProp& card, DeviceInfo& info) {
  info.architecture = without_settings(card.gcnArchName);
  info.name = info.name.empty() ? "AMD " + *info.architecture : info.name;  // without amdgpu.ids
  info.matrix_units = Generation(info).has_matrix_units();

  hipMemAllocationProp memory{};
  memory.type = hipMemAllocationTypePinned;
  memory.location = {hipMemLocationTypeDevice, index};
  if (std::size_t bytes = 0;
      hipMemGetAllocationGranularity(&bytes, &memory, hipMemAllocationGranularityRecommended) ==
          hipSuccess &&
      bytes > 0) {
    info.allocation_granularity = static_cast<Index>(bytes);
  }
}

Support support_of(int /*index*/, const DeviceInfo& info, Precision precision) {
  const Generation card(info);
  const auto fast_if = [](bool fast) { return fast ? Support::accelerated : Support::runs; };
  switch (precision) {
    case Precision::fp64: return fast_if(card.is_cdna() || card.number == 0x906);
    case Precision::fp32: return Support::accelerated;
    case Precision::fp16: return fast_if(card.number >= 0x900);
    case Precision::bf16: return fast_if(card.has_matrix_units());
    case Precision::int8:
      return fast_if(card.is_cdna() || card.number == 0x906 ||
                     (card.number > 0x1010 && card.number != 0x1013));
    case Precision::fp8: break;
  }
  return card.is_cdna3_or_later() || card.number >= 0x1200 ? Support::accelerated : Support::none;
}

}  // namespace shoal::hip
