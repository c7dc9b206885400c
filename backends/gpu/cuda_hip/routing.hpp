#pragma once

#include "gpu/cuda_hip/vendor.hpp"
#include "gpu/planner/device.hpp"

namespace shoal::SHOAL_VENDOR {

/// Gives the operation to the vendor's BLAS, if that is faster and gets nothing that it might
/// mishandle: no edge case, no scalar on the device, no operand aligned below its types. Otherwise
/// `instead` stays empty.
void route_to_library(const ops::Level3& op, gpu::Prepared& prepared);
/// The same for its batched LAPACK, which takes square items of one size.
void route_to_library(const ops::Lapack& op, gpu::Prepared& prepared);

}  // namespace shoal::SHOAL_VENDOR
