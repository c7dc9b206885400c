// HIP's runtime, where CUDA's has another shape.

#include "gpu/cuda_hip/hip/properties.hpp"
#include "gpu/cuda_hip/vendor.hpp"

#include <tuple>

namespace shoal::hip {
namespace {

template <class Attributes>
hipMemoryType memory_type(const Attributes& found) {
  if constexpr (requires { found.type; }) {  // its only name from ROCm 6 on
    return found.type;
  } else {
    return found.memoryType;
  }
}

struct Ranges {
  int (*push)(const char*) = try_function<int(const char*)>(Library::ranges, "roctxRangePushA");
  int (*pop)() = try_function<int()>(Library::ranges, "roctxRangePop");

  static const Ranges* find() {
    if (!runtime_is_up()) {
      return nullptr;
    }
    static const Ranges ranges;
    return ranges.push != nullptr && ranges.pop != nullptr ? &ranges : nullptr;
  }
};

}  // namespace

int count_cards() {
  int count = 0;
  const hipError_t status = hipGetDeviceCount(&count);
  // The first runtime to start can keep the cards from the second.
  if (const auto conflict = status != hipSuccess || count == 0 ? second_runtime() : std::nullopt) {
    throw Unavailable("HIP finds no device, and " + *conflict);
  }
  if (status == hipErrorNoDevice || status == hipErrorInvalidDevice ||
      (status == hipSuccess && count == 0)) {
    throw Unavailable(
        "HIP finds no device; see that the amdgpu driver is loaded, that you may open /dev/kfd, "
        "and "
        "that HIP_VISIBLE_DEVICES does not hide the card");
  }
  if (status != hipSuccess) {
    throw Unavailable(std::string("HIP does not start: ") + hipGetErrorString(status));
  }
  require_kernels_for_all();
  return count;
}

std::string software_versions() {
  int runtime = 0;
  std::ignore = hipRuntimeGetVersion(&runtime);
  return "HIP runtime " + std::to_string(runtime) + ", built with " +
         std::to_string(HIP_VERSION_MAJOR) + '.' + std::to_string(HIP_VERSION_MINOR);
}

// Making a device current builds nothing on it.
std::intptr_t current_context() {
  int index = 0;
  return cudaGetDevice(&index) == hipSuccess ? index : 0;
}

void set_context(std::intptr_t context) { std::ignore = cudaSetDevice(static_cast<int>(context)); }

void wait_unguarded(int index) {
  std::ignore = hipSetDevice(index) == hipSuccess && hipDeviceSynchronize() == hipSuccess;
}

bool is_started(int /*index*/) { return runtime_is_up(); }

// Before ROCm 6 pageable memory is an error, which must not be left for the user to find. From then
// on it is a type of its own. Managed memory has the type of the host's, or one of its own.
std::optional<Allocation> allocation_at(const void* address) {
  hipPointerAttribute_t found{};
  if (SHOAL_GUARDED(hipPointerGetAttributes)(&found, address) != hipSuccess) {
    std::ignore = cudaGetLastError();
    return std::nullopt;
  }
  const hipMemoryType type = memory_type(found);
  if (found.isManaged == 0 && type != hipMemoryTypeHost && type != hipMemoryTypeDevice) {
    return std::nullopt;
  }
  if (found.isManaged == 0 && type == hipMemoryTypeHost && found.devicePointer != address) {
    return std::nullopt;  // registered memory, which a kernel knows by another address
  }
  return Allocation{found.isManaged != 0        ? MemoryKind::unified
                    : type == hipMemoryTypeHost ? MemoryKind::pinned
                                                : MemoryKind::device,
                    found.device};
}

// Unless it is coherent, the host may miss a kernel's writes after waiting for an event.
cudaError_t allocate_pinned(void** memory, std::size_t bytes) {
  return SHOAL_GUARDED(hipHostMalloc)(
      memory, bytes, hipHostMallocPortable | hipHostMallocMapped | hipHostMallocCoherent);
}

cudaError_t prefetch_async(const void* memory, std::size_t bytes, int index, cudaStream_t stream) {
  return SHOAL_GUARDED(hipMemPrefetchAsync)(memory, bytes, index, stream);
}

void push_range(const char* name) {
  if (const Ranges* ranges = Ranges::find()) {
    ranges->push(name);
  }
}

void pop_range() {
  if (const Ranges* ranges = Ranges::find()) {
    ranges->pop();
  }
}

}  // namespace shoal::hip
