#pragma once

#include "cuda_hip/vendor.hpp"

#include <shoal/shoal.hpp>

// The tests of this folder are compiled once for CUDA and once for HIP.
namespace shoal::test {

inline constexpr DeviceType vendor = SHOAL_VENDOR::device_type;
inline constexpr bool is_cuda = vendor == DeviceType::cuda;
using VendorContext = std::conditional_t<is_cuda, CudaContext, HipContext>;

#ifdef SHOAL_FOR_HIP
inline constexpr cudaError_t illegal_address = hipErrorIllegalAddress;
#else
inline constexpr cudaError_t illegal_address = cudaErrorIllegalAddress;
#endif

inline Device open_card(int index) { return Device::open({vendor, index}); }

/// On HIP's NVIDIA platform a stream is CUDA's.
inline cudaStream_t stream_of(const VendorContext& context) {
  return reinterpret_cast<cudaStream_t>(context.stream());
}

}  // namespace shoal::test
