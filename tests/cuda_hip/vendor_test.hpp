#pragma once

#include "gpu/cuda_hip/vendor.hpp"

#include <shoal/shoal.hpp>

#include <gtest/gtest.h>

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

/// A stream of the user's, on the card that is current.
class UsersStream {
 public:
  UsersStream() {
    EXPECT_EQ(cudaStreamCreateWithFlags(&stream_, cudaStreamNonBlocking), cudaSuccess);
  }
  UsersStream(const UsersStream&) = delete;
  UsersStream& operator=(const UsersStream&) = delete;
  ~UsersStream() { EXPECT_EQ(cudaStreamDestroy(stream_), cudaSuccess); }

  [[nodiscard]] cudaStream_t get() const { return stream_; }

 private:
  cudaStream_t stream_ = nullptr;
};

/// Captures a stream in the global mode, and expects nothing to spoil that.
class GlobalCapture {
 public:
  explicit GlobalCapture(cudaStream_t stream) : stream_(stream) {
    EXPECT_EQ(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal), cudaSuccess);
  }
  GlobalCapture(const GlobalCapture&) = delete;
  GlobalCapture& operator=(const GlobalCapture&) = delete;
  ~GlobalCapture() {
    cudaGraph_t graph = nullptr;
    EXPECT_EQ(cudaStreamEndCapture(stream_, &graph), cudaSuccess);
    std::ignore = cudaGraphDestroy(graph);
  }

 private:
  cudaStream_t stream_;
};

}  // namespace shoal::test
