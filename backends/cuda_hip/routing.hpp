#pragma once

#include "kernels/host/device.hpp"

namespace shoal::cuda {

/// Gives the operation to cuBLAS, if that is faster and gets nothing that it might mishandle: no
/// edge case, no scalar on the device, no operand aligned below its types. Otherwise it changes
/// nothing.
void route_to_library(const backend::Level3& op, gpu::Prepared& prepared);

}  // namespace shoal::cuda
