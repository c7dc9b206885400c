#pragma once

// The one place that names the vendor's headers and libraries. The other files are written with
// CUDA's names, so that another runtime of the same shape needs only a header that renames them.

#include <shoal/device_id.hpp>

#include <cublas_v2.h>
#include <cuda.h>
#include <cuda_runtime_api.h>
#include <nvtx3/nvToolsExt.h>

#include <string>

namespace shoal::cuda {

inline constexpr DeviceType device_type = DeviceType::cuda;

/// What is loaded on first use, so that the plugin itself needs none of it. cuBLAS alone can take
/// most of a second.
enum class Library { driver, blas, sparse };

inline std::string file_of(Library library) {
  return library == Library::driver ? "libcuda.so.1"
         : library == Library::blas ? "libcublas.so." + std::to_string(CUBLAS_VER_MAJOR)
                                    : "libcusparse.so.12";
}

/// Throws `Unavailable` if the library or the symbol is missing.
void* find_symbol(Library library, const char* name);

template <class Function>
Function* find_function(Library library, const std::string& name) {
  return reinterpret_cast<Function*>(find_symbol(library, name.c_str()));
}

/// CUDA 13 takes a location where 12 takes a device's number.
inline cudaError_t prefetch_async(const void* memory, std::size_t bytes, int device,
                                  cudaStream_t stream) {
#if CUDART_VERSION >= 13000
  const cudaMemLocation place{
      device == cudaCpuDeviceId ? cudaMemLocationTypeHost : cudaMemLocationTypeDevice,
      device == cudaCpuDeviceId ? 0 : device};
  return cudaMemPrefetchAsync(memory, bytes, place, 0, stream);
#else
  return cudaMemPrefetchAsync(memory, bytes, device, stream);
#endif
}

}  // namespace shoal::cuda
