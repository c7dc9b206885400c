#pragma once

// HIP 5's header for NVIDIA, made to compile with CUDA 13. It wraps all of CUDA 11, so it needs
// something in the place of each part that has since gone. Of those the plugin uses only prefetch.

#include <cuda.h>
#include <cuda_fp16.h>
#include <cuda_runtime.h>

// NOLINTBEGIN(readability-identifier-naming)
#if CUDART_VERSION >= 13000
struct OlderDeviceProp : cudaDeviceProp {
  int clockRate = 0, memoryClockRate = 0, computeMode = 0, cooperativeMultiDeviceLaunch = 0,
      kernelExecTimeoutEnabled = 0;
};
#define cudaDeviceProp OlderDeviceProp

inline cudaError_t cudaMemPrefetchAsync(const void* memory, size_t bytes, int index,
                                        cudaStream_t stream) {
  const bool host = index == cudaCpuDeviceId;
  return cudaMemPrefetchAsync(
      memory, bytes, {host ? cudaMemLocationTypeHost : cudaMemLocationTypeDevice, host ? 0 : index},
      0, stream);
}

#undef cuCtxCreate
#define cuCtxCreate(...) CUDA_ERROR_NOT_SUPPORTED
#define cudaDevAttrCooperativeMultiDeviceLaunch cudaDevAttrMax
#define cudaGraphAddDependencies(...) cudaErrorNotSupported
#define cudaGraphGetEdges(...) cudaErrorNotSupported
#define cudaGraphNodeGetDependencies(...) cudaErrorNotSupported
#define cudaGraphNodeGetDependentNodes(...) cudaErrorNotSupported
#define cudaGraphRemoveDependencies(...) cudaErrorNotSupported
#define cudaLaunchCooperativeKernelMultiDevice(...) cudaErrorNotSupported
#define cudaMemAdvise(...) cudaErrorNotSupported
#define cudaStreamUpdateCaptureDependencies(...) cudaErrorNotSupported
#endif
#undef cudaStreamGetCaptureInfo_v2
#define cudaStreamGetCaptureInfo_v2(...) cudaErrorNotSupported
#define cudaBindTexture(...) cudaErrorNotSupported
template <class T, int Dimensions, cudaTextureReadMode Mode>
struct texture;
#define cudaBindTexture2D(...) cudaErrorNotSupported
#define cudaBindTextureToArray(...) cudaErrorNotSupported
#define cudaGraphExecUpdate(...) cudaErrorNotSupported
#define cudaUnbindTexture(...) cudaErrorNotSupported
#define cudaGetTextureAlignmentOffset(...) cudaErrorNotSupported
// NOLINTEND(readability-identifier-naming)

// It shows the calls for graphs only to nvcc.
#define __CUDACC__  // NOLINT(*-reserved-identifier, readability-identifier-naming)
#include <hip/hip_runtime_api.h>
#undef __CUDACC__

// HIP 5.2 has this call only for AMD. Later releases have it here too, under the plain name.
inline hipError_t exchange_capture_mode(cudaStreamCaptureMode* mode) {
  return hipCUDAErrorTohipError(cudaThreadExchangeStreamCaptureMode(mode));
}
// NOLINTNEXTLINE(readability-identifier-naming)
#define hipThreadExchangeStreamCaptureMode exchange_capture_mode

#undef cudaDeviceProp
#undef cudaGetDeviceProperties
