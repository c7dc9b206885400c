// CUDA's runtime and driver, where HIP's have another shape.

#include "gpu/cuda_hip/vendor.hpp"

#include <cuda.h>
#include <nvtx3/nvToolsExt.h>

namespace shoal::cuda {
namespace {

std::string version_text(int version) {
  return std::to_string(version / 1000) + '.' + std::to_string(version % 1000 / 10);
}

std::string why_absent(cudaError_t status) {
  int driver = 0;
  if (status == cudaErrorInsufficientDriver && cudaDriverGetVersion(&driver) == cudaSuccess) {
    return driver == 0 ? "no NVIDIA driver is installed; install one, or use cpu or sim"
                       : "the NVIDIA driver is for CUDA " + version_text(driver) +
                             ", but the plugin was built with " + version_text(CUDART_VERSION) +
                             "; update the driver";
  }
  if (status == cudaErrorStubLibrary) {
    return "the libcuda that was loaded is the toolkit's stub; take its stubs folder out of "
           "LD_LIBRARY_PATH";
  }
  if (status == cudaErrorInitializationError) {
    return "the NVIDIA driver does not start, as happens after fork() if the parent has used it; "
           "then start a new program instead (in Python's multiprocessing, with the start method "
           "'spawn')";
  }
  if (status == cudaErrorNoDevice || status == cudaSuccess) {
    return "the NVIDIA driver finds no card; see that CUDA_VISIBLE_DEVICES does not hide it";
  }
  return std::string("the NVIDIA driver does not start: ") + cudaGetErrorString(status);
}

}  // namespace

int count_cards() {
  int count = 0;
  if (const cudaError_t status = cudaGetDeviceCount(&count); status != cudaSuccess || count == 0) {
    throw Unavailable(why_absent(status));
  }
  return count;
}

std::string software_versions() {
  int driver = 0;
  std::ignore = cudaDriverGetVersion(&driver);
  return "driver for CUDA " + version_text(driver) + ", built with " + version_text(CUDART_VERSION);
}

// The runtime's "current device" is 0 on a thread that has none, and setting that back would build
// a context on card 0. So what is saved and restored is the driver's context, which may be null.
std::intptr_t current_context() {
  if (!runtime_is_up()) {
    return 0;
  }
  static auto* const get =
      find_function<decltype(cuCtxGetCurrent)>(Library::driver, "cuCtxGetCurrent");
  CUcontext context = nullptr;
  return get(&context) == CUDA_SUCCESS ? reinterpret_cast<std::intptr_t>(context) : 0;
}

void set_context(std::intptr_t context) {
  if (!runtime_is_up()) {
    return;
  }
  static auto* const set =
      find_function<decltype(cuCtxSetCurrent)>(Library::driver, "cuCtxSetCurrent");
  set(reinterpret_cast<CUcontext>(context));  // NOLINT(performance-no-int-to-ptr)
}

// Any number of CUDA's runtimes share the driver, whose streams they all use.
std::optional<std::string> second_runtime() { return std::nullopt; }

// The name of the first call stands for its guarded form, which would do nothing by now.
#pragma push_macro("cudaSetDevice")
#undef cudaSetDevice
void wait_unguarded(int index) {
  std::ignore = cudaSetDevice(index) == cudaSuccess && cudaDeviceSynchronize() == cudaSuccess;
}
#pragma pop_macro("cudaSetDevice")

bool is_started(int index) {
  if (!runtime_is_up()) {
    return false;
  }
  static auto* const state = find_function<decltype(cuDevicePrimaryCtxGetState)>(
      Library::driver, "cuDevicePrimaryCtxGetState");
  unsigned flags = 0;
  int active = 0;
  return state(index, &flags, &active) == CUDA_SUCCESS && active != 0;
}

std::optional<Allocation> allocation_at(const void* address) {
  cudaPointerAttributes found{};
  if (cudaPointerGetAttributes(&found, address) != cudaSuccess ||
      found.type == cudaMemoryTypeUnregistered) {
    return std::nullopt;
  }
  return Allocation{found.type == cudaMemoryTypeHost      ? MemoryKind::pinned
                    : found.type == cudaMemoryTypeManaged ? MemoryKind::unified
                                                          : MemoryKind::device,
                    found.device};
}

cudaError_t allocate_pinned(void** memory, std::size_t bytes) {
  return cudaHostAlloc(memory, bytes, cudaHostAllocPortable);
}

// CUDA 13 takes a location where 12 takes a device's number.
cudaError_t prefetch_async(const void* memory, std::size_t bytes, int index, cudaStream_t stream) {
#if CUDART_VERSION >= 13000
  const cudaMemLocation place{
      index == cudaCpuDeviceId ? cudaMemLocationTypeHost : cudaMemLocationTypeDevice,
      index == cudaCpuDeviceId ? 0 : index};
  return cudaMemPrefetchAsync(memory, bytes, place, 0, stream);
#else
  return cudaMemPrefetchAsync(memory, bytes, index, stream);
#endif
}

void push_range(const char* name) {
  if (runtime_is_up()) {
    nvtxRangePushA(name);
  }
}

void pop_range() {
  if (runtime_is_up()) {
    nvtxRangePop();
  }
}

}  // namespace shoal::cuda
