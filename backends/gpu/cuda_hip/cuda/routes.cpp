// Looks calls up in routes.inc.

#include "gpu/cuda_hip/vendor.hpp"

#include <algorithm>
#include <array>

namespace shoal::cuda {
namespace routes {

using cuda_hip::never;
using cuda_hip::SizeClass;
using cuda_hip::Thresholds;
using math::ElementType;
using enum cuda_hip::Route;

constexpr Index any = std::numeric_limits<Index>::max();

#include "gpu/cuda_hip/cuda/routes.inc"

}  // namespace routes

cuda_hip::Thresholds thresholds_for(math::ElementType type) {
  return *std::ranges::find(routes::thresholds, type, &cuda_hip::Thresholds::type);
}

cuda_hip::Route listed_route(const cuda_hip::Systems& systems) {
  return route_in(routes::size_classes, systems);
}

}  // namespace shoal::cuda
