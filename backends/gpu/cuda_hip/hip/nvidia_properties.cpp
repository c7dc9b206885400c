// An NVIDIA card, as HIP shows it. This platform is only for running the plugin's code where there
// is no AMD card, so it says little.

#include "gpu/cuda_hip/hip/properties.hpp"
#include "gpu/cuda_hip/vendor.hpp"

namespace shoal::hip {

std::vector<std::string> targets_of_cards() { return {}; }

// CUDA reports a card without kernels as an error.
void require_kernels_for_all() {}

void complete_info(int /*index*/, const cudaDeviceProp& card, DeviceInfo& info) {
  info.compute_capability = {card.major, card.minor};
  info.architecture = "sm_" + std::to_string(info.compute_capability->number());
}

Support support_of(int /*index*/, const DeviceInfo& /*info*/, Precision precision) {
  return precision == Precision::fp8 ? Support::none : Support::runs;
}

}  // namespace shoal::hip
